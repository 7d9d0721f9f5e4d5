"""The package that `netsm4 new` writes. Its files stand beside this one, with $names to fill in."""

import zlib
from pathlib import Path
from string import Template

from netsm4.programs.common.wire import OWN_SUITES


def package_files(name: str) -> dict[str, str]:
    """Give each file's text, by its path in the new package."""
    package = f"netsm4_{name.replace('-', '_')}"
    # The suite comes from the name, so two packages seldom accept each other's frames.
    suite = OWN_SUITES[zlib.crc32(name.encode()) % len(OWN_SUITES)]
    paths = ("pyproject.toml", "README.md", f"{package}/__init__.py", f"{package}/cipher.p4.j2")
    return {
        path: Template(source.read_text(encoding="utf-8")).substitute(
            name=name, package=package, suite=suite
        )
        for path in (*paths, "tests/test_cipher.py")
        for source in [Path(__file__).with_name(f"{Path(path).name}.in")]
    }

"""pyproject.toml, the lock, the wheel, and the files that start the project on other machines."""

import ast
import json
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from netsm4 import files

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
PLAIN = PROJECT["dependencies"]
EVERYTHING = PLAIN + [line for lines in EXTRAS.values() for line in lines]


def code(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".py":
        return text
    cells = json.loads(text)["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")


def imported(paths):
    for node in (node for path in paths for node in ast.walk(ast.parse(code(path)))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_import_is_declared_and_the_product_needs_no_extra():
    providers = packages_distributions()

    def undeclared(paths, lines):
        names = {canonicalize_name(Requirement(line).name) for line in lines}
        modules = set(imported(paths)) - set(sys.stdlib_module_names) - {"netsm4"}
        return {
            m for m in modules if not names & set(map(canonicalize_name, providers.get(m, [m])))
        }

    product = {*ROOT.glob("lib/**/*.py"), *ROOT.glob("notebooks/**/[0-9]*.ipynb")}
    assert undeclared(product, PLAIN) == set()
    # The scripts in tests/sde run in the SDE's own Python.
    tests = [*ROOT.glob("tests/**/test_*.py"), *ROOT.glob("tests/**/conftest.py")]
    assert undeclared(tests, EVERYTHING) <= {path.stem for path in ROOT.glob("tests/**/*.py")}


def test_the_lock_pins_every_dependency_within_its_range_and_names_no_host():
    lines = (ROOT / "requirements.lock").read_text(encoding="utf-8").splitlines()
    pins = [re.fullmatch(r"([\w-]+)==([\w.]+)(?: ; [^/]+)?", line) for line in lines]
    assert all(pins)
    for wanted in map(Requirement, EVERYTHING):
        versions = [pin[2] for pin in pins if pin[1] == canonicalize_name(wanted.name)]
        assert versions or wanted.name == "netsm4", f"run `make lock` for {wanted.name}"
        assert all(version in wanted.specifier for version in versions), wanted


def test_a_wheel_carries_every_file_that_the_package_reads():
    carried = {
        Path(file.path): file.distribution_path.replace("\\", "/")
        for file in WheelBuilder(str(ROOT)).recurse_included_files()
    }
    tops = [path for name, path in vars(files).items() if name.isupper() and name[0] != "_"]
    tops += [ROOT / "README.md", ROOT / "artifact.md", ROOT / "lib/netsm4"]
    assert len(tops) > 8
    for path in (path for top in tops for path in (top, *top.rglob("*")) if path.is_file()):
        name = path.relative_to(ROOT).as_posix()
        if not re.search(r"__pycache__|/\.", name):
            place = name[4:] if name.startswith("lib/") else f"netsm4/shipped/{name}"
            assert carried.get(path) == place


def test_without_jupyterlab_init_says_how_to_get_it(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("netsm4.course.handout.hand_out", lambda folder, student: ([], []))
    monkeypatch.setitem(sys.modules, "jupyterlab", None)
    assert '".[lab]"' in cli("init", tmp_path).out

"""Hand out a lab: the notebooks, every program's P4, the docs and the data."""

from collections.abc import Iterator
from pathlib import Path

import nbformat

from netsm4.course import notebooks
from netsm4.errors import Netsm4Error
from netsm4.files import CITATION, DATA, DOCS, NOTEBOOKS, TESTBEDS, replacing
from netsm4.programs import PROGRAMS


def hand_out(folder: Path, *, student: bool = False) -> tuple[list[Path], list[Path]]:
    """Write the files that `folder` lacks. List them, and the changed files that were kept."""
    if folder.exists() and not folder.is_dir():
        raise Netsm4Error(f"{folder} is a file; give a folder for the lab")
    if student and (folder / "notebooks/solutions").exists():
        raise Netsm4Error(f"{folder} holds the solutions; give another folder for a student's lab")
    written, kept = [], []
    for name, content in dict(_files(student)).items():
        path = folder / name
        if not path.exists():
            with replacing(path) as draft:
                draft.write_bytes(content)
            written.append(path)
        elif path.read_bytes() != content:
            kept.append(path)
    return written, kept


def _files(student: bool) -> Iterator[tuple[Path, bytes]]:
    for path in notebooks.shipped() + ([] if student else notebooks.solutions()):
        notebook = notebooks.read(path)
        if student:
            notebooks.clear(notebook)
        yield path.relative_to(NOTEBOOKS.parent), (nbformat.writes(notebook) + "\n").encode()
    for name, program in PROGRAMS.items():
        yield Path("p4", f"{name}.p4"), program.p4().encode()
    pages = [DOCS.parent / name for name in ("README.md", "artifact.md", "CHANGELOG.md")]
    docs = [*DOCS.glob("*.*"), *pages]
    data = [*DATA.glob("*/*.csv"), *DATA.glob("*/manifest.json"), *TESTBEDS.glob("*.toml")]
    logs = DATA.glob("compiler/logs/*/*")  # without which `verify` fails every row
    for path in [*docs, CITATION, *data, *logs]:
        yield path.relative_to(DATA.parent), path.read_bytes()

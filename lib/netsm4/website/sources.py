"""The Markdown pages and the notebooks that the site is made from, and its menu."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import nbformat

from netsm4.analysis.page import TITLES
from netsm4.analysis.report import SOURCES
from netsm4.course import contents, notebooks
from netsm4.errors import Netsm4Error
from netsm4.files import CITATION, DOCS

EXECUTED = "executed"  # the folder of the results that holds the notebooks as they ran
_ROOT = DOCS.parent
_README = "README.md"


def saved_report(folder: Path) -> tuple[dict[str, str], dict[str, bytes]]:
    """Read a saved report: the Markdown of its pages by name, and their files by address."""
    again = "write the report again with netsm4 analyze or netsm4 reproduce"
    try:
        saved = json.loads((folder / SOURCES).read_bytes())
        pages = {name: saved["pages"][name] for name in TITLES if name in saved["pages"]}
        paths = {address: folder / address for address in saved["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        raise Netsm4Error(f"{folder} holds no readable {SOURCES}; {again}") from None
    for address, path in paths.items():
        if not path.is_file() or not path.resolve().is_relative_to(folder.resolve()):
            raise Netsm4Error(f"the report links to {address}, which is not in {folder}; {again}")
    return pages, {address: path.read_bytes() for address, path in paths.items()}


def sources(report: Mapping[str, str], results: Path) -> dict[str, bytes]:
    """Return each source file by its address, which is the one that it has in the repository.

    `report` has the Markdown of the report's pages. A notebook that has not run into `results`
    keeps the outputs that it was shipped with.
    """
    manual = [_ROOT / name for name in (_README, "artifact.md", "CHANGELOG.md", CITATION.name)]
    manual += sorted(_ROOT.glob("docs/*.*"))
    files = {path.relative_to(_ROOT).as_posix(): path.read_bytes() for path in manual}
    menu = {"The report": ["self", *(name for name in report if name != "index")]}
    menu |= _manual_menu(files[_README].decode(), files)
    menu["The course"] = []
    for chapter in contents.chapters():
        address, ran = f"notebooks/{chapter.path.name}", results / EXECUTED / chapter.path.name
        files[address] = _with_alt_texts(ran if ran.is_file() else chapter.path)
        menu["The course"].append(f"{chapter.label} <{address}>")

    pages = dict(report)
    for caption, entries in menu.items():
        lines = ["", "```{toctree}", ":hidden:", f":caption: {caption}", "", *entries, "```", ""]
        pages["index"] += "\n".join(lines) if entries else ""
    return files | {f"{name}.md": text.encode() for name, text in pages.items()}


def _with_alt_texts(path: Path) -> bytes:
    """Return the notebook with each picture's description where MyST-NB looks for it."""
    notebook = notebooks.read(path)
    for cell in notebook.cells:
        pictures = (out.get("metadata", {}).get("image/png", {}) for out in cell.get("outputs", ()))
        alt = " ".join(picture["alt"] for picture in pictures if "alt" in picture)
        cell.metadata["mystnb"] = {"image": {"alt": alt or "A chart, drawn by the code above it."}}
    return nbformat.writes(notebook).encode()


def _manual_menu(readme: str, addresses: Iterable[str]) -> dict[str, list[str]]:
    """List the manual's pages under the headings that the README's "Documents" gives them."""
    unlisted = [address for address in addresses if address.endswith(".md") and address != _README]
    menu = {}
    documents = readme.partition("\n## Documents\n")[2].partition("\n## ")[0]
    for part in documents.split("\n### ")[1:]:
        linked = dict.fromkeys(re.findall(r"\]\(([^)#]+)", part))
        pages = [address for address in linked if address in unlisted]
        menu[part.partition("\n")[0]] = pages
        unlisted = [address for address in unlisted if address not in pages]
    return {"About": [f"The package <{_README}>", *unlisted]} | menu

"""The course's table of contents, from the first cell of each notebook."""

import re
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from netsm4.course import notebooks
from netsm4.errors import Netsm4Error

INDEX = "00-index.ipynb"
_OPENING = re.compile(
    r"# ([^\n]+)\n.*?\*\*Aim\.\*\*(.+?)\*\*Needs\.\*\*(.+?)\*\*Time\.\*\*(.+?)(?:\n\n|$)", re.S
)


@dataclass(frozen=True)
class Chapter:
    path: Path
    title: str
    aim: str
    needs: str
    time: str

    @property
    def label(self) -> str:
        """The title after its number."""
        return f"{self.path.name[:2]} {self.title}"


def chapters() -> list[Chapter]:
    """Every notebook, the index first."""
    return [_chapter(path) for path in notebooks.shipped()]


def table() -> str:
    """The chapters after the index, as Markdown."""
    lines = ["| Notebook | Aim | Needs | Time |", "|:--|:--|:--|:--|"]
    for one in chapters():
        if one.path.name != INDEX:
            cells = (f"[{one.label}]({one.path.name})", one.aim, one.needs, one.time)
            lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return "\n".join(lines)


def refresh(notebook: NotebookNode) -> None:
    """Put the table into the cell that is tagged `contents`, if there is one."""
    for cell in notebook.cells:
        if "contents" in cell.metadata.get("tags", ()):
            cell.source = table()


def _chapter(path: Path) -> Chapter:
    cells = notebooks.read(path).cells
    found = _OPENING.match(cells[0].source) if cells else None
    if not found:
        raise Netsm4Error(
            f"{path} has no opening; begin with '# Title', then **Aim.** **Needs.** **Time.**"
        )
    title, aim, needs, time = (" ".join(part.split()) for part in found.groups())
    return Chapter(path, re.sub(r"^\d+[.:]? ", "", title), aim, needs, time)

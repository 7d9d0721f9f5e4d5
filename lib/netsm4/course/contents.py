"""The course's table of contents, from the first cell of each notebook."""

import re
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path

from nbformat import NotebookNode

from netsm4.course import notebooks
from netsm4.errors import Netsm4Error

INDEX = "00-index.ipynb"
# The parts of the course, each with the numbers of its notebooks in the order of reading.
PARTS = {
    "The main path": ("01", "02", "03", "04", "05", "06"),
    "Practice": ("14", "15"),
    "Project: check the paper with data": ("17", "09", "08"),
    "Project: protect a real link": ("07", "16"),
    "Project: other ciphers": ("10", "11", "12", "13"),
}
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
        """Return the notebook's number, followed by its title."""
        return f"{self.path.name[:2]} {self.title}"

    @property
    def part(self) -> str:
        """Name the part of the course that the notebook belongs to."""
        number = self.path.name[:2]
        return next((part for part, numbers in PARTS.items() if number in numbers), "More")


def chapters() -> list[Chapter]:
    """List every notebook in the order of reading, the index first."""
    places = {number: n for n, number in enumerate([INDEX[:2], *chain(*PARTS.values())])}
    paths = sorted(notebooks.shipped(), key=lambda path: places.get(path.name[:2], len(places)))
    return [_chapter(path) for path in paths]


def table() -> str:
    """Write a heading and a table for each part, in Markdown."""
    lines = []
    listed = [one for one in chapters() if one.path.name != INDEX]
    for part, members in groupby(listed, lambda one: one.part):
        lines += ["", f"## {part}", "", "| Notebook | Aim | Needs | Time |", "|:--|:--|:--|:--|"]
        for one in members:
            cells = (f"[{one.label}]({one.path.name})", one.aim, one.needs, one.time)
            lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return "\n".join(lines[1:])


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

"""Run an analysis in a notebook: find its files, and show its figures, warnings and verdicts."""

from collections.abc import Callable
from html import escape
from pathlib import Path

import pandas as pd
from IPython.display import HTML, display

from netsm4.analysis import tables
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, Skipped
from netsm4.analysis.report import Report
from netsm4.errors import Netsm4Error, in_python
from netsm4.files import DATA, Paths, as_path
from netsm4.outputs import is_result

_VERDICT_COLUMNS = ("claim", "published", "ours", "unit", "source", "verdict", "why")


def csv_files(folder: Paths) -> dict[str, Path]:
    """Find the raw CSVs under a folder, each by its path from there.

    The published numbers are left out, since every analysis adds them, and so is any CSV that is
    hidden or is part of an earlier report.
    """
    top = as_path(folder)
    found = {path.relative_to(top).as_posix(): path for path in sorted(top.rglob("*.[cC][sS][vV]"))}
    raw = {
        name: path
        for name, path in found.items()
        if "/." not in f"/{name}" and path.parent != DATA / "published" and not is_result(path)
    }
    if not raw:
        raise Netsm4Error(f"there is no raw CSV under {top}; name a folder that holds some")
    return raw


def show(make: Callable[[Evidence], Exhibit], evidence: Evidence) -> None:
    """Make and show a figure or a table, or say which rows the evidence lacks for it."""
    try:
        exhibit = make(evidence)
    except Skipped as missing:
        print(f"{make.__name__} is skipped: {in_python(str(missing))}")
    else:
        show_exhibit(exhibit)


def show_exhibit(exhibit: Exhibit) -> None:
    """Show a figure or a table above its caption. A table shows its own title."""
    title = f"<b>{escape(exhibit.title)}.</b> " if exhibit.draw else ""
    display(exhibit, HTML(f"<p>{title}{escape(exhibit.caption)}</p>"))


def show_warnings(found: Evidence | Report) -> None:
    """Print every file and row that was left out, every doubt, and what kept rows apart."""
    evidence = found.evidence if isinstance(found, Report) else found
    lines = [
        *(f"Left out: {line}" for line in evidence.skipped),
        *(f"Warning: {line}" for line in found.warnings),
        *(f"Note: {line}" for line in evidence.grouping),
    ]
    print(*map(in_python, lines or ["Nothing was left out, and there are no warnings."]), sep="\n")


def verdicts(rows: pd.DataFrame) -> HTML:
    """Tabulate judged claims with their whole text, which a DataFrame would cut short."""
    if rows.empty:
        return HTML("<p>These rows decide none of the claims.</p>")
    shown = rows[list(_VERDICT_COLUMNS)]
    return HTML(tables.html(shown.assign(why=shown["why"].map(in_python))))

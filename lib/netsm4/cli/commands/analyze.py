"""`netsm4 analyze`: make figures, tables, verdicts and a report from raw data."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from warnings import catch_warnings

import typer

from netsm4.errors import Netsm4Error

if TYPE_CHECKING:
    from netsm4.analysis import Report

_MOST_WARNINGS = 20
_NO_FONT = "a label has letters that no font here can draw; install Noto Sans CJK, or rename it"

Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="THEIRS=OURS",
        help="Read one of your columns under our name for it. With THEIRS=note, rows that "
        "differ only in that column are averaged.",
    ),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Fill a column that a file lacks."),
]
Wide = Annotated[
    str | None,
    typer.Option(
        metavar="RESULT",
        help="Read a table that has a column for each system or trial. RESULT says what "
        "those columns hold, such as gbps.",
    ),
]
OneRun = Annotated[
    bool, typer.Option("--one-run", help="Average the rows of different folders together.")
]


def pairs(flag: str, given: list[str] | None, form: str) -> dict[str, str]:
    """Split each use of a flag at its last equals sign. `form` shows how to write it."""
    found = {}
    for text in given or []:
        name, _, value = text.rpartition("=")
        if not name.strip() or not value.strip():
            raise Netsm4Error(f"{flag} {text!r} needs two parts; write {flag} {form}")
        found[name] = value
    return found


def _account(report: "Report") -> Iterator[str]:
    """Say what was read, what kept rows apart, and what the rows say of the papers' claims."""
    evidence, touched = report.evidence, report.claims.touched.rows
    if not evidence.given:
        yield from report.claims.summary()
        return
    for name, count in evidence.given.items():
        yield f"Read {name}: {count:,} row{'s' * (count != 1)}"
    yield from evidence.grouping
    one = evidence.measured_points == 1
    points = f"The data has {evidence.measured_points:,} measured point{'s' * (not one)}"
    if touched.empty:
        yield f"{points}, which test{'s' * one} no claim of the papers."
    else:
        yield f"{points}. It bears on these claims:"
        yield from (f"  {row.verdict}: {row.claim}" for row in touched.itertuples())


def command(
    out: Annotated[Path, typer.Option(help="The folder to write the report to.")],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...",
            help="CSVs, .xlsx workbooks or folders. With none, the package's own data is read.",
        ),
    ] = None,
    columns: Columns = None,
    settings: Settings = None,
    wide: Wide = None,
    one_run: OneRun = False,
    ours: Annotated[
        bool, typer.Option("--ours", help="Add the package's modelled and compiler results.")
    ] = False,
    baseline: Annotated[
        str | None,
        typer.Option(
            metavar="PROGRAM", help="Add a table of every other program's gain over this program."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Draw the papers' figures and tables from raw data, and judge the papers' claims.

    Rows are averaged only if they agree in everything but the trial. To see the results, open
    index.html in the --out folder.

    Example: netsm4 analyze my-run --column "Rx pps=received_pps" --out my-report
    """
    from netsm4.analysis import analyze, read_evidence

    evidence = read_evidence(
        paths or [],
        pairs("--column", columns, "THEIRS=OURS"),
        ours=ours,
        wide=wide,
        settings=pairs("--set", settings, "NAME=VALUE"),
        one_run=one_run,
    )
    report = analyze(evidence, baseline)
    if not evidence.given:
        from netsm4.course.design_figures import with_design_figures

        report = with_design_figures(report)
    with catch_warnings(record=True) as caught:
        report.save(out)
    # Matplotlib warns again for each letter that its fonts lack, in each figure.
    drawing = (_NO_FONT if "Glyph" in str(w.message) else str(w.message) for w in caught)
    warnings = [*evidence.skipped, *report.warnings, *dict.fromkeys(drawing)]
    drawn, counts = [exhibit.name for exhibit in report.exhibits], report.claims.counts
    if as_json:
        summary = {"report": str(out / "index.html"), "drawn": drawn, "skipped": report.skipped}
        summary |= {"verdicts": counts, "unjudged": report.claims.skipped, "warnings": warnings}
        print(
            json.dumps(summary | {"tallies": report.claims.tallies, "grouping": evidence.grouping})
        )
    else:
        print(*_account(report), f"Drawn: {', '.join(drawn)}", sep="\n")
        print(f"Report: {out / 'index.html'}")
    sys.stdout.flush()  # What went wrong comes last, where it is seen.
    for warning in warnings[:_MOST_WARNINGS]:
        print(warning, file=sys.stderr)
    if len(warnings) > _MOST_WARNINGS:
        print(f"and {len(warnings) - _MOST_WARNINGS} more, in the report", file=sys.stderr)

"""`netsm4 compare`: the difference between two runs, point by point."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from netsm4.cli.commands.analyze import Columns, OneRun, Settings, Wide, pairs
from netsm4.cli.options import AsJson

_RUN = "a CSV file, an .xlsx file or a folder of them."


def command(
    before: Annotated[Path, typer.Argument(help=f"The earlier run: {_RUN}")],
    after: Annotated[Path, typer.Argument(help=f"The later run: {_RUN}")],
    columns: Columns = None,
    settings: Settings = None,
    wide: Wide = None,
    one_run: OneRun = False,
    as_json: AsJson = False,
) -> None:
    """Compare two runs at each point that both of them have.

    Each row gives both means, their ratio (after divided by before), and the ratio's 95%
    confidence interval. A difference of ~ means that the spread of the trials supports none.
    The last line counts the points that only one run has.

    Example: netsm4 compare old-run new-run
    """
    from netsm4.analysis import compare, read_evidence, tables

    renames, filled = (
        pairs("--column", columns, "THEIRS=OURS"),
        pairs("--set", settings, "NAME=VALUE"),
    )
    runs = [
        read_evidence(path, renames, wide=wide, settings=filled, one_run=one_run)
        for path in (before, after)
    ]
    rows = compare(runs[0], runs[1])
    warnings = [line for run in runs for line in (*run.grouping, *run.skipped, *run.warnings)]
    if as_json:
        points = json.loads(rows.to_json(orient="records"))
        unpaired = {side: rows.attrs[side] for side in ("only_before", "only_after")}
        print(json.dumps({"points": points, **unpaired, "warnings": warnings}))
    else:
        print(tables.cells(rows).rename(columns=tables.heading).to_string(index=False))
        print(rows.attrs["note"])
    sys.stdout.flush()  # What went wrong comes last, where it is seen.
    for warning in warnings:
        print(warning, file=sys.stderr)

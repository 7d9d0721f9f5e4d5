"""`netsm4 reproduce`: everything that needs no hardware, from the P4 to the report."""

import json
from pathlib import Path
from typing import Annotated

import typer

from netsm4.cli.options import AsJson


def command(
    out: Annotated[Path, typer.Option(help="The folder for the results.")] = Path("results"),
    as_json: AsJson = False,
) -> None:
    """Run every program in the software switch, draw the figures, and run the notebooks.

    It takes a few minutes, and needs no network. Open index.html in the --out folder to read
    the report, the notebooks and the manual.

    Example: netsm4 reproduce --out results
    """
    from netsm4.reproduction import reproduce

    done = reproduce(out)
    report, counts = done.report, done.report.claims.counts
    drawn = [exhibit.name for exhibit in report.exhibits]
    if as_json:
        summary = {
            "report": str(done.index),
            "notebooks": [str(path) for path in done.pages],
            "drawn": drawn,
            "skipped": report.skipped,
            "verdicts": counts,
            "tallies": report.claims.tallies,
            "warnings": done.warnings,
            "changed": done.changed,
        }
        print(json.dumps(summary))
        return
    for warning in done.warnings:
        print(warning)
    for name, reason in report.skipped.items():
        print(f"skipped {name}: {reason}")
    likeness = f"unlike the shipped {', '.join(done.changed)}" if done.changed else "as shipped"
    print(f"raw rows:  {done.rows} (counted and modelled just now; {likeness})")
    print(f"figures:   {len(drawn)} figures and tables, each beside its CSV")
    print("verdicts:  " + "\n           ".join(report.claims.summary()))
    print(f"notebooks: {len(done.pages)} ran; start at {done.pages[0]}")
    print(f"The results are in {out}. Open {done.index.resolve()}")

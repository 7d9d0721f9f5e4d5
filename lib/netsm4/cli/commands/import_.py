"""`netsm4 import`: a tool's log as raw rows."""

import hashlib
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from netsm4.errors import Netsm4Error

_MOST_LINES = 30


def command(
    log: Annotated[Path, typer.Argument(help="The file that holds the tool's output.")],
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="Fill a column that the log leaves empty."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The CSV to write. The default is standard output.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Also replace a CSV that was not made from this log.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Turn a measuring tool's log into a CSV that `analyze` reads.

    It reads the logs of perftest, MoonGen, Pktgen, TRex, testpmd, P4TG and iperf3 --json. A number
    that the log does not state is left empty, and you add it with --set. A log of perftest needs
    link_gbps and encrypted. The other logs need program and loop_ports.

    Example: netsm4 import bw.log --set link_gbps=100 --set encrypted=yes --out my-run/bw.csv
    """
    from netsm4.outputs import write_files
    from netsm4.records.logs.importing import import_log
    from netsm4.records.writing import csv_text

    for setting in settings or []:
        if "=" not in setting:
            raise Netsm4Error(f"--set {setting!r} has no value; write --set NAME=VALUE")
    imported = import_log(log, dict(setting.split("=", 1) for setting in settings or []))
    text = csv_text(imported.rows, imported.columns)
    if out is not None:
        if out.exists() and out.samefile(log):
            raise Netsm4Error(f"{out} is the log itself; give --out another name")
        # The rows of another log may be the only copy of their run, so they are not replaced.
        writer = f"import-{hashlib.sha256(log.read_bytes()).hexdigest()[:12]}"
        write_files(out.parent, {out.name: text}, writer, force=force)
    if as_json:
        print(json.dumps(vars(imported)))
    elif out is None:
        sys.stdout.write(text)
    count = len(imported.rows)
    print(f"{log}: {count} {'row' if count == 1 else 'rows'} from {imported.tool}", file=sys.stderr)
    for lines in (imported.taken, imported.notes):
        for line in lines[:_MOST_LINES]:
            print(f"  {line}", file=sys.stderr)
        if len(lines) > _MOST_LINES:
            print(f"  and {len(lines) - _MOST_LINES} more, which --json lists", file=sys.stderr)
    if imported.missing:
        flags = " ".join(f"--set {name}=VALUE" for name in imported.missing)
        print(f"  analyze needs what the log does not say: add {flags}", file=sys.stderr)

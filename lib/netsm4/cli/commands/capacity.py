"""`netsm4 capacity`: find out whether a number of keys fits, and how many the driver accepts."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from netsm4.cli.options import AsJson, TargetName


def command(
    program: Annotated[str, typer.Argument(help="A program's name.")],
    keys: Annotated[
        int, typer.Option(min=1, max=49149, help="Size the key tables for this many keys.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for the build and the logs.")],
    record: Annotated[
        Path | None, typer.Option(help="Also record the outcome and the logs in this folder.")
    ] = None,
    as_json: AsJson = False,
    target: TargetName = "tofino1",
) -> None:
    """Build a program for a number of keys, and write them all to bf_switchd on Intel's model.

    This command needs the SDE and root.

    Example: netsm4 capacity sm4-4x2 --keys 4096 --out build
    """
    from netsm4.programs import get_program
    from netsm4.sde.capacity import capacity_log, driver_capacity
    from netsm4.sde.chip_model import check_machine
    from netsm4.sde.compiler import compile_p4
    from netsm4.sde.namespace import isolated
    from netsm4.sde.recording import record_run
    from netsm4.sde.rows import keys_rows

    sized = replace(get_program(program, target), keys=keys)
    check_machine()
    build = compile_p4(sized.name, sized.p4(), out / f"keys-{keys}", target=sized.target)
    found = isolated(driver_capacity, sized, build) if build.fits else None
    log = capacity_log(sized, build, found)
    rows = keys_rows(log)
    if record:
        record_run(record, log, rows)
    (row,) = rows["keys.csv"]
    if as_json:
        print(json.dumps(row))
    elif found:
        limit = f"; then {row['limit']}" if row["limit"] else ""
        print(f"{build.name}: the driver took {found.keys} of {keys} keys{limit}")
    else:
        print(f"{build.name} does not compile for {keys} keys: {build.reason} (see {build.log})")

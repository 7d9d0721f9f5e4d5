"""`netsm4 verify`: check the compiler's and the model's records against their logs."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from netsm4.cli.options import AsJson

_SHOWN = 50


def command(
    folder: Annotated[
        Path | None, typer.Argument(help="The folder of records to check. The default is ours.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check the recorded results of the compiler and of Intel's model against their logs.

    This command derives each row again from its log, and replays the model's frames in the software
    switch. It needs no SDE. If a row differs, or its program has changed since it was recorded,
    the command names that row and exits with status 1.

    Example: netsm4 verify
    """
    from netsm4.programs.recorded import RECORDS
    from netsm4.sde.verification import verify

    found = verify(folder or RECORDS)
    failed = len(found.failures)
    if as_json:
        print(json.dumps(asdict(found) | {"failed": failed}))
    else:
        for failure in found.failures[:_SHOWN]:
            print(failure)
        if failed > _SHOWN:
            print(f"... and {failed - _SHOWN} more, which --json lists")
        print(f"{found.checked:,} rows checked, {failed} failed; {found.frames:,} frames replayed.")
        print("Only a rerun with the SDE can show that the logs came from the real tools.")
    if failed:
        raise typer.Exit(1)

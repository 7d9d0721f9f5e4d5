"""`netsm4 conform`: compare a program on Intel's model with the software switch."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from netsm4.cli.options import AsJson, TargetName

_SHOWN = 20


def command(
    program: Annotated[str, typer.Argument(help="A program's name.")],
    out: Annotated[Path, typer.Option(help="The folder for the build and the logs.")],
    control_path: Annotated[
        Literal["grpc", "bfrt_python"] | None,
        typer.Option(help="Load the entries only through this interface. The default is both."),
    ] = None,
    record: Annotated[
        Path | None, typer.Option(help="Also record the outcome and the frames in this folder.")
    ] = None,
    every_size: Annotated[
        bool,
        typer.Option("--every-size", help="Try every payload size, even if there are over 16."),
    ] = False,
    trace: Annotated[
        bool, typer.Option("--trace", help="Make the model log every table lookup.")
    ] = False,
    as_json: AsJson = False,
    target: TargetName = "tofino1",
) -> None:
    """Send the same frames through Intel's model and the software switch, and compare every byte.

    This command needs the SDE and root. It exits with status 1 if the two switches differ.

    Example: netsm4 conform sm4-4x2 --out build
    """
    from netsm4.programs.builds import get_build
    from netsm4.sde.chip_model import build_for_model
    from netsm4.sde.conformance import CONTROL_PATHS, conform
    from netsm4.sde.namespace import isolated
    from netsm4.sde.recording import record_run
    from netsm4.sde.rows import model_rows

    chosen = get_build(program, target)
    build = build_for_model(chosen, out)
    paths = [path for path in CONTROL_PATHS if control_path in (None, path)]
    found = isolated(conform, chosen, build, paths, every_size, trace)
    for trial, log in zip(found.trials, found.logs, strict=True):
        counts = {"packets": trial.packets, "mismatches": len(trial.mismatches)}
        if record:
            record_run(record, log, model_rows(log, trial.mismatches))
        if not as_json:
            print(f"{build.name} by {trial.control_path}: {trial.outcome}", end=" ")
            print("({packets} packets, {mismatches} mismatches)".format(**counts))
            for line in trial.mismatches[:_SHOWN]:
                print(f"  {line}")
    failed = any(trial.mismatches for trial in found.trials)
    if as_json:
        outcome = "fail" if failed else "pass"
        run = {key: log["about"][key] for key in ("program", "target", "model", "p4_sha256")}
        results = {key: value for key, value in asdict(found).items() if key != "logs"}
        print(json.dumps(run | {"outcome": outcome} | results))
    else:
        if found.drops:
            print("Dropped:", ", ".join(f"{reason} {n}" for reason, n in found.drops.items()))
        print(
            f"Packets per second: {found.software_pps:,.0f} in the software switch, "
            f"{found.model_pps:,.1f} on the model"
        )
    if failed:
        print(f"The differing frames and the logs are in {build.folder}", file=sys.stderr)
        raise typer.Exit(1)

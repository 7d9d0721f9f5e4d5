"""`netsm4 model`: run a command while Intel's model of the chip is running."""

from pathlib import Path
from typing import Annotated

import typer

from netsm4.cli.options import TargetName
from netsm4.files import read_text


def command(
    program: Annotated[str, typer.Argument(help="A program's name, or a .p4 file.")],
    words: Annotated[
        list[str], typer.Argument(metavar="-- COMMAND...", help="The command to run.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for the build and the logs.")],
    trace: Annotated[
        bool, typer.Option("--trace", help="Make the model log every table lookup.")
    ] = False,
    target: TargetName = "tofino1",
) -> None:
    """Start Intel's model and bf_switchd with a program, run a command, and stop them.

    The model, the driver and your command share a network namespace of their own. BF Runtime is
    at 127.0.0.1:50052. Ports 0 to 3 are at veth1, veth3, veth5 and veth7, and port 128 is at veth9.
    On Tofino 2 those are ports 8 to 11, and 264. This command needs the SDE and root.

    Example: netsm4 model sm4-4x2 --out build -- netsm4 doctor testbeds/model.toml
    """
    from netsm4.programs.builds import get_build
    from netsm4.sde.chip_model import build_for_model, run_beside, text_for_model
    from netsm4.sde.namespace import isolated
    from netsm4.targets import get_target

    path, chip = Path(program).expanduser(), get_target(target)
    if path.suffix.lower() == ".p4":
        build = text_for_model(path.stem, read_text(path), out, chip, path.parent)
    else:
        build = build_for_model(get_build(program, chip), out)
    raise typer.Exit(isolated(run_beside, build, words, trace))

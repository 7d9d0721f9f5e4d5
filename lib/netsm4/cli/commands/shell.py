"""`netsm4 shell`: the SDE's bfrt_python shell, for any switch that serves BF Runtime."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    script: Annotated[
        Path | None, typer.Argument(help="A bfrt_python script. Without one, IPython starts.")
    ] = None,
    address: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="Where the switch serves BF Runtime.")
    ] = "127.0.0.1:50052",
    interactive: Annotated[
        bool, typer.Option("-i", "--interactive", help="Start IPython after the script has run.")
    ] = False,
) -> None:
    """Run a bfrt_python script on a switch, or type its commands into IPython.

    The switch may be `netsm4 switch`, Intel's model or a Tofino. As in the SDE's shell, the name
    `bfrt` leads to its tables.

    Example: netsm4 shell build/setup_bfrt.py --address 127.0.0.1:50052
    """
    from netsm4.bfrt.shell import bfrt_shell
    from netsm4.bfrt.shell.running import run_script

    with bfrt_shell(address) as bfrt:
        names = run_script(script, bfrt) if script else {"bfrt": bfrt}
        if interactive or not script:
            from IPython import start_ipython

            print(
                f"`bfrt` is connected to {address}. Tab completes names, and help() explains one."
            )
            # What is typed here may hold keys, so it stays out of IPython's history file.
            start_ipython(["--no-banner", "--HistoryManager.hist_file=:memory:"], user_ns=names)

"""`netsm4 live`: let real network programs talk through two software switches."""

import json
import os
import shlex
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from netsm4.cli.options import AsJson
from netsm4.errors import Netsm4Error


def _words(option: str, text: str) -> list[str]:
    try:
        if words := shlex.split(text):
            return words
    except ValueError:
        pass
    raise Netsm4Error(f"{option} {text!r} is not a command; give a program, and close any quote")


def command(
    out: Annotated[Path, typer.Option(help="The folder for link.pcap, the capture of the link.")],
    server: Annotated[
        str | None,
        typer.Option(help="A command to run on the far host, whose default address is 10.0.2.1."),
    ] = None,
    client: Annotated[
        str | None,
        typer.Option(help="A command to run on the near host, whose default address is 10.0.1.1."),
    ] = None,
    program: Annotated[
        str | None,
        typer.Option(help="The switches' program. The default is the testbed's, or else sm4-esp."),
    ] = None,
    testbed: Annotated[
        Path | None, typer.Option(help="A testbed file to run in software, in place of esp.toml.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Let two programs talk through two switches, and search their link for plaintext.

    It builds the network from namespaces of its own, which needs Linux and root. The exit code is 1
    if the client fails, or if the link shows 8 bytes in a row of what the hosts sent.

    Example: sudo netsm4 live --out live
    """
    if sys.platform != "linux" or os.geteuid() != 0:
        raise Netsm4Error(
            "live makes network namespaces, which needs Linux and root; run it with sudo, "
            "or open notebook 07, which needs neither"
        )
    from netsm4.testbed.live.hosts import live_testbed
    from netsm4.testbed.live.session import talk

    capture = out / "link.pcap"
    # Being told to stop must clean up as Ctrl-C does.
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        report = talk(
            live_testbed(testbed, program),
            capture,
            None if server is None else _words("--server", server),
            None if client is None else _words("--client", client),
        )
    finally:
        signal.signal(signal.SIGTERM, usual)
    if as_json:
        print(json.dumps(vars(report) | {"capture": str(capture)}))
    else:
        print(f"the hosts sent {report.packets} IP packets, {report.datagrams} of them UDP")
        print(f"{report.link_frames} frames crossed the link: {capture}")
        print(f"{report.leaked_runs} runs of 8 payload bytes were readable there")
        for name, drops in report.dropped.items():
            for reason, count in drops.items():
                print(f"switch {name} dropped {count} as {reason}")
        print(f"the client exited with {report.client_status}")
    if report.client_status or report.leaked_runs:
        raise typer.Exit(1)

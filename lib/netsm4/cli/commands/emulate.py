"""`netsm4 emulate`: send a capture through a P4 program in the software switch."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from netsm4.cli.options import AsJson, Force, IncludeFolders, Macros, SourceTarget
from netsm4.errors import Netsm4Error
from netsm4.files import read_text


def command(
    file: Annotated[Path, typer.Argument(help="A P4-16 program for TNA or T2NA.")],
    pcap: Annotated[Path, typer.Option(help="The pcap or pcapng file to send in.")],
    out: Annotated[
        Path, typer.Option(help="The pcap file to write, with every frame that leaves.")
    ],
    entries: Annotated[
        Path | None, typer.Option(help="A file of table entries to load first.")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=511, help="The port that packets enter. The default is 0, or 8 on Tofino 2."
        ),
    ] = None,
    as_json: AsJson = False,
    target: SourceTarget = None,
    include: IncludeFolders = None,
    define: Macros = None,
    force: Force = False,
) -> None:
    """Send a capture through a P4 program in the software switch.

    Each packet enters at its time in the capture. If the program drops every packet, the command
    fails, and leaves the output file as it was.

    Example: netsm4 emulate sm4-4x2.p4 --entries entries.json --pcap in.pcap --out out.pcap
    """
    from netsm4.control.controller import drop_counts
    from netsm4.emulator.loading import load_entries, load_program
    from netsm4.programs.common.site import default_site
    from netsm4.testbed.replay import replay
    from netsm4.testbed.software import served

    for given in (file, entries):
        if given is not None and out.exists() and out.samefile(given):
            raise Netsm4Error(f"{out} is one of the inputs; write the capture to another file")
    switch = load_program(file, target, include, define)
    if entries is not None:
        load_entries(switch, entries)
    port = default_site(switch.target).host_ports[0] if port is None else port
    result = replay(switch, port, pcap, out, force=force)
    all_dropped = result.read and not result.written
    dropped = {}
    # Only in this project's programs is a counter named `drops` indexed by reason.
    if result.lost and "discard(DROP_NO_POLICY)" in read_text(file):
        with served(switch) as client:
            dropped = drop_counts(client)
    if (rest := result.lost - sum(dropped.values())) > 0:
        dropped["uncounted"] = rest
    if as_json:
        print(json.dumps({"read": result.read, "written": result.written, "dropped": dropped}))
    else:
        reasons = "".join(f"\n  {reason}: {count}" for reason, count in dropped.items())
        wrote = f"wrote {result.written}" + f" to {out}" * (not all_dropped)
        print(f"read {result.read}, {wrote}, dropped {result.lost}{reasons}")
    if rest > 0:
        print(f"the chip's causes of drops: {_listed(result.causes)}", file=sys.stderr)
    if len(result.ports) > 1:
        print(f"left by port: {_listed(dict(sorted(result.ports.items())))}", file=sys.stderr)
    if result.digests:
        print(f"digests: {_listed(result.digests)}", file=sys.stderr)
    if all_dropped:
        hint = "" if entries else "; if the program needs table entries, give them with --entries"
        raise Netsm4Error(f"{file} dropped every packet of {pcap}, so {out} is not written{hint}")


def _listed(counts: Mapping[str, int] | Mapping[int, int]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in counts.items())

"""`netsm4 switch`: the software switch as a BF Runtime server."""

import json
import signal
import sys
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from netsm4.cli.options import AsJson, IncludeFolders, Macros, SourceTarget
from netsm4.errors import Netsm4Error


def command(
    program: Annotated[str, typer.Argument(help="A program's name, or a .p4 file.")],
    listen: Annotated[
        str, typer.Option(help="The address to serve on, as HOST:PORT. Port 0 picks a free one.")
    ] = "127.0.0.1:50052",
    entries: Annotated[Path | None, typer.Option(help="An entries.json to load first.")] = None,
    interface: Annotated[
        list[str] | None,
        typer.Option(metavar="PORT=NAME", help="Attach a port to a Linux interface; needs root."),
    ] = None,
    as_json: AsJson = False,
    target: SourceTarget = None,
    include: IncludeFolders = None,
    define: Macros = None,
) -> None:
    """Run the software switch as a BF Runtime server, until it is interrupted.

    Any controller can then drive it, such as `netsm4 shell`, `netsm4 load` or a PTF test.

    Example: netsm4 switch sm4-4x2 --listen 127.0.0.1:50052
    """
    from netsm4.emulator.loading import load_entries, load_program
    from netsm4.emulator.server import serve
    from netsm4.emulator.switch import Switch
    from netsm4.programs import get_program
    from netsm4.programs.framings.esp.migration import migrated
    from netsm4.testbed.interfaces import attach

    interfaces = _interfaces(interface or [])
    if (path := Path(program)).suffix.lower() == ".p4":
        switch = load_program(path, target, include, define)
        if entries is not None:
            load_entries(switch, entries)
    else:
        chosen = get_program(program, target or "tofino1")
        switch = Switch(chosen.p4(), chosen.name)
        if entries is not None:
            load_entries(switch, entries, partial(migrated, chosen))
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        stack.callback(signal.signal, signal.SIGTERM, before)
        address = stack.enter_context(serve(switch, listen))
        if not address.startswith(("127.", "localhost:", "[::1]:")):
            print(f"netsm4: whoever reaches {address} can read and change keys", file=sys.stderr)
        pump = stack.enter_context(attach(switch, interfaces)) if interfaces else None
        ready = {"program": switch.name, "address": address}
        line = f"{switch.name} is listening on {address}; Ctrl-C stops it"
        print(json.dumps(ready) if as_json else line, flush=True)
        start = time.monotonic_ns()
        while pump is None or pump.is_alive():
            time.sleep(0.05)
            switch.catch_up(time.monotonic_ns() - start)


def _interfaces(options: list[str]) -> dict[int, str]:
    interfaces: dict[int, str] = {}
    for option in options:
        port, _, name = (part.strip() for part in option.partition("="))
        if not (name and port.isdecimal() and len(port) <= 3 and int(port) < 512):
            raise Netsm4Error(f"--interface {option!r} is not PORT=NAME; write it as in 0=veth0")
        if int(port) in interfaces or name in interfaces.values():
            raise Netsm4Error(f"--interface {option!r} repeats a port or a name; use each once")
        interfaces[int(port)] = name
    return interfaces

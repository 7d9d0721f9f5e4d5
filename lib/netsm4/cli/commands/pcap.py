"""`netsm4 pcap`: put a capture through the software switch."""

import json
import sys
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from netsm4.cli.options import AsJson, Decrypt, Force, KeyHex, SourceTarget, Spi
from netsm4.errors import Netsm4Error

_DEFAULT = "sm4-esp"
_KEY_WITHOUT_SALT = (
    f"--key has 16 bytes, but the default program, {_DEFAULT}, takes 19: the key and then 3 bytes "
    "of salt. Either add 6 more hex digits, or give --program sm4-4x2 for the paper's design, "
    "which takes only some UDP packets and does not hide equal blocks"
)


def command(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A pcap or pcapng file.")],
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The pcap file to write.")],
    key: KeyHex,
    program: Annotated[
        str | None,
        typer.Option(help=f"A program's name, or an edited .p4 file. The default is {_DEFAULT}."),
    ] = None,
    decrypt: Decrypt = False,
    spi: Spi = None,
    target: SourceTarget = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Encrypt or decrypt a capture, and keep its packets' order and times.

    By default every IP packet becomes an IPsec ESP packet, under a key of 19 bytes (38 hex digits).
    If some packets cannot be carried, the command writes the rest, says why, and exits with 1.

    Example: netsm4 pcap in.pcap link.pcap --key $KEY
    """
    from netsm4.packets.frames import SHORTEST_FRAME
    from netsm4.programs.common.site import Key, default_site
    from netsm4.programs.common.wire import Drop, Mode
    from netsm4.programs.framings.esp import with_spi
    from netsm4.testbed.advice import UNCOUNTED, explain_drops
    from netsm4.testbed.edited import program_and_source
    from netsm4.testbed.hexadecimal import parse_hex
    from netsm4.testbed.replay import replay
    from netsm4.testbed.screening import Screen
    from netsm4.testbed.software import SoftwareSwitch, check_direction

    chosen, text = program_and_source(program or _DEFAULT, target)
    chosen = with_spi(chosen, spi)
    check_direction(chosen, decrypt)
    secret = parse_hex(key, "--key")
    if program is None and len(secret) == chosen.cipher.key_bytes:
        raise Netsm4Error(_KEY_WITHOUT_SALT)
    # Packets are numbered and written in the input's order, so none needs to wait for another.
    site = replace(default_site(chosen.target), ordered=False)
    screen = Screen(chosen, decrypt)
    with SoftwareSwitch(chosen, [Key(secret)], site, text, text and program) as running:
        port = running.site.port_for(Mode.DECRYPT if decrypt else Mode.ENCRYPT)
        reframe = bytes if decrypt else partial(chosen.framing.from_capture, chosen)
        done = replay(
            running.switch,
            port,
            source,
            out,
            force=force,
            reframe=reframe,
            admits=screen.admits,
            shortest=SHORTEST_FRAME,
        )
        dropped = screen.counts + Counter(running.drops())
    if rest := done.lost - sum(dropped.values()):
        dropped[UNCOUNTED] = rest
    all_dropped = done.read and not done.written
    if as_json:
        print(json.dumps({"read": done.read, "written": done.written, "dropped": dropped}))
    else:
        print(
            f"read {done.read}, written {done.written}, dropped {done.lost}"
            + f": {out}" * (not all_dropped)
        )
    for line in explain_drops(chosen, dropped, screen.meanings):
        print(line, file=sys.stderr)
    if all_dropped:
        raise Netsm4Error(
            f"{chosen.name} dropped every packet of {source}, so {out} is not written"
        )
    if done.lost > dropped[Drop.DUMMY.reason]:
        raise typer.Exit(1)

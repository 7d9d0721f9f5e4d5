"""`netsm4 generate`: a program's P4, its entries, and the script that loads them."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from netsm4.cli.options import AsJson, Force, KeyHex
from netsm4.errors import Netsm4Error
from netsm4.outputs import write_files


def command(
    program: Annotated[str, typer.Argument(help="A program's name, such as sm4-4x2.")],
    out: Annotated[Path, typer.Option(help="The folder for the files.")],
    key: KeyHex = "",
    testbed: Annotated[
        Path | None, typer.Option(help="Take ports, routes and keys from this testbed file.")
    ] = None,
    switch: Annotated[str | None, typer.Option(help="Which of the testbed's switches.")] = None,
    target: Annotated[
        str | None, typer.Option(metavar="CHIP", help="tofino1 unless given; or tofino2.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write PROGRAM.p4, entries.json, and the script setup_bfrt.py with its data.

    With no testbed file, the entries encrypt what enters port 0 and decrypt what enters port 1.
    On Tofino 2 those ports are 8 and 9.

    Example: netsm4 generate sm4-4x2 --key 0123456789abcdeffedcba9876543210 --out build
    """
    from netsm4.bfrt.entries_file import EntriesFile, entries_text
    from netsm4.bfrt.script import setup_files
    from netsm4.emulator.switch import Switch
    from netsm4.programs import get_program
    from netsm4.programs.common.site import Key, default_site
    from netsm4.targets import TOFINO1, get_target
    from netsm4.testbed.keyring import parse_hex
    from netsm4.testbed.renewal import NOT_EXPORTED, exported_keys
    from netsm4.testbed.testbed_file import read_testbed

    if testbed is not None and not key:
        lab = read_testbed(testbed)
        own, name = lab.program_for(switch), lab.only(switch).name
        if target and get_target(target) != own.target:
            raise Netsm4Error(f"{testbed} names a {own.target.label}; leave out --target")
        chosen = get_program(program, own.target)
        chosen = own if own.name == chosen.name else chosen
        lab = replace(lab, program=chosen)
        site, keys = lab.site(name), exported_keys(lab, name)
        if chosen.framing.numbers_packets:
            print(NOT_EXPORTED, file=sys.stderr)
    elif testbed is not None:
        raise Netsm4Error("a testbed has its own keys; leave out --key and NETSM4_KEY")
    elif not key or switch is not None:
        raise Netsm4Error("give either --key HEX, or --testbed FILE and perhaps --switch NAME")
    else:
        chosen = get_program(program, target or TOFINO1)
        site, keys = default_site(chosen.target), [Key(parse_hex(key, "--key"))]
        # An IPsec peer drops the packets that others overtake, so ESP keeps them in order.
        site = replace(site, ordered=chosen.framing.numbers_packets)

    file = EntriesFile(chosen.name, site.loop_ports, chosen.entries(site, keys))
    count = sum(entry.count for entry in file.entries)
    source = chosen.p4()
    schema = Switch(source, chosen.name).schema
    secret = {"entries.json": entries_text(file), **setup_files(file, schema, chosen.target)}
    texts = {f"{chosen.name}.p4": source, **secret}
    p4, entries, script, data = write_files(out, texts, "generate", private=secret, force=force)
    if as_json:
        facts = {"program": chosen.name, "target": chosen.target.name, "entries": count}
        print(json.dumps(facts | {"files": [str(path) for path in (p4, entries, script, data)]}))
    else:
        print(f"{p4}\n{entries}  ({count} entries)\n{script}\n{data}")
        print("The last three hold key material, so only you can read them.")

"""`netsm4 generate`: write a program's P4, its entries, and the script that loads them."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from netsm4.cli.options import AsJson, Force, KeyHex
from netsm4.errors import Netsm4Error
from netsm4.files import read_text
from netsm4.outputs import write_files

if TYPE_CHECKING:
    from netsm4.programs.common.program import Program
    from netsm4.programs.common.site import Key, Site


def command(
    program: Annotated[str, typer.Argument(help="A program's name, such as sm4-ctr.")],
    out: Annotated[Path, typer.Option(help="The folder to write the files into.")],
    key: KeyHex = "",
    testbed: Annotated[
        Path | None, typer.Option(help="Take the ports, routes and keys from this testbed file.")
    ] = None,
    switch: Annotated[
        str | None, typer.Option(help="The switch in the testbed file, if it has several.")
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="CHIP", help="The chip: tofino1 (the default) or tofino2.")
    ] = None,
    library: Annotated[
        bool,
        typer.Option(
            "--library",
            help="Write the cipher as netsm4.p4, an include file for one pipe of your own "
            "program, and an example router that includes it.",
        ),
    ] = False,
    own: Annotated[
        Path | None,
        typer.Option(
            "--with",
            metavar="FILE",
            help="Put the P4 control `Own` from this file into the same pipe as the cipher.",
        ),
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write a program's P4, its table entries, and a bfrt_python script that loads them.

    Without a testbed file, the entries encrypt what enters port 0 and decrypt what enters port 1.
    On Tofino 2 those ports are 8 and 9. With --library, they are the example router's entries.

    Example: netsm4 generate sm4-ctr --key 0123456789abcdeffedcba9876543210 --out build
    """
    from netsm4.bfrt.entries_file import EntriesFile, entries_text
    from netsm4.bfrt.script import setup_files
    from netsm4.emulator.switch import Switch
    from netsm4.programs import router
    from netsm4.programs.library import library_entries
    from netsm4.programs.own import with_own

    if library and own:
        raise Netsm4Error("--library gives the cipher a pipe of its own; leave out --with")
    chosen, site, keys = _setup(program, key, testbed, switch, target, library)
    if own:
        chosen = with_own(chosen, read_text(own), own)
    file = EntriesFile(chosen.name, site.looped_ports, chosen.entries(site, keys))
    if library:
        texts, known = router.library_files(chosen), router.beside_router(chosen)
        routes = [] if testbed else router.Wiring.of(chosen.target).routes()
        file = replace(file, program=router.NAME, entries=routes + library_entries(file.entries))
    else:  # The script empties the tables that it knows, and those of `own` are not its to empty.
        texts, known = {f"{chosen.name}.p4": chosen.p4()}, router.cipher_alone(chosen)
    schema = Switch(known.p4(), file.program).schema
    script = setup_files(file, schema, chosen.target, chosen.framing.priority_queue)
    secret = {"entries.json": entries_text(file), **script}
    paths = write_files(out, texts | secret, "generate", private=secret, force=force)
    count = sum(entry.count for entry in file.entries)
    if as_json:
        facts = {"program": chosen.name, "target": chosen.target.name, "entries": count}
        print(json.dumps(facts | {"files": [str(path) for path in paths]}))
    else:
        for path in paths:
            print(f"{path}  ({count} entries)" if path.name == "entries.json" else path)
        print("The last three hold key material, so only you can read them.")


def _setup(
    name: str, key: str, testbed: Path | None, switch: str | None, target: str | None, library: bool
) -> "tuple[Program, Site, list[Key]]":
    """Find the program, and take its ports and keys from the testbed file or from --key."""
    from netsm4.programs.builds import cipher_name, get_build
    from netsm4.programs.common.site import Key, default_site
    from netsm4.programs.router import BesideRouter, Wiring
    from netsm4.targets import TOFINO1, get_target
    from netsm4.testbed.hexadecimal import parse_hex
    from netsm4.testbed.renewal import NOT_EXPORTED, exported_keys
    from netsm4.testbed.testbed_file import read_testbed

    if testbed is not None and key:
        raise Netsm4Error("a testbed has its own keys; leave out --key and NETSM4_KEY")
    if testbed is None and (not key or switch is not None):
        raise Netsm4Error("give either --key HEX, or --testbed FILE and perhaps --switch NAME")
    lab = None if testbed is None else read_testbed(testbed)
    chip = lab.program_for(switch).target if lab else get_target(target or TOFINO1.name)
    if target and get_target(target) != chip:
        raise Netsm4Error(f"{testbed} names a {chip.label}; leave out --target")
    chosen = get_build(name, chip)
    if isinstance(chosen, BesideRouter) or (library and chosen.own):
        raise Netsm4Error(f"for a library, name {cipher_name(chosen.name)} and give --library")
    if lab is None:
        site = Wiring.of(chip).site() if library else default_site(chip)
        return chosen, site, [Key(parse_hex(key, "--key"))]
    if lab.program.name == chosen.name:  # The file may size the key tables.
        chosen = lab.program_for(switch)
    lab, switch = replace(lab, program=chosen), lab.only(switch).name
    keys = exported_keys(lab, switch)
    if chosen.framing.numbers_packets:
        print(NOT_EXPORTED, file=sys.stderr)
    return chosen, lab.site(switch), keys

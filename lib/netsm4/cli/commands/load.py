"""`netsm4 load`: set up a testbed's ports and tables."""

import json
import sys
from contextlib import nullcontext
from typing import Annotated

import typer

from netsm4.cli.options import AsJson, KeyFile, TestbedFile
from netsm4.errors import Netsm4Error


def command(
    path: TestbedFile,
    key_file: KeyFile = None,
    switch: Annotated[
        list[str] | None, typer.Option(help="Load only this switch. It can be repeated.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Bring up a testbed's ports, and write the entries that the cipher's tables lack.

    It is safe to repeat under traffic, and leaves the other tables of your program alone. The exit
    code is 1 if the switches are loaded, but a link's MTU is too small for encrypted packets.

    Example: netsm4 load two-switches.toml
    """
    from netsm4.testbed.keyring import locked, read_keys
    from netsm4.testbed.lab import Lab
    from netsm4.testbed.mtu import link_mtu_faults
    from netsm4.testbed.testbed_file import read_testbed

    testbed = read_testbed(path, key_file)
    stored = testbed.key_file.exists()
    if not stored and read_keys(testbed) and testbed.program.framing.numbers_packets:
        raise Netsm4Error(
            f"{testbed.program.name} must record which keys it has used, so it takes none from the "
            f"environment; store them in {testbed.key_file} with `netsm4 keys make`"
        )
    with locked(testbed) if stored else nullcontext():
        keys = read_keys(testbed)
        with Lab(testbed, switch or None) as lab:
            loaded = lab.load(keys)
            faults = [
                f"switch {name}: {fault}"
                for name, client in lab.clients.items()
                for fault in link_mtu_faults(client, testbed.switches[name], testbed.program)
            ]
        renewed = {n for n, epochs in read_keys(testbed).items() if epochs != keys[n]}
    for n, way in testbed.directions.items():
        if n in renewed:
            why = f"a switch may have lost the sequence numbers of key {n} ({way})"
            print(f"{why}, so that key has a new secret", file=sys.stderr)
        if n not in keys:
            print(f"{way} has no key {n}, so it is dropped; see `netsm4 keys`", file=sys.stderr)
    for name in lab.network.switches:
        print(f"switch {name} has no address, so it ends with this command", file=sys.stderr)
    if as_json:
        print(json.dumps({name: vars(one) for name, one in loaded.items()}))
    else:
        for name, one in loaded.items():
            print(
                f"{name}: {testbed.program.name} holds {one.entries} entries; {one.written} "
                f"written, {one.removed} removed, {one.ports_set} ports set up"
            )
    if faults:
        print(*faults, sep="\n", file=sys.stderr)
        raise typer.Exit(1)

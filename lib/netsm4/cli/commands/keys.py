"""`netsm4 keys`: make, list, rotate and remove a testbed's keys."""

import json
import sys
from typing import Annotated

import typer

from netsm4.cli.options import AsJson, KeyFile, TestbedFile

command = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Make, list, rotate and remove a testbed's keys. No secret is ever printed.\n\n"
    "Example: netsm4 keys make two-switches.toml",
)

_Drain = Annotated[
    float,
    typer.Option(
        min=0,
        max=3600,
        help="The longest time, in seconds, that a packet spends on a link. The command also "
        "waits until the switches' counters show that the packets inside them have left.",
    ),
]


@command.command()
def make(path: TestbedFile, key_file: KeyFile = None) -> None:
    """Store a random key for each direction of a tunnel that has none. Existing keys stay.

    Example: netsm4 keys make two-switches.toml
    """
    from netsm4.testbed.keyring import make_keys
    from netsm4.testbed.testbed_file import read_testbed

    testbed = read_testbed(path, key_file)
    made = make_keys(testbed)
    print(f"{testbed.key_file}: {len(made)} new keys; `netsm4 load` installs them")


@command.command("list")
def list_(path: TestbedFile, key_file: KeyFile = None, as_json: AsJson = False) -> None:
    """Show each key's id, direction and epochs.

    Example: netsm4 keys list two-switches.toml
    """
    from netsm4.testbed.keyring import read_keys
    from netsm4.testbed.testbed_file import read_testbed

    testbed = read_testbed(path, key_file)
    keys, ways = read_keys(testbed), testbed.directions
    rows = []
    for n in sorted(keys.keys() | ways.keys()):
        held = keys.get(n)
        state = "missing" if held is None else "rotating" if held.rotating else "ready"
        rows.append(
            {
                "id": n,
                "direction": str(ways.get(n, "unused")),
                "epoch": held and held.active,
                "state": state,
            }
        )
    if as_json:
        print(json.dumps({"keys": rows}))
        return
    for cells in [("id", "direction", "epoch", "state"), *(row.values() for row in rows)]:
        print("{:>5}  {:24} {:6} {}".format(*(str(cell or "-") for cell in cells)))


@command.command()
def rotate(
    path: TestbedFile,
    ids: Annotated[
        list[int] | None, typer.Argument(help="The ids of the keys. The default is all.")
    ] = None,
    key_file: KeyFile = None,
    drain: _Drain = 1.0,
) -> None:
    """Replace keys on running switches without losing a packet.

    If the command is interrupted, run it again to finish.

    Example: netsm4 keys rotate two-switches.toml
    """
    from netsm4.testbed import rotation
    from netsm4.testbed.keyring import locked, read_keys
    from netsm4.testbed.lab import Lab
    from netsm4.testbed.testbed_file import read_testbed

    testbed = read_testbed(path, key_file)
    with locked(testbed), Lab(testbed) as lab:
        keys = read_keys(testbed)
        chosen = sorted(set(ids or keys.keys() & testbed.directions.keys()))
        lab.load(keys, lab.network.switches, renew=False)  # These end with the command.
        for step in rotation.rotate(lab, chosen, drain):
            print(step, file=sys.stderr)
        for name in lab.network.switches:
            print(f"switch {name} has no address, so only the key file lasts", file=sys.stderr)
        keys = read_keys(testbed)
    for n in chosen:
        print(f"key {n} ({testbed.directions[n]}) is at epoch {keys[n].active}")


@command.command()
def remove(
    path: TestbedFile,
    ids: Annotated[list[int], typer.Argument(help="The keys' ids.")],
    key_file: KeyFile = None,
    drain: _Drain = 1.0,
    offline: Annotated[
        bool,
        typer.Option(
            "--offline",
            help="Change only the key file. The next `load` takes the keys off the switches.",
        ),
    ] = False,
) -> None:
    """Delete keys from the switches and the key file. Their traffic is then dropped.

    Example: netsm4 keys remove two-switches.toml 2
    """
    from netsm4.testbed import rotation
    from netsm4.testbed.keyring import locked
    from netsm4.testbed.lab import Lab
    from netsm4.testbed.testbed_file import read_testbed

    testbed = read_testbed(path, key_file)
    if offline:
        rotation.forget(testbed, ids)
    else:
        with locked(testbed), Lab(testbed) as lab:
            rotation.remove(lab, ids, drain)
    where = testbed.key_file if offline else f"the switches and {testbed.key_file}"
    print(f"removed key {', '.join(map(str, ids))} from {where}")

"""Keep a key from being used again once a switch has forgotten its sequence numbers.

A restart clears a switch's registers. Under the old key, a receiver would then accept recorded
packets again, and a sender would repeat numbers that its peer drops.
"""

import secrets
from collections.abc import Mapping
from dataclasses import replace

from netsm4.bfrt.client import Client
from netsm4.bfrt.entries import Entry, place
from netsm4.errors import Netsm4Error
from netsm4.programs.common.site import Key
from netsm4.testbed.description import Testbed
from netsm4.testbed.keyring import (
    Epochs,
    Keyring,
    next_epoch,
    read_key_file,
    read_keys,
    switch_keys,
    write_key_file,
)

NOT_EXPORTED = (
    "The testbed's ESP keys are left out, because a switch that restarted with them would accept "
    "recorded packets again. Run `netsm4 load` to install them."
)


def exported_keys(testbed: Testbed, name: str) -> list[Key]:
    """Give the keys of one switch that may go into a file, which can be loaded many times."""
    if testbed.program.framing.numbers_packets:
        return []
    return switch_keys(testbed, read_keys(testbed), name)


def renew(testbed: Testbed, keys: Keyring, clients: Mapping[str, Client]) -> dict[int, Epochs]:
    """The keys that are safe to load. Those from the key file are marked there as loaded, and
    one that was loaded before, and that a switch no longer holds, gets a new secret.
    """
    stored = read_key_file(testbed.key_file) if testbed.key_file.exists() else {}
    ways, safe = testbed.directions, dict(keys)
    ends = {n: {way.sender.switch, way.receiver.switch} for n, way in ways.items()}
    from_file = {
        n: stored[n]
        for n in keys.keys() & stored.keys() & ways.keys()
        if ends[n] & clients.keys() and keys[n].secrets == stored[n].secrets
    }
    used = {n: epochs for n, epochs in from_file.items() if epochs.loaded}
    for name, client in clients.items():
        for n in _forgotten(testbed, used, name, client):
            if not ends[n] <= clients.keys():
                mend = "load both ends at once, without --switch"
                if None in ends[n]:
                    mend = "remove it with --offline, make a new one, and give that to the peer"
                raise Netsm4Error(
                    f"switch {name} does not hold key {n} ({ways[n]}), which has been loaded "
                    f"before, so its sequence numbers could repeat; {mend}"
                )
            # Never an epoch in use: the other end would get new round keys under passing packets.
            epoch = next_epoch(next_epoch(used[n].oldest) if used[n].rotating else used[n].active)
            safe[n] = Epochs({epoch: secrets.token_bytes(testbed.program.key_bytes)}, epoch)
    marked = {n: replace(safe[n], loaded=True) for n in from_file}
    if marked != used:
        write_key_file(testbed.key_file, stored | marked)
    return safe | marked


def _forgotten(testbed: Testbed, keys: Keyring, name: str, client: Client) -> set[int]:
    """The ids of the active keys whose counts this switch has lost."""
    program, site = testbed.program_for(name), testbed.site(name)
    owners: dict[object, int] = {}
    entries: list[Entry] = []
    for key in switch_keys(testbed, keys, name):
        if key.epoch == keys[key.switch_id].active:
            for entry in program.framing.session_entries(program, site, key):
                entries.append(entry)
                owners[place(entry)] = key.switch_id
    return {owners[place(entry)] for entry in client.unlike(entries)}

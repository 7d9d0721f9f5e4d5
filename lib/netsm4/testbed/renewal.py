"""Keep a key from being used again once a switch has forgotten its sequence numbers.

A restart clears a switch's registers. Under the old key, a receiver would then accept recorded
packets again, and a sender would repeat numbers that its peer drops. We trust that a switch has not
restarted only while it holds both the key and a marker entry, which no exported file contains.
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
    locked,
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


def marker_entries(testbed: Testbed, name: str) -> list[Entry]:
    """Give the entry by which a later load knows that the controller loaded this switch.

    It repeats a rule of the policy at a lower priority, so no packet ever matches it.
    """
    program = testbed.program_for(name)
    if not program.framing.numbers_packets:
        return []
    rules = [entry for entry in program.site_entries(testbed.site(name)) if entry.priority]
    last = max(rules, key=lambda entry: entry.priority or 0)
    return [replace(last, priority=(last.priority or 0) + 1)]


def renew(testbed: Testbed, keys: Keyring, clients: Mapping[str, Client]) -> dict[int, Epochs]:
    """Give the keys that are safe to load, and mark those of the key file there as loaded.

    A key gets a new secret if one of these switches may have used it and lost its counts since.
    """
    if not testbed.key_file.exists():
        return dict(keys)
    with locked(testbed):
        stored, ways = read_key_file(testbed.key_file), testbed.directions
        ends = {n: {way.sender.switch, way.receiver.switch} for n, way in ways.items()}
        from_file = {
            n: stored[n]
            for n in keys.keys() & stored.keys() & ways.keys()
            if ends[n] & clients.keys() and keys[n].secrets == stored[n].secrets
        }
        safe = {n: replace(keys[n], loaded=True) for n in from_file}
        for name, client in clients.items():
            for n in _forgotten(testbed, from_file, name, client):
                if not ends[n] <= clients.keys():
                    fix = "load both ends at once, without --switch"
                    if None in ends[n]:
                        fix = "remove it with --offline, make a new one, and give that to the peer"
                    raise Netsm4Error(
                        f"switch {name} does not hold key {n} ({ways[n]}) as `netsm4 load` leaves "
                        f"it, so it may have lost that key's sequence numbers; {fix}"
                    )
                safe[n] = _successor(from_file[n], testbed.program.key_bytes)
        if any(epochs != stored[n] or not stored[n].loaded for n, epochs in safe.items()):
            write_key_file(testbed.key_file, stored | safe)
    return {**keys, **safe}


def _successor(old: Epochs, key_bytes: int) -> Epochs:
    """Draw a secret for an unused epoch, so that no passing packet meets the new round keys."""
    epoch = next_epoch(next_epoch(old.oldest) if old.rotating else old.active)
    return Epochs({epoch: secrets.token_bytes(key_bytes)}, epoch, loaded=True)


def _forgotten(testbed: Testbed, keys: Keyring, name: str, client: Client) -> set[int]:
    """Give the ids of the active keys whose counts this switch may have lost."""
    program, site = testbed.program_for(name), testbed.site(name)
    owners: dict[object, int] = {}
    entries: list[Entry] = []
    for key in switch_keys(testbed, keys, name):
        if key.epoch == keys[key.switch_id].active:
            for entry in program.framing.session_entries(program, site, key):
                entries.append(entry)
                owners[place(entry)] = key.switch_id
    absent = {owners[place(entry)] for entry in client.unlike(entries)}
    forgotten = {n for n in absent if keys[n].loaded}
    if client.unlike(marker_entries(testbed, name)):  # Something else installed what it holds.
        forgotten |= set(owners.values()) - absent
    return forgotten

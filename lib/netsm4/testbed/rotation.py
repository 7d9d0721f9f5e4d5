"""Change or remove keys across a lab's running switches, in an order that a crash cannot break."""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import replace

from netsm4.control.keys import KeyTables, can_rotate
from netsm4.errors import Netsm4Error
from netsm4.programs.common.site import Key
from netsm4.testbed.description import Testbed
from netsm4.testbed.keyring import (
    Epochs,
    Keyring,
    locked,
    next_epoch,
    read_keys,
    switch_keys,
    write_key_file,
)
from netsm4.testbed.lab import Lab

DRAIN_SECONDS = 1.0


def rotate(lab: Lab, ids: Iterable[int], drain_seconds: float = DRAIN_SECONDS) -> Iterator[str]:
    """Give these keys new secrets, yielding the name of each step once it is done.

    Traffic flows after every write. The key file always records a step before any packet depends
    on it, so a rotation that died is finished by running it again, and `load` is safe after it.
    The old keys stay until the switches' counters show that the packets under them have left.
    `drain_seconds` is the longest time that a packet spends on a link.
    """
    with locked(lab.testbed):
        yield from _rotate(lab, list(ids), drain_seconds)


def _rotate(lab: Lab, ids: list[int], drain_seconds: float) -> Iterator[str]:
    testbed = lab.testbed
    keys = _stored(testbed, ids)
    _check_rotates(testbed, ids)
    _check_loaded(lab, keys, ids)
    old = {n: keys[n].oldest for n in ids}
    new = {n: next_epoch(old[n]) for n in ids}

    def store() -> None:
        """Write only the rotating keys, since the caller may change others between the steps."""
        write_key_file(testbed.key_file, _stored(testbed, ids) | {n: keys[n] for n in ids})

    for n in ids:
        if not keys[n].rotating:
            drawn = {new[n]: secrets.token_bytes(testbed.program.key_bytes)}
            keys[n] = replace(keys[n], secrets={**keys[n].secrets, **drawn})
    every = {(n, epoch) for n in keys for epoch in keys[n].secrets}
    for name, tables in _switches(lab):
        tables.check_room(_held(lab, keys, name, every))
    store()
    yield "stored the new keys"

    for name, tables in _switches(lab):
        tables.install(_held(lab, keys, name, set(new.items())))
        yield f"installed them on {name}"

    keys |= {n: replace(keys[n], active=new[n]) for n in ids}
    store()
    for name, tables in _switches(lab):
        if sent := _sent(lab, keys, name, ids):
            tables.activate(sent)
            yield f"switched {name} over"

    missing = lab.drain(drain_seconds)
    yield f"drained, but for {missing} packets that no counter saw leave" if missing else "drained"

    for name, tables in _switches(lab):
        tables.delete(_held(lab, keys, name, set(old.items())))
        yield f"deleted the old keys from {name}"

    keys |= {n: replace(keys[n], secrets={new[n]: keys[n].secrets[new[n]]}) for n in ids}
    store()
    yield "forgot the old keys"


def remove(lab: Lab, ids: Iterable[int], drain_seconds: float = DRAIN_SECONDS) -> None:
    """Stop the senders, drain, and delete the keys. Their traffic is then dropped as no_key."""
    ids = list(ids)
    with locked(lab.testbed):
        keys = _stored(lab.testbed, ids)
        for name, tables in _switches(lab):
            tables.deactivate(_sent(lab, keys, name, ids))
        lab.drain(drain_seconds)
        every = {(n, epoch) for n in ids for epoch in keys[n].secrets}
        for name, tables in _switches(lab):
            tables.delete(_held(lab, keys, name, every))
        forget(lab.testbed, ids)


def forget(testbed: Testbed, ids: Iterable[int]) -> None:
    """Take keys out of the key file alone. The next load takes them off the switches."""
    gone = set(ids)
    with locked(testbed):
        keys = _stored(testbed, gone)
        write_key_file(testbed.key_file, {n: epochs for n, epochs in keys.items() if n not in gone})


def _stored(testbed: Testbed, ids: Iterable[int]) -> dict[int, Epochs]:
    keys = read_keys(testbed)
    if not testbed.key_file.exists():
        raise Netsm4Error(
            "keys from the environment cannot be changed; store them in "
            f"{testbed.key_file} with `netsm4 keys make`"
        )
    for n in ids:
        if n not in keys:
            raise Netsm4Error(f"{testbed.key_file} has no key {n}; see `netsm4 keys list`")
    return keys


def _check_rotates(testbed: Testbed, ids: list[int]) -> None:
    if not can_rotate(testbed.program):
        raise Netsm4Error(
            f"{testbed.program.name} holds one key at a time; to change it, stop the traffic, "
            "then remove, make and load the keys"
        )
    for n in ids:
        if n not in testbed.directions:
            raise Netsm4Error(f"{testbed.path} has no key_id {n}; see `netsm4 keys list`")


def _check_loaded(lab: Lab, keys: Keyring, ids: list[int]) -> None:
    """Refuse a stale key file, whose "new" epoch could be the one that carries the traffic."""
    active = {(n, keys[n].active) for n in ids}
    settled = [n for n in ids if not keys[n].rotating]
    for name, tables in _switches(lab):
        if not tables.holds(_held(lab, keys, name, active), _sent(lab, keys, name, settled)):
            raise Netsm4Error(
                f"switch {name} does not hold the keys of {lab.testbed.key_file}; "
                "run `netsm4 load` first"
            )


def _switches(lab: Lab) -> list[tuple[str, KeyTables]]:
    program_for = lab.testbed.program_for
    return [(name, KeyTables(client, program_for(name))) for name, client in lab.ciphers.items()]


def _held(lab: Lab, keys: Keyring, name: str, epochs: set[tuple[int, int]]) -> list[Key]:
    """Give the keys that one switch holds, among these pairs of an id and an epoch."""
    held = switch_keys(lab.testbed, keys, name)
    return [key for key in held if (key.switch_id, key.epoch) in epochs]


def _sent(lab: Lab, keys: Keyring, name: str, ids: list[int]) -> dict[int, int]:
    """Give the active epoch of each of these keys that the switch encrypts with."""
    ways = lab.testbed.directions
    return {n: keys[n].active for n in ids if n in ways and ways[n].sender.switch == name}

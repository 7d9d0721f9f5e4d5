"""Count the keys that the real driver takes: a hash table can compile at a size it cannot fill."""

import hashlib
from dataclasses import dataclass

from netsm4.bfrt.client import Client, WriteError
from netsm4.bfrt.entries import Entry
from netsm4.errors import Netsm4Error
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key, default_site
from netsm4.programs.common.wire import SWITCH_IDS
from netsm4.programs.recorded import key_digest
from netsm4.progress import progress_bar
from netsm4.sde.chip_model import ADDRESS, chip_model
from netsm4.sde.compiler import Build
from netsm4.sde.logs import Log, about, compile_log

_BATCH = 4000  # entries


@dataclass(frozen=True)
class Capacity:
    keys: int
    full_table: str = ""  # the one that refused the next key, if any did


def _key_entries(program: Program, number: int) -> list[Entry]:
    """Give each key its own sender until the ids run out, and a later epoch after that."""
    lap, place = divmod(number, len(SWITCH_IDS))
    secret = hashlib.shake_128(str(number).encode()).digest(program.key_bytes)
    key = Key(secret, SWITCH_IDS[place], epoch=1 + lap)
    epoch = [] if lap else program.epoch_entries(key.switch_id, key.epoch)
    return program.key_entries(key) + epoch


def fill(client: Client, program: Program) -> Capacity:
    """Add `program.keys` keys, each in both modes, and stop at the first that finds no room."""
    client.put(program.fixed_entries(default_site(program.target)))
    per_batch = max(1, _BATCH // len(_key_entries(program, 0)))
    with progress_bar("Writing keys", program.keys) as advance:
        for start in range(0, program.keys, per_batch):
            numbers = range(start, min(start + per_batch, program.keys))
            batch = {number: _key_entries(program, number) for number in numbers}
            try:
                client.add(entry for entries in batch.values() for entry in entries)
            except WriteError as error:
                if not error.failures or error.failures[0].code != "RESOURCE_EXHAUSTED":
                    raise
                refused = error.failures[0].entry
                held = next(
                    number
                    for number, entries in batch.items()
                    if any((e.table, e.key) == (refused.table, refused.key) for e in entries)
                )
                return Capacity(held, refused.table)
            advance(len(numbers))
    return Capacity(program.keys)


def driver_capacity(program: Program, build: Build) -> Capacity:
    """Fill a freshly started model. Call it through `isolated`."""
    if program.keys > len(SWITCH_IDS) and not program.epoch_entries(SWITCH_IDS[0], 1):
        raise Netsm4Error(
            f"{program.name} has no key epochs, so it takes one key for each of "
            f"{len(SWITCH_IDS):,} switch ids; ask for at most that many keys"
        )
    with chip_model(build), Client(ADDRESS, program.name) as client:
        return fill(client, program)


def capacity_log(program: Program, build: Build, found: Capacity | None) -> Log:
    """Make the build's log, and add the driver's answer if the program compiled."""
    run = about("keys", build, keys=program.keys, entries_sha256=key_digest(program))
    log = compile_log(build, program.keys) | {"about": run}
    if found:
        log["driver"] = {"keys_written": found.keys, "full_table": found.full_table}
    return log

"""Make a switch's tables hold a program's entries for one site, and read its drop counters.

These functions treat every table that their client knows as the cipher's. For a program that may
hold other tables, give them a `cipher_client`, as `load` does.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from netsm4.bfrt.client import Client, WriteError
from netsm4.bfrt.entries import Entry, Fresh
from netsm4.bfrt.schema import Table
from netsm4.control.cipher import cipher_client
from netsm4.errors import Netsm4Error
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key, Site
from netsm4.programs.common.wire import Drop

_WRITTEN = ("MatchAction_Direct", "PortMetadata")


@dataclass(frozen=True)
class Difference:
    """How a switch's tables differ from the entries that are wanted."""

    missing: list[Entry]  # absent, or held with other contents
    stale: list[Entry]  # held, and not wanted


@dataclass(frozen=True)
class Loaded:
    entries: int
    written: int
    removed: int


def place(entry: Entry) -> object:
    """Give what two entries share if one overwrites the other. Both must be in normal form."""
    return entry.table, entry.priority, *entry.key.values()


def checked_entries(client: Client, program: Program, entries: Iterable[Entry]) -> list[Entry]:
    """Check that every name, width and table size fits the switch, and normalise the entries."""
    try:
        normal = [client.schema.table(entry.table).normal(entry) for entry in entries]
    except Netsm4Error as error:
        raise Netsm4Error(
            f"the switch at {client.address} runs another build than this {program.name} "
            f"({error}); compile it again with `netsm4 compile`, and restart the switch"
        ) from None
    # A block stays whole only if it fills its table, so that nothing stale can be beside it.
    normal = [
        each
        for entry in normal
        for each in ([entry] if _fills_table(client, entry) else entry.entries())
    ]
    normal = list({place(entry): entry for entry in normal}.values())
    check_room(client, normal)
    return normal


def _fills_table(client: Client, entry: Entry) -> bool:
    return entry.count > 1 and entry.count == client.schema.table(entry.table).size


def count_entries(entries: Iterable[Entry]) -> int:
    return sum(entry.count for entry in entries)


def check_room(client: Client, entries: Iterable[Entry]) -> None:
    for name, count in Counter(entry.table for entry in entries if entry.key).items():
        size = client.schema.table(name).size
        if count > size > 0:
            raise Netsm4Error(
                f"table {name} of the switch at {client.address} has room for {size} entries, "
                f"not {count}; use fewer keys, routes or networks, or build it for more keys"
            )


def compare(client: Client, wanted: list[Entry]) -> Difference:
    """Compare checked entries with every table that a controller can write. It changes nothing."""
    full = {entry.table for entry in wanted if _fills_table(client, entry)}
    tables = dict.fromkeys(
        table.name
        for table in client.schema.tables.values()
        if table.kind in _WRITTEN and table.key and not table.const and table.name not in full
    )
    held = {place(entry): entry for table in tables for entry in client.read(table)}
    absent, doubtful = set(), []
    for entry in wanted:
        found = held.pop(place(entry), None)
        if found is None and entry.key and entry.table in tables:
            absent.add(id(entry))
        elif found != entry:  # a default action, a register, a salt or a change
            doubtful.append(entry)
    unlike = set(map(place, client.unlike(doubtful)))
    absent.update(id(entry) for entry in doubtful if place(entry) in unlike)
    return Difference([entry for entry in wanted if id(entry) in absent], list(held.values()))


def write(client: Client, wanted: list[Entry], read_back: bool = True) -> Loaded:
    """Make the tables hold just these checked entries, writing them in their order.

    Entries that are right are left alone, so writing again is safe under traffic. Only values
    that must be drawn at every load, such as a salt, are always written.
    """
    found = compare(client, wanted)
    missing = set(map(id, found.missing))
    due = [entry for entry in wanted if id(entry) in missing or _is_drawn(entry)]
    try:
        # A stale policy stays until the new one is in, since a gap would pass traffic in clear.
        client.delete(entry for entry in found.stale if entry.priority is None)
        _replace(client, [entry for entry in found.stale if entry.priority is not None], due)
    except WriteError as error:
        raise Netsm4Error(f"{error}. The load is partial; loading again completes it") from None
    if read_back:
        check_written(client, due)
    return Loaded(count_entries(wanted), count_entries(due), len(found.stale))


def _replace(client: Client, stale: list[Entry], due: list[Entry]) -> None:
    """Write the new entries, and then delete the stale ones.

    A table of ranges, such as ESP's associations, may have no room for both. Its stale entries
    then go first, and its packets are dropped for a moment. A stale policy never goes first.
    """
    try:
        client.put(due)
    except WriteError as error:
        refused = {failure.entry.table for failure in error.failures}
        if not refused or any(".policy_" in table for table in refused):
            raise
        client.delete(entry for entry in stale if entry.table in refused)
        stale = [entry for entry in stale if entry.table not in refused]
        client.put(due)
    client.delete(stale)


def load(client: Client, program: Program, site: Site, keys: Iterable[Key]) -> Loaded:
    """Check the names, write what is missing, remove what is stale, and read back."""
    cipher = cipher_client(client, program)
    return write(cipher, checked_entries(cipher, program, program.entries(site, keys)))


def check_written(client: Client, written: list[Entry]) -> None:
    """Read entries back, and refuse to go on if any of them differs in the switch."""
    if wrong := client.unlike(written):
        raise Netsm4Error(
            f"the switch at {client.address} does not hold {len(wrong)} of the entries just "
            f"written, the first in {wrong[0].table}; close any bfrt_python shell that writes "
            "to it, and check that the compiler kept that table's actions"
        )


def _is_drawn(entry: Entry) -> bool:
    return any(isinstance(value, Fresh) for value in entry.data.values())


def _drop_counters(client: Client) -> list[Table]:
    tables = client.schema.tables.values()
    return [table for table in tables if table.kind == "Counter" and table.name.endswith(".drops")]


def clear_drop_counts(client: Client) -> None:
    """Set the counts of dropped packets to zero."""
    for table in _drop_counters(client):
        client.clear(table.name)


def drop_counts(client: Client) -> dict[str, int]:
    """Count the dropped packets by reason, over both gresses and all pipes."""
    counts: Counter[int] = Counter()
    for table in _drop_counters(client):
        known = (int(drop) for drop in Drop if drop < table.size)
        cells = [Entry(table.name, {"$COUNTER_INDEX": index}, None) for index in known]
        for cell in client.get(cells):
            index, packets = cell.key["$COUNTER_INDEX"], cell.data["$COUNTER_SPEC_PKTS"]
            assert isinstance(index, int) and isinstance(packets, int)
            counts[index] += packets
    return {drop.reason: counts[drop] for drop in Drop if counts[drop]}

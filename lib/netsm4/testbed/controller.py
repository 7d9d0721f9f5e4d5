"""Make a switch's tables hold a program's entries for one site, and read its drop counters."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from netsm4.bfrt.client import Client, WriteError
from netsm4.bfrt.entries import Entry, Fresh
from netsm4.errors import Netsm4Error
from netsm4.programs.common.entries import all_entries
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key, Site
from netsm4.programs.common.wire import Drop


@dataclass(frozen=True)
class Difference:
    """How a switch's tables stand against the entries that are wanted."""

    wanted: list[Entry]
    missing: list[Entry]  # absent, or held with other contents
    stale: list[Entry]  # held, and not wanted


@dataclass(frozen=True)
class Loaded:
    entries: int
    written: int
    removed: int


def place(entry: Entry) -> object:
    """What two entries share if one overwrites the other."""
    return entry.table, frozenset(entry.key.items()), entry.priority


def check_entries(client: Client, program: Program, entries: Iterable[Entry]) -> list[Entry]:
    """Check every name, width and table size against the running program, writing nothing."""
    try:
        normal = [client.schema.table(entry.table).normal(entry) for entry in entries]
    except Netsm4Error as error:
        raise Netsm4Error(
            f"the switch at {client.address} runs another build than this {program.name} "
            f"({error}); compile it again with `netsm4 compile`, and restart the switch"
        ) from None
    normal = list({place(entry): entry for entry in normal}.values())
    for name, count in Counter(entry.table for entry in normal if entry.key).items():
        size = client.schema.table(name).size
        if count > size > 0:
            raise Netsm4Error(
                f"table {name} of the switch at {client.address} has room for {size} entries, "
                f"not {count}; use fewer keys, routes or networks, or build it for more keys"
            )
    return normal


def compare(client: Client, program: Program, site: Site, keys: Iterable[Key]) -> Difference:
    """Read every table that a controller can write. It changes nothing."""
    wanted = check_entries(client, program, all_entries(program, site, keys))
    places = set(map(place, wanted))
    stale = [
        entry
        for table in client.schema.tables.values()
        if table.kind in ("MatchAction_Direct", "PortMetadata") and table.key and not table.const
        for entry in client.read(table.name)
        if place(entry) not in places
    ]
    missing = set(map(place, client.unlike(wanted)))
    return Difference(wanted, [entry for entry in wanted if place(entry) in missing], stale)


def load(client: Client, program: Program, site: Site, keys: Iterable[Key]) -> Loaded:
    """Write what is missing, remove what is stale, and read it all back.

    Entries that are right are left alone, so loading again is safe under traffic. Only values
    that must be drawn at every load, such as a salt, are always written.
    """
    found = compare(client, program, site, keys)
    missing = set(map(place, found.missing))
    due = [entry for entry in found.wanted if place(entry) in missing or _is_drawn(entry)]
    try:
        # A stale policy stays until its successor is in: a gap would pass traffic in clear.
        client.delete(entry for entry in found.stale if entry.priority is None)
        client.put(due)
        client.delete(entry for entry in found.stale if entry.priority is not None)
    except WriteError as error:
        raise Netsm4Error(f"{error}. The load is partial; loading again completes it") from None
    write_check(client, due)
    return Loaded(len(found.wanted), len(due), len(found.stale))


def write_check(client: Client, written: list[Entry]) -> None:
    """Read entries back, and refuse to go on if the switch holds any of them otherwise."""
    if wrong := client.unlike(written):
        raise Netsm4Error(
            f"the switch at {client.address} does not hold {len(wrong)} of the entries just "
            f"written, the first in {wrong[0].table}; close any bfrt_python shell that writes "
            "to it, and try again"
        )


def _is_drawn(entry: Entry) -> bool:
    return any(isinstance(value, Fresh) for value in entry.data.values())


def drop_counts(client: Client) -> dict[str, int]:
    """The packets dropped since the switch started, by reason, over both gresses and all pipes."""
    counts: Counter[int] = Counter()
    for table in client.schema.tables.values():
        if table.kind == "Counter" and table.name.endswith(".drops"):
            cells = [Entry(table.name, {"$COUNTER_INDEX": int(drop)}, None) for drop in Drop]
            for cell in client.get(cells):
                index, packets = cell.key["$COUNTER_INDEX"], cell.data["$COUNTER_SPEC_PKTS"]
                assert isinstance(index, int) and isinstance(packets, int)
                counts[index] += packets
    return {drop.reason: counts[drop] for drop in Drop if counts[drop]}

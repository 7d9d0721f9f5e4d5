"""Read the counts and times of a timed build, whose P4 has a control named Probe."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from netsm4.bfrt.client import Client
from netsm4.bfrt.entries import Entry

FIRST_PASS, LAST_PASS = 0, 1

_PACKETS, _TIMES = "Ingress.probe.packets", "Ingress.probe.times"
_WRAP = 1 << 32


@dataclass(frozen=True)
class Span:
    """Packets, with the chip's times of the first and last in nanoseconds from one origin."""

    packets: int
    first_ns: int
    last_ns: int

    @property
    def pps(self) -> float:
        duration = self.last_ns - self.first_ns
        return (self.packets - 1) * 1e9 / duration if duration > 0 else 0.0


@dataclass(frozen=True)
class Reading:
    offered: Span
    received: Span


@contextmanager
def watching(client: Client, events: list[Entry]) -> Iterator[None]:
    """Count from zero while the block runs, for less than 2^32 ns. Then call `read`."""
    for table in (events[0].table, _PACKETS, _TIMES):
        client.clear(table)
    client.add(events)
    try:
        yield
    finally:
        client.delete(events)


def count(client: Client, event: int) -> int:
    """Count the event's packets so far, over all pipes."""
    (cell,) = client.get([Entry(_PACKETS, {"$COUNTER_INDEX": event}, None)])
    return cell.data["$COUNTER_SPEC_PKTS"]


def read(client: Client) -> Reading:
    events = (FIRST_PASS, LAST_PASS)
    stamps = []
    for cell in client.get(Entry(_TIMES, {"$REGISTER_INDEX": event}, None) for event in events):
        pipes = zip(cell.data[f"{_TIMES}.first"], cell.data[f"{_TIMES}.last"], strict=True)
        stamps.append([pair for pair in pipes if any(pair)])
    return Reading(*spans([count(client, event) for event in events], stamps))


def spans(counts: list[int], stamps: list[list[tuple[int, int]]]) -> list[Span]:
    """Join each event's first and last stamps over the pipes, which share a clock that wraps."""
    # The pipes start at nearly one time. The earliest is the one that the others follow closely.
    starts = [first for first, _ in stamps[FIRST_PASS]]
    origin = min(starts, key=lambda one: max((t - one) % _WRAP for t in starts), default=0)
    since = [[(t - origin) % _WRAP for pair in event for t in pair] or [0] for event in stamps]
    return [Span(n, min(times), max(times)) for n, times in zip(counts, since, strict=True)]

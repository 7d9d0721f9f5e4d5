"""What comes out of the software switch: frames, drops and the trace, all as plain data."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple


class Departure(NamedTuple):
    """A frame that left by a port that does not loop."""

    packet: int
    port: int
    frame: bytes
    passes: int  # times through ingress, resubmits apart
    resubmits: int
    loop_frame_bytes: int  # the largest that looped, before FCS; 0 if none did
    loop_bytes: int = 0  # over all its loops, the frame and 24 B of FCS, preamble and gap


class Digest(NamedTuple):
    """What a packet's deparser sent to the controller."""

    packet: int
    name: str
    fields: dict[str, int]
    pipe: int


@dataclass(frozen=True)
class Step:
    """A table lookup, or a statement outside any table that changed something."""

    gress: str
    line: int
    changes: dict[str, tuple[int, int]] = field(repr=False)  # by field: old and new
    table: str | None = None
    hit: bool | None = None
    action: str | None = None
    key: dict[str, int] = field(default_factory=dict, repr=False)
    data: dict[str, int] = field(default_factory=dict, repr=False)  # may hold round keys


@dataclass(frozen=True)
class Pass:
    """One packet's trip through ingress and, unless it ends there or bypasses it, egress.

    `parsed` and `headers` give, by gress, the fields of the valid headers before and after that
    gress's control. A resubmitted packet makes a second trip under the same `number`, and
    so does each copy that multicast or a mirror makes.
    """

    packet: int
    number: int  # from 1
    port: int
    resubmitted: bool
    frame_in: bytes
    frame_out: bytes | None
    egress_port: int | None
    fate: str  # "sent", "looped", "resubmitted", "replicated", or "dropped: " and the cause
    parsed: dict[str, dict[str, int]]
    headers: dict[str, dict[str, int]]
    steps: list[Step]
    states: dict[str, list[str]]  # by gress, the parser's states in the order visited


@dataclass(frozen=True)
class Outcome:
    """Departures are in the order of leaving. `causes` counts how the chip came to drop.

    A copy has its packet's id, so one id may both leave and be dropped, and more than once.
    """

    departures: list[Departure] = field(default_factory=list)
    dropped: list[int] = field(default_factory=list)
    causes: Counter[str] = field(default_factory=Counter)
    trace: list[Pass] = field(default_factory=list)
    digests: list[Digest] = field(default_factory=list)

"""What one packet asks of a switch, and what the average packet of a mix asks."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from netsm4.errors import Netsm4Error
from netsm4.model.parameters import OVERHEAD_BYTES, SHORTEST_FRAME_BYTES
from netsm4.targets import TOFINO1, get_target

IMIX = {40: 7, 576: 4, 1500: 1}  # the simple Internet mix: packets of each IP length, in twelve

_FRAMES = ("frame_bytes", "loop_frame_bytes", "link_frame_bytes")
_COUNTS = ("payload_bytes", "passes", *_FRAMES, "resubmits")
_EMPTY = ("", "None", "nan", "<NA>")  # an empty cell, as csv and pandas give it


def wire_bits(frame_bytes: float) -> float:
    """Count the bits of line time that a frame takes."""
    return 8 * (max(frame_bytes, SHORTEST_FRAME_BYTES.value) + OVERHEAD_BYTES.value)


@dataclass(frozen=True)
class Cost:
    """What one packet asks of a switch: a row of loops.csv. Frames are counted before FCS.

    `loop_frame_bytes` is the largest frame that loops. Where the frame changes size from pass to
    pass, `loop_bytes` is the sum over all loops of the frame and its 24 B of overhead.
    `slots` is how many packets a pipe can work on at once, if the program limits that.
    """

    payload_bytes: int
    passes: int
    frame_bytes: int
    loop_frame_bytes: int
    link_frame_bytes: int
    resubmits: int = 0
    loop_bytes: int | None = None
    slots: int | None = None
    target: str = TOFINO1.name

    def __post_init__(self) -> None:
        counts = [getattr(self, name) for name in _COUNTS] + [self.loop_bytes or 0, self.slots or 0]
        if self.passes < 1 or min(counts) < 0:
            raise Netsm4Error(
                f"{self} cannot describe a packet: give at least one pass, and nothing negative"
            )
        object.__setattr__(self, "target", get_target(self.target).name)
        # A sum that says nothing new is left out, so that `replace` can change passes or frame.
        if not self.loop_bytes or 8 * self.loop_bytes == self._bits_if_constant:
            object.__setattr__(self, "loop_bytes", None)

    @classmethod
    def of(cls, row: Mapping[Any, Any]) -> "Cost":
        """Read the cost from a row that has these columns, and perhaps others."""
        optional = ("loop_bytes", "slots", "target")
        given = {name: row[name] for name in optional if str(row.get(name)) not in _EMPTY}
        target = given.pop("target", TOFINO1.name)
        counts = {name: row[name] for name in _COUNTS} | given
        return cls(**{name: int(cell) for name, cell in counts.items()}, target=target)

    @property
    def loops(self) -> int:
        return self.passes - 1

    @property
    def loop_bits(self) -> float:
        """Count the bits of line time that all of the packet's loops take."""
        return 8 * self.loop_bytes if self.loop_bytes else self._bits_if_constant

    @property
    def _bits_if_constant(self) -> float:
        return self.loops * wire_bits(self.loop_frame_bytes)


def mix(costs: Iterable[Cost], shares: Mapping[int, float] = IMIX) -> Cost:
    """Average the packets of a mix, so that counts become fractions. `shares` weighs each size.

    Every cap of the model is linear in these counts, so the result has the mix's rate.
    """
    by_size = {cost.payload_bytes: cost for cost in costs}
    if missing := [size for size in shares if size not in by_size]:
        raise Netsm4Error(f"the mix has packets of {missing[0]} B; give their cost too")
    if not shares or min(shares.values()) <= 0:
        raise Netsm4Error("a mix needs at least one size, each with a share above 0")
    parts, total = [by_size[size] for size in shares], sum(shares.values())

    def mean(values: Iterable[float]) -> Any:
        return sum(v * share for v, share in zip(values, shares.values(), strict=True)) / total

    def padded(cost: Cost, name: str) -> float:
        return max(getattr(cost, name), SHORTEST_FRAME_BYTES.value if name in _FRAMES else 0)

    means = {name: mean(padded(cost, name) for cost in parts) for name in _COUNTS}
    means["loop_frame_bytes"] = max(cost.loop_frame_bytes for cost in parts)
    return replace(parts[0], **means, loop_bytes=mean(cost.loop_bits / 8 for cost in parts))

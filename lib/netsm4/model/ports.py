"""Throughput from a packet's passes and frame sizes, and the ports that it may use."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from netsm4.errors import Netsm4Error
from netsm4.model.parameters import (
    FRONT_GBPS,
    INTERNAL_GBPS,
    OVERHEAD_BYTES,
    PIPE_PPS,
    SHORTEST_FRAME_BYTES,
)


@dataclass(frozen=True)
class Cost:
    """What one packet asks of a switch: a row of loops.csv. Frames are counted before FCS."""

    payload_bytes: int
    passes: int
    frame_bytes: int
    loop_frame_bytes: int
    link_frame_bytes: int
    resubmits: int = 0

    def __post_init__(self) -> None:
        if self.passes < 1 or min(vars(self).values()) < 0:
            raise Netsm4Error(f"{self} is no packet: give at least one pass, and nothing negative")

    @classmethod
    def of(cls, row: Mapping[Any, Any]) -> "Cost":
        """The cost in a row that has these columns, and perhaps others."""
        return cls(**{field.name: int(row[field.name]) for field in fields(cls)})

    @property
    def loops(self) -> int:
        return self.passes - 1


@dataclass(frozen=True)
class Ports:
    """How a switch's ports are shared out.

    `front` and `internal` count loop ports. Each of the `inputs` also carries packets out.
    `pipes=None` lifts the cap on passes, which no source confirms.
    """

    front: int = 1
    internal: int = 0
    inputs: int = 1
    port_gbps: float = FRONT_GBPS.value
    pipes: int | None = 2

    def __post_init__(self) -> None:
        pipes = 1 if self.pipes is None else self.pipes
        if min(self.front, self.internal) < 0 or min(self.inputs, self.port_gbps, pipes) <= 0:
            raise Netsm4Error(
                f"{self} is no switch: give an input port, a speed and a pipe, and nothing negative"
            )

    @property
    def loop_ports(self) -> int:
        return self.front + self.internal

    @property
    def loop_gbps(self) -> float:
        return self.front * self.port_gbps + self.internal * INTERNAL_GBPS.value


ONE_LOOP_PORT = Ports()
# Section IV-A of NET-SM4 gives these two splits of 34 ports.
SM4_SPLIT = Ports(front=30, inputs=4)
CHACHA_SPLIT = Ports(front=29, inputs=5)
# P4-AES and SipID loop on 68 and 196 alone; SipID feeds them from up to four ports.
INTERNAL_PORTS = Ports(front=0, internal=2, inputs=4)


@dataclass(frozen=True)
class Rate:
    """The highest rate without loss. `cap` names the lowest of `caps`, which are in packets/s."""

    pps: float
    gbps: float
    cap: str
    caps: Mapping[str, float]


def wire_bits(frame_bytes: float) -> float:
    """The bits of line time that a frame takes."""
    return 8 * (max(frame_bytes, SHORTEST_FRAME_BYTES.value) + OVERHEAD_BYTES.value)


def payload_gbps(pps: float, payload_bytes: float) -> float:
    """Throughput as the papers count it: payload bits only."""
    return pps * payload_bytes * 8 / 1e9


def throughput(cost: Cost, ports: Ports = ONE_LOOP_PORT) -> Rate:
    """The lowest of four caps: loop ports, input ports, output ports and pipes."""
    outside_bps = ports.inputs * ports.port_gbps * 1e9
    caps = {
        "input ports": outside_bps / wire_bits(cost.frame_bytes),
        "output ports": outside_bps / wire_bits(cost.link_frame_bytes),
    }
    if cost.loops:
        caps["loop ports"] = ports.loop_gbps * 1e9 / (cost.loops * wire_bits(cost.loop_frame_bytes))
    if ports.pipes is not None:
        caps["pipes"] = ports.pipes * PIPE_PPS.value / (cost.passes + cost.resubmits)
    cap = min(caps, key=caps.__getitem__)
    return Rate(caps[cap], payload_gbps(caps[cap], cost.payload_bytes), cap, caps)


def received_pps(cost: Cost, ports: Ports, offered_pps: float) -> float:
    """What comes out for a rate offered, on either side of saturation.

    A full loop port is assumed to drop new and half-finished packets alike. It then spends time
    on packets that it later drops, so the rate falls past the peak. The other caps only flatten it.
    """
    caps = dict(throughput(cost, ports).caps)
    loop_cap = caps.pop("loop ports", math.inf)
    admitted = min(offered_pps, caps["input ports"])
    if admitted > loop_cap:
        admitted *= _share_kept(cost.loops, loop_cap / admitted) ** cost.loops
    return min(admitted, *caps.values())


def _share_kept(loops: int, room: float) -> float:
    """The share q of arrivals that a full loop port keeps: (q + ... + q^loops) / loops = room."""
    low, high = 0.0, 1.0
    for _ in range(60):
        q = (low + high) / 2
        if sum(q**n for n in range(1, loops + 1)) > room * loops:
            high = q
        else:
            low = q
    return low


def best_split(cost: Cost, ports: Ports = SM4_SPLIT) -> Ports:
    """The same front ports, shared between looping and input for the highest rate.

    Of equal splits, the one with the fewest loop ports is chosen.
    """
    total = ports.front + ports.inputs
    splits = (replace(ports, front=front, inputs=total - front) for front in range(total))
    return max(splits, key=lambda split: throughput(cost, split).pps)


def link_rate(cost: Cost, link_gbps: float, ports: Ports = ONE_LOOP_PORT) -> Rate:
    """The rate of one direction when the switch sends over a link of that speed."""
    caps = {**throughput(cost, ports).caps, "link": _link_pps(cost, link_gbps)}
    cap = min(caps, key=caps.__getitem__)
    return Rate(caps[cap], payload_gbps(caps[cap], cost.payload_bytes), cap, caps)


def loop_ports_for(cost: Cost, link_gbps: float, port_gbps: float = FRONT_GBPS.value) -> int:
    """The front loop ports that each switch needs to fill one direction of a link."""
    loop_bps = _link_pps(cost, link_gbps) * cost.loops * wire_bits(cost.loop_frame_bytes)
    return math.ceil(round(loop_bps / (port_gbps * 1e9), 9))


def _link_pps(cost: Cost, link_gbps: float) -> float:
    if not link_gbps > 0:
        raise Netsm4Error(f"a link of {link_gbps} Gbps carries nothing: give a speed above 0")
    return link_gbps * 1e9 / wire_bits(cost.link_frame_bytes)

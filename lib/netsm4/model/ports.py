"""Throughput from a packet's passes and frame sizes, and the ports that it may use."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from netsm4.errors import Netsm4Error
from netsm4.model.cost import Cost, wire_bits
from netsm4.model.latency import latency_ns
from netsm4.model.parameters import (
    CHIPS,
    FRONT_GBPS,
    INTERNAL_FRAME_BYTES,
    INTERNAL_GBPS,
    OVERHEAD_BYTES,
)
from netsm4.targets import TARGETS


@dataclass(frozen=True)
class Ports:
    """How a switch's ports are shared out.

    `front` and `internal` count loop ports, and `port_gbps` is the speed of a front one. Unless
    the last three fields say otherwise, the `inputs` have that speed and also carry packets out.
    Flows spread evenly, so give the slowest of ports that differ.
    `pipes=None` lifts the cap on passes, which no source confirms.
    """

    front: int = 1
    internal: int = 0
    inputs: int = 1
    port_gbps: float = FRONT_GBPS.value
    pipes: float | None = 2
    input_gbps: float | None = None
    outputs: int | None = None
    output_gbps: float | None = None

    def __post_init__(self) -> None:
        optional = (self.pipes, self.input_gbps, self.outputs, self.output_gbps)
        positive = [self.inputs, self.port_gbps, *(n for n in optional if n is not None)]
        if min(self.front, self.internal) < 0 or min(positive) <= 0:
            raise Netsm4Error(
                f"{self} cannot describe a switch: give an input port, a speed and a pipe, and "
                "nothing negative"
            )

    @property
    def loop_ports(self) -> int:
        return self.front + self.internal

    @property
    def loop_gbps(self) -> float:
        """Return what the loop ports of a Tofino 1 carry before the first of them is full."""
        return self.loop_ports * self.slowest_loop_gbps(INTERNAL_GBPS.value)

    def slowest_loop_gbps(self, internal_gbps: float) -> float:
        kinds = ((self.front, self.port_gbps), (self.internal, internal_gbps))
        return min((gbps for count, gbps in kinds if count), default=0)


ONE_LOOP_PORT = Ports()
# Section IV-A of NET-SM4 gives these two splits of 34 ports.
SM4_SPLIT = Ports(front=30, inputs=4)
CHACHA_SPLIT = Ports(front=29, inputs=5)
# P4-AES and SipID loop on 68 and 196 alone; SipID feeds them from up to four ports.
INTERNAL_PORTS = Ports(front=0, internal=2, inputs=4)


@dataclass(frozen=True)
class Rate:
    """The highest rate without loss. `cap` names the lowest of `caps`, which are in packets/s.

    `note` says so if the rate rests on a parameter that no published point tests for this case.
    """

    pps: float
    gbps: float
    cap: str
    caps: Mapping[str, float]
    note: str = ""


def payload_gbps(pps: float, payload_bytes: float) -> float:
    """Convert a packet rate to throughput as the papers count it, in payload bits only."""
    return pps * payload_bytes * 8 / 1e9


def throughput(cost: Cost, ports: Ports = ONE_LOOP_PORT) -> Rate:
    """Model the highest rate without loss, which is the lowest of the switch's caps."""
    chip, input_gbps = CHIPS[cost.target], ports.input_gbps or ports.port_gbps
    output_gbps = (ports.outputs or ports.inputs) * (ports.output_gbps or input_gbps)
    caps = {
        "input ports": ports.inputs * input_gbps * 1e9 / wire_bits(cost.frame_bytes),
        "output ports": output_gbps * 1e9 / wire_bits(cost.link_frame_bytes),
    }
    if cost.loops:
        loop_gbps = ports.loop_ports * ports.slowest_loop_gbps(chip.internal_gbps.value)
        caps["loop ports"] = loop_gbps * 1e9 / cost.loop_bits
    if ports.pipes is not None:
        caps["pipes"] = ports.pipes * chip.pipe_pps.value / (cost.passes + cost.resubmits)
        if cost.slots:  # Little's law. Only a pipe with a loop port can use its slots.
            pipes = min(ports.pipes, ports.loop_ports)
            caps["slots"] = pipes * cost.slots * 1e9 / latency_ns(cost, ports.port_gbps)
    return _lowest(caps, cost, ports)


def _lowest(caps: Mapping[str, float], cost: Cost, ports: Ports) -> Rate:
    cap = min(caps, key=caps.__getitem__)
    note = chip_note(cost) or (_internal_port_note(cost, ports) if cap == "loop ports" else "")
    return Rate(caps[cap], payload_gbps(caps[cap], cost.payload_bytes), cap, caps, note)


def chip_note(cost: Cost) -> str:
    """Return the caveat that every result for this packet's chip must carry, if any."""
    if CHIPS[cost.target].validated:
        return ""
    return f"no published point validates the model on {TARGETS[cost.target].label}"


def _internal_port_note(cost: Cost, ports: Ports) -> str:
    tested = INTERNAL_FRAME_BYTES
    mean_frame = cost.loop_bits / 8 / cost.loops - OVERHEAD_BYTES.value
    within = tested[0] <= mean_frame and cost.loop_frame_bytes <= tested[-1]
    if within or ports.slowest_loop_gbps(INTERNAL_GBPS.value) != INTERNAL_GBPS.value:
        return ""
    return f"an internal port's rate is validated only for frames of {tested[0]} to {tested[-1]} B"


def received_pps(cost: Cost, ports: Ports, offered_pps: float) -> float:
    """Return the rate that comes out for a rate offered, on either side of saturation.

    A full loop port is assumed to drop new and half-finished packets alike. It then spends time
    on packets that it later drops, so the rate falls past the peak. The other caps only flatten it.
    A program with slots gives later passes priority, so it drops only new packets and stays flat.
    """
    caps = dict(throughput(cost, ports).caps)
    loop_cap = math.inf if cost.slots else caps.pop("loop ports", math.inf)
    admitted = min(offered_pps, caps["input ports"])
    if admitted > loop_cap:
        admitted *= _share_kept(cost.loops, loop_cap / admitted) ** cost.loops
    return min(admitted, *caps.values())


def _share_kept(loops: float, room: float) -> float:
    """Solve (q + ... + q^loops) / loops = room for q, the share of arrivals that a port keeps."""
    low, high = 0.0, 1.0
    for _ in range(52):
        q = (low + high) / 2
        if q * (1 - q**loops) > room * loops * (1 - q):
            high = q
        else:
            low = q
    return low


def best_split(cost: Cost, ports: Ports = SM4_SPLIT) -> Ports:
    """Share the same front ports between looping and input, for the highest rate.

    Of equal splits, the one with the fewest loop ports is chosen.
    """
    total = ports.front + ports.inputs
    splits = (replace(ports, front=front, inputs=total - front) for front in range(total))
    return max(splits, key=lambda split: throughput(cost, split).pps)


def link_rate(cost: Cost, link_gbps: float, ports: Ports = ONE_LOOP_PORT) -> Rate:
    """Model the rate of one direction when the switch sends over a link of that speed."""
    caps = {**throughput(cost, ports).caps, "link": _link_pps(cost, link_gbps)}
    return _lowest(caps, cost, ports)


def loop_ports_for(cost: Cost, link_gbps: float, port_gbps: float = FRONT_GBPS.value) -> int:
    """Count the front loop ports that each switch needs to fill one direction of a link."""
    loop_bps = _link_pps(cost, link_gbps) * cost.loop_bits
    return math.ceil(round(loop_bps / (port_gbps * 1e9), 9))


def _link_pps(cost: Cost, link_gbps: float) -> float:
    if not link_gbps > 0:
        raise Netsm4Error(f"a link of {link_gbps} Gbps carries nothing: give a speed above 0")
    return link_gbps * 1e9 / wire_bits(cost.link_frame_bytes)

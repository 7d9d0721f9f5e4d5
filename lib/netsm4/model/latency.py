"""Latency below saturation, from a packet's passes and the frames that loop."""

from netsm4.model.cost import Cost
from netsm4.model.parameters import CHIPS, FRONT_GBPS, PASS_NS, RESUBMIT_PASSES


def latency_ns(cost: Cost, port_gbps: float = FRONT_GBPS.value) -> float:
    """Model the time inside one switch: each pass, and each loop's frame on its loop port."""
    passes = cost.passes + cost.resubmits * RESUBMIT_PASSES.value
    return passes * CHIPS[cost.target].pass_ns.value + cost.loop_bits / port_gbps


def round_trip_ns(there: Cost | None = None, back: Cost | None = None) -> float:
    """Model a round trip's four crossings of a switch, two at each cost. `None` only forwards.

    Hosts, NICs and cables are left out, so only a difference of two results compares with an RTT.
    """
    return sum(2 * (latency_ns(cost) if cost else PASS_NS.value) for cost in (there, back))

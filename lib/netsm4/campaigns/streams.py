"""Count what a stream of mixed sizes costs under ESP, where packets wait for each other."""

import random
from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean
from typing import Any

from netsm4.emulator.outcome import Departure
from netsm4.model.cost import Cost, wire_bits
from netsm4.model.parameters import CHIPS, FRONT_GBPS, SHORTEST_FRAME_BYTES
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key, default_site
from netsm4.programs.common.wire import Mode
from netsm4.testbed.software import SoftwareSwitch

_PACKETS = 600  # that are counted, after those that first fill the port


def stream_cost(
    program: Program, alone: Cost, shares: Mapping[int, int], associations: int = 1
) -> Cost:
    """Count the average packet of a shuffled stream of many flows that keeps one loop port full.

    `alone` is the mix's average packet on an idle switch. A full port takes a new packet when one
    leaves, since later passes have priority, and it holds the frames that one pass's time sends.
    """
    pass_bits = CHIPS[alone.target].pass_ns.value * FRONT_GBPS.value
    held = round(pass_bits / wire_bits(SHORTEST_FRAME_BYTES.value))
    rng, once = random.Random(1), [size for size, share in shares.items() for _ in range(share)]
    counted = once * (_PACKETS // len(once))
    rng.shuffle(counted)
    sizes = rng.choices(once, k=held) + counted
    frames = [program.sample_frame(size, source_port=n) for n, size in enumerate(sizes, 1024)]

    site = default_site(program.target)
    policies = tuple(replace(one, associations=(associations, None)) for one in site.policies)
    key = Key(bytes(range(program.key_bytes)))
    left: list[Departure] = []
    with SoftwareSwitch(program, [key], replace(site, policies=policies)) as running:
        switch, port = running.switch, site.port_for(Mode.ENCRYPT)
        while frames or switch.in_flight:
            free = held - switch.in_flight
            switch.inject(port, frames[:free])
            del frames[:free]
            left += switch.step().departures
    settled = [out for out in left if out.packet >= held]
    passes: Any = fmean(out.passes for out in settled)  # As in any mix, it is a fraction.
    return replace(alone, passes=passes, loop_bytes=round(fmean(out.loop_bytes for out in settled)))

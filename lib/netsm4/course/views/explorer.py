"""Work out the explorer's speeds and resources for each chip, design, payload and port count."""

from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any, cast

from netsm4.analysis.style import BLUE, GREEN, VERMILION
from netsm4.course import builds
from netsm4.course.views.view import View
from netsm4.model.latency import latency_ns
from netsm4.model.ports import SM4_SPLIT, Cost, throughput
from netsm4.programs import PROGRAMS, get_program
from netsm4.programs.common.cipher import BlockCipher
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key
from netsm4.programs.sm4.paper import BLOCKS, ROUNDS, PaperSm4
from netsm4.targets import TARGETS, TOFINO1, Target

PAYLOADS, LOOP_PORTS = range(64, 385, 64), range(1, SM4_SPLIT.front + 1)
_CAPS = ("loop ports", "input ports", "output ports", "pipes")
_UNITS = ("sram", "tcam", "vliw", "phv")
_NOTE = (
    "Rates and latencies are modelled from each program's passes, with four input ports and all "
    "ports at 100 Gbps. The last column names what limits the rate, and the limit of the pipes is "
    "an assumption. A dotted line is a build that is not known to fit the chip."
)
_UNVALIDATED = " No published point validates the model on this chip."


@cache
def explorer() -> View:
    """Show menus for the chip, blocks and rounds, and sliders for the payload and loop ports."""
    data = {
        "chips": {target.label: _chip(target) for target in TARGETS.values()},
        "blocks": BLOCKS,
        "rounds": ROUNDS,
        "payloads": list(PAYLOADS),
        "mostPorts": LOOP_PORTS[-1],
        "caps": _CAPS,
        "start": {"chip": TOFINO1.label, "blocks": 4, "rounds": 2, "payload": 64, "ports": 1},
    }
    return View("explorer", "The design explorer", data)


def scheduled_cost(program: Program, size: int) -> Cost:
    """Give a packet's cost in an ECB program, whose loop and link frames are equally long."""
    cipher, data = cast(BlockCipher, program.cipher), bytes(size)
    passes = cipher.passes_per_group * size // (16 * cipher.blocks)
    frame = len(program.link_frame(data, Key(bytes(program.key_bytes))))
    return Cost(
        size, passes, len(program.host_frame(data)), frame, frame, target=program.target.name
    )


def _chip(target: Target) -> dict[str, Any]:
    def builds_of(*choices: tuple[str, str, str]) -> list[dict[str, Any]]:
        return [
            _build(get_program(name, target=target.name), label, colour)
            for name, label, colour in choices
            if target in get_program(name).targets
        ]

    designs = {}
    for blocks, rounds in product(BLOCKS, ROUNDS):
        name = f"sm4-{blocks}x{rounds}"
        published = [(f"{name}-paper", "as published", VERMILION)] * (f"{name}-paper" in PROGRAMS)
        designs[f"{blocks},{rounds}"] = builds_of(*published, (name, "hardened", BLUE))
    return {
        "designs": designs,
        "others": builds_of(("sm4-fast", "sm4-fast", GREEN)),
        "note": _NOTE + _UNVALIDATED * (target != TOFINO1),
    }


def _build(program: Program, label: str, colour: str) -> dict[str, Any]:
    row, sizes = builds.build(program), program.payload_sizes
    runs = not isinstance(program.cipher, PaperSm4) or program.cipher.encrypts
    fits = bool(row and row["fits"])
    return {
        "name": program.name,
        "label": label,
        "colour": colour,
        "fits": fits,
        "verdict": builds.verdict(program),
        "resources": {unit.upper(): row[unit] for unit in _UNITS} if row and fits else {},
        "sizes": {size: _rates(program, size) for size in PAYLOADS if size in sizes and runs},
        "noRate": f"it takes only multiples of {sizes.step} B"
        if runs
        else "it cannot run, because its passes do not add up to 32 rounds",
    }


def _rates(program: Program, size: int) -> dict[str, Any]:
    """Round each number to the digits that the script shows, so that it is rounded only once."""
    cost = scheduled_cost(program, size)
    rates = [throughput(cost, replace(SM4_SPLIT, front=ports)) for ports in LOOP_PORTS]
    return {
        "passes": cost.passes,
        "us": round(latency_ns(cost) / 1e3, 1),
        "gbps": [round(rate.gbps, 2) for rate in rates],
        "caps": "".join(str(_CAPS.index(rate.cap)) for rate in rates),
    }

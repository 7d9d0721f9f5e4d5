"""What each paper leaves open, what its as-published build chose, and the plausible range."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import cast

from netsm4.model.ports import Cost
from netsm4.packets.frames import SHORTEST_FRAME
from netsm4.programs.as_published import SM4_KEYS
from netsm4.programs.common.cipher import BlockCipher
from netsm4.programs.common.program import Program
from netsm4.programs.framings.bare.aes import BareAes
from netsm4.programs.framings.bare.base import Bare
from netsm4.programs.framings.bare.chacha import BareChaCha
from netsm4.programs.framings.bare.sipid import BareSipId
from netsm4.programs.framings.bare.sm4 import ENC, BareSm4


@dataclass(frozen=True)
class Choice:
    """One thing that a paper leaves open, with our value and its plausible range.

    `change(program, cost, n)` gives a packet's cost if the choice had been `ours + n`. A choice
    with no `change` affects only the chip's resources, which only the compiler can count.
    """

    name: str
    framings: tuple[type[Bare], ...]
    ours: int
    low: int
    high: int
    unit: str
    why: str  # what the paper says, and where the range comes from
    change: Callable[[Program, Cost, int], Cost] | None = None


def _wider_header(program: Program, cost: Cost, more: int) -> Cost:
    return replace(
        cost,
        frame_bytes=cost.frame_bytes + more,
        loop_frame_bytes=cost.loop_frame_bytes + more,
        link_frame_bytes=cost.link_frame_bytes + more,
    )


def _loop_to_reorder(program: Program, cost: Cost, more: int) -> Cost:
    one_group = cost.payload_bytes == 16 * cast(BlockCipher, program.cipher).blocks
    return cost if one_group else replace(cost, passes=cost.passes + more)


def _padding_loops(program: Program, cost: Cost, more: int) -> Cost:
    padding = max(SHORTEST_FRAME - cost.link_frame_bytes, 0)  # a frame leaves without it
    return replace(cost, loop_frame_bytes=cost.loop_frame_bytes + more * padding)


CHOICES = (
    Choice(
        "ENC header", (BareSm4,), ENC.size, 3, 8, "B",
        "Fig. 3 names four fields and no widths. They need 3 B, and take 8 B at 16 bits each.",
        _wider_header,
    ),
    Choice(
        "loop to restore the order", (BareSm4,), 0, 0, 1, "loops",
        "Section III-C2 adds one; Fig. 5 and the 7 loops of IV-A have none. One group needs none.",
        _loop_to_reorder,
    ),
    Choice(
        "Ethernet's padding loops", (BareAes, BareSipId), 0, 0, 1, "yes or no",
        "A frame under 60 B arrives padded. Neither paper says whether its parser takes that off.",
        _padding_loops,
    ),
    Choice(
        "keys built for", (BareSm4,), SM4_KEYS, 1, 3838, "keys",
        "Table II does not say. Section IV-A runs with one key, and IV-B holds up to 3,838.",
    ),
    Choice(
        "routes built for", (BareSm4,), BareSm4.route_table_size, 0, 1024, "routes",
        "Section III-C2 routes by longest prefix, with no size. Fig. 5 can be read as all of it.",
    ),
    Choice(
        "entries in a scrambled table", (BareAes,), BareAes.table_size, 1280, 4096, "entries",
        "It needs 256 for each pass. Section 5.2 allows for over-provisioning, and gives no size.",
    ),
    Choice(
        "largest payload built for", (BareChaCha,), 384, 64, 384, "B",
        "NET-SM4 compares up to 384 B, and does not say for which size Table I was built.",
    ),
    Choice(
        "longest message built for", (BareSipId,), 32, 8, 32, "B",
        "The paper builds a variant for each length, and does not say which Table 5 shows.",
    ),
    Choice(
        "random bits that pick a port", (Bare,), Bare.dice_bits, 0, 10, "bits",
        "P4-AES tosses a coin between two loop ports; the others name no way. Ten bits serve 30.",
    ),
)  # fmt: skip


def choices_of(program: Program) -> list[Choice]:
    """List the open choices of an as-published build. Any other program has none."""
    return [choice for choice in CHOICES if isinstance(program.framing, choice.framings)]


def cost_range(program: Program, cost: Cost) -> tuple[Cost, Cost]:
    """Give the cost with every open choice at the cheap end of its range, and at the dear end."""
    low = high = cost
    for choice in choices_of(program):
        if choice.change:
            low = choice.change(program, low, choice.low - choice.ours)
            high = choice.change(program, high, choice.high - choice.ours)
    return low, high

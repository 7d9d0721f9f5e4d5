"""P4-AES's claims."""

from functools import partial

from netsm4.analysis.claims.facts import Facts
from netsm4.analysis.claims.resources import table_share
from netsm4.analysis.claims.rules import (
    BELOW,
    BUILT,
    COUNT,
    COUNTED,
    ONLY_MEASURED,
    RATE,
    RATE_PERCENT,
    RATIO,
    TIMED,
    Claim,
    near,
    statement,
)
from netsm4.analysis.exhibit import Skipped
from netsm4.programs import get_program
from netsm4.programs.common.site import Key

_BITS = (128, 192, 256)
_FRAME = "Our looping frame is not the paper's 62 B."


def _rate(facts: Facts, program: str, unit: str = "gbps") -> float:
    return facts.rate(program, 16, loop_ports=2, unit=unit)


def _passes(facts: Facts, program: str) -> float:
    return facts.cost(program, 16).passes


def _entries(facts: Facts, program: str) -> float:
    """The entries of one key, for a program that ran with them in the software switch."""
    facts.loops(program, 16)
    built = get_program(program)
    return len(built.key_entries(Key(bytes(built.key_bytes))))


def _header_bytes(facts: Facts) -> float:
    """At 32 B, where the host's frame is too long to be padded."""
    cost = facts.cost("aes-128", 32)
    return cost.loop_frame_bytes - cost.frame_bytes


def _inverse_to_loops(facts: Facts) -> bool:
    loops = [facts.evidence.number(f"aes.{bits}.passes") - 1 for bits in _BITS]
    first, *others = (_rate(facts, f"aes-{b}") * n for b, n in zip(_BITS, loops, strict=True))
    return all(near(other, first, RATE_PERCENT) for other in others)


def _half_of_the_ports(facts: Facts) -> float:
    half = int(facts.evidence.number("aes.switch_ports")) // 2
    return facts.rate("aes-128", 16, half) / _rate(facts, "aes-128")


def _drops_past_the_peak(facts: Facts) -> bool:
    rows = facts.rows("curves", "aes-128", payload_bytes=16, loop_ports=2)
    last = max(facts.one_setup(rows, "sweep of aes-128"), key=lambda row: row["offered_mpps"])
    if last["offered_mpps"] < 1.1 * facts.evidence.number("aes.128.mpps"):
        raise Skipped("no sweep of aes-128 well past the published peak")
    return not near(last["received_mpps"], last["offered_mpps"], RATE_PERCENT)


CLAIMS = (
    *(
        Claim(
            f"aes.{bits}.passes", f"AES-{bits} takes {passes} passes",
            COUNT, COUNTED, partial(_passes, program=f"aes-{bits}"),
        )
        for bits, passes in zip(_BITS, ("five", "six", "seven"), strict=True)
    ),
    Claim(
        "aes.128_1round.loops", "At one round a pass, AES-128 loops 9 times",
        COUNT, COUNTED, lambda f: f.loops("aes-128-1round", 16),
    ),
    Claim(
        "aes.header_bytes", "A looping packet carries a header of 4 bytes",
        COUNT, COUNTED,
        _header_bytes,
    ),
    Claim(
        "aes.128.entries", "An AES-128 key is 40,960 entries",
        COUNT, COUNTED, partial(_entries, program="aes-128"),
    ),
    *(
        Claim(
            f"aes.{bits}.gbps", f"Peak throughput of AES-{bits}",
            RATE, TIMED, partial(_rate, program=f"aes-{bits}"), _FRAME,
        )
        for bits in _BITS
    ),
    Claim(
        "aes.128.mpps", "Peak packet rate of AES-128",
        RATE, TIMED, lambda f: _rate(f, "aes-128", "mpps"), _FRAME,
    ),
    Claim(
        "aes.128_1round.gbps", "Peak throughput of AES-128 at one round a pass",
        RATE, TIMED, lambda f: _rate(f, "aes-128-1round"), _FRAME,
    ),
    statement(
        "aes.drops_past_peak", "5.1, Figure 3", "Past its peak, AES-128 drops packets",
        ONLY_MEASURED, _drops_past_the_peak, "The model assumes this, so it cannot test it.",
    ),
    statement(
        "aes.inverse_to_loops", "5.1", "Throughput is inversely proportional to the loops",
        ONLY_MEASURED, _inverse_to_loops, "The model assumes this, so it cannot test it.",
    ),
    Claim(
        "aes.half_ports_gain", "Looping half of the ports gives 8 times the throughput",
        RATIO, ONLY_MEASURED, _half_of_the_ports,
        "The paper foresees it and does not measure it. It needs runs on 2 and on 16 loop ports.",
    ),
    Claim(
        "aes.pass_tables", "A pass goes through 32 scrambled tables",
        COUNT, BUILT, lambda f: f.tables("aes-256", r"scrambled"),
    ),
    Claim(
        "aes.sram", "P4-AES takes less than 15% of the SRAM",
        BELOW, BUILT, lambda f: f.resource("aes-256", "sram"),
        "Ours is sized for four keys, so that one can replace the other under traffic.",
    ),
    Claim(
        "aes.tables", "P4-AES takes less than 25% of the tables",
        BELOW, BUILT, lambda f: table_share(f, "aes-256"),
        "Ours also has tables for policy, routing, framing and drops.",
    ),
    Claim(
        "aes.vliw", "P4-AES takes less than 10% of the instructions",
        BELOW, BUILT, lambda f: f.resource("aes-256", "vliw"),
        "Ours also has actions for policy, routing, framing and drops.",
    ),
)  # fmt: skip

"""P4-AES's claims."""

from functools import partial

from netsm4.analysis.claims import rules
from netsm4.analysis.claims.facts import Facts
from netsm4.analysis.claims.resources import table_share
from netsm4.analysis.claims.rules import BELOW, COUNT, RATE, Claim, yes_or_no
from netsm4.analysis.claims.spans import Span, every
from netsm4.analysis.exhibit import Skipped
from netsm4.programs import get_program
from netsm4.programs.common.site import Key

_BITS = (128, 192, 256)
INTERNAL_PORTS = (
    "The frame is that of the authors' public program. The speed of the switch's internal loop "
    "ports is not published, so we worked it out from P4-AES's result for AES-128."
)


def _rate(facts: Facts, program: str, unit: str = "gbps") -> Span:
    return facts.rate(program, 16, loop_ports=2, unit=unit)


def _passes(facts: Facts, program: str) -> float:
    return facts.cost(program, 16).passes


def _entries(facts: Facts, program: str) -> float:
    """Count the table entries of one key, in a program that ran in the software switch."""
    facts.loops(program, 16)
    built = get_program(facts.trail.rows[0]["program"])
    return len(built.key_entries(Key(bytes(built.key_bytes))))


def _header_bytes(facts: Facts) -> float:
    """Compare with the frame before padding, which a 16 B payload would need."""
    return facts.cost("aes-128", 16).loop_frame_bytes - facts.number("aes.frame_bytes")


def _inverse_to_loops(facts: Facts) -> Span:
    loops = [facts.number(f"aes.{bits}.passes") - 1 for bits in _BITS]
    first, *others = (_rate(facts, f"aes-{b}") * n for b, n in zip(_BITS, loops, strict=True))
    return every(other.within(rules.RATE_PERCENT, of=first) for other in others)


def _half_of_the_ports(facts: Facts) -> Span:
    half = int(facts.number("aes.switch_ports")) // 2
    return facts.rate("aes-128", 16, half) / facts.beside("aes-128", 16, "gbps", 2)


def _drops_past_the_peak(facts: Facts) -> Span:
    rows = facts.rows("curves", "aes-128", payload_bytes=16, loop_ports=2)
    last = max(facts.take(rows, "sweep of aes-128"), key=lambda row: row["offered_mpps"])
    if last["offered_mpps"] < 1.1 * facts.number("aes.128.mpps"):
        raise Skipped("no sweep of aes-128 well past the published peak")
    lossless = Span.of(last["offered_mpps"] * (1 - rules.RATE_PERCENT / 100))
    return lossless > Span.of_point(last, "received_mpps")


CLAIMS = (
    *(
        Claim(
            f"aes.{bits}.passes", f"AES-{bits} takes {passes} passes through the switch",
            COUNT, rules.BY_EMULATION, partial(_passes, program=f"aes-{bits}"),
        )
        for bits, passes in zip(_BITS, ("five", "six", "seven"), strict=True)
    ),
    Claim(
        "aes.128_1round.loops", "With one round per pass, AES-128 loops 9 times",
        COUNT, rules.BY_EMULATION, lambda f: f.loops("aes-128-1round", 16),
    ),
    Claim(
        "aes.header_bytes", "A looping packet carries a header of 4 bytes",
        COUNT, rules.BY_EMULATION, _header_bytes, assumes=rules.BUILT_SO,
    ),
    Claim(
        "aes.128.entries", "One AES-128 key takes 40,960 table entries",
        COUNT, rules.BY_EMULATION, partial(_entries, program="aes-128"),
    ),
    *(
        Claim(
            f"aes.{bits}.gbps", f"The peak throughput of AES-{bits}",
            RATE, rules.BY_MODEL, partial(_rate, program=f"aes-{bits}"), assumes=INTERNAL_PORTS,
        )
        for bits in _BITS
    ),
    Claim(
        "aes.128.mpps", "The peak packet rate of AES-128",
        RATE, rules.BY_MODEL, lambda f: _rate(f, "aes-128", "mpps"), assumes=INTERNAL_PORTS,
    ),
    Claim(
        "aes.128_1round.gbps", "The peak throughput of AES-128 with one round per pass",
        RATE, rules.BY_MODEL, lambda f: _rate(f, "aes-128-1round"), assumes=INTERNAL_PORTS,
    ),
    yes_or_no(
        "aes.drops_past_peak", "5.1, Figure 3", "Above its peak rate, AES-128 drops packets",
        rules.BY_MEASUREMENT, _drops_past_the_peak, rules.MODEL_ASSUMES_IT,
    ),
    yes_or_no(
        "aes.inverse_to_loops", "5.1", "Throughput is inversely proportional to the loop count",
        rules.BY_MEASUREMENT, _inverse_to_loops, rules.MODEL_ASSUMES_IT,
    ),
    Claim(
        "aes.half_ports_gain", "Looping half of the ports gives 8 times the throughput",
        rules.RATIO, rules.BY_MEASUREMENT, _half_of_the_ports,
        "The paper predicts this without measuring it. It needs runs on 2 and on 16 loop ports.",
    ),
    Claim(
        "aes.pass_tables", "Each pass looks up 32 tables that have the key mixed in",
        COUNT, rules.BY_COMPILER, lambda f: f.tables("aes-256", r"scrambled"),
    ),
    Claim(
        "aes.sram", "P4-AES takes less than 15% of the SRAM",
        BELOW, rules.BY_COMPILER, lambda f: f.resource("aes-256", "sram"),
    ),
    Claim(
        "aes.tables", "P4-AES takes less than 25% of the switch's tables",
        BELOW, rules.BY_COMPILER, lambda f: table_share(f, "aes-256"),
    ),
    Claim(
        "aes.vliw", "P4-AES takes less than 10% of the instructions",
        BELOW, rules.BY_COMPILER, lambda f: f.resource("aes-256", "vliw"),
    ),
)  # fmt: skip

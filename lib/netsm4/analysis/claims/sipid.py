"""SipID's claims."""

from functools import partial

from netsm4.analysis.claims import rules
from netsm4.analysis.claims.aes import INTERNAL_PORTS
from netsm4.analysis.claims.facts import Facts
from netsm4.analysis.claims.resources import table_row
from netsm4.analysis.claims.rules import BY_ARITHMETIC, BY_EMULATION, COUNT, RATE, Claim, yes_or_no
from netsm4.analysis.claims.spans import Span
from netsm4.analysis.figures.choosing import SHARES
from netsm4.ciphers.siphash import State, halfsiphash_state, sipid_state
from netsm4.ciphers.sm4 import rotl
from netsm4.model.parameters import SHORTEST_FRAME_BYTES
from netsm4.model.ports import wire_bits

_SIZES = (8, 16, 24, 32)

# A quarter of a round: v[a] += v[b], v[b] <<<= n, v[b] ^= v[a], v[a] <<<= m.
Quarter = tuple[int, int, int, int]
TABLE_3: tuple[Quarter, ...] = ((0, 1, 5, 16), (2, 1, 13, 16), (2, 3, 8, 0), (0, 3, 7, 0))
TABLE_4: tuple[Quarter, ...] = ((0, 1, 5, 16), (2, 3, 8, 0), (0, 3, 7, 0), (2, 1, 13, 16))


def sip_round(state: State, quarters: tuple[Quarter, ...]) -> list[int]:
    """Compute one round, with its steps in this order."""
    v = list(state)
    for a, b, n, m in quarters:
        v[a] = (v[a] + v[b]) % 2**32
        v[a], v[b] = rotl(v[a], m), rotl(v[b], n) ^ v[a]
    return v


def _tables_agree(_: Facts) -> bool:
    state = sipid_state(bytes(range(8)))
    return sip_round(state, TABLE_3) == sip_round(state, TABLE_4)


def _rate(facts: Facts, size: int, program: str = "sipid") -> Span:
    return facts.rate(program, size, loop_ports=2, unit="mpps")


def _follows_the_formulas(facts: Facts) -> bool:
    both = all(facts.loops("sipid", size) == size / 4 / 2 for size in _SIZES)
    return both and all(facts.loops("sipid-ingress", size) == size / 4 + 1 for size in _SIZES)


def _one_loop_bound(facts: Facts) -> float:
    return facts.number("sipid.loop_gbps") * 1e3 / wire_bits(SHORTEST_FRAME_BYTES.value)


_ONE_RATE = "This rate needs a faster internal loop port than the other published results imply."

CLAIMS = (
    Claim(
        "sipid.8.loops", "An input of 8 B loops once",
        COUNT, BY_EMULATION, lambda f: f.loops("sipid", 8),
    ),
    Claim(
        "sipid.16.loops", "With ingress and egress, an input of 16 B loops twice",
        COUNT, BY_EMULATION, lambda f: f.loops("sipid", 16),
    ),
    Claim(
        "sipid.ingress.16.loops", "With ingress only, an input of 16 B loops 5 times",
        COUNT, BY_EMULATION, lambda f: f.loops("sipid-ingress", 16),
    ),
    yes_or_no(
        "sipid.loop_formulas", "3.1",
        "An input of w words loops w/2 times, or w + 1 times with ingress only",
        BY_EMULATION, _follows_the_formulas,
    ),
    Claim(
        "sipid.round_stages", "One round takes 4 pipeline stages",
        COUNT, rules.BY_COMPILER, lambda f: f.round_stages("sipid-ingress"),
    ),
    *(
        Claim(
            f"sipid.{size}.mpps", f"The peak hash rate with inputs of {size} B",
            RATE, rules.BY_MODEL, partial(_rate, size=size), _ONE_RATE, assumes=INTERNAL_PORTS,
        )
        for size in _SIZES
    ),
    Claim(
        "sipid.egress_gain", "Using egress as well as ingress triples the peak rate",
        rules.RATIO, rules.BY_MODEL, lambda f: _rate(f, 16) / _rate(f, 16, "sipid-ingress"),
        "The loops fall from 5 to 2, so the model gives about 2.5 times. The paper gives no rate "
        "for ingress alone.",
        assumes=INTERNAL_PORTS,
    ),
    yes_or_no(
        "sipid.falls", "4", "The hash rate falls as the input grows",
        rules.BY_MODEL, lambda f: f.fall(f.rates("sipid", 2, "mpps"), sizes=_SIZES),
    ),
    *table_row("sipid.table5.ingress", "sipid-ingress", SHARES),
    *table_row("sipid.table5.both", "sipid", SHARES),
)  # fmt: skip

SLIPS = (
    Claim(
        "sipid.one_loop_bound", "With one loop, 200 Gbps of loop ports allow at most 319.6 Mpps",
        RATE, BY_ARITHMETIC, _one_loop_bound,
        "The paper counts a gigabit as 2^30 bits, but Ethernet's gigabit is 10^9 bits.",
    ),
    yes_or_no(
        "sipid.is_halfsiphash", "2, Table 2", "SipID computes HalfSipHash",
        BY_ARITHMETIC, lambda _: sipid_state(bytes(8)) == halfsiphash_state(bytes(8)),
        "It starts from other constants than HalfSipHash. It also reads big-endian words, adds "
        "no length word, and returns the xor of all four words.",
    ),
    yes_or_no(
        "sipid.table_3", "2, Table 3", "Tables 3 and 4 give the same round",
        BY_ARITHMETIC, _tables_agree, "Table 3 lists the steps out of order. Table 4 is right.",
    ),
)  # fmt: skip

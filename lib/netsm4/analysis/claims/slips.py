"""The errata of NET-SM4. Each is checked by trying the paper's text as it is written."""

import struct
from collections.abc import Callable
from dataclasses import replace

from netsm4.analysis.claims.facts import Facts
from netsm4.analysis.claims.rules import BY_ARITHMETIC, BY_EMULATION, COUNT, RATE, Claim, yes_or_no
from netsm4.ciphers import sm4
from netsm4.model.ports import CHACHA_SPLIT, SM4_SPLIT, throughput

# GB/T 32907, example 1. The key is also the plaintext.
_KEY = bytes.fromhex("0123456789abcdeffedcba9876543210")
_CIPHERTEXT = bytes.fromhex("681edf34d206965e86b3e94f536e4246")

_SRAMS, _SRAM_BITS = 960, 1024 * 128  # in a pipe of Tofino 1


def gives_the_example(new_word: Callable[[int, int], int]) -> bool:
    """Test rounds that append `new_word(X0, X1 ^ X2 ^ X3 ^ rk)` on the standard's example."""
    x0, x1, x2, x3 = struct.unpack(">4I", _KEY)
    for rk in sm4.round_keys(_KEY):
        x0, x1, x2, x3 = x1, x2, x3, new_word(x0, x1 ^ x2 ^ x3 ^ rk)
    return struct.pack(">4I", x3, x2, x1, x0) == _CIPHERTEXT


def looked_up(a: int, mask: int, shifts: tuple[int, ...]) -> int:
    """Follow Algorithm 1. An index past the end of a table wraps, which is the kindest reading."""
    t0, t1, t2, t3 = (
        table[(a >> shift & mask) % len(table)]
        for table, shift in zip(sm4.T_TABLES, shifts, strict=True)
    )
    return t0 ^ t1 ^ t2 ^ t3


def _round_key_bytes(_: Facts) -> float:
    return -(-max(sm4.round_keys(_KEY)).bit_length() // 8)


def _restoring_loops(facts: Facts) -> float:
    """Count the passes beyond those that the rounds need, for the largest payload."""
    passes, number = facts.passes("sm4-4x2").values, facts.number
    groups = max(passes) / number("sm4.group_bytes")
    return passes[max(passes)].value - groups * number("sm4.rounds") / number("sm4.pass_rounds")


def _ctr_rate(facts: Facts) -> float:
    """Model the paper's passes with the least that CTR adds to a frame, which is 64 B of state."""
    ecb = facts.cost("sm4-4x2", 64)
    ctr = replace(ecb, loop_frame_bytes=ecb.loop_frame_bytes + int(facts.number("sm4.group_bytes")))
    facts.note(
        f"A CTR frame has {ctr.loop_frame_bytes} B, and an ECB frame {ecb.loop_frame_bytes} B."
    )
    return throughput(ctr).gbps


def _equal_ports(facts: Facts) -> bool:
    ours = facts.number("sm4.thirty_ports.gbps") / SM4_SPLIT.front
    theirs = facts.number("chacha.twenty_nine_ports.gbps") / CHACHA_SPLIT.front
    facts.note(f"Per loop port, the gain is {100 * (ours / theirs - 1):.0f}%.")
    return facts.number("sm4.loop_ports") == facts.number("sm4.chacha_loop_ports")


def _one_build(facts: Facts) -> bool:
    """Check that the keys fit the SRAM left by the T-tables. A key is 32 words in each mode."""
    number = facts.number
    left = round(number("sm4.table2.4x2.sram") / 100 * _SRAMS - number("sm4.tables"))
    needed = number("sm4.4x2.keys") * 2 * sm4.ROUNDS * 32 / _SRAM_BITS
    facts.note(
        f"Table II leaves {left} blocks of SRAM for keys, but that many keys need {needed:.0f}."
    )
    return needed <= left


def _rounds_come_first(facts: Facts) -> bool:
    number = facts.number
    return number("sm4.table2.4x1.computing_stages") == 4 * number("sm4.round_stages")


def _ports_for_each_input(facts: Facts) -> float:
    return facts.number("sm4.loop_ports") / facts.number("sm4.input_ports")


CLAIMS = (
    Claim(
        "sm4.round_key_bytes", "A round key has 16 bytes",
        COUNT, BY_ARITHMETIC, _round_key_bytes, "In the standard, a round key has 4 bytes.",
    ),
    yes_or_no(
        "sm4.equation_4", "II-B, Eq. 4", "A round's output word is C, as in Eq. 4",
        BY_ARITHMETIC, lambda _: gives_the_example(lambda x0, a: sm4.T(a)),
        "With Eq. 4 as printed, SM4 fails the standard's test vector. The output word is X0 xor C.",
    ),
    yes_or_no(
        "sm4.algorithm_1_mask", "III-A, Algorithm 1", "A table lookup masks with 2 << m - 1",
        BY_ARITHMETIC,
        lambda _: gives_the_example(lambda x0, a: x0 ^ looked_up(a, 2 << 8 - 1, (24, 16, 8, 0))),
        "With that mask, SM4 fails the standard's test vector. The right mask is (1 << m) - 1.",
    ),
    yes_or_no(
        "sm4.algorithm_1_order", "III-A, Algorithm 1", "Table T0 looks up the lowest byte",
        BY_ARITHMETIC,
        lambda _: gives_the_example(lambda x0, a: x0 ^ looked_up(a, 0xFF, (0, 8, 16, 24))),
        "In that order, SM4 fails the standard's test vector. By Eq. 7, T0 takes the highest byte.",
    ),
    Claim(
        "sm4.restoring_loops", "One more loop restores the order of the blocks",
        COUNT, BY_EMULATION, _restoring_loops,
        "The 7 loops that section IV-A counts are all needed for the rounds. A 64 B payload is "
        "never reordered, and a longer one ends in order if the first pass reorders it too.",
    ),
    Claim(
        "sm4.ctr_rate", "The rate of 7.365 Gbps holds in CTR mode as well as in ECB mode",
        RATE, ("modelled",), _ctr_rate,
        "CTR carries the cipher's state beside the payload, so the published rate fits only ECB.",
        number="sm4.one_port.gbps",
    ),
    yes_or_no(
        "sm4.equal_ports", "IV-A", "The gain of 106.96% compares equal numbers of ports",
        BY_ARITHMETIC, _equal_ports, "NET-SM4 had 30 loop ports, and P4-ChaCha had 29.",
    ),
    Claim(
        "sm4.loop_ports_per_input", "The switch has 6 loop ports for each input port",
        COUNT, BY_ARITHMETIC, _ports_for_each_input, "The same sentence gives 30 and 4 ports.",
    ),
    yes_or_no(
        "sm4.one_build", "IV-B", "One build holds 3,838 keys in 10.10% of the SRAM",
        BY_ARITHMETIC, _one_build,
        assumes="Each key is stored twice, once to encrypt and once to decrypt.",
    ),
    yes_or_no(
        "sm4.parameter_order", "IV-B", "In the name NET-SM4(m, n), m is the number of rounds",
        BY_ARITHMETIC, _rounds_come_first,
        "In Table II, (4,1) takes the 5 stages of one round, so m is the number of blocks.",
    ),
)  # fmt: skip

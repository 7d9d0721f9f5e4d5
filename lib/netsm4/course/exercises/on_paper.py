"""Checks of the exercises that need no switch. Each gives what is wrong, or None."""

import random
from collections.abc import Callable, Sequence
from itertools import product

from netsm4.bfrt.entries import Ternary
from netsm4.ciphers import sm4
from netsm4.course.stages import Schedule, run_stages
from netsm4.model.ports import Cost, loop_ports_for
from netsm4.programs.sm4.tables import lookup_entries

_draw = random.Random(15)
_KEYS = [_draw.randbytes(16) for _ in range(4)]
_WORDS = [_draw.getrandbits(32) for _ in range(60)]
_OTHER_SBOX = _draw.sample(range(256), 256)


def key_schedule(answer: Callable[[bytes], Sequence[int]]) -> str | None:
    return next(filter(None, (_unlike(answer(key), sm4.round_keys(key)) for key in _KEYS)), None)


def one_table(answer: Callable[[int, Sequence[int]], int]) -> str | None:
    """Tried with another S-box too, so that only the given table can give the answer."""
    for sbox, word in product((sm4.SBOX, _OTHER_SBOX), _WORDS):
        wanted = sm4.L(int.from_bytes(bytes(sbox[byte] for byte in word.to_bytes(4))))
        if answer(word, [sm4.L(value) for value in sbox]) != wanted:
            return f"with the table given, T({word:#010x}) should be {wanted:#010x}"
    return None


def seven_stages(answer: Schedule) -> str | None:
    names = ("x0", "x1", "x2", "x3")
    for at in range(0, len(_WORDS), 5):
        x0, x1, x2, x3, rk = _WORDS[at : at + 5]
        words = run_stages(answer, dict(zip(names, (x0, x1, x2, x3), strict=True), rk=rk))
        if [words[name] for name in names] != [x1, x2, x3, x0 ^ sm4.T(x1 ^ x2 ^ x3 ^ rk)]:
            return "it keeps the rules, but is not a round of SM4"
    return f"it is a round, but takes {len(answer)} stages" if len(answer) > 7 else None


def ternary_entry(answer: Callable[[int, int], tuple[int, int]]) -> str | None:
    for j in range(4):
        for byte, entry in enumerate(lookup_entries("", j, "", sm4.T_TABLES[j], ternary=True)):
            if Ternary(*answer(j, byte)) != entry.key["a"]:
                return f"entry {byte:#04x} of t{j} does not match just the words with that byte"
    return None


def loop_ports(answer: Callable[[int, int, int], int]) -> str | None:
    for groups, per_group, link in product(range(1, 7), (8, 5), (100, 40, 10)):
        payload, passes = 64 * groups, per_group * groups
        wanted = loop_ports_for(
            Cost(payload, passes, payload + 42, payload + 46, payload + 46), link
        )
        if (given := answer(payload, passes, link)) != wanted:
            return f"{payload} B in {passes} passes at {link} Gbps does not need {given} ports"
    return None


def unfolded_keys(answer: Callable[[list[int]], Sequence[int]]) -> str | None:
    schedules = map(sm4.round_keys, _KEYS)
    return next(filter(None, (_unlike(answer(sm4.folded_keys(rk)), rk) for rk in schedules)), None)


def _unlike(given: Sequence[int], wanted: list[int]) -> str | None:
    if len(given) != len(wanted):
        return f"there should be {len(wanted)} round keys, not {len(given)}"
    wrong = [i for i, rk in enumerate(given) if rk != wanted[i]]
    return f"{len(wrong)} of the round keys are wrong, rk[{wrong[0]}] among them" if wrong else None

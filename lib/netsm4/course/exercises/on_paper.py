"""Check the exercises that need no switch. Each check returns what is wrong, or None."""

import math
import random
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import product

from netsm4.ciphers import sm4
from netsm4.course.stages import Schedule, assignments, run_stages

_draw = random.Random(15)
_KEYS = [_draw.randbytes(16) for _ in range(4)]
_WORDS = [_draw.getrandbits(32) for _ in range(60)]
_OTHER_SBOX = _draw.sample(range(256), 256)


def key_schedule(answer: Callable[[bytes], Iterable[int]]) -> str | None:
    for key in _KEYS:
        if fault := _wrong_keys(answer(key), sm4.round_keys(key)):
            return fault
    return None


def one_table(answer: Callable[[int, list[int]], int]) -> str | None:
    """Try another S-box too, so that the answer has to use the table that it is given."""
    for sbox, word in product((sm4.SBOX, _OTHER_SBOX), _WORDS):
        wanted = sm4.L(int.from_bytes(bytes(sbox[byte] for byte in word.to_bytes(4))))
        if (given := answer(word, [sm4.L(value) for value in sbox])) != wanted:
            table = "SM4's table" if sbox is sm4.SBOX else "the table of another S-box"
            return f"with {table}, T({_hex(word)}) gives {_hex(given)}, not {_hex(wanted)}"
    return None


def seven_stages(answer: Schedule) -> str | None:
    if isinstance(answer, str):
        return "it is one text; give a list, with one text for each stage"
    stages = [stage for stage in answer if assignments(stage)]
    for at in range(0, len(_WORDS), 5):
        x0, x1, x2, x3, rk = _WORDS[at : at + 5]
        words = run_stages(stages, {"x0": x0, "x1": x1, "x2": x2, "x3": x3, "rk": rk})
        wanted = {"x0": x1, "x1": x2, "x2": x3, "x3": x0 ^ sm4.T(x1 ^ x2 ^ x3 ^ rk)}
        if wrong := [name for name in wanted if words[name] != wanted[name]]:
            return f"it keeps the rules, but does not leave SM4's result in {', '.join(wrong)}"
    return f"it is a round, but takes {len(stages)} stages" if len(stages) > 7 else None


def ternary_entry(answer: Callable[[int, int], tuple[int, int]]) -> str | None:
    # 0xAB comes first because a byte with bits of both kinds shows the most.
    for byte, j in product((0xAB, *range(256)), range(4)):
        value, mask = answer(j, byte)
        wanted = byte << sm4.byte_shift(j), 0xFF << sm4.byte_shift(j)
        if (value, mask) != wanted:
            return (
                f"for j = {j} and byte {byte:#04x} it gives value {_hex(value)} and mask "
                f"{_hex(mask)}; they should be {_hex(wanted[0])} and {_hex(wanted[1])}"
            )
    return None


def loop_ports(answer: Callable[[int, int, int], float]) -> str | None:
    """Forgive one spare port where the ports are exactly full, unless it is always there.

    Floating point can turn 14 into 14.000000000000002, which then rounds up to 15.
    """
    exactly_full = []
    for groups, per_group, link in product(range(1, 7), (8, 5, 11), (100, 40, 25, 10, 200)):
        payload, passes = 64 * groups, per_group * groups
        exact = Fraction((passes - 1) * link, 100)
        given, wanted = round(float(answer(payload, passes, link)), 6), math.ceil(exact)
        fault = f"for {payload} B in {passes} passes at {link} Gbps it gives {given:g} ports"
        if given % 1:
            return f"{fault}; ports come whole, so round up"
        if exact == wanted and given in (wanted, wanted + 1):
            exactly_full.append(f"{fault}, but {wanted} are just enough" * (given != wanted))
        elif given != wanted:
            return f"{fault}, not {wanted}"
    return exactly_full[0] if all(exactly_full) else None


def unfolded_keys(answer: Callable[[list[int]], Iterable[int]]) -> str | None:
    for round_keys in map(sm4.round_keys, _KEYS):
        if fault := _wrong_keys(answer(sm4.folded_keys(round_keys)), round_keys):
            return fault
    return None


def _wrong_keys(answer: Iterable[int] | None, wanted: list[int]) -> str | None:
    if answer is None:
        return "the function returns nothing; return the round keys"
    given = list(answer)
    if len(given) != len(wanted):
        return f"there should be {len(wanted)} round keys, not {len(given)}"
    if not (wrong := [i for i, rk in enumerate(given) if rk != wanted[i]]):
        return None
    first = wrong[0]
    return (
        f"{len(wrong)} of the round keys are wrong; "
        f"rk[{first}] is {_hex(given[first])}, not {_hex(wanted[first])}"
    )


def _hex(word: object) -> str:
    return f"{word:#010x}" if isinstance(word, int) else repr(word)

"""The exercises of notebook 15: `check` tries an answer, and gives a hint if it is wrong."""

import sysconfig
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import netsm4
from netsm4.course.exercises import in_p4, on_paper, on_the_link, own_cipher
from netsm4.course.exercises.in_p4 import PROGRAM, broken_p4, try_p4
from netsm4.errors import Netsm4Error

__all__ = ["PROGRAM", "broken_p4", "check", "score", "try_p4"]

# Each exercise has a check, which returns what is wrong with an answer or None, and a hint.
_EXERCISES: dict[int, tuple[Callable[[Any], str | None], str]] = {
    1: (
        on_paper.key_schedule,
        "Three things need changing: L' takes L's place, CK joins the xor, and rk[0] is K[4].",
    ),
    2: (
        on_paper.one_table,
        "Rotating L's input rotates its output alike. How many bits is byte j from byte 3?",
    ),
    3: (
        on_paper.seven_stages,
        "Nothing is written to x0 in the stage that rotates. Could it take one term early?",
    ),
    4: (on_paper.ternary_entry, "The mask says which bits count. Byte 0 is the highest."),
    5: (
        on_paper.loop_ports,
        "How many frames a second fill the link? Each frame loops passes - 1 times. Round up.",
    ),
    6: (on_paper.unfolded_keys, "Begin at the end, where three of the four terms are zero."),
    7: (
        on_the_link.swapped_payees,
        "A block decrypts the same wherever it stands. Leave the link header where it is.",
    ),
    8: (
        in_p4.repaired,
        "What is in b when t1 is looked up? In which stage is that value read for the last time?",
    ),
    9: (in_p4.counted, "Declare the counter at the top of Ingress, and count outside every `if`."),
    10: (
        in_p4.blocked,
        "Tally drops any packet that has a reason in md.drop. Set one just before it.",
    ),
    11: (
        on_the_link.forged_order,
        "Xor a change into the ciphertext. It changes the CRC by crc(change) ^ crc(as many zeros).",
    ),
    12: (
        own_cipher.own_cipher,
        "A rotation brings high bits down: in P4, w[24:0] ++ w[31:25]. Undo it in `backwards`.",
    ),
}
_LIBRARIES = (*netsm4.__path__, *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))
_solved: set[int] = set()


def check(number: int, answer: Any) -> None:
    """Print whether the answer is right. A wrong one never stops the notebook."""
    if number not in _EXERCISES:
        raise Netsm4Error(f"there is no exercise {number!r}; choose from 1 to {len(_EXERCISES)}")
    test, hint = _EXERCISES[number]
    try:
        fault = test(answer)
    except Netsm4Error as error:
        fault = f"{error}{_own_line(error)}"
    except Exception as error:  # A student's code may raise anything.
        fault = f"it raised {type(error).__name__}: {error}{_own_line(error)}"
    if fault is None:
        _solved.add(number)
        print(f"Exercise {number}: right.")
    else:
        _solved.discard(number)
        print(f"Exercise {number}: not yet: {fault}\nHint: {hint}")


def _own_line(error: Exception) -> str:
    """Quote the last line of the student's code that ran before the error, if any of it did."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [one for one in frames if not any(map(Path(one.filename).is_relative_to, _LIBRARIES))]
    if not own:
        return ""
    return f"\nThat happened in `{own[-1].name}`, at line {own[-1].lineno}:\n    {own[-1].line}"


def score() -> None:
    """Print how many exercises were right when last checked in this kernel."""
    left = ", ".join(str(number) for number in _EXERCISES if number not in _solved)
    print(
        f"{len(_solved)} of {len(_EXERCISES)} right." + (f" Still to do: {left}." if left else "")
    )

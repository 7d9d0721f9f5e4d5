"""A pencil-and-paper pipeline: run a schedule of assignments under the rules of a stage.

A schedule is a list of stages, and a stage is a text such as "a = x1 ^ x2; b = x3 ^ rk".
"""

import ast
import re
from collections.abc import Mapping, Sequence
from typing import Any

from netsm4.ciphers.sm4 import byte_shift, rotl, tau
from netsm4.errors import Netsm4Error

Schedule = Sequence[str]


def run_stages(
    schedule: Schedule, words: Mapping[str, int], tables: Sequence[Sequence[int]] = ()
) -> dict[str, int]:
    """Give the words after the last stage. `t0[a]` looks up byte 0 of `a` in `tables[0]`.

    All of a stage's reads come before its writes, a word takes one write, and a write is one
    operation: a copy, an xor of two operands, `rotl(x, n)` or `tau(x)`.
    """
    now = dict(words)
    for number, stage in enumerate(schedule, 1):
        written: dict[str, int] = {}
        for line in assignments(stage):
            try:
                word, value = _assign(line, now, tables)
            except KeyError as name:
                raise Netsm4Error(f"stage {number}: `{line}` reads {name} too early") from None
            except IndexError:
                raise Netsm4Error(f"stage {number}: `{line}` has no table to look in") from None
            except (SyntaxError, ValueError):
                raise Netsm4Error(f"stage {number}: `{line}` is not one operation") from None
            if word in written:
                raise Netsm4Error(f"stage {number}: {word} is written twice in one stage")
            written[word] = value
        now |= written
    return now


def assignments(stage: str) -> list[str]:
    return [line.strip() for line in re.split("[;\n]", stage) if line.strip()]


def _assign(
    line: str, words: Mapping[str, int], tables: Sequence[Sequence[int]]
) -> tuple[str, int]:
    def operand(node: Any) -> int:
        match node:
            case ast.Name(name):
                return words[name]
            case ast.Subscript(ast.Name("t0" | "t1" | "t2" | "t3" as table), ast.Name(key)):
                j = int(table[1])
                return tables[j][words[key] >> byte_shift(j) & 0xFF]
        raise ValueError

    match ast.parse(line).body:
        case [ast.Assign([ast.Name(word)], ast.BinOp(left, ast.BitXor(), right))]:
            return word, operand(left) ^ operand(right)
        case [ast.AugAssign(ast.Name(word) as left, ast.BitXor(), right)]:
            return word, operand(left) ^ operand(right)
        case [ast.Assign([ast.Name(word)], ast.Call(ast.Name("tau"), [x]))]:
            return word, tau(operand(x))
        case [ast.Assign([ast.Name(word)], ast.Call(ast.Name("rotl"), [x, ast.Constant(int(n))]))]:
            return word, rotl(operand(x), n)
        case [ast.Assign([ast.Name(word)], value)]:
            return word, operand(value)
    raise ValueError

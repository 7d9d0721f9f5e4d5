"""Read one packet's trace as the course does: by rounds, and by the stages of a round."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from string import ascii_uppercase
from typing import cast

from netsm4.course.listing import declaration
from netsm4.emulator.outcome import Pass, Step
from netsm4.errors import Netsm4Error
from netsm4.programs.common.cipher import BlockCipher
from netsm4.programs.common.program import Program
from netsm4.programs.framings.bare.sm4 import BareSm4
from netsm4.programs.framings.in_place import InPlace
from netsm4.programs.sm4.tables import Sm4
from netsm4.testbed.software import run_message

EXAMPLE = bytes.fromhex("0123456789abcdeffedcba9876543210")  # the standard's key and plaintext
_OTHER_BLOCK = re.compile(r"block[1-9]|\bt\.[a-z][1-9]")
_LOOKUP = re.compile(r"\.(?:block|high|low)(\d)\.")  # in a T-table's name, with its block's number


@dataclass(frozen=True)
class Moment:
    """The packet after one part of a pass. `changed` holds the fields that this part wrote."""

    gress: str
    kind: str  # parser, round (one stage of it) or table
    title: str
    steps: Sequence[Step]
    fields: dict[str, int]
    changed: frozenset[str]


@dataclass(frozen=True)
class Group:
    """Blocks that the stages work on together. The payload's first group is A."""

    name: str
    status: str  # plaintext, working or ciphertext
    data: bytes


@dataclass(frozen=True)
class Journey:
    """The passes of one packet through one of the ECB programs of SM4."""

    program: Program
    payload: bytes
    passes: list[Pass]

    @property
    def cipher(self) -> BlockCipher:
        return cast(BlockCipher, self.program.cipher)

    @cached_property
    def source(self) -> str:
        return self.program.p4()

    def schedule(self) -> list[str]:
        """Read the first round on the first block from the P4, as `run_stages` takes it."""
        first = str(self.cipher.schedule[0][0])
        steps = [step for step in self.passes[0].steps if round_of(step) == first]
        return [
            "; ".join(
                f"{word} = {value}"
                for step in stage
                if not _OTHER_BLOCK.search(step.table or "")
                for word, value in _writes(self.source, step.table, step.action).items()
            )
            for stage in self._staged(steps)
        ]

    def groups(self, number: int) -> list[Group]:
        """Give the payload's groups in the frame that pass `number` sends.

        Pass 0 stands for the frame that the host sent, and the pass after the last for the frame
        that leaves. Each group's first pass brings the last group to the front.
        """
        size, last = 16 * self.cipher.blocks, len(self.passes)
        count = len(self.payload) // size
        rotations = -(-min(number, last) // self.cipher.passes_per_group)
        frame = self.passes[min(number, last) - 1].frame_out if number else self.payload
        payload = (frame or b"")[-len(self.payload) :]
        statuses = ["ciphertext"] * rotations + ["plaintext"] * (count - rotations)
        if 0 < number <= last:
            statuses[0] = "working"
        return [
            Group(ascii_uppercase[(n - rotations) % count], status, payload[n * size :][:size])
            for n, status in enumerate(statuses)
        ]

    def moments(self, number: int) -> list[Moment]:
        """Split pass `number` (from 1) into each gress's parser and its tables or stages."""
        one, moments = self.passes[number - 1], []
        for gress, parsed in one.parsed.items():
            fields = dict(parsed)
            title = "parser, with a rotation" if "rotate" in one.states[gress] else "parser"
            moments.append(Moment(gress, "parser", title, [], dict(fields), frozenset()))
            for title, steps in self._parts([step for step in one.steps if step.gress == gress]):
                new = {name: pair[1] for step in steps for name, pair in step.changes.items()}
                for name, value in new.items():
                    header = name.removesuffix("$valid")
                    if header != name and value:
                        fields |= {n: 0 for n in one.headers[gress] if n.startswith(header)}
                    elif header != name:
                        fields = {n: v for n, v in fields.items() if not n.startswith(header)}
                fields |= {n: v for n, v in new.items() if not n.endswith("$valid")}
                kind = "round" if round_of(steps[0]) else "table"
                moments.append(Moment(gress, kind, title, steps, dict(fields), frozenset(new)))
        return moments

    def _parts(self, steps: list[Step]) -> Iterator[tuple[str, list[Step]]]:
        for control, group in groupby(steps, round_of):
            if control:
                stages = self._staged(list(group))
                for n, stage in enumerate(stages, 1):
                    yield f"{control.partition('.')[2]}, stage {n} of {len(stages)}", stage
            else:
                yield from ((label(step), [step]) for step in group)

    def _staged(self, steps: list[Step]) -> list[list[Step]]:
        """Put each step in the first stage that its reads and writes allow, block by block."""
        stages: dict[int, list[Step]] = {}
        placed: list[tuple[int, str, set[str], set[str]]] = []
        for step in steps:
            writes = _writes(self.source, step.table, step.action)
            reads = set(re.findall(r"\w+", " ".join(writes.values())))
            block = "".join(_LOOKUP.findall(step.table or ""))
            stage = 0
            for earlier, its_block, it_reads, it_writes in placed:
                if block and its_block and block != its_block:
                    continue
                if it_writes & (reads | set(writes)):
                    stage = max(stage, earlier + 1)
                elif it_reads & set(writes):
                    stage = max(stage, earlier)
            placed.append((stage, block, reads, set(writes)))
            stages.setdefault(stage, []).append(step)
        return [stages[stage] for stage in sorted(stages)]


@lru_cache(maxsize=1024)
def _writes(source: str, table: str | None, action: str | None) -> dict[str, str]:
    """Give what an action does to one block, as assignments that happen together."""
    text = _declared(source, "action", action or "")
    writes: dict[str, str] = {}
    copies: dict[str, str] = {}
    for target, value in re.findall(r"([\w.]+) = ([^;]+);", re.sub(r"//.*", "", text)):
        if _OTHER_BLOCK.search(target + value):
            break
        word, value = (
            re.sub(r"\bt\.([a-z])0|hdr\.block0\.|\bx\.", r"\1", side) for side in (target, value)
        )
        value = " ".join(copies.get(name, name) for name in value.split())
        (copies if f"bit<32> {word}" in text else writes)[word] = value
    if table and _LOOKUP.search(table):
        key = re.findall(r"key = \{ (?:x\.)?(\w+)", _declared(source, "table", table))[0]
        lookup = f"{table.rpartition('.')[2]}[{key}]"
        writes = {word: value.replace("value", lookup) for word, value in writes.items()}
    return writes


def _declared(source: str, kind: str, path: str) -> str:
    """Find a table or an action by its full name, since several controls use the same short one."""
    gress, *instances, name = path.split(".")
    control = declaration(source, f"control {gress}")
    for instance in instances:
        its_type = re.findall(rf"(\w+)\(\) +{instance};", control)[0]
        control = declaration(source, f"control {its_type}")
    return declaration(control, f"{kind} {name}")


@lru_cache(maxsize=4)
def follow(program: Program, payload: bytes = EXAMPLE * 4, key: bytes = EXAMPLE) -> Journey:
    """Encrypt one payload in a new software switch, and keep the trace."""
    if not (isinstance(program.cipher, Sm4) and isinstance(program.framing, InPlace | BareSm4)):
        raise Netsm4Error(
            f"only SM4's ECB programs can be followed round by round, and {program.name} is not "
            "one; run_message(..., trace=True) traces any program"
        )
    return Journey(program, payload, run_message(program, key, payload, trace=True).trace)


def round_of(step: Step) -> str | None:
    """Name the round that a step belongs to, such as `Ingress.round0`."""
    found = re.match(r"\w+\.round\d+", step.table or step.action or "")
    return found[0] if found else None


def label(step: Step) -> str:
    """Name a step's table or action, without its gress."""
    return (step.table or step.action or f".line {step.line} of the P4").partition(".")[2]

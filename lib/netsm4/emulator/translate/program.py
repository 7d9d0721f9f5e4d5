"""Translate a whole program: its declarations, and each of its pipelines."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from netsm4.bfrt.schema import Schema
from netsm4.emulator.chips import CHIPS, PIPES, Chip
from netsm4.emulator.fixed_schema import fixed_tables
from netsm4.emulator.language.source import Source, architecture, parse, preprocess
from netsm4.emulator.language.tokens import P4Fault
from netsm4.emulator.language.types import INTEGER, Bits
from netsm4.emulator.pipeline import define_run
from netsm4.emulator.schema import Json, bfrt_json
from netsm4.emulator.state.whole import State, Store
from netsm4.emulator.translate.builtins import PARTS, builtins
from netsm4.emulator.translate.declarations import Block, declare
from netsm4.emulator.translate.gresses import define_gress
from netsm4.emulator.translate.operands import Thing, constant
from netsm4.emulator.translate.scope import Build, Scope
from netsm4.emulator.wasm.module import Module, TooLarge
from netsm4.errors import Netsm4Error
from netsm4.targets import TOFINO1, TOFINO2, Target

_CLOCK_READERS = re.compile(r"\.\s*\w+_tstamp\b|\b(?:Direct)?(?:Meter|Lpf|Wred)\s*[<(]")


@dataclass(frozen=True)
class Program:
    """What all switches that run one text share. Each begins with a copy of `blank`."""

    chip: Chip
    module: Module
    blank: State
    tables: dict[str, Store]  # the blank ones, by names that begin with their pipeline's
    learn_filters: dict[str, dict[str, int]]
    reads_clock: bool

    def bfrt_json(self) -> Json:
        return bfrt_json(self.tables, self.learn_filters)

    @cached_property
    def schema(self) -> Schema:
        return Schema(self.bfrt_json(), fixed_tables(self.chip))


def translate_program(
    text: str,
    filename: str,
    target: Target | None,
    folders: Sequence[Path],
    macros: Mapping[str, str],
) -> Program:
    """Translate a program. With no target, it is for Tofino 1 unless it includes t2na.p4."""
    source, name = Source(text, filename), (target or TOFINO1).name
    try:
        source = preprocess(text, filename, CHIPS[name].generation, folders, macros)
        if source.needs_tofino2 and name == TOFINO1.name:
            if target is not None:
                raise P4Fault(0, f"it includes t2na.p4, so its target must be {TOFINO2.name}")
            return translate_program(text, filename, TOFINO2, folders, macros)
        return _program(source, name)
    except P4Fault as fault:
        raise source.explain(fault) from None
    except RecursionError:
        raise Netsm4Error(f"{filename}: the program nests too deeply; flatten it") from None
    except TooLarge:
        raise Netsm4Error(f"{filename}: with calls expanded, the program is too large") from None


@lru_cache(maxsize=32)
def _program(source: Source, target: str) -> Program:
    chip = CHIPS[target]
    build = Build(source, chip, State(chip))
    module, tables, filters = Module(build.state.memory), {}, {}
    with module.translating():
        tna, given = _declarations(build)
        pipelines = {name: (blocks, where) for name, blocks, where in given}
        for number, (name, (blocks, where)) in enumerate(pipelines.items()):
            _pipeline(tna, number, blocks, where)
            tables.update({f"{name}.{own}": each for own, each in build.tables.items()})
            filters.update({f"{name}.{own}": each for own, each in build.learn_filters.items()})
            build.begin_pipeline()
        numbers = [list(pipelines).index(name) for name, _, _ in given]
        runs = {p: n for i, n in enumerate(numbers) for p in chip.target.pipes_of(i, len(given))}
        define_run([runs[pipe] for pipe in range(PIPES)])
    uses = Counter(each.name for each in tables.values())
    for full_name, each in tables.items():
        each.name = each.name if uses[each.name] == 1 else full_name  # as `Schema` names them
        build.state.stores[each.name] = each
    build.state.place_tables()
    reads_clock = bool(_CLOCK_READERS.search(source.text))
    return Program(chip, module, build.state, tables, filters, reads_clock)


def _declarations(build: Build) -> tuple[Scope, list[Any]]:
    """Return the scope of TNA's own names, and the arguments of the program's `Switch`."""
    tna = Scope(build)
    for name, operand in builtins().items():
        tna.define(name, operand)
    for name, width in build.chip.widths.items():
        tna.define(name, constant(INTEGER if name.endswith("WIDTH") else Bits(32), width))
    for node in architecture(build.chip.generation).children:
        declare(tna, node)
    scope = tna.child()
    for node in parse(build.source.text).children:
        declare(scope, node)
    main = scope.find("main") if "main" in scope.names else None
    if not isinstance(main, Thing) or main.kind != "Switch":
        raise P4Fault(0, "there is no `Switch(pipe) main;`; only programs for TNA can run")
    return tna, main.payload


def _pipeline(tna: Scope, number: int, given: list[Any], where: Any) -> None:
    blocks: list[Any] = [getattr(each, "payload", None) for each in given]
    for part, block in zip(PARTS, blocks, strict=True):
        kind = "parser" if part.endswith("_parser") else "control"
        if not isinstance(block, Block) or block.kind != kind:
            raise P4Fault(where, f"the pipeline's {part} must be a {kind}")
    define_gress(tna, "ingress", number, *blocks[:3])
    define_gress(tna, "egress", number, *blocks[3:])

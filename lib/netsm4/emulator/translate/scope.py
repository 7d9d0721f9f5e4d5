"""Names in scope, and what is gathered while a program is translated."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, TypeVar

from lark import Token, Tree

from netsm4.emulator.chips import Chip
from netsm4.emulator.language.source import Source
from netsm4.emulator.language.tokens import Node, P4Fault, annotations_of
from netsm4.emulator.language.types import Enum, Struct, Type
from netsm4.emulator.state.whole import State, Store
from netsm4.emulator.translate.operands import Operand, Value
from netsm4.emulator.wasm.code import Code

MAX_STATEMENTS = 100_000  # once every call is expanded

_Store = TypeVar("_Store", bound=Store)


@dataclass
class Gress:
    """What is gathered while one gress is translated."""

    name: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)  # what the chip fills or reads
    reads_parser_error: bool = False
    chooses_mirrored_frame: bool = False  # It names `mirror_io_select`.
    after_parser: list[Code] = field(default_factory=list)
    emits: list[Code] = field(default_factory=list)  # Each puts a header before the frame.
    emitted_bytes: int = 0
    mirrors: list[Code] = field(default_factory=list)  # Each makes the copy of one call.
    digests: list[Code] = field(default_factory=list)


@dataclass
class Build:
    """The program so far. The fields from `tables` on are of the pipeline in hand."""

    source: Source
    chip: Chip
    state: State
    statements: int = 0
    expanded: set[int] = field(default_factory=set)  # the ids of the bodies translated so far
    tables: dict[str, Store] = field(default_factory=dict)
    direct: dict[str, Store] = field(default_factory=dict)  # the arrays that belong to tables
    learn_filters: dict[str, dict[str, int]] = field(default_factory=dict)  # digests' widths
    port_metadata: Type | None = None
    resubmitted: set[Type] = field(default_factory=set)  # the headers that a Resubmit emits
    gress: Gress = field(default_factory=Gress)

    def begin_pipeline(self) -> None:
        self.tables, self.direct, self.learn_filters = {}, {}, {}
        self.port_metadata, self.resubmitted = None, set()

    def shared(self, made: _Store, where: Node) -> _Store:
        """Return the first store of this name. A control applied twice declares it twice."""
        first = self.tables.setdefault(made.name, made)
        if not isinstance(first, type(made)) or first.kind != made.kind:
            raise P4Fault(where, f"two things are named {made.name}")
        return first


@dataclass(frozen=True)
class Scope:
    build: Build
    parent: "Scope | None" = None
    names: dict[str, tuple[int, Operand]] = field(default_factory=dict)  # with their order
    path: str = ""  # the control plane's name for the instance that this is in
    block: str = ""  # parser, control or deparser
    traced: bool = False  # whether a trace shows each statement here
    result: Value | None = None
    horizon: int | None = None  # how many of `names` can be seen; None for all

    def child(self, **changes: Any) -> "Scope":
        return replace(self, parent=self, names={}, horizon=None, **changes)

    def define(self, name: Any, operand: Operand) -> None:
        if name in self.names:
            raise P4Fault(name, f"{name} is declared twice")
        self.names[str(name)] = len(self.names), operand

    def find(self, name: Any) -> Operand:
        scope: Scope | None = self
        seen: list[Iterable[str]] = []
        while scope:
            order, operand = scope.names.get(name, (0, None))
            if operand is not None and (scope.horizon is None or order < scope.horizon):
                return operand
            seen.append(islice(scope.names, scope.horizon))
            scope = scope.parent
        raise P4Fault(name, f"{name} is not declared{hint(name, [n for s in seen for n in s])}")

    def frozen(self) -> "Scope":
        """Return the names so far, which are all that a body declared now may ever use."""
        return replace(self, horizon=len(self.names))

    def qualified(self, name: Token, *annotated: Node) -> str:
        """Return the control plane's name for something declared here."""
        local = annotations_of(*annotated, name).get("name", str(name))
        return (
            local.lstrip(".") if local.startswith(".") or not self.path else f"{self.path}.{local}"
        )


def hint(name: str, known: list[str]) -> str:
    near = difflib.get_close_matches(name, known, n=1)
    return f"; did you mean {near[0]}?" if near else ""


@dataclass(frozen=True)
class Call:
    """One call. Arguments are by position, as "0", "1" and so on, or by name."""

    scope: Scope
    node: Tree
    given: dict[str, Operand]
    types: list[Type]
    instance: str | None = None  # the name that a constructor's result will have

    def arguments(self, *names: str, optional: int = 0) -> list[Any]:
        """Return the arguments for these parameters. The last `optional` ones may be None."""
        given = dict(self.given)
        found = [
            given.pop(str(at)) if str(at) in given else given.pop(name, None)
            for at, name in enumerate(names)
        ]
        if given or any(each is None for each in found[: len(names) - optional]):
            wanted = f"({', '.join(names)})" if names else "no arguments"
            raise P4Fault(self.node, f"this call takes {wanted}")
        return found

    def type_arguments(self, *names: str) -> list[Type]:
        if len(self.types) != len(names):
            raise P4Fault(self.node, f"this needs type arguments: <{', '.join(names)}>")
        return self.types

    def flat_fields(self, kind: Type, extern: str) -> dict[str, int]:
        """Return the widths of what an extern holds, under the names that the controller uses."""
        parts = kind.fields if isinstance(kind, Struct) else {"f1": kind}
        if not all(each.width and not hasattr(each, "fields") for each in parts.values()):
            raise P4Fault(self.node, f"a {extern} holds bits, or a struct of them")
        return {name: each.width for name, each in parts.items()}

    def instance_name(self) -> str:
        if self.instance is None:
            raise P4Fault(self.node, "this instance needs a declaration and a name of its own")
        return self.instance

    def choice(self, operand: Operand, enum: str) -> str:
        """Return the name of the member of `enum` that the operand is."""
        if isinstance(operand, Value) and isinstance(kind := operand.type, Enum):
            for name, number in kind.members.items():
                if kind.name == enum and number == operand.constant:
                    return name
        raise P4Fault(self.node, f"a member of {enum} is needed here")

    def only_in(self, *blocks: str) -> None:
        if self.scope.block not in blocks:
            raise P4Fault(self.node, f"this can be called only in a {' or a '.join(blocks)}")

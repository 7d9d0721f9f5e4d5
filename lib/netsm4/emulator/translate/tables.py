"""Translate a table's declaration, and the code that applies it."""

from dataclasses import dataclass, field
from typing import Any

from lark import Tree

from netsm4.bfrt.entries import Lpm, Match, Range, Ternary
from netsm4.emulator.columns import Column, ones, truth
from netsm4.emulator.language.tokens import P4Fault, annotations_of, line_of, unsupported
from netsm4.emulator.language.types import BOOL, Bits
from netsm4.emulator.phv import Code, Phv, Slot
from netsm4.emulator.state.tables import ActionSpec, KeyField, Row, Table
from netsm4.emulator.translate.calls import Routine
from netsm4.emulator.translate.counters import DirectCounter
from netsm4.emulator.translate.expressions import arguments, translate
from netsm4.emulator.translate.keysets import keyset
from netsm4.emulator.translate.matching import matching
from netsm4.emulator.translate.operands import (
    Method,
    Operand,
    Thing,
    Value,
    allocate,
    coerce,
    known,
    sized,
)
from netsm4.emulator.translate.scope import Call, Scope
from netsm4.emulator.translate.statements import ACTION_RUN, APPLIED

DEFAULT_SIZE = 512  # the compiler's


@dataclass(frozen=True)
class _Action:
    local_name: str
    routine: Routine
    bound: list[Operand]  # the arguments that the table gives; entries give the rest
    scope: str

    @property
    def free(self) -> list[Any]:
        return self.routine.parameters[len(self.bound) :]


@dataclass
class _Parts:
    key: list[Any] = field(default_factory=list)
    actions: list[Any] = field(default_factory=list)
    entries: list[Any] | None = None
    properties: dict[str, Any] = field(default_factory=dict)
    const_default: bool = False


def declare_table(scope: Scope, node: Any) -> Thing:
    """The table itself is made when it is first applied: the compiler removes the others."""
    home = scope.frozen()

    def apply(call: Call) -> Thing:
        call.arguments()
        if not call.scope.traced or call.scope.block != "control":
            raise P4Fault(call.node, "a table can be applied only in a control's apply block")
        return _application(home, node, call)

    return Thing("a table", {"apply": Method(apply)})


def _parts(node: Any) -> _Parts:
    parts = _Parts()
    for part in node.children[1:]:
        if part.data in ("key", "actions", "entries"):
            setattr(parts, part.data, part.children)
            continue
        name, value = part.children
        if name not in ("size", "default_action", "counters"):
            raise unsupported(name, f"the table property `{name}`")
        parts.properties[name] = value
        parts.const_default |= name == "default_action" and part.data == "const_property"
    return parts


def _application(scope: Scope, node: Any, call: Call) -> Thing:
    parts = _parts(node)
    key = [sized(translate(scope, each.children[0]), each) for each in parts.key]
    actions = [_action(scope, each) for each in parts.actions]
    if "default_action" not in parts.properties and all(
        a.local_name != "NoAction" for a in actions
    ):
        no_action = Routine(scope, "NoAction", [], Tree("block", []))
        actions.append(_Action("NoAction", no_action, [], "DefaultOnly"))
    counter = None
    if "counters" in parts.properties:
        counter = getattr(translate(scope, parts.properties["counters"]), "payload", None)
        if not isinstance(counter, DirectCounter):
            raise P4Fault(parts.properties["counters"], "`counters` takes a DirectCounter")
    name = scope.qualified(node.children[0])
    if name not in scope.build.tables:
        scope.build.tables[name] = _table(scope, name, parts, key, actions, counter)
    table = scope.build.tables[name]
    if not isinstance(table, Table) or len(table.actions) != len(actions):
        raise P4Fault(node, f"two things are named {name}")
    line = scope.build.source.origin(line_of(call.node))[1]
    row_slot = Slot(32)
    run = matching(table, key, [_expand(call, each) for each in actions], row_slot, counter, line)

    def after_run(kind: Any, of_rows: Any) -> Value:
        def read(phv: Phv) -> Column:
            run(phv)
            return of_rows(phv[row_slot], table.index)

        return Value(kind, read)

    def chosen(rows: Column, index: Any) -> Column:
        return index.rows[rows].action if isinstance(rows, int) else index.actions[rows]

    local_names = [each.local_name for each in actions]
    results = {
        "hit": after_run(BOOL, lambda rows, index: truth(rows != len(index.rows) - 1)),
        "miss": after_run(BOOL, lambda rows, index: truth(rows == len(index.rows) - 1)),
        "action_run": Thing(ACTION_RUN, payload=(after_run(Bits(16), chosen), local_names)),
    }
    return Thing(APPLIED, results, run)


def _split_call(scope: Scope, node: Any) -> tuple[Any, Routine, dict[str, Operand]]:
    callee = node.children[0] if node.data == "call" else node
    routine = getattr(translate(scope, callee), "payload", None)
    if not isinstance(routine, Routine) or routine.result is not None:
        raise P4Fault(node, "an action is needed here")
    given = arguments(scope, node.children[2].children) if node.data == "call" else {}
    return callee.children[0], routine, given


def _action(scope: Scope, node: Any) -> _Action:
    name, routine, given = _split_call(scope, node)
    directed = [each.name for each in routine.parameters if each.direction]
    bound = Call(scope, node, given, []).arguments(*directed)
    notes = annotations_of(name)
    only = "DefaultOnly" if "defaultonly" in notes else "TableOnly" if "tableonly" in notes else ""
    action = _Action(str(name), routine, bound, only or "TableAndDefault")
    for each in action.free:
        if each.direction or not each.type.width or hasattr(each.type, "fields"):
            raise P4Fault(each.name, "action data must be bits, and follow the other parameters")
    return action


def _expand(call: Call, action: _Action) -> tuple[list[Slot], Code]:
    data = [allocate(each.type) for each in action.free]
    code = action.routine.expand(call.scope, [*action.bound, *data], call.node, not action.bound)
    return [each.slot for each in data], code.read


def _table(
    scope: Scope,
    name: str,
    parts: _Parts,
    key: list[Value],
    actions: list[_Action],
    counter: DirectCounter | None,
) -> Table:
    fields = [_key_field(scope, node, value) for node, value in zip(parts.key, key, strict=True)]
    if len({each.name for each in fields}) < len(fields):
        raise P4Fault(parts.key[0], "two key fields have one name; give one a @name")
    specs = [
        ActionSpec(each.routine.name, {str(p.name): p.type.width for p in each.free}, each.scope)
        for each in actions
    ]
    size = parts.properties.get("size")
    if "default_action" in parts.properties:
        default = _row(scope, parts.properties["default_action"], actions)
    else:
        default = Row([each.local_name for each in actions].index("NoAction"), ())
    table = Table(
        name,
        fields,
        specs,
        DEFAULT_SIZE if size is None else known(translate(scope, size), size),
        default,
        counter.fields if counter else (),
    )
    table.const_default, table.const_entries = parts.const_default, parts.entries is not None
    for position, entry in enumerate(parts.entries or ()):
        written = zip(fields, keyset(scope, entry.children[0], key), strict=True)
        matches = tuple(_as_kind(each, match, entry) for each, match in written)
        identity = matches, position if table.has_priority else None
        if identity in table.rows:
            raise P4Fault(entry, "an earlier entry has the same key")
        table.rows[identity] = _row(scope, entry.children[1], actions)
    return table


def _key_field(scope: Scope, node: Any, value: Value) -> KeyField:
    written, kind = node.children
    if kind not in ("exact", "ternary", "lpm", "range"):
        raise unsupported(kind, f"matching by `{kind}`")
    name = annotations_of(node).get("name") or _key_name(scope, written)
    return KeyField(name.lstrip("."), value.width, str(kind))


def _key_name(scope: Scope, node: Any) -> str:
    match node.data, node.children:
        case "name", [name]:
            return str(name)
        case "member", [owner, name]:
            return f"{_key_name(scope, owner)}.{name}"
        case "index", [owner, at]:
            return f"{_key_name(scope, owner)}${known(translate(scope, at), at)}"
        case "slice", [owner, *ends]:
            high, low = (known(translate(scope, end), end) for end in ends)
            return f"{_key_name(scope, owner)}[{high}:{low}]"
        case "call", [Tree("member", [owner, "isValid"]), *_]:
            return f"{_key_name(scope, owner)}.$valid"
    raise P4Fault(node, 'this key needs a name; add @name("...") before its `;`')


def _as_kind(key: KeyField, match: Ternary | Range, where: Tree) -> Match:
    full = ones(key.width)
    if isinstance(match, Range):
        if key.kind == "range":
            return match
    elif key.kind == "ternary":
        return match
    elif key.kind == "exact" and match.mask == full:
        return match.value
    elif key.kind == "range" and match.mask in (0, full):
        return Range(match.value, match.value | full ^ match.mask)
    elif key.kind == "lpm" and (full ^ match.mask) == ones(key.width - match.mask.bit_count()):
        return Lpm(match.value, match.mask.bit_count())
    raise P4Fault(where, f"{key.name} matches by {key.kind}, and this value does not")


def _row(scope: Scope, node: Any, actions: list[_Action]) -> Row:
    name, routine, given = _split_call(scope, node)
    for number, action in enumerate(actions):
        if action.local_name == name:
            values = Call(scope, node, given, []).arguments(*(p.name for p in routine.parameters))
            free = zip(values[len(action.bound) :], action.free, strict=True)
            return Row(number, tuple(known(coerce(v, p.type, node), node) for v, p in free))
    raise P4Fault(node, f"{name} is not among the table's actions")

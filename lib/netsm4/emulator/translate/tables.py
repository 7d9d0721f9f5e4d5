"""Translate a table's declaration, and the code that applies it."""

from dataclasses import dataclass, field
from operator import ne
from typing import Any

from lark import Tree

from netsm4.emulator.language.tokens import P4Fault, annotations_of, line_of, unsupported
from netsm4.emulator.language.types import BOOL, Bits
from netsm4.emulator.state.arrays import MAX_CELLS
from netsm4.emulator.state.idle import Idle
from netsm4.emulator.state.profiles import IndirectTable, Profile, Selector
from netsm4.emulator.state.tables import ActionSpec, Row, Table
from netsm4.emulator.translate import lookups
from netsm4.emulator.translate.calls import Routine
from netsm4.emulator.translate.cells import Cells
from netsm4.emulator.translate.expressions import arguments, condition, translate
from netsm4.emulator.translate.implementations import ALGORITHM, Implementation
from netsm4.emulator.translate.keysets import as_kind, key_field, keyset
from netsm4.emulator.translate.operands import (
    Method,
    Operand,
    Thing,
    Value,
    after,
    coerce,
    known,
    sized,
    steady,
)
from netsm4.emulator.translate.operators import cast
from netsm4.emulator.translate.scope import Call, Scope
from netsm4.emulator.translate.statements import ACTION_RUN, APPLIED
from netsm4.emulator.wasm.code import Code

DEFAULT_SIZE = 512  # the compiler's

_SELECTOR_BITS = 14  # of the hash
_EXTERNS = {  # by property, the kinds that it takes
    "counters": ["Counter"],
    "meters": ["Meter"],
    "registers": ["Register"],
    "filters": ["Lpf", "Wred"],
    "implementation": ["ActionProfile", "ActionSelector", ALGORITHM],
    "alpm": [ALGORITHM],
    "atcam": [ALGORITHM],
    "proxy_hash": ["Hash"],  # Whole keys are compared here, so two never collide.
}
_OTHER_PROPERTIES = ("size", "default_action", "idle_timeout", "requires_versioning")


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
    """Declare a table. It is made only if it is applied, since the compiler removes the others."""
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
        if name not in (*_EXTERNS, *_OTHER_PROPERTIES):
            raise unsupported(name, f"the table property `{name}`")
        parts.properties[name] = value
        parts.const_default |= name == "default_action" and part.data == "const_property"
    return parts


def _application(scope: Scope, node: Any, call: Call) -> Thing:
    parts, name = _parts(node), scope.qualified(node.children[0])
    hashed = [each for each in parts.key if each.children[1] == "selector"]
    parts.key = [each for each in parts.key if each.children[1] != "selector"]
    key = [sized(translate(scope, each.children[0]), each) for each in parts.key]
    actions = [_action(scope, each) for each in parts.actions]
    idle = Routine(scope, "NoAction", [], Tree("block", []))
    if "default_action" not in parts.properties and all(
        a.local_name != "NoAction" for a in actions
    ):
        actions.append(_Action("NoAction", idle, [], "DefaultOnly"))
    direct, implementation = _externs(scope, name, parts)
    if implementation:
        actions.append(_Action("", idle, [], "DefaultOnly"))
    if name not in scope.build.tables:
        scope.build.tables[name] = _table(scope, name, parts, key, actions, direct, implementation)
    table = scope.build.tables[name]
    if not isinstance(table, Table) or len(table.actions) != len(actions):
        raise P4Fault(node, f"two things are named {name}")
    run = lookups.application(
        table,
        key,
        [_expand(call, each) for each in actions],
        [each.cell for each in direct if not isinstance(each.array, Idle)],
        _flow(scope, call, hashed, implementation),
        scope.build.source.origin(line_of(call.node))[1],
    )
    action = after(run, steady(Bits(16), [lookups.ACTION]))
    results = {
        "hit": after(run, steady(BOOL, [lookups.HIT])),
        "miss": after(run, steady(BOOL, [lookups.HIT ^ 1])),
        "action_run": Thing(ACTION_RUN, payload=(action, [each.local_name for each in actions])),
    }
    return Thing(APPLIED, results, run)


def _externs(scope: Scope, name: str, parts: _Parts) -> tuple[list[Cells], Implementation | None]:
    """Return the direct externs that the table's properties name, and its profile or selector."""
    direct, implementation = [], None
    for label, node in parts.properties.items():
        if label == "idle_timeout" and known(condition(scope, node), node):
            direct.append(Cells(Idle(name), None))
        elif label in _EXTERNS:
            found: Any = translate(scope, node)
            if getattr(found, "kind", "") not in _EXTERNS[label]:
                raise P4Fault(node, f"`{label}` takes {' or '.join(_EXTERNS[label])}")
            if isinstance(found.payload, Implementation):
                implementation = found.payload
            elif isinstance(found.payload, Cells) and found.payload.index_type is None:
                direct.append(found.payload)
    return direct, implementation


def _flow(
    scope: Scope, call: Call, hashed: list[Any], implementation: Implementation | None
) -> Value | None:
    """Return the hash by which a selector chooses."""
    unit = implementation and implementation.hash
    if bool(unit) != bool(hashed):
        raise P4Fault(
            call.node, "a table has `selector` keys exactly when it has an ActionSelector"
        )
    if not unit:
        return None
    listed = Tree("list", [each.children[0] for each in hashed])
    value = unit.members["get"].translate(
        Call(call.scope, listed, {"0": translate(scope, listed)}, [])
    )
    return cast(Bits(_SELECTOR_BITS), value, call.node)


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


def _expand(call: Call, action: _Action) -> Code:
    data = lookups.action_data([each.type for each in action.free])
    return action.routine.expand(
        call.scope, [*action.bound, *data], call.node, not action.bound
    ).read


def _table(
    scope: Scope,
    name: str,
    parts: _Parts,
    key: list[Value],
    actions: list[_Action],
    direct: list[Cells],
    implementation: Implementation | None,
) -> Table:
    fields = [key_field(scope, node, value) for node, value in zip(parts.key, key, strict=True)]
    if len({each.name for each in fields}) < len(fields):
        raise P4Fault(parts.key[0], "two key fields have one name; give one a @name")
    specs = [
        ActionSpec(
            each.routine.name if each.local_name else None,
            {str(p.name): p.type.width for p in each.free},
            each.scope,
        )
        for each in actions
    ]
    written_size = parts.properties.get("size")
    size = known(translate(scope, written_size), written_size) if written_size else DEFAULT_SIZE
    if direct and not 0 <= size <= MAX_CELLS:
        raise P4Fault(written_size or 0, f"with direct externs, a size is at most {MAX_CELLS:,}")
    if "default_action" in parts.properties:
        default = _row(scope, parts.properties["default_action"], actions)
    else:
        default = Row([each.local_name for each in actions].index("NoAction"), ())
    given = scope.build.state, name, fields, specs, size, default, [each.array for each in direct]
    table = _indirect(scope, parts, given, implementation) if implementation else Table(*given)
    table.const_default, table.const_entries = parts.const_default, parts.entries is not None
    for array in table.direct if len(parts.entries or ()) > size else ():
        array.allocate(array.memory, len(parts.entries or ()) + 1)
    for position, entry in enumerate(parts.entries or ()):
        written = zip(fields, keyset(scope, entry.children[0], key), strict=True)
        matches = tuple(as_kind(each, match, entry) for each, match in written)
        identity = matches, position if table.has_priority else None
        if identity in table.rows:
            raise P4Fault(entry, "an earlier entry has the same key")
        table.insert(identity, _row(scope, entry.children[1], actions), {})
    return table


def _indirect(scope: Scope, parts: _Parts, given: tuple, made: Implementation) -> Table:
    build, where = scope.build, parts.properties["implementation"]
    specs = [each for each in given[3] if each.name]
    profile = build.shared(Profile(build.state, made.profile, made.members, specs), where)
    usable = (
        {e.name for e in some if e.scope != "DefaultOnly"} for some in (specs, profile.actions)
    )
    if ne(*usable):
        raise P4Fault(where, f"the tables that share {profile.name} must have the same actions")
    selector = None
    if made.selector:
        selector = Selector(made.selector, made.groups, profile, made.group_size)
        selector = build.shared(selector, where)
    table = IndirectTable(*given, profile=profile, selector=selector)
    profile.tables.append(table)
    return table


def _row(scope: Scope, node: Any, actions: list[_Action]) -> Row:
    name, routine, given = _split_call(scope, node)
    for number, action in enumerate(actions):
        if action.local_name == name:
            values = Call(scope, node, given, []).arguments(*(p.name for p in routine.parameters))
            free = zip(values[len(action.bound) :], action.free, strict=True)
            return Row(number, tuple(known(coerce(v, p.type, node), node) for v, p in free))
    raise P4Fault(node, f"{name} is not among the table's actions")

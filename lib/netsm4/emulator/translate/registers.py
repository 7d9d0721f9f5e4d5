"""The externs Register, RegisterAction and RegisterParam, and the direct ones."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from netsm4.emulator.language.tokens import P4Fault, unsupported
from netsm4.emulator.language.types import ANY, BOOL, Bits, Type
from netsm4.emulator.state.arrays import Array
from netsm4.emulator.state.tables import ActionSpec, Row, Table
from netsm4.emulator.translate import lookups
from netsm4.emulator.translate.calls import Routine
from netsm4.emulator.translate.cells import Cells, shared_array
from netsm4.emulator.translate.operands import (
    Data,
    Method,
    Record,
    Thing,
    Value,
    after,
    allocate,
    assignment,
    coerce,
    constant,
    effect,
    known,
    leaves,
)
from netsm4.emulator.translate.operators import computed
from netsm4.emulator.translate.scope import Call
from netsm4.emulator.translate.statements import constant_of
from netsm4.emulator.wasm.code import sequence


def register(call: Call) -> Thing:
    kind, index_type = call.type_arguments("T", "I")
    size, initial = call.arguments("size", "initial_value", optional=1)
    return _register(call, kind, size, initial, index_type)


def direct_register(call: Call) -> Thing:
    (kind,), (initial,) = call.type_arguments("T"), call.arguments("initial_value", optional=1)
    return _register(call, kind, None, initial, None)


def _register(
    call: Call, kind: Type, size: Value | None, initial: Data | None, index_type: Type | None
) -> Thing:
    parts = call.flat_fields(kind, "Register")
    if not 0 < max(parts.values(), default=0) <= 64:
        raise P4Fault(call.node, "a Register holds bits, or a struct of them, of at most 64 each")
    start = (0,) * len(parts)
    if initial is not None:
        start = tuple(each.constant or 0 for each in leaves(constant_of(kind, initial, call.node)))
    widths = {f"{call.instance_name()}.{part}": width for part, width in parts.items()}
    array = shared_array(call, size, Array("Register", call.instance_name(), widths, start))
    cells = Cells(array, index_type, kind)

    def read(call: Call) -> Value:
        (index,), cell, result = cells.arguments(call, "index"), allocate(kind), allocate(kind)
        if isinstance(cell, Record):
            raise unsupported(call.node, "read() of a struct; use a RegisterAction")
        return after(cells.visit(index, cell, assignment(result, cell, call.node)), result)

    def write(call: Call) -> Value:
        (index, value), cell = cells.arguments(call, "index", "value"), allocate(kind)
        given = allocate(kind)  # The value may come from another call, which must run just once.
        store = cells.visit(index, cell, assignment(cell, given, call.node))
        return effect(sequence(assignment(given, value, call.node), store))

    return Thing("Register", {"read": Method(read), "write": Method(write)}, cells)


@dataclass
class ActionBody:
    """The `apply` of a RegisterAction, which its declaration adds, and the `this` inside it."""

    this: Thing
    routines: list[Routine] = field(default_factory=list)


def register_action(direct: bool, outputs: int = 1) -> Callable[[Call], Thing]:
    """Return the constructor of RegisterAction, or of Tofino 2's forms with more `outputs`."""

    def construct(call: Call) -> Thing:
        if outputs > 1 and call.scope.build.chip.generation < 2:
            raise P4Fault(call.node, "only Tofino 2 has register actions with several results")
        names = ["U"] if outputs == 1 else [f"U{n + 1}" for n in range(outputs)]
        kind, *others = call.type_arguments("T", *([] if direct else ["I"]), *names)
        target = getattr(call.arguments("reg")[0], "payload", None)
        if kind is ANY and isinstance(target, Cells) and target.type:
            kind = target.type
        if (
            not isinstance(target, Cells)
            or getattr(target.type, "width", 0) != kind.width
            or (target.index_type is None) != direct
        ):
            wanted = "DirectRegister" if direct else "Register"
            raise P4Fault(call.node, f"this action needs a {wanted} of {kind}")
        cells = Cells(target.array, None if direct else others[0], kind, target.cell)
        result_type = others[-outputs]
        body = ActionBody(Thing("this", {"predicate": Method(_predicate(result_type))}))
        execute = Method(lambda call: _execute(call, cells, body, result_type))
        return Thing("RegisterAction", {"execute": execute}, body)

    return construct


def _execute(call: Call, cells: Cells, body: ActionBody, result_type: Type) -> Value:
    further = ["rv2", "rv3", "rv4"] if call.scope.build.chip.generation > 1 else []
    index, *targets = cells.arguments(call, "index", *further, optional=len(further))
    if not body.routines or not 1 <= len(body.routines[0].parameters) <= 2 + len(further):
        raise P4Fault(call.node, "the RegisterAction needs `void apply(inout T, out U)`")
    assert cells.type
    (routine,), cell = body.routines, allocate(cells.type)
    parameters = routine.parameters[1:]
    if parameters and result_type is ANY:
        result_type = parameters[0].type
    if parameters and not result_type.width:
        raise P4Fault(call.node, "the RegisterAction's last type must be its result's")
    results: list[Any] = [allocate(result_type)] if result_type.width else []
    results += [allocate(each.type) for each in parameters[1:]]
    if any(targets[len(results[1:]) :]):
        raise P4Fault(call.node, "this takes more results than the action's `apply` gives")
    code = routine.expand(call.scope, [cell, *results[: len(parameters)]], call.node, share=True)
    copies = [assignment(a, b, call.node) for a, b in zip(targets, results[1:], strict=False) if a]
    run = sequence(cells.visit(index, cell, code.read), *copies)
    return after(run, results[0]) if results else effect(run)


def _predicate(kind: Type) -> Callable[[Call], Value]:
    """Translate `predicate`, which sets the one bit whose number the conditions spell out."""

    def translate(call: Call) -> Value:
        given = call.arguments("cmplo", "cmphi", optional=2)
        if not isinstance(kind, Bits) or not 4 <= kind.width <= 64 or not any(given):
            raise unsupported(call.node, "predicate() without conditions, or of under 4 bits")
        low, high = (coerce(each or constant(BOOL, 0), BOOL, call.node) for each in given)
        return computed(kind, lambda first, second: 1 << (first | second << 1), low, high)

    return translate


def register_parameter(call: Call) -> Thing:
    (kind,), name = call.type_arguments("T"), call.instance_name()
    initial = known(coerce(call.arguments("initial_value")[0], kind, call.node), call.node)
    spec = ActionSpec(None, {"value": kind.width})
    made = Table(
        call.scope.build.state, name, [], [spec], 1, Row(0, (initial,)), kind="RegisterParam"
    )
    table = call.scope.build.shared(made, call.node)

    def read(call: Call) -> Value:
        call.arguments()
        return lookups.only_datum(table, kind)

    return Thing("RegisterParam", {"read": Method(read)})

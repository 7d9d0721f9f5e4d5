"""The names that every program starts with, beside those of tna.p4."""

from collections.abc import Callable

from netsm4.emulator.language.tokens import P4Fault, unsupported
from netsm4.emulator.language.types import ANY, BOOL, PACKET_IN, PACKET_OUT, VOID, Bits
from netsm4.emulator.translate import (
    checksums,
    counters,
    deparsing,
    hashes,
    implementations,
    math_unit,
    meters,
    packets,
    parser_externs,
    registers,
)
from netsm4.emulator.translate.operands import (
    Method,
    Operand,
    Thing,
    Value,
    assignment,
    constant,
    effect,
    known,
    read_only,
    sized,
    stored,
)
from netsm4.emulator.translate.operators import binary, bit_slice, extreme, unify
from netsm4.emulator.translate.scope import Call

_REFUSED = (
    "LearnAction MinMaxAction MultiParserPipeline MultiParserSwitch Pktgen SelectorAction verify"
)
_PIPES = ("pipe0", "pipe1", "pipe2", "pipe3")
PARTS = (
    "ingress_parser",
    "ingress",
    "ingress_deparser",
    "egress_parser",
    "egress",
    "egress_deparser",
)


def _extreme(largest: bool) -> Callable[[Call], Value]:
    def translate(call: Call) -> Value:
        first, second = call.arguments("t1", "t2")
        return extreme(largest, *unify(first, second, call.node, "min or max"))

    return translate


def _funnel_shift(call: Call) -> Value:
    target, high, low, count = call.arguments("dst", "src1", "src2", "shift_amount")
    by, width = known(count, call.node), sized(target, call.node).width
    shifted = bit_slice(binary("++", high, low, call.node), by + width - 1, by, call.node)
    return effect(assignment(target, shifted, call.node))


def _written(call: Call) -> Value:
    (field,) = call.arguments("field")
    if not isinstance(field, Value) or field.written is None:
        raise P4Fault(call.node, "this takes the egress port, or a type in the deparser's metadata")
    return stored(BOOL, field.written)


def _size(unit: int) -> Callable[[Call], Value]:
    def translate(call: Call) -> Value:
        (data,) = call.arguments("h")
        return constant(Bits(32), getattr(data, "type", VOID).width // unit)

    return translate


def _pipeline(call: Call) -> Thing:
    return Thing("Pipeline", payload=(call.instance or "pipe", call.arguments(*PARTS), call.node))


def _switch(call: Call) -> Thing:
    given = [each for each in call.arguments(*_PIPES, optional=len(_PIPES) - 1) if each]
    if any(getattr(each, "kind", "") != "Pipeline" for each in given):
        raise P4Fault(call.node, "Switch takes one to four Pipelines")
    return Thing("Switch", payload=[each.payload for each in given])


def _refusal(name: str) -> Callable[[Call], Value]:
    def translate(call: Call) -> Value:
        raise unsupported(call.node, name)

    return translate


def builtins() -> dict[str, Operand]:
    methods: dict[str, Callable[[Call], Operand]] = {
        "Checksum": checksums.checksum,
        "Counter": counters.counter,
        "DirectCounter": counters.direct_counter,
        "CRCPolynomial": hashes.polynomial,
        "Hash": hashes.hash_unit,
        "Random": hashes.random,
        "Register": registers.register,
        "DirectRegister": registers.direct_register,
        "RegisterParam": registers.register_parameter,
        "MathUnit": math_unit.math_unit,
        **{
            "Direct" * direct + name: construct
            for direct in (False, True)
            for name, construct in {
                "Meter": meters.meter(direct),
                "Lpf": meters.lpf(direct),
                "Wred": meters.wred(direct),
                "RegisterAction": registers.register_action(direct),
                **{f"RegisterAction{n}": registers.register_action(direct, n) for n in (2, 3, 4)},
            }.items()
        },
        "ActionProfile": implementations.action_profile,
        "ActionSelector": implementations.action_selector,
        "Alpm": implementations.algorithm(
            "number_partitions", "subtrees_per_partition", "atcam_subset_width", "shift_granularity"
        ),
        "Atcam": implementations.algorithm("number_partitions"),
        "value_set": parser_externs.value_set,
        "ParserCounter": parser_externs.parser_counter,
        "ParserPriority": parser_externs.parser_priority,
        "Resubmit": deparsing.resubmit,
        "Mirror": deparsing.mirror,
        "Digest": deparsing.digest,
        "Pipeline": _pipeline,
        "Switch": _switch,
        "port_metadata_unpack": packets.port_metadata_unpack,
        "min": _extreme(False),
        "max": _extreme(True),
        "funnel_shift_right": _funnel_shift,
        "is_validated": lambda call: read_only(_written(call)),
        "invalidate": lambda call: effect(assignment(_written(call), constant(BOOL, 0), call.node)),
        "sizeInBits": _size(1),
        "sizeInBytes": _size(8),
        **{name: _refusal(name) for name in _REFUSED.split()},
    }
    return {
        **{name: Method(each) for name, each in methods.items()},
        **{str(kind): kind for kind in (BOOL, VOID, ANY, PACKET_IN, PACKET_OUT)},
        "true": constant(BOOL, 1),
        "false": constant(BOOL, 0),
    }

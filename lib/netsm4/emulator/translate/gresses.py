"""Wire a parser, a control and a deparser into one function, with the chip's work around them."""

from collections.abc import Iterator
from typing import Any

from netsm4.emulator import copies
from netsm4.emulator.chips import PORTS_IN_PIPE, PORTS_PER_PIPE
from netsm4.emulator.language.tokens import P4Fault
from netsm4.emulator.language.types import BOOL, VOID, Bits, Struct, Type
from netsm4.emulator.schema import PORT_METADATA
from netsm4.emulator.state.replication import Request
from netsm4.emulator.state.tables import ActionSpec, KeyField, Row, Table
from netsm4.emulator.tracing import Fields, traced
from netsm4.emulator.translate import lookups
from netsm4.emulator.translate.cells import PIPE
from netsm4.emulator.translate.declarations import Block
from netsm4.emulator.translate.deparsing import DIGEST, MIRROR, RESUBMIT, WRITER
from netsm4.emulator.translate.operands import (
    Operand,
    Value,
    allocate,
    constant,
    headers,
    in_python,
    leaves,
    steady,
    stored,
)
from netsm4.emulator.translate.packets import CURSOR, PARSER_ERROR, READER, TOP, prepend
from netsm4.emulator.translate.scope import Build, Gress, Scope
from netsm4.emulator.translate.statements import EXITED
from netsm4.emulator.variables import (
    BYPASS_EGRESS,
    FATE,
    FRAME,
    LENGTH,
    NOW,
    PORT,
    RESUBMIT_DATA,
    RID,
    RID_FIRST,
    SIZE,
    Fate,
)
from netsm4.emulator.wasm.code import WORD, Code, Number, first_of, local, ones, sequence, when
from netsm4.emulator.wasm.module import module

_PORTS = 288
_INTRINSIC = {
    "ingress": ["", "_from_parser", "_for_deparser", "_for_tm"],
    "egress": ["", "_from_parser", "_for_deparser", "_for_output_port"],
}
_LOST = local("lost")  # The parser has dropped the packet.


def define_gress(tna: Scope, name: str, number: int, *blocks: Block) -> None:
    """Define the function that runs one gress of the pipeline with this number."""
    parser, control, deparser = blocks
    own = control.parameters[:2]
    if len(own) < 2 or not all(isinstance(each.type, Struct) for each in own):
        raise P4Fault(control.node, f"{name} must begin with its headers and its metadata")
    build, fields, first_slot = tna.build, Fields(name), len(module().named)
    shared = [allocate(each.type, str(each.name)) for each in own]
    names = {each.type: str(each.name) for each in control.parameters}
    kinds: list[Any] = [tna.find(f"{name}_intrinsic_metadata{end}_t") for end in _INTRINSIC[name]]
    intrinsic = {kind: allocate(kind, names.get(kind, "")) for kind in kinds}
    metadata = {key: value for kind in kinds[1:] for key, value in intrinsic[kind].fields.items()}
    gress = build.gress = Gress(name, metadata)

    def expand(block: Block, role: str, first: list[Operand]) -> Code:
        given = [*first, *shared]
        if len(block.parameters) < len(given):
            raise P4Fault(block.node, f"the {name} {role} needs at least {len(given)} parameters")
        for extra in block.parameters[len(given) :]:
            if extra.type not in intrinsic:
                raise P4Fault(extra.name, f"TNA gives no {extra.type} to the {name} {role}")
            given.append(intrinsic[extra.type])
        return f"block $return {block.expand(given, block.node, role)} end {EXITED.set(0)}"

    deparse = expand(deparser, "deparser", [WRITER])  # The parser must know what is resubmitted.
    parse, run = expand(parser, "parser", [READER]), expand(control, "control", [])
    ingress = name == "ingress"
    code = sequence(
        PIPE.set(PORT // PORTS_PER_PIPE),
        CURSOR.set(SIZE + FRAME),
        _enter_ingress(build, parser, kinds[0]) if ingress else _enter_egress(gress, kinds[0]),
        TOP.set(CURSOR),
        metadata["global_tstamp"].words[0].set(NOW & ones(48)),
        traced(lambda machine: machine.tracer.gress_begins(fields)),
        parse,
        *gress.after_parser,
        metadata["parser_err"].words[0].set(PARSER_ERROR),
        # Ingress drops on an error unless the program looks at it. Egress never does.
        _LOST.set(PARSER_ERROR != 0 if ingress and not gress.reads_parser_error else 0),
        traced(lambda machine: machine.tracer.parser_ends()),
        when(_LOST == 0, run, deparse),
        traced(lambda machine: machine.tracer.gress_ends()),
        *reversed(gress.emits),
        SIZE.set(CURSOR - FRAME),
        _leave_ingress(gress) if ingress else _leave_egress(gress),
    )
    fields.place(module().add_gress(f"{name}{number}", code), module().named[first_slot:])
    for header in headers(shared[0]):
        slots = [each.slot for each in leaves(header) if each.slot]
        fields.headers.append((header.state.slot, slots))  # type: ignore[union-attr, arg-type]


def _intrinsic(header: Struct, **given: Number) -> Code:
    """Put the chip's header before the frame. Its queue depths and delays are all 0."""
    return prepend([steady(kind, [given.get(name, 0)]) for name, kind in header.fields.items()])


def _enter_ingress(build: Build, parser: Block, header: Struct) -> Code:
    table = _port_metadata(build, parser)
    room, bits = build.chip.widths["PORT_METADATA_SIZE"], build.chip.port_metadata_bits

    def padded(fields: list[Value]) -> Code:
        return prepend([*fields, constant(Bits(room - sum(each.width for each in fields)), 0)])

    data = lookups.action_data([Bits(width) for width in table.actions[0].parameters.values()])
    again = FATE == Fate.RESUBMITTED
    return sequence(
        when(
            again,
            padded([steady(Bits(bits), RESUBMIT_DATA[: bits // WORD])]),
            otherwise=sequence(lookups.lookup(table, [[PORT]]), padded(data)),
        ),
        _intrinsic(
            header, resubmit_flag=again, ingress_port=PORT, ingress_mac_tstamp=NOW & ones(48)
        ),
    )


def _port_metadata(build: Build, parser: Block) -> Table:
    names = [p.name for p in parser.parameters if str(p.type) == "ingress_intrinsic_metadata_t"]
    key = KeyField(f"{names[0] if names else 'ig_intr_md'}.ingress_port", 9, "exact")
    kind: Type | None = build.port_metadata
    if isinstance(kind, Struct):
        widths = {name: each.width for name, each in kind.fields.items()}
    else:
        widths = {"f1": kind.width} if kind else {"$DEFAULT_FIELD": build.chip.port_metadata_bits}
    name, specs = f"{parser.scope.path}.{PORT_METADATA}", [ActionSpec(None, widths)]
    zeros = Row(0, (0,) * len(widths))
    table = Table(build.state, name, [key], specs, _PORTS, zeros, kind="PortMetadata")
    return build.shared(table, parser.node)


def _leave_ingress(gress: Gress) -> Code:
    """Decide the packet's fate. Unless it is lost or resubmitted, make its copies and digests."""
    fields = gress.metadata
    port, dropped = fields["ucast_egress_port"], fields["drop_ctl"].words[0] & copies.NO_UNICAST
    unusable = (port.written.words[0] == 0) | (port.words[0] % PORTS_PER_PIPE >= PORTS_IN_PIPE)
    fates = [
        (_LOST, Fate.PARSER_ERROR),
        (dropped, Fate.DROP_CTL_IN_INGRESS),
        (RESUBMIT & (FATE == Fate.RESUBMITTED), Fate.SECOND_RESUBMIT),
        (RESUBMIT, Fate.RESUBMITTED),
        (unusable, Fate.NO_EGRESS_PORT),
    ]
    groups = [fields["mcast_grp_a"], fields["mcast_grp_b"]]
    asked: list[Any] = [part for each in groups for part in (each, stored(BOOL, each.written))]
    request = [fields["drop_ctl"], *asked, *(fields[name] for name in Request._fields[1:])]
    wanted = asked[1].words[0] | asked[3].words[0] | fields["copy_to_cpu"].words[0]
    return sequence(
        first_of([(holds, FATE.set(fate)) for holds, fate in fates], FATE.set(Fate.SENT)),
        when(FATE == Fate.SENT, PORT.set(port.words[0])),
        BYPASS_EGRESS.set(fields["bypass_egress"].words[0]),
        when(
            (_LOST | RESUBMIT & (dropped ^ 1)) == 0,
            when(wanted, in_python(VOID, copies.multicast, *request).read),
            _mirroring(gress),
            *_chosen(DIGEST, gress.digests),
        ),
    )


def _enter_egress(gress: Gress, header: Struct) -> Code:
    given = {"egress_rid": RID, "egress_rid_first": RID_FIRST, "pkt_length": LENGTH & ones(16)}
    code = _intrinsic(header, egress_port=PORT, **given)
    if "mirror_io_select" not in gress.metadata:
        return code
    choice = gress.metadata["mirror_io_select"].words[0]
    may_clear = gress.mirrors and gress.chooses_mirrored_frame
    keep = module().callback(copies.keep_egress_frame, []) if may_clear else ""
    return sequence(keep, code, choice.set(1))  # The compiler sets it too.


def _leave_egress(gress: Gress) -> Code:
    dropped = gress.metadata["drop_ctl"].words[0] & copies.NO_UNICAST
    return sequence(when(dropped, FATE.set(Fate.DROP_CTL_IN_EGRESS)), _mirroring(gress))


def _mirroring(gress: Gress) -> Code:
    allowed = gress.metadata["drop_ctl"].words[0] & copies.NO_MIRROR == 0
    return when(allowed, *_chosen(MIRROR, gress.mirrors)) if gress.mirrors else ""


def _chosen(number: Number, calls: list[Code]) -> Iterator[Code]:
    return (when(number == at, code) for at, code in enumerate(calls, 1))

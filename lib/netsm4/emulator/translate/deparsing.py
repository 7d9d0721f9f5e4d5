"""What a deparser can emit: headers, and the externs Resubmit, Mirror and Digest."""

from collections.abc import Callable
from functools import partial
from typing import Any

from netsm4.emulator import copies
from netsm4.emulator.chips import PORTS_PER_PIPE
from netsm4.emulator.language.tokens import P4Fault
from netsm4.emulator.language.types import BOOL, PACKET_OUT, VOID, Bits
from netsm4.emulator.outcome import Digest
from netsm4.emulator.translate.hashes import fields_of
from netsm4.emulator.translate.operands import (
    Method,
    Record,
    Thing,
    Value,
    allocate,
    assignment,
    constant,
    describe,
    effect,
    headers,
    in_python,
    known,
    leaves,
)
from netsm4.emulator.translate.operators import joined
from netsm4.emulator.translate.packets import prepend, whole_bytes
from netsm4.emulator.translate.scope import Call
from netsm4.emulator.variables import MAX_HEADER_BYTES, PACKET, PORT, RESUBMIT_DATA
from netsm4.emulator.wasm.code import WORD, Code, local, pop, sequence, when

# What the deparser has asked for. The last two say by which of its calls, counted from 1.
RESUBMIT, MIRROR, DIGEST = map(local, ("resubmit", "mirror", "digest"))


def _emit(call: Call) -> Value:
    """Mark headers as emitted. They are laid out after the deparser has run, as on the chip."""
    call.only_in("deparser")
    (data,) = call.arguments("hdr")
    emitted = list(headers(data)) if isinstance(data, Record) else []
    if not isinstance(data, Record) or sum(h.type.width for h in emitted) != data.type.width:
        raise P4Fault(call.node, f"only headers can be emitted, not {describe(data)}")
    marks, gress = [], call.scope.build.gress
    for header in emitted:
        gress.emitted_bytes += whole_bytes(call, header.type)
        if gress.emitted_bytes > MAX_HEADER_BYTES:
            raise P4Fault(call.node, f"a deparser may emit at most {MAX_HEADER_BYTES:,} bytes")
        flag = allocate(BOOL)
        gress.emits.append(when(flag.words[0], prepend(list(leaves(header)))))
        marks.append(assignment(flag, header.state or constant(BOOL, 1), call.node))
    return effect(sequence(*marks))


WRITER = Thing(str(PACKET_OUT), {"emit": Method(_emit)})


def _if_chosen(call: Call, field: str, own_type: Value | None, mark: Code) -> Value:
    """Run `mark` for the packets whose `field` of the metadata is set, and is the extern's."""
    call.only_in("deparser")
    selector = call.scope.build.gress.metadata.get(field)
    if selector is None:
        raise P4Fault(call.node, f"only ingress can do this, by its {field}")
    chosen = selector.written.words[0]
    if own_type:
        chosen &= selector.words[0] == known(own_type, call.node)
    return effect(when(chosen, mark))


def _captured(call: Call, data: Any, kind: Any = None) -> tuple[list[Value], Code]:
    """Return storage for the data's fields, and the code that fills it. A list takes the type."""
    kind = kind or (call.types[0] if call.types else None)
    if data is not None and kind is not None and kind.width:
        copy = allocate(kind)
        return list(leaves(copy)), assignment(copy, data, call.node)
    pairs = [(allocate(each.type), each) for each in (fields_of(call, data) if data else ())]
    return [a for a, _ in pairs], sequence(*(assignment(a, b, call.node) for a, b in pairs))


def _extern(name: str, field: str, method: Callable[[Call], Code]) -> Callable[[Call], Thing]:
    def construct(call: Call) -> Thing:
        (own,) = call.arguments(field, optional=1)
        return Thing(name, {"emit": Method(lambda c: _if_chosen(c, field, own, method(c)))})

    return construct


def _resubmit(call: Call) -> Code:
    (data,) = call.arguments("hdr", optional=1)
    fields, capture = _captured(call, data)
    if data is not None:
        call.scope.build.resubmitted.add(call.types[0] if call.types else data.type)
    bits, most = sum(each.width for each in fields), call.scope.build.chip.port_metadata_bits
    if bits > most:
        raise P4Fault(call.node, f"a resubmit carries at most {most} bits")
    padded = joined([*fields, constant(Bits(most - bits), 0)])
    return sequence(capture, padded.read, pop(RESUBMIT_DATA[: most // WORD]), RESUBMIT.set(1))


def _mirror(call: Call) -> Code:
    session, data = call.arguments("session_id", "hdr", optional=1)
    build, (fields, capture) = call.scope.build, _captured(call, data)
    kept = allocate(Bits(build.chip.widths["MIRROR_ID_WIDTH"]))
    header, gress = joined(fields), build.gress
    size = whole_bytes(call, header.type)
    if size > MAX_HEADER_BYTES:
        raise P4Fault(call.node, f"a mirror's header may have at most {MAX_HEADER_BYTES:,} bytes")
    deparsed = gress.metadata.get("mirror_io_select") or constant(BOOL, gress.name == "egress")
    copy = in_python(VOID, partial(copies.mirror, gress.name, size), kept, deparsed, header)
    gress.mirrors.append(copy.read)
    return sequence(capture, assignment(kept, session, call.node), MIRROR.set(len(gress.mirrors)))


resubmit = _extern("Resubmit", "resubmit_type", _resubmit)
mirror = _extern("Mirror", "mirror_type", _mirror)


def digest(call: Call) -> Thing:
    (kind,), (own,) = call.type_arguments("T"), call.arguments("digest_type", optional=1)
    name, parts = call.instance_name(), call.flat_fields(kind, "Digest")
    call.scope.build.learn_filters[name] = parts

    def send(machine: Any, *values: int) -> None:
        fields = dict(zip(parts, values, strict=True))
        packet, pipe = machine.memory[PACKET], machine.memory[PORT] // PORTS_PER_PIPE
        machine.outcome.digests.append(Digest(packet, name, fields, pipe))

    def pack(call: Call) -> Value:
        fields, capture = _captured(call, call.arguments("data")[0], kind)
        digests = call.scope.build.gress.digests
        digests.append(in_python(VOID, send, *fields).read)
        mark = sequence(capture, DIGEST.set(len(digests)))
        return _if_chosen(call, "digest_type", own, mark)

    return Thing("Digest", {"pack": Method(pack)})

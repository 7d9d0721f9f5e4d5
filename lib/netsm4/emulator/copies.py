"""Make what a deparser asks for beside the packet itself: multicast and mirror copies.

Copies are rare, so the code calls these functions. Each copy waits here for its turn in egress.
"""

from typing import TYPE_CHECKING, NamedTuple

from netsm4.emulator.state.replication import Copy, Request
from netsm4.emulator.tracing import Recording
from netsm4.emulator.variables import (
    BYPASS_EGRESS,
    COPIES_WAITING,
    FATE,
    FCS_BYTES,
    FRAME,
    IN_FLIGHT,
    LENGTH,
    MAX_FRAME_BYTES,
    MIRROR_DEPTH,
    PORT,
    RECORD,
    RID,
    RID_FIRST,
    SIZE,
    TRACED,
    Fate,
)
from netsm4.errors import Netsm4Error

if TYPE_CHECKING:
    from netsm4.emulator.machine import Machine

NO_UNICAST, NO_COPY_TO_CPU, NO_MIRROR = 1, 2, 4  # the bits of drop_ctl
MAX_MIRROR_DEPTH = 64  # copies of copies, in one pass
MAX_COPIES = 1 << 17  # in flight


class Waiting(NamedTuple):
    """A copy on its way to egress."""

    copy: Copy
    record: bytes  # the packet's cells, without its frame
    frame: bytes  # as it is stored: backwards, and with the FCS
    length: int  # what egress is told, in pkt_length
    bypass_egress: int
    depth: int  # how many of its forebears egress has mirrored
    recording: Recording | None


def multicast(machine: "Machine", drop_ctl: int, *fields: int) -> None:
    """Copy the packet that ingress has deparsed to its groups, and to the CPU if it asks."""
    first, has_first, second, has_second, to_cpu, *others = fields
    groups = () if drop_ctl & NO_UNICAST else (first,) * has_first + (second,) * has_second
    request = Request(groups, to_cpu and not drop_ctl & NO_COPY_TO_CPU, *others)
    memory, made = machine.memory, machine.state.replication.copies(request)
    _wait(machine, made, machine.frame_in_hand(), memory[LENGTH], memory[BYPASS_EGRESS], "ingress")
    if made and memory[FATE] == Fate.NO_EGRESS_PORT:
        memory[FATE] = Fate.REPLICATED


def mirror(
    gress: str, header_bytes: int, machine: "Machine", session: int, deparsed: int, header: int
) -> None:
    """Copy the frame as the gress has `deparsed` it, or else as it got it, behind a header."""
    made, most = machine.state.replication.mirrored(session, gress)
    frame = machine.frame_in_hand() if deparsed else machine.frame_given(gress)
    frame += header.to_bytes(header_bytes, "little")
    if 0 < most < len(frame) - FCS_BYTES:
        frame = bytes(FCS_BYTES) + frame[-most:]
    if made and len(frame) > MAX_FRAME_BYTES + FCS_BYTES:
        raise Netsm4Error(f"a mirrored copy is longer than {MAX_FRAME_BYTES:,} B; set $max_pkt_len")
    _wait(machine, made, frame, len(frame), 0, gress)


def keep_egress_frame(machine: "Machine") -> None:
    """Keep the frame as egress gets it, which a mirror on Tofino 2 may ask for."""
    machine.egress_frame = machine.frame_in_hand()


def _wait(
    machine: "Machine", made: list[Copy], frame: bytes, length: int, bypass: int, gress: str
) -> None:
    memory = machine.memory
    record, depth = bytes(memory.bytes[RECORD:FRAME]), memory[MIRROR_DEPTH] + (gress == "egress")
    if made and depth > MAX_MIRROR_DEPTH:
        raise Netsm4Error("egress keeps mirroring its own copies; check the P4's mirror_type")
    for copy in made:
        recording = machine.tracer.for_copy(gress) if memory[TRACED] else None
        machine.copies.append(Waiting(copy, record, frame, length, bypass, depth, recording))
    memory[COPIES_WAITING] = len(machine.copies)
    if memory[IN_FLIGHT] + len(machine.copies) > MAX_COPIES + machine.admitted:
        raise Netsm4Error(
            f"over {MAX_COPIES:,} copies are in flight; check the multicast groups and mirror "
            "sessions that hold a loop port"
        )


def take_next(machine: "Machine") -> None:
    """Make the copy that has waited longest the packet in hand."""
    memory, waiting = machine.memory, machine.copies.popleft()
    memory.write(RECORD, waiting.record + waiting.frame)
    memory[SIZE], memory[FATE] = len(waiting.frame), Fate.SENT
    memory[PORT], memory[RID], memory[RID_FIRST] = waiting.copy
    memory[LENGTH], memory[BYPASS_EGRESS] = waiting.length, waiting.bypass_egress
    memory[MIRROR_DEPTH], memory[COPIES_WAITING] = waiting.depth, len(machine.copies)
    if waiting.recording:
        machine.tracer.recording = waiting.recording

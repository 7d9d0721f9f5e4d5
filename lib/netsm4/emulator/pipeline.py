"""Write the code that takes packets through the switch, one pass of one packet at a time.

docs/software-switch.md gives the same steps as pseudocode.
"""

from collections.abc import Sequence
from typing import Any

from netsm4.emulator import copies, tracing
from netsm4.emulator.chips import PORTS_PER_PIPE
from netsm4.emulator.state.port_counts import RECEIVED, SENT, counting
from netsm4.emulator.variables import (
    ARRIVAL,
    ARRIVAL_TIME,
    BUDGET,
    BYPASS_EGRESS,
    COPIES_WAITING,
    FATE,
    FCS_BYTES,
    FLOOR,
    FRAME,
    HEAD,
    IN_FLIGHT,
    LENGTH,
    LOOP_BYTES,
    LOOP_FRAME_BYTES,
    LOOPS,
    MAX_FRAME_BYTES,
    MAX_PASSES,
    MIN_FRAME_BYTES,
    MIRROR_DEPTH,
    NOW,
    OUTPUT_END,
    PACKET,
    PASSES,
    PORT,
    RECORD,
    RECORD_BYTES,
    RESUBMITS,
    RID,
    RID_FIRST,
    SIZE,
    TAIL,
    WIRE_OVERHEAD_BYTES,
    Fate,
)
from netsm4.emulator.wasm.code import (
    Cell,
    Code,
    Number,
    Word,
    choose,
    first_of,
    function,
    invoke,
    load,
    local,
    narrow,
    repeat_while,
    sequence,
    when,
)
from netsm4.emulator.wasm.memory import PAGE
from netsm4.emulator.wasm.module import MAIN, OUTPUT, QUEUE, module
from netsm4.errors import Netsm4Error

_SLACK_BYTES = 1 << 14  # of finished passes, which may stay in front of the queue


def define_run(pipelines: Sequence[int]) -> None:
    """Define the function `run`. `pipelines` has the number of the pipeline that each pipe runs."""
    module().functions["run"] = function(
        "run",
        repeat_while(
            (BUDGET > 0) & ((IN_FLIGHT > 0) | (ARRIVAL < FLOOR)),
            BUDGET.set(BUDGET - 1),
            when(IN_FLIGHT == 0, _admit()),
            _one_pass(pipelines),
            when(HEAD - FLOOR > TAIL - HEAD + _SLACK_BYTES, _close_up()),
        ),
    )


def _admit() -> Code:
    """Move the clock to the time of the next packet that waits, and put that packet in flight."""
    return sequence(
        _fetch(ARRIVAL),
        ARRIVAL.set(ARRIVAL + RECORD_BYTES + SIZE),
        NOW.set(_larger(NOW, ARRIVAL_TIME)),
        _enqueue(),
    )


def _one_pass(pipelines: Sequence[int]) -> Code:
    return sequence(
        _fetch(HEAD),
        when(PASSES > MAX_PASSES, module().callback(_still_looping, [])),
        when(SIZE > MAX_FRAME_BYTES + FCS_BYTES, module().callback(_too_long, [])),
        when(FATE != Fate.RESUBMITTED, counting(RECEIVED)),
        tracing.pass_begins(),
        LENGTH.set(SIZE),
        *(cell.set(0) for cell in (RID, RID_FIRST, MIRROR_DEPTH)),
        _gress("ingress", pipelines),
        when(FATE == Fate.RESUBMITTED, _resubmit()),
        HEAD.set(HEAD + RECORD_BYTES + load(HEAD, memory=QUEUE)),
        IN_FLIGHT.set(IN_FLIGHT - 1),
        "loop $copies",
        when((FATE == Fate.SENT) & (BYPASS_EGRESS == 0), _gress("egress", pipelines)),
        _deliver(),
        when(COPIES_WAITING, module().callback(copies.take_next, []), "br $copies"),
        "end",
    )


def _gress(name: str, pipelines: Sequence[int]) -> Code:
    cases = [
        (pipe == PORT // PORTS_PER_PIPE, invoke(f"{name}{number}"))
        for pipe, number in enumerate(pipelines)
        if number
    ]
    return first_of(cases, default=invoke(f"{name}0"))


def _resubmit() -> Code:
    """Restore the frame that ingress was given, which is still at the head of the queue."""
    return sequence(
        _copy(MAIN, FRAME, QUEUE, HEAD + RECORD_BYTES, LENGTH),
        SIZE.set(LENGTH),
        RESUBMITS.set(RESUBMITS + 1),
    )


def _deliver() -> Code:
    size = local("size")
    loop = sequence(
        size.set(_larger(SIZE, FCS_BYTES) - FCS_BYTES),
        PASSES.set(PASSES + 1),
        LOOP_FRAME_BYTES.set(_larger(LOOP_FRAME_BYTES, size)),
        LOOP_BYTES.set(LOOP_BYTES + _larger(size, MIN_FRAME_BYTES) + WIRE_OVERHEAD_BYTES),
    )
    return sequence(
        when(
            FATE == Fate.SENT,
            counting(SENT),
            when(load(PORT, LOOPS, size=1), FATE.set(Fate.LOOPED), loop),
        ),
        tracing.pass_ends(),
        first_of(
            [
                ((FATE == Fate.LOOPED) | (FATE == Fate.RESUBMITTED), _enqueue()),
                (FATE != Fate.REPLICATED, _append(OUTPUT, OUTPUT_END)),
            ]
        ),
    )


def _fetch(address: Cell) -> Code:
    """Make the queue's record at this address the packet in hand."""
    return _copy(MAIN, RECORD, QUEUE, address, RECORD_BYTES + load(address, memory=QUEUE))


def _enqueue() -> Code:
    return sequence(_append(QUEUE, TAIL), IN_FLIGHT.set(IN_FLIGHT + 1))


def _append(memory: str, end: Cell) -> Code:
    """Add the packet in hand to a memory, which grows if it must."""
    size, pages = local("size"), local("pages")
    held = Word(f"memory.size {memory} i64.extend_i32_u")
    grown = Word(f"{narrow(pages - held)} memory.grow {memory} i64.extend_i32_u")
    return sequence(
        size.set(RECORD_BYTES + SIZE),
        pages.set((end + size) // PAGE + 1),
        when(pages > held, when(grown > pages, module().callback(_full, []))),
        _copy(memory, end, MAIN, RECORD, size),
        end.set(end + size),
    )


def _close_up() -> Code:
    """Move the packets in flight to the front of the queue's memory."""
    return sequence(
        _copy(QUEUE, FLOOR, QUEUE, HEAD, TAIL - HEAD),
        TAIL.set(FLOOR + TAIL - HEAD),
        HEAD.set(FLOOR),
    )


def _copy(target: str, to: Number, source: str, start: Number, size: Number) -> Code:
    return f"{narrow(to)} {narrow(start)} {narrow(size)} memory.copy {target} {source}"


def _larger(a: Number, b: Number) -> Number:
    return choose(a > b, a, b)


def _still_looping(machine: Any) -> None:
    memory = machine.memory
    raise Netsm4Error(
        f"packet {memory[PACKET]} is still looping through port {memory[PORT]} after "
        f"{memory[MAX_PASSES]} passes; check the P4 and the entries that should send it out"
    )


def _too_long(machine: Any) -> None:
    raise Netsm4Error(
        f"packet {machine.memory[PACKET]} is longer than {MAX_FRAME_BYTES:,} B; if it grew in a "
        "loop, check that the parser extracts the headers that the deparser adds"
    )


def _full(machine: Any) -> None:
    raise Netsm4Error("the packets in flight have filled the switch's memory; send fewer at a time")

"""What each port's MAC has counted: frames by size, frames by kind of address, and octets."""

from netsm4.emulator.variables import (
    FCS_BYTES,
    FRAME,
    MIN_FRAME_BYTES,
    PORT,
    PORT_COUNTERS,
    PORT_COUNTS,
    SIZE,
)
from netsm4.emulator.wasm.code import Code, Number, choose, increase, load, local, ones, sequence
from netsm4.emulator.wasm.memory import Memory

RECEIVED, SENT = 0, 1
SIZES = (64, 65, 128, 256, 512, 1024, 1519, 2048, 4096, 8192, 9216)  # where each class begins
CASTS = ("Unicast", "Multicast", "Broadcast")
OCTETS = len(SIZES) + len(CASTS)  # the counter after those for the sizes and the casts


def _address(port: Number, direction: int) -> Number:
    return (port * 2 + direction) * (8 * PORT_COUNTERS) + PORT_COUNTS


def counting(direction: int) -> Code:
    """Return the code that counts the packet in hand at its port."""
    counters, size, destination = local("counters"), local("size"), local("destination")
    shortest = MIN_FRAME_BYTES + FCS_BYTES
    cast = (destination >> 40 & 1) + (destination == ones(48))
    return sequence(
        counters.set(_address(PORT, direction)),
        size.set(choose(shortest > SIZE, shortest, SIZE)),
        destination.set(load(SIZE, FRAME - 8) >> 16),
        increase(counters + 8 * sum(size >= start for start in SIZES[1:]), 1),
        increase(counters + 8 * cast, 1, offset=8 * len(SIZES)),
        increase(counters, size, offset=8 * OCTETS),
    )


def read_counts(memory: Memory, port: int, direction: int) -> list[int]:
    return [memory.number(_address(port, direction) + 8 * at, 8) for at in range(OCTETS + 1)]


def clear_counts(memory: Memory, port: int) -> None:
    memory.zero(_address(port, RECEIVED), 2 * 8 * PORT_COUNTERS)

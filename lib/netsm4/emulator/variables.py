"""What every switch keeps at the start of its main memory, whatever its program.

A frame is stored backwards, with its first byte at the highest address. A plain load then reads a
field in network order, and headers come and go at the top while the payload stays where it is.
Below each frame are four bytes for the FCS, which parsers can see. They arrive as zeros.
"""

from enum import IntEnum
from itertools import count

from netsm4.emulator.chips import PORT_NUMBERS
from netsm4.emulator.wasm.code import Cell

FCS_BYTES = 4
WIRE_OVERHEAD_BYTES = 24  # the FCS, the preamble and the gap
MIN_FRAME_BYTES = 60  # before the FCS; the MAC pads shorter frames
MAX_FRAME_BYTES = 1 << 18  # as in a capture
MAX_HEADER_BYTES = 1 << 18  # that one deparser can emit
RANDOM_BYTES = 4096  # that are drawn at a time
PORT_COUNTERS = 16  # for each port and direction


class Fate(IntEnum):
    """How a pass ends for a packet. From PARSER_ERROR on, the packet is dropped."""

    SENT = 0
    LOOPED = 1
    RESUBMITTED = 2
    REPLICATED = 3
    PARSER_ERROR = 4
    DROP_CTL_IN_INGRESS = 5
    SECOND_RESUBMIT = 6
    NO_EGRESS_PORT = 7
    DROP_CTL_IN_EGRESS = 8

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ").replace("drop ctl", "drop_ctl")


_addresses = count(0, 8)


def _cells(number: int) -> list[Cell]:
    return [Cell(next(_addresses)) for _ in range(number)]


NOW, RANDOM_LEFT = _cells(2)  # the clock in nanoseconds, and the unused bytes of RANDOM
BUDGET, MAX_PASSES = _cells(2)  # the passes left to this call, and the most for one packet

# The queue's memory holds the packets that wait for their time from ARRIVAL to FLOOR, and those in
# flight from HEAD to TAIL. The output's memory holds up to OUTPUT_END what has left or was dropped.
ARRIVAL, FLOOR, HEAD, TAIL, IN_FLIGHT, OUTPUT_END = _cells(6)

# What the traffic manager knows of the packet in hand. LENGTH is its SIZE as it entered ingress.
BYPASS_EGRESS, LENGTH, RID, RID_FIRST, MIRROR_DEPTH, COPIES_WAITING = _cells(6)

LOOPS = next(_addresses)  # a byte for each port, which is 1 if the port loops
PORT_COUNTS = LOOPS + PORT_NUMBERS
RANDOM = PORT_COUNTS + 2 * PORT_NUMBERS * PORT_COUNTERS * 8

# The packet in hand: these cells and then its frame. The queue and the output hold the same record.
RECORD = RANDOM + RANDOM_BYTES
_addresses = count(RECORD, 8)
SIZE, FATE, PACKET, PORT = _cells(4)  # SIZE counts the FCS.
PASSES, RESUBMITS, LOOP_FRAME_BYTES, LOOP_BYTES = _cells(4)  # as in a Departure
TRACED, ARRIVAL_TIME = _cells(2)
RESUBMIT_DATA = _cells(2)  # valid if FATE is RESUBMITTED
FRAME = next(_addresses)
RECORD_BYTES = FRAME - RECORD

END = FRAME + MAX_FRAME_BYTES + 4 * MAX_HEADER_BYTES  # Two deparsers and a mirror may add headers.

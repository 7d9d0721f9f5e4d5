"""The numbers that ESP's P4 and its entries share: steps, slots, and the names of keys."""

import struct
from enum import IntEnum

from netsm4.programs.common.site import Key
from netsm4.programs.common.wire import Mode

SLOT_BITS = 10
SLOTS = 1 << SLOT_BITS  # packets that one pipe can park at once
LINE_BITS = 6  # number the waiting lines of one direction on one loop port
FLOW_BITS = 12  # of the hash that picks a packet's association
WINDOW_RUNS = 64  # a replay window covers so many runs of 32 sequence numbers
LATER_PASSES_QUEUE = 1  # of a loop port; new packets take queue 0
ROW_BLOCKS = 8  # the blocks of 16 B that one pass parks or releases
LEASE_TICKS = 1024  # a slot that is not freed is taken back after so many ticks of 2^16 ns
HEADER_BLOCK = 2  # Ethernet and its tags take the two blocks before ESP's header
BEFORE_PAYLOAD = 16 * (HEADER_BLOCK + 1)
OVERHEAD = 20 + 16 + 16  # of the outer IPv4 header, ESP's header with the IV, and the ICV
CIPHERTEXTS = range(4, 1537, 4)  # their lengths: a peer may pad a little more than it must

# Each direction's registers have a place for this many security associations, and a key id's first
# association takes the place of its remainder. It is a prime, so evenly spaced ids never share one.
# Three epochs of each make 1,011 windows.
PLACES = 337
MOST_ASSOCIATIONS = 1 << LINE_BITS  # of one direction of one tunnel
SPI_SHIFT = 24  # An association's number is xored into the first byte of its key's SPI.

NEXT_HEADERS = {4: 4, 6: 41}  # by IP version
IP_HEADER_BYTES = {4: 20, 6: 40}
DUMMY_VERSION = 15  # stands for the IP version of a dummy packet

# In the order in which a packet meets them. CLAIM and PARK must differ in their last bit only.
Step = IntEnum(
    "Step",
    "CLAIM PARK PARK_TAIL PARK_END HEADER START AAD BLOCK LAST_BLOCK ICV "
    "READ_SEQUENCE SEQUENCE READ_LENGTH LENGTH FIND_END WAIT "
    "RELEASE_TAIL RELEASE_NEXT CUT_TAIL RELEASE_PART RELEASE_ROW LEAVE DROP",
    start=2,
)


def tunnel(key_id: int) -> int:
    """Return the short number by which the P4 knows a key id."""
    return key_id % PLACES


def key_match(key: Key, mode: Mode, passes: int) -> dict[str, int]:
    """Build the key of a row in a table of round keys."""
    return {
        "hdr.enc.mode": int(mode),
        "hdr.enc.tunnel": tunnel(key.switch_id),
        "hdr.enc.epoch": key.epoch,
        "hdr.enc.pass": passes,
    }


def padded(size: int) -> int:
    """Count the bytes that ESP encrypts for an IP packet: it, the padding and the trailer."""
    return (size + 5) // 4 * 4


def words(prefix: str, block: bytes) -> dict[str, int]:
    """Split a block, filled up with zeros, into four words of action data."""
    values = struct.unpack(">4I", block.ljust(16, b"\0"))
    return {f"{prefix}{n}": value for n, value in enumerate(values)}

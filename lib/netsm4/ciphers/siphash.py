"""The key schedules of HalfSipHash and of SipID's variant of it: a key gives the first state."""

import struct

State = tuple[int, int, int, int]


def halfsiphash_state(secret: bytes) -> State:
    """Compute the first state, v0 to v3, of the reference, whose key is little-endian."""
    k0, k1 = struct.unpack("<2I", secret)
    return k0, k1, k0 ^ 0x6C796765, k1 ^ 0x74656462


def sipid_state(secret: bytes) -> State:
    """Compute the first state, v0 to v3, as in SipID's Table 2, whose key is big-endian."""
    k0, k1 = struct.unpack(">2I", secret)
    return k0 ^ 0x70736575, k1 ^ 0x6E646F6D, k0 ^ 0x6E657261, k1 ^ 0x79746573

"""ChaCha (RFC 8439): the layout of its state, and the part of round 1 that the key alone decides.

There is no `encrypt` here. The rounds are in the P4, and only a switch runs them.
"""

import struct

from netsm4.ciphers.sm4 import rotl

KEY_BYTES = 32
NONCE_BYTES = 12
BLOCK_BYTES = 64

# The state's words that each quarter round calls a, b, c and d.
COLUMNS = ((0, 4, 8, 12), (1, 5, 9, 13), (2, 6, 10, 14), (3, 7, 11, 15))
DIAGONALS = ((0, 5, 10, 15), (1, 6, 11, 12), (2, 7, 8, 13), (3, 4, 9, 14))


def words(data: bytes) -> tuple[int, ...]:
    """Read bytes as little-endian words, as ChaCha does."""
    return struct.unpack(f"<{len(data) // 4}I", data)


SIGMA = words(b"expand 32-byte k")


def halves_swapped(word: int) -> int:
    """Exchange the halves of a word, which is step 3 of a quarter round."""
    return rotl(word, 16)


def first_sums(key: bytes) -> list[int]:
    """Compute each column's `a` after the first step, which adds a key word to a constant."""
    return [(sigma + k) & 0xFFFFFFFF for sigma, k in zip(SIGMA, words(key[:16]), strict=True)]

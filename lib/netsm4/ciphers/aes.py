"""AES (FIPS-197) as P4-AES needs it: the key schedule, and T-tables with the key folded in.

A word is one column of the state, with row 0 in its highest byte.
"""

from netsm4.errors import Netsm4Error

ROUNDS = {16: 10, 24: 12, 32: 14}  # by the key's length in bytes


def xtime(a: int) -> int:
    """Multiply a by x in GF(2^8), modulo x^8 + x^4 + x^3 + x + 1."""
    return a << 1 ^ (0x11B if a & 0x80 else 0)


def _sbox() -> bytes:
    powers = [1]  # of x + 1, which generates every element but 0
    for _ in range(254):
        powers.append(powers[-1] ^ xtime(powers[-1]))
    inverse = {0: 0} | {a: powers[-n] for n, a in enumerate(powers)}

    def affine(b: int) -> int:
        spread = b ^ b << 1 ^ b << 2 ^ b << 3 ^ b << 4
        return (spread ^ spread >> 8 ^ 0x63) & 0xFF

    return bytes(affine(inverse[a]) for a in range(256))


SBOX = _sbox()


def _t_table(row: int) -> tuple[int, ...]:
    """Tabulate what a byte in `row` adds to its column through SubBytes and MixColumns."""
    columns = (bytes([xtime(s), s, s, xtime(s) ^ s]) for s in SBOX)
    return tuple(int.from_bytes(column[-row:] + column[:-row], "big") for column in columns)


T = tuple(_t_table(row) for row in range(4))


def round_keys(secret: bytes) -> list[bytes]:
    """Expand a key into 16 bytes for each round, and 16 more for the closing AddRoundKey."""
    if len(secret) not in ROUNDS:
        raise Netsm4Error(f"an AES key has 16, 24 or 32 bytes, not {len(secret)}")
    size, expanded, rcon = len(secret), secret, 1
    total = 16 * (ROUNDS[size] + 1)
    for at in range(size, total, 4):
        word = expanded[-4:]
        if at % size == 0:
            word = (word[1:] + word[:1]).translate(SBOX)
            word, rcon = bytes([word[0] ^ rcon]) + word[1:], xtime(rcon)
        elif size == 32 and at % size == 16:
            word = word.translate(SBOX)
        expanded += bytes(a ^ b for a, b in zip(word, expanded[-size:], strict=False))
    return [expanded[at : at + 16] for at in range(0, total, 16)]


def scrambled_table(keys: list[bytes], number: int, column: int, row: int) -> list[int]:
    """Make the table for one byte of the state in round `number`, counted from 0.

    Entry `a` is what that byte, if it is `a`, adds to column `(column - row) % 4` of the next
    state. The last round has no MixColumns, and takes the closing round key into its outputs.
    """
    k = keys[number][4 * column + row]
    if number < len(keys) - 2:
        return [T[row][a ^ k] for a in range(256)]
    closing = keys[-1][4 * ((column - row) % 4) + row]
    return [(SBOX[a ^ k] ^ closing) << (24 - 8 * row) for a in range(256)]

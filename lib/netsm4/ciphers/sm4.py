"""SM4 (GB/T 32907) from its definitions: the S-box, the key schedule and the T-tables.

There is no `encrypt` here. The rounds are in the P4, and only a switch runs them.
"""

import struct

FK = (0xA3B1BAC6, 0x56AA3350, 0x677D9197, 0xB27022DC)
CK = tuple(int.from_bytes(bytes(7 * (4 * i + j) % 256 for j in range(4))) for i in range(32))
ROUNDS = 32

_MODULUS = 0x1F5  # x^8 + x^7 + x^6 + x^5 + x^4 + x^2 + 1


def rotl(x: int, n: int, width: int = 32) -> int:
    """Rotate left."""
    return (x << n | x >> (width - n)) & ((1 << width) - 1)


def _inverses() -> dict[int, int]:
    """List each byte's inverse in GF(2^8), where x generates the field and 0 maps to 0."""
    powers = [1]
    while len(powers) < 255:
        doubled = powers[-1] << 1
        powers.append(doubled ^ _MODULUS if doubled & 0x100 else doubled)
    return {0: 0} | {power: powers[-n] for n, power in enumerate(powers)}


def _affine(x: int) -> int:
    return x ^ rotl(x, 1, 8) ^ rotl(x, 3, 8) ^ rotl(x, 6, 8) ^ rotl(x, 7, 8) ^ 0xD3


_INVERSE = _inverses()
SBOX = tuple(_affine(_INVERSE[_affine(x)]) for x in range(256))


def tau(a: int) -> int:
    """Apply the S-box to each byte of a word."""
    return int.from_bytes(bytes(SBOX[byte] for byte in a.to_bytes(4)))


def L(b: int) -> int:
    """Apply the round's linear map to a word."""
    return b ^ rotl(b, 2) ^ rotl(b, 10) ^ rotl(b, 18) ^ rotl(b, 24)


def T(a: int) -> int:
    """Apply the S-box and then the linear map, as a round does."""
    return L(tau(a))


def byte_shift(j: int) -> int:
    """Return how many bits to the left byte j of a word lies. Byte 0 is the highest."""
    return 24 - 8 * j


# T(a) is the xor of T_TABLES[j][byte j of a].
T_TABLES = tuple(tuple(L(SBOX[v] << byte_shift(j)) for v in range(256)) for j in range(4))

# The three-stage round's tables: the four lookups xor to T(a) ^ a.
F_TABLES = tuple(tuple(T_TABLES[j][v] ^ v << byte_shift(j) for v in range(256)) for j in range(4))


def round_keys(key: bytes, *, decrypt: bool = False) -> list[int]:
    """Derive the 32 round keys of a 16-byte key, in the order of their use."""
    k = [word ^ fk for word, fk in zip(struct.unpack(">4I", key), FK, strict=True)]
    for ck in CK:
        k.append(k[-4] ^ _key_T(k[-3] ^ k[-2] ^ k[-1] ^ ck))
    return k[:3:-1] if decrypt else k[4:]


def key_from(first_round_keys: list[int]) -> bytes:
    """Run the key schedule backward, from the first four round keys to the key."""
    k = list(first_round_keys)
    for ck in CK[3::-1]:
        k = [k[3] ^ _key_T(k[0] ^ k[1] ^ k[2] ^ ck), *k[:3]]
    return struct.pack(">4I", *(word ^ fk for word, fk in zip(k, FK, strict=True)))


def _key_T(a: int) -> int:
    b = tau(a)
    return b ^ rotl(b, 13) ^ rotl(b, 23)


def folded_keys(rk: list[int]) -> list[int]:
    """Derive the three-stage round's keys, rk_i ^ ... ^ rk_i+3, where rk_32 to rk_34 are 0."""
    padded = [*rk, 0, 0, 0]
    return [padded[i] ^ padded[i + 1] ^ padded[i + 2] ^ padded[i + 3] for i in range(ROUNDS)]

"""The derived tables against the standard's worked example and against pysm4."""

import struct

import pysm4
from hypothesis import given
from hypothesis import strategies as st

from netsm4.ciphers import sm4

WORDS = st.integers(0, 2**32 - 1)


def look_up(tables, a):
    t0, t1, t2, t3 = (table[byte] for table, byte in zip(tables, a.to_bytes(4), strict=True))
    return t0 ^ t1 ^ t2 ^ t3


def test_round_keys_are_those_of_the_standards_first_example():
    rk = sm4.round_keys(bytes.fromhex("0123456789abcdeffedcba9876543210"))
    assert (rk[0], rk[31]) == (0xF12186F9, 0x9124A012)


@given(WORDS)
def test_four_lookups_make_the_mixed_substitution(a):
    assert look_up(sm4.T_TABLES, a) == sm4.T(a)
    assert look_up(sm4.F_TABLES, a) == sm4.T(a) ^ a


@given(st.binary(min_size=16, max_size=16), st.binary(min_size=16, max_size=16), st.booleans())
def test_rounds_made_of_the_tables_equal_pysm4(key, block, decrypt):
    x = list(struct.unpack(">4I", block))
    for rk in sm4.round_keys(key, decrypt=decrypt):
        x.append(x[-4] ^ look_up(sm4.T_TABLES, x[-3] ^ x[-2] ^ x[-1] ^ rk))
    reference = pysm4.decrypt if decrypt else pysm4.encrypt
    expected = reference(int.from_bytes(block), int.from_bytes(key))
    assert struct.pack(">4I", *x[:-5:-1]) == expected.to_bytes(16)

"""The ciphertext comes from the P4 text and its entries, and from nothing else."""

import random
from dataclasses import replace

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from netsm4.emulator.switch import Switch
from netsm4.packets.frames import udp_frame
from netsm4.programs import get_program
from netsm4.programs.common.entries import loading_entries
from netsm4.programs.common.wire import Mode

KEY = bytes(range(16))
PROGRAM = get_program("sm4-4x1")
MESSAGES = [random.Random(n).randbytes(64 * (1 + n % 2)) for n in range(20)]
OPENSSL = [Cipher(algorithms.SM4(KEY), modes.ECB()).encryptor().update(each) for each in MESSAGES]


@pytest.fixture(scope="module")
def entries():
    return loading_entries(PROGRAM, KEY)


def ciphertexts(source, entries):
    switch = Switch(source)
    for entry in entries:
        switch.add(entry)
    left = sorted(switch.send(0, map(udp_frame, MESSAGES)).departures)
    assert len(left) == len(MESSAGES)
    return [PROGRAM.output(each.frame, Mode.ENCRYPT) for each in left]


def test_unedited_program_equals_openssl(entries):
    assert ciphertexts(PROGRAM.p4(), entries) == OPENSSL


def test_changed_operator_changes_every_ciphertext(entries):
    edited = PROGRAM.p4().replace(" ^ rk;", " + rk;")
    assert not set(ciphertexts(edited, entries)) & set(OPENSSL)


def test_changed_round_key_changes_every_ciphertext(entries):
    at = next(n for n, entry in enumerate(entries) if "rk" in entry.data)
    flipped = replace(entries[at], data={"rk": entries[at].data["rk"] ^ 1})
    edited = [*entries[:at], flipped, *entries[at + 1 :]]
    assert not set(ciphertexts(PROGRAM.p4(), edited)) & set(OPENSSL)

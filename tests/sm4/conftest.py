"""References and running switches for the SM4 tests."""

import random
import re

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from netsm4.programs import get_program
from netsm4.programs.common.site import Key
from netsm4.testbed.software import SoftwareSwitch


@pytest.fixture(scope="session")
def openssl():
    def encrypt(key, data, counter_block=None):
        mode = modes.ECB() if counter_block is None else modes.CTR(counter_block)
        return Cipher(algorithms.SM4(key), mode).encryptor().update(data)

    return encrypt


@pytest.fixture(scope="session")
def vectors(samples):
    def read(mode):
        text = (samples / "vectors" / f"draft-ribose-cfrg-sm4-10-{mode}.txt").read_text()
        cases = [
            {name: bytes.fromhex(value) for name, value in re.findall(r"(\w+) = (\w{32,})", case)}
            for case in text.split("COUNT")[1:]
        ]
        assert cases
        return cases

    return read


@pytest.fixture(scope="module")
def ctr():
    key = Key(random.Random(7).randbytes(16))
    with SoftwareSwitch(get_program("sm4-ctr"), [key]) as switch:
        switch.key = key
        yield switch

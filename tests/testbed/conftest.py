"""Fixtures for the testbed's tests. Loading a switch is the slow part, so they are shared."""

import os

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from netsm4.files import TESTBEDS
from netsm4.packets.captures import Packet, read_capture, write_capture
from netsm4.testbed.keyring import VARIABLE, make_keys, read_keys
from netsm4.testbed.lab import Lab
from netsm4.testbed.testbed_file import read_testbed


@pytest.fixture(autouse=True)
def no_keys_in_the_environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith(VARIABLE[:-1])]:
        monkeypatch.delenv(name)


@pytest.fixture
def edited(tmp_path):
    """Copy a shipped testbed file, replacing the first place of each old text with the new."""

    def copy(name, *changes):
        text = (TESTBEDS / f"{name}.toml").read_text(encoding="utf-8")
        for old, new in changes:
            assert old in text
            text = text.replace(old, new, 1)
        path = tmp_path / "my lab.toml"
        path.write_text(text, encoding="utf-8")
        return path

    return copy


@pytest.fixture(scope="session")
def openssl():
    """SM4 by OpenSSL: CTR from a counter block, or ECB without one."""

    def encrypt(secret, data, counter_block=None):
        mode = modes.CTR(counter_block) if counter_block else modes.ECB()
        return Cipher(algorithms.SM4(secret), mode).encryptor().update(data)

    return encrypt


@pytest.fixture(scope="session")
def packets_of():
    def read(path):
        with read_capture(path) as capture:
            return list(capture)

    return read


@pytest.fixture
def capture_of(tmp_path):
    """Write frames to a capture, a microsecond apart."""

    def save(frames):
        with write_capture(tmp_path / "in.pcap") as write:
            for n, frame in enumerate(frames):
                write(Packet(frame, 10**18 + 1000 * n))
        return tmp_path / "in.pcap"

    return save


@pytest.fixture(scope="session")
def two_switches(tmp_path_factory):
    key_file = tmp_path_factory.mktemp("keys") / "lab.keys"
    testbed = read_testbed(TESTBEDS / "two-switches.toml", key_file).in_software()
    make_keys(testbed)
    with Lab(testbed) as lab:
        lab.load(read_keys(testbed))
        yield lab


@pytest.fixture
def lab(two_switches):
    """testbeds/two-switches.toml, loaded, with nothing on its wires."""
    for name in two_switches.clients:
        two_switches.wire(name).collect()
    two_switches.network.tap()
    return two_switches

"""An independent ESP peer: scapy's IPsec, with SM4-CCM put together from OpenSSL's SM4."""

import hmac

import pytest
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from scapy.layers import ipsec
from scapy.layers.inet import IP
from scapy.layers.inet6 import IPv6

from netsm4 import Key, SoftwareSwitch, get_program

SECRET = bytes(range(1, 20))


class Sm4Ccm:
    """RFC 3610, with the interface of cryptography's AESCCM and a tag of 16 bytes."""

    def __init__(self, key):
        self._sm4 = algorithms.SM4(key)

    def _run(self, mode, data):
        return Cipher(self._sm4, mode).encryptor().update(data)

    def _keystream(self, nonce, data):
        """The first block of `data` meets counter block 0."""
        return self._run(modes.CTR((bytes([14 - len(nonce)]) + nonce).ljust(16, b"\0")), data)

    def _mac(self, nonce, data, associated):
        size = 15 - len(nonce)
        first = bytes([0x78 + size - 1]) + nonce + len(data).to_bytes(size)
        parts = [first, len(associated).to_bytes(2) + associated, data]
        blocks = b"".join(part + bytes(-len(part) % 16) for part in parts)
        return self._run(modes.CBC(bytes(16)), blocks)[-16:]

    def encrypt(self, nonce, data, associated):
        sealed = self._keystream(nonce, self._mac(nonce, data, associated) + data)
        return sealed[16:] + sealed[:16]

    def decrypt(self, nonce, data, associated):
        opened = self._keystream(nonce, data[-16:] + data[:-16])
        if not hmac.compare_digest(opened[:16], self._mac(nonce, opened[16:], associated)):
            raise InvalidTag
        return opened[16:]


ALGORITHM = ipsec.CRYPT_ALGOS["SM4-CCM"] = ipsec.CryptAlgo(
    "SM4-CCM",
    cipher=Sm4Ccm,
    mode=None,
    block_size=1,
    iv_size=8,
    key_size=(16,),
    salt_size=3,
    icv_size=16,
    format_mode_iv=lambda sa, iv, **_: sa.crypt_salt + iv,
)
ALGORITHM.is_aead = ALGORITHM.ciphers_aead_api = True


class Peer:
    """One security association, on IP packets as bytes."""

    def __init__(self, secret=SECRET, spi=256):
        outer = IP(src="192.0.2.2", dst="192.0.2.1")
        self.sa = ipsec.SecurityAssociation(
            ipsec.ESP, spi=spi, crypt_algo="SM4-CCM", crypt_key=secret, tunnel_header=outer
        )
        self.newest, self._seen = 0, {0}

    def seal(self, packet, sequence=None, iv=None):
        inner = (IPv6 if packet[0] >> 4 == 6 else IP)(packet)
        return bytes(self.sa.encrypt(inner, seq_num=sequence, iv=iv))

    def seal_raw(self, plaintext, sequence):
        """Authenticate any bytes, whether or not they are a packet, its padding and a trailer."""
        header, iv = self.sa.spi.to_bytes(4) + sequence.to_bytes(4), sequence.to_bytes(8)
        sealed = Sm4Ccm(self.sa.crypt_key).encrypt(self.sa.crypt_salt + iv, plaintext, header)
        return bytes(IP(src="192.0.2.2", dst="192.0.2.1", proto=50) / (header + iv + sealed))

    def open(self, packet):
        return bytes(self.sa.decrypt(IP(packet)))

    def receive(self, packet):
        """Open a packet, unless RFC 4303's usual window of 64 refuses it."""
        number = int.from_bytes(packet[24:28])
        if number in self._seen or number <= self.newest - 64:
            return None
        opened = self.open(packet)
        self._seen.add(number)
        self.newest = max(self.newest, number)
        return opened


@pytest.fixture
def sm4_ccm():
    return Sm4Ccm


@pytest.fixture
def peers():
    return Peer


@pytest.fixture
def peer():
    return Peer()


@pytest.fixture(scope="session")
def secret():
    return SECRET


@pytest.fixture
def switch():
    with SoftwareSwitch(get_program("sm4-esp"), [Key(SECRET)]) as running:
        yield running

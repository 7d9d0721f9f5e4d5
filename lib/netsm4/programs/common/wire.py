"""The constants of docs/wire-format.md. The P4 templates and the entries both take them here."""

from enum import IntEnum

VERSION = 0xE1  # the first byte after the UDP header of a link frame: 0xE0 + the format's number
LINK_HEADER_BYTES = 4
SWITCH_IDS = range(1, 1 << 14)
OWN_SUITES = range(128, 256)  # for other people's programs; `Suite` has ours
EPOCHS = (1, 2, 3)  # 0 means that the sender has no key in use


class Role(IntEnum):
    """What a port is for."""

    UNUSED = 0
    HOST = 1
    LINK = 2
    LOOP = 3


class Mode(IntEnum):
    ENCRYPT = 0
    DECRYPT = 1


class Verdict(IntEnum):
    """What the policy table says of a packet from outside."""

    NONE = 0
    CLEAR = 1
    ENCRYPT = 2
    DECRYPT = 3
    REFUSE = 4


class Next(IntEnum):
    """Where a packet goes after this pass."""

    LOOP = 0
    ROUTE = 1
    DELIVER = 2  # decrypted: only routes to host ports apply


class Suite(IntEnum):
    """The second byte of the link header: which cipher and mode made the payload."""

    SM4_ECB = 1
    SM4_CTR = 2
    AES_ECB = 3
    CHACHA20 = 4
    CHACHA_PRIMITIVES = 5
    SIPID = 6
    HALFSIPHASH = 7


class Drop(IntEnum):
    """Why a packet was dropped: the index into every counter named `drops`."""

    NO_POLICY = 1
    NO_ROUTE = 2
    NO_KEY = 3
    UNKNOWN_PROTOCOL = 4
    FRAGMENT = 5
    IP_OPTIONS = 6
    LENGTH_MISMATCH = 7
    TOO_SHORT = 8
    TOO_LONG = 9
    NOT_WHOLE_BLOCKS = 10
    NOT_ENCRYPTED = 11
    WRONG_PEER = 12
    NO_NONCE = 13
    AUTH_FAILED = 14
    NO_SLOT = 15
    SLOT_LOST = 16
    REPLAYED = 17
    WRONG_ADDRESS = 18
    CONGESTED = 19
    DUMMY = 20  # no error: its sender made it to be discarded

    @property
    def reason(self) -> str:
        """Return the name under which commands report this drop."""
        return self.name.lower()


UDP_DROPS = [drop for drop in Drop if drop <= Drop.AUTH_FAILED]  # the rest are ESP's alone

"""Counter blocks and the cutting of payloads; answers p4src/common/stream.p4.j2."""

import struct
from abc import abstractmethod
from dataclasses import dataclass

from netsm4.bfrt.entries import Entry, Fresh, Range
from netsm4.errors import Netsm4Error
from netsm4.programs.common import schedule
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key, Site
from netsm4.programs.common.wire import LINK_HEADER_BYTES, Mode

_GROUP = 64
_IN_FRONT, _EMPTY = 0x40, 0x80  # flags in the plan's `take`
_PIPES = range(4)
_COUNTERS = "Ingress.counter_block"


def _last_group(size: int) -> int:
    return max(size - 1, 0) // _GROUP


def _cut(size: int, data_pos: int) -> dict[str, int]:
    """The plan for one group. Its turn comes when the groups after it have gone to the front."""
    take = min(size - _GROUP * data_pos, _GROUP)
    if take <= 0:
        return {"take": _EMPTY | _IN_FRONT, "skip": 0}
    if take == size:
        return {"take": (take - 1) | _IN_FRONT, "skip": 0}
    return {"take": take - 1, "skip": size - take - 1}


def _counter_entries(
    first: str, words: dict[str, int | Fresh], last: str, word: dict[str, int | Fresh]
) -> list[Entry]:
    return [
        Entry(f"{_COUNTERS}.{table}", {"ingress_pipe": pipe}, f"{_COUNTERS}.{action}", data)
        for table, action, data in (("last_word", last, word), ("salt", first, words))
        for pipe in _PIPES
    ]


@dataclass(frozen=True, kw_only=True)
class StreamProgram(Program):
    """A block cipher in counter mode, making 64 bytes of keystream at a time."""

    payload_sizes: range = range(321)
    vlan: bool = True
    ipv6: bool = True
    rounds: int
    turn_round: int  # ENC's `round` on a group's second pass

    nonce_bytes = 16
    keeps_order = True
    loop_growth = 4 + 4 + _GROUP + nonce_bytes  # ENC, the plan, the state and the counter block

    @property
    def groups(self) -> int:
        return _last_group(self.payload_sizes[-1]) + 1

    @abstractmethod
    def table_entries(self) -> list[Entry]:
        """The cipher's lookup tables."""

    def fixed_entries(self, site: Site) -> list[Entry]:
        """In ordered mode each packet starts at the last group, and idles through what it lacks."""

        def start(size: int) -> int:
            return self.groups - 1 if site.ordered else _last_group(size)

        spans = [
            Range(_GROUP * g + 1 if g else 0, min(_GROUP * (g + 1), self.payload_sizes[-1]))
            for g in range(self.groups)
        ]
        plans = [
            Entry(
                "Ingress.plan",
                {
                    "hdr.udp.length": schedule.UDP_BYTES + added + size,
                    "hdr.enc.mode": int(mode),
                    "hdr.enc.data_pos": data_pos,
                },
                "Ingress.cut_as",
                _cut(size, data_pos),
            )
            for mode, added in (
                (Mode.ENCRYPT, 0),
                (Mode.DECRYPT, LINK_HEADER_BYTES + self.nonce_bytes),
            )
            for size in self.payload_sizes
            for data_pos in range(start(size) + 1)
        ]
        return [
            *self.table_entries(),
            *plans,
            *schedule.leave_entries(0, self.rounds),
            *schedule.size_entries(self, [(span, start(span.high)) for span in spans]),
            *_counter_entries("salted", {"salt0": Fresh(32), "salt1": Fresh(32)}, "counted", {}),
        ]

    def nonce_entries(self, nonce: bytes, counter: int = 0) -> list[Entry]:
        self._check_nonce(nonce, counter)
        x0, x1, x2, x3 = struct.unpack(">4I", nonce)
        return _counter_entries(
            "test_words", {"x0": x0, "x1": x1, "x2": x2}, "test_word", {"x3": x3}
        )

    def link_payload(self, data: bytes, key: Key, nonce: bytes | None, counter: int = 0) -> bytes:
        if nonce is None:
            raise Netsm4Error(f"to decrypt with {self.name}, give the first counter block: --nonce")
        self._check_nonce(nonce, counter)
        return super().link_payload(data, key, nonce)

    def check_message(
        self, size: int, nonce: bytes | None = None, mode: Mode = Mode.ENCRYPT
    ) -> None:
        super().check_message(size, nonce, mode)
        if nonce is None:
            return
        self._check_nonce(nonce, 0)
        if int.from_bytes(nonce[-4:]) + max(size - 1, 0) // 16 >= 1 << 32:
            raise Netsm4Error(
                f"the counter block {nonce.hex()} would carry out of its last four bytes within "
                f"{size} bytes, and the switch adds only there; choose a lower one"
            )

    def _check_nonce(self, nonce: bytes, counter: int) -> None:
        if len(nonce) != self.nonce_bytes:
            raise Netsm4Error(
                f"{self.name} takes a counter block of {self.nonce_bytes} bytes, not {len(nonce)}"
            )
        if counter:
            raise Netsm4Error(f"{self.name} has its counter inside --nonce; leave out --counter")

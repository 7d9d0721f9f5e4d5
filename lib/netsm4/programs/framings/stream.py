"""A block cipher in counter mode, on a UDP payload of any length, 64 bytes at a time."""

import struct
from dataclasses import dataclass
from typing import cast

from netsm4.bfrt.entries import Entry, Fresh, Range
from netsm4.errors import Netsm4Error
from netsm4.programs.common.cipher import BlockCipher
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Site
from netsm4.programs.common.wire import LINK_HEADER_BYTES, Mode
from netsm4.programs.framings import schedule
from netsm4.programs.framings.udp import UdpFraming
from netsm4.targets import PIPES

_GROUP = 64
_IN_FRONT, _EMPTY = 0x40, 0x80  # flags in the plan's `take`
_COUNTERS = "Ingress.counter_block"
_LARGEST = 256 + _GROUP  # The plan has 8 bits for how many other bytes to skip.


def _last_group(size: int) -> int:
    return max(size - 1, 0) // _GROUP


def _cut(size: int, data_pos: int) -> dict[str, int]:
    """Plan how to cut one group out, once the groups after it have moved to the front."""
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
        for pipe in range(PIPES)
    ]


@dataclass(frozen=True, kw_only=True)
class Stream(UdpFraming):
    template = "framings/stream.p4.j2"
    takes = BlockCipher
    shares_pipe = True
    forward_only = keeps_order = vlan = ipv6 = True
    nonce_bytes = 16
    nonce_name = "counter block"
    loop_growth = 4 + 4 + _GROUP + nonce_bytes  # ENC, the plan, the state and the counter block

    def check(self, program: Program) -> None:
        super().check(program)
        cipher = cast(BlockCipher, program.cipher)
        schedule.check_passes(program.name, cipher)
        if 16 * cipher.blocks != _GROUP or cipher.closing_slot.gress == "Ingress":
            raise Netsm4Error(
                f"{program.name}: Stream takes a cipher with blocks=4 and its last round in egress"
            )
        if program.payload_sizes[-1] > _LARGEST:
            raise Netsm4Error(
                f"{program.name}: Stream takes at most {_LARGEST} bytes; "
                f"give payload_sizes=range({_LARGEST + 1})"
            )

    def groups(self, program: Program) -> int:
        return _last_group(program.payload_sizes[-1]) + 1

    def fixed_entries(self, program: Program, site: Site) -> list[Entry]:
        """Make the schedule. In ordered mode, a packet idles through the groups that it lacks."""
        groups = self.groups(program)

        def start(size: int) -> int:
            return groups - 1 if site.ordered else _last_group(size)

        spans = [
            Range(_GROUP * g + 1 if g else 0, min(_GROUP * (g + 1), program.payload_sizes[-1]))
            for g in range(groups)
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
            for size in program.payload_sizes
            for data_pos in range(start(size) + 1)
        ]
        return [
            *program.cipher.table_entries(program),
            *plans,
            *schedule.leave_entries(0, cast(BlockCipher, program.cipher).rounds),
            *schedule.size_entries(program, [(span, start(span.high)) for span in spans]),
            *_counter_entries("salted", {"salt0": Fresh(32), "salt1": Fresh(32)}, "counted", {}),
        ]

    def nonce_entries(self, program: Program, nonce: bytes, counter: int) -> list[Entry]:
        self.check_nonce(program, nonce)
        if counter:
            raise Netsm4Error(
                f"{program.name} takes no separate counter, because its nonce is the whole first "
                "counter block"
            )
        x0, x1, x2, x3 = struct.unpack(">4I", nonce)
        return _counter_entries(
            "test_words", {"x0": x0, "x1": x1, "x2": x2}, "test_word", {"x3": x3}
        )

    def check_message(self, program: Program, size: int, nonce: bytes | None, mode: Mode) -> None:
        super().check_message(program, size, nonce, mode)
        if nonce is None:
            return
        self.check_nonce(program, nonce)
        if int.from_bytes(nonce[-4:]) + max(size - 1, 0) // 16 >= 1 << 32:
            raise Netsm4Error(
                f"the counter block {nonce.hex()} would carry out of its last four bytes within "
                f"{size} bytes of payload, and the switch counts only in those four; choose a "
                "lower value for them"
            )

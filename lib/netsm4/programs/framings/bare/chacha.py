"""P4-ChaCha's frame, its one key and its passes; for p4src/framings/bare/chacha20.p4.j2."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

from netsm4.bfrt.entries import Entry
from netsm4.ciphers import chacha
from netsm4.errors import Netsm4Error
from netsm4.packets.frames import udp_frame, udp_payload
from netsm4.programs.chacha.cipher import ChaCha, numbered
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key, Site
from netsm4.programs.common.wire import Mode
from netsm4.programs.framings.bare.base import Bare, Position

_HEADER = struct.Struct(">HBBBBx")  # the EtherType, then mode, blocks, data_pos and round
_MACS = 12
_NONCE = slice(_MACS + _HEADER.size, _MACS + _HEADER.size + 8)


def swap_words(data: bytes) -> bytes:
    """Convert between RFC 8439's bytes and the wire's, on which each word is big-endian."""
    return struct.pack(f">{len(data) // 4}I", *chacha.words(data))


@dataclass(frozen=True, kw_only=True)
class BareChaCha(Bare):
    template = "framings/bare/chacha20.p4.j2"
    takes = ChaCha
    position = ("ig_intr_md.resubmit_flag", "hdr.chacha.data_pos", "hdr.chacha.round")
    nonce_bytes = 8

    def ends(self, program: Program, size: int) -> tuple[Position, Position]:
        return (0, size // chacha.BLOCK_BYTES, 0), (0, 0, cast(ChaCha, program.cipher).rounds)

    def _schedule(self, program: Program, first_counter: int = 0) -> Iterator[Entry]:
        rounds = cast(ChaCha, program.cipher).rounds

        def entry(data_pos: int, done: int, action: str, /, **data: int) -> Entry:
            match = {"hdr.chacha.data_pos": data_pos, "hdr.chacha.round": done}
            return Entry("Ingress.schedule", match, f"Ingress.{action}", data)

        for block in range(len(program.payload_sizes)):
            counter = first_counter + block
            yield entry(block + 1, 0, "first_block", data_pos=block, counter=counter)
            yield from (entry(block, done, "go_on") for done in range(2, rounds, 2))
            if block:
                before = {"data_pos": block - 1, "counter": counter - 1}
                yield entry(block, rounds, "next_block", **before, finished=counter)
            else:
                yield entry(block, rounds, "last_pass", finished=counter)

    def fixed_entries(self, program: Program, site: Site) -> list[Entry]:
        draw = Entry("Ingress.nonces", {"md.needs_nonce": 1}, "Ingress.draw15")
        return [*self._schedule(program), draw]

    def key_entries(self, program: Program, key: Key) -> list[Entry]:
        words = numbered("k", list(chacha.words(key.secret)))
        start = numbered("a", chacha.first_sums(key.secret)) | words
        return [
            Entry("Ingress.column_round.start", {}, "Ingress.column_round.start_block", start),
            Entry("Ingress.finish_keystream", {}, "Ingress.add_input", words),
        ]

    def _short_nonce(self, program: Program, nonce: bytes) -> bytes:
        """Accept RFC 8439's 12-byte nonce too, if its first four bytes are zero."""
        short = nonce.removeprefix(bytes(4)) if len(nonce) == chacha.NONCE_BYTES else nonce
        if len(short) != self.nonce_bytes:
            raise Netsm4Error(
                f"{program.name} takes a nonce of 8 bytes (16 hex digits), or of 12 whose first "
                "four are zero"
            )
        return short

    def nonce_entries(self, program: Program, nonce: bytes, counter: int) -> list[Entry]:
        """Fix the nonce, and the first counter of both modes, since the counter is not sent."""
        most = (1 << 32) - len(program.payload_sizes)
        if not 0 <= counter <= most:
            raise Netsm4Error(f"the counter must be 0 to {most}, not {counter}")
        given = numbered("x", list(chacha.words(self._short_nonce(program, nonce))), 14)
        give = Entry("Ingress.nonces", {"md.needs_nonce": 1}, "Ingress.give_nonce", given)
        return [give, *(self._schedule(program, counter) if counter else ())]

    def _frame(self, mode: Mode, nonce: bytes, data: bytes, rounds_done: int = 0) -> bytes:
        blocks = len(data) // chacha.BLOCK_BYTES
        header = _HEADER.pack(self.ether_type, mode, blocks, blocks, rounds_done)
        return udp_frame(b"")[:_MACS] + header + swap_words(nonce + data)

    def host_frame(self, program: Program, data: bytes, **addresses: Any) -> bytes:
        """Make the paper's frame. It has no IP header, so `addresses` are ignored."""
        return self._frame(Mode.ENCRYPT, bytes(self.nonce_bytes), data)

    def from_capture(self, program: Program, frame: bytes) -> bytes:
        payload = udp_payload(frame) or b""
        if len(payload) not in program.payload_sizes:
            return frame
        return frame[:_MACS] + self.host_frame(program, payload)[_MACS:]

    def link_frame(self, program: Program, data: bytes, key: Key, nonce: bytes | None) -> bytes:
        if nonce is None:
            raise Netsm4Error(f"to decrypt with {program.name}, give the sender's nonce as --nonce")
        return self._frame(Mode.DECRYPT, self._short_nonce(program, nonce), data)

    def output(self, program: Program, frame: bytes, mode: Mode) -> bytes:
        return swap_words(frame[_NONCE.stop :])

    def sent_nonce(self, program: Program, frame: bytes) -> bytes | None:
        return swap_words(frame[_NONCE])

    def odd_frames(self, program: Program) -> Iterator[tuple[str, bytes]]:
        yield from super().odd_frames(program)
        yield "an odd round", self._frame(Mode.DECRYPT, bytes(8), bytes(128), rounds_done=1)

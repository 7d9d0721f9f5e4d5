"""The SmartNIC's primitives ENC, DEC, AUTH_set and AUTH_test, on a padded UDP payload."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from netsm4.bfrt.entries import Entry, Fresh, Match, Range
from netsm4.ciphers import chacha
from netsm4.errors import Netsm4Error
from netsm4.packets.frames import SHORTEST_FRAME, with_ip_checksum
from netsm4.programs.chacha.cipher import ChaCha, numbered
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key, Site
from netsm4.programs.common.wire import LINK_HEADER_BYTES, Drop, Mode, Next, Role, Verdict
from netsm4.programs.framings import schedule
from netsm4.programs.framings.primitives_plan import (
    Carried,
    Operation,
    Pass,
    Primitive,
    inverse,
    plan,
)
from netsm4.programs.framings.udp import UdpFraming, link_header

_UDP = 17
_IP_END = 14 + 20  # where an untagged frame's IPv4 header ends
_UDP_END = _IP_END + schedule.UDP_BYTES
_LOOP_GROWTH = 4 + 8 + 16  # ENC, the job and the seed
_PADS = range(chacha.BLOCK_BYTES)


def _most_blocks(program: Program) -> int:
    return program.payload_sizes[-1] // chacha.BLOCK_BYTES


def _data_pos(blocks: int, in_hand: int) -> int:
    return 8 * (blocks - 1) + in_hand


@dataclass(frozen=True, kw_only=True)
class Primitives(UdpFraming):
    """Applies `sends` to what hosts send, and their inverses to what the link brings.

    One P4 text serves every choice. A message's output is all that the receiver needs: the 15-byte
    header, the padded message and the tag.
    """

    sends: Primitive

    template = "framings/primitives.p4.j2"
    takes = ChaCha
    nonce_bytes = chacha.NONCE_BYTES
    protocol = 145
    header_bytes = 15
    cores = 48
    shortest_unpadded = SHORTEST_FRAME - _UDP_END  # Ethernet pads a shorter message
    carried = Carried
    operations = Operation

    @property
    def tag_bytes(self) -> int:
        return 4 if Primitive.AUTH_SET in self.sends else 0

    def passes(self, program: Program, blocks: int, mode: Mode) -> list[Pass]:
        primitives = self.sends if mode is Mode.ENCRYPT else inverse(self.sends)
        return plan(primitives, blocks, cast(ChaCha, program.cipher).rounds)

    def fixed_entries(self, program: Program, site: Site) -> list[Entry]:
        return [
            *(
                entry
                for blocks in range(1, _most_blocks(program) + 1)
                for mode in Mode
                for entry in (*self._schedule(program, blocks, mode), *self._arrivals(blocks, mode))
            ),
            *(entry for pad in _PADS for entry in self._by_padding(pad)),
            *self._sizes(program),
        ]

    def _schedule(self, program: Program, blocks: int, mode: Mode) -> Iterator[Entry]:
        passes = self.passes(program, blocks, mode)
        *looping, last = [
            schedule.position(_data_pos(blocks, each.block), number, mode)
            for number, each in enumerate(passes)
        ]
        for position, following in zip(looping, passes[1:], strict=True):
            job = {
                "data_pos": _data_pos(blocks, following.block),
                "holds": int(following.carried),
                "starts": int(following.starts),
                "chore": int(following.operation),
            }
            yield Entry("Egress.progress", position, "Egress.next_pass", job)
        sending = mode is Mode.ENCRYPT
        yield Entry("Egress.progress", last, f"Egress.finish_{'en' if sending else 'de'}crypting")
        next_hop = Next.ROUTE if sending else Next.DELIVER
        yield Entry("Ingress.forward", last, "Ingress.leave", {"next_hop": int(next_hop)})

    def _arrivals(self, blocks: int, mode: Mode) -> Iterator[Entry]:
        """Expect the frame length with which the second pass begins, for each amount of padding."""
        padded = _UDP_END + chacha.BLOCK_BYTES * blocks
        for pad in _PADS:
            from_host = max(padded - pad, SHORTEST_FRAME)
            frame = from_host if mode is Mode.ENCRYPT else padded + self.tag_bytes
            arrival: dict[str, Match] = {
                "hdr.enc.mode": int(mode),
                "hdr.enc.data_pos": _data_pos(blocks, blocks - 1),
                "hdr.job.pad": pad,
                "eg_intr_md.pkt_length": frame + _LOOP_GROWTH + schedule.FCS_BYTES,
            }
            yield Entry("Egress.frame_length", arrival, "NoAction")

    def _by_padding(self, pad: int) -> Iterator[Entry]:
        job = {"flags": int(self.sends), "pad": pad}
        sent = {"has_header": 0, "length_mod_64": (schedule.UDP_BYTES - pad) % len(_PADS)}
        received = {
            f"hdr.primitives.{name}": value for name, value in (job | {"protocol": _UDP}).items()
        }
        yield Entry("Ingress.intake.sending", sent, "Ingress.intake.describe", job)
        yield Entry("Ingress.intake.receiving", received, "Ingress.intake.describe", job)
        added = LINK_HEADER_BYTES + pad + self.tag_bytes
        for mode, sign in ((Mode.ENCRYPT, 1), (Mode.DECRYPT, -1)):
            changes = {
                "ip_change": sign * (added + self.header_bytes) & 0xFFFF,
                "udp_change": sign * added & 0xFFFF,
            }
            key = {"hdr.enc.mode": int(mode), "hdr.job.pad": pad}
            yield Entry("Egress.lengths", key, "Egress.resize", changes)

    def _sizes(self, program: Program) -> Iterator[Entry]:
        """Admit a host's message of any length, and a peer's only in whole blocks."""

        def row(role: Role, low: int, high: int, action: str, **data: int | Fresh) -> Entry:
            key: dict[str, Match] = {"md.role": int(role), "hdr.udp.length": Range(low, high)}
            control = "Ingress.admission"
            return Entry(f"{control}.payload_size", key, f"{control}.{action}", data, priority=1)

        for role, mode, added, slack in (
            (Role.HOST, Mode.ENCRYPT, schedule.UDP_BYTES, _PADS[-1]),
            (Role.LINK, Mode.DECRYPT, schedule.UDP_BYTES + LINK_HEADER_BYTES + self.tag_bytes, 0),
        ):
            ends = [added + chacha.BLOCK_BYTES * (n + 1) for n in range(_most_blocks(program))]
            for blocks, end in enumerate(ends, 1):
                start = _data_pos(blocks, 0)
                yield row(role, end - slack, end, "fits", mode=int(mode), data_pos=start)
            yield row(role, 0, ends[0] - slack - 1, "misfit", reason=int(Drop.TOO_SHORT))
            yield row(role, ends[-1] + 1, 0xFFFF, "misfit", reason=int(Drop.TOO_LONG))

    def nonce_entries(self, program: Program, nonce: bytes, counter: int) -> list[Entry]:
        self.check_nonce(program, nonce)
        if counter:
            raise Netsm4Error(
                f"{program.name} counts every message's blocks from 0, so it takes no counter"
            )
        key = {"verdict": int(Verdict.ENCRYPT)}
        given = numbered("x", list(chacha.words(nonce)), 13)
        return [Entry("Ingress.chain.nonces", key, "Ingress.chain.give_nonce", given)]

    def check_message(self, program: Program, size: int, nonce: bytes | None, mode: Mode) -> None:
        added = self.header_bytes + self.tag_bytes
        sealed = [added + chacha.BLOCK_BYTES * (n + 1) for n in range(_most_blocks(program))]
        if mode is Mode.DECRYPT and size not in sealed:
            raise Netsm4Error(
                f"{program.name} decrypts only its own whole output, with the header. That has "
                f"{', '.join(map(str, sealed[:-1]))} or {sealed[-1]} bytes, not {size}"
            )
        if mode is Mode.ENCRYPT and size not in program.payload_sizes:
            raise Netsm4Error(
                f"{program.name} takes 1 to {program.payload_sizes[-1]} bytes, not {size}"
            )

    def link_payload(self, program: Program, data: bytes, key: Key, nonce: bytes | None) -> bytes:
        own = data[self.header_bytes - self.nonce_bytes : self.header_bytes]
        if nonce not in (None, own):
            raise Netsm4Error(
                f"the message's header already has the nonce {own.hex()}; give no other nonce"
            )
        return link_header(program, key) + data

    def link_frame(self, program: Program, data: bytes, key: Key, nonce: bytes | None) -> bytes:
        """Put the 15-byte header in front of UDP, and leave UDP without a checksum."""
        frame = super().link_frame(program, data, key, nonce)
        ip, ports = bytearray(frame[14:_IP_END]), frame[_IP_END : _IP_END + 4]
        ip[9] = self.protocol
        link, data = frame[_UDP_END:][:LINK_HEADER_BYTES], frame[_UDP_END:][LINK_HEADER_BYTES:]
        header, payload = data[: self.header_bytes], link + data[self.header_bytes :]
        udp = ports + (schedule.UDP_BYTES + len(payload)).to_bytes(2, "big") + bytes(2)
        return frame[:14] + with_ip_checksum(bytes(ip)) + header + udp + payload

    def output(self, program: Program, frame: bytes, mode: Mode) -> bytes:
        if mode is Mode.DECRYPT:
            return super().output(program, frame, mode)
        header, rest = frame[_IP_END:][: self.header_bytes], frame[_IP_END:][self.header_bytes :]
        return header + rest[schedule.UDP_BYTES + LINK_HEADER_BYTES :]

"""ChaCha on a UDP payload of whole 64-byte blocks, with a random nonce."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from netsm4.bfrt.entries import Entry, Match, Range, Ternary
from netsm4.ciphers import chacha
from netsm4.errors import Netsm4Error
from netsm4.programs.chacha.cipher import ChaCha, numbered
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Site
from netsm4.programs.common.wire import Mode, Role
from netsm4.programs.framings import schedule
from netsm4.programs.framings.udp import UdpFraming

_LOOP_HEADERS = 14 + 4 + 64 + 16 + 20 + 8  # Ethernet, ENC, state, seed, IPv4 and UDP
_FROM_HOST: dict[str, Match] = {"md.role": Ternary(int(Role.HOST), 0xFF)}


def _data_pos(blocks: int, in_hand: int) -> int:
    return 8 * (blocks - 1 - in_hand) + in_hand


@dataclass(frozen=True, kw_only=True)
class WholeBlocks(UdpFraming):
    template = "framings/whole_blocks.p4.j2"
    takes = ChaCha
    nonce_bytes = chacha.NONCE_BYTES

    def fixed_entries(self, program: Program, site: Site) -> list[Entry]:
        rounds = cast(ChaCha, program.cipher).rounds
        most = program.payload_sizes[-1] // chacha.BLOCK_BYTES
        starts = [
            (Range(size, size), _data_pos(size // chacha.BLOCK_BYTES, 0))
            for size in program.payload_sizes
        ]
        return [
            *(e for blocks in range(1, most + 1) for e in self._schedule(blocks, rounds)),
            Entry("Ingress.seeding.nonces", _FROM_HOST, "Ingress.seeding.draw15", priority=2),
            *schedule.size_entries(program, starts),
        ]

    def _schedule(self, blocks: int, rounds: int) -> Iterator[Entry]:
        length = _LOOP_HEADERS + chacha.BLOCK_BYTES * blocks + schedule.FCS_BYTES
        for in_hand in range(blocks):
            data_pos = _data_pos(blocks, in_hand)
            arrival = {"hdr.enc.data_pos": data_pos, "eg_intr_md.pkt_length": length}
            yield Entry("Egress.frame_length", arrival, "NoAction")
            for mode, finish in ((Mode.ENCRYPT, "encrypting"), (Mode.DECRYPT, "decrypting")):
                position = schedule.position(data_pos, rounds, mode)
                if in_hand == blocks - 1:
                    yield Entry("Egress.progress", position, f"Egress.finish_{finish}")
                else:
                    following = {"data_pos": _data_pos(blocks, in_hand + 1)}
                    yield Entry("Egress.progress", position, "Egress.next_block", following)
        yield from schedule.leave_entries(_data_pos(blocks, blocks - 1), rounds)

    def nonce_entries(self, program: Program, nonce: bytes, counter: int) -> list[Entry]:
        """Fix the nonce, and the first counter of both modes, since the counter is not sent."""
        self.check_nonce(program, nonce)
        if counter not in range(1 << 32):
            raise Netsm4Error(f"the counter must be 0 to {(1 << 32) - 1}, not {counter}")
        given = numbered("x", [chacha.halves_swapped(word) for word in chacha.words(nonce)], 13)
        return [
            Entry("Ingress.seeding.nonces", _FROM_HOST, "Ingress.seeding.give_nonce", given, 1),
            *(
                Entry(
                    "Ingress.seeding.counters",
                    {"md.role": int(role)},
                    "Ingress.seeding.give_counter",
                    {"x12": chacha.halves_swapped(counter)},
                )
                for role in (Role.HOST, Role.LINK)
            ),
        ]

"""ChaCha20 on whole blocks; answers p4src/chacha/chacha20.p4.j2."""

from collections.abc import Iterator
from dataclasses import dataclass

from netsm4.bfrt.entries import Entry, Match, Range, Ternary
from netsm4.ciphers import chacha
from netsm4.errors import Netsm4Error
from netsm4.programs.chacha.framing import FCS_BYTES, ChaChaProgram, numbered
from netsm4.programs.common import schedule
from netsm4.programs.common.site import Key, Site
from netsm4.programs.common.wire import Mode, Role, Suite

_LOOP_HEADERS = 14 + 4 + 64 + 16 + 20 + 8  # Ethernet, ENC, state, seed, IPv4 and UDP
_FROM_HOST: dict[str, Match] = {"md.role": Ternary(int(Role.HOST), 0xFF)}


def _data_pos(blocks: int, in_hand: int) -> int:
    return 8 * (blocks - 1 - in_hand) + in_hand


@dataclass(frozen=True, kw_only=True)
class ChaCha20(ChaChaProgram):
    payload_sizes: range = range(64, 385, 64)
    rounds: int = 20

    template = "chacha/chacha20.p4.j2"
    suite = Suite.CHACHA20

    def fixed_entries(self, site: Site) -> list[Entry]:
        starts = [
            (Range(size, size), _data_pos(size // chacha.BLOCK_BYTES, 0))
            for size in self.payload_sizes
        ]
        return [
            *(e for blocks in range(1, self.most_blocks + 1) for e in self._schedule(blocks)),
            Entry("Ingress.seeding.nonces", _FROM_HOST, "Ingress.seeding.draw15", priority=2),
            *schedule.size_entries(self, starts),
        ]

    def _schedule(self, blocks: int) -> Iterator[Entry]:
        length = _LOOP_HEADERS + chacha.BLOCK_BYTES * blocks + FCS_BYTES
        for in_hand in range(blocks):
            data_pos = _data_pos(blocks, in_hand)
            arrival = {"hdr.enc.data_pos": data_pos, "eg_intr_md.pkt_length": length}
            yield Entry("Egress.frame_length", arrival, "NoAction")
            for mode, finish in ((Mode.ENCRYPT, "encrypting"), (Mode.DECRYPT, "decrypting")):
                position = schedule.position(data_pos, self.rounds, mode)
                if in_hand == blocks - 1:
                    yield Entry("Egress.progress", position, f"Egress.finish_{finish}")
                else:
                    following = {"data_pos": _data_pos(blocks, in_hand + 1)}
                    yield Entry("Egress.progress", position, "Egress.next_block", following)
        yield from schedule.leave_entries(_data_pos(blocks, blocks - 1), self.rounds)

    def nonce_entries(self, nonce: bytes, counter: int = 0) -> list[Entry]:
        """The counter is not sent, so these entries also set the one that decryption starts at."""
        self.check_nonce(nonce)
        if counter not in range(1 << 32):
            raise Netsm4Error(f"--counter takes 0 to {(1 << 32) - 1}, not {counter}")
        given = numbered("x", [chacha.turned(word) for word in chacha.words(nonce)], 13)
        return [
            Entry("Ingress.seeding.nonces", _FROM_HOST, "Ingress.seeding.give_nonce", given, 1),
            *(
                Entry(
                    "Ingress.seeding.counters",
                    {"md.role": int(role)},
                    "Ingress.seeding.give_counter",
                    {"x12": chacha.turned(counter)},
                )
                for role in (Role.HOST, Role.LINK)
            ),
        ]

    def link_payload(self, data: bytes, key: Key, nonce: bytes | None, counter: int = 0) -> bytes:
        if nonce is None:
            raise Netsm4Error(f"to decrypt with {self.name}, give the sender's nonce: --nonce")
        self.check_nonce(nonce)
        return super().link_payload(data, key, nonce)

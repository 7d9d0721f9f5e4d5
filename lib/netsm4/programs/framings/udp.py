"""What the framings share that protect a UDP payload, behind a policy and a link header."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from netsm4.bfrt.entries import Entry
from netsm4.errors import Netsm4Error
from netsm4.packets.frames import udp_frame, udp_payload
from netsm4.programs.common import cases
from netsm4.programs.common.cases import Case
from netsm4.programs.common.framing import Framing
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key, Site
from netsm4.programs.common.wire import LINK_HEADER_BYTES, VERSION, Mode
from netsm4.programs.framings import admission


@dataclass(frozen=True, kw_only=True)
class UdpFraming(Framing):
    protects_tunnel = True
    nonce_name = "nonce"

    def epoch_entries(self, program: Program, switch_id: int, epoch: int) -> list[Entry]:
        return [admission.epoch_entry(switch_id, epoch)]

    def site_entries(self, program: Program, site: Site) -> list[Entry]:
        return admission.site_entries(program, site)

    def probe_entries(self, program: Program) -> list[Entry]:
        return admission.PROBE_ENTRIES

    def check_nonce(self, program: Program, nonce: bytes) -> None:
        if len(nonce) != self.nonce_bytes:
            raise Netsm4Error(
                f"{program.name} takes a {self.nonce_name} of {self.nonce_bytes} bytes "
                f"({2 * self.nonce_bytes} hex digits), not {len(nonce)}"
            )

    def host_frame(self, program: Program, data: bytes, **addresses: Any) -> bytes:
        return udp_frame(data, **addresses)

    def link_frame(self, program: Program, data: bytes, key: Key, nonce: bytes | None) -> bytes:
        return udp_frame(self.link_payload(program, data, key, nonce))

    def link_payload(self, program: Program, data: bytes, key: Key, nonce: bytes | None) -> bytes:
        if self.nonce_bytes and nonce is None:
            raise Netsm4Error(
                f"to decrypt with {program.name}, give the sender's {self.nonce_name} as --nonce"
            )
        self.check_nonce(program, nonce or b"")
        return link_header(program, key) + (nonce or b"") + data

    def output(self, program: Program, frame: bytes, mode: Mode) -> bytes:
        payload = frame[42 : 14 + int.from_bytes(frame[16:18], "big")]
        return payload if mode is Mode.DECRYPT else payload[LINK_HEADER_BYTES + self.nonce_bytes :]

    def sent_nonce(self, program: Program, frame: bytes) -> bytes | None:
        return (udp_payload(frame) or b"")[LINK_HEADER_BYTES:][: self.nonce_bytes] or None

    def good_cases(self, program: Program, sizes: Sequence[int]) -> list[Case]:
        return cases.size_cases(sizes)

    def odd_cases(self, program: Program) -> list[Case]:
        return cases.odd_cases(program.payload_sizes)

    def tampered_cases(self, program: Program, frame: bytes) -> list[Case]:
        return cases.tampered_cases(frame)


def link_header(program: Program, key: Key) -> bytes:
    return bytes([VERSION, program.suite]) + (key.switch_id << 2 | key.epoch).to_bytes(2, "big")

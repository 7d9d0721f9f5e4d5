"""NET-SM4's frame and its Fig. 5; for p4src/framings/bare/sm4.p4.j2."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, cast

from netsm4.bfrt.entries import Entry, Lpm
from netsm4.packets.frames import ipv4_frame, offsets, udp_frame, udp_payload
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key, Site
from netsm4.programs.common.wire import Mode
from netsm4.programs.framings.bare.base import Bare, Position
from netsm4.programs.sm4.paper import PaperSm4

ENC = struct.Struct(">HBB")  # switch_id; mode and data_pos; round
_ETHERNET, _IPV4 = 14, 20


@dataclass(frozen=True, kw_only=True)
class BareSm4(Bare):
    template = "framings/bare/sm4.p4.j2"
    takes = PaperSm4
    position = ("hdr.ipv4.total_len", "hdr.enc.data_pos", "hdr.enc.round")
    routes = shares_pipe = True
    protocol = 253
    route_table_size = 512

    def ends(self, program: Program, size: int) -> tuple[Position, Position]:
        cipher, length = cast(PaperSm4, program.cipher), _IPV4 + ENC.size + size
        return (length, 0, 0), (length, size // (16 * cipher.blocks) - 1, cipher.last_round)

    def varying_bits(self, program: Program) -> dict[str, tuple[int, int]]:
        _, (_, last_group, _) = self.ends(program, program.payload_sizes[-1])
        step = cast(PaperSm4, program.cipher).rounds_per_pass
        bits = (8, 6), (max(last_group.bit_length() - 1, 0), 0), (4, step.bit_length() - 1)
        return dict(zip(self.position, bits, strict=True))

    def fixed_entries(self, program: Program, site: Site) -> list[Entry]:
        entries = program.cipher.table_entries(program)
        for size, mode in product(program.payload_sizes, map(int, Mode)):
            _, (length, last, last_round) = self.ends(program, size)
            for data_pos in range(last + 1):
                match = self.narrow_match(program, (length, data_pos, last_round))
                match["hdr.enc.mode"] = mode
                following = {"data_pos": data_pos + 1, "mode": mode}
                if data_pos == last:
                    entries.append(Entry("Ingress.forward", match, "Ingress.route"))
                    following = {"data_pos": 0, "mode": 1 - mode}
                entries.append(Entry("Egress.progress", match, "Egress.next_group", following))
        return entries

    def key_entries(self, program: Program, key: Key) -> list[Entry]:
        return [
            replace(entry, key={f: v for f, v in entry.key.items() if f != "hdr.enc.epoch"})
            for entry in super().key_entries(program, key)
        ]

    def site_entries(self, program: Program, site: Site) -> list[Entry]:
        """Add the routes. A prefix with routes to a host port and a link port takes the link."""
        routes = sorted(site.routes, key=lambda route: route.port in site.link_ports)
        ports = {route.prefix: route.port for route in routes if route.prefix.version == 4}
        return super().site_entries(program, site) + [
            Entry(
                "Ingress.ipv4_lpm",
                {"hdr.ipv4.dst_addr": Lpm(int(prefix.network_address), prefix.prefixlen)},
                "Ingress.send",
                {"port": port},
            )
            for prefix, port in ports.items()
        ]

    def host_frame(self, program: Program, data: bytes, **addresses: Any) -> bytes:
        """Make the paper's frame. It names the key with the id 1, unless `switch_id` is given."""
        enc = ENC.pack(addresses.pop("switch_id", Key.switch_id), Mode.ENCRYPT << 7, 0)
        return ipv4_frame(udp_frame(b"", **addresses), self.protocol, enc + data)

    def from_capture(self, program: Program, frame: bytes) -> bytes:
        at = offsets(frame)
        if at is None or (at.ip, at.udp) != (_ETHERNET, _ETHERNET + _IPV4):
            return frame
        enc = ENC.pack(Key.switch_id, Mode.ENCRYPT << 7, 0)
        return ipv4_frame(frame, self.protocol, enc + (udp_payload(frame) or b""))

    def link_frame(self, program: Program, data: bytes, key: Key, nonce: bytes | None) -> bytes:
        enc = ENC.pack(key.switch_id, Mode.DECRYPT << 7, 0)
        return ipv4_frame(udp_frame(b""), self.protocol, enc + data)

    def output(self, program: Program, frame: bytes, mode: Mode) -> bytes:
        return frame[_ETHERNET + _IPV4 + ENC.size : _ETHERNET + int.from_bytes(frame[16:18], "big")]

    def odd_frames(self, program: Program) -> Iterator[tuple[str, bytes]]:
        yield from super().odd_frames(program)
        data = bytes(range(64))
        yield "no key", self.host_frame(program, data, switch_id=2)
        yield "no route", self.host_frame(program, data, destination="198.51.100.1")
        for name, data_pos, rounds_done in (("an odd round", 0, 1), ("no such group", 31, 0)):
            enc = ENC.pack(Key.switch_id, data_pos, rounds_done)
            yield name, ipv4_frame(udp_frame(b""), self.protocol, enc + data)

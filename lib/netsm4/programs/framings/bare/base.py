"""What the four papers' bare framings share: ports drawn at random, the probe, and trial frames."""

import random
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any, ClassVar

from netsm4.bfrt.entries import Entry
from netsm4.errors import Netsm4Error
from netsm4.packets.frames import SHORTEST_FRAME, udp_frame, udp_payload
from netsm4.programs.common.cases import Case
from netsm4.programs.common.framing import Framing
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key, Site
from netsm4.programs.common.wire import Mode, Role

Position = tuple[int, ...]  # values of the fields that `Bare.position` names


def _out_ports(site: Site) -> list[int]:
    """List the ports that lead to a tunnel's far end. If some are link ports, list only those."""
    far = [network for policy in site.policies for network in policy.remote]
    ports = {route.port for route in site.routes if any(map(route.prefix.overlaps, far))}
    return sorted(ports.intersection(site.link_ports) or ports)


@dataclass(frozen=True, kw_only=True)
class Bare(Framing):
    """The base of the papers' framings. It has no policy, so it is only for measurement.

    Unless a subclass says otherwise, it holds one key, takes plain UDP frames, and sends them out
    of ports that are drawn at random.
    """

    position: ClassVar[tuple[str, ...]]  # the fields that tell a packet's passes apart
    routes: ClassVar[bool] = False
    ether_type = 0x88B5
    dice_bits = 10

    @abstractmethod
    def ends(self, program: Program, size: int) -> tuple[Position, Position]:
        """Give the position of a payload of that size in its first pass and in its last."""

    def match(self, position: Position) -> dict[str, Any]:
        return dict(zip(self.position, position, strict=True))

    def varying_bits(self, program: Program) -> dict[str, tuple[int, int]]:
        """Give, for each field of `position`, the highest and lowest bit that tell passes apart."""
        raise NotImplementedError

    def narrow_match(self, program: Program, position: Position) -> dict[str, Any]:
        bits = self.varying_bits(program).items()
        return {
            field: value % (2 << high) >> low
            for (field, (high, low)), value in zip(bits, position, strict=True)
        }

    def probe_entries(self, program: Program) -> list[Entry]:
        ends = (enumerate(self.ends(program, size)) for size in program.payload_sizes)
        events = {position: event for both in ends for event, position in both}
        return [
            Entry("Ingress.probe.events", self.match(at), "Ingress.probe.note", {"event": event})
            for at, event in events.items()
        ]

    def check(self, program: Program) -> None:
        super().check(program)
        if program.keys != 1 and not self.routes:
            raise Netsm4Error(f"{program.name} holds one key, as its paper's program does")

    def keyed_entries(self, program: Program, site: Site, keys: Iterable[Key]) -> list[Entry]:
        keys = list(keys)
        if len(keys) > 1 and not self.routes:
            raise Netsm4Error(f"{program.name} holds one key, not {len(keys)}")
        if len({key.epoch for key in keys}) > 1:
            raise Netsm4Error(
                f"{program.name} has no epochs, so all its keys must have the same one"
            )
        return super().keyed_entries(program, site, keys)

    def site_entries(self, program: Program, site: Site) -> list[Entry]:
        if not site.loop_ports:
            raise Netsm4Error("a switch needs at least one loop port; add one, such as 68")
        if site.ordered:
            raise Netsm4Error(f"{program.name} has no ordered mode; turn `ordered` off")
        faces = range(1 << self.dice_bits)
        out_ports = _out_ports(site)
        if not out_ports:
            raise Netsm4Error(f"{program.name} has no port to send its output to; add a route")
        return [
            Entry(
                "Ingress.ports",
                {"md.dice": face},
                "Ingress.choose",
                {"loop_port": loop} | ({} if self.routes else {"out_port": out}),
            )
            for face, loop, out in zip(faces, cycle(site.loop_ports), cycle(out_ports))
        ]

    def host_frame(self, program: Program, data: bytes, **addresses: Any) -> bytes:
        addresses.pop("switch_id", None)
        addresses.setdefault("checksum", False)
        return udp_frame(data, **addresses)

    def link_frame(self, program: Program, data: bytes, key: Key, nonce: bytes | None) -> bytes:
        raise Netsm4Error(f"{program.name} does not decrypt")

    def output(self, program: Program, frame: bytes, mode: Mode) -> bytes:
        return udp_payload(frame) or b""

    def good_cases(self, program: Program, sizes: Sequence[int]) -> list[Case]:
        """Make at least eight packets, so that a program of one size uses both loop ports too."""
        rng = random.Random(0)
        return [
            Case(f"{size} B, no. {n}", Role.HOST, self.host_frame(program, rng.randbytes(size)))
            for size in sizes
            for n in range(1, 1 + -(-8 // len(sizes)))
        ]

    def odd_cases(self, program: Program) -> list[Case]:
        return [
            Case(name, Role.HOST, frame.ljust(SHORTEST_FRAME, b"\0"))
            for name, frame in self.odd_frames(program)
        ]

    def odd_frames(self, program: Program) -> Iterator[tuple[str, bytes]]:
        """Make frames that differ from the paper's in one way each."""
        sizes, data = program.payload_sizes, random.Random(1).randbytes
        good = self.host_frame(program, data(sizes[0]))
        yield "unknown EtherType", good[:12] + b"\x88\xcc" + good[14:]
        yield "UDP in a VLAN", udp_frame(data(sizes[0]), vlan=7)
        yield "UDP with a checksum", udp_frame(data(sizes[0]))
        yield "bytes after the packet", good + data(20)
        yield "too long", self.host_frame(program, data(sizes[-1] + sizes.step))
        yield "half as long as the shortest", self.host_frame(program, data(sizes[0] // 2))

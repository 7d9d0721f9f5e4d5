"""SipID's one key and its steps; for p4src/framings/bare/sipid.p4.j2."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from netsm4.bfrt.entries import Entry
from netsm4.ciphers.siphash import sipid_state
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key, Site
from netsm4.programs.common.wire import Mode
from netsm4.programs.framings.bare.base import Bare, Position
from netsm4.programs.sipid.cipher import SipHash

_UDP_BYTES, _HASH_BYTES = 8, 4
_START = "start"  # takes word 0, and its data is the key


@dataclass(frozen=True, kw_only=True)
class BareSipId(Bare):
    template = "framings/bare/sipid.p4.j2"
    takes = SipHash
    position = ("hdr.udp.length", "hdr.loop.round")

    def _steps(self, program: Program, size: int) -> Iterator[tuple[str, Position, str]]:
        """List the gress, the position and the action of each step of a message."""
        cipher = cast(SipHash, program.cipher)
        passes = cipher.passes(size)
        steps = (step for each in passes for step in zip(cipher.gresses, each, strict=True))
        for n, (gress, (action, _)) in enumerate(steps):
            yield gress, (_UDP_BYTES + size, 2 * n), action if n else _START

    def steps_of(self, program: Program, gress: str) -> list[str]:
        """List the actions that a gress needs. The last of them runs in a message's last pass."""
        longest = self._steps(program, program.payload_sizes[-1])
        return [action for where, _, action in longest if where == gress]

    def ends(self, program: Program, size: int) -> tuple[Position, Position]:
        first, *_, last = (at for gress, at, _ in self._steps(program, size) if gress == "Ingress")
        return first, last

    def varying_bits(self, program: Program) -> dict[str, tuple[int, int]]:
        return dict(zip(self.position, ((5, 3), (4, 1)), strict=True))

    def fixed_entries(self, program: Program, site: Site) -> list[Entry]:
        return [
            Entry(f"{gress}.steps", self.narrow_match(program, at), f"{gress}.{action}")
            for size in program.payload_sizes
            for gress, at, action in self._steps(program, size)
            if action != _START
        ]

    def key_entries(self, program: Program, key: Key) -> list[Entry]:
        words = {f"v{i}": word for i, word in enumerate(sipid_state(key.secret))}
        firsts = (self.ends(program, size)[0] for size in program.payload_sizes)
        return [
            Entry("Ingress.steps", self.narrow_match(program, at), f"Ingress.{_START}", words)
            for at in firsts
        ]

    def output(self, program: Program, frame: bytes, mode: Mode) -> bytes:
        return super().output(program, frame, mode)[:_HASH_BYTES]

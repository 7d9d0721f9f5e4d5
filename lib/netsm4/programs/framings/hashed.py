"""A keyed hash of a short UDP payload, sent in front of it. The payload leaves in clear."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from netsm4.bfrt.entries import Entry, Range
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Site
from netsm4.programs.common.wire import Mode
from netsm4.programs.framings import schedule
from netsm4.programs.framings.udp import UdpFraming
from netsm4.programs.sipid.cipher import SipHash

_HASH_BYTES, _STATE_BYTES = 4, 16


@dataclass(frozen=True, kw_only=True)
class Hashed(UdpFraming):
    template = "framings/hashed.p4.j2"
    takes = SipHash
    protects_tunnel = False

    def fixed_entries(self, program: Program, site: Site) -> list[Entry]:
        cipher = cast(SipHash, program.cipher)
        passes = {size: len(cipher.passes(size)) for size in program.payload_sizes}
        entries = [entry for size in passes for entry in _step_entries(cipher, size)]
        for count in sorted(set(passes.values())):
            entries += schedule.leave_entries(count, (count - 1) * cipher.rounds_per_pass)
        starts = [(Range(size, size), count) for size, count in passes.items()]
        lengths = schedule.length_entries(program.payload_sizes, (0,), _STATE_BYTES)
        return [*entries, *lengths, *schedule.size_entries(program, starts)]

    def output(self, program: Program, frame: bytes, mode: Mode) -> bytes:
        """Take the hash out of a frame, without the message that follows it."""
        return super().output(program, frame, mode)[:_HASH_BYTES]


def _step_entries(cipher: SipHash, size: int) -> Iterator[Entry]:
    for number, steps in enumerate(cipher.passes(size)):
        match = {
            "hdr.udp.length": schedule.UDP_BYTES + size,
            "hdr.enc.round": number * cipher.rounds_per_pass,
        }
        for gress, (action, data) in zip(cipher.gresses, steps, strict=True):
            yield Entry(f"{gress}.schedule.steps", match, f"{gress}.schedule.{action}", data)

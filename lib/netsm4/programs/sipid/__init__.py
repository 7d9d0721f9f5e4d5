"""SipID and the reference HalfSipHash-2-4: keyed hashes of short messages; answers p4src/sipid/."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from netsm4.bfrt.entries import Entry, Range
from netsm4.ciphers import siphash
from netsm4.programs.common import schedule
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key, Site
from netsm4.programs.common.wire import Mode, Suite

_HASH_BYTES = 4
_ROUNDS_PER_STEP = 2
_STATE_BYTES = 16

_Step = tuple[str, dict[str, int]]  # an action of the table `steps`, and its data


@dataclass(frozen=True, kw_only=True)
class SipId(Program):
    """The paper's variant. With no length word, it takes whole words only."""

    key_bytes: int = 8
    payload_sizes: range = range(8, 33, 4)
    keys: int = 1024
    uses_egress: bool = True

    template = "sipid/sipid.p4.j2"
    suite = Suite.SIPID
    decrypts = False
    reference: ClassVar[bool] = False

    @property
    def rounds_per_pass(self) -> int:
        return _ROUNDS_PER_STEP * len(self._gresses)

    @property
    def _gresses(self) -> tuple[str, ...]:
        return ("Ingress", "Egress") if self.uses_egress else ("Ingress",)

    def _passes(self, size: int) -> list[list[_Step]]:
        """A message's steps, one for each gress of each pass."""
        steps: list[_Step] = [(f"take_word{i}", {}) for i in range(size // 4)]
        if self.reference:
            steps.append(("take_last", {"length": size}))
        steps += [("finalize", {}), ("finalize_more", {})]
        width = len(self._gresses)
        steps += [("idle", {})] * (-len(steps) % width)
        return [steps[at : at + width] for at in range(0, len(steps), width)]

    def _step_entries(self, size: int) -> Iterator[Entry]:
        for number, steps in enumerate(self._passes(size)):
            match = {
                "hdr.udp.length": schedule.UDP_BYTES + size,
                "hdr.enc.round": number * self.rounds_per_pass,
            }
            for gress, (action, data) in zip(self._gresses, steps, strict=True):
                yield Entry(f"{gress}.schedule.steps", match, f"{gress}.schedule.{action}", data)

    def fixed_entries(self, site: Site) -> list[Entry]:
        passes = {size: len(self._passes(size)) for size in self.payload_sizes}
        entries = [entry for size in passes for entry in self._step_entries(size)]
        for count in sorted(set(passes.values())):
            entries += schedule.leave_entries(count, (count - 1) * self.rounds_per_pass)
        starts = [(Range(size, size), count) for size, count in passes.items()]
        lengths = schedule.length_entries(self.payload_sizes, (0,), _STATE_BYTES)
        return [*entries, *lengths, *schedule.size_entries(self, starts)]

    def key_entries(self, key: Key) -> list[Entry]:
        if Mode.ENCRYPT not in key.modes:
            return []
        first_state = siphash.halfsiphash_state if self.reference else siphash.sipid_state
        match = {"hdr.enc.switch_id": key.switch_id, "hdr.enc.epoch": key.epoch}
        words = {f"v{i}": word for i, word in enumerate(first_state(key.secret))}
        return [Entry("Ingress.first_state", match, "Ingress.start", words)]

    def output(self, frame: bytes, mode: Mode) -> bytes:
        """The hash, without the message that follows it."""
        return super().output(frame, mode)[:_HASH_BYTES]


@dataclass(frozen=True, kw_only=True)
class HalfSipHash(SipId):
    """The reference, with its 32-bit output."""

    payload_sizes: range = range(8, 33)

    suite = Suite.HALFSIPHASH
    reference = True


PROGRAMS: tuple[Program, ...] = (
    SipId(name="sipid"),
    SipId(name="sipid-ingress", uses_egress=False),
    HalfSipHash(name="halfsiphash"),
    HalfSipHash(name="halfsiphash-ingress", uses_egress=False),
)

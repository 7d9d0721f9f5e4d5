"""The switch under test: the frames to send it, what sends them, and what its probe counts."""

import time
from contextlib import ExitStack

from netsm4.campaigns import probe
from netsm4.campaigns.commands import Logs
from netsm4.campaigns.generators import (
    PATIENCE,
    ChipGenerator,
    ExternalGenerator,
    Generator,
    WireGenerator,
    wait_until,
)
from netsm4.campaigns.paths import protected_paths
from netsm4.campaigns.plan import Plan
from netsm4.campaigns.sweep import Point
from netsm4.control.controller import drop_counts
from netsm4.control.driver import check_version
from netsm4.control.ports import wait_for_links
from netsm4.errors import Netsm4Error
from netsm4.programs.framings.bare.base import Bare
from netsm4.records.sweeps import ALLOWED_LOSS
from netsm4.testbed.description import Port, SwitchSpec
from netsm4.testbed.lab import Lab

DRAIN_SECONDS = 0.2  # for the queues to empty between the steps of a sweep

_UNHURRIED_PPS = 1000
_PASS_NS = range(100, 20_000)  # A chip's pass takes some 600.


class SwitchUnderTest:
    """The switch that is measured. Its `lab` runs the timed build of a program."""

    def __init__(self, lab: Lab, spec: SwitchSpec, plan: Plan, logs: Logs) -> None:
        self.lab, self.spec, self.client = lab, spec, lab.clients[spec.name]
        self.paths = protected_paths(lab.testbed, spec.name)
        self.program = program = lab.testbed.program_for(spec.name)
        self.bare = program.framing if isinstance(program.framing, Bare) else None
        self._events = program.framing.probe_entries(program)
        self._chip = None
        if spec.numbers("generator"):
            self._chip = ChipGenerator(self.client, spec.numbers("generator"), program.target)
        self._external = None
        if plan.generator is not None:
            self._external = ExternalGenerator(self.client, plan.generator, logs)

    def frames(self, size: int) -> list[bytes]:
        """Make one frame with a random payload for each port that ciphertext can leave by."""
        key = {"switch_id": self.paths[0].key_id} if self.bare else {}  # No policy picks it.
        return [
            self.program.sample_frame(size, source=path.source, destination=path.destination, **key)
            for path in self.paths
        ]

    def reaches(self, port: Port) -> bool:
        """Say whether this machine can send and capture on a port."""
        return self.spec.address is None or port.interface is not None

    def load_generator(self) -> Generator | None:
        """Return the generator that can offer a chosen rate, if there is one."""
        return self._external or self._chip

    def sender(self, whole_frames: bool = False) -> Generator:
        """Choose what sends a few packets. The chip's generator overwrites a frame's start."""
        hosts = [port for port in self.spec.ports if port.role == "host" and self.reaches(port)]
        if hosts and (whole_frames or not self._chip):
            return WireGenerator(self.lab.wire(self.spec.name), hosts[0].port)
        if generator := self._chip or self._external:
            return generator
        raise Netsm4Error(
            f"{self.lab.testbed.path}: nothing can send packets to switch {self.spec.name}; give "
            'an external generator with --generator, or a host port its interface = "NAME"'
        )

    def check_equipment(self, sizes: list[int], load: bool, capture: bool) -> None:
        """Refuse a campaign that the lab cannot finish, before the switch is changed."""
        where = f"{self.lab.testbed.path}: switch {self.spec.name}"
        if load and self.load_generator() is None:
            raise Netsm4Error(
                f"{where} has no source of load; give an external generator with --generator, "
                'or give role = "generator" to an internal port that does not loop'
            )
        if capture and not self.reaches(out := self.paths[0].port):
            raise Netsm4Error(
                f"{where}: checking the ciphertext needs port {out.port} cabled to this machine; "
                'give it interface = "NAME", or pass --no-check'
            )
        self.sender(whole_frames=capture)
        if self._chip:
            check_version(self.client)
            self._chip.check_frame(self.frames(min(sizes))[0])

    def wait_for_ports(self, capture: bool) -> None:
        """Wait until every port that the campaign's packets cross is up. Others need no cable."""
        used = {*self.spec.numbers("loop"), *(path.port.port for path in self.paths)}
        if self._external:
            used.update(self.spec.numbers("host"))
        if isinstance(sender := self.sender(whole_frames=capture), WireGenerator):
            used.add(sender.port)
        front = [port.port for port in self.spec.front_ports() if port.port in used]
        if down := wait_for_links(self.client, front):
            named = (
                f"{port.role} port {port.port}" for port in self.spec.ports if port.port in down
            )
            raise Netsm4Error(
                f"{', '.join(named)} of switch {self.spec.name} did not come up; check the cable, "
                "gbps, fec and autoneg with `pm show`, then repeat this command"
            )

    def burst(self, generator: Generator, frames: list[bytes], packets: int = 1) -> probe.Reading:
        """Send a few packets, and wait until all that came in have begun their last pass."""

        def arrived() -> bool:
            self.lab.network.settle()
            return probe.count(self.client, probe.LAST_PASS) >= packets

        with ExitStack() as later, probe.watching(self.client, self._events):
            later.enter_context(generator.sending(frames, packets, _UNHURRIED_PPS))
            wait_until(arrived, PATIENCE if self.spec.kind == "model" else 3)
        reading = probe.read(self.client)
        began, finished = reading.offered.packets, reading.received.packets
        # A generator that sends more than it is asked for can leave a packet in mid-loop.
        if not finished or began - finished > (0 if generator.exact else began * ALLOWED_LOSS + 1):
            raise Netsm4Error(
                f"switch {self.spec.name} was sent {packets} packets to encrypt, but began "
                f"{began} and finished {finished} (drops: {drop_counts(self.client) or 'none'}); "
                "check its ports with `netsm4 doctor`"
            )
        return reading

    def latency_ns(self, size: int) -> int:
        """Time a packet on an idle switch, from the start of its first pass to that of its last.

        If the generator sends more than one, this is the time of the first.
        """
        sender = self.sender()
        reading = self.burst(sender, self.frames(size))
        if sender.exact and reading.offered.packets > 1:
            raise Netsm4Error(
                f"switch {self.spec.name} is encrypting other traffic too; stop it, then resume"
            )
        return reading.received.first_ns - reading.offered.first_ns

    def offer(self, generator: Generator, size: int, pps: float, seconds: float) -> Point:
        """Run one step of a sweep. Both rates are the chip's own counts over its own clock."""
        before = self._refused()
        packets = max(round(pps * seconds), 2)
        with ExitStack() as later, probe.watching(self.client, self._events):
            later.enter_context(generator.sending(self.frames(size), packets, pps))
        time.sleep(DRAIN_SECONDS)
        reading, refused = probe.read(self.client), self._refused() - before
        if reading.offered.packets < 2 or refused > reading.offered.packets * ALLOWED_LOSS:
            raise Netsm4Error(
                f"switch {self.spec.name} took in {reading.offered.packets} of the generator's "
                f"packets and refused {refused} (drops: {drop_counts(self.client) or 'none'}); "
                "check what it sends"
            )
        return Point(reading.offered.pps, reading.received.pps)

    def _refused(self) -> int:
        """Count the drops so far, except those that only mean overload, which a sweep seeks."""
        overload = self.program.framing.overload_drops
        return sum(n for reason, n in drop_counts(self.client).items() if reason not in overload)

    def require_chip(self, size: int, loops: int) -> None:
        """Refuse to call a simulator's timing `measured`, whatever the testbed file says."""
        if self.latency_ns(size) // max(loops, 1) not in _PASS_NS or not self._keeps_time(size):
            raise Netsm4Error(
                f"{self.lab.testbed.path}: switch {self.spec.name} does not keep a chip's time, so "
                'nothing was measured; set kind = "model" or kind = "software"'
            )

    def _keeps_time(self, size: int) -> bool:
        """Say whether the chip's clock runs as this machine's does."""
        sender, frames, moments = self.sender(), self.frames(size), []
        # An external generator may take any time to start, so it gives only an upper bound.
        bursts = [(1, 0.5), (1, 0.1)] if sender.exact else [(_UNHURRIED_PPS // 10, 0.0)]
        with probe.watching(self.client, self._events):
            for packets, pause in bursts:
                moments.append(time.monotonic())
                with sender.sending(frames, packets, _UNHURRIED_PPS):
                    moments.append(time.monotonic())
                    time.sleep(pause)
        least = moments[2] - moments[1] if sender.exact else 0
        most = time.monotonic() - moments[0]
        span = probe.read(self.client).offered
        return 0.8 * least < (span.last_ns - span.first_ns) / 1e9 < 1.2 * most

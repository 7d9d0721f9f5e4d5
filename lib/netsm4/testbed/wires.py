"""Carry frames to a switch's ports, and between software switches in this process."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error
from netsm4.testbed.description import SwitchPort

MOST_CABLES = 64  # that one packet may cross


class Wire(Protocol):
    """One switch's ports, seen from outside. BF Runtime carries tables; this carries frames."""

    def send(self, port: int, frames: Sequence[bytes]) -> None:
        """Put frames into a port."""

    def collect(self, expected: int | None = None, timeout: float = 2.0) -> dict[int, list[bytes]]:
        """Give what has left since the last call, by port, in order.

        It waits for `expected` frames, and for `timeout` seconds at most.
        """


@dataclass(frozen=True)
class Crossing:
    """A frame on a cable, as an eavesdropper sees it."""

    sender: SwitchPort
    frame: bytes


class Network:
    """Software switches joined by cables. Time is counted in passes, and moves only in `step`."""

    def __init__(
        self, switches: Mapping[str, Switch], cables: Iterable[tuple[SwitchPort, SwitchPort]]
    ) -> None:
        self.switches = switches
        self._far = {
            one: other
            for cable in cables
            for one, other in (cable, cable[::-1])
            if one[0] in switches and other[0] in switches
        }
        self._left: dict[str, dict[int, list[bytes]]] = {name: {} for name in switches}
        self._crossings: list[Crossing] = []
        self._hops: dict[tuple[str, int], int] = {}  # cables crossed, by switch and packet id

    @property
    def busy(self) -> bool:
        return any(switch.in_flight for switch in self.switches.values())

    def step(self) -> None:
        """Run one pass in every switch. What enters a cable arrives for the next pass."""
        arriving: dict[SwitchPort, list[tuple[bytes, int]]] = defaultdict(list)
        for name, switch in self.switches.items():
            if not switch.in_flight:
                continue
            outcome = switch.step()
            for packet in outcome.dropped:
                self._hops.pop((name, packet), None)
            for out in outcome.departures:
                end, hops = (name, out.port), self._hops.pop((name, out.packet), 0)
                if end not in self._far:
                    self._left[name].setdefault(out.port, []).append(out.frame)
                elif hops < MOST_CABLES:
                    self._crossings.append(Crossing(end, out.frame))
                    arriving[self._far[end]].append((out.frame, hops + 1))
                else:
                    raise Netsm4Error(
                        f"a packet has crossed {hops} cables, the last at {name}:{out.port}; "
                        "fix the routes, which send it round in a circle"
                    )
        for (name, port), packets in arriving.items():
            numbers = self.switches[name].inject(port, [frame for frame, _ in packets])
            for number, (_, hops) in zip(numbers, packets, strict=True):
                self._hops[name, number] = hops

    def settle(self) -> None:
        """Step until every packet has left the network or been dropped."""
        while self.busy:
            self.step()

    def take(self, name: str) -> dict[int, list[bytes]]:
        """Give what has left one switch's uncabled ports since the last call."""
        left, self._left[name] = self._left[name], {}
        return left

    def tap(self) -> list[Crossing]:
        """Give what has crossed the cables since the last call."""
        crossings, self._crossings = self._crossings, []
        return crossings


@dataclass(frozen=True)
class NetworkWire:
    """The Wire to one switch of a Network."""

    network: Network
    name: str

    def send(self, port: int, frames: Sequence[bytes]) -> None:
        self.network.switches[self.name].inject(port, frames)

    def collect(self, expected: int | None = None, timeout: float = 2.0) -> dict[int, list[bytes]]:
        self.network.settle()
        return self.network.take(self.name)

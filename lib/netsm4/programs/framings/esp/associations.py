"""Spread each direction of a tunnel over the loop ports, with a security association for each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from netsm4.bfrt.entries import Entry, Match, Range, Ternary
from netsm4.errors import Netsm4Error
from netsm4.programs.common.site import Policy, Site
from netsm4.programs.common.wire import EPOCHS, Mode, Verdict
from netsm4.programs.framings.esp import layout
from netsm4.programs.framings.esp.layout import MOST_ASSOCIATIONS, PLACES, SPI_SHIFT, tunnel
from netsm4.targets import PORTS_PER_PIPE

_ADMISSION = "Ingress.admission"
_ANY_SPI = Ternary(0, 0)
_STRIDE = 129  # between the places of one key's associations; it keeps nearby key ids apart


@dataclass(frozen=True)
class Direction:
    """One direction of a tunnel on one switch. Its associations are numbered from 0."""

    key_id: int
    mode: Mode
    places: tuple[int, ...]  # of each association, in the registers
    ports: tuple[int, ...]  # the loop port of each association
    next_hop: int | None  # the destination MAC address to give its frames

    def entries(self, spi: int) -> Iterator[Entry]:
        """Make the entries that steer its packets. `spi` is any SPI of its first association."""
        count, flows, first_byte = len(self.places), 1 << layout.FLOW_BITS, spi >> SPI_SHIFT
        for number in range(count):
            if self.mode is Mode.ENCRYPT:
                share = Range(number * flows // count, (number + 1) * flows // count - 1)
                yield self._steering(number, Verdict.ENCRYPT, share, _ANY_SPI)
            else:
                yield from self._windows(number, first_byte ^ number)
                # An unknown SPI goes with the first association, and is dropped and counted there.
                match = Ternary(first_byte ^ number, 0xFF) if number else _ANY_SPI
                yield self._steering(number, Verdict.DECRYPT, Range(0, flows - 1), match)

    def _steering(self, number: int, verdict: Verdict, flows: Range, spi: Ternary) -> Entry:
        port, name = self.ports[number], tunnel(self.key_id)
        key: dict[str, Match] = {"md.verdict": int(verdict), "hdr.enc.tunnel": name}
        key |= {"md.flow": flows, "spi": spi}
        data = {
            "port": port,
            "line": (name + self.ports[:number].count(port)) % MOST_ASSOCIATIONS,
            "number": number << SPI_SHIFT,
            "counter": counter_name(port, self.places[number]),
        }
        action = "loop_through"
        if self.next_hop is not None:
            action = "readdress"
            data["mac_high"], data["mac_low"] = divmod(self.next_hop, 1 << 16)
        table = f"{_ADMISSION}.association"
        return Entry(table, key, f"{_ADMISSION}.{action}", data, priority=1 if number else 2)

    def _windows(self, number: int, spi_byte: int) -> Iterator[Entry]:
        for nth, epoch in enumerate(EPOCHS):
            key = {"hdr.enc.tunnel": tunnel(self.key_id), "hdr.enc.epoch": epoch, "spi": spi_byte}
            data = {"window": self.places[number] * len(EPOCHS) + nth}
            yield Entry("Ingress.replay.windows", key, "Ingress.replay.use_window", data)


def counter_name(port: int, place: int) -> int:
    """Name the cell that numbers an association's packets. The name goes into their IVs."""
    return port // PORTS_PER_PIPE << 16 | place


def room(tunnels: int) -> int:
    """Count the associations that each direction can have on a switch with so many tunnels."""
    return max(1, min(MOST_ASSOCIATIONS, PLACES // max(tunnels, 1)))


@lru_cache(maxsize=16)
def directions(site: Site, mode: Mode) -> dict[int, Direction]:
    """Lay out the directions that a switch sends, or those that it receives, by key id.

    Unless a policy gives the number, a sender has an association for each loop port, and a receiver
    takes as many as it has room for.
    """
    policies = {_key_id(policy, mode): policy for policy in site.policies}
    usual = room(len(policies))
    if mode is Mode.ENCRYPT:
        usual = min(usual, len(site.loop_ports))
    counts = {key_id: policy.associations[mode] or usual for key_id, policy in policies.items()}
    return {
        key_id: Direction(
            key_id,
            mode,
            tuple(places),
            tuple(_loop_port(site, key_id, number) for number in range(len(places))),
            policies[key_id].next_hops[mode],
        )
        for key_id, places in _places(counts).items()
    }


def _key_id(policy: Policy, mode: Mode) -> int:
    return policy.send_id if mode is Mode.ENCRYPT else policy.receive_id


def _loop_port(site: Site, key_id: int, number: int) -> int:
    return site.loop_ports[(tunnel(key_id) + number) % len(site.loop_ports)]


def _places(counts: dict[int, int]) -> dict[int, list[int]]:
    """Give each association a place of its own, which adding a tunnel seldom moves."""
    owners: dict[int, int] = {}
    for key_id in counts:
        if (other := owners.setdefault(tunnel(key_id), key_id)) != key_id:
            raise Netsm4Error(
                f"the key ids {other} and {key_id} would share a switch's registers; ESP needs ids "
                f"that differ modulo {PLACES}, and so takes at most {PLACES} tunnels"
            )
    if sum(counts.values()) > PLACES or max(counts.values(), default=0) > MOST_ASSOCIATIONS:
        raise Netsm4Error(
            f"a switch has room for {PLACES} associations each way, and a tunnel for "
            f"{MOST_ASSOCIATIONS}, but its tunnels ask for {sum(counts.values())}; "
            "give them fewer `associations`"
        )
    places = {key_id: [tunnel(key_id)] for key_id in counts}
    for key_id in sorted(counts):
        for number in range(1, counts[key_id]):
            place = (key_id + number * _STRIDE) % PLACES
            while place in owners:
                place = (place + 1) % PLACES
            owners[place] = key_id
            places[key_id].append(place)
    return places

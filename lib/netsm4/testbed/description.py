"""Describe what a testbed file says: switches, ports, cables and the tunnels between networks."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from ipaddress import IPv4Address, ip_network
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StrictInt,
)

from netsm4.control.ports import LANES, FrontPort
from netsm4.emulator.chips import CHIPS, PORT_NUMBERS
from netsm4.errors import Netsm4Error
from netsm4.programs import get_program
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Network, Policy, Route, Site
from netsm4.programs.common.wire import SWITCH_IDS
from netsm4.programs.framings.bare.base import Bare
from netsm4.programs.framings.esp.associations import room
from netsm4.programs.framings.esp.layout import MOST_ASSOCIATIONS
from netsm4.targets import PORTS_PER_PIPE, TOFINO1, get_target


def _word(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _speed(value: Any) -> Any:
    typed = isinstance(value, str) and re.fullmatch(r"(\d{1,3}) ?(g|gbps|gbe)?", _word(value))
    return int(typed[1]) if typed else value


def _target(name: str) -> str:
    try:
        return get_target(name).name
    except Netsm4Error as error:
        raise ValueError(error) from None


def _network(value: Any) -> Network:
    if not isinstance(value, str):
        raise ValueError('write a prefix in quotes, such as "10.0.1.0/24"')
    return ip_network(value.strip())


def _mac(value: Any) -> int:
    """Read a MAC address with colons, hyphens or Cisco's dots."""
    digits = re.sub("[-:.]", "", _word(value)) if isinstance(value, str) else ""
    if not re.fullmatch("[0-9a-f]{12}", digits):
        raise ValueError('write a MAC address in quotes, such as "02:00:00:00:00:01"')
    return int(digits, 16)


def _several(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


_Networks = Annotated[
    tuple[Annotated[Network, PlainValidator(_network)], ...], BeforeValidator(_several)
]
_PortNumber = Annotated[StrictInt, Field(ge=0, lt=PORT_NUMBERS)]
_Mac = Annotated[int, PlainValidator(_mac)]
Word = BeforeValidator(_word)


class Section(BaseModel):
    """A table of the file. A misspelt name is an error, since it could leave traffic in clear."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)


class Port(Section):
    port: _PortNumber
    role: Annotated[Literal["host", "link", "loop", "generator"], Word]
    gbps: Annotated[Literal[1, 10, 25, 40, 50, 100, 200, 400], BeforeValidator(_speed)] = 100
    fec: Annotated[Literal["none", "fc", "rs"], Word] = "none"
    autoneg: Annotated[Literal["default", "on", "off"], Word] = "default"
    interface: str | None = None  # of this machine, cabled to the port
    routes: _Networks = ()
    returns_to: _PortNumber | None = None  # for a cipher in its own pipe: a port of the user's pipe
    _target: str = TOFINO1.name  # set by its switch

    @property
    def internal(self) -> bool:
        """Say whether this is a pipe's own recirculation port, which has no connector."""
        return self.port in CHIPS[self._target].recirculation_ports

    @property
    def looped(self) -> bool:
        """Say whether what leaves by this port enters by it again."""
        return self.role == "loop" or self.returns_to is not None

    @property
    def pipe(self) -> int:
        return self.port // PORTS_PER_PIPE

    @property
    def lanes(self) -> range:
        """Give the port numbers that this port takes. A fast one takes those after its own."""
        width = 1 if self.internal else LANES[self.gbps]
        return range(self.port, self.port + width)


class SwitchSpec(Section):
    name: str
    kind: Annotated[Literal["software", "model", "tofino"], Word]
    target: Annotated[str, AfterValidator(_target)] = TOFINO1.name
    address: str | None = None  # None: a software switch, started in this process
    device: Annotated[StrictInt, Field(ge=0, lt=256)] = 0
    ports: tuple[Port, ...]

    def model_post_init(self, context: Any) -> None:
        for port in self.ports:
            port._target = self.target

    def numbers(self, *roles: str) -> tuple[int, ...]:
        """Give the device port numbers that have one of these roles."""
        return tuple(port.port for port in self.ports if port.role in roles)

    def front_ports(self, *roles: str) -> list[FrontPort]:
        """Give the settings of all the ports with a connector, or of those with these roles."""
        return [
            FrontPort(port.port, port.lanes, port.gbps, port.fec, port.autoneg, port.looped)
            for port in self.ports
            if not port.internal and (port.role in roles or not roles)
        ]


class End(Section):
    switch: str | None = None  # None: outside this testbed
    networks: Annotated[_Networks, Field(min_length=1)]
    key_id: Annotated[StrictInt, Field(ge=SWITCH_IDS[0], le=SWITCH_IDS[-1])]  # it encrypts with
    address: IPv4Address | None = None  # in ESP's outer header
    next_hop_mac: _Mac | None = None  # the destination of the frames that it puts on the link
    host_mac: _Mac | None = None  # the destination of the frames that it delivers


class Tunnel(Section):
    ends: tuple[End, End]
    clear_tcp_port: Annotated[StrictInt, Field(ge=1, le=65535)] | None = None
    associations: Annotated[StrictInt, Field(ge=1, le=MOST_ASSOCIATIONS)] | None = None  # each way


@dataclass(frozen=True)
class Direction:
    """One way through a tunnel. It has one key, named by the sender's `key_id`."""

    sender: End
    receiver: End
    clear_tcp_port: int | None
    associations: int | None = None

    @property
    def outer(self) -> tuple[IPv4Address, IPv4Address] | None:
        """Give ESP's outer source and destination, if the file has them."""
        ours, theirs = self.sender.address, self.receiver.address
        return None if ours is None or theirs is None else (ours, theirs)

    def __str__(self) -> str:
        return f"{self.sender.switch or 'outside'} -> {self.receiver.switch or 'outside'}"


SwitchPort = tuple[str, int]  # a switch's name and one of its ports


@dataclass(frozen=True)
class Testbed:
    """A lab. `read_testbed` makes one from a file, and checks it."""

    __test__ = False  # despite its name, nothing for pytest

    path: Path
    program: Program  # as built for the first switch's chip
    switches: dict[str, SwitchSpec]
    tunnels: tuple[Tunnel, ...]
    cables: tuple[tuple[SwitchPort, SwitchPort], ...]
    key_file: Path
    pass_arp: bool = False
    ordered: bool = False
    measuring: bool = False  # its tunnels carry only a campaign's frames, under throwaway keys

    def __post_init__(self) -> None:
        if self.as_published and not self.measuring:
            name = self.program.name
            raise Netsm4Error(
                f"{name} has no policy, so it cannot protect a tunnel; name a hardened program "
                f"such as sm4-ctr, and measure this one with `netsm4 measure --program {name}`"
            )

    @property
    def as_published(self) -> bool:
        """Say whether the program is a paper's bare design, which only a campaign may load."""
        return isinstance(self.program.framing, Bare)

    @property
    def directions(self) -> dict[int, Direction]:
        """Give both ways through every tunnel, by key id."""
        return {
            sender.key_id: Direction(sender, receiver, tunnel.clear_tcp_port, tunnel.associations)
            for tunnel in self.tunnels
            for sender, receiver in (tunnel.ends, tunnel.ends[::-1])
        }

    def only(self, name: str | None = None) -> SwitchSpec:
        """Give the switch of that name, or the testbed's one switch."""
        if name is None and len(self.switches) == 1:
            (name,) = self.switches
        if name is None or name not in self.switches:
            asked = "several switches" if name is None else f"no switch {name!r}"
            raise Netsm4Error(f"{self.path} has {asked}; name one of {', '.join(self.switches)}")
        return self.switches[name]

    def program_for(self, name: str | None = None) -> Program:
        """Give the program as built for one switch's chip."""
        target = self.only(name).target
        if target == self.program.target.name:
            return self.program
        return replace(get_program(self.program.name, target), keys=self.program.keys)

    def site(self, name: str | None = None) -> Site:
        """Gather one switch's ports, routes and policies, from which its entries are made."""
        switch, counts = self.only(name), self._associations()
        return Site(
            host_ports=switch.numbers("host", "generator"),
            link_ports=switch.numbers("link"),
            loop_ports=switch.numbers("loop"),
            routes=tuple(Route(net, port.port) for port in switch.ports for net in port.routes),
            policies=tuple(
                Policy(
                    local=way.sender.networks,
                    remote=way.receiver.networks,
                    send_id=way.sender.key_id,
                    receive_id=way.receiver.key_id,
                    clear_tcp_port=way.clear_tcp_port,
                    outer=way.outer,
                    associations=(counts[way.sender.key_id], counts[way.receiver.key_id]),
                    next_hops=(way.sender.next_hop_mac, way.sender.host_mac),
                )
                for way in self.directions.values()
                if way.sender.switch == switch.name
            ),
            pass_arp=self.pass_arp,
            ordered=self.ordered,
            returns=tuple((p.port, p.returns_to) for p in switch.ports if p.returns_to is not None),
        )

    def _associations(self) -> dict[int, int | None]:
        """Give each direction's number of ESP associations, where both of its ends can know it.

        Unless the file gives it, there is one for each of the sender's loop ports, as far as both
        switches have room.
        """
        ways = self.directions
        tunnels = Counter(way.sender.switch for way in ways.values())

        def usual(sender: str | None, receiver: str | None) -> int | None:
            if sender is None or receiver is None:
                return None
            loop_ports = len(self.switches[sender].numbers("loop"))
            return min(loop_ports, room(tunnels[sender]), room(tunnels[receiver]))

        return {
            key_id: way.associations or usual(way.sender.switch, way.receiver.switch)
            for key_id, way in ways.items()
        }

    def in_software(self) -> "Testbed":
        """Give the same lab, with every switch a software switch in this process."""
        change = {"kind": "software", "address": None, "device": 0}
        switches = {name: spec.model_copy(update=change) for name, spec in self.switches.items()}
        return replace(self, switches=switches)

"""One switch's place in a network: its ports, routes, policies and keys."""

from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network

from netsm4.programs.common.wire import Mode

Network = IPv4Network | IPv6Network


@dataclass(frozen=True)
class Key:
    """A secret, and the name that packets know it by."""

    secret: bytes = field(repr=False)
    switch_id: int = 1
    epoch: int = 1
    modes: tuple[Mode, ...] = (Mode.ENCRYPT, Mode.DECRYPT)


@dataclass(frozen=True)
class Route:
    prefix: Network
    port: int


@dataclass(frozen=True)
class Policy:
    """Protects all that hosts send to `remote`, and all that comes from there to `local`."""

    local: tuple[Network, ...]
    remote: tuple[Network, ...]
    send_id: int  # the switch_id of the key that encrypts
    receive_id: int  # the switch_id of the key that decrypts
    clear_tcp_port: int | None = None


@dataclass(frozen=True)
class Site:
    """Ports are device port numbers.

    A prefix may have one route to a host port and one to a link port. Decrypted packets take only
    routes to host ports; the rest take the link port where a prefix has both.
    """

    host_ports: tuple[int, ...]
    link_ports: tuple[int, ...]
    loop_ports: tuple[int, ...]
    routes: tuple[Route, ...]
    policies: tuple[Policy, ...]
    pass_arp: bool = False  # route ARP by the address that it asks for
    ordered: bool = False  # give every packet the passes of the longest


HOST_PORT, LINK_PORT, LOOP_PORT = 0, 1, 68
EVERYWHERE = (IPv4Network("0.0.0.0/0"), IPv6Network("::/0"))

# With no testbed file: encrypt all that enters the host port, decrypt all that enters the link.
DEFAULT_SITE = Site(
    host_ports=(HOST_PORT,),
    link_ports=(LINK_PORT,),
    loop_ports=(LOOP_PORT,),
    routes=tuple(Route(prefix, port) for prefix in EVERYWHERE for port in (HOST_PORT, LINK_PORT)),
    policies=(Policy(EVERYWHERE, EVERYWHERE, send_id=1, receive_id=1),),
)

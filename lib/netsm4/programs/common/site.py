"""One switch's place in a network: its ports, routes, policies and keys."""

from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv4Network, IPv6Network

from netsm4.programs.common.wire import Mode
from netsm4.targets import TOFINO1, Target

Network = IPv4Network | IPv6Network


@dataclass(frozen=True)
class Key:
    """A key is a secret, with the id and the epoch by which packets name it."""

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
    """A policy protects what hosts send to `remote`, and what comes from there to `local`."""

    local: tuple[Network, ...]
    remote: tuple[Network, ...]
    send_id: int  # the switch_id of the key that encrypts
    receive_id: int  # the switch_id of the key that decrypts
    clear_tcp_port: int | None = None
    # The rest is for ESP alone. A pair has the value for sending, and then that for receiving.
    outer: tuple[IPv4Address, IPv4Address] | None = None  # our address, and the peer's
    associations: tuple[int | None, int | None] = (None, None)  # None: as the ports and room allow
    next_hops: tuple[int | None, int | None] = (None, None)  # destination MACs; None: unchanged


@dataclass(frozen=True)
class Site:
    """A site is one switch's ports, routes and policies. Ports are device port numbers.

    A prefix may have one route to a host port and one to a link port. Decrypted packets take only
    routes to host ports; the rest take the link port where a prefix has both.

    Where the cipher has a pipe of its own, a host port is looped and has no cable. `returns` pairs
    such a port with the looped port of the user's pipe that receives the hosts' traffic instead.
    """

    host_ports: tuple[int, ...]
    link_ports: tuple[int, ...]
    loop_ports: tuple[int, ...]
    routes: tuple[Route, ...]
    policies: tuple[Policy, ...]
    pass_arp: bool = False  # route ARP by the address that it asks for
    ordered: bool | None = None  # whether to keep each flow in order; None: only ESP does
    returns: tuple[tuple[int, int], ...] = ()

    @property
    def looped_ports(self) -> tuple[int, ...]:
        """List the cipher's ports that must be in loopback."""
        return (*self.loop_ports, *dict(self.returns))

    def port_for(self, mode: Mode) -> int:
        """Return a port by which a packet enters to be encrypted, or to be decrypted."""
        return (self.host_ports if mode is Mode.ENCRYPT else self.link_ports)[0]


EVERYWHERE = (IPv4Network("0.0.0.0/0"), IPv6Network("::/0"))


def default_site(target: Target) -> Site:
    """Make a site that encrypts all that enters its first port, and decrypts on its second."""
    host, link = target.first_port, target.first_port + 1
    return Site(
        host_ports=(host,),
        link_ports=(link,),
        loop_ports=(target.internal_port,),
        routes=tuple(Route(prefix, port) for prefix in EVERYWHERE for port in (host, link)),
        policies=(Policy(EVERYWHERE, EVERYWHERE, send_id=1, receive_id=1),),
    )


DEFAULT_SITE = default_site(TOFINO1)
(HOST_PORT,), (LINK_PORT,) = DEFAULT_SITE.host_ports, DEFAULT_SITE.link_ports
(LOOP_PORT,) = DEFAULT_SITE.loop_ports

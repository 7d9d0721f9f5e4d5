"""Which of a testbed's ports a campaign's packets use, and those ports as the model counts them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Network
from itertools import product

from netsm4.errors import Netsm4Error
from netsm4.model.parameters import FRONT_GBPS
from netsm4.model.ports import Ports
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Network
from netsm4.programs.common.wire import Mode
from netsm4.programs.framings.esp import Esp
from netsm4.programs.framings.esp.associations import directions
from netsm4.testbed.description import Port, Testbed


@dataclass(frozen=True)
class ProtectedPath:
    """Addresses that the switch encrypts between, the port that they lead to, and the key's id."""

    source: str
    destination: str
    port: Port
    key_id: int


def protected_paths(testbed: Testbed, name: str) -> list[ProtectedPath]:
    """Find a path for each port that ciphertext leaves by, first those that can be captured."""
    paths: dict[int, ProtectedPath] = {}
    routes = [(port, route) for port in testbed.only(name).ports for route in _ipv4(port.routes)]
    to_links = {route for port, route in routes if port.role == "link"}
    # Where a prefix leads to both a host port and a link port, ciphertext takes the link.
    routes = [(port, net) for port, net in routes if port.role == "link" or net not in to_links]
    for policy in testbed.site(name).policies:
        for local, remote in product(_ipv4(policy.local)[:1], _ipv4(policy.remote)):
            for port, route in routes:
                if port.port not in paths and route.overlaps(remote):
                    narrower = max(route, remote, key=lambda net: net.prefixlen)
                    addresses = _host(local), _host(narrower)
                    paths[port.port] = ProtectedPath(*addresses, port, policy.send_id)
    if not paths:
        raise Netsm4Error(
            f"{testbed.path}: switch {name} has no route to the far end of an IPv4 tunnel; add one"
        )
    return sorted(
        paths.values(), key=lambda path: (path.port.role != "link", not path.port.interface)
    )


def model_ports(testbed: Testbed, name: str, program: Program, external: bool) -> Ports:
    """Count the ports that a campaign's packets use under this program.

    Flows spread evenly, so ports that share a job all count as the slowest of them.
    """
    spec = testbed.only(name)
    loops, hosts, generators = (
        [port for port in spec.ports if port.role == role] for role in ("loop", "host", "generator")
    )
    paths = protected_paths(testbed, name)
    if isinstance(program.framing, Esp):  # A tunnel uses only the ports of its associations.
        ways = directions(testbed.site(name), Mode.ENCRYPT)
        used = {number for path in paths for number in ways[path.key_id].ports}
        loops = [port for port in loops if port.port in used]
    front = [port for port in loops if not port.internal]
    inputs = hosts if external or not generators else generators
    outputs = [path.port for path in paths]
    return Ports(
        front=len(front),
        internal=len(loops) - len(front),
        inputs=max(len(inputs), 1),
        port_gbps=_slowest(front),
        pipes=len(loops) / max(Counter(port.pipe for port in loops).values()),
        input_gbps=_slowest(inputs),
        outputs=len(outputs),
        output_gbps=_slowest(outputs),
    )


def _slowest(ports: Iterable[Port]) -> float:
    """Return the lowest speed of the front ports. An internal port has no speed to set."""
    return min((port.gbps for port in ports if not port.internal), default=FRONT_GBPS.value)


def _ipv4(networks: Iterable[Network]) -> list[IPv4Network]:
    return [network for network in networks if isinstance(network, IPv4Network)]


def _host(network: Network) -> str:
    return str(network[min(1, network.num_addresses - 1)])

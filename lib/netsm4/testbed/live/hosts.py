"""Choose the testbed and the two hosts of a live session."""

from dataclasses import dataclass, replace
from ipaddress import IPv4Address, IPv4Network
from pathlib import Path

from netsm4.errors import Netsm4Error
from netsm4.files import TESTBEDS
from netsm4.programs import get_program
from netsm4.testbed.description import End, SwitchPort, Testbed
from netsm4.testbed.testbed_file import read_testbed


@dataclass(frozen=True)
class Host:
    address: IPv4Address
    jack: SwitchPort


def live_testbed(path: Path | None, program: str | None) -> Testbed:
    """Give a file's lab, or the shipped one, in software. `program` replaces the file's own."""
    testbed = read_testbed(path or TESTBEDS / "esp.toml").in_software()
    if path is None:  # The hosts are told each other's addresses, so not even ARP crosses in clear.
        testbed = replace(testbed, pass_arp=False)
    if program is None:
        return testbed
    chosen = get_program(program, testbed.program.target)
    if not chosen.framing.protects_tunnel or not chosen.decrypts:
        raise Netsm4Error(
            f"{chosen.name} cannot protect a tunnel in both directions; use sm4-esp or sm4-ctr"
        )
    turned_off = testbed.program.framing.keeps_order and not testbed.ordered
    return replace(testbed, program=chosen, ordered=chosen.framing.keeps_order and not turned_off)


def hosts(testbed: Testbed) -> tuple[Host, Host]:
    """Choose the client's host and the server's, one at each end of the first tunnel."""
    near, far = testbed.tunnels[0].ends
    return _host(testbed, near), _host(testbed, far)


def _host(testbed: Testbed, end: End) -> Host:
    """Find the first address of the end's IPv4 networks that an uncabled host port leads to."""
    cabled = {jack for cable in testbed.cables for jack in cable}
    for port in testbed.switches[end.switch].ports if end.switch else ():
        jack = (end.switch or "", port.port)
        for route in port.routes if port.role == "host" and jack not in cabled else ():
            for network in end.networks:
                if isinstance(network, IPv4Network) and network.overlaps(route):
                    narrower = max(network, route, key=lambda prefix: prefix.prefixlen)
                    return Host(IPv4Address(next(iter(narrower.hosts()))), jack)
    raise Netsm4Error(
        f"{testbed.path}: live needs a switch at each end of the first tunnel, with a host port "
        "that routes one of that end's IPv4 networks; see testbeds/esp.toml"
    )

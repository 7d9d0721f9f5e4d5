"""The entries of common/admission.p4.j2 and routing.p4.j2: ports, policies and routes."""

from dataclasses import dataclass

from netsm4.bfrt.entries import Entry, Lpm, Range, Ternary
from netsm4.errors import Netsm4Error
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Network, Policy, Site
from netsm4.programs.common.wire import VERSION, Next, Role, Verdict
from netsm4.programs.framings.policy import Matches, PolicyFields, policy_entries

_FLOW_HASHES = 1 << 16
_YES, _NO = Ternary(1, 1), Ternary(0, 1)
PROBE_ENTRIES = [  # of common/probe.p4.j2: a first pass, and a last one
    Entry(
        "Ingress.probe.events",
        {"md.role": int(role), "md.verdict": int(verdict), "md.next_hop": int(next_hop)},
        "Ingress.probe.note",
        {"event": event},
    )
    for event, role, verdict, next_hop in (
        (0, Role.HOST, Verdict.ENCRYPT, Next.LOOP),
        (1, Role.LOOP, Verdict.NONE, Next.ROUTE),
    )
]


@dataclass(frozen=True)
class _UdpPolicy(PolicyFields):
    program: Program

    def tcp_port(self, end: str, port: int) -> Matches:
        return {"has_ports": _YES, "is_udp": _NO, f"hdr.ports.{end}_port": Ternary(port, 0xFFFF)}

    def protected(self, policy: Policy) -> Matches | None:
        if not self.program.decrypts:
            return None
        return {
            "has_link": _YES,
            "hdr.link.version": Ternary(VERSION, 0xFF),
            "hdr.link.suite": Ternary(int(self.program.suite), 0xFF),
            "hdr.link.switch_id": Ternary(policy.receive_id, 0x3FFF),
        }

    def sender(self, policy: Policy) -> dict[str, int]:
        return {"switch_id": policy.send_id}


def epoch_entry(switch_id: int, epoch: int) -> Entry:
    """Make the one entry that switches a sender to another epoch's key."""
    return Entry(
        "Ingress.admission.current_epoch",
        {"hdr.enc.switch_id": switch_id},
        "Ingress.admission.use_epoch",
        {"epoch": epoch},
    )


def _role_entries(site: Site) -> list[Entry]:
    return [
        Entry(
            "IngressParser.$PORT_METADATA",
            {"ig_intr_md.ingress_port": port},
            None,
            {"role": int(role)},
        )
        for role, ports in (
            (Role.LOOP, site.loop_ports),
            (Role.LINK, site.link_ports),
            (Role.HOST, site.host_ports),
        )
        for port in ports
    ]


def _spread_entries(ports: tuple[int, ...]) -> list[Entry]:
    edges = [n * _FLOW_HASHES // len(ports) for n in range(len(ports) + 1)]
    return [
        Entry(
            "Ingress.admission.spread",
            {"md.flow": Range(edges[n], edges[n + 1] - 1)},
            "Ingress.admission.loop_through",
            {"port": port},
            priority=1,
        )
        for n, port in enumerate(ports)
    ]


def _route_entries(site: Site, version: int) -> list[Entry]:
    routes = [route for route in site.routes if route.prefix.version == version]
    to_hosts = {route.prefix: route.port for route in routes if route.port in site.host_ports}
    to_links = {route.prefix: route.port for route in routes if route.port in site.link_ports}
    # A decrypted packet may need the cipher's egress, so it leaves by the looped host port itself.
    # It comes back as clear traffic, which is what takes the route to the user's pipe.
    returns = dict(site.returns)
    ordinary = {prefix: returns.get(port, port) for prefix, port in to_hosts.items()} | to_links

    def lpm(prefix: Network) -> Lpm:
        return Lpm(int(prefix.network_address), prefix.prefixlen)

    entries = [
        Entry(
            f"Ingress.routing.route_ipv{version}",
            {"md.next_hop": int(next_hop), f"hdr.ipv{version}.dst_addr": lpm(prefix)},
            "Ingress.routing.send",
            {"port": port},
        )
        for next_hop, table in ((Next.ROUTE, ordinary), (Next.DELIVER, to_hosts))
        for prefix, port in table.items()
    ]
    if site.pass_arp and version == 4:
        entries += [
            Entry(
                "Ingress.routing.route_arp",
                {"hdr.arp.target_addr": lpm(prefix)},
                "Ingress.routing.send",
                {"port": port},
            )
            for prefix, port in ordinary.items()
        ]
    return entries


def check_site(program: Program, site: Site) -> None:
    if not site.loop_ports:
        port = program.target.internal_port
        raise Netsm4Error(f"a switch needs at least one loop port; add one, such as {port}")
    if site.ordered and not program.framing.keeps_order:
        raise Netsm4Error(
            f"{program.name} has no ordered mode; turn `ordered` off, or use sm4-esp or sm4-ctr"
        )


def network_entries(program: Program, site: Site, fields: PolicyFields) -> list[Entry]:
    """List the policies, then the routes, then the roles, so that nothing leaks during a load."""
    entries = []
    for version in (4, 6) if program.framing.ipv6 else (4,):
        entries += policy_entries(fields, site, version) + _route_entries(site, version)
    return entries + _role_entries(site)


def site_entries(program: Program, site: Site) -> list[Entry]:
    check_site(program, site)
    return _spread_entries(site.loop_ports) + network_entries(program, site, _UdpPolicy(program))

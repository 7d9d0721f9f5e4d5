"""The entries of ESP's tunnels: their policies, their keys' names and their outer headers."""

import hashlib
from collections.abc import Iterator
from ipaddress import IPv4Address

from netsm4.bfrt.entries import Entry, Ternary
from netsm4.programs.common.site import Key, Policy, Site
from netsm4.programs.common.wire import Mode, Role
from netsm4.programs.framings.esp.layout import SPI_SHIFT, tunnel
from netsm4.programs.framings.policy import Matches, PolicyFields

# From the addresses that RFC 5737 keeps for examples.
DEFAULT_OUTER = IPv4Address("192.0.2.1"), IPv4Address("192.0.2.2")
_TCP, _ESP = 6, 50
_ADMISSION = "Ingress.admission"


class EspPolicy(PolicyFields):
    def tcp_port(self, end: str, port: int) -> Matches:
        shift = 16 if end == "src" else 0
        return {
            "md.protocol": Ternary(_TCP, 0xFF),
            "md.after_ip": Ternary(port << shift, 0xFFFF << shift),
        }

    def protected(self, policy: Policy) -> Matches:
        """Match a packet as it leaves the loop, since only then are its addresses in clear."""
        return {
            "md.role": Ternary(int(Role.LOOP), 0xFF),
            "hdr.enc.tunnel": Ternary(tunnel(policy.receive_id), 0x1FF),
        }

    def sender(self, policy: Policy) -> dict[str, int]:
        return {"tunnel": tunnel(policy.send_id)}

    def outer(self, policy: Policy, version: int) -> Matches | None:
        if version != 4:
            return None
        addresses = zip(("dst", "src"), policy.outer or (), strict=False)
        ends: Matches = {end: Ternary(int(address), 0xFFFFFFFF) for end, address in addresses}
        return ends | {"md.protocol": Ternary(_ESP, 0xFF)}


def epoch_entry(key_id: int, epoch: int) -> Entry:
    key = {"hdr.enc.tunnel": tunnel(key_id)}
    return Entry(f"{_ADMISSION}.current_epoch", key, f"{_ADMISSION}.use_epoch", {"epoch": epoch})


def naming_entries(key: Key, spi: int) -> Iterator[Entry]:
    """Make what a key needs beside its round keys. The SPI admits packets, so it comes last."""
    name = {"hdr.enc.tunnel": tunnel(key.switch_id), "hdr.enc.epoch": key.epoch}
    # 31 bits, and never 0, which is what a register holds at the start.
    digest = hashlib.sha256(b"netsm4 fingerprint" + key.secret).digest()
    fingerprint = {"fingerprint": int.from_bytes(digest) % 0x7FFFFFFF + 1}
    if Mode.ENCRYPT in key.modes:
        data = fingerprint | {"spi": spi}
        yield Entry("Egress.numbering.sender", name, "Egress.numbering.use_key", data)
    if Mode.DECRYPT in key.modes:
        yield Entry("Ingress.replay.receiver", name, "Ingress.replay.use_key", fingerprint)
        data = {"tunnel": tunnel(key.switch_id), "epoch": key.epoch}
        match = {"spi": spi % (1 << SPI_SHIFT)}
        yield Entry(f"{_ADMISSION}.spi", match, f"{_ADMISSION}.use_key", data)


def peer_entries(site: Site) -> Iterator[Entry]:
    """Make the entries that give each tunnel's packets their outer header and their link port."""
    for key_id, policy in {policy.send_id: policy for policy in site.policies}.items():
        if (port := _link_port(site, policy)) is not None:
            ours, theirs = policy.outer or DEFAULT_OUTER
            name = tunnel(key_id)
            data = {"tunnel": name, "port": port, "src_addr": int(ours), "dst_addr": int(theirs)}
            key = {"hdr.enc.tunnel": name}
            yield Entry("Ingress.to_link.peer", key, "Ingress.to_link.send", data)


def _link_port(site: Site, policy: Policy) -> int | None:
    """Find the peer's port: that of the longest link route to the first network with one."""
    for remote in policy.remote:
        routes = [r for r in site.routes if r.port in site.link_ports and r.prefix.overlaps(remote)]
        if routes:
            return max(routes, key=lambda route: route.prefix.prefixlen).port
    return None

"""The policy table's entries; each framing that protects a tunnel has such a table."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field

from netsm4.bfrt.entries import Entry, Match, Ternary
from netsm4.errors import Netsm4Error
from netsm4.programs.common.site import Network, Policy, Site
from netsm4.programs.common.wire import Role

Matches = dict[str, Match]


class PolicyFields(ABC):
    """How one framing's policy table spells what the rules ask, beside roles and addresses."""

    @abstractmethod
    def tcp_port(self, end: str, port: int) -> Matches:
        """Match TCP with this port at `end`, which is "src" or "dst"."""

    @abstractmethod
    def protected(self, policy: Policy) -> Matches | None:
        """Match a packet from this policy's tunnel, or give None if the program cannot decrypt."""

    @abstractmethod
    def sender(self, policy: Policy) -> dict[str, int]:
        """Make the parameters of the action `encrypt`."""

    def outer(self, policy: Policy, version: int) -> Matches | None:
        """Match the outer header of this tunnel's packets, if the framing adds one."""
        return None


@dataclass(frozen=True)
class _Rule:
    """One rule of the policy. `rank` puts longer prefixes first, and then the narrower rule."""

    rank: tuple[int, int, int]
    key: Matches
    action: str
    data: dict[str, int] = field(default_factory=dict)


def _address(end: str, prefix: Network) -> Matches:
    if prefix.prefixlen > 64:
        raise Netsm4Error(f"a policy's IPv6 prefix is at most 64 bits long; shorten {prefix}")
    unmatched = max(0, prefix.max_prefixlen - 64)
    return {
        end: Ternary(int(prefix.network_address) >> unmatched, int(prefix.netmask) >> unmatched)
    }


def _role(role: Role) -> Matches:
    return {"md.role": Ternary(int(role), 0xFF)}


def _rules(fields: PolicyFields, policy: Policy, version: int) -> Iterator[_Rule]:
    remotes = [prefix for prefix in policy.remote if prefix.version == version]
    locals_ = [prefix for prefix in policy.local if prefix.version == version]
    port = policy.clear_tcp_port
    exceptions = [] if port is None else [fields.tcp_port(end, port) for end in ("src", "dst")]
    if outer := fields.outer(policy, version):
        yield _Rule((-128, -128, 0), _role(Role.LINK) | outer, "decrypt")
    for remote in remotes:
        for local in locals_:
            inbound = _role(Role.LINK) | _address("src", remote) | _address("dst", local)
            prefixes = (-local.prefixlen, -remote.prefixlen)
            for tcp in exceptions:
                yield _Rule((*prefixes, 0), inbound | tcp, "clear")
            if protected := fields.protected(policy):
                yield _Rule((*prefixes, 1), inbound | protected, "decrypt")
            yield _Rule((*prefixes, 2), inbound, "refuse")
        outbound = _address("dst", remote)
        for tcp in exceptions:
            yield _Rule((-remote.prefixlen, 1, 0), _role(Role.HOST) | outbound | tcp, "clear")
        # This matches any role, since the admit table refuses traffic from link to link.
        yield _Rule((-remote.prefixlen, 1, 1), outbound, "encrypt", fields.sender(policy))
    for local in locals_:
        for claimed in locals_:  # our own hosts are not on the link
            spoofed = _role(Role.LINK) | _address("src", claimed) | _address("dst", local)
            yield _Rule((-local.prefixlen, -claimed.prefixlen, 2), spoofed, "refuse")
        if any(remote.overlaps(local) and remote.prefixlen < local.prefixlen for remote in remotes):
            yield _Rule(
                (-local.prefixlen, 1, 2), _role(Role.HOST) | _address("dst", local), "clear"
            )


def policy_entries(fields: PolicyFields, site: Site, version: int) -> list[Entry]:
    """Make the policy's entries for one IP version. The last one passes all other traffic."""
    rules = [rule for policy in site.policies for rule in _rules(fields, policy, version)]
    rules.append(_Rule((1, 0, 0), {}, "clear"))
    # Policies that share a local prefix repeat its rule.
    unique = {frozenset(rule.key.items()): rule for rule in reversed(rules)}
    return [
        Entry(
            f"Ingress.admission.policy_ipv{version}",
            # An empty key would mean the default action.
            rule.key or {"md.role": Ternary(0, 0)},
            f"Ingress.admission.{rule.action}",
            rule.data,
            priority=((rule.rank[0] + 128) * 130 + rule.rank[1] + 128) * 3 + rule.rank[2],
        )
        for rule in sorted(unique.values(), key=lambda rule: rule.rank)
    ]

"""Check a testbed against its switches, and change nothing."""

import re
import socket
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from netsm4.bfrt.client import Client
from netsm4.bfrt.entries import Entry
from netsm4.control import controller
from netsm4.control.cipher import cipher_client
from netsm4.control.driver import check_chip, check_stages, check_version
from netsm4.control.port_counts import port_losses
from netsm4.control.ports import port_states, wait_for_links, wrong_settings
from netsm4.emulator.chips import CHIPS
from netsm4.errors import Netsm4Error
from netsm4.programs.common.site import Network, Site
from netsm4.testbed.description import SwitchSpec, Testbed
from netsm4.testbed.keyring import Keyring, read_keys
from netsm4.testbed.lab import connect, wanted_entries
from netsm4.testbed.mtu import link_mtu_faults

Level = Literal["ok", "note", "fault"]
_Remark = tuple[Level, str]
_QSFP28_LANES = 4
_LOOPBACK = re.compile(r"(localhost|127(\.\d+){3}|\[::1\]):\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Finding:
    level: Level  # a fault stops protected traffic; a note is worth knowing
    subject: str
    message: str


def examine(testbed: Testbed) -> Iterator[Finding]:
    """Yield every finding as it is made. One fault does not hide the others."""
    keys: Keyring | None = None
    if not testbed.program.framing.protects_tunnel:
        yield Finding("note", "program", f"{testbed.program.name} keeps no plaintext off the link")
    try:
        if not testbed.as_published:  # `measure` draws keys of its own.
            keys = read_keys(testbed)
            yield from (Finding(level, "keys", text) for level, text in _keys(testbed, keys))
    except Netsm4Error as error:
        yield Finding("fault", "keys", str(error))
    for name, spec in testbed.switches.items():
        subject = f"switch {name}"
        try:
            site = testbed.site(name)
            testbed.program_for(name).site_entries(site)  # It refuses what it cannot match.
            for check in (_routes(site), _connectors(spec), _switch(testbed, spec, keys)):
                yield from (Finding(level, subject, text) for level, text in check)
        except Netsm4Error as error:
            yield Finding("fault", subject, str(error))


def _keys(testbed: Testbed, keys: Keyring) -> Iterator[_Remark]:
    users: dict[bytes, int] = {}
    for n, way in testbed.directions.items():
        if n not in keys:
            yield "fault", f"{way} has no key {n}, so it is dropped; run `netsm4 keys make`"
        elif (first := users.setdefault(keys[n].secrets[keys[n].active], n)) != n:
            yield "note", f"keys {first} and {n} are one secret; run `netsm4 keys rotate`"
        elif keys[n].rotating:
            yield "note", f"key {n} is halfway through a rotation; run `netsm4 keys rotate`"
        else:
            yield "ok", f"{way} has key {n}, epoch {keys[n].active}"


def _within(inner: Network, outer: Network) -> bool:
    return inner.overlaps(outer) and inner.prefixlen >= outer.prefixlen


def _routes(site: Site) -> Iterator[_Remark]:
    remote = [net for policy in site.policies for net in policy.remote]
    for net in remote:
        if not any(route.prefix.overlaps(net) for route in site.routes):
            yield "fault", f"protected {net} has no route; add it to a link port's routes"
    to_hosts = [route.prefix for route in site.routes if route.port in site.host_ports]
    for net in (net for policy in site.policies for net in policy.local):
        if not any(prefix.overlaps(net) for prefix in to_hosts):
            level: Level = "fault" if site.link_ports else "note"
            yield level, f"{net} is on no host port, so nothing decrypted reaches it; add a route"
    for route in site.routes:
        if route.port in site.link_ports and not any(_within(route.prefix, n) for n in remote):
            yield (
                "note",
                f"no tunnel covers all of {route.prefix}: port {route.port} sends it clear",
            )
    for port in {policy.clear_tcp_port for policy in site.policies} - {None}:
        yield "note", f"TCP port {port} crosses the link in clear"


def _connectors(spec: SwitchSpec) -> Iterator[_Remark]:
    """Warn of a port on the upper four lanes of a Tofino 2 connector, which has eight."""
    for port in spec.front_ports("host", "link") if spec.kind == "tofino" else ():
        if port.port % CHIPS[spec.target].lanes >= _QSFP28_LANES and not port.loopback:
            yield (
                "note",
                f"port {port.port} is on the upper half of its connector, which a QSFP28 cable "
                "does not reach; use a multiple of 8, or a QSFP-DD cable",
            )


def _switch(testbed: Testbed, spec: SwitchSpec, keys: Keyring | None) -> Iterator[_Remark]:
    if spec.address is None:
        yield "ok", "a software switch, started by whatever opens this file"
        return
    here = {name for _, name in socket.if_nameindex()}
    for port in spec.ports:
        if port.interface and port.interface not in here:
            yield "fault", f"this machine has no interface {port.interface!r}; see `ip link`"
    for front in spec.front_ports() if spec.kind != "software" else ():
        if front.fec_fault:
            yield "fault", f"port {front.port}: {front.fec_fault}"
    if not _LOOPBACK.fullmatch(spec.address):
        yield (
            "note",
            f"keys cross the network to {spec.address} in clear, and others can read them there; "
            "start bf_switchd with --server-listen-local-only, and reach it through `ssh -L`",
        )
    program = testbed.program_for(spec.name)
    with connect(spec, program, bind=False) as client:
        check_chip(client, program.target)
        cipher = cipher_client(client, program)
        yield "ok", f"{spec.address} runs {client.program}"
        for check in (partial(check_stages, target=program.target), check_version):
            try:
                check(client)
            except Netsm4Error as error:
                yield "fault", str(error)
        yield from _ports(client, spec, "measure" if testbed.as_published else "load")
        yield from (("fault", fault) for fault in link_mtu_faults(client, spec, program))
        if keys is not None:
            yield _entries(cipher, wanted_entries(testbed, keys, spec.name, cipher))
        losses = port_losses(client, spec.numbers("host", "link"))
        if drops := controller.drop_counts(cipher) | losses:
            yield "note", "dropped so far: " + ", ".join(f"{n} {why}" for why, n in drops.items())
    try:  # Only binding shows whether another client is bound. It is undone at once.
        connect(spec, program).close()
    except Netsm4Error as error:
        yield "note", str(error)


def _entries(cipher: Client, wanted: list[Entry]) -> _Remark:
    found, count = controller.compare(cipher, wanted), controller.count_entries(wanted)
    if not (found.missing or found.stale):
        return "ok", f"the cipher's tables hold all {count} entries, and no others"
    return (
        "fault",
        f"of the cipher's {count} entries, {len(found.missing)} are missing or changed, and its "
        f"tables hold {len(found.stale)} stale ones; run `netsm4 load`",
    )


def _ports(client: Client, spec: SwitchSpec, command: str) -> Iterator[_Remark]:
    states = port_states(client)
    front = spec.front_ports()
    if absent := [str(port.port) for port in front if port.port not in states]:
        yield "fault", f"ports {', '.join(absent)} are not set up; run `netsm4 {command}`"
    right = []
    for port in (port for port in front if port.port in states):
        if wrong := wrong_settings(port, states[port.port]):
            names = ", ".join(wrong)
            yield "fault", f"port {port.port} has another {names}; run `netsm4 {command}`"
        else:
            right.append(port.port)
    down = [] if spec.kind == "model" else wait_for_links(client, right)  # It has no links.
    # The chip's generator stands in for the hosts, so their ports may well have no cable.
    spare = spec.numbers("host") if spec.numbers("generator") else ()
    for number in down:
        level: Level = "note" if number in spare else "fault"
        yield level, f"port {number} is down; check its cable, gbps, fec and autoneg"
    if up := [str(number) for number in right if number not in down]:
        yield "ok", f"ports {', '.join(up)} are ready"

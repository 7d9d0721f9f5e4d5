"""Read a testbed file, and refuse one that contradicts itself."""

import difflib
import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, StrictInt, ValidationError

from netsm4.emulator.chips import CHIPS, Chip
from netsm4.errors import Netsm4Error
from netsm4.files import Paths, as_path
from netsm4.programs import get_program
from netsm4.programs.common.site import Network
from netsm4.targets import PORTS_PER_PIPE
from netsm4.testbed.description import (
    End,
    Port,
    Section,
    SwitchPort,
    SwitchSpec,
    Testbed,
    Tunnel,
)

LARGEST_FILE = 4 << 20


class _File(Section):
    format: Literal[1] = 1
    program: str
    key_slots: Annotated[StrictInt, Field(ge=1, le=1 << 16)] | None = None
    keys: str | None = None
    pass_arp: bool = False
    ordered: bool | None = None
    cables: tuple[tuple[str, str], ...] = ()
    switches: Annotated[tuple[SwitchSpec, ...], Field(min_length=1)]
    tunnels: Annotated[tuple[Tunnel, ...], Field(min_length=1)]


_NAMES = {n for part in (_File, SwitchSpec, Port, Tunnel, End) for n in part.model_fields}


def read_testbed(path: Paths, key_file: Paths | None = None, *, measuring: bool = False) -> Testbed:
    """Read the lab that a TOML file describes. `key_file` replaces the one that the file names.

    Unless the file is read for `measuring`, its program must be one that protects a tunnel, and
    keeps packets in order if it can. A campaign sends one size at a time, so it needs no waiting.
    """
    path, key_file = as_path(path), as_path(key_file) if key_file else None
    try:
        file = _File.model_validate(_table(path))
        program, *_ = [get_program(file.program, switch.target) for switch in file.switches]
        if re.fullmatch(r"(0x)?[0-9a-f]{16,}", file.keys or "", re.IGNORECASE):
            raise Netsm4Error(
                "the setting `keys` holds a key; give it the name of a key file instead"
            )
        ordered_by_default = program.framing.keeps_order and not measuring
        testbed = Testbed(
            path=path,
            program=replace(program, keys=file.key_slots or program.keys),
            switches={switch.name: switch for switch in file.switches},
            tunnels=file.tunnels,
            cables=tuple((_cable_end(one), _cable_end(other)) for one, other in file.cables),
            key_file=key_file or path.parent / as_path(file.keys or f"{path.stem}.keys"),
            pass_arp=file.pass_arp,
            ordered=ordered_by_default if file.ordered is None else file.ordered,
            measuring=measuring,
        )
        if len(testbed.switches) < len(file.switches):
            raise Netsm4Error("two switches have the same name; rename one")
        for fault in _faults(testbed):
            raise Netsm4Error(fault)
    except ValidationError as error:
        raise Netsm4Error(f"{path}: {_explain(error)}") from None
    except Netsm4Error as error:
        raise Netsm4Error(f"{path}: {error}") from None
    return testbed


def _table(path: Path) -> dict[str, Any]:
    if path.stat().st_size > LARGEST_FILE:
        raise Netsm4Error(
            f"it is larger than {LARGEST_FILE >> 20} MB, so it is not a testbed file; check the "
            "path"
        )
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise Netsm4Error("not UTF-8 text; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise Netsm4Error(f"not TOML: {error}; see docs/testbed.md") from None


def _explain(error: ValidationError) -> str:
    """Describe the first fault. An unknown name goes first, since it explains a missing one."""
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    where = " ".join(f"#{p + 1}" if isinstance(p, int) else p for p in fault["loc"])
    if fault["type"] == "extra_forbidden":
        name = str(fault["loc"][-1])
        if name in _NAMES:
            return f"{where!r} is in the wrong table; see docs/testbed.md for its place"
        word = name.lower().replace("chip", "target")
        close = difflib.get_close_matches(word, _NAMES, 1)
        fix = f"did you mean {close[0]}?" if close else "docs/testbed.md lists them"
        return f"{where!r} is not a setting; {fix}"
    if fault["type"] == "missing":
        return f"{where} is missing; add it"
    value = "" if isinstance(fault["input"], dict | list) else f" is {fault['input']!r:.30}"
    fix = "; use the D_P column of `pm show`" if fault["loc"][-1] == "port" else ""
    if not fix and isinstance(fault["input"], str) and fault["input"].isdecimal():
        fix = "; write a number without quotes"
    return f"{where}{value}: {fault['msg'].removeprefix('Value error, ')}{fix}"


def _cable_end(text: str) -> SwitchPort:
    found = re.fullmatch(r"(.+?) *: *(\d{1,3})", text)
    if not found:
        raise Netsm4Error(f'cable end {text!r} is not SWITCH:PORT; write it as in "a:4"')
    return found[1], int(found[2])


def _faults(testbed: Testbed) -> Iterator[str]:
    program = testbed.program
    if testbed.ordered and not program.framing.keeps_order:
        yield f"{program.name} has no ordered mode; use sm4-ctr, or remove `ordered`"
    addresses: set[tuple[str, int]] = set()
    for switch in testbed.switches.values():
        if not re.fullmatch(r"[\w.-]{1,32}", switch.name):
            yield f"switch name {switch.name!r}: use up to 32 letters, digits, '.', '-' and '_'"
        if switch.address is None and switch.kind != "software":
            yield f'switch {switch.name} has no address; add address = "HOST:50052"'
        if switch.address is not None:
            if not re.fullmatch(r"([\w.-]+|\[[0-9a-fA-F:.]+\]):\d{1,5}", switch.address):
                yield f"switch {switch.name}: address {switch.address!r} is not HOST:PORT"
            if (switch.address, switch.device) in addresses:
                yield f"two switches are at {switch.address}; give each its own address"
            addresses.add((switch.address, switch.device))
        yield from (f"switch {switch.name}: {fault}" for fault in _port_faults(switch))
    yield from _cable_faults(testbed)
    yield from _tunnel_faults(testbed)
    networks = [net for way in testbed.directions.values() for net in way.sender.networks]
    networks += [net for s in testbed.switches.values() for p in s.ports for net in p.routes]
    for net in networks:
        if net.version == 6 and not program.framing.ipv6:
            yield f"{net} is IPv6, which this build of {program.name} does not parse; use sm4-ctr"


def _port_faults(switch: SwitchSpec) -> Iterator[str]:
    chip = CHIPS[switch.target]
    lanes: dict[int, Port] = {}
    routed: dict[tuple[Network, str], int] = {}
    for port in switch.ports:
        yield from _chip_faults(port, chip)
        width = 1 if switch.kind == "software" else len(port.lanes)
        for lane in range(port.port, port.port + width):
            other = lanes.setdefault(lane, port)
            if other is not port and other.port == port.port:
                yield (
                    f"port {port.port} is used twice, as {other.role} and as {port.role}; "
                    "give each its own port"
                )
            elif other is not port:
                yield (
                    f"ports {other.port} and {port.port} share a lane at {other.gbps} and "
                    f"{port.gbps} Gbps; move one, or lower its gbps"
                )
        if port.port % width:
            yield f"port {port.port} cannot run at {port.gbps} Gbps; use a multiple of {width}"
        if port.role in ("loop", "generator") and (port.routes or port.interface):
            yield f"{port.role} port {port.port} takes no routes or interface; remove them"
        yield from _return_faults(port, switch)
        for net in port.routes:
            first = routed.setdefault((net, port.role), port.port)
            if first != port.port or port.routes.count(net) > 1:
                yield f"{net} is routed twice, to ports {first} and {port.port}; keep one"
    if not switch.numbers("loop"):
        yield f'no port has role = "loop"; add one, such as port {chip.target.internal_port}'
    pipes = [port.pipe for port in switch.ports if port.role == "generator"]
    if len(set(pipes)) < len(pipes):
        yield "a pipe has one packet generator; keep one generator port in each"


def _return_faults(port: Port, switch: SwitchSpec) -> Iterator[str]:
    if port.returns_to is None:
        return
    if port.role != "host" or port.interface:
        yield f"port {port.port}: only a host port with no interface takes returns_to"
    if port.returns_to // PORTS_PER_PIPE in {other.pipe for other in switch.ports}:
        yield (
            f"port {port.port} returns to port {port.returns_to}, which is in the cipher's pipe; "
            "it must be a looped port of your own program's pipe"
        )


def _chip_faults(port: Port, chip: Chip) -> Iterator[str]:
    """Name what the file asks of this port that the chip cannot do."""
    target, number = chip.target, port.port
    in_pipe = range(target.first_port, max(chip.front_ports.stop, target.internal_port))
    internal = f"{target.internal_port} or {target.internal_port + PORTS_PER_PIPE}"
    if not (port.internal or number in chip.cpu_mac_ports or number % PORTS_PER_PIPE in in_pipe):
        yield f"there is no port {number} on {target.label}; use the D_P column of `pm show`"
    if port.gbps > 100 and chip.generation == 1:
        yield f'port {number}: {port.gbps} Gbps needs a switch with target = "tofino2"'
    if port.internal and port.role in ("host", "link") and not port.looped:
        yield f"port {number} has no connector; it can only be a loop or generator port"
    if port.internal and number % 2:
        yield f"port {number} recirculates at only 50 Gbps; use {internal}"
    if port.role == "generator" and not port.internal:
        yield f"port {number} has no packet generator; use {internal}"


def _cable_faults(testbed: Testbed) -> Iterator[str]:
    free = {
        (switch.name, port.port)
        for switch in testbed.switches.values()
        for port in switch.ports
        if port.role in ("host", "link") and not port.looped
    }
    used: set[SwitchPort] = set()
    for end in (end for cable in testbed.cables for end in cable):
        if end in used:
            yield f"port {end[0]}:{end[1]} is used twice in cables; keep one"
        if end not in free:
            yield f"cable end {end[0]}:{end[1]} is no host or link port; add it to that switch"
        used.add(end)
    interfaces: set[str] = set()
    for name in (p.interface for s in testbed.switches.values() for p in s.ports if p.interface):
        if name in interfaces:
            yield f"interface {name!r} is on two ports; keep one"
        interfaces.add(name)


def _tunnel_faults(testbed: Testbed) -> Iterator[str]:
    ids: set[int] = set()
    remote: dict[str, list[Network]] = {name: [] for name in testbed.switches}
    for number, tunnel in enumerate(testbed.tunnels, 1):
        if tunnel.ends[0].switch == tunnel.ends[1].switch:
            yield f"tunnel #{number} needs two switches, or one and an end that names none"
        if (tunnel.ends[0].address is None) != (tunnel.ends[1].address is None):
            yield f"tunnel #{number} has an address at one end; give both one, or neither"
        macs = [mac for end in tunnel.ends for mac in (end.next_hop_mac, end.host_mac)]
        if (tunnel.associations or any(macs)) and not testbed.program.framing.whole_packets:
            yield f"tunnel #{number}: only sm4-esp takes associations, next_hop_mac and host_mac"
        for end, other in (tunnel.ends, tunnel.ends[::-1]):
            if end.key_id in ids:
                yield f"key_id {end.key_id} is used twice; every end needs its own"
            ids.add(end.key_id)
            if end.switch in remote:
                remote[end.switch] += other.networks
            elif end.switch is not None:
                yield f"tunnel #{number} names switch {end.switch!r}; use {', '.join(remote)}"
        if pair := _overlap([*tunnel.ends[0].networks, *tunnel.ends[1].networks]):
            yield f"tunnel #{number}: {pair} overlap; list each address once"
    for name, networks in remote.items():
        if pair := _overlap(networks):
            yield f"switch {name} has tunnels to {pair}, which overlap; give each address one peer"


def _overlap(networks: list[Network]) -> str | None:
    """Name two prefixes that overlap. In sorted order, any overlap shows between neighbours."""
    ordered = sorted(networks, key=lambda net: (net.version, int(net[0]), net.prefixlen))
    for one, other in zip(ordered, ordered[1:], strict=False):
        if one.version == other.version and other[0] in one:
            return f"{one} and {other}"
    return None

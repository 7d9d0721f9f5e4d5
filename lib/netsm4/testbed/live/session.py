"""Let a client and a server talk through two software switches, and capture the link."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from netsm4.errors import Netsm4Error
from netsm4.outputs import check_free
from netsm4.packets.captures import Packet, write_capture
from netsm4.packets.frames import udp_payload
from netsm4.packets.ip import ESP, UDP, ip_packet, transport
from netsm4.packets.leaks import leaked
from netsm4.programs.common.program import Program
from netsm4.programs.common.wire import LINK_HEADER_BYTES, VERSION
from netsm4.testbed.description import SwitchPort, Testbed
from netsm4.testbed.interfaces import InterfaceWire, attach
from netsm4.testbed.keyring import new_keys
from netsm4.testbed.lab import Lab
from netsm4.testbed.live import echo
from netsm4.testbed.live.hosts import Host, hosts
from netsm4.testbed.live.namespaces import Namespace

ECHO = (sys.executable, "-I", echo.__file__)
_ECHO_SIZES = (1, 15, 64, 200, 320)
_PATIENCE_SECONDS = 10
_LINK_MTU = 1600  # a host's 1,500 B, and what encryption adds
_ETHERNET_BYTES, _ARP_BYTES, _ARP = 14, 28, b"\x08\x06"
_COMPARED = 10_000  # packets that are kept, from each side, for the search for plaintext


@dataclass(frozen=True)
class Report:
    client_status: int
    datagrams: int  # UDP, sent by the two hosts
    packets: int  # IP of any protocol, sent by the two hosts
    link_frames: int
    leaked_runs: int  # distinct runs of 8 payload bytes that were seen on the link
    dropped: dict[str, dict[str, int]]


def talk(
    testbed: Testbed,
    capture: Path,
    server: Sequence[str] | None = None,
    client: Sequence[str] | None = None,
) -> Report:
    """Build a lab of software switches under throwaway keys, and run until the client ends.

    An interrupt ends the client, and keeps the capture.
    """
    check_free(capture, "live")
    program, ends = testbed.program, hosts(testbed)
    with ExitStack() as stack:
        middle, near, far = (stack.enter_context(Namespace()) for _ in range(3))
        interfaces = _cable(testbed, middle, dict(zip(ends, (near, far), strict=True)))
        lab = stack.enter_context(Lab(testbed))
        lab.load(new_keys(testbed))

        def plug_in() -> InterfaceWire:
            """Start the switches, and tap what arrives at each port, the hosts' two first."""
            for name, switch in lab.network.switches.items():
                ports = {port: one for (owner, port), one in interfaces.items() if owner == name}
                stack.enter_context(attach(switch, ports))
            return stack.enter_context(InterfaceWire(dict(enumerate(interfaces.values()))))

        taps = middle.run(plug_in)
        _await_socket(stack.enter_context(_running(far, server or (*ECHO, "serve"))), ends[1])
        asking = stack.enter_context(_running(near, client or _echo_client(program, ends[1])))

        sent: list[bytes] = []
        overheard: list[bytes] = []
        datagrams = packets = link_frames = 0
        with write_capture(capture, by="live") as write, suppress(KeyboardInterrupt):
            for tap, frames in _traffic(taps, asking, lab):
                from_host = tap < len(ends)
                kept = sent if from_host else overheard
                kept += [
                    secret_part(program, frame, from_host)
                    for frame in frames[: _COMPARED - len(kept)]
                ]
                if from_host:
                    datagrams += sum(udp_payload(frame) is not None for frame in frames)
                    packets += sum(ip_packet(frame) is not None for frame in frames)
                    continue
                link_frames += len(frames)
                for frame in frames:
                    write(Packet(frame, time.time_ns()))
        drops = lab.drops()
    leaks = len(leaked(sent, overheard))
    return Report(asking.returncode, datagrams, packets, link_frames, leaks, drops)


def _cable(
    testbed: Testbed, middle: Namespace, ends: dict[Host, Namespace]
) -> dict[SwitchPort, str]:
    """Make the hosts' cables and the testbed's, and give the interface at each switch port."""
    jacks = [host.jack for host in ends] + [jack for cable in testbed.cables for jack in cable]
    interfaces = {jack: f"port{n}" for n, jack in enumerate(jacks)}
    for host, namespace in ends.items():
        middle.cable(interfaces[host.jack], namespace, "eth0")
    for host, peer in zip(ends, reversed(ends), strict=True):
        mac = None if testbed.pass_arp else ends[peer].mac("eth0")
        ends[host].address("eth0", str(host.address), str(peer.address), mac)
    for one, other in testbed.cables:
        middle.cable(interfaces[one], middle, interfaces[other], _LINK_MTU)
    return interfaces


def _echo_client(program: Program, server: Host) -> list[str]:
    """Ask for datagrams that the program takes and, if it takes any packet, for ping and TCP."""
    sizes = program.payload_sizes
    tasks = [str(size) for size in _ECHO_SIZES if size in sizes] or [str(sizes[0])]
    if program.framing.whole_packets:
        tasks = [str(_ECHO_SIZES[0]), "ping", "tcp"]
    return [*ECHO, "ask", str(server.address), *tasks]


def secret_part(program: Program, frame: bytes, from_host: bool) -> bytes:
    """Give the bytes of a frame of any protocol that the search for plaintext compares.

    It leaves out the headers that the program sends in clear, and the nonce on the link, whose
    small numbers could match a payload by chance.
    """
    packet = ip_packet(frame)
    if packet is None:
        headers = _ETHERNET_BYTES + _ARP_BYTES * (frame[12:14] == _ARP)
        return frame[headers:].rstrip(b"\0")  # Ethernet pads with zeros.
    protocol, body = transport(packet)
    if program.framing.whole_packets:
        return body[8 + program.nonce_bytes :] if protocol == ESP and not from_host else body
    if protocol != UDP:
        return body
    payload = body[8:]
    sealed = not from_host and payload[:1] == bytes([VERSION])
    return payload[LINK_HEADER_BYTES + program.nonce_bytes :] if sealed else payload


def _traffic(
    taps: InterfaceWire, client: subprocess.Popen[bytes], lab: Lab
) -> Iterator[tuple[int, list[bytes]]]:
    """Yield what the taps hear while the client runs, and until the network is quiet after it."""
    while client.poll() is None:
        yield from taps.collect(1, 0.1).items()
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline and ((seen := taps.collect(1, 0.5)) or lab.network.busy):
        yield from seen.items()


@contextmanager
def _running(host: Namespace, command: Sequence[str]) -> Iterator[subprocess.Popen[bytes]]:
    """Run a program on a host, with its output on standard error; end it and its children."""
    process = host.run(
        lambda: subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=2, process_group=0)
    )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _await_socket(server: subprocess.Popen[bytes], host: Host) -> None:
    """Wait until the server's host has a socket, which can only be the server's."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        for kind in ("udp", "udp6", "tcp", "tcp6"):
            with suppress(OSError):
                if Path(f"/proc/{server.pid}/net/{kind}").read_text().count("\n") > 1:
                    return
        time.sleep(0.05)
    raise Netsm4Error(
        f"the server opened no socket within {_PATIENCE_SECONDS} s; give --server a program that "
        f"stays in the foreground and listens on {host.address}"
    )

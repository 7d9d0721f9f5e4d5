"""Attach switch ports to Linux interfaces. Raw sockets need root, or CAP_NET_RAW."""

import selectors
import socket
import struct
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Self

from netsm4.emulator.attachment import Attachment
from netsm4.errors import Netsm4Error
from netsm4.packets.captures import LONGEST_FRAME
from netsm4.packets.frames import AROUND_PACKET, SHORTEST_FRAME

if TYPE_CHECKING:
    from netsm4.emulator.outcome import Departure
    from netsm4.emulator.switch import Switch

# These constants are from linux/if_packet.h, linux/if_ether.h and asm/socket.h.
_SOL_PACKET, _ADD_MEMBERSHIP, _AUXDATA, _PROMISCUOUS, _ALL_PROTOCOLS = 263, 1, 8, 1, 3
_RCVBUFFORCE, _VLAN_VALID, _TPID_VALID = 33, 1 << 4, 1 << 6
_GET_MTU, _MTU_REQUEST = 0x8921, struct.Struct("16si20x")  # SIOCGIFMTU, and its struct ifreq
_AUX = struct.Struct("I12xHH")  # tpacket_auxdata: status, VLAN tag, VLAN type
_BUFFER_BYTES = 16 << 20
_BURST = 4096  # frames read from one interface before the others get a turn


def _open(name: str) -> socket.socket:
    if sys.platform != "linux":
        raise Netsm4Error(f"interface {name!r}: ports can be attached to interfaces on Linux only")
    try:
        index = socket.if_nametoindex(name)
    except (OSError, ValueError):
        raise Netsm4Error(f"there is no interface {name!r}; `ip link` lists them") from None
    try:
        raw = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, 0)  # 0: hear nothing until bound
    except PermissionError:
        raise Netsm4Error(f"interface {name!r} needs root; run this with sudo") from None
    try:
        raw.setsockopt(socket.SOL_SOCKET, _RCVBUFFORCE, _BUFFER_BYTES)
    except PermissionError:
        raw.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
    raw.setsockopt(_SOL_PACKET, _AUXDATA, 1)
    raw.setsockopt(_SOL_PACKET, _ADD_MEMBERSHIP, struct.pack("iH10x", index, _PROMISCUOUS))
    raw.bind((name, _ALL_PROTOCOLS))
    if raw.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
        raw.close()
        raise Netsm4Error(f"interface {name!r} is down; bring it up with `ip link set`")
    return raw


def interface_mtu(name: str, any_socket: socket.socket) -> int:
    """Read the MTU of a Linux interface, in the network namespace that the socket belongs to."""
    import fcntl  # Windows has no such module.

    reply = fcntl.ioctl(any_socket, _GET_MTU, _MTU_REQUEST.pack(name.encode(), 0))
    return int(_MTU_REQUEST.unpack(reply)[1])


def _waiting(raw: socket.socket) -> Iterator[bytes]:
    """Yield the frames that have arrived, with the VLAN tag that the kernel took out put back."""
    for _ in range(_BURST):
        try:
            frame, notes, _, sender = raw.recvmsg(LONGEST_FRAME, 64, socket.MSG_DONTWAIT)
        except OSError:  # Nothing waits, or the link has gone down.
            return
        if sender[2] != socket.PACKET_OUTGOING:
            status, tag, kind = _AUX.unpack_from(notes[0][2])
            if status & _VLAN_VALID:
                kind = kind if status & _TPID_VALID else 0x8100
                frame = frame[:12] + struct.pack(">HH", kind, tag) + frame[12:]
            yield frame


class InterfaceWire:
    """A Wire whose ports are cabled to interfaces of this machine. Use it in a `with` block."""

    def __init__(self, interfaces: Mapping[int, str]) -> None:
        with ExitStack() as stack:
            self._ready = stack.enter_context(selectors.DefaultSelector())
            self._sockets = {p: stack.enter_context(_open(name)) for p, name in interfaces.items()}
            for port, raw in self._sockets.items():
                self._ready.register(raw, selectors.EVENT_READ, port)
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def longest_frame(self, port: int) -> int:
        """Give the size of the longest untagged frame that a port's interface sends, with FCS."""
        raw = self._sockets[port]
        return interface_mtu(raw.getsockname()[0], raw) + AROUND_PACKET

    def send(self, port: int, frames: Sequence[bytes]) -> None:
        if port not in self._sockets:
            raise Netsm4Error(f'port {port} has no interface; give it interface = "NAME"')
        try:
            for frame in frames:
                self._sockets[port].send(frame)
        except OSError as error:
            raise Netsm4Error(
                f"interface {self._sockets[port].getsockname()[0]!r}: {error.strerror}; "
                "bring it up, with an MTU that holds the frames"
            ) from None

    def collect(self, expected: int | None = None, timeout: float = 2.0) -> dict[int, list[bytes]]:
        found: dict[int, list[bytes]] = {}
        deadline = time.monotonic() + timeout
        while ready := self._ready.select(deadline - time.monotonic()):
            for key, _ in ready:
                for frame in _waiting(self._sockets[key.data]):
                    found.setdefault(key.data, []).append(frame)
            if expected is not None and sum(map(len, found.values())) >= expected:
                break
            if time.monotonic() > deadline:
                break
        return found


@contextmanager
def attach(switch: "Switch", interfaces: Mapping[int, str]) -> Iterator[threading.Thread]:
    """Carry frames between a software switch and interfaces, in a thread, until the block ends.

    The thread ends early only on an error, which is raised when the block ends.
    """
    stop = threading.Event()
    failures: list[Exception] = []

    def send(wire: InterfaceWire, departures: Sequence["Departure"]) -> None:
        for out in departures:
            try:
                if out.port in interfaces:  # A port with no cable loses the frame.
                    wire.send(out.port, [out.frame])
            except Netsm4Error:  # The interface is down, or its MTU is too small.
                switch.attached[out.port].failed_sends += 1

    def pump(wire: InterfaceWire) -> None:
        try:
            while not stop.is_set():
                for port, frames in wire.collect(1, 0.05).items():
                    # A veth leaves out the padding that a network card adds.
                    padded = [frame.ljust(SHORTEST_FRAME, b"\0") for frame in frames]
                    # Frames go one by one, since a chip finishes a packet long before the next.
                    _, outcome = switch.play(port, padded, [0] * len(padded))
                    send(wire, outcome.departures)
                send(wire, switch.settle().departures)  # those that another thread has injected
        except Exception as error:
            failures.append(error)

    with InterfaceWire(interfaces) as wire:
        switch.attached = {p: Attachment(partial(wire.longest_frame, p)) for p in interfaces}
        thread = threading.Thread(target=pump, args=(wire,), daemon=True)
        thread.start()
        try:
            yield thread
        finally:
            stop.set()
            thread.join()
            switch.attached = {}
    if failures:
        raise failures[0]

"""Make nameless network namespaces and veth pairs, which end with their last user."""

import array
import ctypes
import fcntl
import os
import socket
import struct
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeVar

from pyroute2 import IPRoute

from netsm4.errors import Netsm4Error

# These constants are from linux/sched.h, linux/sockios.h and linux/ethtool.h.
_CLONE_NEWNET, _SIOCETHTOOL, _SET_TX_CHECKSUM = 0x40000000, 0x8946, 0x17

T = TypeVar("T")


class Namespace:
    """A network namespace, and the one thread that lives in it. Use it in a `with` block."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(max_workers=1)
        self.run(enter_new_namespace)
        self._fd = self.run(lambda: os.open("/proc/thread-self/ns/net", os.O_RDONLY))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._thread.shutdown()
        os.close(self._fd)

    def run(self, task: Callable[[], T]) -> T:
        """Call `task` inside. The sockets, threads and processes that it starts stay there."""
        return self._thread.submit(task).result()

    def cable(self, name: str, far: "Namespace", far_name: str, mtu: int = 1500) -> None:
        """Join an interface here to one in `far`, and bring both up."""

        def add() -> None:
            with IPRoute() as links:
                peer = {"ifname": far_name, "net_ns_fd": far._fd, "mtu": mtu}
                links.link("add", ifname=name, kind="veth", peer=peer, mtu=mtu)

        self.run(add)
        self.run(lambda: _bring_up(name))
        far.run(lambda: _bring_up(far_name))
        self.run(lambda: _wait_until_running(name))
        far.run(lambda: _wait_until_running(far_name))

    def address(self, name: str, address: str, peer: str, peer_mac: str | None) -> None:
        """Give an interface its address, and a route to one peer. With a MAC, it needs no ARP."""

        def add() -> None:
            with IPRoute() as links:
                index = socket.if_nametoindex(name)
                links.addr("add", index=index, address=address, prefixlen=32)
                links.route("add", dst=f"{peer}/32", oif=index, scope="link")
                if peer_mac:
                    links.neigh("add", ifindex=index, dst=peer, lladdr=peer_mac, state="permanent")

        self.run(add)

    def mac(self, name: str) -> str:
        def read() -> str:
            with IPRoute() as links:
                return str(links.get_links(socket.if_nametoindex(name))[0].get("IFLA_ADDRESS"))

        return self.run(read)


def enter_new_namespace() -> None:
    """Move the calling thread into a new namespace, which has only its own loopback."""
    if ctypes.CDLL(None, use_errno=True).unshare(_CLONE_NEWNET):
        raise Netsm4Error(
            f"cannot make a network namespace ({os.strerror(ctypes.get_errno())}); it needs "
            "root: use sudo and, in a container, --privileged"
        )
    with suppress(OSError):  # Only to keep IPv6's greetings out of the drop counters.
        Path("/proc/sys/net/ipv6/conf/default/disable_ipv6").write_text("1")
    _bring_up("lo")


def _bring_up(name: str) -> None:
    if name != "lo":
        # With offload on, a veth leaves UDP's checksum for a network card that is not there.
        setting = array.array("I", [_SET_TX_CHECKSUM, 0])
        request = struct.pack("16sP16x", name.encode(), setting.buffer_info()[0])
        with socket.socket(type=socket.SOCK_DGRAM) as any_socket:
            fcntl.ioctl(any_socket, _SIOCETHTOOL, request)
    with IPRoute() as links:
        links.link("set", index=socket.if_nametoindex(name), state="up")


def _wait_until_running(name: str) -> None:
    """Wait up to 10 s for the kernel to notice the link. Until it does, it drops all frames."""
    deadline = time.monotonic() + 10
    with IPRoute() as links:
        while links.get_links(socket.if_nametoindex(name))[0].get("IFLA_OPERSTATE") != "UP":
            if time.monotonic() > deadline:
                raise Netsm4Error(f"the interface {name!r} did not come up in 10 s; run this again")
            time.sleep(0.005)

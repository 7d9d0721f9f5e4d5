"""Act as network programs that know nothing of the switches: `serve`, and `ask HOST ...`.

Each further word of `ask` is the size of a UDP datagram, or `ping`, or `tcp`.
`time HOST FILE` measures a ping and a transfer for `netsm4 bench`.
"""

import json
import socket
import sys
import threading
import time
import timeit
from pathlib import Path
from statistics import median

PORT = 5000
PATIENCE_SECONDS = 120
LINE = b"Attack at dawn, by the north gate; the password is swordfish. "
TCP_BYTES = 3000  # two full packets, and a short one
TIMED_TCP_BYTES = 4_000_000
TIMED_PINGS = 51


def _text(size: int) -> bytes:
    return (LINE * (size // len(LINE) + 1))[:size]


def serve() -> None:
    with (
        socket.create_server(("", PORT)) as listener,
        socket.socket(type=socket.SOCK_DGRAM) as server,
    ):
        threading.Thread(target=_receive_stream, args=(listener,), daemon=True).start()
        server.bind(("", PORT))
        server.settimeout(10 * PATIENCE_SECONDS)
        while True:
            message, sender = server.recvfrom(2048)
            server.sendto(message, sender)


def _receive_stream(listener: socket.socket) -> None:
    connection, _ = listener.accept()
    with connection, connection.makefile("rb") as stream:
        text = stream.read()
        connection.sendall(str(len(text)).encode() if text == _text(len(text)) else b"wrong")


def _datagram(host: str, size: int) -> str:
    with socket.socket(type=socket.SOCK_DGRAM) as client:
        client.connect((host, PORT))
        client.send(_text(size))
        if client.recv(2048) != _text(size):
            sys.exit(f"{size} B came back changed")
    return f"{size} B came back from {host}"


def _ping(host: str) -> str:
    """Ping a host through a socket for which Linux fills in the identifier and the checksum."""
    with open("/proc/sys/net/ipv4/ping_group_range", "w") as allowed:  # noqa: PTH123
        allowed.write("0 0")  # root, in this host's namespace alone
    with socket.socket(type=socket.SOCK_DGRAM, proto=socket.IPPROTO_ICMP) as client:
        client.sendto(b"\x08" + bytes(7) + _text(56), (host, 0))
        if client.recv(2048)[8:] != _text(56):
            sys.exit("the ping came back changed")
    return f"{host} answered a ping"


def _transfer(host: str, size: int = TCP_BYTES) -> str:
    with socket.create_connection((host, PORT)) as client:
        client.sendall(_text(size))
        client.shutdown(socket.SHUT_WR)
        if client.recv(20) != str(size).encode():
            sys.exit("the TCP transfer arrived changed")
    return f"{size} B reached {host} over TCP"


def ask(host: str, tasks: list[str]) -> None:
    for task in tasks:
        special = {"ping": _ping, "tcp": _transfer}.get(task)
        print(special(host) if special else _datagram(host, int(task)), flush=True)


def measure(host: str, results: Path) -> None:
    ping_seconds = median(timeit.repeat(lambda: _ping(host), number=1, repeat=TIMED_PINGS))
    start = time.perf_counter()
    _transfer(host, TIMED_TCP_BYTES)
    mbps = 8 * TIMED_TCP_BYTES / (time.perf_counter() - start) / 1e6
    results.write_text(json.dumps({"ping_ms": 1000 * ping_seconds, "tcp_mbps": mbps}))


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        serve()
    socket.setdefaulttimeout(PATIENCE_SECONDS)
    if sys.argv[1] == "time":
        measure(sys.argv[2], Path(sys.argv[3]))
    else:
        ask(sys.argv[2], sys.argv[3:])

"""Act as network programs that know nothing of the switches: `serve`, and `ask HOST ...`.

Each further word of `ask` is the size of a UDP datagram, or `ping`, or `tcp`.
"""

import socket
import sys
import threading

PORT = 5000
PATIENCE_SECONDS = 120
LINE = b"Attack at dawn, by the north gate; the password is swordfish. "
TCP_BYTES = 3000  # two full packets, and a short one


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
        connection.sendall(b"whole" if stream.read() == _text(TCP_BYTES) else b"wrong")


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


def _transfer(host: str) -> str:
    with socket.create_connection((host, PORT)) as client:
        client.sendall(_text(TCP_BYTES))
        client.shutdown(socket.SHUT_WR)
        if client.recv(5) != b"whole":
            sys.exit("the TCP transfer arrived changed")
    return f"{TCP_BYTES} B reached {host} over TCP"


def ask(host: str, tasks: list[str]) -> None:
    socket.setdefaulttimeout(PATIENCE_SECONDS)
    for task in tasks:
        special = {"ping": _ping, "tcp": _transfer}.get(task)
        print(special(host) if special else _datagram(host, int(task)), flush=True)


if __name__ == "__main__":
    serve() if sys.argv[1] == "serve" else ask(sys.argv[2], sys.argv[3:])

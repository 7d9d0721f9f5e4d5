"""Two ordinary UDP programs, which know nothing of the switches: `serve` and `ask HOST`."""

import socket
import sys

PORT = 5000
PATIENCE_SECONDS = 60
LINE = b"Attack at dawn, by the north gate; the password is swordfish. "


def serve() -> None:
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("", PORT))
        server.settimeout(10 * PATIENCE_SECONDS)
        while True:
            message, sender = server.recvfrom(2048)
            server.sendto(message, sender)


def ask(host: str) -> None:
    with socket.socket(type=socket.SOCK_DGRAM) as client:
        client.connect((host, PORT))
        client.settimeout(PATIENCE_SECONDS)
        for size in (1, 15, 64, 200, 320):
            message = (LINE * 6)[:size]
            client.send(message)
            if client.recv(2048) != message:
                sys.exit(f"{size} B came back changed")
            print(f"{size} B came back from {host}", flush=True)


if __name__ == "__main__":
    serve() if sys.argv[1] == "serve" else ask(sys.argv[2])

"""A bfrt_python script that runs tour.py on Intel's model, and writes its output to printed.txt."""

# ruff: noqa: F821
import contextlib
import select
import socket
import time
import traceback
from pathlib import Path

SILENCE = 4  # seconds after which no more frames are expected
here, wires = Path(__file__).parent, {}
for port in range(4):
    wire = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, 0)
    wire.bind((f"veth{2 * port + 1}", 3))  # 3 is every protocol.
    wires[wire] = port


def send(frame):
    bfrt.complete_operations()
    time.sleep(SILENCE / 2)  # The model takes a moment to apply what has been written.
    next(iter(wires)).send(frame)
    left = []
    while ready := select.select(list(wires), [], [], SILENCE)[0]:
        for each in ready:
            out, sender = each.recvfrom(2048)
            if sender[2] != socket.PACKET_OUTGOING:
                left.append((wires[each], out))
    return left


names = {"bfrt": bfrt, "send": send, "wait": lambda queue: queue.get(timeout=120)}
with (here / "printed.txt").open("w") as printed, contextlib.redirect_stdout(printed):
    try:
        exec((here / "tour.py").read_text(), names)
    except Exception:
        traceback.print_exc(file=printed)

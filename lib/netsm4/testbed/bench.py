"""Time the software switch through each interface that users call.

Times are processor time, so that other programs on the machine matter less. Only `live`, which
waits for the kernel and for other processes, is timed by the clock on the wall.
"""

import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pysm4

from netsm4.errors import Netsm4Error
from netsm4.packets.captures import Packet, write_capture
from netsm4.packets.frames import udp_frame
from netsm4.programs import get_program
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import HOST_PORT, Key
from netsm4.programs.common.wire import Mode
from netsm4.testbed.software import SoftwareSwitch, run_message

PROGRAM, PAYLOAD_BYTES = "sm4-4x2", 64
_BURST = 4096
_PYSM4_PACKETS = 200  # It is slow, so it gets only the first so many.
_IP_AND_UDP_BYTES = 28
_RATE = "packets/s"


@dataclass(frozen=True)
class Rates:
    """Packets per second of processor time."""

    switch_pps: float
    pysm4_pps: float


class Timing(NamedTuple):
    job: str
    value: float
    unit: str


def bench(packets: int = 8 * _BURST) -> Rates:
    """Time the switch and pysm4 on the same payloads, and check that their ciphertexts agree."""
    draw = random.Random(0).randbytes
    program, secret = get_program(PROGRAM), draw(16)
    payloads = [draw(PAYLOAD_BYTES) for _ in range(packets)]
    frames = [udp_frame(payload) for payload in payloads]
    with SoftwareSwitch(program, [Key(secret)]) as running:
        seconds = _sending(running, frames, _BURST)
        left = running.send(HOST_PORT, frames[:_PYSM4_PACKETS]).departures

    start = time.process_time()
    expected = [_pysm4(payload, secret) for payload in payloads[:_PYSM4_PACKETS]]
    pysm4_seconds = time.process_time() - start

    if [program.output(out.frame, Mode.ENCRYPT) for out in sorted(left)] != expected:
        raise Netsm4Error(f"{PROGRAM} and pysm4 disagree; undo any edit to p4src/")
    return Rates(packets / seconds, len(expected) / pysm4_seconds)


def _pysm4(payload: bytes, secret: bytes) -> bytes:
    key = int.from_bytes(secret)
    blocks = (int.from_bytes(payload[at : at + 16]) for at in range(0, len(payload), 16))
    return b"".join(pysm4.encrypt(block, key).to_bytes(16) for block in blocks)


def _sending(running: SoftwareSwitch, frames: Sequence[bytes], burst: int) -> float:
    """Return the seconds that the frames take, so many at a time, once the code is compiled."""
    running.send(HOST_PORT, frames[:1])
    start, left = time.process_time(), 0
    for first in range(0, len(frames), burst):
        left += len(running.send(HOST_PORT, frames[first : first + burst]).departures)
    seconds = time.process_time() - start
    if left != len(frames):
        raise Netsm4Error(f"{running.program.name} dropped packets; undo any edit to p4src/")
    return max(seconds, time.get_clock_info("process_time").resolution)


def _ip_packets(sizes: Sequence[int]) -> list[bytes]:
    """Return frames whose IP packets have these sizes."""
    draw = random.Random(0).randbytes
    return [udp_frame(draw(size - _IP_AND_UDP_BYTES)) for size in sizes]


def from_python(packets: int = 500) -> Iterator[Timing]:
    """Time single packets and bursts through `SoftwareSwitch.send`, and `run_message`."""
    chance = random.Random(0)
    mixed = [chance.randint(40, 1500) for _ in range(packets)]
    jobs = {
        PROGRAM: {"64 B payloads": [udp_frame(chance.randbytes(64)) for _ in range(packets)]},
        "sm4-esp": {
            "64 B packets": _ip_packets([64] * packets),
            "1,500 B packets": _ip_packets([1500] * packets),
            "packets of 40 to 1,500 B": _ip_packets(mixed),
        },
    }
    for name, by_size in jobs.items():
        program = get_program(name)
        with SoftwareSwitch(program, [Key(chance.randbytes(program.key_bytes))]) as running:
            for size, frames in by_size.items():
                alone = 1000 * _sending(running, frames, 1) / packets
                yield Timing(f"{name}, {size}, one at a time", alone, "ms")
                together = packets / _sending(running, frames, packets)
                yield Timing(f"{name}, {size}, {packets} at a time", together, _RATE)

        yield Timing(f"run_message again, {name}, a new key", 1000 * _rerun(program), "ms")


def _rerun(program: Program, times: int = 10) -> float:
    draw, message = random.Random(0).randbytes, program.framing.sample_message(program, 64)
    start = time.process_time()
    for _ in range(times):
        run_message(program, draw(program.key_bytes), message)
    return (time.process_time() - start) / times


def commands() -> Iterator[Timing]:
    """Time `run`, `emulate` and `pcap` from their start to their exit."""
    key = random.Random(0).randbytes(get_program("sm4-esp").key_bytes).hex()
    with TemporaryDirectory() as name:
        folder = Path(name)
        message = ("run", PROGRAM, "--key", key[:32], "--hex", "00" * PAYLOAD_BYTES)
        yield Timing(
            f"netsm4 run {PROGRAM}", median(_command(folder, *message) for _ in "123"), "s"
        )

        _command(folder, "generate", "sm4-esp", "--key", key, "--out", ".")
        emulate = (
            "emulate",
            "sm4-esp.p4",
            "--entries",
            "entries.json",
            "--pcap",
            "in.pcap",
            "--out",
        )
        pcap = ("pcap", "--key", key, "in.pcap")
        for words, size, packets in ((emulate, 64, 100_000), (pcap, 1500, 20_000)):
            with write_capture(folder / "in.pcap", force=True) as write:
                for number, frame in enumerate(_ip_packets([size] * packets)):
                    write(Packet(frame, number * 1000))
            rate = packets / _command(folder, *words, f"{size}.pcap")
            yield Timing(
                f"netsm4 {words[0]}, sm4-esp, {packets:,} packets of {size:,} B", rate, _RATE
            )


def _command(folder: Path, *words: str) -> float:
    """Run a command, and return its seconds. Windows gives only those of the clock on the wall."""
    before, start = os.times(), time.perf_counter()
    command = [sys.executable, "-m", "netsm4", *words]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if ran.returncode:
        raise Netsm4Error(f"netsm4 {words[0]} failed: {ran.stderr.strip().splitlines()[-1:]}")
    after = os.times()
    used = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return time.perf_counter() - start if sys.platform == "win32" else used


def live() -> Iterator[Timing]:
    """Time a ping and a TCP transfer through two `sm4-esp` switches. It needs Linux and root."""
    from netsm4.testbed.live.hosts import hosts, live_testbed
    from netsm4.testbed.live.session import ECHO, talk

    testbed = live_testbed(None, "sm4-esp")
    with TemporaryDirectory() as name:
        found, server = Path(name, "times.json"), hosts(testbed)[1]
        client = [*ECHO, "time", str(server.address), str(found)]
        if talk(testbed, Path(name, "link.pcap"), client=client).client_status:
            raise Netsm4Error("the client that times `live` failed; try `netsm4 live` itself")
        times = json.loads(found.read_text(encoding="utf-8"))
    yield Timing("netsm4 live, sm4-esp, a ping's round trip", times["ping_ms"], "ms")
    yield Timing("netsm4 live, sm4-esp, a TCP transfer", times["tcp_mbps"], "Mbit/s")

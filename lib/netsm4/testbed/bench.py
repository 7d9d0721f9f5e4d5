"""Time the software switch against pysm4, on the same bytes in one run."""

import random
import time
from dataclasses import dataclass

import pysm4

from netsm4.errors import Netsm4Error
from netsm4.packets.frames import udp_frame
from netsm4.programs import get_program
from netsm4.programs.common.site import HOST_PORT, Key
from netsm4.programs.common.wire import Mode
from netsm4.testbed.replay import BATCH
from netsm4.testbed.software import SoftwareSwitch

PROGRAM, PAYLOAD_BYTES = "sm4-4x2", 64
_PYSM4_PACKETS = 400  # It is slow, so it gets only the first so many.
_WARM_UP = 16


@dataclass(frozen=True)
class Rates:
    """Packets per second of processor time, so that other programs on the machine matter less."""

    switch_pps: float
    pysm4_pps: float


def bench(packets: int = 2 * BATCH) -> Rates:
    """Loading is not timed. The two must also agree on the ciphertext."""
    draw = random.Random(0).randbytes
    program, secret = get_program(PROGRAM), draw(16)
    payloads = [draw(PAYLOAD_BYTES) for _ in range(packets)]
    frames = [udp_frame(payload) for payload in payloads]
    with SoftwareSwitch(program, [Key(secret)]) as running:
        running.send(HOST_PORT, frames[:_WARM_UP])
        left = []
        start = time.process_time()
        for first in range(0, packets, BATCH):
            left += running.send(HOST_PORT, frames[first : first + BATCH]).departures
        switch_seconds = time.process_time() - start

    start = time.process_time()
    expected = [_pysm4(payload, secret) for payload in payloads[:_PYSM4_PACKETS]]
    pysm4_seconds = time.process_time() - start

    outputs = [program.output(out.frame, Mode.ENCRYPT) for out in sorted(left)]
    if len(outputs) != packets or outputs[: len(expected)] != expected:
        raise Netsm4Error(f"{PROGRAM} and pysm4 disagree; undo any edit to p4src/")
    return Rates(packets / switch_seconds, len(expected) / pysm4_seconds)


def _pysm4(payload: bytes, secret: bytes) -> bytes:
    key = int.from_bytes(secret)
    blocks = (int.from_bytes(payload[at : at + 16]) for at in range(0, len(payload), 16))
    return b"".join(pysm4.encrypt(block, key).to_bytes(16) for block in blocks)

"""Three sources of load: the chip's packet generator, an external one, and a plain wire."""

import math
import subprocess
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from netsm4.bfrt import fixed
from netsm4.bfrt.client import Client
from netsm4.bfrt.entries import Entry
from netsm4.campaigns import commands, probe
from netsm4.emulator.chips import CHIPS
from netsm4.errors import Netsm4Error
from netsm4.packets.captures import Packet, write_capture
from netsm4.packets.frames import offsets, udp_payload, with_payload
from netsm4.targets import PORTS_PER_PIPE, TOFINO1, Target
from netsm4.testbed.wires import Wire

Frames = Sequence[bytes]

FLOWS = 4096  # enough to load 30 loop ports evenly
PATIENCE = 60.0  # seconds for a generator to start, or for Intel's model to catch up

_APP = {"app_id": 0}
_MOST_BATCHES, _LONGEST_GAP_NS = 1 << 16, 3 * 10**9


class Generator(Protocol):
    kind: ClassVar[str]
    exact: ClassVar[bool]  # whether it sends just the number of packets that it is asked for

    def sending(self, frames: Frames, packets: int, pps: float) -> AbstractContextManager[None]:
        """Send about `packets` packets like these frames, and stop when the block ends."""


def wait_until(done: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not done():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.005)
    return True


@dataclass(frozen=True)
class ChipGenerator:
    """The generators behind these ports share the load, each with one of the frames.

    A one-shot timer sends a fixed number of packets, so the load ends even if the controller dies.
    """

    kind: ClassVar[str] = "chip"
    exact: ClassVar[bool] = True
    client: Client
    ports: tuple[int, ...]
    target: Target = TOFINO1

    def check_frame(self, frame: bytes) -> None:
        least = CHIPS[self.target.name].generator_min_bytes + fixed.GENERATOR_HEADER_BYTES
        if len(frame) < least:
            raise Netsm4Error(
                f"the packet generator of {self.target.label} sends no frame under {least} B, and "
                f"the shortest here has {len(frame)}; give --payload with longer payloads only"
            )

    @contextmanager
    def sending(self, frames: Frames, packets: int, pps: float) -> Iterator[None]:
        ports = self.ports[:packets]
        pipes = [port // PORTS_PER_PIPE for port in ports]
        share = packets // len(ports)
        batch = min(share, FLOWS)
        batches = min(share // batch, _MOST_BATCHES)
        gap_ns = 1e9 * len(ports) / pps
        enable = {"pktgen_enable": True}
        stop, start = (self._app(None, {"app_enable": on}) for on in (False, True))
        self.client.modify(
            Entry(self._table("port_cfg"), {"dev_port": p}, None, enable) for p in ports
        )
        try:
            for number, pipe in enumerate(pipes):
                # The generator's own header stands in for the destination MAC. Its packet
                # number is in the flow hash, so a batch spreads over the loop ports.
                body = frames[number % len(frames)][fixed.GENERATOR_HEADER_BYTES :]
                place = {"pkt_buffer_offset": 0, "pkt_buffer_size": len(body)}
                buffer = Entry(self._table("pkt_buffer"), place, None, {"buffer": body})
                settings = _timing(batch, batches, gap_ns) | self._source(ports[number])
                app = self._app("trigger_timer_one_shot", settings | {"pkt_len": len(body)})
                self.client.modify([stop, buffer, app], pipe)
            for pipe in pipes:
                self.client.modify([start], pipe)
            # Asked for more than its line rate, a generator takes longer. The probe cannot wait.
            limit = batch * batches * gap_ns / 1e9 + 0.5 if batches > 1 else PATIENCE
            wait_until(lambda: all(self._sent(pipe) >= batch * batches for pipe in pipes), limit)
            yield
        finally:
            for pipe in pipes:
                self.client.modify([stop], pipe)

    def _sent(self, pipe: int) -> int:
        return self.client.get([self._app(None, {})], pipe)[0].data["pkt_counter"]

    def _table(self, name: str) -> str:
        return f"{fixed.table_prefix(self.target)}.pktgen.{name}"

    def _app(self, action: str | None, settings: dict[str, Any]) -> Entry:
        return Entry(self._table("app_cfg"), _APP, action, settings)

    def _source(self, port: int) -> dict[str, Any]:
        """Name the channel to send on, since Tofino 2 has several in each pipe."""
        local = port % PORTS_PER_PIPE
        channel = {} if self.target == TOFINO1 else {"assigned_chnl_id": local}
        return {"pipe_local_source_port": local, **channel}


def _timing(batch: int, batches: int, gap_ns: float) -> dict[str, Any]:
    """Work out the generator's two gaps. The driver counts both from start to start."""
    return {
        "timer_nanosec": 1000,
        "pkt_buffer_offset": 0,
        "increment_source_port": False,
        "packets_per_batch_cfg": batch - 1,
        "batch_count_cfg": batches - 1,
        "ipg": min(math.floor(gap_ns), _LONGEST_GAP_NS),
        "ibg": min(round(gap_ns * batch), _LONGEST_GAP_NS),
        **dict.fromkeys(("ipg_jitter", "ibg_jitter"), 0),
        **dict.fromkeys(("trigger_counter", "batch_counter", "pkt_counter"), 0),
    }


def flows(frames: Frames, count: int) -> list[bytes]:
    """Repeat the frames one after another, each with a source port of its own."""
    made = []
    for number in range(count):
        frame = frames[number % len(frames)]
        if at := offsets(frame):  # A program that takes no UDP draws its loop ports at random.
            frame = frame[: at.udp] + (49152 + number % FLOWS).to_bytes(2) + frame[at.udp + 2 :]
            frame = with_payload(frame, udp_payload(frame) or b"")
        made.append(frame)
    return made


@dataclass(frozen=True)
class WireGenerator:
    """A generator for single packets and rehearsals, which cannot hold a rate."""

    kind: ClassVar[str] = "wire"
    exact: ClassVar[bool] = True
    wire: Wire
    port: int

    @contextmanager
    def sending(self, frames: Frames, packets: int, pps: float) -> Iterator[None]:
        self.wire.send(self.port, flows(frames, packets))
        yield


@dataclass(frozen=True)
class ExternalGenerator:
    """Runs the user's command for each rate, and stops it when the step is over."""

    kind: ClassVar[str] = "external"
    exact: ClassVar[bool] = False
    client: Client
    command: str
    logs: commands.Logs

    @contextmanager
    def sending(self, frames: Frames, packets: int, pps: float) -> Iterator[None]:
        folder = self.logs.folder
        capture, log = folder / f"{zlib.crc32(b''.join(frames)):08x}.pcap", folder / "last.log"
        if not capture.exists():
            with write_capture(capture, by="measure") as write:
                for frame in flows(frames, FLOWS):
                    write(Packet(frame, 0))
        values = {
            "pps": round(pps),
            "packets": packets,
            "seconds": math.ceil(packets / pps),
            "frame_bytes": len(frames[0]),
            "pcap": capture.resolve(),
        }
        with log.open("wb") as stream:
            process = commands.start("--generator", self.command, values, stream)
        try:
            wait_until(lambda: self._arriving() or process.poll() is not None, PATIENCE)
            if process.poll() or not wait_until(self._arriving, 2):
                raise Netsm4Error(
                    "the --generator command failed, or sent the switch nothing to encrypt; "
                    f"see its output in {log}"
                )
            wait_until(lambda: process.poll() is not None, packets / pps + 0.25)
            yield
        finally:
            _stop(process)

    def _arriving(self) -> bool:
        return probe.count(self.client, probe.FIRST_PASS) > 0


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(5)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()

"""Stream a capture through a software switch into another capture."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error
from netsm4.packets.captures import Packet, read_capture, write_capture
from netsm4.progress import progress_bar

BATCH = 4096  # packets, between which the progress bar moves


@dataclass(frozen=True)
class Replayed:
    read: int
    written: int
    lost: int  # the packets that left by no port
    causes: Counter[str]  # how the chip came to drop, copies included
    digests: Counter[str]  # how many the program sent, by name
    ports: Counter[int]  # how many frames left by each


class _AllDropped(Exception):
    """Every packet was dropped. Raising this leaves the output file unwritten."""


def replay(
    switch: Switch,
    port: int,
    source: Path,
    target: Path,
    *,
    force: bool | None = None,
    reframe: Callable[[bytes], bytes] = bytes,
    admits: Callable[[bytes], bool] = lambda frame: True,
    shortest: int = 0,
) -> Replayed:
    """Put every packet into `port`, and write what leaves, in the input's order and times.

    Each packet enters when the one before it has left, and the switch's clock shows its time,
    counted from the first packet's. A frame that `admits` turns down is lost before it enters the
    switch. A frame under `shortest` bytes is padded with zeros, as a port pads it. If every packet
    is dropped, `target` stays as it was.
    """
    if target.exists() and target.samefile(source):
        raise Netsm4Error(f"{target} is the capture being read; write to another file")
    read = written = lost = 0
    causes, digests, ports = Counter[str](), Counter[str](), Counter[int]()
    with (
        suppress(_AllDropped),
        read_capture(source) as capture,
        write_capture(target, nano=capture.nano, by="pcap", force=force) as write,
        progress_bar(source.name, capture.size) as advance,
    ):
        shown, start = 0, None
        for batch in capture.batches(BATCH):
            start = batch[0].time_ns if start is None else start
            offered, batch = len(batch), [packet for packet in batch if admits(packet.frame)]
            frames = [reframe(packet.frame) for packet in batch]
            ids, outcome = switch.play(port, frames, [packet.time_ns - start for packet in batch])
            left, first = outcome.departures, ids.start
            causes += outcome.causes
            digests.update(digest.name for digest in outcome.digests)
            for out in sorted(left):
                write(Packet(out.frame.ljust(shortest, b"\0"), batch[out.packet - first].time_ns))
            ports.update(out.port for out in left)
            read, written = read + offered, written + len(left)
            lost += offered - len({out.packet for out in left})
            advance(capture.position - shown)
            shown = capture.position
        advance(capture.size - shown)
        if read and not written:
            raise _AllDropped
    return Replayed(read, written, lost, causes, digests, ports)

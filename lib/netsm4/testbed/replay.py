"""Stream a capture through a software switch into another capture."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error
from netsm4.packets.captures import Capture, Packet, read_capture, write_capture
from netsm4.progress import progress_bar

BATCH = 16384


@dataclass(frozen=True)
class Replayed:
    read: int
    written: int
    lost: int  # the packets that left by no port
    causes: Counter[str]  # how the chip came to drop, copies included
    digests: Counter[str]  # how many the program sent, by name
    ports: Counter[int]  # how many frames left by each


class _AllDropped(Exception):
    """Leaves the output unwritten."""


def replay(
    switch: Switch,
    port: int,
    source: Path,
    target: Path,
    *,
    force: bool | None = None,
    reframe: Callable[[bytes], bytes] = bytes,
    admits: Callable[[bytes], bool] = lambda frame: True,
    at_once: int | None = None,
    burst_length: Callable[[Sequence[bytes]], int] = len,
    shortest: int = 0,
    write_empty: bool = True,
    in_time: bool = False,
) -> Replayed:
    """Put every packet into `port`, and write what leaves, in the input's order and times.

    A frame that `admits` turns down is lost before it enters the switch.
    `at_once` is the most packets that the program can hold, and `burst_length` says how many of
    those may enter together. A frame under `shortest` bytes is padded with zeros, as a port pads
    it. Without `write_empty`, `target` stays as it was if every packet is dropped. `in_time` sends
    each packet when the switch's clock has reached its time, which is much slower than sending
    thousands together.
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
        shown = 0
        batches = _in_time(capture, switch) if in_time else capture.batches(at_once or BATCH)
        for batch in _bursts(batches, burst_length):
            offered, batch = len(batch), [packet for packet in batch if admits(packet.frame)]
            first = switch.inject(port, [reframe(packet.frame) for packet in batch]).start
            left = []
            while switch.in_flight:
                outcome = switch.step()
                left += outcome.departures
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
        if read and not written and not write_empty:
            raise _AllDropped
    return Replayed(read, written, lost, causes, digests, ports)


def _bursts(
    batches: Iterable[list[Packet]], burst_length: Callable[[Sequence[bytes]], int]
) -> Iterator[list[Packet]]:
    for batch in batches:
        while batch:
            count = burst_length([packet.frame for packet in batch])
            yield batch[:count]
            batch = batch[count:]


def _in_time(capture: Capture, switch: Switch) -> Iterator[list[Packet]]:
    """Yield the packets of each instant, once the clock has come that far from the first one."""
    start = None
    for batch in capture.batches(BATCH):
        for time_ns, together in groupby(batch, lambda packet: packet.time_ns):
            start = time_ns if start is None else start
            switch.catch_up(time_ns - start)
            yield list(together)

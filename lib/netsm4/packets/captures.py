"""Stream Ethernet frames from pcap and pcapng files, and into pcap files."""

import gzip
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path

from scapy.utils import RawPcapWriter

from netsm4.errors import Netsm4Error
from netsm4.files import Paths, as_path
from netsm4.outputs import writing
from netsm4.packets.capture_formats import (
    NS,
    PCAPNG_MAGIC,
    Damaged,
    NotUtf8,
    Record,
    Stream,
    pcap_records,
    pcapng_records,
)
from netsm4.packets.links import AS_ETHERNET, ETHERNET

LONGEST_FRAME = 65535
_BATCH_BYTES = 8 << 20
_GZIP_MAGIC = b"\x1f\x8b"


@dataclass(frozen=True, slots=True)
class Packet:
    frame: bytes
    time_ns: int = 0


class Capture:
    """The packets of an open file. `position` and `size` are in bytes, for a progress bar."""

    def __init__(self, path: Path, file: BufferedReader) -> None:
        self._path, self._file = path, file
        self.size = path.stat().st_size
        content = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_MAGIC) else file
        try:
            read = pcapng_records if content.peek(4).startswith(PCAPNG_MAGIC) else pcap_records
            self.nano, self._records = read(Stream(content))  # nano: finer than microseconds
        except (Damaged, EOFError, gzip.BadGzipFile, zlib.error):
            raise Netsm4Error(
                f"{path}: not a pcap or pcapng file, or cut off inside its header; "
                "save it again with tcpdump -w or Wireshark"
            ) from None

    @property
    def position(self) -> int:
        return self._file.tell() if self._file.seekable() else 0  # A pipe has no position.

    def __iter__(self) -> Iterator[Packet]:
        number = 0
        try:
            for number, record in enumerate(self._records, 1):
                yield self._packet(number, record)
        except NotUtf8:
            raise Netsm4Error(
                f"{self._path}: a comment or a name in it is not UTF-8; "
                "leave those out with editcap -F pcap FILE NEW.pcap"
            ) from None
        except Damaged:
            raise self._cut_off(number) from None

    def batches(self, packets: int) -> Iterator[list[Packet]]:
        """Yield lists of that many packets, or fewer where they are large."""
        batch: list[Packet] = []
        held = 0
        for packet in self:
            batch.append(packet)
            held += len(packet.frame)
            if len(batch) == packets or held >= _BATCH_BYTES:
                yield batch
                batch, held = [], 0
        if batch:
            yield batch

    def _cut_off(self, whole: int) -> Netsm4Error:
        if not whole:
            return Netsm4Error(
                f"{self._path}: cut off or damaged before the end of its first packet; "
                "copy it again, or capture again"
            )
        return Netsm4Error(
            f"{self._path}: cut off or damaged after packet {whole}; copy it again, or keep "
            f"the whole packets with tcpdump -r FILE -c {whole} -w WHOLE.pcap"
        )

    def _packet(self, number: int, record: Record) -> Packet:
        if record.link_type not in AS_ETHERNET:
            raise Netsm4Error(
                f"{self._path}: link type {record.link_type} is neither Ethernet nor IP; "
                "capture on an Ethernet interface, as in tcpdump -i eth0"
            )
        if record.length > LONGEST_FRAME or len(record.data) > LONGEST_FRAME:
            raise Netsm4Error(
                f"{self._path}: packet {number} has {max(record.length, len(record.data))} bytes, "
                f"over the limit of {LONGEST_FRAME}; "
                "capture with offloads off (ethtool -K eth0 gro off tso off)"
            )
        length = max(max(record.length, len(record.data)) - record.fcs, 0)
        if len(record.data) < length:
            raise Netsm4Error(
                f"{self._path}: packet {number} holds {len(record.data)} of its {length} bytes, "
                "since the snap length was too short; capture again with tcpdump -s 0"
            )
        if not 0 <= record.time_ns < NS << 32:
            raise Netsm4Error(
                f"{self._path}: the time of packet {number} is outside the years 1970 to 2106 "
                "that a pcap file can hold; shift it with editcap -t"
            )
        return Packet(AS_ETHERNET[record.link_type](record.data[:length]), record.time_ns)


@contextmanager
def read_capture(path: Paths) -> Iterator[Capture]:
    """Open a pcap or pcapng file, which may be gzipped. Frames come without an FCS."""
    path = as_path(path)
    with path.open("rb") as file:
        yield Capture(path, file)


@contextmanager
def write_capture(
    path: Paths, *, nano: bool = False, by: str = "write_capture", force: bool | None = None
) -> Iterator[Callable[[Packet], None]]:
    """Yield a function that appends to a pcap file. The file appears whole or not at all."""
    unit = 1 if nano else 1000
    with (
        writing(path, by, force=force) as draft,
        RawPcapWriter(str(draft), ETHERNET, nano=nano, snaplen=LONGEST_FRAME) as writer,
    ):
        writer.write_header(None)

        def write(packet: Packet) -> None:
            seconds, rest = divmod(packet.time_ns, NS)
            writer.write_packet(packet.frame, sec=seconds, usec=rest // unit)

        yield write

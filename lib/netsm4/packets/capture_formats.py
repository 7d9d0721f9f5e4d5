"""Read the records of a pcap file with Scapy, and those of a pcapng file with python-pcapng."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from typing import Any, NamedTuple

from pcapng import FileScanner, blocks
from pcapng.exceptions import PcapngException
from scapy.error import Scapy_Exception
from scapy.utils import RawPcapReader

NS = 10**9
PCAPNG_MAGIC = b"\x0a\x0d\x0d\x0a"
_LONGEST_BLOCK = 16 << 20  # as in libpcap
_FCS_DECLARED = 1 << 26  # in a pcap file's link type, whose top four bits count its 16-bit words


class Damaged(Exception):
    """The file ends inside a record, or holds one that makes no sense."""


class NotUtf8(Damaged):
    """A comment or a name in a pcapng file is in another encoding, which the format forbids."""


class Record(NamedTuple):
    """One captured frame. `length` is its size on the wire, including its last `fcs` bytes."""

    data: bytes
    length: int
    time_ns: int
    link_type: int
    fcs: int


class Stream:
    """A file that notices an end inside a record, which both libraries would pass over."""

    def __init__(self, file: BufferedIOBase) -> None:
        self._file, self._position, self._record_start = file, 0, 0

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _LONGEST_BLOCK:
            raise Damaged
        try:
            data = self._file.read(size)
        except (EOFError, OSError, zlib.error):
            raise Damaged from None
        self._position += len(data)
        if len(data) < size and self._position > self._record_start:
            raise Damaged
        return data

    def tell(self) -> int:
        return self._position

    def end_record(self) -> None:
        """Note that a record is complete, so that the file may end here."""
        self._record_start = self._position


def pcap_records(stream: Stream) -> tuple[bool, Iterator[Record]]:
    """Say whether a pcap file's times are finer than microseconds, and give its records."""
    try:
        reader: Any = RawPcapReader(stream)  # type: ignore[arg-type]
    except Scapy_Exception:
        raise Damaged from None
    stream.end_record()
    link_type, unit = reader.linktype & 0xFFFF, 1 if reader.nano else 1000
    fcs = 2 * (reader.linktype >> 28) if reader.linktype & _FCS_DECLARED else 0

    def records() -> Iterator[Record]:
        for data, about in reader:
            stream.end_record()
            yield Record(data, about.wirelen, about.sec * NS + about.usec * unit, link_type, fcs)

    return reader.nano, records()


def pcapng_records(stream: Stream) -> tuple[bool, Iterator[Record]]:
    """Say whether a pcapng file needs nanoseconds for its times, and give its records."""

    def records() -> Iterator[Record]:
        interfaces: list[_Interface] = []
        try:
            for block in FileScanner(stream):
                stream.end_record()
                if isinstance(block, blocks.SectionHeader):
                    interfaces = []
                elif isinstance(block, blocks.InterfaceDescription):
                    interfaces.append(_Interface.of(block))
                elif isinstance(block, blocks.BasePacketBlock):
                    yield interfaces[block.interface_id].record(block)
        except UnicodeDecodeError:
            raise NotUtf8 from None
        except (PcapngException, LookupError, ValueError, RuntimeError, struct.error):
            raise Damaged from None

    return True, records()


@dataclass(frozen=True)
class _Interface:
    link_type: int
    ticks_per_second: int
    offset_ns: int
    fcs: int

    @classmethod
    def of(cls, block: Any) -> "_Interface":
        (resolution,) = block.options.get("if_tsresol", b"\x06")
        ticks = (2 if resolution & 0x80 else 10) ** (resolution & 0x7F)
        # The specification counts the FCS in bits, but gives 4 as an example, so some use bytes.
        fcs = block.options.get("if_fcslen", 0)
        offset_ns = block.options.get("if_tsoffset", 0) * NS
        return cls(block.link_type, ticks, offset_ns, fcs if fcs < 8 else fcs // 8)

    def record(self, block: Any) -> Record:
        time_ns, fcs = 0, self.fcs
        if not isinstance(block, blocks.SimplePacket):  # which has no time and no options
            ticks = block.timestamp_high << 32 | block.timestamp_low
            time_ns = ticks * NS // self.ticks_per_second + self.offset_ns
            if "epb_flags" in block.options:
                fcs = block.options["epb_flags"].fcslen or fcs
        return Record(block.packet_data, block.packet_len, time_ns, self.link_type, fcs)

"""Check the invariant CRC of RoCEv2 frames, cut them to a path MTU, and make up traffic."""

import random
import struct
import zlib

from netsm4.packets.frames import offsets, udp_frame, udp_payload, with_payload

PORT = 4791
PATH_MTUS = (256, 512, 1024, 2048, 4096)
OVERHEAD_BYTES = 36  # the most that a packet adds to its data: BTH 12, RETH 16, immediate 4, ICRC 4

_BTH, _ICRC = 12, 4
SEND_ONLY, WRITE_ONLY, WRITE_ONLY_IMMEDIATE = 0x04, 0x0A, 0x0B
READ_REQUEST, READ_RESPONSE_ONLY, ACKNOWLEDGE, CNP = 0x0C, 0x10, 0x11, 0x81

# For a message that fits one packet: the opcodes of its first, middle and last packets once it
# is cut, and the bytes of extension headers that go with the first and with the last.
_CUTS = {
    SEND_ONLY: (0x00, 0x01, 0x02, 0, 0),
    WRITE_ONLY: (0x06, 0x07, 0x08, 16, 0),
    WRITE_ONLY_IMMEDIATE: (0x06, 0x07, 0x09, 16, 4),
    READ_RESPONSE_ONLY: (0x0D, 0x0E, 0x0F, 4, 0),
}


def is_roce(frame: bytes) -> bool:
    at = offsets(frame)
    return (
        at is not None
        and frame[at.udp + 2 : at.udp + 4] == PORT.to_bytes(2, "big")
        and len(udp_payload(frame) or b"") >= _BTH + _ICRC
    )


def _icrc(frame: bytes) -> bytes:
    """Compute the CRC-32 from the IP header on, with ones in the fields that routers change."""
    at, payload = offsets(frame), udp_payload(frame)
    if at is None or payload is None:
        raise ValueError("not a UDP frame")
    ip, rest = bytearray(frame[at.ip : at.udp]), bytearray(frame[at.udp : at.udp + 8])
    if at.version == 4:
        ip[1] = ip[8] = ip[10] = ip[11] = 0xFF
    else:
        ip[0] |= 0x0F
        ip[1] = ip[2] = ip[3] = ip[7] = 0xFF
    rest += payload[:-_ICRC]
    rest[6] = rest[7] = rest[8 + 4] = 0xFF
    return zlib.crc32(b"\xff" * 8 + ip + rest).to_bytes(_ICRC, "little")


def icrc_valid(frame: bytes) -> bool:
    """Say whether a network card would accept this frame's invariant CRC."""
    return is_roce(frame) and (udp_payload(frame) or b"")[-_ICRC:] == _icrc(frame)


def _packet(frame: bytes, bth: bytes, opcode: int, psn: int, body: bytes) -> bytes:
    """Put `frame`'s headers and `bth`'s queue pair around another body, padded and sealed."""
    pad = -len(body) % 4
    flags = bth[1] & 0xCF | pad << 4
    payload = bytes([opcode, flags]) + bth[2:9] + (psn % (1 << 24)).to_bytes(3, "big")
    payload += body + bytes(pad)
    return with_payload(frame, payload + _icrc(with_payload(frame, payload + bytes(_ICRC))))


def segment(frame: bytes, mtu: int = 256) -> list[bytes]:
    """Give the packets that a network card with this path MTU sends for a one-packet message.

    Their sequence numbers count up from the frame's own. Any other frame is returned as it is.
    """
    payload = udp_payload(frame) or b""
    if not is_roce(frame) or payload[0] not in _CUTS:
        return [frame]
    first, middle, last, opening, closing = _CUTS[payload[0]]
    bth, body = payload[:_BTH], payload[_BTH : -_ICRC - (payload[1] >> 4 & 3)]
    data = body[opening + closing :]
    if len(data) <= mtu:
        return [frame]
    bodies = [data[start : start + mtu] for start in range(0, len(data), mtu)]
    bodies[0] = body[:opening] + bodies[0]
    # A READ response carries its one extension header on the last packet too.
    tail = body[:opening] if payload[0] == READ_RESPONSE_ONLY else body[opening : opening + closing]
    bodies[-1] = tail + bodies[-1]
    opcodes = [first, *[middle] * (len(bodies) - 2), last]
    psn = int.from_bytes(bth[9:], "big")
    return [
        _packet(frame, bth, opcode, psn + n, piece)
        for n, (opcode, piece) in enumerate(zip(opcodes, bodies, strict=True))
    ]


def conversation(
    client: str = "10.0.1.1",
    server: str = "10.0.2.1",
    *,
    vlan: int | None = None,
    mtu: int = 256,
    seed: int = 0,
) -> tuple[list[bytes], list[bytes]]:
    """Make up RoCEv2 traffic on one reliable connection: the client's frames and the server's.

    It has SEND with pad counts 0 to 3, WRITE with and without an immediate, READ, their
    acknowledgements and a congestion notification. The data is random, from `seed`.
    """
    draw = random.Random(seed).randbytes
    bth = struct.pack(">xBHI4x", 0x40, 0xFFFF, 0x11)  # the default partition, queue pair 17

    def packets(source: str, destination: str, opcode: int, psn: int, body: bytes) -> list[bytes]:
        empty = udp_frame(
            b"",
            source=source,
            destination=destination,
            destination_port=PORT,
            vlan=vlan,
            checksum=False,
        )
        return segment(_packet(empty, bth, opcode, psn, body), mtu)

    def reth(length: int) -> bytes:
        return struct.pack(">QII", 0x7F00_0000_1000, 0x1234, length)

    messages = [(SEND_ONLY, draw(size)) for size in (64, 63, 62, 61, 600)]
    messages += [
        (WRITE_ONLY, reth(700) + draw(700)),
        (WRITE_ONLY_IMMEDIATE, reth(256) + draw(4) + draw(256)),
        (READ_REQUEST, reth(601)),
    ]
    requests: list[bytes] = []
    answers: list[bytes] = []
    for number, (opcode, body) in enumerate(messages, 1):
        requests += packets(client, server, opcode, len(requests), body)
        aeth = struct.pack(">I", 0x1F << 24 | number)
        if opcode == READ_REQUEST:
            answer = (READ_RESPONSE_ONLY, len(requests) - 1, aeth + draw(601))
        else:
            answer = (ACKNOWLEDGE, len(requests) - 1, aeth)
        answers += packets(server, client, *answer)
    return requests, answers + packets(server, client, CNP, 0, bytes(16))

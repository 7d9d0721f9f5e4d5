"""Find out which packets a program carries, by sending them through its P4."""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from netsm4.campaigns.ledger import Row
from netsm4.packets import roce
from netsm4.packets.frames import udp_frame, udp_payload
from netsm4.packets.leaks import leaked
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key
from netsm4.programs.common.wire import Mode
from netsm4.testbed.software import SoftwareSwitch

# Both builds of the paper's design, and the program that decides its claims on RDMA.
PROGRAMS = ("sm4-4x2-paper", "sm4-4x2", "sm4-ctr")

_GROUP_BYTES = 64
_ROCE_KINDS = {roce.ACKNOWLEDGE: "RoCE ACK", roce.CNP: "RoCE CNP"}

# A packet's kind, the payload to protect, its frame, and how to read the payload out of a frame.
_Offer = tuple[str, bytes, bytes, Callable[[bytes], bytes | None]]


def carried_rows(program: Program) -> list[Row]:
    """Make a row of carried.csv for each kind and size of packet.

    A packet is carried if it leaves with no run of its payload in clear, and decrypts to the same.
    """
    offers = [*_whole_groups(program), *_roce_conversation()]
    with SoftwareSwitch(program, [Key(bytes(range(program.key_bytes)))]) as switch:
        site = switch.site
        sent = _left(switch, site.port_for(Mode.ENCRYPT), [offer[2] for offer in offers])
        hidden = [nth for nth, frame in sent.items() if not leaked([offers[nth][1]], [frame])]
        back = _left(switch, site.port_for(Mode.DECRYPT), [sent[nth] for nth in hidden])
    carried: Counter[tuple[str, int]] = Counter()
    for nth, frame in back.items():
        kind, payload, _, read = offers[hidden[nth]]
        carried[kind, len(payload)] += read(frame) == payload
    offered = Counter((kind, len(payload)) for kind, payload, _, _ in offers)
    return [
        {"program": program.name, "packet": kind, "payload_bytes": size, "offered": count}
        | {"carried": carried[kind, size], "source": "emulated"}
        for (kind, size), count in sorted(offered.items())
    ]


def _left(switch: SoftwareSwitch, port: int, frames: list[bytes]) -> dict[int, bytes]:
    """Send the frames, and return each that left by the place of its original in `frames`."""
    outcome = switch.send(port, frames)
    left = {out.packet: out.frame for out in outcome.departures}
    first = min([*left, *outcome.dropped], default=0)
    return {packet - first: frame for packet, frame in sorted(left.items())}


def _whole_groups(program: Program) -> Iterator[_Offer]:
    """Offer each number of groups, and two more, to a program that takes only whole groups."""
    sizes, read = program.payload_sizes, partial(program.output, mode=Mode.DECRYPT)
    if sizes.step == _GROUP_BYTES:
        for size in range(_GROUP_BYTES, sizes[-1] + 3 * _GROUP_BYTES, _GROUP_BYTES):
            data = random.Random(size).randbytes(size)
            yield "data", data, program.host_frame(data), read


def _roce_conversation() -> Iterator[_Offer]:
    """Offer both ends' packets at a path MTU of 256 B, as a network card frames them."""
    for frames in roce.conversation():
        for payload in filter(None, map(udp_payload, frames)):
            frame = udp_frame(payload, destination_port=roce.PORT, checksum=False)
            yield _ROCE_KINDS.get(payload[0], "RoCE data"), payload, frame, udp_payload

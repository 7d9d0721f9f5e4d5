"""The campaign with no hardware: count passes in the software switch, then apply the port model."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from netsm4.campaigns.ledger import Row
from netsm4.campaigns.plan import ROCE_PAYLOADS, Plan
from netsm4.campaigns.streams import stream_cost
from netsm4.emulator.outcome import Departure
from netsm4.errors import Netsm4Error
from netsm4.model import ports as model
from netsm4.model.cost import IMIX, mix
from netsm4.model.latency import latency_ns, round_trip_ns
from netsm4.model.ports import Cost, Ports
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key
from netsm4.programs.common.wire import Mode
from netsm4.programs.framings.esp import Esp
from netsm4.programs.framings.esp.layout import MOST_ASSOCIATIONS
from netsm4.testbed.software import SoftwareSwitch

# The first is the lab of most figures, and the only one for which latency is given.
PAPERS_PORTS = (model.ONE_LOOP_PORT, model.SM4_SPLIT, model.CHACHA_SPLIT, model.INTERNAL_PORTS)

_SHARES = (0.5, 1.0, 1.1, 1.25, 1.5, 2.0)  # of the peak rate, offered one after another
_LINKS_GBPS = (10, 25, 40, 50, 100)
_UDP_FRAME_BYTES = 42  # Ethernet, IPv4 and UDP
_ROCE_BYTES, _PATH_MTU = 16, 256  # a SEND's header and ICRC; the largest MTU that fits a payload


def count_loops(
    program: Program, sizes: Sequence[int] | None = None, *, decrypt: bool = False
) -> list[Cost]:
    """Encrypt one packet of each size on an idle switch, and count what running the P4 took.

    With `decrypt`, count instead what it takes to decrypt the result.
    """
    sizes = Plan().sizes(program) if sizes is None else sizes
    for size in sizes:
        program.check_message(size)
    costs = []
    with SoftwareSwitch(program, [Key(bytes(range(program.key_bytes)))]) as switch:
        for size in sizes:
            frame = program.sample_frame(size)
            out = sent = _alone(switch, Mode.ENCRYPT, frame)
            if decrypt:
                out = _alone(switch, Mode.DECRYPT, sent.frame)
            costs.append(
                Cost(
                    payload_bytes=size,
                    passes=out.passes,
                    frame_bytes=len(frame),
                    loop_frame_bytes=out.loop_frame_bytes,
                    link_frame_bytes=len(sent.frame),
                    resubmits=out.resubmits,
                    loop_bytes=out.loop_bytes,
                    slots=program.framing.slots,
                    target=program.target.name,
                )
            )
    return costs


def _alone(switch: SoftwareSwitch, mode: Mode, frame: bytes) -> Departure:
    for out in switch.send(switch.site.port_for(mode), [frame]).departures:
        return out
    raise Netsm4Error(
        f"{switch.program.name} drops a frame of {len(frame)} B with a payload that it should "
        "take; `netsm4 run` says why"
    )


def port_columns(ports: Ports) -> Row:
    """Describe a lab's ports, as every row of a rate or a latency does."""
    speeds = {"input_gbps": ports.input_gbps, "output_gbps": ports.output_gbps}
    return {
        "loop_ports": ports.loop_ports,
        "port_kind": "front" if ports.front else "internal",
        "port_gbps": ports.port_gbps,
        "input_ports": ports.inputs,
        **{name: gbps for name, gbps in speeds.items() if gbps not in (None, ports.port_gbps)},
    }


def loop_row(program: Program, cost: Cost) -> Row:
    counts = asdict(cost) | {"loop_bytes": round(cost.loop_bits / 8)}
    first = {name: counts[name] for name in ("payload_bytes", "passes", "resubmits")}
    return {"program": program.name, **first, **counts, "source": "emulated"}


def throughput_rows(program: Program, cost: Cost, labs: Sequence[Ports]) -> Iterator[Row]:
    for ports in labs:
        peak = model.throughput(cost, ports)
        for share in _SHARES:
            yield {
                "program": program.name,
                "payload_bytes": cost.payload_bytes,
                "loop_ports": ports.loop_ports,
                "trial": 1,
                "offered_pps": round(share * peak.pps),
                "received_pps": round(model.received_pps(cost, ports, share * peak.pps)),
                **port_columns(ports),
                "target": cost.target,
                "cap": peak.cap,
                "note": peak.note,
                "source": "modelled",
            }


def latency_rows(program: Program, cost: Cost, labs: Sequence[Ports]) -> Iterator[Row]:
    yield {
        "program": program.name,
        "payload_bytes": cost.payload_bytes,
        "trial": 1,
        "latency_ns": round(latency_ns(cost, labs[0].port_gbps), 1),
        **port_columns(labs[0]),
        "latency_at": "switch",
        "target": cost.target,
        "note": model.chip_note(cost),
        "source": "modelled",
    }


def mix_rows(program: Program, costs: Sequence[Cost], labs: Sequence[Ports]) -> Iterator[Row]:
    """Give the rate and mean latency of IMIX, if `costs` has each of its sizes.

    Packets of ESP wait for each other unless order is turned off, so it has three kinds of row.
    """
    if not IMIX.keys() <= {cost.payload_bytes for cost in costs}:
        return
    alone = mix(costs)
    kinds = [("IMIX", alone, labs)]
    if isinstance(program.framing, Esp):
        # The associations share one port, so the other labs would need more than a tunnel has.
        single = [ports for ports in labs if ports.loop_ports == 1]
        most = MOST_ASSOCIATIONS
        kinds = [
            ("IMIX", stream_cost(program, alone, IMIX), labs),
            (f"IMIX over {most} associations", stream_cost(program, alone, IMIX, most), single),
            ("IMIX out of order", alone, labs),
        ]
    for name, mean, its_labs in kinds:
        for ports in its_labs:
            peak = model.throughput(mean, ports)
            yield {
                "program": program.name,
                "mix": name,
                "mean_bytes": round(mean.payload_bytes, 2),
                "pps": round(peak.pps),
                "gbps": round(peak.gbps, 4),
                "mean_latency_ns": round(latency_ns(mean, ports.port_gbps), 1),
                **port_columns(ports),
                "target": mean.target,
                "cap": peak.cap,
                "note": peak.note,
                "source": "modelled",
            }


def rdma_message(program: Program, cost: Cost) -> int | None:
    """Return the bytes of the SEND that makes this packet, if Fig. 8 has a row for it."""
    udp = cost.frame_bytes - _UDP_FRAME_BYTES
    sizes = range(64, _PATH_MTU + _ROCE_BYTES + 1) if udp == cost.payload_bytes else ROCE_PAYLOADS
    carries = program.name.startswith("sm4") and program.framing.protects_tunnel
    return udp - _ROCE_BYTES if carries and udp in sizes else None


def rdma_rows(program: Program | None, cost: Cost, labs: Sequence[Ports]) -> Iterator[Row]:
    """Model the goodput and round trip of one-packet SENDs. With no `program` they go in clear."""
    message = cost.frame_bytes - _UDP_FRAME_BYTES - _ROCE_BYTES
    if program is None:
        cost = Cost(
            cost.payload_bytes, 1, cost.frame_bytes, 0, cost.frame_bytes, target=cost.target
        )

    def row(
        link: int, ports: Ports | None, gbps: float | None, rtt_us: float | None, note: str = ""
    ) -> Row:
        return {
            "link_gbps": link,
            "encrypted": program is not None,
            "bytes": message,
            "trial": 1,
            "gbps": gbps,
            "rtt_us": rtt_us,
            "program": program.name if program else "",
            "loop_ports": ports.loop_ports if program and ports else None,
            "latency_at": "" if rtt_us is None else "switch",
            "target": cost.target,
            "note": model.chip_note(cost) or note,
            "source": "modelled",
        }

    received = cost
    if program and isinstance(program.framing, Esp):  # A receiver has checks to make.
        (received,) = count_loops(program, [cost.payload_bytes], decrypt=True)
    # Half of a round trip's four crossings encrypt, and the other half decrypt.
    yield row(_LINKS_GBPS[-1], labs[0], None, round(round_trip_ns(cost, received) / 1e3, 3))
    if message + _ROCE_BYTES >= _PATH_MTU:  # A bandwidth test fills its packets.
        for ports in labs[:2] if program else labs[:1]:
            for link in _LINKS_GBPS:
                rate = model.link_rate(cost, link, ports)
                gbps = round(model.payload_gbps(rate.pps, message), 4)
                yield row(link, ports, gbps, None, rate.note)

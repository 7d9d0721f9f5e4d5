"""From a generator's readings to the steps of a sweep: the rules that all generators share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from netsm4.records.logs.log import Log

FCS = 4
PREAMBLE_AND_GAP = 20
AROUND_UDP = 14 + 20 + 8 + FCS
IDLE_PPS = 100  # Below this, a port carries only the chatter of LLDP, ARP and their like.
STEADY = 0.02  # Readings within this share of each other are of one offered rate.
_SHORTEST_FRAME = 64


@dataclass(frozen=True)
class Reading:
    """What a tool showed at one time, summed over its ports. Frames are in bytes, with their FCS.

    `sent` and `received` are its counters of packets. Whatever it did not show is 0, so
    `shows_arrivals` tells whether it had a counter for them at all. `around` is the bytes that a
    frame holds beside its payload, if they are known.
    """

    lines: tuple[int, ...]
    offered_pps: float = 0
    received_pps: float = 0
    sent_frame: float = 0
    received_frame: float = 0
    sent: float = 0
    received: float = 0
    shows_arrivals: bool = True
    around: int | None = AROUND_UDP

    @property
    def pps(self) -> float:
        """Return the rate that tells one step from the next."""
        return self.offered_pps if self.offered_pps >= IDLE_PPS else self.received_pps

    @property
    def idle(self) -> bool:
        return self.pps < IDLE_PPS


def from_bit_rates(frame_bps: float, wire_bps: float) -> tuple[float, float]:
    """Work out the packet rate and the mean frame, from two rates that differ by 20 B a frame."""
    pps = (wire_bps - frame_bps) / 8 / PREAMBLE_AND_GAP
    return (pps, frame_bps / 8 / pps) if pps > 0 else (0, 0)


def by_totals(reading: Reading, log: Log) -> Reading:
    """Take the loss from a whole run's exact counters, and the rates too if its length is given."""
    if seconds := log.settings.get("run_seconds"):
        log.notes.append(f"the rates are the packet counters over {seconds:g} s")
        rates = reading.sent / seconds, reading.received / seconds
        return replace(reading, offered_pps=rates[0], received_pps=rates[1])
    if not (reading.sent and reading.received and reading.offered_pps):
        return reading
    log.notes.append("received_pps is offered_pps times the share of packets counted back")
    return replace(reading, received_pps=reading.offered_pps * reading.received / reading.sent)


def steady_steps(readings: Sequence[Reading], notes: list[str], shortest: int = 1) -> list[Reading]:
    """Merge each stretch at one rate into a step. Leave out idle readings, starts and stops.

    A stretch needs `shortest` readings.
    """
    stretches: list[list[Reading]] = []
    for reading in readings:
        if stretches and _alike(stretches[-1][0], reading):
            stretches[-1].append(reading)
        else:
            stretches.append([reading])
    steps = []
    for at, stretch in enumerate(stretches):
        first, beside = stretch[0], stretches[max(at - 1, 0) : at + 2]
        if first.idle:
            notes.append("readings with no traffic are left out")
        elif len(stretch) == 1 and any(len(s) > 1 and s[0].pps > first.pps for s in beside):
            notes.append(
                f"line {first.lines[0]} is left out: traffic ran for only a part of its interval"
            )
        elif len(stretch) >= shortest:
            steps.append(_as_one(stretch, notes))
    return steps


def _alike(one: Reading, other: Reading) -> bool:
    if one.idle or other.idle:
        return one.idle and other.idle
    pairs = (one.pps, other.pps), (one.sent_frame, other.sent_frame)
    return all(abs(a - b) <= STEADY * a for a, b in pairs) and other.sent >= one.sent


def _as_one(stretch: list[Reading], notes: list[str]) -> Reading:
    first, last = stretch[0], stretch[-1]
    offered = median(reading.offered_pps for reading in stretch)
    received = median(reading.received_pps for reading in stretch)
    if last.sent > first.sent and last.received > first.received and offered >= IDLE_PPS:
        received = offered * (last.received - first.received) / (last.sent - first.sent)
        notes.append("the loss of a steady stretch comes from its packet counters")
    lines = first.lines + last.lines
    return replace(last, lines=lines, offered_pps=offered, received_pps=received)


def add_steps(log: Log, steps: Sequence[Reading]) -> None:
    """Add a generator's steps to a sweep, and leave empty each rate that it did not count.

    A generator shows no arrivals both when all is lost and when another host receives. Only a step
    with traffic both ways proves that its zeros are loss.
    """
    log.notes += [f"line {s.lines[0]} shows no traffic, so it is left out" for s in steps if s.idle]
    steps = [step for step in steps if not step.idle]
    sending = [step.offered_pps == step.pps for step in steps]
    both_ways = any(min(step.offered_pps, step.received_pps) >= IDLE_PPS for step in steps)
    if not both_ways and any(sending) and not all(sending):
        raise log.error(
            steps[sending.index(not sending[0])].lines[0],
            "the log joins a host that only sends and one that only receives; "
            "import the receiver's part alone, with --set offered_pps=N",
        )
    for step, sends in zip(steps, sending, strict=True):
        counted = step.received_pps >= min(IDLE_PPS, step.pps / 2) or both_ways
        received = step.received_pps if counted and step.shows_arrivals else None
        if received is None:
            log.notes.append(
                "the log does not show how much arrived; if all was lost, add --set received_pps=0"
            )
        add_row(log, step, step.offered_pps if sends else None, received)


def add_row(log: Log, step: Reading, offered: float | None, received: float | None) -> None:
    """Add one row of a sweep, with these two packet rates and the step's frame size."""
    payload = log.settings.get("payload_bytes") or _payload(step, log)
    offered, received = (None if pps is None else round(pps, 3) for pps in (offered, received))
    row = {"payload_bytes": payload, "offered_pps": offered, "received_pps": received}
    if received is not None and payload:
        row["payload_gbps"] = received * payload * 8 / 1e9
    if received is not None and (arrived := step.received_frame or step.sent_frame):
        row["wire_gbps"] = received * (arrived + PREAMBLE_AND_GAP) * 8 / 1e9
    log.add(row, *step.lines)


def _payload(step: Reading, log: Log) -> int | None:
    """Work out the payload from the frame that was sent, or note why the log does not give it."""
    sent, arrived = round(step.sent_frame), round(step.received_frame)
    if not sent or step.around is None:
        doubt = "the log does not show the size or the headers of the frames that were sent"
    elif 0 < arrived < sent:  # A frame that comes back longer has gained the cipher's header.
        doubt = f"the two counters disagree: frames of {sent} B were sent, and {arrived} B arrived"
    elif sent <= max(_SHORTEST_FRAME, step.around):
        doubt = f"a frame of {sent} B may be padded"
    else:
        named = step.around != AROUND_UDP
        log.notes.append(
            f"payload_bytes is the frame less {step.around} B of "
            f"{'the headers that the log names' if named else 'Ethernet, IPv4, UDP'} and FCS; "
            "for other headers, give --set payload_bytes=N"
        )
        return sent - step.around
    log.notes.append(f"{doubt}, so payload_bytes is left empty")
    return None

"""MoonGen's counters, as libmoon's stats.lua prints them now and did until 2016."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from statistics import fmean, median

from netsm4.records.logs.log import Log
from netsm4.records.logs.steps import (
    STEADY,
    Reading,
    add_steps,
    by_totals,
    from_bit_rates,
    steady_steps,
)

SIGN = re.compile(
    r"\] (?:RX|TX): [\d.]+ (?:\(StdDev|Mpps)|\] (?:Sent|Received) \d+ packets(?:, current| with)"
)
IF_EMPTY = (
    "the log ends before MoonGen's summary of a run with traffic; let the run finish by itself"
)

_SHORTEST_STEP = 3  # seconds
_WAYS = {"TX:": "TX", "Sent": "TX", "RX:": "RX", "Received": "RX"}
_NUMBER = r"(\d{1,20}(?:\.\d{1,20})?|-?nan)"
_COUNTER = re.compile(rf"\[([^\[\]]{{1,80}})\] ({'|'.join(_WAYS)}) (?={_NUMBER})")
_SPREAD = r"(?: \(StdDev [^)]{1,30}\))?"
_MPPS = re.compile(rf"{_NUMBER}{_SPREAD} Mpps")
_MBITS = re.compile(rf"{_NUMBER}{_SPREAD} Mbit/s", re.IGNORECASE)
_TOTAL = re.compile(r"(\d{1,20}) packets with (\d{1,20}) bytes")
_SO_FAR = re.compile(r"(\d{1,20}) packets, current")


@dataclass
class _Counter:
    """One direction of one device. `seconds` are its rates while it ran."""

    lines: list[int] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    second_lines: list[int] = field(default_factory=list)
    mean: float | None = None
    frame: float = 0
    packets: int = 0  # at the end
    so_far: int | None = None  # which only the lines of 2016 show

    def rate(self, log: Log) -> float:
        """Return the rate of its steady seconds. MoonGen's own mean also counts the idle ones."""
        busy = [pps for pps in self.seconds if pps]
        if not busy:
            if self.mean:
                log.notes.append("with no line for each second, a rate is MoonGen's own mean")
            return self.mean or 0
        usual = median(busy)
        steady = [pps for pps in busy if abs(pps - usual) <= STEADY * usual]
        if 2 * len(steady) <= len(busy):
            raise log.error(
                self.lines[0],
                f"this run keeps changing its rate; hold each rate for {_SHORTEST_STEP} s or more, "
                "or take the whole run's mean with --set run_seconds=N",
            )
        log.notes.append("a rate is that of its steady seconds, without the idle ones")
        return fmean(steady)

    def rate_near(self, line: int) -> float:
        """Return its rate in the second that it printed nearest to that line."""
        after = bisect(self.second_lines, line)
        beside = range(max(after - 1, 0), min(after + 1, len(self.seconds)))
        nearest = min(beside, key=lambda at: abs(self.second_lines[at] - line), default=None)
        return 0 if nearest is None else self.seconds[nearest]


_Run = dict[tuple[str, str], _Counter]


def read(log: Log) -> None:
    steps = []
    for run in _runs(log):
        sending, receiving = _counters(run, "TX"), _counters(run, "RX")
        if not any(c.mean is not None or c.so_far is not None for c in run.values()):
            log.notes.append("the last run has no summary, so it is left out")
        elif "run_seconds" not in log.settings and (held := _several_rates(sending, receiving)):
            log.notes.append("the run changes its rate, so each steady rate is a step")
            steps += held
        else:
            steps.append(_whole_run(sending, receiving, log))
    add_steps(log, steps)


def _whole_run(sending: list[_Counter], receiving: list[_Counter], log: Log) -> Reading:
    lines = tuple(line for counter in sending + receiving for line in counter.lines)
    sent, received = (sum(counter.packets for counter in way) for way in (sending, receiving))
    if "run_seconds" in log.settings and not (sent or received):
        raise log.error(lines[0], "this run has no totals; leave out --set run_seconds")
    offered = arriving = 0.0  # `by_totals` works out a rate that the totals give.
    if "run_seconds" not in log.settings:
        offered = sum(counter.rate(log) for counter in sending)
        if not (sent and received):
            arriving = sum(counter.rate(log) for counter in receiving)
    frames = _frame(sending), _frame(receiving)
    step = Reading(lines, offered, arriving, *frames, sent, received, bool(receiving))
    return by_totals(step, log)


def _several_rates(sending: list[_Counter], receiving: list[_Counter]) -> list[Reading]:
    """List the steps of a run that held more than one rate, which its totals do not tell apart."""
    frames = _frame(sending), _frame(receiving)
    readings = [
        Reading(
            (line,),
            sum(counter.rate_near(line) for counter in sending),
            sum(counter.rate_near(line) for counter in receiving),
            *frames,
            shows_arrivals=bool(receiving),
        )
        for leading in (sending or receiving)[:1]
        for line in leading.second_lines
    ]
    steps = steady_steps(readings, [], shortest=_SHORTEST_STEP)
    sent, received = (sum(counter.packets for counter in way) for way in (sending, receiving))
    if sent and sent == received:  # Nothing was lost, however the printed rates were rounded.
        steps = [replace(step, received_pps=step.offered_pps) for step in steps]
    rates = [step.pps for step in steps]
    return steps if steps and max(rates) > min(rates) * (1 + STEADY) else []


def _runs(log: Log) -> list[_Run]:
    runs: list[_Run] = [{}]
    for number, key, text in _reports(log):
        total, so_far, ends = _TOTAL.search(text), _SO_FAR.match(text), "(StdDev" in text
        if ends and not total and "on average" not in text:
            raise log.error(number, "this summary is cut off; fix the line or run again")
        counter = runs[-1].get(key, _Counter())
        if counter.mean is not None or (so_far and int(so_far[1]) < (counter.so_far or 0)):
            runs.append({})
        counter = runs[-1].setdefault(key, _Counter())
        counter.lines.append(number)
        pps, frame = _rate(text)
        if total:
            counter.packets = int(total[1])
            counter.frame = int(total[2]) / counter.packets if counter.packets else 0
        if ends:
            counter.mean = pps
        elif not total:
            counter.seconds.append(pps)
            counter.second_lines.append(number)
            counter.frame = frame or counter.frame
            counter.so_far = int(so_far[1]) if so_far else None
    return [run for run in runs if run]


def _reports(log: Log) -> Iterator[tuple[int, tuple[str, str], str]]:
    """Yield each counter's report. Threads write at once, so a line may hold several."""
    for number, line in enumerate(log.lines, start=1):
        starts = list(_COUNTER.finditer(line))
        ends = [start.start() for start in starts[1:]] + [len(line)]
        for start, end in zip(starts, ends, strict=False):
            yield number, (_WAYS[start[2]], start[1]), line[start.end() : end][:400]


def _rate(text: str) -> tuple[float, float]:
    """Return a line's packet rate and frame size, from its bit rates if they have more digits."""
    mpps = _MPPS.search(text)
    if not mpps or "nan" in mpps[1]:
        return 0, 0
    pps, rounding = float(mpps[1]) * 1e6, 0.5e6 / 10 ** len(mpps[1].partition(".")[2])
    bits = _MBITS.findall(text)
    if len(bits) != 2 or "nan" in "".join(bits):
        return pps, 0
    finer, frame = from_bit_rates(*(float(mbits) * 1e6 for mbits in bits))
    has_decimals = all("." in mbits for mbits in bits)
    return (finer if has_decimals and rounding > 100 >= abs(finer - pps) - rounding else pps), frame


def _counters(run: _Run, way: str) -> list[_Counter]:
    """List the devices' counters of one direction, or a script's own if there are no others."""
    named = {name: counter for (direction, name), counter in run.items() if direction == way}
    return [c for name, c in named.items() if name.startswith("Device")] or list(named.values())


def _frame(counters: list[_Counter]) -> float:
    weights = [counter.packets or sum(counter.seconds) for counter in counters]
    return fmean([counter.frame for counter in counters], weights) if any(weights) else 0

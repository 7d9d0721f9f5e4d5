"""TRex: the console's port table, the summary of a run of t-rex-64, and get_stats() as JSON."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from operator import sub

from netsm4.records.logs.log import Log
from netsm4.records.logs.steps import FCS, STEADY, Reading, add_steps, by_totals, steady_steps

SIGN = re.compile(r'Tx bps L2 *\||Total-PPS +:|Total-tx-pkt +:|"opackets" *:')
IF_EMPTY = """TRex shows no rate here; copy `stats` during a run, or give a finished run's summary
or JSON with --set run_seconds=N"""

_AMOUNT = re.compile(r"(\d{1,20}(?:\.\d{1,20})?) *([KMGT]?)")
_PREFIXES = {"": 1, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}
_COUNTERS = ("opackets", "ipackets", "obytes", "ibytes")
_TABLE_ROWS = ("Tx bps L2", "Tx pps", "Rx bps", "Rx pps", *_COUNTERS)
_SUMMARY_COUNTERS = ("Total-tx-pkt", "Total-rx-pkt", "Total-tx-bytes", "Total-rx-bytes")
_BATCH_LINE = re.compile(r"\b(Total-[tr]x-(?:pkt|bytes)) +:(.*)")
_IN_FLIGHT = 1e-4  # Counters within this share of each other show that next to nothing was lost.


def read(log: Log) -> None:
    steps = [_unrounded(step, log) for step in steady_steps(_tables(log), log.notes)]
    if not steps and "run_seconds" in log.settings:
        # TRex's rates fall as soon as traffic stops, so only the counters describe a finished run.
        steps = [by_totals(run, log) for run in _summaries(log) or _json(log)]
    add_steps(log, [_with_fcs(step) for step in steps])


def _unrounded(step: Reading, log: Log) -> Reading:
    """Keep the rounding of a single table's rates from showing a small loss, or hiding one."""
    several_tables = step.lines[0] != step.lines[-1]  # Their loss is from the counters' rise.
    if several_tables or abs(step.offered_pps - step.received_pps) > STEADY * step.offered_pps:
        return step
    if step.sent and abs(step.sent - step.received) <= _IN_FLIGHT * step.sent:
        return replace(step, received_pps=step.offered_pps * step.received / step.sent)
    log.notes.append(
        f"line {step.lines[0]} has rounded rates, and counters that may hold earlier runs; "
        "copy `stats` twice at each rate"
    )
    return replace(step, shows_arrivals=False)


def _with_fcs(step: Reading) -> Reading:
    """Add the FCS that some ports strip before they count. TRex always counts it when it sends."""
    stripped = round(step.sent_frame - step.received_frame) == FCS
    return replace(step, received_frame=step.sent_frame) if stripped else step


def _amount(log: Log, line: int, text: str) -> float:
    amount = _AMOUNT.search(text)
    if not amount:
        raise log.error(line, f"{text.strip()[:40]!r} is not a number; copy the output again")
    return float(amount[1]) * _PREFIXES[amount[2]]


def _tables(log: Log) -> list[Reading]:
    """Read the last column of each port table, which is the total or the only port."""
    tables: list[tuple[int, dict[str, float]]] = []
    of_ports = True
    for number, line in enumerate(log.lines, start=1):
        label, *cells = (cell.strip() for cell in line.strip(" |\t").split("|"))
        if label in ("port", "PG ID"):  # A table of streams shows parts of the ports' traffic.
            of_ports = label == "port"
        if of_ports and cells and label == _TABLE_ROWS[0]:
            tables.append((number, {}))
        if of_ports and cells and tables and label in _TABLE_ROWS:
            tables[-1][1][label] = _amount(log, number, cells[-1])
    readings = []
    for number, rows in tables:
        if "Tx pps" not in rows or "Rx pps" not in rows:
            raise log.error(number, "this table is cut off; copy it whole")
        tx_bps, tx, rx_bps, rx, sent, received, *octets = (rows.get(n, 0) for n in _TABLE_ROWS)
        frames = _frame(tx_bps, tx, octets[0], sent), _frame(rx_bps, rx, octets[1], received)
        readings.append(Reading((number,), tx, rx, *frames, sent, received))
    # The same table, pasted twice, is not two readings of the counters.
    return [next(same) for _, same in groupby(readings, lambda one: replace(one, lines=()))]


def _frame(bps: float, pps: float, octets: float, packets: float) -> float:
    """Return the frame size from the exact counters, unless they hold runs of another size."""
    now, ever = bps / 8 / pps if pps else 0, octets / packets if packets else 0
    return ever if abs(ever - now) <= STEADY * now else now


def _counted(lines: tuple[int, ...], counts: Sequence[float]) -> Reading:
    """Make a reading from the packets sent and received, and then the bytes sent and received."""
    sent, received, sent_bytes, received_bytes = counts
    frames = sent_bytes / (sent or 1), received_bytes / (received or 1)
    return Reading(lines, 0, 0, *frames, sent, received)


def _summaries(log: Log) -> list[Reading]:
    runs, totals = [], {}
    for number, line in enumerate(log.lines, start=1):
        if match := _BATCH_LINE.search(line):
            totals[match[1]] = _amount(log, number, match[2])
            if match[1] == _SUMMARY_COUNTERS[1]:  # It is the last of them to be printed.
                runs.append(_counted((number,), [totals.pop(n, 0) for n in _SUMMARY_COUNTERS]))
    return runs


def _json(log: Log) -> list[Reading]:
    runs = [(line, [stats["total"][n] for n in _COUNTERS]) for line, stats in log.documents()]
    rises = runs[:1] + [
        (line, list(map(sub, now, before))) for (_, before), (line, now) in pairwise(runs)
    ]
    if len(runs) > 1 and all(min(counts) >= 0 for _, counts in rises):
        answer = str(log.settings.get("counters")).lower()
        if answer not in ("cleared", "running"):
            raise log.error(
                runs[1][0],
                "the log does not say whether the counters were cleared before each step; "
                "add --set counters=cleared or --set counters=running",
            )
        runs = rises if answer == "running" else runs
    return [_counted((line,), counts) for line, counts in runs]

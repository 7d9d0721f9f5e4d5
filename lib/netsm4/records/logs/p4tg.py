"""P4TG's /api/statistics: one row for each test."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from netsm4.records.logs.log import Log
from netsm4.records.logs.steps import Reading, add_steps, by_totals, from_bit_rates

SIGN = re.compile(r'"tx_rate_l1" *:')
IF_EMPTY = """P4TG shows no traffic; save /api/statistics during a run, or give a finished run's
length with --set run_seconds=N"""


def read(log: Log) -> None:
    taken, steps = [], []
    for line, test in log.documents():
        if "tx_rate_l2" not in test:
            fault = "P4TG's rates over time give neither packets nor their size"
            raise log.error(line, f"{fault}; save /api/statistics at each rate")
        if test not in taken:  # The last of several tests is also the current one.
            taken.append(test)
            steps.append(by_totals(_statistics(line, test), log))
    add_steps(log, steps)


def _statistics(line: int, test: dict[str, Any]) -> Reading:
    """Work out the packet rates, which P4TG does not give, from its rates of layers 1 and 2."""

    def rate(way: str) -> tuple[float, float]:
        l2, l1 = (sum(v for _, v in _values(test[f"{way}_rate_{n}"])) for n in ("l2", "l1"))
        return from_bit_rates(l2, l1)

    packets: Counter[str] = Counter()
    for way, ranges in _values(test.get("frame_size", {})):
        packets[way] += sum(counted["packets"] for counted in ranges)
    (offered, sent_frame), (received, received_frame) = rate("tx"), rate("rx")
    counts = packets["tx"], packets["rx"]
    return Reading((line,), offered, received, sent_frame, received_frame, *counts)


def _values(by_port: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield the innermost keys and values, under each port and, if there are any, channel."""
    for key, value in by_port.items():
        if isinstance(value, dict):
            yield from _values(value)
        else:
            yield key, value

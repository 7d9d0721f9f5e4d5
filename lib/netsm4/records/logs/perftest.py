"""perftest's averages, as Gbps and as whole round trips."""

import math
import re

from netsm4.records.logs.log import Log
from netsm4.records.logs.perftest_tables import Table, json_tables, printed_tables, without_echoes

SIGN = re.compile(r"#bytes\s|\bMsgSize\b|(?:BW|Latency) Test\b")
IF_EMPTY = "the log ends before perftest's results, or they count no message; run it again"

# perftest's "MB" has always been 2^20 bytes; newer versions call it MiB.
_GBPS_PER = {"mb/sec": 2**20 * 8 / 1e9, "mib/sec": 2**20 * 8 / 1e9, "gb/sec": 1.0}


def read(log: Log) -> None:
    tables = printed_tables(log) or json_tables(log)
    log.kind = "rdma"
    if any(table.part for table in tables):
        log.notes.append("the local and remote results are parts of the sum, and are left out")
        tables = [table for table in tables if not table.part]
    kept = without_echoes(tables)
    if sum(len(table.rows) for table in kept) < sum(len(table.rows) for table in tables):
        log.notes.append("client and server both print a result; the client's is taken")
    for table in kept:
        test = log.settings.get("test") or table.test
        for line, values in table.rows.items():
            if values.get("#iterations") == 0:
                log.notes.append(f"line {line} counts no message, so it is left out")
                continue
            if "BW average" in values:
                name, value, note = "gbps", *_gbps(log, line, table, values)
            else:
                name, value, note = "rtt_us", *_rtt_us(log, line, test, values)
            if not 0 <= value < math.inf:
                shown = "negative" if value < 0 else value
                raise log.error(line, f"perftest's average is {shown}; remove the row or run again")
            log.add({"bytes": values["#bytes"], name: value, "test": test}, line)
            log.notes.append(note)
        if "Bidirectional" in test:
            log.notes.append(
                "gbps of a bidirectional test is the sum of both directions; analyze halves it"
            )


def _gbps(log: Log, line: int, table: Table, values: dict[str, float]) -> tuple[float, str]:
    average = values["BW average"]
    by_messages = values.get("MsgRate", 0) * values["#bytes"] * 8 / 1e3
    # JSON names no unit. The two are 119 times apart, so the rounded message rate tells which.
    least, most = by_messages / 2, 2 * by_messages
    fitting = (name for name, gbps in _GBPS_PER.items() if least < average * gbps < most)
    unit = table.units.get("BW average") or next(fitting, "")
    if (scale := _GBPS_PER.get(unit.lower())) is None:
        fault = f"{unit!r} is unknown" if unit else "cannot be worked out from MsgRate"
        raise log.error(line, f"the unit {fault}; import the printed output of --report_gbits")
    if 0 <= average < 1 and by_messages and abs(by_messages / scale - average) <= 0.005:
        return by_messages, "an average below 1 has too few digits, so MsgRate gives its gbps"
    printed = "Gb/sec" if scale == 1 else "2^20 bytes a second"
    return average * scale, f"gbps is perftest's average, which it gave in {printed}"


def _rtt_us(log: Log, line: int, test: str, values: dict[str, float]) -> tuple[float, str]:
    column = next((name for name in ("t_avg", "t_typical") if name in values), None)
    if column is None:
        raise log.error(line, "this result has neither a bandwidth nor a latency; run it again")
    if re.search("write|send", test, re.IGNORECASE):
        return 2 * values[column], f"rtt_us is twice {column}: {test} prints half the round trip"
    if re.search("read|atomic", test, re.IGNORECASE):
        return values[column], f"rtt_us is {column}: {test} prints the whole round trip"
    raise log.error(
        line,
        "no title says whether this is half a round trip; "
        "add --set test=ib_write_lat, ib_send_lat, ib_read_lat or ib_atomic_lat",
    )

"""The tables in perftest's printed output and in its --out_json file, each result once."""

import re
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field, replace

from netsm4.records.logs.log import Log

_TITLE = re.compile(
    r"\b((?:Send|RDMA_Write|RDMA_Read|Atomic)[\w ]{0,60} (?:BW|Latency)[\w ]{0,12})Test"
)
_ADDRESS = re.compile(r"(local|remote) address:(.*)")
_HEADING = re.compile(
    r"((?:[\d.]{1,6}%+ |BW |MsgRate (?=Port))?#?\w+(?: average)?)(?:\[([^\]]{1,20})\])?"
)
_NUMBER = re.compile(r"-?(?:\d{1,20}(?:\.\d{1,20})?|nan|inf)")
_ROW_START = re.compile(r"\s*\d+\s+\d+(?:\s|$)")
# perftest has written keys and values without quotes, and commas before a closing brace.
_PAIR = re.compile(r'\b(\w{1,40})"?\s*:\s*"?([\w.+-]{1,80})')
_JSON_NAMES = {
    "MsgSize": "#bytes",
    "BW_average": "BW average",
    **{name: name for name in ("MsgRate", "t_avg", "t_typical")},
}


@dataclass(frozen=True)
class Table:
    """One table of results, with its rows by their line numbers.

    `ends` identifies the connection whose client or server printed it. A `part` is one direction of
    --report-both. A `shared` table is one into which both ends wrote at once.
    """

    test: str
    units: dict[str, str]
    server: bool = False
    ends: tuple[str, str] = ("", "")
    part: bool = False
    shared: bool = False
    rows: dict[int, dict[str, float]] = field(default_factory=dict)


def printed_tables(log: Log) -> list[Table]:
    """Read the printed tables. Warnings may stand between rows, or follow one on its line."""
    tables: list[Table] = []
    test, waiting, server, part = "", False, False, False
    title_line = heading_line = 0
    addresses: dict[str, list[str]] = defaultdict(list)
    for number, line in enumerate(log.lines, start=1):
        if "Waiting for client" in line:
            waiting = True
        elif "Local results:" in line or "Remote results:" in line:
            part = True
        elif title := _TITLE.search(line):
            test, server, waiting = title[1].strip(), waiting, False
            title_line = number
            addresses.clear()
        elif address := _ADDRESS.search(line):
            addresses[address[1]].append(address[2].strip())
        elif line.lstrip().startswith("#bytes"):
            ends = min(addresses["local"], default=""), min(addresses["remote"], default="")
            units = {h[1]: h[2] or "" for h in _HEADING.finditer(line)}
            twice = bool(tables) and not tables[-1].rows and heading_line > title_line
            tables.append(Table(test, units, server, ends, part, shared=twice))
            part, heading_line = False, number
        elif tables and _ROW_START.match(line):
            names = list(tables[-1].units)
            numbers = [_NUMBER.match(cell) for cell in line.split()[: len(names)]]
            values = [float(value[0]) for value in numbers if value]
            if len(values) < len(names) or "," in line.split()[2]:
                raise log.error(
                    number, f"this row lacks some of its {len(names)} numbers; fix or remove it"
                )
            tables[-1].rows[number] = dict(zip(names, values, strict=True))
    return [table for table in tables if table.rows]


def json_tables(log: Log) -> list[Table]:
    """Read each result of --out_json as a table. The file names no units."""
    tables: list[Table] = []
    test = ""
    row: dict[str, float] = {}
    for number, line in enumerate(log.lines, start=1):
        for name, value in _PAIR.findall(line):
            if name == "test":
                test = re.sub(r"(?<!RDMA)_(?!imm)", " ", value.removesuffix("_Test"))
            elif name in _JSON_NAMES:
                if not _NUMBER.fullmatch(value):
                    raise log.error(number, f"{name} is {value!r}, which is not a number; fix it")
                if name == "MsgSize":
                    row = {}
                    tables.append(Table(test, {}, rows={number: row}))
                row[_JSON_NAMES[name]] = float(value)
    return tables


def _each_row_once(table: Table) -> Table:
    """Drop every second row of a size from a shared table, since the other end wrote it."""
    if not table.shared:
        return table
    rows, seen = {}, Counter[float]()
    for line, values in table.rows.items():
        seen[values["#bytes"]] += 1
        if seen[values["#bytes"]] % 2:
            rows[line] = values
    return replace(table, rows=rows)


def without_echoes(tables: list[Table]) -> list[Table]:
    """Where both ends of a connection printed its result, keep the client's."""
    kept: list[Table] = []
    unanswered: dict[tuple[str, str, str], deque[int]] = defaultdict(deque)
    for table in map(_each_row_once, tables):
        local, remote = table.ends
        if not local and not remote:
            values = str(list(table.rows.values()))
            local, remote = (values, "") if table.server else ("", values)
        if others := unanswered[table.test, remote, local]:
            at = others.popleft()
            if (len(table.rows), kept[at].server) > (len(kept[at].rows), False):
                kept[at] = table
        else:
            unanswered[table.test, local, remote].append(len(kept))
            kept.append(table)
    return kept

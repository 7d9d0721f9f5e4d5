"""Any known tool's log, with what the user adds, as the rows of a raw CSV."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from netsm4.errors import Netsm4Error
from netsm4.files import Paths, as_path, read_text
from netsm4.records.cells import bare, read_cell
from netsm4.records.formats import FORMATS, Column, plain_heading
from netsm4.records.logs import iperf3, moongen, p4tg, perftest, pktgen, testpmd, trex
from netsm4.records.logs.log import Log

_TOOLS = {
    "perftest": perftest,
    "MoonGen": moongen,
    "Pktgen": pktgen,
    "TRex": trex,
    "testpmd": testpmd,
    "P4TG": p4tg,
    "iperf3": iperf3,
}
_RESULTS = ("offered_pps", "received_pps", "bytes", "gbps", "rtt_us")
_SECONDS = Column("run_seconds", "number", units=("s",), positive=True)


@dataclass(frozen=True)
class Imported:
    """The rows that were read from one log.

    `missing` names the columns that neither the log nor the settings fill in every row. `taken`
    says, for each row, what was read from which line.
    """

    tool: str
    columns: list[str]
    rows: list[dict[str, Any]]
    notes: list[str]
    missing: list[str]
    taken: list[str]


def import_log(path: Paths, settings: Mapping[str, object] | None = None) -> Imported:
    """Read a tool's log, and return one row for each result in it.

    `settings` fill the columns that the log does not give. Its `trial` numbers the first trial.
    """
    path = as_path(path)
    text = unicodedata.normalize("NFKC", read_text(path))  # A web page has no-break spaces.
    tools = [name for name, reader in _TOOLS.items() if reader.SIGN.search(text)]
    if len(tools) != 1:
        cause = f"holds output of {' and '.join(tools)}" if tools else "holds no results"
        raise Netsm4Error(f"{path}: {cause}; give the output of one of {', '.join(_TOOLS)}")
    (tool,) = tools
    given = dict(_setting(name, str(value).strip()) for name, value in (settings or {}).items())
    reader, log = _TOOLS[tool], Log(path, text.rstrip().split("\n"), given)
    try:
        reader.read(log)
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
        # JSON can lack any key, and hold any type under the others.
        what = f"it has no {error}" if isinstance(error, KeyError) else "a value is of another kind"
        raise Netsm4Error(
            f"{path}: this log is not as {tool} writes it ({what}); save it again"
        ) from None
    if not log.rows:
        raise log.error(len(log.lines), " ".join(reader.IF_EMPTY.split()))
    for how_to_read in (_SECONDS.name, "counters"):
        given.pop(how_to_read, None)
    first_trial = given.pop("trial", 1)
    rows, repeats = [], Counter[tuple]()
    for row, _, _ in log.rows:
        for name in _RESULTS:
            if name in given and row.get(name) is not None:
                raise Netsm4Error(f"{path}: the log gives {name}; leave out --set {name}")
        # A sweep's rows are the steps of one trial. Any other row repeats those of its size.
        point = tuple(map(row.get, ("payload_bytes", "bytes", "test")))
        trial = first_trial + repeats[point]
        repeats[point] += 0 if log.kind == "sweep" else 1
        rows.append({**row, "trial": trial, "source": "measured", "log": path.name, **given})
    required = [column.name for column in FORMATS[log.kind].columns if column.required]
    return Imported(
        tool,
        list(dict.fromkeys([*required, *(name for row in rows for name in row)])),
        rows,
        list(dict.fromkeys(log.notes)),
        [name for name in required if any(row.get(name) is None for row in rows)],
        [_taken(*row) for row in log.rows],
    )


def _taken(row: dict[str, Any], first: int, last: int) -> str:
    shown = (name for name in ("payload_bytes", "bytes", *_RESULTS) if row.get(name) is not None)
    values = ", ".join(f"{name} {row[name]:.10g}" for name in dict.fromkeys(shown))
    return f"line {first}: {values}" if first == last else f"lines {first}-{last}: {values}"


def _setting(name: str, text: str) -> tuple[str, Any]:
    """Read a setting by the rules of a cell, so that `analyze` takes what is written."""
    heading = plain_heading(name)
    if not heading:
        raise Netsm4Error(f"--set {name}={text} names no column; write --set NAME=VALUE")
    known = (FORMATS[kind].by_heading.get(heading) for kind in ("sweep", "rdma", "throughput"))
    own = _SECONDS if heading == _SECONDS.name else Column(heading).optional("")
    column = next(filter(None, known), own)
    try:
        return column.name, read_cell(bare([text], column)[0], column, set(), ",")
    except ValueError as fault:
        raise Netsm4Error(f"--set {name} is {text!r}, {fault}") from None

"""The kinds of raw file, and the columns by which each is known."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import pandas as pd

from netsm4.errors import Netsm4Error
from netsm4.targets import TOFINO1

SOURCES = ("published", "compiler", "emulated", "modelled", "measured")

_UNITS = (
    {"ns": 1, "us": 1e3, "ms": 1e6},
    {"pps": 1, "kpps": 1e3, "mpps": 1e6},
    {"mbps": 1, "gbps": 1e3},
)

OWN = "own:"  # starts the name of a user's own column, so that it cannot be taken for one of ours
SIZES = ("payload_bytes", "link_gbps", "bytes")  # the columns along which a curve is drawn
NOT_IN_A_SWITCH = ("nic-", "host-")  # start the names of the series of the SmartNIC's paper

# These headings never keep rows apart: remarks, and the derived columns that our commands write.
REMARKS = frozenset(
    {"note", "notes", "comment", "comments", "timestamp"}
    | {"log", "wire_gbps", "payload_gbps", "lossless_gbps"}
)
# These describe a published or a modelled row. In a measured row they are the user's own.
CITATION = ("id", "paper", "section", "unit", "cap")
SPREAD = ("std", "low", "high", "ci")  # of a mean that the user worked out, in the mean's unit


@dataclass(frozen=True)
class Column:
    """One column of a format. `scale` takes a file's numbers to the unit in its name."""

    name: str
    type: Literal["text", "program", "target", "flag", "whole", "number"] = "text"
    required: bool = True  # in the header
    may_be_empty: bool = False
    default: str | float | bool | None = None
    units: tuple[str, ...] = ()  # that a cell may end with
    aliases: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    positive: bool = False
    scale: float = 1

    def optional(self, default: str | float | bool | None = None) -> "Column":
        return replace(self, required=False, may_be_empty=True, default=default)


@dataclass(frozen=True)
class Format:
    """One kind of table. `results` names what was found, with the main result first."""

    kind: str
    columns: tuple[Column, ...]
    results: tuple[str, ...] = ()
    one_of: tuple[str, ...] = ()  # every row gives at least one of these

    @cached_property
    def by_heading(self) -> dict[str, Column]:
        """Map each plain heading to the column that it names, in its own unit or in another."""
        return {name: one for column in self.columns for name, one in _spellings(column)}

    def named(self, headings: Iterable[str]) -> set[str]:
        """Return the names of this format's columns that are among the headings."""
        return {self.by_heading[name].name for name in headings if name in self.by_heading}

    def missing(self, headings: Iterable[str]) -> list[str]:
        """List the columns that a header lacks to be of this kind."""
        named = self.named(headings)
        lacking = [c.name for c in self.columns if c.required and c.name not in named]
        if self.one_of and named.isdisjoint(self.one_of):
            lacking.append(" or ".join(self.one_of))
        return lacking


def unit_of(heading: str) -> str:
    """Return the unit of time or rate that a plain heading ends with, if any."""
    last = heading.rpartition("_")[2]
    return last if any(last in sizes for sizes in _UNITS) else ""


def _spellings(column: Column) -> Iterator[tuple[str, Column]]:
    """Yield each heading of a column, with the column as it is read under that heading."""
    for heading in (column.name, *column.aliases):
        yield heading, column
        ours = unit_of(heading)
        for sizes in (sizes for sizes in _UNITS if ours in sizes):
            for unit in sizes.keys() - {ours}:
                units, scale = (unit, unit.replace("u", "μ")), sizes[unit] / sizes[ours]
                yield heading.removesuffix(ours) + unit, replace(column, units=units, scale=scale)


def plain_heading(heading: str) -> str:
    """Spell a heading plainly: `Latency (ns)` becomes `latency_ns`."""
    plain = re.sub(r"[\W_]+", "_", heading.casefold().replace("μ", "u")).strip("_")
    return plain or heading.strip()


def check_unit(theirs: str, ours: str) -> None:
    """Refuse to read a column as another, if their plain headings end in different units."""
    was, becomes = unit_of(theirs), unit_of(ours)
    if was and becomes and was != becomes:
        raise Netsm4Error(
            f"taking {theirs} for {ours} would read {was} as {becomes}; "
            f"name it {ours.removesuffix(becomes)}{was}, and it is converted"
        )


def renaming(theirs: str, ours: str) -> str:
    """Say how to rename a column, both on the command line and in Python."""
    return f'--column {theirs}={ours} (in Python, columns={{"{theirs}": "{ours}"}})'


def _whole(*names: str) -> tuple[Column, ...]:
    return tuple(Column(name, "whole") for name in names)


def _notes(*names: str) -> tuple[Column, ...]:
    return tuple(Column(name).optional("") for name in names)


def _gbps(name: str, *aliases: str) -> Column:
    return Column(name, "number", units=("gbps", "gb/s", "gbit/s"), aliases=aliases)


def _pps(name: str) -> Column:
    return Column(name, "number", units=("pps",))


def _percent(name: str, *aliases: str) -> Column:
    return Column(name, "number", may_be_empty=True, units=("%",), aliases=aliases)


_PROGRAM = Column("program", "program")
_PAYLOAD = Column(
    "payload_bytes", "whole", units=("b", "bytes"), aliases=("payload_b",), positive=True
)
_TRIAL = Column("trial", "whole")
_LOOP_PORTS = Column("loop_ports", "whole")
_GBPS = _gbps("gbps", "throughput_gbps").optional()
_SOURCE = Column("source", choices=SOURCES).optional("measured")
_CHIP = (Column("target", "target").optional(TOFINO1.name), *_notes("chip"))
_CITED = _notes("id", "paper", "section", "note")
_SETTING = (
    Column("port_kind", choices=("front", "internal")).optional("front"),
    replace(_gbps("port_gbps"), positive=True).optional(100.0),
    Column("input_ports", "whole", positive=True).optional(),
    Column("latency_at", choices=("switch", "host")).optional(""),
    *_CHIP,
    *_notes("cap", "unit"),
    *_CITED,
    _SOURCE,
)
_SPREAD = (
    Column("std", "number", aliases=("sd", "stdev", "stddev", "std_dev")).optional(),
    *(Column(name, "number").optional() for name in ("low", "high", "ci")),
    Column("trials", "whole", positive=True).optional(),
)
_PHV = ("phv_bits", "phv_container_bits", "phv_containers_normal", "phv_bits_normal")
_BUILD = (*_CHIP, *_notes("compiler", "p4_sha256", "log_sha256"), _SOURCE)

# A header that fits several kinds is of the first.
_FORMATS = (
    Format(
        "sweep",
        (_PROGRAM, _PAYLOAD, _LOOP_PORTS, _TRIAL, _pps("offered_pps"), _pps("received_pps"))
        + (Column("saturated", "flag").optional(True), *_SETTING),
        results=("received_pps", "offered_pps", "saturated", "gbps"),
    ),
    Format(
        "rdma",
        (replace(_gbps("link_gbps"), positive=True), Column("encrypted", "flag"))
        + (replace(_PAYLOAD, name="bytes", aliases=("message_b",)), _TRIAL, _GBPS)
        + (Column("rtt_us", "number", units=("us", "μs")).optional(),)
        + (_PROGRAM.optional(""), _LOOP_PORTS.optional(), *_notes("test"), *_SPREAD, *_SETTING),
        results=("rtt_us", "gbps"),
        one_of=("gbps", "rtt_us"),
    ),
    Format(
        "latency",
        (_PROGRAM, _PAYLOAD, Column("latency_ns", "number", units=("ns",)))
        + (_LOOP_PORTS.optional(1), _TRIAL.optional(1), *_notes("sample"), *_SPREAD, *_SETTING),
        results=("latency_ns",),
    ),
    Format(
        "throughput",
        (_PROGRAM, _PAYLOAD, _GBPS, _pps("pps").optional())
        + (_LOOP_PORTS.optional(1), _TRIAL.optional(1), *_SPREAD, *_SETTING),
        results=("gbps", "pps"),
        one_of=("gbps", "pps"),
    ),
    Format(
        "resources",
        (_PROGRAM, _percent("sram"), _percent("tcam"))
        + (_percent("vliw", "vliw_instruction", "instructions"), _percent("phv"))
        + (_percent("hash_units", "hash_unit"), Column("stages", "whole").optional())
        # The column that Table II calls Stage leaves out stages that compute nothing.
        + (Column("computing_stages", "whole", aliases=("stage",)).optional(),)
        + (Column("keys", "whole").optional(), Column("fits", "flag").optional(True))
        + tuple(_percent(name).optional() for name in _PHV)
        + (*_notes("reason"), *_CITED, *_BUILD),
        results=("sram", "tcam", "vliw", "phv", "hash_units", "stages", "computing_stages", *_PHV),
    ),
    Format(
        "keys",
        (_PROGRAM, Column("keys", "whole"), *_notes("compiled", "accepted", "limit"))
        + (Column("built_for", "whole").optional(), *_notes("entries_sha256"), *_CITED, *_BUILD),
        results=("keys", "built_for", "compiled", "accepted", "limit"),
    ),
    Format(
        "loops",
        (_PROGRAM, _PAYLOAD, Column("passes", "whole", positive=True))
        + (
            *_whole("resubmits", "frame_bytes", "loop_frame_bytes", "link_frame_bytes"),
            *(column.optional() for column in _whole("loop_bytes", "slots")),
            *_CHIP,
            _SOURCE,
        ),
        results=("passes", "resubmits", "frame_bytes", "loop_frame_bytes", "link_frame_bytes")
        + ("loop_bytes", "slots"),
    ),
    Format(
        "stages",
        (_PROGRAM, *_whole("stage", "tables", "srams", "tcams", "vliw", "hash_units"))
        + (*_CHIP, _SOURCE),
    ),
    Format(
        "placement",
        (_PROGRAM, Column("gress"), *_whole("stage"), Column("table"), *_notes("match"))
        + (*_CHIP, _SOURCE),
    ),
    Format("parser", (_PROGRAM, *_whole("loop_parser_states"), *_CHIP, _SOURCE)),
    Format(
        "conformance",
        (_PROGRAM, Column("control_path"), *_whole("packets", "mismatches"), Column("outcome"))
        + (*_CHIP, *_notes("model", "p4_sha256", "entries_sha256", "log_sha256", "source")),
    ),
    Format(
        "mix",
        (_PROGRAM, Column("mix"), Column("mean_bytes", "number"), _LOOP_PORTS, _pps("pps"), _GBPS)
        + (Column("mean_latency_ns", "number"), *_SETTING),
        results=("mean_bytes", "pps", "gbps", "mean_latency_ns"),
    ),
    Format(
        "carried",
        (_PROGRAM, Column("packet"), _PAYLOAD, *_whole("offered", "carried"), *_CHIP, _SOURCE),
    ),
    Format("rehearsal", (_PROGRAM, _PAYLOAD, *_whole("offered_packets", "received_packets"))),
    Format(
        "numbers",
        (Column("id"), Column("paper"), Column("section"), Column("quantity"))
        + (_PROGRAM.optional(""), _PAYLOAD.optional(), Column("relation").optional("equal"))
        + (Column("value", "number"), Column("unit"), *_notes("note"), _SOURCE),
    ),
    Format(
        "hardware",
        (Column("id"), Column("system"), _PAYLOAD.optional(), *_whole("passes", "resubmits"))
        + (Column("frame_bytes", "whole").optional(), *_whole("loop_frame_bytes", "front_ports"))
        + (*_whole("internal_ports", "input_ports"), Column("frame_known", "flag"))
        + (Column("derived", "flag").optional(False), *_notes("note"), _SOURCE),
    ),
    Format(
        "periods",
        (*_whole("period_ns", "packets_per_period", "samples"), Column("min_ns", "number"))
        + (Column("median_ns", "number"), Column("max_ns", "number"), *_CITED, _SOURCE),
    ),
)
FORMATS = {form.kind: form for form in _FORMATS}
_NOT_CONDITIONS = {*REMARKS, *CITATION, *SPREAD, "sample", "trial", "trials", "file", "line"}


def formats_with(headings: Iterable[str]) -> list[Format]:
    """List the formats that have a result among these headings."""
    return [form for form in _FORMATS if not form.named(headings).isdisjoint(form.results)]


def conditions(kind: str, frame: pd.DataFrame) -> list[str]:
    """List the columns in which rows must agree to be averaged, the user's own among them.

    Group by them with `dropna=False`.
    """
    return [
        name for name in frame.columns if name not in {*_NOT_CONDITIONS, *FORMATS[kind].results}
    ]


def own_columns(frame: pd.DataFrame) -> list[str]:
    """List the columns that are the user's own."""
    return [name for name in frame.columns if name.startswith(OWN)]

"""Show a notebook what the compiler recorded of a program: its verdict and its placement."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import pandas as pd

from netsm4.analysis.exhibit import Exhibit
from netsm4.analysis.style import BLUE, GREEN, GREY, VERMILION
from netsm4.analysis.summaries import plain_refusal
from netsm4.course.canvas import Canvas, diagram
from netsm4.programs import get_program
from netsm4.programs.common.program import Program
from netsm4.programs.recorded import RECORDS, with_stale_marked
from netsm4.records.reading import Records, read_paths

STAGE_TABLES = 16
_KINDS = {"lookup": BLUE, "key": VERMILION, "move": GREEN, "other": GREY}
_MEANINGS = ("T-table", "round key", "a round's xors and moves", "policy, routing, counters")


@cache
def _all_records() -> Records:
    return read_paths(RECORDS)


@cache
def _recorded(name: str, target: str) -> Records:
    mine = {
        kind: rows[(rows["program"] == name) & (rows["target"] == target)]
        for kind, rows in _all_records().tables.items()
        if kind in ("resources", "stages", "placement")
    }
    return with_stale_marked(Records(mine, []))


def build(program: Program | str) -> dict[Any, Any] | None:
    """Give the program's row of resources.csv, or None if it has not been compiled."""
    return next(iter(_rows("resources", program).to_dict("records")), None)


def verdict(program: Program | str) -> str:
    """Say in one sentence whether the program fits its chip."""
    program = _program(program)
    row, name, chip = build(program), program.name, program.target
    if row is None:
        return f"{name} has no recorded build for {chip.label}."
    source = "compiler, stale" if row["stale"] else "compiler"
    if not row["fits"]:
        return f"{name} does not fit {chip.label} ({source}): {plain_refusal(row['reason'])}."
    return f"{name} fits {chip.label}, in {row['stages']:.0f} of {chip.stages} stages ({source})."


def placed(program: Program | str) -> pd.DataFrame:
    """Give the program's rows of placement.csv, each with the `kind` of its table."""
    rows = _rows("placement", program)
    return rows.assign(kind=[_kind(table) for table in rows["table"]])


def costs(programs: Sequence[Program | str]) -> pd.DataFrame:
    """Tabulate what each program that fits takes, and what it leaves for other functions."""
    columns = {}
    for program in map(_program, programs):
        row, used = build(program), _rows("stages", program)["tables"]
        if row and row["fits"]:
            room = program.target.stages * STAGE_TABLES
            columns[program.name] = {
                "stages": int(row["stages"]),
                "stages of rounds, in the longer gress": int(row["computing_stages"]),
                "stages with no table left": int((used >= STAGE_TABLES).sum()),
                "tables used": int(used.sum()),
                "tables left for other functions": room - int(used.sum()),
                **{f"{unit.upper()} (%)": row[unit] for unit in ("sram", "tcam", "vliw", "phv")},
                "source": "compiler (stale)" if row["stale"] else "compiler",
            }
    return pd.DataFrame(columns, dtype=object)


def placement(program: Program | str) -> Exhibit:
    """Draw a square for each table, in the stage and gress where the compiler put it."""
    rows, stages = placed(program), _program(program).target.stages
    pitch = 62.4 / stages
    across = int(pitch // 1.2)  # squares in a row
    tables = Counter(zip(rows["gress"], rows["stage"], rows["kind"], strict=True))
    most = max(Counter(zip(rows["gress"], rows["stage"], strict=True)).values(), default=1)
    tall = 1.1 * -(-most // across) + 0.6

    def draw(canvas: Canvas) -> None:
        for row, gress in enumerate(("ingress", "egress")):
            y = 5 + row * (tall + 0.4)
            canvas.text(3.5, y + tall / 2, gress)
            for stage in range(stages):
                x = 7 + pitch * stage
                canvas.box((x, y, pitch - 0.3, tall), colour="#eeeeee")
                kinds = [kind for kind in _KINDS for _ in range(tables[gress, stage, kind])]
                for n, kind in enumerate(kinds):
                    at = (x + 0.35 + 1.1 * (n % across), y + 0.4 + 1.1 * (n // across), 0.9, 0.9)
                    canvas.box(at, colour=_KINDS[kind])
        for stage in range(stages):
            canvas.text(6.85 + pitch * (stage + 0.5), 3.9, str(stage))
        canvas.text(3.5, 3.9, "stage")
        for x, colour, meaning in zip((7, 16, 27, 46), _KINDS.values(), _MEANINGS, strict=True):
            canvas.box((x, 2 * tall + 6.6, 0.9, 0.9), colour=colour)
            canvas.text(x + 1.5, 2 * tall + 7.1, meaning, ha="left")

    title = verdict(program).partition(":")[0]
    return diagram(title, 2 * tall + 8.5, draw, rows.to_dict("records"))


def _program(program: Program | str) -> Program:
    return get_program(program) if isinstance(program, str) else program


def _rows(kind: str, program: Program | str) -> pd.DataFrame:
    program = _program(program)
    return _recorded(program.name, program.target.name)[kind]


def _kind(table: str) -> str:
    if re.search(r"(block|high|low)\d+\.t\d?$", table):
        return "lookup"
    if re.search(r"round_key|first_keys", table):
        return "key"
    return "move" if re.search(r"round\d|closing|sum_t", table) else "other"

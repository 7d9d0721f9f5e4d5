"""The code that applies a table to a batch: look up, then run each action on its packets."""

from collections.abc import Sequence

import numpy as np

from netsm4.emulator.outcome import Step
from netsm4.emulator.phv import Code, Phv, Slot
from netsm4.emulator.state.tables import Table
from netsm4.emulator.translate.counters import DirectCounter
from netsm4.emulator.translate.operands import Value


def matching(
    table: Table,
    key: Sequence[Value],
    actions: Sequence[tuple[list[Slot], Code]],
    row_slot: Slot,
    counter: DirectCounter | None,
    line: int,
) -> Code:
    """`actions` has the slots of each one's data, and its code. `row_slot` gets the row hit."""
    reads = [each.read for each in key]

    def act(action: int, phv: Phv) -> None:
        rows, (slots, code) = phv[row_slot], actions[action]
        if isinstance(rows, int):
            phv.update(zip(slots, table.index.rows[rows].data, strict=True))
        else:
            for slot, column in zip(slots, table.index.data[action], strict=True):
                phv[slot] = column.take(rows.view(np.int64))
        code(phv)

    def run(phv: Phv) -> None:
        index, columns = table.index, [read(phv) for read in reads]
        rows = index.lookup.rows(columns)
        if isinstance(rows, int):
            phv[row_slot] = rows
            act(index.rows[rows].action, phv)
        else:
            phv[row_slot] = rows.view(np.uint64)
            phv.split(index.actions.take(rows), act)
        if counter:
            counter.charge(phv, index.rows, phv[row_slot])
        if phv.run.steps is not None:
            row = index.rows[rows]
            spec = table.actions[row.action]
            names = (each.name for each in table.key)
            step = Step(
                phv.run.gress,
                line,
                phv.changes(),
                table.name,
                hit=row is not table.default_row,
                action=spec.name,
                key=dict(zip(names, columns, strict=True)),
                data=dict(zip(spec.parameters, row.data, strict=True)),
            )
            phv.run.steps.append(step)

    return run

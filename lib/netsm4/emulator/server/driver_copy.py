"""The driver's own copy of counters and registers, which is as old as their last sync.

A read that does not ask for `from_hw` sees this copy, as it does on a Tofino. So a controller that
forgets to sync fails here too.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from netsm4.bfrt.entries import Entry, place
from netsm4.bfrt.schema import Field, Table
from netsm4.emulator.chips import PIPES
from netsm4.emulator.switch import Switch

ByPipe = dict[str, list[int]]  # for each field, its value in each pipe


def counted_fields(table: Table) -> list[Field]:
    """List the fields of a table that packets change: those of a counter or a register."""
    return [f for f in table.data.values() if f.per_pipe or f.name.startswith("$COUNTER_SPEC")]


class DriverCopy:
    """The copy of one switch's cells. It holds only those that differ from their start."""

    def __init__(self, switch: Switch) -> None:
        self._switch = switch
        self._cells: dict[str, dict[object, ByPipe]] = defaultdict(dict)

    def remember(self, table: Table, entries: Iterable[Entry], pipe: int | None = None) -> None:
        """Copy entries that have just been read from the switch, in one pipe or in all."""
        fields, cells = counted_fields(table), self._cells[table.name]
        for entry in entries if fields else ():
            held = cells.pop(place(entry), None) or _initial(fields)
            for field in fields:
                value = entry.data.get(field.name, field.initial)
                if pipe is not None:
                    held[field.name][pipe] = value
                elif isinstance(value, list):
                    held[field.name] = list(value)
                else:  # It is a counter's sum over the pipes.
                    held[field.name] = self._by_pipe(entry, field) if value else [0] * PIPES
            if held != _initial(fields):
                cells[place(entry)] = held

    def forget(self, table: Table) -> None:
        self._cells.pop(table.name, None)

    def recalled(self, table: Table, entries: list[Entry], pipe: int | None) -> list[Entry]:
        """Return the entries with the copy's values in place of the switch's."""
        fields, cells = counted_fields(table), self._cells[table.name]
        initial = _initial(fields)

        def recall(entry: Entry) -> Entry:
            held, data = cells.get(place(entry), initial), dict(entry.data)
            for field in fields:
                values = held[field.name]
                whole = values if field.per_pipe else sum(values)
                data[field.name] = whole if pipe is None else values[pipe]
            return replace(entry, data=data)

        return [recall(entry) for entry in entries] if fields else entries

    def _by_pipe(self, entry: Entry, field: Field) -> list[int]:
        if not entry.key:  # The switch gives a default entry's count only as a sum.
            return [entry.data[field.name]] + [0] * (PIPES - 1)
        found = (self._switch.get(entry, pipe) for pipe in range(PIPES))
        return [each.data[field.name] if each else 0 for each in found]


def _initial(fields: list[Field]) -> ByPipe:
    return {field.name: [field.initial] * PIPES for field in fields}

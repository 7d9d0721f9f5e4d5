"""Export entries as setup_bfrt.py, a script in the syntax of `bfrt_python`, and its data file."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from functools import cache
from importlib.resources import files
from ipaddress import IPv4Address
from itertools import groupby
from typing import Any

from jinja2 import StrictUndefined, Template

from netsm4.bfrt.entries import Entry, EntryBlock, Fresh, Lpm, Ternary, expanded, place
from netsm4.bfrt.entries_file import EntriesFile
from netsm4.bfrt.fixed import table_prefix
from netsm4.bfrt.schema import Field, Schema, Table
from netsm4.bfrt.shell.names import (
    attribute_path,
    by_id,
    command_name,
    is_fixed,
    key_fields,
    parameter_names,
    program_names,
    shell_name,
)
from netsm4.targets import PORTS_PER_PIPE, TOFINO1, Target

SCRIPT, DATA = "setup_bfrt.py", "setup_bfrt.json"
_MOST_WRITTEN_OUT = 6  # entries of one table; those of a larger table go into the data file
_LINE_LENGTH = 96


def setup_files(
    file: EntriesFile, schema: Schema, target: Target = TOFINO1, priority_queue: int | None = None
) -> dict[str, str]:
    """Return the texts of the script and its data file, by their names. Both hold key material.

    The script empties the tables of `schema` that are in the pipelines that the entries go to.
    It gives `priority_queue` of each loop port strict priority.
    """
    tables = _by_table(file.entries, schema)
    steps: list[str] = []
    parts: list[list[dict[str, Any]]] = []
    for is_bulk, names in groupby(tables, lambda name: _is_bulk(schema.table(name), tables[name])):
        run = [schema.table(name) for name in names]
        if is_bulk:
            count = sum(entry.count for table in run for entry in tables[table.name])
            where = run[0].name + (f" and {len(run) - 1} more tables" if run[1:] else "")
            steps.append(f"add_bulk({len(parts)})  # {count:,} entries of {where}")
            parts.append([group for table in run for group in _groups(table, tables[table.name])])
        else:
            steps += [_written_out(table, expanded(tables[table.name])) for table in run]
    source = files(__package__).joinpath(f"{SCRIPT}.j2").read_text(encoding="utf-8")
    template = Template(
        source, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    script = template.render(
        program=program_names(file.program)[-1],
        data_file=DATA,
        # The chip's own recirculation ports always loop.
        loop_ports=[
            int(p) for p in file.loop_ports if p % PORTS_PER_PIPE not in target.internal_ports
        ],
        priority_queue=priority_queue,
        priority_ports=[int(port) for port in file.loop_ports],
        chip=table_prefix(target),
        steps=steps,
        draws=any("secrets." in step for step in steps),
        count=sum(entry.count for entries in tables.values() for entry in entries),
    )
    return {SCRIPT: script, DATA: _data_text(_to_empty(list(tables), schema), parts)}


def _by_table(entries: Iterable[Entry], schema: Schema) -> dict[str, list[Entry]]:
    """Check and group the entries. The tables are in the order in which they are completed."""
    tables: dict[str, dict[object, Entry]] = {}
    for given in entries:
        entry = schema.table(given.table).normal(given)
        tables[entry.table] = tables.pop(entry.table, {})
        tables[entry.table][id(entry) if isinstance(entry, EntryBlock) else place(entry)] = entry
    return {name: list(held.values()) for name, held in tables.items()}


def _to_empty(written: Sequence[str], schema: Schema) -> list[str]:
    tables = [schema.table(name) for name in reversed(written) if not is_fixed(schema.table(name))]
    pipelines = {table.full_name.partition(".")[0] for table in tables}
    tables += [
        table
        for table in schema.tables.values()
        if table.kind == "MatchAction_Direct" and table.key and not table.const
        if table.name not in written and table.full_name.partition(".")[0] in pipelines
    ]
    return [_path(table) for table in tables]


def _is_bulk(table: Table, entries: Sequence[Entry]) -> bool:
    if is_fixed(table) or sum(entry.count for entry in entries) <= _MOST_WRITTEN_OUT:
        return False
    return all(entry.key and Fresh not in map(type, entry.data.values()) for entry in entries)


def _path(table: Table) -> str:
    return ".".join(attribute_path(shell_name(table)))


def _groups(table: Table, entries: Iterable[Entry]) -> list[dict[str, Any]]:
    """Gather entries that take the same command and parameters into columns."""
    groups: dict[object, dict[str, Any]] = {}
    for entry in entries:
        values = {name: value for name, _, value in _arguments(table, entry)}
        command = f"{_path(table)}.{command_name('add', entry.action)}"
        new = {"command": command, "columns": {name: [] for name in values}}
        for name, column in groups.setdefault((command, *values), new)["columns"].items():
            column += values[name] if isinstance(entry, EntryBlock) else [values[name]]
    return list(groups.values())


def _data_text(tables: list[str], parts: list[list[dict[str, Any]]]) -> str:
    """Write JSON with one group of entries to a line."""
    lines = [
        ",\n".join(f"  {json.dumps(g, separators=(',', ':'))}" for g in part) for part in parts
    ]
    listed = ", ".join(f"[\n{part}\n]" for part in lines)
    return f'{{"tables": {json.dumps(tables, indent=2)},\n"parts": [{listed}]}}\n'


def _written_out(table: Table, entries: Iterable[Entry]) -> str:
    lines = [f"table = {'bfrt' if is_fixed(table) else 'p4'}.{_path(table)}"]
    # An entry of one of the chip's own tables may exist already, which push() allows.
    verb, end = ("entry", ".push()") if is_fixed(table) else ("add", "")
    for entry in entries:
        start = f"table.{command_name(verb if entry.key else 'set_default', entry.action)}("
        arguments = [f"{name}={_typed(f, value)}" for name, f, value in _arguments(table, entry)]
        line = f"{start}{', '.join(arguments)})"
        if len(line) > _LINE_LENGTH:
            line = start + "".join(f"\n    {argument}," for argument in arguments) + "\n)"
        lines.append(line + end * bool(entry.key))
    return "\n".join(lines)


def _arguments(table: Table, entry: Entry) -> list[tuple[str, Field | None, Any]]:
    """List the name, field and value of each argument. Fields that match anything are left out."""
    key = tuple(key_fields(table) if entry.key else ())
    data = tuple(by_id(table.fields(entry.action).values()))
    key_names, data_names = _parameter_names(key, data)
    arguments: list[tuple[str, Field | None, Any]] = []
    for field, names in zip(key, key_names, strict=True):
        match: Any = entry.key.get(field.name, entry.priority)
        if isinstance(match, Lpm) and match.prefix_len:
            arguments += [(names[0], field, match.value), (names[1], None, match.prefix_len)]
        elif not names[1:]:
            arguments.append((names[0], field, match))
        elif match not in (Ternary(0, 0), Lpm(0, 0)):
            arguments += zip(names, [field, field], astuple(match), strict=True)
    pairs = zip(data_names, data, strict=True)
    return arguments + [(name, f, entry.data[f.name]) for name, f in pairs if f.name in entry.data]


_parameter_names = cache(parameter_names)


def _typed(field: Field | None, value: Any) -> str:
    """Write a value as a person would type it."""
    if isinstance(value, Fresh):
        return f"secrets.randbits({value.bits})"
    if field is None or type(value) is not int:
        return ascii(value)
    if field.name.endswith("addr") and field.bits == 32:
        return f'"{IPv4Address(value)}"'
    if field.bits == 48 and ("addr" in field.name or "mac" in field.name):
        return f'"{value.to_bytes(6).hex(":")}"'
    return str(value) if value < 1 << 16 else hex(value)

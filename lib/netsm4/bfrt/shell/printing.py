"""Print a table's entries and its description, in the layouts of `bfrt_python`."""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tabulate import tabulate

from netsm4.bfrt.schema import Field, Table
from netsm4.bfrt.shell.entry import TableEntry, described, is_zero
from netsm4.bfrt.shell.kinds import data_type, match_type
from netsm4.bfrt.shell.names import by_id, key_fields, shell_name
from netsm4.bfrt.shell.values import shown

_FIELD_HEADINGS = ["Name", "Type", "Size", "Required", "Read Only", "Mask"]


def print_entries(entries: Iterable[TableEntry], print_zero: bool = True) -> None:
    for number, entry in enumerate(entries):
        if print_zero or not is_zero(entry):
            print(f"Entry {number}:\n{described(entry, with_key=bool(entry.key))}")


def by_action(entries: Iterable[TableEntry]) -> dict[str | None, list[TableEntry]]:
    groups: dict[str | None, list[TableEntry]] = {}
    for entry in entries:
        groups.setdefault(entry.action, []).append(entry)
    return groups


def print_tables(
    table: Table,
    entries: Iterable[TableEntry],
    wanted: Callable[[TableEntry], bool],
    brief: bool = False,
) -> None:
    """Print one table of the wanted entries for each action. `brief` keeps only the main fields."""
    for action, group in by_action(entries).items():
        key = key_fields(table)
        data = [f for f in by_id(table.fields(action).values()) if f.prominent or not brief]
        rows = [
            _cells(key, entry.key) + _cells(data, entry.data) for entry in group if wanted(entry)
        ]
        if action:
            print(f"{shell_name(table)} entries for action: {action}")
        print_rows(rows, [field.name for field in key + data])
        print("\n")


def _cells(fields: list[Field], values: dict[bytes, Any]) -> list[Any]:
    names = [field.name.encode() for field in fields]
    return [
        shown(f, values[n]) if n in values else "N/A" for f, n in zip(fields, names, strict=True)
    ]


def print_rows(rows: Sequence[Sequence[Any]], headings: Sequence[str]) -> None:
    """Print rows as text, or show them as an HTML table in a notebook."""
    text = tabulate(rows, headers=headings)
    ipython = sys.modules.get("IPython")
    # A script that has redirected its output wants the text.
    if not (ipython and type(sys.stdout).__module__.startswith("ipykernel")):
        print(text)
        return
    from IPython.display import display

    cells = [[", ".join(c) if isinstance(c, tuple) else c for c in row] for row in rows]
    page = tabulate(cells, headers=headings, tablefmt="html", disable_numparse=True)
    # Jupyter would take the text between two dollar signs for mathematics.
    page = str(page).replace("<table>", '<table class="tex2jax_ignore mathjax_ignore">')
    display({"text/plain": text, "text/html": page.replace("$", "<span>$</span>")}, raw=True)


def field_facts(table: Table) -> tuple[list[dict[str, Any]], Any]:
    """Describe the key fields, and the data fields by action or, with no actions, as a list."""

    def facts(field: Field, kind: str, required: bool) -> dict[str, Any]:
        described = {"name": field.name, "type": kind, "size": field.bits}
        return described | {"required": required, "read_only": field.read_only}

    key = [
        facts(f, match_type(f), True) | {"mask": hex((1 << f.bits) - 1) if f.bits else "None"}
        for f in key_fields(table)
    ]

    def data(action: str | None) -> list[dict[str, Any]]:
        return [facts(f, data_type(f), f.mandatory) for f in by_id(table.fields(action).values())]

    actions = sorted(table.actions, key=lambda name: table.actions[name].id)
    return key, {action: data(action) for action in actions} or data(None)


def print_info(info: dict[str, Any]) -> None:
    def fields(described: list[dict[str, Any]], columns: int) -> str:
        return tabulate([list(each.values()) for each in described], _FIELD_HEADINGS[:columns])

    print(f"Table Name: {info['table_name']}\nFull Name: {info['full_name']}")
    print(f"Type: {info['type']}\nUsage: {info['usage']}\nCapacity: {info['capacity']}\n")
    print(f"Key Fields:\n{fields(info['key_fields'], 6)}")
    if isinstance(data := info["data_fields"], list):
        print(f"\nData Fields:\n{fields(data, 5)}\n\n")
        return
    print()
    for action, facts in data.items():
        print(f"Data Fields for action {action}:\n{fields(facts, 5)}\n")


def field_lines(fields: Iterable[Field], indent: str = "    ") -> str:
    """List fields with their types and sizes, for a docstring."""
    return "".join(
        f"{indent}{f.name:30} type={match_type(f) if f.match else data_type(f):10} size={f.bits}\n"
        for f in fields
    )

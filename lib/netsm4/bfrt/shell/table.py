"""A table in the shell's tree, with the commands that concern the whole table."""

import json as json_module
from dataclasses import dataclass
from typing import Any

from netsm4.bfrt.messages import pb
from netsm4.bfrt.shell.attributes import attribute_commands
from netsm4.bfrt.shell.commands import field_commands, refuse_options
from netsm4.bfrt.shell.connection import BfRtTableError
from netsm4.bfrt.shell.entry import RemoteTable, TableEntry, described, is_zero
from netsm4.bfrt.shell.kinds import kind_of
from netsm4.bfrt.shell.names import attribute_path, by_id, key_fields
from netsm4.bfrt.shell.node import Node
from netsm4.bfrt.shell.printing import (
    by_action,
    field_facts,
    field_lines,
    print_entries,
    print_tables,
)
from netsm4.bfrt.shell.printing import print_info as print_table_info
from netsm4.bfrt.shell.values import data_value, key_value


class TableNode(Node):
    def __init__(self, path: str, table: RemoteTable) -> None:
        super().__init__(path)
        self._table, schema, whole = table, table.schema, _WholeTable(table)
        self._offer(whole.info, *field_commands(table), *attribute_commands(table))
        self._offer(*(getattr(whole, v) for v in ("dump", "clear", "get_default") if table.can(v)))
        if table.can("add"):
            self._offer(whole.add_from_json)
        if table.can("reset_default") and not schema.const_default:
            self._offer(whole.reset_default)
        fields = (f for action in (None, *schema.actions) for f in schema.fields(action).values())
        if choices := {
            field.name: list(field.choices) for field in fields if field.holds == "string"
        }:
            self.string_choices = choices
        actions = "".join(
            f"    {action}\n{field_lines(by_id(schema.fields(action).values()), ' ' * 8)}"
            for action in schema.actions
        )
        data = f"Data fields:\n{field_lines(by_id(schema.data.values()))}"
        self.__doc__ = (
            f"The table {table.name}.\n\nKey fields:\n{field_lines(key_fields(schema))}\n"
            + (f"Actions and their data fields:\n{actions}" if actions else data)
            + "\nCommands:\n    "
            + "\n    ".join(self._public_names())
        )

    def _summary(self) -> list[Any]:
        table = self._table
        return [table.name, kind_of(table.schema).label, _usage(table), table.schema.size, self]


def _usage(table: RemoteTable, pipe: int | None = None) -> int | str:
    return table.connection.usage(table.schema, pipe) if table.can("usage") else "n/a"


@dataclass(frozen=True, repr=False)
class _WholeTable:
    """Its methods are commands, with the names and parameters that the SDE's shell gives them."""

    table: RemoteTable

    def info(
        self,
        pipe: int | None = None,
        return_info: bool = False,
        print_info: bool = True,
        from_hw: bool = False,
    ) -> dict[str, Any] | None:
        """Print the table's type, size and fields, or return them with return_info=True."""
        table = self.table
        key, data = field_facts(table.schema)
        info = {
            "table_name": attribute_path(table.name)[-1],
            "full_name": table.name,
            "type": kind_of(table.schema).label,
            "usage": _usage(table, pipe),
            "capacity": table.schema.size,
            "key_fields": key,
            "data_fields": data,
        }
        if print_info:
            print_table_info(info)
        return info if return_info else None

    def clear(
        self,
        pipe: int | None = None,
        gress_dir: int | None = None,
        prsr_id: int | None = None,
        batch: bool = True,
    ) -> None:
        """Delete every entry and reset the default entry. Inside a batch, pass batch=False."""
        refuse_options({"gress_dir": gress_dir, "prsr_id": prsr_id})
        connection, schema = self.table.connection, self.table.schema
        if batch:  # The SDE's shell opens a batch here, and so fails if one is open.
            connection.begin_batch()
            connection.end_batch()
        update = pb.Update(type=pb.Update.DELETE)
        update.entity.table_entry.table_id = schema.id
        connection.write("Table clear", schema, update, pipe)

    def dump(
        self,
        table: bool = False,
        pipe: int | None = None,
        gress_dir: int | None = None,
        prsr_id: int | None = None,
        json: bool = False,
        from_hw: bool = False,
        return_ents: bool = False,
        print_zero: bool = True,
    ) -> str | list[TableEntry] | None:
        """Print every entry, as a table with table=True, or return them with json or return_ents.

        Counters and registers are as of their last sync, unless from_hw=True.
        """
        refuse_options({"gress_dir": gress_dir, "prsr_id": prsr_id})
        remote, schema = self.table, self.table.schema
        name, listed = attribute_path(remote.name)[-1], not (table or json or return_ents)
        print(f"----- {name} Dump Start -----")
        if remote.can("get_default") and not (return_ents or json):
            print("Default Entry:")
            try:
                print(described(remote.get({}, from_hw, pipe), with_key=False))
            except BfRtTableError as error:
                print(error)
        if not listed:
            print(f"----- Table_Type: {kind_of(schema).label} -----")
        entries = remote.entries(from_hw, pipe) if schema.key else []
        if schema.key and not entries:
            print(f"Table {remote.name} has no entries.")
            if not listed:
                return None
        if listed:
            print_entries(entries, print_zero)
        elif json or return_ents:
            entries = [entry for group in by_action(entries).values() for entry in group]
            return json_module.dumps([entry.raw() for entry in entries]) if json else entries
        else:
            brief = schema.kind in ("PortConfigure", "PortStat")
            print_tables(schema, entries, lambda entry: print_zero or not is_zero(entry), brief)
        print(f"----- {name} Dump End -----" + "\n" * listed)
        return None

    def get_default(
        self,
        return_ent: bool = True,
        print_ent: bool = True,
        from_hw: bool = False,
        pipe: int | None = None,
    ) -> TableEntry | None:
        """Read the default entry, which a packet gets when it matches no other."""
        entry = self.table.get({}, from_hw, pipe)
        print_entries([entry] * print_ent)
        return entry if return_ent else None

    def reset_default(self, pipe: int | None = None) -> None:
        """Restore the default entry that the P4 declares."""
        default = TableEntry(self.table, {}, {})
        self.table.write("reset_default_entry", pb.Update.DELETE, default, pipe)

    def add_from_json(self, entry_blob: str) -> None:
        """Add the entries in a text that dump(json=True) returned."""
        table, key = self.table, {field.name: field for field in key_fields(self.table.schema)}
        try:
            entries = [
                TableEntry(
                    table,
                    {n.encode(): key_value(key[n], value) for n, value in raw["key"].items()},
                    {
                        n.encode(): data_value(table.schema.fields(raw["action"])[n], value)
                        for n, value in raw["data"].items()
                    },
                    raw["action"],
                )
                for raw in json_module.loads(entry_blob)
            ]
        except (AttributeError, KeyError, TypeError, ValueError):
            raise BfRtTableError(
                f"Error: add_from_json takes the text that dump(json=True) gives for {table.name}."
            ) from None
        for entry in entries:
            table.write("table_entry_add", pb.Update.INSERT, entry, None)

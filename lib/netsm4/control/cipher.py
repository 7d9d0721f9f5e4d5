"""Find the cipher's tables in a switch's program, which may also hold tables of its user."""

import re
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import cache

from netsm4.bfrt.client import Client
from netsm4.bfrt.schema import Field, Schema, Table
from netsm4.bfrt.session import WrongProgram
from netsm4.emulator.switch import Switch
from netsm4.programs import SHIPPED
from netsm4.programs.common.program import Program
from netsm4.programs.library import PREFIX
from netsm4.programs.timed import untimed_name


def cipher_client(client: Client, program: Program) -> Client:
    """Give a client that shares this one's connection, and knows only the cipher's tables.

    Those are the tables that the program's own P4 declares. They go by their plain names, even
    where the switch holds them as a library, so the program's entries fit them as they are.
    """
    names = _declared_tables(program.p4())
    is_library = any(PREFIX + name in client.schema for name in names)
    prefix = PREFIX if is_library else ""
    _check_program(client, program, {prefix + name for name in names})
    tables = [
        _without_prefix(client.schema.table(prefix + name), name, prefix)
        for name in names
        if prefix + name in client.schema
    ]
    narrowed = copy(client)
    narrowed.schema = Schema({"tables": []})
    narrowed.schema.tables.update((table.name, table) for table in tables)
    narrowed.schema.by_id.update((table.id, table) for table in tables)
    return narrowed


@cache
def _declared_tables(source: str) -> list[str]:
    return list(Schema(Switch(source).bfrt_json()).tables)


def _check_program(client: Client, program: Program, names: set[str]) -> None:
    """Refuse a switch whose program is not named after this one, and does not hold it either."""
    running = client.program.lower().replace("_", "-")
    if program.name in (running, untimed_name(running)):
        return
    missing = sorted(name for name in names if name not in client.schema)
    # A wider configuration has all the tables of a narrower one, and more that differ from them
    # only in their numbers. Left empty, those would let blocks through half encrypted.
    patterns = set(map(_without_numbers, names))
    more = [n for n in client.schema.tables if n not in names and _without_numbers(n) in patterns]
    if untimed_name(running) in SHIPPED:
        why = ""
    elif missing:
        why = f", whose table {missing[0]} it lacks"
    elif more:
        why = f", which has no table {more[0]}"
    else:
        return
    raise WrongProgram(
        f"the switch at {client.address} runs {client.program}, not {program.name}{why}; restart "
        f"it with {program.name}, or set `program` in the testbed file to the cipher that it runs"
    )


def _without_numbers(name: str) -> str:
    return re.sub(r"(?<!ipv)\d+", "", name)


def _without_prefix(table: Table, name: str, prefix: str) -> Table:
    """Rename a table, its actions and a register's fields. Only their ids go to the switch."""

    def fields(named: Mapping[str, Field]) -> dict[str, Field]:
        renamed = [replace(one, name=one.name.removeprefix(prefix)) for one in named.values()]
        return {one.name: one for one in renamed}

    actions = [replace(one, name=one.name.removeprefix(prefix)) for one in table.actions.values()]
    return replace(
        table, name=name, actions={one.name: one for one in actions}, data=fields(table.data)
    )

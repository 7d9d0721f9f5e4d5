"""Make the commands whose parameters are a table's fields, such as `add_with_send` and `get`."""

import re
from collections.abc import Callable, Iterator, Mapping
from inspect import Parameter, Signature
from typing import Any

from netsm4.bfrt.messages import pb
from netsm4.bfrt.shell.connection import NOT_FOUND, BfRtTableError
from netsm4.bfrt.shell.entry import RemoteTable, TableEntry, Values
from netsm4.bfrt.shell.kinds import data_type, match_type
from netsm4.bfrt.shell.names import by_id, command_name, key_fields, parameter_names
from netsm4.bfrt.shell.printing import by_action, print_entries, print_tables
from netsm4.bfrt.shell.values import data_value, key_value, shown

Command = Callable[..., Any]

_TARGET: dict[str, Any] = {"pipe": None, "gress_dir": None, "prsr_id": None}
_GET = {"regex": False, "return_ents": True, "print_ents": True, "table": False, "from_hw": False}
# For each verb: what it does, and the parameters that follow the fields, with their defaults.
_VERBS: dict[str, tuple[str, dict[str, Any]]] = {
    "add": ("Add an entry to", _TARGET),
    "mod": ("Modify an entry of", _TARGET | {"ttl_reset": True}),
    "mod_inc": (
        "Extend, or with mod_flag=1 shorten, the lists of an entry of",
        {"mod_flag": 0} | _TARGET,
    ),
    "entry": ("Make an entry, which its push() writes to", {}),
    "set_default": ("Set the default entry of", _TARGET),
    "delete": ("Delete an entry from", _TARGET | {"handle": None}),
    "get": (
        "Read one entry or, with regex=True, all whose printed keys match the patterns, from",
        _GET | _TARGET | {"handle": None},
    ),
}


def field_commands(table: RemoteTable) -> Iterator[Command]:
    """Yield each such command that the table has."""
    schema = table.schema
    yield from (_command(table, verb, None) for verb in ("get", "delete") if table.can(verb))
    for action in [*schema.actions] if schema.actions else (None,):
        if table.can("set_default") and not schema.const_default:
            yield _command(table, "set_default", action)
        if not (action and schema.actions[action].default_only):
            verbs = [verb for verb in ("add", "mod", "mod_inc") if table.can(verb)]
            yield from (_command(table, verb, action) for verb in verbs + ["entry"] * bool(verbs))


def refuse_options(options: Mapping[str, Any]) -> None:
    """Refuse the options of the SDE's shell that this one lacks."""
    for name in ("gress_dir", "prsr_id", "handle"):
        if options.get(name) not in (None, *(() if name == "handle" else (0xFF, 0xFFFF))):
            raise BfRtTableError(f"Error: netsm4's shell does not support the option {name}.")


def _command(table: RemoteTable, verb: str, action: str | None) -> Command:
    name, (purpose, options) = command_name(verb, action), _VERBS[verb]
    key = [] if verb == "set_default" else key_fields(table.schema)
    has_data = verb not in ("get", "delete") and (verb, action) != ("set_default", "NoAction")
    data = by_id(table.schema.fields(action).values()) if has_data else []
    key_names, data_names = parameter_names(key, data)
    defaults = dict.fromkeys([*(n for names in key_names for n in names), *data_names]) | options

    def command(*arguments: Any, **named: Any) -> Any:
        given = _bound(name, defaults, arguments, named)
        refuse_options(given)
        typed = [[given[n] for n in names] if names[1:] else given[names[0]] for names in key_names]
        if verb == "get" and (given["regex"] or given["table"]):
            return _search(table, typed, given)
        entry = TableEntry(
            table,
            {f.name.encode(): key_value(f, value) for f, value in zip(key, typed, strict=True)},
            {
                f.name.encode(): data_value(f, given[n])
                for f, n in zip(data, data_names, strict=True)
            },
            action,
        )
        return _carry_out(table, verb, entry, given)

    rows = [
        *((", ".join(names), match_type(f), f) for names, f in zip(key_names, key, strict=True)),
        *((n, data_type(f), f) for n, f in zip(data_names, data, strict=True)),
    ]
    lines = "".join(f"    {n:30} type={kind:11} size={f.bits:<3} {f.name}\n" for n, kind, f in rows)
    with_action = f", with the action {action}" if action else ""
    command.__name__ = name
    command.__doc__ = f"{purpose} {table.name}{with_action}.\n\nParameters:\n{lines}"
    parameters = [
        Parameter(n, Parameter.POSITIONAL_OR_KEYWORD, default=v) for n, v in defaults.items()
    ]
    vars(command)["__signature__"] = Signature(parameters)
    return command


def _bound(
    name: str, defaults: dict[str, Any], arguments: tuple[Any, ...], named: dict[str, Any]
) -> dict[str, Any]:
    """Give each parameter its value, and list the parameters if a call does not fit them."""
    placed = dict(zip(defaults, arguments, strict=False))
    wrong = [each for each in named if each in placed or each not in defaults]
    if wrong or len(arguments) > len(defaults):
        fault = (
            f"an unexpected or repeated argument {wrong[0]!r}" if wrong else "too many arguments"
        )
        raise TypeError(f"{name}() got {fault}; its parameters are {', '.join(defaults)}")
    return defaults | placed | named


def _carry_out(table: RemoteTable, verb: str, entry: TableEntry, given: dict[str, Any]) -> Any:
    pipe = given.get("pipe")
    match verb:
        case "entry":
            return entry
        case "get":
            return _get(table, entry.key, given)
        case "add":
            table.write("table_entry_add", pb.Update.INSERT, entry, pipe)
        case "mod":
            flags = {"reset_ttl": bool(given["ttl_reset"]), "reset_stats": True}
            table.write("table_entry_mod", pb.Update.MODIFY, entry, pipe, **flags)
        case "mod_inc":
            removing = bool(given["mod_flag"])
            table.write("table_entry_mod", pb.Update.MODIFY_INC, entry, pipe, mod_del=removing)
        case "set_default":
            table.write("set_default_entry", pb.Update.MODIFY, entry, pipe)
        case "delete":
            table.write("table_entry_delete", pb.Update.DELETE, entry, pipe)
    return None


def _get(table: RemoteTable, key: Values, given: dict[str, Any]) -> TableEntry | int | None:
    """Read one entry. As in the SDE's shell, a failure gives -1 and raises nothing."""
    found: TableEntry | int = -1
    try:
        found = entry = table.get(key, given["from_hw"], given["pipe"])
        print_entries([entry] * given["print_ents"])
    except BfRtTableError as error:
        if given["print_ents"] or error.sts != NOT_FOUND:
            print(error)
    return found if given["return_ents"] else None


def _search(table: RemoteTable, patterns: list[Any], given: dict[str, Any]) -> Any:
    entries, key = table.entries(given["from_hw"], given["pipe"]), key_fields(table.schema)
    if not entries and given["print_ents"]:
        print(f"Table {table.name} has no entries.")

    def fits(entry: TableEntry) -> bool:
        printed = [shown(field, entry.key[field.name.encode()]) for field in key]
        return _matches(patterns, printed)

    if given["print_ents"]:
        print_tables(table.schema, entries, lambda entry: fits(entry) or not given["regex"])
    found = [entry for group in by_action(entries).values() for entry in group if fits(entry)]
    return found if given["return_ents"] else None


def _matches(pattern: Any, text: Any) -> bool:
    if isinstance(pattern, list):
        return all(map(_matches, pattern, text))
    return pattern is None or bool(re.search(str(pattern), text))

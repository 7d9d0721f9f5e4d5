"""Read and write entries.json, the file of docs/entries.md."""

import ipaddress
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

from netsm4.bfrt.entries import Entry, EntryBlock, Fresh, Lpm, Match, Range, Ternary
from netsm4.errors import Netsm4Error
from netsm4.files import Paths, as_path

FORMAT = 1
WITH_BLOCKS = 2  # the format of a file in which an entry may have a list in each field
MAX_BYTES = 128 << 20
_EXACT_IN_JSON = 1 << 53  # Other tools round a larger number, so it is written as text.
_MAX_BITS = 4096
_KINDS: dict[type, str] = {str: "text", list: "a list", dict: "an object"}
_MAC = re.compile(r"[0-9a-f]{2}([:-][0-9a-f]{2}){5}", re.IGNORECASE)
_PARTS = {kind: [field.name for field in fields(kind)] for kind in (Ternary, Lpm, Range)}
_MATCHES = {frozenset(names): kind for kind, names in _PARTS.items()}


@dataclass(frozen=True)
class EntriesFile:
    """All that a freshly started switch needs. The entries are written in order."""

    program: str
    loop_ports: Sequence[int]
    entries: Sequence[Entry]


def entries_text(file: EntriesFile) -> str:
    """Write the file's text as JSON, with one entry on each line."""
    blocks = any(isinstance(entry, EntryBlock) for entry in file.entries)
    number = WITH_BLOCKS if blocks else FORMAT
    head = {"format": number, "program": file.program, "loop_ports": list(file.loop_ports)}
    lines = "".join(f"  {json.dumps(name)}: {json.dumps(value)},\n" for name, value in head.items())
    entries = ",\n".join(f"    {line}" for line in entry_lines(file.entries))
    return f'{{\n{lines}  "entries": [\n{entries}\n  ]\n}}\n'


def entry_lines(entries: Sequence[Entry]) -> Iterator[str]:
    """Write each entry as one line of JSON."""
    for entry in entries:
        yield json.dumps(
            {
                "table": entry.table,
                "key": {name: _plain(match) for name, match in entry.key.items()},
                "priority": entry.priority,
                "action": entry.action,
                "data": {name: _plain(value) for name, value in entry.data.items()},
            }
        )


def _plain(value: Any) -> Any:
    if isinstance(value, str | float):
        return value
    if isinstance(value, tuple | list):
        return value if max(value, default=0) < _EXACT_IN_JSON else list(map(_plain, value))
    if isinstance(value, int):
        return int(value) if value < _EXACT_IN_JSON else hex(value)
    if isinstance(value, Fresh):
        return {"fresh_bits": value.bits}
    return {name: _plain(getattr(value, name)) for name in _PARTS[type(value)]}


def read_entries(path: Paths) -> EntriesFile:
    """Read an entries file and check its form. Its names and widths are checked at loading."""
    path = as_path(path)
    with path.open("rb") as stream:
        content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise Netsm4Error(f"{path} is larger than {MAX_BYTES >> 20} MB; split it")
    try:
        return _file(json.loads(content, object_pairs_hook=_object))
    except json.JSONDecodeError as error:
        raise Netsm4Error(
            f"{path}:{error.lineno}: {error.msg}; it must be JSON, without comments or spare commas"
        ) from None
    except UnicodeDecodeError:
        raise Netsm4Error(f"{path} is not text; save it as UTF-8") from None
    except (RecursionError, ValueError):
        raise Netsm4Error(f"{path} nests too deeply, or has a number that is too long") from None
    except Netsm4Error as error:
        raise Netsm4Error(f"{path}: {error}") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        seen: set[str] = set()
        for name, _ in pairs:
            if name in seen:
                raise Netsm4Error(f"{name[:80]!r} appears twice in one object; remove one")
            seen.add(name)
    return members


def _members(value: Any, **types: type) -> dict[str, Any]:
    """Return a JSON object's members that are not null. Their names may be in either case."""
    if not isinstance(value, dict):
        raise Netsm4Error(f"expected an object with {', '.join(types)}")
    given = {name.strip().lower(): item for name, item in value.items() if item is not None}
    for name, item in given.items():
        if name not in types and name != "comment":
            raise Netsm4Error(f"{name[:80]!r} is not one of {', '.join(types)}, comment")
        if not isinstance(item, types.get(name, object)):
            raise Netsm4Error(f"{name} must be {_KINDS[types[name]]}")
    return given


def _file(document: Any) -> EntriesFile:
    stated = document.get("format") if isinstance(document, dict) else None
    if stated is not None and _number(stated, "format") not in (FORMAT, WITH_BLOCKS):
        raise Netsm4Error(
            f"it has format {stated}; this version of netsm4 reads {FORMAT} and {WITH_BLOCKS}"
        )
    given = _members(document, format=object, program=str, loop_ports=list, entries=list)
    if "entries" not in given:
        raise Netsm4Error('it has no "entries"; `netsm4 generate` writes a file to start from')
    entries = []
    for index, item in enumerate(given["entries"], 1):
        try:
            entries.append(_entry(item))
        except Netsm4Error as error:
            raise Netsm4Error(f"entry {index}: {error}") from None
    ports = tuple(_number(port, "each of loop_ports") for port in given.get("loop_ports", ()))
    return EntriesFile(given.get("program", "").strip(), ports, entries)


def _entry(item: Any) -> Entry:
    given = _members(item, table=str, key=dict, priority=object, action=str, data=dict)
    if "table" not in given:
        raise Netsm4Error('it names no "table"')
    key, data = given.get("key", {}), given.get("data", {})
    block = bool(key) and all(isinstance(each, list) for each in [*key.values(), *data.values()])
    return (EntryBlock if block else Entry)(
        given["table"].strip(),
        {name: (_numbers if block else _match)(match, name) for name, match in key.items()},
        given.get("action", "").strip() or None,
        {name: (_numbers if block else _datum)(value, name) for name, value in data.items()},
        _number(given["priority"], "priority") if "priority" in given else None,
    )


def _numbers(values: list[Any], name: str) -> Any:
    if set(map(type, values)) <= {int} and values and min(values) >= 0 and max(values) < 1 << 64:
        return tuple(values)
    return tuple(_number(value, name) for value in values)


def _match(match: Any, name: str) -> Match:
    if isinstance(match, str) and "/" in match:
        address, _, length = match.partition("/")
        return Lpm(_number(address, name), _number(length, name))
    if not isinstance(match, dict):
        return _number(match, name)
    kind = _MATCHES.get(frozenset(match))
    if kind is None:
        forms = ", or ".join(" and ".join(parts) for parts in _PARTS.values())
        raise Netsm4Error(f"{name[:80]!r} must be a number, or an object with {forms}")
    return kind(*(_number(match[part], name) for part in _PARTS[kind]))


def _datum(value: Any, name: str) -> Any:
    """Read a data field. Only a name that begins with $ may hold a list, a word or a fraction."""
    if name.startswith("$"):
        if isinstance(value, list):
            return list(_numbers(value, name))
        if isinstance(value, str) and value.isidentifier():
            return value
        if isinstance(value, float) and not value.is_integer():
            return value
    if isinstance(value, dict) and value.keys() == {"fresh_bits"}:
        return Fresh(_number(value["fresh_bits"], name))
    return _number(value, name)


def _number(value: Any, name: str) -> int:
    """Read a number or an address. An error leaves the value out, since it may be part of a key."""
    if isinstance(value, float) and value.is_integer() and value < _EXACT_IN_JSON:
        value = int(value)
    elif isinstance(value, str) and len(value) <= _MAX_BITS:
        value = _from_text(value.strip())
    if not isinstance(value, int) or value >> _MAX_BITS:
        raise Netsm4Error(
            f'{name[:80]!r} must be a whole number of 0 or more, such as 42 or "0x2a", or an '
            "address"
        )
    return int(value)


def _from_text(text: str) -> int | None:
    try:
        if _MAC.fullmatch(text):
            return int(re.sub("[:-]", "", text), 16)
        if "." in text or ":" in text:
            return int(ipaddress.ip_address(text))
        return int(text, 0)  # It refuses 010, which could be hex, octal or decimal.
    except ValueError:
        return None

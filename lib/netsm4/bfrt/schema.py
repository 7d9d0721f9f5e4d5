"""A switch's tables, read from bfrt.json, and the check of an entry against them."""

import difflib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from netsm4.bfrt.entries import Entry, EntryBlock, Fresh, Lpm, Match, Range, Ternary
from netsm4.errors import Netsm4Error

_PRIORITY = "$MATCH_PRIORITY"
_BITS = {"uint8": 8, "uint16": 16, "uint32": 32, "int32": 32, "uint64": 64, "bool": 1}
_MATCHES = {"Exact": int, "ATCAM": int, "Ternary": Ternary, "LPM": Lpm, "Range": Range}


@dataclass(frozen=True, slots=True)
class Field:
    """A key field or a data field."""

    id: int
    name: str
    holds: str  # "number", "bool", "string", "float", "buffer" or "container"
    bits: int
    size: int  # bytes on the wire
    match: type | None = None  # for a key field: int, Ternary, Lpm or Range
    per_pipe: bool = False  # a register's: a read repeats it for each pipe
    choices: tuple[str, ...] = ()
    repeated: bool = False  # It holds a list of numbers, or of booleans.
    stream: bool = False  # Its type is a string of bits, as in P4, and not one of C's integers.
    mandatory: bool = False
    read_only: bool = False
    initial: int = 0  # what a register's cell holds at the start, where the schema says
    prominent: bool = False  # It is one of the few columns that a dump of a port table shows.


@dataclass(frozen=True)
class Action:
    id: int
    name: str
    data: Mapping[str, Field]
    default_only: bool = False


@dataclass(frozen=True)
class LearnFilter:
    """What one Digest of the P4 sends to the controller."""

    id: int
    full_name: str
    fields: Mapping[str, Field]


@dataclass(frozen=True)
class Table:
    id: int
    name: str  # as in an Entry: without the pipeline's
    kind: str  # "MatchAction_Direct", "Counter", "Register", "PortMetadata", ...
    size: int
    const: bool  # its entries are in the P4, and cannot be written
    key: Mapping[str, Field]
    priority: Field | None
    actions: Mapping[str, Action]
    data: Mapping[str, Field]  # what every entry has, whatever its action
    operations: tuple[str, ...]
    full_name: str  # with the pipeline's
    attributes: tuple[str, ...]
    const_default: bool

    def fields(self, action: str | None) -> Mapping[str, Field]:
        """Return the data fields of an entry with this action."""
        try:
            return self._fields[action]
        except KeyError:
            raise _unknown(f"table {self.name} has no action", action, self.actions) from None

    @cached_property
    def _fields(self) -> dict[str | None, Mapping[str, Field]]:
        fields: dict[str | None, Mapping[str, Field]] = {None: self.data}
        fields.update((name, {**one.data, **self.data}) for name, one in self.actions.items())
        return fields

    def normal_key(self, entry: Entry) -> tuple[dict[str, Match], int | None]:
        """Return an entry's key and priority as a switch holds them: complete, and masked."""
        if not entry.key:
            return {}, None
        given = entry.key
        if not given.keys() <= self.key.keys():
            name = next(name for name in given if name not in self.key)
            raise _unknown(f"table {self.name} has no key field", name, self.key)
        key: dict[str, Match] = {}
        for name, field in self.key.items():
            match = given.get(name)
            if field.match is int and type(match) is int and not match >> field.bits:
                key[name] = match  # Most are like this, and a key may bring 50,000 entries.
            else:
                key[name] = self._match(field, match)
        if self.priority is None:
            if entry.priority:
                raise Netsm4Error(f"table {self.name} takes no priority; leave it out")
            return key, None
        return key, self._number(self.priority, entry.priority or 0)

    def normal(self, entry: Entry) -> Entry:
        """Check every name and width, and give the entry as a switch holds it."""
        if isinstance(entry, EntryBlock):
            return self._normal_block(entry)
        key, priority = self.normal_key(entry)
        fields, data = self.fields(entry.action), entry.data
        for name, value in data.items():
            field = fields.get(name)
            if field is None:
                raise _unknown(f"{entry.action or self.name} has no data field", name, fields)
            if field.repeated:
                self._check_list(field, value)
            elif field.holds != "number" or type(value) is not int or value >> field.bits:
                self._check_datum(field, value)
        if self.kind in ("MatchAction_Direct", "Action") and (
            len(data) < len(fields) or not entry.action
        ):
            self._check_complete(entry)
        return Entry(self.name, key, entry.action, data, priority)

    def _normal_block(self, block: EntryBlock) -> EntryBlock:
        """Check a block by each field's least and greatest value. If those fit, all do."""
        lengths = {len(column) for column in [*block.key.values(), *block.data.values()]}
        if not block.key or len(lengths) > 1 or 0 in lengths:
            raise Netsm4Error(
                f"the lists in an entry of {self.name} must be equally long, and must not be empty"
            )
        if any(field.match is not int for field in self.key.values()):
            raise Netsm4Error(
                f"table {self.name} has a key field that is not exact, so its keys cannot be lists"
            )
        for end in (min, max):
            key, data = ({n: end(v) for n, v in part.items()} for part in (block.key, block.data))
            self.normal(Entry(self.name, key, block.action, data, block.priority))
        key = {name: tuple(block.key[name]) for name in self.key}
        first, *others = key.values()
        if len(set(zip(first, *others, strict=True) if others else first)) < block.count:
            raise Netsm4Error(f"the lists in an entry of {self.name} hold one key twice")
        data = {name: tuple(column) for name, column in block.data.items()}  # A switch keeps them.
        return EntryBlock(self.name, key, block.action, data)

    def _check_list(self, field: Field, values: Any) -> None:
        if not isinstance(values, list):
            raise Netsm4Error(f"{field.name} in table {self.name} takes a list")
        for value in values:
            self._check_datum(field, value)

    def _check_complete(self, entry: Entry) -> None:
        if entry.action is None:
            choices = ", ".join(self.actions)
            raise Netsm4Error(f"an entry of {self.name} needs an action; choose from {choices}")
        if missing := self.actions[entry.action].data.keys() - entry.data.keys():
            raise Netsm4Error(f"{entry.action} needs a value for {', '.join(sorted(missing))}")

    def _match(self, field: Field, match: Match | None) -> Match:
        if match is None and field.match is not int:
            if field.match is Range:
                return Range(0, (1 << field.bits) - 1)
            return Lpm(0, 0) if field.match is Lpm else Ternary(0, 0)
        if field.holds == "string":
            if isinstance(match, str):
                return match
        elif field.match is int and isinstance(match, int):
            return self._number(field, match)
        if field.match is Ternary and isinstance(match, Ternary):
            value, mask = self._number(field, match.value), self._number(field, match.mask)
            return Ternary(value & mask, mask) if value & ~mask else match
        if field.match is Lpm and isinstance(match, Lpm) and 0 <= match.prefix_len <= field.bits:
            rest = field.bits - match.prefix_len
            return Lpm(self._number(field, match.value) >> rest << rest, match.prefix_len)
        if field.match is Range and isinstance(match, Range) and match.low <= match.high:
            return Range(self._number(field, match.low), self._number(field, match.high))
        wanted = {
            int: "one exact value",
            Ternary: "a value and a mask",
            Lpm: f"a value and a prefix_len of 0 to {field.bits}",
            Range: "a low and a high value, in that order",
        }.get(field.match or object, "a kind of match that is not supported")
        given = "nothing" if match is None else match
        raise Netsm4Error(f"{field.name} of table {self.name} takes {wanted}, not {given}")

    def _number(self, field: Field, value: int) -> int:
        if value >> field.bits:
            raise Netsm4Error(
                f"{field.name} of table {self.name} is {field.bits} bits wide; "
                f"{value:#x} does not fit"
            )
        return value

    def _check_datum(self, field: Field, value: Any) -> None:
        """Check a data field. An error leaves the value out, since it may be part of a key."""
        if field.holds in ("number", "bool"):
            if isinstance(value, Fresh):
                fits = 0 < value.bits <= field.bits
            else:
                fits = isinstance(value, int) and not value >> field.bits
            wanted = f"a whole number of at most {field.bits} bits"
        elif field.choices:
            fits, wanted = value in field.choices, f"one of {', '.join(field.choices)}"
        else:
            kind = {"string": str, "buffer": bytes, "float": float}.get(field.holds, list)
            fits = isinstance(value, kind) or (kind is float and isinstance(value, int))
            wanted = f"a value of type {kind.__name__}"
        if not fits:
            raise Netsm4Error(f"{field.name} in table {self.name} takes {wanted}")


class Schema:
    """The tables of a program's bfrt.json and, if given, the chip's fixed tables."""

    def __init__(self, program: Mapping[str, Any], fixed: Mapping[str, Any] | None = None) -> None:
        full = [table["name"] for table in program["tables"]]
        short = [name.partition(".")[2] or name for name in full]
        uses = Counter(short)  # Two pipelines may have tables of one name; those keep the prefix.
        tables = [
            _table(table, name if uses[name] == 1 else table["name"])
            for table, name in zip(program["tables"], short, strict=True)
        ]
        self._aliases = dict(zip(full, tables, strict=True))
        tables += [_table(table, table["name"]) for table in (fixed or {}).get("tables", ())]
        self.tables: dict[str, Table] = {table.name: table for table in tables}
        self.by_id: dict[int, Table] = {table.id: table for table in tables}
        self.learn_filters = [
            LearnFilter(each["id"], each["name"], {f["name"]: _field(f) for f in each["fields"]})
            for each in program.get("learn_filters", ())
        ]

    def __contains__(self, name: str) -> bool:
        return name in self.tables or name in self._aliases

    def table(self, name: str) -> Table:
        """Find a table by its name, with or without the pipeline's name in front."""
        table = self.tables.get(name) or self._aliases.get(name)
        if table is None:
            raise _unknown("the program has no table", name, self.tables)
        return table


def _unknown(what: str, name: str | None, known: Iterable[str]) -> Netsm4Error:
    names = list(known)
    name = str(name)[:200]
    endings = [other for other in names if other.lower().endswith(f".{name.lower()}")]
    if near := endings or difflib.get_close_matches(name, names, n=1):
        return Netsm4Error(f"{what} {name!r}; did you mean {near[0]}?")
    listed = ", ".join(names[:8]) + (", ..." if len(names) > 8 else "")
    return Netsm4Error(f"{what} {name!r}; it has {listed or 'none'}")


def _table(described: Mapping[str, Any], name: str) -> Table:
    key = {field["name"]: _field(field) for field in described.get("key", ())}
    priority = key.pop(_PRIORITY, None)
    return Table(
        id=described["id"],
        name=name,
        kind=described["table_type"],
        size=described.get("size", 0),
        const="ConstTable" in described.get("attributes", ()),
        key=key,
        priority=priority,
        actions={action["name"]: _action(action) for action in described.get("action_specs", ())},
        data=dict(_data(described)),
        operations=tuple(described.get("supported_operations", ())),
        full_name=described["name"],
        attributes=tuple(described.get("attributes", ())),
        const_default=described.get("has_const_default_action", False),
    )


def _action(described: Mapping[str, Any]) -> Action:
    default_only = any(note["name"] == "@defaultonly" for note in described.get("annotations", ()))
    return Action(described["id"], described["name"], dict(_data(described)), default_only)


def _data(owner: Mapping[str, Any]) -> Iterator[tuple[str, Field]]:
    for item in owner.get("data", ()):
        for described in item.get("oneof") or [item.get("singleton", item)]:
            # The flags of a singleton stand beside it. No member of a oneof is needed by itself.
            flags = {"mandatory": item.get("mandatory") and "oneof" not in item}
            yield described["name"], _field({**item, **described, **flags})


def _field(described: Mapping[str, Any]) -> Field:
    typed = described.get("type", {"type": "container"})
    kind, repeated = typed["type"], described.get("repeated", False)
    bits = int(typed.get("width") or _BITS.get(kind, 0))
    if repeated and described["name"] == "buffer":  # the packet generator's: a string of bytes
        kind = "buffer"
    elif kind != "bool" and bits:
        kind = "number"
    notes = {note["name"]: note.get("value") for note in described.get("annotations", ())}
    per_pipe = notes.get("$bfrt_field_class") == "register_data"
    return Field(
        id=described["id"],
        name=described["name"],
        holds="string" if kind == "enum" else kind,
        bits=bits,
        size=(bits + 7) // 8,
        match=_MATCHES.get(described.get("match_type", "")),
        per_pipe=per_pipe,
        choices=tuple(typed.get("choices", ())),
        repeated=repeated and not per_pipe and kind in ("number", "bool"),
        stream=typed["type"] == "bytes",
        mandatory=bool(described.get("mandatory")),
        read_only=described.get("read_only", False),
        initial=typed.get("default_value", 0) if per_pipe else 0,
        prominent=int(notes.get("$bfrt_field_imp_level") or 1) > 1,
    )

"""A BF Runtime client: the same calls drive a Tofino, Intel's model and the software switch."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

from netsm4.bfrt.codec import Decoder, encode_data, encode_key
from netsm4.bfrt.entries import Entry, EntryBlock, Fresh, expanded, place
from netsm4.bfrt.messages import ALL_PIPES, STATUS_NAMES, Message, pb
from netsm4.bfrt.session import Session
from netsm4.errors import Netsm4Error

_BATCH = 2000
_FIXES = {
    "ALREADY_EXISTS": "modify that entry, or clear the table first",
    "NOT_FOUND": "add that entry first",
    "RESOURCE_EXHAUSTED": "write fewer entries, or compile the program with a larger table",
}


@dataclass(frozen=True)
class Failure:
    entry: Entry
    code: str  # gRPC's name for it: ALREADY_EXISTS, NOT_FOUND, RESOURCE_EXHAUSTED, ...
    message: str


class WriteError(Netsm4Error):
    """A write stopped partway. The first batch with a failure is the last one sent."""

    def __init__(self, message: str, written: int, failures: Sequence[Failure]) -> None:
        super().__init__(message)
        self.written, self.failures = written, failures

    def __reduce__(self) -> tuple[type, tuple[str, int, Sequence[Failure]]]:
        """Let the error be pickled, so that it can come from another process."""
        return type(self), (str(self), self.written, self.failures)


class Client:
    """A connection to one program on one switch. Use it in a `with` block.

    With no `program`, it takes the one that is running. With `bind=False`, it takes no lock, and
    so can look at a switch that another controller holds.
    """

    def __init__(
        self,
        address: str,
        program: str | None = None,
        client_id: int = 0,
        device: int = 0,
        bind: bool = True,
    ) -> None:
        self._session = session = Session(address, program, client_id, device, bind)
        self.address, self.program, self.schema = session.address, session.program, session.schema

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._session.close()

    def add(self, entries: Iterable[Entry]) -> None:
        """Write new entries, in order. Nothing is sent unless all of them fit the schema."""
        self._write(pb.Update.INSERT, self._normal(entries))

    def modify(self, entries: Iterable[Entry], pipe: int | None = None) -> None:
        """Change the action or data of entries that exist."""
        self._write(pb.Update.MODIFY, self._normal(entries), pipe=pipe)

    def put(self, entries: Iterable[Entry]) -> None:
        """Add each entry, or modify it where it exists."""
        for is_block, run in groupby(self._checked(entries), lambda e: isinstance(e, EntryBlock)):
            for some in ([block] for block in run) if is_block else [list(run)]:
                self._put(some)

    def delete(self, entries: Iterable[Entry], missing_ok: bool = False) -> None:
        """Remove entries by their keys. An empty key resets the default action."""
        allow = "NOT_FOUND" if missing_ok else None
        self._write(pb.Update.DELETE, self._keys(entries), allow=allow)

    def clear(self, table: str) -> None:
        """Empty a table and reset its default action, or reset a counter's or register's cells."""
        request = self._session.request(pb.WriteRequest)
        update = request.updates.add(type=pb.Update.DELETE)
        update.entity.table_entry.table_id = self.schema.table(table).id
        self._expect(f"clear {table}", self._session.write(request))

    def sync(self, table: str) -> None:
        """Copy a counter or register from the chip to the driver, which is what `read` sees."""
        described = self.schema.table(table)
        for name in described.operations:
            if name.startswith("Sync"):
                request = self._session.request(pb.WriteRequest)
                operation = request.updates.add(type=pb.Update.INSERT).entity.table_operation
                operation.table_id, operation.table_operations_type = described.id, name
                self._expect(f"sync {table}", self._session.write(request))

    def read(self, table: str, pipe: int | None = None) -> list[Entry]:
        """Read all of a table's entries except the default."""
        request = self._session.request(pb.ReadRequest, pipe)
        request.entities.add().table_entry.table_id = self.schema.table(table).id
        found, errors = self._receive(request)
        self._expect(f"read {table}", errors)
        return [entry for entry in found if entry.key]

    def get(self, entries: Iterable[Entry], pipe: int | None = None) -> list[Entry]:
        """Read what the switch holds under these entries' keys, and leave out those that it lacks.

        Counters and registers come straight from the chip, and need no `sync`.
        """
        held = []
        for batch in _batches(self._keys(entries)):
            request = self._session.request(pb.ReadRequest, pipe)
            for entry in batch:
                table, message = self.schema.table(entry.table), request.entities.add().table_entry
                encode_key(message, table, entry.key, entry.priority)
                message.table_flags.from_hw = table.kind in ("Counter", "Register", "PortStat")
            found, errors = self._receive(request)
            for index, error in errors.items():
                if STATUS_NAMES[error.canonical_code] != "NOT_FOUND":
                    self._expect(f"read {batch[index].table}", {index: error})
            held += found
        return held

    def unlike(self, entries: Iterable[Entry]) -> list[Entry]:
        """Return those of `entries` that the switch lacks, or holds with other contents.

        If several entries have the same key, the last one counts. A Fresh value equals any value.
        """
        wanted: dict[str, dict[object, Entry]] = defaultdict(dict)
        wrong: list[Entry] = []
        for entry in self._checked(entries):
            if isinstance(entry, EntryBlock):
                wrong += [] if self._holds(entry) else [entry]
            else:
                wanted[entry.table][place(entry)] = entry
        for table, by_place in wanted.items():
            defaults = [entry for entry in by_place.values() if not entry.key]
            found = self.get(defaults) + (self.read(table) if len(by_place) > len(defaults) else [])
            held = {place(entry): entry for entry in found}
            wrong += [e for at, e in by_place.items() if not _same(e, held.get(at))]
        return wrong

    def _put(self, entries: list[Entry]) -> None:
        """Add or modify entries. An EntryBlock comes alone, so one is expanded at a time."""
        existing = self._write(pb.Update.INSERT, expanded(entries), allow="ALREADY_EXISTS")
        self._write(pb.Update.MODIFY, existing)

    def _holds(self, block: EntryBlock) -> bool:
        return not self.unlike(block.entries())

    def _normal(self, entries: Iterable[Entry]) -> list[Entry]:
        return expanded(self._checked(entries))

    def _checked(self, entries: Iterable[Entry]) -> list[Entry]:
        return [self.schema.table(entry.table).normal(entry) for entry in entries]

    def _keys(self, entries: Iterable[Entry]) -> list[Entry]:
        keys = []
        for entry in expanded(entries):
            table = self.schema.table(entry.table)
            key, priority = table.normal_key(entry)
            keys.append(Entry(table.name, key, None, priority=priority))
        return keys

    def _write(
        self, kind: int, entries: list[Entry], allow: str | None = None, pipe: int | None = None
    ) -> list[Entry]:
        """Send entries in batches, and return those that failed with the status code `allow`."""
        allowed: list[Entry] = []
        written, tables = 0, self.schema.tables
        for batch in _batches(entries):
            request = self._session.request(pb.WriteRequest, pipe)
            for entry in batch:
                # A default action always exists, so the server will not insert one.
                sent = pb.Update.MODIFY if kind == pb.Update.INSERT and not entry.key else kind
                message = request.updates.add(type=sent).entity.table_entry
                encode_key(message, tables[entry.table], entry.key, entry.priority)
                if kind != pb.Update.DELETE:
                    encode_data(message, tables[entry.table], entry)
                if sent == pb.Update.MODIFY and tables[entry.table].data:
                    # Without these, the driver ignores new direct counts and keeps the entry's age.
                    message.table_flags.reset_stats = message.table_flags.reset_ttl = True
            try:
                errors = self._session.write(request)
            except Netsm4Error as error:
                progress = f"{written} of {len(entries)} entries were written before that"
                raise WriteError(f"{error}; {progress}", written, []) from None
            failures = [
                Failure(batch[index], STATUS_NAMES[error.canonical_code], error.message)
                for index, error in errors.items()
            ]
            allowed += [failure.entry for failure in failures if failure.code == allow]
            failures = [failure for failure in failures if failure.code != allow]
            written += len(batch) - len(failures)
            if failures:
                first = failures[0]
                raise WriteError(
                    f"the switch at {self.address} took {written} of {len(entries)} entries and "
                    f"refused one of {first.entry.table} ({' '.join(first.message.split())}); "
                    + _FIXES.get(first.code, "check that entry against the program"),
                    written,
                    failures,
                )
        return allowed

    def _receive(self, request: Message) -> tuple[list[Entry], dict[int, Message]]:
        entities, errors = self._session.read(request)
        messages = [entity.table_entry for entity in entities]
        decoders = {id: Decoder(self.schema.by_id[id]) for id in {m.table_id for m in messages}}
        per_pipe = request.target.pipe_id == ALL_PIPES
        return [decoders[each.table_id].entry(each, per_pipe) for each in messages], errors

    def _expect(self, task: str, errors: dict[int, Message]) -> None:
        for error in errors.values():
            said = " ".join(error.message.split())
            raise Netsm4Error(f"the switch at {self.address} could not {task}: {said}")


def _batches(entries: list[Entry]) -> Iterator[list[Entry]]:
    return (entries[start : start + _BATCH] for start in range(0, len(entries), _BATCH))


def _same(wanted: Entry, held: Entry | None) -> bool:
    if held is None or held.action != wanted.action:
        return False
    for name, value in wanted.data.items():
        found = held.data.get(name)
        pipes = found if isinstance(found, list) and not isinstance(value, list) else [found]
        if not isinstance(value, Fresh) and any(one != value for one in pipes):
            return False
    return True

"""Carry the shell's reads, writes and batches to a switch, and report failures as the SDE does."""

import traceback
from collections.abc import Callable
from typing import ClassVar

from netsm4.bfrt.codec import encode_data, encode_key
from netsm4.bfrt.entries import Entry, place
from netsm4.bfrt.messages import ALL_PIPES, STATUS_NAMES, Message, pb
from netsm4.bfrt.schema import Table
from netsm4.bfrt.session import Session
from netsm4.bfrt.shell.names import shell_name
from netsm4.errors import Netsm4Error

NOT_FOUND = 6
_STATUSES = {  # the driver's number and words for each of gRPC's codes
    "INVALID_ARGUMENT": (3, "Invalid arguments"),
    "ALREADY_EXISTS": (4, "Already exists"),
    "NOT_FOUND": (NOT_FOUND, "Object not found"),
    "RESOURCE_EXHAUSTED": (9, "Not enough space"),
    "UNIMPLEMENTED": (17, "Operation not supported"),
}
_UNEXPECTED = (15, "Unexpected error")
_MOST_WAITING = 2000


class BfRtTableError(Netsm4Error):
    """A command failed. `sts` is the driver's status, and a note holds what the switch said."""

    def __init__(self, text: str, sts: int = -1) -> None:
        super().__init__(text)
        self.sts = sts

    def _render_traceback_(self) -> list[str]:
        return [*super()._render_traceback_(), *getattr(self, "__notes__", ())]


class Connection:
    """The link between one shell and its switch.

    The SDE's shell reports a failure at the command that caused it, even inside a batch. So a
    batch here holds back only the writes that are sure to succeed: new keys in a table that the
    batch found empty and that has room, and cells of a register or a counter.
    """

    _listening: ClassVar[dict[str, "Connection"]] = {}  # by address

    def __init__(self, session: Session) -> None:
        self.session = session
        self.pipe: int | None = None  # what a command without `pipe=` addresses
        self.receivers: dict[tuple[str, int], Callable[[Message], None]] = {}
        self._in_batch = False
        self._waiting = session.request(pb.WriteRequest)
        self._tasks: list[tuple[str, Table]] = []  # one for each update that is waiting
        self._keys: dict[str, set[object] | None] = {}  # of each table, if the batch knows them all

    def begin_batch(self) -> None:
        if self._in_batch:
            raise BfRtTableError(
                "Error: begin_batch failed, because a batch is open. End it with batch_end(), or "
                "pass batch=False to clear()."
            )
        self._in_batch = True

    def end_batch(self) -> None:
        if not self._in_batch:
            raise BfRtTableError("Error: end_batch failed, because no batch is open.")
        self._in_batch, self._keys = False, {}
        self.flush()

    def flush(self) -> None:
        request, tasks = self._waiting, self._tasks
        if tasks:
            self._waiting, self._tasks = self.session.request(pb.WriteRequest), []
            for index, error in self.session.write(request).items():
                self._keys = {}
                raise _failure(*tasks[index], error)

    def write_entry(
        self, task: str, kind: int, table: Table, entry: Entry, pipe: int | None, **flags: bool
    ) -> None:
        update = pb.Update(type=kind)
        message = update.entity.table_entry
        encode_key(message, table, entry.key, entry.priority)
        if kind != pb.Update.DELETE:
            encode_data(message, table, entry)
        if flags:
            message.table_flags.MergeFrom(pb.TableFlags(**flags))
        if not self._in_batch or pipe is not None or self.pipe is not None:
            self.write(task, table, update, pipe)
        elif self._is_sure(kind, table, entry):
            self._waiting.updates.append(update)
            self._tasks.append((task, table))
            if len(self._tasks) >= _MOST_WAITING:
                self.flush()
        elif kind == pb.Update.INSERT and table.kind == "MatchAction_Direct":
            first = table.name not in self._keys
            self.write(task, table, update, pipe)
            if first and self.usage(table) == 1:
                self._keys[table.name] = {place(entry)}
        else:
            self.write(task, table, update, pipe)

    def write(self, task: str, table: Table, update: Message, pipe: int | None = None) -> None:
        """Send one update now, after those that are waiting."""
        self.flush()
        request = self.session.request(pb.WriteRequest, self._pipe(pipe))
        request.updates.append(update)
        for error in self.session.write(request).values():
            raise _failure(task, table, error)
        if self._in_batch and update.entity.table_entry.HasField("key"):
            self._keys[table.name] = None
        else:
            self._keys.pop(table.name, None)

    def read(
        self, task: str, table: Table, entity: Message, pipe: int | None = None
    ) -> list[Message]:
        self.flush()
        request = self.session.request(pb.ReadRequest, self._pipe(pipe))
        request.entities.append(entity)
        found, errors = self.session.read(request)
        for error in errors.values():
            raise _failure(task, table, error)
        return found

    def usage(self, table: Table, pipe: int | None = None) -> int:
        entity = pb.Entity(table_usage=pb.TableUsage(table_id=table.id))
        return self.read("get usage", table, entity, pipe)[0].table_usage.usage

    def listen(self) -> None:
        """Take the program's lock, which notifications need.

        An earlier shell of this process gives it up, so that a notebook's cell can be run again.
        """
        earlier = self._listening.get(self.session.address)
        if earlier is not self:
            if earlier:
                earlier.stop_listening()
            self.session.listen(self._receive)
            self._listening[self.session.address] = self

    def stop_listening(self) -> None:
        if self._listening.get(self.session.address) is self:
            del self._listening[self.session.address]
            self.session.unsubscribe()

    def close(self) -> None:
        try:
            self.flush()
        finally:
            self.stop_listening()
            self.session.close()

    def _pipe(self, pipe: int | None) -> int | None:
        chosen = self.pipe if pipe is None else pipe
        return None if chosen == ALL_PIPES else chosen

    def _is_sure(self, kind: int, table: Table, entry: Entry) -> bool:
        if table.kind in ("Register", "Counter"):
            return all(
                isinstance(index, int) and index < table.size for index in entry.key.values()
            )
        keys = self._keys.get(table.name)
        if kind != pb.Update.INSERT or not keys or len(keys) >= table.size or place(entry) in keys:
            return False
        keys.add(place(entry))
        return True

    def _receive(self, response: Message) -> None:
        for field, notice in response.ListFields():
            if field.name != "subscribe":
                source = notice.digest_id if field.name == "digest" else notice.table_entry.table_id
                try:
                    self.receivers.get((field.name, source), lambda notice: None)(notice)
                except Exception:  # A fault in one callback must not end all later ones.
                    traceback.print_exc()


def _failure(task: str, table: Table, error: Message) -> BfRtTableError:
    sts, words = _STATUSES.get(STATUS_NAMES[error.canonical_code], _UNEXPECTED)
    failure = BfRtTableError(f"Error: {task} failed on table {shell_name(table)}. [{words}]", sts)
    failure.add_note(" ".join(error.message.split()))
    return failure

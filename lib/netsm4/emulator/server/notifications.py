"""What the switch tells a client unasked: digests, idle entries, and ports that go up or down."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from queue import SimpleQueue

from netsm4.bfrt.codec import encode_key
from netsm4.bfrt.entries import Entry
from netsm4.bfrt.messages import ALL_PIPES, Message, pb
from netsm4.bfrt.schema import Schema
from netsm4.emulator.outcome import Digest

_MOST_UNREAD = 10_000  # notifications for one client; later ones are lost, as in the driver's queue


@dataclass(eq=False)
class Subscriber:
    """A client's stream. None in `outbox` ends it."""

    wants: Message = field(default_factory=pb.Subscribe.Notifications)
    outbox: SimpleQueue = field(default_factory=SimpleQueue)


class Notifications:
    """They go to the client that is bound. As with `bf_switchd`, it need acknowledge nothing."""

    def __init__(self, schema: Schema) -> None:
        self.owner: Subscriber | None = None
        self._schema, self._lists = schema, count(1)

    def idle(self, entry: Entry, pipe: int | None) -> None:
        notice = pb.IdleTimeoutNotification(target=pipe_target(pipe), type="ENTRY_IDLE")
        encode_key(notice.table_entry, self._schema.table(entry.table), entry.key, entry.priority)
        self._send("enable_idletimeout_notifications", idle_timeout_notification=notice)

    def port_changed(self, entry: Entry, up: bool) -> None:
        notice = pb.PortStatusChgNotification(port_up=up)
        encode_key(notice.table_entry, self._schema.table(entry.table), entry.key, None)
        self._send(
            "enable_port_status_change_notifications", port_status_change_notification=notice
        )

    def learned(self, digests: Sequence[Digest]) -> None:
        """Send one list for each Digest of the P4 and each pipe, without repeats."""
        for learn in self._schema.learn_filters if self.owner else ():
            names = learn.full_name, learn.full_name.partition(".")[2]
            by_pipe: dict[int, dict[tuple[int, ...], None]] = defaultdict(dict)
            for digest in (each for each in digests if each.name in names):
                by_pipe[digest.pipe][tuple(digest.fields.values())] = None
            for pipe, distinct in by_pipe.items():
                notice = pb.DigestList(digest_id=learn.id, target=pipe_target(pipe))
                notice.list_id = next(self._lists)
                for values in distinct:
                    data = notice.data.add()
                    for each, value in zip(learn.fields.values(), values, strict=True):
                        data.fields.add(field_id=each.id, stream=value.to_bytes(each.size))
                self._send("enable_learn_notifications", digest=notice)

    def _send(self, wish: str, **notice: Message) -> None:
        owner = self.owner
        if owner and getattr(owner.wants, wish) and owner.outbox.qsize() < _MOST_UNREAD:
            owner.outbox.put(pb.StreamMessageResponse(**notice))


def pipe_target(pipe: int | None) -> Message:
    """Return the TargetDevice for one pipe or, with None, for all."""
    return pb.TargetDevice(
        pipe_id=ALL_PIPES if pipe is None else pipe, direction=0xFF, prsr_id=0xFF
    )

"""BF Runtime's five calls, with bf_switchd's rules for sessions, locks and errors."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from grpc import RpcError, ServicerContext, StatusCode

from netsm4.bfrt.messages import Message, pack_errors, pb
from netsm4.bfrt.refusals import EntryExists, EntryMissing, NotSupported, TableFull
from netsm4.emulator.server.device import Device
from netsm4.emulator.server.notifications import Subscriber
from netsm4.errors import Netsm4Error

MOST_STREAMS = 256  # Each holds one of the server's threads for as long as its client stays.
_CODES = {
    EntryExists: StatusCode.ALREADY_EXISTS,
    EntryMissing: StatusCode.NOT_FOUND,
    TableFull: StatusCode.RESOURCE_EXHAUSTED,
    NotSupported: StatusCode.UNIMPLEMENTED,
}


class Service:
    """The gRPC service. Its methods are named as in bfruntime.proto."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._lock = threading.Lock()
        self._subscribed: dict[int, Subscriber] = {}
        self._owner: int | None = None
        self._streams: dict[Subscriber, Callable[[], object]] = {}  # each with the way to end it

    def StreamChannel(
        self, requests: Iterator[Message], context: ServicerContext
    ) -> Iterator[Message]:
        """Hold a client's id, and its lock, for as long as this stream lasts."""
        own = Subscriber()
        context.add_callback(partial(self._leave, own))
        self._enter(own, context.cancel)
        try:
            first = next((request for request in requests if request.HasField("subscribe")), None)
            if first is None:
                return
            own.wants = first.subscribe.notifications
            with self._lock:
                if self._subscribed.setdefault(first.client_id, own) is not own:
                    message = "Can't have two clients with the same client id"
                    context.abort(StatusCode.INVALID_ARGUMENT, message)
            threading.Thread(target=self._await_end, args=(requests, own), daemon=True).start()
            yield pb.StreamMessageResponse(subscribe=pb.Subscribe(status=pb.Status()))
            yield from iter(own.outbox.get, None)
        finally:
            self._leave(own)

    def _enter(self, own: Subscriber, end: Callable[[], object]) -> None:
        """Note a new stream. If there are too many, end the oldest that does not hold the lock."""
        with self._lock:
            self._streams[own] = end
            if len(self._streams) > MOST_STREAMS:
                owner = self._device.notifications.owner
                self._streams.pop(next(each for each in self._streams if each is not owner))()

    def _await_end(self, requests: Iterator[Message], own: Subscriber) -> None:
        with suppress(RpcError):
            for _ in requests:  # Nothing more that a client sends needs an answer.
                pass
        self._leave(own)

    def _leave(self, own: Subscriber) -> None:
        with self._lock:
            self._streams.pop(own, None)
            self._subscribed = {
                id: each for id, each in self._subscribed.items() if each is not own
            }
            if self._device.notifications.owner is own:
                self._owner = self._device.notifications.owner = None
        own.outbox.put(None)

    def GetForwardingPipelineConfig(self, request: Message, context: ServicerContext) -> Message:
        _check_device(request.device_id, context)
        device, response = self._device, pb.GetForwardingPipelineConfigResponse()
        response.config.add(p4_name=device.name, bfruntime_info=json.dumps(device.p4).encode())
        response.non_p4_config.bfruntime_info = json.dumps(device.fixed).encode()
        return response

    def SetForwardingPipelineConfig(self, request: Message, context: ServicerContext) -> Message:
        client = request.client_id
        if request.action != request.BIND:
            message = "the software switch runs one program; restart it to change the program"
            context.abort(StatusCode.UNIMPLEMENTED, message)
        with self._lock:
            if client not in self._subscribed:
                context.abort(StatusCode.UNAVAILABLE, f"Unknown client. Client_id:{client}")
            if len(request.config) != 1:
                context.abort(StatusCode.INVALID_ARGUMENT, "give exactly one program to bind to")
            _check_device(request.device_id, context)
            self._check_program(request.config[0].p4_name, context)
            if self._owner is not None:
                message = f"Client ID {self._owner} already owns this P4"
                context.abort(StatusCode.ALREADY_EXISTS, message)
            self._owner = client
            self._device.notifications.owner = self._subscribed[client]
        return pb.SetForwardingPipelineConfigResponse()

    def Write(self, request: Message, context: ServicerContext) -> Message:
        self._admit(request, context)
        if request.atomicity not in (request.CONTINUE_ON_ERROR, request.ROLLBACK_ON_ERROR):
            context.abort(StatusCode.UNIMPLEMENTED, "DATAPLANE_ATOMIC is not implemented")
        all_or_none = request.atomicity == request.ROLLBACK_ON_ERROR
        flags, response = dict(context.invocation_metadata()), pb.WriteResponse()

        def write(update: Message) -> None:
            forgiven = update.type == update.DELETE and flags.get("ignore_not_found") == "1"
            with suppress(*[EntryMissing] * forgiven):
                self._device.write(update, request.target)

        with self._device.transaction(all_or_none) as undo:
            errors = _each(request.updates, write, all_or_none)
            if errors:
                undo()
        _fail_if(errors, "Write Error Status", context)  # The driver's does, error_in_resp or not.
        if flags.get("error_in_resp") == "1":
            response.status.extend(_statuses(errors, len(request.updates)))
        return response

    def Read(self, request: Message, context: ServicerContext) -> Iterator[Message]:
        self._admit(request, context)
        response = pb.ReadResponse()
        read = partial(self._device.read, target=request.target, response=response)
        with self._device.transaction(False):
            errors = _each(request.entities, read, False)
        if dict(context.invocation_metadata()).get("error_in_resp") == "1":
            response.status.extend(_statuses(errors, len(request.entities)))
            errors = {}
        yield response
        _fail_if(errors, "Read Error Status", context)

    def _admit(self, request: Message, context: ServicerContext) -> None:
        """Let in the owner, or anyone who names the program."""
        _check_device(request.target.device_id, context)
        if request.p4_name:
            self._check_program(request.p4_name, context)
        elif request.client_id != self._owner:
            context.abort(StatusCode.UNKNOWN, "Unable to get bound_program: bind to it first")

    def _check_program(self, name: str, context: ServicerContext) -> None:
        if name != self._device.name:
            message = f"this switch runs {self._device.name}, not {name[:80]}"
            context.abort(StatusCode.NOT_FOUND, message)


def _check_device(device_id: int, context: ServicerContext) -> None:
    if device_id:
        context.abort(StatusCode.NOT_FOUND, f"there is no device {device_id}; use device 0")


def _each(items: Iterable[Any], do: Callable[[Any], None], stop: bool) -> dict[int, Message]:
    errors = {}
    for index, item in enumerate(items):
        try:
            do(item)
        except Netsm4Error as error:
            code = _CODES.get(type(error), StatusCode.INVALID_ARGUMENT)
            errors[index] = pb.Error(canonical_code=code.value[0], message=str(error))
            if stop:
                break
    return errors


def _statuses(errors: dict[int, Message], count: int) -> list[Message]:
    good = pb.Error()
    return [errors.get(index, good) for index in range(count)]


def _fail_if(errors: dict[int, Message], summary: str, context: ServicerContext) -> None:
    if errors:
        context.set_trailing_metadata(pack_errors(summary, _statuses(errors, max(errors) + 1)))
        context.abort(StatusCode.UNKNOWN, summary)

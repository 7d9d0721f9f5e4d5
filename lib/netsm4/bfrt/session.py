"""Connect to a BF Runtime server, and carry reads, writes and notifications."""

import json
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import grpc

from netsm4.bfrt.messages import (
    ALL_PIPES,
    CALLS,
    CHANNEL_OPTIONS,
    SERVICE,
    Message,
    pb,
    unpack_errors,
)
from netsm4.bfrt.schema import Schema
from netsm4.errors import Netsm4Error

DEFAULT_PORT = 50052
_HANDSHAKE_SECONDS = 30
_LEAVING_SECONDS = 5
_CALL_SECONDS = 600  # Intel's model takes its time over a large table.


class Session:
    """An open connection. While it is bound, no other client can bind to its program."""

    def __init__(
        self, address: str, program: str | None, client_id: int, device: int, bind: bool
    ) -> None:
        has_port = ":" in address.rpartition("]")[2]
        self.address = address if has_port else f"{address}:{DEFAULT_PORT}"
        self.client_id, self.device = client_id, device
        # Table entries hold keys: never hand them to the web proxy that the environment names.
        options = [*CHANNEL_OPTIONS, ("grpc.enable_http_proxy", 0)]
        self._channel = grpc.insecure_channel(self.address, options)
        self._outbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._stream: Any = None
        self._listener: threading.Thread | None = None
        self._calls = {
            name: getattr(self._channel, shape)(
                f"/{SERVICE}/{name}", request.SerializeToString, response.FromString
            )
            for name, (shape, request, response) in CALLS.items()
        }
        try:
            if bind:
                self._subscribe()
            self.program, self.schema = self._fetch(program)
            if bind:
                self._bind()
        except BaseException as error:
            self.close()
            if isinstance(error, grpc.RpcError):
                raise self._explain(error) from None
            raise
        # The server takes a request that names its program from anyone, bound or not.
        self._unbound_name = "" if bind else self.program

    def request(self, kind: Message, pipe: int | None = None) -> Message:
        """Start a ReadRequest or a WriteRequest for one pipe, or for all of them."""
        request = kind(p4_name=self._unbound_name)
        target = request.target
        target.device_id, target.direction, target.prsr_id = self.device, 0xFF, 0xFF
        target.pipe_id = ALL_PIPES if pipe is None else pipe
        return request

    def write(self, request: Message) -> dict[int, Message]:
        """Send a WriteRequest, and return an Error for the index of each update that failed."""
        try:
            self._call("Write", request)
        except grpc.RpcError as error:
            return self._errors_in(error)
        return {}

    def read(self, request: Message) -> tuple[list[Message], dict[int, Message]]:
        """Send a ReadRequest, and return the entities that were found and the errors by index."""
        found: list[Message] = []
        try:
            for response in self._call("Read", request):
                found += response.entities
        except grpc.RpcError as error:
            return found, self._errors_in(error)
        return found, {}

    def listen(self, receive: Callable[[Message], None]) -> None:
        """Bind to the program, and pass each notification to `receive` on a thread of its own."""

        def pass_on() -> None:
            with suppress(grpc.RpcError):
                for response in self._stream:
                    receive(response)

        try:
            self._subscribe(notified=True)
            self._bind()
        except grpc.RpcError as error:
            self.unsubscribe()
            raise self._explain(error) from None
        self._listener = threading.Thread(target=pass_on, daemon=True)
        self._listener.start()

    def unsubscribe(self) -> None:
        """End the stream and wait for the server to end it too, which frees the program."""
        self._outbox.put(None)
        if self._listener is not None:
            self._listener.join(_LEAVING_SECONDS)
        elif self._stream is not None:
            self._next_on_stream(_LEAVING_SECONDS, quietly=True)
        self._outbox, self._stream, self._listener = queue.SimpleQueue(), None, None

    def close(self) -> None:
        self.unsubscribe()
        self._channel.close()

    def _call(self, name: str, request: Message, seconds: float = _CALL_SECONDS) -> Any:
        request.client_id = self.client_id
        return self._calls[name](request, timeout=seconds)

    def _errors_in(self, error: grpc.RpcError) -> dict[int, Message]:
        if errors := unpack_errors(error.trailing_metadata()):
            return errors
        raise self._explain(error) from None

    def _explain(self, error: grpc.RpcError) -> Netsm4Error:
        """Describe in one line a call that failed as a whole."""
        code, said = error.code(), " ".join((error.details() or "").split())
        silent = (grpc.StatusCode.DEADLINE_EXCEEDED, grpc.StatusCode.CANCELLED)
        if code in silent or (code is grpc.StatusCode.UNAVAILABLE and "lock" not in said):
            return Unreachable(
                f"cannot reach a switch at {self.address}; check the address, and that "
                "bf_switchd or `netsm4 switch` is running there"
            )
        if "same client id" in said or "already owns" in said:
            return Netsm4Error(
                f"another client holds the lock on the switch at {self.address} ({said}); "
                "close that controller, notebook or script, then try again"
            )
        return Netsm4Error(f"the switch at {self.address} answered {code.name}: {said}")

    def _subscribe(self, notified: bool = False) -> None:
        request = pb.StreamMessageRequest(client_id=self.client_id)
        request.subscribe.device_id = self.device
        for kind in request.subscribe.notifications.DESCRIPTOR.fields if notified else ():
            setattr(request.subscribe.notifications, kind.name, True)
        self._outbox.put(request)
        self._stream = self._calls["StreamChannel"](iter(self._outbox.get, None))
        self._next_on_stream(_HANDSHAKE_SECONDS)

    def _next_on_stream(self, seconds: float, quietly: bool = False) -> None:
        patience = threading.Timer(seconds, self._stream.cancel)
        patience.daemon = True
        patience.start()
        try:
            next(self._stream, None)
        except grpc.RpcError:
            if not quietly:
                raise
        finally:
            patience.cancel()

    def _fetch(self, wanted: str | None) -> tuple[str, Schema]:
        request = pb.GetForwardingPipelineConfigRequest(device_id=self.device)
        reply = self._call("GetForwardingPipelineConfig", request, _HANDSHAKE_SECONDS)
        running = [config for config in reply.config if config.p4_name != "$SHARED"]
        for config in running:
            if wanted is None or _spelling(config.p4_name) == _spelling(wanted):
                fixed = json.loads(reply.non_p4_config.bfruntime_info or "{}")
                return config.p4_name, Schema(json.loads(config.bfruntime_info), fixed)
        names = ", ".join(config.p4_name for config in running) or "no program"
        raise WrongProgram(
            f"device {self.device} of the switch at {self.address} runs {names}"
            + (f", not {wanted}; restart it with {wanted}" if wanted else "; start it with one")
        )

    def _bind(self) -> None:
        request = pb.SetForwardingPipelineConfigRequest(device_id=self.device)
        request.config.add(p4_name=self.program)
        self._call("SetForwardingPipelineConfig", request, _HANDSHAKE_SECONDS)


class Unreachable(Netsm4Error):
    """Nothing answers at the address."""


class WrongProgram(Netsm4Error):
    """The switch is up, but runs another program."""


def _spelling(program: str) -> str:
    """Normalise a program's name. The SDE's scripts take no hyphen, so sm4_4x2 is sm4-4x2."""
    return program.lower().replace("_", "-")

"""The software switch as a BF Runtime gRPC server."""

import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import grpc

from netsm4.bfrt.messages import CALLS, CHANNEL_OPTIONS, SERVICE
from netsm4.emulator.server.device import Device
from netsm4.emulator.server.service import MOST_STREAMS, Service
from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error

_MAX_CALLS = MOST_STREAMS + 64  # So clients that only stay connected cannot keep others out.


class _DaemonThreads(ThreadPoolExecutor):
    """A thread for each call. With a pool, a client that stays would keep Python from exiting."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future:
        done: Future = Future()

        def run() -> None:
            try:
                function(*arguments, **named)
            finally:
                done.set_result(None)  # gRPC waits for this, and reads no result.

        threading.Thread(target=run, daemon=True).start()
        return done


@contextmanager
def serve(switch: Switch, listen: str = "127.0.0.1:0") -> Iterator[str]:
    """Serve `switch` and yield the address. Port 0 picks a free one.

    Like bf_switchd, the server asks for no password: whoever reaches it can read the keys.
    """
    host, _, port = listen.strip().rpartition(":")
    if not (port.isdecimal() and len(port) <= 5 and int(port) < 1 << 16):
        raise Netsm4Error(f"cannot listen on {listen!r}; give HOST:PORT, such as 127.0.0.1:50052")
    host = host or "127.0.0.1"
    device = Device(switch)
    service = Service(device)
    handlers = {
        name: getattr(grpc, f"{shape}_rpc_method_handler")(
            getattr(service, name), request.FromString, response.SerializeToString
        )
        for name, (shape, request, response) in CALLS.items()
    }
    server = grpc.server(
        _DaemonThreads(),
        [grpc.method_handlers_generic_handler(SERVICE, handlers)],
        # By default, two servers could share a port and each get some of the calls.
        options=[*CHANNEL_OPTIONS, ("grpc.so_reuseport", 0)],
        maximum_concurrent_rpcs=_MAX_CALLS,
    )
    try:
        bound = server.add_insecure_port(f"{host}:{int(port)}")
    except RuntimeError:
        raise Netsm4Error(
            f"cannot listen on {listen}: the port is in use, or the address is not this "
            "machine's; choose another"
        ) from None
    server.start()
    switch.listeners.append(device.tell)
    try:
        yield f"{host}:{bound}"
    finally:
        switch.listeners.remove(device.tell)
        device.close()
        if not sys.is_finalizing():  # By then, the threads that would stop it are gone.
            # With no grace at all, gRPC logs an error in every client that has only just left.
            server.stop(grace=0.5).wait()

"""The messages and calls of bfruntime.proto.

The classes are built from bfruntime.binpb, protoc's descriptor set of that file. Unlike generated
modules, it suits every protobuf version. The classes live in a pool of their own, and so can share
a process with the SDE's.
"""

from importlib.resources import files
from types import SimpleNamespace
from typing import Any

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

Message = Any  # The classes exist only at run time.

SERVICE = "bfrt_proto.BfRuntime"
ALL_PIPES = 0xFFFF
STATUS_NAMES = {code.value[0]: code.name for code in grpc.StatusCode}
_DETAILS = "grpc-status-details-bin"
_ERROR_URL = "type.googleapis.com/bfrt_proto.Error"

# A switch sends its whole compiled program with the schema, and a batch's errors in one trailer.
CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", 1 << 28),
    ("grpc.max_metadata_size", 1 << 24),
    ("grpc.absolute_max_metadata_size", 1 << 24),
)

_DESCRIPTORS = files(__package__).joinpath("bfruntime.binpb").read_bytes()
(PROTO,) = descriptor_pb2.FileDescriptorSet.FromString(_DESCRIPTORS).file
_classes = message_factory.GetMessages([PROTO], descriptor_pool.DescriptorPool())
pb = SimpleNamespace(**{name.rpartition(".")[2]: made for name, made in _classes.items()})

# For each call: gRPC's word for its shape, its request and its response.
CALLS: dict[str, tuple[str, Message, Message]] = {
    call.name: (
        "_".join(
            "stream" if s else "unary" for s in (call.client_streaming, call.server_streaming)
        ),
        _classes[call.input_type[1:]],
        _classes[call.output_type[1:]],
    )
    for call in PROTO.service[0].method
}


def pack_errors(summary: str, errors: list[Message]) -> tuple[tuple[str, bytes]]:
    """Make the gRPC trailer of a failed batch. It has an Error for every item, even a good one."""
    status = pb.Status(code=2, message=summary)
    for error in errors:
        status.details.add(type_url=_ERROR_URL, value=error.SerializeToString())
    return ((_DETAILS, status.SerializeToString()),)


def unpack_errors(trailers: Any) -> dict[int, Message]:
    """Read the Errors in a call's gRPC trailers, by the index of the item that failed."""
    status = pb.Status.FromString(dict(trailers or ()).get(_DETAILS, b""))
    errors = (pb.Error.FromString(detail.value) for detail in status.details)
    return {index: error for index, error in enumerate(errors) if error.canonical_code}

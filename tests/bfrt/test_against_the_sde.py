"""Our messages and fixed tables against the files that an SDE installs."""

import json
import os
from pathlib import Path

import grpc_tools
import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from grpc_tools import protoc

from netsm4.bfrt.messages import PROTO
from netsm4.bfrt.schema import Schema
from netsm4.emulator.chips import CHIPS
from netsm4.emulator.fixed_schema import fixed_tables

pytestmark = pytest.mark.sde


@pytest.fixture
def shared():
    folder = Path(os.environ.get("SDE_INSTALL", "/nonexistent"), "share", "bf_rt_shared")
    if not folder.is_dir():
        pytest.skip("$SDE_INSTALL has no share/bf_rt_shared")
    return folder


def declarations(messages, prefix=""):
    for message in messages:
        name = f"{prefix}{message.name}."
        yield from ((name + f.name, f.number, f.type, f.label) for f in message.field)
        yield from ((name + v.name, v.number) for enum in message.enum_type for v in enum.value)
        yield from declarations(message.nested_type, name)


def test_every_field_of_ours_has_the_sdes_number_and_type(shared, tmp_path):
    source = next(shared.rglob("bfruntime.proto"))
    # The SDE's file imports this one only for the type of a field.
    (tmp_path / "google/rpc").mkdir(parents=True)
    (tmp_path / "google/rpc/status.proto").write_text(
        'syntax = "proto3"; package google.rpc; message Status {}'
    )
    folders = [source.parent, tmp_path, Path(grpc_tools.__file__).with_name("_proto")]
    options = [*(f"-I{folder}" for folder in folders), f"--descriptor_set_out={tmp_path / 'set'}"]
    assert protoc.main(["protoc", *options, str(source)]) == 0
    (theirs,) = FileDescriptorSet.FromString((tmp_path / "set").read_bytes()).file
    ours = set(declarations(m for m in PROTO.message_type if m.name != "Status"))
    assert ours - set(declarations(theirs.message_type)) == set()

    def calls(file):
        return {
            (m.name, m.input_type, m.output_type, m.client_streaming, m.server_streaming)
            for m in file.service[0].method
        }

    assert calls(PROTO) == calls(theirs)


@pytest.mark.parametrize("chip", CHIPS.values(), ids=CHIPS)
def test_our_fixed_tables_have_the_drivers_names_and_types(shared, chip):
    parts = ("port", "pktgen", "mirror", "pre", "dev")
    files = [shared / f"bf_rt_{part}_tf{chip.generation}.json" for part in parts]
    tables = [table for path in files for table in json.loads(path.read_bytes())["tables"]]
    driver = Schema({"tables": []}, {"tables": tables})
    for ours in Schema({"tables": []}, fixed_tables(chip)).tables.values():
        theirs = driver.table(ours.name)
        assert (ours.kind, list(ours.key)) == (theirs.kind, list(theirs.key))
        for action in (None, *ours.actions):
            for name, field in ours.fields(action).items():
                other = theirs.fields(action)[name]
                assert (field.holds, field.size) == (other.holds, other.size), name
                assert set(field.choices) <= set(other.choices)

"""Drives forward.p4 with the SDE's own gRPC client. The SDE's Python runs it: ADDRESS ANSWER."""

import json
import sys
from pathlib import Path

from bfrt_grpc import client

switch = client.ClientInterface(sys.argv[1], client_id=0, device_id=0)
switch.bind_pipeline_config("forward")
info, target = switch.bfrt_info_get("forward"), client.Target(device_id=0, pipe_id=0xFFFF)

table = info.table_get("Ingress.forward")
match = [client.KeyTuple("hdr.ethernet.ether_type", 0x0800, 0xFFFF)]
key = table.make_key([*match, client.KeyTuple("$MATCH_PRIORITY", 1)])


def send(port):
    return [table.make_data([client.DataTuple("port", port)], "Ingress.send")]


table.entry_add(target, [key], send(2))
try:
    table.entry_add(target, [key], send(2))
    refusal = None
except client.BfruntimeReadWriteRpcException as error:
    refusal = error.sub_errors_get()[0][1].canonical_code
table.entry_mod(target, [key], send(3))
ports = [data.to_dict()["port"] for data, _ in table.entry_get(target, flags={"from_hw": False})]

counter = info.table_get("Ingress.sent")
cell = counter.make_key([client.KeyTuple("$COUNTER_INDEX", 3)])
count = next(counter.entry_get(target, [cell], {"from_hw": True}))[0].to_dict()
with Path(sys.argv[2]).open("w") as answer:
    json.dump({"refusal": refusal, "ports": ports, "count": count["$COUNTER_SPEC_PKTS"]}, answer)
switch.tear_down_stream()

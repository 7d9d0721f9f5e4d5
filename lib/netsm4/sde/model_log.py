"""The log of a run on Intel's model: making it, and replaying it in the software switch."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby

from netsm4.bfrt.schema import Schema
from netsm4.emulator.switch import Switch
from netsm4.programs.common.program import Program
from netsm4.sde.cases import trial_switch
from netsm4.sde.compiler import Build
from netsm4.sde.exchange import (
    Observed,
    Sent,
    Window,
    mismatches,
    software_counters,
    through_software,
)
from netsm4.sde.logs import Log, about
from netsm4.sde.schemas import PROGRAM_KINDS, schema_differences


def model_log(build: Build, windows: Sequence[Window], seen: Observed, **details: str) -> Log:
    """Record the frames that went into the model, and all that the model gave back."""
    compiled = json.loads((build.outputs / "bfrt.json").read_bytes())
    tables = [table for table in compiled["tables"] if table["table_type"] in PROGRAM_KINDS]
    return {
        "about": about("model", build, **details),
        "sent": [
            {"window": number, "name": one.name, "port": one.port, "frame": one.frame.hex()}
            for number, window in enumerate(windows)
            for one in window.sent
        ],
        "left": [{"port": port, "frame": frame.hex()} for port, frame in sorted(seen.left)],
        "counters": seen.counters,
        "bfrt.json": compiled | {"tables": tables},
    }


def differences(log: Log, switch: Switch, windows: Sequence[Window]) -> list[str]:
    """List how the model's frames, counters and tables differ from a switch that ran `windows`."""
    left = [(one["port"], bytes.fromhex(one["frame"])) for one in log["left"]]
    found = mismatches(windows, software_counters(switch), Observed(left, log["counters"]))
    return found + schema_differences(switch.schema, Schema(log["bfrt.json"]))


def replay(program: Program, logs: Sequence[Log]) -> Iterator[list[str]]:
    """Give each log's differences from software. Adjacent logs of the same frames share a run."""
    for sent, alike in groupby(logs, key=lambda log: log["sent"]):
        switch = trial_switch(program)
        windows = [
            through_software(
                switch,
                [Sent(one["name"], one["port"], bytes.fromhex(one["frame"])) for one in window],
            )
            for _, window in groupby(sent, key=lambda one: one["window"])
        ]
        for log in alike:
            yield differences(log, switch, windows)

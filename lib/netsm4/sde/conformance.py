"""Send the same frames through the software switch and Intel's model, and compare every byte."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from netsm4.bfrt.client import Client
from netsm4.bfrt.entries import Entry
from netsm4.bfrt.entries_file import EntriesFile
from netsm4.bfrt.script import SCRIPT, setup_files
from netsm4.control import controller
from netsm4.control.queues import prefer_later_passes
from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error
from netsm4.files import write_text
from netsm4.packets.captures import Packet, write_capture
from netsm4.programs.common.program import Program
from netsm4.programs.recorded import trial_digest
from netsm4.programs.trial import site_of_trial, trial_entries
from netsm4.sde.cases import load_trial, run_cases, trial_switch
from netsm4.sde.chip_model import ADDRESS, ChipModel, chip_model, interfaces, model_version
from netsm4.sde.compiler import Build
from netsm4.sde.exchange import (
    Left,
    Observed,
    Window,
    counter_cells,
    unmatched,
)
from netsm4.sde.logs import Log
from netsm4.sde.model_log import differences, model_log
from netsm4.sde.schemas import PROGRAM_KINDS
from netsm4.testbed.interfaces import InterfaceWire
from netsm4.testbed.software import served

_SCRIPT_KIND = "public commands"  # A log without this is from a script of release 1.
_SILENCE = 180.0  # seconds with no frame and no counted drop, after which the rest count as lost


@dataclass(frozen=True)
class Trial:
    """The run after one way of loading the entries. Each difference is one line of text."""

    control_path: str
    packets: int
    mismatches: list[str]

    @property
    def outcome(self) -> str:
        return "fail" if self.mismatches else "pass"


@dataclass(frozen=True)
class Conformance:
    trials: list[Trial]
    logs: list[Log]  # one for each trial
    drops: dict[str, int]
    software_pps: float
    model_pps: float


def _through_model(
    model: ChipModel, client: Client, wire: InterfaceWire, windows: Sequence[Window]
) -> tuple[list[Left], float]:
    """Send the frames through the model, and return those that left and the seconds taken.

    A window follows once as many frames have left, or been counted as dropped, as in software.
    Nothing tells when an uncounted drop is over, so a run with one ends with a longer wait.
    """
    left: list[Left] = []
    started, slowest, frames = time.monotonic(), 0.0, 0

    def collect(count: int | None, seconds: float) -> None:
        left.extend((p, frame) for p, new in wire.collect(count, seconds).items() for frame in new)
        model.check_running()

    dropped = 0
    for window in windows:
        opened = since = time.monotonic()
        frames += sum(map(len, window.left))
        for sent in window.sent:
            wire.send(sent.port, [sent.frame])
        while (done := len(left) + dropped) < frames + window.drops:
            if time.monotonic() - since > _SILENCE:  # The run has failed: send no more.
                return left, time.monotonic() - started
            collect(1, 0.2 if len(left) >= frames else 2)
            if len(left) + dropped == done:
                dropped = sum(controller.drop_counts(client).values())
            if len(left) + dropped > done:
                since = time.monotonic()
        slowest = max(slowest, (time.monotonic() - opened) / len(window.sent))
    took = time.monotonic() - started
    silent = sum(not outs for window in windows for outs in window.left)
    collect(None, 1 + (2 * slowest if silent > windows[-1].drops else 0))
    return left, took


def _counters(client: Client) -> dict[str, int]:
    def read(table: str) -> list[Entry]:
        client.sync(table)
        return client.read(table)

    return counter_cells(client.schema, read)


def _save_unmatched(windows: Sequence[Window], left: list[Left], folder: Path) -> None:
    missing, unexpected = unmatched(windows, left)
    for name, frames in (("software", [out for _, out in missing]), ("model", unexpected)):
        with write_capture(folder / f"only-{name}.pcap") as write:
            for _, frame in frames:
                write(Packet(frame, 0))


def _load_by_shell(model: ChipModel, program: Program) -> None:
    site, schema = site_of_trial(program), Switch(program.p4(), program.name).schema
    entries = EntriesFile(program.name, site.looped_ports, trial_entries(program))
    files = setup_files(entries, schema, program.target, program.framing.priority_queue)
    for name, text in files.items():
        write_text(model.folder / name, text)
    if "netsm4: loaded" not in model.run_script(model.folder / SCRIPT):
        raise Netsm4Error(f"bfrt_python did not load the script; read {model.folder}/bfshell.log")


def _load_by_grpc(model: ChipModel, program: Program) -> None:
    with Client(ADDRESS, program.name) as client:
        load_trial(client, program)
        prefer_later_passes(client, program, site_of_trial(program).loop_ports)


def _empty(client: Client) -> None:
    """Undo one control path's work, so that the next gains nothing from it."""
    for table in client.schema.tables.values():
        if table.kind in PROGRAM_KINDS and not table.const:
            client.clear(table.name)
            if table.kind == "MatchAction_Direct" and table.key and client.read(table.name):
                raise Netsm4Error(f"the driver did not empty {table.name}; use --control-path")


CONTROL_PATHS = {"bfrt_python": _load_by_shell, "grpc": _load_by_grpc}


def conform(
    program: Program, build: Build, paths: list[str], every_size: bool, trace: bool
) -> Conformance:
    """Try each control path in turn, on empty tables. Call it through `isolated`."""
    sizes = program.payload_sizes if every_size else program.framing.case_sizes(program)
    switch, started = trial_switch(program), time.monotonic()
    windows = run_cases(program, switch, sizes)
    in_software = time.monotonic() - started
    with served(switch) as client:
        drops = controller.drop_counts(client)
    packets = sum(len(window.sent) for window in windows)
    made_by = {"model": model_version(), "entries_sha256": trial_digest(program)}
    trials, logs, on_model = [], [], 0.0
    with chip_model(build, trace=trace) as model, InterfaceWire(interfaces(build.target)) as wire:
        for path in paths:
            print(f"Loading by {path}.", file=sys.stderr)
            started = time.monotonic()
            CONTROL_PATHS[path](model, program)
            seconds = time.monotonic() - started
            print(f"That took {seconds:.1f} s. Sending {packets} packets.", file=sys.stderr)
            with Client(ADDRESS, program.name) as client:
                left, on_model = _through_model(model, client, wire, windows)
                observed = Observed(left, _counters(client))
                if path != paths[-1]:
                    _empty(client)
            _save_unmatched(windows, left, model.folder / path)
            how = {"control_path": path} | ({"script": _SCRIPT_KIND} if path != "grpc" else {})
            logs.append(model_log(build, windows, observed, **how, **made_by))
            trials.append(Trial(path, packets, differences(logs[-1], switch, windows)))
    return Conformance(
        trials, logs, drops, packets / in_software, packets / on_model if on_model else 0.0
    )

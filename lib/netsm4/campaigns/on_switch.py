"""The campaign on a testbed's switch, as in section IV-A of the paper, one program at a time."""

import shlex
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from netsm4.bfrt.session import Unreachable, WrongProgram
from netsm4.campaigns import commands
from netsm4.campaigns.ciphertext import check_ciphertext
from netsm4.campaigns.ledger import Ledger, Row
from netsm4.campaigns.modelled import count_loops, port_columns
from netsm4.campaigns.paths import model_ports
from netsm4.campaigns.plan import Plan
from netsm4.campaigns.sweep import sweep
from netsm4.campaigns.under_test import SwitchUnderTest
from netsm4.control.driver import start_command
from netsm4.errors import Netsm4Error
from netsm4.model.ports import Cost, Ports, throughput
from netsm4.programs.common.program import Program
from netsm4.programs.timed import timed
from netsm4.sde.compiler import conf_name
from netsm4.targets import TOFINO1
from netsm4.testbed.description import SwitchSpec, Testbed
from netsm4.testbed.keyring import new_keys, switch_keys
from netsm4.testbed.lab import Lab

Bar = Callable[[str, float], AbstractContextManager[Callable[[float], None]]]

_REHEARSED_PACKETS = 4
_START_SECONDS = 600


@dataclass(frozen=True)
class Job:
    """The rows of one payload and trial, which are written together or not at all."""

    ledger: Ledger
    kind: str
    size: int
    trial: int


def run_on_switch(
    plan: Plan,
    programs: list[Program],
    testbed: Testbed,
    ledgers: dict[str, Ledger],
    out: Path,
    bar: Bar,
) -> None:
    """Do the jobs that the ledgers lack. Stop with a message when another program is needed."""
    spec = testbed.only(plan.switch)
    pending, logs = {}, commands.Logs(out)
    for program in programs:
        program.framing.probe_entries(program)  # It refuses a program that has no probe.
        for ledger in ledgers.values():
            ledger.admit(program, timed(program).p4())
        if jobs := list(_jobs(plan, program, ledgers)):
            pending[program] = jobs
    while pending:
        program, lab = _connect(plan, list(pending), testbed, spec, logs)
        with lab, bar(program.name, len(pending[program])) as advance:
            _run(
                plan, program, SwitchUnderTest(lab, spec, plan, logs), pending.pop(program), advance
            )


def _jobs(plan: Plan, program: Program, ledgers: dict[str, Ledger]) -> Iterator[Job]:
    """List the missing jobs, trial by trial, so that a drift in time falls on no one payload."""
    for trial in range(1, plan.trials + 1):
        for size in plan.sizes(program):
            for kind, ledger in ledgers.items():
                done = ledger.find(program, payload_bytes=size, trial=trial)
                if not done and (kind != "rehearsal" or trial == 1):
                    yield Job(ledger, kind, size, trial)


def _connect(
    plan: Plan, programs: list[Program], testbed: Testbed, spec: SwitchSpec, logs: commands.Logs
) -> tuple[Program, Lab]:
    """Take whichever of the programs is running. Failing that, have the first one started."""

    def lab(program: Program) -> Lab:
        return Lab(replace(testbed, program=timed(program), measuring=True), [spec.name])

    for program in programs:
        try:
            return program, lab(program)
        except (WrongProgram, Unreachable) as error:
            found = str(error).partition(", not ")[0].partition(";")[0]
    program, name = programs[0], timed(programs[0]).name
    if plan.start is None:
        hint = _start_hint(timed(program), spec)
        raise Netsm4Error(
            f"{found}. Start it with `{hint}`, then repeat this command, which "
            f"resumes ({len(programs)} program{'s' * (len(programs) > 1)} to go)"
        )
    with (logs.folder / "start.log").open("ab") as log:
        process = commands.start("--start", plan.start, {"program": name}, log)
    deadline = time.monotonic() + _START_SECONDS
    while not process.poll() and time.monotonic() < deadline:
        try:
            return program, lab(program)
        except (WrongProgram, Unreachable):
            time.sleep(1)
    process.terminate()
    raise Netsm4Error(f"the --start command did not bring up {name}; see {log.name}")


def _start_hint(program: Program, spec: SwitchSpec) -> str:
    build = program.name + ("" if program.target == TOFINO1 else f" --target {spec.target}")
    if spec.kind == "software":
        return f"netsm4 switch {build} --listen {shlex.quote(str(spec.address))}"
    conf = f"$PWD/build/{conf_name(program.name, program.target)}"
    return f"netsm4 compile {build} --out build && {start_command(conf, program.target)}"


def _run(
    plan: Plan,
    program: Program,
    switch: SwitchUnderTest,
    jobs: list[Job],
    advance: Callable[[float], None],
) -> None:
    testbed, spec, key_id = switch.lab.testbed, switch.spec, switch.paths[0].key_id
    sizes = sorted({job.size for job in jobs})
    switch.check_equipment(sizes, any(job.kind == "throughput" for job in jobs), plan.check)
    keys = new_keys(testbed)  # The testbed's own keys stay out of a campaign.
    if switch.bare:  # Most hold one key.
        keys = {key_id: keys[key_id]}
    switch.lab.load(keys)
    costs = {}
    if spec.kind == "tofino":
        costs = dict(zip(sizes, count_loops(program, sizes), strict=True))
        switch.wait_for_ports(plan.check)
        switch.require_chip(sizes[0], costs[sizes[0]].loops)
    if plan.check:
        held = switch_keys(testbed, keys, spec.name)
        check_ciphertext(switch, next(key for key in held if key.switch_id == key_id), sizes)
    ports = model_ports(testbed, spec.name, program, external=plan.generator is not None)
    for job in jobs:
        if job.kind == "rehearsal":
            rows = _rehearse(plan, switch, job.size)
        else:
            rows = _MEASURE[job.kind](plan, switch, costs[job.size], ports)
        first = {"program": program.name, "payload_bytes": job.size, "trial": job.trial}
        job.ledger.add([{**first, "target": spec.target, **row} for row in rows])
        advance(1)


def _throughput(plan: Plan, switch: SwitchUnderTest, cost: Cost, ports: Ports) -> Iterator[Row]:
    """Sweep the offered rate for one payload. The model only chooses where the sweep starts."""
    generator, modelled = switch.load_generator(), throughput(cost, ports)
    assert generator is not None
    offer = partial(switch.offer, generator, cost.payload_bytes, seconds=plan.seconds)
    found = sweep(offer, modelled.pps / 2)
    for point in found.points:
        leaves = point.received_pps <= modelled.caps["output ports"]
        yield {
            "offered_pps": round(point.offered_pps),
            "received_pps": round(point.received_pps),
            "saturated": found.saturated,
            **port_columns(ports),
            "note": "" if leaves else "counted before the output ports, which carry less",
            "source": "measured",
        }


def _latency(plan: Plan, switch: SwitchUnderTest, cost: Cost, ports: Ports) -> Iterator[Row]:
    for sample in range(1, plan.samples + 1):
        yield {
            "latency_ns": switch.latency_ns(cost.payload_bytes),
            "sample": sample,
            **port_columns(ports),
            "latency_at": "switch",
            "note": "to the start of the last pass",
            "source": "measured",
        }


_MEASURE = {"throughput": _throughput, "latency": _latency}


def _rehearse(plan: Plan, switch: SwitchUnderTest, size: int) -> Iterator[Row]:
    """Take every step on a switch that has no real clock, and keep only the counts."""
    generator = switch.load_generator() or switch.sender()
    reading = switch.burst(generator, switch.frames(size), _REHEARSED_PACKETS)
    switch.latency_ns(size)
    yield {
        "switch": switch.spec.kind,
        "generator": generator.kind,
        "offered_packets": reading.offered.packets,
        "received_packets": reading.received.packets,
        "ciphertext": "checked" if plan.check else "not checked",
        "source": "emulated",
    }

"""Run a campaign: on hardware if the testbed has it, and through the port model if not."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

from netsm4.campaigns import carried, modelled
from netsm4.campaigns.ledger import Ledger, Row
from netsm4.campaigns.on_switch import Bar, run_on_switch
from netsm4.campaigns.paths import model_ports
from netsm4.campaigns.plan import Plan
from netsm4.errors import Netsm4Error
from netsm4.files import Paths, as_path
from netsm4.model.ports import Cost, Ports
from netsm4.programs import PROGRAMS, get_program, named_programs
from netsm4.programs.common.program import Program
from netsm4.programs.recorded import RECORDS
from netsm4.programs.timed import untimed, untimed_name
from netsm4.progress import progress_bar
from netsm4.records.reading import read_paths
from netsm4.targets import TARGETS, TOFINO1, get_target
from netsm4.testbed.description import Testbed

_RDMA_PROGRAMS = ("sm4-4x2", "sm4-ctr", "sm4-esp")  # for Fig. 8, unless others are asked for
_ROWS: dict[str, Callable[[Program, Cost, Sequence[Ports]], Iterator[Row]]] = {
    "throughput": modelled.throughput_rows,
    "latency": modelled.latency_rows,
    "rdma": modelled.rdma_rows,
}


def measure(
    plan: Plan, out: Paths, testbed: Testbed | None = None, progress: bool = True
) -> list[Path]:
    """Add what `out` still lacks of the plan, and list the campaign's CSVs.

    Only a switch of kind "tofino" gives `measured` rows. On any other, the hardware's steps are
    rehearsed, and the rates are modelled for that testbed's ports.
    """
    out = as_path(out)
    programs = _programs(plan, testbed)
    command = _command(plan, testbed)
    bar: Bar = progress_bar if progress else lambda label, total: nullcontext(lambda amount: None)

    def ledgers(kinds: list[str], **settings: Any) -> dict[str, Ledger]:
        return {kind: Ledger(out / f"{kind}.csv", command, settings) for kind in kinds}

    wanted = [kind for kind in _ROWS if plan.wants(kind)]
    real = {}
    if testbed is not None:
        spec = testbed.only(plan.switch)
        ports = [port.model_dump(include={"port", "role", "gbps"}) for port in spec.ports]
        lab = {"switch": spec.kind, "ports": ports, "ordered": testbed.ordered}
        how = {"generator": plan.generator, "checked": plan.check}
        if spec.kind != "tofino":
            real = ledgers(["rehearsal"] * (plan.campaign not in ("loops", "rdma")), **lab, **how)
        elif plan.campaign == "rdma":
            raise Netsm4Error(
                "RDMA is measured at the hosts; run perftest as docs/rdma.md says, then give its "
                "log to `netsm4 import`"
            )
        else:
            kinds = [kind for kind in wanted if kind != "rdma"]
            real, wanted = ledgers(kinds, **lab, **how, seconds=plan.seconds), []
    counted = ["loops", "carried"] if "rdma" in wanted and testbed is None else ["loops"]
    own = testbed.program if testbed else programs[0]
    models = ledgers(counted) | ledgers(
        wanted + ["mix"] * ("throughput" in wanted),
        model=[asdict(ports) for ports in _labs(plan, testbed, own)],
    )
    _model(plan, programs, testbed, models, bar)
    if testbed is not None and real:
        run_on_switch(plan, programs, testbed, real, out, bar)
    return [ledger.path for ledger in (models | real).values() if ledger.path.exists()]


def every_build() -> list[Program]:
    """List the programs on each chip that they are ported to.

    On Tofino 2 that takes in the paper's design with more rounds, if the compiler has fitted it.
    """
    built = read_paths([RECORDS / "resources.csv"])["resources"].to_dict("records")
    fitted = {(row["program"], row["target"]) for row in built if row["fits"]}
    return [
        get_program(name, target)
        for target in TARGETS.values()
        for name, program in named_programs().items()
        if target in program.targets
        and (name in PROGRAMS or (target != TOFINO1 and (name, target.name) in fitted))
    ]


def _programs(plan: Plan, testbed: Testbed | None) -> list[Program]:
    """Choose the plan's programs. A testbed's own keeps the build options that its file gives."""
    target, own = get_target(plan.target or TOFINO1.name), {}
    if testbed is not None:
        built = testbed.program_for(plan.switch)
        if plan.target and target != built.target:
            raise Netsm4Error(f"{testbed.path} names a {built.target.label}; leave out --target")
        target, own = built.target, {untimed_name(built.name): untimed(built)}
    names = [untimed_name(get_program(name, target).name) for name in plan.programs]
    programs = [own.get(name) or get_program(name, target) for name in dict.fromkeys(names or own)]
    programs = programs or [one for one in every_build() if one.target == target or not plan.target]
    for size in plan.payloads:
        if not any(size in plan.sizes(program) for program in programs):
            programs[0].check_message(size)
            raise Netsm4Error(f"a payload of {size} bytes has no rate; give --payload 1 or more")
    return programs


def _command(plan: Plan, testbed: Testbed | None) -> str:
    words = ["netsm4", "measure", plan.campaign]
    words += [word for name in plan.programs for word in ("--program", name)]
    words += [word for size in plan.payloads for word in ("--payload", str(size))]
    words += ["--target", plan.target] if plan.target else []
    if testbed is not None:
        words += ["--testbed", testbed.path.name, *["--no-check"] * (not plan.check)]
        for name in ("trials", "seconds", "samples", "switch", "generator"):
            if getattr(plan, name) != getattr(Plan, name):
                words += [f"--{name}", str(getattr(plan, name))]
    return shlex.join([*words, "--out", "DIR"])


def _labs(plan: Plan, testbed: Testbed | None, program: Program) -> Sequence[Ports]:
    """List the sets of ports to model a program on: the testbed's, or else the papers'."""
    if testbed is None:
        return modelled.PAPERS_PORTS
    name = testbed.only(plan.switch).name
    return [model_ports(testbed, name, program, external=plan.generator is not None)]


def _model(
    plan: Plan,
    programs: list[Program],
    testbed: Testbed | None,
    ledgers: dict[str, Ledger],
    bar: Bar,
) -> None:
    """Count each program's loops once, and derive every modelled row from loops.csv."""
    for program in programs:
        source = program.p4()
        for ledger in ledgers.values():
            ledger.admit(program, source)
    with bar("counting loops", len(programs)) as advance:
        for program in programs:
            costs = _costs(program, plan.sizes(program), ledgers["loops"])
            labs = _labs(plan, testbed, program)
            for kind in ledgers.keys() & _ROWS.keys():
                rows = list(_missing_rows(plan, kind, ledgers[kind], program, costs, labs))
                if rows:
                    ledgers[kind].add(rows)
            due = "mix" in ledgers and not ledgers["mix"].find(program)
            if due and (mixes := list(modelled.mix_rows(program, costs, labs))):
                ledgers["mix"].add(mixes)
            offered = program.name in carried.PROGRAMS and program.target == TOFINO1
            if offered and "carried" in ledgers and not ledgers["carried"].find(program):
                ledgers["carried"].add(carried.carried_rows(program))
            advance(1)


def _costs(program: Program, sizes: list[int], loops: Ledger) -> list[Cost]:
    if due := [size for size in sizes if not loops.find(program, payload_bytes=size)]:
        loops.add([modelled.loop_row(program, cost) for cost in modelled.count_loops(program, due)])
    try:
        return [Cost.of(loops.find(program, payload_bytes=size)[0]) for size in sizes]
    except (KeyError, TypeError, ValueError):
        raise Netsm4Error(f"{loops.path} has been edited; choose another --out") from None


def _in_fig_8(program: Program) -> bool:
    return program.name in _RDMA_PROGRAMS and program.target == TOFINO1


def _missing_rows(
    plan: Plan,
    kind: str,
    ledger: Ledger,
    program: Program,
    costs: list[Cost],
    labs: Sequence[Ports],
) -> Iterator[Row]:
    for cost in costs:
        if kind != "rdma":
            if not ledger.find(program, payload_bytes=cost.payload_bytes):
                yield from _ROWS[kind](program, cost, labs)
        elif (plan.programs or _in_fig_8(program)) and (
            message := modelled.rdma_message(program, cost)
        ):
            for through in (None, program):
                if not ledger.find(through, bytes=message, target=cost.target):
                    yield from modelled.rdma_rows(through, cost, labs)

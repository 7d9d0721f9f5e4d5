"""`netsm4 measure`: run a campaign, and write its raw CSVs."""

import json
from pathlib import Path
from typing import Annotated

import typer

from netsm4.cli.options import AsJson
from netsm4.errors import Netsm4Error


def command(
    campaign: Annotated[
        str, typer.Argument(help="What to measure: all, loops, throughput, latency or rdma.")
    ],
    out: Annotated[
        Path, typer.Option(help="The folder for the CSVs. Give the same one again to resume.")
    ],
    testbed: Annotated[
        Path | None,
        typer.Option(
            help="The TOML file that describes your lab. Without it, results are modelled."
        ),
    ] = None,
    program: Annotated[
        list[str] | None,
        typer.Option(
            help="A program to measure. It can be repeated. The default is the testbed's program "
            "or, without a testbed, every program."
        ),
    ] = None,
    payload: Annotated[
        list[str] | None,
        typer.Option(
            help="A payload size in bytes. It can be repeated. The default is the papers' sizes."
        ),
    ] = None,
    trials: Annotated[
        int,
        typer.Option(help="How many times to search for each size's highest rate, on hardware."),
    ] = 3,
    seconds: Annotated[
        float, typer.Option(help="How many seconds to send at each rate, up to 3.")
    ] = 1.0,
    samples: Annotated[
        int, typer.Option(help="How many latency samples to take in each trial.")
    ] = 20,
    check: Annotated[bool, typer.Option(help="Check the switch's ciphertext first.")] = True,
    switch: Annotated[
        str | None, typer.Option(help="The switch to measure, if the testbed has several.")
    ] = None,
    generator: Annotated[
        str | None,
        typer.Option(
            help="A command that sends traffic, in place of the chip's own generator. In it, "
            "{pcap}, {pps}, {packets}, {seconds} "
            "and {frame_bytes} are filled in."
        ),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(help="A command that restarts the switch. In it, {program} is filled in."),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(
            help="The chip: tofino1 or tofino2. The default is the testbed's chip. Without a "
            "testbed, it is tofino1 if you give --program, and otherwise both."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure throughput and latency on a Tofino or, without one, model them.

    The model starts from the passes that the software switch counts. The command only ever adds
    rows to the CSVs in --out. docs/hardware.md describes each step of a measurement.

    Example: netsm4 measure throughput --program sm4-4x2 --out results
    """
    from netsm4.campaigns.measure import measure
    from netsm4.campaigns.plan import Plan
    from netsm4.testbed.testbed_file import read_testbed

    if testbed is None and (switch or generator or start):
        raise Netsm4Error("--switch, --generator and --start act on a testbed; add --testbed FILE")
    sizes = _listed(payload)
    for size in sizes:
        if not (size.isdecimal() and len(size) < 6):
            raise Netsm4Error(
                f"--payload {size!r} is not a number of bytes; give a number such as 64"
            )
    plan = Plan(
        campaign=campaign.strip().lower(),
        programs=_listed(program),
        payloads=tuple(map(int, sizes)),
        trials=trials,
        seconds=seconds,
        samples=samples,
        check=check,
        switch=switch,
        generator=generator,
        start=start,
        target=target,
    )
    lab = None if testbed is None else read_testbed(testbed, measuring=True)
    paths = measure(plan, out, lab)
    source = "measured" if lab and lab.only(switch).kind == "tofino" else "modelled"
    source = "emulated" if plan.campaign == "loops" else source
    if as_json:
        print(json.dumps({"source": source, "files": [str(path) for path in paths]}))
    else:
        print(*paths, f"Source of the results: {source}. `netsm4 analyze` draws them.", sep="\n")


def _listed(options: list[str] | None) -> tuple[str, ...]:
    """List the words of an option, which may be repeated or may hold a list."""
    return tuple(word for option in options or () for word in option.replace(",", " ").split())

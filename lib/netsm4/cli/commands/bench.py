"""`netsm4 bench`: measure the software switch's speed on this machine."""

import json
import os
import sys
from itertools import chain
from typing import Annotated

import typer

from netsm4.cli.options import AsJson


def command(
    everything: Annotated[
        bool,
        typer.Option("--all", help="Also time run, emulate, pcap and, as root on Linux, live."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Time the software switch on single packets and bursts, and compare it with pysm4.

    The figures describe this machine, and say nothing of a Tofino.

    Example: netsm4 bench --all
    """
    from netsm4.testbed import bench

    rates = bench.bench()
    ratio = rates.switch_pps / rates.pysm4_pps
    jobs = bench.from_python()
    if everything:
        jobs = chain(jobs, bench.commands())
        if sys.platform == "linux" and os.geteuid() == 0:
            jobs = chain(jobs, bench.live())
        else:
            print("live is not timed, because it needs Linux and root", file=sys.stderr)
    if as_json:
        about = {"program": bench.PROGRAM, "payload_bytes": bench.PAYLOAD_BYTES}
        figures = {
            name: round(value, 1) for name, value in (vars(rates) | {"ratio": ratio}).items()
        }
        timings = [each._replace(value=round(each.value, 3))._asdict() for each in jobs]
        print(json.dumps({**about, **figures, "jobs": timings}))
        return
    print(f"{bench.PAYLOAD_BYTES} B payloads per second of processor time, on this machine:")
    print(f"{rates.switch_pps:9,.0f}  software switch running {bench.PROGRAM}")
    print(f"{rates.pysm4_pps:9,.0f}  pysm4")
    print(f"{ratio:9.1f}  times as many\n")
    for job, value, unit in jobs:
        print(f"{value:9,.{0 if value >= 100 else 2}f}  {unit:9}  {job}", flush=True)

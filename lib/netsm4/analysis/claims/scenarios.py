"""Rerun the model with other values of what is unconfirmed, or not stated in the papers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import pandas as pd

from netsm4.model.latency import latency_ns
from netsm4.model.ports import Cost, Ports, throughput
from netsm4.programs import SHIPPED
from netsm4.programs.open_choices import cost_range


@dataclass(frozen=True)
class Scenario:
    """One set of assumptions under which the model is run.

    `choices` puts each of a build's open choices at that end of its plausible range. `pipes_limit`
    keeps the unconfirmed cap of two pipes, each of which takes one pass in a clock tick.
    """

    choices: Literal["cheapest", "ours", "dearest"] = "ours"
    pipes_limit: bool = True

    def cost(self, program: str, counted: Cost) -> Cost:
        if self.choices == "ours" or program not in SHIPPED:
            return counted
        return cost_range(SHIPPED[program], counted)[self.choices == "dearest"]

    def scale(self, row: Mapping[Any, Any], column: str, counted: Cost) -> float:
        """Return what this scenario multiplies a modelled rate or latency by."""
        cost = self.cost(row["program"], counted)
        if column == "latency_us":
            return latency_ns(cost, row["port_gbps"]) / latency_ns(counted, row["port_gbps"])
        if column != "gbps":
            return 1
        loop_ports = {"front": 0, "internal": 0, row["port_kind"]: int(row["loop_ports"])}
        inputs = 1 if pd.isna(row["input_ports"]) else int(row["input_ports"])
        ports = Ports(loop_ports["front"], loop_ports["internal"], inputs, row["port_gbps"])
        varied = ports if self.pipes_limit else replace(ports, pipes=None)
        before = throughput(counted, ports).pps
        return throughput(cost, varied).pps / before if before else 1


NOMINAL = Scenario()
UNCAPPED = Scenario(pipes_limit=False)
WITH_OTHER_CHOICES = (Scenario("cheapest"), Scenario("dearest"))

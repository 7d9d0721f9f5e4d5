"""Check that a run on many loop ports repeats the paper's experiment on peak throughput."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from netsm4.analysis import citations
from netsm4.model.ports import SM4_SPLIT


def too_few_inputs(row: Mapping[Any, Any]) -> str:
    """Say so if the run's input ports limit its rate, and not the design."""
    if row["loop_ports"] == SM4_SPLIT.front and row["input_ports"] < SM4_SPLIT.inputs:
        return f"the run has {row['input_ports']:g} of the paper's {SM4_SPLIT.inputs} input ports"
    return ""


def warnings(rates: pd.DataFrame) -> list[str]:
    """Return a warning for each measured peak that tests no claim."""
    peaks = rates[(rates["source"] == "measured") & rates["saturated"].astype(bool)]
    return [
        f"{citations.first_line(row['origin'])}: {reason}, so it tests no claim"
        for row in peaks[peaks["payload_bytes"] == 64].to_dict("records")
        if (reason := too_few_inputs(row))
    ]

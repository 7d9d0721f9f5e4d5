"""What the SDE's tools said of our programs, with the rows whose P4 has since changed marked."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from netsm4.errors import Netsm4Error
from netsm4.files import DATA
from netsm4.programs import get_program
from netsm4.programs.common.render import p4_digest
from netsm4.records.reading import Records, read_paths


def is_stale(program: str, p4_sha256: str, keys: int | None = None) -> bool:
    """Whether the program, as it is or built for `keys` keys, no longer has that digest."""
    try:
        built = get_program(program)
    except Netsm4Error:
        return True
    return p4_digest((replace(built, keys=keys) if keys else built).p4()) != p4_sha256


def is_stale_row(row: Mapping[Any, Any]) -> bool:
    """The same of a recorded row, which says how many keys its build was sized for."""
    keys = row.get("built_for", row.get("keys"))
    return is_stale(row["program"], row["p4_sha256"], None if pd.isna(keys) else int(keys))


def read_recorded(folder: Path = DATA / "compiler") -> Records:
    """The kinds resources, stages, placement, keys and conformance, each with a column `stale`."""
    records = read_paths([folder])
    tables = {}
    for kind in ("resources", "keys", "conformance"):
        rows = records[kind]
        stale = [is_stale_row(row) for row in rows.to_dict("records")]
        tables[kind] = rows.assign(stale=pd.Series(stale, index=rows.index, dtype=bool))
    # These come from the same build as a program's row of resources.
    current = tables["resources"].query("not stale")["program"]
    for kind in ("stages", "placement"):
        tables[kind] = records[kind].assign(stale=~records[kind]["program"].isin(current))
    return Records(tables, records.skipped)

"""What the SDE's tools said of our programs, with the rows that no longer apply marked stale."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

import pandas as pd

from netsm4.bfrt.entries import Entry
from netsm4.errors import Netsm4Error
from netsm4.files import DATA
from netsm4.programs.builds import get_build
from netsm4.programs.common.program import Program
from netsm4.programs.common.render import p4_digest
from netsm4.programs.trial import trial_entries, trial_key
from netsm4.records.reading import Records
from netsm4.targets import TOFINO1

RECORDS = DATA / "compiler"


def entries_digest(entries: Iterable[Entry]) -> str:
    rows = [(entry.table, entry.key, entry.priority, entry.action, entry.data) for entry in entries]
    text = json.dumps(rows, check_circular=False, default=_fields)
    return hashlib.sha256(text.encode()).hexdigest()


def _fields(value: Any) -> dict[str, int]:
    """Turn a Ternary, Lpm, Range or Fresh into a dict."""
    return {name: getattr(value, name) for name in value.__slots__}


def trial_digest(program: Program) -> str:
    """Hash all the entries that `conform` loads."""
    return entries_digest(trial_entries(program))


def key_digest(program: Program) -> str:
    """Hash one key's entries, whose shape decides how many keys the driver accepts."""
    return entries_digest(program.key_entries(trial_key(program)))


def _source_digest(program: Program) -> str:
    return p4_digest(program.p4())


@lru_cache(maxsize=512)
def _current(digest: Callable[[Program], str], name: str, target: str, keys: int | None) -> str:
    """Compute that digest of a program as it is today, or give "" if there is no such program."""
    try:
        program = get_build(name, target)
        return digest(replace(program, keys=keys) if keys else program)
    except Netsm4Error:
        return ""


def what_changed(row: Mapping[Any, Any], *, entries: bool = True) -> str:
    """Say why a row of resources.csv, keys.csv or model.csv is stale, or give "" if it is not."""
    keys = row.get("built_for", row.get("keys"))
    build = row["program"], row.get("target") or TOFINO1.name, None if pd.isna(keys) else int(keys)
    source = _current(_source_digest, *build)
    if not source:
        return "there is no such program for that chip"
    if source != row["p4_sha256"]:
        return "its P4 has changed since"
    digest = trial_digest if "control_path" in row else key_digest
    recorded = row.get("entries_sha256") if entries else None
    if recorded and _current(digest, *build) != recorded:
        return "its entries have changed since"
    return ""


def is_stale_row(row: Mapping[Any, Any]) -> bool:
    """Tell a report whether a row is stale. Only `verify` checks a model run's entries too."""
    return bool(what_changed(row, entries="control_path" not in row))


def with_stale_marked(records: Records) -> Records:
    """Add a column `stale`. This generates every program that has a row, so pass few rows."""
    tables = {}
    for kind in ("resources", "keys", "conformance"):
        rows = records[kind]
        stale = [is_stale_row(row) for row in rows.to_dict("records")]
        tables[kind] = rows.assign(stale=pd.Series(stale, index=rows.index, dtype=bool))
    # These come from the same build as a program's row of resources.
    current = builds_of(tables["resources"].query("not stale"))
    for kind in ("stages", "placement", "parser"):
        tables[kind] = records[kind].assign(stale=~builds_of(records[kind]).isin(current))
    return Records(tables, records.skipped)


def builds_of(rows: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(rows[["program", "target"]])

"""The CSVs of data/compiler/, and the rows that each log gives them."""

from dataclasses import asdict, dataclass
from typing import Any

from netsm4.sde.logs import Log, log_digest
from netsm4.sde.resources import loop_parser_states, read_resources

Row = dict[str, Any]

_COMPILE = "netsm4 compile PROGRAM --out build --record data/compiler"
_CONFORM = "netsm4 conform PROGRAM --out build --record data/compiler"
_CAPACITY = "netsm4 capacity PROGRAM --keys N --out build --record data/compiler"
_PHV = "phv_bits phv_container_bits phv_containers_normal phv_bits_normal"


@dataclass(frozen=True)
class RecordFile:
    command: str
    results: str  # its columns of release 1.0, between `program` and `source`
    added: str = ""  # those that a file of that release lacks, but for `target`
    run: tuple[str, ...] = ()  # with `program` and `target`, these name one run's rows

    @property
    def columns(self) -> list[str]:
        return ["program", "target", *self.results.split(), *self.added.split(), "source"]

    @property
    def old_columns(self) -> list[str]:
        return ["program", *self.results.split(), "source"]

    def run_of(self, row: Row) -> tuple[str, ...]:
        return tuple(str(row[name]) for name in ("program", "target", *self.run))


FILES = {
    "resources.csv": RecordFile(
        _COMPILE,
        "sram tcam vliw phv hash_units stages computing_stages keys fits reason compiler p4_sha256",
        f"{_PHV} log_sha256",
    ),
    "stages.csv": RecordFile(_COMPILE, "stage tables srams tcams vliw hash_units"),
    "placement.csv": RecordFile(_COMPILE, "gress stage table match"),
    "parser.csv": RecordFile(_COMPILE, "loop_parser_states"),
    "keys.csv": RecordFile(
        _CAPACITY,
        "keys built_for compiled accepted limit compiler p4_sha256",
        "entries_sha256 log_sha256",
        run=("built_for",),
    ),
    "model.csv": RecordFile(
        _CONFORM,
        "control_path packets mismatches outcome model p4_sha256",
        "entries_sha256 log_sha256",
        run=("control_path",),
    ),
}


def _named(log: Log) -> Row:
    run = log["about"]
    return {"program": run["program"], "target": run["target"], "source": "compiler"}


def _made_by(log: Log, *names: str) -> Row:
    return {name: log["about"][name] for name in names} | {"log_sha256": log_digest(log)}


def compile_rows(log: Log) -> dict[str, list[Row]]:
    """Derive a build's rows. One that does not fit has a reason, and no stages or placement."""
    named, resources = _named(log), read_resources(log)
    found = resources.summary() if resources else {}
    verdict = {"fits": bool(resources), "reason": "" if resources else log["errors"][0]}
    stages, placement = (resources.stages, resources.placement) if resources else ([], [])
    rows = {
        "resources.csv": [named | found | verdict | _made_by(log, "keys", "compiler", "p4_sha256")],
        "stages.csv": [named | asdict(stage) for stage in stages],
        "placement.csv": [named | asdict(placed) for placed in placement],
    }
    if states := loop_parser_states(log):
        rows["parser.csv"] = [named | {"loop_parser_states": states}]
    return rows


def keys_rows(log: Log) -> dict[str, list[Row]]:
    """Derive the row of a capacity run. If no key was written, `keys` is the number tried."""
    built_for, driver = log["about"]["keys"], log.get("driver", {})
    written, full = driver.get("keys_written", 0), driver.get("full_table")
    found = {
        "keys": written or built_for,
        "built_for": built_for,
        "compiled": "errors" not in log,
        "accepted": written > 0,
        "limit": log.get("errors", [f"the driver found no room in {full}" if full else ""])[0],
    }
    made_by = _made_by(log, "compiler", "p4_sha256", "entries_sha256")
    return {"keys.csv": [_named(log) | found | made_by]}


def model_rows(log: Log, mismatches: list[str]) -> dict[str, list[Row]]:
    found = {
        "packets": len(log["sent"]),
        "mismatches": len(mismatches),
        "outcome": "fail" if mismatches else "pass",
    }
    made_by = _made_by(log, "control_path", "model", "p4_sha256", "entries_sha256")
    return {"model.csv": [_named(log) | found | made_by]}

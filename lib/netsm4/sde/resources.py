"""Work out what a build uses of the chip from the compiler's logs."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from netsm4.sde.logs import Log
from netsm4.targets import PER_STAGE, TOFINO1, Target, get_target

STAGES = TOFINO1.stages
_ESP_STATE = "take_row0"  # No other framing's parser has it.


@dataclass(frozen=True)
class Stage:
    stage: int
    tables: int
    srams: int
    tcams: int
    vliw: int
    hash_units: int


@dataclass(frozen=True, order=True)
class Placed:
    """One table in one stage. A large table is placed in several."""

    gress: str
    stage: int
    table: str
    match: str


@dataclass(frozen=True)
class Container:
    """A PHV container that holds at least one field."""

    bits: int
    used_bits: int  # a bit that several fields share counts once
    tagalong: bool


@dataclass(frozen=True)
class Resources:
    target: Target
    stages: list[Stage]
    placement: list[Placed]
    containers: list[Container]

    def summary(self) -> dict[str, float | int]:
        """Give the columns of the paper's Table II: shares of a pipe, and counts of stages."""

        def percent(unit: str) -> float:
            used = sum(getattr(stage, unit) for stage in self.stages)
            return _percent(used, self.target.stages * PER_STAGE[unit])

        def computing(gress: str) -> int:
            """Count the stages of one gress that hold a round, as the paper does."""
            tables = [p for p in self.placement if p.gress == gress]
            return len({p.stage for p in tables if "round" in p.table.lower()})

        return {
            "sram": percent("srams"),
            "tcam": percent("tcams"),
            "vliw": percent("vliw"),
            "hash_units": percent("hash_units"),
            "stages": max((stage.stage + 1 for stage in self.stages if stage.tables), default=0),
            "computing_stages": max(computing("ingress"), computing("egress")),
        } | self._phv()

    def _phv(self) -> dict[str, float]:
        reachable = list(self.target.containers.items())
        every = reachable + list(self.target.tagalong_containers.items())
        used, normal = self.containers, [one for one in self.containers if not one.tagalong]
        bits = sum(width * n for width, n in every)
        return {
            "phv": _percent(len(used), sum(n for _, n in every)),
            "phv_bits": _percent(sum(one.used_bits for one in used), bits),
            "phv_container_bits": _percent(sum(one.bits for one in used), bits),
            "phv_containers_normal": _percent(len(normal), sum(n for _, n in reachable)),
            "phv_bits_normal": _percent(
                sum(one.used_bits for one in normal), sum(width * n for width, n in reachable)
            ),
        }


def _percent(used: int, total: int) -> float:
    return round(100 * used / total, 2)


def _stage(used: dict[str, Any]) -> Stage:
    return Stage(
        stage=used["stage_number"],
        tables=len(used["logical_tables"]["ids"]),
        srams=len(used["rams"]["srams"]),
        tcams=len(used["tcams"]["tcams"]),
        vliw=len(used["vliw"]["instructions"]),
        hash_units=len(used["hash_distribution_units"]["units"]),
    )


def _placement(tables: list[dict[str, Any]]) -> list[Placed]:
    placed = {
        Placed(table["direction"], part["stage_number"], table["name"], match["match_type"])
        for table in tables
        if table["table_type"] == "match"
        for match in [table["match_attributes"]]
        for part in match.get("stage_tables", ())
        if part["stage_number"] >= 0  # Port metadata is looked up before the first stage.
    }
    return sorted(placed, key=lambda p: (p.gress != "ingress", p))


def _container(logged: dict[str, Any]) -> Container:
    spans = [piece["slice_info"] for piece in logged["slices"]]
    held = {bit for span in spans for bit in range(span["lsb"], span["msb"] + 1)}
    return Container(logged["bit_width"], len(held), logged["container_type"] == "tagalong")


def loop_parser_states(log: Log) -> int | None:
    """Count the compiled states that ingress's parser takes for ESP's working frame of 60 B.

    The compiler splits and merges the P4's states, but keeps the order of their cases. That frame
    takes the first case until it is in `from_loop`, and the default from there on.
    """
    cases = defaultdict(list)
    parsers = log.get("resources.json", {}).get("resources", {}).get("parser", {})
    for parser in parsers.get("parsers", ()):
        for row in parser["states"] if parser["gress"] == "ingress" else ():
            cases[row["previous_state_name"]].append(row["next_state_name"])
    if _ESP_STATE not in cases:
        return None
    path = [next(iter(cases))]
    while path[-1] in cases and len(path) <= len(cases):
        in_loop = any(state.startswith("from_loop") for state in path)
        path.append(cases[path[-1]][-1 if in_loop else 0])
    return len(path) - 1


def read_resources(log: Log) -> Resources | None:
    """Read the resources from a `compile_log`. A build that does not fit has none."""
    if "errors" in log:
        return None
    stages = log["resources.json"]["resources"]["mau"]["mau_stages"]
    containers = {one["phv_number"]: one for one in log["phv.json"]["containers"] if one["slices"]}
    return Resources(
        target=get_target(log["about"]["target"]),
        stages=sorted(map(_stage, stages), key=lambda stage: stage.stage),
        placement=_placement(log["context.json"]["tables"]),
        containers=list(map(_container, containers.values())),
    )

"""The chips that a program can be built for, and the numbers that tell them apart."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from netsm4.errors import Netsm4Error

PIPES = 4  # of the largest part of either chip
PORTS_PER_PIPE = 128  # numbers, of which the first 72 are ports
PER_STAGE = {"tables": 16, "srams": 80, "tcams": 24, "vliw": 32, "hash_units": 6}


@dataclass(frozen=True)
class Target:
    """One chip. Only the compiler says what fits into it."""

    name: str  # as `--target` and testbed files spell it
    label: str  # as the report prints it
    architecture: str  # the compiler's --arch, and the P4 file that a program includes
    compiler_target: str  # the compiler's --target
    stages: int
    first_port: int  # the lowest port of the front panel
    internal_port: int  # the port of pipe 0 that recirculates with no cable or setting
    internal_ports: range  # the numbers within a pipe that lie off the front panel with it
    egress_parser_bytes: int | None  # how deep the compiler lets egress parse, if it sets a limit
    # How many PHV containers there are of each width. The stages cannot reach a tagalong one.
    containers: Mapping[int, int] = field(compare=False, repr=False)
    tagalong_containers: Mapping[int, int] = field(compare=False, repr=False)

    @property
    def compiler_flags(self) -> list[str]:
        return ["--target", self.compiler_target, "--arch", self.architecture]

    def pipes_of(self, pipeline: int, pipelines: int) -> list[int]:
        """List the pipes that run one argument of P4's `Switch`, as the compiler assigns them."""
        if pipelines == 2 and self.name == "tofino2":
            return [2 * pipeline, 2 * pipeline + 1]
        return list(range(pipeline, PIPES, pipelines))


# The numbers are those of the open compiler's `specs/` and of the driver's port map.
TOFINO1 = Target(
    "tofino1",
    "Tofino 1",
    architecture="tna",
    compiler_target="tofino",
    stages=12,
    first_port=0,
    internal_port=68,
    internal_ports=range(68, 72),
    egress_parser_bytes=160,
    containers={8: 64, 16: 96, 32: 64},
    tagalong_containers={8: 32, 16: 48, 32: 32},
)
TOFINO2 = Target(
    "tofino2",
    "Tofino 2",
    architecture="t2na",
    compiler_target="tofino2",
    stages=20,
    first_port=8,
    internal_port=6,
    internal_ports=range(8),
    egress_parser_bytes=None,
    containers={8: 80, 16: 120, 32: 80},
    tagalong_containers={},
)
TARGETS = {target.name: target for target in (TOFINO1, TOFINO2)}
# The digit of a rate or a count, as in "Tofino 6.4T" or "Tofino 2 pipes", does not name the chip.
_GENERATION = r"[\s_™®-]*(\d|ii\b)(?![\dx×]|\.[1-9]|\W?pipe|\W?port)"
_IN_WORDS = re.compile(rf"(?<![a-z])(?:(?:tofino|tf)(?:{_GENERATION}|(?![a-z]))|t(2?)na\b)")


def tofino_in(text: str) -> str | None:
    """Return the target's name for the Tofino that a text names, even if we lack that target."""
    found = ["".join(groups).replace("ii", "2") for groups in _IN_WORDS.findall(text.lower())]
    return f"tofino{max(found) or 1}" if found else None


def get_target(name: str) -> Target:
    """Find a chip by its name, in any letter case and with any spacing."""
    wanted = "".join(filter(str.isalnum, name.lower()))
    if target := TARGETS.get("tofino1" if wanted == "tofino" else wanted):
        return target
    raise Netsm4Error(f"there is no target {name!r}; choose from {', '.join(TARGETS)}")

"""Find the programs by name: ours, and those that other packages plug in."""

from dataclasses import replace
from functools import cache

from netsm4.errors import Netsm4Error
from netsm4.programs import aes, as_published, chacha, plugins, sipid, sm4
from netsm4.programs.common.program import Program
from netsm4.programs.timed import untimed_name
from netsm4.targets import TOFINO1, Target, get_target

_FAMILIES = (sm4, aes, chacha, sipid, as_published)
_OURS = {program.name: program for family in _FAMILIES for program in family.PROGRAMS}
_EXPERIMENTS = {program.name: program for program in sm4.EXPERIMENTS}
SHIPPED = _OURS | _EXPERIMENTS

# PROGRAMS has our programs and the plug-ins. It is made on first use, since a plug-in imports it.
PROGRAMS: dict[str, Program]


@cache
def _programs() -> dict[str, Program]:
    return _OURS | plugins.installed(SHIPPED)


def __getattr__(name: str) -> dict[str, Program]:
    if name != "PROGRAMS":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _programs()


def named_programs() -> dict[str, Program]:
    """Return PROGRAMS together with the experiments, which run only when they are named."""
    return _programs() | _EXPERIMENTS


def get_program(name: str, target: str | Target = TOFINO1) -> Program:
    """Find the program of that name. The suffix `-timed` gives the build for hardware campaigns."""
    wanted = name.strip().lower()
    plain = untimed_name(wanted)
    program = SHIPPED.get(plain) or _programs().get(plain)
    if program is None:
        raise Netsm4Error(f"there is no program {name!r}; choose from {', '.join(_programs())}")
    chip = get_target(target) if isinstance(target, str) else target
    if chip not in program.targets:
        ported = [other.name for other in named_programs().values() if chip in other.targets]
        raise Netsm4Error(
            f"{plain} is not ported to {chip.label}; the programs for that chip are "
            f"{', '.join(ported)}"
        )
    return replace(program, name=wanted, timed=wanted != plain, target=chip)

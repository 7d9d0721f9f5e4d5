"""Other people's programs, which arrive through the entry-point group `netsm4.programs`."""

import re
import sys
import traceback
from collections.abc import Collection
from importlib.metadata import entry_points

from netsm4.errors import Netsm4Error
from netsm4.programs.common.entries import loading_entries
from netsm4.programs.common.program import Program
from netsm4.programs.timed import is_timed

GROUP = "netsm4.programs"
# A program's name also names files, a Python package and a P4 program.
_NAME = re.compile(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*")
_LONGEST_NAME = 32


def check_name(name: str, taken: Collection[str]) -> None:
    if len(name) > _LONGEST_NAME or not _NAME.fullmatch(name) or is_timed(name):
        raise Netsm4Error(
            f"{name!r} cannot name a program; use up to {_LONGEST_NAME} of a-z, 0-9 and single "
            "hyphens, begin with a letter, and do not end with -timed"
        )
    if name in taken:
        raise Netsm4Error(f"there is a program {name} already; choose another name")


def installed(taken: Collection[str]) -> dict[str, Program]:
    """Load the Program, or list of them, of each entry point. Report and skip one that fails."""
    found: dict[str, Program] = {}
    for point in sorted(entry_points(group=GROUP), key=lambda point: (point.name, point.value)):
        try:
            offered = point.load()
            accepted: dict[str, Program] = {}
            for program in offered if isinstance(offered, list | tuple) else [offered]:
                _check(program, {*taken, *found, *accepted})
                accepted[program.name] = program
            found |= accepted
        except (Exception, SystemExit) as error:
            why = " ".join(_explained(error, point.module).split())
            print(
                f"netsm4: skipped the plug-in {point.name} ({point.value}): {why}", file=sys.stderr
            )
    return found


def _explained(error: BaseException, module: str) -> str:
    """Describe an error, with the last line of the plug-in's own code that it came through."""
    if isinstance(error, Netsm4Error):
        return str(error)
    package = module.partition(".")[0]
    own = [
        f"{frame.f_code.co_filename}:{line}: "
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] == package
    ]
    return f"{''.join(own[-1:])}{type(error).__name__}: {error}"


def _check(program: object, taken: Collection[str]) -> None:
    """Find a program's faults now, so that they do not interrupt a run of all programs."""
    if not isinstance(program, Program):
        raise Netsm4Error(f"its entry point gives {type(program).__name__}, not a Program")
    check_name(program.name, taken)
    program.p4()
    loading_entries(program, bytes(range(program.key_bytes)))

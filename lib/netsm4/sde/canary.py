"""A minimal program whose assembly shows whether the compiler has the parser fault."""

import re
from pathlib import Path

NAME = "netsm4-canary"
_CASES = ("0x88b5", "0x88b6", "0x88b7")


def source() -> str:
    return Path(__file__).with_name("canary.p4").read_text(encoding="utf-8")


def lost_cases(assembly: str) -> list[str]:
    """List the values of the canary's `select` for which the assembly has no transition."""
    return [case for case in _CASES if not re.search(rf"^\s+{case}:", assembly, re.MULTILINE)]

"""Turn a program into an include file, so that it runs in one pipe of the user's own switch."""

import re
from collections.abc import Iterable
from dataclasses import replace

from netsm4.bfrt.entries import Entry
from netsm4.errors import Netsm4Error
from netsm4.programs.common.program import Program

PIPELINE = "netsm4"
PREFIX = f"{PIPELINE}_"
FILE = f"{PIPELINE}.p4"

_DECLARATION = re.compile(
    r"^(?:header|struct|parser|control|action|#define|const \S+|typedef \S+|enum(?: bit<\d+>)?)"
    r" +(\w+)",
    re.MULTILINE,
)
# Comments match too, so that the words in them are passed over. So is a member after a dot.
_NAME = re.compile(r"//[^\n]*|/\*.*?\*/|\.?\w+", re.DOTALL)
_PHV_PRAGMA = re.compile(r'(@pa_\w+\()(?="(?:in|e)gress")')
_PACKAGE = " pipe;\n\nSwitch(pipe) main;\n"
_INSTRUCTION = f""" {PIPELINE};

// Include this file in your own program, and end that program with this line:
//     Switch(your_pipeline, {PIPELINE}) main;
"""


def check_library(program: Program) -> None:
    """Refuse a program that has no policy, since any packet could reach it."""
    if not program.framing.protects_tunnel:
        raise Netsm4Error(
            f"{program.name} has no policy, so it cannot be part of another switch; "
            "choose a hardened program, such as sm4-ctr or sm4-esp"
        )


def library_p4(source: str) -> str:
    """Prefix the top-level names of a program's text, and leave its `Switch` to the user."""
    if not source.endswith(_PACKAGE):
        raise Netsm4Error("a library's template must end with the line `Switch(pipe) main;`")
    declared = set(_DECLARATION.findall(source))
    text = _NAME.sub(lambda name: PREFIX + name[0] if name[0] in declared else name[0], source)
    # A pragma that names no pipeline would also bind the user's fields of the same name.
    text = _PHV_PRAGMA.sub(rf'\1"{PIPELINE}", ', text)
    return text.removesuffix(_PACKAGE) + _INSTRUCTION


def library_entries(entries: Iterable[Entry]) -> list[Entry]:
    """Give a program's entries the names that its tables and actions have in the library."""
    return [
        replace(
            entry,
            table=f"{PIPELINE}.{_prefixed(entry.table)}",
            action=entry.action and _prefixed(entry.action),
            data={_prefixed(name): value for name, value in entry.data.items()},
        )
        for entry in entries
    ]


def _prefixed(name: str) -> str:
    """Prefix a path that begins with a control. `NoAction` and parameters' names have no dot."""
    return PREFIX + name if "." in name else name

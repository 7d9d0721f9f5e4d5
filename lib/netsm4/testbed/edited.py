"""Tell which program an edited .p4 file came from, and so which entries it needs."""

import re

from netsm4.errors import Netsm4Error
from netsm4.files import as_path, read_text
from netsm4.programs import get_program
from netsm4.programs.common.program import Program
from netsm4.targets import TOFINO1, TOFINO2, get_target


def program_and_source(argument: str, target: str | None = None) -> tuple[Program, str | None]:
    """Return the program that a name or a .p4 file stands for, and the text if it is a file.

    With no target, a file is for the chip whose architecture it includes.
    """
    path = as_path(argument)
    if path.suffix.lower() != ".p4":
        return get_program(argument, target or TOFINO1), None
    source = read_text(path)
    found = re.search(r"^[ \t]*// *Program: *(\S+)", source, re.MULTILINE | re.IGNORECASE)
    if not found:
        raise Netsm4Error(
            f"{path} does not say which program it came from; start it with a line such as "
            "`// Program: sm4-4x2`, or run it with `netsm4 emulate`"
        )
    includes_t2na = re.search(r"^[ \t]*# *include *<t2na\.p4>", source, re.MULTILINE)
    chip = TOFINO2 if includes_t2na else TOFINO1
    if target and get_target(target) != chip:
        raise Netsm4Error(f"{path} is written for {chip.label}; leave out --target")
    try:
        return get_program(found[1], chip), source
    except Netsm4Error as error:
        raise Netsm4Error(f"{path}: {error}") from None

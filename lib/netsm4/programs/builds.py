"""Name and find the builds that hold a cipher beside a router or the reference switch."""

from dataclasses import replace

from netsm4.programs import get_program, named_programs
from netsm4.programs.common.program import Program
from netsm4.programs.own import with_reference_switch
from netsm4.programs.router import beside_router
from netsm4.targets import TOFINO1, Target

WITH_SWITCH = "-tor"  # the reference top-of-rack switch is in the cipher's pipe
WITH_ROUTER = "-router"  # the example router is in the other pipe
_BUILDS = {WITH_SWITCH: with_reference_switch, WITH_ROUTER: beside_router}


def cipher_name(name: str) -> str:
    """Give the name of a build's program, such as sm4-ctr for sm4-ctr-tor and for sm4-ctr."""
    plain, dash, suffix = name.rpartition("-")
    return plain if dash + suffix in _BUILDS and name not in named_programs() else name


def get_build(name: str, target: str | Target = TOFINO1) -> Program:
    """Find a program as `get_program` does, also by a name that ends in -tor or -router."""
    name = name.strip().lower()
    plain = cipher_name(name)
    program = get_program(plain, target)
    if plain == name:
        return program
    return replace(_BUILDS[name.removeprefix(plain)](program), name=name)

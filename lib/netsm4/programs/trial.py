"""The key and the entries with which a program is tried on Intel's model."""

from netsm4.bfrt.entries import Entry
from netsm4.programs.common.cases import trial_site
from netsm4.programs.common.framing import Framing
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key, Site
from netsm4.programs.library import library_entries
from netsm4.programs.own import bridging_entries
from netsm4.programs.router import BesideRouter, Wiring


def trial_key(program: Program) -> Key:
    return Key(bytes(range(1, program.key_bytes + 1)))


def site_of_trial(program: Program) -> Site:
    """Give the ports, routes and policies with which the cipher is tried."""
    if isinstance(program, BesideRouter):
        return Wiring.on_model(program.target).site()
    return trial_site(program.target)


def neighbour_entries(program: Program) -> list[Entry]:
    """Make the entries of the router or the reference switch, if the build has one."""
    if isinstance(program, BesideRouter):
        return Wiring.on_model(program.target).routes()
    return bridging_entries(program, port=program.target.first_port + 3) if program.own else []


def _named(program: Program, entries: list[Entry]) -> list[Entry]:
    return library_entries(entries) if isinstance(program, BesideRouter) else entries


def fixed_nonce_entries(program: Program) -> list[Entry]:
    """Fix the nonce, where the program takes one: only then can two switches agree."""
    if type(program.framing).nonce_entries is Framing.nonce_entries:
        return []
    return _named(program, program.nonce_entries(bytes(range(0x40, 0x40 + program.nonce_bytes))))


def trial_entries(program: Program) -> list[Entry]:
    """List all that a switch holds during the trial."""
    cipher = _named(program, program.entries(site_of_trial(program), [trial_key(program)]))
    return neighbour_entries(program) + cipher + fixed_nonce_entries(program)

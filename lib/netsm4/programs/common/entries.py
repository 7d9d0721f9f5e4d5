"""A program's entries as one plain list, for reading them or putting them into a switch."""

from collections.abc import Iterable

from netsm4.bfrt.entries import Entry, expanded
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key, Site, default_site


def all_entries(program: Program, site: Site, keys: Iterable[Key]) -> list[Entry]:
    """List every entry that a switch at this site needs for these keys.

    The list has 1.6 million entries for sm4-wide. `program.entries` holds them in compact blocks.
    """
    return expanded(program.entries(site, keys))


def loading_entries(program: Program, secret: bytes) -> list[Entry]:
    """List every entry that a switch with the default ports needs for one key."""
    return all_entries(program, default_site(program.target), [Key(secret)])

"""Start a software switch from files: a P4 program, and its entries."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from netsm4.bfrt.entries import Entry
from netsm4.bfrt.entries_file import read_entries
from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error
from netsm4.files import read_text


def load_program(
    path: Path, target: str | None, include: Iterable[Path] | None, macros: Iterable[str] | None
) -> Switch:
    """Start a switch on a .p4 file. Each macro is NAME=VALUE, or NAME for the value 1."""
    define = dict((each if "=" in each else f"{each}=1").split("=", 1) for each in macros or ())
    folders = list(include or ())
    return Switch(read_text(path), path.stem, path, target=target, include=folders, define=define)


def load_entries(
    switch: Switch, path: Path, convert: Callable[[Sequence[Entry]], Sequence[Entry]] = list
) -> None:
    """Load a file's entries, after `convert`. A message names an entry by its place."""
    file, place = read_entries(path), ""
    try:
        for port in file.loop_ports:
            switch.set_loopback(port, True)
        for number, entry in enumerate(convert(file.entries), 1):
            place = f"entry {number}: "
            switch.put([entry])
    except Netsm4Error as error:
        raise Netsm4Error(f"{path}: {place}{error}") from None

"""Load an entries file into a software switch, over BF Runtime."""

from pathlib import Path

from netsm4.bfrt.client import Client, WriteError
from netsm4.bfrt.entries_file import read_entries
from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error


def load_entries(switch: Switch, client: Client, path: Path) -> None:
    """`client` is connected to `switch`. A message names the entry by its place in the file."""
    file = read_entries(path)
    entries = []
    for number, entry in enumerate(file.entries, 1):
        try:
            entries.append(client.schema.table(entry.table).normal(entry))
        except Netsm4Error as error:
            raise Netsm4Error(f"{path}: entry {number}: {error}") from None
    try:
        for port in file.loop_ports:
            switch.set_loopback(port, True)
        client.put(entries)
    except Netsm4Error as error:
        if isinstance(error, WriteError) and error.failures:
            failure = error.failures[0]
            number = entries.index(failure.entry) + 1
            raise Netsm4Error(f"{path}: entry {number}: {failure.message}") from None
        raise Netsm4Error(f"{path}: {error}") from None

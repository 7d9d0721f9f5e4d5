"""All that one switch remembers between packets. A deep copy of it starts another switch."""

from netsm4.emulator import variables
from netsm4.emulator.chips import Chip
from netsm4.emulator.state.arrays import Array, Configured
from netsm4.emulator.state.images import DIRECTORY_BYTES
from netsm4.emulator.state.records import Records
from netsm4.emulator.state.replication import Replication
from netsm4.emulator.state.tables import Table
from netsm4.emulator.wasm.memory import Memory

Store = Table | Array | Records
_SPARE_BYTES = 1 << 22  # that outdated images may take, beyond as many as the live ones took


class State:
    def __init__(self, chip: Chip) -> None:
        self.memory = Memory()
        self.memory.allocate(variables.END)
        self.replication = Replication(chip)
        self.stores: dict[str, Store] = {**self.replication.tables}  # by the controller's name
        self.configured: list[Configured] = []  # meters and filters, direct ones included
        self.stale: dict[Table, None] = {}  # the tables that changed since they were placed
        self._images: dict[bytes, int] = {}  # Tables with equal entries share one address.
        self._start = self._limit = 0  # of the images, which follow all else in the memory
        for port in chip.recirculation_ports:
            self.memory.bytes[variables.LOOPS + port] = 1

    def place_tables(self) -> None:
        """Write the image of each table that has changed, so that packets see its entries."""
        if not self.stale:
            return
        memory, afresh = self.memory, self.memory.top > self._limit
        if afresh:
            memory.top = self._start = self._start or memory.top
            self._images.clear()
            for store in self.stores.values():
                if isinstance(store, Table):
                    store.changed()
        for table in self.stale:
            image = table.image()
            if image.data not in self._images:
                self._images[image.data] = memory.allocate(len(image.data))
                memory.write(self._images[image.data], image.data)
            directory = image.directory(self._images[image.data])
            for pipe in table.pipes:
                memory.write(table.address + pipe * DIRECTORY_BYTES, directory)
        self.stale.clear()
        if afresh:
            self._limit = 2 * memory.top - self._start + _SPARE_BYTES

"""The memories that compiled code and Python share."""

import ctypes
from functools import cache
from typing import Any

import wasmtime

from netsm4.emulator.wasm.code import Cell
from netsm4.errors import Netsm4Error

PAGE = 1 << 16
MAX_BYTES = 1 << 31  # in one memory
_RESERVED = 1 << 32  # addresses, which cost nothing until a memory grows into them
_BLANK_PAGE = bytes(PAGE)


@cache
def engine() -> wasmtime.Engine:
    """Return the compiler. Its memories never move, so that Python can keep a view of each."""
    config = wasmtime.Config()
    config.memory_reservation = _RESERVED
    config.memory_may_move = False
    config.parallel_compilation = False  # Its threads would be missing in a forked process.
    return wasmtime.Engine(config)


class Memory:
    """One memory of WebAssembly. A page takes room only once it has been written.

    `bytes` may be used up to the size that Python or the code has grown the memory to.
    """

    def __init__(self, store: wasmtime.Store | None = None) -> None:
        self.store = store or wasmtime.Store(engine())
        limits = wasmtime.Limits(1, MAX_BYTES // PAGE)
        try:
            self.handle = wasmtime.Memory(self.store, wasmtime.MemoryType(limits))
        except wasmtime.WasmtimeError:
            raise Netsm4Error(
                "the software switch cannot reserve its addresses, which take no real memory; "
                "lift `ulimit -v`, or keep fewer switches at a time"
            ) from None
        start = ctypes.addressof(self.handle.data_ptr(self.store).contents)
        whole: Any = (ctypes.c_ubyte * MAX_BYTES).from_address(start)
        whole.owner = self.store  # so that no view outlives the memory
        self.bytes = memoryview(whole).cast("B")
        self._words = self.bytes.cast("Q")
        self._size = PAGE
        self.top = 0  # the end of all that has been allocated

    def __getitem__(self, cell: Cell) -> int:
        return self._words[cell.address >> 3]

    def __setitem__(self, cell: Cell, value: int) -> None:
        self._words[cell.address >> 3] = value

    def __deepcopy__(self, memo: dict[int, Any]) -> "Memory":
        twin = Memory()
        twin.allocate(self.top)
        for part in self._written(0, self.top):
            twin.bytes[part] = self.bytes[part]
        return twin

    def allocate(self, size: int) -> int:
        """Set bytes aside, and return their address, which is a multiple of eight."""
        address, top = self.top, self.top + size + -size % 8
        self._reach(top + 8)  # Code reads whole words, also where it wants only one byte.
        self.top = top
        return address

    def write(self, address: int, data: bytes) -> None:
        self._reach(address + len(data))
        self.bytes[address : address + len(data)] = data

    def number(self, address: int, size: int) -> int:
        return int.from_bytes(self.bytes[address : address + size], "little")

    def zero(self, address: int, size: int) -> None:
        for part in self._written(address, address + size):
            self.bytes[part] = bytes(part.stop - part.start)

    def _written(self, start: int, stop: int) -> list[slice]:
        parts = (slice(at, min(at + PAGE, stop)) for at in range(start, stop, PAGE))
        return [part for part in parts if not _BLANK_PAGE.startswith(self.bytes[part])]

    def _reach(self, size: int) -> None:
        if size > MAX_BYTES:
            raise Netsm4Error(
                f"the software switch holds at most {MAX_BYTES >> 30} GB of tables and registers, "
                "and as much of packets in flight; make them smaller"
            )
        if size > self._size:
            pages = -(-size // PAGE)
            self.handle.grow(self.store, max(pages - self.handle.size(self.store), 0))
            self._size = pages * PAGE

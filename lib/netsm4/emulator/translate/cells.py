"""What counters, registers and meters share: their arrays, and how a packet meets a cell."""

from dataclasses import dataclass, field

from netsm4.emulator.chips import PIPES
from netsm4.emulator.language.tokens import P4Fault
from netsm4.emulator.language.types import INTEGER, Bits, Type
from netsm4.emulator.state.arrays import MAX_CELLS, Array
from netsm4.emulator.translate.operands import (
    Data,
    Value,
    coerce,
    known,
    leaves,
    sized,
    stored,
    with_words,
)
from netsm4.emulator.translate.scope import Call
from netsm4.emulator.wasm.code import Code, Number, choose, load, local, sequence, store, when
from netsm4.emulator.wasm.module import Slot

PIPE = local("pipe")  # of the gress that is running
_CELL = local("cell")  # the address of the cell that is being visited


@dataclass(frozen=True)
class Cells:
    """An instance of an extern. If it is direct, its table puts the entry's cell in `cell`."""

    array: Array
    index_type: Type | None  # None if it is direct
    type: Type | None = None  # of a register's cells
    cell: Slot = field(default_factory=lambda: Slot(32))

    def arguments(self, call: Call, *names: str, optional: int = 0) -> list:
        """Return the call's arguments. A direct extern has no `index`, so its cell's is added."""
        call.only_in("control")
        at = names.index("index")
        if self.index_type is None:
            given = call.arguments(*names[:at], *names[at + 1 :], optional=optional)
            return [*given[:at], stored(Bits(32), self.cell), *given[at:]]
        given = call.arguments(*names, optional=optional)
        index = given[at]
        if self.index_type.width or getattr(index, "type", None) is INTEGER:
            index = coerce(index, self.index_type if self.index_type.width else Bits(32), call.node)
        given[at] = sized(index, call.node)
        if given[at].width > 32:
            raise P4Fault(call.node, "an index has at most 32 bits")
        return given

    def visit(self, index: Value, cell: Data, body: Code) -> Code:
        """Load the cell at this index into `cell`, run `body`, and store the cell again.

        An index past the end finds the initial value, and stores nothing.
        """
        array, size = self.array, self.array.item_bytes
        spare = array.address(PIPES, 0)
        may_pass = 1 << index.width > array.size

        def find(words: list[Number]) -> Code:
            inside = words[0] < array.size if may_pass else 1
            return _CELL.set(choose(inside, array.address(PIPE, words[0]), spare))

        loads, stores = [], []
        items = zip(leaves(cell), array.initial, strict=False)
        for at, (item, initial) in enumerate(items):
            (word,) = item.slot.words  # type: ignore[union-attr]
            loads.append(word.set(load(_CELL, at * size, size) ^ initial))
            stores.append(store(_CELL, word ^ initial, at * size, size))
        kept = when(spare != _CELL if may_pass else 1, *stores)
        return sequence(with_words([index], find), *loads, body, kept)


def shared_array(call: Call, size: Value | None, made: Array) -> Array:
    """Return the instance's cells, which are the same ones each time that its control is applied.

    A direct extern has no `size`, and its table will give it one.
    """
    cells, build = 1 if size is None else known(size, call.node), call.scope.build
    if not 0 < cells <= MAX_CELLS:
        raise P4Fault(call.node, f"{made.name} must have 1 to {MAX_CELLS:,} cells")
    array = (build.direct if size is None else build.tables).setdefault(made.name, made)
    if not isinstance(array, Array) or array.fields != made.fields:
        raise P4Fault(call.node, f"two things are named {made.name}")
    if array is made:
        array.allocate(build.state.memory, cells)
    return array

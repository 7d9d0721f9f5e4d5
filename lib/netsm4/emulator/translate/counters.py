"""The externs Counter and DirectCounter."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from netsm4.emulator.columns import Column, ones, to_ints
from netsm4.emulator.language.tokens import P4Fault
from netsm4.emulator.language.types import Bits
from netsm4.emulator.phv import FRAME_BYTES, PIPE, Phv, Slot
from netsm4.emulator.state.arrays import BYTES, MAX_CELLS, PACKETS, Array
from netsm4.emulator.state.tables import Row
from netsm4.emulator.translate.operands import Method, Thing, Value, coerce, constant, effect, known
from netsm4.emulator.translate.scope import Call

_FIELDS = {"PACKETS": [PACKETS], "BYTES": [BYTES], "PACKETS_AND_BYTES": [BYTES, PACKETS]}


def shared_array(
    call: Call, kind: str, size: Value, fields: dict[str, int], initial: tuple
) -> Array:
    """The instance's cells: the same ones each time that its control is applied."""
    cells = known(size, call.node)
    if not 0 < cells <= MAX_CELLS:
        raise P4Fault(call.node, f"a {kind} has 1 to {MAX_CELLS:,} cells")
    name = call.instance_name()
    array = call.scope.build.tables.setdefault(name, Array(kind, name, cells, fields, initial))
    if not isinstance(array, Array) or array.fields != fields:
        raise P4Fault(call.node, f"two things are named {name}")
    return array


def _tally(phv: Phv, *columns: Column) -> Iterator[tuple[tuple[int, ...], int]]:
    """Each combination of values, with the number of packets that have it."""
    if all(isinstance(column, int) for column in columns):
        return iter([(columns, phv.size)])
    return iter(Counter(islice(zip(*map(to_ints, columns), strict=False), phv.size)).items())


def _adjustment(call: Call, given: Value | None) -> int:
    return known(given or constant(Bits(32), 0), call.node)


def counter(call: Call) -> Thing:
    _, index_type = call.type_arguments("W", "I")
    size, unit = call.arguments("size", "type")
    names = _FIELDS[call.choice(unit, "CounterType_t")]
    array = shared_array(call, "Counter", size, dict.fromkeys(names, 64), (0,) * len(names))

    def count(call: Call) -> Value:
        call.only_in("control")
        index, adjust = call.arguments("index", "adjust_byte_count", optional=1)
        read, less = coerce(index, index_type, call.node).read, _adjustment(call, adjust)

        def run(phv: Phv) -> None:
            tally = _tally(phv, phv[PIPE], read(phv), phv[FRAME_BYTES] if BYTES in names else 0)

            def commit() -> None:
                for (pipe, at, length), packets in tally:
                    more = {PACKETS: packets, BYTES: packets * (length - less)}
                    old = zip(names, array.cell(pipe, at), strict=True)
                    if at < array.size:
                        array.cells[pipe, at] = tuple(n + more[name] & ones(64) for name, n in old)

            phv.run.effects.commits.append(commit)

        return effect(run)

    return Thing("Counter", {"count": Method(count)})


@dataclass(frozen=True)
class DirectCounter:
    """`count()` only marks a packet: the table then knows which row to charge."""

    fields: list[str]
    marked: Slot = field(default_factory=lambda: Slot(1))
    length: Slot = field(default_factory=lambda: Slot(32))

    def charge(self, phv: Phv, rows: Sequence[Row], hit: Column) -> None:
        tally = _tally(phv, phv[self.marked], hit, phv[self.length])
        phv[self.marked] = 0

        def commit() -> None:
            for (marked, row, length), packets in tally:
                counts = rows[row].counts
                for name, more in ((PACKETS, packets), (BYTES, packets * length)):
                    counts[name] = counts.get(name, 0) + marked * more

        phv.run.effects.commits.append(commit)


def direct_counter(call: Call) -> Thing:
    call.type_arguments("W")
    state = DirectCounter(_FIELDS[call.choice(call.arguments("type")[0], "CounterType_t")])

    def count(call: Call) -> Value:
        less = _adjustment(call, call.arguments("adjust_byte_count", optional=1)[0])

        def run(phv: Phv) -> None:
            phv[state.marked], phv[state.length] = 1, phv[FRAME_BYTES] - less & ones(32)

        return effect(run)

    return Thing("DirectCounter", {"count": Method(count)}, state)

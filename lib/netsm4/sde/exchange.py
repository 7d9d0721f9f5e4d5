"""Send frames into a switch a few at a time, and compare what two switches made of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from netsm4.bfrt.entries import Entry
from netsm4.bfrt.schema import Schema
from netsm4.emulator.switch import Switch

Left = tuple[int, bytes]  # a port, and the frame that left by it


@dataclass(frozen=True)
class Sent:
    name: str
    port: int
    frame: bytes


@dataclass(frozen=True)
class Window:
    """Frames that are inside a switch together, and what the software switch did with each."""

    sent: Sequence[Sent]
    left: Sequence[Sequence[Left]]
    drops: int  # what its drop counters then added up to


@dataclass(frozen=True)
class Observed:
    """All that left a switch, and its counters' cells that are not zero."""

    left: list[Left]
    counters: dict[str, int]


def through_software(switch: Switch, sent: Sequence[Sent]) -> Window:
    left: dict[int, list[Left]] = {switch.inject(one.port, [one.frame])[0]: [] for one in sent}
    while switch.in_flight:
        for out in switch.step().departures:
            left[out.packet].append((out.port, out.frame))
    counters = [name for name in switch.schema.tables if name.endswith(".drops")]
    cells = (cell for name in counters for cell in switch.read(name))
    drops = sum(cell.data.get("$COUNTER_SPEC_PKTS", 0) for cell in cells)
    return Window(sent, list(left.values()), drops)


def counter_cells(schema: Schema, read: Callable[[str], Iterable[Entry]]) -> dict[str, int]:
    """Read the counter cells that are not zero, as `{"Ingress.drops[3] $COUNTER_SPEC_PKTS": 2}`."""
    return {
        f"{table.name}[{cell.key['$COUNTER_INDEX']}] {field}": count
        for table in schema.tables.values()
        if table.kind == "Counter"
        for cell in read(table.name)
        for field, count in cell.data.items()
        if count
    }


def software_counters(switch: Switch) -> dict[str, int]:
    return counter_cells(switch.schema, switch.read)


def unmatched(
    windows: Iterable[Window], left: Iterable[Left]
) -> tuple[list[tuple[str, Left]], list[Left]]:
    """List the frames that only software sent, with their names, and those only the model sent.

    Packets take different numbers of passes, so their order is not compared.
    """
    spare, missing = Counter(left), []
    for window in windows:
        for sent, outs in zip(window.sent, window.left, strict=True):
            for out in outs:
                if spare[out]:
                    spare[out] -= 1
                else:
                    missing.append((sent.name, out))
    return missing, list(spare.elements())


def mismatches(windows: Iterable[Window], counters: dict[str, int], model: Observed) -> list[str]:
    """Describe each frame and each counter in which the model differs from software."""
    missing, unexpected = unmatched(windows, model.left)
    counts = {
        cell: (counters.get(cell, 0), model.counters.get(cell, 0))
        for cell in sorted(counters | model.counters)
    }
    return [
        *(f"{name}: only in software, port {p} sent {frame.hex()}" for name, (p, frame) in missing),
        *(f"only on the model, port {p} sent {frame.hex()}" for p, frame in unexpected),
        *(
            f"{cell} is {ours} in software and {theirs} on the model"
            for cell, (ours, theirs) in counts.items()
            if ours != theirs
        ),
    ]

"""Write a packet's trace as text or JSON. Both leave out action data, which holds round keys."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from netsm4.emulator.outcome import Pass, Step


def trace_json(trace: Iterable[Pass]) -> list[dict[str, Any]]:
    """Return the fields of each Pass, with frames in hex."""
    passes = []
    for one in trace:
        fields = asdict(one)
        for step in fields["steps"]:
            del step["data"]
        passes.append({k: v.hex() if isinstance(v, bytes) else v for k, v in fields.items()})
    return passes


def trace_lines(trace: Iterable[Pass]) -> Iterator[str]:
    """Yield, for each pass and gress, every step with its changes and then the changed headers."""
    for one in trace:
        again = ", resubmitted" if one.resubmitted else ""
        yield f"pass {one.number}{again}: {len(one.frame_in)} B in by port {one.port}"
        for gress, after in one.headers.items():
            yield f"  {gress}"
            yield from (line for step in one.steps if step.gress == gress for line in _step(step))
            yield from (f"    = {line}" for line in _changed(one.parsed.get(gress, {}), after))
        if one.frame_out is None or one.egress_port is None:
            yield f"  {one.fate}"
        else:
            yield f"  {one.fate}: {len(one.frame_out)} B out by port {one.egress_port}"


def _hex(value: int) -> str:
    return f"{value:08x}" if value >> 16 else f"{value:#x}" if value > 9 else str(value)


def _step(step: Step) -> Iterator[str]:
    if step.table is None:
        label = f"line {step.line}"
    else:
        table, action = step.table.partition(".")[2], (step.action or "").rpartition(".")[2]
        label = f"{table:24} {'hit' if step.hit else 'miss':4} {action}"
    changes = [f"{name} = {_hex(new)}" for name, (_, new) in step.changes.items()]
    for at in range(0, len(changes) or 1, 2):
        yield f"    {'' if at else label:42} {', '.join(changes[at : at + 2])}".rstrip()


def _changed(before: dict[str, int], after: dict[str, int]) -> Iterator[str]:
    headers: dict[str, list[str]] = {}
    for name in after:
        headers.setdefault(name.rpartition(".")[0], []).append(name)
    for header, names in headers.items():
        if any(before.get(name) != after[name] for name in names):
            words = (f"{name.rpartition('.')[2]} {_hex(after[name])}" for name in names)
            yield f"{header}: {'  '.join(words)}"

"""Work out the stepper's data: what a packet holds after each step of each pass."""

from typing import Any

from netsm4.course import builds
from netsm4.course.journey import Journey, Moment, label
from netsm4.course.views.view import View
from netsm4.emulator.outcome import Pass, Step

_WORDS = ("x0", "x1", "x2", "x3")


def stepper(journey: Journey) -> View:
    """Show buttons and sliders that move through the journey, a stage at a time."""
    enc = [name for name in journey.passes[0].headers["ingress"] if name.startswith("hdr.enc.")]
    blocks = range(journey.cipher.blocks)
    written = (name for step in journey.passes[0].steps for name in step.changes if ".t." in name)
    temporaries = sorted({name.rpartition(".")[2][0] for name in written})
    words = {f"block {b}": [f"hdr.block{b}.{word}" for word in _WORDS] for b in blocks}
    scratch = {f"block {b}": [f"t.{name}{b}" for name in temporaries] for b in blocks}
    tables = [
        {"columns": [name.rpartition(".")[2] for name in enc], "rows": {"ENC": enc}},
        {"columns": _WORDS, "rows": words},
        {"columns": temporaries, "rows": scratch},
    ]
    forms = dict.fromkeys(enc, "d")
    forms |= {name: "08x" for row in (*words.values(), *scratch.values()) for name in row}
    rows = builds.placed(journey.program).query("not stale")
    stages = dict(zip(rows["table"], rows["stage"], strict=True))
    passes = [_pass(journey, one, forms, stages) for one in journey.passes]
    title = f"The packet stepper, with {len(journey.payload)} B in {journey.program.name}"
    return View("stepper", title, {"tables": tables, "passes": passes})


def _pass(
    journey: Journey, one: Pass, forms: dict[str, str], stages: dict[str, float]
) -> dict[str, Any]:
    """Describe a pass. To keep the page small, each `state` holds only what has changed."""
    moments, before = [], dict[str, Any]()
    for now in journey.moments(one.number):
        fields = {_in_gress(name): value for name, value in now.fields.items()}
        state: dict[str, Any] = {
            name: format(fields[name], form) if name in fields else None
            for name, form in forms.items()
        }
        state["groups"] = _groups(journey, one.number)
        moments.append(
            {
                "title": f"{now.gress}: {now.title}{_chip_stages(now, stages)}",
                "kind": now.kind,
                "state": {
                    name: value for name, value in state.items() if before.get(name) != value
                },
                "changed": sorted(forms.keys() & map(_in_gress, now.changed)),
                "lines": list(map(_line, now.steps)) or [" > ".join(one.states[now.gress])],
            }
        )
        before = state
    if one is journey.passes[-1]:
        moments.append(
            {
                "title": "the packet leaves: this is the ciphertext",
                "kind": "parser",
                "state": {"groups": _groups(journey, one.number + 1)},
                "changed": [],
                "lines": [],
            }
        )
    note = f"{len(one.frame_in)} B in by port {one.port}; {one.fate} to port {one.egress_port}"
    return {"note": note, "moments": moments}


def _groups(journey: Journey, number: int) -> list[dict[str, Any]]:
    return [
        {
            "name": group.name,
            "status": group.status,
            "blocks": [
                group.data[at : at + 16].hex(" ", 4)
                for at in range(0, len(group.data), 16)
                if group.status != "working"
            ],
        }
        for group in journey.groups(number)
    ]


def _in_gress(field: str) -> str:
    """Drop the gress from a field's name, so that both gresses' temporaries share one cell."""
    return field.removeprefix("Ingress.").removeprefix("Egress.")


def _line(step: Step) -> str:
    if step.table is None:
        return f"{label(step)}: no lookup; writes {len(step.changes)} field(s)"
    key = " ".join(_number(*field) for field in step.key.items())
    data = ", ".join(_number(*field) for field in step.data.items())
    action = (step.action or "").rpartition(".")[2]
    return f"{label(step)}: {'hit' if step.hit else 'miss'} [{key}] -> {action}({data})"


def _number(name: str, value: int) -> str:
    """Write words and looked-up bytes in hex, and ports and counts in decimal."""
    return f"{value:08x}" if value > 0xFFFF else f"{value:02x}" if name == "a" else str(value)


def _chip_stages(moment: Moment, stages: dict[str, float]) -> str:
    found = sorted({stages[step.table] for step in moment.steps if step.table in stages})
    listed = ", ".join(f"{stage:.0f}" for stage in found)
    return f" (compiler: chip stage {listed})" if found else ""

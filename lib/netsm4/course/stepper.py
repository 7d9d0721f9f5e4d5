"""The packet stepper: one moment of a journey as a picture, and sliders to move through them."""

import ipywidgets as widgets

from netsm4.analysis.exhibit import Exhibit
from netsm4.analysis.style import BLUE, GREY, VERMILION
from netsm4.course import builds
from netsm4.course.canvas import MONO, Canvas, diagram
from netsm4.course.journey import Journey, Moment, label
from netsm4.course.screen import Screen
from netsm4.emulator.outcome import Step


def snapshot(journey: Journey, number: int, step: int) -> Exhibit:
    """The packet in pass `number` after `step`, both counted from 1. What changed is coloured."""
    moments, one = journey.moments(number), journey.passes[number - 1]
    now = moments[step - 1]
    blocks = sorted({name.split(".")[1] for name in now.fields if name.startswith("hdr.block")})
    lines = [_line(one_step) for one_step in now.steps] or [" ".join(one.states[now.gress][-9:])]

    def cell(canvas: Canvas, x: float, y: float, name: str, form: str) -> None:
        colour = VERMILION if name in now.changed else GREY
        value = format(now.fields[name], form) if name in now.fields else "-"
        canvas.box((x, y, 8.6, 2), value, colour, family=MONO)

    def draw(canvas: Canvas) -> None:
        pitch = 68 / len(moments)
        for n, moment in enumerate(moments):
            colour = VERMILION if n + 1 == step else BLUE if "stage" in moment.title else GREY
            canvas.box((1 + n * pitch, 3, pitch - 0.25, 1.3), colour=colour)
            if not moment.steps:
                canvas.text(1 + n * pitch, 5.3, moment.gress, ha="left", color=GREY)
        canvas.text(1, 9.7, "ENC", ha="left")
        for n, field in enumerate(("switch_id", "epoch", "mode", "data_pos", "round")):
            canvas.text(12.3 + 9 * n, 7.7, field)
            cell(canvas, 8 + 9 * n, 8.7, f"hdr.enc.{field}", "d")
        canvas.text(54, 9, f"in by port {one.port}, {len(one.frame_in)} B", ha="left")
        canvas.text(54, 10.5, f"{one.fate} to port {one.egress_port}", ha="left")
        words = ["x0", "x1", "x2", "x3", *_temporaries(journey)]
        for n, word in enumerate(words):
            canvas.text(12.3 + 9 * n + 2 * (n > 3), 12.5, word)
            for b, block in enumerate(blocks):
                name = f"hdr.{block}.{word}" if n < 4 else f"{now.gress.capitalize()}.t.{word}{b}"
                cell(canvas, 8 + 9 * n + 2 * (n > 3), 13.5 + 2.3 * b, name, "08x")
        for b, block in enumerate(blocks):
            canvas.text(1, 14.5 + 2.3 * b, block, ha="left")
        text = "\n".join(lines)
        canvas.text(1, 14.3 + 2.3 * len(blocks), text, ha="left", va="top", family=MONO, size=6.5)

    title = f"Pass {number} of {len(journey.passes)}, {now.gress}: {now.title}"
    return diagram(title + _chip_stage(journey, now), 26 + 2.3 * len(blocks), draw)


def stepper(journey: Journey) -> widgets.Widget:
    """Sliders for the pass and the step, and buttons that move on from one pass into the next."""
    lengths = [len(journey.moments(n + 1)) for n in range(len(journey.passes))]
    places = [(n, step + 1) for n, length in enumerate(lengths, 1) for step in range(length)]
    number = widgets.IntSlider(1, 1, len(lengths), description="pass", continuous_update=False)
    step = widgets.IntSlider(1, 1, lengths[0], description="step", continuous_update=False)
    screen = Screen(lambda: snapshot(journey, number.value, step.value))

    def redraw(_: object) -> None:
        step.max = lengths[number.value - 1]
        screen.refresh()

    def button(words: str, by: int) -> widgets.Button:
        def move(_: object) -> None:
            at = places.index((number.value, step.value)) + by
            number.value, step.value = places[min(max(at, 0), len(places) - 1)]

        made = widgets.Button(description=words, layout={"width": "6em"})
        made.on_click(move)
        return made

    number.observe(redraw, "value")
    step.observe(redraw, "value")
    controls = widgets.HBox([button("Back", -1), button("Next", 1), number, step])
    return widgets.VBox([controls, screen.image])


def _temporaries(journey: Journey) -> list[str]:
    names = (name for step in journey.passes[0].steps for name in step.changes if ".t." in name)
    return sorted({name.rpartition(".")[2][0] for name in names})


def _line(step: Step) -> str:
    if step.table is None:
        return f"{label(step):28} no lookup; writes {len(step.changes)} field(s)"
    key = " ".join(_number(*field) for field in step.key.items())
    data = ", ".join(_number(*field) for field in step.data.items())
    action = (step.action or "").rpartition(".")[2]
    return f"{label(step):28} {'hit ' if step.hit else 'miss'} [{key}] -> {action}({data})"


def _number(name: str, value: int) -> str:
    """Words and looked-up bytes as the state is shown; ports and counts as the header is."""
    return f"{value:08x}" if value > 0xFFFF else f"{value:02x}" if name == "a" else str(value)


def _chip_stage(journey: Journey, moment: Moment) -> str:
    rows = builds.placed(journey.program.name).query("not stale")
    stages = sorted(set(rows[rows["table"].isin([step.table for step in moment.steps])]["stage"]))
    listed = ", ".join(f"{stage:.0f}" for stage in stages)
    return f"  (compiler: chip stage {listed})" if stages else ""

"""The paper's Figs. 1 to 5, drawn from a program's schedule, P4 and entries, and a trace."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import cast

from netsm4.analysis.exhibit import Exhibit
from netsm4.analysis.style import BLUE, GREEN, GREY, ORANGE, PINK, SKY, VERMILION
from netsm4.course.canvas import MONO, Canvas, diagram
from netsm4.course.journey import EXAMPLE, Journey, label
from netsm4.course.listing import declaration
from netsm4.course.stages import assignments
from netsm4.programs.common.entries import loading_entries
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import DEFAULT_SITE
from netsm4.programs.framings.bare.sm4 import BareSm4

_GROUP_COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PINK, SKY)


def overview(journey: Journey) -> Exhibit:
    """Draw Fig. 1: what the controller writes, and the parts that the packet met."""
    first, last = journey.passes[0], journey.passes[-1]
    # Some tables are met only in the first pass, and others only in the last.
    met = [step for step in (*first.steps, *last.steps) if step.table]
    rounds = {str(slot).partition(".")[2] for slot in journey.cipher.slots}
    parts = {
        gress: sorted(
            dict.fromkeys(label(step).partition(".")[0] for step in met if step.gress == gress),
            key=lambda name: (name in ("progress", "tally"), name in rounds),
        )
        for gress in ("ingress", "egress")
    }
    written = Counter(
        "T-tables" if ".block" in entry.table else "round keys" if "key" in entry.table else "rest"
        for entry in loading_entries(journey.program, EXAMPLE)
    )
    names = {"rest": "ports, routes, schedule"}

    def draw(canvas: Canvas) -> None:
        canvas.box((8, 3.2, 54, 6.6))
        canvas.text(13.5, 6.5, "Controller", weight="bold")
        for n, kind in enumerate(("T-tables", "round keys", "rest")):
            words = f"{names.get(kind, kind)}\n{written[kind]:,} entries"
            canvas.box((19 + 14.2 * n, 4.3, 13.2, 4.4), words, (BLUE, VERMILION, GREY)[n])
        for (gress, tables), x in zip(parts.items(), (8, 37), strict=True):
            canvas.arrow((x + 12.5, 9.8), (x + 12.5, 13))
            canvas.box((x, 13, 3.4, 17), "parser", GREEN, rotation=90)
            canvas.box((x + 4, 13, 17, 17))
            canvas.box((x + 21.6, 13, 3.4, 17), "deparser", GREEN, rotation=90)
            canvas.text(x + 12.5, 14.4, gress.capitalize(), weight="bold")
            pitch = min(2.4, 14 / len(tables))
            for n, name in enumerate(tables):
                at = (x + 5.5, 15.8 + n * pitch, 14, pitch - 0.4)
                canvas.box(at, name, BLUE if "round" in name else GREY, family=MONO)
        canvas.text(35, 11.4, "BF Runtime, over gRPC", color=GREY)
        for start, end in ((1, 8), (33, 37), (62, 69)):
            canvas.arrow((start, 20), (end, 20))
        canvas.text(4, 17.8, f"port {first.port}\n{len(first.frame_in)} B")
        canvas.text(66, 17.8, f"port {last.egress_port}\n{len(last.frame_out or b'')} B")
        loop = ((62, 26), (66, 26), (66, 32), (4, 32), (4, 26), (8, 26))
        canvas.arrow(*loop, colour=VERMILION)
        loops, size = len(journey.passes) - 1, len(last.frame_in)
        canvas.text(35, 33.5, f"loop port {last.port}: {loops} times, {size} B each time")

    rows = [{"kind": kind, "entries": count} for kind, count in written.items()]
    return diagram(f"Fig. 1. Overview of {journey.program.name} (emulated)", 35, draw, rows)


def stage_schedule(schedule: Sequence[str], title: str, blocks: int = 1) -> Exhibit:
    """Draw Fig. 2: a round's assignments by stage, for blocks that go side by side."""
    stages = [assignments(stage) for stage in schedule]
    tall = 1.35 * max(map(len, stages)) + 1.2
    left = 6 if blocks > 1 else 1
    pitch = (69.5 - left) / max(len(stages), 5)

    def draw(canvas: Canvas) -> None:
        for n, lines in enumerate(stages):
            canvas.text(left + (n + 0.5) * pitch, 4, f"stage {n + 1}")
            colour = BLUE if re.search(r"\[|tau", "".join(lines)) else GREY
            for block in range(blocks):
                at = (left + n * pitch, 5.2 + block * (tall + 0.5), pitch - 0.5, tall)
                look = {"family": MONO, "size": min(7, 0.68 * pitch), "ma": "left"}
                canvas.box(at, "\n".join(lines), colour, **look)
        for block in range(blocks) if blocks > 1 else ():
            canvas.text(3, 5.2 + block * (tall + 0.5) + tall / 2, f"block {block}")

    rows = [{"stage": n, "assignments": stage} for n, stage in enumerate(schedule, 1)]
    return diagram(title, 5.6 + blocks * (tall + 0.5), draw, rows)


def header(journey: Journey) -> Exhibit:
    """Draw Fig. 3: the looping frame, with the fields of the ENC header and of one block."""

    def fields(kind: str) -> list[tuple[str, int]]:
        found = re.findall(r"bit<(\d+)> +(\w+);", declaration(journey.source, f"header {kind}"))
        return [(name, int(bits)) for bits, name in found]

    parsed = {name.split(".")[1] for name in journey.passes[0].headers["ingress"]}
    members = re.findall(r"(\w+) +(\w+);", declaration(journey.source, "struct headers_t"))
    sizes = {
        name: sum(bits for _, bits in fields(kind)) // 8 for kind, name in members if name in parsed
    }
    pitch = 68 / len(sizes)

    def draw(canvas: Canvas) -> None:
        for n, (name, size) in enumerate(sizes.items()):
            colour = VERMILION if name == "enc" else BLUE if "block" in name else GREY
            canvas.box((1 + n * pitch, 3.5, pitch, 4), f"{name}\n{size} B", colour, size=6.5)
        for name, kind, x, width, colour in (
            ("enc", "enc_h", 1, 7.4, VERMILION),
            ("block0", "block_h", 41, 7, BLUE),
        ):
            left = 1 + list(sizes).index(name) * pitch
            for edge in ((left, x), (left + pitch, x + len(fields(kind)) * width)):
                canvas.axes.plot(edge, (7.5, 11), color=colour, lw=0.6, ls=":")
            for n, (field, bits) in enumerate(fields(kind)):
                unit = "bits" if bits > 1 else "bit"
                canvas.box((x + n * width, 11, width, 4), f"{field}\n{bits} {unit}", colour)

    rows = [{"header": name, "bytes": size} for name, size in sizes.items()]
    return diagram(f"Fig. 3. A looping frame of {sum(sizes.values())} B", 16, draw, rows)


def rotation(journey: Journey) -> Exhibit:
    """Draw Fig. 4: the order of the groups after each rotation."""
    last = len(journey.passes)
    firsts = range(1, last + 1, journey.cipher.passes_per_group)
    whens = {0: "as sent", **{n: f"from pass {n}" for n in firsts}, last + 1: "as it leaves"}
    states = {when: journey.groups(number) for number, when in whens.items()}
    pitch = 57 / len(states["as sent"])

    def draw(canvas: Canvas) -> None:
        for row, (when, groups) in enumerate(states.items()):
            y = 3.5 + 3.4 * row
            canvas.text(11, y + 1.3, when, ha="right")
            for n, group in enumerate(groups):
                colour = _GROUP_COLOURS[(ord(group.name) - ord("A")) % len(_GROUP_COLOURS)]
                words = f"{group.name}: {group.status}" if pitch > 9 else group.name
                weight = "bold" if group.status == "working" else None
                canvas.box((12.5 + n * pitch, y, pitch - 0.5, 2.6), words, colour, weight=weight)

    rows = [
        {"when": when, "order": "".join(group.name for group in groups)}
        for when, groups in states.items()
    ]
    return diagram("Fig. 4. Rotation of the groups", 4 + 3.4 * len(states), draw, rows)


def forward_table(program: Program, size: int = 256) -> Exhibit:
    """Draw Fig. 5: the entries by which a `-paper` build loops a packet or sends it on."""
    program.check_message(size)
    framing = cast(BareSm4, program.framing)
    last_pass = framing.narrow_match(program, framing.ends(program, size)[1])
    entries = [
        entry
        for entry in program.fixed_entries(DEFAULT_SITE)
        if entry.table == "Ingress.forward" and last_pass.items() <= entry.key.items()
    ]
    table = declaration(program.p4(), "table forward")
    heads = [*re.findall(r"(\w+(?:\[.*?])?) *: exact", table), "action"]
    lines = [
        [*map(str, entry.key.values()), f"{(entry.action or '').partition('.')[2]}({data})"]
        for entry in entries
        for data in [", ".join(f"{name} = {value}" for name, value in entry.data.items())]
    ]
    lines.append(["else"] * (len(heads) - 1) + re.findall(r"default_action = (.*);", table))

    def draw(canvas: Canvas) -> None:
        for row, cells in enumerate([heads, *lines]):
            for n, cell in enumerate(cells):
                at = (1 + 11 * n, 3.5 + 2.6 * row, 11 if n + 1 < len(cells) else 22, 2.6)
                canvas.box(at, cell, GREY if row else BLUE, family=MONO)

    rows = [dict(zip(heads, line, strict=True)) for line in lines]
    title = f"Fig. 5. The forward table of {program.name}, for {size} B"
    return diagram(title, 7 + 2.6 * len(lines), draw, rows)

"""The paper's Figs. 1 to 5 for the report, drawn from a run of our build of its design."""

from dataclasses import replace

from netsm4.analysis import Report
from netsm4.course import diagrams
from netsm4.course.journey import EXAMPLE, follow
from netsm4.programs import get_program

_TEXTS = {
    "fig1": (
        "Fig. 1: The parts of NET-SM4",
        "A controller writes SM4's lookup tables (T-tables) and round keys into the switch. A pass "
        "through the chip has two halves, ingress and egress, and each does two of SM4's 32 "
        "rounds. The packet loops until all rounds are done.",
    ),
    "fig2": (
        "Fig. 2: One round of SM4 on four blocks at once",
        "A round takes five stages of the chip's pipeline. The blue stages look bytes up in the "
        "T-tables. Four blocks of 16 B go through the stages side by side, as one group.",
    ),
    "fig3": (
        "Fig. 3: The headers of a looping packet",
        "The enc header says which key to use, and how far the encryption has come. The payload "
        "follows it as blocks of four 32-bit words.",
    ),
    "fig4": (
        "Fig. 4: How a longer payload is rotated",
        "The pipeline works only on the first 64 B of the payload. So the parser moves each group "
        "of 64 B to the front in turn, until all are encrypted and back in order.",
    ),
    "fig5": (
        "Fig. 5: The table that loops or forwards a packet",
        "A packet is forwarded in the pass that finishes its last group. In every other pass it "
        "goes to a loop port.",
    ),
}
_SOURCE = "It is drawn from our P4 and its run in the software switch (emulated)."


def with_design_figures(report: Report) -> Report:
    """Put Figs. 1 to 5 before the report's other figures."""
    program = get_program("sm4-4x2-paper")
    one_group, four_groups = follow(program, EXAMPLE * 4), follow(program, EXAMPLE * 16)
    drawn = (
        diagrams.overview(one_group),
        diagrams.stage_schedule(one_group.schedule(), "Fig. 2. One round", one_group.cipher.blocks),
        diagrams.header(one_group),
        diagrams.rotation(four_groups),
        diagrams.forward_table(program, len(four_groups.payload)),
    )
    figures = [
        replace(figure, name=name, title=title, caption=f"{caption} {_SOURCE}")
        for figure, (name, (title, caption)) in zip(drawn, _TEXTS.items(), strict=True)
    ]
    return replace(report, sections={"How NET-SM4 works": figures} | report.sections)

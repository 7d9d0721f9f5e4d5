"""The diagrams, the stepper and the explorer show what the programs really do."""

import struct

import pytest

from netsm4.analysis import figures, read_evidence
from netsm4.ciphers import sm4
from netsm4.course import builds, diagrams
from netsm4.course.explorer import design
from netsm4.course.journey import EXAMPLE, follow
from netsm4.course.stages import run_stages
from netsm4.course.stepper import stepper
from netsm4.errors import Netsm4Error
from netsm4.programs import get_program

WORDS = ("x0", "x1", "x2", "x3")


@pytest.fixture(scope="module")
def journey():
    return follow(get_program("sm4-4x2"), bytes(range(192)))


def test_the_schedule_read_from_the_p4_encrypts_the_standards_example(journey):
    schedule, words = (
        journey.schedule(),
        dict(zip(WORDS, struct.unpack(">4I", EXAMPLE), strict=True)),
    )
    for rk in sm4.round_keys(EXAMPLE):
        words = run_stages(schedule, words | {"rk": rk}, sm4.T_TABLES)
    assert len(schedule) == 5
    assert "".join(f"{words[w]:08x}" for w in WORDS[::-1]) == "681edf34d206965e86b3e94f536e4246"


def test_the_header_figure_adds_up_to_the_frame_that_looped(journey):
    assert diagrams.header(journey).rows["bytes"].sum() == len(journey.passes[1].frame_in)


def test_the_rotation_figure_makes_one_full_turn(journey):
    orders = diagrams.rotation(journey).rows["order"].tolist()
    assert orders == [[0, 1, 2], [2, 0, 1], [1, 2, 0], [0, 1, 2], [0, 1, 2]]


def test_stepping_through_a_pass_ends_on_the_words_that_the_switch_had(journey):
    for one in (journey.passes[0], journey.passes[8], journey.passes[-1]):
        ends = {moment.gress: moment.fields for moment in journey.moments(one.number)}
        for gress, fields in one.headers.items():
            shown = [name for name in fields if name.startswith(("hdr.block", "hdr.enc"))]
            assert shown and all(ends[gress][name] == fields[name] for name in shown)


def test_next_moves_from_the_end_of_one_pass_into_the_next(journey):
    controls, image = stepper(journey).children
    back, forward, number, step = controls.children
    step.value = step.max
    before = image.value
    forward.click()
    assert (number.value, step.value) == (2, 1)
    assert b"Title\0Pass 2 of 24, ingress: parser" in bytes(image.value) and image.value != before
    assert image.tooltip is None  # With one, JupyterLab shows an error in place of the picture.
    back.click()
    assert (number.value, step.value, image.value) == (1, len(journey.moments(1)), before)


def test_the_explorer_agrees_with_fig7a():
    rows = figures.fig7a(read_evidence()).rows
    (gbps,) = rows.query("program == 'sm4-4x1' and payload_bytes == 128")["gbps"]
    assert design(4, 1, 128, 1).rows["gbps"][0] == pytest.approx(gbps, rel=1e-6)


def test_the_explorer_gives_the_compilers_reason_for_a_design_that_does_not_fit():
    recorded, shown = builds.build("sm4-4x3"), design(4, 3)
    assert not recorded["fits"] and recorded["reason"] in shown.caption
    assert shown.rows.empty and shown.pictures["png"]


def test_the_explorer_refuses_a_design_that_it_does_not_offer():
    with pytest.raises(Netsm4Error, match="choose blocks"):
        design(blocks=3)

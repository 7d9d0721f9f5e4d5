"""The diagrams, the stepper and the explorer show what the programs really do."""

import json
import re
import struct
from html.parser import HTMLParser

import pytest
from matplotlib.figure import Figure
from pygments.lexers import get_lexer_by_name
from pygments.token import Error

from netsm4 import Mode, Netsm4Error, get_program, latency_ns, read_evidence
from netsm4.ciphers import sm4
from netsm4.course import (
    EXAMPLE,
    diagrams,
    explorer,
    follow,
    run_stages,
    run_toy,
    show_p4,
    stepper,
    style,
)
from netsm4.course.views.explorer import scheduled_cost
from netsm4.course.views.view import View

pytestmark = pytest.mark.usefixtures("quick_loading")

WORDS = ("x0", "x1", "x2", "x3")


@pytest.fixture(scope="module", params=["sm4-4x2", "sm4-4x2-paper"])
def journey(request):
    return follow(get_program(request.param), bytes(range(192)))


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


def test_the_groups_stand_in_each_frame_where_the_schedule_says(journey):
    ciphertext = journey.program.output(journey.passes[-1].frame_out, Mode.ENCRYPT)
    texts = {"plaintext": journey.payload, "ciphertext": ciphertext}
    for number in range(len(journey.passes) + 2):
        waiting = [group for group in journey.groups(number) if group.status != "working"]
        assert len(waiting) >= 2
        for group in waiting:
            assert group.data == texts[group.status][64 * "ABC".index(group.name) :][:64]
    assert diagrams.rotation(journey).rows["order"].tolist() == ["ABC", "CAB", "BCA", "ABC", "ABC"]


def test_the_forward_table_lets_a_packet_go_in_the_last_pass_of_its_last_group():
    rows = diagrams.forward_table(get_program("sm4-4x2-paper"), 256).rows
    assert rows["action"].tolist() == ["route()", "route()", "recirculate()"]
    assert rows.loc[0, ["data_pos[2:0]", "round[4:2]"]].tolist() == ["3", str(28 >> 2)]


def test_stepping_through_a_pass_ends_on_the_words_that_the_switch_had(journey):
    for one, shown in zip(journey.passes, stepper(journey).data["passes"], strict=True):
        state = {}
        for moment in shown["moments"]:
            state |= moment["state"]
        words = {n: v for n, v in one.headers["egress"].items() if n.startswith("hdr.block")}
        assert len(words) == 16 and {name: int(state[name], 16) for name in words} == words


def test_the_stepper_ends_by_showing_all_of_the_ciphertext():
    view = stepper(follow(get_program("sm4-1x2-paper"), EXAMPLE * 4))
    last = view.data["passes"][-1]["moments"][-1]
    assert "this is the ciphertext" in last["title"]
    blocks = [block for group in last["state"]["groups"] for block in group["blocks"]]
    assert blocks == ["681edf34 d206965e 86b3e94f 536e4246"] * 4


def test_the_stepper_shows_sm4_wides_rounds_in_two_stages_and_the_others_in_three():
    titles = [moment.title for moment in follow(get_program("sm4-wide")).moments(1)]
    assert re.findall(r"stage 1 of (\d+)", " ".join(titles)) == list("32223333")


TOY = """header toy_h { bit<8> letter; }
control Toy(inout toy_h h, out bit<9> port) {
    action replace(bit<8> other) { h.letter = other; }
    table substitute { key = { h.letter : exact; } actions = { replace; } }
    apply { substitute.apply(); if (h.letter == 3) { port = 1; } else { port = 68; } }
}"""


def test_a_students_toy_loops_until_it_leaves_and_an_error_names_their_own_line():
    assert run_toy(TOY, b"\1", {1: 2, 2: 3})["letter"].tolist() == [1, 2, 3]
    with pytest.raises(Netsm4Error, match="still looping"):
        run_toy(TOY, b"\1", {})
    with pytest.raises(Netsm4Error, match=r"toy\.p4:3\b"):
        run_toy(TOY.replace("= other;", "= another;"), b"\1", {})


def test_a_program_that_has_no_rounds_in_place_is_refused_with_a_way_on():
    with pytest.raises(Netsm4Error, match="trace=True"):
        follow(get_program("sm4-ctr"))


def test_the_explorers_costs_are_those_that_the_switch_counted():
    rows = read_evidence().loops.query("program.str.match('sm4-(.x.|fast)')").to_dict("records")
    assert {row["target"] for row in rows} == {"tofino1", "tofino2"}
    for row in rows:
        cost = scheduled_cost(get_program(row["program"], row["target"]), row["payload_bytes"])
        for count in ("passes", "frame_bytes", "loop_frame_bytes", "link_frame_bytes"):
            assert getattr(cost, count) == row[count], row


def test_the_explorer_agrees_with_the_modelled_rates():
    rows = read_evidence().rates.query("payload_bytes == 128 and loop_ports == 1 and chip == ''")
    shown = explorer().data["chips"]["Tofino 1"]["designs"]["4,2"]
    assert [build["label"] for build in shown] == ["as published", "hardened"]
    for build in shown:
        (gbps,) = rows[rows["program"] == build["name"]]["gbps"]
        assert build["sizes"][128]["gbps"][0] == pytest.approx(gbps, abs=0.005)


def test_the_explorer_rounds_a_latency_only_to_the_digits_that_it_shows():
    for build in explorer().data["chips"]["Tofino 1"]["designs"]["4,2"]:
        for size, shown in build["sizes"].items():
            exact = latency_ns(scheduled_cost(get_program(build["name"]), size)) / 1e3
            assert str(shown["us"]) == f"{exact:.1f}"


def test_the_explorer_keeps_the_chips_apart():
    one, two = explorer().data["chips"].values()
    assert [chip["others"][0]["sizes"][64]["passes"] for chip in (one, two)] == [5, 3]
    assert "validates" in two["note"] and "validates" not in one["note"]
    (refused,), (ported,) = one["designs"]["4,3"], two["designs"]["4,3"]
    assert not refused["fits"] and "need 17 stages, and the chip has 12" in refused["verdict"]
    assert not refused["sizes"] and ported["sizes"][64]["passes"] == 6
    assert "Tofino 2" in ported["verdict"]


def test_a_views_data_reaches_the_page_as_data_whatever_it_holds():
    data, tags = {"name": "'\"></script><b>&amp;"}, {}
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.update({tag: dict(attributes)})
    parser.feed(View("stepper", "<i>", data).html())
    assert list(tags) == ["netsm4-stepper", "script"]
    assert json.loads(tags["netsm4-stepper"]["data-json"]) == data


def test_a_listing_of_p4_is_coloured_with_no_mark_of_an_error():
    shown = show_p4(get_program("sm4-1x2").p4(), "control Lookups", "parser IngressParser").data
    language, _, text = shown.strip("`").partition("\n")
    assert "@name" in text
    assert [
        word for kind, word in get_lexer_by_name(language).get_tokens(text) if kind is Error
    ] == []


def test_a_students_logarithmic_axis_shows_powers_and_not_their_tex():
    with style.styled():
        axes = Figure().add_subplot(yscale="log", ylim=(1, 1000))
        labels = axes.get_yticklabels()
    assert labels and all(label.get_parse_math() for label in labels)

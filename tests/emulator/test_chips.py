"""Tofino 2 beside Tofino 1, and folders of included files."""

import pytest

from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error

EITHER = "#if __TARGET_TOFINO__ == 2\n#include <t2na.p4>\n#else\n#include <tna.p4>\n#endif"
SIZES = "hdr.d.a = (bit<8>) PORT_METADATA_SIZE; hdr.d.b = (bit<8>) sizeInBits(tm.qid);"


@pytest.mark.parametrize(
    ("include", "target", "sizes"),
    [
        ("#include <t2na.p4>", None, [192, 7]),
        ("#define X\n#include <t2na.p4>", None, [192, 7]),
        ("/*\n#include <t2na.p4>\n*/", None, [64, 5]),
        (EITHER, None, [64, 5]),
        (EITHER, "Tofino 2", [192, 7]),
    ],
)
def test_include_or_target_chooses_the_chip(source, through, include, target, sizes):
    text = source(apply=SIZES).replace("#include <tna.p4>", include)
    assert through(Switch(text, target=target), [[0, 0, 3, 4]], port=8) == [[*sizes, 3, 4]]


def test_t2na_is_refused_for_tofino_1(source):
    with pytest.raises(Netsm4Error, match="its target must be tofino2"):
        Switch(source(top="#include <t2na.p4>"), target="tofino1")


def test_tofino_2_resubmits_sixteen_bytes(build, through):
    holes = {
        "top": "header back_h { bit<120> high; bit<8> low; }",
        "metadata": "back_h back;",
        "start": "transition select(ig.resubmit_flag) { 0: first; 1: second; }",
        "states": """state first { pkt.advance(PORT_METADATA_SIZE); transition data; }
                     state second { pkt.extract(md.back); pkt.advance(64); transition data; }""",
        "apply": """if (ig.resubmit_flag == 0) { md.back.low = hdr.d.a; dprsr.resubmit_type = 1; }
                    hdr.d.b = md.back.low + 1;""",
        "deparser_locals": "Resubmit() again;",
        "deparse": "if (dprsr.resubmit_type == 1) { again.emit(md.back); }",
    }
    assert through(build("tofino2", **holes), [[5], [7]], 2, port=8) == [[5, 6], [7, 8]]
    with pytest.raises(Netsm4Error, match="at most 64 bits"):
        build(**holes)


@pytest.mark.parametrize(("target", "port"), [("tofino1", 68), ("tofino2", 6), ("tofino2", 130)])
def test_loop_bytes_are_each_looping_frame_and_24(build, target, port):
    again = f"if (hdr.d.a != 0) {{ hdr.d.a = hdr.d.a - 1; tm.ucast_egress_port = {port}; }}"
    frames = [bytes([loops]).ljust(size) for loops, size in [(0, 64), (1, 100), (3, 61)]]
    left = build(target, apply=again).send(8, frames).departures
    assert [(each.passes, each.loop_bytes) for each in left] == [(1, 0), (2, 124), (4, 255)]


def test_included_file_is_found_in_a_given_folder(source, through, tmp_path):
    (tmp_path / "common").mkdir()
    (tmp_path / "common/mine.p4").write_text("#define N 5\n")
    text = source(top='#include "common/mine.p4"', apply="hdr.d.a = N;")
    assert through(Switch(text, include=str(tmp_path)), [[0]], 1) == [[5]]
    with pytest.raises(Netsm4Error, match="give its folder with -I"):
        Switch(text)
    with pytest.raises(Netsm4Error, match="nowhere is not a folder"):
        Switch(text, include=[tmp_path / "nowhere"])


def test_resubmitted_header_is_padded_as_the_compiler_pads_it(build, through):
    switch = build(
        top="header back_h { bit<8> value; }",
        metadata="back_h back;",
        start="transition select(ig.resubmit_flag) { 0: first; 1: second; }",
        states="""state first { pkt.advance(PORT_METADATA_SIZE); transition data; }
                  state second { pkt.extract(md.back); transition data; }""",
        apply="""if (ig.resubmit_flag == 0) { md.back.value = 9; dprsr.resubmit_type = 1; }
                 hdr.d.b = md.back.value;""",
        deparser_locals="Resubmit() again;",
        deparse="again.emit<back_h>({md.back.value});",
    )
    assert through(switch, [[5], [7]], 2) == [[5, 9], [7, 9]]

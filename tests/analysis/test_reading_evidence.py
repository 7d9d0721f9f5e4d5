"""A researcher's rows: their spellings, and what cannot be true."""

import pandas as pd
import pytest

from netsm4.analysis import read_evidence
from netsm4.analysis.builds import with_chips_named
from netsm4.analysis.spellings import with_known_names
from netsm4.analysis.style import look
from netsm4.files import DATA
from netsm4.programs import named_programs
from netsm4.records.impossible import possible_rows
from netsm4.records.reading import read_file

SWEEP = "program,payload_bytes,loop_ports,trial,offered_pps,received_pps"


@pytest.fixture
def table(tmp_path):
    def read(*lines):
        (tmp_path / "mine.csv").write_text("\n".join(lines), encoding="utf-8")
        return read_file(tmp_path / "mine.csv")

    return read


def named(*programs):
    rows, hints = with_known_names(pd.DataFrame({"program": programs, "file": "a.csv", "line": 2}))
    return list(rows["program"]), hints


def test_every_program_is_known_by_its_label_and_by_its_name_typed_otherwise():
    names = list(named_programs())
    assert named(*(look(name).label for name in names)) == (names, [])
    assert named(*(name.upper().replace("-", "_") for name in names)) == (names, [])


def test_usual_spellings_are_known_and_a_near_miss_gets_a_hint():
    usual = "SM4 4×2", "NET-SM4(4,2) as published", "AES256", "P4-ChaCha", "FPGA"
    assert named(*usual) == (["sm4-4x2", "sm4-4x2-paper", "aes-256", "chacha20", "FPGA"], [])
    assert named("Mine", "MINE", "Mine 2") == (["Mine", "Mine", "Mine 2"], [])
    assert named("NET-SM4", "p4-aes") == (["sm4-4x2", "aes-256"], [])
    for typed, meant in (("P4-ChaCha20", "chacha20"), ("sm4-fsat", "sm4-fast")):
        names, (hint,) = named(typed)
        assert names == [typed] and hint.startswith("a.csv:2") and hint.endswith(f"{meant}?")


@pytest.mark.parametrize(
    ("heading", "true", "false", "said"),
    [
        ("payload_bytes,gbps", "64,7.365", "64,7365", "is it in Mbps"),
        ("payload_bytes,gbps,loop_ports", "64,214,30", "64,214,1", "is loop_ports"),
        ("payload_bytes,gbps,pps", "64,7,14.4e6", "64,14.976,14.4e6", "are 7.373 Gbps"),
        ("payload_bytes,trial,latency_ns", "64,1,5000", "64,1,5", "is it in µs"),
        ("link_gbps,encrypted,bytes,trial,rtt_us", "10,y,64,1,9", "10,y,64,2,0", "0 µs"),
        ("sram,tcam,vliw,phv,hash_units", "9,9,9,9,9", "9,9,9,182,9", "phv is over 100%"),
        (SWEEP[8:], "64,1,1,7e6,7.01e6", "64,1,2,7e6,14e6", "more than the 7,000,000 offered"),
        (SWEEP[8:], "64,1,1,7e6,7e6", "64,1,2,7e9,7e9", "in bits a second"),
        (SWEEP[8:], "64,1,1,7e6,7e6", "64,1,2,7e6,0", "nothing was received"),
        (SWEEP[8:], "64,1,1,7e6,7e6", "64,1,2,16,14.4", "is it in Mpps"),
        ("payload_bytes,gbps", "64,7.365", "64,0", "nothing was received"),
        ("payload_bytes,pps", "64,14.4e6", "64,14.4", "is it in Mpps"),
        ("link_gbps,encrypted,bytes,trial,gbps", "10,y,64,1,9", "10,y,64,2,0", "nothing was"),
    ],
)
def test_a_row_that_cannot_be_true_is_left_out_with_its_line(table, heading, true, false, said):
    kind, rows = table(f"program,{heading}", f"mine,{true}", f"mine,{false}")
    kept, (warning,) = possible_rows(kind, rows)
    assert list(kept["line"]) == [2] and "mine.csv:3: " in warning and said in warning


def test_a_system_without_loop_ports_is_not_held_to_them(table):
    assert possible_rows(*table("program,payload_bytes,gbps,loop_ports", "FPGA,64,400,0"))[1] == []


def test_none_of_the_shipped_rows_is_doubted():
    assert read_evidence(DATA).doubts == []


@pytest.mark.parametrize(
    ("words", "chip"),
    [
        *((words, "") for words in ("Tofino 1 (Wedge100BF-32X)", "Tofino 6.4T", "Tofino 2 pipes")),
        *((words, "Tofino 2") for words in ("tf2", "Tofino-2 (T2NA)", "t2na", "Intel Tofino™ II")),
        ("tofino3", "tofino3"),
    ],
)
@pytest.mark.parametrize("column", ["target", "chip"])
def test_a_chip_is_known_however_it_is_named(table, column, words, chip):
    _, rows = table(f"program,payload_bytes,gbps,{column}", f"sm4-4x2,64,7,{words}")
    assert with_chips_named(rows)["chip"].tolist() == [chip]


def test_two_models_of_switch_with_one_chip_stay_apart(run):
    rows = ("sm4-4x2,64,7.4,Tofino 1 (Wedge)", "sm4-4x2,64,7.3,Tofino 1 (Aurora)")
    run.write("t.csv", "program,payload_bytes,gbps,chip", *rows)
    row = run.verdict("sm4.one_port.gbps")
    assert row["verdict"] == "confirmed" and "2 setups" in row["why"]


@pytest.mark.parametrize(("both_ways", "verdict"), [(96, "needs hardware"), (184, "confirmed")])
def test_a_bidirectional_test_is_judged_by_one_direction(run, both_ways, verdict):
    rows = (f"100,{on},65536,1,{both_ways - on},RDMA_Write Bidirectional BW" for on in (0, 1))
    run.write("r.csv", "link_gbps,encrypted,bytes,trial,gbps,test", *rows)
    assert run.verdict("sm4.full_bandwidth")["verdict"] == verdict

"""Raw CSVs as people save and type them."""

import random

import pytest

from netsm4.errors import Netsm4Error
from netsm4.outputs import REPORT, write_files
from netsm4.records.reading import read_file, read_paths, unused_renames

CLEAN = "program,payload_bytes,gbps\nsm4-4x2,64,7.365\nMine,128,1200.5\n"
SWEEP = "program,payload_bytes,loop_ports,trial,offered_pps,received_pps\n"
LATENCY = "program;payload_bytes;trial;latency_ns\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="mine.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace("Mine", "\x1b[32mMine\x1b[0m"),
        CLEAN.replace(",", " , "),
        CLEAN + "\u3000,,\n",
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        "Run 3, May;;\n;;\nGbps;Program;Payload (bytes)\n7,365;sm4-4x2;64\n\n1.200,5;Mine;128\n",
        ',program,payload_bytes,gbps,\n,"sm4-4x2",64.0,"7.365",\n,Mine,128,"1,200.5",\n,,,,\n',
        'program,payload_bytes,gbps\nsm4-4x2,64 B,"7,365 Gbps"\nMine,128,"1 200,5"\n',
        ",program,payload_bytes,gbps\n0,sm4-4x2,64,7.365E+00\n1,Mine,128,1.2005E+03\n",
        CLEAN.replace("Mine", "program,payload_bytes,gbps\nMine"),
    ],
)
def test_a_file_saved_another_way_gives_the_same_rows(saved, text):
    kind, frame = read_file(saved(text))
    assert kind == "throughput"
    assert frame[["program", "payload_bytes", "gbps", "source"]].to_numpy().tolist() == [
        ["sm4-4x2", 64, 7.365, "measured"],
        ["Mine", 128, 1200.5, "measured"],
    ]


@pytest.mark.parametrize(
    ("text", "column", "values"),
    [
        ("program;payload_bytes;gbps\na;64;7,365\n", "gbps", [7.365]),
        ('program,keys\na,"3,838"\n', "keys", [3838]),
        ("program;keys\na;3.838\n", "keys", [3838]),
        ("program,keys\na,３８３８\n", "keys", [3838]),
        (LATENCY + "a;64;1;12.104\na;64;1;2.406.241\n", "latency_ns", [12104, 2406241]),
        (LATENCY + "a;64;1;12,104\na;64;1;12,5\n", "latency_ns", [12.104, 12.5]),
        ("program;payload_bytes;gbps\na;64;7.365\n", "gbps", [7.365]),
        (LATENCY + "a;64;1;12'104\n", "latency_ns", [12104]),
        ("program,payload_bytes,pps\na,16,125000000\n", "gbps", [16]),
    ],
)
def test_a_number_is_read_when_its_column_or_its_file_settles_it(saved, text, column, values):
    assert list(read_file(saved(text))[1][column]) == values


@pytest.mark.parametrize("thousands", ["", ".", ",", " ", "'", "\u202f"])
def test_numbers_come_back_however_a_spreadsheet_groups_their_digits(saved, thousands):
    draw = random.Random(thousands)
    for mark in {".", ","} - {thousands}:
        places = [2, *draw.choices(range(5), k=200)]  # The first number shows the decimal mark.
        values = [round(10 ** draw.uniform(0, 9), n) for n in places]
        marks = str.maketrans({",": thousands, ".": mark})
        texts = (f"{v:,.{n}f}".translate(marks) for v, n in zip(values, places, strict=True))
        path = saved(LATENCY + "".join(f"a;64;1;{text}\n" for text in texts))
        assert list(read_file(path)[1]["latency_ns"]) == values


@pytest.mark.parametrize("text", ["1.234.5", "1,234,5", "12,34,567", "1.234,567.8", "1_0", "10⁶"])
def test_digits_in_groups_of_another_size_are_no_number(saved, text):
    with pytest.raises(Netsm4Error, match="not a number"):
        read_file(saved(f"{LATENCY}a;64;1;{text}\n"))


@pytest.mark.parametrize(
    "text, column, value",
    [
        ("Program;Payload (B);Trial;Latency (µs)\nx;64;1;12,5 µs\n", "latency_ns", 12_500),
        ("program,payload_bytes,trial,latency_ms\nx,64,1,0.0101\n", "latency_ns", 10_100),
        ("program,payload_bytes,Throughput (Mbps)\nx,64,7365\n", "gbps", 7.365),
        ("program,payload_bytes,Mpps\nx,64,14.385\n", "pps", 14_385_000),
        ("program,payload_bytes,gbps,port_mbps\nx,64,7,\n", "port_gbps", 100),
        ("link_gbps,encrypted,bytes,trial,RTT (ns)\n10,no,2,1,4200\n", "rtt_us", 4.2),
    ],
)
def test_a_heading_in_another_unit_is_converted(tmp_path, text, column, value):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    assert list(read_file(tmp_path / "a.csv")[1][column]) == [value]


def test_renaming_a_column_cannot_change_its_unit(tmp_path):
    (tmp_path / "a.csv").write_text("program,payload_bytes,trial,Delay (us)\nx,64,1,12\n")
    with pytest.raises(Netsm4Error, match="read us as ns; name it latency_us"):
        read_file(tmp_path / "a.csv", {"Delay (us)": "latency_ns"})
    assert list(read_file(tmp_path / "a.csv", {"Delay (us)": "latency_us"})[1].latency_ns) == [12e3]


def test_table_two_can_be_typed_as_the_paper_prints_it(saved):
    text = "Program;SRAM;TCAM;VLIW Instruction;PHV;Hash unit;Stage\na;10,10%;22,22 %;1;2;0,00%;10\n"
    row = read_file(saved(text))[1].iloc[0]
    assert (row["sram"], row["tcam"], row["computing_stages"]) == (10.1, 22.22, 10)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (SWEEP + "\na,64,1,1,5,-4\n", ":3: received_pps is '-4', which is negative"),
        (SWEEP + "a,64,1,1,5\n", ":2: received_pps is empty"),
        (SWEEP + "a,64,1,1,5,inf\n", ":2: received_pps is 'inf', which is not a number"),
        (SWEEP + "a,64,1,1,5,1e999\n", "too large"),
        (SWEEP + "a,64.5,1,1,5,4\n", "not a whole number"),
        (SWEEP + "a,0,1,1,5,4\n", "payload_bytes is '0'"),
        (SWEEP + "a,64,1,1,5,4,5\n", ":2: 7 cells under 6 headings"),
        (SWEEP + '"a,64,1,1,5,4\nb,64,1,1,5,4\n"c",64,1,1,5,4\n', ":2: rows inside a quoted cell"),
        ("title\n" + SWEEP.replace("trial,", ""), ":2: there is no column trial"),
        (SWEEP.replace(",received_pps", ""), ":1: there is no column received_pps"),
        (SWEEP.replace("trial", "gbps"), ":1: there is no column trial"),
        (LATENCY + "a;64;1;120,104\n", ":2: latency_ns is '120,104', which is ambiguous"),
        ('program,payload_bytes,latency_us\na,64,"6,8"\na,64,12.104\n', "'12.104', which is ambig"),
        (LATENCY + "a;64;1;12.104\n", ":2: latency_ns is '12.104', which is ambiguous"),
        ('program,payload_bytes,gbps\na,64,"7,365"\n', "write 7365 if it is thousands, or 7,3650"),
        ("program;payload_bytes;gbps\na;64;6,8\nb;64;3.6\nc;64;7.365\n", ":4: gbps is '7.365', wh"),
        ("link_gbps,bytes,gbps,program\n", ":1: there is no column encrypted, trial"),
        ("program,payload_bytes,gbps\na,64,\n", ":2: no gbps or pps"),
        ("program,payload_bytes,gbps,Gbps\n", ":1: 2 columns are gbps"),
        ("program,payload_bytes,,gbps\na,64,7,3\n", ":2: '7' is under no heading"),
        ("program,payload_bytes,trial,gbps,latency_ns\n", "file of its own"),
        ("program,keys,source\na,1,guess\n", "write one of published"),
        (CLEAN + "Total,192,1207.865\n", "sums up other rows"),
        ("link_gbps,encrypted,bytes,trial,gbps\n10,maybe,2,1,9\n", "neither true nor false"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("", "no column of results"),
    ],
)
def test_a_fault_is_named_with_file_and_line(saved, text, said):
    path = saved(text)
    with pytest.raises(Netsm4Error) as error:
        read_paths([path])
    assert str(error.value).startswith(str(path))
    assert said in str(error.value)


def test_lines_count_titles_gaps_and_cells_of_several_lines(saved):
    frame = read_file(saved('Keys\n\nprogram,keys,note\na,1,"two\nlines"\n\nb,2,\n'))[1]
    assert list(frame["line"]) == [4, 7]


def test_other_headings_are_renamed_on_request(saved):
    path = saved("Cipher;Size;Speed [Gb/s]\na;64;6,8\n")
    columns = {"cipher": "program", "Size": "payload_bytes", "Speed [Gb/s]": "gbps"}
    records = read_paths([path], columns)
    assert list(records["throughput"]["gbps"]) == [6.8] and not list(
        unused_renames(records, columns)
    )


def test_a_folder_says_what_it_skipped_and_reads_nothing_twice(saved, tmp_path):
    path = saved(CLEAN, "day 1/A.CSV")
    saved("program,payload_bytes,gbps,file\nb,64,1,x\n", "day 2/b.csv")
    for name in ("book.ods", "bw.log", "._A.csv"):
        saved("", name)
    write_files(tmp_path / "report", {"claims.csv": "id\n", "fig7a.csv": CLEAN}, REPORT)
    saved("name,shelf\nDAC,3\n", "cables.csv")
    saved(SWEEP, "template.csv")
    records = read_paths([tmp_path, path])
    assert list(records["throughput"]["own:file"]) == ["", "", "x"]
    assert records["latency"].empty
    reasons = ["workbook", "netsm4 import", "no column of results", "report", "report", "no rows"]
    assert [why in line for why, line in zip(reasons, records.skipped, strict=True)] == [True] * 6


def test_a_file_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr("netsm4.files._MAX_BYTES", 10)
    with pytest.raises(Netsm4Error, match="split it"):
        read_file(saved(CLEAN))

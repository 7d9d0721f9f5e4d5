"""`netsm4 analyze`, from a folder to the files of a report."""

import csv
import json
import re
from html.parser import HTMLParser

import pytest

from netsm4.analysis import claims, figures, read_evidence

CLAIM_COLUMNS = "id,paper,section,claim,published,ours,unit,source,tolerance,verdict"


@pytest.fixture
def few_figures(monkeypatch):
    """Drawing is slow, and these tests are about files."""
    chosen = (figures.fig7a, figures.fig7c, figures.all_throughput)
    monkeypatch.setattr(figures, "SECTIONS", {"NET-SM4": chosen})


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


def test_changing_one_raw_row_changes_the_figure_its_table_and_its_verdict(cli, run, few_figures):
    out = run.path / "report"  # inside the data, where the second run must not read it back

    def results(peak):
        header = "program,payload_bytes,loop_ports,trial,offered_pps,Rx pps"
        run.write("s.csv", header, "sm4-4x2,64,1,1,5e6,5e6", f"sm4-4x2,64,1,1,2e7,{peak}")
        ran = cli("analyze", run.path, "--column", "Rx pps=received_pps", "--out", out, "--json")
        assert json.loads(ran.out)["drawn"] == ["fig7a", "all-throughput"]
        (claim,) = [row for row in rows(out / "claims.csv") if row["id"] == "sm4.one_port.gbps"]
        files = [(out / name).read_bytes() for name in ("fig7a.png", "all-throughput.tex")]
        return rows(out / "fig7a.csv")[0]["gbps"], claim["verdict"], files

    before, after = results("1.44e7"), results("1e7")
    assert (before[:2], after[:2]) == (("7.3728", "confirmed"), ("5.12", "differs"))
    assert all(old != new for old, new in zip(before[2], after[2], strict=True))
    assert (out / "claims.csv").read_text(encoding="utf-8").startswith(CLAIM_COLUMNS)


def test_report_is_about_the_users_rows_and_their_labels_stay_text(cli, run, tmp_path, few_figures):
    name = '=<script>alert("x")</script>'
    run.write("s.csv", "program,payload_bytes,gbps", f"{name},64,7")
    run.write("notes.csv", "who,when", "me,today")
    out = tmp_path / "out"
    ran = cli("analyze", run.path, "--out", out)
    assert "1 measured point, which tests no claim" in ran.out and "notes.csv" in ran.err
    page = Page(out / "index.html")
    assert "script" not in page.tags and name in page.text
    order = ("s.csv", "1 measured point.", "notes.csv", "Your rows test no claim", "Fig. 7(a)")
    assert sorted(order, key=page.text.index) == list(order)
    assert not re.search(r"needs hardware|SipID|Nothing here was measured|Fig. 7\(c\)", page.text)
    raw = Page(out / "raw/fig7a.html")
    assert "script" not in raw.tags and "s.csv, line 2" in raw.text
    files = {address for address in page.addresses if not address.startswith("raw/")}
    files |= {"raw", "index.html", "report.json", ".netsm4-outputs"}
    assert files == {path.name for path in out.iterdir()}
    assert list(rows(out / "fig7a.csv")[-1].items()) == [
        *(("program", f"'{name}"), ("payload_bytes", "64")),
        *(("gbps", "7"), ("source", "measured")),
    ]


def test_second_report_removes_the_figure_that_lost_its_data(cli, run, tmp_path, few_figures):
    out = tmp_path / "out"
    run.write("a.csv", "program,keys", "sm4-4x2,10")
    cli("analyze", run.path, "--out", out)
    first = (out / "fig7c.pdf").read_bytes()
    assert first.startswith(b"%PDF") and not re.search(rb"CreationDate|/Type3", first)
    run.write("a.csv", "program,payload_bytes,gbps,loop_ports", "sm4-4x2,64,7,2")
    cli("analyze", run.path, "--out", out)
    assert not list(out.glob("fig7c.*"))


def test_users_file_with_a_figures_name_is_never_overwritten(cli, run, few_figures):
    run.write("fig7a.csv", "program,payload_bytes,gbps", "sm4-4x2,64,7")
    ran = cli("analyze", run.path, "--out", run.path)
    assert ran.code == 2 and "fig7a.csv" in ran.err
    assert [path.name for path in run.path.iterdir()] == ["fig7a.csv"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (("program,payload_bytes,gbps", "sm4-4x2,64,7", "sm4-4x2,128,-4"), "s.csv:3"),
        (("program,gbps", "sm4-4x2,7"), "s.csv:1: there is no column payload_bytes"),
        (("program,payload_bytes,gbps",), "nothing to analyze"),
    ],
)
def test_bad_file_is_named_and_nothing_is_written(cli, run, tmp_path, lines, message):
    run.write("s.csv", *lines)
    ran = cli("analyze", run.path, "--out", tmp_path / "out")
    assert ran.code == 2 and message in ran.err and ran.err.count("\n") == 1
    assert not (tmp_path / "out").exists()


def test_column_without_two_names_is_refused(cli, tmp_path):
    ran = cli("analyze", "--column", "gbps", "--out", tmp_path)
    assert ran.code == 2 and "THEIRS=OURS" in ran.err


def test_a_rename_that_fits_no_file_gets_a_warning(cli, run, few_figures, tmp_path):
    run.write("a.csv", "program,payload_bytes,gbps,Temperature", "sm4-4x2,64,6.8,41")
    run.write("b.csv", "program,payload_bytes,Speed", "sm4-fast,64,11.9")
    columns = ("--column", "speed=gbps", "--column", "temprature=note")
    ran = cli("analyze", run.path, *columns, "--out", tmp_path / "out", "--json")
    assert [warning for warning in json.loads(ran.out)["warnings"] if "renamed" in warning] == [
        "no file has a column temprature, so nothing was renamed; did you mean temperature?"
    ]


def test_imported_perftest_log_reaches_figure_8(cli, run, samples):
    settings = ("--set", "link_gbps=200", "--set", "encrypted=yes")
    cli("import", samples / "logs" / "ib_write_bw.log", *settings, "--out", run.path / "bw.csv")
    drawn = figures.fig8a(run.evidence()).rows["gbps"].tolist()
    assert drawn == [float(rows(run.path / "bw.csv")[0]["gbps"])]


def test_table2_leaves_out_the_explorers_designs():
    programs = set(figures.table2(read_evidence()).rows["program"])
    assert "sm4-4x2" in programs and programs.isdisjoint({"sm4-2x1", "sm4-8x2"})


def test_shipped_data_gives_every_exhibit(report):
    assert set(report.skipped) <= {"throughput", "latency", "latency-cdf"}
    groups = (section for name, section in figures.SECTIONS.items() if name != figures.YOURS)
    makers = [make for section in groups for make in section]
    assert [e.name.replace("-", "_") for e in report.exhibits] == [m.__name__ for m in makers]


def test_shipped_data_decides_every_claim_from_current_records(report):
    assert (report.claims.skipped, report.evidence.warnings) == ({}, [])


def test_shipped_results_name_their_source_and_none_is_measured(report):
    assert all(exhibit.rows["source"].str.len().all() for exhibit in report.exhibits)
    assert list(figures.fig7a(report.evidence).rows) == [
        "program",
        "payload_bytes",
        "gbps",
        "source",
    ]
    found = report.claims.rows
    assert set(found["verdict"]) == set(claims.VERDICTS) - {"inconclusive"}
    assert "measured" not in set(found["source"])
    assert set(found["source"][found["verdict"] == "confirmed"]) <= {
        "compiler",
        "compiler (stale)",
        "emulated",
    }
    why = found["why"][found["verdict"] == "differs"]
    assert not why.isin(["", "The rows do not bear this out."]).any()


def test_copy_of_the_published_data_takes_the_place_of_ours(run):
    header = "id,program,payload_bytes,gbps,source"
    run.write("s.csv", header, "sm4.one_port.gbps,sm4-4x2,64,9,published", ",sm4-4x2,64,9,measured")
    assert figures.fig7a(run.evidence()).rows["gbps"].tolist() == [9, 9]
    assert run.verdict("sm4.one_port.gbps")["verdict"] == "confirmed"

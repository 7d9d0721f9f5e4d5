"""The report's folder stands alone: its pages, raw rows, and tables that LaTeX compiles."""

import csv
import random
import re
import shutil
import subprocess
from dataclasses import replace
from urllib.parse import unquote

import pandas as pd
import pytest

from netsm4.analysis import analyze, citations, figures, read_evidence, tables
from netsm4.analysis.page import markdown_pages
from netsm4.analysis.raw_rows import RawRows

SUMMARY = "program,payload_bytes,gbps"


@pytest.fixture
def saved(run, tmp_path, monkeypatch):
    """Write the run's report, with one table only, since drawing is slow."""
    monkeypatch.setattr(figures, "SECTIONS", {"All points": (figures.all_throughput,)})

    def save():
        analyze(run.evidence()).save(tmp_path / "out")
        return tmp_path / "out"

    return save


def test_citation_names_exactly_the_rows_of_its_point():
    draw = random.Random(0)
    rows = pd.DataFrame(
        {"file": name, "line": line, "point": draw.choice([1, 2, None])}
        for name in ("b, 1:2.csv", "a.csv")
        for line in sorted(draw.sample(range(2, 90), 60))
    )
    cited = citations.of_each_group(rows, ["point"]).fillna(0).set_index("point")["origin"]
    for point, own in rows.fillna(0).groupby("point"):
        files = citations.by_file(cited[point]).items()
        named = [(name, line) for name, runs in files for line in citations.lines(runs)]
        assert named == sorted(zip(own["file"], own["line"], strict=True))
    assert citations.joined(cited) == citations.joined(citations.of_each_row(rows))


def test_point_and_verdict_link_to_all_their_rows_in_every_file(run, saved):
    run.sweep(("sm4-4x2", 64, 1, 1, 7), ("sm4-2x2", 64, 1, 1, 3), ("sm4-4x2", 64, 1, 2, 7.2))
    run.write("more.csv", SUMMARY, "sm4-2x2,64,3", "sm4-4x2,64,7.4")
    out = saved()
    index = (out / "index.html").read_text(encoding="utf-8")
    for name, anchor in (("all-throughput", "row-2"), ("claims", "sm4.one_port.gbps")):
        assert f'href="raw/{name}.html#{anchor}"' in index
        page = (out / "raw" / f"{name}.html").read_text(encoding="utf-8")
        section = page.partition(f'id="{anchor}"')[2].partition("</section>")[0]
        assert "sweep.csv</a>, lines 2-5, 10-13<" in section and "more.csv</a>, line 3<" in section
        assert len(re.findall(r" \d+  sm4-4x2,", section)) == 9 and "2x2" not in section
        assert re.findall(r"<mark> +(\d+)", section) == ["4", "12"]
        assert "line 12 is 14,062,500 packets/s × 64 B × 8 bits = 7.2 Gbps" in section
    page = (out / "raw/all-throughput.html").read_text(encoding="utf-8")
    assert "(7 + 7.2 + 7.4) / 3 = 7.2 Gbps" in page
    assert (out / "raw/my-run/sweep.csv").read_bytes() == (run.path / "sweep.csv").read_bytes()


def test_a_copy_keeps_its_name_unless_only_letter_case_tells_it_from_another():
    rows = pd.DataFrame({"program": ["mine"], "payload_bytes": [64], "gbps": [7]})
    addresses = RawRows(read_evidence({"Lab": rows, "lab": rows})).addresses
    assert addresses["Lab DataFrame"] == "raw/Lab-DataFrame.csv"
    assert addresses["lab DataFrame"] == "raw/lab-DataFrame-2.csv"


def test_claims_read_as_plain_words(run, saved):
    run.write("k.csv", "program,keys", "chacha20,1")
    run.write("s.csv", SUMMARY, "sm4-4x2,64,7", "chacha20,64,4.5")
    page = (saved() / "index.html").read_text(encoding="utf-8")
    assert ">1\xa0key<" in page and ">55.56%<" in page


def test_the_summary_names_each_main_claim_under_its_computed_verdict(report):
    def front_page(*differing):
        rows = report.claims.rows.copy()
        rows.loc[rows["id"].isin(differing), "verdict"] = "differs"
        changed = replace(report, claims=replace(report.claims, rows=rows))
        return " ".join(markdown_pages(changed, raw)["index"].split())

    raw = RawRows(report.evidence)
    page = front_page()
    assert "**We confirm** that the design fits the chip, its 7 loops for 64 bytes" in page
    assert "Abstract; section VI. A result must be below the published value." in page
    assert "**We could not confirm** that the design fits" in front_page("sm4.fits")


def test_every_link_of_every_page_leads_somewhere(run, saved):
    run.write("a b#.csv", SUMMARY, "sm4-4x2,64,7")
    texts = {path: path.read_text(encoding="utf-8") for path in saved().rglob("*.html")}
    assert len(texts) == 3
    for path, text in texts.items():
        for address, anchor in re.findall(r'href="(?!https?:)([^"#]*)#?([^"]*)"', text):
            target = (path.parent / unquote(address)).resolve() if address else path
            assert target.exists(), (path.name, address)
            assert not anchor or f'id="{anchor}"' in texts[target], (path.name, address, anchor)


def test_second_report_keeps_the_notebooks_and_drops_the_copy_of_a_file_that_went(run, saved):
    run.write("a.csv", "my results", "", "program;payload_bytes;gbps;note", "sm4-4x2;64;7;=1+1")
    out = saved()
    with (out / "raw/my-run/a.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file, delimiter=";"))[3] == ["sm4-4x2", "64", "7", "'=1+1"]
    read_back = read_evidence([run.path, out]).records["throughput"]
    assert (read_back["source"] == "measured").sum() == 1

    (out / "notebooks").mkdir()
    (out / "notebooks/00-index.html").touch()
    (run.path / "a.csv").rename(run.path / "b.csv")
    page = (saved() / "index.html").read_text(encoding="utf-8")
    assert '<a href="notebooks/00-index.html">The course</a>' in page
    assert [path.name for path in (out / "raw/my-run").glob("*.csv")] == ["b.csv"]


def test_ours_adds_no_figure_or_claim_that_the_users_rows_do_not_touch(run, tmp_path, monkeypatch):
    makers = (figures.table2, figures.all_keys, figures.all_latency)
    monkeypatch.setattr(figures, "SECTIONS", {"Tables": makers})
    run.write("k.csv", "program,keys", "sm4-4x2,4000")
    analyze(run.evidence(ours=True)).save(tmp_path / "out")
    assert [path.stem for path in (tmp_path / "out").glob("*.tex")] == ["all-keys"]
    page = (tmp_path / "out/index.html").read_text(encoding="utf-8")
    claims = re.findall(r'<tr id="(.+?)"', page)
    assert "sm4.4x2.keys" in claims and all("keys" in claim for claim in claims)


def test_a_figure_with_too_many_series_is_missed_with_a_warning(run, monkeypatch):
    monkeypatch.setattr(figures, "SECTIONS", {figures.YOURS: (figures.throughput, figures.latency)})
    run.write("s.csv", SUMMARY, *(f"scheme {n},64,7" for n in range(41)))
    (warning,) = analyze(run.evidence()).warnings
    assert warning.startswith("throughput was not drawn: there are 41 series")


def test_every_shipped_point_cites_its_rows_and_every_figure_has_sentences(report):
    for exhibit in report.exhibits:
        if exhibit.name not in ("model-parameters", "open-choices"):  # which are no results
            assert len(list(filter(None, exhibit.origins))) == len(exhibit.rows), exhibit.name
        assert exhibit.description.endswith(".") and "<" not in exhibit.description
    decided = report.claims.rows.query("source != 'published'")
    assert decided["raw_rows"].str.contains("data/(?:modelled|compiler)/").all()


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="no LaTeX")
def test_latex_prints_every_row_of_every_table(report, tmp_path):
    odd = [
        "≥ 5 µs ± 1 × 2",
        "Müller’s 交换机 ð",
        r"[*] $\input{x} & ~^_#% <|>",
        "a long remark " * 9,
    ]
    rows = pd.DataFrame({"label": [f"row{n}x" for n in range(560)], "note": odd * 140})
    texts = [tables.latex(rows, "long", "A caption with ≥ and 交.")]
    texts += [e.contents()[f"{e.name}.tex"] for e in report.exhibits if e.draw is None]
    body = "\n\\clearpage\n".join(texts)
    start = r"\documentclass[twocolumn]{article}\usepackage{graphicx}\begin{document}"
    (tmp_path / "t.tex").write_text(f"{start}\n{body}\\end{{document}}", encoding="utf-8")
    options = {"cwd": tmp_path, "capture_output": True, "text": True, "errors": "replace"}
    log = subprocess.run(["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "t"], **options)
    assert log.returncode == 0 and "Float too large" not in log.stdout, log.stdout[-2000:]
    printed = subprocess.run(["pdftotext", "t.pdf", "-"], **options).stdout
    assert re.findall(r"row\d+x", printed) == rows["label"].tolist()

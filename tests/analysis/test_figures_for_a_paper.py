"""A researcher's new scheme beside three baselines, as figures and tables for their own paper."""

import io
import random
import shutil
import subprocess

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from netsm4 import Netsm4Error, figures, read_evidence
from netsm4.analysis import tables

RATES = {"sm4-4x2": 7.3, "chacha20": 3.6, "aes-256": 1.8, "My_Cipher": 9.8}
CHOICES = {
    "programs": ["My_Cipher", "NET-SM4", "chacha20", "P4-AES"],
    "labels": ["Ours $k$", "SM4", "ChaCha", "AES & co"],
    "published": False,
}


@pytest.fixture(scope="module")
def exhibit():
    rows = pd.DataFrame(
        {"program": name, "payload_bytes": 64 * n, "trial": trial, "gbps": gbps / n + trial / 100}
        for name, gbps in RATES.items()
        for n in (1, 2)
        for trial in (0, 1, 2, 3, 4)
    )
    return figures.fig6a(read_evidence(rows))


def texts(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


@pytest.mark.parametrize("kind", ["lines", "bars", "points"])
def test_plot_draws_the_chosen_series_on_the_callers_axes_in_their_style(exhibit, kind):
    style = {"font.family": "serif", "font.size": 6, "axes.prop_cycle": "cycler(color='rgbk')"}
    with plt.rc_context(style):
        axes = Figure().subplots()
        assert exhibit.plot(axes, kind=kind, **CHOICES) is axes
        first = axes.patches[0].get_facecolor() if kind == "bars" else axes.lines[0].get_color()
        assert to_hex(first) == "#ff0000"
    assert texts(axes) == CHOICES["labels"] == axes.get_legend_handles_labels()[1]
    assert (axes.yaxis.label.get_family(), axes.yaxis.label.get_size()) == (["serif"], 6)
    ours = axes.patches[0].get_height() if kind == "bars" else axes.lines[0].get_ydata()[0]
    assert ours == pytest.approx(9.82)
    # The deviation of five trials is 0.0158, and Student's t for them is 2.776.
    bar = axes.collections[0].get_segments()[0][:, 1]
    assert bar == pytest.approx([9.82 - 0.0196, 9.82 + 0.0196], abs=1e-4)


def test_published_points_are_explained_and_a_users_names_stay_text(exhibit):
    axes = exhibit.plot(Figure().subplots(), ["sm4-4x2"], {"NET-SM4": "SM4"})
    assert texts(axes) == ["SM4", "Measured", "Paper"]
    odd = pd.DataFrame({"program": [r"$\frac{$"], "payload_bytes": [64], "gbps": [1]})
    axes = figures.throughput(read_evidence(odd)).plot(Figure().subplots())
    axes.figure.savefig(io.BytesIO(), dpi=20)
    assert texts(axes) == [r"\$\frac{\$"]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"programs": ["Mine"]}, "no rows of 'Mine' here; choose from NET-SM4"),
        ({"programs": ["chacha20"], "labels": ["a", "b"]}, "one text for each of chacha20"),
        ({"programs": []}, "no rows are left"),
        ({"kind": "pie"}, "lines, bars, points"),
    ],
)
def test_a_wrong_choice_is_named(exhibit, choice, message):
    with pytest.raises(Netsm4Error, match=message):
        exhibit.plot(Figure().subplots(), **choice)


def test_a_resized_figure_clips_nothing_and_embeds_no_type_3_font(exhibit):
    figure, pdf = exhibit.figure(), io.BytesIO()
    figure.set_size_inches(2.3, 2.3)
    figure.savefig(pdf, format="pdf")
    assert b"/Type3" not in pdf.getvalue() and b"/CIDFontType2" in pdf.getvalue()
    box = figure.get_tightbbox()
    assert box.x0 >= 0 and box.y0 >= 0 and box.x1 <= 2.3 and box.y1 <= 2.3


def test_table_has_a_row_for_each_system_and_the_callers_caption(exhibit):
    table = exhibit.table(**CHOICES, caption=r"Throughput~\cite{x}.")
    assert table.index.tolist() == CHOICES["labels"] and table.columns.tolist() == [64, 128]
    assert table.loc["SM4"].tolist() == pytest.approx([7.32, 3.67])
    latex = table.to_latex(label="tab:x")
    for part in (r"\caption{Throughput~\cite{x}.}", r"\toprule", r"AES \& co & 1.82 & 0.92 \\"):
        assert part in latex
    assert exhibit.table(["My_Cipher"], intervals=True).iloc[0, 0] == "9.82 ± 0.02"
    assert exhibit.table(["NET-SM4"]).index.tolist() == ["NET-SM4(4,2)", "NET-SM4(4,2): Paper"]


def test_a_table_of_resources_takes_the_same_choices(report):
    table = figures.table1(report.evidence).table(["P4-AES", "NET-SM4"], ["AES", "SM4"], False)
    assert table.index.tolist() == ["AES", "SM4"] and r"SRAM (\%)" in table.to_latex()


def test_each_run_of_a_program_can_have_its_own_label():
    one = pd.DataFrame({"program": ["mine"], "payload_bytes": [64], "gbps": [1]})
    exhibit = figures.throughput(read_evidence({"old": one, "new": one.assign(gbps=2)}))
    usual = exhibit.table().sort_values(64).index
    table = exhibit.table(labels=dict(zip(usual, ["v1", "v2"], strict=True)))
    assert table[64].to_dict() == {"v1": 1, "v2": 2}


@pytest.mark.parametrize("count", [7, 5000])
def test_cdf_gives_the_fraction_of_samples_at_or_below_each_latency(count):
    draw = random.Random(count)
    samples = np.array([2000 + draw.expovariate(1e-4) for _ in range(count)])
    rows = pd.DataFrame({"program": "mine", "payload_bytes": 64, "latency_ns": samples})
    exhibit = figures.latency_cdf(read_evidence(rows))
    times, shares = exhibit.plot(Figure().subplots()).lines[0].get_data()
    assert (shares[0], shares[-1]) == (0, 1) and len(times) > min(count, 1000)
    below = np.searchsorted(np.sort(samples / 1e3), times[1:] + 1e-9) / count
    assert shares[1:] == pytest.approx(below)
    assert exhibit.table()["Median (µs)"].tolist() == pytest.approx([np.median(samples) / 1e3])


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftohtml")), reason="no LaTeX")
def test_a_wide_table_is_split_and_not_shrunk(tmp_path):
    rows = pd.DataFrame({f"column_{n}": [f"cell{n}x " * (1 + n % 6)] for n in range(24)})
    start = r"\documentclass[twocolumn]{article}\usepackage{graphicx}\begin{document}"
    (tmp_path / "t.tex").write_text(f"{start}\n{tables.latex(rows, 't', 'c')}\\end{{document}}")
    options = {"cwd": tmp_path, "capture_output": True, "text": True, "check": True}
    subprocess.run(["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "t"], **options)
    printed = subprocess.run(["pdftohtml", "-xml", "-zoom", "1", "-stdout", "t.pdf"], **options)
    sizes = [int(part.split('"')[0]) for part in printed.stdout.split('size="')[1:]]
    assert min(sizes) >= 8 and all(f"cell{n}x" in printed.stdout for n in range(24))

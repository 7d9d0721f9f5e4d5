"""Running, recording and publishing notebooks, on small ones made here."""

import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from netsm4.campaigns.plan import Plan
from netsm4.course import notebooks, record

OPENING = "# {}\n\n**Aim.** A test. **Needs.** Nothing. **Time.** None.\n\n"


def notebook(path, prose, *code):
    cells = [new_markdown_cell(OPENING.format(path.stem[3:]) + prose), *map(new_code_cell, code)]
    metadata = {"kernelspec": {"name": "elsewhere", "display_name": "Another"}}
    nbformat.write(new_notebook(cells=cells, metadata=metadata), path)
    return path


@pytest.fixture
def small_course(tmp_path, monkeypatch, small_manual):
    folder = tmp_path / "course"
    folder.mkdir()
    monkeypatch.setattr(notebooks, "NOTEBOOKS", folder)
    monkeypatch.setattr(record, "Plan", lambda: Plan(programs=("sm4-1x2",), payloads=(64,)))
    # Drawing every figure is tested with the report.
    monkeypatch.setattr("netsm4.analysis.figures.SECTIONS", {})
    monkeypatch.setattr("netsm4.reproduction.with_design_figures", lambda report: report)
    return folder


def test_recording_gives_the_same_bytes_whatever_kernels_the_user_has(tmp_path, monkeypatch):
    broken = tmp_path / "jupyter/kernels/python3"
    broken.mkdir(parents=True)
    (broken / "kernel.json").write_text('{"argv": ["no-such-python"], "display_name": "x"}')
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    code = ("print({'a', 'b', 'c', 'd'})", "6 * 7")
    (tmp_path / "other").mkdir()
    paths = [
        notebook(folder / "01-a.ipynb", "", *code) for folder in (tmp_path, tmp_path / "other")
    ]
    assert record.main(list(map(str, paths))) == 0
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert "'a'" in notebooks.read(paths[0]).cells[1].outputs[0].text


def test_a_notebook_that_fails_or_shows_a_local_path_is_left_as_it_was(tmp_path, capsys):
    paths = [
        notebook(tmp_path / "01-fails.ipynb", "", "1", "1 / 0"),
        notebook(tmp_path / "02-path.ipynb", "", "import os\nprint(os.getcwd())"),
    ]
    before = [path.read_bytes() for path in paths]
    assert record.main(list(map(str, paths))) == 2
    assert [path.read_bytes() for path in paths] == before
    said = capsys.readouterr().err
    assert "01-fails.ipynb stopped in code cell 2: ZeroDivisionError" in said
    assert "02-path.ipynb shows" in said


def test_reproduce_writes_linked_offline_pages_and_can_run_again(small_course, tmp_path, cli):
    prose = r"$$a \oplus b$$" + "\n\nSee [this](00-index.ipynb)."
    notebook(small_course / "00-index.ipynb", prose, "print('<b>', 6 * 7)")
    out = tmp_path / "my results"
    first = cli("reproduce", "--out", out)
    assert first.code == 0
    assert first.out.splitlines()[-1].endswith(str(out / "index.html"))
    assert 'href="notebooks/00-index.html"' in (out / "index.html").read_text(encoding="utf-8")
    page = (out / "notebooks/00-index.html").read_text(encoding="utf-8")
    assert "<math" in page and "&lt;b&gt; 42" in page
    assert '.ipynb"' not in page
    rows = (out / "modelled/loops.csv").read_text()
    assert "sm4-1x2,64,32," in rows

    (out / "modelled/loops.csv").write_text("my notes")
    assert "loops.csv has been edited" in cli("reproduce", "--out", out).err
    (out / "modelled/loops.csv").unlink()
    again = json.loads(cli("reproduce", "--out", out, "--json").out)
    assert (out / "modelled/loops.csv").read_text() == rows
    assert "loops.csv" in again["changed"]  # One program's rows are not the shipped file.


def test_a_failing_notebook_fails_the_reproduction_but_keeps_the_report(
    small_course, tmp_path, cli
):
    notebook(small_course / "00-index.ipynb", "", "assert 1 == 2, 'not so'")
    ran = cli("reproduce", "--out", tmp_path / "out")
    assert ran.code == 2
    assert "00-index.ipynb stopped in code cell 1: AssertionError: not so" in ran.err
    assert (tmp_path / "out/index.html").exists()
    assert "not so" in (tmp_path / "out/notebooks/00-index.html").read_text(encoding="utf-8")


def test_reproduce_leaves_a_users_own_page_alone(tmp_path, cli):
    (tmp_path / "index.html").write_text("mine")
    ran = cli("reproduce", "--out", tmp_path)
    assert ran.code == 2 and "would be lost" in ran.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]

"""Each starter fails with a hint, and each solution passes."""

import pytest

from netsm4.course import notebooks
from netsm4.course.exercises import PROGRAM, check
from netsm4.course.listing import edit
from netsm4.files import NOTEBOOKS


def printed_by(name, capsys):
    names = {}
    for cell in notebooks.read(NOTEBOOKS / name).cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    return capsys.readouterr().out


def test_every_starter_fails_with_a_hint(capsys):
    said = printed_by("15-exercises.ipynb", capsys)
    assert said.count(": not yet: ") == said.count("\nHint: ") == 10
    assert "raised" not in said and "your.p4" not in said  # They run, and are only wrong.
    assert "\n0 of 10 right." in said


def test_every_solution_passes(capsys):
    said = printed_by("solutions/15-solutions.ipynb", capsys)
    assert said.count(": right.") == 10
    assert said.endswith("10 of 10 right.\n")


@pytest.mark.parametrize(
    ("number", "answer", "told"),
    [
        (1, lambda key: 1 / 0, "ZeroDivisionError"),
        (3, ["a = x1 ^ x2 ^ x3"], "is not one operation"),
        (3, ["a = x1; a = x2"], "written twice"),
        (3, ["a = x1; b = a"], "reads 'a' too early"),
        (8, edit(PROGRAM.p4(), "t3.apply();", "t3.apply()"), "your.p4:"),
    ],
    ids=["raises", "two xors", "two writes", "early read", "syntax error"],
)
def test_a_slip_is_explained_and_does_not_stop_the_notebook(number, answer, told, capsys):
    check(number, answer)
    assert told in capsys.readouterr().out

"""The notebooks as they are kept. test_rerun.py runs them."""

import re

import pytest

from netsm4 import __version__
from netsm4.course import contents, notebooks
from netsm4.files import NOTEBOOKS

EVERY = pytest.mark.parametrize(
    "path", notebooks.shipped() + notebooks.solutions(), ids=lambda path: path.stem
)


@EVERY
def test_a_reader_with_no_kernel_sees_a_whole_clean_run_of_this_version(path):
    notebook = notebooks.read(path)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert all(output.output_type != "error" for cell in code for output in cell.outputs)
    assert __version__ in str(code[0].outputs)
    assert notebooks.blemishes(notebook) == []


@EVERY
def test_links_to_notebooks_and_docs_lead_somewhere(path):
    prose = " ".join(c.source for c in notebooks.read(path).cells if c.cell_type == "markdown")
    links = re.findall(r"\]\(([^)]+\.(?:ipynb|md))", prose)
    assert [link for link in links if not (path.parent / link).exists()] == []


def test_the_index_lists_the_notebooks_as_they_are():
    cells = notebooks.read(NOTEBOOKS / contents.INDEX).cells
    assert contents.table() in [cell.source for cell in cells]

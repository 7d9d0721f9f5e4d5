"""Every notebook, used as people use one: a cell is run again, and a value is changed.

A notebook invites a change with a comment above an assignment:

    # Try `128`, or `12`, which is refused.
    size = 64

The cells run in this process, which saves a kernel and its imports for each notebook.
`netsm4 reproduce` runs them in real kernels.
"""

import ast
import io
import re
import symtable
from contextlib import redirect_stdout
from dataclasses import dataclass

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter

import netsm4
from netsm4 import TESTBEDS, Netsm4Error, figures
from netsm4.analysis.exhibit import Exhibit
from netsm4.course import notebooks
from netsm4.files import NOTEBOOKS

EVERY = pytest.mark.parametrize(
    "path", notebooks.shipped() + notebooks.solutions(), ids=lambda path: path.stem
)
INVITATION = re.compile(r"^# Try (.*(?:\n# .*)*)\n(\w+ = )(.*)$", re.MULTILINE)


def cells_of(path):
    return [cell.source for cell in notebooks.read(path).cells if cell.cell_type == "code"]


def names(cell):
    """The global names that a cell binds, and those that it takes from other cells."""
    # From Python 3.12 on, symtable takes the variables of other comprehensions for globals.
    source = ast.unparse(ComprehensionsAsGenerators().visit(ast.parse(cell)))
    tables, used = [symtable.symtable(source, "cell", "exec")], set()
    bound = {s.get_name() for s in tables[0].get_symbols() if s.is_assigned() or s.is_imported()}
    for table in tables:
        used |= {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
        tables += table.get_children()
    return bound, used - bound


class ComprehensionsAsGenerators(ast.NodeTransformer):
    def visit_ListComp(self, node):
        return self.generic_visit(ast.GeneratorExp(node.elt, node.generators))

    visit_SetComp = visit_ListComp

    def visit_DictComp(self, node):
        pair = ast.Tuple([node.key, node.value], ast.Load())
        return self.generic_visit(ast.GeneratorExp(pair, node.generators))


class WatchAssertions(ast.NodeTransformer):
    """Note each assertion that is reached, and have `all`, `any` and `==` refuse to see nothing."""

    def __init__(self):
        self.lines = set()

    def visit_Assert(self, node):
        self.lines.add(node.lineno)
        for part in ast.walk(node.test):
            match part:
                case ast.Call(ast.Name("all" | "any"), [items]):
                    part.args = [self.call("_some", self.call("list", items))]
                case ast.Compare(left, [ast.Eq()], [right]) if not self.is_empty(right):
                    part.left = self.call("_some", left)
        return [ast.Expr(self.call("_reached", ast.Constant(node.lineno))), node]

    @staticmethod
    def call(name, argument):
        return ast.Call(ast.Name(name, ast.Load()), [argument], [])

    @staticmethod
    def is_empty(node):
        return ast.unparse(node) in ("[]", "{}")


def some(value):
    assert not hasattr(value, "__len__") or len(value), "an assertion was given no data"
    return value


@dataclass
class Kernel:
    scope: dict
    drawn: set

    def run(self, cell):
        """What the cell prints and shows."""
        watch, reached, printed = WatchAssertions(), set(), io.StringIO()
        tree = ast.fix_missing_locations(watch.visit(ast.parse(cell)))
        last = tree.body.pop().value if isinstance(tree.body[-1], ast.Expr) else ast.Constant(None)
        self.scope |= {"_some": some, "_reached": reached.add}
        with redirect_stdout(printed):
            exec(compile(tree, "cell", "exec"), self.scope)
            last = ast.fix_missing_locations(ast.Expression(last))
            value = eval(compile(last, "cell", "eval"), self.scope)
        assert reached == watch.lines, f"an assertion was never reached in:\n{cell}"
        return printed.getvalue(), self.shown(cell, value), self.plotted()

    def shown(self, cell, value):
        if not isinstance(value, Exhibit):
            return DisplayFormatter().format(value)[0]
        if cell not in self.drawn and value.draw:  # It is a function of its rows: once is enough.
            value.figure()
            self.drawn.add(cell)
        return value.title, value.rows.to_csv()

    @staticmethod
    def plotted():
        parts = [
            [line.get_xydata().tolist() for line in axes.lines] + list(map(str, axes.patches))
            for number in plt.get_fignums()
            for axes in plt.figure(number).axes
        ]
        plt.close("all")
        return parts


@pytest.fixture
def kernel(tmp_path, monkeypatch, quick_loading):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda: None)
    return Kernel({"__name__": "__main__"}, set())


def invitations(cell):
    """The cell with each value that it invites, and whether that value is to be refused."""
    for found in INVITATION.finditer(cell):
        words = found[1].replace("\n#", "")
        for value, refused in re.findall(r"`([^`]+)`(, which is refused)?", words):
            yield cell[: found.start(3)] + value + cell[found.end(3) :], bool(refused)


def dependents(cells, first):
    """The numbers of the later cells that use, directly or not, what one cell binds."""
    changed = names(cells[first])[0]
    for number in range(first + 1, len(cells)):
        bound, used = names(cells[number])
        if used & changed:
            changed |= bound
            yield number


@EVERY
def test_any_cell_can_be_run_again_and_any_invited_value_changed(path, kernel):
    cells, results = cells_of(path), []
    for cell in cells:
        results.append(kernel.run(cell))
        assert kernel.run(cell) == results[-1], f"a second run differs:\n{cell}"

    # Backwards, so that each cell meets whatever all the later ones have left behind.
    shared = set().union(*(names(cell)[1] for cell in cells))
    for number, cell in reversed(list(enumerate(cells))):
        later, spoilt = list(dependents(cells, number)), []
        for changed, refused in invitations(cell):
            if refused:
                with pytest.raises(Netsm4Error):
                    kernel.run(changed)
            else:
                after = [kernel.run(changed), *(kernel.run(cells[n]) for n in later)]
                assert after != [results[n] for n in (number, *later)], f"no change:\n{changed}"
                spoilt = [n for n in later if names(cells[n])[0] & shared]
        for n in (number, *spoilt):
            assert kernel.run(cells[n]) == results[n], f"a run after Run All differs:\n{cells[n]}"


@EVERY
def test_a_name_that_cells_share_is_bound_by_one_cell(path):
    bound, used = zip(*map(names, cells_of(path)), strict=True)
    shared = set().union(*used)
    assert [name for name in shared if sum(name in one for one in bound) > 1] == []


@EVERY
def test_every_assertion_has_a_message(path):
    nodes = [node for cell in cells_of(path) for node in ast.walk(ast.parse(cell))]
    assert [ast.unparse(n) for n in nodes if isinstance(n, ast.Assert) and not n.msg] == []


@EVERY
def test_every_invitation_is_in_the_form_that_is_tested(path):
    for cell in cells_of(path):
        assert len(re.findall(r"# Try\b", cell)) == len(INVITATION.findall(cell)), cell
        assert bool(list(invitations(cell))) == ("# Try" in cell), cell


def run_with(kernel, notebook, **values):
    """Run a notebook with some of its values changed, and give all that it prints and shows."""
    cells = cells_of(NOTEBOOKS / notebook)
    for name, value in values.items():
        (at,) = [n for n, cell in enumerate(cells) if re.search(rf"(?m)^{name} = ", cell)]
        cells[at] = re.sub(rf"(?m)^{name} = .*", f"{name} = {value!r}", cells[at])
    return "".join(f"{printed}{shown}" for printed, shown, _ in map(kernel.run, cells))


MY_RUN = {
    "summary.csv": "program,payload_bytes,loop_ports,gbps\nsm4-4x2,64,30,210\nmine,64,1,5000\n",
    "latency.csv": "program,payload_bytes,trial,latency_ns\nsm4-4x2,64,1,5100\n",
    "rdma.csv": "link_gbps,encrypted,bytes,trial,gbps\n25,no,256,1,18\n25,yes,256,1,17.9\n",
}


def written(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder.as_posix()


def test_notebook_09_shows_all_that_a_users_folder_supports_and_only_reads_it(kernel, tmp_path):
    files = MY_RUN | {"notes.csv": "item,count\ncables,4\n"}
    said = run_with(kernel, "09-your-own-data.ipynb", folder=written(tmp_path, files))
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files
    drawn = re.findall(r"(?m)^<Fig. (\S+):", said[: said.index("fig7c: no")])
    assert drawn == ["6(b)", "7(b)", "8(a)"] and "fig7c: no key rows" in said
    assert re.search(r"Left out: \S*notes.csv", said) and re.search(r"\S*summary.csv:3", said)
    assert "214 Gbps" in said


def test_notebook_17_draws_the_reports_figures_and_a_users_by_one_path(kernel, tmp_path):
    run_with(kernel, "17-the-whole-paper.ipynb")
    for make in figures.SECTIONS["The NET-SM4 paper"]:
        rows = [make(one).rows for one in (kernel.scope["evidence"], netsm4.read_evidence())]
        pd.testing.assert_frame_equal(*rows)
    said = run_with(kernel, "17-the-whole-paper.ipynb", FOLDER=written(tmp_path, MY_RUN))
    assert "fig7c is skipped" in said and "fig7b is skipped" not in said
    assert 210 in figures.fig6b(kernel.scope["evidence"]).rows["gbps"].tolist()


def test_notebook_08_keeps_a_campaign_on_a_users_testbed_and_says_where(kernel, tmp_path):
    loop = '{ port = 8, role = "loop" },'
    more = loop + '{ port = 12, role = "loop" }, { port = 68, role = "loop" },'
    (tmp_path / "mine.toml").write_text((TESTBEDS / "laptop.toml").read_text().replace(loop, more))
    said = run_with(kernel, "08-testbed.ipynb", TESTBED="mine.toml", PROGRAM="sm4-fast")
    kept = [path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.csv")]
    assert "campaigns/mine/sm4-fast/throughput.csv" in kept and all(path in said for path in kept)
    assert set(figures.throughput(kernel.scope["evidence"]).rows["program"]) == {"sm4-fast"}
    assert set(kernel.scope["rows"]["loop_ports"]) == {3}


def test_an_error_in_a_notebook_advises_arguments_and_not_flags():
    with pytest.raises(Netsm4Error) as caught:
        netsm4.run_message(netsm4.get_program("sm4-4x3"), bytes(16), bytes(64))
    assert "--target tofino2" in str(caught.value)
    assert caught.value._render_traceback_()[0].endswith('use target="tofino2"')
    command = "start it with `netsm4 compile sm4-4x2 --out build`"
    assert Netsm4Error(command)._render_traceback_()[0].endswith(command)


@pytest.mark.parametrize(
    "cell",
    [
        "assert all(n > 0 for n in []), 'x'",
        "a = b = []\nassert a == b, 'x'",
        "for n in []:\n    assert n, 'x'",
    ],
)
def test_an_assertion_on_no_data_fails_here(cell, kernel):
    with pytest.raises(AssertionError, match="no data|never reached"):
        kernel.run(cell)

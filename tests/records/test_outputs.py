"""No writer replaces a file that it did not make, and no result is read as raw data."""

import os
import shutil
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest

from netsm4.analysis import figures, read_evidence
from netsm4.errors import Netsm4Error
from netsm4.files import TESTBEDS, as_path
from netsm4.outputs import LIST, write_files
from netsm4.records.reading import read_file, read_paths
from netsm4.records.writing import write_csv
from netsm4.sde.compiler import Build, _check_conf
from netsm4.testbed.testbed_file import read_testbed

RATE = "program,payload_bytes,gbps\nsm4-4x2,64,7\n"


@pytest.fixture(scope="module")
def figure():
    return figures.fig7c(read_evidence())


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


def test_a_writer_replaces_its_own_file_and_no_other(tmp_path):
    for text in ("one", "two"):
        write_files(tmp_path, {"a b.txt": text}, "me")
    with pytest.raises(Netsm4Error, match="a b.txt is already there"):
        write_files(tmp_path, {"new.txt": "", "a b.txt": "three"}, "another")
    assert (tmp_path / "a b.txt").read_text() == "two" and not (tmp_path / "new.txt").exists()


def test_an_edited_output_is_the_users(tmp_path):
    (path,) = write_files(tmp_path, {"a.p4": "one"}, "me")
    path.write_text("mine")
    with pytest.raises(Netsm4Error, match="has been edited.*--force"):
        write_files(tmp_path, {"a.p4": "one"}, "me", force=False)
    write_files(tmp_path, {"a.p4": "one"}, "me", force=True)
    assert path.read_text() == "one"


def test_writing_the_same_bytes_does_not_take_a_users_file_over(tmp_path):
    (tmp_path / "a.csv").write_text("keys\n1\n", newline="\n")
    write_csv(tmp_path / "a.csv", [{"keys": 1}])
    with pytest.raises(Netsm4Error):
        write_csv(tmp_path / "a.csv", [{"keys": 2}])


def test_save_keeps_an_input_that_has_the_figures_name(tmp_path, figure):
    (tmp_path / "fig7c.csv").write_text(RATE)
    with pytest.raises(Netsm4Error, match="fig7c.csv"):
        figure.save(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == [RATE]


def test_a_saved_figure_is_no_evidence_and_can_be_saved_again(tmp_path, figure):
    figure.save(tmp_path)
    for paths in (tmp_path, tmp_path / "fig7c.csv"):
        read = read_paths(paths)
        assert not read.tables and "earlier report" in read.skipped[0]
    write_files(tmp_path, dict.fromkeys(figure.files, "newer"), "analyze")
    assert {(tmp_path / name).read_text() for name in figure.files} == {"newer"}


def test_a_figures_csv_that_was_edited_is_kept_and_is_still_no_evidence(tmp_path, figure):
    figure.save(tmp_path)
    table = tmp_path / "fig7c.csv"
    table.write_text(table.read_text() + "mine,1\n")
    assert not read_paths(table).tables
    with pytest.raises(Netsm4Error, match="fig7c.csv"):
        figure.save(tmp_path)


def test_generate_keeps_an_edited_program(cli, tmp_path):
    def generate(key, *more):
        return cli("generate", "sipid", "--key", key * 8, "--out", tmp_path, *more).code

    assert [generate("01"), generate("02")] == [0, 0]
    (tmp_path / "sipid.p4").write_text("// mine")
    assert generate("03") == 2 and (tmp_path / "sipid.p4").read_text() == "// mine"
    assert generate("03", "--force") == 0


@pytest.mark.parametrize("given", [str, Path, lambda name: [name], lambda name: (Path(name),)])
def test_a_path_is_a_string_a_path_or_a_list_and_may_start_with_a_tilde(home, given):
    write_csv(given("~/mine/a.csv"), [{"program": "x", "keys": 3}])
    assert read_file(given("~/mine/a.csv"))[0] == "keys"
    assert str(home / "mine/a.csv") in read_evidence(given("~/mine")).files
    shutil.copy(TESTBEDS / "two-switches.toml", home)
    assert read_testbed(given("~/two-switches.toml"), given("~/k")).key_file == home / "k"


def test_a_command_expands_a_tilde_that_the_shell_left(cli, home):
    assert cli("generate", "sipid", "--key", "01" * 8, "--out=~/build").code == 0
    assert (home / "build/sipid.p4").exists()


@pytest.fixture
def room():
    """Limit the size of a file, which makes a write fail as it does on a full disk."""
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)

    @contextmanager
    def limited(size):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    return limited


def visible(folder):
    return {p.name: p.read_bytes() for p in folder.rglob("*") if p.is_file() and p.name != LIST}


def test_a_full_disk_leaves_no_p4_without_its_entries_and_names_the_file(cli, tmp_path, room):
    with room(200_000):
        ran = cli("generate", "sm4-4x1", "--key", "01" * 16, "--out", tmp_path)
    assert ran.code == 2 and str(tmp_path / "entries.json") in ran.err
    assert visible(tmp_path) == {}


def test_a_full_disk_leaves_no_half_of_a_new_package(cli, tmp_path, room):
    with room(1000):
        assert cli("new", "speck", "--out", tmp_path).code == 2
    assert visible(tmp_path) == {}


@pytest.mark.parametrize("size", [3, 160], ids=["in a file", "in the list"])
def test_a_full_disk_keeps_the_earlier_files_and_the_next_run_replaces_them(tmp_path, room, size):
    write_files(tmp_path, {"a": "old", "b": "old"}, "me")
    with pytest.raises(OSError, match=r"/a'"), room(size):
        write_files(tmp_path, {"a": "newer", "b": "newer"}, "me")
    assert visible(tmp_path) == {"a": b"old", "b": b"old"}
    for text in ("newer", "newest"):
        write_files(tmp_path, {"a": text, "b": text}, "me")
    assert visible(tmp_path) == {"a": b"newest", "b": b"newest"}


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without telling it")
def test_sigterm_leaves_no_draft(cli, tmp_path, monkeypatch):
    def stopped_while_writing(path, content):
        assert signal.getsignal(signal.SIGTERM) != signal.SIG_DFL
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(Path, "write_bytes", stopped_while_writing)
    assert cli("generate", "sipid", "--key", "01" * 8, "--out", tmp_path).code == 143
    assert visible(tmp_path) == {}


def test_two_paths_are_refused_where_one_is_needed():
    with pytest.raises(Netsm4Error, match="2 paths"):
        as_path(["a", "b"])


@pytest.mark.parametrize(
    ("heading", "cell", "target"),
    [("note", "x", "tofino1"), ("Target", "Tofino 2", "tofino2"), ("target", "host-b", "tofino1")],
)
def test_the_target_is_tofino1_unless_a_chip_is_named(tmp_path, heading, cell, target):
    (tmp_path / "a.csv").write_text(f"program,keys,{heading}\nsm4-4x2,5,{cell}\n")
    assert list(read_file(tmp_path / "a.csv")[1]["target"]) == [target]


def test_compile_keeps_a_labs_own_conf(tmp_path):
    build = Build("mine", tmp_path, "", "")
    build.conf.write_text(f'{{"path": "{build.outputs.as_posix()}"}}')
    _check_conf(build)
    build.conf.write_text('{"path": "share/tofinopd/mine"}')
    with pytest.raises(Netsm4Error, match="mine.conf is already there"):
        _check_conf(build)

"""`netsm4 verify` passes on the shipped records, and names whatever is changed in a copy."""

import gzip
import json
import random
import re
import shutil

import pytest

from netsm4.errors import Netsm4Error
from netsm4.programs import recorded
from netsm4.programs.recorded import RECORDS
from netsm4.sde import logs
from netsm4.sde.recording import record_run
from netsm4.sde.rows import FILES, model_rows
from netsm4.sde.verification import verify

PROGRAM = "sipid-paper"
GRPC = f"logs/tofino1/{PROGRAM}.model-grpc.json.gz"
COMPILE = f"logs/tofino1/{PROGRAM}.compile.json.gz"


def test_every_shipped_row_follows_from_its_log(cli):
    ran = cli("verify", "--json")
    found = json.loads(ran.out)
    rows = sum(len((RECORDS / name).read_text().splitlines()) - 1 for name in FILES)
    assert (found["failures"], found["failed"], found["checked"], ran.code) == ([], 0, rows, 0)
    assert found["frames"] > 0


def test_shipped_logs_are_small_and_name_no_folder_of_any_machine():
    paths = [path for path in RECORDS.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in paths) < 10e6
    for path in paths:
        text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert not re.search(rb"[\s\",(]/\w+/", text), path


@pytest.fixture
def copy(tmp_path):
    """The shipped records of one program, and the two rows of keys of another."""
    folder = tmp_path / "my records"
    (folder / "logs/tofino1").mkdir(parents=True)
    for path in RECORDS.glob(f"logs/tofino1/{PROGRAM}.*"):
        shutil.copy(path, folder / "logs/tofino1")
    shutil.copy(RECORDS / "manifest.json", folder)
    for path in RECORDS.glob("logs/tofino1/chacha20.keys-*"):
        shutil.copy(path, folder / "logs/tofino1")
    for name in FILES:
        header, *rows = (RECORDS / name).read_text().splitlines(keepends=True)
        names = (PROGRAM, "chacha20") if name == "keys.csv" else (PROGRAM,)
        ours = [row for row in rows if row.startswith(tuple(f"{n},tofino1," for n in names))]
        (folder / name).write_text("".join([header, *ours]))
    return folder


def another_digit(text, at):
    return f"{text[:at]}{(int(text[at]) + 1) % 10}{text[at + 1 :]}"


def forget_the_model(folder):
    """The replay is the slow part."""
    for path in (*folder.glob("logs/*/*.model-*"), folder / "model.csv"):
        path.unlink()


def add_the_build_of_esp(folder):
    """No other program's parser is recorded."""
    shutil.copy(RECORDS / "logs/tofino1/sm4-esp.compile.json.gz", folder / "logs/tofino1")
    for name in ("resources.csv", "stages.csv", "placement.csv", "parser.csv"):
        rows = re.findall(r"(?m)^sm4-esp,tofino1,.*\n", (RECORDS / name).read_text())
        (folder / name).write_text((folder / name).read_text() + "".join(rows))
    assert verify(folder).failures == []


@pytest.mark.parametrize("name", FILES)
def test_a_changed_digit_in_any_column_names_its_row(copy, name):
    path, choose = copy / name, random.Random(name).choice
    if name != "model.csv":
        forget_the_model(copy)
    if name == "parser.csv":
        add_the_build_of_esp(copy)
    header, *rows = path.read_text().splitlines()
    number = choose(range(len(rows)))
    cells = list(re.finditer(r"[^,]*\d[^,]*", rows[number]))
    assert len(cells) >= 2
    for cell in cells:
        at = choose([at for at in range(*cell.span()) if rows[number][at].isdigit()])
        edited = [*rows[:number], another_digit(rows[number], at), *rows[number + 1 :]]
        path.write_text("\n".join([header, *edited]))
        assert any(f"{path}:{number + 2}: " in line for line in verify(copy).failures), cell[0]


def test_command_exits_with_1_and_says_what_the_log_gives(cli, copy):
    forget_the_model(copy)
    assert cli("verify", copy).code == 0
    path = copy / "resources.csv"
    header, row = path.read_text().splitlines()
    name, target, sram, rest = row.split(",", 3)
    path.write_text(f"{header}\n{name},{target},1.5,{rest}\n")
    ran = cli("verify", copy)
    assert ran.code == 1
    assert f"resources.csv:2: {PROGRAM} tofino1: sram is 1.5, and its log gives {sram}" in ran.out


@pytest.mark.parametrize(
    ("name", "edit", "said"),
    [
        ("stages.csv", lambda text: text.rstrip().rpartition("\n")[0], "is missing"),
        ("resources.csv", lambda text: text + text.splitlines()[1], "no log gives this row"),
        ("model.csv", lambda text: text.replace("p4_sha256", "p5_sha256"), ":1: the header"),
        ("keys.csv", lambda text: text.rstrip() + ",1", "cells"),
        ("manifest.json", lambda text: text.replace("netsm4", "netsm5", 1), "manifest.json"),
        ("manifest.json", lambda text: text.replace(": 1", ": 2"), "format 2"),
    ],
)
def test_a_row_that_is_lost_added_or_misshapen_fails(copy, name, edit, said):
    if name != "model.csv":
        forget_the_model(copy)
    (copy / name).write_text(edit((copy / name).read_text()))
    assert any(said in line for line in verify(copy).failures)


def test_a_log_that_is_edited_cut_or_lost_fails(copy):
    forget_the_model(copy)
    log = logs.read_log(copy / COMPILE)
    log["context.json"]["tables"][0]["size"] += 1  # No column depends on it.
    logs.write_log(copy, log)
    (failure,) = verify(copy).failures
    assert "resources.csv:2" in failure and "log_sha256" in failure
    (copy / COMPILE).write_bytes((copy / COMPILE).read_bytes()[:-9])
    assert "not gzipped JSON" in verify(copy).failures[0]
    (copy / COMPILE).write_bytes(gzip.compress(b"[]"))
    assert "not a log" in verify(copy).failures[0]
    (copy / COMPILE).unlink()
    assert "no log gives this row" in verify(copy).failures[0]


@pytest.mark.parametrize("member", ["sent", "left"])
def test_a_forged_frame_fails_the_replay_even_with_a_row_to_match(copy, member):
    log = logs.read_log(copy / GRPC)
    frame = log[member][0]["frame"]
    log[member][0]["frame"] = ("0" if frame[0] != "0" else "2") + frame[1:]
    record_run(copy, log, model_rows(log, []))
    (failure,) = verify(copy).failures
    assert f"{PROGRAM} tofino1 grpc" in failure and "differs from the model" in failure


def test_rows_fail_as_stale_when_the_entries_change(copy, monkeypatch):
    monkeypatch.setattr(recorded, "trial_digest", lambda program: "of other entries")
    failures = verify(copy).failures
    assert len(failures) == 2 and all("stale: its entries" in line for line in failures)


def test_a_folder_with_no_records_is_refused(tmp_path):
    with pytest.raises(Netsm4Error, match="holds no records"):
        verify(tmp_path)

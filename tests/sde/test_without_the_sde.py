"""What works, and what is said, on a machine with no SDE."""

import os
import pickle
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from netsm4.bfrt.client import WriteError
from netsm4.bfrt.schema import Schema
from netsm4.control.controller import drop_counts
from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error
from netsm4.programs import get_program
from netsm4.programs.common.render import p4_digest
from netsm4.programs.common.wire import Drop
from netsm4.programs.recorded import entries_digest, what_changed, with_stale_marked
from netsm4.programs.trial import trial_entries
from netsm4.records.reading import read_paths
from netsm4.sde.capacity import driver_capacity, fill
from netsm4.sde.cases import run_cases, trial_switch
from netsm4.sde.exchange import Observed, mismatches, software_counters
from netsm4.sde.install import tool_environment
from netsm4.sde.logs import without_folders
from netsm4.sde.namespace import isolated
from netsm4.sde.recording import record_run
from netsm4.sde.rows import FILES, compile_rows
from netsm4.sde.schemas import schema_differences
from netsm4.testbed.software import served

SM4 = get_program("sm4-4x2")


@pytest.mark.parametrize(
    "words", [["compile"], ["conform"], ["capacity", "--keys", "8"], ["model", "true"]]
)
def test_command_names_the_missing_tool_and_writes_nothing(cli, tmp_path, monkeypatch, words):
    monkeypatch.delenv("SDE_INSTALL", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    ran = cli(words[0], "sm4-4x2", *words[1:], "--out", tmp_path / "build")
    assert ran.code == 2
    assert "bf-p4c is not on PATH" in ran.err and "SDE_INSTALL" in ran.err
    assert not list(tmp_path.iterdir())


def test_sdes_tools_never_see_our_python_environment(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/bf_switchd").touch(mode=0o755)
    ours = str(Path(sys.executable).parent)
    monkeypatch.setattr(sys, "base_prefix", "another prefix")
    monkeypatch.setenv("SDE_INSTALL", str(tmp_path))
    monkeypatch.setenv("PATH", os.pathsep.join([ours, "theirs"]))
    monkeypatch.setenv("PYTHONPATH", "ours")
    environment = tool_environment()
    assert environment["PATH"].split(os.pathsep) == [str(tmp_path / "bin"), "theirs"]
    assert "PYTHONPATH" not in environment


def record_refusal(folder, name, digest, reason="error: too many stages", target="tofino1"):
    run = {"kind": "compile", "program": name, "target": target, "compiler": "bf-p4c 9.13.4"}
    log = {"about": run | {"p4_sha256": digest, "keys": 8}, "errors": [reason]}
    record_run(folder, log, compile_rows(log))


def test_recording_again_replaces_only_that_programs_row_on_that_chip(tmp_path):
    record_refusal(tmp_path, "sm4-4x2", "old")
    record_refusal(tmp_path, "sm4-4x2", "second chip", target="tofino2")
    record_refusal(tmp_path, "sm4-1x2", "kept", "=error, with a comma")
    record_refusal(tmp_path, "sm4-4x2", "new")
    rows = with_stale_marked(read_paths(tmp_path))["resources"]
    assert list(rows["p4_sha256"]) == ["kept", "new", "second chip"]
    assert rows["reason"].iloc[0] == "=error, with a comma"


def test_recording_into_a_file_of_release_1_keeps_its_rows(tmp_path):
    header = ",".join(FILES["resources.csv"].old_columns)
    row = "mine,1.5,2,3,4,5,6,7,8,true,,bf-p4c 9.13.4,abc,compiler"
    (tmp_path / "resources.csv").write_text(f"{header}\n{row}\n")
    record_refusal(tmp_path, "sm4-4x2", "digest")
    mine = with_stale_marked(read_paths(tmp_path))["resources"].iloc[0]
    assert (mine["program"], mine["target"], mine["sram"]) == ("mine", "tofino1", 1.5)


def test_recording_leaves_someone_elses_csv_alone(tmp_path):
    (tmp_path / "resources.csv").write_text("program,sram\nmine,3\n")
    with pytest.raises(Netsm4Error, match="another folder"):
        record_refusal(tmp_path, "sm4-4x2", "digest")
    assert [path.name for path in tmp_path.iterdir()] == ["resources.csv"]
    assert (tmp_path / "resources.csv").read_text() == "program,sram\nmine,3\n"


def test_row_is_stale_once_its_p4_differs(tmp_path):
    digest = p4_digest(replace(SM4, keys=8).p4())
    record_refusal(tmp_path, "sm4-4x2", digest)
    record_refusal(tmp_path, "sm4-2x2", digest)
    rows = with_stale_marked(read_paths(tmp_path))["resources"].set_index("program")
    assert dict(rows["stale"]) == {"sm4-4x2": False, "sm4-2x2": True}
    row = {"program": "sm4-4x2", "p4_sha256": digest, "keys": 9}
    assert what_changed(row) and what_changed(row | {"program": "no-such-program", "keys": 8})


def test_run_on_the_model_is_stale_once_one_entry_differs():
    entries = trial_entries(SM4)
    row = {"program": SM4.name, "control_path": "grpc", "p4_sha256": p4_digest(SM4.p4())}
    assert what_changed(row | {"entries_sha256": entries_digest(entries)}) == ""
    entries[-1] = replace(entries[-1], data={"role": 0})
    assert "entries" in what_changed(row | {"entries_sha256": entries_digest(entries)})


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("/home/me/sde/share/p4include/tna.p4(12): error: x", "tna.p4(12): error: x"),
        ("In file: /src/p4c/mau/table.cpp:7", "In file: table.cpp:7"),
        ("compiled/pipe/a.bfa:3: error: 1/2 used", "compiled/pipe/a.bfa:3: error: 1/2 used"),
    ],
)
def test_errors_keep_no_path_of_the_machine(line, kept):
    assert without_folders(line) == kept


@pytest.fixture(scope="module")
def in_software():
    switch = trial_switch(SM4)
    windows = run_cases(SM4, switch, [64, 128])
    with served(switch) as client:
        return windows, software_counters(switch), drop_counts(client)


def test_cases_meet_every_reason_for_which_sm4_drops(in_software):
    of_esp = {Drop.NO_SLOT, Drop.SLOT_LOST, Drop.WRONG_ADDRESS, Drop.REPLAYED}
    of_esp |= {Drop.CONGESTED, Drop.DUMMY}
    of_other_programs = {Drop.NO_NONCE, Drop.AUTH_FAILED, *of_esp}
    assert set(in_software[2]) == {drop.reason for drop in set(Drop) - of_other_programs}


def test_one_wrong_lost_doubled_or_misrouted_frame_is_a_mismatch(in_software):
    windows, counters, _ = in_software
    (port, frame), *rest = left = [out for w in windows for outs in w.left for out in outs]
    assert mismatches(windows, counters, Observed(left[::-1], counters)) == []
    wrong = frame[:-1] + bytes([frame[-1] ^ 1])
    for changed in ([(port, wrong), *rest], rest, [(port, frame), *left], [(3, frame), *rest]):
        assert mismatches(windows, counters, Observed(changed, counters))
    cell = next(iter(counters))
    (line,) = mismatches(windows, counters, Observed(left, counters | {cell: 1000}))
    assert cell in line


def test_schemas_that_differ_in_a_size_name_the_table():
    ours, other = (Schema(Switch(replace(SM4, keys=n).p4()).bfrt_json()) for n in (8, 9))
    assert schema_differences(ours, ours) == []
    assert any("round0.round_key: its size" in line for line in schema_differences(ours, other))


def test_filling_counts_the_keys_that_fit_whole():
    with served(Switch(replace(SM4, keys=5).p4(), SM4.name)) as client:
        found = fill(client, replace(SM4, keys=9))
    assert found.keys == 5 and "round_key" in found.full_table


def test_a_program_with_no_epochs_is_refused_more_keys_than_switch_ids_before_the_model_starts():
    with pytest.raises(Netsm4Error, match="16,383 switch ids"):
        driver_capacity(replace(get_program("sm4-4x1-paper"), keys=20480), None)


def test_a_refused_write_can_come_back_from_the_models_process():
    entries = trial_entries(SM4)
    with served(Switch(SM4.p4(), SM4.name)) as client, pytest.raises(WriteError) as refused:
        client.add([entries[0], entries[0]])
    copy = pickle.loads(pickle.dumps(refused.value))
    assert (str(copy), copy.failures) == (str(refused.value), refused.value.failures)


class EndsTheProcessThatLoadsIt:
    def __reduce__(self):
        return os._exit, (1,)


def test_the_death_of_the_models_process_is_one_line():
    with pytest.raises(Netsm4Error, match="was killed"):
        isolated(str, EndsTheProcessThatLoadsIt())

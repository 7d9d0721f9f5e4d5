"""The CSVs and manifests that we write."""

import csv

import pandas as pd
import pytest

from netsm4.errors import Netsm4Error
from netsm4.records.manifest import read_manifest, record
from netsm4.records.reading import read_file
from netsm4.records.writing import csv_text, write_csv


@pytest.mark.parametrize("label", ["=1+1", "+A1", "-A1", "@SUM(A1)", "'=A1", '=A1&",;"'])
def test_a_label_stays_text_in_a_spreadsheet_and_comes_back_whole(tmp_path, label):
    write_csv(tmp_path / "keys.csv", [{"program": label, "keys": 1}])
    with (tmp_path / "keys.csv").open(newline="") as file:
        assert list(csv.reader(file))[1][0] == "'" + label
    assert list(read_file(tmp_path / "keys.csv")[1]["program"]) == [label]


def test_numbers_flags_and_gaps_are_written_one_way():
    rows = [{"a": 0.1 + 0.2, "b": True, "c": -3.0}, {"a": 2.44e10, "b": False}]
    assert (
        csv_text(rows) == csv_text(pd.DataFrame(rows)) == "a,b,c\n0.3,true,-3\n24400000000,false,\n"
    )


def test_recording_one_file_keeps_the_others(tmp_path):
    record(tmp_path, "b.csv", "netsm4 measure latency", trials=3)
    record(tmp_path, "a.csv", "netsm4 measure throughput")
    assert read_manifest(tmp_path)["files"] == {
        "a.csv": {"command": "netsm4 measure throughput"},
        "b.csv": {"command": "netsm4 measure latency", "trials": 3},
    }


@pytest.mark.parametrize("text", ["{", "[]", '{"format": 2, "files": {}}'])
def test_someone_elses_manifest_is_left_alone(tmp_path, text):
    (tmp_path / "manifest.json").write_text(text)
    with pytest.raises(Netsm4Error, match="manifest.json"):
        record(tmp_path, "a.csv", "netsm4 measure throughput")
    assert (tmp_path / "manifest.json").read_text() == text


def test_a_frames_own_columns_can_be_given_as_the_columns():
    rows = pd.DataFrame({"a": [1], "b": [2.5]})
    assert csv_text(rows, rows.columns[::-1]) == "b,a\n2.5,1\n"

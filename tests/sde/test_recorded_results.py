"""data/compiler/ must speak of the programs as they are now."""

import pytest

from netsm4.programs import PROGRAMS
from netsm4.programs.recorded import read_recorded


@pytest.fixture(scope="module")
def recorded():
    return read_recorded()


@pytest.mark.parametrize("kind", ["resources", "keys", "conformance"])
def test_no_record_is_stale(recorded, kind):
    assert len(recorded[kind])
    assert list(recorded[kind].query("stale")["program"]) == []


@pytest.mark.parametrize("name", PROGRAMS)
def test_every_program_fits_and_passes_by_both_control_paths(recorded, name):
    assert name in set(recorded["resources"].query("fits")["program"])
    runs = recorded["conformance"].query("program == @name")
    outcomes = dict(zip(runs["control_path"], runs["outcome"], strict=True))
    assert outcomes == {"grpc": "pass", "bfrt_python": "pass"}

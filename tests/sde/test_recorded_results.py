"""data/compiler/ must speak of the programs as they are now."""

import pytest

from netsm4.model.cost import wire_bits
from netsm4.model.parameters import CHIPS
from netsm4.programs import PROGRAMS, SHIPPED
from netsm4.programs.recorded import RECORDS, with_stale_marked
from netsm4.records.reading import read_paths


@pytest.fixture(scope="module")
def recorded():
    return with_stale_marked(read_paths(RECORDS))


@pytest.mark.parametrize("kind", ["resources", "keys", "conformance"])
def test_no_record_is_stale(recorded, kind):
    assert len(recorded[kind])
    assert list(recorded[kind].query("stale")["program"]) == []


def outcomes(recorded, name, target):
    build = "program == @name and target == @target"
    assert list(recorded["resources"].query(build)["fits"]) == [True]
    runs = recorded["conformance"].query(build)
    return dict(zip(runs["control_path"], runs["outcome"], strict=True))


@pytest.mark.parametrize("name", [name for name in PROGRAMS if name in SHIPPED])
def test_every_program_fits_and_passes_by_both_control_paths(recorded, name):
    assert outcomes(recorded, name, "tofino1") == {"grpc": "pass", "bfrt_python": "pass"}


@pytest.mark.parametrize("name", ["sm4-ctr-router", "sm4-4x2-paper-tor"])
def test_the_builds_beside_another_program_fit_and_pass(recorded, name):
    assert outcomes(recorded, name, "tofino1") == {"grpc": "pass", "bfrt_python": "pass"}


def test_the_example_router_passes_with_esp(recorded):
    assert outcomes(recorded, "sm4-esp-router", "tofino1")["grpc"] == "pass"


def test_the_timed_build_of_every_program_fits(recorded):
    fitting = set(recorded["resources"].query("fits and target == 'tofino1'")["program"])
    assert {f"{name}-timed" for name in PROGRAMS if name in SHIPPED} - fitting == set()


@pytest.mark.parametrize("name", ["sm4-fast", "sm4-ctr", "sm4-esp", "sm4-4x2", "sm4-4x3"])
def test_the_builds_for_tofino_2_fit_and_pass(recorded, name):
    assert outcomes(recorded, name, "tofino2")["grpc"] == "pass"


def test_esps_parser_keeps_up_with_a_loop_port_so_the_model_needs_no_cap_for_it(recorded):
    rows = recorded["parser"].query("program == 'sm4-esp'").set_index("target")
    for target, chip in CHIPS.items():
        frames_a_second = chip.internal_gbps.value * 1e9 / wire_bits(60)
        states = rows.loc[target, "loop_parser_states"]
        assert 2 < states < chip.pipe_pps.value / frames_a_second  # One state takes a clock tick.


def test_no_recorded_run_on_the_model_failed(recorded):
    assert set(recorded["conformance"]["outcome"]) == {"pass"}

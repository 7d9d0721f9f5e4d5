"""What a sweep's trials found."""

import re

import pytest

from netsm4.records.reading import read_file
from netsm4.records.sweeps import trials, unsaturated
from netsm4.records.writing import write_csv


@pytest.fixture
def swept(tmp_path):
    def sweep(*steps):
        fixed = {"program": "a", "payload_bytes": 125, "loop_ports": 1, "trial": 1}
        rows = [
            {**fixed, "offered_pps": offered * 1e6, "received_pps": received * 1e6, **dict(more)}
            for offered, received, *more in steps
        ]
        write_csv(tmp_path / "sweep.csv", rows)
        return trials(read_file(tmp_path / "sweep.csv")[1])

    return sweep


def test_the_peak_and_the_rate_that_lost_a_thousandth_stand_side_by_side(swept):
    found = swept((14, 9), (10, 9.99), (12, 11), (5, 5))
    assert found[["gbps", "lossless_gbps", "saturated", "line"]].to_numpy().tolist() == [
        [pytest.approx(11), pytest.approx(9.99), True, 4]
    ]
    assert unsaturated(found) == []


@pytest.mark.parametrize(
    "steps",
    [
        [(0, 0), (5, 5), (10, 10)],
        [(1, 0.99), (5, 4.95), (10, 9.9)],
        [(offered, min(offered, 9), ("saturated", False)) for offered in (1, 5, 10)],
    ],
)
def test_a_sweep_that_never_saturates_is_named_with_file_and_line(swept, steps):
    (message,) = unsaturated(swept(*steps))
    assert "sweep.csv:4: the sweep of a at 125 B never saturates" in message


@pytest.mark.parametrize(
    ("column", "one", "other"),
    [("port_kind", "front", "internal"), ("source", "measured", "modelled"), ("fec", "rs", "")],
)
def test_unlike_rows_are_kept_apart(swept, column, one, other):
    assert len(swept((9, 5, (column, one)), (9, 7, (column, other)))) == 2


def test_a_timestamp_does_not_split_a_sweep(swept):
    assert len(swept((5, 5, ("Timestamp", "10:00")), (9, 7, ("Timestamp", "10:01")))) == 1


@pytest.mark.parametrize(
    ("steps", "advice"),
    [
        ([(5, 4.99)], "never saturates.*offer a higher rate"),
        ([(96, 0.9)], "far past its peak.*offer a lower rate"),
        ([(40, 4), (96, 0.9)], "far past its peak.*offer a lower rate"),
        ([(40, 14), (96, 14)], None),
        ([(30, 14.4), (60, 14.35), (90, 14)], None),
        ([(16, 14)], None),
    ],
)
def test_a_sweep_that_misses_the_peak_on_either_side_is_a_lower_bound(swept, steps, advice):
    said = unsaturated(swept(*steps))
    assert [bool(re.search(advice, line)) for line in said] == [True] if advice else said == []

"""The search for saturation, and the probe's arithmetic, on inputs whose answer is known."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsm4.campaigns.probe import Span, spans
from netsm4.campaigns.sweep import Point, sweep
from netsm4.errors import Netsm4Error
from netsm4.model.ports import ONE_LOOP_PORT, Cost, received_pps, throughput


@given(st.integers(2, 192), st.floats(0.02, 20))
def test_the_peak_is_found_wherever_the_sweep_starts(passes, guess):
    cost = Cost(64, passes, 106, 110, 110)
    peak = throughput(cost).pps
    found = sweep(lambda pps: Point(pps, received_pps(cost, ONE_LOOP_PORT, pps)), guess * peak)
    assert found.saturated and found.points[-1].lossy and len(found.points) < 45
    assert max(point.received_pps for point in found.points) == pytest.approx(peak, rel=0.004)


def test_a_sweep_that_the_generator_limits_is_unsaturated():
    found = sweep(lambda pps: Point(min(pps, 9e7), min(pps, 9e7)), 5e7)
    assert not found.saturated and found.points[-1].received_pps == 9e7


def test_a_generator_that_always_falls_short_still_saturates_the_switch():
    found = sweep(lambda pps: Point(0.8 * pps, min(0.8 * pps, 1e6)), 5e5)
    assert found.saturated


def test_loss_at_every_rate_is_a_fault_and_no_result():
    with pytest.raises(Netsm4Error, match="lost even at"):
        sweep(lambda pps: Point(pps, 0.9 * pps), 1e7)


@given(st.integers(0, 2**32 - 1) | st.integers(2**32 - 3 * 10**9, 2**32 - 1))
def test_two_pipes_join_wherever_the_clock_wraps(start):
    offered, received = [(700, 10**9), (0, 3 * 10**9)], [(5000, 3 * 10**9 + 5000)]
    stamps = [
        [((start + first) % 2**32, (start + last) % 2**32) for first, last in event]
        for event in (offered, received)
    ]
    assert spans([3001, 1501], stamps) == [Span(3001, 0, 3 * 10**9), Span(1501, *received[0])]
    assert [span.pps for span in spans([3001, 1501], stamps)] == [1000, 500]

"""Rates and latencies that can be worked out on paper."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsm4.errors import Netsm4Error
from netsm4.model.cost import mix
from netsm4.model.latency import latency_ns, round_trip_ns
from netsm4.model.ports import (
    SM4_SPLIT,
    Cost,
    Ports,
    best_split,
    link_rate,
    loop_ports_for,
    received_pps,
    throughput,
)

SM4 = Cost(payload_bytes=64, passes=8, frame_bytes=106, loop_frame_bytes=110, link_frame_bytes=110)
costs = st.builds(
    lambda payload, passes, state: Cost(
        payload, passes, payload + 42, payload + state, payload + 46
    ),
    st.integers(8, 384),
    st.integers(2, 200),
    st.integers(46, 130),
)


def test_seven_loops_of_110_bytes_on_one_port():
    rate = throughput(SM4)
    assert (round(rate.gbps, 2), rate.cap) == (6.82, "loop ports")


def test_thirty_loop_ports_name_the_caps_that_forbid_214_gbps():
    rate = throughput(SM4, SM4_SPLIT)
    gbps = {cap: round(pps * 512 / 1e9) for cap, pps in rate.caps.items()}
    assert gbps == {"pipes": 156, "output ports": 191, "input ports": 197, "loop ports": 205}
    assert rate.cap == "pipes"
    assert throughput(SM4, replace(SM4_SPLIT, pipes=None)).cap == "output ports"


def test_short_frames_that_never_loop_run_at_ethernets_packet_rate():
    assert throughput(Cost(8, 1, 50, 0, 50)).pps == pytest.approx(148_809_524)


def test_a_resubmit_uses_the_pipe_and_no_loop_port():
    plain, again = throughput(SM4).caps, throughput(replace(SM4, resubmits=1)).caps
    assert again["loop ports"] == plain["loop ports"]
    assert again["pipes"] == pytest.approx(plain["pipes"] * 8 / 9)


@given(costs, st.floats(0.01, 0.999))
def test_received_rate_follows_the_offer_then_falls(cost, share):
    peak = throughput(cost).pps
    assert received_pps(cost, Ports(), share * peak) == share * peak
    assert received_pps(cost, Ports(), peak) == peak
    assert 0 < received_pps(cost, Ports(), peak / share) <= peak * (1 + 1e-9)


def test_two_loops_at_double_the_peak_keep_the_golden_ratio_of_arrivals():
    cost = replace(SM4, passes=3)
    ports = Ports(inputs=4)
    peak = throughput(cost, ports).pps
    kept = (5**0.5 - 1) / 2  # q + q^2 = 1
    assert received_pps(cost, ports, 2 * peak) == pytest.approx(2 * peak * kept**2)


def test_a_program_with_slots_drops_only_new_packets_and_so_keeps_its_peak():
    cost = replace(SM4, slots=1024)
    peak = throughput(cost).pps
    assert [received_pps(cost, Ports(), share * peak) / peak for share in (0.5, 2)] == [0.5, 1]


def test_best_split_gives_long_packets_more_loop_ports():
    long = Cost(384, 48, 426, 430, 430)
    assert best_split(long) == Ports(front=33, inputs=1)
    assert best_split(SM4, replace(SM4_SPLIT, pipes=None)).front == 29


@given(costs, st.sampled_from([1, 10, 25, 40, 100]))
def test_the_loop_ports_asked_for_fill_the_link_and_one_fewer_does_not(cost, link):
    needed = loop_ports_for(cost, link)
    ports = Ports(front=needed, inputs=2, pipes=None)
    rate = link_rate(cost, link, ports)
    assert rate.pps == pytest.approx(rate.caps["link"])
    assert link_rate(cost, link, replace(ports, front=needed - 1)).pps < rate.pps


def test_a_round_trip_pays_for_the_loops_of_four_crossings():
    added = round_trip_ns(SM4, SM4) - round_trip_ns()
    assert latency_ns(SM4) == pytest.approx(8 * 626.7 + 7 * 134 * 8 / 100)
    assert added == pytest.approx(4 * 7 * (626.7 + 134 * 8 / 100))


def test_ten_gigabit_host_and_link_ports_cap_the_rate():
    rate = throughput(SM4, Ports(front=3, input_gbps=10))
    assert (round(rate.pps / 1e6, 1), rate.cap) == (9.3, "output ports")
    assert throughput(SM4, Ports(front=3, input_gbps=10, output_gbps=100)).cap == "input ports"


def test_a_faster_loop_port_adds_no_more_than_the_slowest():
    assert throughput(SM4, Ports(front=1, internal=1)).pps == 2 * throughput(SM4).pps
    assert Ports(front=0, internal=2).loop_gbps == 2 * 117.4


def test_a_frame_that_changes_size_is_charged_its_own_bytes_in_each_loop():
    loops = [1000, 500, *[60] * 97, 500]
    cost = Cost(1000, 101, 1014, 1000, 1070, loop_bytes=sum(size + 24 for size in loops))
    assert throughput(cost).pps == pytest.approx(100e9 / (8 * 10_220))
    assert latency_ns(cost) == pytest.approx(101 * 626.7 + 8 * 10_220 / 100)
    assert loop_ports_for(cost, 100) == 10  # 10,220 B of loops for 1,094 B on the link


def test_a_counted_row_of_constant_frames_can_still_be_varied():
    cost = Cost.of(vars(SM4) | {"loop_bytes": 7 * 134, "slots": float("nan"), "target": ""})
    assert cost == SM4
    assert throughput(replace(cost, loop_frame_bytes=100)).gbps == pytest.approx(7.373, abs=1e-3)


def test_few_slots_cap_the_rate_at_one_packet_a_slot_for_each_latency():
    rate = throughput(replace(SM4, slots=4))
    assert (rate.cap, rate.pps) == ("slots", pytest.approx(4e9 / latency_ns(SM4)))


@given(st.lists(costs, min_size=1, max_size=4, unique_by=lambda cost: cost.payload_bytes))
def test_a_mix_takes_the_loop_ports_time_of_its_packets_together(parts):
    shares = {cost.payload_bytes: share for share, cost in enumerate(parts, 1)}
    seconds = sum(shares[c.payload_bytes] / throughput(c).caps["loop ports"] for c in parts)
    mixed = throughput(mix(parts, shares))
    assert mixed.caps["loop ports"] == pytest.approx(sum(shares.values()) / seconds)
    assert received_pps(mix(parts, shares), Ports(), 2 * mixed.pps) <= mixed.pps * (1 + 1e-9)


def test_imix_averages_340_bytes_and_pads_its_shortest_frame():
    mixed = mix(Cost(size, 1, size + 14, 0, size + 14) for size in (40, 576, 1500))
    assert mixed.payload_bytes == pytest.approx(340.33, abs=0.01)
    assert throughput(mixed).pps == pytest.approx(12e11 / (8 * (7 * 84 + 4 * 614 + 1538)))


def test_a_rate_says_when_no_published_point_stands_behind_it():
    internal = Ports(front=0, internal=1)
    assert (
        throughput(SM4).note == throughput(replace(SM4, loop_frame_bytes=93), internal).note == ""
    )
    assert "62 to 93 B" in throughput(SM4, internal).note
    second = throughput(replace(SM4, passes=3, target="Tofino 2"))
    assert "no published point" in second.note
    assert second.pps == pytest.approx(3.5 * throughput(SM4).pps)
    assert second.caps["pipes"] == 2 * 1.5e9 / 3


@pytest.mark.parametrize(
    "build",
    [
        lambda: Ports(front=-1),
        lambda: Ports(inputs=0),
        lambda: replace(SM4, passes=0),
        lambda: loop_ports_for(SM4, 0),
        lambda: Ports(input_gbps=0),
        lambda: mix([SM4]),
    ],
)
def test_an_impossible_design_is_refused(build):
    with pytest.raises(Netsm4Error):
        build()

"""Traffic generators' logs, made up in the formats that each tool's source prints."""

import json
from pathlib import Path

import pytest

from netsm4.errors import Netsm4Error
from netsm4.records.logs.importing import import_log

LOGS = Path(__file__).with_name("logs")


@pytest.fixture
def imported(tmp_path):
    def read(text, **settings):
        (tmp_path / "tool.log").write_text(text, encoding="utf-8")
        return import_log(tmp_path / "tool.log", settings)

    return read


def steps(found):
    return [(row["payload_bytes"], row["offered_pps"], row["received_pps"]) for row in found.rows]


def moongen(way, mpps, packets=None, frame=110):
    start, bits = f"[Device: id={int(way == 'RX')}] {way}: {mpps:.2f}", mpps * frame * 8
    wire = f"Mbit/s ({bits + mpps * 160:.0f} Mbit/s with framing)"
    if packets is None:
        return f"{start} Mpps, {bits:.0f} {wire}\n"
    total = f"total {packets} packets with {packets * frame} bytes (incl. CRC)"
    return f"{start} (StdDev 0.10) Mpps, {bits:.0f} (StdDev 1) {wire}, {total}\n"


@pytest.mark.parametrize("diluted", ["RX", "TX"])
def test_moongens_idle_seconds_make_no_loss_and_lower_no_rate(imported, diluted):
    text = (moongen("TX", 5) + moongen("RX", 5)) * 4 + moongen(diluted, 0)
    text += "".join(moongen(way, 4 if way == diluted else 5, 20_000_000) for way in ("RX", "TX"))
    assert steps(imported(text)) == [(64, 5e6, 5e6)]


def test_a_moongen_run_that_raises_its_rate_gives_a_step_for_each(imported):
    text = "".join((moongen("TX", tx) + moongen("RX", min(tx, 14))) * 4 for tx in (8, 12, 16))
    text += moongen("TX", 12, 144_000_000) + moongen("RX", 11.33, 136_000_000)
    assert steps(imported(text)) == [(64, 8e6, 8e6), (64, 12e6, 12e6), (64, 16e6, 14e6)]


def test_the_rounding_of_moongens_rates_is_no_loss(imported):
    text = "".join((moongen("TX", tx + 0.01) + moongen("RX", tx)) * 4 for tx in (1, 2))
    text += moongen("TX", 1.51, 12_040_000) + moongen("RX", 1.5, 12_040_000)
    assert steps(imported(text)) == [(64, 1.01e6, 1.01e6), (64, 2.01e6, 2.01e6)]


def test_a_stall_does_not_cut_a_moongen_run_in_two(imported):
    text = "".join(moongen("TX", tx) + moongen("RX", tx) for tx in (5, 5, 5, 2, 5, 5, 5))
    text += moongen("TX", 4.57, 32_000_000) + moongen("RX", 4.57, 32_000_000)
    assert steps(imported(text, loop_ports=1)) == [(64, 5e6, 5e6)]


def test_moongens_loss_comes_from_its_totals(imported):
    text = moongen("TX", 5, 20_000_000) + moongen("RX", 5, 19_990_000)
    assert steps(imported(text)) == [(64, 5e6, 4_997_500)]


@pytest.mark.parametrize(
    ("sent", "back", "payload"), [(68, 64, None), (114, 110, None), (110, 114, 64)]
)
def test_byte_counters_that_disagree_are_named(imported, sent, back, payload):
    found = imported(moongen("TX", 5, 100, sent) + moongen("RX", 5, 100, back))
    assert steps(found) == [(payload, 5e6, 5e6)]
    assert any("two counters disagree" in note for note in found.notes) == (back < sent)


@pytest.mark.parametrize("finished", [False, True])
def test_moongens_lines_of_2016_are_read(imported, finished):
    text = ""
    for way, mpps in (("Sent", 3), ("Received", 2.5)):
        start, packets = f"[Device: id=0] {way}", round(mpps * 1e6)
        rates = f"{mpps:.2f}", f"{mpps * 880:.2f}", f"{mpps * 1040:.2f}"
        line = "{} Mpps, {} MBit/s, {} MBit/s wire rate"
        text += f"{start} {packets} packets, current rate {line.format(*rates)}.\n"
        if finished:
            text += f"{start} {packets} packets with {packets * 110} bytes payload.\n"
            text += f"{start} {line.format(*(f'{r} (StdDev 0.0)' for r in rates))} on average.\n"
    assert steps(imported(text)) == [(64, 3e6, 2.5e6)]


def pktgen(now, highest, size=110, kind="IPv4 / UDP"):
    now, highest = (f"{rx:,}:{tx:,}" for rx, tx in (now, highest))
    return f"""\
Link State          :        <UP-100000-FD>     ---Total Rate---
Pkts/s Rx:Tx        : {now:>24} {now:>24}
MBits/s Rx:Tx       :                  9:9                   9:9
Max Pkts/s Rx:Tx    : {highest:>24} {highest:>24}
      Tx Pkts       :                   24
      Rx:Tx MBs     :                  9:9
Pkt Size/Rx:Tx Burst:          {size} / 64: 32
Type:VLAN ID:Flags  : {kind}:0001:0010
"""


FAST, SLOW, NONE = (9_000_000, 9_500_000), (2_000_000, 2_500_000), (0, 0)


@pytest.mark.parametrize(
    "pages",
    [
        [(FAST, FAST), (SLOW, FAST, 430), (NONE, FAST, 430)],
        [(FAST, FAST), (FAST, FAST), (SLOW, FAST, 430)],
        [(FAST, FAST), (NONE, FAST, 238), (SLOW, FAST, 430)],
        [((3, 0), (5, 4)), (FAST, FAST), (SLOW, FAST, 430)],
    ],
    ids=["stale-after-a-run", "redrawn", "stale-after-a-change-of-size", "not-started"],
)
def test_no_idle_page_or_stale_maximum_of_pktgen_is_a_step(imported, pages):
    found = imported("".join(pktgen(*page) for page in pages))
    assert steps(found) == [(64, 9.5e6, 9e6), (384, 2.5e6, 2e6)]


@pytest.mark.parametrize(
    ("kind", "payload"), [("IPv4 / TCP", 128), ("IPv6 / UDP", 120), ("IPv4 / VXLAN", None)]
)
def test_pktgens_payload_follows_the_headers_on_the_page(imported, kind, payload):
    assert steps(imported(pktgen(FAST, FAST, 186, kind))) == [(payload, 9.5e6, 9e6)]


def pmd_log(*seconds, mode="txonly"):
    text, sent, received = f"{mode} packet forwarding - ports=2 - cores=1\n", 0, 0
    for tx, rx in seconds:
        sent, received = sent + tx, received + rx
        for port, (rx_all, tx_all, rx_pps, tx_pps) in enumerate(
            [(0, sent, 0, tx), (received, 0, rx, 0)]
        ):
            text += f"""
  ######################## NIC statistics for port {port}  ########################
  RX-packets: {rx_all:<10} RX-missed: 0          RX-bytes:  {rx_all * 106}
  TX-packets: {tx_all:<10} TX-errors: 0          TX-bytes:  {tx_all * 106}

  Throughput (since last show)
  Rx-pps: {rx_pps:>12}          Rx-bps: {rx_pps * 848:>12}
  Tx-pps: {tx_pps:>12}          Tx-bps: {tx_pps * 848:>12}
  ############################################################################
"""
    return text


def test_testpmd_gives_a_step_for_each_steady_rate_and_none_for_a_part(imported):
    low, high, part = (5_000_000,) * 2, (20_000_000, 14_000_000), (700_000,) * 2
    found = imported(pmd_log(NONE, part, low, low, low, high, high, part, NONE))
    assert steps(found) == [(64, 5e6, 5e6), (64, 20e6, 14e6)]


def test_what_testpmd_only_forwards_is_no_offered_rate(imported):
    assert steps(imported(pmd_log((5_000_000,) * 2, mode="io"))) == [(None, None, 5e6)]


def test_testpmds_closing_totals_need_the_runs_length(imported):
    text = """\
testpmd> set fwd flowgen
Start automatic packet forwarding
  +++++++++++++++ Accumulated forward statistics for all ports+++++++++++++++
  RX-packets: 40000000       RX-dropped: 0             RX-total: 40000000
  TX-packets: 50000000       TX-dropped: 0             TX-total: 50000000
  ++++++++++++++++++++++++++++++++++++++++++++++++++++++++++++++++++++++++++++
"""
    with pytest.raises(Netsm4Error, match="--set run_seconds=N"):
        imported(text)
    found = imported(text, run_seconds="10", payload_bytes="64")
    assert steps(found) == [(64, 5e6, 4e6)] and "run_seconds" not in found.columns


def trex_table(sent, received):
    return f"""\
   port    |         0         |         1         |       total
-----------+-------------------+-------------------+------------------
Tx bps L2  |        ▲ 4.4 Gbps |             0 bps |        ▲ 4.4 Gbps
Tx bps L1  |          5.2 Gbps |             0 bps |          5.2 Gbps
Tx pps     |            5 Mpps |             0 pps |            5 Mpps
Rx bps     |             0 bps |          4.4 Gbps |          4.4 Gbps
Rx pps     |             0 pps |            5 Mpps |            5 Mpps
opackets   | {sent} | 0 | {sent}
ipackets   | 0 | {received} | {received}
obytes     | {sent * 110} | 0 | {sent * 110}
ibytes     | 0 | {received * 110} | {received * 110}
"""


TREX_SUMMARY = (
    " Total-PPS       :       5.00 Mpps\n" * 3
    + """\
 Total-PPS       :     800.00 Kpps
 summary stats
 Total-tx-bytes       : 1100000 bytes
 Total-rx-bytes       : 1099780 byte
 Total-tx-pkt         : 10000 pkts
 Total-rx-pkt         : 9998 pkts
"""
)
TREX_TOTAL = {"opackets": 10000, "ipackets": 9998, "obytes": 1100000, "ibytes": 1099780}


@pytest.mark.parametrize(
    "text",
    [
        trex_table(5_000_000, 4_000_000) + trex_table(10_000_000, 8_999_000),
        TREX_SUMMARY,
        TREX_SUMMARY.replace(" ", "\u00a0"),
        json.dumps({"0": TREX_TOTAL, "total": TREX_TOTAL | {"tx_pps": 5e6, "rx_pps": 5e6}}),
    ],
    ids=["console", "summary", "from-a-web-page", "json"],
)
def test_trex_gives_the_loss_that_its_rounded_rates_hide(imported, text):
    assert steps(imported(text, run_seconds=0.002)) == [(64, 5e6, 4_999_000)]


@pytest.mark.parametrize("channels", [False, True])
def test_p4tgs_two_bit_rates_give_packets_and_size(imported, channels):
    def ports(**values):
        return {port[1:]: {"0": value} if channels else value for port, value in values.items()}

    def counted(tx, rx):
        return {
            way: [{"low": 65, "high": 127, "packets": n}] for way, n in (("tx", tx), ("rx", rx))
        }

    test = {"frame_size": ports(p1=counted(1000, 0), p2=counted(0, 800))}
    for layer, frame in (("l1", 130), ("l2", 110)):
        test[f"tx_rate_{layer}"] = ports(p1=5e6 * frame * 8, p2=0)
        test[f"rx_rate_{layer}"] = ports(p1=0, p2=4.01e6 * frame * 8)
    assert steps(imported(json.dumps([test, test] if channels else test))) == [(64, 5e6, 4e6)]


def iperf3(protocol, end, **start):
    start |= {"version": "iperf 3.16", "test_start": {"protocol": protocol, "blksize": 16}}
    return {"start": start, "intervals": [{"sum": {"packets": 1}}], "end": end}


UDP_SUM = {"sum": {"seconds": 10, "packets": 50000, "lost_packets": 10000}}
UDP_SUMS = {
    "sum": {"seconds": 10.4, "packets": 50000, "lost_packets": 9000},  # A lost tail goes unseen.
    "sum_sent": {"seconds": 10, "bytes": 800000},
    "sum_received": {"seconds": 10.4, "bytes": 640000},
}


@pytest.mark.parametrize(
    "documents",
    [
        [iperf3("UDP", UDP_SUMS)],
        [iperf3("UDP", UDP_SUM, cookie="a"), iperf3("UDP", UDP_SUMS, cookie="a", connecting_to={})],
        [{"event": name, "data": data} for name, data in iperf3("UDP", UDP_SUMS).items()],
    ],
    ids=["client", "both-ends", "stream"],
)
def test_iperf3_gives_one_step_for_a_udp_test(imported, documents):
    text = "\n".join(json.dumps(document, indent="\t") for document in documents)
    assert steps(imported(text)) == [(16, 5000, 4000)]


def test_iperf3_gives_what_tcp_delivered(imported):
    end = {"sum_sent": {"bytes": 2e9, "seconds": 10}, "sum_received": {"bytes": 1e9, "seconds": 10}}
    (row,) = imported(json.dumps(iperf3("TCP", end, tcp_mss_default=1448))).rows
    assert (row["payload_bytes"], row["gbps"]) == (1448, 0.8)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (pktgen(NONE, (5, 4)), "during a run"),
        (pktgen(NONE, FAST), "during a run"),
        (TREX_SUMMARY, "--set run_seconds=N"),
        (pmd_log((0, 0), (5000, 0), mode="Which"), "names its forwarding mode"),
        ('{"tx_rate_l1": {"1": {"0": 1e9}}}', "save /api/statistics"),
        (pmd_log(FAST)[:-200], "cut off"),
        (trex_table(1, 1)[:300], "cut off"),
        (json.dumps(iperf3("UDP", UDP_SUM))[:-5], "JSON is cut off"),
        (json.dumps(iperf3("UDP", {}) | {"error": "no route"}), "no route"),
        (json.dumps(iperf3("UDP", {"streams": []})), "has no 'sum'"),
        (json.dumps(iperf3("SCTP", UDP_SUM)), "neither UDP nor TCP"),
        ('{"tx_rate_l1": 5, "tx_rate_l2": 5}', "not as P4TG writes it"),
    ],
    ids=lambda value: value[:12],
)
def test_a_log_with_no_whole_result_is_refused_with_its_cause(imported, text, said):
    with pytest.raises(Netsm4Error, match=said):
        imported(text)


def test_a_moongen_ramp_is_refused_and_not_averaged(imported):
    text = "".join(moongen("TX", tx) + moongen("RX", min(tx, 14.4)) for tx in range(2, 22, 2))
    text += moongen("TX", 11, 110_000_000) + moongen("RX", 9.92, 99_200_000)
    with pytest.raises(Netsm4Error, match="tool.log:1: this run keeps changing its rate"):
        imported(text)


def test_a_step_at_which_nothing_came_back_received_0(imported):
    text = "".join((moongen("TX", tx) + moongen("RX", rx)) * 4 for tx, rx in ((8, 8), (16, 0)))
    found = imported(text + moongen("TX", 12, 96_000_000) + moongen("RX", 4, 32_000_000))
    assert steps(found) == [(64, 8e6, 8e6), (64, 16e6, 0)] and "received_pps" not in found.missing


def test_a_moongen_run_with_no_steady_rate_needs_its_length(imported):
    text = "".join(moongen("TX", tx) + moongen("RX", 14) for tx in (19, 21, 18, 22, 20, 21, 18, 21))
    text += moongen("TX", 20, 160_000_000) + moongen("RX", 14, 112_000_000)
    with pytest.raises(Netsm4Error, match="--set run_seconds=N"):
        imported(text)
    assert steps(imported(text, run_seconds=8)) == [(64, 20e6, 14e6)]


@pytest.mark.parametrize("cleared", [True, False])
def test_trex_is_asked_whether_its_counters_run_on_from_step_to_step(imported, cleared):
    rates, text, sent, back = [(10e6, 10e6), (14.4e6, 14.4e6), (20e6, 15e6)], "", 0, 0
    for tx, rx in rates:
        sent, back = 10 * tx + sent * (not cleared), 10 * rx + back * (not cleared)
        counts = {"opackets": sent, "ipackets": back, "obytes": 110 * sent, "ibytes": 110 * back}
        text += json.dumps({"total": counts}) + "\n"
    with pytest.raises(Netsm4Error, match="--set counters=cleared or"):
        imported(text, run_seconds=10)
    found = imported(text, run_seconds=10, counters="Cleared" if cleared else "running")
    assert steps(found) == [(64, tx, rx) for tx, rx in rates] and "counters" not in found.columns


@pytest.mark.parametrize(("back", "received"), [(10_100_000, 1.01e6), (9_000_000, None)])
def test_the_rounding_of_trexs_rates_is_no_loss(imported, back, received):
    text = trex_table(10_100_000, back).replace("4.4 Gbps", "888 Mbps")
    text = text.replace("5 Mpps", "1.01 Mpps", 2).replace("5 Mpps", "1 Mpps")
    assert steps(imported(text)) == steps(imported(text * 2)) == [(64, 1.01e6, received)]


@pytest.mark.parametrize(
    ("start", "rates"), [({}, (5000, None)), ({"accepted_connection": {}}, (None, 4000))]
)
def test_an_end_of_iperf3_that_knows_one_rate_leaves_the_other_empty(imported, start, rates):
    assert steps(imported(json.dumps(iperf3("UDP", UDP_SUM, **start)))) == [(16, *rates)]


def test_a_generator_that_never_receives_shows_no_loss_until_the_user_says_so(imported):
    text = pktgen((3, 5_000_000), FAST)
    assert steps(imported(text)) == [(64, 5e6, None)]
    assert steps(imported(text, received_pps=0)) == [(64, 5e6, 0)]


def test_a_moongen_run_with_no_receive_counter_is_not_a_total_loss(imported):
    text = moongen("TX", 5, 100) + moongen("RX", 5, 100) + moongen("TX", 6, 100)
    assert steps(imported(text)) == [(64, 5e6, 5e6), (64, 6e6, None)]


@pytest.mark.parametrize(
    ("name", "settings", "right"),
    [
        ("iperf3-nothing-arrives.json", {}, [(256, 100_000, 0)]),
        ("trex-summary-last-screen.log", {"run_seconds": 20}, [(64, 1e6, 1e6)]),
        ("trex-rx-without-fcs.log", {}, [(64, 1e6, 1e6)]),
        ("testpmd-mode-on-command-line.log", {}, [(None, None, 5e6)]),
        ("moongen-mean-makes-loss.log", {}, [(64, 5e6, 5e6)]),
        ("moongen-counter-plus-4.log", {}, [(None, 10e6, 10e6)]),
        ("moongen-2016-lines.log", {}, [(64, 3e6, 2.5e6)]),
        ("pktgen-stale-max.log", {}, [(64, 9.5e6, 9e6), (384, 2.5e6, 2e6)]),
        ("pktgen-tcp-payload.log", {}, [(128, 5e6, 4e6)]),
    ],
)
def test_a_log_that_is_easy_to_misread_gives_what_it_states(name, settings, right):
    assert steps(import_log(LOGS / name, settings)) == right


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("iperf3-sending-server-udp.json", "only sent.*give the client's log"),
        ("iperf3-sending-server-tcp.json", "only sent.*give the client's log"),
        ("iperf3-plain.log", "run iperf3 with --json"),
        ("trex-summary-last-screen.log", "--set run_seconds=N"),
        ("testpmd-two-hosts.log", "receiver's part alone, with --set offered_pps=N"),
        ("pktgen-idle-page.log", "during a run"),
    ],
)
def test_a_log_that_does_not_state_its_result_is_refused_with_what_to_do(name, advice):
    with pytest.raises(Netsm4Error, match=advice):
        import_log(LOGS / name)

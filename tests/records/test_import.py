"""`netsm4 import` on real logs, and on synthetic ones in the tools' formats."""

import csv
import json

import pytest

from netsm4.records.reading import read_file

LATENCY = """\
                    {test} Latency Test
 local address: LID 0000 QPN {local} PSN 0x1
 remote address: LID 0000 QPN {remote} PSN 0x1
 #bytes #iterations    t_min[usec]  t_max[usec]  t_typical[usec]  t_avg[usec]  t_stdev[usec]\
   99% percentile[usec]   99.9% percentile[usec]
Conflicting CPU frequency values detected: 1200.000000 != 2400.000000. CPU Frequency is not max.
 2       1000     1.00           9.00         1.25     \t       {average}\t0.10\t\t2.00 \t\t9.00
"""
BANDWIDTH = """\
                    Send BW Test
 #bytes     #iterations    BW peak[{unit}]    BW average[{unit}]   MsgRate[Mpps]
 256        1000             0.00               {average}\t\t   4.882813
"""
PKTGEN_OLD = """\
/ Ports 0-1 of 2   <Main Page>
Link State        :      <UP-100000-FD>      <UP-100000-FD>     ----TotalRate----
Pkts/s Max/Rx     :                 0/0    13400000/{rx}    13400000/{rx}
       Max/Tx     :    20000000/{tx}                 0/0    20000000/{tx}
MBits/s Rx/Tx     :               0/999               999/0               999/999
Total Rx Pkts     :                   0                  24
      Tx Pkts     :                  24                   0
PktSize/Tx Burst  :          110 /   32           64 /   32
"""
PKTGEN_NEW = """\
Link State          :        <UP-100000-FD>     ---Total Rate---
Pkts/s Rx           :            13,000,000           13,000,000
       Tx           :            15,000,000           15,000,000
MBits/s Rx/Tx       :               999/999              999/999
Pkts/s Rx Max       :            13,400,000           13,400,000
       Tx Max       :            20,000,000           20,000,000
Pkt Size/Rx:Tx Burst:          110 / 64: 64
"""
MOONGEN = (
    "[{name}] {way}: {mpps} (StdDev nan) Mpps, 1.00 (StdDev nan) Mbit/s (2.00 Mbit/s with framing),"
    " total 10 packets with 1100 bytes (incl. CRC)\n"
)


def latency(test="RDMA_Write", average="1.50", local="0xa", remote="0xb"):
    return LATENCY.format(test=test, average=average, local=local, remote=remote)


@pytest.fixture
def run(cli, tmp_path):
    def import_text(text, *arguments):
        (tmp_path / "tool.log").write_text(text, encoding="utf-8")
        return cli("import", tmp_path / "tool.log", *arguments)

    return import_text


def column(ran, name):
    assert ran.code == 0, ran.err
    return [float(row[name]) if row[name] else None for row in csv.DictReader(ran.out.splitlines())]


def test_a_real_perftest_log_gives_one_row_that_analyze_takes(cli, samples, tmp_path):
    settings = "--set", "link_gbps=200", "--set", "Encrypted=no", "--out", tmp_path / "bw.csv"
    assert cli("import", samples / "logs" / "ib_write_bw.log", *settings).code == 0
    kind, frame = read_file(tmp_path / "bw.csv")
    assert kind == "rdma"
    assert frame[["link_gbps", "encrypted", "bytes", "trial", "gbps"]].to_numpy().tolist() == [
        [200, False, 8388608, 1, pytest.approx(24056.72 * 2**20 * 8 / 1e9)]
    ]


def test_a_real_moongen_log_gives_its_steady_rate_and_its_exact_loss(cli, samples, tmp_path):
    settings = "--set", "program=mine", "--set", "loop_ports=1", "--out", tmp_path / "sweep.csv"
    assert cli("import", samples / "logs" / "moongen-64B.log", *settings).code == 0
    kind, frame = read_file(tmp_path / "sweep.csv")
    assert kind == "sweep"
    ((payload, offered, received),) = frame[["payload_bytes", "offered_pps", "received_pps"]].values
    assert (payload, offered) == (22, pytest.approx(57_000_000 / 30, rel=0.005))  # It ran for 30 s.
    assert received / offered == pytest.approx(51_763_644 / 57_000_000)


@pytest.mark.parametrize(
    ("unit", "average"), [("MB/sec", "1192.09"), ("MiB/sec", "1192.09"), ("Gb/sec", "10.00")]
)
def test_every_unit_of_bandwidth_gives_the_same_gbps(run, unit, average):
    printed = run(BANDWIDTH.format(unit=unit, average=average))
    results = {"MsgSize": 256, "BW_peak": 0.0, "BW_average": float(average), "MsgRate": 4.882813}
    quoted = json.dumps({"test_info": {"test": "Send_BW_Test"}, "results": results})
    unquoted = quoted.replace('"', "").replace(", ", ",\n").replace("}", ",\n}")
    for ran in (printed, run(quoted), run(unquoted)):
        assert column(ran, "gbps") == [pytest.approx(10, rel=1e-5)]
        assert "Send BW" in ran.out


@pytest.mark.parametrize(
    ("test", "rtt", "said"),
    [("RDMA_Write", 3, "half"), ("Send", 3, "half"), ("RDMA_Read", 1.5, "whole")],
)
def test_latency_becomes_a_whole_round_trip_and_says_so(run, test, rtt, said):
    as_json = (
        f"{{test_info: {{test: {test}_Latency_Test,}}, results: {{MsgSize: 2, t_avg: 1.50,}}}}"
    )
    for ran in (run(latency(test)), run(as_json)):
        assert column(ran, "rtt_us") == [rtt]
        assert said in ran.err


def test_old_and_timed_latency_tables_are_read(run):
    old = " #bytes #iterations t_min[usec] t_max[usec] t_typical[usec]\n 2 1000 1.0 9.0 1.25\n"
    timed = " #bytes #iterations t_avg[usec] tps average\n 4 1000 2.00 250000.00\n"
    assert column(run(old + timed, "--set", "test=ib_send_lat"), "rtt_us") == [2.5, 4]


def test_repeats_are_trials_and_the_servers_echo_is_not(run):
    server = "* Waiting for client to connect... *\n" + latency("Send", "1.70", "0xb", "0xa")
    ran = run(server + latency("Send") + latency("Send", "1.50", "0xc", "0xd"), "--set", "trial=3")
    assert (column(ran, "rtt_us"), column(ran, "trial")) == ([3, 3], [3, 4])


@pytest.mark.parametrize("page", [PKTGEN_OLD.format(rx=13000000, tx=15000000), PKTGEN_NEW])
def test_pktgens_rates_come_from_packets_and_size_alone(run, page):
    ran = run(page)
    names = "offered_pps", "received_pps", "payload_bytes", "payload_gbps", "wire_gbps"
    assert [column(ran, name)[0] for name in names] == [15e6, 13e6, 64, 6.656, 13.52]


def test_moongen_runs_are_steps_and_devices_add_up(run):
    counters = [
        ("Device: id=0", "TX"),
        ("Device: id=1", "RX"),
        ("Device: id=2", "RX"),
        ("ours", "RX"),
    ]
    text = "".join(
        MOONGEN.format(name=name, way=way, mpps=mpps) for mpps in (1, 2) for name, way in counters
    )
    assert column(run(text), "received_pps") == [2e6, 4e6]


def test_what_the_log_does_not_say_is_left_empty_and_asked_for(run):
    ran = run(latency())
    assert column(ran, "link_gbps") == [None]
    assert "--set link_gbps=VALUE --set encrypted=VALUE" in ran.err
    assert json.loads(run(latency(), "--json").out)["missing"] == ["link_gbps", "encrypted"]


@pytest.mark.parametrize(
    ("text", "arguments", "said"),
    [
        ("hello\n", [], "holds no results"),
        (latency() + PKTGEN_NEW, [], "perftest and Pktgen"),
        (latency()[:-30], [], "tool.log:6: this row lacks"),
        (latency().rsplit("\n", 2)[0], [], "ends before perftest's results"),
        (latency(average="-nan"), [], "average is nan"),
        (latency().split("\n", 1)[1], [], "--set test=ib_write_lat"),
        ("[Device: id=1] RX: 1.5 Mpps, 843.25 Mbit/s\n", [], "ends before MoonGen's summary"),
        (PKTGEN_OLD.format(rx="<UP>", tx=1), [], "tool.log:3:"),
        (latency(), ["--set", "link_gbps"], "NAME=VALUE"),
        (latency(), ["--set", "link_gbps=fast"], "not a number"),
        (latency(), ["--set", "rtt_us=1"], "the log gives rtt_us"),
    ],
)
def test_a_bad_log_or_setting_gets_one_line_and_no_file(run, tmp_path, text, arguments, said):
    ran = run(text, *arguments, "--out", tmp_path / "out.csv")
    assert (ran.code, ran.err.count("\n")) == (2, 1)
    assert said in ran.err
    assert not (tmp_path / "out.csv").exists()


def test_earlier_rows_are_replaced_only_on_request(run, tmp_path):
    out = "--out", tmp_path / "out.csv"
    assert [run(latency(), *out).code for _ in range(2)] == [0, 0]
    assert run(latency(average="2.00"), *out).code == 2
    assert run(latency(average="2.00"), *out, "--force").code == 0
    assert run(latency(), "--out", tmp_path / "tool.log", "--force").code == 2


def test_the_same_log_with_another_setting_replaces_its_own_rows(run, tmp_path):
    out = "--out", tmp_path / "out.csv"
    assert [run(latency(), *out, "--set", f"link_gbps={n}").code for n in (10, 25)] == [0, 0]
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith("25,")


def test_each_row_is_shown_with_its_line(run):
    assert "line 6: bytes 2, rtt_us 3" in run(latency()).err


def bandwidth(*rows):
    heading = BANDWIDTH.splitlines()[1].format(unit="Gb/sec")
    return (
        heading + "\n" + "".join(f" {size} 1000 0.00 {gbps} {mpps}\n" for size, gbps, mpps in rows)
    )


def test_the_two_directions_of_report_both_are_no_trials(run):
    local, remote = bandwidth((4096, "50.00", 1.5)), bandwidth((4096, "40.00", 1.2))
    text = f"{bandwidth((4096, '90.00', 2.7))} Local results: \n{local} Remote results: \n{remote}"
    assert column(run(text * 2), "gbps") == [90, 90]


def test_two_ends_that_share_a_terminal_give_each_size_once(run):
    text = bandwidth() + bandwidth((1024, "20.00", 2.4), *[(2048, "40.00", 2.4)] * 2)
    assert column(run(text), "gbps") == [20, 40]


def test_a_small_average_takes_its_digits_from_the_message_rate(run):
    assert column(run(bandwidth((2, "0.08", "5.250000"))), "gbps") == [0.084]


def test_a_negative_average_is_refused_as_such(run):
    assert "tool.log:2: perftest's average is negative" in run(bandwidth((64, -3.2, -6.25))).err

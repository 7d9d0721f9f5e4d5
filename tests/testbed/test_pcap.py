"""`netsm4 pcap` on real RoCE captures, and on captures that we make."""

import json
import os
import threading
from pathlib import Path

import pytest
from scapy.layers.inet import ICMP, IP, TCP, UDP
from scapy.layers.inet6 import IPv6

from netsm4.packets import roce
from netsm4.packets.frames import udp_frame, udp_payload, with_payload
from netsm4.packets.ip import ip_frame
from netsm4.packets.leaks import leaked
from netsm4.testbed import replay

KEY = "0123456789abcdeffedcba9876543210"
SALTED = ("--key", KEY + "c0ffee")
CAPTURES = Path(__file__).with_name("captures")
QUICK = ("--program", "sipid", "--key", KEY[:16])  # the fewest entries to load


@pytest.fixture
def real(samples, packets_of):
    """The frames of all three real captures."""
    paths = sorted((samples / "roce").glob("*.pcap"))
    return [packet.frame for path in paths for packet in packets_of(path)]


@pytest.fixture
def pcap(cli, tmp_path, packets_of):
    """Run the command, and give its counts, its messages and the packets that it wrote."""

    def run(source, name, *options):
        ran = cli("pcap", source, tmp_path / name, "--key", KEY, "--json", *options)
        counts = json.loads(ran.out)
        assert counts["read"] == counts["written"] + sum(counts["dropped"].values())
        assert ran.code == (1 if counts["dropped"] else 0)
        return counts, ran.err, packets_of(tmp_path / name)

    return run


def test_with_only_a_key_a_mixed_capture_is_hidden_and_comes_back_whole_and_in_order(
    pcap, capture_of, packets_of, tmp_path
):
    four, six = IP(src="10.0.1.1", dst="10.0.2.1"), IPv6(src="fd00:1::1", dst="fd00:2::1")
    packets = [four / TCP(dport=18515) / (b"a" * 200), four / ICMP(), six / UDP() / b"short"]
    frames = [ip_frame(bytes(packet)) for packet in packets] + [ip_frame(bytes(four / TCP()), [7])]
    frames += [packet.frame for packet in packets_of(CAPTURES / "equal-blocks.pcap")]
    source = capture_of(frames)
    counts, _, link = pcap(source, "link.pcap", *SALTED)
    assert counts["dropped"] == {}
    blocks = [p.frame[at : at + 16] for p in link for at in range(54, len(p.frame) - 15, 16)]
    assert len(set(blocks)) == len(blocks)
    assert not leaked((frame[38:] for frame in frames), (packet.frame[38:] for packet in link))
    assert pcap(tmp_path / "link.pcap", "back.pcap", *SALTED, "--decrypt")[2] == packets_of(source)


def test_a_key_without_salt_is_told_both_ways_forward(cli, tmp_path):
    ran = cli("pcap", CAPTURES / "equal-blocks.pcap", tmp_path / "out.pcap", "--key", KEY)
    assert ran.code == 2 and "6 more hex digits" in ran.err and "--program sm4-4x2" in ran.err
    assert not (tmp_path / "out.pcap").exists()


def test_a_hosts_oversized_and_cut_packets_are_named_and_the_rest_is_written(
    pcap, capture_of, packets_of
):
    names = ("tso-length-zero.pcap", "cut-without-snaplen.pcap")
    source = capture_of([packet.frame for name in names for packet in packets_of(CAPTURES / name)])
    counts, said, link = pcap(source, "link.pcap", *SALTED)
    assert (len(link), counts["dropped"]) == (2, {"too_long": 1, "cut_short": 1})
    too_long, cut = (line for line in said.splitlines() if line.startswith("dropped"))
    assert "segmentation offload" in too_long
    assert "200 of the first such frame's 4,154 B" in cut and "offload" not in cut


def test_esp_of_another_kind_is_named_and_nothing_is_written(cli, capture_of, packets_of, tmp_path):
    names = ("esp-cbc-sm3-shape.pcap", "esp-in-udp.pcap")
    source = capture_of([packet.frame for name in names for packet in packets_of(CAPTURES / name)])
    ran = cli("pcap", source, tmp_path / "out.pcap", *SALTED, "--decrypt", "--json")
    assert json.loads(ran.out)["dropped"] == {"auth_failed": 1, "esp_in_udp": 1}
    assert "another cipher suite" in ran.err and "ESP in UDP" in ran.err
    assert ran.code == 2 and not (tmp_path / "out.pcap").exists()


def test_the_papers_program_accounts_for_real_roce_and_returns_it_once_recut(
    real, pcap, capture_of, packets_of, tmp_path, openssl, monkeypatch
):
    monkeypatch.setattr(replay, "BATCH", 300)  # so that order and times must survive a boundary
    udp = [frame for frame in real if udp_payload(frame) is not None]
    recut = [
        with_payload(frame, (udp_payload(frame) * 32)[:size])
        for frame in udp
        for size in range(384, 0, -64)
    ]
    source = capture_of(real + recut)
    counts, said, link = pcap(source, "link.pcap", "--program", "sm4-4x2")
    sizes = [len(udp_payload(frame)) for frame in udp]
    assert counts["dropped"] == {
        "unknown_protocol": len(real) - len(udp),
        "too_short": sum(size < 64 for size in sizes),
        "too_long": sum(size > 384 for size in sizes),
        "not_whole_blocks": sum(64 < size < 384 for size in sizes),
    }
    assert "use sm4-ctr" in said
    assert [udp_payload(packet.frame)[4:] for packet in link] == [
        openssl(bytes.fromhex(KEY), udp_payload(frame)) for frame in recut
    ]
    _, _, back = pcap(tmp_path / "link.pcap", "back.pcap", "--program", "sm4-4x2", "--decrypt")
    assert back == packets_of(source)[len(real) :]


def test_counter_mode_returns_real_roce_and_names_the_path_mtu_for_the_rest(
    real, pcap, capture_of, packets_of, tmp_path
):
    large = [frame for frame in real if len(udp_payload(frame) or b"") > 320]
    pieces = [piece for frame in large for piece in roce.segment(frame, 256)]
    source = capture_of(real + pieces)
    counts, said, link = pcap(source, "link.pcap", "--program", "sm4-ctr")
    assert counts["dropped"] == {"unknown_protocol": 35, "too_long": len(large)}
    assert "path MTU to 256" in said

    sent = [p for p in packets_of(source) if roce.is_roce(p.frame) and p.frame not in large]
    assert not leaked((udp_payload(p.frame) for p in sent), (p.frame[62:] for p in link))
    _, _, back = pcap(tmp_path / "link.pcap", "back.pcap", "--program", "sm4-ctr", "--decrypt")
    assert back == sent


def test_a_cut_capture_leaves_the_earlier_output_as_it_was(cli, capture_of, tmp_path):
    source, target = capture_of([udp_frame(bytes(64))] * 2), tmp_path / "out.pcap"
    source.write_bytes(source.read_bytes()[:-5])
    target.write_bytes(b"earlier")
    ran = cli("pcap", source, target, *QUICK)
    assert ran.code == 2 and "cut off or damaged after packet 1" in ran.err
    assert target.read_bytes() == b"earlier"


def test_a_capture_is_never_written_over_itself(cli, capture_of):
    source = capture_of([udp_frame(bytes(64))])
    before = source.read_bytes()
    assert "is the capture being read" in cli("pcap", source, source, *QUICK).err
    assert source.read_bytes() == before


def test_dropping_every_packet_is_a_failure_that_writes_nothing(cli, capture_of, tmp_path):
    ran = cli("pcap", capture_of([bytes(60)] * 2), tmp_path / "out.pcap", *QUICK, "--json")
    assert (ran.code, json.loads(ran.out)["written"]) == (2, 0)
    assert "dropped every packet" in ran.err and not (tmp_path / "out.pcap").exists()


def test_another_capture_is_replaced_only_on_request_and_our_own_always(cli, capture_of, tmp_path):
    source, out = capture_of([udp_frame(bytes(8))]), tmp_path / "out.pcap"
    out.write_bytes(b"mine")
    assert cli("pcap", source, out, *QUICK).code == 2 and out.read_bytes() == b"mine"
    assert cli("pcap", source, out, *QUICK, "--force").code == 0
    assert cli("pcap", source, out, "--program", "sipid", "--key", KEY[16:]).code == 0


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_capture_can_come_through_a_pipe(pcap, capture_of, tmp_path):
    source = capture_of([udp_frame(bytes(16))] * 3)
    os.mkfifo(tmp_path / "pipe")
    writer = threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[source.read_bytes()])
    writer.start()
    counts, _, _ = pcap(tmp_path / "pipe", "out.pcap", *QUICK)
    writer.join()
    assert counts["written"] == 3

"""sm4-esp against an independent peer, in both directions."""

import json
import random

import pytest
from scapy.layers.inet import ICMP, IP, TCP, UDP, IPOption_NOP, fragment
from scapy.layers.inet6 import ICMPv6EchoRequest, IPv6, IPv6ExtHdrFragment, IPv6ExtHdrHopByHop
from scapy.utils import RawPcapReader, RawPcapWriter

from netsm4 import HOST_PORT, LINK_PORT, Key, SoftwareSwitch, get_program
from netsm4.packets.ip import ip_frame, ip_packet
from netsm4.programs.framings.esp.trials import sample_packet

# Every length of tail and of padding, across the edge of a row, and the longest.
SIZES = [*range(20, 52), *range(92, 116), 1499, 1500]
V4, V6 = IP(src="10.0.1.1", dst="10.0.2.1"), IPv6(src="fd00:1::1", dst="fd00:2::1")


def frames_of(outcome):
    return [out.frame.ljust(60, b"\0") for out in sorted(outcome.departures)]


def test_the_peers_ccm_gives_the_answers_of_rfc_8998_and_openssl(sm4_ccm, known_answers):
    assert {len(known.nonce) for known in known_answers["sm4-ccm"]} == {11, 12}
    for known in known_answers["sm4-ccm"]:
        ccm, sealed = sm4_ccm(known.key), known.ciphertext + known.tag
        assert ccm.encrypt(known.nonce, known.plaintext, known.associated_data) == sealed
        assert ccm.decrypt(known.nonce, sealed, known.associated_data) == known.plaintext


def test_the_switch_sends_the_very_bytes_that_the_peer_would(switch, peer):
    packets = [sample_packet(size) for size in SIZES]
    link = [ip_packet(frame) for frame in frames_of(switch.send(HOST_PORT, map(ip_frame, packets)))]
    assert [peer.open(sent) for sent in link] == packets
    for number, (packet, sent) in enumerate(zip(packets, link, strict=True), 1):
        assert sent[20:] == peer.seal(packet, number, iv=sent[28:36])[20:]
    outer = IP(link[-1])
    assert (outer.src, outer.dst, outer.len) == ("192.0.2.1", "192.0.2.2", 1556)
    del outer.chksum
    assert bytes(outer) == link[-1]


def test_the_switch_opens_what_the_peer_sends_whatever_its_ivs(switch, peer):
    rng = random.Random(1)
    packets = [sample_packet(size) for size in SIZES] + [bytes(V6 / UDP() / b"six")]
    ivs = [bytes(8), b"\xff" * 8] + [rng.randbytes(8) for _ in packets[2:]]
    link = [peer.seal(p, 2**32 - 200 + n, ivs[n]) for n, p in enumerate(packets)]
    assert frames_of(switch.send(LINK_PORT, map(ip_frame, link))) == list(map(ip_frame, packets))


def test_a_peer_may_pad_more_than_it_must(switch, peer):
    packet = sample_packet(41)
    link = [
        peer.seal_raw(packet + bytes(range(1, 254)) + bytes([253, 4]), 1),
        peer.seal_raw(packet + bytes(21) + bytes([0, 4]), 2),  # to hide the length: RFC 4303, 2.7
    ]
    assert frames_of(switch.send(LINK_PORT, map(ip_frame, link))) == [ip_frame(packet)] * 2


def mixed_frames():
    data = random.Random(2).randbytes(300)
    packets = [
        V4 / TCP(),
        V4 / TCP() / data,
        V4 / ICMP() / data[:56],
        IP(src="10.0.1.1", dst="10.0.2.1", options=[IPOption_NOP()] * 8) / UDP() / data[:33],
        IP(src="10.0.1.1", dst="10.0.2.1", chksum=1, ttl=1, tos=3, proto=50) / data[:40],
        *fragment(V4 / UDP() / data, 160),
        V6,
        V6 / TCP() / data,
        V6 / IPv6ExtHdrHopByHop() / ICMPv6EchoRequest(),
        V6 / IPv6ExtHdrFragment(offset=8) / data[:64],
    ]
    frames = [ip_frame(bytes(p), tags) for p in packets for tags in ([], [7], [7, 0xE008])]
    return [*frames, frames[2][:12] + b"\x88\xa8" + frames[2][14:]]


def read(path):
    with RawPcapReader(str(path)) as capture:
        return [frame for frame, _ in capture]


def there_and_back(cli, folder, source, key, *options):
    common = ["--program", "sm4-esp", "--key", key.hex(), "--json", *options]
    there = cli("pcap", source, folder / "link.pcap", *common)
    back = cli("pcap", folder / "link.pcap", folder / "back.pcap", "--decrypt", *common)
    dropped = json.loads(there.out)["dropped"]
    assert (there.code, back.code, json.loads(back.out)["dropped"]) == (int(bool(dropped)), 0, {})
    return dropped, read(folder / "link.pcap"), read(folder / "back.pcap")


def test_a_mixed_capture_comes_back_byte_for_byte(cli, tmp_path, secret, peers):
    frames = mixed_frames()
    with RawPcapWriter(str(tmp_path / "in.pcap"), linktype=1) as capture:
        capture.write([*frames, ip_frame(sample_packet(1501))])
    dropped, link, back = there_and_back(cli, tmp_path, tmp_path / "in.pcap", secret, "--spi", 4000)
    assert (dropped, back) == ({"too_long": 1}, frames)
    peer = peers(spi=4000)
    assert [peer.open(ip_packet(frame)) for frame in link] == list(map(ip_packet, frames))


def test_every_packet_of_the_real_roce_captures_is_carried(samples, switch):
    frames = [frame for path in sorted((samples / "roce").glob("*.pcap")) for frame in read(path)]
    packets = [frame for frame in frames if ip_packet(frame)]
    assert len(packets) == len(frames) > 50
    link = frames_of(switch.send(HOST_PORT, frames))
    assert frames_of(switch.send(LINK_PORT, link)) == [f.ljust(60, b"\0") for f in frames]


def test_run_gives_esp_from_the_spi_on_and_beats_the_papers_longest_rate(cli, peer, secret):
    packet, command = sample_packet(1500), ["run", "sm4-esp", "--key", secret.hex(), "--json"]
    facts = json.loads(cli(*command, "--hex", packet.hex(), "--nonce", "0102030405060708").out)
    assert facts["output"] == peer.seal(packet, 1, bytes(range(1, 9)))[20:].hex()
    assert 100 * 1500 / facts["loop_bytes"] > 2.6
    sealed = peer.seal(sample_packet(30))[20:]
    assert (
        json.loads(cli(*command, "--hex", sealed.hex(), "--decrypt").out)["output"]
        == sample_packet(30).hex()
    )


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--hex", "00" * 64], "IP header"),
        (["--hex", "45" * 19], "20 to 1500"),
        (["--hex", "00000fa0" + "00" * 60, "--decrypt"], "--spi 4000"),
        (["--hex", sample_packet(20).hex(), "--spi", "0xff"], "256 to"),
    ],
)
def test_run_says_what_is_wrong_with_a_message(cli, secret, arguments, said):
    ran = cli("run", "sm4-esp", "--key", secret.hex(), *arguments)
    assert ran.code == 2 and said in ran.err and ran.err.count("\n") == 1


def test_tofino_2_speaks_the_same_esp(peer, secret):
    packets = [sample_packet(size) for size in (20, 47, 64, 200)]
    with SoftwareSwitch(get_program("sm4-esp", "tofino2"), [Key(secret)]) as switch:
        (host,), (link,) = switch.site.host_ports, switch.site.link_ports
        sent = frames_of(switch.send(host, map(ip_frame, packets)))
        assert [peer.open(ip_packet(frame)) for frame in sent] == packets
        assert frames_of(switch.send(link, sent)) == list(map(ip_frame, packets))


def test_a_capture_with_gaps_is_decrypted_whole_and_its_replays_are_not(
    cli, tmp_path, peer, secret
):
    packets = {1: sample_packet(220), 2049: sample_packet(60), 2050: sample_packet(46)}
    link = [ip_frame(peer.seal(packet, number)) for number, packet in packets.items()]
    with RawPcapWriter(str(tmp_path / "in.pcap"), linktype=1) as capture:
        capture.write([*link, link[0]])
    files = (tmp_path / "in.pcap", tmp_path / "out.pcap")
    ran = cli("pcap", *files, "--program", "sm4-esp", "--key", secret.hex(), "--decrypt", "--json")
    assert json.loads(ran.out)["dropped"] == {"replayed": 1}
    assert list(map(ip_packet, read(files[1]))) == list(packets.values())

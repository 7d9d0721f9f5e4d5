"""One tunnel of sm4-esp over several loop ports and both pipes, with each flow in order."""

import random
import re
from collections import Counter, defaultdict
from dataclasses import replace

import pytest

from netsm4 import HOST_PORT, LINK_PORT, Key, Netsm4Error, SoftwareSwitch, get_program
from netsm4.control import controller
from netsm4.model.cost import IMIX
from netsm4.packets.ip import ip_frame, ip_packet
from netsm4.programs.common.site import DEFAULT_SITE, default_site
from netsm4.programs.common.wire import Mode
from netsm4.programs.framings.esp.associations import directions
from netsm4.programs.framings.esp.trials import sample_packet

ESP = get_program("sm4-esp")
TWO_PIPES = replace(DEFAULT_SITE, loop_ports=(8, 12, 68, 136, 196))


def imix(rng, count, flows):
    sizes = rng.choices(list(IMIX), list(IMIX.values()), k=count)
    return [sample_packet(size, source_port=1000 + rng.randrange(flows)) for size in sizes]


def streamed(running, port, frames, rng):
    """Send the frames a few passes apart, and give what leaves, in the order in which it does."""
    switch, left = running.switch, []
    for frame in frames:
        switch.inject(port, [frame])
        for _ in range(rng.choice([0, 0, 1, 2, 9])):
            left += switch.step().departures
    return [out.frame for out in left + running.send(port, []).departures]


def by_flow(packets):
    flows = defaultdict(list)
    for packet in packets:
        flows[packet[20:24]].append(packet)
    return flows


@pytest.fixture(scope="module")
def stream():
    return imix(random.Random(1), 600, 40)


@pytest.fixture(scope="module")
def link(stream, secret):
    with SoftwareSwitch(ESP, [Key(secret)], TWO_PIPES) as sender:
        return streamed(sender, HOST_PORT, map(ip_frame, stream), random.Random(2))


def test_a_peer_with_a_window_of_64_opens_all_of_imix_from_five_loop_ports(stream, link, peers):
    associations = {256 + (n << 24): peers(spi=256 + (n << 24)) for n in range(5)}
    sent = list(map(ip_packet, link))
    opened = [associations[int.from_bytes(esp[20:24])].receive(esp) for esp in sent]
    assert by_flow(opened) == by_flow(stream)
    assert all(peer.newest > 64 for peer in associations.values())
    assert len({esp[28:36] for esp in sent}) == len(sent)  # They share a key, and so no IV.


def test_that_peer_would_refuse_part_of_a_stream_that_is_not_kept_in_order(stream, peer, secret):
    with SoftwareSwitch(ESP, [Key(secret)], replace(DEFAULT_SITE, ordered=False)) as sender:
        link = sender.send(HOST_PORT, map(ip_frame, stream[:150])).departures
    assert None in [peer.receive(ip_packet(out.frame)) for out in link]


@pytest.mark.parametrize("loop_ports", [(68,), (16, 140, 196)])
def test_a_receiver_with_other_loop_ports_delivers_each_flow_in_order_and_once(
    stream, link, secret, loop_ports
):
    site = replace(DEFAULT_SITE, loop_ports=loop_ports)
    with SoftwareSwitch(ESP, [Key(secret)], site) as receiver:
        delivered = streamed(receiver, LINK_PORT, link, random.Random(3))
        assert by_flow(map(ip_packet, delivered)) == by_flow(stream)
        assert not receiver.send(LINK_PORT, link[:40]).departures
        assert receiver.drops() == {"replayed": 40}


def test_flows_spread_evenly_and_an_association_keeps_to_its_port(secret):
    ports = (*range(4, 64, 4), *range(128, 188, 4))
    with SoftwareSwitch(ESP, [Key(secret)], replace(DEFAULT_SITE, loop_ports=ports)) as sender:
        for port in ports:
            sender.switch.set_loopback(port, False)
        frames = [ip_frame(sample_packet(28, source_port=n)) for n in range(3000)]
        first_loops = sender.send(HOST_PORT, frames).departures
    spread = Counter((out.port, out.frame[12:16]) for out in first_loops)  # by port and SPI
    assert sorted(port for port, _ in spread) == sorted(ports)
    assert 65 < min(spread.values()) <= max(spread.values()) < 135


@pytest.mark.parametrize("target", ["tofino1", "tofino2"])
def test_a_packet_waits_just_as_long_as_the_one_before_it_needs(target, secret):
    """Alone, it takes no more passes than without order. A short one behind it leaves with it."""
    program, rng = get_program("sm4-esp", target), random.Random(4)
    site = default_site(program.target)
    sizes = [*range(46, 64), *range(76, 116), *rng.sample(range(116, 1500), 8), 1500]
    frames, short = [ip_frame(sample_packet(size)) for size in sizes], sample_packet(20)
    with (
        SoftwareSwitch(program, [Key(secret)], site) as ordered,
        SoftwareSwitch(program, [Key(secret)], replace(site, ordered=False)) as unordered,
    ):
        for frame in frames:
            pair, alone = [frame, ip_frame(short)], [frame]
            for mode in Mode:
                first, second = ordered.send(site.port_for(mode), pair).departures
                (least,) = unordered.send(site.port_for(mode), alone).departures
                assert first.packet < second.packet
                assert first.passes == second.passes, (len(frame), mode)
                # A receiver must allow for the longest packet that the ciphertext could hold.
                assert 0 <= first.passes - least.passes <= (mode is Mode.DECRYPT)
                pair, alone = [first.frame, second.frame], [least.frame]


def test_padding_of_either_kind_lets_no_packet_overtake(switch, peer):
    padded = [ip_frame(sample_packet(size)) + bytes(31) for size in (90, 46, 210, 46)]
    left = switch.send(HOST_PORT, padded).departures
    assert [peer.open(ip_packet(out.frame)) for out in left] == list(map(ip_packet, padded))
    packets = [sample_packet(size) for size in (400, 22, 22)]
    link = [peer.seal(packets[0], 1), peer.seal_raw(packets[1] + bytes(900) + b"\0\4", 2)]
    left = switch.send(LINK_PORT, map(ip_frame, [*link, peer.seal(packets[2], 3)])).departures
    assert [out.packet - left[0].packet for out in left] == [0, 1, 2]


def test_a_lost_packet_delays_those_behind_it_by_no_more_than_its_own_passes(secret):
    loop, short = 8, ip_frame(sample_packet(46))
    with SoftwareSwitch(ESP, [Key(secret)], replace(DEFAULT_SITE, loop_ports=(loop,))) as sender:
        (usual,) = sender.send(HOST_PORT, [short]).departures
        (longest,) = sender.send(HOST_PORT, [ip_frame(sample_packet(1500))]).departures
        sender.switch.inject(HOST_PORT, [ip_frame(sample_packet(1500))])
        for _ in range(5):
            sender.switch.step()
        sender.switch.set_loopback(loop, False)
        assert [out.port for out in sender.send(HOST_PORT, []).departures] == [loop]
        sender.switch.set_loopback(loop, True)
        behind, later = (sender.send(HOST_PORT, [short]).departures[0] for _ in range(2))
    assert usual.passes == later.passes < behind.passes <= longest.passes


def tunnels(count, associations=(None, None)):
    (policy,) = DEFAULT_SITE.policies
    ids = range(1, 2 * count, 2)
    policies = [replace(policy, send_id=n, receive_id=n, associations=associations) for n in ids]
    return replace(DEFAULT_SITE, loop_ports=tuple(range(4, 34)), policies=tuple(policies))


@pytest.mark.parametrize(("count", "ports"), [(1, 30), (11, 30), (12, 28), (168, 2), (337, 1)])
def test_many_tunnels_each_use_fewer_ports_and_share_no_registers(count, ports):
    for mode in Mode:
        places = [
            place for way in directions(tunnels(count), mode).values() for place in way.places
        ]
        assert len(set(places)) == len(places) >= count * ports
    assert {len(set(way.ports)) for way in directions(tunnels(count), Mode.ENCRYPT).values()} == {
        ports
    }


def test_more_associations_than_a_switch_holds_are_refused():
    with pytest.raises(Netsm4Error, match="room for 337 associations .* ask for 360"):
        ESP.site_entries(tunnels(12, (30, 30)))


def test_a_load_replaces_associations_where_the_table_cannot_hold_both_sets(secret):
    source = re.sub(r"(table association {.*?size =) \d+", r"\1 20", ESP.p4(), count=1, flags=re.S)
    before, after = tunnels(1, (8, 8)), tunnels(1, (7, 8))
    with SoftwareSwitch(ESP, [Key(secret)], before, source) as running:
        controller.load(running.client, ESP, after, [Key(secret)])
        frames = [ip_frame(sample_packet(28, source_port=n)) for n in range(100)]
        sent = running.send(HOST_PORT, frames).departures
    assert len(sent) == 100 and {out.frame[34] for out in sent} == set(range(7))

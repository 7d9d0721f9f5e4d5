"""sm4-esp under forgery, replay, overload and loss: what is in doubt is dropped and counted."""

import random
from collections import Counter
from dataclasses import replace
from ipaddress import IPv4Address, ip_network

import pytest
from scapy.layers.inet import IP, TCP

from netsm4 import Entry, Key, SoftwareSwitch, get_program
from netsm4.packets.ip import ip_frame, ip_packet
from netsm4.packets.leaks import leaked
from netsm4.programs.common.site import Policy, Route, Site
from netsm4.programs.common.wire import Mode
from netsm4.programs.framings.esp import layout
from netsm4.programs.framings.esp.trials import sample_packet

# LOOP is a front port in another pipe than the hosts', so a test can carry its frames by hand.
HOST, FAR_HOST, LINK, UNUSED, LOOP = 0, 256, 4, 12, 136
US, PEER, OTHER_PEER, KEYLESS = "10.0.1.1", "10.0.2.1", "10.0.3.1", "10.0.4.1"
SECRETS = {n: bytes([n]) * 19 for n in (1, 2, 4)}
KEYS = [Key(s, n, 1, (Mode.ENCRYPT if n == 1 else Mode.DECRYPT,)) for n, s in SECRETS.items()]
OUTER = IPv4Address("192.0.2.1"), IPv4Address("192.0.2.2")
LEASE_NS = (layout.LEASE_TICKS + 1) << 16


def nets(*prefixes):
    return tuple(map(ip_network, prefixes))


# The default routes lead to the link, so any packet that escapes the policy shows up there.
SITE = Site(
    host_ports=(HOST, FAR_HOST),
    link_ports=(LINK,),
    loop_ports=(LOOP,),
    routes=(
        *(Route(prefix, LINK) for prefix in nets("0.0.0.0/0", "::/0")),
        *(Route(prefix, HOST) for prefix in nets("10.0.1.0/25", "fd00:1::/64")),
    ),
    policies=(
        Policy(
            nets("10.0.1.0/24", "fd00:1::/64"),
            nets("10.0.2.0/24", "fd00:2::/64"),
            1,
            2,
            18515,
            OUTER,
        ),
        Policy(nets("10.0.1.0/24"), nets("10.0.3.0/24"), 3, 4, outer=OUTER),
    ),
)


@pytest.fixture(scope="module")
def loaded():
    with SoftwareSwitch(get_program("sm4-esp"), KEYS, SITE) as switch:
        yield switch


@pytest.fixture
def running(loaded):
    """With its registers and counters as a restart leaves them."""
    for table in loaded.client.schema.tables.values():
        if table.kind in ("Register", "Counter"):
            loaded.switch.clear(table.name)
    loaded.switch.set_loopback(LOOP, True)
    return loaded


@pytest.fixture
def sender(peers):
    """The far end of key 2, which sends to us."""
    return peers(SECRETS[2], spi=260)


@pytest.fixture
def receiver(peers):
    return peers(SECRETS[1])


def inward(size, source=PEER, destination=US):
    return sample_packet(size, source=source, destination=destination)


def fates(running, port, frames):
    """The IP packets that came out, by port, and the drops that were counted."""
    before = Counter(running.drops())
    left = sorted(running.send(port, frames).departures)
    dropped = Counter(running.drops()) - before
    assert len(left) + dropped.total() == len(frames)
    return [(out.port, ip_packet(out.frame)) for out in left], dict(dropped)


def test_no_byte_of_a_forged_packet_is_released(running, sender):
    good = sender.seal(inward(45), 7)
    forged = [
        good[:at] + bytes([good[at] ^ 1 << at % 8]) + good[at + 1 :] for at in range(24, len(good))
    ]
    outcome = running.send(LINK, map(ip_frame, forged))
    assert not outcome.departures and running.drops() == {"auth_failed": len(forged)}
    # They moved no window, and left no slot taken.
    assert fates(running, LINK, [ip_frame(good)]) == ([(HOST, inward(45))], {})
    leases = running.switch.read("Ingress.slots.leases", pipe=1)
    assert not any(cell.data["Ingress.slots.leases.deadline"] for cell in leases)
    trace = running.send(LINK, [ip_frame(forged[-1])], trace=True).trace
    assert not any(one.frame_in[0] >> 3 == layout.Step.RELEASE_TAIL for one in trace[1:])


def test_a_replay_is_dropped_and_a_late_packet_inside_the_window_is_not(running, sender):
    def accepted(*numbers):
        frames = [ip_frame(sender.seal(inward(28), n)) for n in numbers]
        left, dropped = fates(running, LINK, frames)
        assert dropped.keys() <= {"replayed"}
        return len(left)

    assert accepted(5000) == 1
    late = range(5000 - 2016, 5000, 7)
    assert accepted(*late, *late, 5000) == len(late)
    assert accepted(5000 - 2048, 1) == 0
    assert accepted(2**31, 2**32 - 1, 2**31, 2**32 - 1) == 2


def test_what_a_peer_authenticates_is_still_checked(running, sender, peers):
    packet, six = inward(30), sample_packet(50, source="fd00:2::1", destination="fd00:1::1")
    cases = {
        "another tunnel's source": (sender.seal(inward(30, OTHER_PEER), 1), "wrong_address"),
        "our own source": (sender.seal(inward(30, "10.0.1.2"), 2), "wrong_address"),
        "back to the link": (sender.seal(inward(30, destination=PEER), 3), "wrong_address"),
        "to the world": (sender.seal(inward(30, destination="8.8.8.8"), 4), "wrong_address"),
        "IPv6 in the wrong tunnel": (peers(SECRETS[4], 268).seal(six, 1), "wrong_address"),
        "no host port": (sender.seal(inward(30, destination="10.0.1.200"), 5), "no_route"),
        "transport mode": (sender.seal_raw(packet + bytes([0, 17]), 6), "unknown_protocol"),
        "the wrong version": (sender.seal_raw(packet + bytes([0, 41]), 7), "unknown_protocol"),
        "longer inside": (sender.seal_raw(inward(90)[:30] + bytes([0, 4]), 8), "length_mismatch"),
        "over the trailer": (
            sender.seal_raw(inward(31)[:30] + bytes([0, 4]), 9),
            "length_mismatch",
        ),
        "not whole words": (sender.seal_raw(packet + bytes([1, 1, 4]), 10), "length_mismatch"),
        "too long inside": (sender.seal_raw(inward(1501)[:30] + bytes([0, 4]), 11), "too_long"),
        "no packet": (sender.seal_raw(bytes([1, 2, 2, 4]), 12), "unknown_protocol"),
        "part of a header": (sender.seal_raw(packet[:10] + bytes([0, 4]), 14), "length_mismatch"),
        "no trailer": (sender.seal_raw(b"", 15), "too_short"),
        "an unknown association": (peers(SECRETS[2], 0xFF000104).seal(packet, 1), "no_key"),
        "our own, reflected": (peers(SECRETS[1]).seal(packet, 1), "no_key"),
        "in clear": (packet, "not_encrypted"),
    }
    found = {name: fates(running, LINK, [ip_frame(esp)]) for name, (esp, _) in cases.items()}
    assert found == {name: ([], {reason: 1}) for name, (_, reason) in cases.items()}
    assert fates(running, LINK, [ip_frame(sender.seal(six, 13))]) == ([(HOST, six)], {})


def test_what_cannot_be_protected_is_dropped_and_other_traffic_is_routed(running):
    whole = ip_frame(sample_packet(100))
    cases = {
        "no key": (ip_frame(sample_packet(40, destination=OTHER_PEER)), "no_key"),
        "too long": (ip_frame(sample_packet(1501)), "too_long"),
        "cut short": (whole[:-1], "length_mismatch"),
        "a long trailer": (whole + bytes(32), "length_mismatch"),
        "three tags": (ip_frame(sample_packet(40), [1, 2, 3]), "unknown_protocol"),
        "mpls": (whole[:12] + b"\x88\x47" + whole[14:], "unknown_protocol"),
        "IPv6 called IPv4": (whole[:14] + b"\x65" + whole[15:], "unknown_protocol"),
    }
    found = {name: fates(running, HOST, [frame]) for name, (frame, _) in cases.items()}
    assert found == {name: ([], {reason: 1}) for name, (_, reason) in cases.items()}
    assert fates(running, UNUSED, [whole]) == ([], {"no_policy": 1})
    control = bytes(IP(src=US, dst=PEER) / TCP(dport=18515))
    for packet, tags in ((sample_packet(1600, destination=KEYLESS), []), (control, [7])):
        (out,) = running.send(HOST, [ip_frame(packet, tags)]).departures
        assert (out.port, out.frame) == (LINK, ip_frame(packet, tags))


def test_a_loop_frame_from_outside_reads_no_register(running):
    trace = running.send(HOST, [ip_frame(sample_packet(60))], trace=True).trace
    looping = [one.frame_in for one in trace[1:]]
    for port in (HOST, LINK, UNUSED):
        assert all(out.passes == 1 for out in running.send(port, looping).departures)


def test_no_8_bytes_of_a_protected_packet_reach_the_link(running):
    rng, frames, payloads = random.Random(7), [], []
    for _ in range(400):
        packet = sample_packet(rng.randrange(28, 200))[:28]
        payloads.append(rng.randbytes(int.from_bytes(packet[2:4]) - 28))
        trailer = rng.randbytes(rng.choice([0, 0, 9, 31, 40]))
        frame = bytearray(ip_frame(packet + payloads[-1] + trailer, [7] * rng.randrange(3)))
        frame[frame.index(packet) + rng.randrange(16)] ^= rng.choice([0, 1, 4, 0x40])
        payloads.append(trailer)
        frames.append(bytes(frame[: rng.choice([len(frame), len(frame), 70])]))
    on_link = [out.frame for out in running.send(HOST, frames).departures]
    assert len(on_link) > 100 and leaked(payloads, on_link) == set()
    assert len(on_link) + sum(running.drops().values()) == len(frames)


def test_no_iv_repeats_across_pipes_loads_and_restarts(running):
    def send():
        for port in (HOST, FAR_HOST):
            running.switch.inject(port, [ip_frame(sample_packet(20))] * 50)
        return [ip_packet(out.frame)[24:36] for out in running.send(HOST, []).departures]

    sent = send()
    running.client.put(e for e in running.program.fixed_entries(SITE) if e.table.endswith(".iv"))
    sent += send()
    assert sorted(int.from_bytes(header[:4]) for header in sent) == list(range(1, 201))
    running.switch.clear("Egress.numbering.sequence")
    running.client.put(e for e in running.program.fixed_entries(SITE) if e.table.endswith(".iv"))
    sent += send()
    assert len({header[4:] for header in sent}) == 300


def test_a_spent_counter_drops_until_the_key_changes(running):
    table, frame = "Egress.numbering.sequence", ip_frame(sample_packet(20))
    running.send(HOST, [frame])
    index = {"$REGISTER_INDEX": layout.tunnel(1) << 2 | 1}
    (cell,) = running.client.get([Entry(table, index, None)])
    mark = cell.data[f"{table}.fingerprint"][1]
    running.client.put(
        [Entry(table, index, None, {f"{table}.value": 2**32 - 3, f"{table}.fingerprint": mark})]
    )
    ((_, last),), dropped = fates(running, HOST, [frame] * 4)
    assert (last[24:28].hex(), dropped) == ("fffffffe", {"no_nonce": 3})

    running.client.put(running.program.key_entries(replace(KEYS[0], secret=bytes(19))))
    ((_, first),), _ = fates(running, HOST, [frame])
    running.client.put(running.program.key_entries(KEYS[0]))
    assert first[24:28].hex() == "00000001"


def test_with_every_slot_busy_it_drops_counts_and_recovers(running, receiver):
    packets = [sample_packet(32, source_port=n) for n in range(layout.SLOTS + 40)]
    left, dropped = fates(running, HOST, list(map(ip_frame, packets)))
    assert dropped == {"no_slot": 40}
    assert [receiver.open(esp) for _, esp in left[::25]] == packets[: layout.SLOTS : 25]
    assert fates(running, HOST, list(map(ip_frame, packets[:99])))[1] == {}


def test_a_key_that_goes_in_mid_packet_drops_it(running):
    running.switch.inject(HOST, [ip_frame(sample_packet(80))])
    for _ in range(20):
        running.switch.step()
    one = [e for e in running.program.key_entries(KEYS[0]) if e.table == "Egress.round2.round_key"]
    running.client.delete(one)
    outcome = running.send(HOST, [])
    running.client.put(one)
    assert not outcome.departures and running.drops() == {"no_key": 1}


@pytest.mark.parametrize(("seed", "loops"), [(0, (LOOP,)), (1, (8, 16, LOOP, 140))])
def test_lost_late_and_shuffled_loop_frames_never_mix_two_packets(peers, seed, loops):
    """The test carries the loop ports' frames, and every packet wants one of a few slots."""
    rng = random.Random(seed)
    senders = [peers(SECRETS[2], 260 + (n << 24)) for n in range(len(loops))]
    receivers = [peers(SECRETS[1], 256 + (n << 24)) for n in range(len(loops))]
    running = SoftwareSwitch(get_program("sm4-esp"), KEYS, replace(SITE, loop_ports=loops))
    switch = running.switch
    for port in loops:
        switch.set_loopback(port, False)
    sent, looping, held, out, lost = set(), [], [], [], 0
    for tick in range(1000):
        if tick < 120 and tick % 8 == 0:
            data = {"Egress.tickets.issued.f1": tick * layout.SLOTS << layout.LINE_BITS}
            switch.put([Entry("Egress.tickets.issued", {"$REGISTER_INDEX": 0}, None, data)])
            for n in range(tick * 8, tick * 8 + 8 * len(loops)):
                ends = rng.choice([(US, PEER), (PEER, US)])
                packet = sample_packet(
                    rng.randrange(28, 200), source=ends[0], destination=ends[1], source_port=n
                )
                sent.add(packet)
                if ends[0] == US:
                    switch.inject(HOST, [ip_frame(packet)])
                else:
                    switch.inject(LINK, [ip_frame(rng.choice(senders).seal(packet, n + 1))])
        if tick in (30, 90):  # Every lease runs out, under packets that are still at work.
            switch.advance(LEASE_NS)
        if tick % 40 == 0:
            looping, held = looping + held, []
        rng.shuffle(looping)
        for one in looping:
            switch.inject(one.port, [one.frame])
        looping = []
        for one in switch.step().departures:
            fate = rng.random()
            if one.port not in loops:
                out.append((one.port, ip_packet(one.frame)))
            elif fate < 0.003:
                lost += 1
            else:
                (held if fate < 0.008 else looping).append(one)
        if tick > 120 and not looping and not held:
            break
    came = [receivers[data[20]].open(data) if port == LINK else data for port, data in out]
    with running:
        drops = running.drops()
        assert set(came) <= sent and len(set(came)) == len(came) > 5
        assert lost and drops.keys() == {"no_slot", "slot_lost"}
        assert len(came) + lost + sum(drops.values()) == len(sent)

        for port in loops:
            switch.set_loopback(port, True)
        switch.advance(LEASE_NS)
        assert fates(running, HOST, [ip_frame(sample_packet(20))] * layout.SLOTS)[1] == {}

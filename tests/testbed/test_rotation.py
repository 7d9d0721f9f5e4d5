"""Keys change under traffic, even if the controller dies; and a full key table works."""

import random
from ipaddress import ip_network
from itertools import count

import pytest

from netsm4.errors import Netsm4Error
from netsm4.packets.frames import udp_frame, udp_payload
from netsm4.programs import get_program
from netsm4.programs.common.site import Key, Policy, Route, Site
from netsm4.programs.framings.admission import epoch_entry
from netsm4.testbed import rotation
from netsm4.testbed.keyring import next_epoch, read_keys, switch_keys, write_key_file
from netsm4.testbed.software import SoftwareSwitch


class Traffic:
    """Numbered packets in both directions, so that some are always in mid-loop."""

    def __init__(self, lab):
        self.lab, self.numbers, self.sent = lab, count(), {"a": [], "b": []}

    def flow(self, passes=1):
        for name, other, source, destination in (
            ("a", "b", "10.0.1.1", "10.0.2.1"),
            ("b", "a", "10.0.2.1", "10.0.1.1"),
        ):
            payload = next(self.numbers).to_bytes(4) * 25
            frame = udp_frame(payload, source=source, destination=destination)
            self.lab.wire(name).send(0, [frame])
            self.sent[other].append(frame)
        for _ in range(passes):
            self.lab.network.step()

    def check_all_arrived(self):
        assert {name: self.lab.wire(name).collect()[0] for name in "ab"} == self.sent


def holds_just_the_key_file(lab):
    keys, testbed = read_keys(lab.testbed), lab.testbed
    for name, client in lab.clients.items():
        held = switch_keys(testbed, keys, name)
        entries = [entry for key in held for entry in testbed.program.key_entries(key)]
        count = sum(len(client.read(table)) for table in {entry.table for entry in entries})
        if count != len(entries) or client.unlike(entries):
            return False
    return True


def test_a_rotation_under_traffic_loses_nothing_and_leaves_no_old_key(lab):
    before, traffic = read_keys(lab.testbed), Traffic(lab)
    traffic.flow(30)  # This one is in the far switch's loop when the keys change.
    for _ in rotation.rotate(lab, [1, 2]):
        traffic.flow()
    traffic.check_all_arrived()

    after = read_keys(lab.testbed)
    old, new = before[1].active, next_epoch(before[1].active)
    assert list(after[1].secrets) == [new] and after[1].secrets[new] != before[1].secrets[old]
    from_a = [c.frame for c in lab.network.tap() if c.sender[0] == "a"]
    assert {udp_payload(frame)[3] & 3 for frame in from_a} == {old, new}
    assert holds_just_the_key_file(lab)


class Died(Exception):
    pass


def test_a_controller_that_dies_inside_every_write_loses_nothing(lab, monkeypatch):
    """Each attempt gets one write further than the last, sends half of it, and dies."""
    before, traffic, writes_left = read_keys(lab.testbed), Traffic(lab), 0

    def mortal(write):
        def call(entries, **options):
            nonlocal writes_left
            entries = list(entries)
            writes_left -= 1
            write(entries if writes_left >= 0 else entries[: (len(entries) + 1) // 2], **options)
            if writes_left < 0:
                raise Died

        return call

    for attempt in count():
        writes_left = attempt
        with monkeypatch.context() as patch:
            for client in lab.clients.values():
                patch.setattr(client, "put", mortal(client.put))
                patch.setattr(client, "delete", mortal(client.delete))
            try:
                list(rotation.rotate(lab, [1, 2]))
                break
            except Died:
                traffic.flow(2)
        if attempt == 2:  # One sender has switched over. Someone tries `netsm4 load`.
            lab.load(read_keys(lab.testbed), ["b"])
    traffic.check_all_arrived()
    assert attempt == 6
    assert list(read_keys(lab.testbed)[1].secrets) == [next_epoch(before[1].active)]
    assert holds_just_the_key_file(lab)


def test_an_old_copy_of_the_key_file_cannot_overwrite_the_keys_in_use(lab):
    key_file = lab.testbed.key_file
    old = key_file.read_bytes()
    list(rotation.rotate(lab, [1]))
    current = key_file.read_bytes()
    key_file.write_bytes(old)
    with pytest.raises(Netsm4Error, match="does not hold the keys"):
        list(rotation.rotate(lab, [1]))
    key_file.write_bytes(current)
    assert holds_just_the_key_file(lab)


def test_a_key_that_is_removed_between_two_steps_stays_removed(lab):
    other = read_keys(lab.testbed)[2]
    for step in rotation.rotate(lab, [1]):
        if step == "stored the new keys":
            rotation.forget(lab.testbed, [2])
    keys = read_keys(lab.testbed)
    write_key_file(lab.testbed.key_file, keys | {2: other})  # The other tests share this lab.
    assert list(keys) == [1]


def test_every_key_of_a_full_table_encrypts_and_decrypts(openssl):
    program, rng = get_program("sm4-ctr"), random.Random(5)
    peers = range(1, program.keys // 2 + 1)  # each halfway through a rotation
    keys = {(n, epoch): Key(rng.randbytes(16), n, epoch) for n in peers for epoch in (1, 2)}
    here, everywhere = ip_network("10.0.0.0/24"), ip_network("0.0.0.0/0")
    routes = (Route(here, 0), Route(everywhere, 1))

    def address(n):
        return f"10.{1 + n // 256}.{n % 256}.1"

    def site(some):
        policies = tuple(Policy((here,), (ip_network(address(n)),), n, n) for n in some)
        return Site((0,), (1,), (68,), routes, policies)

    with SoftwareSwitch(program, keys.values(), site([])) as running:
        with pytest.raises(Netsm4Error, match="is full"):
            running.client.add(program.key_entries(Key(bytes(16), 1, 3)))
        used = set()
        for some in (
            peers[::3],
            peers[1::3],
            peers[2::3],
        ):  # The policy table has room for fewer peers.
            policy = [
                e for e in program.site_entries(site(some)) if e.table.endswith("policy_ipv4")
            ]
            running.client.clear(policy[0].table)
            running.client.add(policy)
            for epoch in (1, 2):
                running.client.put(epoch_entry(n, epoch) for n in some)
                data, block = rng.randbytes(40), rng.randbytes(12) + bytes(4)
                for n in some:
                    key = keys[n, epoch]
                    sealed = program.link_payload(openssl(key.secret, data, block), key, block)
                    inward = udp_frame(sealed, source=address(n), destination="10.0.0.1")
                    running.switch.inject(1, [inward])
                left = running.send(0, [udp_frame(data, destination=address(n)) for n in some])
                payloads = [(out.port, udp_payload(out.frame)) for out in left.departures]
                assert [p for port, p in payloads if port == 0] == [data] * len(some)
                for p in (p for port, p in payloads if port == 1):
                    name = divmod(int.from_bytes(p[2:4]), 4)
                    assert openssl(keys[name].secret, p[20:], p[4:20]) == data
                    used.add(name)
    assert used == keys.keys() and len(used) == program.keys

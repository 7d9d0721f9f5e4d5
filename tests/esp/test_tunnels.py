"""sm4-esp between two switches: many tunnels, rotation, restarts, order and counters."""

import json
import struct
from dataclasses import replace

import pytest

from netsm4 import Lab, Netsm4Error, read_keys, read_testbed
from netsm4.files import TESTBEDS
from netsm4.packets import roce
from netsm4.packets.ip import ip_frame, ip_packet
from netsm4.programs.framings.esp.trials import sample_packet
from netsm4.testbed import rotation
from netsm4.testbed.keyring import make_keys

SHIPPED = (TESTBEDS / "esp.toml").read_text(encoding="utf-8")


def lab_file(folder, text):
    (folder / "lab.toml").write_text(text, encoding="utf-8")
    testbed = read_testbed(folder / "lab.toml").in_software()
    make_keys(testbed)
    return testbed


def many_tunnels(count, step=2):
    head = "ordered = false\n" + SHIPPED[: SHIPPED.index("# All that")]
    head = head.replace("10.0.1.0/24", "10.1.0.0/16").replace("10.0.2.0/24", "10.2.0.0/16")
    ends = '{{ switch = "{}", key_id = {}, networks = ["10.{}.{}.0/24"] }}'
    return head + "".join(
        f"[[tunnels]]\nends = [{ends.format('a', step * n + 1, 1, n)}, "
        f"{ends.format('b', step * n + 2, 2, n)}]\n"
        for n in range(count)
    )


def test_256_tunnels_rotate_under_traffic_with_no_loss_and_each_is_counted(tmp_path):
    testbed, sent = lab_file(tmp_path, many_tunnels(256)), []
    with Lab(testbed) as lab:
        lab.load(read_keys(testbed))

        def flow(passes):
            size = 46 + len(sent) // 256
            packets = [
                sample_packet(size, source=f"10.1.{n}.1", destination=f"10.2.{n}.1")
                for n in range(256)
            ]
            lab.wire("a").send(0, list(map(ip_frame, packets)))
            sent.extend(packets)
            for _ in range(passes):
                lab.network.step()

        flow(70)  # These are in the far switch's loop when the keys change.
        for step in rotation.rotate(lab, testbed.directions):
            if step.startswith(("installed them on b", "switched a")):
                flow(10)
        assert sorted(map(ip_packet, lab.wire("b").collect()[0])) == sorted(sent)
        spis = {int.from_bytes(crossing.frame[34:38]) for crossing in lab.network.tap()}
        assert spis == {256 + 8 * n + epoch for n in range(256) for epoch in (0, 1)}
        traffic = lab.traffic()
    counted = {
        "sent_packets": 3,
        "sent_bytes": 100 + 104 + 104,
        "delivered_packets": 3,
        "delivered_bytes": 141,
    }
    assert [traffic[n] for n in range(1, 513)] == [counted, dict.fromkeys(counted, 0)] * 256


def test_key_ids_that_would_share_registers_are_refused(tmp_path):
    testbed = lab_file(tmp_path, many_tunnels(2, step=337))
    with pytest.raises(Netsm4Error, match="1 and 338 would share"):
        testbed.program.site_entries(testbed.site("a"))


@pytest.fixture
def shipped(tmp_path):
    return lab_file(tmp_path, SHIPPED)


def test_a_spoke_uses_only_the_associations_that_its_hub_has_room_for(tmp_path):
    others_outside = many_tunnels(200).replace('switch = "a", ', "")
    testbed = lab_file(tmp_path, others_outside.replace("{ key_id", '{ switch = "a", key_id', 1))
    assert testbed.site("a").policies[0].associations == (1, 1)


def test_a_tunnel_crosses_a_router_with_more_associations_than_ports(tmp_path):
    text = SHIPPED.replace("[[tunnels]]\n", "[[tunnels]]\nassociations = 8\n")
    text = text.replace("key_id = 1 ", 'next_hop_mac = "02-AA-00-00-00-01"\nkey_id = 1 ')
    text = text.replace("key_id = 2 ", 'host_mac = "02aa.0000.0002"\nkey_id = 2 ')
    testbed = lab_file(tmp_path, text)
    frames = [ip_frame(sample_packet(46, source_port=port)) for port in range(64)]
    with Lab(testbed) as lab:
        lab.load(read_keys(testbed))
        lab.wire("a").send(0, frames)
        delivered = lab.wire("b").collect()[0]
        link = {(crossing.frame[:6].hex(), crossing.frame[34]) for crossing in lab.network.tap()}
    assert link == {("02aa00000001", number) for number in range(8)}
    assert sorted(delivered) == sorted(bytes.fromhex("02aa00000002") + f[6:] for f in frames)
    with pytest.raises(Netsm4Error, match="next_hop_mac is '02-AA-00-00-00': write a MAC"):
        lab_file(tmp_path, text.replace("-00-01", "-00"))
    with pytest.raises(Netsm4Error, match="only sm4-esp takes"):
        lab_file(tmp_path, text.replace('"sm4-esp"', '"sm4-ctr"'))


def test_in_ordered_mode_roce_arrives_whole_and_in_order(shipped):
    requests, _ = roce.conversation(mtu=1024, vlan=7)
    ports = struct.unpack_from(">HH", ip_packet(requests[0]), 20)
    flow = dict(zip(("source_port", "destination_port"), ports, strict=True))
    long, short = (ip_frame(sample_packet(size, **flow)) for size in (1500, 46))
    frames = [long, *requests, short]
    with Lab(shipped) as lab:
        lab.load(read_keys(shipped))
        lab.wire("a").send(0, frames)
        assert lab.wire("b").collect()[0] == frames
        numbers = [int.from_bytes(ip_packet(c.frame)[24:28]) for c in lab.network.tap()]
    assert numbers == list(range(1, len(frames) + 1))


def test_after_a_restart_a_load_draws_new_keys_so_old_packets_stay_dead(shipped):
    testbed, frame = replace(shipped, ordered=False), ip_frame(sample_packet(46))
    made = read_keys(testbed)
    with Lab(testbed) as lab:
        lab.load(made)
        lab.wire("a").send(0, [frame])
        assert lab.wire("b").collect() == {0: [frame]}
        (recorded,) = lab.network.tap()
        lab.load(read_keys(testbed))  # Loading again forgets nothing.
        lab.wire("b").send(4, [recorded.frame])
        assert lab.wire("b").collect() == {} and lab.drops()["b"] == {"replayed": 1}
        assert read_keys(testbed) == made

        for table in lab.clients["b"].schema.tables.values():  # b restarts
            if table.name.startswith(("Ingress.replay.", "Egress.numbering.")) and not table.const:
                lab.network.switches["b"].clear(table.name)
        with pytest.raises(Netsm4Error, match="does not hold key .*both ends"):
            lab.load(made, ["b"])
        lab.load(made)
        assert all(
            epochs.secrets[2] != made[n].secrets[1] for n, epochs in read_keys(testbed).items()
        )
        lab.wire("b").send(4, [recorded.frame])
        lab.wire("a").send(0, [frame])
        assert lab.wire("b").collect() == {0: [frame]}
        assert lab.drops()["b"] == {"replayed": 1, "no_key": 1}


def test_the_commands_show_counters_and_refuse_keys_that_cannot_be_recorded(
    cli, tmp_path, monkeypatch
):
    path = tmp_path / "lab.toml"
    lines = [line for line in SHIPPED.splitlines() if not line.startswith('address = "127')]
    path.write_text("\n".join(lines).replace('"tofino"', '"software"'), encoding="utf-8")
    shown = json.loads(cli("counters", path, "--json").out)
    assert [(row["direction"], row["sent_bytes"]) for row in shown["tunnels"]] == [
        ("a -> b", 0),
        ("b -> a", 0),
    ]
    monkeypatch.setenv("NETSM4_KEY_1", "00" * 19)
    ran = cli("load", path)
    assert ran.code == 2 and "keys make" in ran.err

"""An ESP switch that was started from a file must not go on under a key that it may have used."""

from netsm4 import Lab, make_keys, read_keys, read_testbed
from netsm4.bfrt.entries import drawn
from netsm4.bfrt.entries_file import read_entries
from netsm4.packets.ip import ip_frame
from netsm4.programs.framings.esp.trials import sample_packet
from netsm4.testbed.keyring import switch_keys
from netsm4.testbed.renewal import marker_entries


def test_entries_exported_from_a_testbed_hold_none_of_its_esp_keys(cli, edited, tmp_path):
    path = edited("esp")
    cli("keys", "make", path)
    ran = cli("generate", "sm4-esp", "--testbed", path, "--switch", "b", "--out", tmp_path / "b")
    testbed = read_testbed(path)
    keys = switch_keys(testbed, read_keys(testbed), "b")
    key_tables = {entry.table for key in keys for entry in testbed.program.key_entries(key)}
    exported = {entry.table for entry in read_entries(tmp_path / "b/entries.json").entries}
    assert exported and exported.isdisjoint(key_tables) and "netsm4 load" in ran.err


def test_a_load_replaces_keys_that_a_file_has_put_back_after_a_restart(edited):
    testbed = read_testbed(edited("esp", ("format = 1", "ordered = false"))).in_software()
    make_keys(testbed)
    keys, frame = read_keys(testbed), ip_frame(sample_packet(46))
    with Lab(testbed) as lab:
        for name, switch in lab.network.switches.items():
            file = testbed.program.entries(testbed.site(name), switch_keys(testbed, keys, name))
            switch.put(map(drawn, file))
        lab.wire("a").send(0, [frame])
        assert lab.wire("b").collect() == {0: [frame]}
        (recorded,) = lab.network.tap()
        for _ in ("the keys' first load", "a load of keys that were loaded before"):
            lab.load(keys)
            assert read_keys(testbed)[1] != keys[1]
            lab.wire("b").send(4, [recorded.frame])
            lab.wire("a").send(0, [frame])
            assert lab.wire("b").collect() == {0: [frame]}
            assert "replayed" not in lab.drops()["b"]  # The key is gone, and no window was needed.
            # A restart from a file with today's keys leaves b with all but the marker.
            keys, recorded = read_keys(testbed), lab.network.tap()[-1]
            lab.clients["b"].delete(marker_entries(testbed, "b"))

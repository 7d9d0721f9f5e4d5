"""Entries that release 1 wrote for sm4-esp, on today's P4."""

import json
import lzma
from functools import partial
from pathlib import Path

import pytest

from netsm4 import Netsm4Error, get_program
from netsm4.bfrt.entries_file import read_entries
from netsm4.emulator.loading import load_entries
from netsm4.emulator.switch import Switch
from netsm4.packets.captures import read_capture
from netsm4.packets.ip import ip_frame, ip_packet
from netsm4.programs.framings.esp.migration import migrated
from netsm4.programs.framings.esp.trials import sample_packet

STORED = Path(__file__).parents[1] / "release/stored/esp"
ESP = get_program("sm4-esp")


@pytest.fixture
def old_file(tmp_path):
    path = tmp_path / "entries.json"
    path.write_bytes(lzma.decompress((STORED / "b.entries.json.xz").read_bytes()))
    return path


def frames(name):
    with read_capture(STORED / name) as capture:
        return [packet.frame for packet in capture]


def test_they_decrypt_the_stored_capture_and_encrypt_for_the_same_peer(old_file, peers):
    switch = Switch(ESP.p4(), ESP.name)
    load_entries(switch, old_file, partial(migrated, ESP))
    delivered = switch.send(4, frames("by-testbed.pcap")).departures
    assert sorted(ip_packet(out.frame) for out in delivered) == sorted(
        map(ip_packet, frames("plain.pcap"))
    )
    keys = json.loads((STORED / "esp.keys").read_text(encoding="utf-8"))["keys"]
    peer = peers(bytes.fromhex(keys[1]["epochs"]["1"]), spi=260)
    packets = [sample_packet(n, source="10.0.2.1", destination="10.0.1.1") for n in (200, 40)]
    sent = switch.send(0, map(ip_frame, packets)).departures
    assert [peer.open(ip_packet(out.frame)) for out in sent] == packets  # in order, as it was


def test_those_that_lack_part_of_a_key_are_refused(old_file):
    entries = [e for e in read_entries(old_file).entries if e.table != "Egress.round0.round_key"]
    with pytest.raises(Netsm4Error, match="cannot be converted"):
        migrated(ESP, entries)

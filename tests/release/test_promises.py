"""Files that users stored with a release still open, and what its manual shows still works.

Commit 350528c wrote stored/esp/, stored/blocks.entries.json and stored/interface.json. Commit
b8c7301 wrote the rest. No later version may write these files again.
"""

import csv
import hashlib
import json
import lzma
import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import netsm4
from netsm4.bfrt.entries import expanded
from netsm4.bfrt.entries_file import read_entries
from netsm4.packets.captures import read_capture

describe = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("describe.py"))))
STORED = describe.STORED
RELEASE = json.loads((STORED / "interface.json").read_text(encoding="utf-8"))
PROGRAMS = json.loads((STORED / "programs.json").read_text(encoding="utf-8"))
# Loading it takes longer than all the others together. tests/sm4/test_wide.py checks its bytes.
TOO_LARGE = "sm4-wide"
REMOVED_FLAGS = {"--at-once"}  # Each has an upgrade step in CHANGELOG.md.


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Work in a copy of the stored files."""
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    for key_file in tmp_path.rglob("*.keys"):
        key_file.chmod(0o600)
    monkeypatch.chdir(tmp_path)


def frames(path):
    with read_capture(Path(path)) as capture:
        return [packet.frame for packet in capture]


def rows(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()))


def secret(program):
    return bytes(range(program.key_bytes))


def tables(program):
    """The tables' names, and a digest of the entries that a stored entries.json has for them."""
    names = sorted(table["name"] for table in netsm4.Switch(program.p4()).bfrt_json()["tables"])
    if program.name == TOO_LARGE:
        return {"tables": names}
    lines = sorted(
        repr((e.table, sorted(e.key.items()), e.priority, e.action, sorted(e.data.items())))
        for e in netsm4.loading_entries(program, secret(program))
    )
    return {"tables": names, "entries": hashlib.sha256("".join(lines).encode()).hexdigest()}


def takes_the_old_calls(old, new):
    """Each parameter keeps its name and place, and none has become required."""
    now = {name: (place, kind) for place, (name, kind, _) in enumerate(new)}
    kept = all(
        name in now and (kind == "KEYWORD_ONLY" or now[name] == (place, kind))
        for place, (name, kind, _) in enumerate(old)
    )
    before, after = ({name for name, _, required in each if required} for each in (old, new))
    return kept and after <= before


def broken(old, new):
    return [
        name
        for name, signature in old.items()
        if name not in new or (signature and not takes_the_old_calls(signature, new[name] or []))
    ]


def test_every_name_in_the_manual_keeps_its_signature_and_methods():
    faults = {
        path: broken(old, describe.public_name(path)) for path, old in RELEASE["names"].items()
    }
    assert {path: names for path, names in faults.items() if names} == {}


def test_what_they_return_keeps_its_attributes():
    today = describe.returned_objects()
    faults = {name: broken(old, today[name]) for name, old in RELEASE["returned"].items()}
    assert {name: names for name, names in faults.items() if names} == {}


def test_every_command_keeps_its_flags_and_requires_no_new_one():
    today = describe.flags()
    for command, old in RELEASE["flags"].items():
        assert old.keys() - REMOVED_FLAGS <= today[command].keys(), command
        for flag, now in today[command].items():
            before = old.get(flag, {"required": False, "envvar": None})
            assert now["required"] <= before["required"], (command, flag)
            assert before["envvar"] in (None, now["envvar"]), (command, flag)


def test_json_keeps_its_keys(cli, stored):
    for line, keys in RELEASE["json"].items():
        ran = cli(*line.split(), "--json")
        assert ran.code == 0, ran.err
        assert set(keys) <= set(describe.json_keys(json.loads(ran.out))), line
    assert frames("out.pcap") == frames("out2.pcap") == frames("link/sipid.pcap")


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_keeps_its_tables_entries_and_bytes(name):
    program, old = netsm4.get_program(name), PROGRAMS[name]
    assert (program.key_bytes, program.keys) == (old["key_bytes"], old["keys"])
    assert program.payload_sizes == range(*old["payload_sizes"])
    today = tables(program)
    assert set(old["tables"]) <= set(today["tables"])
    assert today.get("entries") == old.get("entries"), "a stored entries.json would differ"
    if name == TOO_LARGE:
        return
    plain, link = frames(STORED / f"plain/{name}.pcap"), frames(STORED / f"link/{name}.pcap")
    with netsm4.SoftwareSwitch(program, [netsm4.Key(secret(program))]) as switch:

        def through(port, given):
            return [out.frame for out in sorted(switch.send(port, given).departures)]

        made = through(netsm4.HOST_PORT, plain)
        if old["nonce"]:  # It is drawn afresh, so the bytes cannot repeat.
            assert list(map(len, made)) == list(map(len, link))
        else:
            assert made == link
        if old["decrypts"]:
            back = through(netsm4.LINK_PORT, link + made)
            assert [frame.ljust(60, b"\0") for frame in back] == plain + plain  # as a MAC pads


def test_a_stored_file_of_loops_is_read_whole(stored):
    assert netsm4.read_evidence(["loops.csv"]).files["loops.csv"] == len(rows("loops.csv"))


def test_stored_entries_of_format_2_give_every_entry_of_their_blocks():
    path = STORED / "blocks.entries.json"
    written = json.loads(path.read_text(encoding="utf-8"))
    assert written["format"] == 2
    assert [(e.table, e.action, e.key, e.data) for e in expanded(read_entries(path).entries)] == [
        (
            block["table"],
            block["action"],
            {name: values[at] for name, values in block["key"].items()},
            {name: values[at] for name, values in block["data"].items()},
        )
        for block in written["entries"]
        for at in range(16)
    ]


def packets(frames):
    """ESP carries the IP packet, and not the Ethernet addresses before it."""
    return sorted(frame[12:] for frame in frames)


def test_a_stored_esp_capture_is_decrypted_with_its_key(cli, stored):
    key = bytes(range(19)).hex()
    ran = cli("pcap", "esp/by-key.pcap", "out.pcap", "--program=sm4-esp", "--decrypt", "--key", key)
    assert ran.code == 0, ran.err
    assert packets(frames("out.pcap")) == packets(frames("esp/plain.pcap"))


def test_a_stored_esp_capture_is_decrypted_with_its_testbed_and_key_file(stored):
    testbed = netsm4.read_testbed("esp/esp.toml").in_software()
    with netsm4.Lab(testbed) as lab:
        lab.load(netsm4.read_keys(testbed))
        lab.wire("b").send(4, frames("esp/by-testbed.pcap"))
        assert packets(lab.wire("b").collect()[0]) == packets(frames("esp/plain.pcap"))


def test_stored_p4_and_entries_of_esp_still_run(cli, stored):
    for name in ("b.p4", "b.entries.json"):
        Path(name).write_bytes(lzma.decompress(Path(f"esp/{name}.xz").read_bytes()))
    line = "emulate b.p4 --entries b.entries.json --pcap esp/by-testbed.pcap --port 4"
    ran = cli(*line.split(), "--out", "out.pcap")
    assert ran.code == 0, ran.err
    assert packets(frames("out.pcap")) == packets(frames("esp/plain.pcap"))


def test_a_stored_key_file_gives_its_secrets(stored):
    keys = netsm4.read_keys(netsm4.read_testbed("hashing.toml"))
    written = json.loads(Path("hashing.keys").read_text(encoding="utf-8"))["keys"]
    assert {n: key.secrets[key.active].hex() for n, key in keys.items()} == {
        row["id"]: row["epochs"]["1"] for row in written
    }


@pytest.mark.parametrize(
    ("name", "loops"), [("laptop", [1]), ("thirty-loops", [30]), ("two-switches", [2, 2])]
)
def test_a_stored_testbed_file_is_still_a_tofino_1_lab(name, loops):
    testbed = netsm4.read_testbed(STORED / f"{name}.toml")
    assert [len(testbed.site(switch).loop_ports) for switch in testbed.switches] == loops
    assert testbed.program.target == netsm4.TOFINO1


def test_a_stored_campaign_is_read_whole(stored):
    evidence = netsm4.read_evidence(["campaign"])
    assert evidence.skipped == []
    read = {Path(name).name: n for name, n in evidence.files.items() if "campaign" in name}
    assert read == {path.name: len(rows(path)) for path in Path("campaign").glob("*.csv")}
    (gbps,) = evidence.rates.query("source == 'modelled' and loop_ports == 1")["gbps"]
    assert gbps == pytest.approx(100 * 64 / (15 * (110 + 24)))

"""What was written against release 1.0.0, or stored with it, keeps working."""

import csv
import json
import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import netsm4
from netsm4.packets.captures import read_capture

describe = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("describe.py"))))
STORED = describe.STORED
RELEASE = json.loads((STORED / "description.json").read_text(encoding="utf-8"))


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Work in a copy of the stored files."""
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    (tmp_path / "hashing.keys").chmod(0o600)
    monkeypatch.chdir(tmp_path)


def frames(path):
    with read_capture(Path(path)) as capture:
        return [packet.frame for packet in capture]


def rows(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()))


def takes_the_old_calls(old, new):
    """Each parameter keeps its name, place and default, and every added one is optional."""
    now = {name: (place, kind, default) for place, (name, kind, default) in enumerate(new)}
    for place, (name, kind, default) in enumerate(old):
        found = now.pop(name, None)
        if found is None or (kind != "KEYWORD_ONLY" and found[:2] != (place, kind)):
            return False
        now_optional = "optional" if found[2] != "required" else None
        if default not in ("required", found[2], now_optional):
            return False
    return all(d != "required" or kind.startswith("VAR_") for _, kind, d in now.values())


def broken(old, new):
    return [
        name
        for name, signature in old.items()
        if name not in new or (signature and not takes_the_old_calls(signature, new[name] or []))
    ]


def test_every_name_keeps_its_path_signature_and_methods_and_is_also_at_the_top():
    faults = {
        path: broken(old, describe.public_name(path)) for path, old in RELEASE["names"].items()
    }
    assert {path: names for path, names in faults.items() if names} == {}
    assert {path.rpartition(".")[2] for path in RELEASE["names"]} <= set(dir(netsm4))


def test_what_they_return_keeps_its_attributes():
    today = describe.returned_objects()
    faults = {name: broken(old, today[name]) for name, old in RELEASE["returned"].items()}
    assert {name: names for name, names in faults.items() if names} == {}


def test_every_command_keeps_its_flags_and_requires_no_new_one():
    today = describe.flags()
    for command, old in RELEASE["flags"].items():
        assert old.keys() <= today[command].keys(), command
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


@pytest.mark.parametrize("name", RELEASE["programs"])
def test_a_program_keeps_its_tables_entries_and_bytes(name):
    program, old = netsm4.get_program(name), RELEASE["programs"][name]
    assert (program.key_bytes, program.keys) == (old["key_bytes"], old["keys"])
    assert program.payload_sizes == range(*old["payload_sizes"])
    today = describe.tables(program)
    assert set(old["tables"]) <= set(today["tables"])
    assert today.get("entries") == old.get("entries"), "a stored entries.json would differ"
    if name == describe.TOO_LARGE:
        return
    plain, link = frames(STORED / f"plain/{name}.pcap"), frames(STORED / f"link/{name}.pcap")
    with netsm4.SoftwareSwitch(program, [netsm4.Key(describe.secret(program))]) as switch:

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


def test_the_programs_keep_their_passes_and_frame_sizes():
    old = rows(STORED / "loops.csv")
    today = [
        {name: row[name] for name in old[0]} for row in rows(netsm4.DATA / "modelled/loops.csv")
    ]
    assert [row for row in old if row not in today] == []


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

"""`netsm4 measure`, with no testbed and on software switches."""

import csv
import json
import re
import shlex
import sys
from contextlib import contextmanager

import pytest

from netsm4.campaigns import modelled
from netsm4.campaigns.ledger import Ledger, build_name
from netsm4.campaigns.measure import every_build
from netsm4.campaigns.paths import model_ports
from netsm4.campaigns.plan import Plan
from netsm4.emulator.server import serve
from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error
from netsm4.files import DATA, TESTBEDS
from netsm4.model.ports import Cost, throughput
from netsm4.programs import PROGRAMS, get_program
from netsm4.programs.common.render import p4_digest
from netsm4.records.reading import read_paths
from netsm4.testbed.testbed_file import read_testbed

SM4 = ["--program", "sm4-4x1", "--payload", "64"]
SMALL = ["--program", "sipid", "--payload", "16"]  # It loads in no time.
LAB = """
program = "sm4-4x1"
[[switches]]
name = "sw"
kind = "{kind}"
{address}
ports = [
    {{ port = 0, role = "host", routes = ["10.0.1.0/24"] }},
    {{ port = 4, role = "link", routes = ["10.0.2.0/24"] }},
    {{ port = 8, role = "loop" }},
    {{ port = 12, role = "loop" }},
    {{ port = 68, role = "generator" }},
    {{ port = 196, role = "generator" }},
]
[[tunnels]]
ends = [
    {{ switch = "sw", key_id = 5, networks = ["10.0.1.0/24"] }},
    {{ key_id = 2, networks = ["10.0.2.0/24"] }},
]
"""


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.csv")}


def lab(folder, kind="software", address=None):
    path = folder / "lab.toml"
    path.write_text(LAB.format(kind=kind, address=f'address = "{address}"' if address else ""))
    return path


@contextmanager
def running(name):
    with serve(Switch(get_program(name).p4(), name)) as address:
        yield address


def test_a_design_of_the_explorer_can_be_measured_by_its_name(cli, tmp_path):
    assert cli("measure", "loops", "--program=sm4-2x1", "--payload=64", "--out", tmp_path).code == 0
    assert [row["passes"] for row in rows(tmp_path / "loops.csv")] == ["32"]


def test_with_no_testbed_the_rows_are_modelled_from_counted_loops(cli, tmp_path):
    ran = cli(
        "measure", "all", "--program=sm4-4x2", "--payload=64,256", "--out", tmp_path, "--json"
    )
    assert json.loads(ran.out)["source"] == "modelled"
    records = read_paths([tmp_path])
    loops = records["loops"]
    assert list(loops.passes) == [8, 32] and list(loops.loop_frame_bytes) == [110, 302]
    assert set(loops.source) == {"emulated"}
    assert {s for kind in ("sweep", "latency", "rdma") for s in records[kind].source} == {
        "modelled"
    }
    sweep = records["sweep"].query("payload_bytes == 64 and loop_ports == 1")
    assert sweep.received_pps.max() == pytest.approx(100e9 / (7 * (110 + 24) * 8))
    assert sweep.received_pps.iloc[-1] < sweep.received_pps.max()
    rdma = records["rdma"].query("link_gbps == 10 and not encrypted").dropna(subset="gbps")
    assert list(rdma.gbps) == [pytest.approx(10 * 240 / (298 + 24), abs=1e-4)]
    files = json.loads((tmp_path / "manifest.json").read_text())["files"]
    assert files.keys() == contents(tmp_path).keys()


def test_an_interrupted_campaign_resumes_to_the_same_files(cli, tmp_path, monkeypatch):
    arguments = ["measure", "all", *SMALL, "--program", "halfsiphash", "--out"]
    counted, count = [], modelled.count_loops

    def interrupted_once(program, sizes):
        counted.append(program.name)
        if len(counted) == 2:
            raise KeyboardInterrupt
        return count(program, sizes)

    monkeypatch.setattr(modelled, "count_loops", interrupted_once)
    assert cli(*arguments, tmp_path / "a").code != 0
    early = contents(tmp_path / "a")
    assert cli(*arguments, tmp_path / "a").code == cli(*arguments, tmp_path / "a").code == 0
    assert counted == ["sipid", "halfsiphash", "halfsiphash"]
    assert all(contents(tmp_path / "a")[name].startswith(text) for name, text in early.items())
    cli(*arguments, tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_somebody_elses_file_is_never_touched(cli, tmp_path):
    (tmp_path / "latency.csv").write_text("mine\n")
    ran = cli("measure", "all", *SMALL, "--out", tmp_path)
    assert ran.code == 2 and "no campaign wrote" in ran.err
    assert contents(tmp_path) == {"latency.csv": b"mine\n"}


def test_rows_of_another_lab_or_another_p4_text_are_not_mixed_in(tmp_path):
    path, program = tmp_path / "x.csv", PROGRAMS["sm4-4x1"]
    ledger = Ledger(path, "command", {"ports": [8]})
    ledger.admit(program, program.p4())
    ledger.add([{"program": program.name}])
    with pytest.raises(Netsm4Error, match=r"other settings \(ports\)"):
        Ledger(path, "command", {"ports": [8, 12]})
    with pytest.raises(Netsm4Error, match="earlier P4 text"):
        Ledger(path, "command", {"ports": [8]}).admit(program, PROGRAMS["sm4-4x2"].p4())


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["speed"], "no campaign 'speed'"),
        (["all", "--program", "sm4-4x2", "--payload", "100"], "64 to 384 bytes"),
        (["all", "--payload", "big"], "not a number"),
        (["all", "--seconds", "10"], "give 0.01 to 3"),
        (["all", "--generator", "x"], "add --testbed"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(cli, tmp_path, arguments, said):
    ran = cli("measure", *arguments, "--out", tmp_path / "out")
    assert ran.code == 2 and said in ran.err and not (tmp_path / "out").exists()


def test_a_software_switch_rehearses_the_hardwares_steps_and_measures_nothing(cli, tmp_path):
    out = tmp_path / "out"
    assert cli("measure", "all", *SM4, "--testbed", lab(tmp_path), "--out", out).code == 0
    (row,) = rows(out / "rehearsal.csv")
    assert (row["generator"], row["ciphertext"]) == ("chip", "checked")
    assert read_paths([out]).skipped == []
    assert row["offered_packets"] == row["received_packets"] == "4"
    assert {row["loop_ports"] for row in rows(out / "throughput.csv")} == {"2"}
    assert not any(b"measured" in text for text in contents(out).values())


@pytest.mark.parametrize(
    ("program", "size"), [("sm4-ctr", 16), ("chacha-primitives", 16), ("sm4-esp", 40)]
)
def test_the_probe_and_the_check_suit_every_framing(cli, tmp_path, program, size):
    arguments = ["--program", program, f"--payload={size}", "--testbed", lab(tmp_path)]
    assert cli("measure", "latency", *arguments, "--out", tmp_path).code == 0
    (row,) = rows(tmp_path / "rehearsal.csv")
    assert row["offered_packets"] == row["received_packets"] == "4"


def test_a_switch_that_computes_something_else_is_caught(cli, tmp_path, monkeypatch):
    def miswired(source, name):
        assert "b = b ^ value" in source
        return Switch(source.replace("b = b ^ value", "b = b | value"), name)

    monkeypatch.setattr("netsm4.testbed.lab.Switch", miswired)
    ran = cli("measure", "latency", *SM4, "--testbed", lab(tmp_path), "--out", tmp_path)
    assert ran.code == 2 and "disagree on 64 bytes" in ran.err
    assert not (tmp_path / "rehearsal.csv").exists()


def test_a_simulator_that_is_called_a_tofino_is_not_believed(cli, tmp_path):
    with running("sipid-timed") as address:
        testbed = lab(tmp_path, "tofino", address)
        ran = cli("measure", "all", *SMALL, "--no-check", "--testbed", testbed, "--out", tmp_path)
    assert ran.code == 2 and "does not keep a chip's time" in ran.err
    assert contents(tmp_path).keys() == {"loops.csv"}


@pytest.mark.parametrize(
    ("changes", "mpps", "cap"),
    [
        ([('"link"', '"link", gbps = 10')], 9.3, "output ports"),
        ([('12, role = "loop"', '12, role = "loop", gbps = 25')], 6.7, "loop ports"),
    ],
)
def test_a_testbeds_slowest_ports_set_its_modelled_rate(tmp_path, changes, mpps, cap):
    path = lab(tmp_path)
    for old, new in changes:
        path.write_text(path.read_text().replace(old, new))
    testbed = read_testbed(path)
    ports = model_ports(testbed, "sw", testbed.program, external=False)
    rate = throughput(Cost(64, 8, 106, 110, 110), ports)
    assert (round(rate.pps / 1e6, 1), rate.cap) == (mpps, cap)


def test_rows_of_the_two_chips_share_a_folder_and_say_which_they_are(cli, tmp_path):
    arguments = ["measure", "throughput", "--program=sm4-fast", "--payload=64", "--out", tmp_path]
    assert cli(*arguments).code == cli(*arguments, "--target", "Tofino 2").code == 0
    loops = rows(tmp_path / "loops.csv")
    assert [(r["target"], r["passes"]) for r in loops] == [("tofino1", "5"), ("tofino2", "3")]
    for row in rows(tmp_path / "throughput.csv"):
        assert ("no published point" in row["note"]) == (row["target"] == "tofino2")


def test_whole_packets_are_modelled_from_the_frames_that_looped_and_as_a_mix(cli, tmp_path):
    arguments = ["--program=sm4-esp", "--payload=40,576,1500", "--out", tmp_path]
    assert cli("measure", "throughput", *arguments).code == 0
    *_, large = loops = rows(tmp_path / "loops.csv")
    assert int(large["loop_bytes"]) < int(large["passes"]) * int(large["loop_frame_bytes"]) / 4
    bits = 8 * sum(n * int(row["loop_bytes"]) for n, row in zip((7, 4, 1), loops, strict=True))
    mixes = [row for row in rows(tmp_path / "mix.csv") if row["loop_ports"] == "1"]
    in_order, spread, out_of_order = (int(row["pps"]) for row in mixes)
    assert out_of_order == pytest.approx(12 * 100e9 / bits, abs=1)
    # In order, a packet loops at most as often as the longest, and waits in frames of 60 B.
    assert 100e9 / 8 / int(large["loop_bytes"]) < in_order < spread / 2 < out_of_order / 2
    assert float(mixes[0]["gbps"]) > 0.8
    assert read_paths([tmp_path]).skipped == []
    assert {40, 576, 1500} < set(sizes := Plan().sizes(PROGRAMS["sm4-esp"])) and len(sizes) < 20


@pytest.mark.parametrize(
    ("setting", "ports", "least"), [("", 30, 60), ("associations = 1", 1, 2.6)]
)
def test_an_esp_tunnel_is_modelled_on_the_loop_ports_that_it_uses(tmp_path, setting, ports, least):
    text = (TESTBEDS / "thirty-loops.toml").read_text(encoding="utf-8")
    text = re.sub(r'program = "[^"]*"', 'program = "sm4-esp"', text)
    (tmp_path / "lab.toml").write_text(text.replace("[[tunnels]]", f"[[tunnels]]\n{setting}"))
    testbed = read_testbed(tmp_path / "lab.toml")
    used = model_ports(testbed, testbed.only().name, testbed.program, external=True)
    (cost,) = modelled.count_loops(testbed.program, [1500])
    assert used.loop_ports == ports and throughput(cost, used).gbps > least


def test_a_file_that_appears_during_a_campaign_is_kept(tmp_path):
    ledger = Ledger(tmp_path / "x.csv", "command", {})
    ledger.path.write_text("mine\n")
    with pytest.raises(Netsm4Error, match="changed during"):
        ledger.add([{"program": "sipid"}])
    assert ledger.path.read_text() == "mine\n"


def test_the_program_that_runs_is_done_and_the_next_ones_command_is_given(cli, tmp_path):
    with running("sipid-timed") as address:
        arguments = ["measure", "latency", "--program", "halfsiphash", *SMALL, "--out", tmp_path]
        arguments += ["--no-check", "--testbed", lab(tmp_path, address=address)]
        ran = cli(*arguments)
        assert ran.code == 2 and f"netsm4 switch halfsiphash-timed --listen {address}" in ran.err
        failed = cli(
            *arguments, "--start", f"{shlex.quote(sys.executable)} -c exit('{{program}}')x"
        )
        assert failed.code == 2 and "start.log" in failed.err
    assert [row["program"] for row in rows(tmp_path / "rehearsal.csv")] == ["sipid"]
    with serve(Switch(get_program("halfsiphash-timed").p4(), "halfsiphash-timed"), address):
        assert cli(*arguments).code == 0
    assert [row["program"] for row in rows(tmp_path / "rehearsal.csv")] == ["sipid", "halfsiphash"]


# Stands where MoonGen or tcpreplay would, and gets its frames in through the generator's tables.
EXTERNAL = """
import sys
from pathlib import Path
from netsm4.bfrt.client import Client
from netsm4.campaigns.generators import ChipGenerator
from netsm4.packets.captures import read_capture
address, pcap, packets, pps = sys.argv[1:]
with Client(address, bind=False) as client, read_capture(Path(pcap)) as capture:
    frames = [packet.frame for packet in capture]
    with ChipGenerator(client, (68,)).sending(frames, int(packets), float(pps)):
        pass
"""


def test_an_external_generator_gets_its_capture_and_rate(cli, tmp_path):
    out = tmp_path / "a folder; echo"
    (tmp_path / "send.py").write_text(EXTERNAL)
    (out / "logs-1").mkdir(parents=True)
    (out / "logs-1/last.log").write_text("mine")
    with running("sipid-timed") as address:
        arguments = ["measure", "throughput", *SMALL, "--no-check", "--out", out]
        arguments += ["--testbed", lab(tmp_path, address=address), "--generator"]
        program = shlex.join([sys.executable, str(tmp_path / "send.py"), address])
        assert "unknown placeholder" in cli(*arguments, program + " {rate}").err
        assert "last.log" in cli(*arguments, program).err
        assert cli(*arguments, program + " {pcap} {packets} {pps}").code == 0
    (row,) = rows(out / "rehearsal.csv")
    assert (row["generator"], row["received_packets"]) == ("external", "4")
    assert (out / "logs-1/last.log").read_text() == "mine"


def test_the_shipped_rows_are_those_of_todays_programs():
    builds = json.loads((DATA / "modelled/manifest.json").read_text())["files"]["loops.csv"]
    today = {build_name(one.name, one.target.name): one for one in every_build()}
    assert builds["p4_sha256"] == {name: p4_digest(one.p4()) for name, one in today.items()}
    shipped = {
        (build_name(row["program"], row["target"]), int(row["payload_bytes"]))
        for row in rows(DATA / "modelled/loops.csv")
    }
    assert shipped == {(name, size) for name, one in today.items() for size in Plan().sizes(one)}

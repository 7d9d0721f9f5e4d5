"""From `doctor` through `measure` to `analyze`, for every shipped testbed file.

We have no Tofino, so a test double stands behind the BF Runtime server. It runs the real P4, has
bf_switchd's rules and delays for ports, and keeps a made-up time. Its rates mean nothing.
"""

import csv
import json
import re
import shlex
import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest

from netsm4 import TESTBEDS, Entry, Netsm4Error, Switch, get_program, read_evidence, serve
from netsm4.emulator.server import device, generator, ports
from netsm4.packets.captures import read_capture
from netsm4.programs import SHIPPED
from netsm4.targets import TARGETS

CAPACITY_PPS, PASS_NS, TRAINING_SECONDS = 2e6, 700, 0.3
# An external generator, which asks the double to replay its capture, and takes as long as that.
EXTERNAL = (
    "import sys, os, time; open('asked', 'w').write(repr(sys.argv[1:])); "
    "os.rename('asked', 'load'); time.sleep(int(sys.argv[2]) / float(sys.argv[3]))"
)
QUICK = ["--trials=1", "--samples=2", "--seconds=0.01"]


class Chip(Switch):
    """Each frame runs through the P4 once. If it gets through, so do all its copies that fit."""

    def __init__(self, program, folder):
        super().__init__(program.p4(), program.name)
        self.folder, self.no_cable, self.enabled = folder, set(), {}
        self.seen, self.left, self.tried = ([], []), {}, {}

    def is_up(self, port):
        if port in self.chip.recirculation_ports:
            return True
        trained = time.monotonic() > self.enabled.get(port, 1e99) + TRAINING_SECONDS
        return trained and port not in self.no_cable

    def offer(self, port, frame, packets=1, gap_ns=0):
        if not self.is_up(port):
            return
        if (port, frame) not in self.tried:
            before, outcome = self._probed(), self.send(port, [frame])
            counts = [now - then for now, then in zip(self._probed(), before, strict=True)]
            self.tried[port, frame] = outcome, counts
        outcome, (began, finished) = self.tried[port, frame]
        start, duration = time.monotonic_ns(), round((packets - 1) * gap_ns)
        self.seen[0].append((began * packets, start, start + duration))
        if all(map(self.is_up, self.loop_ports)):
            start += PASS_NS * (outcome.departures[0].passes - 1)
            fit = min(packets, 1 + int(duration * CAPACITY_PPS / 1e9))
            self.seen[1].append((finished * fit, start, start + duration))
            for out in outcome.departures:
                self.left.setdefault(out.port, []).extend([out.frame] * self.is_up(out.port))

    def _probed(self):
        return [e.data["$COUNTER_SPEC_PKTS"] for e in super().read("Ingress.probe.packets")]

    def clear(self, table, pipe=None):
        self.seen = ([], [])
        super().clear(table, pipe)

    def get(self, entry, pipe=None):
        held = super().get(entry, pipe)
        if not entry.table.endswith(("probe.packets", "probe.times")):
            return held
        if (asked := self.folder / "load").exists():
            pcap, packets, pps = re.findall(r"'(.*?)'", asked.read_text())
            asked.unlink()
            with read_capture(pcap) as capture:
                self.offer(0, next(iter(capture)).frame, int(packets), 1e9 / float(pps))
        (event,) = entry.key.values()
        bursts = [burst for burst in self.seen[event] if burst[0]] or [(0, 0, 0)]
        counts, firsts, lasts = zip(*bursts, strict=True)
        values = {"PKTS": sum(counts), "first": [firsts[0] % 2**32], "last": [lasts[-1] % 2**32]}
        return replace(held, data={name: values[re.split("[._]", name)[-1]] for name in held.data})


class DriversPorts(ports.Ports):
    """What pm_port_valid_speed_and_channel refuses, and links that take time to train."""

    def add(self, entry):
        port, gbps = entry.key["$DEV_PORT"], int(entry.data["$SPEED"][9:-1])
        fec = entry.data["$FEC"].rpartition("_")[2]
        wrong_fec = (
            (gbps, fec) in {(100, "FC"), (40, "RS"), (10, "RS")} or gbps > 100 and fec != "RS"
        )
        if wrong_fec or port % {40: 4, 50: 2, 100: 4, 200: 4, 400: 8}.get(gbps, 1):
            raise Netsm4Error("Invalid arguments")
        super().add(entry)
        self._switch.enabled[port] = time.monotonic()

    def read(self, table):
        return [
            Entry(e.table, e.key, None, e.data | {"$PORT_UP": self._switch.is_up(*e.key.values())})
            for e in super().read(table)
        ]


def trigger(self, pipe, number, app):
    batch = app["packets_per_batch_cfg"] + 1
    packets = batch * (app["batch_count_cfg"] + 1)
    assert app.get("assigned_chnl_id", 68) == app["pipe_local_source_port"]
    frame = bytes(6) + pipe.buffer[: app["pkt_len"]]
    port = 128 * pipe.number + app["pipe_local_source_port"]
    self.switch.offer(port, frame, packets, app["ibg"] / batch)
    app["pkt_counter"] += packets


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """Start doubles for a shipped file's switches. Give the first, and write lab.toml for them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(device, "Ports", DriversPorts)
    monkeypatch.setattr(generator.PacketGenerator, "_trigger", trigger)
    monkeypatch.setattr("netsm4.campaigns.under_test.DRAIN_SECONDS", 0)
    monkeypatch.setattr("netsm4.control.ports.LINK_SECONDS", 3 * TRAINING_SECONDS)
    # The programs that are really ported take ten times as long to load.
    both_chips = replace(SHIPPED["sipid"], targets=tuple(TARGETS.values()))
    monkeypatch.setitem(SHIPPED, "sipid", both_chips)
    chips = []

    class Cables:
        def __init__(self, interfaces):
            pass

        def __enter__(self):
            return self

        def __exit__(self, *error):
            pass

        def send(self, port, frames):
            chips[0].offer(port, frames[0], len(frames), 10**6)

        def collect(self, timeout):
            left, chips[0].left = chips[0].left, {}
            return left

    def start(name, program, *changes):
        text = (TESTBEDS / f"{name}.toml").read_text(encoding="utf-8")
        target = "tofino2" if 'target = "tofino2"' in text else "tofino1"
        text = re.sub('^program = ".*"', f'program = "{program}"', text, flags=re.M)
        for old, new in changes:
            assert old in text
            text = text.replace(old, new, 1)

        def served(_):
            chips.append(Chip(get_program(f"{program}-timed", target), tmp_path))
            return f'address = "{stack.enter_context(serve(chips[-1]))}"'

        text = re.sub('^address = "127.0.0.1:.*?"', served, text, flags=re.M)
        (tmp_path / "lab.toml").write_text(text, encoding="utf-8")
        return chips and chips[0]

    monkeypatch.setattr("netsm4.testbed.interfaces.InterfaceWire", Cables)
    monkeypatch.setattr("socket.if_nameindex", lambda: enumerate(["nic", "veth1", "veth3"]))
    with ExitStack() as stack:
        yield start


def measure(cli, *more):
    return cli("measure", "all", "--testbed", "lab.toml", "--out", "run", *QUICK, *more)


def faults(cli):
    findings = json.loads(cli("doctor", "lab.toml", "--json").out)["findings"]
    return [finding["message"] for finding in findings if finding["level"] == "fault"]


def rows(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()))


NIC = ('role = "link",', 'role = "link", interface = "nic",')
GENERATOR = [
    "--generator",
    shlex.join([sys.executable, "-IS", "-c", EXTERNAL]) + " {pcap} {packets} {pps}",
]
ONLY_IPV4 = [(f', "fd00:{n}::/64"', "") for n in (1, 2)] * 3
# For each shipped file: a program that loads quickly, its payload, edits, and more options.
LABS = {
    "one-loop": ("sipid", 16, [NIC], []),
    "thirty-loops": ("sipid", 16, [], ["--no-check", *GENERATOR]),
    "two-switches": ("sipid", 16, ONLY_IPV4, ["--no-check", "--switch", "a", *GENERATOR]),
    "esp": ("sm4-esp", 40, ONLY_IPV4, ["--no-check", "--switch", "a", *GENERATOR]),
    "tofino2": ("sipid", 24, [NIC], []),
    "model": ("sipid", 16, [], []),
    "laptop": ("sipid", 16, [], []),
}


@pytest.mark.parametrize("name", sorted(path.stem for path in TESTBEDS.glob("*.toml")))
def test_a_shipped_testbed_goes_from_doctor_through_measure_to_analysis(
    bench, cli, monkeypatch, name
):
    program, payload, changes, options = LABS[name]
    if name == "laptop":  # Its switch is a software switch, in this process.
        monkeypatch.setattr(device, "Ports", ports.Ports)
    chip = bench(name, program, *changes)
    if name == "model":  # Intel's model has no links to train.
        chip.is_up = lambda port: True
    assert [fault for fault in faults(cli) if not re.search("keys make|netsm4 load", fault)] == []
    ran = measure(cli, f"--payload={payload}", *options)
    assert ran.code == 0, ran.err
    evidence = read_evidence("run")
    assert [line for line in evidence.skipped if "last.log" not in line] == []
    own = evidence.rates.query("source != 'published'")
    if name in ("model", "laptop"):
        assert set(own["source"]) == {"modelled"} and len(rows("run/rehearsal.csv")) == 1
        return
    assert list(own["source"]) == ["measured"]
    assert own["gbps"].item() == pytest.approx(CAPACITY_PPS * payload * 8 / 1e9, rel=0.005)
    (counted,), latencies = rows("run/loops.csv"), rows("run/latency.csv")
    assert {int(row["latency_ns"]) for row in latencies} == {PASS_NS * (int(counted["passes"]) - 1)}
    assert {row["target"] for row in rows("run/throughput.csv")} == {chip.target.name}


def test_an_owner_loads_checks_measures_resumes_and_gets_a_report(bench, cli):
    chip = bench("one-loop", "sipid")
    chip.no_cable = {0}  # The chip's generator stands in for the host.
    assert cli("keys", "make", "lab.toml").code == cli("load", "lab.toml").code == 0
    assert faults(cli) == []
    assert "or pass --no-check" in measure(cli, "--payload=16").err
    assert measure(cli, "--payload=16", "--no-check").code == 0
    first = rows("run/throughput.csv")
    assert measure(cli, "--payload=16", "--no-check", "--trials=2").code == 0
    both = rows("run/throughput.csv")
    assert both[: len(first)] == first and {row["trial"] for row in both} == {"1", "2"}
    assert cli("analyze", "run", "--out", "report").code == 0
    assert "measured" in {row["source"] for row in rows("report/all-throughput.csv")}


def test_an_as_published_build_is_measured(bench, cli):
    program = "sipid-paper"
    bench("one-loop", program, NIC)
    assert faults(cli) == ["ports 0, 4, 8 are not set up; run `netsm4 measure`"]
    ran = measure(cli, "--payload=16")
    assert ran.code == 0, ran.err
    assert {(row["program"], row["saturated"]) for row in rows("run/throughput.csv")} == {
        (program, "true")
    }


@pytest.mark.parametrize(("port", "role"), [(4, "link"), (8, "loop")])
def test_a_port_that_never_comes_up_is_named(bench, cli, port, role):
    bench("one-loop", "sipid").no_cable = {port}
    ran = measure(cli, "--payload=16", "--no-check")
    assert ran.code == 2 and f"{role} port {port} of switch sw did not come up" in ran.err
    assert any(f"port {port} is down" in fault for fault in faults(cli))


def test_a_fec_that_the_driver_refuses_is_explained(bench, cli):
    bench("one-loop", "sipid", ('gbps = 100, fec = "rs"', 'gbps = 10, fec = "rs"'))
    mend = 'at 10 Gbps the driver takes fec = "none" or "fc"'
    assert any(mend in fault for fault in faults(cli))
    assert mend in measure(cli, "--payload=16", "--no-check").err


def test_thirty_loops_with_no_source_of_load_gets_advice_that_works(bench, cli):
    chip = bench("thirty-loops", "sipid")
    assert "with --generator" in measure(cli, "--payload=16", "--no-check").err
    assert chip.enabled == {}


def test_sde_9_6_is_named(bench, cli, monkeypatch):
    made = device.Device.__init__

    def with_old_names(self, switch):
        made(self, switch)
        self.fixed = json.loads(json.dumps(self.fixed).replace("tf1.pktgen.", "$PKTGEN_"))

    monkeypatch.setattr(device.Device, "__init__", with_old_names)
    bench("one-loop", "sipid")
    assert any("install SDE 9.7 or later" in fault for fault in faults(cli))
    assert "install SDE 9.7 or later" in measure(cli, "--payload=16", "--no-check").err


def test_a_tofino_2_that_the_file_calls_a_tofino_1_is_named(bench, cli):
    bench("tofino2", "sipid", ('target = "tofino2"', ""), ("port = 6,", "port = 68,"))
    assert any('give it target = "tofino2"' in fault for fault in faults(cli))


def test_a_frame_too_short_for_tofino_2s_generator_is_named(bench, cli):
    bench("tofino2", "sipid")
    assert "no frame under 65 B" in measure(cli, "--payload=16", "--no-check").err


def test_the_line_that_starts_the_driver_keeps_the_keys_on_the_switch(bench, cli):
    bench("tofino2", "sipid")
    hint = measure(cli, "--payload=64", "--program=sm4-4x2").err
    assert "sm4-4x2-timed --target tofino2" in hint and "--arch tofino2" in hint
    assert 'sm4-4x2-timed.tofino2.conf" --server-listen-local-only' in hint

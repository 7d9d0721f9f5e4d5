"""setup_bfrt.py, run through our shell as a student would run it in the SDE's."""

import ast
import gzip
import json
import re
import sys

import pytest

from netsm4 import DATA, Entry, Lpm, Range, Switch, Ternary, serve, udp_frame
from netsm4.bfrt.entries import EntryBlock, Fresh
from netsm4.bfrt.entries_file import EntriesFile
from netsm4.bfrt.script import setup_files

KEY = "0123456789abcdeffedcba9876543210"  # also the plaintext of the standard's example


@pytest.fixture
def load(cli, tmp_path, switch, address):
    def load(entries, program="toy-router", loop_ports=()):
        file = EntriesFile(program, loop_ports, entries)
        for name, text in setup_files(file, switch.schema).items():
            (tmp_path / name).write_text(text)
        return cli("shell", tmp_path / "setup_bfrt.py", "--address", address)

    return load


def test_the_generated_script_loads_a_switch_that_then_encrypts(cli, tmp_path):
    assert cli("generate", "sm4-1x2", "--key", KEY, "--out", tmp_path).code == 0
    switch = Switch((tmp_path / "sm4-1x2.p4").read_text(), "sm4_1x2")
    with serve(switch) as address:
        ran = cli("shell", tmp_path / "setup_bfrt.py", "--address", address)
    count = len(json.loads((tmp_path / "entries.json").read_text())["entries"])
    assert ran.out == f"netsm4: loaded {count} entries into sm4_1x2\n"
    (out,) = switch.send(0, [udp_frame(bytes.fromhex(KEY) * 4)]).departures
    assert out.frame[-16:].hex() == "681edf34d206965e86b3e94f536e4246"

    script = (tmp_path / "setup_bfrt.py").read_text(encoding="ascii")
    assert script.count("\n") < 120 and "table.add_with_send(next_hop=1, port=1)" in script
    tree = ast.parse(script, feature_version=(3, 8))  # the SDE's Python
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert {getattr(n, "module", n.names[0].name) for n in imports} <= sys.stdlib_module_names


@pytest.mark.parametrize("count", [2, 16], ids=["written out", "in the data file"])
def test_every_kind_of_entry_arrives_and_replaces_the_old_ones(load, switch, client, count):
    def mark(table, key, source, priority=None):
        key = {f"hdr.ethernet.{name}": match for name, match in key.items()}
        return Entry(f"Ingress.{table}", key, "Ingress.mark", {"src": source}, priority)

    ports = {"ig_intr_md.ingress_port": (0, 1)}
    entries = [
        *(mark("by_prefix", {"dst": Lpm(n << 40, n and 8)}, 1 << 47) for n in range(count)),
        mark("by_prefix", {"dst": Lpm(0, 0)}, 5),  # It replaces the first.
        *(mark("by_rule", {"dst": Ternary(n, 15)}, n, n) for n in range(1, count)),
        mark("by_rule", {"kind": Range(3, 9)}, 1, 0),
        EntryBlock("Ingress.by_port", ports, "Ingress.send", {"port": (8, 9)}),
        Entry("Ingress.by_port", {}, "Ingress.send", {"port": 3}),
        Entry("Ingress.seen", {"$REGISTER_INDEX": 1}, None, {"Ingress.seen.f1": 7}),
        Entry("$pre.node", {"$MULTICAST_NODE_ID": 1}, None, {"$DEV_PORT": [1, 2]}),
    ]
    client.add([mark("by_prefix", {"dst": Lpm(1, 48)}, 1)])
    for _ in range(2):
        assert load(entries, loop_ports=[8, 68]).code == 0
    assert client.unlike(entries) == [] and len(client.read("Ingress.by_prefix")) == count
    assert 8 in switch.loop_ports


def test_a_random_value_is_drawn_at_each_run(load, cli, tmp_path, address, switch):
    load([Entry("Ingress.by_prefix", {}, "Ingress.mark", {"src": Fresh(48)})])
    first = switch.default("Ingress.by_prefix")
    assert cli("shell", tmp_path / "setup_bfrt.py", "--address", address).code == 0
    assert switch.default("Ingress.by_prefix") != first


def test_a_table_that_the_user_added_to_the_p4_is_left_alone(load, cli, tmp_path, toy):
    load([Entry("Ingress.by_port", {}, "Ingress.send", {"port": 3})])
    firewall = "table firewall { key = { hdr.ethernet.src : exact; } actions = { NoAction; } }"
    source = toy.read_text(encoding="utf-8").replace("table by_port", f"{firewall} table by_port")
    switch = Switch(source.replace("see.execute(0);", "firewall.apply();"), "toy_router")
    rule = Entry("Ingress.firewall", {"hdr.ethernet.src": 1}, "NoAction")
    switch.add(rule)
    with serve(switch) as address:
        assert cli("shell", tmp_path / "setup_bfrt.py", "--address", address).code == 0
    assert switch.read("Ingress.firewall") == [rule]


@pytest.mark.parametrize("program", ["sm4-4x2", 'x"""\nexit(3) #\\'])
def test_the_script_of_another_program_changes_nothing(load, client, program):
    route = Entry("Ingress.by_port", {"ig_intr_md.ingress_port": 0}, "Ingress.send", {"port": 1})
    client.add([route])
    ran = load([], program)
    assert ran.code == 2 and "toy_router" in ran.err and client.read("Ingress.by_port") == [route]


def test_the_docs_name_just_the_programs_that_this_script_loaded_on_the_model():
    page = (DATA.parent / "docs/entries.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(tofino\d)` \| (.*) \|$", page, re.MULTILINE)
    named = {(chip, name) for chip, cell in rows for name in re.findall("`(.*?)`", cell)}
    logs = DATA.glob("compiler/logs/*/*.model-bfrt_python.json.gz")
    runs = (json.loads(gzip.decompress(path.read_bytes()))["about"] for path in logs)
    assert named == {(run["target"], run["program"]) for run in runs if "script" in run}

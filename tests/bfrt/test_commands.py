"""`netsm4 generate`, `emulate` and `switch`."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from scapy.layers.inet import IP, UDP
from scapy.layers.l2 import Ether
from scapy.utils import rdpcap, wrpcap

from netsm4.bfrt.client import Client
from netsm4.files import TESTBEDS

KEY = "0123456789abcdeffedcba9876543210"
PLAIN = bytes(range(64))


def udp(payload):
    ethernet = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")
    return ethernet / IP(src="10.0.1.1", dst="10.0.2.1") / UDP(sport=7000, dport=7000) / payload


def emulate(cli, folder, p4, *more):
    entries, pcap, out = folder / "entries.json", folder / "in.pcap", folder / "out.pcap"
    return cli("emulate", p4, "--entries", entries, "--pcap", pcap, "--out", out, *more)


def test_generated_files_encrypt_as_openssl_does_until_an_entry_is_changed(cli, tmp_path):
    folder = tmp_path / "a folder"
    assert cli("generate", "sm4-4x1", "--key", KEY, "--out", folder).code == 0
    p4, entries = folder / "sm4-4x1.p4", folder / "entries.json"
    includes = [line for line in p4.read_text().splitlines() if line.startswith("#include")]
    assert includes == ["#include <core.p4>", "#include <tna.p4>"]
    for secret in (entries, folder / "setup_bfrt.py", folder / "setup_bfrt.json"):
        assert os.name != "posix" or secret.stat().st_mode & 0o077 == 0
    wrpcap(str(folder / "in.pcap"), [udp(PLAIN), udp(PLAIN + b"odd")])

    ran = emulate(cli, folder, p4, "--json")
    assert json.loads(ran.out) == {"read": 2, "written": 1, "dropped": {"not_whole_blocks": 1}}
    wanted = Cipher(algorithms.SM4(bytes.fromhex(KEY)), modes.ECB()).encryptor().update(PLAIN)
    assert bytes(rdpcap(str(folder / "out.pcap"))[0])[-64:] == wanted

    file = json.loads(entries.read_text())
    next(entry for entry in file["entries"] if "rk" in entry["data"])["data"]["rk"] ^= 1
    entries.write_text(json.dumps(file))
    assert emulate(cli, folder, p4).code == 0
    assert bytes(rdpcap(str(folder / "out.pcap"))[0])[-64:] != wanted


def test_generate_takes_ports_and_keys_from_a_testbed(cli, tmp_path, monkeypatch):
    testbed = shutil.copy(TESTBEDS / "one-loop.toml", tmp_path)
    monkeypatch.setenv("NETSM4_KEY_1", KEY)
    assert cli("generate", "sm4-1x2", "--testbed", testbed, "--out", tmp_path).code == 0
    file = json.loads((tmp_path / "entries.json").read_text())
    assert (file["format"], file["program"], file["loop_ports"]) == (1, "sm4-1x2", [8])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["sm4-4x2", "--key", KEY[:-2]], "16 bytes"),
        (["sm4-4x2", "--key", KEY[:-1] + "g"], "not hexadecimal"),
        (["sm4-4x2"], "give either --key"),
        (["sm5", "--key", KEY], "no program 'sm5'"),
    ],
)
def test_generate_writes_nothing_after_a_mistake(cli, tmp_path, arguments, said):
    ran = cli("generate", *arguments, "--out", tmp_path / "out")
    assert ran.code == 2 and said in ran.err and KEY[:16] not in ran.err
    assert not (tmp_path / "out").exists()


def routes(*ports):
    return [
        {
            "table": "pipe.Ingress.by_port",
            "key": {"ig_intr_md.ingress_port": inward},
            "action": "Ingress.send",
            "data": {"port": outward},
        }
        for inward, outward in ports
    ]


@pytest.mark.parametrize(
    ("file", "code", "said"),
    [
        ({"entries": routes((0, 8), (8, 1)), "loop_ports": [8]}, 0, "wrote 1"),
        ({"entries": []}, 2, "uncounted: 1"),
        ({"entries": []}, 2, "causes of drops: "),
        ({"entries": routes((0, 1), (600, 1))}, 2, "entries.json: entry 2: "),
        ({"entries": routes(*((n, 1) for n in range(5)))}, 2, "entries.json: entry 5: "),
        ({"entries": routes((0, 68), (68, 68))}, 2, "loop"),
    ],
    ids=["loop port", "dropped", "and why", "wide key", "full table", "endless loop"],
)
def test_emulate_runs_anyones_program(cli, tmp_path, toy, file, code, said):
    (tmp_path / "entries.json").write_text(json.dumps(file))
    wrpcap(str(tmp_path / "in.pcap"), [udp(PLAIN)])
    ran = emulate(cli, tmp_path, toy)
    assert ran.code == code and said in ran.out + ran.err
    assert (tmp_path / "out.pcap").exists() == (code == 0)


def test_switch_serves_until_it_is_stopped(tmp_path, toy):
    (tmp_path / "entries.json").write_text(json.dumps({"entries": routes((0, 1))}))
    command = [sys.executable, "-m", "netsm4", "switch", toy, "--listen", "127.0.0.1:0", "--json"]
    command += ["--entries", tmp_path / "entries.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            with Client(json.loads(process.stdout.readline())["address"], "toy") as client:
                assert client.read("Ingress.by_port")[0].data == {"port": 1}
        finally:
            process.terminate()
    assert os.name != "posix" or process.returncode == 0


@pytest.mark.parametrize(
    ("option", "said"), [("--listen=nowhere", "HOST:PORT"), ("--interface=eth0", "PORT=NAME")]
)
def test_switch_names_a_malformed_option(cli, toy, option, said):
    ran = cli("switch", toy, option)
    assert ran.code == 2 and said in ran.err

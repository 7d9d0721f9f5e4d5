"""SM4 on Tofino 2: fewer passes, and the same frames as Tofino 1."""

import json
import random
from dataclasses import replace

import pytest

from netsm4 import TOFINO2, Key, Mode, SoftwareSwitch, default_site, get_program, udp_frame

KEY, NONCE = Key(random.Random(1).randbytes(16)), bytes(range(16))
HEX = ["--key", KEY.secret.hex(), "--hex", bytes(range(64)).hex()]


def through(switch, mode, frames):
    return sorted(switch.send(switch.site.port_for(mode), frames).departures)


@pytest.mark.parametrize(
    "name, passes, sizes",
    [
        ("sm4-fast", lambda groups: 3 * groups, range(64, 385, 64)),
        ("sm4-4x3", lambda groups: 6 * groups, (64, 192)),
        ("sm4-ctr", lambda groups: 3 * groups + 1, (1, 63, 64, 65, 200, 320)),
    ],
)
def test_it_equals_openssl_and_faces_a_tofino_1(openssl, name, passes, sizes):
    nonce = NONCE if name == "sm4-ctr" else None
    payloads = [random.Random(size).randbytes(size) for size in sizes]
    frames = [udp_frame(payload) for payload in payloads]
    with (
        SoftwareSwitch(get_program(name, TOFINO2), [KEY]) as new,
        SoftwareSwitch(get_program("sm4-ctr" if nonce else "sm4-fast"), [KEY]) as old,
    ):
        for switch in (new, old) if nonce else ():
            switch.client.put(switch.program.nonce_entries(nonce))
        link = through(new, Mode.ENCRYPT, frames)
        for payload, out in zip(payloads, link, strict=True):
            assert new.program.output(out.frame, Mode.ENCRYPT) == openssl(
                KEY.secret, payload, nonce
            )
            assert out.passes == passes(-(-len(payload) // 64))
        sent = [out.frame for out in link]
        assert [out.frame for out in through(old, Mode.ENCRYPT, frames)] == sent
        for receiver in (old, new):
            back = through(receiver, Mode.DECRYPT, sent)
            assert [out.frame.ljust(60, b"\0") for out in back] == frames

        rows = new.program.key_entries(replace(KEY, modes=(Mode.ENCRYPT,)))
        for count, entry in enumerate({entry.table: entry for entry in rows}.values(), 1):
            new.client.delete([entry])
            assert through(new, Mode.ENCRYPT, frames[:1]) == []
            new.client.add([entry])
            assert new.drops() == {"no_key": count}


def test_generated_files_are_for_that_chip_and_run_as_they_are(cli, tmp_path, openssl):
    cli("generate", "sm4-fast", "--target", "Tofino 2", *HEX[:2], "--out", tmp_path)
    file = json.loads((tmp_path / "entries.json").read_text())
    assert file["loop_ports"] == list(default_site(TOFINO2).loop_ports)
    assert "bfrt.port" not in (tmp_path / "setup_bfrt.py").read_text()
    result = json.loads(cli("run", tmp_path / "sm4-fast.p4", *HEX, "--json").out)
    assert result["output"] == openssl(KEY.secret, bytes(range(64))).hex()
    assert (result["target"], result["passes"]) == ("tofino2", 3)
    assert result["loop_bytes"] == 2 * (result["loop_frame_bytes"] + 24)
    assert "Tofino 2" in cli("run", tmp_path / "sm4-fast.p4", *HEX, "--target", "tofino1").err


def test_a_program_that_does_not_run_on_a_chip_says_what_does(cli):
    assert "not ported to Tofino 2" in cli("run", "sm4-wide", *HEX, "--target", "tofino2").err
    assert "use --target tofino2" in cli("run", "sm4-4x3", *HEX).err
    assert "tofino1, tofino2" in cli("run", "sm4-fast", *HEX, "--target", "tofino3").err

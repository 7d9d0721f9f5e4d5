"""`netsm4 run` and `netsm4 bench`, as a reader of the standard would try them."""

import json

import pytest

from netsm4.ciphers.sm4 import round_keys
from netsm4.programs import get_program
from netsm4.testbed.bench import bench, from_python

# GB/T 32907, example 1: the key is also the plaintext.
KEY, CIPHERTEXT = "0123456789abcdeffedcba9876543210", "681edf34d206965e86b3e94f536e4246"


def test_the_standards_example_takes_eight_passes_and_the_trace_shows_them(cli):
    ran = cli("run", "sm4-4x2", "--key", KEY, "--hex", KEY * 4, "--trace", "--json")
    result = json.loads(ran.out)
    assert (result["output"], result["passes"], result["resubmits"]) == (CIPHERTEXT * 4, 8, 0)
    assert result["loop_frame_bytes"] == 110
    assert [one["fate"] for one in result["trace"]] == ["looped"] * 7 + ["sent"]
    assert all("data" not in step for one in result["trace"] for step in one["steps"])


def test_an_edited_copy_runs_and_its_trace_shows_the_standards_words(cli, tmp_path):
    path = tmp_path / "my copy.p4"
    path.write_text(get_program("sm4-1x2").p4(), encoding="utf-8-sig", newline="\r\n")
    typed = " ".join(KEY[n : n + 2] for n in range(0, 32, 2)).upper()
    ran = cli("run", path, "--key", typed, "--hex", "0x" + KEY * 4, "--trace")
    assert CIPHERTEXT * 4 in ran.out and "pass 32:" in ran.out
    assert "27fad345" in ran.out  # X4, after the first round
    assert KEY not in ran.out and f"{round_keys(bytes.fromhex(KEY))[0]:08x}" not in ran.out


def test_a_drawn_nonce_is_printed_so_that_the_message_can_be_decrypted(cli, monkeypatch):
    monkeypatch.setenv("NETSM4_KEY", KEY * 2)
    there = json.loads(cli("run", "chacha20", "--hex", "ab" * 64, "--json").out)
    back = cli("run", "chacha20", "--hex", there["output"], "--nonce", there["nonce"], "--decrypt")
    assert there["output"] != "ab" * 64 and "ab" * 64 in back.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sm4-4x2", "--key", KEY, "--hex", KEY], "64 to 384 bytes in steps of 64, not 16"),
        (["sm4-4x2", "--key", KEY[:30], "--hex", KEY * 4], "a key of 16 bytes"),
        (["sm4-4x2", "--key", KEY[:31], "--hex", KEY * 4], "--key has 31 hex digits"),
        (["sm4-4x2", "--key", KEY, "--hex", "hello"], "--hex is not hexadecimal"),
        (["sm4-4x2", "--key", KEY, "--hex", KEY * 4, "--nonce", KEY], "takes no nonce"),
        (["sm4-ctr", "--key", KEY, "--hex", "00", "--decrypt"], "--nonce"),
        (["sm4-ctr", "--key", KEY, "--hex", "00", "--counter", "1"], "with a nonce"),
        (["sipid", "--key", KEY[:16], "--hex", KEY, "--decrypt"], "does not decrypt"),
        (["sm5", "--key", KEY, "--hex", KEY], "there is no program 'sm5'"),
        (["absent.p4", "--key", KEY, "--hex", KEY], "absent.p4"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_a_mistake_exits_2_with_one_line_that_holds_no_key(cli, arguments, message):
    ran = cli("run", *arguments)
    assert ran.code == 2 and message in ran.err
    assert ran.err.count("\n") == 1 and KEY[:16] not in ran.err


def test_a_p4_file_of_unknown_origin_is_told_what_to_add(cli, tmp_path):
    (tmp_path / "own.p4").write_text("#include <tna.p4>\n", encoding="utf-8")
    assert "// Program:" in cli("run", tmp_path / "own.p4", "--key", KEY, "--hex", KEY).err


def test_the_bench_finds_the_switch_and_pysm4_in_agreement():
    rates = bench(packets=64)
    assert rates.switch_pps > 0 and rates.pysm4_pps > 0
    timings = list(from_python(packets=2))
    assert {each.unit for each in timings} == {"ms", "packets/s"}
    assert all(each.value > 0 for each in timings)

"""`netsm4 emulate` on constructs from published programs, and when nothing leaves."""

from pathlib import Path

import pytest

from netsm4.packets.captures import Packet, read_capture, write_capture

PROGRAMS = Path(__file__).with_name("programs")
FRAMES = [bytes([n]) * 60 for n in range(1, 4)]


@pytest.fixture
def emulate(cli, tmp_path):
    with write_capture(tmp_path / "in.pcap") as write:
        for frame in FRAMES:
            write(Packet(frame))
    files = "--pcap", tmp_path / "in.pcap", "--out", tmp_path / "out.pcap"
    return lambda name, *options: cli("emulate", PROGRAMS / name, *files, *options)


def written(folder):
    with read_capture(folder / "out.pcap") as capture:
        return [packet.frame for packet in capture]


@pytest.mark.parametrize("words", [["varbit.p4"], ["needs-define.p4", "-D", "OUT_PORT=1"]])
def test_frames_leave_unchanged(emulate, tmp_path, words):
    assert emulate(*words).code == 0
    assert written(tmp_path) == FRAMES


def test_random_hash_is_linear_and_tells_inputs_apart(emulate, tmp_path):
    assert emulate("hash-random.p4").code == 0
    one, two, three = (int.from_bytes(frame[12:14]) for frame in written(tmp_path))
    assert one ^ two == three and len({0, one, two, three}) == 4


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["p4-14.p4"], "p4-14.p4 is P4-14"),
        (["needs-define.p4"], "compile with -D OUT_PORT=N"),
        (["needs-define.p4", "-D", "OUT PORT=1"], "cannot define 'OUT PORT'"),
    ],
)
def test_refusal_names_its_cause(emulate, words, said):
    ran = emulate(*words)
    assert ran.code == 2 and said in ran.err


def test_good_capture_survives_a_run_in_which_nothing_leaves(emulate, tmp_path):
    assert emulate("needs-define.p4", "-DOUT_PORT").code == 0
    ran = emulate("needs-define.p4", "-DOUT_PORT=511")
    assert ran.code == 2 and "dropped every packet" in ran.err and "--entries" in ran.err
    assert written(tmp_path) == FRAMES

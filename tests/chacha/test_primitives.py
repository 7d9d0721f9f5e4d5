"""The ChaCha primitives in the software switch, against an independent reference."""

import json
import random
import struct
import zlib
from dataclasses import replace

import pytest
from scapy.utils import checksum

from netsm4.packets.frames import udp_frame, udp_payload
from netsm4.packets.leaks import leaked
from netsm4.programs import get_program
from netsm4.programs.common.site import DEFAULT_SITE, HOST_PORT, LINK_PORT, Key
from netsm4.programs.common.wire import Mode
from netsm4.testbed.software import SoftwareSwitch, run_message

BOTH = get_program("chacha-primitives")
FLAGS = {"chacha-primitives": 0xA0, "chacha-primitives-enc": 0x20, "chacha-primitives-auth": 0x80}
SECRET = bytes(range(32))
NONCE = bytes(range(100, 112))
MESSAGES = [random.Random(size).randbytes(size) for size in range(1, 257)]
HEADER, BODY = 34, 61  # where the 15-byte header and the message start in a link frame


def sent(switch, port, frames):
    return [out.frame for out in sorted(switch.send(port, frames).departures)]


def nonce_of(frame):
    return frame[HEADER + 3 : HEADER + 15]


def xored(frame, at, change):
    changed = bytes(a ^ b for a, b in zip(frame[at:], change, strict=False))
    return frame[:at] + changed + frame[at + len(change) :]


@pytest.fixture(scope="module", params=FLAGS)
def every_size(request):
    """One message of each size, all in the switch at once, and then sent back."""
    program = get_program(request.param)
    frames = [udp_frame(message) for message in MESSAGES]
    with SoftwareSwitch(program, [Key(SECRET)]) as switch:
        there = sorted(switch.send(HOST_PORT, frames).departures)
        back = sorted(switch.send(LINK_PORT, [out.frame for out in there]).departures)
    return program, frames, there, back


@pytest.fixture(scope="module")
def loaded():
    with SoftwareSwitch(BOTH, [Key(SECRET)]) as switch:
        yield switch


@pytest.fixture
def switch(loaded):
    for gress in ("Ingress", "Egress"):
        loaded.switch.clear(f"{gress}.tally.drops")
    return loaded


def test_the_reference_at_20_rounds_equals_the_rfc(reference, rfc_vectors):
    for key, nonce, counter, plain, cipher in rfc_vectors:
        skipped = bytes(64 * counter)  # the primitives count from 0
        sealed, _ = reference.seal(key, nonce, skipped + plain, reference.ENC, rounds=20)
        assert sealed[15 + len(skipped) :][: len(plain)] == cipher


def test_the_p4_at_20_rounds_equals_chacha20():
    shorter = get_program("chacha-primitives-enc")
    longer = replace(shorter, cipher=replace(shorter.cipher, rounds=20))
    ours = run_message(longer, SECRET, MESSAGES[127], nonce=NONCE)
    standard = run_message(get_program("chacha20"), SECRET, MESSAGES[127], nonce=NONCE)
    assert ours.output[15:] == standard.output


def test_every_size_equals_the_reference(every_size, reference):
    program, _, there, _ = every_size
    for message, out in zip(MESSAGES, there, strict=True):
        expected, _ = reference.seal(SECRET, nonce_of(out.frame), message, FLAGS[program.name])
        assert program.output(out.frame, Mode.ENCRYPT) == expected


def test_the_link_carries_valid_ip_of_protocol_145(every_size):
    for out in every_size[2]:
        assert out.frame[23] == 145
        assert int.from_bytes(out.frame[16:18]) == len(out.frame) - 14
        assert checksum(out.frame[14:34]) == 0


def test_the_host_gets_back_the_very_frame(every_size):
    _, frames, _, back = every_size
    assert [out.frame.ljust(60, b"\0") for out in back] == frames


def test_messages_in_the_switch_together_never_share_a_nonce(every_size):
    assert len({nonce_of(out.frame) for out in every_size[2]}) == len(MESSAGES)


def test_only_enc_hides_the_message(every_size):
    program, _, there, _ = every_size
    found = leaked(MESSAGES, [out.frame for out in there])
    assert bool(found) == (program.name == "chacha-primitives-auth")


def test_passes_are_those_of_the_manual(every_size):
    program, _, there, back = every_size
    for n in (1, 2, 3, 4):
        assert (there[64 * n - 1].passes, back[64 * n - 1].passes) == {
            "chacha-primitives": (7 + 5 * n, 7 + 5 * n),
            "chacha-primitives-enc": (7 + 5 * n, 3 + 5 * n),
            "chacha-primitives-auth": (7, 7),
        }[program.name]


@pytest.mark.parametrize("name", FLAGS)
def test_a_core_starts_from_its_id_and_goes_on_from_unused_keystream(reference, name):
    messages = MESSAGES[::5][:48]
    nonces = [struct.pack("<I", core) * 3 for core in range(1, 49)]
    with SoftwareSwitch(get_program(name), [Key(SECRET)]) as switch:
        for _ in range(3):
            frames = sent(switch, HOST_PORT, [udp_frame(message) for message in messages])
            assert [nonce_of(frame) for frame in frames] == nonces
            nonces = [
                reference.seal(SECRET, nonce, message, FLAGS[name])[1]
                for nonce, message in zip(nonces, messages, strict=True)
            ]


def test_hosts_on_different_pipes_never_share_a_nonce():
    site = replace(DEFAULT_SITE, host_ports=(0, 128, 256, 384))
    with SoftwareSwitch(BOTH, [Key(SECRET)], site) as switch:
        frames = [
            f for port in 2 * site.host_ports for f in sent(switch, port, 50 * [udp_frame(b"x")])
        ]
    assert len({nonce_of(frame) for frame in frames}) == 400


def test_any_flipped_bit_fails_auth_test_and_is_counted(switch):
    (frame,) = sent(switch, HOST_PORT, [udp_frame(MESSAGES[199])])
    covered = [*range(HEADER + 3, HEADER + 15), *range(BODY, len(frame))]
    flips = [(at, 1 << bit) for at in covered for bit in range(8)]
    flips += [(HEADER + 2, 1 << bit) for bit in range(6)]  # the count of padding
    assert sent(switch, LINK_PORT, [xored(frame, at, [bit]) for at, bit in flips]) == []
    assert switch.drops() == {"auth_failed": len(flips)}


def test_a_header_that_asks_for_less_or_makes_no_sense_is_refused(switch):
    (frame,) = sent(switch, HOST_PORT, [udp_frame(MESSAGES[63])])
    changes = [[0x80], [0x20], [0, 17 ^ 6], [0, 0, 64]]
    assert sent(switch, LINK_PORT, [xored(frame, HEADER, change) for change in changes]) == []
    assert switch.drops() == {"not_encrypted": 4}


def test_the_tag_is_no_mac_since_a_forger_needs_no_key(switch):
    (frame,) = sent(switch, HOST_PORT, [udp_frame(b"pay 100", checksum=False)])
    change = b"\0\0\0\0\x08".ljust(64, b"\0")
    mend = struct.pack("<I", zlib.crc32(change) ^ zlib.crc32(bytes(64)))
    (forged,) = sent(switch, LINK_PORT, [xored(frame, BODY, change + mend)])
    assert udp_payload(forged) == b"pay 900"


def test_ethernet_padding_never_reaches_the_link(switch):
    frames = [udp_frame(b"m" * size)[: 42 + size].ljust(60, b"\xee") for size in range(1, 18)]
    on_link = sent(switch, HOST_PORT, frames)
    assert [len(frame) for frame in on_link] == 17 * [BODY + 64 + 4]
    assert len(sent(switch, LINK_PORT, on_link)) == 17


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (udp_frame(b""), "too_short"),
        (udp_frame(bytes(257)), "too_long"),
        (udp_frame(bytes(5)) + b"a secret", "length_mismatch"),
        (udp_frame(bytes(100)) + b"!", "length_mismatch"),
        (udp_frame(bytes(200))[:-1], "length_mismatch"),
        (udp_frame(bytes(200))[:-70], "length_mismatch"),
    ],
    ids=range(6),
)
def test_what_cannot_be_protected_is_dropped_and_counted(switch, frame, reason):
    assert sent(switch, HOST_PORT, [frame]) == []
    assert switch.drops() == {reason: 1}


def test_a_host_cannot_bring_its_own_header(switch):
    (frame,) = sent(switch, HOST_PORT, [udp_frame(bytes(64))])
    lengths_agree = frame[:53] + (len(frame) - 34).to_bytes(2) + frame[55:]
    assert sent(switch, HOST_PORT, [frame, lengths_agree]) == []
    assert switch.drops() == {"length_mismatch": 1, "unknown_protocol": 1}


def test_run_decrypts_its_own_output_and_names_a_failed_tag(cli, reference):
    run = ("run", "chacha-primitives", "--key", SECRET.hex(), "--json", "--hex")
    sealed = json.loads(cli(*run, b"hello".hex(), "--nonce", NONCE.hex()).out)["output"]
    assert sealed == reference.seal(SECRET, NONCE, b"hello")[0].hex()
    assert json.loads(cli(*run, sealed, "--decrypt").out)["output"] == b"hello".hex()
    for data, more, mend in (
        (xored(bytes.fromhex(sealed), 20, [1]).hex(), (), "auth_failed"),
        (sealed[30:], (), "with the header"),
        (sealed, ("--nonce", "00" * 12), NONCE.hex()),
    ):
        ran = cli(*run, data, "--decrypt", *more)
        assert ran.code == 2
        assert mend in ran.err

"""chacha20 in the software switch, against RFC 8439 and OpenSSL."""

import json
import random
from dataclasses import replace

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms
from scapy.layers.inet import IP, UDP, in4_chksum
from scapy.layers.l2 import Ether
from scapy.utils import checksum

from netsm4.packets.frames import udp_frame, udp_payload, with_payload
from netsm4.programs import get_program
from netsm4.programs.common.site import DEFAULT_SITE, HOST_PORT, LINK_PORT, Key
from netsm4.programs.common.wire import Mode
from netsm4.testbed.software import SoftwareSwitch, run_message

PROGRAM = get_program("chacha20")
SECRET = bytes(range(32))
NONCE = bytes.fromhex("000000090000004a00000000")
# RFC 8439, section 2.3.2: the block at counter 1.
BLOCK = (
    "10f1e7e4d13b5915500fdd1fa32071c4c7d1f4c733c068030422aa9ac3d46c4e"
    "d2826446079faa0914c2d705d98b02a2b5129cd1de164eb9cbd083e8a2503c4e"
)


def openssl(secret, nonce, data, counter=0):
    cipher = Cipher(algorithms.ChaCha20(secret, counter.to_bytes(4, "little") + nonce), None)
    return cipher.encryptor().update(data)


def sent(switch, port, frames):
    return [out.frame for out in sorted(switch.send(port, frames).departures)]


@pytest.fixture(scope="module")
def loaded():
    with SoftwareSwitch(PROGRAM, [Key(SECRET)]) as switch:
        yield switch


@pytest.fixture
def switch(loaded):
    for gress in ("Ingress", "Egress"):
        loaded.switch.clear(f"{gress}.tally.drops")
    return loaded


@pytest.fixture(scope="module")
def traffic(loaded):
    """Ten packets of every size, and what the switch made of them."""
    draw = random.Random(20)
    frames = [udp_frame(draw.randbytes(size)) for size in 10 * list(PROGRAM.payload_sizes)]
    return frames, sorted(loaded.send(HOST_PORT, frames).departures)


def test_run_gives_the_rfcs_block_in_ten_loops(cli):
    given = ("--key", SECRET.hex(), "--nonce", NONCE.hex(), "--counter", 1, "--json")
    result = json.loads(cli("run", "chacha20", "--hex", "00" * 64, *given).out)
    assert (result["output"], result["passes"], result["resubmits"]) == (BLOCK, 11, 0)
    result = json.loads(cli("run", "chacha20", "--hex", BLOCK, "--decrypt", *given).out)
    assert result["output"] == "00" * 64


def test_rfc_vectors_pass_in_both_directions(rfc_vectors):
    for secret, nonce, counter, plain, cipher in rfc_vectors:
        key, filler = Key(secret), bytes(-len(plain) % 64)
        with SoftwareSwitch(PROGRAM, [key]) as switch:
            switch.client.put(PROGRAM.nonce_entries(nonce, counter))
            (there,) = sent(switch, HOST_PORT, [udp_frame(plain + filler)])
            from_peer = udp_frame(PROGRAM.link_payload(cipher + filler, key, nonce))
            (back,) = sent(switch, LINK_PORT, [from_peer])
        assert PROGRAM.output(there, Mode.ENCRYPT)[: len(plain)] == cipher
        assert udp_payload(back)[: len(plain)] == plain


def test_openssl_decrypts_the_link_with_the_nonce_that_the_switch_drew(traffic):
    frames, departures = traffic
    for frame, out in zip(frames, departures, strict=True):
        payload = udp_payload(out.frame)
        assert openssl(SECRET, payload[4:16], payload[16:]) == udp_payload(frame)


def test_every_word_of_the_nonce_is_drawn_anew_for_each_packet(traffic):
    payloads = [udp_payload(out.frame) for out in traffic[1]]
    words = {payload[at : at + 4] for payload in payloads for at in (4, 8, 12)}
    assert len(words) >= 3 * len(payloads) - 1


def test_each_block_takes_ten_loops(traffic):
    for frame, out in zip(*traffic, strict=True):
        size = len(udp_payload(frame))
        assert (out.passes - 1, out.loop_frame_bytes) == (10 * size // 64, 126 + size)


def test_link_frames_have_valid_lengths_and_checksums(traffic):
    for out in traffic[1]:
        ip = Ether(out.frame)[IP]
        assert (ip.len, ip[UDP].len) == (len(out.frame) - 14, len(out.frame) - 34)
        assert checksum(out.frame[14:34]) == in4_chksum(17, ip, out.frame[34:]) == 0


def test_the_host_gets_back_the_very_frame(switch, traffic):
    frames, departures = traffic
    assert sent(switch, LINK_PORT, [out.frame for out in departures]) == frames
    unchecked = [udp_frame(bytes(128), checksum=False)]
    (on_link,) = sent(switch, HOST_PORT, unchecked)
    assert on_link[40:42] == bytes(2)
    assert sent(switch, LINK_PORT, [on_link]) == unchecked


def test_random_keys_nonces_and_counters_equal_openssl():
    draw = random.Random(8439)
    with SoftwareSwitch(PROGRAM, [Key(SECRET)]) as switch:
        # The first two carry from one half of the counter into the other, and end at its top.
        for counter in (0xFFFE, 0xFFFFFFFA, *(draw.getrandbits(31) for _ in range(4))):
            secret, nonce, data = draw.randbytes(32), draw.randbytes(12), draw.randbytes(384)
            switch.client.put(PROGRAM.key_entries(Key(secret)))
            switch.client.put(PROGRAM.nonce_entries(nonce, counter))
            (out,) = sent(switch, HOST_PORT, [udp_frame(data)])
            assert udp_payload(out)[4:] == nonce + openssl(secret, nonce, data, counter)


def test_a_changed_rotation_in_the_p4_changes_the_ciphertext():
    edited = PROGRAM.p4().replace("(s.x4 ++ s.x4) >> 25", "(s.x4 ++ s.x4) >> 24", 1)
    result = run_message(PROGRAM, SECRET, bytes(64), nonce=NONCE, counter=1, source=edited)
    assert result.output.hex() != BLOCK


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (udp_frame(bytes(63)), "too_short"),
        (udp_frame(bytes(80)), "not_whole_blocks"),  # the length of a link frame
        (udp_frame(bytes(448)), "too_long"),
        (udp_frame(bytes(64)) + b"a secret", "length_mismatch"),
        (udp_frame(bytes(384))[:-1], "length_mismatch"),
        (udp_frame(bytes(384))[:-64], "length_mismatch"),
    ],
    ids=range(6),
)
def test_what_cannot_be_encrypted_is_dropped_and_counted(switch, frame, reason):
    assert sent(switch, HOST_PORT, [frame]) == []
    assert switch.drops() == {reason: 1}


def test_a_key_removed_in_the_last_loop_drops_the_packet():
    with SoftwareSwitch(PROGRAM, [Key(SECRET)]) as running:
        running.switch.inject(HOST_PORT, [udp_frame(bytes(64))])
        for _ in range(10):
            running.switch.step()
        running.client.delete(PROGRAM.key_entries(Key(SECRET)))
        assert running.switch.step().departures == []
        assert running.drops() == {"no_key": 1}


def test_unprotected_traffic_is_unchanged_even_if_it_looks_like_ciphertext(traffic):
    frames = [traffic[0][0], traffic[1][0].frame, with_payload(traffic[0][0], b"short")]
    with SoftwareSwitch(PROGRAM, [], replace(DEFAULT_SITE, policies=())) as switch:
        assert sent(switch, HOST_PORT, frames) == frames


@pytest.mark.parametrize(
    ("arguments", "mend"),
    [
        (("--hex", "00" * 114), "steps of 64"),
        (("--hex", "00" * 64, "--nonce", "00" * 8), "12 bytes"),
        (("--hex", "00" * 64, "--decrypt"), "--nonce"),
        (("--hex", "00" * 64, "--nonce", "00" * 12, "--counter", 1 << 32), "counter must"),
    ],
    ids=["ragged", "short nonce", "no nonce", "wide counter"],
)
def test_run_refuses_with_the_mend(cli, arguments, mend):
    ran = cli("run", "chacha20", "--key", SECRET.hex(), *arguments)
    assert ran.code == 2
    assert mend in ran.err

"""The AES programs against the standards' vectors and OpenSSL, through the P4."""

import json
import random
from dataclasses import replace
from functools import cache
from ipaddress import IPv4Network

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from netsm4.bfrt.entries import Entry
from netsm4.emulator.switch import Switch
from netsm4.packets.frames import udp_frame, udp_payload, with_payload
from netsm4.programs import get_program
from netsm4.programs.common.entries import all_entries
from netsm4.programs.common.site import DEFAULT_SITE, HOST_PORT, LINK_PORT, Key, Policy
from netsm4.programs.common.wire import Drop, Mode
from netsm4.programs.framings.admission import epoch_entry

PASSES = {
    "aes-128": 5,
    "aes-192": 6,
    "aes-256": 7,
    "aes-128-1round": 10,
    "aes-192-1round": 12,
    "aes-256-1round": 14,
}
PLAINTEXT = bytes.fromhex("00112233445566778899aabbccddeeff")
OTHER_PEER = "10.0.3.1"
TWO_PEERS = replace(
    DEFAULT_SITE,
    policies=(*DEFAULT_SITE.policies, Policy((), (IPv4Network(OTHER_PEER),), 2, 2)),
)


def openssl(secret, data):
    return Cipher(algorithms.AES(secret), modes.ECB()).encryptor().update(data)


def load(program, *keys):
    switch = Switch(program.p4(), program.name)
    for entry in all_entries(program, TWO_PEERS, keys):
        switch.add(entry)
    return switch


def secret_of(name):
    """Loading a key is slow, so each program gets one: the standard's, or else a random one."""
    size = get_program(name).key_bytes
    return random.Random(name).randbytes(size) if "1round" in name else bytes(range(size))


@cache
def shared(name):
    return load(get_program(name), Key(secret_of(name)))


def ciphertexts(name, outcome):
    departures = sorted(outcome.departures)
    return [get_program(name).output(out.frame, Mode.ENCRYPT) for out in departures]


def drops(switch):
    rows = switch.read("Ingress.tally.drops") + switch.read("Egress.tally.drops")
    return {
        Drop(row.key["$COUNTER_INDEX"]): row.data["$COUNTER_SPEC_PKTS"]
        for row in rows
        if row.data["$COUNTER_SPEC_PKTS"]
    }


@pytest.mark.parametrize("name", ["aes-128", "aes-192", "aes-256"])
def test_fips_197_example(name, known_answers):
    (vector,) = (v for v in known_answers["aes-ecb"] if v.key == secret_of(name))
    outcome = shared(name).send(HOST_PORT, [udp_frame(vector.plaintext)[:58]])
    assert ciphertexts(name, outcome) == [vector.ciphertext]


@pytest.mark.parametrize("name", PASSES)
def test_random_payloads_equal_openssl_in_the_papers_passes(name):
    program, rng = get_program(name), random.Random(name)
    sizes = program.payload_sizes if name == "aes-128" else (16, 32, 48)
    payloads = [rng.randbytes(size) for size in sizes for _ in range(8)]
    outcome = shared(name).send(HOST_PORT, [udp_frame(payload) for payload in payloads])
    secret = secret_of(name)
    assert ciphertexts(name, outcome) == [openssl(secret, payload) for payload in payloads]
    passes = [out.passes for out in sorted(outcome.departures)]
    assert passes == [len(payload) // 16 * PASSES[name] for payload in payloads]


def test_sp_800_38a_from_the_command_line(cli, known_answers):
    (vector,) = (v for v in known_answers["aes-ecb"] if v.source.startswith("SP 800-38A"))
    ran = cli(
        "run", "aes-128", "--key", vector.key.hex(), "--hex", vector.plaintext.hex(), "--json"
    )
    assert json.loads(ran.out)["output"] == vector.ciphertext.hex()


@pytest.mark.parametrize("checksum", [True, False])
@pytest.mark.parametrize("size", [16, 64])
def test_link_frame_has_valid_lengths_and_checksums(size, checksum):
    frame = udp_frame(bytes(range(size)), checksum=checksum)
    (out,) = shared("aes-128").send(HOST_PORT, [frame]).departures
    expected = with_payload(frame, udp_payload(out.frame))
    assert (out.port, out.frame[: len(expected)]) == (LINK_PORT, expected)


def test_key_changes_under_a_packet_in_mid_loop():
    rng = random.Random(2)
    old, new = Key(rng.randbytes(16), epoch=1), Key(rng.randbytes(16), epoch=2)
    switch = load(get_program("aes-128"), old, new)
    switch.inject(HOST_PORT, [udp_frame(PLAINTEXT)])
    switch.step()
    switch.modify(epoch_entry(1, 2))
    outcome = switch.send(HOST_PORT, [udp_frame(PLAINTEXT)])
    assert ciphertexts("aes-128", outcome) == [openssl(k.secret, PLAINTEXT) for k in (old, new)]


def test_one_peer_cannot_use_anothers_key():
    switch = shared("aes-128")
    switch.add(epoch_entry(2, 1))
    assert not switch.send(HOST_PORT, [udp_frame(PLAINTEXT, destination=OTHER_PEER)]).departures


def test_one_missing_entry_in_any_table_drops_the_packet():
    switch, frames = shared("aes-128"), [udp_frame(PLAINTEXT)]
    last_pass = switch.send(HOST_PORT, frames, trace=True).trace[-1]
    used = [s for s in last_pass.steps if s.table and s.table.endswith(".scrambled")]
    assert len(used) == 32
    switch.clear("Ingress.tally.drops")
    for entry in (Entry(step.table, step.key, step.action, step.data) for step in used):
        switch.delete(entry)
        left = switch.send(HOST_PORT, frames).departures
        switch.add(entry)
        assert not left
    assert drops(switch) == {Drop.NO_KEY: 32}


def test_what_cannot_be_encrypted_is_dropped_by_reason():
    switch = load(get_program("aes-128"))
    frames = [udp_frame(bytes(size)) for size in (15, 16, 17, 400)]
    assert not switch.send(HOST_PORT, frames).departures
    assert drops(switch) == dict.fromkeys(
        [Drop.TOO_SHORT, Drop.NO_KEY, Drop.NOT_WHOLE_BLOCKS, Drop.TOO_LONG], 1
    )


def test_ciphertext_from_the_link_is_not_let_through():
    switch = shared("aes-128")
    (out,) = switch.send(HOST_PORT, [udp_frame(PLAINTEXT)]).departures
    assert not switch.send(LINK_PORT, [out.frame]).departures


def test_a_key_is_the_papers_40960_entries():
    assert len(get_program("aes-128").key_entries(Key(bytes(16)))) == 40_960


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["aes-256", "--key", "00" * 16, "--hex", "00" * 16], "32 bytes"),
        (["aes-128", "--key", "00" * 16, "--hex", "00" * 17], "never pads"),
        (["aes-128", "--key", "00" * 16, "--hex", "00" * 16, "--decrypt"], "does not decrypt"),
    ],
)
def test_user_is_told_what_aes_cannot_take(cli, arguments, message):
    ran = cli("run", *arguments)
    assert ran.code == 2
    assert message in ran.err

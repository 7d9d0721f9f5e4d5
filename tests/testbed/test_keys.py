"""Making, listing and reading keys."""

import json
import os
import threading

import pytest

from netsm4.programs.common.wire import Mode
from netsm4.testbed import rotation
from netsm4.testbed.keyring import locked, new_keys, read_keys, switch_keys, write_key_file
from netsm4.testbed.testbed_file import read_testbed

SECRET = "0123456789abcdeffedcba9876543210"
posix = pytest.mark.skipif(os.name != "posix", reason="Windows has no permission bits")


@pytest.fixture
def path(edited):
    return edited("two-switches")


def store(path, text):
    key_file = read_testbed(path).key_file
    key_file.write_text(text, encoding="utf-8")
    key_file.chmod(0o600)
    return key_file


def test_each_direction_gets_its_own_key_and_none_is_shown(cli, path):
    said = [cli("keys", "make", path), cli("keys", "list", path)]
    secrets = {epochs.secrets[1].hex() for epochs in read_keys(read_testbed(path)).values()}
    assert len(secrets) == 2
    assert not any(secret in ran.out + ran.err for secret in secrets for ran in said)
    assert json.loads(cli("keys", "list", path, "--json").out)["keys"] == [
        {"id": 1, "direction": "a -> b", "epoch": 1, "state": "ready"},
        {"id": 2, "direction": "b -> a", "epoch": 1, "state": "ready"},
    ]


def test_making_keys_again_replaces_only_the_removed_one(cli, path):
    cli("keys", "make", path)
    before = read_keys(read_testbed(path))
    assert cli("keys", "remove", path, 2, "--offline").code == 0
    assert "missing" in cli("keys", "list", path).out
    cli("keys", "make", path)
    after = read_keys(read_testbed(path))
    assert after[1] == before[1] and after[2] != before[2]


def test_a_switch_holds_each_key_in_one_mode_only(path):
    testbed = read_testbed(path)
    held = switch_keys(testbed, new_keys(testbed), "a")
    assert {key.switch_id: key.modes for key in held} == {1: (Mode.ENCRYPT,), 2: (Mode.DECRYPT,)}


@posix
def test_the_key_file_is_private_and_refused_once_it_is_not(cli, path):
    cli("keys", "make", path)
    key_file = read_testbed(path).key_file
    assert key_file.stat().st_mode & 0o777 == 0o600
    key_file.chmod(0o640)
    ran = cli("keys", "list", path)
    assert ran.code == 2 and "chmod 600" in ran.err


def test_keys_come_from_the_environment_when_there_is_no_file(cli, path, monkeypatch):
    assert "netsm4 keys make" in cli("load", path).err
    monkeypatch.setenv("NETSM4_KEY_1", f" 0x{SECRET.upper()}\n")
    monkeypatch.setenv("NETSM4_KEY_2", f"3={SECRET}")
    keys = read_keys(read_testbed(path))
    assert keys[1].secrets[1] == keys[2].secrets[3] == bytes.fromhex(SECRET)
    assert not read_testbed(path).key_file.exists()
    cli("keys", "make", path)
    monkeypatch.delenv("NETSM4_KEY_1")
    assert read_keys(read_testbed(path)) == keys


@pytest.mark.parametrize("value", [SECRET[:-2], SECRET[:-1], SECRET[:-1] + "g", f"{SECRET}=1"])
def test_a_bad_key_in_the_environment_is_named_and_not_shown(cli, path, monkeypatch, value):
    monkeypatch.setenv("NETSM4_KEY_1", value)
    ran = cli("keys", "list", path)
    assert ran.code == 2 and "NETSM4_KEY_1" in ran.err and SECRET[:8] not in ran.err


ROW = {"id": 1, "active": 1, "epochs": {"1": SECRET}}


@pytest.mark.parametrize(
    "text",
    [
        SECRET,
        "[" * 100_000,
        json.dumps({"format": 1, "keys": [ROW]})[:-3],
        json.dumps({"format": 2, "keys": [ROW]}),
        json.dumps({"format": 1, "keys": [ROW, ROW]}),
        json.dumps({"format": 1, "keys": [ROW | {"active": 2}]}),
        json.dumps({"format": 1, "keys": [ROW | {"epochs": {"1": SECRET[:30]}}]}),
    ],
    ids=["bare", "deep", "cut", "newer", "twice", "inactive", "short"],
)
def test_a_damaged_key_file_is_named_never_shown_and_never_overwritten(cli, path, text):
    key_file = store(path, text)
    ran = cli("keys", "make", path)
    assert ran.code == 2 and str(key_file) in ran.err and SECRET[:8] not in ran.err
    assert key_file.read_text(encoding="utf-8") == text


def test_a_removal_during_another_command_waits_for_it_and_is_not_undone(cli, path):
    cli("keys", "make", path)
    testbed = read_testbed(path)
    removal = threading.Thread(target=rotation.forget, args=(testbed, [1]))
    with locked(testbed):
        before = read_keys(testbed)
        removal.start()
        removal.join(0.2)
        assert removal.is_alive()
        write_key_file(testbed.key_file, before)
        rotation.forget(testbed, [2])
    removal.join()
    assert read_keys(testbed) == {}

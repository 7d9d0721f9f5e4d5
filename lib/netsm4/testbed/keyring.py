"""Make, read and store a testbed's keys, which a file or the environment holds."""

import json
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from netsm4.errors import Netsm4Error
from netsm4.files import replacing
from netsm4.programs.common.site import Key
from netsm4.programs.common.wire import EPOCHS, SWITCH_IDS, Mode
from netsm4.testbed.description import Testbed
from netsm4.testbed.hexadecimal import parse_hex

FORMAT = 1
LARGEST_FILE = 16 << 20
VARIABLE = "NETSM4_KEY_"
LOCK_SECONDS = 300  # how long a command waits for another that is changing the same keys


def next_epoch(epoch: int) -> int:
    return EPOCHS[epoch % len(EPOCHS)]


@dataclass(frozen=True)
class Epochs:
    """One direction's secret, or two during a rotation. The sender uses the `active` one."""

    secrets: Mapping[int, bytes] = field(repr=False)
    active: int
    loaded: bool = field(default=False, compare=False)  # has been on a switch; see renewal.py

    @property
    def rotating(self) -> bool:
        return len(self.secrets) > 1

    @property
    def oldest(self) -> int:
        """Give the epoch that a rotation leaves, which is the one whose successor is the other."""
        return next((e for e in self.secrets if next_epoch(e) in self.secrets), self.active)


Keyring = Mapping[int, Epochs]  # by key id


def new_keys(testbed: Testbed) -> dict[int, Epochs]:
    """Draw a random key for each direction, and store nothing."""
    size, first = testbed.program.key_bytes, EPOCHS[0]
    return {n: Epochs({first: secrets.token_bytes(size)}, first) for n in testbed.directions}


def switch_keys(testbed: Testbed, keys: Keyring, name: str) -> list[Key]:
    """Give the keys of one switch's own directions, each in one mode, the active epoch first."""
    held = []
    for key_id, way in testbed.directions.items():
        if key_id not in keys:
            continue
        if way.sender.switch == name:
            mode = Mode.ENCRYPT
        elif way.receiver.switch == name and testbed.program.decrypts:
            mode = Mode.DECRYPT
        else:
            continue
        epochs = keys[key_id]
        for epoch in sorted(epochs.secrets, key=lambda epoch: epoch != epochs.active):
            held.append(Key(epochs.secrets[epoch], key_id, epoch, (mode,)))
    return held


def read_keys(testbed: Testbed, missing_ok: bool = False) -> dict[int, Epochs]:
    """Read the keys in the testbed's key file or, if there is no such file, the environment."""
    stored = testbed.key_file.exists()
    keys = read_key_file(testbed.key_file) if stored else _from_environment(testbed)
    if not (stored or keys or missing_ok):
        raise Netsm4Error(
            f"{testbed.key_file}: no such key file; run `netsm4 keys make` on the testbed file, "
            f"or set {VARIABLE}{min(testbed.directions)}"
        )
    for key_id in keys.keys() & testbed.directions.keys():
        for secret in keys[key_id].secrets.values():
            try:
                testbed.program.check_key(secret)
            except Netsm4Error as error:
                where = f"{testbed.key_file}: key " if stored else VARIABLE
                raise Netsm4Error(f"{where}{key_id}: {error}") from None
    return keys


def make_keys(testbed: Testbed) -> list[int]:
    """Store a random key for each direction that has none, and give their ids."""
    with locked(testbed):
        keys = read_keys(testbed, missing_ok=True)
        drawn = new_keys(testbed)
        write_key_file(testbed.key_file, drawn | keys)
    return sorted(drawn.keys() - keys.keys())


@contextmanager
def locked(testbed: Testbed) -> Iterator[None]:
    """Make other commands wait before they change this testbed's keys. Blocks may be nested.

    The lock is a hidden file beside the key file. The system frees it if its holder dies.
    """
    path = testbed.key_file.resolve()
    if path.parent.is_dir() and not os.access(path.parent, os.W_OK):
        yield  # The key file cannot be replaced there, but it can still be loaded.
        return
    lock = FileLock(path.with_name(f".{path.name}.lock"), is_singleton=True)
    try:
        held = lock.acquire(LOCK_SECONDS)
    except Timeout:
        raise Netsm4Error(
            f"{testbed.key_file}: another command or notebook has been changing these keys for "
            f"{LOCK_SECONDS} s; let it finish or stop it, then try again"
        ) from None
    with held:
        yield


def _from_environment(testbed: Testbed) -> dict[int, Epochs]:
    keys = {}
    for key_id in testbed.directions:
        name = f"{VARIABLE}{key_id}"
        if text := os.environ.get(name, "").strip():
            typed, _, digits = text.rpartition("=")
            if typed.strip() not in ("", *map(str, EPOCHS)):
                raise Netsm4Error(f"{name} is not HEX or EPOCH=HEX, with an epoch of 1, 2 or 3")
            epoch = int(typed.strip() or EPOCHS[0])
            keys[key_id] = Epochs({epoch: parse_hex(digits, name)}, epoch)
    return keys


def read_key_file(path: Path) -> dict[int, Epochs]:
    """Read a key file, and refuse one that others can open. No message quotes its text."""
    status = path.stat()
    if os.name == "posix" and status.st_mode & 0o077 and path.is_file():
        raise Netsm4Error(
            f"{path}: others can open this key file (mode {status.st_mode & 0o777:o}); "
            "run chmod 600 on it"
        )
    if status.st_size > LARGEST_FILE:
        raise Netsm4Error(
            f"{path} is larger than {LARGEST_FILE >> 20} MB, which is the limit for a key file"
        )
    try:
        stored = json.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        line = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise Netsm4Error(f"{path} is not JSON in UTF-8{line}; see docs/keys.md") from None
    match stored:
        case {"format": 1, "keys": list(rows)}:
            keys = dict(_row(row, f"{path}: key #{n}") for n, row in enumerate(rows, 1))
        case _:
            raise Netsm4Error(
                f'{path}: not a key file, which has "format": {FORMAT} and a list of "keys"; '
                "see docs/keys.md"
            )
    if len(keys) < len(rows):
        raise Netsm4Error(f"{path}: two keys have the same id; keep only one of them")
    return keys


def _row(row: Any, where: str) -> tuple[int, Epochs]:
    match row:
        case {"id": int(key_id), "active": int(active), "epochs": dict(epochs)} if (
            key_id in SWITCH_IDS
            and str(active) in epochs
            and len(epochs) <= 2
            and epochs.keys() <= set(map(str, EPOCHS))
            and all(isinstance(text, str) for text in epochs.values())
        ):
            held = {int(epoch): parse_hex(text, where) for epoch, text in epochs.items()}
            return key_id, Epochs(held, active, bool(row.get("loaded")))
    raise Netsm4Error(
        f'{where} needs an "id" of 1 to {SWITCH_IDS[-1]}, one or two "epochs" of 1 to 3, and an '
        '"active" one among them; see docs/keys.md'
    )


def write_key_file(path: Path, keys: Keyring) -> None:
    """Write a key file whole or not at all, for its owner alone, and flush it to the disk."""
    rows = [
        {
            "id": key_id,
            "active": epochs.active,
            "epochs": {str(epoch): secret.hex() for epoch, secret in epochs.secrets.items()},
        }
        | ({"loaded": True} if epochs.loaded else {})
        for key_id, epochs in sorted(keys.items())
    ]
    # Through a symbolic link, so that the file that it points to is the one that changes.
    with replacing(path.resolve(), private=True) as draft, draft.open("wb") as file:
        file.write(json.dumps({"format": FORMAT, "keys": rows}, indent=2).encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())

"""A program is a cipher, a framing and a target."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netsm4.bfrt.entries import Entry
from netsm4.errors import Netsm4Error
from netsm4.programs.common.cipher import Cipher
from netsm4.programs.common.framing import Framing
from netsm4.programs.common.render import render
from netsm4.programs.common.site import Key, Site
from netsm4.programs.common.wire import Mode
from netsm4.targets import TOFINO1, Target

_COLOUR = re.compile(r"(#[0-9A-Fa-f]{6})?")


@dataclass(frozen=True, kw_only=True)
class Program:
    """A program is one build. Make a variant with `dataclasses.replace(program, keys=...)`."""

    name: str
    cipher: Cipher
    framing: Framing
    payload_sizes: range
    suite: int = 0  # the link header's second byte: a switch decrypts only its own suite
    keys: int = 1024  # how many keys the tables are sized for, each in both modes
    timed: bool = False  # add the counters and timestamps that a hardware campaign reads
    target: Target = TOFINO1
    targets: tuple[Target, ...] = (TOFINO1,)  # the chips that it is ported to
    label: str = ""  # in figures and tables; if empty, the name
    colour: str = ""  # as #RRGGBB; if empty, the report chooses
    templates: Path | str | None = None  # a folder that is searched before p4src/
    own: str = ""  # P4 text that declares `control Own`, which shares the cipher's pipe

    def __post_init__(self) -> None:
        if self.target not in self.targets:
            raise Netsm4Error(
                f"{self.name} is not ported to {self.target.label}; "
                f"it is built for {' and '.join(target.name for target in self.targets)}"
            )
        if (
            not self.payload_sizes
            or self.suite not in range(256)
            or not _COLOUR.fullmatch(self.colour)
        ):
            raise Netsm4Error(
                f"{self.name} needs at least one payload size, a suite from 0 to 255, and a "
                "colour that is empty or written as #RRGGBB"
            )
        object.__setattr__(self, "cipher", self.cipher.on(self.target))
        self.framing.check(self)
        if self.own and not self.framing.shares_pipe:
            raise Netsm4Error(
                f"{self.name} cannot share its pipe with another control; use an SM4 program, "
                "or give the cipher a pipe of its own with `netsm4 generate --library`"
            )

    def p4(self) -> str:
        """Render the program as one P4 file, which includes only core.p4 and the architecture."""
        parts = {"cipher": self.cipher, "framing": self.framing, "target": self.target}
        return render(self.framing.template, self.templates, program=self, **parts)

    @property
    def key_bytes(self) -> int:
        return self.cipher.key_bytes + self.framing.salt_bytes

    @property
    def nonce_bytes(self) -> int:
        return self.framing.nonce_bytes

    @property
    def decrypts(self) -> bool:
        return self.cipher.decrypts

    def check_key(self, secret: bytes) -> None:
        if isinstance(secret, str):
            raise Netsm4Error("a key is bytes, not text; convert it with bytes.fromhex")
        if len(secret) != self.key_bytes:
            raise Netsm4Error(
                f"{self.name} takes a key of {self.key_bytes} bytes "
                f"({2 * self.key_bytes} hex digits), not {len(secret)}"
            )

    # The rest is the framing's work, and `Framing` describes it.

    def entries(self, site: Site, keys: Iterable[Key]) -> list[Entry]:
        return self.framing.entries(self, site, keys)

    def fixed_entries(self, site: Site) -> list[Entry]:
        return self.framing.fixed_entries(self, site)

    def key_entries(self, key: Key) -> list[Entry]:
        return self.framing.key_entries(self, key)

    def epoch_entries(self, switch_id: int, epoch: int) -> list[Entry]:
        return self.framing.epoch_entries(self, switch_id, epoch)

    def site_entries(self, site: Site) -> list[Entry]:
        return self.framing.site_entries(self, site)

    def nonce_entries(self, nonce: bytes, counter: int = 0) -> list[Entry]:
        return self.framing.nonce_entries(self, nonce, counter)

    def check_message(
        self, size: int, nonce: bytes | None = None, mode: Mode = Mode.ENCRYPT
    ) -> None:
        self.framing.check_message(self, size, nonce, mode)

    def host_frame(self, data: bytes, **addresses: Any) -> bytes:
        return self.framing.host_frame(self, data, **addresses)

    def sample_frame(self, size: int, **addresses: Any) -> bytes:
        return self.host_frame(self.framing.sample_message(self, size, **addresses), **addresses)

    def link_frame(self, data: bytes, key: Key, nonce: bytes | None = None) -> bytes:
        return self.framing.link_frame(self, data, key, nonce)

    def link_payload(self, data: bytes, key: Key, nonce: bytes | None) -> bytes:
        return self.framing.link_payload(self, data, key, nonce)

    def output(self, frame: bytes, mode: Mode) -> bytes:
        return self.framing.output(self, frame, mode)

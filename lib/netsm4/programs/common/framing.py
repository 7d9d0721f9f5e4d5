"""A framing: a program's frames, parsers, policy and passes, and all the entries for them."""

from __future__ import annotations

import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from netsm4.bfrt.entries import Entry
from netsm4.errors import Netsm4Error
from netsm4.programs.common.cases import Case
from netsm4.programs.common.cipher import Cipher
from netsm4.programs.common.site import Key, Site
from netsm4.programs.common.wire import Mode

if TYPE_CHECKING:
    from netsm4.programs.common.program import Program


@dataclass(frozen=True, kw_only=True)
class Framing(ABC):
    template: ClassVar[str]  # the whole P4 program's outline
    takes: ClassVar[type] = Cipher  # the ciphers whose controls that outline can call
    protects_tunnel: ClassVar[bool] = False  # whether a policy keeps plaintext off the link
    shares_pipe: ClassVar[bool] = False  # whether its template applies `Program.own`
    forward_only: ClassVar[bool] = False  # whether it decrypts without the cipher's inverse
    salt_bytes: ClassVar[int] = 0  # its own part of a key, after the cipher's
    nonce_bytes: ClassVar[int] = 0
    keeps_order: ClassVar[bool] = False  # whether it honours Site.ordered
    slots: ClassVar[int | None] = None  # the packets that a pipe can work on at once, if limited
    overload_drops: ClassVar[tuple[str, ...]] = ()  # reasons that mean only that it is too busy
    whole_packets: ClassVar[bool] = False  # a message is an IP packet, and not a UDP payload
    numbers_packets: ClassVar[bool] = False  # it keeps sequence numbers, so a restart ends a key
    vlan: ClassVar[bool] = False
    ipv6: ClassVar[bool] = False
    cases_at_once: ClassVar[int] = 16  # inside Intel's model; 1 if their order changes the output

    def check(self, program: Program) -> None:
        """Refuse, with the reason, a combination that cannot be built."""
        if not isinstance(program.cipher, self.takes):
            raise Netsm4Error(
                f"{program.name}: the framing {type(self).__name__} takes a "
                f"{self.takes.__name__}, and {type(program.cipher).__name__} is none"
            )

    # Entries.

    def entries(self, program: Program, site: Site, keys: Iterable[Key]) -> list[Entry]:
        """All, in an order that is safe to write. A sender uses the first of its keys."""
        entries = self.fixed_entries(program, site)
        epochs: dict[int, int] = {}
        for key in keys:
            program.check_key(key.secret)
            entries += self.key_entries(program, key)
            if Mode.ENCRYPT in key.modes:
                epochs.setdefault(key.switch_id, key.epoch)
        for switch_id, epoch in epochs.items():
            entries += self.epoch_entries(program, switch_id, epoch)
        return entries + self.site_entries(program, site)

    @abstractmethod
    def fixed_entries(self, program: Program, site: Site) -> list[Entry]:
        """The cipher's lookup tables, and the schedule of passes."""

    def key_entries(self, program: Program, key: Key) -> list[Entry]:
        """The entries that install one key. Deleting them removes it."""
        return program.cipher.key_entries(program, key)

    def epoch_entries(self, program: Program, switch_id: int, epoch: int) -> list[Entry]:
        """What makes a sender use that epoch's key. A framing with none cannot rotate keys."""
        return []

    def session_entries(self, program: Program, site: Site, key: Key) -> list[Entry]:
        """While a switch holds these, it has not lost the key's sequence numbers."""
        return []

    @abstractmethod
    def site_entries(self, program: Program, site: Site) -> list[Entry]:
        """Ports, routes and policies. It refuses a site that it cannot serve."""

    def nonce_entries(self, program: Program, nonce: bytes, counter: int) -> list[Entry]:
        """For tests only: entries, written last, that give every packet this one nonce."""
        raise Netsm4Error(f"{program.name} takes no nonce; leave out --nonce")

    def probe_entries(self, program: Program) -> list[Entry]:
        """Make a timed build count first passes as event 0, and last passes as event 1."""
        raise Netsm4Error(f"{program.name} has no probe, so it can be modelled but not measured")

    # One message, as `run_message` sends it.

    def check_message(self, program: Program, size: int, nonce: bytes | None, mode: Mode) -> None:
        """Refuse a message that the switch would drop. Nothing is ever padded silently."""
        sizes = program.payload_sizes
        if size not in sizes:
            steps = f" in steps of {sizes.step}" if sizes.step > 1 else ""
            takes = f"{sizes[0]} to {sizes[-1]} bytes{steps}" if sizes[1:] else f"{sizes[0]} bytes"
            raise Netsm4Error(f"{program.name} takes {takes}, not {size}; it never pads")

    def sample_message(self, program: Program, size: int, **addresses: Any) -> bytes:
        """A message of that size for campaigns to send, the same each time."""
        return random.Random(size).randbytes(size)

    @abstractmethod
    def host_frame(self, program: Program, data: bytes, **addresses: Any) -> bytes:
        """What a host sends to have `data` encrypted. `addresses` are those of `udp_frame`."""

    def burst_length(self, frames: Sequence[bytes]) -> int:
        """How many of these link frames can enter at once with no effect on each other."""
        return len(frames)

    def from_capture(self, program: Program, frame: bytes) -> bytes:
        """A captured UDP packet as a host would send its payload. Other frames stay as they are."""
        return frame

    @abstractmethod
    def link_frame(self, program: Program, data: bytes, key: Key, nonce: bytes | None) -> bytes:
        """What a peer sends to have `data` decrypted."""

    def link_payload(self, program: Program, data: bytes, key: Key, nonce: bytes | None) -> bytes:
        """What a peer puts after the network's headers to have `data` decrypted."""
        return data

    @abstractmethod
    def output(self, program: Program, frame: bytes, mode: Mode) -> bytes:
        """The result in an untagged IPv4 frame that left the switch."""

    def sent_nonce(self, program: Program, frame: bytes) -> bytes | None:
        """The nonce in a frame that left encrypted, if `output` does not hold it."""
        return None

    # The frames with which it is tried on Intel's model, at `cases.trial_site`.

    def case_sizes(self, program: Program) -> Sequence[int]:
        """All of a few sizes. Of many, those at the ends and at the edges of blocks and frames."""
        sizes = program.payload_sizes
        if len(sizes) <= 16:
            return sizes
        edges = {sizes[0], 16, 18, *range(64, sizes[-1], 64), sizes[-1]}  # 18 B fill a 60 B frame.
        return [size for size in sizes if any(abs(size - edge) <= sizes.step for edge in edges)]

    @abstractmethod
    def good_cases(self, program: Program, sizes: Sequence[int]) -> list[Case]:
        """One packet of each size, which must leave."""

    def odd_cases(self, program: Program) -> list[Case]:
        """Other headers, clear traffic, and packets that are wrong in one way each."""
        return []

    def tampered_cases(self, program: Program, frame: bytes) -> list[Case]:
        """A frame that left by the link, changed in one way each."""
        return []

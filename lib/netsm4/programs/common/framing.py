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
    priority_queue: ClassVar[int | None] = None  # the loop ports' queue for later passes, if any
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
                f"{self.takes.__name__}, and {type(program.cipher).__name__} is not one"
            )

    # Entries.

    def entries(self, program: Program, site: Site, keys: Iterable[Key]) -> list[Entry]:
        """List all entries, in an order that is safe to write. A sender uses its first key."""
        return self.fixed_entries(program, site) + self.keyed_entries(program, site, keys)

    def keyed_entries(self, program: Program, site: Site, keys: Iterable[Key]) -> list[Entry]:
        """List the entries that follow the fixed ones: those of the keys, and then the site's."""
        entries = []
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
        """Make the entries of the cipher's lookup tables and of the schedule of passes."""

    def key_entries(self, program: Program, key: Key) -> list[Entry]:
        """Make the entries that install one key. Deleting them removes the key."""
        return program.cipher.key_entries(program, key)

    def epoch_entries(self, program: Program, switch_id: int, epoch: int) -> list[Entry]:
        """Make the entries that switch a sender to that epoch. Without any, keys cannot rotate."""
        return []

    def session_entries(self, program: Program, site: Site, key: Key) -> list[Entry]:
        """List entries whose presence shows that a switch still has the key's sequence numbers."""
        return []

    @abstractmethod
    def site_entries(self, program: Program, site: Site) -> list[Entry]:
        """Make the entries of a site's ports, routes and policies, or refuse the site."""

    def nonce_entries(self, program: Program, nonce: bytes, counter: int) -> list[Entry]:
        """Make entries that give every packet this one nonce. Tests write them after the rest."""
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
        """Make a message of that size for campaigns to send. It is the same each time."""
        return random.Random(size).randbytes(size)

    @abstractmethod
    def host_frame(self, program: Program, data: bytes, **addresses: Any) -> bytes:
        """Make a host's frame that carries `data`. `addresses` are the options of `udp_frame`."""

    def from_capture(self, program: Program, frame: bytes) -> bytes:
        """Put a captured UDP payload into a host's frame. Leave other frames as they are."""
        return frame

    @abstractmethod
    def link_frame(self, program: Program, data: bytes, key: Key, nonce: bytes | None) -> bytes:
        """Make the frame that a peer sends to have `data` decrypted."""

    def link_payload(self, program: Program, data: bytes, key: Key, nonce: bytes | None) -> bytes:
        """Make the bytes that a peer puts after the network headers to have `data` decrypted."""
        return data

    @abstractmethod
    def output(self, program: Program, frame: bytes, mode: Mode) -> bytes:
        """Take the result out of an untagged IPv4 frame that left the switch."""

    def sent_nonce(self, program: Program, frame: bytes) -> bytes | None:
        """Take the nonce out of an encrypted frame, unless `output` already includes it."""
        return None

    # The frames with which it is tried on Intel's model, at `cases.trial_site`.

    def case_sizes(self, program: Program) -> Sequence[int]:
        """Choose the sizes to try: all if they are few, and otherwise those at the edges."""
        sizes = program.payload_sizes
        if len(sizes) <= 16:
            return sizes
        edges = {sizes[0], 16, 18, *range(64, sizes[-1], 64), sizes[-1]}  # 18 B fill a 60 B frame.
        return [size for size in sizes if any(abs(size - edge) <= sizes.step for edge in edges)]

    @abstractmethod
    def good_cases(self, program: Program, sizes: Sequence[int]) -> list[Case]:
        """Make one packet of each size. The switch must not drop any of them."""

    def odd_cases(self, program: Program) -> list[Case]:
        """Make packets with other headers, clear packets, and packets that each have one fault."""
        return []

    def tampered_cases(self, program: Program, frame: bytes) -> list[Case]:
        """Make copies of a frame that left by the link, each changed in one way."""
        return []

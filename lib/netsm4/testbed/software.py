"""Load a software switch with one of our programs, and serve it over gRPC on demand."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

from netsm4.bfrt.entries import Entry, Fresh
from netsm4.emulator.outcome import Outcome, Pass
from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key, Site, default_site
from netsm4.programs.common.wire import Mode

if TYPE_CHECKING:
    from netsm4.bfrt.client import Client

_MOST_KEPT_ENTRIES = 200_000  # A switch with more takes too much memory to be kept.


class _Prepared(NamedTuple):
    """A switch with a program's fixed entries, and never a key. Others start as its copies."""

    made_from: tuple[object, ...]
    switch: Switch
    fresh: list[Entry]  # the fixed entries whose random values each copy must draw for itself


_prepared: deque[_Prepared] = deque(maxlen=8)


def _with_fixed_entries(
    program: Program, site: Site, source: str | None, filename: str | None
) -> Switch:
    """Start a switch with the lookup tables loaded, which takes long only the first time."""
    text = program.p4() if source is None else source
    made_from = program, site, text, filename
    found = next((each for each in list(_prepared) if each.made_from == made_from), None)
    if found:
        switch = found.switch.copy()
        switch.put(found.fresh)
        return switch
    switch = Switch(text, program.name, filename)
    for port in site.loop_ports:
        switch.set_loopback(port, True)
    entries = program.fixed_entries(site)
    switch.put(entries)
    # An edited text may include files, which can change while it does not.
    if source is None and sum(entry.count for entry in entries) <= _MOST_KEPT_ENTRIES:
        fresh = [entry for entry in entries if Fresh in map(type, entry.data.values())]
        _prepared.append(_Prepared(made_from, switch.copy(), fresh))
    return switch


class SoftwareSwitch:
    """One switch, ready for frames. Use it in a `with` block.

    `source` is P4 text to run in place of the program's own, such as an edited copy.
    """

    def __init__(
        self,
        program: Program,
        keys: Iterable[Key],
        site: Site | None = None,
        source: str | None = None,
        filename: str | None = None,
    ) -> None:
        site = site or default_site(program.target)
        entries = program.framing.keyed_entries(program, site, keys)
        self.program, self.site = program, site
        self.switch = _with_fixed_entries(program, site, source, filename)
        self.switch.put(entries)
        self._stack = ExitStack()

    @cached_property
    def client(self) -> "Client":
        """Connect over gRPC, as to a Tofino. The server starts when this is first used."""
        return self._stack.enter_context(served(self.switch))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._stack.close()

    def send(self, port: int, frames: Sequence[bytes], trace: bool = False) -> Outcome:
        """Put frames into a port, and run until each has left or been dropped."""
        return self.switch.send(port, frames, trace=trace)

    def drops(self) -> dict[str, int]:
        """Read the program's drop counters, by reason."""
        from netsm4.control.controller import drop_counts

        return drop_counts(self.client)


@contextmanager
def served(switch: Switch) -> Iterator["Client"]:
    """Serve a switch on a free loopback port, and connect to it."""
    from netsm4.emulator.server import serve  # Importing gRPC would slow down `netsm4 run`.
    from netsm4.emulator.server.local import LocalClient

    with serve(switch) as address, LocalClient(address, switch) as client:
        yield client


@dataclass(frozen=True)
class Result:
    """One message's output, and what it cost."""

    output: bytes
    passes: int  # times through ingress, resubmits apart
    resubmits: int
    loop_frame_bytes: int  # the largest, before FCS
    nonce: bytes | None  # as it went on the link, if the program has one
    trace: list[Pass] = field(repr=False)
    loop_bytes: int = 0  # over all loops, the frame and 24 B of FCS, preamble and gap


def run_message(
    program: Program,
    secret: bytes,
    data: bytes,
    decrypt: bool = False,
    nonce: bytes | None = None,
    counter: int = 0,
    trace: bool = False,
    source: str | None = None,
    filename: str | None = None,
) -> Result:
    """Put `data` through a new switch, in one frame of the program's framing."""
    program.check_key(secret)
    check_direction(program, decrypt)
    mode = Mode.DECRYPT if decrypt else Mode.ENCRYPT
    program.check_message(len(data), nonce, mode)
    fixed = [] if nonce is None else program.nonce_entries(nonce, counter)
    if nonce is None and counter:
        raise Netsm4Error("a counter can be given only together with a nonce")
    key = Key(secret)
    frame = program.link_frame(data, key, nonce) if decrypt else program.host_frame(data)
    with SoftwareSwitch(program, [key], source=source, filename=filename) as running:
        running.switch.put(fixed)
        outcome = running.send(running.site.port_for(mode), [frame], trace)
        if not outcome.departures:
            why = ", ".join(running.drops() or outcome.causes)
            raise Netsm4Error(f"{filename or program.name} dropped the message: {why}")
    (out,) = outcome.departures
    if nonce is None and not decrypt:
        nonce = program.framing.sent_nonce(program, out.frame)
    output = program.output(out.frame, mode)
    return Result(
        output,
        out.passes,
        out.resubmits,
        out.loop_frame_bytes,
        nonce,
        outcome.trace,
        out.loop_bytes,
    )


def check_direction(program: Program, decrypt: bool) -> None:
    if decrypt and not program.decrypts:
        raise Netsm4Error(f"{program.name} does not decrypt; it works in only one direction")

"""Run a testbed: a client for every switch's tables, and a wire for its frames."""

import time
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Self

from netsm4.bfrt.client import Client
from netsm4.bfrt.entries import Entry
from netsm4.bfrt.session import WrongProgram
from netsm4.control import controller
from netsm4.control.cipher import cipher_client
from netsm4.control.driver import check_chip
from netsm4.control.port_counts import RECEIVED, SENT, clear_port_counts, port_losses, port_totals
from netsm4.control.ports import bring_up
from netsm4.control.queues import prefer_later_passes
from netsm4.control.traffic import tunnel_traffic
from netsm4.emulator.switch import Switch
from netsm4.programs.common.program import Program
from netsm4.programs.common.wire import Mode
from netsm4.programs.timed import timed
from netsm4.testbed import renewal
from netsm4.testbed.description import SwitchSpec, Testbed
from netsm4.testbed.draining import wait_for_departures
from netsm4.testbed.keyring import Keyring, switch_keys
from netsm4.testbed.software import served
from netsm4.testbed.wires import Network, NetworkWire, Wire


@dataclass(frozen=True)
class SwitchLoaded(controller.Loaded):
    ports_set: int


def connect(spec: SwitchSpec, program: Program, bind: bool = True, any_name: bool = True) -> Client:
    """Connect to the program or its `-timed` build or, with `any_name`, to whatever is running."""
    assert spec.address is not None
    try:
        return Client(spec.address, program.name, device=spec.device, bind=bind)
    except WrongProgram:
        for name in (timed(program).name, None) if any_name else (timed(program).name,):
            with suppress(WrongProgram):
                return Client(spec.address, name, device=spec.device, bind=bind)
        raise


def wanted_entries(testbed: Testbed, keys: Keyring, name: str, cipher: Client) -> list[Entry]:
    """Give all that one switch's cipher must hold, checked against the tables that it has."""
    program = testbed.program_for(name)
    entries = program.entries(testbed.site(name), switch_keys(testbed, keys, name))
    entries += renewal.marker_entries(testbed, name)
    return controller.checked_entries(cipher, program, entries)


class Lab:
    """Connects to a testbed's switches, or to those in `names`. Use it in a `with` block.

    A switch with no address is started here, as a part of `network`. With `bind=False` the lab
    takes no lock, and so can read switches that another controller holds.

    `clients` reach every table of a switch. `ciphers` reach only the cipher's tables, and are what
    the lab itself writes through.
    """

    def __init__(
        self, testbed: Testbed, names: Iterable[str] | None = None, *, bind: bool = True
    ) -> None:
        self.testbed = testbed
        self.clients: dict[str, Client] = {}
        self.ciphers: dict[str, Client] = {}
        self._wires: dict[str, Wire] = {}
        started = {}
        with ExitStack() as stack:
            for spec in map(testbed.only, testbed.switches if names is None else names):
                program = testbed.program_for(spec.name)
                if spec.address is None:
                    started[spec.name] = Switch(program.p4(), program.name)
                    client = cipher = stack.enter_context(served(started[spec.name]))
                else:
                    # A campaign's rows name the program, so it measures nothing of another name.
                    any_name = not testbed.measuring
                    client = stack.enter_context(connect(spec, program, bind, any_name))
                    check_chip(client, program.target)
                    cipher = cipher_client(client, program)
                self.clients[spec.name], self.ciphers[spec.name] = client, cipher
            self._stack = stack.pop_all()
        self.network = Network(started, testbed.cables)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._stack.close()

    def wire(self, name: str | None = None) -> Wire:
        """Give one switch's ports. Ask before you send: an interface hears nothing until then."""
        spec = self.testbed.only(name)
        if spec.name in self.network.switches:
            return NetworkWire(self.network, spec.name)
        if spec.name not in self._wires:
            from netsm4.testbed.interfaces import InterfaceWire

            interfaces = {port.port: port.interface for port in spec.ports if port.interface}
            self._wires[spec.name] = self._stack.enter_context(InterfaceWire(interfaces))
        return self._wires[spec.name]

    def load(
        self, keys: Keyring, names: Iterable[str] | None = None, *, renew: bool = True
    ) -> dict[str, SwitchLoaded]:
        """Check every switch, or those in `names`, and only then set up their ports and tables.

        A switch in another process or machine is read back. If the program numbers its packets,
        a key of the key file that a switch has forgotten is replaced there, unless `renew` is off.
        """
        testbed = self.testbed
        ciphers = self.ciphers if names is None else {name: self.ciphers[name] for name in names}
        if renew and testbed.program.framing.numbers_packets:
            keys = renewal.renew(testbed, keys, ciphers)
        wanted = {name: wanted_entries(testbed, keys, name, one) for name, one in ciphers.items()}
        return {name: self._load(name, entries) for name, entries in wanted.items()}

    def _load(self, name: str, entries: list[Entry]) -> SwitchLoaded:
        spec, client, cipher = self.testbed.switches[name], self.clients[name], self.ciphers[name]
        listed = [port.port for port in spec.ports]
        # A port must loop before half-encrypted packets are sent to it, and must have lost the
        # loop role before it faces outside.
        count = bring_up(client, spec.front_ports("loop"), listed)
        prefer_later_passes(client, self.testbed.program_for(name), spec.numbers("loop"))
        tables = controller.write(cipher, entries, name not in self.network.switches)
        if outer := bring_up(client, spec.front_ports("host", "link"), listed):
            # A new port counts from zero. All that `drain` compares with it must do so too.
            clear_port_counts(client, spec.numbers("host", "link"))
            controller.clear_drop_counts(cipher)
        return SwitchLoaded(**vars(tables), ports_set=count + outer)

    def drain(self, seconds: float) -> int:
        """Let every packet that is now in a switch, or on a link of that delay, arrive.

        The result is the number of packets that the switches' counters never showed leaving.
        """
        self.network.settle()
        others = [name for name in self.clients if name not in self.network.switches]
        if not others:
            return 0
        missing = {name: self._flush(name) for name in others}  # as senders
        time.sleep(seconds)
        return sum(count or self._flush(name) for name, count in missing.items())  # as receivers

    def _flush(self, name: str) -> int:
        spec, client, cipher = self.testbed.switches[name], self.clients[name], self.ciphers[name]
        if any(port.returns_to is not None for port in spec.ports):
            return 0  # Its packets come and go through the user's pipe, which we do not count.
        ports = spec.numbers("host", "link")
        return wait_for_departures(
            lambda: port_totals(client, ports)[RECEIVED],
            lambda: port_totals(client, ports)[SENT] + sum(controller.drop_counts(cipher).values()),
        )

    def drops(self) -> dict[str, dict[str, int]]:
        """Count the packets that each switch's program has dropped or its ports have lost."""
        return {
            name: controller.drop_counts(self.ciphers[name])
            | port_losses(client, self.testbed.switches[name].numbers("host", "link"))
            for name, client in self.clients.items()
        }

    def traffic(self) -> dict[int, dict[str, int]]:
        """Count, by key id, the packets and bytes that one end has sent and the other delivered.

        The result is empty for a program that does not count them.
        """
        ways = self.testbed.directions if self.testbed.program.framing.numbers_packets else {}
        counts: dict[int, dict[str, int]] = {key_id: {} for key_id in ways}
        for name, cipher in self.ciphers.items():
            sent = [n for n, way in ways.items() if way.sender.switch == name]
            received = [n for n, way in ways.items() if way.receiver.switch == name]
            for fate, mode, ids in (
                ("sent", Mode.ENCRYPT, sent),
                ("delivered", Mode.DECRYPT, received),
            ):
                for n, seen in tunnel_traffic(cipher, ids, mode).items():
                    counts[n] |= {f"{fate}_packets": seen.packets, f"{fate}_bytes": seen.bytes}
        return counts

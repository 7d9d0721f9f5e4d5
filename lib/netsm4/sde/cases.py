"""Choose the frames with which a program is tried, and run them in the software switch."""

from collections.abc import Sequence

from netsm4.bfrt.client import Client
from netsm4.control import controller
from netsm4.emulator.switch import Switch
from netsm4.errors import Netsm4Error
from netsm4.packets.frames import SHORTEST_FRAME, udp_frame
from netsm4.programs.common.cases import Case, trial_site
from netsm4.programs.common.program import Program
from netsm4.programs.common.wire import Role
from netsm4.programs.router import LOCAL, REMOTE, BesideRouter, Wiring, cipher_alone
from netsm4.programs.trial import (
    fixed_nonce_entries,
    neighbour_entries,
    site_of_trial,
    trial_entries,
    trial_key,
)
from netsm4.sde.exchange import Left, Sent, Window, through_software


def trial_switch(program: Program) -> Switch:
    """Start a software switch that holds the program's `trial_entries`."""
    switch = Switch(program.p4(), program.name)
    switch.put(trial_entries(program))
    return switch


def load_trial(client: Client, program: Program) -> None:
    """Write the `trial_entries` through the controller, which must leave a neighbour's alone."""
    client.put(neighbour_entries(program))
    controller.load(client, cipher_alone(program), site_of_trial(program), [trial_key(program)])
    client.put(fixed_nonce_entries(program))


def run_cases(program: Program, switch: Switch, sizes: Sequence[int]) -> list[Window]:
    """Send each size and the odd cases, then what they put on the link, then tampered copies."""
    if isinstance(program, BesideRouter):
        return _run_router_cases(program, switch, sizes)
    framing, windows = program.framing, []
    link_ports = trial_site(program.target).link_ports

    def run(cases: list[Case]) -> list[tuple[Sent, Sequence[Left]]]:
        sent = [Sent(case.name, case.port(program.target), case.frame) for case in cases]
        step = framing.cases_at_once
        new = [through_software(switch, sent[n : n + step]) for n in range(0, len(sent), step)]
        windows.extend(new)
        return [pair for window in new for pair in zip(window.sent, window.left, strict=True)]

    def sent_back(outward: list[tuple[Sent, Sequence[Left]]]) -> list[Case]:
        return [
            Case(f"{sent.name}, back from the link", Role.LINK, frame.ljust(SHORTEST_FRAME, b"\0"))
            for sent, left in outward
            for port, frame in left
            if port in link_ports
        ]

    good, odd = run(framing.good_cases(program, sizes)), run(framing.odd_cases(program))
    back = run(sent_back(good))
    _check_left(program, good + (back if program.decrypts else []))
    run(sent_back(odd))
    _, ((_, frame), *_) = good[min(1, len(good) - 1)]
    run(framing.tampered_cases(program, frame))
    return windows


def _run_router_cases(program: Program, switch: Switch, sizes: Sequence[int]) -> list[Window]:
    """Send each size through the example router both ways, and packets that need no cipher."""
    ports, peer = Wiring.on_model(program.target), trial_switch(cipher_alone(program))
    host, far, elsewhere = str(LOCAL[1]), str(REMOTE[1]), "192.0.2.1"
    good = []
    for size in sizes:
        reply = program.sample_frame(size, source=far, destination=host)
        (encrypted,) = peer.send(program.target.first_port, [reply]).departures
        good += [
            Sent(
                f"{size} B", ports.hosts, program.sample_frame(size, source=host, destination=far)
            ),
            Sent(f"{size} B from the peer", ports.link, encrypted.frame),
        ]

    def plain(name: str, port: int, source: str, destination: str) -> Sent:
        return Sent(name, port, udp_frame(bytes(128), source=source, destination=destination))

    good += [
        plain("between two hosts", ports.hosts, host, str(LOCAL[2])),
        plain("unprotected", ports.hosts, host, elsewhere),
        plain("unprotected, from the link", ports.link, elsewhere, host),
    ]
    windows = [through_software(switch, [sent]) for sent in good]
    _check_left(program, [(window.sent[0], window.left[0]) for window in windows])
    refused = plain("plaintext from the link", ports.link, far, host)
    return [*windows, through_software(switch, [refused])]


def _check_left(program: Program, outcomes: Sequence[tuple[Sent, Sequence[Left]]]) -> None:
    """Refuse a run that lost a good packet: two switches that drop everything would agree."""
    for sent, left in outcomes:
        if not left:
            raise Netsm4Error(f"{program.name} drops a good packet in software: {sent.name}")

"""The example of a library: a small router, with the cipher in its other pipe."""

from dataclasses import dataclass, replace
from ipaddress import IPv4Network
from typing import Self

from netsm4.bfrt.entries import Entry, Lpm
from netsm4.programs import library
from netsm4.programs.common.program import Program
from netsm4.programs.common.render import render
from netsm4.programs.common.site import Policy, Route, Site
from netsm4.targets import PORTS_PER_PIPE, Target

NAME = "router"
LOCAL, REMOTE = IPv4Network("10.0.1.0/24"), IPv4Network("10.0.2.0/24")
_ELSEWHERE = IPv4Network("0.0.0.0/0")
_INCLUDE = f'#include "{library.FILE}"'
_HOST_MAC, _PEER_MAC = 0x020000000101, 0x020000000201
_CONNECTOR = 8  # ports this far apart share no lane, on either chip


@dataclass(frozen=True)
class Wiring:
    """The example's ports. The first two are in the router's pipe, and the rest in the cipher's."""

    hosts: int
    from_cipher: int
    to_cipher: int
    link: int
    loop: int

    @classmethod
    def of(cls, target: Target) -> Self:
        """Choose ports in the first pipe of each pipeline."""
        start = PORTS_PER_PIPE * target.pipes_of(1, 2)[0]
        link, loop = start + target.first_port, start + target.internal_port
        return cls(target.first_port, target.internal_port, link + _CONNECTOR, link, loop)

    @classmethod
    def on_model(cls, target: Target) -> Self:
        """Loop through the cipher's second pipe instead: our driver can loop no front port."""
        start = PORTS_PER_PIPE * target.pipes_of(1, 2)[1]
        return replace(cls.of(target), to_cipher=start + target.internal_port)

    def site(self) -> Site:
        """Describe the cipher's side: it protects all traffic between LOCAL and REMOTE."""
        return Site(
            host_ports=(self.to_cipher,),
            link_ports=(self.link,),
            loop_ports=(self.loop,),
            routes=(Route(LOCAL, self.to_cipher), Route(_ELSEWHERE, self.link)),
            policies=(Policy((LOCAL,), (REMOTE,), send_id=1, receive_id=1),),
            returns=((self.to_cipher, self.from_cipher),),
        )

    def routes(self) -> list[Entry]:
        """Make the router's own entries: LOCAL lies at the hosts, and all else behind the link."""
        return [
            Entry(
                "pipe.Ingress.routes",
                {"hdr.ipv4.dst_addr": Lpm(int(prefix.network_address), prefix.prefixlen)},
                "Ingress.forward",
                {"port": port, "next_hop": mac},
            )
            for prefix, port, mac in (
                (LOCAL, self.hosts, _HOST_MAC),
                (_ELSEWHERE, self.to_cipher, _PEER_MAC),
            )
        ]


def _example(name: str, program: Program) -> str:
    shown = {"ports": Wiring.of(program.target), "local": LOCAL, "remote": REMOTE}
    context = {"program": program, "target": program.target, "include": _INCLUDE}
    return render(f"examples/{name}.j2", **shown, **context)


def library_files(program: Program) -> dict[str, str]:
    """Render the library, the router that includes it, and the router's testbed file."""
    library.check_library(program)
    examples = {name: _example(name, program) for name in (f"{NAME}.p4", f"{NAME}.toml")}
    return {library.FILE: library.library_p4(program.p4()), **examples}


@dataclass(frozen=True, kw_only=True)
class BesideRouter(Program):
    """The example as one text, which can be compiled and recorded like any other build."""

    def p4(self) -> str:
        return _example(f"{NAME}.p4", self).replace(_INCLUDE, library.library_p4(super().p4()))


def beside_router(program: Program) -> Program:
    """Put the program into the example router's other pipe."""
    library.check_library(program)
    return BesideRouter(**vars(program))


def cipher_alone(program: Program) -> Program:
    """Take away the router or the user's control, which leaves the tables that are the cipher's."""
    return replace(Program(**vars(program)), own="")

"""Before timing a switch, check its ciphertext against the software switch's."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from netsm4.bfrt.fixed import GENERATOR_HEADER_BYTES
from netsm4.campaigns.generators import PATIENCE, wait_until
from netsm4.campaigns.under_test import SwitchUnderTest
from netsm4.errors import Netsm4Error
from netsm4.packets.frames import SHORTEST_FRAME
from netsm4.programs.common.site import EVERYWHERE, Key, Policy, default_site
from netsm4.programs.common.wire import Mode
from netsm4.testbed.software import SoftwareSwitch

_SOURCE_MAC = slice(6, 12)


def check_ciphertext(switch: SwitchUnderTest, key: Key, sizes: Sequence[int]) -> None:
    """Check the switch's output under `key`, which is that of its first protected path.

    The software switch must decrypt what leaves to the frame that was sent, which holds whatever
    nonce was drawn. If the program cannot decrypt, the two switches must make the same frame.
    """
    program = switch.program
    policy = Policy(EVERYWHERE, EVERYWHERE, key.switch_id, key.switch_id)
    key = replace(key, modes=tuple(Mode) if program.decrypts else (Mode.ENCRYPT,))
    # An as-published header may keep the nonce, so there only the payload is compared.
    compared = partial(program.output, mode=Mode.DECRYPT) if switch.bare else _on_the_wire
    site = replace(default_site(program.target), policies=(policy,))
    port = site.port_for(Mode.DECRYPT if program.decrypts else Mode.ENCRYPT)
    with SoftwareSwitch(program, [key], site) as twin:
        for size in sizes:
            sent = switch.frames(size)[0]
            left = _through(switch, sent)
            given, wanted = (left, sent) if program.decrypts else (sent, left)
            made = [compared(out.frame) for out in twin.send(port, [given]).departures]
            if made != [compared(wanted)]:
                raise Netsm4Error(
                    f"switch {switch.spec.name} and the software switch disagree on {size} bytes "
                    f"under {program.name}; compile it again with `netsm4 compile`, and restart "
                    "the switch"
                )


def _through(switch: SwitchUnderTest, frame: bytes) -> bytes:
    """Send one frame, and capture what it becomes."""
    spec, out = switch.spec, switch.paths[0].port
    wire = switch.lab.wire(spec.name)
    ours: list[bytes] = []

    def captured() -> bool:
        heard = wire.collect(timeout=0.05).get(out.port, [])
        ours.extend(one for one in heard if one[_SOURCE_MAC] == frame[_SOURCE_MAC])
        return bool(ours)

    captured()
    ours.clear()
    # Where the way out is drawn at random, enough copies that one takes this port.
    drawn = switch.bare and not switch.bare.routes and len(switch.paths) > 1
    switch.burst(switch.sender(whole_frames=True), [frame], 16 * len(switch.paths) if drawn else 1)
    if not wait_until(captured, PATIENCE if spec.kind == "model" else 3):
        raise Netsm4Error(
            f"switch {spec.name} encrypted a packet, but none came out of port {out.port}; check "
            f"its cable to {out.interface}, and its speed and FEC"
        )
    return ours[0]


def _on_the_wire(frame: bytes) -> bytes:
    """Pad a frame as a wire does, and cut the destination MAC, which the generator overwrites."""
    return frame.ljust(SHORTEST_FRAME, b"\0")[GENERATOR_HEADER_BYTES:]

"""Send and change packets in a notebook, with a plain sentence when a changed value cannot work."""

from collections.abc import Sequence

from netsm4.emulator.outcome import Departure
from netsm4.errors import Netsm4Error
from netsm4.testbed.software import SoftwareSwitch


def send_all(switch: SoftwareSwitch, port: int, frames: Sequence[bytes]) -> list[Departure]:
    """Send frames, and give their departures in the same order. A drop raises an error."""
    outcome = switch.send(port, frames)
    if outcome.dropped:
        reasons = ", ".join(switch.drops() or outcome.causes)
        raise Netsm4Error(
            f"{switch.program.name} dropped {len(outcome.dropped)} of {len(frames)} packets: "
            f"{reasons}"
        )
    return sorted(outcome.departures)


def xor(one: bytes, other: bytes) -> bytes:
    if len(one) != len(other):
        raise Netsm4Error(f"xor takes two equal lengths, not {len(one)} and {len(other)} bytes")
    return (int.from_bytes(one) ^ int.from_bytes(other)).to_bytes(len(one))

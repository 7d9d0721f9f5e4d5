"""What a reader of one tool's log is given, and what it hands back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from netsm4.errors import Netsm4Error

# Ethernet, IPv4 and UDP headers, and the FCS that both generators count in a frame.
_AROUND_PAYLOAD = 14 + 20 + 8 + 4
_SHORTEST_FRAME = 64
_PREAMBLE_AND_GAP = 20


@dataclass(frozen=True)
class Log:
    """A log's lines without colour codes, and the values that the user added."""

    path: Path
    lines: list[str]
    settings: dict[str, Any]

    def error(self, line: int, message: str) -> Netsm4Error:
        return Netsm4Error(f"{self.path}:{line}: {message}")


@dataclass(frozen=True)
class Found:
    """A log's results. `notes` say what was converted, assumed or left out."""

    rows: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def add_step(
    found: Found,
    log: Log,
    offered_pps: float | None,
    received_pps: float | None,
    sent_bytes: float | None,
    received_bytes: float | None,
) -> None:
    """Add one step of a generator's sweep. Sizes are of frames with their FCS."""
    payload = log.settings.get("payload_bytes")
    frame = sent_bytes or received_bytes
    if payload is None and frame and round(frame) > _SHORTEST_FRAME:
        payload = round(frame) - _AROUND_PAYLOAD
        found.notes.append(
            f"payload_bytes is the frame less {_AROUND_PAYLOAD} B of Ethernet, IPv4, UDP and FCS; "
            "for other headers, give --set payload_bytes=N"
        )
    elif payload is None and frame:
        found.notes.append(f"a frame of {_SHORTEST_FRAME} B may be padded, so it gives no payload")
    row = {"payload_bytes": payload, "trial": 1}
    row |= {"offered_pps": offered_pps, "received_pps": received_pps}
    if received_pps is not None and payload:
        row["payload_gbps"] = received_pps * payload * 8 / 1e9
    if received_pps is not None and (arrived := received_bytes or sent_bytes):
        row["wire_gbps"] = received_pps * (arrived + _PREAMBLE_AND_GAP) * 8 / 1e9
    found.rows.append(row)

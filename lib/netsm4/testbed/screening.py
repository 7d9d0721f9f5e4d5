"""Pick out the captured packets whose fault lies in the capture, before a switch misnames it."""

from collections import Counter
from dataclasses import dataclass, field

from netsm4.packets.ip import UDP, ip_bytes, stated_length, transport
from netsm4.programs.common.program import Program
from netsm4.programs.common.wire import Drop

_ESP_IN_UDP_PORT = (4500).to_bytes(2)  # RFC 3948


@dataclass
class Screen:
    """Counts the packets that it keeps out of a switch, and explains the first of each kind."""

    program: Program
    decrypt: bool
    counts: Counter[str] = field(default_factory=Counter)
    meanings: dict[str, str] = field(default_factory=dict)

    def admits(self, frame: bytes) -> bool:
        """Say whether this frame should go into the switch."""
        packet = ip_bytes(frame)
        if packet is None or not self.program.framing.protects_tunnel:
            return True
        stated = stated_length(packet)
        if stated > len(packet):
            whole = len(frame) - len(packet) + stated
            self._count(
                "cut_short",
                f"the capture is cut, and holds {len(frame):,} of the first such frame's "
                f"{whole:,} B; capture again with tcpdump -s 0",
            )
        elif stated == 0 and len(packet) > self.program.payload_sizes[-1]:
            # Segmentation offload leaves the length for the network card to fill in.
            self.counts[Drop.TOO_LONG.reason] += 1
        elif self.decrypt and self.program.framing.whole_packets and _is_esp_in_udp(packet):
            self._count(
                "esp_in_udp",
                "ESP in UDP (NAT traversal, port 4500) is not supported; turn the encapsulation "
                "off at the sender",
            )
        else:
            return True
        return False

    def _count(self, reason: str, meaning: str) -> None:
        self.counts[reason] += 1
        self.meanings.setdefault(reason, meaning)


def _is_esp_in_udp(packet: bytes) -> bool:
    """Tell ESP from IKE, which shares its port and has four zeros in the place of the SPI."""
    protocol, udp = transport(packet)
    return protocol == UDP and _ESP_IN_UDP_PORT in (udp[:2], udp[2:4]) and any(udp[8:12])

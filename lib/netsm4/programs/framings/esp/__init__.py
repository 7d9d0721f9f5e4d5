"""IPsec ESP with CCM, for whole IP packets; its P4 is p4src/framings/esp.p4.j2."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from netsm4.bfrt.entries import Entry, Fresh
from netsm4.errors import Netsm4Error
from netsm4.packets.frames import ipv4_frame, udp_frame
from netsm4.packets.ip import ip_frame, ip_packet
from netsm4.programs.common.cases import Case
from netsm4.programs.common.cipher import BlockCipher
from netsm4.programs.common.framing import Framing
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key, Site
from netsm4.programs.common.wire import EPOCHS, SWITCH_IDS, Drop, Mode
from netsm4.programs.framings import admission
from netsm4.programs.framings.esp import blocks, layout, order, trials, tunnels
from netsm4.programs.framings.esp.associations import Direction, counter_name, directions

SPIS = range(256, 1 << 32)  # RFC 4303 reserves those below
_ESP_BYTES = layout.OVERHEAD - 20


@dataclass(frozen=True, kw_only=True)
class Esp(Framing):
    first_spi: int = SPIS[0]  # of key 1 in epoch 1

    template = "framings/esp.p4.j2"
    takes = BlockCipher
    protects_tunnel = forward_only = keeps_order = vlan = ipv6 = True
    whole_packets = numbers_packets = shares_pipe = True
    overload_drops = (Drop.NO_SLOT.reason,)
    salt_bytes = 3
    nonce_bytes = 8
    slots = layout.SLOTS
    priority_queue = layout.LATER_PASSES_QUEUE
    cases_at_once = 1
    layout = layout

    def spi(self, key_id: int, epoch: int) -> int:
        """Return the SPI of a key's first association. A key id has four: one for each epoch."""
        return self.first_spi + 4 * (key_id - SWITCH_IDS[0]) + EPOCHS.index(epoch)

    # Entries.

    def fixed_entries(self, program: Program, site: Site) -> list[Entry]:
        passes = cast(BlockCipher, program.cipher).passes_per_group
        return [
            *program.cipher.table_entries(program),
            *blocks.size_entries(program.payload_sizes[-1]),
            *blocks.ccm_entries(),
            *order.waiting_entries(),
            *order.frame_entries(program.payload_sizes, passes, site.ordered is not False),
            _iv_entry(Fresh(32), Fresh(32)),
        ]

    def key_entries(self, program: Program, key: Key) -> list[Entry]:
        return [*super().key_entries(program, key), *self._naming_entries(key)]

    def epoch_entries(self, program: Program, switch_id: int, epoch: int) -> list[Entry]:
        return [tunnels.epoch_entry(switch_id, epoch)]

    def session_entries(self, program: Program, site: Site, key: Key) -> list[Entry]:
        """Include the associations: in another pipe or place, registers know nothing of the key."""
        ways = [directions(site, mode)[key.switch_id] for mode in key.modes]
        return [*self._naming_entries(key), *self._association_entries(ways)]

    def site_entries(self, program: Program, site: Site) -> list[Entry]:
        admission.check_site(program, site)
        ways = [way for mode in Mode for way in directions(site, mode).values()]
        network = admission.network_entries(program, site, tunnels.EspPolicy())
        return [*self._association_entries(ways), *tunnels.peer_entries(site), *network]

    def _naming_entries(self, key: Key) -> list[Entry]:
        return list(tunnels.naming_entries(key, self.spi(key.switch_id, key.epoch)))

    def _association_entries(self, ways: list[Direction]) -> list[Entry]:
        return [entry for way in ways for entry in way.entries(self.spi(way.key_id, EPOCHS[0]))]

    def nonce_entries(self, program: Program, nonce: bytes, counter: int) -> list[Entry]:
        """Give the first packet of the default site this IV. Later packets still get others."""
        if len(nonce) != self.nonce_bytes or counter:
            raise Netsm4Error(f"{program.name} takes an IV of 8 bytes as --nonce, and no --counter")
        name = counter_name(program.target.internal_port, layout.tunnel(SWITCH_IDS[0]))
        return [_iv_entry(int.from_bytes(nonce[:4]) ^ name, int.from_bytes(nonce[4:]) ^ 1)]

    def probe_entries(self, program: Program) -> list[Entry]:
        return admission.PROBE_ENTRIES

    # One message: an IP packet or, to decrypt, an ESP packet from its SPI on.

    def check_message(self, program: Program, size: int, nonce: bytes | None, mode: Mode) -> None:
        sizes, kind = program.payload_sizes, "an IP packet"
        if mode is Mode.DECRYPT:
            shortest = _ESP_BYTES + layout.padded(sizes[0])
            sizes = range(shortest, _ESP_BYTES + layout.CIPHERTEXTS[-1] + 1, 4)
            kind = "an ESP packet, from its SPI on, of a multiple of 4 and"
        if size not in sizes:
            raise Netsm4Error(
                f"{program.name} takes {kind} of {sizes[0]} to {sizes[-1]} bytes, not {size}"
            )

    def sample_message(self, program: Program, size: int, **addresses: Any) -> bytes:
        return trials.sample_packet(size, **addresses)

    def host_frame(self, program: Program, data: bytes, **addresses: Any) -> bytes:
        frame = ip_frame(data)
        if ip_packet(frame) != data:
            raise Netsm4Error(
                f"{program.name} takes a whole IPv4 or IPv6 packet, and these {len(data)} bytes "
                "do not begin with an IP header that gives their length"
            )
        return frame

    def link_frame(self, program: Program, data: bytes, key: Key, nonce: bytes | None) -> bytes:
        found, wanted = int.from_bytes(data[:4]), self.spi(key.switch_id, key.epoch)
        if found != wanted:
            raise Netsm4Error(f"the packet's SPI is {found}, not {wanted}; give --spi {found}")
        ours, theirs = map(str, tunnels.DEFAULT_OUTER)
        return ipv4_frame(udp_frame(b"", source=ours, destination=theirs), 50, data)

    def output(self, program: Program, frame: bytes, mode: Mode) -> bytes:
        packet = ip_packet(frame) or b""
        return packet if mode is Mode.DECRYPT else packet[20:]

    # On Intel's model.

    def case_sizes(self, program: Program) -> Sequence[int]:
        return trials.SIZES

    def good_cases(self, program: Program, sizes: Sequence[int]) -> list[Case]:
        return trials.good_cases(sizes)

    def odd_cases(self, program: Program) -> list[Case]:
        return trials.odd_cases(program.payload_sizes[-1])

    def tampered_cases(self, program: Program, frame: bytes) -> list[Case]:
        return trials.tampered_cases(frame)


def with_spi(program: Program, spi: int | None) -> Program:
    """Return the program with this SPI for its first key, or as it is if none is given."""
    if spi is None:
        return program
    if not isinstance(program.framing, Esp):
        raise Netsm4Error(f"{program.name} has no SPI; leave out --spi, or use sm4-esp")
    if spi not in SPIS:
        raise Netsm4Error(f"an SPI is {SPIS[0]} to {SPIS[-1]}, not {spi}")
    return replace(program, framing=replace(program.framing, first_spi=spi))


def _iv_entry(high: int | Fresh, low: int | Fresh) -> Entry:
    key, data = {"hdr.enc.mode": int(Mode.ENCRYPT)}, {"high": high, "low": low}
    return Entry("Egress.numbering.iv", key, "Egress.numbering.make_iv", data)

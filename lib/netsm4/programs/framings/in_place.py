"""A block cipher that changes a UDP payload where it lies, one group of blocks at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from netsm4.bfrt.entries import Entry, Range
from netsm4.errors import Netsm4Error
from netsm4.programs.common.cipher import BlockCipher
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Site
from netsm4.programs.common.wire import LINK_HEADER_BYTES, Mode
from netsm4.programs.framings import schedule
from netsm4.programs.framings.udp import UdpFraming


@dataclass(frozen=True, kw_only=True)
class InPlace(UdpFraming):
    template = "framings/in_place.p4.j2"
    takes = BlockCipher
    shares_pipe = True

    def check(self, program: Program) -> None:
        super().check(program)
        cipher, sizes = cast(BlockCipher, program.cipher), program.payload_sizes
        schedule.check_passes(program.name, cipher)
        group = 16 * cipher.blocks
        if cipher.blocks.bit_count() != 1:
            raise Netsm4Error(
                f"{program.name}: InPlace needs the cipher's `blocks` to be a power of two, such "
                f"as 1, 2 or 4, and not {cipher.blocks}"
            )
        if sizes.step.bit_count() != 1 or sizes.step % group or sizes.start % sizes.step:
            raise Netsm4Error(
                f"{program.name}: InPlace needs payload sizes that are whole groups of blocks, in "
                f"steps of a power of two, such as range({group}, 385, {group}), and not {sizes}"
            )

    def fixed_entries(self, program: Program, site: Site) -> list[Entry]:
        cipher, sizes = cast(BlockCipher, program.cipher), program.payload_sizes
        group = 16 * cipher.blocks
        starts = [(Range(size, size), size // group - 1) for size in sizes]
        return [
            *cipher.table_entries(program),
            *_progress_entries(sizes[-1] // group, cipher.last_round),
            *schedule.length_entries(sizes, (0, LINK_HEADER_BYTES)),
            *schedule.leave_entries(0, cipher.last_round),
            *schedule.size_entries(program, starts),
        ]


def _progress_entries(groups: int, last_round: int) -> Iterator[Entry]:
    for mode, finish in ((Mode.ENCRYPT, "encrypting"), (Mode.DECRYPT, "decrypting")):
        for data_pos in range(groups):
            key = schedule.position(data_pos, last_round, mode)
            action = "next_group" if data_pos else f"finish_{finish}"
            data = {"data_pos": data_pos - 1} if data_pos else {}
            yield Entry("Egress.progress", key, f"Egress.{action}", data)

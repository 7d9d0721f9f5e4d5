"""The schedule of passes for a block cipher; answers p4src/common/in_place.p4.j2."""

from abc import abstractmethod
from dataclasses import dataclass

from netsm4.bfrt.entries import Entry, Range
from netsm4.programs.common import schedule
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Site
from netsm4.programs.common.wire import LINK_HEADER_BYTES, Mode


@dataclass(frozen=True, kw_only=True)
class InPlaceProgram(Program):
    """Works on `blocks` blocks of 16 bytes at once, which must divide the payload's step."""

    blocks: int
    rounds: int
    rounds_per_pass: int

    @property
    def passes_per_group(self) -> int:
        return -(-self.rounds // self.rounds_per_pass)

    @property
    def last_round(self) -> int:
        """ENC's `round` during a group's last pass."""
        return (self.passes_per_group - 1) * self.rounds_per_pass

    @abstractmethod
    def table_entries(self) -> list[Entry]:
        """The cipher's lookup tables that hold no key."""

    def fixed_entries(self, site: Site) -> list[Entry]:
        group = 16 * self.blocks
        starts = [(Range(size, size), size // group - 1) for size in self.payload_sizes]
        return [
            *self.table_entries(),
            *self._progress_entries(self.payload_sizes[-1] // group),
            *schedule.length_entries(self.payload_sizes, (0, LINK_HEADER_BYTES)),
            *schedule.leave_entries(0, self.last_round),
            *schedule.size_entries(self, starts),
        ]

    def _progress_entries(self, groups: int) -> list[Entry]:
        entries = []
        for mode, finish in ((Mode.ENCRYPT, "encrypting"), (Mode.DECRYPT, "decrypting")):
            for data_pos in range(groups):
                key = schedule.position(data_pos, self.last_round, mode)
                action = "next_group" if data_pos else f"finish_{finish}"
                data = {"data_pos": data_pos - 1} if data_pos else {}
                entries.append(Entry("Egress.progress", key, f"Egress.{action}", data))
        return entries

"""What a campaign is to measure."""

from dataclasses import dataclass

from netsm4.errors import Netsm4Error
from netsm4.model.cost import IMIX
from netsm4.programs.common.program import Program

CAMPAIGNS = ("all", "loops", "throughput", "latency", "rdma")
FULL_ROCE_PAYLOAD = 272  # a SEND at a path MTU of 256 B, with its header and ICRC

_PAPERS_SIZES = (8, 16, 24, 32, *range(64, 385, 64))
ROCE_PAYLOADS = (64, 128, 192, 256, FULL_ROCE_PAYLOAD)
_IP_AND_UDP_BYTES = 28
_WHOLE_PACKET_SIZES = (*IMIX, 1024, *(size + _IP_AND_UDP_BYTES for size in ROCE_PAYLOADS))
_LONGEST_STEP = 3.0  # seconds: the probe's clock wraps after 2^32 ns


@dataclass(frozen=True)
class Plan:
    """What a campaign is to measure.

    With no `programs`, it measures the testbed's program or, without a testbed, every program. The
    fields from `trials` to `start` apply only to hardware. docs/hardware.md explains them.
    """

    campaign: str = "all"
    programs: tuple[str, ...] = ()
    payloads: tuple[int, ...] = ()
    trials: int = 3
    seconds: float = 1.0  # at each offered rate
    samples: int = 20  # of latency, in each trial
    check: bool = True
    switch: str | None = None
    generator: str | None = None  # the command of an external generator
    start: str | None = None  # the command that starts the switch with another program
    target: str | None = None  # None: the testbed's chip; or Tofino 1 for `programs`, else all

    def __post_init__(self) -> None:
        if self.campaign not in CAMPAIGNS:
            raise Netsm4Error(
                f"there is no campaign {self.campaign!r}; choose from {', '.join(CAMPAIGNS)}"
            )
        for name, most in (("trials", 1000), ("samples", 100_000)):
            if not 1 <= getattr(self, name) <= most:
                raise Netsm4Error(f"--{name} is {getattr(self, name)}; give 1 to {most}")
        if not 0.01 <= self.seconds <= _LONGEST_STEP:
            raise Netsm4Error(f"--seconds is {self.seconds:g}; give 0.01 to {_LONGEST_STEP:g}")

    def wants(self, campaign: str) -> bool:
        return self.campaign in ("all", campaign)

    def sizes(self, program: Program) -> list[int]:
        """List the payloads asked for, or else the papers', that this program takes.

        One that takes a whole packet of any length is run at a few more, not at each of them.
        """
        asked = self.payloads or _PAPERS_SIZES
        if not self.payloads and program.payload_sizes.step == 1:
            asked += (FULL_ROCE_PAYLOAD,)
        if not self.payloads and max(IMIX) in program.payload_sizes:
            asked += _WHOLE_PACKET_SIZES
        return sorted({size for size in asked if size > 0 and size in program.payload_sizes})

"""The model's parameters, each with its meaning, its source and the points it was solved from."""

from dataclasses import dataclass

from netsm4.targets import TOFINO1, TOFINO2


@dataclass(frozen=True)
class Parameter:
    """One parameter of the model.

    `solved_from` has the ids of the published results from which its value was solved. The model
    cannot confirm those results.
    """

    name: str
    value: float
    unit: str
    meaning: str
    origin: str
    solved_from: tuple[str, ...] = ()


FRONT_GBPS = Parameter(
    "front_gbps", 100, "Gbps", "line rate of a front port, looped or not", "100G Ethernet"
)
OVERHEAD_BYTES = Parameter(
    "overhead_bytes", 24, "B", "FCS, preamble and gap around each frame", "Ethernet: 4 + 8 + 12"
)
SHORTEST_FRAME_BYTES = Parameter(
    "shortest_frame_bytes", 60, "B", "a shorter frame is padded to this, before FCS", "Ethernet"
)
INTERNAL_GBPS = Parameter(
    "internal_gbps",
    117.4,
    "Gbps",
    "rate of internal port 68 or 196, with a front port's overhead counted",
    "solved from P4-AES's result for AES-128",
    solved_from=("aes.128.gbps", "aes.128.mpps", "aes.128.gbytes", "sipid.aes_rate"),
)
INTERNAL_FRAME_BYTES = range(62, 94)  # the frames of the published results on those ports
PIPE_PPS = Parameter(
    "pipe_pps",
    1.22e9,
    "passes/s",
    "passes that one pipe takes",
    "unconfirmed: one packet per tick of Tofino 1's 1.22 GHz clock",
)
PASS_NS = Parameter(
    "pass_ns",
    626.7,
    "ns",
    "one pass through parsers, stages and an empty queue",
    "solved from P4EAD's median latency at its lightest load",
    solved_from=("ascon.latency.450",),
)
RESUBMIT_PASSES = Parameter(
    "resubmit_passes",
    0.5,
    "passes",
    "the time that a resubmit takes",
    "unconfirmed: it repeats one of the two gresses",
)
TOFINO2_INTERNAL_GBPS = Parameter(
    "tofino2_internal_gbps",
    100,
    "Gbps",
    "rate of an internal port of Tofino 2",
    "unconfirmed: the speed at which bf_switchd adds it",
)
TOFINO2_PIPE_PPS = Parameter(
    "tofino2_pipe_pps",
    1.5e9,
    "passes/s",
    "passes that one pipe of Tofino 2 takes",
    "unconfirmed: one packet per tick of the driver's default 1.5 GHz clock",
)
TOFINO2_PASS_NS = Parameter(
    "tofino2_pass_ns",
    round(
        PASS_NS.value * TOFINO2.stages / TOFINO1.stages * PIPE_PPS.value / TOFINO2_PIPE_PPS.value, 1
    ),
    "ns",
    "one pass through Tofino 2",
    "unconfirmed: Tofino 1's, scaled by the stages and the clock",
)


@dataclass(frozen=True)
class ChipParameters:
    """The parameters that depend on the chip, and whether any published point tests them."""

    internal_gbps: Parameter
    pipe_pps: Parameter
    pass_ns: Parameter
    validated: bool


CHIPS = {
    TOFINO1.name: ChipParameters(INTERNAL_GBPS, PIPE_PPS, PASS_NS, validated=True),
    TOFINO2.name: ChipParameters(
        TOFINO2_INTERNAL_GBPS, TOFINO2_PIPE_PPS, TOFINO2_PASS_NS, validated=False
    ),
}

PARAMETERS = (
    FRONT_GBPS,
    OVERHEAD_BYTES,
    SHORTEST_FRAME_BYTES,
    INTERNAL_GBPS,
    PIPE_PPS,
    PASS_NS,
    RESUBMIT_PASSES,
    TOFINO2_INTERNAL_GBPS,
    TOFINO2_PIPE_PPS,
    TOFINO2_PASS_NS,
)

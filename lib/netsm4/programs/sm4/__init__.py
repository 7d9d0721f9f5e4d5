"""The SM4 programs; answers p4src/sm4/."""

from itertools import product, starmap

from netsm4.programs.common.program import Program
from netsm4.programs.sm4.ctr import CtrSm4
from netsm4.programs.sm4.fast import FastSm4
from netsm4.programs.sm4.paper import BLOCKS, ROUNDS, configuration
from netsm4.programs.sm4.wide import WideSm4

PROGRAMS: tuple[Program, ...] = (
    configuration(4, 2),
    configuration(2, 2),
    configuration(1, 2),
    configuration(4, 1),
    FastSm4(),
    WideSm4(),
    CtrSm4(),
)

# Known by name, but left out of whatever runs every program: they show the design explorer where
# the paper's design meets the chip's limits.
EXPERIMENTS: tuple[Program, ...] = tuple(
    design for design in starmap(configuration, product(BLOCKS, ROUNDS)) if design not in PROGRAMS
)

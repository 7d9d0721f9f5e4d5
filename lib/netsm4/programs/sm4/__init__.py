"""The SM4 programs; answers p4src/sm4/."""

from netsm4.programs.common.program import Program
from netsm4.programs.sm4.ctr import CtrSm4
from netsm4.programs.sm4.fast import FastSm4
from netsm4.programs.sm4.paper import configuration

PROGRAMS: tuple[Program, ...] = (
    configuration(4, 2),
    configuration(2, 2),
    configuration(1, 2),
    configuration(4, 1),
    FastSm4(),
    CtrSm4(),
)

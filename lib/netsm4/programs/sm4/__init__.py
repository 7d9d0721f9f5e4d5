"""The SM4 programs; answers p4src/sm4/."""

from netsm4.programs.common.program import Program

PROGRAMS: tuple[Program, ...] = ()

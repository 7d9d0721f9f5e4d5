"""The `-paper` builds, which hold each paper's design and nothing else, and decide its claims."""

from dataclasses import replace

from netsm4.programs import aes, chacha, sipid, sm4
from netsm4.programs.common.program import Program
from netsm4.programs.framings.bare.aes import BareAes
from netsm4.programs.framings.bare.base import Bare
from netsm4.programs.framings.bare.chacha import BareChaCha
from netsm4.programs.framings.bare.sipid import BareSipId
from netsm4.programs.framings.bare.sm4 import BareSm4
from netsm4.targets import TOFINO1

SUFFIX = "-paper"
SM4_KEYS = 1024

_HARDENED = {
    program.name: program for family in (sm4, aes, chacha, sipid) for program in family.PROGRAMS
}


def _builds(names: str, framing: Bare, payload_sizes: range, keys: int = 1) -> list[Program]:
    """Put the ciphers of these hardened programs into a paper's own framing."""
    return [
        replace(
            hardened,
            name=hardened.name + SUFFIX,
            label=f"{hardened.label} as published",
            framing=framing,
            payload_sizes=payload_sizes,
            suite=0,  # there is no link header
            keys=keys,
            targets=(TOFINO1,),
        )
        for hardened in map(_HARDENED.__getitem__, names.split())
    ]


PROGRAMS = (
    *_builds("sm4-4x2 sm4-2x2 sm4-1x2 sm4-4x1", BareSm4(), range(64, 385, 64), keys=SM4_KEYS),
    *_builds("aes-128 aes-192 aes-256 aes-128-1round", BareAes(), range(16, 17, 16)),
    *_builds("chacha20", BareChaCha(), range(64, 385, 64)),
    *_builds("sipid sipid-ingress", BareSipId(), range(8, 33, 8)),
)

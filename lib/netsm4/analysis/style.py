"""How each system looks: one name, colour, marker and dash, the same in every figure."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import matplotlib.style
from cycler import cycler
from matplotlib.font_manager import get_font_names

# Okabe and Ito's colours for colour-blind readers, without the yellow that is faint on white.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000")
BLUE, VERMILION, GREEN, ORANGE, PINK, SKY, BLACK = PALETTE
GREY = "#777777"

Dash = str | tuple[float, tuple[float, ...]]
_SOLID: Dash = "-"
_DASHED: Dash = (0, (4, 2))
_DOTTED: Dash = (0, (1, 1.4))
_MIXED: Dash = (0, (5, 1.4, 1, 1.4))


@dataclass(frozen=True)
class Look:
    label: str
    colour: str
    marker: str
    dash: Dash = _SOLID


# In the order of legends and tables. Systems that share a figure differ in colour and in marker.
_LOOKS = {
    "sm4-4x2": Look("NET-SM4(4,2)", BLUE, "o"),
    "sm4-2x2": Look("NET-SM4(2,2)", SKY, "s"),
    "sm4-1x2": Look("NET-SM4(1,2)", PINK, "v"),
    "sm4-4x1": Look("NET-SM4(4,1)", BLACK, "^", _DOTTED),
    "sm4-fast": Look("sm4-fast", VERMILION, "D", _DASHED),
    "sm4-wide": Look("sm4-wide", ORANGE, "h", _DOTTED),
    "sm4-ctr": Look("sm4-ctr", GREEN, "P", _MIXED),
    "chacha20": Look("P4-ChaCha", ORANGE, "X"),
    "chacha-primitives": Look("ChaCha primitives", PINK, "d"),
    "chacha-primitives-enc": Look("ChaCha primitives, ENC", BLUE, "d"),
    "chacha-primitives-auth": Look("ChaCha primitives, AUTH", GREEN, "d"),
    "aes-128": Look("P4-AES-128", BLUE, "<"),
    "aes-192": Look("P4-AES-192", GREEN, ">"),
    "aes-256": Look("P4-AES-256", GREY, "p"),
    "aes-128-1round": Look("P4-AES-128, 1 round", VERMILION, "h", _DASHED),
    "aes-192-1round": Look("P4-AES-192, 1 round", ORANGE, "H", _DASHED),
    "aes-256-1round": Look("P4-AES-256, 1 round", PINK, "8", _DASHED),
    "aes": Look("2 rounds a pass", BLUE, "<"),
    "aes-1round": Look("1 round a pass", VERMILION, "h", _DASHED),
    "sipid": Look("SipID", BLUE, "*"),
    "sipid-ingress": Look("SipID, ingress only", VERMILION, "v"),
    "halfsiphash": Look("HalfSipHash", GREEN, "s", _DASHED),
    "halfsiphash-ingress": Look("HalfSipHash, ingress only", ORANGE, "^", _DASHED),
    "nic-forward": Look("NIC, forwarding", BLACK, "o"),
    "nic-enc": Look("ENC", BLUE, "s"),
    "nic-dec": Look("DEC", SKY, "D"),
    "nic-auth-set": Look("AUTH_set", VERMILION, "^"),
    "nic-auth-test": Look("AUTH_test", ORANGE, "v"),
    "nic-auth-set-enc": Look("AUTH_set + ENC", GREEN, "<"),
    "nic-auth-test-dec": Look("AUTH_test + DEC", PINK, ">"),
    "host-enc": Look("Host, ENC", GREY, "X"),
    "p4ead": Look("P4EAD", GREEN, "."),
    "clear": Look("No encryption", GREY, "s", _DOTTED),
    "encrypted": Look("Encrypted", BLUE, "o"),
}
KNOWN = tuple(_LOOKS)

# For other systems: colours of Paul Tol's muted set, which no system above has.
_SPARE_COLOURS = ("#332288", "#882255", "#999933", "#44AA99", "#AA4499", "#117733", "#CC6677")
_SPARE_MARKERS = ("d", "*", "h", "<", ">")

# For labels that matplotlib's own font cannot spell.
_CJK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC")


def ordered(programs: Iterable[str]) -> list[str]:
    """Each name once: the known systems in their fixed order, then the others by name."""
    names = set(programs)
    return [name for name in KNOWN if name in names] + sorted(names - set(KNOWN))


def looks(programs: Iterable[str]) -> dict[str, Look]:
    """A look for each name. One that we do not know is labelled with its own name."""
    spare = zip(cycle(_SPARE_COLOURS), cycle(_SPARE_MARKERS))
    return {name: _LOOKS.get(name) or Look(name, *next(spare)) for name in ordered(programs)}


def look(program: str) -> Look:
    """The look of one system."""
    return looks([program])[program]


@contextmanager
def styled() -> Iterator[None]:
    """Apply the style inside the block, whatever the user's own matplotlib settings are."""
    sheet = Path(__file__).with_name("paper.mplstyle")
    installed = set(get_font_names())
    fonts = ["DejaVu Sans", *(name for name in _CJK_FONTS if name in installed)]
    settings = {"axes.prop_cycle": cycler(color=PALETTE), "font.family": fonts}
    with matplotlib.style.context(["default", sheet, settings]):
        yield

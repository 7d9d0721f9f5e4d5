"""The package's own matplotlib style, and the name and colour of each system."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import matplotlib.style
from cycler import cycler
from matplotlib.font_manager import get_font_names

from netsm4.programs import SHIPPED, named_programs

# Okabe and Ito's colours for colour-blind readers, without the yellow that is faint on white.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000")
BLUE, VERMILION, GREEN, ORANGE, PINK, SKY, BLACK = PALETTE
GREY = "#777777"
# These are for systems that have no colour of their own. They come from Paul Tol's muted set.
SPARE_COLOURS = ("#332288", "#CC6677", "#999933", "#44AA99", "#AA4499", "#117733", "#882255")


@dataclass(frozen=True)
class Look:
    """How figures and tables show a system. An empty colour lets the figure choose one."""

    label: str
    colour: str = ""


# These series do not come from any program of ours.
_LOOKS = {
    "nic-forward": Look("NIC, forwarding", BLACK),
    "nic-enc": Look("ENC", BLUE),
    "nic-dec": Look("DEC", SKY),
    "nic-auth-set": Look("AUTH_set", VERMILION),
    "nic-auth-test": Look("AUTH_test", ORANGE),
    "nic-auth-set-enc": Look("AUTH_set + ENC", GREEN),
    "nic-auth-test-dec": Look("AUTH_test + DEC", PINK),
    "host-enc": Look("Host, ENC", GREY),
    "p4ead": Look("P4EAD", GREEN),
    "clear": Look("No encryption", GREY),
    "encrypted": Look("Encrypted", BLUE),
}
KNOWN = (*SHIPPED, *_LOOKS)  # in the order of legends and tables

# These fonts draw the labels that matplotlib's own font cannot spell.
_CJK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC")


def look(program: str) -> Look:
    """Return the look of a system. A name that no program has is its own label."""
    if registered := named_programs().get(program):
        return Look(registered.label or program, registered.colour)
    return _LOOKS.get(program, Look(program))


@contextmanager
def styled(math: bool = True) -> Iterator[None]:
    """Apply the package's style inside the block, whatever the user's own settings are.

    Without `math`, a label stays text even if it has dollar signs, as one from a user's file must.
    """
    sheet = Path(__file__).with_name("paper.mplstyle")
    installed = set(get_font_names())
    fonts = ["DejaVu Sans", *(name for name in _CJK_FONTS if name in installed)]
    settings = {"axes.prop_cycle": cycler(color=PALETTE), "font.family": fonts}
    with matplotlib.style.context(["default", sheet, settings, {"text.parse_math": math}]):
        yield

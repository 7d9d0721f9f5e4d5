"""Make small pictures to send through a switch, and show any bytes as a picture."""

from collections.abc import Mapping
from zlib import crc32

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from netsm4.analysis.exhibit import Exhibit

SIDE = 128  # pixels, of four bytes each: a 16-byte block is four pixels in a row
_Y, _X = np.mgrid[:SIDE, :SIDE]


def padlock() -> bytes:
    shackle = _disc(64, 44, 28) | _bar(36, 44, 92, 60)
    shackle &= ~(_disc(64, 44, 16) | _bar(48, 44, 80, 60))
    hole = _disc(64, 80, 10) | _bar(60, 80, 68, 104)
    return _painted((110, 110, 110, shackle), (230, 159, 0, _bar(24, 60, 104, 116) & ~hole))


def key() -> bytes:
    bow = _disc(28, 40, 24) & ~_disc(28, 40, 11)
    blade = _bar(48, 34, 124, 46) | _bar(96, 46, 104, 70) | _bar(112, 46, 120, 76)
    return _painted((0, 114, 178, bow | blade))


def gallery(pictures: Mapping[str, bytes]) -> Exhibit:
    """Show each run of bytes as a square picture, under its title."""

    def draw(figure: Figure) -> None:
        figure.set_size_inches(1.7 * len(pictures), 1.9)
        row = figure.subplots(1, len(pictures), squeeze=False)[0]
        for axes, (title, data) in zip(row, pictures.items(), strict=True):
            pixels = np.frombuffer(data, np.uint8).reshape(SIDE, SIDE, 4)[..., :3]
            axes.imshow(pixels, interpolation="nearest")
            axes.set_title(title)
            axes.set_axis_off()

    rows = pd.DataFrame({"picture": list(pictures), "crc32": list(map(crc32, pictures.values()))})
    return Exhibit("gallery", "; ".join(pictures), "", rows, draw=draw)


def _disc(x: int, y: int, radius: int) -> np.ndarray:
    return np.hypot(_X - x, _Y - y) < radius


def _bar(left: int, top: int, right: int, bottom: int) -> np.ndarray:
    return np.isin(_X, range(left, right)) & np.isin(_Y, range(top, bottom))


def _painted(*shapes: tuple[int, int, int, np.ndarray]) -> bytes:
    pixels = np.full((SIDE, SIDE, 4), 238, np.uint8)
    for red, green, blue, inside in shapes:
        pixels[inside] = red, green, blue, 255
    return pixels.tobytes()

"""Boxes, words and arrows on a figure, in tenths of an inch from its top left."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import pandas as pd
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from netsm4.analysis.exhibit import Exhibit
from netsm4.analysis.style import GREY

WIDTH = 70
MONO = "DejaVu Sans Mono"


class Canvas:
    def __init__(self, figure: Figure, height: float) -> None:
        figure.set_layout_engine("none")
        figure.set_size_inches(WIDTH / 10, height / 10)
        self.axes = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(height, 0))
        self.axes.set_axis_off()

    def text(self, x: float, y: float, words: str, **style: Any) -> None:
        self.axes.text(x, y, words, **{"ha": "center", "va": "center", "size": 7, **style})

    def box(
        self,
        at: tuple[float, float, float, float],
        words: str = "",
        colour: str = GREY,
        **style: Any,
    ) -> None:
        """Draw a box. `at` gives its left edge, top edge, width and height."""
        x, y, width, height = at
        fill = to_rgba(colour, 0.08 if colour == GREY else 0.22)
        self.axes.add_artist(Rectangle((x, y), width, height, fc=fill, ec=colour, lw=0.6))
        if words:
            self.text(x + width / 2, y + height / 2, words, **style)

    def arrow(self, *points: tuple[float, float], colour: str = "#333333") -> None:
        for n, (start, end) in enumerate(pairwise(points), 2):
            head = "-|>" if n == len(points) else "-"
            look = {"arrowstyle": head, "color": colour, "lw": 0.8, "shrinkA": 0, "shrinkB": 0}
            self.axes.annotate("", end, start, arrowprops=look)


def diagram(title: str, height: float, draw: Callable[[Canvas], None], rows: Any = ()) -> Exhibit:
    """Make a picture with a title, which shows itself in a notebook. `rows` is what it shows."""

    def titled(figure: Figure) -> None:
        canvas = Canvas(figure, height)
        canvas.text(1, 1.4, title, ha="left", size=8, weight="bold")
        draw(canvas)

    return Exhibit("diagram", title, "", pd.DataFrame(list(rows)), draw=titled)

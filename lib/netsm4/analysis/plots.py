"""Draw points on one pair of axes. A colour stands for a system, and a mark for a source."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from netsm4.analysis import builds, latex, series
from netsm4.analysis.style import GREY, SPARE_COLOURS, look, styled
from netsm4.analysis.tables import heading, number
from netsm4.errors import Netsm4Error

Marks = dict[str, Artist]  # what a legend shows, by its text
Pen = tuple[str, str, int]  # a series' colour and marker, and the number of its dash and cross

_KINDS = ("lines", "bars", "points")
_DRAWN = ("program", "system", "source", "setup", "low", "high", "saturated", "remark")
_MARKERS = "os^DvPXh<>"
_DASHES = ("-", (0, (4, 1.5)), (0, (5, 1.2, 1, 1.2)), (0, (1, 1.2)))
_ARROW = Path([(0, 0), (0, 1), (-0.22, 0.65), (0, 1), (0.22, 0.65)])


class PaperFigure(Figure):
    """A figure whose legends follow its width, and whose files embed fonts that publishers take."""

    _keys: tuple[Marks, ...] = ()

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(*arguments, **options)

    def set_size_inches(self, *arguments: Any, **options: Any) -> None:
        before = self.get_figwidth()
        super().set_size_inches(*arguments, **options)
        if self._keys and self.legends and self.get_figwidth() != before:
            self._place_legends()

    def add_legends(self, below: Marks, above: Marks) -> None:
        """Put legends below and above the axes, and make the figure taller by their height."""
        self._keys = (below, above)
        self._place_legends()
        pixels = sum(legend.get_window_extent().height for legend in self.legends)
        self.set_figheight(self.get_figheight() + pixels / self.dpi)

    def _place_legends(self) -> None:
        """Give each legend as many columns as fit."""
        self.legends.clear()
        letters = int(15 * self.get_figwidth())
        with styled(math=False):
            for marks, side in zip(self._keys, ("lower", "upper"), strict=True):
                texts = [textwrap.fill(text, letters, max_lines=3) for text in marks]
                place: Any = f"outside {side} center"
                for columns in range(min(len(texts), 1 + letters // 15), 0, -1):
                    legend = self.legend(marks.values(), texts, loc=place, ncols=columns)
                    if columns == 1 or legend.get_window_extent().width < 0.97 * self.bbox.width:
                        break
                    legend.remove()


@dataclass(frozen=True, eq=False)
class Chart:
    """Points, and the two columns that are drawn against each other.

    A point's `remark` is printed beside it. `reference` draws what stands beside the series, such
    as a range from the paper. `along` names the columns that may change along one series.
    """

    points: pd.DataFrame
    x: str
    y: str
    kind: str = "lines"
    log: bool = False
    x_label: str = ""
    y_label: str = ""
    along: tuple[str, ...] = ()
    reference: Callable[[Axes], Marks] = lambda axes: {}

    def chosen(self, *choices: Any) -> pd.DataFrame:
        """Return the points that the choices of `Exhibit.plot` leave, with their series' names."""
        wanted = dict.fromkeys([self.x, self.y, *_DRAWN, *series.PLACES])
        points = self.points.filter(list(wanted)).dropna(subset=self.y)
        return series.chosen(points, (self.x, *self.along), *choices)

    def draw(self, figure: PaperFigure) -> None:
        """Fill a figure of the report, in which each system keeps its own colour."""
        points, axes = self.chosen(), figure.subplots()
        systems, sources = self.plot(axes, points, self.kind, _own_colours(points))
        figure.add_legends(systems, sources | self.reference(axes))

    def plot(
        self, axes: Axes, points: pd.DataFrame, kind: str, colours: list[str]
    ) -> tuple[Marks, Marks]:
        """Draw the chosen points, and return the legend's marks for systems and for sources."""
        if kind not in _KINDS:
            raise Netsm4Error(f"there is no kind {kind!r}; choose from {', '.join(_KINDS)}")
        texts = zip(points["name"], points["labelled"], strict=True)
        points = points.assign(text=[name if own else _as_text(name) for name, own in texts])
        slots = kind == "bars" or self.x == "program"
        points = self._in_slots(axes, points) if slots else self._on_a_scale(axes, points)
        systems: Marks = {}
        for nth, (_, alike) in enumerate(points.groupby("name", sort=False)):
            # Where series share a colour, the first of each colour has a solid line.
            dash = colours[:nth].count(colours[nth]) if len(set(colours)) < len(colours) else nth
            pen = colours[nth], _MARKERS[nth % len(_MARKERS)], dash % len(_DASHES)
            # The paper's values come last, so that the legend shows a line or a filled mark.
            alike = alike.sort_values("source", key=lambda sources: sources == "published")
            for _, rows in alike.groupby(["system", "source", "details"], sort=False):
                mark = self._series(axes, rows.sort_values("at"), kind, pen)
                systems.setdefault(rows["text"].iloc[0], mark)
        sources = _source_marks(axes, points, kind) | self._annotate(axes, points)
        axes.set_ylabel(_as_text(self.y_label or heading(self.y)))
        if self.log and (points[self.y] > 0).all():
            axes.set_yscale("log")
            _plain_numbers(axes.yaxis)
        else:
            axes.set_ylim(0, 1.03 * max(axes.get_ylim()[1], 1e-9))
        return {} if self.x == "program" else systems, sources

    def _series(self, axes: Axes, rows: pd.DataFrame, kind: str, pen: Pen) -> Artist:
        source, at, values = rows["source"].iloc[0], rows["at"], rows[self.y]
        style = _style(source, kind, pen)
        mark: Artist
        if kind == "bars":
            mark = axes.bar(at, values, 0.92 * rows["width"], **style)[0]
        elif self.y == "share":  # of a cumulative distribution
            (mark,) = axes.step(at, values, where="post", color=pen[0], ls=_DASHES[pen[2]])
        else:  # A line through one point would not show, so it becomes a cross.
            alone = _style(source, "points", pen) if len(rows) == 1 else {}
            (mark,) = axes.plot(at, values, **style | alone)
        if "low" in rows and rows["low"].notna().any():
            reach = np.clip([values - rows["low"], rows["high"] - values], 0, None)
            ink = rcParams["text.color"] if kind == "bars" else pen[0]
            axes.errorbar(at, values, reach, fmt="none", color=ink, lw=0.7, zorder=5)
        return mark

    def _on_a_scale(self, axes: Axes, points: pd.DataFrame) -> pd.DataFrame:
        """Place each point `at` its value. Values that are few, whole and apart get a tick each."""
        values = np.unique(points[self.x])
        wide = values[0] > 0 and values[-1] / values[0] >= 100
        if wide:
            axes.set_xscale("log")
            _plain_numbers(axes.xaxis)
        places = np.log(values) if wide else values
        if (np.diff(places) >= np.ptp(places) / 10).all() and (values % 1 == 0).all():
            axes.set_xticks(values, map(number, values))
        axes.set_xlabel(_as_text(self.x_label or heading(self.x)))
        return points.assign(at=points[self.x])

    def _in_slots(self, axes: Axes, points: pd.DataFrame) -> pd.DataFrame:
        """Place the points that share a value, or a system, side by side."""
        if self.x == "program":
            slot, names = pd.factorize(points["text"])
            turned: dict[str, Any] = {"rotation": 30, "ha": "right"} if len(names) > 4 else {}
            axes.set_xticks(
                range(len(names)), [name.replace("(", "\n(") for name in names], **turned
            )
        else:
            slot, values = pd.factorize(points[self.x], sort=True)
            axes.set_xticks(range(len(values)), map(number, values))
            axes.set_xlabel(_as_text(self.x_label or heading(self.x)))
        together = points.groupby(slot)[self.y]
        width = 0.8 / max(together.size().max(), 2)
        offset = together.cumcount() - (together.transform("size") - 1) / 2
        return points.assign(at=slot + width * offset, width=width)

    def _annotate(self, axes: Axes, points: pd.DataFrame) -> Marks:
        """Print each remark, and put an arrow on each point that is only a lower bound."""
        place: dict[str, Any] = {"textcoords": "offset points", "size": "small", "xytext": (3, 5)}
        if self.x == "program":
            place |= {"xytext": (0, 2), "ha": "center", "rotation": 90 * (len(points) > 6)}
        else:
            place["bbox"] = {"fc": axes.get_facecolor(), "alpha": 0.7, "lw": 0, "pad": 0.5}
        remarked = points.dropna(subset="remark") if "remark" in points else points[:0]
        for row in (row for row in remarked.to_dict("records") if row["remark"]):
            axes.set_ymargin(0.4 if place.get("rotation") else 0.12)
            axes.annotate(_as_text(row["remark"]), (row["at"], row[self.y]), **place)
        if "saturated" not in points or (bounds := points[points["saturated"].eq(False)]).empty:
            return {}
        arrow: dict[str, Any] = {"marker": _ARROW, "ms": 18, "mfc": "none", "mew": 0.7, "c": "k"}
        (mark,) = axes.plot(bounds["at"], bounds[self.y], ls="", **arrow)
        return {"Lower bound: no peak was found": mark}


def _style(source: str, kind: str, pen: Pen) -> dict[str, Any]:
    """Make the paper's values hollow, measurements filled, and the model a bare line."""
    (colour, marker, dash), size = pen, rcParams["lines.markersize"]
    if kind == "bars":
        fill = {"published": 0.1, "measured": 1.0}.get(source, 0.55)
        return {"facecolor": (colour, fill), "edgecolor": colour, "linewidth": 0.8}
    style = {"color": colour, "ls": _DASHES[dash] if kind == "lines" else ""}
    if source == "published":
        return style | {"ls": "", "marker": marker, "mfc": "none", "ms": 1.7 * size, "zorder": 4}
    if source == "measured":
        return style | {"marker": marker, "zorder": 3}
    return style if kind == "lines" else style | {"marker": "x+12"[dash], "ms": 1.7 * size}


def _source_marks(axes: Axes, points: pd.DataFrame, kind: str) -> Marks:
    """Return a grey mark for each source, which explains how that source is drawn."""
    marks: Marks = {}
    for source, rows in points.groupby("source", sort=False):
        style = _style(str(source), kind, (GREY, "o", 0))
        mark = axes.fill([], [], **style) if kind == "bars" else axes.plot([], [], **style)
        names = rows["program"].unique()
        reproduced = [name for name in names if builds.is_as_published(name)]
        of_papers = all(builds.is_hardened(builds.design_of(name)) for name in names)
        marks[series.source_label(str(source), *reproduced[:1] if of_papers else ())] = mark[0]
    return marks


def _own_colours(points: pd.DataFrame) -> list[str]:
    """Give each series its design's colour, unless another design or measurement has taken it."""
    colours, spare, owners = [], cycle(SPARE_COLOURS), dict[tuple[str, bool], Any]()
    for name, rows in points.groupby("name", sort=False):
        design, measured = builds.design_of(rows["program"].iloc[0]), "measured" in set(rows.source)
        colour, owner = look(design).colour, name if measured else design
        free = colour and owners.setdefault((colour, measured), owner) == owner
        colours.append(colour if free else next(spare))
    return colours


def _as_text(words: str) -> str:
    """Keep matplotlib from reading the words as mathematics or as LaTeX."""
    if rcParams["text.usetex"]:
        return "\n".join(map(latex.text, words.splitlines()))
    return words.replace("$", r"\$") if rcParams["text.parse_math"] else words


def _plain_numbers(axis: Any) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
    low, high = axis.get_data_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
    axis.set_minor_locator(NullLocator())

"""A figure or a table: its rows, the ways to show them, and the files that it becomes."""

import base64
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

import pandas as pd
from matplotlib import rc_context, rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import imread

from netsm4.analysis import series, tables
from netsm4.analysis.plots import Chart, PaperFigure
from netsm4.analysis.style import styled
from netsm4.errors import Netsm4Error
from netsm4.files import Paths
from netsm4.outputs import REPORT, write_files
from netsm4.records.writing import csv_text

MOST_SERIES = 40
_ON_A_SCREEN = 135 / 220  # A picture has a print's resolution, so a notebook shows it smaller.

# With no date and no version in them, the same rows give the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    "png": {"Software": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}


class Skipped(Netsm4Error):
    """The data does not support a figure, a table or a claim. The message says what is missing."""


class Crowded(Skipped):
    """There are rows for a figure, but more series than its legend could hold."""


@dataclass(frozen=True, eq=False, repr=False)
class Exhibit:
    """A figure or, if it has no `draw`, a table.

    `rows` is what it shows, and `origins` cites the raw lines behind each row. `chart` says how
    the rows are plotted on one pair of axes.
    """

    name: str
    title: str
    caption: str
    rows: pd.DataFrame
    origins: Sequence[str] = ()
    draw: Callable[[PaperFigure], None] | None = None
    chart: Chart | None = None

    def plot(
        self,
        ax: Axes | None = None,
        programs: Sequence[str] | None = None,
        labels: series.Labels | None = None,
        published: bool = True,
        kind: str | None = None,
    ) -> Axes:
        """Draw the exhibit on your axes, or on new ones, under your rcParams, and return them.

        `programs` picks and orders the series. `labels` gives their legend texts, as a list in the
        same order or as a dict by program. `published=False` leaves out the papers' values.
        `kind` is "lines", "bars" or "points".
        """
        if self.chart is None:
            raise Netsm4Error(f"{self.name} has no series to plot; use its table() or figure()")
        points = self.chart.chosen(programs, labels, published)
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.figure(FigureClass=PaperFigure, layout="constrained").subplots()
        colours = [f"C{nth}" for nth in range(points["name"].nunique())]
        marks, sources = self.chart.plot(ax, points, kind or self.chart.kind, colours)
        if len(sources) > 1:  # If all points are of one source, the marks need no explaining.
            marks |= sources
        if published:
            marks |= self.chart.reference(ax)
        for text, mark in marks.items():  # A later call of ax.legend() finds them by their labels.
            mark.set_label(text)
        if marks:
            ax.legend(marks.values(), marks.keys())
        return ax

    def table(
        self,
        programs: Sequence[str] | None = None,
        labels: series.Labels | None = None,
        published: bool = True,
        caption: str | None = None,
        intervals: bool = False,
    ) -> tables.Table:
        """Return a DataFrame with a row for each system, whose to_latex() has your caption.

        The first three arguments are those of `plot`. With `intervals`, a mean over trials is
        written with its error bar, as in "9.80 ± 0.12".
        """
        choices, chart = (programs, labels, published), self.chart
        if chart and chart.x in self.rows and chart.x != "program":
            found = tables.by_system(chart.chosen(*choices), chart.x, chart.y, intervals)
        elif "program" in self.rows:
            points = series.chosen(self.rows, self.rows.columns.tolist(), *choices)
            shown = self.rows.columns.drop(["program", "source", "setup"], errors="ignore")
            found = points[shown].rename(columns=tables.heading).set_axis(tables.row_names(points))
        else:
            found = self.rows.rename(columns=tables.heading)
        table = tables.Table(found.convert_dtypes())
        table.attrs["caption"] = caption
        return table

    def figure(self) -> Figure:
        """Return a new matplotlib figure in the report's style, to change, resize or save."""
        if self.draw is None:
            raise Netsm4Error(f"{self.name} is a table and has no figure; use its table() or rows")
        with styled(math=False):
            figure = PaperFigure()
            self.draw(figure)
        return figure

    @property
    def description(self) -> str:
        """Say what the exhibit shows, in sentences, for a reader who cannot see it."""
        chart = self.chart
        if chart is None or chart.y not in self.rows or self.rows[chart.y].isna().all():
            return f"{self.title}. {self.caption}".strip()
        values = self.rows[chart.y]
        ends = tables.cells(self.rows).loc[[values.idxmin(), values.idxmax()]]
        low, high = (
            f"{row[chart.y]}, for {row['program']} (source: {row['source']})"
            for row in ends.to_dict("records")
        )
        axes = f"{tables.heading(chart.y)} is shown by {tables.heading(chart.x)}"
        return f"{self.title}. {axes}. The lowest value is {low}, and the highest is {high}."

    @property
    def files(self) -> list[str]:
        """List the names of the files that `save` writes."""
        suffixes = ("csv", "pdf", "png") if self.draw else ("csv", "tex")
        return [f"{self.name}.{suffix}" for suffix in suffixes]

    def pictures(self, *suffixes: str) -> dict[str, bytes]:
        """Render the figure in these formats. A layout engine would lay it out anew for each."""
        figure, files = self.figure(), {suffix: io.BytesIO() for suffix in suffixes}
        with styled(math=False), rc_context({"figure.constrained_layout.use": False}):
            figure.set_dpi(rcParams["savefig.dpi"])  # Letters are not equally wide at every size.
            if engine := figure.get_layout_engine():
                engine.execute(figure)
            figure.set_layout_engine(None)
            for suffix, file in files.items():
                figure.savefig(file, format=suffix, metadata=_METADATA[suffix])
        return {suffix: file.getvalue() for suffix, file in files.items()}

    def contents(self) -> dict[str, str | bytes]:
        """Return each file by its name: the rows as CSV, and the pictures or a LaTeX table."""
        found: dict[str, str | bytes] = {"csv": csv_text(self.rows)}
        if self.draw is None:
            found["tex"] = tables.latex(self.rows, self.name, f"{self.title}. {self.caption}")
        else:
            found |= self.pictures(*_METADATA)
        return {f"{self.name}.{suffix}": content for suffix, content in found.items()}

    def save(self, folder: Paths) -> None:
        """Write the exhibit's files. A file of the user's own is never replaced."""
        write_files(folder, self.contents(), REPORT)

    def __repr__(self) -> str:
        return f"<{self.title}: {len(self.rows)} rows>"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        if self.draw is None:
            return {"text/html": tables.html(self.rows, caption=self.title)}, {}
        png = self.pictures("png")["png"]
        picture, pixels = base64.b64encode(png).decode("ascii"), imread(io.BytesIO(png)).shape[1]
        shown = {"width": round(_ON_A_SCREEN * pixels), "alt": self.description}
        return {"image/png": picture, "text/plain": self.description}, {"image/png": shown}


Maker = Callable[..., Exhibit]


class Section(list[Maker]):
    """The functions that make the exhibits of one section of the report, in order."""

    def __init__(self, heading: str) -> None:
        self.heading = heading

    def add(self, title: str, caption: str, modelled: str = "") -> Callable[[Maker], Maker]:
        """List a function, whose exhibit gets these words and its name, with - for _.

        The sentences of `modelled` follow the caption only if some row is modelled.
        """

        def listed(make: Maker) -> Maker:
            @wraps(make)
            def titled(*arguments: Any, **options: Any) -> Exhibit:
                found = make(*arguments, **options)
                caveat = modelled * bool(found.rows["source"].str.contains("modelled").any())
                words = " ".join(f"{caption} {found.caption} {caveat}".split())
                return replace(found, name=name_of(make), title=title, caption=words)

            titled.__doc__ = f"{title}\n\n{' '.join(caption.split())}"
            self.append(titled)
            return titled

        return listed


def name_of(make: Maker) -> str:
    return make.__name__.replace("_", "-")


def tabled(points: pd.DataFrame, *columns: str, note: str = "") -> Exhibit:
    """Make a table of these columns, the source, and all else that tells two points apart.

    `note` is the part of its caption that depends on the data.
    """
    conditions = points.filter([*series.PLACES, "input_ports"])
    shown = [*columns, "source", *conditions.columns[conditions.nunique() > 1]]
    if bars := sorted({kind for kind in points.get("bars", ()) if kind and pd.notna(kind)}):
        shown += ["trials", "low", "high", *["bars"] * (len(bars) > 1)]
        note += f" A point is the mean of its trials. Error bars: {', or '.join(bars)}."
    if "saturated" in points and not points["saturated"].dropna().all():
        shown.append("saturated")
    if "setup" in points and points["setup"].fillna("").any():
        shown.append("setup")
    origins = points["origin"].fillna("").tolist() if "origin" in points else []
    return Exhibit("", "", note, points[list(dict.fromkeys(shown))].reset_index(drop=True), origins)


def drawn(
    points: pd.DataFrame, x: str, y: str, *columns: str, note: str = "", **how: Any
) -> Exhibit:
    """Make a figure of `y` against `x`, with these further columns. `how` goes to its `Chart`."""
    chart = Chart(series.in_order(points, x), x, y, **how)
    if (count := chart.chosen()["name"].nunique()) > MOST_SERIES:
        raise Crowded(
            f"there are {count} series, and a figure holds at most {MOST_SERIES}; analyze fewer "
            "files at once, or give --column NAME=note for a column that is only a remark"
        )
    table = tabled(chart.points, "program", x, y, "source", *columns, note=note)
    return replace(table, draw=chart.draw, chart=chart)

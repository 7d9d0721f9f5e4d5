"""Show rows as a table for people, in LaTeX and in HTML. A label stays text in both."""

from collections.abc import Sequence
from html import escape
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from netsm4.analysis import latex as tex
from netsm4.analysis import series
from netsm4.analysis.headings import heading

MOST_HTML_ROWS = 500
_LONG = ' class="long"'  # a cell of prose, which a page may wrap

_SHARES = ("sram", "tcam", "vliw", "phv", "hash_units", "tables", "published_phv", "phv_bits")


class Table(pd.DataFrame):
    """A DataFrame whose LaTeX compiles as it is, with booktabs, under the caller's caption."""

    @property
    def _constructor(self) -> type["Table"]:
        return Table

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n{self.attrs.get('note', '')}".rstrip()

    def _repr_html_(self) -> str:
        return f"{pd.DataFrame(self)._repr_html_()}{self.attrs.get('note', '')}"  # type: ignore[operator]

    def to_latex(self, buf: str | Path | None = None, **options: Any) -> str:  # type: ignore[override]
        """Return the LaTeX, and write it to the file `buf`. It takes the options of pandas."""
        caption, label = options.pop("caption", self.attrs.get("caption")), options.pop("label", "")
        rows = pd.DataFrame(self).astype(object)
        if options.pop("escape", True):
            rows = rows.map(_escaped).rename(index=_escaped, columns=_escaped)
            rows.columns.name = _escaped(rows.columns.name)
        usual = {"na_rep": "--", "float_format": _fixed, "column_format": "l" + "r" * rows.shape[1]}
        chosen: dict[str, Any] = usual | options
        lines = rows.to_latex(None, **chosen).splitlines()
        if caption:
            letters = max(map(len, self.to_string(float_format="{:.2f}".format).splitlines()))
            lines = tex.floating([*tex.titled(caption, label), *lines], letters)
        text = tex.document(lines)
        if buf is not None:
            Path(buf).write_text(text, encoding="utf-8")
        return text


def by_system(points: pd.DataFrame, x: str, y: str, intervals: bool) -> pd.DataFrame:
    """Arrange named points with a row for each series, and a column for each value of `x`."""
    values = points[y]
    if intervals and "low" in points:
        ends = zip(values, points["low"], points["high"], strict=True)
        values = pd.Series([_with_interval(*row) for row in ends], points.index)
    names, along = row_names(points), points[x].convert_dtypes().rename(heading(x))
    return values.groupby([names, along]).first().unstack().reindex(names.unique())


def row_names(points: pd.DataFrame) -> pd.Series:
    """Name each point's row. Its source follows if there are several, unless it was measured."""
    named = (points["source"] != "measured") & (points["source"].nunique() > 1)
    sources = list(map(series.source_label, points["source"], points["program"]))
    return points["name"].mask(named, points["name"] + ": " + sources).rename(None)


def number(value: float) -> str:
    """Write four significant digits, or all the digits of a large whole number."""
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    return np.format_float_positional(float(f"{value:.4g}") + 0.0, trim="-")


def latex(rows: pd.DataFrame, label: str, caption: str) -> str:
    """Write all the rows as LaTeX that needs no package but graphicx."""
    numeric = [heading(name) for name in rows.select_dtypes("number").columns]
    return tex.table(cells(rows).rename(columns=heading), numeric, label, caption)


def html(rows: pd.DataFrame, links: Sequence[str] = (), caption: str = "") -> str:
    """Write the first rows as an HTML table, which says so if there are more.

    `links` has the address of each row's raw rows, or nothing for a row that has none.
    """
    shown = cells(rows.head(MOST_HTML_ROWS))
    if len(rows) > len(shown):
        caption = f"{caption} (the first {len(shown)} of {len(rows):,} rows)".strip()
    sides = ["right" if rows[column].dtype.kind in "iuf" else "left" for column in shown]

    def line(tag: str, texts: list[str], last: str) -> str:
        inner = (
            f'<{tag}{_LONG * (len(text) > 40)} style="text-align:{side}">{escape(text)}</{tag}>'
            for side, text in zip(sides, texts, strict=True)
        )
        return f"<tr>{''.join(inner)}{f'<{tag}>{last}</{tag}>' * any(links)}</tr>"

    anchors = [link and f'<a href="{escape(link)}">raw rows</a>' for link in links[: len(shown)]]
    head = line("th", [heading(str(column)) for column in shown], "From")
    lines = zip_longest(shown.to_numpy().tolist(), anchors, fillvalue="")
    body = "\n".join(line("td", list(texts), str(anchor)) for texts, anchor in lines)
    title = f"<caption>{escape(caption)}</caption>" if caption else ""
    return f"<table>{title}\n<thead>{head}</thead>\n<tbody>\n{body}\n</tbody></table>"


def cells(rows: pd.DataFrame) -> pd.DataFrame:
    """Write each value as people read it. A system's label comes first, and then its source."""
    texts = {name: [_cell(str(name), value) for value in rows[name]] for name in rows}
    if {"program", "source"} <= set(rows):
        sources = list(map(series.source_label, rows["source"], rows["program"]))
        named = {"program": series.systems(rows).tolist(), "source": sources}
        texts = named | {name: column for name, column in texts.items() if name not in named}
    return pd.DataFrame(texts, rows.index)


def _with_interval(mean: float, low: float, high: float) -> str:
    if np.isclose(high - mean, mean - low):
        return f"{_fixed(mean)} ± {_fixed(high - mean)}"
    return _fixed(mean) + f" ({_fixed(low)} to {_fixed(high)})" * pd.notna(low)


def _fixed(value: float) -> str:
    """Write two decimals, or two significant digits if two decimals would hide the value."""
    return f"{value:.2g}" if 1e-9 < abs(value) < 0.01 else f"{value:.2f}"


def _escaped(cell: Any) -> Any:
    return tex.text(cell) if isinstance(cell, str) else cell


def _cell(column: str, value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, str):
        return value
    return f"{value:.2f}" if column in _SHARES else number(value)

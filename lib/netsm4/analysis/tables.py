"""Rows as a table for people, in LaTeX and in HTML. A label stays text in both."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from netsm4.analysis.style import look

MOST_HTML_ROWS = 500

HEADINGS = {
    "program": "System",
    "payload_bytes": "Payload (B)",
    "bytes": "Message (B)",
    "gbps": "Throughput (Gbps)",
    "lossless_gbps": "At most 0.1% lost (Gbps)",
    "link_gbps": "Link (Gbps)",
    "paper_gbps": "NET-SM4(4,2) (Gbps)",
    "mpps": "Rate (Mpps)",
    "offered_mpps": "Offered (Mpps)",
    "received_mpps": "Received (Mpps)",
    "latency_us": "Latency (µs)",
    "median_us": "Median (µs)",
    "p99_us": "99th percentile (µs)",
    "rtt_us": "Round trip (µs)",
    "overhead_us": "Overhead (µs)",
    "period_ns": "Generator period (ns)",
    "loop_frame_bytes": "Looping frame (B)",
    "low": "95% from",
    "high": "95% to",
    "sram": "SRAM (%)",
    "tcam": "TCAM (%)",
    "vliw": "VLIW (%)",
    "phv": "PHV (%)",
    "hash_units": "Hash (%)",
    "tables": "Tables (%)",
    "computing_stages": "Computing",
    "error_percent": "Error (%)",
    "least_cut": "Least cut (%)",
    "greatest_cut": "Greatest cut (%)",
}
_SHARES = ("sram", "tcam", "vliw", "phv", "hash_units", "tables")
_LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        # After a row's end, LaTeX reads [ and * as options.
        **{mark: f"{{{mark}}}" for mark in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "µ": r"\ensuremath{\mu}",
        "μ": r"\ensuremath{\mu}",
    }
)


def heading(column: str) -> str:
    """A column's name for people, with its unit."""
    return HEADINGS.get(column, column.replace("_", " ").capitalize().replace("gbps", "Gbps"))


def number(value: float) -> str:
    """Four significant digits, or all of a whole number."""
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    return np.format_float_positional(float(f"{value:.4g}") + 0.0, trim="-")


def latex(rows: pd.DataFrame, label: str, caption: str) -> str:
    """A float that needs no package but graphicx, which shrinks it if it is too wide."""
    kind = "table*" if len(rows.columns) > 4 else "table"
    aligned = "".join("r" if _numeric(rows[column]) else "l" for column in rows)
    head, *body = (
        "    " + " & ".join(map(_latex_text, cells)) + r" \\"
        for cells in [[heading(str(column)) for column in rows], *_cells(rows)]
    )
    lines = [
        r"% Needs \usepackage{graphicx}.",
        rf"\begin{{{kind}}}",
        r"  \centering\small\setlength{\tabcolsep}{4pt}",
        rf"  \caption{{{_latex_text(caption)}}}",
        rf"  \label{{tab:{label}}}\smallskip",
        r"  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"  \begin{{tabular}}{{{aligned}}}",
        *(r"    \hline", head, r"    \hline", *body, r"    \hline"),
        r"  \end{tabular}}",
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"


def html(rows: pd.DataFrame, origins: Sequence[str] = (), caption: str = "") -> str:
    """A table of the first rows, which says so if there are more."""
    shown = (rows.assign(raw_rows=list(origins)) if any(origins) else rows).head(MOST_HTML_ROWS)
    if len(rows) > len(shown):
        caption = f"{caption} (the first {len(shown)} of {len(rows):,} rows)".strip()
    sides = ["right" if _numeric(shown[column]) else "left" for column in shown]

    def line(tag: str, cells: list[str]) -> str:
        inner = (
            f'<{tag} style="text-align:{side}">{escape(cell)}</{tag}>'
            for side, cell in zip(sides, cells, strict=True)
        )
        return f"<tr>{''.join(inner)}</tr>"

    head = line("th", [heading(str(column)) for column in shown])
    body = "\n".join(line("td", cells) for cells in _cells(shown))
    title = f"<caption>{escape(caption)}</caption>" if caption else ""
    return f"<table>{title}\n<thead>{head}</thead>\n<tbody>\n{body}\n</tbody></table>"


def _numeric(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)


def _cells(rows: pd.DataFrame) -> list[list[str]]:
    return [
        [_cell(str(name), value) for name, value in row.items()] for row in rows.to_dict("records")
    ]


def _cell(column: str, value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, str):
        return look(value).label if column == "program" else value
    return f"{value:.2f}" if column in _SHARES else number(value)


def _latex_text(text: str) -> str:
    printable = "".join(mark if mark.isprintable() else " " for mark in text)
    return printable.translate(_LATEX)

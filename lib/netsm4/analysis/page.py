"""index.html: one offline page that opens with the verdicts and links each figure to its rows."""

import base64
import re
from collections.abc import Mapping
from typing import Any

import pandas as pd
from markupsafe import Markup

from netsm4 import __version__
from netsm4.analysis import raw_rows, tables
from netsm4.analysis.claims import GROUPS, HEADLINES, PAPERS, Judged
from netsm4.analysis.claims.verdicts import NEEDS_HARDWARE
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit
from netsm4.analysis.raw_rows import RawRows
from netsm4.analysis.templates import rendered

Row = Mapping[Any, Any]

_ONLY_IN_CSV = ["id", "within_aim"]  # these repeat other columns, for scripts
_BOUNDS = ("at least", "at most", "below", "above")
_SINGULAR = {"passes": "pass", "entries": "entry"} | {
    f"{unit}s": unit for unit in ("key", "loop", "port", "resubmit", "round", "stage", "table")
}


def pages(
    evidence: Evidence,
    sections: dict[str, list[Exhibit]],
    skipped: dict[str, str],
    claims: Judged,
    links: Mapping[str, str],
) -> dict[str, str]:
    """index.html, with its pictures inside it, and all of raw/ that it links to, by address."""
    raw = RawRows(evidence.texts)
    rows = {row["id"]: row for row in claims.rows.to_dict("records")}
    cited = ((name, f"{row['claim']} ({name})", row["raw_rows"]) for name, row in rows.items())
    files = raw.copies() | {_raw_page("claims"): raw.page("The verdicts", "verdicts", cited)}
    for exhibit in (exhibit for section in sections.values() for exhibit in section):
        if any(exhibit.origins):
            headings = (
                ", ".join(filter(None, cells)) for cells in tables.cells(exhibit.rows).values
            )
            points = zip(_anchors(exhibit), headings, exhibit.origins, strict=True)
            files[_raw_page(exhibit.name)] = raw.page(exhibit.title, exhibit.name, points)
    groups = {
        heading: [rows[claim.id] for claim in group if claim.id in rows]
        for heading, _, group in GROUPS
    }
    files["index.html"] = rendered(
        "index.html.j2",
        version=__version__,
        evidence=evidence,
        measured=(claims.rows["source"] == "measured").sum(),
        tallies={PAPERS[paper]: tally for paper, tally in claims.tallies.items()},
        headlines=[rows[name] for name in HEADLINES if name in rows],
        results={name: rows for name, rows in groups.items() if rows and rows[0]["kind"] != "slip"},
        errata={name: rows for name, rows in groups.items() if rows and rows[0]["kind"] == "slip"},
        sections=sections,
        skipped=skipped,
        links=links,
        unjudged=claims.skipped,
        most=tables.MOST_HTML_ROWS,
        raw=raw,
        found=_found,
        picture=_picture,
        table=_table,
        raw_page=_raw_page,
        terms=_terms,
        claimed=_claimed,
    )
    return files


def _raw_page(name: str) -> str:
    return f"{raw_rows.FOLDER}/{name}.html"


def _anchors(exhibit: Exhibit) -> list[str]:
    """Each row's anchor has the line that the row has in the exhibit's CSV."""
    return [f"row-{nth + 2}" for nth in range(len(exhibit.rows))]


def _amount(value: float | str | None, unit: str = "") -> str:
    if pd.isna(value) or isinstance(value, str):
        return value if isinstance(value, str) else ""
    value = round(value, 2) if unit == "%" else value
    unit = _SINGULAR.get(unit, unit) if value == 1 else unit
    shown = f"{value:,.5g}" if abs(value) < 1e4 else tables.number(value)
    return shown + {"%": "%", "x": "×", "us": "\xa0µs", "": ""}.get(unit, f"\xa0{unit}")


def _claimed(row: Row) -> str:
    """The published value, as a bound if it is one."""
    value = _amount(row["published"], row["unit"])
    return f"{row['tolerance']} {value}" if row["tolerance"] in _BOUNDS else value


def _terms(row: Row) -> str:
    """Where the paper makes the claim, and what a result must be to bear it out."""
    where = re.sub(r"(^|; )(?=[IVX]+\b|\d)", r"\1section ", row["section"])
    tolerance = row["tolerance"]
    rule = f"{tolerance} the published value" if tolerance in _BOUNDS else f"within {tolerance}"
    rule = {"yes or no": "", "exact": " A result must equal it."}.get(
        tolerance, f" A result must be {rule}."
    )
    return f"Claimed in: {where}.{rule}"


def _found(row: Row) -> tuple[str, str]:
    """Our value, and the range that the open questions leave. An undecided claim has only that."""

    def rounded(name: str, unit: str) -> str:
        value = row[name]
        modelled = row["source"] == "modelled" and isinstance(value, float)
        return _amount(float(f"{value:.3g}") if modelled else value, unit)

    value, unit = rounded("ours", row["unit"]), row["unit"]
    if pd.isna(row["low"]):
        return value, ""
    if pd.isna(row["high"]):
        span = f"{rounded('low', unit)} or more"
    else:
        span = f"{rounded('low', '')} to {rounded('high', unit)}"
    return (span, "") if row["verdict"] == NEEDS_HARDWARE else (value, span)


def _picture(exhibit: Exhibit) -> str:
    return "data:image/png;base64," + base64.b64encode(exhibit.pictures["png"]).decode("ascii")


def _table(exhibit: Exhibit) -> Markup:
    cited = zip(_anchors(exhibit), exhibit.origins, strict=False)
    links = [origin and f"{_raw_page(exhibit.name)}#{anchor}" for anchor, origin in cited]
    rows = exhibit.rows.drop(columns=_ONLY_IN_CSV, errors="ignore")
    return Markup(tables.html(rows, links if any(links) else ()))

"""The report's pages. They are written in Markdown, which the site takes as it is."""

import re
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd
from markupsafe import Markup

from netsm4 import __version__
from netsm4.analysis import figures, raw_rows, tables
from netsm4.analysis.claims import GROUPS, HEADLINES, PAPERS
from netsm4.analysis.claims.verdicts import NEEDS_HARDWARE
from netsm4.analysis.exhibit import Exhibit
from netsm4.analysis.raw_rows import RawRows
from netsm4.analysis.templates import as_html, rendered

if TYPE_CHECKING:
    from netsm4.analysis.report import Report

Row = Mapping[Any, Any]

# These sections have a page of their own, which is named after their module.
_MODULES = ("designs", "relatives", "model", "lists")
_APART = {name: getattr(figures, name).SECTION.heading for name in _MODULES}
TITLES = {"index": "Front page", "claims": "All claims", **_APART, "data": "The data"}

_ONLY_IN_CSV = ["id", "within_aim"]  # these repeat other columns, for scripts
_BOUNDS = ("at least", "at most", "below", "above")
_COUNTED = ("keys", "loops", "ports", "resubmits", "rounds", "stages", "tables")


def markdown_pages(report: "Report", raw: RawRows) -> dict[str, str]:
    """Write each page by its name: about the user's rows if there are any, or else the paper."""
    claims = _claims(report)
    apart = {name: title for name, title in _APART.items() if title in report.sections}
    groups = [
        (title, [claims[c.id] for c in group if c.id in claims]) for title, _, group in GROUPS
    ]
    values = {
        "report": report,
        "evidence": report.evidence,
        "claims": claims,
        "headlines": [claims[name] for name in HEADLINES if name in claims],
        "groups": {title: rows for title, rows in groups if rows},
        "front": {h: shown for h, shown in report.sections.items() if h not in apart.values()},
        "apart": apart,
        "papers": PAPERS,
        "bounds": _BOUNDS,
        "raw": raw,
        "most": tables.MOST_HTML_ROWS,
        "version": __version__,
    }
    values |= {"found": _found, "claimed": _claimed, "where": _where, "table": _table}
    about_the_paper = {"index": "paper", "claims": "claims", "data": "data"}
    templates = {"index": "yours"} if report.evidence.given else about_the_paper
    templates |= dict.fromkeys(apart, "group")
    return {
        name: rendered(f"{templates[name]}.md.j2", name=name, title=title, **values)
        for name, title in TITLES.items()
        if name in templates
    }


def html_pages(markdown: Mapping[str, str], beside: Mapping[str, str]) -> dict[str, str]:
    """Turn the pages into HTML that runs no script. `beside` has the titles of further pages."""
    titles = {name: TITLES[name] for name in markdown} | dict(beside)
    menu = {f"{name}.html": title for name, title in titles.items()}
    page = partial(rendered, "page.html.j2", menu=menu)
    return {f"{n}.html": page(title=titles[n], body=as_html(markdown[n], titles)) for n in markdown}


def raw_pages(report: "Report", raw: RawRows) -> dict[str, str]:
    """Write all of raw/ by its address: the copies, and the rows behind each verdict and point."""
    cited = ((c["id"], {"Claim": c["claim"]}, c["raw_rows"]) for c in _claims(report).values())
    files = raw.copies | raw.page("claims", "The verdicts", "index.html", cited)
    names = {title: name for name, title in TITLES.items()}
    for heading, exhibits in report.sections.items():
        for exhibit in (exhibit for exhibit in exhibits if any(exhibit.origins)):
            cells = tables.cells(exhibit.rows).rename(columns=tables.heading).to_dict("records")
            points = zip(_anchors(exhibit), cells, exhibit.origins, strict=True)
            back = f"{names.get(heading, 'index')}.html#{exhibit.name}"
            files |= raw.page(exhibit.name, exhibit.title, back, points)
    return files


def _claims(report: "Report") -> dict[str, Row]:
    """Return the claims that the pages show, by id: those that the user's rows test, or all."""
    rows = (report.claims.touched if report.evidence.given else report.claims).rows
    return {row["id"]: row for row in rows.to_dict("records")}


def _anchors(exhibit: Exhibit) -> list[str]:
    """Name each row's anchor after the line that the row has in the exhibit's CSV."""
    return [f"row-{nth + 2}" for nth in range(len(exhibit.rows))]


def _table(exhibit: Exhibit) -> Markup:
    cited = zip(_anchors(exhibit), exhibit.origins, strict=False)
    links = [origin and f"{raw_rows.FOLDER}/{exhibit.name}.html#{at}" for at, origin in cited]
    rows = exhibit.rows.drop(columns=_ONLY_IN_CSV, errors="ignore")
    html = tables.html(rows, links if any(links) else ())
    # An empty line would end the HTML in Markdown, and search needs a space between two cells.
    return Markup(" ".join(html.splitlines()).replace("><t", "> <t"))


def _amount(value: float | str | None, unit: str = "") -> str:
    if pd.isna(value) or isinstance(value, str):
        return value if isinstance(value, str) else ""
    value = round(value, 2) if unit == "%" else value
    unit = unit.removesuffix("s") if value == 1 and unit in _COUNTED else unit
    shown = f"{value:,.5g}" if abs(value) < 1e4 else tables.number(value)
    return shown + {"%": "%", "x": "×", "us": "\xa0µs", "": ""}.get(unit, f"\xa0{unit}")


def _claimed(row: Row) -> str:
    """Write the published value, as a bound if it is one."""
    value = _amount(row["published"], row["unit"])
    return f"{row['tolerance']} {value}" if row["tolerance"] in _BOUNDS else value


def _where(row: Row) -> str:
    """Say where the paper makes the claim, with "section" before each number."""
    return re.sub(r"(^|; )(?=[IVX]+\b|\d)", r"\1section ", row["section"])


def _found(row: Row) -> tuple[str, str]:
    """Write our value, and the range that open questions leave. An undecided claim has no value."""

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

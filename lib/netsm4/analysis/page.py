"""index.html: one offline page that opens with the verdicts and links each figure to its rows."""

import base64
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from netsm4 import __version__
from netsm4.analysis import tables
from netsm4.analysis.claims import GROUPS, Judged
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit

_HEADLINES = (
    *("sm4.loops", "sm4.one_port.gbps", "sm4.gain_over_aes", "sm4.gain_over_chacha"),
    *("sm4.thirty_ports.gbps", "sm4.4x2.keys", "sm4.rtt_overhead", "sm4.overhead_bound"),
)


def page(
    evidence: Evidence,
    sections: dict[str, list[Exhibit]],
    skipped: dict[str, str],
    claims: Judged,
    links: Mapping[str, str],
) -> str:
    """The page's text. Its pictures are inside it."""
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"amount": _amount, "picture": _picture, "table": _table}
    template = Path(__file__).with_name("page.html.j2").read_text(encoding="utf-8")
    rows = {row["id"]: row for row in claims.rows.to_dict("records")}
    groups = {
        heading: [rows[claim.id] for claim in group if claim.id in rows]
        for heading, _, group in GROUPS
    }
    return environment.from_string(template).render(
        version=__version__,
        evidence=evidence,
        measured=(claims.rows["source"] == "measured").sum(),
        counts=claims.counts,
        differing=claims.rows.query("verdict == 'differs'")["source"].value_counts(),
        headlines=[rows[name] for name in _HEADLINES if name in rows],
        groups={heading: group for heading, group in groups.items() if group},
        sections=sections,
        skipped=skipped,
        links=links,
        unjudged=claims.skipped,
        most=tables.MOST_HTML_ROWS,
    )


def _amount(value: float | str | None, unit: str) -> str:
    if pd.isna(value) or isinstance(value, str):
        return value if isinstance(value, str) else ""
    shown = f"{value:,.5g}" if abs(value) < 1e4 else tables.number(value)
    return shown + {"%": "%", "x": "×", "us": "\xa0µs"}.get(unit, f"\xa0{unit}")


def _picture(exhibit: Exhibit) -> str:
    return "data:image/png;base64," + base64.b64encode(exhibit.pictures["png"]).decode("ascii")


def _table(exhibit: Exhibit, with_origins: bool) -> Markup:
    return Markup(tables.html(exhibit.rows, exhibit.origins if with_origins else ()))

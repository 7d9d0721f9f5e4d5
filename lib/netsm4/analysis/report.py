"""Everything that the evidence supports, and the folder that it is written to."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from netsm4.analysis import figures, manual, raw_rows
from netsm4.analysis.claims import Judged, judge
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, Skipped
from netsm4.analysis.page import pages
from netsm4.files import DOCS, Paths, as_path
from netsm4.outputs import REPORT, remove_own, write_files
from netsm4.progress import progress_bar
from netsm4.records.writing import csv_text

NOTEBOOKS = "notebooks"  # the folder of the notebooks' pages, beside the report

_SUFFIXES = (".csv", ".pdf", ".png", ".tex")


@dataclass(frozen=True, eq=False)
class Report:
    """`sections` holds what could be drawn, and `skipped` says by name why the rest could not."""

    evidence: Evidence
    sections: dict[str, list[Exhibit]]
    skipped: dict[str, str]
    claims: Judged

    @property
    def exhibits(self) -> list[Exhibit]:
        return [exhibit for section in self.sections.values() for exhibit in section]

    def save(self, out: Paths, links: Mapping[str, str] | None = None) -> None:
        """Write index.html, claims.csv, each exhibit's files, the raw rows and the manual.

        They replace an earlier report. `links` maps the title of each notebook to its address,
        relative to the page; without it, the page links to the notebooks that are in the folder.
        """
        out = as_path(out)
        files: dict[str, str | bytes] = {"claims.csv": csv_text(self.claims.rows)}
        with progress_bar("Drawing", len(self.exhibits)) as advance:
            for exhibit in self.exhibits:
                files |= exhibit.contents()
                advance(1)
        links = _notebooks_in(out) if links is None else links
        sources = {(DOCS.parent / at).with_suffix(".ipynb"): at for at in links.values()}
        files |= manual.pages(sources)
        files |= pages(self.evidence, self.sections, self.skipped, self.claims, links)
        written = set(write_files(out, files, REPORT))
        earlier = [out / f"{name}{end}" for name in (*self.skipped, "gains") for end in _SUFFIXES]
        earlier += [*(out / raw_rows.FOLDER).rglob("*"), *(out / manual.FOLDER).glob("*")]
        remove_own((path for path in earlier if path not in written), REPORT)


def _notebooks_in(out: Path) -> dict[str, str]:
    """The address of each notebook's page that an earlier run left there, by the page's title."""
    links = {}
    for path in sorted((out / NOTEBOOKS).glob("*.html")):
        title = re.search(r"<title>(.*?)</title>", path.read_text("utf-8", "replace"), re.DOTALL)
        links[html.unescape(title[1]) if title else path.stem] = f"{NOTEBOOKS}/{quote(path.name)}"
    return links


def analyze(evidence: Evidence, baseline: str | None = None) -> Report:
    """Make every figure and table that has data, and judge every claim.

    With `baseline`, the report also has a table of every other program's gain over that one.
    """
    sections: dict[str, list[Exhibit]] = {}
    if baseline is not None:
        sections[figures.YOURS] = [figures.gains(evidence, baseline)]
    skipped = {}
    for heading, makers in figures.SECTIONS.items():
        for make in makers:
            try:
                exhibit = make(evidence)
            except Skipped as missing:
                skipped[make.__name__.replace("_", "-")] = str(missing)
            else:
                sections.setdefault(heading, []).append(exhibit)
    return Report(evidence, sections, skipped, judge(evidence))

"""Everything that the evidence supports, and the folder that it is written to."""

import json
from dataclasses import dataclass
from itertools import chain

from netsm4.analysis import figures, page, raw_rows
from netsm4.analysis.citations import cites_any
from netsm4.analysis.claims import Judged, judge
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Crowded, Exhibit, Skipped, name_of
from netsm4.files import Paths, as_path
from netsm4.outputs import REPORT, remove_own, write_files
from netsm4.progress import progress_bar
from netsm4.records.writing import csv_text

INDEX = "index.html"
SOURCES = "report.json"  # the pages as Markdown and the files that they link to, for the site
_SUFFIXES = (".csv", ".pdf", ".png", ".tex")
_NOT_IN_SECTIONS = ("gains", "fig1", "fig2", "fig3", "fig4", "fig5")
# The pages link to the manual and the course if `netsm4 reproduce` has left them in the folder.
_NEIGHBOURS = {"README": "The manual", "notebooks/00-index": "The course"}


@dataclass(frozen=True, eq=False)
class Report:
    """A report. `sections` has its figures and tables, and `skipped` says what others lack."""

    evidence: Evidence
    sections: dict[str, list[Exhibit]]
    skipped: dict[str, str]
    claims: Judged
    warnings: list[str]

    @property
    def exhibits(self) -> list[Exhibit]:
        return [exhibit for section in self.sections.values() for exhibit in section]

    def save(self, out: Paths) -> None:
        """Write the pages, claims.csv, each exhibit's files and the raw rows to a folder.

        They replace an earlier report, but never a file of the user's own.
        """
        out = as_path(out)
        files: dict[str, str | bytes] = {"claims.csv": csv_text(self.claims.rows)}
        with progress_bar("Drawing", len(self.exhibits)) as advance:
            for exhibit in self.exhibits:
                files |= exhibit.contents()
                advance(1)
        raw = raw_rows.RawRows(self.evidence)
        files |= page.raw_pages(self, raw)
        markdown = page.markdown_pages(self, raw)
        files[SOURCES] = json.dumps({"pages": markdown, "files": list(files)}, indent=1)
        beside = {at: title for at, title in _NEIGHBOURS.items() if (out / f"{at}.html").exists()}
        written = write_files(out, files | page.html_pages(markdown, beside), REPORT)

        names = [*map(name_of, chain(*figures.SECTIONS.values())), *_NOT_IN_SECTIONS]
        earlier = [out / f"{name}{end}" for name in names for end in _SUFFIXES]
        earlier += [out / f"{name}.html" for name in page.TITLES]
        earlier += (out / raw_rows.FOLDER).rglob("*")
        remove_own(set(earlier) - set(written), REPORT)


def analyze(evidence: Evidence, baseline: str | None = None) -> Report:
    """Judge every claim, and make every figure and table that has data.

    A report on a user's files has only the figures and tables that show a row of theirs. With
    `baseline`, it also has a table of every other program's gain over that one.
    """
    sections: dict[str, list[Exhibit]] = {}
    skipped, warnings = {}, list(evidence.warnings)
    for heading, makers in figures.SECTIONS.items():
        for make in makers if evidence.given or heading != figures.YOURS else ():
            name = name_of(make)
            try:
                exhibit = make(evidence)
                if evidence.given and not cites_any("\n".join(exhibit.origins), evidence.given):
                    raise Skipped("none of your rows belongs in it")
            except Skipped as reason:
                skipped[name] = str(reason)
                if isinstance(reason, Crowded):
                    warnings.append(f"{name} was not drawn: {reason}")
            else:
                sections.setdefault(heading, []).append(exhibit)
    if baseline is not None:
        sections.setdefault(figures.YOURS, []).append(figures.gains(evidence, baseline))
    return Report(evidence, sections, skipped, judge(evidence), warnings)

"""Everything that the evidence supports, and the folder that it is written to."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from netsm4.analysis import figures
from netsm4.analysis.claims import Judged, judge
from netsm4.analysis.evidence import Evidence
from netsm4.analysis.exhibit import Exhibit, Skipped
from netsm4.analysis.page import page
from netsm4.errors import Netsm4Error
from netsm4.files import write_text
from netsm4.progress import progress_bar
from netsm4.records.writing import write_csv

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

    def save(self, out: Path | str, links: Mapping[str, str] | None = None) -> None:
        """Write index.html, claims.csv and each exhibit's files, in place of an earlier report.

        `links` maps the title of each notebook to its address, relative to the page.
        """
        out = Path(out)
        outdated = self._outdated(out)
        with progress_bar("Drawing", len(self.exhibits)) as advance:
            for exhibit in self.exhibits:
                if exhibit.draw:
                    _ = exhibit.pictures  # Nothing is written until all is drawn.
                advance(1)
        text = page(self.evidence, self.sections, self.skipped, self.claims, links or {})
        write_csv(out / "claims.csv", self.claims.rows)
        for exhibit in self.exhibits:
            exhibit.save(out)
        for path in outdated:
            path.unlink()
        write_text(out / "index.html", text)

    def _outdated(self, out: Path) -> list[Path]:
        """An earlier report's files for what is now skipped. Refuses to touch a user's own."""
        names = [name for exhibit in self.exhibits for name in exhibit.files]
        targets = [out / name for name in (*names, "claims.csv", "index.html")]
        left = [out / f"{name}{suffix}" for name in self.skipped for suffix in _SUFFIXES]
        read = {Path(name).resolve() for name in self.evidence.files}
        earlier = (out / "claims.csv").exists()
        for path in targets:
            if path.resolve() in read or (path.exists() and not earlier):
                raise Netsm4Error(
                    f"{path} is not from a report and would be lost; give another --out"
                )
        return [path for path in left if earlier and path.exists() and path.resolve() not in read]


def analyze(evidence: Evidence) -> Report:
    """Make every figure and table that has data, and judge every claim."""
    sections: dict[str, list[Exhibit]] = {}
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

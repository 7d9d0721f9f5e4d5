"""The whole job: run the modelled campaign and the notebooks, and write the report and its site."""

from contextlib import chdir
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from netsm4.analysis import Report, analyze, read_evidence
from netsm4.analysis.report import INDEX
from netsm4.course import notebooks
from netsm4.course.design_figures import with_design_figures
from netsm4.course.record import modelled_files
from netsm4.errors import Netsm4Error
from netsm4.files import DATA, write_text
from netsm4.outputs import REPORT, check_free, remove_own, write_files
from netsm4.progress import progress_bar
from netsm4.website.building import site_of
from netsm4.website.sources import EXECUTED

_ROWS, _PAGES = "modelled", "notebooks"  # folders of the results
_WRITER = "reproduce"


@dataclass(frozen=True)
class Reproduction:
    """What a run made. `changed` names the fresh CSVs that differ from the shipped ones."""

    report: Report
    index: Path
    rows: Path
    pages: list[Path]
    changed: list[str]
    warnings: list[str]


def reproduce(out: Path) -> Reproduction:
    """Write everything under `out`, in place of an earlier run's files."""
    course = notebooks.shipped()
    pages = [f"{_PAGES}/{path.stem}.html" for path in course]
    _check_folder(out, [*pages, *(f"{EXECUTED}/{path.name}" for path in course)])
    failures = []
    with notebooks.running(course) as runs:
        files = modelled_files()
        report = with_design_figures(_report(files))
        write_files(out / _ROWS, files, _WRITER)
        report.save(out)
        with progress_bar("Running the notebooks", len(course)) as advance:
            for page, run in zip(pages, runs, strict=True):
                write_files(out / EXECUTED, {run.path.name: nbformat.writes(run.notebook)}, _WRITER)
                failures += [f"{run.failure} (see {out / page})"] if run.failure else []
                advance(1)
    # The site's pages take the place of the report's plain ones, and a later `analyze` may in turn.
    site = site_of(out)
    write_files(out, {page: site.files.pop(page) for page in pages}, _WRITER)
    rest = write_files(out, site.files, REPORT)
    remove_own({*out.glob("docs/*"), *out.glob("_images/*")} - set(rest), REPORT)
    if failures:
        raise Netsm4Error("; ".join(failures))
    kept = {path.name: path.read_text(encoding="utf-8") for path in (DATA / _ROWS).glob("*.csv")}
    changed = [name for name in files if name.endswith(".csv") and files[name] != kept.get(name)]
    written, warnings = [out / page for page in pages], report.warnings + site.warnings
    return Reproduction(report, out / INDEX, out / _ROWS, written, changed, warnings)


def _check_folder(out: Path, names: list[str]) -> None:
    """Refuse now, and not after minutes of work, a folder that cannot take the results."""
    out.mkdir(parents=True, exist_ok=True)
    for name in (INDEX, "claims.csv"):
        check_free(out / name, REPORT)
    for name in [*names, *(path.relative_to(DATA).as_posix() for path in (DATA / _ROWS).iterdir())]:
        check_free(out / name, _WRITER)
    with TemporaryDirectory(dir=out):
        pass


def _report(files: dict[str, str]) -> Report:
    """Read the rows under the names that they will have beside the report, which cites them."""
    with TemporaryDirectory() as folder, chdir(folder):
        for name, text in files.items():
            write_text(Path(_ROWS, name), text)
        evidence = read_evidence([_ROWS, *DATA.glob("compiler")])
    return analyze(replace(evidence, given={}))  # The rows are ours, and no user's.

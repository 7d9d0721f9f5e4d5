"""Run Sphinx and MyST-NB on the sources, and put the site in place of an earlier one."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from sphinx.application import Sphinx
from sphinx.util.console import strip_escape_sequences
from sphinx.util.docutils import docutils_namespace, patch_docutils

from netsm4.analysis.report import INDEX
from netsm4.errors import Netsm4Error
from netsm4.outputs import SITE, check_free, made_by, remove_own, write_files
from netsm4.website.sources import saved_report, sources

_UNUSED = (".buildinfo", "objects.inv", "*.map")


@dataclass(frozen=True)
class Site:
    """`files` has each file by its address, and `warnings` names each link that leads nowhere."""

    files: dict[str, bytes]
    warnings: list[str]


def site_of(results: Path) -> Site:
    """Build the site of the report that is saved in `results`. Nothing is written there."""
    pages, linked = saved_report(results)
    warnings = io.StringIO()
    with TemporaryDirectory() as folder, patch_docutils(), docutils_namespace():
        source, html, cache = (Path(folder, name) for name in ("source", "html", "cache"))
        for address, content in sources(pages, results).items():
            (source / address).parent.mkdir(parents=True, exist_ok=True)
            (source / address).write_bytes(content)
        settings = Path(__file__).parent
        Sphinx(source, settings, html, cache, "html", status=None, warning=warnings).build()
        paths = (path for path in sorted(html.rglob("*")) if not any(map(path.match, _UNUSED)))
        built = {p.relative_to(html).as_posix(): p.read_bytes() for p in paths if p.is_file()}
    said = strip_escape_sequences(warnings.getvalue()).replace(f"{source}{os.sep}", "")
    return Site(linked | built, said.splitlines())


def build_site(results: Path, out: Path) -> Site:
    """Write the site of a folder of results to `out`, and remove what an earlier site left."""
    if out.resolve() == results.resolve():
        raise Netsm4Error(f"the site would replace the report in {results}; give another --out")
    if out.exists() and not out.is_dir():
        raise Netsm4Error(f"{out} is a file; give a folder for the site")
    check_free(out / INDEX, SITE)
    site = site_of(results)
    written = write_files(out, site.files, SITE)
    remove_own(set(_files_below(out)) - set(written), SITE)
    return site


def _files_below(out: Path) -> Iterator[Path]:
    """Yield all files but those of another site, which may be kept in a folder of this one."""
    for folder, folders, names in os.walk(out):
        folders[:] = [name for name in folders if not made_by(Path(folder, name, INDEX), SITE)]
        yield from (Path(folder, name) for name in names)

"""`netsm4 site`: the report, the notebooks and the manual as one static site."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from netsm4.cli.options import AsJson


def command(
    results: Annotated[
        Path, typer.Argument(metavar="[RESULTS]", help="A folder that reproduce or analyze wrote.")
    ] = Path("results"),
    out: Annotated[Path, typer.Option(help="The folder for the site.")] = Path("site"),
    as_json: AsJson = False,
) -> None:
    """Make a website, with search, of a report, the notebooks and the manual.

    The site opens from disk with no network, and any web server can publish it. It shows the
    notebooks as they ran in RESULTS or, if they did not run there, as they were shipped.

    Example: netsm4 site results --out site
    """
    from netsm4.analysis.report import INDEX
    from netsm4.website.building import build_site

    site = build_site(results, out)
    for warning in site.warnings:
        print(warning, file=sys.stderr)
    if as_json:
        print(json.dumps({"index": str(out / INDEX), "files": len(site.files)}))
    else:
        print(f"The site is in {out}. Open {(out / INDEX).resolve()}")

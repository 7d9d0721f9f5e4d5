"""`python -m netsm4.course.record`: refresh the results that the repository keeps."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from netsm4.campaigns.measure import measure
from netsm4.campaigns.plan import Plan
from netsm4.course import contents, notebooks
from netsm4.errors import Netsm4Error
from netsm4.files import DATA, replacing, write_text


def record_notebooks(paths: Sequence[Path]) -> list[str]:
    """Store each notebook with new outputs, and give the reason for any that is not stored."""
    refused = []
    with notebooks.running(paths) as runs:
        for run in runs:
            if run.failure:
                refused.append(run.failure)
            elif marks := notebooks.blemishes(run.notebook):
                refused.append(f"{run.path.name} shows {marks[0]}; leave that out of its output")
            else:
                contents.refresh(run.notebook)
                notebooks.write(run.path, run.notebook)
                print(run.path)
    return refused


def modelled_files() -> dict[str, str]:
    """Run the modelled campaign from nothing, and give the text of each file by its name."""
    with TemporaryDirectory() as folder:
        measure(Plan(), Path(folder))
        return {path.name: path.read_text("utf-8") for path in sorted(Path(folder).iterdir())}


def record_data() -> None:
    """Make data/modelled again, and from it the README's figure and the manual's tables."""
    from netsm4.analysis import read_evidence
    from netsm4.analysis.figures.paper import fig7a
    from netsm4.course import manual_tables

    docs = DATA.parent / "docs"
    if not (DATA.parent / "lib").is_dir():
        raise Netsm4Error("this copy is installed, and has nothing to record; work in a checkout")
    for name, text in modelled_files().items():
        write_text(DATA / "modelled" / name, text)
    evidence = read_evidence()
    with replacing(docs / "fig7a.png") as draft:
        draft.write_bytes(fig7a(evidence).pictures("png")["png"])
    for page in manual_tables.pages():
        write_text(page, manual_tables.refreshed(page.read_text(encoding="utf-8"), evidence))
    print(DATA / "modelled", docs, sep="\n")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m netsm4.course.record",
        description="Refresh data/modelled, the manual's figures and the notebooks' outputs.",
        epilog="Example: python -m netsm4.course.record notebooks/01-t-tables.ipynb",
    )
    parser.add_argument("paths", nargs="*", type=Path, metavar="NOTEBOOK", help="only these")
    paths = parser.parse_args(arguments).paths
    try:
        if not paths:
            record_data()
        refused = record_notebooks(paths or notebooks.shipped() + notebooks.solutions())
    except (Netsm4Error, OSError) as error:
        refused = [str(error)]
    for reason in refused:
        print(f"netsm4: {reason}", file=sys.stderr)
    return 2 if refused else 0


if __name__ == "__main__":
    sys.exit(main())

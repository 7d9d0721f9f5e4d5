"""`netsm4 init`: hand out a lab."""

import json
import shlex
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from netsm4.cli.options import AsJson
from netsm4.errors import missing_extra


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder for the lab.")],
    student: Annotated[
        bool, typer.Option("--student", help="Leave out the solutions and the cells' outputs.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Copy the notebooks, each program's P4, the docs and the data into a folder of your own.

    A file that is already there is never replaced. To get a fresh copy of a file, delete it and
    run this command again.

    Example: netsm4 init my-lab --student
    """
    from netsm4.course.contents import INDEX
    from netsm4.course.handout import hand_out

    written, kept = hand_out(folder, student=student)
    if as_json:
        print(json.dumps({"written": list(map(str, written)), "kept": list(map(str, kept))}))
        return
    for path in kept:
        print(f"kept your {path}")
    print(f"wrote {len(written)} files in {folder}")
    if not find_spec("jupyterlab"):
        print(missing_extra("JupyterLab", "lab"))
    print(f"Run `jupyter lab {shlex.quote(str(folder))}`, and open notebooks/{INDEX}")

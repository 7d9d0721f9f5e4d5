"""`netsm4 new`: start a package for a cipher of the user's own."""

import json
import shlex
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from netsm4.cli.options import AsJson
from netsm4.errors import Netsm4Error
from netsm4.files import replacing


def command(
    name: Annotated[str, typer.Argument(help="The new program's name, such as speck.")],
    out: Annotated[Path, typer.Option(help="The folder that becomes the package.")],
    as_json: AsJson = False,
) -> None:
    """Write an installable package with a working toy cipher and its test.

    Once you have installed the package, every command accepts the new program's name. This
    command never overwrites a file.

    Example: netsm4 new speck --out speck
    """
    from netsm4.programs import SHIPPED
    from netsm4.programs.plugins import check_name
    from netsm4.programs.starter import package_files

    name = name.strip().lower()
    check_name(name, SHIPPED)
    files = {out / path: text for path, text in package_files(name).items()}
    for path in files:
        in_the_way = [path] if path.is_symlink() or path.exists() else []
        if in_the_way := in_the_way or [part for part in path.parents if part.is_file()]:
            raise Netsm4Error(f"{in_the_way[0]} is already there; give another folder to --out")
    with ExitStack() as drafts:  # No file appears until all of them are written.
        for path, text in files.items():
            drafts.enter_context(replacing(path)).write_bytes(text.encode())
    if as_json:
        print(json.dumps({"program": name, "files": [str(path) for path in files]}))
    else:
        print(*files, sep="\n")
        print(f"Install it with `pip install -e {shlex.quote(str(out.resolve()))}`.")

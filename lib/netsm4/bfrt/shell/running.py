"""Run a `bfrt_python` script, as the SDE's `run_bfshell.sh -b` does."""

import runpy
import traceback
from pathlib import Path
from typing import Any

from netsm4.bfrt.shell.tree import Root
from netsm4.errors import Netsm4Error


def run_script(script: Path, bfrt: Root) -> dict[str, Any]:
    """Run a script with the name `bfrt` defined, and return the names that it defines.

    A failure becomes one line that names the script's line, without quoting a key from it.
    """
    if not script.is_file():
        raise Netsm4Error(f"{script} is not a file; give the path of a bfrt_python script")
    try:
        return runpy.run_path(str(script), {"bfrt": bfrt}, "__main__")
    except SyntaxError as error:
        raise Netsm4Error(f"{error.filename or script}:{error.lineno}: {error.msg}") from None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f":{frame.lineno}" for frame in frames if frame.filename == str(script)]
        kind = "" if isinstance(error, Netsm4Error) else f"{type(error).__name__}: "
        said = " ".join([str(error).removeprefix("Error: "), *getattr(error, "__notes__", ())])
        raise Netsm4Error(f"{script}{''.join(lines[-1:])}: {kind}{said}") from None

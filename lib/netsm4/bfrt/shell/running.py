"""Run a `bfrt_python` script, as the SDE's `run_bfshell.sh -b` does."""

import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from netsm4.bfrt.shell.connection import BfRtTableError
from netsm4.bfrt.shell.tree import Root
from netsm4.errors import Netsm4Error


def run_script(script: Path, bfrt: Root) -> dict[str, Any]:
    """Run a script with the name `bfrt` defined, and return the names that it defines.

    A failure becomes one line with the number of the script's line. It does not quote that line,
    which may hold a key.
    """
    if not script.is_file():
        raise Netsm4Error(f"{script} is not a file; give the path of a bfrt_python script")
    try:
        with _imports_of_the_sde(script, bfrt):
            return runpy.run_path(str(script), {"bfrt": bfrt}, "__main__")
    except SyntaxError as error:
        raise Netsm4Error(f"{error.filename or script}:{error.lineno}: {error.msg}") from None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f":{frame.lineno}" for frame in frames if frame.filename == str(script)]
        kind = "" if isinstance(error, Netsm4Error) else f"{type(error).__name__}: "
        said = " ".join([str(error).removeprefix("Error: "), *getattr(error, "__notes__", ())])
        raise Netsm4Error(f"{script}{''.join(lines[-1:])}: {kind}{said}") from None


@contextmanager
def _imports_of_the_sde(script: Path, bfrt: Root) -> Iterator[None]:
    """Let a script import its neighbours, and `bfrtcli`, as it can in the SDE's shell."""
    folder, module = str(script.resolve().parent), ModuleType("bfrtcli")
    vars(module).update(bfrt=bfrt, BfRtTableError=BfRtTableError)
    sys.modules[module.__name__] = module
    sys.path.insert(0, folder)
    try:
        yield
    finally:
        del sys.modules[module.__name__]
        if folder in sys.path:
            sys.path.remove(folder)

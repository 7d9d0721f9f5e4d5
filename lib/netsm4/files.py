"""Where the shipped files are, what may name a path, and how to read and write a file whole."""

import errno
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from netsm4.errors import Netsm4Error

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries these folders inside the package; a checkout has them at its top.
_ROOT = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1]

CITATION = _ROOT / "CITATION.cff"
DATA = _ROOT / "data"
DOCS = _ROOT / "docs"
NOTEBOOKS = _ROOT / "notebooks"
P4SRC = _ROOT / "p4src"
TESTBEDS = _ROOT / "testbeds"
WIRESHARK = _ROOT / "wireshark"

_MAX_BYTES = 128 * 2**20  # of a file that a user brings
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[78])")
# The system reports these without the name of the file that was being written.
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def as_paths(paths: Paths) -> list[Path]:
    """Turn one path or several into a list, and expand `~` in each."""
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    # Unlike Path's, this expanduser leaves a name such as Excel's ~$run.csv as it is.
    return [Path(os.path.expanduser(path)) for path in several]  # noqa: PTH111


def as_path(path: Paths) -> Path:
    """Return the one path that was given, with `~` expanded. Refuse several."""
    paths = as_paths(path)
    if len(paths) != 1:
        raise Netsm4Error(f"{len(paths)} paths were given where one is needed; give one at a time")
    return paths[0]


def read_text(path: Path) -> str:
    """Read the text of a user's table, log or program, without a terminal's colour codes."""
    check_size(path, path.stat().st_size)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise Netsm4Error(f"{path}: not UTF-8 text; save it as UTF-8 (in Excel, as CSV UTF-8)")
    return _TERMINAL_CODE.sub("", text)


def check_size(path: Path, size: int) -> None:
    """Refuse a file that holds more bytes than the limit."""
    if size > _MAX_BYTES:
        raise Netsm4Error(
            f"{path}: larger than {_MAX_BYTES >> 20} MiB; split it into several files"
        )


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a draft that becomes `path` if the block succeeds, and is removed if it fails.

    Only its owner can read a `private` file: use it for anything that holds key material.
    This replaces any file. Where the user chooses the path, write through `netsm4.outputs`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        draft.touch(mode=0o600 if private else 0o666, exist_ok=False)
        yield draft
        draft.replace(path)
    except OSError as error:
        if error.filename == str(draft) or (error.errno in _NO_ROOM and not error.filename):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        with suppress(OSError):  # The draft has been renamed, or could not be made.
            draft.unlink()


def write_text(path: Path, text: str, *, private: bool = False) -> None:
    """Write UTF-8 with LF line ends, whole or not at all."""
    with replacing(path, private=private) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")

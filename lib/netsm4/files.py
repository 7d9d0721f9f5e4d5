"""Where the shipped files are, and how to write a file whole or not at all."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries these folders inside the package; a checkout has them at its top.
_ROOT = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1]

DATA = _ROOT / "data"
NOTEBOOKS = _ROOT / "notebooks"
P4SRC = _ROOT / "p4src"
TESTBEDS = _ROOT / "testbeds"


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a draft that becomes `path` if the block succeeds, and is removed if it fails.

    Only its owner can read a `private` file: use it for anything that holds key material.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    draft.touch(mode=0o600 if private else 0o666, exist_ok=False)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str, *, private: bool = False) -> None:
    """Write UTF-8 with LF line ends, whole or not at all."""
    with replacing(path, private=private) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")

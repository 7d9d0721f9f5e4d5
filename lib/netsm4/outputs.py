"""Writing where the user says, without replacing a file that the same writer did not make.

Each folder that we write to has a hidden list of what was written there: a line for each file, with
its SHA-256, its writer and its name. A file that has changed since then is the user's.
"""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

from netsm4.errors import Netsm4Error
from netsm4.files import Paths, as_path, replacing

LIST = ".netsm4-outputs"
REPORT = "analyze"  # the writer of figures, tables and claims, which are never read as evidence
SITE = "site"  # the writer of the site, which holds copies of them


def made_by(path: Path, by: str) -> bool:
    """Tell whether this file is just as that writer left it."""
    listed = _listed(path) if path.is_file() else set()
    return bool(listed) and (_digest(path), quote(by)) in listed


def is_result(path: Path) -> bool:
    """Tell whether a report wrote this file, even if it was edited or saved again since."""
    return any(writer in (REPORT, SITE) for _, writer in _listed(path))


def check_free(path: Path, by: str, *, force: bool | None = None) -> None:
    """Refuse a path whose file would be lost. `force` is None where there is no --force."""
    if path.exists() and not path.is_file():
        raise Netsm4Error(f"{path} is a folder or a device; give the name of a file")
    if force or not path.exists() or not path.stat().st_size or made_by(path, by):
        return
    edited = any(writer == quote(by) for _, writer in _listed(path))
    state = "has been edited" if edited else "is already there"
    otherwise = "" if force is None else ", or add --force"
    raise Netsm4Error(
        f"{path} {state}, and would be lost; move it, or choose another place for the "
        f"output{otherwise}"
    )


@contextmanager
def writing(
    path: Paths, by: str, *, private: bool = False, force: bool | None = None
) -> Iterator[Path]:
    """Yield a draft that becomes `path` if the block succeeds and no other's file is lost."""
    path = as_path(path)
    with replacing(path, private=private) as draft:
        yield draft
        _claim(path, _digest(draft), by, force)


def write_files(
    folder: Paths,
    files: Mapping[str, str | bytes],
    by: str,
    *,
    private: Collection[str] = (),
    force: bool | None = None,
) -> list[Path]:
    """Write texts or bytes under their names: all of them, or none if one cannot be written.

    `by` names the writer. `private` names the files that hold key material.
    """
    folder = as_path(folder)
    contents = {
        folder / name: text.encode() if isinstance(text, str) else text
        for name, text in files.items()
    }
    secret = {folder / name for name in private}
    digests = {path: hashlib.sha256(content).hexdigest() for path, content in contents.items()}
    for path, digest in digests.items():
        if not _holds(path, digest):
            check_free(path, by, force=force)
    # The drafts are renamed only when the stack closes, after all that needs room on the disk.
    with ExitStack() as drafts:
        for path, content in contents.items():
            drafts.enter_context(replacing(path, private=path in secret)).write_bytes(content)
            _claim(path, digests[path], by, force)
    return list(contents)


def remove_own(paths: Iterable[Path], by: str) -> None:
    """Delete those of the files that this writer made, and leave the others."""
    for path in [path for path in paths if made_by(path, by)]:
        path.unlink()


def _claim(path: Path, digest: str, by: str, force: bool | None) -> None:
    """List the content that is about to be at this path as the writer's, or refuse the path."""
    if not _holds(path, digest):
        check_free(path, by, force=force)
    elif not made_by(path, by):
        return  # The user's own file has the same bytes, and it stays theirs.
    if (digest, quote(by)) not in _listed(path):
        # One appended line is safe from other runs that write to this folder at once. It starts
        # with a line break, in case a full disk cut the line before it short.
        with path.with_name(LIST).open("a", encoding="ascii", newline="\n") as file:
            file.write(f"\n{digest} {quote(by)} {_name(path)}")


def _holds(path: Path, digest: str) -> bool:
    return path.is_file() and _digest(path) == digest


def _listed(path: Path) -> set[tuple[str, str]]:
    """Return the digest and the writer of each version of this file that was written here."""
    try:
        text = path.with_name(LIST).read_text(encoding="ascii", errors="replace")
    except FileNotFoundError:
        return set()
    name = [_name(path)]
    return {
        (words[0], words[1]) for words in map(str.split, text.splitlines()) if words[2:] == name
    }


def _name(path: Path) -> str:
    return quote(path.name, errors="surrogateescape")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

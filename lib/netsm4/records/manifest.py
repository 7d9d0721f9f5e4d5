"""A folder's manifest: which command remakes each of its files."""

import json
from pathlib import Path
from typing import Any

from netsm4.errors import Netsm4Error
from netsm4.files import write_text

NAME = "manifest.json"
FORMAT = 1


def read_manifest(folder: Path) -> dict[str, Any]:
    """Read a folder's manifest, or return an empty one if there is none yet.

    Its form is `{"format": 1, "files": {name: {"command": ...}}}`.
    """
    path = folder / NAME
    if not path.exists():
        return {"format": FORMAT, "files": {}}
    try:
        manifest = json.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise Netsm4Error(f"{path} is not JSON ({error}); fix it, or use another folder") from None
    if not isinstance(manifest, dict) or not isinstance(manifest.get("files"), dict):
        raise Netsm4Error(f"{path} is not a manifest that netsm4 wrote; use another folder")
    if manifest.get("format") != FORMAT:
        raise Netsm4Error(
            f"{path} has format {manifest.get('format')!r}, but this version of netsm4 reads "
            f"format {FORMAT}; upgrade netsm4"
        )
    return manifest


def record(folder: Path, filename: str, command: str | None, **details: Any) -> None:
    """Record the command that remakes one file, or None if it is typed in. Keep other records."""
    manifest = read_manifest(folder)
    files = {**manifest["files"], filename: {"command": command, **details}}
    manifest["files"] = dict(sorted(files.items()))
    write_text(folder / NAME, json.dumps(manifest, indent=2, ensure_ascii=False) + "\n")

"""A folder's manifest: which command remakes each of its files."""

import json
from pathlib import Path
from typing import Any

from netsm4.errors import Netsm4Error
from netsm4.files import write_text

NAME = "manifest.json"
FORMAT = 1


def read_manifest(folder: Path) -> dict[str, Any]:
    """`{"format": 1, "files": {name: {"command": ...}}}`, with no files if there is none yet."""
    path = folder / NAME
    if not path.exists():
        return {"format": FORMAT, "files": {}}
    try:
        manifest = json.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise Netsm4Error(f"{path}: not JSON ({error}); mend it, or use another folder") from None
    if not isinstance(manifest, dict) or not isinstance(manifest.get("files"), dict):
        raise Netsm4Error(f"{path}: not a manifest of netsm4; use another folder")
    if manifest.get("format") != FORMAT:
        raise Netsm4Error(
            f"{path}: format {manifest.get('format')!r}, and this netsm4 reads {FORMAT}; upgrade it"
        )
    return manifest


def record(folder: Path, filename: str, command: str | None, **details: Any) -> None:
    """Say how one file is remade (`None`: it is typed in), and keep what is said of the others."""
    manifest = read_manifest(folder)
    files = {**manifest["files"], filename: {"command": command, **details}}
    manifest["files"] = dict(sorted(files.items()))
    write_text(folder / NAME, json.dumps(manifest, indent=2, ensure_ascii=False) + "\n")

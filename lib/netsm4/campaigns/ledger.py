"""A campaign's folder. Rows are only ever added, so a campaign resumes where it stopped."""

import csv
import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from netsm4 import __version__
from netsm4.errors import Netsm4Error
from netsm4.files import write_text
from netsm4.programs.common.program import Program
from netsm4.programs.common.render import p4_digest
from netsm4.records.manifest import read_manifest, record
from netsm4.records.writing import csv_text
from netsm4.targets import TOFINO1

Row = Mapping[str, Any]
_ELSEWHERE = "nothing was changed; choose another --out"


def build_name(program: str, target: str) -> str:
    """Name one program on one chip, as a manifest does."""
    return program if target == TOFINO1.name else f"{program}.{target}"


class Ledger:
    """One CSV of a campaign. `settings` are what all of its rows have in common."""

    def __init__(self, path: Path, command: str, settings: Mapping[str, Any]) -> None:
        self.path, self._command, self._settings = path, command, dict(settings)
        self._text, self._builds = "", {}
        self._rows: dict[str, list[dict[str, str]]] = defaultdict(list)  # by program
        self._seen = self._on_disk()
        if not path.exists():
            return
        earlier = read_manifest(path.parent)["files"].get(path.name)
        if not isinstance(earlier, dict) or not isinstance(earlier.get("settings"), dict):
            raise Netsm4Error(f"{path} holds data that no campaign wrote; {_ELSEWHERE}")
        for name, value in settings.items():
            if earlier["settings"].get(name) != value:
                raise Netsm4Error(f"{path} was made with other settings ({name}); {_ELSEWHERE}")
        try:
            self._text = path.read_text(encoding="utf-8-sig").rstrip("\n") + "\n"
            self._index(self._text)
        except (UnicodeDecodeError, csv.Error, KeyError):
            raise self._edited() from None
        self._builds = dict(earlier.get("p4_sha256", {}))

    def admit(self, program: Program, source: str) -> None:
        """Refuse to mix one program's rows with those of another P4 text. `source` is what runs."""
        digest = p4_digest(source)
        if self._builds.setdefault(build_name(program.name, program.target.name), digest) != digest:
            raise Netsm4Error(
                f"{self.path} has rows from an earlier P4 text of {program.name}; {_ELSEWHERE}"
            )

    def find(self, program: Program | None, **cells: object) -> list[dict[str, str]]:
        """Find the rows of this program (or of none) and its chip that have these values."""
        rows = self._rows.get(build_name(program.name, program.target.name) if program else "", [])
        wanted = {name: str(value) for name, value in cells.items()}.items()
        return [row for row in rows if wanted <= row.items()]

    def add(self, rows: Sequence[Row]) -> None:
        """Append rows, all of them or none."""
        text = csv_text(rows)
        header, _, body = text.partition("\n")
        if self._text and not self._text.startswith(header + "\n"):
            raise self._edited()
        if self._on_disk() != self._seen:
            raise Netsm4Error(f"{self.path} was changed during the campaign; repeat the command")
        self._index(text)
        self._text = self._text + body if self._text else text
        builds = {name: digest for name, digest in self._builds.items() if name in self._rows}
        details = {"netsm4": __version__, "settings": self._settings, "p4_sha256": builds}
        record(self.path.parent, self.path.name, self._command, **details)
        write_text(self.path, self._text)
        self._seen = self._text.encode()

    def _index(self, text: str) -> None:
        for row in csv.DictReader(io.StringIO(text)):
            name = row["program"] and build_name(row["program"], row.get("target") or TOFINO1.name)
            self._rows[name].append(row)

    def _on_disk(self) -> bytes | None:
        return self.path.read_bytes() if self.path.exists() else None

    def _edited(self) -> Netsm4Error:
        return Netsm4Error(f"{self.path} has other columns than this campaign writes; {_ELSEWHERE}")

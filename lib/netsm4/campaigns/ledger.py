"""A campaign's folder. Rows are only ever added, so a campaign resumes where it stopped."""

import csv
import io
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

Row = Mapping[str, Any]
_ELSEWHERE = "nothing was changed; choose another --out"


class Ledger:
    """One CSV of a campaign. `settings` are what all of its rows have in common."""

    def __init__(self, path: Path, command: str, settings: Mapping[str, Any]) -> None:
        self.path, self._command, self._settings = path, command, dict(settings)
        self._text, self._builds, self._rows = "", {}, []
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
            self._rows = list(csv.DictReader(io.StringIO(self._text)))
        except (UnicodeDecodeError, csv.Error):
            raise self._edited() from None
        if self._rows and "program" not in self._rows[0]:
            raise self._edited()
        self._builds = dict(earlier.get("p4_sha256", {}))

    def admit(self, program: Program, build: Program | None = None) -> None:
        """Refuse to mix one program's rows with those of another P4 text. `build` is what runs."""
        digest = p4_digest((build or program).p4())
        if self._builds.setdefault(program.name, digest) != digest:
            raise Netsm4Error(
                f"{self.path} has rows from an earlier P4 text of {program.name}; {_ELSEWHERE}"
            )

    def find(self, **cells: object) -> list[dict[str, str]]:
        """The rows that have these values."""
        wanted = {name: str(value) for name, value in cells.items()}.items()
        return [row for row in self._rows if wanted <= row.items()]

    def add(self, rows: Sequence[Row]) -> None:
        """Append rows, all of them or none."""
        text = csv_text(rows)
        header, _, body = text.partition("\n")
        if self._text and not self._text.startswith(header + "\n"):
            raise self._edited()
        self._rows += csv.DictReader(io.StringIO(text))
        self._text = self._text + body if self._text else text
        builds = {name: digest for name, digest in self._builds.items() if self.find(program=name)}
        details = {"netsm4": __version__, "settings": self._settings, "p4_sha256": builds}
        record(self.path.parent, self.path.name, self._command, **details)
        write_text(self.path, self._text)

    def _edited(self) -> Netsm4Error:
        return Netsm4Error(f"{self.path} no longer has a campaign's columns; {_ELSEWHERE}")

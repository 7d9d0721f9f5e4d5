"""A tool's log, and the rows that its reader has taken from it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from netsm4.errors import Netsm4Error

_JSON_START = re.compile(r"^[ \t]*(?=\{|\[\s*\{)", re.MULTILINE)


@dataclass
class Log:
    """A log's lines without colour codes, the values that the user added, and what was read.

    `rows` are of one `kind` of raw file, and each has the first and the last line behind it.
    `notes` say what was converted, assumed or left out.
    """

    path: Path
    lines: list[str]
    settings: dict[str, Any]
    kind: str = "sweep"
    rows: list[tuple[dict[str, Any], int, int]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, row: dict[str, Any], *lines: int) -> None:
        self.rows.append((row, min(lines), max(lines)))

    def error(self, line: int, message: str) -> Netsm4Error:
        return Netsm4Error(f"{self.path}:{line}: {message}")

    def documents(self) -> Iterator[tuple[int, Any]]:
        """Yield each JSON object, alone or in a list, with its line. Skip the prompts between."""
        text, end, line = "\n".join(self.lines), 0, 1
        while start := _JSON_START.search(text, end):
            line += text.count("\n", end, start.end())
            try:
                document, end = json.JSONDecoder().raw_decode(text, start.end())
            except (ValueError, RecursionError) as error:
                at = getattr(error, "lineno", line)
                raise self.error(at, "the JSON is cut off or damaged; save it again") from None
            for one in document if isinstance(document, list) else [document]:
                yield line, one
            line += text.count("\n", start.end(), end)

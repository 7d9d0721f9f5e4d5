"""What a reader of one tool's log is given, and what it hands back."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from netsm4.errors import Netsm4Error

_JSON_START = re.compile(r"^[ \t]*(?=\{|\[\s*\{)", re.MULTILINE)


@dataclass(frozen=True)
class Log:
    """A log's lines without colour codes, and the values that the user added."""

    path: Path
    lines: list[str]
    settings: dict[str, Any]

    def error(self, line: int, message: str) -> Netsm4Error:
        return Netsm4Error(f"{self.path}:{line}: {message}")

    def documents(self) -> Iterator[tuple[int, Any]]:
        """Yield each JSON document with its first line, and skip the prompts between them."""
        text, end, line = "\n".join(self.lines), 0, 1
        while start := _JSON_START.search(text, end):
            line += text.count("\n", end, start.end())
            try:
                document, end = json.JSONDecoder().raw_decode(text, start.end())
            except (ValueError, RecursionError) as error:
                at = getattr(error, "lineno", line)
                raise self.error(at, "the JSON is cut off or damaged; save it again") from None
            yield line, document
            line += text.count("\n", start.end(), end)


@dataclass
class Found:
    """A log's results, of one kind of raw file.

    `notes` say what was converted, assumed or left out. `lines` are those behind each row.
    """

    kind: str = "sweep"
    rows: list[dict[str, Any]] = field(default_factory=list)
    lines: list[tuple[int, int]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, row: dict[str, Any], *lines: int) -> None:
        self.rows.append(row)
        self.lines.append((min(lines), max(lines)))

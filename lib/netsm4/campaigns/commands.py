"""Start a command that the user gave, with its placeholders filled in. No shell is involved."""

import re
import shlex
import subprocess
from collections.abc import Mapping
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import IO

from netsm4.errors import Netsm4Error


class Logs:
    """A new folder for what those commands read and print, so that no user's file is lost."""

    def __init__(self, out: Path) -> None:
        self._out = out

    @cached_property
    def folder(self) -> Path:
        """Make the first folder of logs-1, logs-2 and so on that does not exist yet."""
        folders = (self._out / f"logs-{number}" for number in count(1))
        folder = next(folder for folder in folders if not folder.exists())
        folder.mkdir(parents=True)
        return folder


def start(
    option: str, template: str, values: Mapping[str, object], log: IO[bytes]
) -> subprocess.Popen[bytes]:
    """Start a command. It is split into words first, so a value with a space stays one word."""

    def fill(found: re.Match[str]) -> str:
        if found[1] not in values:
            known = ", ".join(f"{{{name}}}" for name in values)
            raise Netsm4Error(
                f"{option} has the unknown placeholder {found[0]}; choose from {known}"
            )
        return str(values[found[1]])

    try:
        words = [re.sub(r"(?<!\$)\{(\w+)\}", fill, word) for word in shlex.split(template)]
    except ValueError as error:
        raise Netsm4Error(f"{option} is not a command ({error}); check its quotes") from None
    if not words:
        raise Netsm4Error(f"{option} is empty; give it a command")
    try:
        return subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    except OSError as error:
        raise Netsm4Error(f"{option}: cannot run {words[0]} ({error.strerror})") from None

"""The one family of errors that a user can cause."""

import re

# How a Python caller spells each flag that the library's messages advise.
_ARGUMENTS = {
    r"--target (tofino\d)": r'target="\1"',
    r"--set (\w+)=([\w-]+)": r'settings={"\1": "\2"}',
    r"--column (\w+)=(\w+)": r'columns={"\1": "\2"}',
    r"--(ours|decrypt)\b": r"\1=True",
    r"--no-check\b": "check=False",
    r"--out\b": "output folder",
    r"--payload\b": "`payloads`",
    r"--set\b": "`settings`",
    r"--(baseline|counter|generator|nonce|samples|seconds|start|target|trials)\b(?!-)": r"`\1`",
}


class Netsm4Error(Exception):
    """One line that names the file, the value and the fix. It never holds a key."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, so a notebook gets the same one line."""
        return [f"{type(self).__name__}: {in_python(str(self))}"]


def in_python(message: str) -> str:
    """Reword a message's flags as arguments, except in a command that it quotes in backticks."""
    if "in Python" in message:
        return message
    parts = message.split("`")
    for flag, argument in _ARGUMENTS.items():
        parts[::2] = [re.sub(flag, argument, part) for part in parts[::2]]
    return "`".join(parts)


def missing_extra(what: str, extra: str) -> str:
    """The line for a feature whose packages the plain install leaves out."""
    install = f'pip install --constraint requirements.lock --editable ".[{extra}]"'
    return f"{what} is not installed; in netsm4's source folder, run {install}"

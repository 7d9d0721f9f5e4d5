"""Render the templates of p4src/ as one P4 file, and name a P4 text by its digest."""

import hashlib
import re
import traceback
from functools import cache
from pathlib import Path

import jinja2

from netsm4.errors import Netsm4Error
from netsm4.files import P4SRC, as_path
from netsm4.programs.common import wire

_BANNER = re.compile(r"^// ==== (.+)$", re.MULTILINE)
_CONTENTS = "// Contents\n"
_NOTHING = "\0"


class _Undefined(jinja2.StrictUndefined):
    """An undefined name is also reported where an integer is needed, as in `range`."""

    __index__ = jinja2.StrictUndefined.__int__


def _whole_lines(value: object) -> object:
    """Print a piece of P4 without its last line end, and let an empty piece take no line."""
    if isinstance(value, str | jinja2.environment.TemplateModule) and value != "\n":
        return str(value).rstrip("\n") or _NOTHING
    return value


@cache
def _environment(folder: Path | None) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, P4SRC] if folder else P4SRC, "utf-8-sig"),
        undefined=_Undefined,
        finalize=_whole_lines,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["wire"] = wire
    return environment


def render(template: str, folder: Path | str | None = None, /, **context: object) -> str:
    """Render a template. Lines `// ==== Title` become banners, and `// Contents` lists them."""
    try:
        text = (
            _environment(as_path(folder).resolve() if folder else None)
            .get_template(template)
            .render(context)
        )
    except jinja2.TemplateNotFound as error:
        where = f"in {folder} or" if folder else "in a folder given as `templates=`, or"
        raise Netsm4Error(f"there is no template {error.name} {where} in {P4SRC}") from None
    except Netsm4Error:
        raise
    except Exception as error:  # An expression in a template may raise anything.
        # Jinja gives each template a frame of the traceback, with the template's own line.
        frames = traceback.extract_tb(error.__traceback__)
        places = [f"{at.filename}:{at.lineno}" for at in frames if not at.filename.endswith(".py")]
        kind = type(error).__name__
        why = error.message if isinstance(error, jinja2.TemplateError) else f"{kind}: {error}"
        raise Netsm4Error(f"{places[-1] if places else template}: {why}") from None
    text = re.sub(rf"(?m)^ *{_NOTHING}\n|{_NOTHING}", "", text)
    text = re.sub(r"\n{3,}", "\n\n", text.lstrip("\n"))
    parts = list(_BANNER.finditer(text))
    lines = [text.count("\n", 0, part.start()) + 1 + len(parts) for part in parts]
    listing = "".join(
        f"//   {part[1]:<36} line {n}\n" for part, n in zip(parts, lines, strict=True)
    )
    text = _BANNER.sub(lambda part: f"{part[0]} ".ljust(100, "="), text)
    return text.replace(_CONTENTS, _CONTENTS + listing, 1)


def p4_digest(source: str) -> str:
    """Compute the SHA-256 of a P4 text without its comments and white space."""
    bare = re.sub(r"//[^\n]*|/\*.*?\*/|\s+", "", source, flags=re.DOTALL)
    return hashlib.sha256(bare.encode()).hexdigest()

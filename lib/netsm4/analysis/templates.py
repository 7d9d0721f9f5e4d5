"""Fill the report's templates, in which every value stays text, and turn Markdown into HTML."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.attrs import attrs_block_plugin

_FOLDER = Path(__file__).with_name("pages")
STYLE = _FOLDER / "report.css"

# These end a line, or mean something within one, in HTML, Markdown or MyST. An underscore between
# two letters means nothing.
_MARKUP = re.compile(r"""[\n\r<>&"'\\`*\[\]{}$|]|(?<![^\W_])_|_(?![^\W_])""")


def _as_text(value: object) -> Markup:
    if isinstance(value, Markup):
        return value
    return Markup(_MARKUP.sub(lambda found: f"&#{ord(found[0])};", str(value)))


_TEMPLATES = Environment(
    loader=FileSystemLoader(_FOLDER),
    autoescape=True,
    finalize=_as_text,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def rendered(template: str, **values: Any) -> str:
    """Fill a template of the folder pages/. A value must not be the start of a Markdown line."""
    return _TEMPLATES.get_template(template).render(**values)


def as_html(markdown: str, pages: Collection[str]) -> Markup:
    """Turn Markdown into HTML. A link to any other page than these becomes plain text."""
    parser = MarkdownIt().use(attrs_block_plugin)
    tokens = parser.parse(markdown)
    for link in (child for token in tokens for child in token.children or ()):
        if link.type == "link_open" and str(link.attrs["href"]).endswith(".md"):
            name = str(link.attrs["href"]).removesuffix(".md")
            link.attrs = {"href": f"{name}.html"} if name in pages else {"title": f"See {name}.md"}
    return Markup(parser.renderer.render(tokens, parser.options, {}))

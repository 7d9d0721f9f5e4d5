"""An interactive view as one piece of HTML: a custom element, its data and its script.

It needs no kernel and no network, so the same output works in JupyterLab and in a saved page.
"""

import json
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent


@dataclass(frozen=True, repr=False)
class View:
    """`name` is that of the script beside this file which draws `data`."""

    name: str
    title: str
    data: dict[str, Any]

    def __repr__(self) -> str:
        return self.title

    def html(self) -> str:
        """Give the view as HTML. Where scripts may not run, as on GitHub, it shows a sentence."""
        tag = f"netsm4-{self.name}"
        common, script, style = (
            (_HERE / name).read_text(encoding="utf-8")
            for name in ("view.js", f"{self.name}.js", "view.css")
        )
        data = escape(json.dumps(self.data, separators=(",", ":")), quote=False)
        return (
            f"<{tag} data-lm-suppress-shortcuts data-json='{data.replace(chr(39), '&#39;')}'>"
            f"{escape(self.title)}: to use it, run this cell in JupyterLab, or open this "
            f"notebook's page in the results.</{tag}>\n"
            f"<script>(() => {{\n{common}\n{script}\n"
            f"define({json.dumps(tag)}, {json.dumps(style)}, draw);\n}})();</script>"
        )

    _repr_html_ = html

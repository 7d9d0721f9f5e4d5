"""A widget that shows a picture, and draws it again when asked."""

import io
from collections.abc import Callable

import ipywidgets as widgets

from netsm4.analysis.exhibit import Exhibit
from netsm4.analysis.style import styled


class Screen:
    def __init__(self, picture: Callable[[], Exhibit]) -> None:
        self._picture = picture
        self.image = widgets.Image(format="png", layout={"width": "945px", "max_width": "100%"})
        self.refresh()

    def refresh(self, _: object = None) -> None:
        exhibit, content = self._picture(), io.BytesIO()
        with styled():
            exhibit.figure().savefig(content, format="png", metadata={"Title": exhibit.title})
        # Give it no tooltip: JupyterLab then fails to show an Image, which has no description.
        self.image.value = content.getvalue()

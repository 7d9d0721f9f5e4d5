"""Sphinx's settings for a site that loads nothing from the network and opens from disk."""

import html
import re

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish
from sphinx.writers.html5 import HTML5Translator

from netsm4 import __version__
from netsm4.analysis.templates import STYLE

project = "netsm4"
extensions = ["myst_nb", "sphinx.ext.githubpages"]
smartquotes = False
highlight_language = "none"
suppress_warnings = ["misc.highlighting_failure"]  # Pygments knows no P4, and shows it plain.

myst_enable_extensions = ["amsmath", "attrs_block", "dollarmath", "html_image"]
myst_heading_anchors = 4
nb_execution_mode = "off"
nb_merge_streams = True

html_theme = "furo"
html_title = f"netsm4 {__version__}"
templates_path = ["theme/templates"]
html_static_path = ["theme/static", str(STYLE)]
html_css_files = [STYLE.name, "site.css"]
html_js_files = ["site.js"]
html_math_renderer = "mathml"
html_copy_source = False
html_use_index = False
html_show_copyright = False
html_permalinks = False


class SearchWithNumbers(SearchEnglish):
    """English, in which 214, 7.365 and --ours are words too.

    Sphinx ignores a word of digits, and takes a leading dash to mean "without". So both the index
    and the query put a space before such a word.
    """

    pattern = r"--\w[\w-]*|\d+(?:[.,]\d+)*\b|\w+"
    js_splitter_code = rf"""
        var splitQuery = (query) =>
            (query.match(/{pattern}/g) ?? []).map((word) => word.replace(/^(?=[-\d])/, " "));
    """

    def split(self, input: str) -> list[str]:
        words = re.findall(self.pattern, html.unescape(input), re.ASCII)
        return [re.sub(r"^(?=[-\d])", " ", word) for word in words]


def _inline_math(translator: HTML5Translator, node: nodes.math) -> None:
    translator.body.append(f'<span class="formula">{convert(node.astext())}</span>')
    raise nodes.SkipNode


def _block_math(translator: HTML5Translator, node: nodes.math_block) -> None:
    # latex2mathml lays out `aligned` as plain text, and numbers the rows of `align`.
    math = convert(node.astext().replace("{aligned}", "{align*}"), display="block")
    translator.body.append(f'<div class="formula">{math}</div>')
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.add_search_language(SearchWithNumbers)
    # Browsers draw MathML by themselves. Sphinx's default, MathJax, comes from another host.
    app.add_html_math_renderer("mathml", (_inline_math, None), (_block_math, None))

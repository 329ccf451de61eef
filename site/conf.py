"""Sphinx's configuration. `opspec site` copies this folder, adds the generated pages and builds the copy."""

import gc

from pygments.lexer import RegexLexer
from pygments.token import Comment, Generic, Keyword, Name, Number, String, Text

from opspec import __version__

# Sphinx would spend a sixth of its time looking for garbage among its nodes.
gc.set_threshold(100_000)

project = html_title = "opspec"
release = __version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "opspec.manual.proposal_search"]
exclude_patterns = ["_*"]
# Quotes and dashes stay as typed: flags and titles must not be rewritten.
smartquotes = False
highlight_language = "none"

myst_enable_extensions = ["attrs_block"]
myst_heading_anchors = 4

default_role = "literal"
autodoc_typehints = "none"
napoleon_custom_sections = [("Orders", "params_style")]

html_theme = "furo"
html_theme_options = {"top_of_page_buttons": []}
html_static_path = ["_static"]
html_extra_path = ["_extra"]
html_css_files = ["opspec.css"]
html_js_files = ["opspec.js"]
html_favicon = "_static/icon.svg"
html_copy_source = html_show_copyright = html_show_sphinx = html_use_index = False


class WebIdlLexer(RegexLexer):
    """Pygments' own rejects `= {}` and `sequence<[EnforceRange] long>`, which WebNN is full of."""

    tokens = {  # noqa: RUF012
        "root": [
            (r"//.*", Comment),
            (r'"[^"]*"', String),
            (r"\[\w+\]", Name.Decorator),
            (r"(partial|interface|dictionary|enum|typedef|optional|required|or|true|false)\b", Keyword),
            (r"(ML\w+|\w+String|sequence|unsigned|long|float|double|boolean|bigint)\b", Name.Class),
            (r"-?\d[\d.e+-]*", Number),
            (r"\w+|\W", Text),
        ]
    }


class TranscriptLexer(RegexLexer):
    """Only `$` is a prompt. Pygments' own takes the `#1` that `opspec explain` prints for one."""

    tokens = {"root": [(r"\$ .*\n", Generic.Strong), (r".*\n", Text)]}  # noqa: RUF012


def setup(app):
    app.add_lexer("console", TranscriptLexer)
    app.add_lexer("webidl", WebIdlLexer)

"""The generator's Markdown, with what MyST adds to it."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from pygments.lexers import JavascriptLexer
from pygments.token import Error

from opspec_gen.render import figures
from opspec_gen.render.dialects import Cells, Markdown
from opspec_gen.render.sections import blocks
from opspec_model.sources.bikeshed.markup import Markup, attribute, one_line

type Pages = dict[str, str]
"""The text of each generated file, by its path under the site's source."""


class Myst(Markdown):
    # Roles, comments, targets and rules.
    _SPECIAL = re.compile(Markdown._SPECIAL.pattern + r"|[{}#]|^[%(:]")

    def code(self, value: object) -> Markup:
        return Markup(re.sub(r"^<code>", '<code class="docutils literal">', super().code(value)))

    def code_block(self, source: str, language: str = "js") -> Markup:
        """Valid JavaScript that Pygments cannot read goes without colour, since Sphinx would warn."""
        is_lost = language == "js" and any(kind is Error for kind, _ in JavascriptLexer().get_tokens(source))
        return super().code_block(source, "text" if is_lost else language)

    def folded_code(self, summary: str, source: str) -> Markup:
        """Print code in a closed fold. It takes one line of the source, so it fits in a table's cell."""
        escaped = re.sub(r"[^A-Za-z0-9]", lambda match: f"&#{ord(match[0])};", source)
        return Markup(f"<details><summary>{self.text(summary)}</summary><pre>{escaped}</pre></details>")

    def prose(self, bikeshed: str) -> Markup:
        """Convert a paragraph's prose.

        `from_bikeshed` is for a table's cell, where a bar needs a backslash.
        """
        return Markup(self.from_bikeshed(bikeshed).replace("\\|", "|"))

    def message(self, text: str) -> Markup:
        """Escape plain text in which backticks mark code, as in opspec's own messages."""
        pieces = re.split(r"`([^`]+)`", one_line(text))
        # Escaping drops the spaces at the ends of a piece.
        spaced = [re.sub(r"\S(.*\S)?", lambda words: self.text(words[0]), piece) for piece in pieces]
        spaced[1::2] = map(self.code, pieces[1::2])
        return Markup("".join(spaced))

    def notice(self, title: str, *parts: str) -> Markup:
        return Markup(f"~~~{{admonition}} {self.text(title)}\n:class: warning\n\n{blocks(parts)}\n~~~")

    def page_link(self, title: object, page: str) -> Markup:
        """Link to a page or a download of the site. Sphinx checks it."""
        return Markup(f"[{self.text(title)}](<{page}>)")

    def file_link(self, title: object, address: str) -> Markup:
        """Link to a file that Sphinx copies without reading it, such as a proposal's HTML."""
        return Markup(f'<a href="{attribute(quote(address, "/#"))}">{self.text(title)}</a>')

    def heading(self, title: object, level: int = 2) -> Markup:
        return Markup(f"{'#' * level} {self.text(title)}")

    def bullets(self, items: Sequence[object]) -> Markup:
        return Markup("\n".join(f"- {self.text(item)}" for item in items))

    def badge(self, word: str) -> Markup:
        return Markup(f'<span class="badge {attribute(word)}">{self.text(word)}</span>')

    def rows(self, head: Cells, rows: Sequence[Cells], style: str = "") -> Markup:
        """A table of plain data, or nothing if it has no rows. `style` names classes of the style sheet."""
        classes = "{" + " ".join(f".{name}" for name in style.split()) + "}\n" if style else ""
        return Markup(classes + figures.data_table(self, rows, head) if rows else "")

    def page(self, title: object, *parts: str, listed: bool = True, wide: bool = False) -> str:
        """A page that is not `listed` stays out of the navigation. A `wide` one takes its contents' room."""
        settings = [*([] if listed else ["orphan: true"]), *(["hide-toc: true"] if wide else [])]
        front = "\n".join(["---", *settings, "---"]) if settings else ""
        return blocks([front, self.heading(title, 1), *parts]) + "\n"


md = Myst()

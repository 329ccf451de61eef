"""The two languages that splices write: Bikeshed, and the Markdown of a code host."""

import html
import re
from collections.abc import Sequence
from typing import Protocol

from opspec_gen.render.engine import render
from opspec_model.sources.bikeshed import markup
from opspec_model.sources.bikeshed.markup import Markup, one_line

type Cells = Sequence[object]

# A column of cells with at most this many characters does not wrap.
_SHORT = 12
_DIFF_TAGS = {"+": "ins", "-": "del"}


class Dialect(Protocol):
    def text(self, value: object) -> Markup: ...
    def code(self, value: object) -> Markup: ...
    def code_block(self, source: str, language: str = "js") -> Markup: ...
    def link(self, title: object, url: str) -> Markup: ...
    def from_bikeshed(self, prose: str) -> Markup: ...
    def table(
        self, head: Cells, rows: Sequence[Cells], caption: object = None, id: str | None = None
    ) -> Markup: ...


class Bikeshed:
    text = staticmethod(markup.text)
    code = staticmethod(markup.code)
    link = staticmethod(markup.link)

    @staticmethod
    def code_block(source: str, language: str = "js") -> Markup:
        block = markup.code_block(source, language)
        if language != "diff":
            return block
        # Bikeshed has no colours for a diff.
        lines = [
            f"  <{tag}>{line[2:]}</{tag}>" if (tag := _DIFF_TAGS.get(sign[:1])) else line
            for sign, line in zip(source.split("\n"), block.split("\n")[1:-1], strict=True)
        ]
        return Markup("\n".join(['<pre class="diff">', *lines, "</pre>"]))

    def from_bikeshed(self, prose: str) -> Markup:
        return Markup(prose)

    def table(
        self, head: Cells, rows: Sequence[Cells], caption: object = None, id: str | None = None
    ) -> Markup:
        kinds = [
            "number" if numeric else "short" if all(len(str(row[n])) <= _SHORT for row in rows) else "long"
            for n, numeric in enumerate(_numeric_columns(head, rows))
        ]
        # On a phone, several columns of text leave no room beside the one that names the row.
        stacks = len(head) > 2 and "long" in kinds[1:]
        labels = [html.unescape(re.sub(r"<[^>]*>", "", self.text(title))) for title in head]
        return render(
            "table.bs",
            head=head,
            rows=rows,
            kinds=kinds,
            caption=caption,
            id=id,
            stacks=stacks,
            labels=labels,
        )


class Markdown:
    _SPECIAL = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#=]|^[-+](?![\d∞])|!$")

    def text(self, value: object) -> Markup:
        if isinstance(value, Markup):
            return value
        plain = one_line(value).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        escaped = self._SPECIAL.sub(r"\\\g<0>", plain)
        # Only a number at the start could open a list.
        return Markup(re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", escaped))

    def code(self, value: object) -> Markup:
        line = one_line(value)
        return Markup(f"<code>{self.text(line)}</code>" if re.search(r"[`|]|<!--|^$", line) else f"`{line}`")

    def code_block(self, source: str, language: str = "js") -> Markup:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", source))])
        return Markup(f"{fence}{'webidl' if language == 'idl' else self.text(language)}\n{source}\n{fence}")

    def link(self, title: object, url: str) -> Markup:
        return Markup(f"[{self.text(title)}](<{markup.web_address(url).replace('|', '%7C')}>)")

    def from_bikeshed(self, prose: str) -> Markup:
        """Convert inline markup, in which links become their text."""
        prose = re.sub(r"\{\{(?:[^{}]*[/|])?([^{}]*)\}\}", r"`\1`", prose)
        prose = re.sub(r"\[=(?:[^\]]*[/|])?([^\]]*)=\]", r"\1", prose)
        return Markup(prose.replace("|", "\\|"))

    def table(
        self, head: Cells, rows: Sequence[Cells], caption: object = None, id: str | None = None
    ) -> Markup:
        rule = [Markup("--:" if numeric else "---") for numeric in _numeric_columns(head, rows)]
        lines = [f"| {' | '.join(map(self.text, row))} |" for row in (head, rule, *rows)]
        return Markup("\n".join([*lines, *(["", self.text(caption)] if caption else [])]))


def _numeric_columns(head: Cells, rows: Sequence[Cells]) -> list[bool]:
    number = re.compile(r"[−+-]?([\d,.]+(e[−+-]?\d+)?[%×]?|∞)|NaN|—")
    return [all(number.fullmatch(str(row[column])) for row in rows) for column in range(len(head))]

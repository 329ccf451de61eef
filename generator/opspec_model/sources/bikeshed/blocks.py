"""Finds the parts of a Bikeshed source that are not prose: comments, Web IDL, JavaScript and other code."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Literal

from opspec_model.sources.bikeshed.text import Span

type BlockKind = Literal["comment", "idl", "javascript", "other"]

_ATTRIBUTES = r"""(?:"[^"<\n]*"|'[^'<\n]*'|[^<>])*+"""
_MARKUP = re.compile(
    rf"<!--|<(?P<close>/?)(?P<tag>pre|xmp|script|style|div)(?=[\s>])(?P<attributes>{_ATTRIBUTES})>"
    r"|^[ \t]*(?P<fence>`{3,}|~{3,})(?P<language>[^`\n]*)$|`[^`\n]+`",
    re.I | re.M,
)
_IDL = re.compile(r"""\b(?:type|class)\s*=\s*(?:["'][\w\s-]*?)?(?<![\w-])idl(?![\w-])""", re.I)
_LANGUAGE = re.compile(r"""(?:highlight\s*=\s*["']?|\blang(?:uage)?-)([\w+-]+)""", re.I)
_DATA_BLOCK = re.compile(r"\b(?:idl|metadata|anchors|biblio|link-defaults|include[\w-]*)\b", re.I)
_EXAMPLE = re.compile(r"""class\s*=\s*(?:["'][^"']*)?\bexample\b""", re.I)
_JAVASCRIPT = ("js", "javascript", "mjs", "ecmascript")
_INLINE_TAGS = "a|b|i|code|var|em|strong|mark|span|ins|dfn"


class Block:
    """The content of a comment, of a `<pre>`, `<xmp>`, `<script>` or `<style>`, or of a fenced block."""

    def __init__(
        self, kind: BlockKind, source: str, span: Span, is_escaped: bool = False, is_example: bool = False
    ) -> None:
        self.kind, self.span, self.is_example = kind, span, is_example
        self.is_closed = True
        self.is_escaped = is_escaped
        """Whether it is a `<pre>`, where `&lt;` stands for `<`."""
        self._indices, self._offsets = [0], [span.start]
        self._entity_ends: dict[int, int] = {}
        raw = source[span.start : span.end]
        if kind == "idl":
            raw = re.sub(r"<!--.*?(?:-->|\Z)", lambda comment: blank(comment[0]), raw, flags=re.S)
        self.code = self._decoded(raw) if is_escaped and kind != "other" else raw
        """The code as a reader sees it: entities decoded, inline markup gone, line breaks kept."""

    def offset(self, index: int) -> int:
        """Return where a character of `code` stands in the source."""
        run = bisect_right(self._indices, index) - 1
        return self._offsets[run] + index - self._indices[run]

    def source_span(self, start: int, end: int) -> Span:
        return Span(self.offset(start), self._entity_ends.get(end - 1, self.offset(end - 1) + 1))

    def _decoded(self, raw: str) -> str:
        dropped = 0

        def shown(piece: re.Match[str]) -> str:
            nonlocal dropped
            text = html.unescape(piece[0]) if piece["entity"] else ""
            if piece["entity"] and len(text) != 1:
                return piece[0]
            index, end = piece.start() - dropped, self.span.start + piece.end()
            if text:
                self._entity_ends[index] = end
            self._indices.append(index + len(text))
            self._offsets.append(end)
            dropped += len(piece[0]) - len(text)
            return " " if text in ("\r", "\n") else text

        # Only a tag that is closed is markup: `i<a && b>c` is code.
        closed = "|".join(sorted(set(re.findall(rf"</({_INLINE_TAGS})>", raw)))) or "(?!)"
        return re.sub(rf"(?P<entity>&#?\w+;)|</?(?:{closed})(?: [^<>\n]*)?>", shown, raw)


def blank(text: str) -> str:
    """Return spaces in a text's place, so that offsets and lines stay."""
    return "\n".join(" " * len(line) for line in text.split("\n"))


def find_blocks(source: str) -> Iterator[Block]:
    """Yield the blocks in the order of the source. One that is never closed runs to the end."""
    position = 0
    open_divs: list[bool] = []
    while opening := _MARKUP.search(source, position):
        position = start = opening.end()
        tag, attributes = (opening["tag"] or "").lower(), opening["attributes"] or ""
        if tag == "div":
            if opening["close"]:
                del open_divs[-1:]
            else:
                open_divs.append(bool(_EXAMPLE.search(attributes)))
            continue
        kind: BlockKind
        if opening["fence"]:
            closer, kind = (
                rf"^[ \t]*{opening['fence']}+[ \t]*$",
                _kind_of(opening["language"].strip() or "js"),
            )
        elif tag and not opening["close"]:
            closer, kind = rf"</{tag}\s*>", _kind_of_element(tag, attributes)
        elif opening[0] == "<!--":
            closer, kind = "-->", "comment"
        else:
            continue
        closing = re.compile(closer, re.I | re.M).search(source, start)
        end, position = closing.span() if closing else (len(source), len(source))
        span = Span(opening.start(), position) if kind == "comment" else Span(start, end)
        block = Block(kind, source, span, tag == "pre", any(open_divs) or bool(_EXAMPLE.search(attributes)))
        block.is_closed = closing is not None
        yield block


def _kind_of(language: str) -> BlockKind:
    return "javascript" if language.lower() in _JAVASCRIPT else "other"


def _kind_of_element(tag: str, attributes: str) -> BlockKind:
    if _IDL.search(attributes):
        return "idl"
    if named := _LANGUAGE.search(attributes):
        return _kind_of(named[1])
    # A script with no highlighting is part of the page, not of the text.
    return "other" if tag in ("script", "style") or _DATA_BLOCK.search(attributes) else "javascript"

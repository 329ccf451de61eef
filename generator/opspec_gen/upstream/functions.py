"""Takes the JavaScript functions out of a Bikeshed source, with their lines and spans."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

_ATTRIBUTES = r"""(?:"[^"<\n]*"|'[^'<\n]*'|[^<>])*+"""
_MARKUP = re.compile(
    rf"<!--|<(?P<close>/?)(?P<tag>pre|xmp|script|div)(?=[\s>])(?P<attributes>{_ATTRIBUTES})>"
    r"|^[ \t]*(?P<fence>`{3,}|~{3,})(?P<language>[^`\n]*)$|`[^`\n]+`",
    re.I | re.M,
)
_LANGUAGE = re.compile(r"""(?:highlight\s*=\s*["']?|\blang(?:uage)?-)([\w+-]+)""", re.I)
_DATA_BLOCK = re.compile(r"\b(?:idl|metadata|anchors|biblio|link-defaults|include[\w-]*)\b", re.I)
_EXAMPLE = re.compile(r"""class\s*=\s*(?:["'][^"']*)?\bexample\b""", re.I)
_JAVASCRIPT = ("js", "javascript", "mjs", "ecmascript")
_INLINE_TAGS = "a|b|i|code|var|em|strong|mark|span|ins|dfn"
_NAME = r"[^\W\d][\w$]*|\$[\w$]*"
_TOKEN = re.compile(
    rf"""\s+|//[^\n]*|/\*.*?(?:\*/|\Z)|(?P<code>{_NAME}|\d[\w.]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|=>|.)""",
    re.S,
)
_REGEX = re.compile(r"/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n\[])+/\w*")
_TEMPLATE_TEXT = re.compile(r"(?:\\.|\$(?!\{)|[^`\\$])*+(?:`|\$\{)?", re.S)
_BEFORE_REGEX = frozenset([*"(,=:[!&|?{;+-*%<>~^", "=>", "return", "typeof", "case", ""])
_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")
_VARIABLES = ("const", "let", "var")
_KEYWORD = re.compile(r"\b(?:function|class|const|let|var)\b")


@dataclass(frozen=True)
class Block:
    """A `<pre>`, `<xmp>`, `<script>` or fenced block that may hold JavaScript."""

    code: str
    """Its content as a reader sees it: entities decoded, inline markup gone, line breaks kept."""
    line: int
    """Where `code` begins."""
    span: tuple[int, int]
    """The offsets of its content in the source."""
    is_escaped: bool
    """Whether it is a `<pre>`, where `&lt;` stands for `<`."""
    is_example: bool


@dataclass(frozen=True)
class Declaration:
    """A function, class, `const`, `let` or `var` at the top level of a block."""

    names: tuple[str, ...]
    """What it declares: `const [a, b] = c, d = 1` has three."""
    parameters: tuple[str, ...] | None
    """None unless it is a function, declared or assigned. A pattern has the name ''."""
    code: str
    """From its keyword to its end, decoded. It has as many lines as the source does."""
    line: int
    span: tuple[int, int]
    """The offsets of `code` in the source."""
    mentions: frozenset[str]
    """The names in it, apart from those of properties."""
    block: Block

    @property
    def name(self) -> str:
        return self.names[0]


class _Offsets:
    """Where each character of a block's code stands in the source."""

    def __init__(self, base: int) -> None:
        self._indices, self._offsets = [0], [base]
        self._entity_ends: dict[int, int] = {}

    def skip(self, index: int, end: int, is_entity: bool) -> None:
        """The markup at `index` in the code runs to `end` in the source."""
        if is_entity:
            self._entity_ends[index] = end
        self._indices.append(index + is_entity)
        self._offsets.append(end)

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self._start(start), self._entity_ends.get(end - 1, self._start(end - 1) + 1)

    def _start(self, index: int) -> int:
        run = bisect_right(self._indices, index) - 1
        return self._offsets[run] + index - self._indices[run]


def find_blocks(source: str) -> list[Block]:
    return [block for block, _ in _blocks(source)]


def find_declarations(source: str) -> list[Declaration]:
    """In the order of the source, which has Unix line ends. One that is never closed ends at the next."""
    found = []
    for block, offsets in _blocks(source):
        tokens = list(_tokens(block.code)) if _KEYWORD.search(block.code) else []
        line, counted = block.line, 0
        for first, last in _extents(tokens):
            words = [token.text for token in tokens[first : last + 1]]
            start, end = tokens[first].start, tokens[last].end
            line, counted = line + block.code.count("\n", counted, start), start
            if names := _declared(words):
                is_plain = words[0] != "class" and words[1] not in _OPENERS
                parameters = _parameters(words[words.index(names[0]) + 1 :]) if is_plain else None
                code, span = block.code[start:end], offsets.span(start, end)
                found.append(Declaration(names, parameters, code, line, span, _mentions(words), block))
    return found


def _blocks(source: str) -> Iterator[tuple[Block, _Offsets]]:
    position = counted = 0
    line = 1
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
        if opening["fence"]:
            closer, language = rf"^[ \t]*{opening['fence']}+[ \t]*$", opening["language"].strip()
        elif tag and not opening["close"]:
            named = _LANGUAGE.search(attributes) or _DATA_BLOCK.search(attributes)
            closer, language = rf"</{tag}\s*>", named[named.lastindex or 0] if named else ""
        elif opening[0] == "<!--":
            closer, language = "-->", "comment"
        else:
            continue
        closing = re.compile(closer, re.I | re.M).search(source, start)
        end, position = closing.span() if closing else (len(source), len(source))
        # A script with no highlighting is part of the page, not of the text.
        if language.lower() in _JAVASCRIPT or (not language and tag != "script"):
            line, counted = line + source.count("\n", counted, start), start
            code, offsets = _decode(source[start:end], start, tag == "pre")
            is_example = any(open_divs) or bool(_EXAMPLE.search(attributes))
            yield Block(code, line, (start, end), tag == "pre", is_example), offsets


def _decode(raw: str, base: int, is_escaped: bool) -> tuple[str, _Offsets]:
    offsets, dropped = _Offsets(base), 0
    if not is_escaped:
        return raw, offsets

    def shown(piece: re.Match[str]) -> str:
        nonlocal dropped
        text = html.unescape(piece[0]) if piece["entity"] else ""
        if piece["entity"] and len(text) != 1:
            return piece[0]
        offsets.skip(piece.start() - dropped, base + piece.end(), bool(text))
        dropped += len(piece[0]) - len(text)
        return " " if text in ("\r", "\n") else text

    # Only a tag that is closed is markup: `i<a && b>c` is code.
    closed = "|".join(sorted(set(re.findall(rf"</({_INLINE_TAGS})>", raw)))) or "(?!)"
    return re.sub(rf"(?P<entity>&#?\w+;)|</?(?:{closed})(?: [^<>\n]*)?>", shown, raw), offsets


class _Token(NamedTuple):
    text: str
    start: int
    end: int
    indent: int | None
    """Its column, if it is the first on its line."""


def _tokens(code: str) -> Iterator[_Token]:
    """Without comments and spaces. Strings, regular expressions and a template's text are single tokens."""
    position, previous, previous_end = 0, "", 0
    in_template: list[bool] = []
    while match := _TOKEN.match(code, position):
        start, position = match.span()
        if not (text := match["code"]):
            continue
        if text == "{":
            in_template.append(False)
        elif text == "`" or (text == "}" and in_template and in_template.pop()):
            position += len((_TEMPLATE_TEXT.match(code, position) or [""])[0])
            text = "`"
            if code.endswith("${", start, position):
                in_template.append(True)
        elif text == "/" and previous in _BEFORE_REGEX and (regex := _REGEX.match(code, start)):
            text, position = regex[0], regex.end()
        line_break = code.rfind("\n", previous_end, start)
        yield _Token(text, start, position, start - line_break - 1 if line_break >= 0 else None)
        previous, previous_end = text, position


def _starts_declaration(tokens: list[_Token], index: int) -> bool:
    words = [token.text for token in tokens[index : index + 3]]
    is_class = words[0] == "class" and words[-1] in ("{", "extends")
    return is_class or words[0] in ("function", *_VARIABLES) or words[:2] == ["async", "function"]


def _extents(tokens: list[_Token]) -> Iterator[tuple[int, int]]:
    """The first and last token of each top-level declaration."""
    depths = list(accumulate(_nesting(token.text) for token in tokens))
    lowest_from = list(accumulate(reversed(depths), min))[::-1]
    index = depth = 0
    while index < len(tokens):
        text = tokens[index].text
        is_expression = index > 0 and tokens[index - 1].text in ("=", ".", "=>", "?", ":", ",")
        if depth == 0 and _starts_declaration(tokens, index) and not is_expression:
            last = _end_of(tokens, index, depths, lowest_from)
            yield index, last
            index = last
        else:
            depth = max(0, depth + _nesting(text))
        index += 1


def _nesting(word: str) -> int:
    return (word in _OPENERS) - (word in _CLOSERS)


def _end_of(tokens: list[_Token], first: int, depths: list[int], lowest_from: list[int]) -> int:
    """`depths` has the nesting after each token, and `lowest_from` its least from there on."""
    closer, outside = ";" if tokens[first].text in _VARIABLES else "}", depths[first]
    sibling = None
    for index in range(first + 1, len(tokens)):
        token = tokens[index]
        if token.indent is not None and _starts_declaration(tokens, index):
            if depths[index] <= outside and tokens[index - 1].text not in ("=", "=>"):
                return index - 1
            if token.text == "function" and token.indent <= (tokens[first].indent or 0):
                sibling = sibling or index
                if lowest_from[index] > outside:
                    break
        if depths[index] <= outside and token.text == closer:
            return index
    return (sibling or len(tokens)) - 1


def _declared(words: list[str]) -> tuple[str, ...]:
    if words[0] not in _VARIABLES:
        name = next((word for word in words if word not in ("async", "function", "class", "*")), "")
        return (name,) if re.fullmatch(_NAME, name) else ()
    names, depth, is_target = [], 0, True
    for before, word, after in zip(words, words[1:], [*words[2:], ""], strict=False):
        depth += _nesting(word)
        if depth == 0 and word in ("=", ","):
            is_target = word == ","
        elif is_target and before in (*_VARIABLES, *"[{,:.") and after != ":" and re.fullmatch(_NAME, word):
            names.append(word)
    return tuple(names)


def _parameters(words: list[str]) -> tuple[str, ...] | None:
    """From the tokens that follow a declaration's name."""
    is_assigned = words[:1] == ["="]
    words = words[is_assigned:]
    words = words[words[:1] == ["async"] :]
    if words[1:2] == ["=>"]:
        return (words[0],)
    needs_arrow = is_assigned and words[:1] != ["function"]
    if "(" not in words[: 1 if needs_arrow else 3]:
        return None
    names, depth = [], 0
    for index in range(words.index("("), len(words)):
        word = words[index]
        if depth == 1 and words[index - 1] in ("(", ",") and word != ")":
            names.append(word if re.fullmatch(_NAME, word) else "")
        depth += _nesting(word)
        if depth == 0:
            return None if needs_arrow and words[index + 1 : index + 2] != ["=>"] else tuple(names)
    return None if needs_arrow else tuple(names)


def _mentions(words: list[str]) -> frozenset[str]:
    padded = ["", "", *words]
    return frozenset(
        word
        for earlier, before, word in zip(padded, padded[1:], words, strict=False)
        if re.fullmatch(_NAME, word) and (before != "." or earlier == ".")
    )

"""Takes the JavaScript functions out of a Bikeshed source, with their lines and spans."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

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
_KEYWORDS = ("function", "const", "let", "var")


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
    """A function, or a `const`, `let` or `var`, at the top level of a block."""

    name: str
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


def find_blocks(source: str) -> list[Block]:
    return [block for block, _ in _blocks(source)]


def find_functions(source: str) -> list[Declaration]:
    return [found for found in find_declarations(source) if found.parameters is not None]


def find_declarations(source: str) -> list[Declaration]:
    """In the order of the source, which has Unix line ends. One that is never closed ends at the next."""
    found = []
    for block, offsets in _blocks(source):
        tokens = list(_tokens(block.code))
        for first, last in _extents(tokens):
            own = tokens[first : last + 1]
            words = [token.text for token in own]
            start, end = own[0].start, own[-1].end
            name = next((word for word in words if word not in (*_KEYWORDS, "async", "*")), "")
            if re.fullmatch(_NAME, name):
                found.append(
                    Declaration(
                        name,
                        _parameters(words[words.index(name) + 1 :]),
                        block.code[start:end],
                        block.line + block.code.count("\n", 0, start),
                        (offsets[start][0], offsets[end - 1][1]),
                        _mentions(words),
                        block,
                    )
                )
    return found


def _blocks(source: str) -> Iterator[tuple[Block, list[tuple[int, int]]]]:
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


def _decode(raw: str, base: int, is_escaped: bool) -> tuple[str, list[tuple[int, int]]]:
    """The text, and the span in the source of each of its characters."""
    pieces = r"."
    if is_escaped:
        # Only a tag that is closed is markup: `i<a && b>c` is code.
        closed = "|".join(sorted(set(re.findall(rf"</({_INLINE_TAGS})>", raw)))) or "(?!)"
        pieces = rf"(?P<entity>&#?\w+;)|(?P<tag></?(?:{closed})(?: [^<>\n]*)?>)|."
    text: list[str] = []
    offsets: list[tuple[int, int]] = []
    for piece in re.finditer(pieces, raw, re.S):
        shown = "" if piece.lastgroup == "tag" else piece[0]
        if piece.lastgroup == "entity" and len(decoded := html.unescape(shown)) == 1:
            shown = " " if decoded in "\r\n" else decoded
        text.append(shown)
        offsets += [(base + piece.start(), base + piece.end())] * len(shown)
    return "".join(text), offsets


@dataclass(frozen=True)
class _Token:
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
    words = [token.text for token in tokens[index : index + 2]]
    return words[0] in _KEYWORDS or words == ["async", "function"]


def _extents(tokens: list[_Token]) -> Iterator[tuple[int, int]]:
    """The first and last token of each top-level declaration."""
    index = depth = 0
    while index < len(tokens):
        text = tokens[index].text
        is_expression = index > 0 and tokens[index - 1].text in ("=", ".", "=>", "?", ":", ",")
        if depth == 0 and _starts_declaration(tokens, index) and not is_expression:
            last = _end_of(tokens, index)
            yield index, last
            index = last
        else:
            depth = max(0, depth + (text in _OPENERS) - (text in _CLOSERS))
        index += 1


def _end_of(tokens: list[_Token], first: int) -> int:
    is_function = tokens[first].text in ("function", "async")
    depth = 0
    sibling = None
    for index in range(first + 1, len(tokens)):
        token = tokens[index]
        if token.indent is not None and _starts_declaration(tokens, index):
            if depth <= 0 and tokens[index - 1].text not in ("=", "=>"):
                return index - 1
            if token.text == "function" and token.indent <= (tokens[first].indent or 0):
                sibling = sibling or index
        depth += (token.text in _OPENERS) - (token.text in _CLOSERS)
        if depth <= 0 and token.text == ("}" if is_function else ";"):
            return index
    return (sibling or len(tokens)) - 1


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
        depth += (word in _OPENERS) - (word in _CLOSERS)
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

"""The functions and variables that a block of JavaScript declares, even if it has a syntax error."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from opspec_model.sources import javascript as js
from opspec_model.sources.bikeshed.blocks import Block
from opspec_model.sources.bikeshed.text import Span, TextFile
from opspec_model.sources.javascript import Syntax

_KEYWORD = re.compile(r"\b(?:function|class|const|let|var)\b")
_VARIABLES = ("const", "let", "var")
_NESTING = {"(": 1, "[": 1, "{": 1, "${": 1, ")": -1, "]": -1, "}": -1}


@dataclass(frozen=True)
class Declaration:
    """A function, class, `const`, `let` or `var` at the top level of a block."""

    names: tuple[str, ...]
    """What it declares: `const [a, b] = c, d = 1` has three."""
    parameters: tuple[str, ...] | None
    """None unless it is a function, declared or assigned. A pattern has the name ''."""
    code: str
    """The decoded code runs from its keyword to its end. It has as many lines as the source does."""
    line: int
    span: Span
    """The offsets of `code` in the source."""
    block: Block

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def mentions(self) -> frozenset[str]:
        """The names that it takes from outside, and its own."""
        return frozenset(js.outer_names(self.code))


def find_declarations(block: Block, file: TextFile) -> Iterator[Declaration]:
    """Yield the declarations in the order of the source. A function that is never closed ends at the next."""
    if not _KEYWORD.search(block.code):
        return
    root = js.parse(block.code)
    if root.has_error:
        found = _recovered(block.code, js.tokens(root))
    else:
        nodes = (js.part(node, "declaration") for node in js.parts(root))
        found = ((node, js.span_of(node, block.code)) for node in nodes if node.type in js.DECLARATIONS)
    for node, (start, end) in found:
        if names := tuple(js.bound_names(node)):
            span = block.source_span(start, end)
            line = file.line_index(span.start) + 1
            yield Declaration(names, _parameters(node), block.code[start:end], line, span, block)


def _parameters(node: Syntax) -> tuple[str, ...] | None:
    if node.type in js.VARIABLES:
        declarator = js.parts(node)[0]
        is_plain = js.part(declarator, "name").type == "identifier"
        node = js.unwrapped(js.part(declarator, "value")) if is_plain else node
    if node.type not in js.FUNCTIONS:
        return None
    named = (js.part(parameter, "left") for parameter in js.parameters_of(node))
    return tuple(js.text_of(name) if name.type == "identifier" else "" for name in named)


def _recovered(code: str, tokens: list[Syntax]) -> Iterator[tuple[Syntax, tuple[int, int]]]:
    """The tree of broken code may nest anything in anything, so this goes by indents and brackets."""
    words = [js.text_of(token) if token.type != "string_fragment" else "" for token in tokens]
    heads = [
        index
        for index, token in enumerate(tokens)
        if "function" in words[index : index + 1 + (words[index] == "async")]
        and (index == 0 or tokens[index - 1].end_point.row < token.start_point.row)
    ]
    outermost = min((tokens[index].start_point.column for index in heads), default=0)
    cuts = [index for index in heads if index and tokens[index].start_point.column == outermost]
    for index, stop in pairwise([0, *cuts, len(tokens)]):
        depth = 0
        while index < stop:
            is_statement = (
                index == 0 or words[index - 1] not in ("=", ".", "=>", "?", ":", ",") or index in cuts
            )
            if depth == 0 and is_statement and _starts_declaration(words[index : index + 3]):
                last = _end_of(words, index, stop)
                span = js.span_of(tokens[index], code)[0], js.span_of(tokens[last], code)[1]
                if node := _declared_by(code[slice(*span)], words[index : last + 1]):
                    yield node, span
                index = last
            else:
                depth = max(0, depth + _NESTING.get(words[index], 0))
            index += 1


def _starts_declaration(words: list[str]) -> bool:
    is_class = words[0] == "class" and words[-1] in ("{", "extends")
    return is_class or words[0] in ("function", *_VARIABLES) or words[:2] == ["async", "function"]


def _end_of(words: list[str], first: int, stop: int) -> int:
    closer, depth = ";" if words[first] in _VARIABLES else "}", 0
    for index in range(first + 1, stop):
        if depth <= 0 and words[index] in _VARIABLES:
            return index - 1
        depth += _NESTING.get(words[index], 0)
        if depth <= 0 and words[index] == closer:
            return index
    return stop - 1


def _declared_by(code: str, words: list[str]) -> Syntax | None:
    """Return the declaration or, if its body is broken, its head with an empty body."""
    attempts, depth = [code], 0
    for index, word in enumerate(words):
        depth += _NESTING.get(word, 0)
        if word == ")" and depth == 0:
            head = " ".join(words[: index + 1])
            attempts += [f"{head} => {{}}" if words[index + 1 : index + 2] == ["=>"] else f"{head} {{}}"]
            break
    if "(" in words[:4]:
        attempts.append(" ".join(words[: words.index("(") + 2]) + ") {}")
    for root in map(js.parse, attempts):
        if not root.has_error and js.parts(root)[0].type in js.DECLARATIONS:
            return js.parts(root)[0]
    return None

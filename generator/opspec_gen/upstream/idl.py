"""A spec's Web IDL, member by member, in a spelling that ignores layout and comments."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from opspec_gen.errors import InputError, Location
from opspec_gen.snippets import js_literal

MAX_IDL_CHARACTERS = 250_000
"""widlparser's time grows faster than its input."""

_BLOCK = re.compile(
    r"""<(script|pre|xmp)\b[^>]*\b(?:type|class)\s*=\s*(?:["'][\w\s-]*?)?(?<![\w-])idl(?![\w-])[^>]*>"""
    r"(.*?)(?:</\1\s*>|\Z)",
    re.S | re.I,
)
_TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|("[^"]*"|-?[\d.]+(?:[eE][-+]?\d+)?(?!\w)|[\w-]+|\S)', re.S)


@dataclass(frozen=True)
class Declaration:
    text: str
    location: Location


@dataclass
class Definition:
    """An interface, a dictionary, an enum or a typedef, with its partials merged in."""

    head: Declaration
    members: dict[str, list[Declaration]] = field(default_factory=dict)
    """More than one of a name are overloads, or a mistake."""


def without_html_comments(bikeshed: str) -> str:
    """Every line keeps its number."""
    return re.sub(r"<!--.*?(?:-->|\Z)", lambda match: "\n" * match[0].count("\n"), bikeshed, flags=re.S)


def idl_blocks(bikeshed: str, start: Location) -> Iterator[tuple[str, Location]]:
    text = without_html_comments(bikeshed)
    for match in _BLOCK.finditer(text):
        content = html.unescape(match[2]) if match[1].lower() == "pre" else match[2]
        yield content, start.below(text.count("\n", 0, match.start(2)))


def parse_idl(blocks: Iterable[tuple[str, Location]]) -> dict[str, Definition]:
    import widlparser

    definitions: dict[str, Definition] = {}
    characters = 0
    for text, start in blocks:
        characters += len(text)
        if characters > MAX_IDL_CHARACTERS:
            message = (
                f"the Web IDL passes the limit of {MAX_IDL_CHARACTERS:,} characters; is this block closed?"
            )
            raise InputError(message, start)
        try:
            constructs: list[Any] = widlparser.Parser(text, _Complaints(start)).constructs
        except RecursionError:
            raise InputError("this Web IDL is nested too deeply", start) from None
        offset = 0
        for construct in constructs:
            if construct.idl_type in ("interface", "dictionary", "enum", "typedef"):
                _add(definitions, construct, start.below(text.count("\n", 0, offset)))
            offset += len(str(construct))
    return definitions


class _Complaints:
    """widlparser skips what it cannot read, which would look like a missing member."""

    def __init__(self, start: Location) -> None:
        self.start = start

    def warn(self, message: str) -> None:
        line = re.search(r"LINE: (\d+)", message)
        cause = " ".join(message.partition(" - ")[2].split())[:120]
        raise InputError(f"is not Web IDL: {cause}", self.start.below(int(line[1]) - 1 if line else 0))

    def note(self, message: str) -> None:
        """Legacy syntax is read all the same."""


def _add(definitions: dict[str, Definition], construct: Any, start: Location) -> None:
    source = str(construct)

    def place(offset: int) -> Location:
        first = next((token for token in _TOKEN.finditer(source, offset) if token[1]), None)
        return start.below(source.count("\n", 0, first.start() if first else offset))

    if construct.idl_type == "typedef":
        definitions[construct.name] = Definition(Declaration(_normalized(source), place(0)))
        return
    parent = getattr(construct, "inheritance", None)
    head = f"{construct.idl_type} {construct.name}" + (f" : {parent.base}" if parent else "")
    definition = definitions.setdefault(construct.name, Definition(Declaration(head, place(0))))
    if not getattr(construct, "partial", None):
        definition.head = Declaration(head, place(0))
    offset = 0
    for member in construct.enum_values if construct.idl_type == "enum" else construct.members:
        offset = max(source.find(str(member), offset), offset)
        text = _normalized(str(member))
        name = text if construct.idl_type == "enum" else member.name or text
        definition.members.setdefault(name, []).append(Declaration(text, place(offset)))


def _normalized(source: str) -> str:
    tokens = [_number(token) for token in _TOKEN.findall(source) if token and token != ";"]
    text = ""
    for before, token in zip(["(", *tokens], tokens, strict=False):
        is_call = token == "(" and text.count("(") == text.count(")") and before not in ("]", "required")
        is_tight = before in ("(", "[", "<", "{") or token in (")", "]", "<", ">", "}", ",", "?") or is_call
        text += token if is_tight else f" {token}"
    return text


def _number(token: str) -> str:
    """1.0 is 1, and 0.00001 is 1e-5."""
    try:
        return js_literal(json.loads(token)) if re.match(r"-?\d", token) else token
    except ValueError:
        return token

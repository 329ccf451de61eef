"""A spec's Web IDL, member by member, with offsets and in a spelling that ignores layout and comments."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from opspec_model.errors import InputError
from opspec_model.sources.bikeshed.blocks import Block
from opspec_model.sources.bikeshed.text import Span, TextFile
from opspec_model.values.js_values import plain_literal

MAX_IDL_CHARACTERS = 250_000
"""widlparser's time grows faster than its input."""

_NOWHERE = Span(0, 0)
_TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|("[^"]*"|-?[\d.]+(?:[eE][-+]?\d+)?(?!\w)|[\w-]+|\S)', re.S)


@dataclass(frozen=True)
class IdlMember:
    """A member of a dictionary or an interface, a method's argument, or an enum's value."""

    name: str
    text: str
    span: Span
    definition_start: int
    """The offset of the definition, partial or not, that holds it."""
    type: str = ""
    """The type of a method is the one that it returns."""
    type_span: Span = _NOWHERE
    default: str | None = None
    arguments: tuple["IdlMember", ...] | None = None
    """None unless it is a method."""
    arguments_span: Span = _NOWHERE
    """All that stands between its parentheses."""
    is_required: bool = False
    """Whether a call must give this argument, or this member of a dictionary."""
    enforces_range: bool = False
    """Whether `[EnforceRange]` stands before it, outside its type."""

    @property
    def options(self) -> str | None:
        """The type of a method's `options`."""
        return next((argument.type for argument in self.arguments or () if argument.name == "options"), None)


@dataclass
class IdlDefinition:
    """An interface, a dictionary, an enum or a typedef, with its partials merged in."""

    kind: str
    head: str
    """The head reads like `dictionary A : B`. A typedef is all head."""
    inherits: str | None
    span: Span
    close: int
    """The offset of its closing brace."""
    is_partial: bool
    members: dict[str, list[IdlMember]] = field(default_factory=dict)
    """More than one of a name are overloads, or a mistake."""
    attributes: str = ""
    """Its extended attributes, such as `[SecureContext]`."""


def parse_idl(blocks: Iterable[Block], file: TextFile) -> dict[str, IdlDefinition]:
    definitions: dict[str, IdlDefinition] = {}
    characters = 0
    for block in blocks:
        start = file.at(block.span.start)
        characters += len(block.code)
        if characters > MAX_IDL_CHARACTERS:
            message = (
                f"the Web IDL passes the limit of {MAX_IDL_CHARACTERS:,} characters; is this block closed?"
            )
            raise InputError(message, start)
        try:
            constructs = _constructs(block.code)
        except _Complaint as complaint:
            raise InputError(f"is not Web IDL: {complaint.args[0]}", start.below(complaint.args[1])) from None
        except RecursionError:
            raise InputError("this Web IDL is nested too deeply", start) from None
        offset = 0
        for construct, source in constructs:
            if construct.idl_type in ("interface", "dictionary", "enum", "typedef"):
                _add(definitions, construct, _Piece(block, offset, source))
            offset += len(source)
    return definitions


@lru_cache(maxsize=512)
def _constructs(code: str) -> list[tuple[Any, str]]:
    """A patch reads its spec again after each edit, and most blocks are then as before."""
    import widlparser

    return [(construct, str(construct)) for construct in widlparser.Parser(code, _Complaints()).constructs]


class _Complaint(Exception):
    """The cause, and how many lines into the block it is."""


class _Complaints:
    """widlparser skips what it cannot read, which would look like a missing member."""

    def warn(self, message: str) -> None:
        line = re.search(r"LINE: (\d+)", message)
        cause = " ".join(message.partition(" - ")[2].split())[:120]
        raise _Complaint(cause, int(line[1]) - 1 if line else 0)

    def note(self, message: str) -> None:
        """Legacy syntax is read all the same."""


class _Piece:
    """The source of one of widlparser's constructs. They print themselves exactly, but have no offsets."""

    def __init__(self, block: Block, start: int, source: str) -> None:
        self.block, self.start, self.source = block, start, source
        self.tokens = [token for token in _TOKEN.finditer(source) if token[1]]
        self._searched = 0

    @property
    def span(self) -> Span:
        return self.between(self.tokens[0].start(), self.tokens[-1].end())

    def between(self, start: int, end: int) -> Span:
        return self.block.source_span(self.start + start, self.start + end)

    def next(self, construct: object) -> "_Piece":
        """Return the part of this piece that follows the last one asked for."""
        source = str(construct)
        found = max(self.source.find(source, self._searched), self._searched)
        self._searched = found + len(source)
        return _Piece(self.block, self.start + found, source)

    @property
    def text(self) -> str:
        tokens = [_number(token[1]) for token in self.tokens if token[1] != ";"]
        text = ""
        for before, token in zip(["(", *tokens], tokens, strict=False):
            is_call = token == "(" and text.count("(") == text.count(")") and before not in ("]", "required")
            is_tight = (
                before in ("(", "[", "<", "{") or token in (")", "]", "<", ">", "}", ",", "?") or is_call
            )
            text += token if is_tight else f" {token}"
        return text


def _add(definitions: dict[str, IdlDefinition], construct: Any, piece: _Piece) -> None:
    kind, parent = construct.idl_type, getattr(construct, "inheritance", None)
    inherits = parent.base if parent else None
    head = (
        piece.text if kind == "typedef" else f"{kind} {construct.name}" + (f" : {inherits}" if parent else "")
    )
    braces = [piece.between(*token.span()).start for token in piece.tokens if token[1] == "}"]
    is_partial = bool(getattr(construct, "partial", None))
    definition = IdlDefinition(kind, head, inherits, piece.span, (braces or [0])[-1], is_partial)
    definition.attributes = ", ".join(
        sorted("".join(str(x).split()) for x in construct.extended_attributes or ())
    )
    known = definitions.setdefault(construct.name, definition)
    if not is_partial:
        definition.members, definitions[construct.name] = known.members, definition
    members = () if kind == "typedef" else construct.enum_values if kind == "enum" else construct.members
    for member in members:
        read = _member(member, piece.next(member), piece.span.start, kind)
        known.members.setdefault(read.name, []).append(read)


def _member(construct: Any, piece: _Piece, definition_start: int, within: str) -> IdlMember:
    name = piece.text if within == "enum" else construct.name or piece.text
    head = name, piece.text, piece.span, definition_start
    if within in ("dictionary", "method"):
        type = piece.next(construct.type)
        default = piece.text.partition(" = ")[2] if construct.default else None
        is_required = bool(construct.required) if within == "dictionary" else not construct.optional
        enforces_range = any(
            attribute.name == "EnforceRange" for attribute in construct.extended_attributes or ()
        )
        return IdlMember(
            *head, type.text, type.span, default, is_required=is_required, enforces_range=enforces_range
        )
    if within == "enum" or construct.idl_type != "method":
        return IdlMember(*head)
    words = [token[1] for token in piece.tokens]
    opening = next(
        (piece.tokens[i + 1] for i, word in enumerate(words[:-1]) if word == name), piece.tokens[0]
    )
    inside = piece.between(opening.start(), piece.source.rindex(")") + 1)
    arguments = (
        _member(argument, piece.next(argument), definition_start, "method")
        for argument in construct.arguments or ()
    )
    return IdlMember(
        *head,
        str(getattr(construct.member, "return_type", "")).strip(),
        arguments=tuple(arguments),
        arguments_span=Span(inside.start + 1, inside.end - 1),
    )


def _number(token: str) -> str:
    """1.0 is 1, and 0.00001 is 1e-5."""
    try:
        return plain_literal(json.loads(token)) if re.match(r"-?\d", token) else token
    except ValueError:
        return token

"""Splits the sentences of a step into words, variables, numbers and links."""

import html
import re
from typing import Literal, NamedTuple

from opspec_steps.tree import AutoLink

type WordKind = Literal["word", "variable", "number", "string", "idl", "anchor"]


class Word(NamedTuple):
    kind: WordKind
    text: str
    """A plain word is in lower case. An anchor is the id that it points to."""
    scope: str = ""
    """What an IDL name or an enum's value belongs to."""
    link: AutoLink | None = None
    """The link that starts at this word."""
    link_length: int = 0


_PIECE = re.compile(
    r"""\[=(?P<link>[^=\[\]]+)=\] | \[\$(?P<operation>[^$\[\]]+)\$\]
    | "?\{\{(?P<idl>[^{}]+)\}\}"?
    | \|(?P<variable>\w[\w ]*)\| | <var\b[^<>]*>(?P<var>\w[\w ]*)</var>
    | \[[\w ]+\]\(\#(?P<anchor>[^()\s]+)\) | <a\ href=["']?\#(?P<href>[\w-]+)["']?>[^<]*</a>
    | <a>(?P<a>[^<]+)</a>
    | \[\[!?(?P<biblio>[A-Z][\w-]*)\]\]
    | ["“](?P<string>[^"“”]*)["”]
    | (?P<number>(?:\d{1,3}(?:,\d{3}){2,}|\d+)(?:\.\d+)?(?:[eE][-+]?\d+)?)(?!\w)
    | (?<=\|)\.(?P<member>[a-z]\w*)
    | (?P<ignored></?(?:code|em|i|b|strong|span)>|`)
    | (?P<word></?sup>|['’]s\b|\w+(?:-[a-z]\w*)*|[<>!=]=|\*\*|\S)""",
    re.X,
)
_EMPHASIS = re.compile(r"(?<![\w|)\]}*])(\*\*?|_)(?=[A-Za-z])([^*|_]*[^\s*|_])\1(?![\w|])")
_SPELLINGS = {
    "’s": "'s", "'": "'s", "\u2212": "-", "\u00d7": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!=", "==": "=",
    "∞": "infinity", "an": "a",
}  # fmt: skip


def split_words(text: str) -> list[Word]:
    words: list[Word] = []
    for piece in _PIECE.finditer(html.unescape(_EMPHASIS.sub(r"\2", text))):
        kind = piece.lastgroup or ""
        found = piece[kind]
        if kind in ("link", "operation", "a"):
            words += _linked(found)
        elif kind == "idl":
            scope, _, name = found.partition("|")[0].strip().rpartition("/")
            is_string = name.startswith('"') or piece[0].startswith('"') or scope.endswith("DataType")
            words.append(Word("string" if is_string else "idl", name.strip('"'), scope))
        elif kind == "member":
            words += [_plain("."), Word("idl", found)]
        elif kind in ("variable", "var"):
            words.append(Word("variable", found))
        elif kind in ("anchor", "href"):
            words.append(Word("anchor", found))
        elif kind == "string":
            words.append(Word("string", found.strip("`")))
        elif kind == "number":
            words.append(Word("number", found.replace(",", "")))
        elif kind != "ignored":
            words.append(_plain(found))
    return words


def _plain(text: str) -> Word:
    return Word("word", _SPELLINGS.get(text.lower(), text.lower()))


def _linked(inside: str) -> list[Word]:
    """Return the words that a reader sees. A link is optional wherever the grammar knows those words."""
    written, _, shown = inside.partition("|")
    scope, _, target = written.strip().rpartition("/")
    words = [_plain(word) for word in re.findall(r"'s\b|[\w-]+|\S", shown or target)] or [_plain("=")]
    words[0] = words[0]._replace(link=AutoLink(" ".join(target.split()), scope), link_length=len(words))
    return words


def readable(sentence: str) -> str:
    """Return a step as a reader of the built page sees it."""
    sentence = re.sub(r" \(according to \[[^]]*\]\([^)]*\)\)", "", sentence).replace("<sup>", "^")
    sentence = re.sub(r"\{\{(?:[^{}]*[/|])?([^{}]*)\}\}|\[[=$](?:[^]]*[/|])?([^]]*)[=$]\]", r"\1\2", sentence)
    sentence = re.sub(r"\[([\w ]+)\]\(#[^)]*\)|\|(\w[\w ]*)\||</?[a-z][^<>]*>|`", r"\1\2", sentence)
    return html.unescape(_EMPHASIS.sub(r"\2", sentence))


def link_key(text: str) -> str:
    """Return one key for the forms that Bikeshed links to one definition: "copy", "copies", "copying"."""
    words = text.lower().split() or [""]
    for index in {0, len(words) - 1}:
        stem = re.sub(r"(?<=\w\w)(?:ing|ed|es|(?<!s)s|e)$", "", words[index])
        words[index] = re.sub(r"(\w)\1$", r"\1", re.sub(r"y$", "i", stem))
    return " ".join(words)

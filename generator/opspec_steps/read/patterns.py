"""A parser that is driven by a table of patterns. It tries every reading, and prefers the earlier pattern.

In a pattern, `<name>` is another rule or a kind of word, and its value goes to the pattern's function;
`<_name>` gives none. `(a|b c)` is a choice and `[a]` is optional. LP, RP, LB and RB are literal brackets.
A pattern may start with its own rule. A function that returns None refuses that reading.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import itemgetter
from typing import Any

from opspec_steps.read.words import Word

MAX_WORDS = 600
MAX_TRIES_PER_WORD = 1_000
"""A step past either limit is unread. So the time is linear in the text, however ambiguous it is."""

type Rules = Mapping[str, Sequence[tuple[str, Callable[..., Any]]]]
type _Found = dict[int, list[tuple[int, Callable[..., Any], tuple[Any, ...]]]]

_RULE = re.compile(r"<\w+>")
_BRACKETS = {"LP": "(", "RP": ")", "LB": "[", "RB": "]"}
_WORD_KINDS = frozenset({"word", "variable", "number", "string", "idl", "anchor"})


@dataclass
class _Node:
    """Patterns that start alike share their nodes."""

    words: dict[str, "_Node"] = field(default_factory=dict)
    rules: dict[str, "_Node"] = field(default_factory=dict)
    endings: list[tuple[int, Callable[..., Any]]] = field(default_factory=list)

    def child(self, symbol: str) -> "_Node":
        is_rule = _RULE.fullmatch(symbol) and symbol != "<sup>"
        children, key = (self.rules, symbol[1:-1]) if is_rule else (self.words, _BRACKETS.get(symbol, symbol))
        if key not in children:
            children[key] = _Node()
        return children[key]


class _TooAmbiguous(Exception):
    pass


class PatternTable:
    def __init__(self, rules: Rules) -> None:
        self._rules, self._roots = rules, dict[str, _Node]()

    def root(self, rule: str) -> _Node:
        if rule not in self._roots:
            root = _Node()
            for rank, (pattern, build) in enumerate(self._rules[rule]):
                for symbols in _spellings(iter(re.findall(r"[()\[\]|]|[^\s()\[\]|]+", pattern))):
                    reduce(_Node.child, symbols, root).endings.append((rank, build))
            self._roots[rule] = root
        return self._roots[rule]

    def parse(self, rule: str, words: Sequence[Word]) -> Any:
        """Return the value of all the words, or None if they cannot be read."""
        if len(words) > MAX_WORDS:
            return None
        try:
            return _Reading(self, words).ends(rule, 0).get(len(words))
        except (_TooAmbiguous, RecursionError):
            return None


def _spellings(symbols: Iterator[str]) -> list[tuple[str, ...]]:
    """Return every sequence of symbols that a pattern stands for, up to the bracket that closes it."""
    done: list[tuple[str, ...]] = []
    current: list[tuple[str, ...]] = [()]
    for symbol in symbols:
        if symbol in ")]":
            break
        if symbol == "|":
            done, current = done + current, [()]
            continue
        tails = _spellings(symbols) + ([()] if symbol == "[" else []) if symbol in "([" else [(symbol,)]
        current = [head + tail for head in current for tail in tails]
    return done + current


class _Reading:
    def __init__(self, table: PatternTable, words: Sequence[Word]) -> None:
        self.table, self.words = table, words
        self.keys = [
            f"{{{{{w.text}}}}}" if w.kind == "idl" else (w.text if w.kind == "word" else "") for w in words
        ]
        self.known: dict[tuple[str, int], dict[int, Any]] = {}
        self.tries = MAX_TRIES_PER_WORD * (len(words) + 1)

    def ends(self, rule: str, start: int) -> dict[int, Any]:
        """Return the rule's value for each place where it can end, the farthest first."""
        if start == len(self.words):
            return {}
        if (known := self.known.get((rule, start))) is not None:
            return known
        word = self.words[start]
        if rule in _WORD_KINDS:
            return {start + 1: word} if word.kind == rule else {}
        if rule == "link":
            return {start + word.link_length: word.link} if word.link else {}
        self.known[rule, start] = {}
        root, values = self.table.root(rule), {}
        found: _Found = {}
        self._walk(root, start, (), found)
        while found:
            end = min(found)
            built = (build(*parts) for _, build, parts in sorted(found.pop(end), key=itemgetter(0)))
            if (value := next((reading for reading in built if reading is not None), None)) is not None:
                values[end] = value
                if rule in root.rules:
                    self._walk(root.rules[rule], end, (value,), found)
        self.known[rule, start] = values = dict(reversed(values.items()))
        return values

    def _walk(self, node: _Node, at: int, parts: tuple[Any, ...], found: _Found) -> None:
        self.tries -= 1
        if self.tries < 0:
            raise _TooAmbiguous
        for rank, build in node.endings:
            found.setdefault(at, []).append((rank, build, parts))
        if at < len(self.keys) and (following := node.words.get(self.keys[at])):
            self._walk(following, at + 1, parts, found)
        for rule, following in node.rules.items():
            for end, value in self.ends(rule, at).items():
                self._walk(following, end, parts if rule[0] == "_" else (*parts, value), found)

"""Finds the places that a proposal's anchors name in a source, and words the edits that they ask for."""

import hashlib
import html
import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from opspec_model.changes.text_edits import GAP, Anchor
from opspec_model.errors import did_you_mean
from opspec_model.sources import javascript as js
from opspec_model.sources.bikeshed.functions import Declaration
from opspec_model.sources.bikeshed.spec import Mismatch, Spec
from opspec_model.sources.bikeshed.text import Edit, Span
from opspec_model.values.wording import plural
from opspec_steps.read.algorithms import Algorithm, algorithms_in

_TOKEN = re.compile(r"&#?\w+;|\w+|\S")
# Where a comment goes on to another line is a matter of layout.
_COMMENT_LINES = re.compile(r"^[ \t]*//.*(?:\n[ \t]*//.*)+", re.M)
_MARKUP_IN_CODE = re.compile(r"<(?=[A-Za-z/!?])|&(?=#?\w+;)")
_PARAGRAPH_END = r"\n[ \t]*\n|\n?\Z"
_FIRST_HEADING = r".*\n(?:[=-]{3,} *\n)?\s*"

type Part = Declaration | Algorithm | None
"""A function or an algorithm of the spec. None stands for a section."""


def digest_of(text: str) -> str:
    """Spaces and line breaks do not count."""
    return "sha256-" + hashlib.sha256("".join(text.split()).encode()).hexdigest()[:8]


class _Tokens(NamedTuple):
    words: list[str]
    spans: list[Span]

    @classmethod
    def of(cls, text: str | None, offset: int = 0) -> "_Tokens":
        text = _COMMENT_LINES.sub(lambda lines: re.sub(r"(\n[ \t]*)//", r"\1  ", lines[0]), text or "")
        found = list(_TOKEN.finditer(text))
        spans = [Span(offset + match.start(), offset + match.end()) for match in found]
        return cls([html.unescape(match[0]) for match in found], spans)

    def places(self, words: list[str], start: int = 0) -> Iterator[int]:
        last = len(self.words) - len(words)
        return (index for index in range(start, last + 1) if self.words[index : index + len(words)] == words)

    def matches(self, follows: str | None, pieces: Sequence[str], precedes: str | None) -> Iterator[Span]:
        """Yield each span that has the pieces, with as little as can be between them."""
        before, after = _Tokens.of(follows).words, _Tokens.of(precedes).words
        runs = [_Tokens.of(piece).words for piece in pieces]
        runs[0] = before + runs[0]
        runs[-1] = runs[-1] + after
        for first in self.places(runs[0]):
            end = first
            for run in runs:
                if (start := next(self.places(run, end), None)) is None:
                    return
                end = start + len(run)
            yield Span(self.spans[first + len(before)].start, self.spans[end - len(after) - 1].end)


def place(spec: Spec, anchor: Anchor) -> list[Edit]:
    """Raises Mismatch, at the line of the source, unless the text is as the anchor expects."""
    try:
        return _Placer(spec, anchor).edits()
    except Mismatch as error:
        notes = (*error.notes, f"{anchor.at} asks for this edit")
        raise Mismatch(error.message, error.location, notes) from None


def refuse_overlaps(spec: Spec, placed: Sequence[tuple[Anchor, Edit]]) -> None:
    ordered = sorted(placed, key=lambda pair: pair[1].span)
    for (one, first), (other, second) in pairwise(ordered):
        if second.span.start < first.span.end or first == second:
            notes = (f"{one.at} and {other.at} ask for them",)
            raise Mismatch("two edits change the same text", spec.file.at(second.span.start), notes)


class _Placer:
    def __init__(self, spec: Spec, anchor: Anchor) -> None:
        self.spec, self.file, self.spot = spec, spec.file, anchor.spot
        self.title = f"the {anchor.kind} '{anchor.name}'"
        self.part, self.span = self._part(anchor.kind, anchor.name)
        self.tokens = _Tokens.of(spec.text[slice(*self.span)], self.span.start)

    def _part(self, kind: str, name: str) -> tuple[Part, Span]:
        if kind == "section":
            return None, self.spec.section(name).span
        known: list[tuple[str, Declaration | Algorithm]]
        if kind == "function":
            known = [
                (declaration.name, declaration)
                for declaration in self.spec.declarations
                if not declaration.block.is_example
            ]
        else:
            known = [
                (f"{algorithm.method}()" if algorithm.method else algorithm.names[0], algorithm)
                for algorithm in algorithms_in(self.spec)
            ]
        found = [part for label, part in known if label == name]
        if not found:
            raise self.spec.mismatch(f"has no {kind} '{name}'{did_you_mean(name, dict(known))}")
        if len(found) > 1:
            message = f"this is a second {kind} '{name}', after that on line {found[0].line}"
            raise self.spec.mismatch(f"{message}; name the section instead", found[1].span.start)
        return found[0], found[0].span

    def edits(self) -> list[Edit]:
        spot = self.spot
        found = list(self.tokens.matches(spot.follows, spot.find.split(GAP), spot.precedes))
        if made := self._already_made(found):
            raise self.spec.mismatch(f"{self.title} has the new text already", made.start)
        if len(found) != spot.times:
            raise self._miscounted(found)
        for span in found:
            self._check_digest(span)
        return [self._insertion(span) if spot.replace is None else self._replacement(span) for span in found]

    def _already_made(self, found: list[Span]) -> Span | None:
        """New text may hold or stand beside the old, which is then still found."""
        spot = self.spot
        new = spot.replace or spot.above or spot.below or ""
        if not new.strip():
            return None
        if spot.replace is None:
            return next(self.tokens.matches(None, [new], None), None)
        present = list(self.tokens.matches(spot.follows, [new], spot.precedes))
        is_spacing = _Tokens.of(new).words == _Tokens.of(spot.find).words
        around = (
            span for span in present if all(span.start <= s.start and s.end <= span.end for s in found[:1])
        )
        return None if is_spacing else next(around, None)

    def _miscounted(self, found: list[Span]) -> Mismatch:
        spot = self.spot
        sought = " ".join(" ".join(filter(None, (spot.follows, spot.find, spot.precedes))).split())
        if not found:
            advice = "if upstream has mended it, drop the edit; otherwise bring the anchor up to date"
            return Mismatch(
                f"{self.title} does not have '{sought}'", self.file.at(self.span.start), (advice,)
            )
        lines = ", ".join(str(self.file.at(span.start).line) for span in found)
        message = f"{self.title} has '{sought}' in {plural(len(found), 'place')}, not {spot.times}"
        advice = "tell them apart with 'follows' or 'precedes', or give their number as 'times'"
        return Mismatch(message, self.file.at(found[0].start), (f"lines: {lines}", advice))

    def _check_digest(self, span: Span) -> None:
        spot, digest = self.spot, digest_of("".join(_Tokens.of(self.spec.text[slice(*span)]).words))
        if spot.digest not in (None, digest):
            message = f"this text of {self.title} has changed since the edit was written"
            advice = f"read it again; if the edit is still right, write 'digest: {digest}'"
            raise Mismatch(message, self.file.at(span.start), (advice,))
        if spot.digest is None and GAP in spot.find and spot.replace is not None:
            message = f"the edit replaces text that {GAP} skips, down to line {self.file.at(span.end).line}"
            advice = f"so that a later fix there is not overwritten, add 'digest: {digest}'"
            raise Mismatch(message, self.file.at(span.start), (advice,))

    def _replacement(self, span: Span) -> Edit:
        file, text = self.file, self.file.text
        first, *rest = self._escaped(self.spot.replace or "", span).rstrip().split("\n")
        lines = Span(file.line_start(span.start), file.line_end(span.end))
        before, after = text[lines.start : span.start], text[span.end : lines.end]
        if not (first or rest or (before + after).strip()):
            return Edit(lines, "")
        if not first and before.strip():
            span = Span(lines.start + len(before.rstrip()), span.end)
        elif not (first or rest):
            span = Span(span.start, span.end + len(after) - len(after.lstrip(" \t")))
        indent = file.indent_at(span.start)
        return Edit(span, "\n".join([first, *(indent + line if line else "" for line in rest)]))

    def _insertion(self, span: Span) -> Edit:
        spot, file, unit = self.spot, self.file, self._unit(span)
        new = self._escaped(spot.above or spot.below or "", span).strip("\n")
        lines = textwrap.indent(new, file.indent_at(unit.start)) + "\n"
        gap = "\n" if self.part is None else ""
        at = file.line_start(unit.start) if spot.above else file.line_end(unit.end - 1)
        ending = "\n" if not file.text.endswith("\n", 0, at) and at > 0 else ""
        return Edit(Span(at, at), lines + gap if spot.above else ending + gap + lines)

    def _unit(self, span: Span) -> Span:
        """Return the innermost step or statement that holds some text or, in a section, its paragraph."""
        part = self.part
        if part is None:
            breaks = self.spec.search_all(_PARAGRAPH_END, self.span)
            ends = (match.end() for match in [*self.spec.search_all(_FIRST_HEADING, self.span)[:1], *breaks])
            start = max((end for end in ends if end <= span.start), default=self.span.start)
            return Span(start, min(match.start() for match in breaks if match.start() >= span.end))
        if isinstance(part, Algorithm):
            # A step's span leaves out its number, which an anchor may start with.
            steps = (step.whole for step in part.walk() if step.role == "step")
            units = [Span(self.file.line_start(step.start), step.end) for step in steps]
        else:
            nodes = js.walk(js.parse(part.block.code))
            statements = (
                node for node in nodes if node.parent and node.parent.type in ("statement_block", "program")
            )
            units = [
                part.block.source_span(*js.span_of(statement, part.block.code))
                for statement in statements
                if statement.is_named
            ]
        around = [unit for unit in units if unit.start <= span.start and span.end <= unit.end]
        if not around:
            raise self.spec.mismatch(f"this text of {self.title} is not within one step", span.start)
        return max(around)

    def _escaped(self, text: str, span: Span) -> str:
        """Code in a `<pre>` is escaped only where a browser would take it for markup."""
        if not any(block.is_escaped and block.span.holds(span.start) for block in self.spec.scripts):
            return text
        return _MARKUP_IN_CODE.sub(lambda mark: html.escape(mark[0]), text)

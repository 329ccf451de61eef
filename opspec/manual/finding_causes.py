"""Traces a finding to the faulty words of the specification, by the edit that mends it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opspec.manual.myst import md
from opspec.manual.spec_faults import FIXES, SpecFaults, SpecPart
from opspec.manual.written_pages import bundled_proposals
from opspec_gen.render.text_edits import anchored_words
from opspec_model.changes.text_edits import GAP, AnchoredEdit
from opspec_model.files.git import Repository
from opspec_model.files.text import read_text
from opspec_model.sources.bikeshed.markup import Markup, one_line
from opspec_model.sources.bikeshed.spec import source_in

_NEAR = 5
_COMMENT = re.compile(r"\s*//")
_BEFORE_A_START = re.compile(r"[;{}>]\s*$|^\s*(//|$)")
_END = re.compile(r"(;|\) {)\s*$")


@dataclass(frozen=True)
class Fix:
    """One edit of a proposal, as it bears on one op."""

    proposal: str
    number: int
    """Its place in the edits file, from 1."""
    edit: AnchoredEdit
    lines: list[int]
    op: str
    example: dict[str, Any]
    """What the op gets wrong if only this edit is left out."""

    def line_near(self, line: int) -> int:
        return min(self.lines, key=lambda own: abs(own - line))

    def likeness(self, finding: dict[str, Any]) -> tuple[bool, ...]:
        """Say what its example shares with a finding, the surest sign first."""
        example, call = self.example, finding.get("call") or finding.get("input")
        signs = (
            example["outcome"] == finding["what"],
            example["call"] == call,
            bool(call) and finding["line"] in self.lines,
        )
        return tuple(sign and example["kind"] == finding["kind"] for sign in signs)

    @property
    def replaced_words(self) -> str:
        """The words that it replaces. There are none if it adds what was missing."""
        own = [anchor for anchor in self.edit.anchors if anchor.name.removesuffix("()") == self.op]
        spot = (own or self.edit.anchors)[0].spot
        return "" if spot.replace is None else anchored_words(spot)


class Causes:
    """`lines` are those of the specification, if it is at hand. opspec holds no copy of it."""

    def __init__(self, faults: SpecFaults, lines: list[str] | None = None) -> None:
        self._faults, self._lines = faults, lines

    def fixes(self, part: SpecPart, op: str) -> list[Fix]:
        proposal = self._faults.proposals[FIXES[part]]
        stored = zip(proposal.edits, proposal.evidence[proposal.name]["edits"], strict=True)
        return [
            Fix(proposal.name, number, edit, found["lines"], op, example)
            for number, (edit, found) in enumerate(stored, 1)
            for example in found["examples"]
            if example["op"] == op
        ]

    def fix_of(self, part: SpecPart, op: str, finding: dict[str, Any]) -> Fix | None:
        """Return the one edit that mends a finding. Where that is in doubt, no edit is named."""
        if self._faults.mended_by(part, op, finding["kind"]) != FIXES[part]:
            return None
        fixes = self.fixes(part, op)
        if len(fixes) > 1:
            best = max(fix.likeness(finding) for fix in fixes)
            fixes = [fix for fix in fixes if fix.likeness(finding) == best]
        return fixes[0] if len(fixes) == 1 else None

    def quotation(self, part: SpecPart, line: int, words: str = "") -> Markup:
        """Quote a line, or without the specification those `words` of it that an edit names."""
        if self._lines:
            words = self._lines[line - 1] if part == "steps" else _statement(self._lines, line - 1)
        elif words:
            words = f"{GAP} {words} {GAP}"
        if not words.strip():
            return Markup()
        return Markup(f'<span class="quoted">{as_read(words) if part == "steps" else md.code(words)}</span>')


def _statement(lines: list[str], index: int) -> str:
    """Return the statement that a line of a snippet is part of, as far as it lies near that line."""
    if _COMMENT.match(lines[index]):
        return lines[index]
    start = next((n for n in range(index, index - _NEAR, -1) if _BEFORE_A_START.search(lines[n - 1])), None)
    end = next((n for n in range(index, index + _NEAR) if _END.search(lines[n])), None)
    near = lines[start or index - _NEAR + 1 : (end or index + _NEAR - 1) + 1]
    kept = [line for line in near if not _COMMENT.match(line)]
    return " ".join([*([] if start else [GAP]), *kept, *([] if end else [GAP])])


def as_read(source: str) -> Markup:
    """Show the words of a step as a reader of the specification sees them, with its variables as code."""
    text = re.sub(r"(?<!\w)\|(\w+)\|", r"`\1`", one_line(source).removeprefix("1. "))
    return md.message(re.sub(r"\[([^\[\]]*)\]\(#[\w-]*\)", r"\1", md.prose(text)))


def audited_lines(upstream: Path) -> list[str]:
    """Return the lines of the commit that was audited, from a copy of its index.bs or from any clone."""
    faults = SpecFaults(bundled_proposals())
    path = source_in(upstream)
    if not faults.is_of(text := read_text(path)):
        text = Repository(path.parent, "--upstream").text_at(faults.commit, path.name)
    return text.split("\n")

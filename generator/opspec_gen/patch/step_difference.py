"""Rewrites some of upstream's steps by the difference of two trees. A step that stays keeps its words."""

import textwrap
from collections.abc import Hashable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from opspec_gen.patch import steps
from opspec_gen.patch.draft import Draft
from opspec_model.sources.bikeshed.text import Span
from opspec_steps.read.algorithms import SourceStep, algorithm_of_lines
from opspec_steps.read.grammar import parse_algorithm
from opspec_steps.tree import Statement, SwitchStep


def rewrite(draft: Draft, old: Sequence[SourceStep], lines: list[str]) -> None:
    """Edit the neighbouring steps `old` until they say what the printed `lines` say."""
    printed = algorithm_of_lines(lines)
    parse_algorithm(printed)
    _align(draft, old, printed.steps, lines, len(lines))


def _align(
    draft: Draft, old: Sequence[SourceStep], new: Sequence[SourceStep], lines: list[str], end: int
) -> None:
    """`end` is the index in `lines` at which the steps `new` end."""
    starts = [*(step.line - 1 for step in new), end]
    indent = draft.file.indent_at(old[0].span.start)
    matcher = SequenceMatcher(None, [*map(_meaning, old)], [*map(_meaning, new)], autojunk=False)
    for action, first, last, new_first, new_last in matcher.get_opcodes():
        if action == "equal":
            for kept, index in zip(old[first:last], range(new_first, new_last), strict=True):
                if kept.children:
                    _align(draft, kept.children, new[index].children, lines, starts[index + 1])
            continue
        spans = [steps.lines_of(draft, step) for step in old[first:last]]
        if not spans:
            at = steps.lines_of(draft, old[first - 1]).end if first else steps.lines_of(draft, old[0]).start
            spans = [Span(at, at)]
        added = textwrap.dedent("".join(f"{line}\n" for line in lines[starts[new_first] : starts[new_last]]))
        for span in spans:
            draft.replace(span, textwrap.indent(added, indent) if span is spans[0] else "")


def _meaning(step: SourceStep) -> Hashable:
    """Return a key that two steps share if they say the same, whatever their words and substeps."""
    return tuple(map(_head, step.own)) or step.text, bool(step.children)


def _head(statement: Statement) -> Statement:
    """Return a statement without its substeps. A switch keeps its cases, and so is compared whole."""
    emptied: dict[str, Any] = {part: () for part in ("body", "otherwise") if hasattr(statement, part)}
    return statement if isinstance(statement, SwitchStep) else replace(statement, **emptied)

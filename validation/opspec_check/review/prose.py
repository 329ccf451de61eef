"""Finds the edited lines that no part of a review judges."""

import re
from collections import Counter
from collections.abc import Iterator

from opspec_check.review.edits import Edits
from opspec_model.sources.bikeshed.text import Span
from opspec_steps.run.interpreter import Interpreter

_TAGS = re.compile(r"\s*(?:</?(?:details|summary|div|dl|script|pre)\b[^<>]*>\s*)+")


def unjudged_lines(edits: Edits, judged: set[int]) -> list[range]:
    """Return stretches of the new text's lines. `judged` has the edited lines that were compared."""
    old, new = (_prose(steps) for steps in (edits.old, edits.new))
    gone = Counter(old[index] for lines, _ in edits.line_runs for index in lines)
    added = Counter(new[index] for _, lines in edits.line_runs for index in lines)
    lines = set[int]()
    for was, now in edits.line_runs:
        if "".join(old[was.start : was.stop]) == "".join(new[now.start : now.stop]):
            continue
        # A line that has only moved is not listed.
        fresh = [index + 1 for index in now if new[index] and added[new[index]] > gone[new[index]]]
        is_lost = any(old[index] and gone[old[index]] > added[old[index]] for index in was)
        lines.update(fresh or ([min(now.start + 1, len(new))] if is_lost else []))
    lines |= {place.site.line for place in edits.places if place.kind == "idl"}
    return list(_stretches(sorted(lines - judged), new))


def _prose(steps: Interpreter) -> list[str]:
    """Return each line without its spaces, or nothing if it has steps, code, a row of limits or only tags."""
    spec = steps.spec
    lines = ["" if _TAGS.fullmatch(line) else "".join(line.split()) for line in spec.prose.split("\n")]
    spans = [step.span for routine in steps.library.routines for step in routine.algorithm.walk()]
    spans += [Span(x.algorithm.span.start, x.algorithm.steps[0].span.start) for x in steps.library.routines]
    for table in spec.tables:
        spans += [Span(row.start, table.span.end) for row in table.rows.values()][:1]
    for start, end in spans:
        for index in range(spec.file.line_index(start), spec.file.line_index(end) + 1):
            lines[index] = ""
    return lines


def _stretches(lines: list[int], prose: list[str]) -> Iterator[range]:
    """Join two lines if no other prose stands between them."""
    start = 0
    for at, line in enumerate(lines):
        if at + 1 == len(lines) or any(prose[line : lines[at + 1] - 1]):
            yield range(lines[start], line + 1)
            start = at + 1

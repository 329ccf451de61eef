"""Finds the edited lines that no part of a review judges."""

from collections.abc import Iterator

from opspec_check.review.edits import Edits
from opspec_model.sources.bikeshed.text import Span
from opspec_steps.run.interpreter import Interpreter


def unjudged_lines(edits: Edits, judged: set[int]) -> list[range]:
    """Return stretches of the new text's lines. `judged` has the edited lines that were compared."""
    old, new = (_prose(steps) for steps in (edits.old, edits.new))
    lines = {
        index + 1
        for gone, added in edits.line_runs
        if "".join(old[gone.start : gone.stop]) != "".join(new[added.start : added.stop])
        for index in [index for index in added if new[index]] or [min(added.start, len(new) - 1)]
    }
    lines |= {place.site.line for place in edits.places if place.kind == "idl"} - judged
    lines |= {place.site.line for place in edits.places if place.is_requirement}
    return list(_stretches(sorted(lines), new))


def _prose(steps: Interpreter) -> list[str]:
    """Return each line without its spaces, and empty if it has steps, code or a row of limits."""
    spec = steps.spec
    lines = ["".join(line.split()) for line in spec.prose.split("\n")]
    spans = [step.span for routine in steps.library.routines for step in routine.algorithm.walk()]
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

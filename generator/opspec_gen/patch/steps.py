"""Finds places among the steps of an algorithm, and adds steps there."""

import re

from opspec_gen.patch.draft import Draft
from opspec_model import Op
from opspec_model.bikeshed.text import Span

_STEP = r"^([ \t]*)\d+\. "


def outer_steps(draft: Draft, method: str) -> list[Span]:
    """A method's steps, each with its sub-steps."""
    algorithm = draft.spec.steps(method)
    found = draft.spec.search_all(_STEP, algorithm)
    if not found:
        raise draft.spec.mismatch(f"{method}() has no numbered steps", algorithm.start)
    starts = [match.start() for match in found if len(match[1]) <= len(found[0][1])]
    return [Span(*pair) for pair in zip(starts, [*starts[1:], algorithm.end], strict=True)]


def find(draft: Draft, method: str, pattern: str) -> int:
    """The first step, at any depth, that begins with `pattern`."""
    algorithm = draft.spec.steps(method)
    if match := draft.spec.search(_STEP + pattern, algorithm):
        return match.start()
    words = re.sub(r"\\(.)", r"\1", pattern.replace(".*", "…"))
    raise draft.spec.mismatch(f"{method}() has no step '{words}'", algorithm.start)


def end_of_validation(draft: Draft, op: Op) -> int:
    """The step that creates the operator or, where a shared algorithm does that, the one that returns."""
    steps = outer_steps(draft, op.name)
    creating = (step for step in steps if draft.spec.search(r"be an \[=operator=\]", step))
    return next(creating, steps[-1]).start


def insert_before(draft: Draft, step: int, lines: list[str]) -> None:
    draft.insert_lines(step, "\n".join(lines), draft.file.indent_at(step))

"""Chooses, of the edited places that a method reaches, the one that a result comes from."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from opspec_check.review.edits import EditedPlace, Edits
from opspec_check.review.items import Site
from opspec_steps.read.algorithms import SourceStep
from opspec_steps.run.outcomes import StepsStop
from opspec_steps.solve.dooms import ending_of
from opspec_steps.tree import IfStep, RethrowStep, ReturnStep, ThrowStep


@dataclass(frozen=True)
class Trace:
    """What one text did with the call."""

    lines: tuple[int, ...] = ()
    """The steps that decided the result, the most telling first."""
    reached: Collection[object] = ()
    """The `id` of each statement that ran."""


def lines_of(stop: StepsStop) -> tuple[int, ...]:
    return stop.line, *stop.trail, *stop.callers


def blame(edits: Edits, name: str, before: Trace, after: Trace, suspect: str = "", member: str = "") -> Site:
    """`suspect` is the kind of place that the result points to, and `member` the row or the option."""
    place = culprit(edits.reaching(name), before, after, suspect, member)
    return place.site if place else edits.site_of(name)


def culprit(
    places: Sequence[EditedPlace], before: Trace, after: Trace, suspect: str = "", member: str = ""
) -> EditedPlace | None:
    def weight(place: EditedPlace) -> tuple[object, ...]:
        sides = (place.new, after), (place.old, before)
        deciding = [
            trace.lines.index(step.line) for step, trace in sides if step and step.line in trace.lines
        ]
        ran = [step for step, trace in sides if step and any(id(x) in trace.reached for x in step.own)]
        return (
            not place.is_reworded,
            bool(deciding),
            -min(deciding, default=0),
            any(_has_refused(step, trace) for step, trace in sides if step),
            place.kind == suspect,
            place.kind == suspect and place.member == member,
            not place.is_requirement,
            not all(map(_only_refuses, ran)),
            place.kind != "step" or bool(ran),
            -_distance(place.site.line, after.lines),
        )

    return max(places, key=weight, default=None)


def _only_refuses(step: SourceStep) -> bool:
    """Whether a step can only refuse a call, and so has no effect on a call that gets past it."""
    return all(
        isinstance(x, RethrowStep)
        or (isinstance(x, IfStep) and not x.otherwise and ending_of(x.body) is not None)
        for x in step.statements
    )


def _has_refused(step: SourceStep, trace: Trace) -> bool:
    endings = (x for x in step.own if isinstance(x, ReturnStep | ThrowStep))
    return _only_refuses(step) and any(id(statement) in trace.reached for statement in endings)


def _distance(line: int, lines: Iterable[int]) -> int:
    """A step that comes before the deciding one is a likelier cause than one that follows it."""
    return min((other - line if other >= line else 100 * (line - other) for other in lines), default=line)

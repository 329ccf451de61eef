"""Lays the ways through two texts side by side, and finds a call for each way in which they differ."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.outcomes import StepsStop, StepsThrow
from opspec_steps.solve.answers import NoCall
from opspec_steps.solve.effects import Effect, differences
from opspec_steps.solve.exploration import Behaviour, Exploration, Outcome, outcome_of
from opspec_steps.solve.facts import Facts
from opspec_steps.solve.formulas import Truth
from opspec_steps.solve.inputs import Attempt, CallSpace
from opspec_steps.solve.neighbourhood import Neighbourhood
from opspec_steps.solve.path import TooLong, TooManyTurns, Unexplored
from opspec_steps.solve.solver import Solver

ENDING = "ending"
"""The aspect in which a call that returns differs from one that throws, or one error from another."""
_MOST_FALSE_LEADS = 8

type Way = tuple[object, ...]


@dataclass(frozen=True)
class Difference:
    """A call that two texts treat differently, as runs on known values have shown."""

    attempt: Attempt
    before: Outcome
    after: Outcome
    aspect: str

    @property
    def way(self) -> Way:
        return _way(self.before, self.after, self.aspect)


@dataclass
class Pairing:
    """One op in two texts."""

    op: str
    old: Interpreter
    new: Interpreter
    is_compared: Callable[[str], bool] = lambda _: True
    """Whether an aspect counts."""
    differences: dict[Way, Difference] = field(default_factory=dict)
    is_complete: bool = True
    """Whether every call within the bounds that differs is like one of `differences`."""

    def __post_init__(self) -> None:
        self.space = CallSpace(self.op, self.old, self.new)
        self.solver, self._one_sided = Solver(self.space), self.space.one_sided()
        self._settled: set[Way] = set()
        self._false_leads = 0

    def compare(self, before: Exploration, after: Exploration) -> None:
        for outcome in after.outcomes:
            self._ask(outcome, ((other, outcome, *rest) for other, *rest in before.meetings(outcome.facts)))  # type: ignore[misc]
        for outcome in before.outcomes:
            met = after.meetings(outcome.facts)
            self._ask(outcome, ((outcome, other, *rest) for other, *rest in met if other.is_refusal))  # type: ignore[misc]

    def replay(self, attempt: Attempt) -> Difference | None:
        before, after = outcome_of(self.old, attempt), outcome_of(self.new, attempt)
        given = {name: name in attempt.call.options for name in self._one_sided}
        aspects = (
            aspect for aspect, truth in _differences(before.behaviour, after.behaviour, {**given}) if truth
        )
        aspect = next(filter(self.is_compared, aspects), None)
        return Difference(attempt, before, after, aspect) if aspect else None

    def note(self, difference: Difference) -> None:
        self.differences.setdefault(difference.way, difference)

    def _ask(self, lead: Outcome, pairs: Iterator[tuple[Outcome, Outcome, tuple[Truth, ...], Facts]]) -> None:
        """Ask the solver one question for each way in which the calls of one outcome may differ."""
        goals: dict[Way, list[tuple[Truth, ...]]] = {}
        excused, nearby = set(), Neighbourhood(lead.facts, self.solver.is_impossible)
        for before, after, conditions, facts in pairs:
            is_beyond = [self._is_beyond(outcome.behaviour) for outcome in (before, after)]
            if all(is_beyond):
                continue
            for aspect, truth in _differences(before.behaviour, after.behaviour, self._one_sided, facts):
                if self.is_compared(aspect) and (truth := facts.reduced(truth)) is not False:
                    goals.setdefault(way := _way(before, after, aspect), []).append((*conditions, truth))
                    excused.update([way] if any(is_beyond) else [])
        for way, alternatives in goals.items():
            if way not in self._settled and way not in self.differences:
                self._seek(way, lead.facts, nearby.any_of(alternatives), way in excused)

    def _seek(self, way: Way, facts: Facts, goal: Truth, is_beyond: bool) -> None:
        if (values := self.solver.find(facts, goal)) is NoCall.IMPOSSIBLE:
            return
        if not isinstance(values, NoCall):
            smallest = self.solver.smallest(values, facts, goal)
            if found := self.replay(self.space.attempt(smallest)):
                self.note(found)
                self._settled.add(way)
                self.is_complete &= is_beyond or Unexplored not in way
                return
        self.is_complete &= is_beyond
        self._false_leads += 1
        self._settled.update([way] if is_beyond or self._false_leads > _MOST_FALSE_LEADS else [])

    def _is_beyond(self, behaviour: Behaviour) -> bool:
        """Whether calls have more items in a list, or more outputs, than any proof speaks of."""
        gives_list = self.new.library.methods[self.op].type.startswith("sequence")
        return isinstance(behaviour, TooLong) or (isinstance(behaviour, TooManyTurns) and gives_list)


def _differences(
    before: Behaviour, after: Behaviour, one_sided: dict[str, Truth], facts: Facts | None = None
) -> Iterator[tuple[str, Truth]]:
    if isinstance(before, Effect) and isinstance(after, Effect):
        yield from differences(before, after, one_sided, facts.simplest if facts else lambda value: value)
    elif _ending(before) != _ending(after) or isinstance(before, Unexplored):
        yield ENDING, True


def _ending(behaviour: Behaviour) -> object:
    if isinstance(behaviour, StepsThrow):
        return behaviour.error
    return Unexplored if isinstance(behaviour, Unexplored) else type(behaviour)


def _way(before: Outcome, after: Outcome, aspect: str) -> Way:
    """Two calls that differ in one way end at the same steps."""
    stops = (outcome.behaviour for outcome in (before, after))
    lines = [(stop.line, *stop.trail[-1:]) if isinstance(stop, StepsStop) else None for stop in stops]
    return aspect, _ending(before.behaviour), _ending(after.behaviour), *lines

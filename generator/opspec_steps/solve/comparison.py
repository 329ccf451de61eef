"""Lays the ways through two texts side by side, and finds a call for each way in which they differ."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched, islice
from typing import NamedTuple

from opspec_steps.run.calls import Attempt
from opspec_steps.run.frames import Reached
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.outcomes import StepsLimit, StepsStop, StepsThrow
from opspec_steps.solve.answers import Agreement, NoCall
from opspec_steps.solve.effects import OUTPUTS, Effect, differences
from opspec_steps.solve.exploration import Behaviour, Exploration, Outcome, outcome_of, size_of
from opspec_steps.solve.facts import PathFacts
from opspec_steps.solve.flaws import Flaw
from opspec_steps.solve.formulas import Truth, all_of, negated
from opspec_steps.solve.inputs import CallSpace
from opspec_steps.solve.neighbourhood import Neighbourhood
from opspec_steps.solve.path import LONGEST_LIST, TooLong, TooManyTurns, Unexplored
from opspec_steps.solve.solver import Solver
from opspec_steps.solve.witnesses import Witnesses

ENDING = "ending"
"""The aspect in which a call that returns differs from one that throws, or one error from another."""
_MOST_FALSE_LEADS = 8
_BATCH = 8

type Way = tuple[object, ...]


@dataclass(frozen=True)
class Divergence:
    """A call that two texts treat differently, as runs on known values have shown."""

    attempt: Attempt
    before: Outcome
    after: Outcome
    aspect: str | Flaw
    """A flaw is one that only the new text has for this call."""

    @property
    def way(self) -> Way:
        return _way(self.before, self.after, self.aspect)


class _Meeting(NamedTuple):
    before: Outcome
    after: Outcome
    conditions: tuple[Truth, ...]
    facts: PathFacts


class Pairing:
    """Compares one op's steps in two texts, and keeps a call for each way in which they differ."""

    def __init__(
        self,
        op: str,
        old: Interpreter,
        new: Interpreter,
        counts: Callable[[str | Flaw], bool] = lambda _: True,
        mending: bool = False,
    ) -> None:
        """`counts` says which aspects are compared, and which flaws are sought."""
        self.op, self.old, self.new, self._counts = op, old, new, counts
        self.mending = mending
        self.space = CallSpace(op, old, new)
        self.solver, self._one_sided = Solver(self.space), self.space.one_sided()
        self.differences: dict[Way, Divergence] = {}
        self.is_complete = not self.space.retyped
        """Whether every call within the bounds that differs is like one of `differences`."""
        self.reached: Reached = set()
        """What has run on known values."""
        self._settled: set[Way] = set()
        self._false_leads = 0
        names = [[*steps.signature(op).parameters] for steps in (old, new)]
        self._new_names = {a: b for a, b in zip(*names, strict=False) if a not in names[1]}

    @cached_property
    def before(self) -> Exploration:
        return self._explore(self.old)

    @cached_property
    def after(self) -> Exploration:
        return self._explore(self.new)

    def _explore(self, steps: Interpreter) -> Exploration:
        return Exploration(
            CallSpace(self.op, steps) if self.space.retyped else self.space, steps, self.mending
        )

    def witnesses(self, exploration: Exploration) -> Witnesses:
        is_shared = exploration.space is self.space
        return Witnesses(exploration, self.solver if is_shared else Solver(exploration.space))

    def compare(self) -> None:
        """If the types of the parameters have changed, no variable can stand for a call of both texts."""
        if self.space.retyped:
            return
        for outcome in self.after.outcomes:
            met = self.before.meetings(outcome.facts)
            self._ask(outcome, [_Meeting(other, outcome, *rest) for other, *rest in met])  # type: ignore[arg-type]
        for outcome in self.before.outcomes:
            met = self.after.meetings(outcome.facts)
            self._ask(outcome, [_Meeting(outcome, other, *rest) for other, *rest in met if other.is_refusal])  # type: ignore[arg-type]

    @property
    def agreement(self) -> Agreement:
        if any(not isinstance(difference.aspect, Flaw) for difference in self.differences.values()):
            return "differs"
        return "same" if self.is_complete else "searched"

    def replay(self, attempt: Attempt) -> list[Divergence]:
        """Return the first aspect in which one call differs, and each flaw that it has gained."""
        before, after = (outcome_of(steps, attempt, self.mending) for steps in (self.old, self.new))
        self.reached |= before.reached | after.reached
        if any(isinstance(x.behaviour, StepsLimit) for x in (before, after)) and attempt.is_large:
            return []
        given: dict[str, Truth] = {name: name in attempt.call.options for name in self._one_sided}
        aspects = [
            aspect for aspect, truth in _differences(before.behaviour, after.behaviour, given) if truth
        ]
        flaws = [flaw for flaw, truth in self._gained(before, after) if truth]
        found: list[str | Flaw] = [*islice(filter(self._counts, aspects), 1), *filter(self._counts, flaws)]
        return [Divergence(attempt, before, after, aspect) for aspect in found]

    def note(self, attempt: Attempt) -> list[Divergence]:
        """Replay a call, and keep it for each way in which no call has differed yet."""
        for difference in (found := self.replay(attempt)):
            self.differences.setdefault(difference.way, difference)
        return found

    def renamed(self, flaw: Flaw) -> Flaw:
        """Word a flaw of the old text with the new names of the arguments."""
        if not self._new_names:
            return flaw
        cause, advice = (re.sub(r"\w+", lambda x: self._new_names.get(x[0], x[0]), text) for text in flaw[:2])
        return flaw._replace(cause=cause, advice=advice)

    def _gained(self, before: Outcome, after: Outcome) -> Iterator[tuple[Flaw, Truth]]:
        """A crash has hidden whatever lay behind it, so that is not new."""
        if after.flaws and isinstance(before.behaviour, Effect | StepsThrow):
            had = {self.renamed(flaw): truth for flaw, truth in before.flaws.items()}
            for flaw, truth in after.flaws.items():
                if truth is not (earlier := had.get(flaw, False)):
                    yield flaw, all_of((truth, negated(earlier)))

    def _ask(self, lead: Outcome, meetings: list[_Meeting]) -> None:
        """Ask the solver one question for each way in which the calls of one outcome may differ."""
        nearby = Neighbourhood(lead.facts, self.solver.is_impossible)
        meetings = [met for met in meetings if not all(map(self._is_beyond, met[:2]))]
        for aspects_of in (self._aspects, self._flaws):
            goals: dict[Way, list[tuple[PathFacts, tuple[Truth, ...]]]] = {}
            excused: set[Way] = set()
            for met in meetings:
                for aspect, truth in aspects_of(met):
                    if (truth := met.facts.reduced(truth)) is not False and self._counts(aspect):
                        way = _way(met.before, met.after, aspect)
                        goals.setdefault(way, []).append((met.facts, (*met.conditions, truth)))
                        excused.update([way] if self._is_excused(met) else [])
            for way, alternatives in goals.items():
                for batch in _batches(alternatives):
                    if way in self._settled or way in self.differences:
                        break
                    self._seek(way, lead.facts, nearby.any_of(batch), way in excused)

    def _aspects(self, met: _Meeting) -> Iterator[tuple[str | Flaw, Truth]]:
        return _differences(met.before.behaviour, met.after.behaviour, self._one_sided, met.facts)

    def _flaws(self, met: _Meeting) -> Iterator[tuple[str | Flaw, Truth]]:
        """Outputs that are as they were have no new flaw, and that may be hard to show a second time."""
        for flaw, truth in self._gained(met.before, met.after):
            aspect = OUTPUTS if isinstance(met.before.behaviour, Effect) else ENDING
            if flaw.aspect != OUTPUTS or _way(met.before, met.after, aspect) in self.differences:
                yield flaw, truth

    def _seek(self, way: Way, facts: PathFacts, goal: Truth, is_beyond: bool) -> None:
        if goal is False or (values := self.solver.find(facts, goal)) is NoCall.IMPOSSIBLE:
            return
        if not isinstance(values, NoCall):
            found = self.note(self.space.attempt(self.solver.smallest(values, facts, goal)))
            if any(difference.aspect == way[0] or not isinstance(way[0], Flaw) for difference in found):
                self._settled.add(way)
                self.is_complete &= is_beyond or Unexplored not in way
                return
        self.is_complete &= is_beyond or isinstance(way[0], Flaw)
        self._false_leads += 1
        # Once the texts are known to differ, a further way is worth less work.
        if is_beyond or self.differences or self._false_leads > _MOST_FALSE_LEADS:
            self._settled.add(way)

    def _is_excused(self, met: _Meeting) -> bool:
        """A long loop means many outputs only if the other text has not returned a few."""
        for one, other in ((met.before, met.after), (met.after, met.before)):
            if isinstance(one.behaviour, TooManyTurns) and isinstance(other.behaviour, Effect):
                return len(other.behaviour.result.outputs) > LONGEST_LIST
        return self._is_beyond(met.before) or self._is_beyond(met.after)

    def _is_beyond(self, outcome: Outcome) -> bool:
        """Whether calls have more items in a list, or more outputs, than any proof speaks of."""
        if isinstance(outcome.behaviour, TooManyTurns):
            return self.new.library.returns_list(self.op)
        return isinstance(outcome.behaviour, TooLong)


def _batches(
    alternatives: list[tuple[PathFacts, tuple[Truth, ...]]],
) -> Iterator[Sequence[tuple[Truth, ...]]]:
    """Yield the one with the smallest calls, and then a few at a time: a question must not grow too large."""
    first, *others = (truths for _, truths in sorted(alternatives, key=lambda entry: size_of(entry[0])))
    yield [first]
    yield from batched(others, _BATCH)


def _differences(
    before: Behaviour, after: Behaviour, one_sided: dict[str, Truth], facts: PathFacts | None = None
) -> Iterator[tuple[str, Truth]]:
    if isinstance(before, Effect) and isinstance(after, Effect):
        yield from differences(before, after, one_sided, facts.simplest if facts else lambda value: value)
    elif _ending(before) != _ending(after) or isinstance(before, Unexplored):
        yield ENDING, True


def _ending(behaviour: Behaviour) -> object:
    if isinstance(behaviour, StepsThrow):
        return behaviour.error
    if isinstance(behaviour, StepsStop):
        return StepsStop
    return Unexplored if isinstance(behaviour, Unexplored) else Effect


def _way(before: Outcome, after: Outcome, aspect: str | Flaw) -> Way:
    """Two calls that differ in one way end at the same steps."""
    if isinstance(aspect, Flaw):
        return aspect, isinstance(before.behaviour, Effect)
    stops = (outcome.behaviour for outcome in (before, after))
    lines = [(stop.line, *stop.trail[-1:]) if isinstance(stop, StepsStop) else None for stop in stops]
    return aspect, _ending(before.behaviour), _ending(after.behaviour), *lines

"""Asks the solver for calls of one op: valid ones, ones at the edge of each rule, and one for each point."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import NamedTuple

from opspec_check.coverage.draws import Draws
from opspec_check.coverage.neighbours import lengthened, long_limits
from opspec_model.values.data_types import TYPES
from opspec_steps.conditions import Point
from opspec_steps.mutations import Mutation
from opspec_steps.run.calls import Attempt
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.solve.answers import NoCall, Solution
from opspec_steps.solve.effects import Effect, differences
from opspec_steps.solve.exploration import Exploration, Outcome, size_of
from opspec_steps.solve.facts import Contradiction, PathFacts
from opspec_steps.solve.formulas import Condition, Truth, all_of, any_of, at_most, equal, negated, value_of
from opspec_steps.solve.horizon import Horizon
from opspec_steps.solve.inputs import CallSpace, element_count, parameters_by_place
from opspec_steps.solve.lemmas import atoms_of, is_nonlinear
from opspec_steps.solve.path import PastHorizon, TooLong, TooManyTurns, Turn, Unexplored
from opspec_steps.solve.solver import Solver

_MOST_MISSES = 8
_MOST_EDGES = 8
_MOST_FORMS = 3
_SEEDS_FOR_A_BRANCH = 2
_WAYS_FOR_A_MUTATION = 2
_FLAG_WEIGHT = 8
_VAST = 2**20
_MOST_ELEMENTS = 2**29


class Seed(NamedTuple):
    """A call that the steps accept, with the way that it takes through them."""

    attempt: Attempt
    values: Solution
    outcome: Outcome


class CallFinder:
    def __init__(
        self, steps: Interpreter, op: str, mending: bool = False, only: Collection[int] = ()
    ) -> None:
        """With `only`, calls are followed no further than those lines, so the finder gives no seeds."""
        self.steps, self.space = steps, CallSpace(op, steps)
        horizon = Horizon(steps, op, only).statements if only else ()
        self.exploration = Exploration(self.space, steps, mending, True, None, horizon)
        self._solver, self._prover = Solver(self.space, is_hasty=True), Solver(self.space)
        self._valid = [x for x in self.exploration.outcomes if isinstance(x.behaviour, Effect)]
        self._tried: dict[tuple[int, int], set[Condition]] = {}
        """The conditions of each rule whose edges have been sought."""
        types = (operand.data_type for operand in self.space.operands.values())
        self._narrow = {x.index: min(range(len(x.values)), key=lambda at: _bits(x.values[at])) for x in types}
        self.usual = next(iter(Draws(self.space, steps)))

    def past_slips(self) -> "CallFinder":
        """If a plain slip makes every call crash, calls that would be valid still lead to the refusals."""
        return self if self._valid else CallFinder(self.steps, self.space.op, mending=True)

    @property
    def is_complete(self) -> bool:
        """Whether every call within the bounds of a proof was followed to its end."""
        beyond = (
            PastHorizon,
            TooManyTurns if self.steps.library.returns_list(self.space.op) else TooLong,
            TooLong,
        )
        ends = (outcome.behaviour for outcome in self.exploration.outcomes)
        return not any(isinstance(end, Unexplored) and not isinstance(end, beyond) for end in ends)

    def seeds(self, count: int) -> list[Seed]:
        """Return the plain call, the fullest, and others at random. Then come more for each branch.

        The fullest call misses some branches, such as that for an absent option. Theirs are nearly full.
        """
        draws = Draws(self.space, self.steps)
        found = list(filter(None, map(self.valid, islice(draws, count))))
        missed = set[int | Point]().union(*(way.reached for way in self._valid))
        missed -= found[1].outcome.reached if found[1:] else set()
        while missed:
            step = min(missed)
            ways = [way for way in self._valid if step in way.reached]
            more = list(
                filter(None, (self.valid(draws.full(), ways=ways) for _ in range(_SEEDS_FOR_A_BRANCH)))
            )
            missed -= {step} | (set.intersection(*(seed.outcome.reached for seed in more)) if more else set())
            found += more
        return found

    def smallest_like(self, seed: Seed) -> Attempt:
        """Return a call that takes the seed's way, with sizes of 1 in the narrowest data type."""
        values = self._solver.nearest(self._narrow, seed.outcome.facts)
        return self.space.attempt(values) if isinstance(values, dict) else seed.attempt

    def valid(self, wanted: Solution, *goals: Truth, ways: Sequence[Outcome] = ()) -> Seed | None:
        holds = cache(lambda condition: value_of(condition, wanted))

        def distance(outcome: Outcome) -> int:
            """The steps fix most lengths, so it matters more whether an option is given."""
            forks = sum(holds(turn.condition) != turn.holds for turn in outcome.turns if not turn.refusal)
            gaps = ((x, abs(value - wanted.get(x, x.plain))) for x, value in outcome.facts.values.items())
            return forks + sum(gap * (_FLAG_WEIGHT if x.high == 1 else 1) for x, gap in gaps)

        possible = (
            x for x in ways or self._valid if not any(x.facts.reduced(goal) is False for goal in goals)
        )
        for outcome in sorted(possible, key=distance)[:_MOST_MISSES]:
            if isinstance(values := self._solver.nearest(wanted, outcome.facts, *goals), dict):
                return Seed(self.space.attempt(values), values, outcome)
        return None

    def at_edges(self, seed: Seed, lines: set[int]) -> Iterator[Attempt]:
        """Yield calls that only just break a rule on a seed's way. The rule must use one of the lines."""
        turns = seed.outcome.turns
        for at, turn in enumerate(turns):
            rule = (turn.refusal.line, turn.line) if turn.refusal else (0, 0)
            tried = self._tried.setdefault(rule, set())
            if turn.condition in tried or len(tried) >= _MOST_FORMS or lines.isdisjoint(self._uses(rule)):
                continue
            tried.add(turn.condition)
            for goal in islice(_edges(turn.condition), _MOST_EDGES):
                yield from self._breaking(seed.values, turns[:at], goal, turns[at + 1 :])

    def _uses(self, rule: tuple[int, int]) -> Iterator[int]:
        """Yield the lines of a rule, and those of the definitions that it invokes."""
        yield from rule
        for routine in self.steps.reached(self.space.op):
            links = (term.link for step, term in routine.invocations if step.line in rule)
            for callee in filter(None, (self.steps.library.linked(link, routine) for link in links)):
                yield from callee.sentences

    def coming_to(self, point: Point) -> Iterator[Attempt]:
        """Yield calls that may come to a point, those that then go on furthest first."""
        ways = self.exploration.sightings.get(point, {})
        ranked = sorted(ways, key=lambda x: (not _is_valid(ways[x]), size_of(x.facts)))
        possible = (x for x in ranked if self._prover.find(x.facts, x.truth) is not NoCall.IMPOSSIBLE)
        for sighting in islice(possible, _MOST_MISSES):
            outcome = ways[sighting]
            for facts in (outcome.facts, sighting.facts) if outcome else (sighting.facts,):
                for attempt in self._near(self.usual, facts, sighting.truth, solver=self._prover):
                    yield attempt
                    yield from self._modest(facts, sighting.truth) if attempt.is_large else ()
            yield from self._near(self._narrow, sighting.facts, sighting.truth, solver=self._prover)

    def changed_by(self, mutation: Mutation, seeds: Sequence[Seed]) -> Iterator[Attempt]:
        """Yield valid calls that a mutation may refuse or give other outputs, on the ways of some seeds."""
        passing = {x.outcome: x for x in seeds if Point(mutation.step.line) in x.outcome.reached}.values()
        for seed in sorted(passing, key=lambda x: -len(x.attempt.call.options))[:_WAYS_FOR_A_MUTATION]:
            before, facts = seed.outcome.behaviour, seed.outcome.facts
            assert isinstance(before, Effect)
            for way in Exploration(
                self.space, self.steps, self.exploration.mending, True, (mutation, facts)
            ).outcomes:
                if isinstance(after := way.behaviour, Effect):
                    differs = next(differences(before, after, {}, way.facts.simplest))[1]
                    yield from self._near(seed.values, way.facts, differs) if differs is not False else ()
                refusals = any_of(turn.condition for turn in way.turns if turn.refusal)
                yield from self._near(seed.values, facts, refusals) if refusals is not False else ()

    def is_unreachable(self, point: Point) -> bool:
        ways = self.exploration.sightings.get(point, {})
        return all(self._prover.find(facts, truth) is NoCall.IMPOSSIBLE for facts, truth in ways)

    def with_long_lists(self) -> Iterator[Attempt]:
        space, limits = self.space, long_limits(self.steps, self.space.op)
        for place, (name, _) in parameters_by_place(self.steps, space.op).items() if limits else ():
            if self.exploration.has_long_list_at(place):
                goals = space.is_given(place), space.length_at(place, lambda length: equal(length, 2))
                if seed := self.valid({}, *goals):
                    yield from lengthened(seed.attempt, name, limits)

    def _breaking(
        self, wanted: Solution, before: Sequence[Turn], goal: Truth, after: Sequence[Turn]
    ) -> Iterator[Attempt]:
        try:
            facts = PathFacts().assuming(*map(_taken, before), goal)
        except Contradiction:
            return
        # The later rules were worked out for calls that keep this one, so some may no longer apply.
        for turn in after:
            with suppress(Contradiction):
                facts = facts.assuming(_taken(turn))
        yield from self._near(wanted, facts)

    def _near(
        self, wanted: Solution, facts: PathFacts, *goals: Truth, solver: Solver | None = None
    ) -> Iterator[Attempt]:
        if isinstance(values := (solver or self._solver).nearest(wanted, facts, *goals), dict):
            yield self.space.attempt(values)

    def _modest(self, facts: PathFacts, goal: Truth) -> Iterator[Attempt]:
        """Try again for a call with a vast number, so that a browser can at least make its operands."""
        counts = (facts.current(element_count(x.shape)) for x in self.space.operands.values())
        return self._near(
            self._narrow,
            facts,
            goal,
            *(at_most(count, _MOST_ELEMENTS) for count in counts),
            solver=self._prover,
        )


def _bits(data_type: str) -> int:
    return TYPES[data_type].bits if data_type in TYPES else 64


def _is_valid(outcome: Outcome | None) -> bool:
    return outcome is not None and isinstance(outcome.behaviour, Effect)


def _taken(turn: Turn) -> Truth:
    return turn.condition if turn.holds else negated(turn.condition)


def _edges(condition: Truth) -> Iterator[Truth]:
    """Yield ways in which a condition holds, but would not if one of its sums were off by 1."""
    if isinstance(condition, bool):
        return
    if condition.kind == "within":
        (base,) = condition.parts
        ends = dict.fromkeys(end for span in condition.detail for end in span)
        inner = [end for end in ends if end not in (base.low, base.high)]
        # A vast product is hard for the solver, and `vast` in `neighbours.py` makes one at once.
        is_hard = any(map(is_nonlinear, atoms_of(condition)))
        yield from (equal(base, end) for end in inner or ends if not (is_hard and abs(end) > _VAST))
        return
    for part in condition.parts:
        others = (x if condition.kind == "and" else negated(x) for x in condition.parts if x is not part)
        rest = all_of(others)
        yield from (goal for edge in _edges(part) if (goal := all_of((edge, rest))) is not False)

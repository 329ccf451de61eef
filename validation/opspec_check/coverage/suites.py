"""Chooses few calls of one op that together reach its points and notice its mutations.

Valid calls cover the first operand's ranks up to 5. A bound such as 2^31 - 1 is tested only from its invalid
side, since an implementation may refuse a valid call that is so large.
"""

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from random import Random
from typing import NamedTuple

from opspec_check.calls.slots import items_of, operands_of, slots_of
from opspec_check.coverage.finder import CallFinder, Seed
from opspec_check.coverage.findings import Withholding
from opspec_check.coverage.neighbours import (
    blended,
    made_otherwise,
    neighbours,
    retyped,
    vast,
    with_least_numbers,
)
from opspec_check.coverage.trials import OpTrial, Run, key_of_attempt
from opspec_check.formats.wpt.stand_in import MAX_TENSOR_BYTES
from opspec_model.values.data_types import find_type
from opspec_model.values.graph import Tensor
from opspec_steps.conditions import Point
from opspec_steps.mutations import Mutation
from opspec_steps.run.calls import Attempt
from opspec_steps.run.outcomes import StepsResult, StepsThrow
from opspec_steps.solve.formulas import Truth, equal
from opspec_steps.solve.inputs import AnyOperand, parameters_by_place
from opspec_steps.solve.path import HIGHEST_RANK, LONGEST_LIST
from opspec_steps.solve.symbols import Items, OneOf

_MOST_ELEMENTS, _LARGEST_NUMBER = 2**20, 2**12
"""An implementation may have limits of its own, so a valid call stays far below those of the text."""
_TESTED_RANKS = range(6)
_MUTATIONS_FOR_A_SEED, _FEWEST_SEEDS, _MOST_SEEDS = 16, 6, 20
_MOST_VARIED_SEEDS = 6
_BLENDS_FOR_A_MUTATION, _MOST_BLENDS = 10, 250


class Trait(NamedTuple):
    """Something that a valid call has, such as a data type for one operand."""

    name: str
    aspect: str
    """One of `data type`, `rank` and `value`, or `default` for an option that is left out."""
    value: Hashable


class Departure(NamedTuple):
    """One way in which an earlier text treats a call differently."""

    way: Hashable


type Goal = Point | Mutation | Trait | Departure
type FaultFinder = Callable[[Run], Withholding | None]


@dataclass(eq=False)
class Choice:
    run: Run
    parent: Attempt | None
    """The valid call that it was made from."""
    goals: list[Goal]
    """What this call reaches or notices, and no test that was chosen before it does."""
    is_alone: bool = True
    """Whether only one rule refuses the call, and no later step would refuse it as well."""


def traits_of(trial: OpTrial, attempt: Attempt) -> set[Trait]:
    values, parameters = attempt.call.values, parameters_by_place(trial.steps, trial.op)
    found = {Trait(name, "default", None) for name, _ in parameters.values() if name not in values}
    found |= {Trait(name, "data type", x.data_type) for name, _, x in operands_of(values)}
    found |= {Trait(name, "rank", len(x.shape)) for name, _, x in operands_of(values)}
    items = ((name, item) for name, value in values.items() for _, item in items_of(value))
    return found | {Trait(name, "value", item) for name, item in items if type(item) is str}


def is_portable(run: Run) -> bool:
    """Whether the limits that WebNN leaves to an implementation cannot decide how a call ends."""
    call = run.attempt.call
    if not isinstance(run.conduct, StepsResult):
        return all(_bytes(tensor) <= MAX_TENSOR_BYTES for _, tensor in call.tensors)
    tensors = [*(tensor for _, tensor in call.tensors), *run.conduct.outputs]
    lists = (value for value in (*call.values.values(), run.conduct.outputs) if type(value) is list)
    return (
        all(x.size <= _MOST_ELEMENTS and len(x.shape) <= HIGHEST_RANK for x in tensors)
        and all(len(items) <= LONGEST_LIST for items in lists)
        and all(abs(number) <= _LARGEST_NUMBER for _, number in slots_of(call.values, call.values))
    )


def _bytes(tensor: Tensor) -> int:
    kind = find_type(tensor.data_type)
    return math.ceil(tensor.size * (kind.bits if kind else 64) / 8)


@dataclass
class OpSuite:
    trial: OpTrial
    finder: CallFinder
    judge: FaultFinder
    known: set[Goal] = field(default_factory=set)
    """The goals that tests outside this suite meet already."""
    departure_of: Callable[[Run], Departure | None] | None = None
    """If it is given, only calls that an earlier text treats differently are chosen."""
    chosen: list[Choice] = field(default_factory=list)
    faults: dict[Withholding, Attempt] = field(default_factory=dict)
    """The faults of the text that have kept a call from being chosen, each with that call."""
    withheld: dict[Point, Withholding | None] = field(default_factory=dict)
    """Calls that no test may make have come to these points. None stands for one that is not portable."""
    refused: list[Run] = field(default_factory=list)
    """Every call that was tried and refused."""

    def __post_init__(self) -> None:
        self._points = self.trial.layout.points.keys() - self.known
        self._mutations = [mutation for mutation in self.trial.mutations if mutation not in self.known]
        self._traits, self._moved = set[Trait](), set[Mutation]()
        self._broken_alone, self._departures = set[int](), set[Departure]()
        self._seen: set[Hashable] = set()
        self._overlapping: list[tuple[Run, Attempt | None]] = []

    @property
    def noticed(self) -> set[Mutation]:
        return set(self.trial.mutations) - self.known - set(self._mutations)

    @property
    def repeated_rules(self) -> set[int]:
        """The lines of the rules that no call was found to break alone."""
        return {self.trial.rule_of(run) for run, _ in self._overlapping} - self._broken_alone

    def choose(self) -> "OpSuite":
        count = min(_FEWEST_SEEDS + len(self._mutations) // _MUTATIONS_FOR_A_SEED, _MOST_SEEDS)
        seeds = self.finder.seeds(count)
        usual = [seed for seed in seeds if self._may_test(self.trial.run(seed.attempt))] or seeds
        self._offer([seed.attempt for seed in usual[:2]], None)
        for seed in usual[:1]:
            self._offer_traits(seed)
        varied = usual[:2] + [seed for seed in seeds if self._offer([seed.attempt], None)]
        for seed in varied[:_MOST_VARIED_SEEDS]:
            self._offer(made_otherwise(seed.attempt), seed.attempt)
            self._offer(retyped(seed.attempt, self.trial.steps.library.data_types), seed.attempt)
            self._offer([*neighbours(seed.attempt), *with_least_numbers(seed.attempt)], seed.attempt)
        for seed in usual[:2]:
            self._offer(vast(smallest := self.finder.smallest_like(seed)), smallest)
        for seed in (*varied, *seeds):
            lines = {*(point.line for point in self._points), *(x.step.line for x in self._mutations)}
            self._offer(self.finder.at_edges(seed, lines), seed.attempt)
        self._offer(self.finder.with_long_lists(), None)
        for point in sorted(self._points):
            for attempt in self.finder.coming_to(point) if point in self._points else ():
                if self._offer([attempt], None) and point not in self._points:
                    self._offer(neighbours(attempt), attempt)
                    break
        for mutation in self._mutations:
            for attempt in self.finder.changed_by(mutation, seeds):
                if mutation not in self._mutations or self._offer([attempt], None):
                    break
        self._wander([seed.attempt for seed in seeds])
        self._offer_overlapping()
        self._prune()
        for choice in self.chosen[1:]:
            self._simplify(choice)
        return self

    def _wander(self, valid: list[Attempt]) -> None:
        """Blend valid calls at random, for the mutations that show only if several things come together."""
        random = Random(0)
        for _ in range(min(_BLENDS_FOR_A_MUTATION * len(self._mutations), _MOST_BLENDS) if valid else 0):
            parent = random.choice(valid)
            attempt = blended(parent, random.choice(valid), random)
            if attempt and (run := self._try_once(attempt, parent)):
                valid += [attempt] if run.is_valid else []

    def _offer_overlapping(self) -> None:
        """No call breaks a rule alone if a later step repeats it. It gets a test at each edge even so."""
        edges = [
            mutation
            for mutation in self._mutations
            if mutation.moves_limit and mutation.side not in self.known
        ]
        for run, parent in self._overlapping:
            points = self._points & self.trial.layout.points_in(run.reached)
            moved = [
                mutation
                for mutation in edges
                if mutation not in self._moved and self.trial.moves_refusal(run, mutation)
            ]
            if (points or moved) and self._may_test(run):
                self._points -= points
                self._moved.update(moved)
                self.chosen.append(Choice(run, parent, [*sorted(points), *moved], is_alone=False))

    def insist(self, attempts: Iterable[Attempt]) -> None:
        """Add each call that shows a new departure, even if an implementation may refuse it for its size."""
        for run in map(self.trial.run, attempts):
            found = self.departure_of(run) if self.departure_of else None
            if found and found not in self._departures and self._may_test(run):
                self._departures.add(found)
                self.chosen.append(Choice(run, None, [found]))

    def _offer_traits(self, seed: Seed) -> None:
        """Offer a valid call for each data type and each value of an enum, and for each default of a number.

        The first operand gets each rank, and the others their extreme ones.
        """
        space = self.finder.space
        parameters = parameters_by_place(self.trial.steps, space.op)
        for (place, _), value in space.values.items():
            first, (name, parameter) = (
                value.items[0] if isinstance(value, Items) else value,
                parameters[place],
            )
            if type(parameter.default) is int and parameter.idl_type.holds_integers:
                self._offer_trait(Trait(name, "default", None), seed, place, equal(value, parameter.default))
            choice, aspect = (
                (first.data_type, "data type") if isinstance(first, AnyOperand) else (first, "value")
            )
            for index, item in enumerate(choice.values) if isinstance(choice, OneOf) else ():
                self._offer_trait(Trait(name, aspect, item), seed, place, equal(choice.index, index))
            if isinstance(first, AnyOperand) and place.isdecimal():
                goals = [(Trait(name, "rank", n), equal(first.shape.length, n)) for n in _TESTED_RANKS]
                for order in (goals, goals[::-1]):
                    any(self._offer_trait(trait, seed, place, goal) for trait, goal in order)
                for trait, goal in goals if place == "0" else ():
                    self._offer_trait(trait, seed, place, goal)

    def _offer_trait(self, trait: Trait, seed: Seed, place: str, goal: Truth) -> bool:
        """Return whether some valid call has the trait."""
        if trait in self.known or any(self._meets(choice.run, trait) for choice in self.chosen):
            return True
        found = self.finder.valid(seed.values, self.finder.space.is_given(place), goal)
        if found:
            self._traits = {trait}
            self._seen.discard(key_of_attempt(found.attempt))
            self._offer([found.attempt], seed.attempt)
            self._traits = set()
        return bool(found)

    def _offer(self, attempts: Iterable[Attempt], parent: Attempt | None) -> bool:
        """Keep each call that adds something. Return whether any did."""
        count = len(self.chosen)
        for attempt in attempts:
            self._try_once(attempt, parent)
        return len(self.chosen) > count

    def _try_once(self, attempt: Attempt, parent: Attempt | None) -> Run | None:
        """Run a call and consider it for a test. Return None if it has been tried before."""
        if (key := key_of_attempt(attempt)) in self._seen:
            return None
        self._seen.add(key)
        self._consider(run := self.trial.run(attempt), parent)
        return run

    def _consider(self, run: Run, parent: Attempt | None) -> None:
        departure = self.departure_of(run) if self.departure_of else None
        if (isinstance(run.conduct, StepsThrow) and run.conduct.by_idl) or (
            self.departure_of and not departure
        ):
            return
        points = self._points & self.trial.layout.points_in(run.reached)
        if not (is_portable(run) and (run.is_valid or run.is_refused)):
            fault = self.judge(run) if is_portable(run) or points else None
            self.withheld |= {point: fault or self.withheld.get(point) for point in points}
            self.faults |= {fault: run.attempt} if fault and fault not in self.faults else {}
            return
        if run.is_refused:
            self.refused.append(run)
            if self.trial.without_rule(run).is_refused:
                self._overlapping.append((run, parent))
                return
            self._broken_alone.add(self.trial.rule_of(run))
        noticed = [mutation for mutation in self._mutations if self.trial.notices(run, mutation)]
        traits = self._traits & traits_of(self.trial, run.attempt) if run.is_valid else set()
        departures = {departure} - self._departures if departure else set()
        if (points or noticed or traits or departures) and self._may_test(run):
            self.chosen.append(Choice(run, parent, [*traits, *departures, *sorted(points), *noticed]))
            self._departures |= departures
            self._points -= points
            self._mutations = [mutation for mutation in self._mutations if mutation not in noticed]

    def _may_test(self, run: Run) -> bool:
        if fault := self.judge(run):
            self.faults.setdefault(fault, run.attempt)
            self.withheld |= dict.fromkeys(self.trial.layout.points_in(run.reached), fault)
        return fault is None

    def _prune(self) -> None:
        """Drop each test whose goals the others have too, and hand the goals on to them."""
        for choice in self.chosen[0 if self.known else 1 :]:
            others, heirs = [other for other in self.chosen if other is not choice], []
            for goal in choice.goals:
                if not (heir := next((other for other in others if self._meets(other.run, goal)), None)):
                    break
                heirs.append((heir, goal))
            else:
                self.chosen.remove(choice)
                for heir, goal in heirs:
                    heir.goals.append(goal)

    def _simplify(self, choice: Choice) -> None:
        """Leave out each option that a test does not need."""
        for name in choice.run.attempt.call.options:
            attempt = choice.run.attempt
            run = self.trial.run(replace(attempt, call=attempt.call.without(name)))
            is_alike = (
                run.is_valid
                if choice.run.is_valid
                else run.is_refused and self.trial.rule_of(run) == self.trial.rule_of(choice.run)
            )
            if (
                is_alike
                and all(self._meets(run, goal) for goal in choice.goals)
                and (run.is_valid or self.trial.without_rule(run).is_refused != choice.is_alone)
                and is_portable(run)
                and (not self.departure_of or self.departure_of(run))
                and not self.judge(run)
            ):
                choice.run = run

    def _meets(self, run: Run, goal: Goal) -> bool:
        if isinstance(goal, Mutation):
            return self.trial.notices(run, goal) or (
                run.is_refused and goal in self._moved and self.trial.moves_refusal(run, goal)
            )
        if isinstance(goal, Departure):
            return self.departure_of is not None and self.departure_of(run) == goal
        if isinstance(goal, Trait):
            return run.is_valid and goal in traits_of(self.trial, run.attempt)
        return goal in self.trial.layout.points_in(run.reached)

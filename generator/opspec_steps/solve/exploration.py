"""Runs an op's steps once for each way through them, and keeps the ways as a tree."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from opspec_steps.conditions import Point
from opspec_steps.mutations import Mutation
from opspec_steps.run.arguments import new_builder
from opspec_steps.run.calls import Attempt, Recording
from opspec_steps.run.frames import Reached, RunState
from opspec_steps.run.interpreter import NO_WORLD, Interpreter, result_of
from opspec_steps.run.linking import CompiledSteps
from opspec_steps.run.outcomes import StepsLimit, StepsStop, StepsThrow
from opspec_steps.solve import flaws
from opspec_steps.solve.compilers import UnknownSteps
from opspec_steps.solve.effects import Effect, effect_of, places_of
from opspec_steps.solve.facts import Contradiction, PathFacts
from opspec_steps.solve.flaws import Flaw
from opspec_steps.solve.formulas import SETTLE, Condition, Truth, all_of, any_of, less, negated, value_of
from opspec_steps.solve.inputs import HAS_BUILT, CallSpace
from opspec_steps.solve.path import (
    LONGEST_LIST,
    PATH,
    Path,
    Sighting,
    TooLong,
    TooManyTurns,
    Turn,
    Unexplored,
)

MOST_RUNS = 20_000
_MOST_ENDLESS_RUNS = 2
_MOST_MUTATED_RUNS, _MOST_MUTATED_STEPS = 6, 2_000

type Behaviour = Effect | StepsStop | Unexplored


@dataclass(eq=False)
class Outcome:
    """How the steps end for one call, or for all the calls that take one way."""

    behaviour: Behaviour
    flaws: dict[Flaw, Truth] = field(default_factory=dict)
    facts: PathFacts = field(default_factory=PathFacts)
    """What holds of those calls. It is not kept for a refusal."""
    reached: Reached = field(default_factory=set)
    """What has run. For a way through a traced exploration, this has only the steps, as points."""
    turns: Sequence[Turn] = ()
    """The decisions along the way. Only a traced exploration keeps them."""

    @property
    def is_refusal(self) -> bool:
        return isinstance(self.behaviour, StepsThrow) and self.behaviour.error == "TypeError"


class Fork:
    __slots__ = ("branches", "condition")

    def __init__(self, condition: Condition) -> None:
        self.condition = condition
        self.branches: list[Fork | Outcome | None] = [None, None]
        """The one for false, and the one for true. None stands for a way that no call takes."""


class Exploration:
    def __init__(
        self,
        space: CallSpace,
        steps: Interpreter,
        mending: bool = False,
        is_traced: bool = False,
        mutated: tuple[Mutation, PathFacts] | None = None,
        horizon: Container[int] = (),
    ) -> None:
        """`mending` goes on past plain slips, as `Interpreter.run` does.

        With `mutated`, traced steps obey a mutation, and only the calls that have some facts are followed.
        Traced steps are followed no further than the statements of `horizon`.
        """
        self.space, self.steps, self.mending, self._is_traced = space, steps, mending, is_traced
        self._mutation, facts = mutated[0] if mutated else None, mutated[1] if mutated else space.no_facts
        self.sightings: dict[Point, dict[Sighting, Outcome | None]] = {}
        """If it is traced, the calls that may come to each point, with a way that goes on from there."""
        self._start: list[Fork | Outcome | None] = [None]
        self.outcomes: list[Outcome] = []
        """All but the refusals, the smallest calls first."""
        self._refusals: dict[tuple[object, ...], Outcome] = {}
        pending: list[tuple[bool, ...]] = [()]
        runs = endless = 0
        while pending:
            path, runs = Path(facts, choices := pending.pop(), space.idle_casts), runs + 1
            path.horizon = horizon
            if runs > (_MOST_MUTATED_RUNS if mutated else MOST_RUNS) or endless >= _MOST_ENDLESS_RUNS:
                path.may_choose = False
            outcome = copy_context().run(self._run, path)
            endless += bool(outcome and isinstance(outcome.behaviour, StepsLimit))
            pending += [(*path.choices[:at], False) for at in range(len(choices), len(path.choices))]
            self._add(path, outcome)
        self.outcomes.sort(key=lambda outcome: size_of(outcome.facts))

    def _run(self, path: Path) -> Outcome | None:
        PATH.set(path)
        SETTLE.set(path.settle)
        try:
            builder, arguments = self.space.arguments(self.steps)
            state = RunState(self.space.op, builder, arguments, NO_WORLD, (), self.mending)
            if self._mutation:
                state.mutation, state.steps_left = self._mutation, _MOST_MUTATED_STEPS
            outcome = _outcome(
                self.steps,
                _compiled(self.steps, self._is_traced),
                state,
                lambda formula: path.facts.current(formula),
            )
            if isinstance(outcome.behaviour, Effect):
                self._add_misuses(outcome, state, path.facts)
        except (Unexplored, StepsThrow) as stop:
            is_long = type(stop) in (Unexplored, TooManyTurns) and self.space.has_long_list(path.facts)
            outcome = Outcome(TooLong() if is_long else stop.with_traceback(None))
        except Contradiction:
            return None
        outcome.facts = path.facts
        return outcome

    def _add_misuses(self, outcome: Outcome, state: RunState, facts: PathFacts) -> None:
        is_usual = facts.reduced(self.space.is_usual)
        found = {flaw: all_of((is_usual, truth)) for flaw, truth in outcome.flaws.items()}
        if is_usual is not True:
            found[flaws.SPENT_BUILDER] = HAS_BUILT
            for operand, place in places_of(Recording(state)).items():
                flaw = flaws.unvalidated(operand.name)
                found[flaw] = any_of((found.get(flaw, False), self.space.is_stranger(place)))
        reduced = {flaw: facts.reduced(truth) for flaw, truth in found.items()}
        outcome.flaws = {flaw: truth for flaw, truth in reduced.items() if truth is not False}

    def _add(self, path: Path, outcome: Outcome | None) -> None:
        branches, side = self._start, 0
        for condition, holds, refusal, line in path.turns:
            if not isinstance(fork := branches[side], Fork):
                fork = branches[side] = Fork(condition)
                fork.branches[True] = self._refusal(refusal, line) if refusal else None
            branches, side = fork.branches, holds
        for point, sighting in path.sightings:
            ways = self.sightings.setdefault(point, {})
            if not ((known := ways.get(sighting)) and isinstance(known.behaviour, Effect)):
                ways[sighting] = outcome
        if outcome and self._is_traced:
            outcome.turns = path.turns
            outcome.reached = {
                point for point, seen in path.sightings if seen.truth is True and not point.part
            }
        if outcome and outcome.is_refusal:
            assert isinstance(outcome.behaviour, StepsThrow)
            outcome = self._refusal(outcome.behaviour, (*outcome.behaviour.trail, 0)[0])
        elif outcome:
            self.outcomes.append(outcome)
        branches[side] = outcome

    def _refusal(self, throw: StepsThrow, line: int) -> Outcome:
        if (key := (throw.line, line)) not in self._refusals:
            own = StepsThrow(throw.error, throw.line, throw.path)
            own.trail = (line,) if line else ()
            self._refusals[key] = Outcome(own)
        return self._refusals[key]

    def has_long_list_at(self, place: str) -> bool:
        """Whether some way ends because the list that is passed there is too long to follow."""
        is_long = self.space.length_at(place, lambda length: less(LONGEST_LIST, length))
        return any(outcome.facts.reduced(is_long) is True for outcome in self.outcomes)

    def meetings(self, facts: PathFacts) -> Iterator[tuple[Outcome, tuple[Truth, ...], PathFacts]]:
        """Yield each way that calls with these facts may take: its end, its conditions, and all its facts.

        The facts that come with a refusal are not its own.
        """
        pending: list[tuple[Fork | Outcome | None, tuple[Truth, ...], PathFacts]] = [
            (self._start[0], (), facts)
        ]
        while pending:
            node, conditions, known = pending.pop()
            while isinstance(node, Fork) and type(truth := known.reduced(node.condition)) is bool:
                node = node.branches[truth]
            if isinstance(node, Outcome):
                yield node, conditions, known
            elif node:
                for branch, condition in zip(node.branches, (negated(truth), truth), strict=True):
                    is_end = isinstance(branch, Outcome) and branch.is_refusal
                    with suppress(Contradiction):
                        pending.append(
                            (branch, (*conditions, condition), known if is_end else known.assuming(condition))
                        )


def outcome_of(steps: Interpreter, attempt: Attempt, mending: bool = False) -> Outcome:
    """Run one call on known values, as every other part of opspec does."""
    call = attempt.call
    try:
        state = steps.state_for(call, new_builder(attempt.has_built, attempt.stranger), (), mending)
        if any(tensor.data_type not in steps.library.data_types for _, tensor in call.tensors):
            raise steps.idl_refusal(call.op)
    except StepsStop as stop:
        return Outcome(stop.kept())
    reached: Reached = set()
    state.reached = reached
    outcome = _outcome(steps, steps.traced, state, lambda formula: formula)
    misuses = [flaws.SPENT_BUILDER] if attempt.has_built else []
    misuses += [flaws.unvalidated(attempt.stranger.partition("[")[0])] if attempt.stranger else []
    if misuses and isinstance(outcome.behaviour, Effect):
        outcome.flaws = dict.fromkeys(misuses, True)
    outcome.reached = reached
    return outcome


def _outcome(steps: Interpreter, compiled: CompiledSteps, state: RunState, current: Any) -> Outcome:
    places = places_of(Recording(state))
    before = {operand: flaws.descriptor_now(operand) for operand in places}
    try:
        recording = steps.record(state, compiled)
        result = result_of(recording.returned, steps.spec.file.path)
    except StepsStop as stop:
        return Outcome(stop.kept())
    found = [
        *flaws.of_outputs(result, before.values(), steps.library.data_types, current),
        *flaws.of_result(result, steps.library.methods[state.op].type),
        *flaws.of_wiring(recording),
        *flaws.of_inputs(before),
    ]
    if table := steps.library.own_table(state.op):
        found += flaws.of_limits(recording, result, table, compiled.limits)
    outcome = Outcome(effect_of(recording, result, places))
    for flaw, truth in found:
        if truth is not False:
            outcome.flaws[flaw] = any_of((outcome.flaws.get(flaw, False), truth))
    return outcome


@cache
def _compiled(steps: Interpreter, is_traced: bool) -> UnknownSteps:
    return UnknownSteps(steps.library, is_traced)


def size_of(facts: PathFacts) -> tuple[int, int, int]:
    """Fewer options, lower ranks and plainer numbers come first."""
    unusual = [(known.detail[0], abs(value - known.plain)) for known, value in facts.values.items()]
    counted = (" rank", " length")
    return (
        sum(bool(distance) for name, distance in unusual if not name.endswith(counted)),
        sum(distance for name, distance in unusual if name.endswith(counted)),
        sum(map(_is_unusual, facts.conditions())),
    )


@cache
def _is_unusual(condition: Truth) -> bool:
    return not value_of(condition, {})

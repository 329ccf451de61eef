"""Runs calls of one op on its steps, and on each mutation of them."""

from collections.abc import Container, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property

from opspec_check.calls.slots import key_of
from opspec_check.step_trials.verdicts import Conduct, essence
from opspec_steps.conditions import Point
from opspec_steps.mutations import Mutation, Mutator
from opspec_steps.run.arguments import new_builder
from opspec_steps.run.calls import Attempt
from opspec_steps.run.frames import MAX_STEPS, Reached
from opspec_steps.run.interpreter import Interpreter, result_of
from opspec_steps.run.library import Routine
from opspec_steps.run.limits import row_name
from opspec_steps.run.outcomes import StepsResult, StepsStop, StepsThrow
from opspec_steps.solve.entries import TableEntry, is_listed
from opspec_steps.tree import (
    AllowedTerm,
    Body,
    IfStep,
    Statement,
    SwitchStep,
    ThrowStep,
    statements_in,
    switch_cases_in,
)

_SPARE_STEPS = 2_000
"""A mutation that takes so many more steps than the text did is taken never to end."""


@dataclass(frozen=True, eq=False)
class Run:
    attempt: Attempt
    conduct: Conduct
    reached: Reached
    steps_taken: int

    @property
    def is_valid(self) -> bool:
        return isinstance(self.conduct, StepsResult)

    @property
    def is_refused(self) -> bool:
        """Whether a step throws. Web IDL's own refusals test no step."""
        return isinstance(self.conduct, StepsThrow) and not self.conduct.by_idl


class PointMap:
    """The points of the algorithms that one method runs."""

    def __init__(self, steps: Interpreter, routines: Iterable[Routine]) -> None:
        self.routines = [routine for routine in routines if routine.spec is steps.spec]
        self._library = steps.library
        self.points: dict[Point, Routine] = {}
        self._lines: dict[int, Point] = {}
        for routine in self.routines:
            # A case of a switch is taken or not. That it is passed over tests nothing.
            cases = switch_cases_in(routine.parsed.body)
            own = {
                id(step): Point(step.line)
                for step in statements_in(routine.parsed.body)
                if id(step) not in cases
            }
            sides = [clause.point for clause in routine.clauses]
            sides += [x.point.opposite for x in routine.clauses if id(x.statement) not in cases]
            self._lines |= own
            self.points |= dict.fromkeys(sorted({*own.values(), *sides}), routine)

    def ways_to(self, line: int) -> list[int]:
        """Return the lines that a run passes before a step, the nearest first, and then those of callers."""
        routine, found = next(x for x in self.routines if line in x.sentences), list[int]()
        while routine:
            found += reversed(_lines_before(routine.parsed.body, line) or [])
            callers = (
                (caller, step.line)
                for caller in self.routines[: self.routines.index(routine)]
                for step, term in caller.invocations
                if self._library.linked(term.link, caller) is routine
            )
            routine, line = next(callers, (None, 0))  # type: ignore[assignment]
            found += [line] if line else []
        return list(dict.fromkeys(found))

    def points_in(self, reached: Reached) -> set[Point]:
        found = (self._lines.get(x) if isinstance(x, int) else x for x in reached)
        return {point for point in found if point and point in self.points}


def _lines_before(body: Body, line: int) -> list[int] | None:
    """Return the lines of the steps that enclose or precede a line, or None if the body lacks it."""
    for at, step in enumerate(body):
        earlier = [other.line for other in body[:at]]
        if step.line == line:
            return earlier
        branches = [
            part
            for part in vars(step).values()
            if type(part) is tuple and part and isinstance(part[0], Statement)
        ]
        # A run takes one case of a switch, and passes no other.
        for branch in [(case,) for case in step.body] if isinstance(step, SwitchStep) else branches:
            if (inner := _lines_before(branch, line)) is not None:
                return [*earlier, step.line, *inner]
    return None


def key_of_attempt(attempt: Attempt) -> Hashable:
    is_constant = any(tensor.constant for _, tensor in attempt.call.tensors)
    return key_of(attempt.call.values), attempt.stranger, attempt.has_built, is_constant


class OpTrial:
    def __init__(self, steps: Interpreter, op: str) -> None:
        self.steps, self.op, self.layout = steps, op, PointMap(steps, steps.reached(op))

    @cached_property
    def mutations(self) -> list[Mutation]:
        def is_in_table(term: AllowedTerm, value: str | int) -> bool | None:
            return is_listed(self.steps, self.op, TableEntry(row_name(term) or "", term.column, value))

        routines, found = self.layout.routines[:1], list[Mutation]()
        for routine in routines:
            mutator = Mutator(routine.parsed.body, self.steps.library.data_types, is_in_table)
            found += mutator.mutations()
            links = (term.link for step, term in routine.invocations if id(step) in mutator.deciding)
            callees = {self.steps.library.linked(link, routine) for link in links}
            routines += [x for x in self.layout.routines if x in callees and x not in routines]
        return found

    def run(
        self,
        attempt: Attempt,
        skipping: Container[int] = (),
        mutation: Mutation | None = None,
        most_steps: int = MAX_STEPS,
    ) -> Run:
        steps, reached, state = self.steps, set[int | Point](), None
        builder = new_builder(attempt.has_built, attempt.stranger)
        conduct: Conduct
        try:
            state = steps.state_for(attempt.call, builder, skipping, bool(skipping))
            state.reached, state.mutation, state.steps_left = (
                None if mutation else reached,
                mutation,
                most_steps,
            )
            conduct = result_of(steps.record(state, steps.traced).returned, steps.spec.file.path)
        except StepsStop as stop:
            conduct = stop.kept()
        return Run(attempt, conduct, reached, most_steps - state.steps_left if state else 0)

    def notices(self, run: Run, mutation: Mutation, sees_outputs: bool = True) -> bool:
        """Whether a test that makes this call would fail on the mutation."""
        if not (other := self._mutated(run, mutation)) or essence(other.conduct) == essence(run.conduct):
            return False
        return sees_outputs or not (other.is_valid and run.is_valid)

    def moves_refusal(self, run: Run, mutation: Mutation) -> bool:
        """Whether the mutation leaves a refused call to a later step."""
        other = self._mutated(run, mutation)
        return bool(
            other
            and other.is_refused
            and self.rule_of(other) != self.rule_of(run)
            and other.steps_taken >= run.steps_taken
        )

    def _mutated(self, run: Run, mutation: Mutation) -> Run | None:
        if (mutation.side or id(mutation.step)) not in run.reached:
            return None
        return self.run(run.attempt, (), mutation, run.steps_taken + _SPARE_STEPS)

    def rule_of(self, run: Run) -> int:
        """Return the line of the innermost "If" that refuses a call."""
        stop = run.conduct
        assert isinstance(stop, StepsThrow)
        return next(self._guards[line] for line in (*reversed(stop.trail), stop.line) if line in self._guards)

    def without_rule(self, run: Run) -> Run:
        """Run a refused call again without that "If", and past any plain slip that would hide later rules."""
        return self.run(run.attempt, {self.rule_of(run)})

    @property
    def rules(self) -> set[int]:
        return set(self._guards.values())

    @cached_property
    def _guards(self) -> dict[int, int]:
        """Maps each line that may end an algorithm to the line of the "If" that leads to it."""
        found: dict[int, int] = {}
        for step in (
            x for routine in self.steps.reached(self.op) for x in statements_in(routine.parsed.body)
        ):
            if isinstance(step, IfStep):
                found |= {inner.line: step.line for inner in statements_in((*step.body, *step.otherwise))}
            elif isinstance(step, ThrowStep):
                found.setdefault(step.line, step.line)
        return found

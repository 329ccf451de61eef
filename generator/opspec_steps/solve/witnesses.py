"""Finds calls that one text accepts, and calls on which it goes wrong."""

from collections.abc import Callable, Iterator

from opspec_steps.run.calls import Attempt
from opspec_steps.run.outcomes import StepsCrash, StepsLimit, StepsThrow
from opspec_steps.solve.answers import NoCall
from opspec_steps.solve.effects import Effect
from opspec_steps.solve.exploration import Exploration, Outcome, outcome_of
from opspec_steps.solve.flaws import Flaw
from opspec_steps.solve.formulas import Truth
from opspec_steps.solve.path import TooLong
from opspec_steps.solve.solver import Solver

type Defect = Flaw | int
"""A flaw of a call that returns, or the line at which a call crashes."""

_MOST_MISSES = 6


def defects_of(outcome: Outcome) -> dict[Defect, Truth]:
    if isinstance(outcome.behaviour, StepsCrash | StepsLimit):
        return {outcome.behaviour.line: True}
    return dict(outcome.flaws.items())


class Witnesses:
    def __init__(self, exploration: Exploration, solver: Solver) -> None:
        self.exploration, self._solver = exploration, solver
        self.is_complete = True
        """Whether each call that was sought and not found does not exist."""

    def valid(self, *goals: Truth) -> Iterator[Attempt]:
        """Yield the smallest call for each way that the steps accept."""
        usual = self.exploration.space.is_usual
        return self._calls(lambda outcome: isinstance(outcome.behaviour, Effect), usual, *goals)

    def accepts(self, *goals: Truth) -> bool | None:
        """Return whether the steps accept some such call, or None if that is open or if one crashes."""
        answer: bool | None = False
        for outcome in self.exploration.outcomes:
            if isinstance(outcome.behaviour, StepsThrow | TooLong):
                continue
            is_open = not isinstance(outcome.behaviour, Effect)
            if (found := self._solver.find(outcome.facts, *goals)) is not NoCall.IMPOSSIBLE:
                if not (is_open or found is NoCall.GIVEN_UP):
                    return True
                answer = None
        return answer

    def defects(self) -> list[Defect]:
        """Return all that may go wrong. Only `showing` tells whether some call gets there."""
        return list({defect: None for outcome in self.exploration.outcomes for defect in defects_of(outcome)})

    def may_exist(self, defect: Defect) -> bool:
        return self.showing(defect, is_smallest=False) is not None or not self.is_complete

    def showing(self, defect: Defect, is_smallest: bool = True) -> Attempt | None:
        calls = self._calls(lambda outcome: defects_of(outcome).get(defect, False), is_smallest=is_smallest)
        for _, attempt in zip(range(_MOST_MISSES), calls, strict=False):
            if defect in defects_of(outcome_of(self.exploration.steps, attempt, self.exploration.mending)):
                return attempt
            self.is_complete = False
        return None

    def _calls(
        self, goal_for: Callable[[Outcome], Truth], *others: Truth, is_smallest: bool = True
    ) -> Iterator[Attempt]:
        misses = 0
        for outcome in self.exploration.outcomes:
            if (goal := goal_for(outcome)) is False:
                continue
            found = self._solver.find(outcome.facts, goal, *others)
            if not isinstance(found, NoCall):
                found = self._solver.smallest(found, outcome.facts, goal, *others) if is_smallest else found
                yield self.exploration.space.attempt(found)
            elif found is NoCall.GIVEN_UP:
                self.is_complete, misses = False, misses + 1
                if misses == _MOST_MISSES:
                    return

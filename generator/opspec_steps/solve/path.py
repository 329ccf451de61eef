"""One run of the steps on unknown values: the choices that it makes, and the refusals that it passes."""

from collections.abc import Callable, Container
from contextvars import ContextVar
from typing import Any, NamedTuple

from opspec_steps.conditions import Point
from opspec_steps.run.outcomes import Misstep, StepsStop, StepsThrow
from opspec_steps.solve.facts import PathFacts
from opspec_steps.solve.formulas import (
    Condition,
    Formula,
    Integer,
    Truth,
    Whole,
    all_of,
    at_most,
    equal,
    negated,
)
from opspec_steps.solve.spans import count

HIGHEST_RANK = 8
LONGEST_LIST = HIGHEST_RANK + 1
"""A list that a call passes, and a list of outputs, is followed up to this length."""
BOUNDS = f"for ranks 0 to {HIGHEST_RANK} and lists of up to {LONGEST_LIST} items"
_MOST_VALUES = 4 * LONGEST_LIST
"""A number that must be known, and that may have more values than this, ends the run."""

type Dooms = dict[Any, StepsThrow]
"""The results with which the algorithm that is running would make the method throw a TypeError at once."""

PATH: ContextVar["Path"] = ContextVar("path")


class Unexplored(Exception):
    """The run goes no further, so nothing is known of the calls that take this way."""


class TooLong(Unexplored):
    """A list that the call passes is longer than `LONGEST_LIST`."""


class TooManyTurns(Unexplored):
    """A number of the call makes a loop or a list longer than `LONGEST_LIST`."""


class PastHorizon(Unexplored):
    """The rest of the run has no bearing on the question."""


class Unmergeable(Exception):
    """A term cannot be evaluated before it is known whether it is needed."""


class Turn(NamedTuple):
    condition: Condition
    holds: bool
    refusal: StepsThrow | None = None
    """If the condition had held, the method would have thrown this."""
    line: int = 0
    """The step that has the condition, if it is another than the one that throws."""


class Sighting(NamedTuple):
    """The calls of which both of these hold may come to some point."""

    facts: PathFacts
    truth: Truth


class Path:
    def __init__(
        self, facts: PathFacts, choices: tuple[bool, ...], idle_casts: frozenset[str] = frozenset()
    ) -> None:
        """The run makes these choices first, and then takes each open condition for true."""
        self.facts, self.turns, self.choices = facts, list[Turn](), list(choices)
        self.dooms: Dooms = {}
        self.idle_casts = idle_casts
        self.is_speculating, self.may_choose = False, True
        self.sightings: list[tuple[Point, Sighting]] = []
        self.horizon: Container[int] = ()
        """The run ends at a traced statement with one of these `id`s."""
        self.guard: Truth = True
        """While the run speculates, this says which calls need the value."""
        self.doomed: tuple[Point, ...] = ()
        """A refusal would pass these points on its way out of the algorithms that are running."""
        self._made = 0

    def sight(self, point: Point, truth: Truth = True) -> None:
        if (truth := self.facts.reduced(all_of((self.guard, truth)))) is not False:
            self.sightings.append((point, Sighting(self.facts, truth)))

    def decide(self, truth: Truth) -> bool:
        if isinstance(truth := self.facts.reduced(truth), bool):
            return truth
        self.commit()
        if self._made == len(self.choices):
            if not self.may_choose:
                raise Unexplored
            self.choices.append(True)
        holds, self._made = self.choices[self._made], self._made + 1
        self.turns.append(Turn(truth, holds))
        self.facts = self.facts.after(truth if holds else negated(truth))
        return holds

    def refuse_if(self, truth: Truth, refusal: StepsThrow, line: int = 0) -> bool:
        """Note the calls that are refused here, and go on with the others. Return True if none is left."""
        if isinstance(truth := self.facts.reduced(truth), bool):
            return truth
        self.commit()
        self.turns.append(Turn(truth, False, refusal, line))
        self.facts = self.facts.after(negated(truth))
        return False

    def commit(self) -> None:
        """Call this before anything that cannot be undone."""
        if self.is_speculating:
            raise Unmergeable

    def speculate(self, evaluate: Callable[[], Any], guard: Truth = True) -> Any:
        """Return a value that may not be needed. Raises Unmergeable if finding it has any effect."""
        was_speculating, self.is_speculating = self.is_speculating, True
        outer, self.guard = self.guard, all_of((self.guard, guard))
        try:
            return evaluate()
        except (Misstep, StepsStop, Unexplored, ArithmeticError, ValueError):
            raise Unmergeable from None
        finally:
            self.is_speculating, self.guard = was_speculating, outer

    def settle(self, formula: Formula) -> Any:
        if isinstance(formula, Condition):
            return self.decide(formula)
        assert isinstance(formula, Integer)
        return self._one_of(formula, None)

    def length(self, x: Whole, beyond: type[Unexplored]) -> int:
        """Settle the length of a list or of a loop."""
        return self._one_of(x, beyond)

    def _one_of(self, x: Whole, beyond: type[Unexplored] | None) -> int:
        if isinstance(x := self.facts.simplest(x), int):
            return x
        spans = self.facts.possible(x)
        if count(spans) > _MOST_VALUES or beyond is TooLong:
            if beyond is None:
                raise Unexplored
            if not self.decide(at_most(x, LONGEST_LIST)):
                raise beyond
            if self.decide(at_most(x, -1)):
                return -1
            spans = ((0, LONGEST_LIST),)
        *others, last = (value for low, high in spans for value in range(low, high + 1))
        return next((value for value in others if self.decide(equal(x, value))), last)

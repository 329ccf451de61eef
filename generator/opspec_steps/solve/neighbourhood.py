"""Settles the parts of a question that concern only a few variables.

Two texts may word the larger of two sizes differently. That is a small question for each axis, whose answer
serves every rank, and a hard one for a whole shape.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property

from opspec_steps.solve.facts import PathFacts
from opspec_steps.solve.formulas import (
    Condition,
    Integer,
    Truth,
    all_of,
    any_of,
    equal,
    negated,
    rebuilt,
    replaced,
)
from opspec_steps.solve.lemmas import atoms_of, choices_in, is_nonlinear

_FEW = 3


class Neighbourhood:
    def __init__(self, facts: PathFacts, is_impossible: Callable[[list[Condition]], bool]) -> None:
        self._facts, self._is_impossible = facts, is_impossible
        self._about, self._simplified = cache(self._facts_about), cache(self._simplify)

    def any_of(self, alternatives: Iterable[Sequence[Truth]]) -> Truth:
        """Return whether all the conditions of some alternative hold. The last is the likeliest not to."""
        left = (truths for truths in alternatives if self._simplified(truths[-1]) is not False)
        return any_of(all_of(map(self._simplified, truths)) for truths in left)

    def _simplify(self, goal: Truth) -> Truth:
        for choice in () if isinstance(goal, bool) else choices_in(goal):
            others = self._choices.get(choice.variables, [choice])
            same = (other for other in others if self._verdict(equal(choice, other)) is True)
            if (
                isinstance(goal, Condition)
                and choice not in others
                and (other := next(same, None)) is not None
            ):
                goal = replaced(goal, choice, other)
        return self._pruned(self._facts.reduced(goal))

    def _pruned(self, truth: Truth) -> Truth:
        if isinstance(truth, bool) or len(truth.variables) <= _FEW or truth.kind == "within":
            return self._verdict(truth)
        pruned: Truth = rebuilt(truth, [*map(self._pruned, truth.parts)])
        return pruned

    def _verdict(self, truth: Truth) -> Truth:
        """Return whether a condition holds, or the condition itself if the facts near it leave that open."""
        if (
            isinstance(truth, bool)
            or not 1 < len(truth.variables) <= _FEW
            or any(map(is_nonlinear, atoms_of(truth)))
        ):
            return truth
        near = self._about(truth.variables)
        if near and self._is_impossible([*near, truth]):
            return False
        return (bool(near) and self._is_impossible([*near, negated(truth)])) or truth

    def _facts_about(self, variables: frozenset[Integer]) -> list[Condition]:
        near = (condition for condition in self._conditions if condition.variables <= variables)
        return [condition for condition in near if not any(map(is_nonlinear, atoms_of(condition)))]

    @cached_property
    def _conditions(self) -> list[Condition]:
        return self._facts.conditions()

    @cached_property
    def _choices(self) -> dict[frozenset[Integer], list[Integer]]:
        found: dict[frozenset[Integer], list[Integer]] = {}
        for choice in dict.fromkeys(choice for fact in self._conditions for choice in choices_in(fact)):
            found.setdefault(choice.variables, []).append(choice)
        return found

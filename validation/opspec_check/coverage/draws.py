"""Draws the values that a call should come near to: uneven sizes, and a choice of the options."""

from collections.abc import Iterator
from random import Random
from typing import Any

from opspec_steps.run.interpreter import Interpreter
from opspec_steps.solve.answers import Solution
from opspec_steps.solve.entries import entries
from opspec_steps.solve.flaws import REQUIRED_RANKS, REQUIRED_TYPES
from opspec_steps.solve.formulas import Condition, Integer
from opspec_steps.solve.inputs import AnyOperand, CallSpace, parameters_by_place
from opspec_steps.solve.symbols import UNIT, Items, OneOf, Ratio

_USUAL_RANK = 3
_HALVES = (1, 3, 4, 5, 6)


class Draws:
    """Endless draws. The first gives no option, and the second all. Weightier values come first in each."""

    def __init__(self, space: CallSpace, steps: Interpreter) -> None:
        self._space, self._random = space, Random(0)
        self._names = {place: name for place, (name, _) in parameters_by_place(steps, space.op).items()}
        self._required = [
            *entries(steps, space.op, REQUIRED_TYPES),
            *entries(steps, space.op, REQUIRED_RANKS),
        ]

    def __iter__(self) -> Iterator[Solution]:
        yield self._draw(0, is_plain=True)
        yield self._draw(1, is_plain=True)
        while True:
            yield self._draw(self._random.choice((0.3, 0.7, 1)), is_plain=False)

    def full(self) -> Solution:
        return self._draw(1, is_plain=False)

    def _draw(self, share: float, is_plain: bool) -> Solution:
        """`share` of the options are given. A plain call keeps the default of each enum."""
        random, self._is_plain = self._random, is_plain
        self._rank = _USUAL_RANK if is_plain else random.randint(1, 4)
        self._sizes = [2, 3, 4, 5, 6, 7, 8, 9] if is_plain else random.sample(range(2, 12), 8)
        self._are_alike = is_plain or random.random() < 0.5
        settings: Solution = {}
        operands: Solution = {}
        for (place, kind), value in self._space.values.items():
            is_given = place.isdecimal() or random.random() < share
            if isinstance(flag := self._space.is_given(place), Condition):
                settings |= dict.fromkeys(flag.variables, int(is_given))
            if isinstance(choice := self._space.is_of_kind(place, kind), Condition) and not is_plain:
                settings |= {known: random.randint(0, known.high) for known in choice.variables}
            if is_given or kind.holds_operands:
                (operands if kind.holds_operands else settings).update(self._of(value, place))
        return settings | operands

    def _of(self, value: Any, place: str) -> Iterator[tuple[Integer, int]]:
        random = self._random
        match value:
            case AnyOperand():
                yield from self._of_operand(value, place)
            case Items(length, items):
                yield length, random.randint(2, 3) if isinstance(items[0], AnyOperand) else self._rank
                numbers = [*random.sample(range(1, 5), 4), *range(5, 10)]
                for item, number in zip(items, numbers, strict=False):
                    yield from [(item, number)] if isinstance(item, Integer) else self._of(item, place)
            case Integer():
                yield value, 2 if self._is_plain else random.randint(0, 4)
            case Ratio(Integer() as numerator):
                yield numerator, random.choice(_HALVES) * UNIT // 2
            case OneOf(index, values) if not self._is_plain:
                yield index, random.randrange(len(values))
            case Condition() if not self._is_plain:
                yield from ((known, random.randint(0, 1)) for known in value.variables)

    def _of_operand(self, operand: AnyOperand, place: str) -> Iterator[tuple[Integer, int]]:
        """Every browser supports what the table requires, so a test prefers that."""
        required = [entry.value for entry in self._required if entry.row == self._names.get(place)]
        types = (at for at, name in enumerate(operand.data_type.values) if name in required)
        yield operand.data_type.index, next(types, 0)
        rank = self._rank if self._are_alike else self._random.randint(1, 4)
        ranks = [value for value in required if isinstance(value, int)]
        yield operand.shape.length, min(ranks or [rank], key=lambda other: abs(other - rank))
        sizes = self._sizes if self._are_alike else self._random.sample(range(1, 10), 8)
        yield from zip(operand.shape.items, sizes, strict=True)

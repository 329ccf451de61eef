"""The unknown values that are no plain formula: fractions, strings and lists."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from opspec_steps.run.values import Unknown, as_number, known
from opspec_steps.solve.formulas import (
    Integer,
    Truth,
    Valuation,
    Whole,
    any_of,
    equal,
    less,
    plus,
    quotient,
    remainder,
    value_of,
    without_multiples,
)
from opspec_steps.solve.path import LONGEST_LIST, PATH, TooLong, TooManyTurns, Unexplored

UNIT = 2**1074
"""Every double is a whole multiple of 1 / UNIT, so the solver needs only integers."""


@dataclass(frozen=True)
class Ratio(Unknown):
    """A quotient that is not rounded yet. Its denominator is above 0."""

    numerator: Whole
    denominator: Whole
    example = 0.5

    def settled(self) -> Any:
        return as_number(Fraction(known(self.numerator), known(self.denominator)))

    def is_integer(self) -> Truth:
        return equal(remainder(without_multiples(self.numerator, self.denominator)[0], self.denominator), 0)

    def __floor__(self) -> Whole:
        rest, count = without_multiples(self.numerator, self.denominator)
        return plus(quotient(rest, self.denominator), count)


@dataclass(frozen=True)
class OneOf(Unknown):
    """One of a few known things, such as the values of an enum."""

    index: Integer
    values: tuple[Any, ...]

    @property
    def example(self) -> Any:
        return self.values[0]

    def settled(self) -> Any:
        return self.values[known(self.index)]

    def among(self, indices: list[int]) -> Truth:
        return any_of(equal(self.index, index) for index in indices)


@dataclass(frozen=True)
class Opaque(Unknown):
    """A string, or a value of a type that opspec lacks. A run that looks into it goes no further."""

    place: str
    written: Any
    """A call has this in its place."""

    @property
    def example(self) -> Any:
        return self.settled()

    def settled(self) -> Any:
        raise Unexplored

    def is_integer(self) -> Any:
        return self.settled()


@dataclass(frozen=True)
class Items:
    """A list of unknown length, which is the first `length` of these items."""

    length: Integer
    items: tuple[Any, ...]

    def __hash__(self) -> int:
        return hash(self.length)

    def present(self, index: int) -> Truth:
        return less(index, self.length)


class LazyList(Unknown):
    """A list whose length is chosen only once a step needs it. It is a real list from then on."""

    __slots__ = ("made",)

    def __init__(self) -> None:
        self.made: list[Any] | None = None

    def _make(self) -> list[Any]:
        raise NotImplementedError

    def settled(self) -> list[Any]:
        if self.made is None:
            self.made = self._make()
        return self.made

    def frozen(self) -> Any:
        return tuple(self.settled())

    def __eq__(self, other: object) -> bool:
        return other is self or (self.made is not None and other == self.made)

    def __hash__(self) -> int:
        return id(self)


class PassedList(LazyList):
    """A list that the call passes, or an operand's shape."""

    __slots__ = ("source",)

    def __init__(self, source: Items) -> None:
        super().__init__()
        self.source = source

    @property
    def example(self) -> Any:
        first = self.source.items[0]
        return [first.example] if self.made is None else []

    @property
    def is_intact(self) -> bool:
        """Whether no step has changed it."""
        return self.made is None or self.made == self._make()

    def _make(self) -> list[Any]:
        if (length := PATH.get().length(self.source.length, TooLong)) > len(self.source.items):
            raise TooLong
        return list(self.source.items[:length])

    def frozen(self) -> Any:
        return self.source if self.made is None else tuple(self.made)


class LazyRange(LazyList):
    __slots__ = ("end", "start")
    example = range(0)

    def __init__(self, start: Whole, end: Whole) -> None:
        super().__init__()
        self.start, self.end = start, end

    def _make(self) -> list[Any]:
        path = PATH.get()
        count = path.length(plus(self.end, self.start, -1), TooManyTurns)
        return [path.facts.current(plus(self.start, offset)) for offset in range(count)]


@cache
def as_ratio(number: Any) -> Ratio:
    """Write a finite number, known or not, as a quotient."""
    if isinstance(number, Ratio):
        return number
    return Ratio(number, 1) if isinstance(number, Integer) else Ratio(*number.as_integer_ratio())


def is_finite(number: Any) -> bool:
    return type(number) is not float or math.isfinite(number)


def evaluated(value: Any, valuation: Valuation) -> Any:
    """Return what an unknown value is for one call. A list that is too long repeats its first item."""
    match value:
        case Ratio(numerator, denominator):
            return value_of(numerator, valuation) / value_of(denominator, valuation)
        case OneOf(index, values):
            return values[value_of(index, valuation)]
        case Items(length, items):
            count = value_of(length, valuation)
            listed = [evaluated(item, valuation) for item in items[:count]]
            return listed if count <= LONGEST_LIST else listed[:1] * count
        case Opaque(_, written):
            return written
    return value_of(value, valuation)

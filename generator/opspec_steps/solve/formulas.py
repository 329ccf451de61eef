"""Integers and conditions that depend on the variables of a call.

Each is brought to a normal form and made only once, so two texts that compute the same thing usually get the
same object, and agree without a solver. A formula without variables is a plain int or bool.
"""

import math
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from functools import cache, reduce
from operator import attrgetter
from typing import Any

from opspec_steps.run.values import Unknown
from opspec_steps.solve.spans import Spans, complement, joined

type Whole = int | Integer
type Truth = bool | Condition
type Valuation = Mapping[Integer, int]
"""A variable that it lacks has its plain value."""

SETTLE: ContextVar[Callable[["Formula"], Any]] = ContextVar("settle")
"""The run that is under way chooses a formula's value."""

_by_key = attrgetter("key")


class Formula(Unknown):
    __slots__ = ("detail", "key", "kind", "parts", "variables")

    def __init__(self, kind: str, parts: tuple[Any, ...], detail: Any) -> None:
        self.kind, self.parts, self.detail = kind, parts, detail
        inner = [part for part in parts if isinstance(part, Formula)]
        self.variables: frozenset[Integer] = frozenset().union(*(part.variables for part in inner))
        keys = (part.key if isinstance(part, Formula) else part for part in parts)
        self.key: int = hash((zlib.crc32(f"{kind} {detail}".encode()), *keys))
        """It orders formulas in the same way in every process."""

    def settled(self) -> Any:
        return SETTLE.get()(self)


class Integer(Formula):
    """Its kind is `variable`, `sum`, `product`, `quotient`, `remainder`, `choice` or `function`."""

    __slots__ = ("high", "low")
    example = 1

    def __init__(self, kind: str, parts: tuple[Any, ...], detail: Any, low: int, high: int) -> None:
        super().__init__(kind, parts, detail)
        self.low, self.high = low, high
        if kind == "variable":
            self.variables = frozenset([self])

    @property
    def plain(self) -> int:
        """The value of a variable that reads best in a call."""
        return int(self.detail[1])

    def is_integer(self) -> bool:
        return True

    def __floor__(self) -> "Integer":
        return self


class Condition(Formula):
    """A formula that is true or false. Its kind is `within`, `and` or `or`."""

    __slots__ = ()
    example = False


class Rounding:
    """A way to round a number. The solver knows it only by its values at some points."""

    def __init__(self, name: str, apply: Callable[[int], int], low: int, high: int) -> None:
        self.name, self.apply, self.low, self.high = name, apply, low, high

    def __str__(self) -> str:
        return self.name


_integer, _condition = cache(Integer), cache(Condition)


def variable(name: str, low: int, high: int, plain: int) -> Integer:
    return _integer("variable", (), (name, plain), low, high)


def bounds(x: Whole) -> tuple[int, int]:
    return (x, x) if isinstance(x, int) else (x.low, x.high)


def _terms(x: Whole) -> tuple[dict[Integer, int], int]:
    """Return the coefficient of each term of a sum, and its constant."""
    if isinstance(x, int):
        return {}, x
    return (dict(zip(x.parts, x.detail[1:], strict=True)), x.detail[0]) if x.kind == "sum" else ({x: 1}, 0)


def _sum(terms: dict[Integer, int], constant: int) -> Whole:
    parts = tuple(sorted((term for term, coefficient in terms.items() if coefficient), key=_by_key))
    if not parts or (len(parts) == 1 and terms[parts[0]] == 1 and not constant):
        return parts[0] if parts else constant
    ends = [sorted((terms[part] * part.low, terms[part] * part.high)) for part in parts]
    low, high = (constant + sum(end[side] for end in ends) for side in (0, 1))
    return _integer("sum", parts, (constant, *(terms[part] for part in parts)), low, high)


@cache
def plus(a: Whole, b: Whole, factor: int = 1) -> Whole:
    """Return a + factor × b."""
    (terms, constant), (others, other_constant) = _terms(a), _terms(b)
    for term, coefficient in others.items():
        terms[term] = terms.get(term, 0) + factor * coefficient
    return _sum(terms, constant + factor * other_constant)


def minus(a: Whole, b: Whole) -> Whole:
    return plus(a, b, -1)


def _factors(x: Integer) -> tuple[int, tuple[Integer, ...]]:
    scale, base, constant = _primitive(x)
    if constant:
        return 1, (x,)
    return scale, base.parts if base.kind == "product" else (base,)


@cache
def times(a: Whole, b: Whole) -> Whole:
    """A product of sums is not multiplied out, since eight of them would have thousands of terms."""
    if isinstance(a, int):
        return plus(0, b, a)
    if isinstance(b, int):
        return plus(0, a, b)
    (scale, factors), (other_scale, others) = _factors(a), _factors(b)
    parts, ends = tuple(sorted(factors + others, key=_by_key)), [1]
    for part in parts:
        ends = [end * own for end in (min(ends), max(ends)) for own in (part.low, part.high)]
    return plus(0, _integer("product", parts, None, min(ends), max(ends)), scale * other_scale)


@cache
def quotient(a: Whole, divisor: Whole) -> Whole:
    """Divide and round down. A divisor below 1 counts as 1, so that every formula has a value."""
    if isinstance(divisor, int) and (isinstance(a, int) or divisor <= 1):
        return a // max(divisor, 1) if isinstance(a, int) else a
    (low, high), divisors = bounds(a), [max(end, 1) for end in bounds(divisor)]
    ends = [end // by for end in (low, high) for by in divisors]
    return ends[0] if len(set(ends)) == 1 else _integer("quotient", (a, divisor), None, min(ends), max(ends))


@cache
def remainder(a: Whole, divisor: Whole) -> Whole:
    """Return what `quotient` leaves over, which is never negative."""
    (low, high), (least, most) = bounds(a), (max(end, 1) for end in bounds(divisor))
    if most == 1 or (isinstance(a, int) and least == most):
        return a % most if isinstance(a, int) else 0
    if low >= 0 and high < least:
        return a
    return _integer("remainder", (a, divisor), None, 0, min(high, most - 1) if low >= 0 else most - 1)


def without_multiples(a: Whole, divisor: Whole) -> tuple[Whole, int]:
    """Write a as rest + count × divisor, so that (x + s) / s and x / s + 1 become one formula."""
    count = 0 if isinstance(divisor, int) else _terms(a)[0].get(divisor, 0)
    return plus(a, divisor, -count), count


def applied(function: Rounding, x: Whole) -> Whole:
    if isinstance(x, int):
        return function.apply(x)
    return _integer("function", (x,), function, function.low, function.high)


@cache
def chosen(condition: Truth, then: Whole, otherwise: Whole) -> Whole:
    if isinstance(condition, bool) or then == otherwise:
        return otherwise if condition is False else then
    if isinstance(otherwise, Integer) and otherwise.kind == "choice":
        inner, inner_then, inner_otherwise = otherwise.parts
        if inner_then == then:
            return chosen(any_of((condition, inner)), then, inner_otherwise)
        if inner_otherwise == then:
            return chosen(any_of((condition, negated(inner))), then, inner_then)
    if (opposite := negated(condition)).key < condition.key:
        condition, then, otherwise = opposite, otherwise, then
    ends = [*bounds(then), *bounds(otherwise)]
    return _integer("choice", (condition, then, otherwise), None, min(ends), max(ends))


@cache
def _primitive(x: Integer) -> tuple[int, Integer, int]:
    """Write x as scale × base + constant, so that all that is said of multiples of a base meets there."""
    terms, constant = _terms(x)
    scale = math.gcd(*terms.values()) * (1 if next(iter(terms.values())) > 0 else -1)
    base = _sum({term: coefficient // scale for term, coefficient in terms.items()}, 0)
    assert isinstance(base, Integer)
    return scale, base, constant


@cache
def within(x: Whole, spans: Spans) -> Truth:
    if isinstance(x, int):
        return any(low <= x <= high for low, high in spans)
    scale, base, constant = _primitive(x)
    ends = ((low - constant, high - constant)[:: 1 if scale > 0 else -1] for low, high in spans)
    spans = joined((max(-(-low // scale), base.low), min(high // scale, base.high)) for low, high in ends)
    if not spans or spans == ((base.low, base.high),):
        return bool(spans)
    if base.kind == "choice" and any(isinstance(part, int) for part in base.parts[1:]):
        return either(base.parts[0], *(within(part, spans) for part in base.parts[1:]))
    return _condition("within", (base,), spans)


def equal(a: Whole, b: Whole) -> Truth:
    return within(minus(a, b), ((0, 0),))


@cache
def at_most(a: Whole, b: Whole, slack: int = 0) -> Truth:
    """Whether a is at most b + slack."""
    difference = minus(a, b)
    return within(difference, ((bounds(difference)[0], slack),))


def less(a: Whole, b: Whole) -> Truth:
    return at_most(a, b, -1)


@cache
def negated(x: Truth) -> Any:
    if isinstance(x, bool):
        return not x
    if x.kind == "within":
        (base,) = x.parts
        return _condition("within", x.parts, complement(x.detail, base.low, base.high))
    return _condition("or" if x.kind == "and" else "and", _ordered(map(negated, x.parts)), None)


def _ordered(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    return tuple(sorted(set(conditions), key=_by_key))


@cache
def _any_of(truths: tuple[Truth, ...]) -> Truth:
    by_base: dict[Integer, Spans] = {}
    others: list[Condition] = []
    for truth in truths:
        if truth is True:
            return True
        for part in () if truth is False else truth.parts if truth.kind == "or" else (truth,):
            if part.kind == "within":
                by_base[part.parts[0]] = joined((*by_base.get(part.parts[0], ()), *part.detail))
            else:
                others.append(part)
    atoms = [within(base, spans) for base, spans in by_base.items()]
    if any(atom is True for atom in atoms):
        return True
    parts = _ordered([*others, *(atom for atom in atoms if isinstance(atom, Condition))])
    return _condition("or", parts, None) if len(parts) > 1 else parts[0] if parts else False


def any_of(truths: Iterable[Truth]) -> Truth:
    return _any_of(tuple(truths))


def all_of(truths: Iterable[Truth]) -> Truth:
    opposite: Truth = negated(_any_of(tuple(map(negated, truths))))
    return opposite


def either(condition: Truth, then: Truth, otherwise: Truth) -> Truth:
    if isinstance(then, bool) and isinstance(otherwise, bool):
        return then if then == otherwise else condition if then else negated(condition)
    return any_of((all_of((condition, then)), all_of((negated(condition), otherwise))))


def rebuilt(x: Formula, parts: list[Any]) -> Any:
    """Return a formula of the same kind with other parts."""
    match kind := x.kind:
        case "sum":
            total: Whole = x.detail[0]
            for part, coefficient in zip(parts, x.detail[1:], strict=True):
                total = plus(total, part, coefficient)
            return total
        case "product":
            return reduce(times, parts)
        case "within":
            return within(parts[0], x.detail)
        case "and" | "or":
            return (all_of if kind == "and" else any_of)(parts)
        case "function":
            return applied(x.detail, parts[0])
    return _BUILDERS[kind](*parts)


_BUILDERS: dict[str, Callable[..., Whole]] = {"quotient": quotient, "remainder": remainder, "choice": chosen}


@cache
def replaced(x: Formula, old: Integer, new: Whole) -> Any:
    if x is old:
        return new
    if not old.variables <= x.variables:
        return x
    parts = [replaced(part, old, new) if isinstance(part, Formula) else part for part in x.parts]
    return x if tuple(parts) == x.parts else rebuilt(x, parts)


def value_of(x: Any, valuation: Valuation) -> Any:
    values: dict[Formula, Any] = {}

    def evaluate(part: Any) -> Any:
        if not isinstance(part, Formula):
            return part
        if isinstance(part, Integer) and part.kind == "variable":
            return valuation.get(part, part.plain)
        if part not in values:
            values[part] = rebuilt(part, [*map(evaluate, part.parts)])
        return values[part]

    return evaluate(x)

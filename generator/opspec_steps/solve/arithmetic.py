"""Arithmetic and comparisons in which a number may be unknown. It is exact, even where a float joins."""

import math
from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Any

from opspec_steps.run.operations import OPERATIONS
from opspec_steps.run.outcomes import Misstep
from opspec_steps.run.values import NUMBERS, Struct, Unknown, as_list, as_number, mismatch
from opspec_steps.solve import formulas
from opspec_steps.solve.formulas import (
    Integer,
    Rounding,
    Truth,
    Whole,
    all_of,
    at_most,
    chosen,
    equal,
    less,
    minus,
    negated,
    plus,
    quotient,
    remainder,
    times,
)
from opspec_steps.solve.path import PATH, Unexplored
from opspec_steps.solve.symbols import UNIT, Ratio, as_ratio, is_finite

WHOLE = (int, Integer)
NUMERIC = (*NUMBERS, Integer, Ratio)


def _number(value: Any) -> Any:
    return value if type(value) in NUMERIC else as_number(value)


def _ratio(value: Any) -> Ratio:
    if not is_finite(value := _number(value)):
        raise Unexplored
    return as_ratio(value)


def _fraction(numerator: Whole, denominator: Whole) -> Any:
    if isinstance(numerator, int) and isinstance(denominator, int):
        return OPERATIONS["/"](numerator, denominator)
    return numerator if denominator == 1 else Ratio(numerator, denominator)


def _alike(a: Any, b: Any) -> tuple[Whole, Whole, Whole]:
    """Return two numerators over one denominator, and that denominator."""
    if type(a) in WHOLE and type(b) in WHOLE:
        return a, b, 1
    x, y = _ratio(a), _ratio(b)
    if x.denominator == y.denominator:
        return x.numerator, y.numerator, x.denominator
    if isinstance(x.denominator, int) and isinstance(y.denominator, int):
        both = math.lcm(x.denominator, y.denominator)
        return times(x.numerator, both // x.denominator), times(y.numerator, both // y.denominator), both
    return (
        times(x.numerator, y.denominator),
        times(y.numerator, x.denominator),
        times(x.denominator, y.denominator),
    )


def _if_unknown(name: str, function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    known = OPERATIONS[name]
    return lambda a, b: function(a, b) if isinstance(a, Unknown) or isinstance(b, Unknown) else known(a, b)


def _sum(factor: int, a: Any, b: Any) -> Any:
    x, y, denominator = _alike(a, b)
    return _fraction(plus(x, y, factor), denominator)


def _product(a: Any, b: Any) -> Any:
    if type(a) in WHOLE and type(b) in WHOLE:
        return times(a, b)
    x, y = _ratio(a), _ratio(b)
    return _fraction(times(x.numerator, y.numerator), times(x.denominator, y.denominator))


add, multiply = _if_unknown("+", partial(_sum, 1)), _if_unknown("*", _product)


def _is_negative(divisor: Whole) -> bool:
    path = PATH.get()
    if path.decide(equal(divisor, 0)):
        raise Misstep("this divides by zero")
    return path.decide(less(divisor, 0))


def _divide(a: Any, b: Any) -> Any:
    x, y, _ = _alike(a, b)
    result = _fraction(times(x, -1), times(y, -1)) if _is_negative(y) else _fraction(x, y)
    is_whole = isinstance(result, Ratio) and PATH.get().facts.reduced(result.is_integer()) is True
    return math.floor(result) if is_whole else result


def _modulo(a: Any, b: Any) -> Any:
    """The result has the sign of the divisor."""
    x, y, denominator = _alike(a, b)
    sign = -1 if _is_negative(y) else 1
    return _fraction(times(remainder(times(x, sign), times(y, sign)), sign), denominator)


def _remainder(a: Any, b: Any) -> Any:
    """The result has the sign of the dividend."""
    x, y, denominator = _alike(a, b)
    y, is_below = times(y, -1 if _is_negative(y) else 1), PATH.get().facts.reduced(less(x, 0))
    return _fraction(chosen(is_below, minus(0, remainder(minus(0, x), y)), remainder(x, y)), denominator)


def _power(base: Any, exponent: Any) -> Any:
    if not isinstance(base, Unknown) or (exponent := as_number(exponent)) not in range(9):
        return OPERATIONS["pow"](as_number(base), as_number(exponent))
    return reduce(multiply, [base] * int(exponent), 1)


def compared(name: str, a: Any, b: Any) -> Truth:
    a, b = _number(a), _number(b)
    if not (is_finite(a) and is_finite(b)):
        # An unknown number is finite, and every finite number compares alike with one that is not.
        return bool(OPERATIONS[name](*(0 if isinstance(x, Unknown) else x for x in (a, b))))
    x, y, _ = _alike(a, b)
    return _COMPARISONS[name](x, y)


_COMPARISONS: dict[str, Callable[[Whole, Whole], Truth]] = {
    "=": equal,
    "<": less,
    "<=": at_most,
    ">": lambda a, b: less(b, a),
    ">=": lambda a, b: at_most(b, a),
}


def merged(condition: Truth, then: Any, otherwise: Any) -> Any:
    """Return one value for two. If there is no such value, the run takes one of them."""
    if type(then) in NUMERIC and type(otherwise) in NUMERIC and is_finite(then) and is_finite(otherwise):
        x, y, denominator = _alike(then, otherwise)
        return _fraction(chosen(condition, x, y), denominator)
    if all(type(value) in (bool, formulas.Condition) for value in (then, otherwise)):
        return formulas.either(condition, then, otherwise)
    return then if PATH.get().decide(condition) else otherwise


def _extreme(comparison: str, *values: Any) -> Any:
    numbers = as_list(values[0]) if len(values) == 1 else values
    if not any(isinstance(number, Unknown) for number in numbers):
        return OPERATIONS["max" if comparison == ">" else "min"](numbers)

    def better(a: Any, b: Any) -> Any:
        if type(a) is type(b) is Integer and b.key < a.key:
            a, b = b, a
        reduced = PATH.get().facts.reduced
        if reduced(compared(f"{comparison}=", b, a)) is True:
            return b
        return merged(reduced(compared(comparison, b, a)), b, a)

    return reduce(better, numbers)


def _ceiling(x: Any) -> Whole:
    ratio = _ratio(x)
    return plus(math.floor(ratio), chosen(ratio.is_integer(), 0, 1))


def _rounded(x: Any) -> Whole:
    ratio = _ratio(x)
    return quotient(plus(ratio.denominator, ratio.numerator, 2), times(ratio.denominator, 2))


def _rounded_to_even(x: Any) -> Whole:
    up, is_tie = _rounded(x), all_of((_ratio(multiply(x, 2)).is_integer(), negated(_ratio(x).is_integer())))
    return minus(up, chosen(is_tie, remainder(up, 2), 0))


def _absolute(x: Any) -> Any:
    return merged(compared("<", x, 0), multiply(x, -1), x)


def _as_function(name: str, round_it: Callable[[Any], Any], x: Any, largest: int) -> Ratio:
    """The solver is not told how a float is rounded, only that equal numbers are rounded alike."""
    ratio = _ratio(x)
    if not isinstance(ratio.denominator, int) or UNIT % ratio.denominator:
        raise Unexplored
    function = _FUNCTIONS.setdefault(
        name, Rounding(name, partial(_scaled, round_it), -largest * UNIT, largest * UNIT)
    )
    return Ratio(formulas.applied(function, times(ratio.numerator, UNIT // ratio.denominator)), UNIT)


_FUNCTIONS: dict[str, Rounding] = {}


@cache
def _scaled(round_it: Callable[[Any], Any], numerator: int) -> int:
    rounded, denominator = round_it(OPERATIONS["/"](numerator, UNIT)).as_integer_ratio()
    return int(rounded * (UNIT // denominator))


def _closest(floats: Any, x: Any) -> Any:
    if type(floats) is not Struct or floats.kind != "set of floats":
        raise mismatch("a set of floats", floats)
    if not isinstance(x, Unknown):
        return OPERATIONS["closest"](floats, x)
    largest = math.ceil(max(map(abs, floats.fields["bounds"])))
    name = f"closest {floats.fields['format']} within {sorted(floats.fields['bounds'])}"
    return _as_function(name, partial(OPERATIONS["closest"], floats), x, largest)


def _cast(x: Any, data_type: Any) -> Any:
    """Cast a number for a text that defines casting only in prose."""
    data_type = data_type.settled() if isinstance(data_type, Unknown) else data_type
    if not isinstance(x, Unknown):
        return OPERATIONS["cast"](x, data_type)
    lowest, largest = (OPERATIONS[end](data_type) for end in ("lowest", "largest"))
    if not OPERATIONS["is float type"](data_type):
        return _rounded_to_even(_extreme("<", _extreme(">", x, lowest), largest))
    bound = 2 ** math.frexp(largest)[1]
    near = _closest(OPERATIONS["floats"](data_type, -bound, bound), x)
    for sign in (1, -1):
        if PATH.get().decide(compared("=", near, sign * bound)):
            return sign * math.inf
    return near


def whole(value: Any) -> Whole:
    """Return a number that must be an integer."""
    if type(value) not in WHOLE:
        if type(value) not in NUMERIC or not value.is_integer():
            raise mismatch("an integer", value)
        value = math.floor(value)
    simplest: Whole = PATH.get().facts.simplest(value)
    return simplest


ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": add,
    "-": partial(_sum, -1),
    "*": multiply,
    "/": _divide,
    "%": _remainder,
    "modulo": _modulo,
    "pow": _power,
    "negate": partial(multiply, -1),
    "abs": _absolute,
    "sign": lambda x: chosen(compared(">", x, 0), 1, chosen(compared("<", x, 0), -1, 0)),
    "floor": lambda x: math.floor(_ratio(x)),
    "ceil": _ceiling,
    "trunc": lambda x: chosen(compared("<", x, 0), _ceiling(x), math.floor(_ratio(x))),
    "round": _rounded,
    "round to even": _rounded_to_even,
    "min": partial(_extreme, "<"),
    "max": partial(_extreme, ">"),
    **{name: partial(compared, name) for name in _COMPARISONS if name != "="},
    "divides": lambda a, b: compared("=", _modulo(b, a), 0),
    "is integer": lambda x: isinstance(x, Unknown) and x.is_integer(),
    "is finite": lambda x: is_finite(_number(x)),
    "closest": _closest,
    "cast": _cast,
}

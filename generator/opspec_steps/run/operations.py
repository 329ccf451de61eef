"""The notions that steps use without defining them: arithmetic, lists, and an operand's properties."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

from opspec_model.values.data_types import DataType, find_type
from opspec_model.values.operand import Buffer
from opspec_steps.run.outcomes import Misstep, Overrun
from opspec_steps.run.platform import GRAPH, PLATFORM_OPERATIONS
from opspec_steps.run.values import (
    ABSENT,
    FAILURE,
    MAX_BITS,
    NUMBERS,
    Struct,
    are_equal,
    as_boolean,
    as_integer,
    as_list,
    as_number,
    bounded,
    clone,
    data_type_of,
    descriptor_of,
    is_integer,
    mismatch,
    present,
    require_length,
    shape_of,
    shown,
)


def _numeric(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def apply(a: Any, b: Any) -> Any:
        return function(a, b) if type(a) is int is type(b) else function(as_number(a), as_number(b))

    return apply


def _exact(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def apply(a: Any, b: Any) -> Any:
        if type(a) is int is type(b) and -(2**64) < (result := function(a, b)) < 2**64:
            return result
        return bounded(function(as_number(a), as_number(b)))

    return apply


_plus, _times = _exact(operator.add), _exact(operator.mul)


def _divisor(number: Any) -> Any:
    if number == 0:
        raise Misstep("this divides by zero")
    return number


def _divide(a: Any, b: Any) -> Any:
    if type(a) is int is type(b):
        return Fraction(a, b) if a % _divisor(b) else a // b
    return bounded(a / _divisor(b))


def _remainder(a: Any, b: Any) -> Any:
    return abs(a) % abs(_divisor(b)) * (-1 if a < 0 else 1)


def _power(base: Any, exponent: Any) -> Any:
    if type(base) is float or not is_integer(exponent):
        return math.pow(base, exponent)
    if max(abs(base.numerator), base.denominator).bit_length() * abs(exponent) > 2 * MAX_BITS:
        raise Overrun(f"a number passes the limit of {MAX_BITS:,} bits")
    return bounded((base if exponent >= 0 else Fraction(base)) ** int(exponent))


def _rounding(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda x: x if type(as_number(x)) is float and not math.isfinite(x) else function(x)


def _extreme(function: Callable[..., Any]) -> Callable[..., Any]:
    def apply(*values: Any) -> Any:
        numbers = as_list(values[0]) if len(values) == 1 else values
        if not numbers:
            raise Misstep("an empty list has no largest or smallest item")
        return function(map(as_number, numbers))

    return apply


def _checked_index(items: Any, index: Any) -> int:
    if 0 <= (index := as_integer(index)) < len(items):
        return int(index)
    raise Misstep(f"index {index} is out of range for {shown(items)}")


def _item(items: Any, index: Any) -> Any:
    if type(items) is list and type(index) is int and 0 <= index < len(items):
        return items[index]
    if type(items) is dict:
        if index not in items:
            raise Misstep(f"the map has no entry for {shown(index)}")
        return items[index]
    return as_list(items)[_checked_index(items, index)]


def _count(items: Any, count: Any) -> int:
    if 0 <= (count := as_integer(count)) <= len(as_list(items)):
        return int(count)
    raise Misstep(f"{shown(items)} does not have {count} items")


def _less_item(items: Any, index: Any) -> list[Any]:
    at = _checked_index(items := as_list(items), index)
    return [*items[:at], *items[at + 1 :]]


def _contains(items: Any, value: Any) -> bool:
    if type(items) is range:
        return is_integer(as_number(value)) and int(value) in items
    if value is ABSENT:
        raise mismatch("a value", value)
    return value in items if type(items) is dict else any(are_equal(item, value) for item in as_list(items))


def _has_duplicates(items: Any) -> bool:
    keys = [item if type(item) is not list else shown(item) for item in as_list(items)]
    return len(set(keys)) < len(keys)


def _changed(items: Any, start: int | None, end: int | None, new: list[Any]) -> None:
    """Replaces a stretch of a list. None is the list's end."""
    if type(items) is not list:
        raise mismatch("a list", items)
    require_length(len(items) + len(new))
    items[len(items) if start is None else start : end] = new


def _add(to: Any, value: Any) -> Any:
    """Steps add to lists as well as to numbers."""
    if type(to) is not list:
        return _plus(to, value)
    _changed(to, None, None, [value])
    return to


def _element_count(value: Any) -> Any:
    return reduce(_times, as_list(shape_of(value)), 1) if type(value) is Struct else len(as_list(value))


def _nowhere(_: Any) -> Any:
    raise Misstep("no list is named to append this to")


def _repeated(count: Any, value: Any) -> list[Any]:
    require_length(count := as_integer(count))
    return [value for _ in range(count)]


def _joined(*lists: Any) -> list[Any]:
    require_length(len(items := [item for part in lists for item in as_list(part)]))
    return items


def _connections(owner: Any, name: str) -> Any:
    if type(owner) is not Struct or owner.kind not in ("operator", GRAPH):
        raise mismatch("an operator", owner)
    return owner.fields.setdefault(name, [])


def _data_type(name: Any) -> DataType:
    if type(name) is str and (found := find_type(name)):
        return found
    raise mismatch("a data type", name)


def _closest(floats: Any, x: Any) -> Any:
    """Round to a format's finite values, or to two bounds past them. A tie goes to the even significand."""
    if type(floats) is not Struct or floats.kind != "set of floats":
        raise mismatch("a set of floats", floats)
    kind, bounds = _data_type(floats.fields["format"]), floats.fields["bounds"]
    x = min(max(as_number(x), min(bounds)), max(bounds))
    step = max(math.frexp(x)[1] - 1, kind.min_exponent) - kind.precision + 1
    return math.ldexp(round(math.ldexp(x, -step) if type(x) is float else x / Fraction(2) ** step), step)


def _cast(x: Any, name: Any) -> Any:
    """Cast a number for a text that defines casting only in prose."""
    kind = _data_type(name)
    if as_number(x) != x:
        return x if kind.is_float else 0
    if not kind.is_float:
        return round(min(max(x, kind.lowest), kind.largest))
    bound = 2 ** math.frexp(kind.largest)[1]
    near = _closest(Struct("set of floats", {"format": name, "bounds": (-bound, bound)}), x)
    return math.copysign(kind.overflow, near) if abs(near) > kind.largest else near


def _height_and_width(shape: Any, layout: Any) -> list[Any]:
    if type(layout) is not str or not {"h", "w"} <= set(layout):
        raise mismatch("a layout", layout)
    return [_item(shape, layout.index(letter)) for letter in "hw"]


def _is_a(value: Any, kind: str) -> bool:
    if type(value) is Struct:
        return value.kind == kind
    if type(value) is Buffer:
        is_view = value.kind not in ("ArrayBuffer", "SharedArrayBuffer")
        return kind == value.kind or (is_view and kind == "ArrayBufferView")
    return type(value) in {"boolean": (bool,), "DOMString": (str,), "USVString": (str,)}.get(kind, ()) or (
        type(value) in NUMBERS and kind in ("double", "float", "MLNumber")
    )


OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": _plus,
    "-": _exact(operator.sub),
    "*": _times,
    "/": _numeric(_divide),
    "%": _numeric(_remainder),
    "modulo": _numeric(lambda a, b: a % _divisor(b)),
    "pow": _numeric(_power),
    "negate": lambda x: -as_number(x),
    "abs": lambda x: abs(as_number(x)),
    "sign": lambda x: (as_number(x) > 0) - (x < 0),
    "floor": _rounding(math.floor),
    "ceil": _rounding(math.ceil),
    "trunc": _rounding(math.trunc),
    "round": _rounding(lambda x: math.floor(x + Fraction(1, 2))),
    "round to even": _rounding(round),
    "sqrt": lambda x: math.sqrt(as_number(x)),
    "exp": lambda x: math.exp(as_number(x)),
    "log": lambda x: math.log(as_number(x)),
    "log2": lambda x: math.log2(as_number(x)),
    "min": _extreme(min),
    "max": _extreme(max),
    "=": are_equal,
    "<": _numeric(operator.lt),
    "<=": _numeric(operator.le),
    ">": _numeric(operator.gt),
    ">=": _numeric(operator.ge),
    "divides": _numeric(lambda a, b: b % _divisor(a) == 0),
    "not": lambda value: not as_boolean(value),
    "failure": lambda: FAILURE,
    "absent": lambda: ABSENT,
    "is integer": is_integer,
    "is finite": lambda x: type(as_number(x)) is not float or math.isfinite(x),
    "is list": lambda value: type(value) in (list, range),
    "is a": _is_a,
    "is empty": lambda value: not (value if type(value) in (str, dict) else as_list(value)),
    # Lists
    "range": lambda start, end: range(as_integer(start), as_integer(end)),
    "size": lambda items: len(items if type(items) in (list, dict, bytes) else as_list(items)),
    "items": lambda items: list(items.values()) if type(items) is dict else as_list(items),
    "item": _item,
    "set item": lambda items, index, item: items.__setitem__(_checked_index(items, index), item),
    "last": lambda items: _item(items, len(as_list(items)) - 1),
    "indices": lambda items: range(len(as_list(items))),
    "contains": _contains,
    "has duplicates": _has_duplicates,
    "sum": lambda items: reduce(_plus, as_list(items), 0),
    "product": lambda items: reduce(_times, as_list(items), 1),
    "clone": clone,
    "reversed": lambda items: as_list(items)[::-1],
    "sorted": lambda items: sorted(map(as_number, as_list(items))),
    "joined": _joined,
    "repeated": _repeated,
    "head": lambda items, count: as_list(items)[: _count(items, count)],
    "tail": lambda items, count: as_list(items)[len(items) - _count(items, count) :],
    "less head": lambda items, count: as_list(items)[_count(items, count) :],
    "less tail": lambda items, count: as_list(items)[: len(items) - _count(items, count)],
    "less item": _less_item,
    "add": _add,
    "append": lambda items, item: _changed(items, None, None, [item]),
    "append to nothing": _nowhere,
    "prepend": lambda items, item: _changed(items, 0, 0, [item]),
    "extend": lambda items, more: _changed(items, None, None, as_list(more)),
    "extend front": lambda items, more: _changed(items, 0, 0, as_list(more)),
    "insert": lambda items, index, item: _changed(items, at := _count(items, index), at, [item]),
    "replace": lambda items, new: _changed(items, 0, None, new),
    "remove": lambda items, item: _changed(
        items, 0, None, [x for x in as_list(items) if not are_equal(x, item)]
    ),
    # Operands and data types. Steps also speak of a shape's rank, and of broadcasting an operand.
    "shape": shape_of,
    "as shape": lambda value: shape_of(value) if type(value) is Struct else value,
    "rank": lambda value: len(as_list(shape_of(value) if type(value) is Struct else value)),
    "data type": data_type_of,
    "descriptor": descriptor_of,
    "element count": _element_count,
    "height and width": _height_and_width,
    "largest": lambda name: _data_type(name).largest,
    "lowest": lambda name: _data_type(name).lowest,
    "element size": lambda name: _data_type(name).dtype.itemsize,
    "is float type": lambda name: _data_type(name).is_float,
    "floats": lambda name, *bounds: Struct(
        "set of floats", {"format": name, "bounds": [*map(as_number, bounds)]}
    ),
    "closest": _closest,
    "cast": _cast,
    "can not build": lambda builder: present(builder, "[[hasBuilt]]"),
    "type of": lambda value: value,
    "realm": lambda _: Struct("realm", {}),
    "connections": _connections,
    **PLATFORM_OPERATIONS,
}

LIST_OPERATIONS = frozenset(
    {
        "contains",
        "has duplicates",
        "sum",
        "product",
        "clone",
        "reversed",
        "sorted",
        "joined",
        "repeated",
        "min",
    }
    | {"max", "head", "tail", "less head", "less tail", "less item", "extend", "extend front", "remove", "="}
)
"""The work of these operations grows with a list's length."""

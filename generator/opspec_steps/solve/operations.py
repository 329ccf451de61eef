"""The interpreter's operations, for values that may be unknown.

An operation that has no version here settles its operands first. That is slower, but never wrong.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, partial, reduce
from itertools import combinations
from typing import Any

from opspec_steps.run.operations import OPERATIONS
from opspec_steps.run.outcomes import Misstep
from opspec_steps.run.values import (
    DESCRIPTORS,
    Mark,
    Struct,
    Unknown,
    are_equal,
    as_list,
    data_type_of,
    known,
    shape_of,
    shown,
)
from opspec_steps.solve.arithmetic import ARITHMETIC, NUMERIC, WHOLE, add, compared, merged, multiply, whole
from opspec_steps.solve.formulas import (
    Condition,
    Formula,
    Integer,
    Truth,
    all_of,
    any_of,
    at_most,
    chosen,
    either,
    equal,
    less,
    negated,
    within,
)
from opspec_steps.solve.path import LONGEST_LIST, PATH, TooLong, TooManyTurns
from opspec_steps.solve.symbols import Items, LazyList, LazyRange, OneOf, PassedList

_PLAIN = frozenset({int, str, bool, float, Fraction, Mark, range})
_LISTS = (list, tuple, range, Items, PassedList, LazyRange)
_TRUTHS = (bool, Condition)


def open_items(value: Any) -> Items | None:
    """Return the items of a list whose length is still open, and None for anything else."""
    if type(value) is not PassedList or value.made is not None:
        return None
    is_open = isinstance(PATH.get().facts.current(value.source.length), Formula)
    return value.source if is_open else None


def short_items(value: Any) -> Items | None:
    """Return what `open_items` does, for a step that looks at every item."""
    if (items := open_items(value)) and not PATH.get().decide(at_most(items.length, LONGEST_LIST)):
        raise TooLong
    return items


def are_same(a: Any, b: Any) -> Truth:
    """Compare as steps do. Raises Misstep for two things that could never be equal."""
    if type(a) in WHOLE and type(b) in WHOLE:
        return equal(a, b)
    if type(a) is Mark or type(b) is Mark or not (_may_be_unknown(a) or _may_be_unknown(b)):
        return a is b if type(a) is Mark or type(b) is Mark else are_equal(a, b)
    if type(a) is OneOf or type(b) is OneOf:
        one, other = (a, b) if type(a) is OneOf else (b, a)
        return _is_one_of(one, other)
    if type(a) in NUMERIC and type(b) in NUMERIC:
        return compared("=", a, b)
    if type(a) in _TRUTHS and type(b) in _TRUTHS:
        return either(a, b, negated(b))
    if type(a) in _LISTS and type(b) in _LISTS:
        return _same_lists(_listed(a), _listed(b))
    if type(a) is type(b) is Struct and a.kind in DESCRIPTORS and b.kind in DESCRIPTORS:
        return all_of(are_same(get(a), get(b)) for get in (data_type_of, shape_of))
    return a is b or are_equal(a, b)


def _may_be_unknown(value: Any) -> bool:
    return type(value) not in _PLAIN


def _is_one_of(one: OneOf, other: Any) -> Truth:
    if type(other) is OneOf and other.values == one.values:
        return equal(one.index, other.index)
    if type(other) is str and type(one.example) is str:
        return other in one.values and equal(one.index, one.values.index(other))
    cases = ((equal(one.index, index), are_same(value, other)) for index, value in enumerate(one.values))
    return any_of(map(all_of, cases))


def _listed(value: Any) -> Items | Sequence[Any]:
    return value if type(value) in (Items, tuple) else open_items(value) or as_list(value)


def _same_lists(a: Items | Sequence[Any], b: Items | Sequence[Any]) -> Truth:
    if isinstance(a, Items) and isinstance(b, Items):
        return a == b or _same_open_lists(a, b)
    if isinstance(b, Items):
        a, b = b, a
    assert not isinstance(b, Items)
    if isinstance(a, Items):
        return all_of((equal(a.length, len(b)), *map(are_same, a.items, b)))
    return len(a) == len(b) and all_of(map(are_same, a, b))


@cache
def _same_open_lists(a: Items, b: Items) -> Truth:
    pairs = enumerate(zip(a.items, b.items, strict=False))
    same = (any_of((negated(a.present(index)), are_same(*pair))) for index, pair in pairs)
    return all_of((equal(a.length, b.length), *same))


def _size(items: Any) -> Any:
    return source.length if (source := open_items(items)) else OPERATIONS["size"](known(items))


def _index_in(items: list[Any], index: Any) -> Any:
    if not PATH.get().decide(within(index := whole(index), ((0, len(items) - 1),))):
        raise Misstep(f"an index is out of range for {shown(items)}")
    return PATH.get().facts.simplest(index)


def _item(items: Any, index: Any) -> Any:
    if type(items := known(items)) is not list or not isinstance(index, Unknown):
        return OPERATIONS["item"](items, known(index))
    if isinstance(index := _index_in(items, index), int) or not all(type(item) in NUMERIC for item in items):
        return items[known(index)]
    return reduce(lambda rest, at: merged(equal(index, at), items[at], rest), range(1, len(items)), items[0])


def _set_item(items: list[Any], index: Any, item: Any) -> None:
    if isinstance(index := _index_in(items, index), int) or not all(type(x) in WHOLE for x in (*items, item)):
        items[known(index)] = item
    else:
        items[:] = [chosen(equal(index, at), item, old) for at, old in enumerate(items)]


def _contains(items: Any, value: Any) -> Any:
    if type(items) is LazyRange and items.made is None:
        return _in_range(items.start, items.end, value)
    if type(items) is range:
        return _in_range(items.start, items.stop, value)
    if type(value) is Mark or type(items) is dict:
        return OPERATIONS["contains"](known(items), known(value))
    if source := short_items(items):
        return (_among if type(value) in WHOLE else _among.__wrapped__)(source, value)
    return any_of(are_same(item, value) for item in as_list(items))


def _in_range(start: Any, end: Any, value: Any) -> Truth:
    inside = compared("<=", start, value), compared("<", value, end)
    return all_of((*inside, value.is_integer()))


@cache
def _among(source: Items, value: Any) -> Truth:
    return any_of(all_of((source.present(at), are_same(item, value))) for at, item in enumerate(source.items))


def _has_duplicates(items: Any) -> Any:
    if source := short_items(items):
        return _duplicates_among(source)
    if not any(isinstance(item, Unknown | list) for item in as_list(items)):
        return OPERATIONS["has duplicates"](as_list(items))
    return any_of(are_same(*pair) for pair in combinations(as_list(items), 2))


@cache
def _duplicates_among(source: Items) -> Truth:
    pairs = combinations(enumerate(source.items), 2)
    return any_of(all_of((source.present(later), are_same(a, b))) for (_, a), (later, b) in pairs)


def _clone(value: Any) -> Any:
    if type(value) is PassedList and value.made is None:
        return PassedList(value.source)
    copy = OPERATIONS["clone"](known(value))
    if type(copy) is Struct:
        copy.fields |= {
            key: _clone(field) for key, field in copy.fields.items() if isinstance(field, LazyList)
        }
    return copy


def _as_shape(value: Any) -> Any:
    return shape_of(value) if type(value) is Struct else value


def _product(items: Any) -> Any:
    return reduce(multiply, as_list(items), 1)


def _range(start: Any, end: Any) -> Any:
    start, end = whole(start), whole(end)
    return range(start, end) if type(start) is type(end) is int else LazyRange(start, end)


def _by_example(name: str, value: Any, *others: Any) -> Any:
    """Apply an operation that asks only what kind of thing a value is."""
    return OPERATIONS[name](value.example if isinstance(value, Unknown) else value, *others)


def _of_type(name: str, data_type: Any) -> Any:
    """Look a property up for each data type, so that the type need not be chosen."""
    if type(data_type) is OneOf and (table := _table(name, data_type)) is not None:
        return table
    return OPERATIONS[name](known(data_type))


@cache
def _table(name: str, data_type: OneOf) -> Any:
    try:
        results = [OPERATIONS[name](value) for value in data_type.values]
    except Misstep:
        return None
    if all(type(result) is bool for result in results):
        return data_type.among([index for index, result in enumerate(results) if result])
    if not all(result.is_integer() for result in results):
        return None
    table: Any = int(results[0])
    for index, result in enumerate(results):
        table = chosen(equal(data_type.index, index), int(result), table)
    return table


def _carrying(name: str, *values: Any) -> Any:
    """Apply an operation that puts its last operand somewhere without looking at it."""
    return OPERATIONS[name](*map(known, values[:-1]), values[-1])


def _settling(name: str, *values: Any) -> Any:
    return OPERATIONS[name](*map(known, values))


_VERSIONS: dict[str, Callable[..., Any]] = {
    **ARITHMETIC,
    "=": are_same,
    "range": _range,
    "size": _size,
    "rank": lambda value: _size(shape) if open_items(shape := _as_shape(value)) else len(as_list(shape)),
    "is empty": lambda value: less(_size(value), 1) if open_items(value) else _settling("is empty", value),
    "items": lambda items: items if isinstance(items, LazyList) else _settling("items", items),
    "item": _item,
    "set item": _set_item,
    "contains": _contains,
    "has duplicates": _has_duplicates,
    "sum": lambda items: reduce(add, as_list(items), 0),
    "product": _product,
    "element count": lambda value: _product(shape_of(value)) if type(value) is Struct else _size(value),
    "clone": _clone,
    "as shape": _as_shape,
    "type of": lambda value: value,
    "repeated": lambda count, item: [item] * max(0, PATH.get().length(whole(count), TooManyTurns)),
    "add": lambda to, value: add(to, value) if type(to) in NUMERIC else _carrying("add", to, value),
    **{name: partial(_carrying, name) for name in ("append", "prepend", "insert")},
    **{name: partial(_by_example, name) for name in ("is list", "is a")},
    **{name: partial(_of_type, name) for name in ("largest", "lowest", "element size", "is float type")},
    "realm": OPERATIONS["realm"],
}


def _lifted(name: str) -> Callable[..., Any]:
    plain, version = OPERATIONS[name], _VERSIONS.get(name) or partial(_settling, name)

    def apply(*values: Any) -> Any:
        for value in values:
            if type(value) not in _PLAIN:
                result = version(*values)
                return PATH.get().facts.current(result) if type(result) is Integer else result
        return plain(*values)

    return apply


UNKNOWN_OPERATIONS = {name: _lifted(name) for name in OPERATIONS}

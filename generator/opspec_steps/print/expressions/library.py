"""The functions that an expression may call, as terms."""

from collections.abc import Callable

from opspec_steps.print.expressions import lists, terms
from opspec_steps.print.expressions.absence import compared, has_value, is_present
from opspec_steps.print.expressions.coercion import Callback, NoWords, listed, number, truth
from opspec_steps.print.expressions.lists import every
from opspec_steps.print.expressions.terms import (
    ONE,
    ZERO,
    JsTerm,
    all_of,
    arithmetic,
    choice,
    implied,
    length,
    list_of,
    negated,
)


def math(name: str, *arguments: JsTerm) -> JsTerm:
    if name in ("min", "max") and any(argument.kind == "spread" for argument in arguments):
        plain = [argument for argument in arguments if argument.kind != "spread"]
        best = math(name, *plain) if plain else terms.literal(float("inf" if name == "min" else "-inf"))
        step = Callback(lambda total, at, *_: math(name, total, at))
        for items in (argument.parts[0] for argument in arguments if argument.kind == "spread"):
            best = lists.reduced(items, step, best)
        return best
    values = tuple(map(number, arguments))
    if name in ("min", "max") and len(values) == 1:
        return values[0]
    if not values or (name not in ("min", "max") and len(values) != 1 + (name == "pow")):
        raise NoWords
    if name == "round":
        return math("floor", arithmetic("+", values[0], terms.literal(0.5)))
    if name == "trunc":
        return choice(implied("<", values[0], ZERO), math("ceil", *values), math("floor", *values))
    if name == "sign":
        positive = choice(JsTerm(">", (values[0], ZERO)), ONE, ZERO)
        return choice(JsTerm("<", (values[0], ZERO)), terms.literal(-1), positive)
    if name == "pow" and all(isinstance(value.value, int) and 0 <= value.value <= 64 for value in values):
        return terms.literal(values[0].value ** values[1].value)
    result = (
        terms.common_type(value.type for value in values) if name in ("min", "max", "abs") else terms.REAL
    )
    is_whole = name in ("floor", "ceil") and values[0].type != terms.NUMBER
    return JsTerm("math", values, name, terms.INTEGER if is_whole else result)


def _predicate(kind: str) -> Callable[[JsTerm], JsTerm]:
    return lambda value: all_of(has_value(number(value), finite=True), JsTerm(kind, (value,)))


def _of_lists(kind: str, value: str | None = None) -> Callable[[JsTerm, JsTerm], JsTerm]:
    return lambda a, b: all_of(has_value(a), has_value(b), JsTerm(kind, (listed(a), listed(b)), value))


def _equal_but(axis: JsTerm, a: JsTerm, b: JsTerm) -> JsTerm:
    def agrees(index: JsTerm, *_: JsTerm) -> JsTerm:
        same = JsTerm("==", (terms.item(a, index), terms.item(b, index)))
        return terms.any_of(JsTerm("==", (index, lists.at_least(lists.from_start(axis, a), ZERO))), same)

    same_rank = JsTerm("==", (length(listed(a)), length(listed(b))))
    return all_of(same_rank, every(terms.range_of(ZERO, length(a)), agrees, "dimension"))


def _distinct(of: JsTerm) -> JsTerm:
    return JsTerm("distinct", (listed(of),))


def _are_axes(axes: JsTerm, rank: JsTerm) -> JsTerm:
    return all_of(_distinct(axes), every(axes, lambda axis, *_: compared("<", axis, rank), "axis"))


def _reduced_shape(shape: JsTerm, axes: JsTerm, keep: JsTerm = terms.FALSE) -> JsTerm:
    def sizes(size: JsTerm, axis: JsTerm, _: JsTerm) -> JsTerm:
        reduced = choice(truth(keep), list_of(ONE), list_of())
        return JsTerm(
            "if", (negated(lists.includes(listed(axes), axis)), list_of(size), reduced), type=shape.type
        )

    return lists.flat_map(listed(shape), Callback(sizes, ("size", "dimension")))


def count_up_to(count: JsTerm) -> JsTerm:
    return terms.range_of(ZERO, lists.at_least(number(count), ZERO))


def _is_list(value: JsTerm) -> JsTerm:
    if value.type.name == "union":
        return all_of(is_present(value), JsTerm("isList", (value,)))
    return is_present(listed(value))


MATH = ("floor", "ceil", "round", "trunc", "sign", "abs", "sqrt", "exp", "log", "log2", "pow", "min", "max")

FUNCTIONS: dict[str, Callable[..., JsTerm]] = {
    "product": lambda of: lists.combined("product", of),
    "sum": lambda of: lists.combined("sum", of),
    "range": count_up_to,
    "distinct": _distinct,
    "equal": _of_lists("equal"),
    "equalBut": _equal_but,
    "isDimension": _predicate("isDimension"),
    "isTensorCount": _predicate("isTensorCount"),
    "areAxes": _are_axes,
    "broadcast": lambda a, b: JsTerm(
        "broadcast", (listed(a), listed(b)), type=terms.list_type(terms.UNSIGNED)
    ),
    "broadcastsTo": _of_lists("broadcastable", "unidirectionally"),
    "broadcastsInBlocks": _of_lists("broadcastable", "blockwise"),
    "reducedShape": _reduced_shape,
    "castTo": lambda data_type, value: JsTerm("cast", (number(value), data_type), type=terms.NUMBER),
    "largest": lambda data_type: JsTerm("largest", (data_type,), type=terms.UNSIGNED),
    "Array": lambda count: JsTerm("repeat", (number(count), terms.NONE), type=terms.list_type(terms.ANY)),
    "Array.isArray": _is_list,
    "Number.isInteger": _predicate("isInteger"),
    "Number": lambda value: number(value),
    "Boolean": truth,
}

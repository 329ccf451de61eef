"""The methods of JavaScript's arrays, as terms."""

from collections.abc import Callable
from dataclasses import replace

from opspec_steps.print.expressions import terms
from opspec_steps.print.expressions.absence import compared, has_value
from opspec_steps.print.expressions.coercion import Callback, NoWords, listed, number
from opspec_steps.print.expressions.terms import (
    ONE,
    ZERO,
    JsTerm,
    LoopNames,
    all_of,
    arithmetic,
    choice,
    implied,
    length,
    list_of,
    negated,
    spread,
)


def from_start(index: JsTerm, of: JsTerm) -> JsTerm:
    """Return an index that counts from the end if it is negative."""
    from_end = arithmetic("+", length(of), number(index))
    if (known := terms.number_in(index)) is not None:
        return from_end if known < 0 else index
    return (
        index
        if index.type.name == terms.UNSIGNED.name
        else choice(implied("<", index, ZERO), from_end, index)
    )


def at_least(value: JsTerm, bound: JsTerm) -> JsTerm:
    return JsTerm("atLeast", (value, bound), type=terms.UNSIGNED)


def _clamped(index: JsTerm, of: JsTerm) -> JsTerm:
    position = from_start(index, of)
    if position != index:
        position = at_least(position, ZERO)
    is_inside = (known := terms.number_in(index)) is not None and known <= 0
    return position if is_inside else JsTerm("atMost", (position, _count(of)), type=terms.UNSIGNED)


def _count(of: JsTerm) -> JsTerm:
    return arithmetic("-", *of.parts[::-1]) if of.kind == "range" else length(of)


def _slice(of: JsTerm, start: JsTerm = ZERO, end: JsTerm | None = None) -> JsTerm:
    if start == ZERO and end is None:
        return of
    first = _clamped(start, of)
    last = _count(of) if end is None else _clamped(end, of)
    if end is not None and first != ZERO:
        last = at_least(last, first)
    if of.kind == "range":
        return terms.range_of(*(arithmetic("+", of.parts[0], offset) for offset in (first, last)))
    return JsTerm("slice", (of, first, last), type=terms.list_type(terms.item_type(of.type)))


def _spliced(of: JsTerm, start: JsTerm, count: JsTerm | None = None, *items: JsTerm) -> JsTerm:
    if count is None:
        return _slice(of, ZERO, start)
    after = arithmetic("+", _clamped(start, of), at_least(number(count), ZERO))
    rest = _slice(of, replace(after, type=terms.UNSIGNED))
    return list_of(spread(_slice(of, ZERO, start)), *items, spread(rest))


def _loop(of: JsTerm, names: tuple[str, ...]) -> tuple[JsTerm, JsTerm, JsTerm, JsTerm]:
    """Return what to loop over, the variable, and the item and its index."""
    item_name, index_name = (*names, "", "")[:2]
    if of.kind == "collect" and len(items := terms.written_items(of.parts[2]) or ()) == 1:
        over, inner = of.parts[:2]
        variable = replace(inner, value=replace(inner.value))
        at = terms.substituted(items[0], inner, variable)
        return over, variable, at, arithmetic("-", variable, terms.bounds_of(over)[0])
    if of.kind in ("range", "slice"):
        start, end = of.parts[-2:]
        name = (item_name or index_name) if of.kind == "range" else (index_name if start == ZERO else "")
        variable = JsTerm("variable", (), LoopNames(name), terms.UNSIGNED)
        at = variable if of.kind == "range" else terms.item(of.parts[0], variable)
        return terms.range_of(start, end), variable, at, arithmetic("-", variable, start)
    variable = JsTerm("variable", (), LoopNames(index_name, item_name), terms.UNSIGNED)
    return of, variable, JsTerm("each", (of, variable), type=terms.item_type(of.type)), variable


def _as_list(term: JsTerm) -> JsTerm:
    if term.kind == "if" and term.type.name == "sequence":
        return choice(term.parts[0], *map(_as_list, term.parts[1:]))
    if term.type.name in ("union", "any"):
        raise NoWords
    return term if term.type.name == "sequence" else list_of(term)


def flat_map(of: JsTerm, each: Callback) -> JsTerm:
    def as_list(*arguments: JsTerm) -> JsTerm:
        return _as_list(each.value(*arguments))

    if (items := terms.written_items(of)) is not None:
        return list_of(*(spread(as_list(item, terms.literal(index), of)) for index, item in enumerate(items)))
    over, variable, at, index = _loop(of, each.parameters)
    body = as_list(at, index, of)
    if [item.kind for item in terms.written_items(body) or ()] == ["literal"]:
        return JsTerm("repeat", (_count(over), body.parts[0]), type=body.type)
    return JsTerm("collect", (over, variable, body), type=body.type)


def _map(of: JsTerm, each: Callback) -> JsTerm:
    return flat_map(of, Callback(lambda *arguments: list_of(each.value(*arguments)), each.parameters))


def _filter(of: JsTerm, test: Callback) -> JsTerm:
    kept = Callback(lambda *given: choice(test.holds(*given), list_of(given[0]), list_of()), test.parameters)
    return flat_map(of, kept)


def _every(of: JsTerm, test: Callback) -> JsTerm:
    if (items := terms.written_items(of)) is not None:
        return all_of(*(test.holds(item, terms.literal(index), of) for index, item in enumerate(items)))
    over, variable, at, index = _loop(of, test.parameters)
    return terms.quantified("every", over, variable, test.holds(at, index, of))


def every(of: JsTerm, test: Callable[..., JsTerm], *names: str) -> JsTerm:
    return _every(of, Callback(test, names, test))


def _some(of: JsTerm, test: Callback) -> JsTerm:
    return negated(every(of, lambda *arguments: negated(test.holds(*arguments)), *test.parameters))


def reduced(of: JsTerm, step: Callback, start: JsTerm | None = None) -> JsTerm:
    if start is None:
        if len(step.parameters) > 2:
            raise NoWords
        return reduced(_slice(of, ONE), step, terms.item(of, ZERO))
    if (items := terms.written_items(of)) is not None:
        for place, item in enumerate(items):
            start = step.value(start, item, terms.literal(place), of)
        return start
    over, variable, at, index = _loop(of, step.parameters[1:])
    total = JsTerm("variable", (), LoopNames("total"), start.type)
    total = replace(total, type=terms.common_type([start.type, step.value(total, at, index, of).type]))
    return JsTerm("fold", (over, variable, step.value(total, at, index, of), total, start), type=total.type)


def combined(kind: str, of: JsTerm) -> JsTerm:
    sign, start = ("+", ZERO) if kind == "sum" else ("*", ONE)
    result = terms.common_type([terms.UNSIGNED, terms.item_type(listed(of).type)])
    if of.kind in ("collect", "slice"):
        over, variable, at, _ = _loop(of, ())
        total = JsTerm("variable", (), LoopNames(kind), result)
        return JsTerm("fold", (over, variable, arithmetic(sign, total, at), total, start), type=result)
    if terms.written_items(of) is not None:
        for index, item in enumerate(of.parts):
            start = arithmetic(sign, start, item) if index else item
        return start
    return JsTerm(kind, (of,), type=result)


def _find_index(of: JsTerm, test: Callback) -> JsTerm:
    def first(found: JsTerm, at: JsTerm, index: JsTerm, _: JsTerm) -> JsTerm:
        return choice(
            all_of(JsTerm("==", (found, terms.literal(-1))), test.holds(at, index, of)), index, found
        )

    return reduced(of, Callback(first, ("", *test.parameters)), terms.literal(-1))


def _index_of(of: JsTerm, wanted: JsTerm) -> JsTerm:
    return _find_index(of, Callback(lambda at, *_: compared("==", at, wanted)))


def _fill(of: JsTerm, value: JsTerm) -> JsTerm:
    if of.kind != "repeat":
        raise NoWords
    return JsTerm("repeat", (of.parts[0], value), type=terms.list_type(value.type))


def _concat(of: JsTerm, *others: JsTerm) -> JsTerm:
    return list_of(spread(of), *(spread(_as_list(other)) for other in others))


def _with(of: JsTerm, index: JsTerm, value: JsTerm) -> JsTerm:
    both = terms.common_type([terms.item_type(of.type), value.type])
    return JsTerm("with", (of, from_start(index, of), value), type=terms.list_type(both))


def _sorted(of: JsTerm, order: Callback) -> JsTerm:
    a, b = (JsTerm("variable", (), LoopNames(), terms.item_type(of.type)) for _ in range(2))
    difference = order.value(a, b)
    if difference.kind != "-" or difference.parts not in ((a, b), (b, a)):
        raise NoWords
    ascending = JsTerm("reordered", (of,), "ascending", of.type)
    return ascending if difference.parts == (a, b) else _reversed(ascending)


def _reversed(of: JsTerm) -> JsTerm:
    items = terms.written_items(of)
    return JsTerm("reordered", (of,), type=of.type) if items is None else list_of(*items[::-1])


def includes(of: JsTerm, wanted: JsTerm) -> JsTerm:
    items = terms.written_items(of)
    if items is not None and len(items) <= 1:
        return terms.any_of(*(compared("==", wanted, item) for item in items))
    return all_of(has_value(wanted), JsTerm("contains", (of, wanted)))


METHODS: dict[str, Callable[..., JsTerm]] = {
    "at": lambda of, index: terms.item(of, from_start(index, of)),
    "slice": _slice,
    "toSpliced": _spliced,
    "with": _with,
    "concat": _concat,
    "toReversed": _reversed,
    "fill": _fill,
    "includes": includes,
    "indexOf": _index_of,
    "keys": lambda of: terms.range_of(ZERO, of.parts[0] if of.kind == "repeat" else _count(of)),
    "flat": lambda of: flat_map(of, Callback(lambda at, *_: at)),
}

METHODS_WITH_CALLBACK: dict[str, Callable[..., JsTerm]] = {
    "map": _map,
    "flatMap": flat_map,
    "filter": _filter,
    "every": _every,
    "some": _some,
    "findIndex": _find_index,
    "find": lambda of, test: terms.item(_filter(of, test), ZERO),
    "reduce": reduced,
    "toSorted": _sorted,
}

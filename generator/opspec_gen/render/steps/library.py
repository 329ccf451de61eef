"""The functions and the methods of lists that an expression may call, as terms."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from opspec_gen.render.steps import terms
from opspec_gen.render.steps.absence import compared, has_value, is_present
from opspec_gen.render.steps.terms import (
    ONE,
    ZERO,
    LoopNames,
    Term,
    all_of,
    arithmetic,
    choice,
    implied,
    length,
    list_of,
    negated,
    spread,
)
from opspec_model.idl_types import OPERAND

_NO_NUMBERS = ("sequence", "boolean", OPERAND, "DOMString", "USVString")


class NoWords(Exception):
    """Steps have no way to say it."""


@dataclass(frozen=True)
class Callback:
    """A function as a value. It ignores the arguments that it has no parameter for."""

    value: Callable[..., Term]
    parameters: tuple[str, ...] = ()
    condition: Callable[..., Term] | None = None

    def holds(self, *arguments: Term) -> Term:
        return self.condition(*arguments) if self.condition else truth(self.value(*arguments))


def truth(term: Term) -> Term:
    """Whether JavaScript takes it for true."""
    if term.kind == "if":
        return choice(term.parts[0], truth(term.parts[1]), truth(term.parts[2]))
    if term.type == terms.BOOLEAN:
        return all_of(is_present(term), term)
    if term.type in (terms.ANY, terms.NUMBER) and term.kind != "none":
        raise NoWords
    if term.type.name.endswith("String"):
        return all_of(is_present(term), negated(Term("==", (term, terms.literal("")))))
    if term.type.name.endswith(("long", "double", "float")):
        return all_of(has_value(term), negated(Term("==", (term, ZERO))))
    return is_present(term)


def number(term: Term) -> Term:
    if term.type == terms.BOOLEAN and term.kind != "optional":
        return choice(term, ONE, ZERO)
    if term.type.name in _NO_NUMBERS or (term.type.name.startswith("ML") and term.type != terms.NUMBER):
        raise NoWords
    return term


def listed(term: Term) -> Term:
    if term.type.name not in ("sequence", "union", "any"):
        raise NoWords
    return term


def _position(index: Term, of: Term) -> Term:
    """An index that counts from the end if it is negative."""
    from_end = arithmetic("+", length(of), number(index))
    if (known := terms.number_in(index)) is not None:
        return from_end if known < 0 else index
    return (
        index
        if index.type.name == terms.UNSIGNED.name
        else choice(implied("<", index, ZERO), from_end, index)
    )


def _at_least(value: Term, bound: Term) -> Term:
    return Term("atLeast", (value, bound), type=terms.UNSIGNED)


def _clamped(index: Term, of: Term) -> Term:
    position = _position(index, of)
    if position != index:
        position = _at_least(position, ZERO)
    is_inside = (known := terms.number_in(index)) is not None and known <= 0
    return position if is_inside else Term("atMost", (position, _count(of)), type=terms.UNSIGNED)


def _count(of: Term) -> Term:
    return arithmetic("-", *of.parts[::-1]) if of.kind == "range" else length(of)


def _slice(of: Term, start: Term = ZERO, end: Term | None = None) -> Term:
    if start == ZERO and end is None:
        return of
    first = _clamped(start, of)
    last = _count(of) if end is None else _clamped(end, of)
    if end is not None and first != ZERO:
        last = _at_least(last, first)
    if of.kind == "range":
        return terms.range_of(*(arithmetic("+", of.parts[0], it) for it in (first, last)))
    return Term("slice", (of, first, last), type=terms.list_type(terms.item_type(of.type)))


def _spliced(of: Term, start: Term, count: Term | None = None, *items: Term) -> Term:
    if count is None:
        return _slice(of, ZERO, start)
    after = arithmetic("+", _clamped(start, of), _at_least(number(count), ZERO))
    rest = _slice(of, replace(after, type=terms.UNSIGNED))
    return list_of(spread(_slice(of, ZERO, start)), *items, spread(rest))


def _loop(of: Term, names: tuple[str, ...]) -> tuple[Term, Term, Term, Term]:
    """What to loop over, the variable, and the item and its index."""
    item_name, index_name = (*names, "", "")[:2]
    if of.kind in ("range", "slice"):
        start, end = of.parts[-2:]
        name = (item_name or index_name) if of.kind == "range" else index_name * (start == ZERO)
        variable = Term("variable", (), LoopNames(name or "index"), terms.UNSIGNED)
        at = variable if of.kind == "range" else terms.item(of.parts[0], variable)
        return terms.range_of(start, end), variable, at, arithmetic("-", variable, start)
    variable = Term("variable", (), LoopNames(index_name or "index", item_name or "item"), terms.UNSIGNED)
    return of, variable, Term("each", (of, variable), type=terms.item_type(of.type)), variable


def _flat_map(of: Term, each: Callback) -> Term:
    def as_list(*arguments: Term) -> Term:
        found = each.value(*arguments)
        return found if found.type.name == "sequence" else list_of(found)

    if (items := terms.written_items(of)) is not None:
        return list_of(*(spread(as_list(it, terms.literal(index), of)) for index, it in enumerate(items)))
    over, variable, at, index = _loop(of, each.parameters)
    body = as_list(at, index, of)
    if [it.kind for it in terms.written_items(body) or ()] == ["literal"]:
        return Term("repeat", (_count(over), body.parts[0]), type=body.type)
    return Term("collect", (over, variable, body), type=body.type)


def _map(of: Term, each: Callback) -> Term:
    return _flat_map(of, Callback(lambda *arguments: list_of(each.value(*arguments)), each.parameters))


def _filter(of: Term, test: Callback) -> Term:
    kept = Callback(lambda *given: choice(test.holds(*given), list_of(given[0]), list_of()), test.parameters)
    return _flat_map(of, kept)


def _every(of: Term, test: Callback) -> Term:
    if (items := terms.written_items(of)) is not None:
        return all_of(*(test.holds(it, terms.literal(index), of) for index, it in enumerate(items)))
    over, variable, at, index = _loop(of, test.parameters)
    return terms.quantified("every", over, variable, test.holds(at, index, of))


def every(of: Term, test: Callable[..., Term], *names: str) -> Term:
    return _every(of, Callback(test, names, test))


def _some(of: Term, test: Callback) -> Term:
    return negated(every(of, lambda *arguments: negated(test.holds(*arguments)), *test.parameters))


def _reduce(of: Term, step: Callback, start: Term | None = None) -> Term:
    if start is None:
        if len(step.parameters) > 2:
            raise NoWords
        return _reduce(_slice(of, ONE), step, terms.item(of, ZERO))
    if (items := terms.written_items(of)) is not None:
        for place, it in enumerate(items):
            start = step.value(start, it, terms.literal(place), of)
        return start
    over, variable, at, index = _loop(of, step.parameters[1:])
    total = Term("variable", (), LoopNames("total"), start.type)
    total = replace(total, type=terms.common_type([start.type, step.value(total, at, index, of).type]))
    return Term("fold", (over, variable, step.value(total, at, index, of), total, start), type=total.type)


def _total(kind: str, of: Term) -> Term:
    sign, start = ("+", ZERO) if kind == "sum" else ("*", ONE)
    result = terms.common_type([terms.UNSIGNED, terms.item_type(listed(of).type)])
    if of.kind == "collect" and len(items := terms.written_items(of.parts[2]) or ()) == 1:
        total = Term("variable", (), LoopNames(kind), result)
        return Term("fold", (*of.parts[:2], arithmetic(sign, total, items[0]), total, start), type=result)
    if terms.written_items(of) is not None:
        for index, it in enumerate(of.parts):
            start = arithmetic(sign, start, it) if index else it
        return start
    return Term(kind, (of,), type=result)


def _find_index(of: Term, test: Callback) -> Term:
    def first(found: Term, at: Term, index: Term, _: Term) -> Term:
        return choice(all_of(Term("==", (found, terms.literal(-1))), test.holds(at, index, of)), index, found)

    return _reduce(of, Callback(first, ("", *test.parameters)), terms.literal(-1))


def _index_of(of: Term, wanted: Term) -> Term:
    return _find_index(of, Callback(lambda at, *_: compared("==", at, wanted)))


def _fill(of: Term, value: Term) -> Term:
    if of.kind != "repeat":
        raise NoWords
    return Term("repeat", (of.parts[0], value), type=terms.list_type(value.type))


def _concat(of: Term, *others: Term) -> Term:
    return list_of(spread(of), *(spread(it) if it.type.name == "sequence" else it for it in others))


def _with(of: Term, index: Term, value: Term) -> Term:
    both = terms.common_type([terms.item_type(of.type), value.type])
    return Term("with", (of, _position(index, of), value), type=terms.list_type(both))


def _reversed(of: Term) -> Term:
    items = terms.written_items(of)
    return Term("reversed", (of,), type=of.type) if items is None else list_of(*items[::-1])


def math(name: str, *arguments: Term) -> Term:
    if name in ("min", "max") and any(it.kind == "spread" for it in arguments):
        plain = [it for it in arguments if it.kind != "spread"]
        best = math(name, *plain) if plain else terms.literal(float("inf" if name == "min" else "-inf"))
        step = Callback(lambda total, at, *_: math(name, total, at))
        for items in (it.parts[0] for it in arguments if it.kind == "spread"):
            best = _reduce(items, step, best)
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
        positive = choice(Term(">", (values[0], ZERO)), ONE, ZERO)
        return choice(Term("<", (values[0], ZERO)), terms.literal(-1), positive)
    if name == "pow" and all(isinstance(it.value, int) and 0 <= it.value <= 64 for it in values):
        return terms.literal(values[0].value ** values[1].value)
    result = terms.common_type(it.type for it in values) if name in ("min", "max", "abs") else terms.REAL
    is_whole = name in ("floor", "ceil") and values[0].type != terms.NUMBER
    return Term("math", values, name, terms.INTEGER if is_whole else result)


def _predicate(kind: str) -> Callable[[Term], Term]:
    return lambda value: all_of(has_value(number(value), finite=True), Term(kind, (value,)))


def _of_lists(kind: str, value: str | None = None) -> Callable[[Term, Term], Term]:
    return lambda a, b: all_of(has_value(a), has_value(b), Term(kind, (listed(a), listed(b)), value))


def _equal_but(axis: Term, a: Term, b: Term) -> Term:
    def agrees(index: Term, *_: Term) -> Term:
        same = Term("==", (terms.item(a, index), terms.item(b, index)))
        return terms.any_of(Term("==", (index, _at_least(_position(axis, a), ZERO))), same)

    same_rank = Term("==", (length(listed(a)), length(listed(b))))
    return all_of(same_rank, every(terms.range_of(ZERO, length(a)), agrees, "dimension"))


def _distinct(of: Term) -> Term:
    return Term("distinct", (listed(of),))


def _are_axes(axes: Term, rank: Term) -> Term:
    return all_of(_distinct(axes), every(axes, lambda axis, *_: compared("<", axis, rank), "axis"))


def _reduced_shape(shape: Term, axes: Term, keep: Term = terms.FALSE) -> Term:
    def sizes(size: Term, axis: Term, _: Term) -> Term:
        reduced = choice(truth(keep), list_of(ONE), list_of())
        return Term("if", (negated(_includes(listed(axes), axis)), list_of(size), reduced), type=shape.type)

    return _flat_map(listed(shape), Callback(sizes, ("size", "dimension")))


def _includes(of: Term, wanted: Term) -> Term:
    items = terms.written_items(of)
    if items is not None and len(items) <= 2:
        return terms.any_of(*(compared("==", wanted, it) for it in items))
    return all_of(has_value(wanted), Term("contains", (of, wanted)))


def count_up_to(count: Term) -> Term:
    return terms.range_of(ZERO, _at_least(number(count), ZERO))


def _is_list(value: Term) -> Term:
    if value.type.name == "union":
        return all_of(is_present(value), Term("isList", (value,)))
    return is_present(listed(value))


MATH = ("floor", "ceil", "round", "trunc", "sign", "abs", "sqrt", "exp", "log", "log2", "pow", "min", "max")

FUNCTIONS: dict[str, Callable[..., Term]] = {
    "product": lambda of: _total("product", of),
    "sum": lambda of: _total("sum", of),
    "range": count_up_to,
    "distinct": _distinct,
    "equal": _of_lists("equal"),
    "equalBut": _equal_but,
    "isDimension": _predicate("isDimension"),
    "isTensorCount": _predicate("isTensorCount"),
    "areAxes": _are_axes,
    "broadcast": lambda a, b: Term("broadcast", (listed(a), listed(b)), type=terms.list_type(terms.UNSIGNED)),
    "broadcastsTo": _of_lists("broadcastable", "unidirectionally"),
    "broadcastsInBlocks": _of_lists("broadcastable", "blockwise"),
    "reducedShape": _reduced_shape,
    "castTo": lambda data_type, value: Term("cast", (number(value), data_type), type=terms.NUMBER),
    "largest": lambda data_type: Term("largest", (data_type,), type=terms.UNSIGNED),
    "Array": lambda count: Term("repeat", (number(count), terms.NONE), type=terms.list_type(terms.ANY)),
    "Array.isArray": _is_list,
    "Number.isInteger": _predicate("isInteger"),
    "Number": lambda value: number(value),
    "Boolean": truth,
}

METHODS: dict[str, Callable[..., Term]] = {
    "at": lambda of, index: terms.item(of, _position(index, of)),
    "slice": _slice,
    "toSpliced": _spliced,
    "with": _with,
    "concat": _concat,
    "toReversed": _reversed,
    "fill": _fill,
    "includes": _includes,
    "indexOf": _index_of,
}

METHODS_WITH_CALLBACK: dict[str, Callable[..., Term]] = {
    "map": _map,
    "flatMap": _flat_map,
    "filter": _filter,
    "every": _every,
    "some": _some,
    "findIndex": _find_index,
    "reduce": _reduce,
}

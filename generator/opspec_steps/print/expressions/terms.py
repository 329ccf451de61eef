"""What an expression means, with JavaScript's spelling and its implicit rules taken out.

The kinds of term, with their parts:

    leaves      literal, none, argument, option, optional (either, if it may be absent), variable,
                function (only while an expression is read)
    names       size (its definition), each (list, variable: the item that a loop is at), code (sizes)
    operands    shape, dataType, layout (operand, layout, the letters of each layout; the value is a letter)
    numbers     + - * / %, negative, math, sum, product, cast, largest, length, item,
                atLeast and atMost (number, bound), fold (list, variable, next total, total, start)
    lists       list (items, some of them spread), range, slice, with, repeat, broadcast,
                reordered (reversed, or in the order that its value names),
                collect (list, variable, the list to add for each item)
    conditions  and, or, not, == < <= > >=, equal, exists, isList, contains, distinct, isDimension,
                isTensorCount, isInteger, broadcastable, every and some (list, variable, condition)
    any type    if (condition, then, otherwise)

A loop's variable runs over the numbers of a range, and over the indices of any other list.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from opspec_model.values.idl_types import ANY as ANY
from opspec_model.values.idl_types import IdlType

BOOLEAN, STRING = IdlType("boolean"), IdlType("DOMString")
UNSIGNED, INTEGER, REAL = IdlType("unsigned long"), IdlType("long"), IdlType("double")
NUMBER = IdlType("MLNumber")
"""The only type whose values may be NaN."""

ORDERINGS = ("<", "<=", ">", ">=")
LOOPS = ("collect", "every", "some", "fold")
IMPLIED = "implied"
"""The value of a comparison that JavaScript makes unasked. It is left out wherever its result is known."""


@dataclass(frozen=True)
class JsTerm:
    kind: str
    parts: tuple["JsTerm", ...] = ()
    value: Any = None
    type: IdlType = field(default=BOOLEAN, compare=False)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.kind, self.parts, self.value))


@dataclass(frozen=True, eq=False)
class LoopNames:
    """The value of a variable: what the expression calls it, and the item there."""

    index: str = ""
    item: str = ""


TRUE, FALSE, NONE = JsTerm("and"), JsTerm("or"), JsTerm("none", type=ANY)


def list_type(item: IdlType) -> IdlType:
    return IdlType("sequence", (item,))


def item_type(of: IdlType) -> IdlType:
    if of.name == "union":
        return next((item_type(part) for part in of.parts if part.name == "sequence"), ANY)
    return of.parts[0] if of.parts else ANY


def common_type(types: Iterable[IdlType]) -> IdlType:
    known = [kind for kind in types if kind != ANY]
    names = {kind.name for kind in known}
    if not known:
        return ANY
    if "sequence" in names:
        return list_type(common_type(map(item_type, known)))
    if len(names) == 1:
        return known[0]
    if all(kind.is_whole for kind in known):
        return INTEGER if any(INTEGER.name in kind.leaves() for kind in known) else UNSIGNED
    return NUMBER if NUMBER.name in names else REAL if names & {"double", "float"} else known[0]


def literal(value: float | str, of: IdlType = STRING) -> JsTerm:
    if isinstance(value, str):
        return JsTerm("literal", (), value, of)
    if isinstance(value, float) and not (value.is_integer() and abs(value) < 2**64):
        return JsTerm("literal", (), value, REAL)
    return JsTerm("literal", (), int(value), UNSIGNED if value >= 0 else INTEGER)


ZERO, ONE = literal(0), literal(1)


def number_in(term: JsTerm) -> float | None:
    return term.value if term.kind == "literal" and not isinstance(term.value, str) else None


def arithmetic(sign: str, left: JsTerm, right: JsTerm) -> JsTerm:
    a, b = number_in(left), number_in(right)
    if isinstance(a, int) and isinstance(b, int) and sign in "+-*":
        return literal(a + b if sign == "+" else a - b if sign == "-" else a * b)
    if sign in "+-" and b == 0:
        return left
    if sign == "+" and a == 0:
        return right
    if sign == "+" and b is not None and b < 0:
        return arithmetic("-", left, literal(-b))
    if sign == "+" and right.kind == "negative":
        return arithmetic("-", left, right.parts[0])
    least = {"-": INTEGER, "/": REAL}.get(sign, UNSIGNED)
    return JsTerm(sign, (left, right), type=common_type([least, left.type, right.type]))


def list_of(*items: JsTerm) -> JsTerm:
    flat = [
        inner
        for given in items
        for inner in (
            given.parts[0].parts if given.kind == "spread" and given.parts[0].kind == "list" else [given]
        )
    ]
    if len(flat) == 1 and flat[0].kind == "spread" and flat[0].parts[0].kind == "range":
        return flat[0].parts[0]
    return JsTerm("list", tuple(flat), type=list_type(common_type(given.type for given in flat)))


def spread(items: JsTerm) -> JsTerm:
    return JsTerm("spread", (items,), type=item_type(items.type))


def written_items(term: JsTerm) -> tuple[JsTerm, ...] | None:
    """Return the items of a list, if they are all written out."""
    return term.parts if term.kind == "list" and all(part.kind != "spread" for part in term.parts) else None


def length(of: JsTerm) -> JsTerm:
    if of.kind in ("with", "reordered"):
        return length(of.parts[0])
    items = written_items(of)
    return JsTerm("length", (of,), type=UNSIGNED) if items is None else literal(len(items))


def item(of: JsTerm, index: JsTerm) -> JsTerm:
    items, at = written_items(of), number_in(index)
    if items is not None and isinstance(at, int):
        return items[at] if 0 <= at < len(items) else NONE
    if index.kind == "if" and number_in(index.parts[1]) is not None:
        return choice(index.parts[0], item(of, index.parts[1]), item(of, index.parts[2]))
    return JsTerm("item", (of, index), type=item_type(of.type))


def shape_of(operand: JsTerm) -> JsTerm:
    return JsTerm("shape", (operand,), type=list_type(UNSIGNED))


def range_of(start: JsTerm, end: JsTerm) -> JsTerm:
    return JsTerm("range", (start, end), type=list_type(UNSIGNED))


def implied(sign: str, left: JsTerm, right: JsTerm) -> JsTerm:
    return JsTerm(sign, (left, right), IMPLIED)


def _joined(kind: str, conditions: Iterable[JsTerm], decisive: JsTerm) -> JsTerm:
    flat = dict.fromkeys(
        inner
        for condition in conditions
        for inner in (condition.parts if condition.kind == kind else [condition])
    )
    if decisive in flat:
        return decisive
    return next(iter(flat)) if len(flat) == 1 else JsTerm(kind, tuple(flat))


def all_of(*conditions: JsTerm) -> JsTerm:
    return _joined("and", conditions, FALSE)


def any_of(*conditions: JsTerm) -> JsTerm:
    return _joined("or", conditions, TRUE)


def negated(condition: JsTerm) -> JsTerm:
    """Negate a condition, with `not` only on the simplest ones."""
    match condition:
        case JsTerm("not", (inner,)):
            return inner
        case JsTerm("and", parts):
            return any_of(*map(negated, parts))
        case JsTerm("or", parts):
            return all_of(*map(negated, parts))
        case JsTerm("every" | "some" as kind, (over, variable, body)):
            return quantified("some" if kind == "every" else "every", over, variable, negated(body))
        case JsTerm("if", (test, then, otherwise)):
            return choice(test, negated(then), negated(otherwise))
    return JsTerm("not", (condition,))


def quantified(kind: str, over: JsTerm, variable: JsTerm, body: JsTerm) -> JsTerm:
    return body if body == (TRUE if kind == "every" else FALSE) else JsTerm(kind, (over, variable, body))


def choice(test: JsTerm, then: JsTerm, otherwise: JsTerm) -> JsTerm:
    if test == TRUE or then == otherwise:
        return then
    if test == FALSE:
        return otherwise
    if then.type == otherwise.type == BOOLEAN:
        if otherwise in (TRUE, FALSE):
            return any_of(negated(test), then) if otherwise == TRUE else all_of(test, then)
        if then in (TRUE, FALSE):
            return any_of(test, otherwise) if then == TRUE else all_of(negated(test), otherwise)
    if test.kind == "not":
        test, then, otherwise = test.parts[0], otherwise, then
    return JsTerm("if", (test, then, otherwise), type=common_type([then.type, otherwise.type]))


_BUILDERS: dict[str, Callable[..., JsTerm]] = {
    "and": all_of,
    "or": any_of,
    "not": negated,
    "if": choice,
    "list": list_of,
    "item": item,
    "length": length,
}


def rebuilt(term: JsTerm, parts: Iterable[JsTerm]) -> JsTerm:
    """Return the same kind of term with other parts."""
    parts = tuple(parts)
    if parts == term.parts:
        return term
    if term.kind in _BUILDERS:
        return _BUILDERS[term.kind](*parts)
    if term.kind in ("every", "some"):
        return quantified(term.kind, *parts)
    return arithmetic(term.kind, *parts) if term.kind in ("+", "-", "*") else replace(term, parts=parts)


def substituted(term: JsTerm, old: JsTerm, new: JsTerm) -> JsTerm:
    return new if term == old else rebuilt(term, (substituted(part, old, new) for part in term.parts))


def subterms(term: JsTerm, closed: tuple[str, ...] = ()) -> Iterator[JsTerm]:
    """Yield a term and all inside it, but for the parts of terms whose kind is in `closed`."""
    yield term
    if term.kind not in closed:
        for part in term.parts:
            yield from subterms(part, closed)


def bounds_of(over: JsTerm) -> tuple[JsTerm, JsTerm]:
    return (over.parts[0], over.parts[1]) if over.kind == "range" else (ZERO, length(over))


def in_bounds(over: JsTerm, variable: JsTerm) -> JsTerm:
    start, end = bounds_of(over)
    return all_of(implied(">=", variable, start), implied("<", variable, end))

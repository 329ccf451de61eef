"""Tells from an op's expressions which of its parameters hold axes, whatever they are called."""

from collections.abc import Iterator
from functools import lru_cache

from opspec_model import Op
from opspec_steps.print.expressions.definition import OpTerms
from opspec_steps.print.expressions.terms import LOOPS, ORDERINGS, JsTerm, subterms

_PARAMETERS = ("argument", "option", "optional")


@lru_cache(maxsize=2048)
def axis_parameters(op: Op) -> frozenset[str]:
    """Return the parameters that hold an axis or a list of axes.

    A number counts as an axis if a check or a shape bounds it by an operand's rank, looks up a dimension
    by it, or looks for the index of a dimension in it.
    """
    candidates = {name for name, parameter in op.parameters.items() if parameter.idl_type.is_whole}
    if not candidates:
        return frozenset()
    read = OpTerms(op.model, op)
    everything = {term for root in (*read.checks, *read.shapes.values()) for term in subterms(root)}
    dimensions = {term.parts[1] for term in everything if term.kind in LOOPS and _is_shape(term.parts[0])}
    axes = (axis for term in everything for axis in _used_as_axes(term, dimensions))
    return frozenset(name for axis in axes for name in _sources(axis)) & candidates


def _used_as_axes(term: JsTerm, dimensions: set[JsTerm]) -> Iterator[JsTerm]:
    match term:
        case JsTerm("item", (items, index)) if _is_shape(items):
            yield index
        case JsTerm("contains", (items, index)) if index in dimensions:
            yield items
        case JsTerm(sign, (left, right)) if sign in ORDERINGS:
            yield from (side for side, bound in ((left, right), (right, left)) if _is_rank(bound))


def _is_shape(term: JsTerm) -> bool:
    return _is_shape(term.parts[0]) if term.kind == "size" else term.kind == "shape"


def _is_rank(term: JsTerm) -> bool:
    """Whether a term is an operand's rank, give or take something."""
    if term.kind in ("size", "+", "-", "negative"):
        return any(map(_is_rank, term.parts))
    return term.kind == "length" and _is_shape(term.parts[0])


def _sources(term: JsTerm) -> Iterator[str]:
    """Yield the parameters of which a term is the value, or an item."""
    if term.kind in _PARAMETERS:
        yield term.value
    elif term.kind in ("size", "item", "each"):
        yield from _sources(term.parts[0])
    elif term.kind == "if":
        yield from (name for branch in term.parts[1:] for name in _sources(branch))

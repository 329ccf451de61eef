"""The conditions of an algorithm, and the points in it that a test may reach."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from opspec_steps.tree import (
    AbortableStep,
    AssertStep,
    Body,
    GuardedTerm,
    IfStep,
    OperationTerm,
    OverItemsTerm,
    ReturnStep,
    Statement,
    Term,
    WhileStep,
    is_operation,
    statements_in,
    terms_in,
)


class Point(NamedTuple):
    """A step, or one side of one of its conditions."""

    line: int
    part: int = 0
    """The conditions of a step are counted from 1. The step itself is 0."""
    holds: bool = True

    @property
    def opposite(self) -> "Point":
        return self._replace(holds=not self.holds)


class Clause(NamedTuple):
    """A condition that has no "and" and no "or" in it."""

    term: Term
    statement: Statement
    point: Point
    """The side on which it holds."""


def clauses_in(body: Body) -> Iterator[Clause]:
    """An assertion has none, since no test can make it false."""
    counts = Counter[int]()
    for statement in (step for step in statements_in(body) if not isinstance(step, AssertStep)):
        for term in (leaf for condition in _conditions_of(statement) for leaf in _leaves(condition)):
            counts[statement.line] += 1
            yield Clause(term, statement, Point(statement.line, counts[statement.line]))


def _conditions_of(statement: Statement) -> Iterator[Term]:
    match statement:
        case IfStep(condition) | WhileStep(condition) | AbortableStep(condition):
            yield condition
        case ReturnStep(value) if _is_compound(value):
            yield value
    for term in terms_in(statement):
        match term:
            case (
                OperationTerm("choice", (_, condition, _))
                | GuardedTerm(_, condition)
                | OverItemsTerm("where", body=condition)
            ):
                yield condition


def _is_compound(term: Term) -> bool:
    match term:
        case OperationTerm("not", (inner,)) | OverItemsTerm("any" | "all", body=inner):
            return _is_compound(inner)
    return is_operation(term, "and", "or")


def _leaves(term: Term) -> Iterator[Term]:
    if not _is_compound(term):
        yield term
    elif isinstance(term, OverItemsTerm):
        yield from _leaves(term.body)
    elif isinstance(term, OperationTerm):
        yield from (leaf for operand in term.operands for leaf in _leaves(operand))

"""Finds the results of an invocation that decide at once how its caller ends.

"If checking dimensions returns false, then throw" makes each "return false" of that algorithm a refusal.
A run can then note the refusal and go on, where it would otherwise have to be repeated for each of them.
"""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from opspec_steps.run.values import FAILURE
from opspec_steps.tree import (
    THAT,
    AssignStep,
    Body,
    GroupStep,
    IfStep,
    InvocationTerm,
    LiteralTerm,
    OperationTerm,
    OverItemsTerm,
    ReturnStep,
    Statement,
    Term,
    ThrowStep,
    VariableTerm,
    statements_in,
    terms_in,
)

type Ending = ThrowStep | Any
"""A step that throws a TypeError, or else the constant that is returned."""

_RESULTS = (False, True, FAILURE)


class Doom(NamedTuple):
    endings: dict[Any, Ending]
    """How an algorithm ends if one of its invocations gives a certain result."""
    lines: tuple[int, ...]
    """The steps that it runs until then."""


def ending_of(body: Body) -> Ending | None:
    """Return how a body ends, if it does nothing else."""
    match body:
        case (ThrowStep("TypeError") as step, *_):
            return step
        case (ReturnStep(value), *_):
            return _given(value, lambda _: False, None)
        case (GroupStep(inner),):
            return ending_of(inner)
    return None


def lines_to_ending(body: Body) -> list[int]:
    """Return the lines that a body runs, if `ending_of` knows how it ends."""
    return [body[0].line, *(lines_to_ending(body[0].body) if isinstance(body[0], GroupStep) else ())]


def dooms_in(body: Body) -> dict[int, Doom]:
    """Return the doom of each invocation, by its `id`."""
    found: dict[int, Doom] = {}
    inner = (part for step in statements_in(body) for part in vars(step).values() if type(part) is tuple)
    for steps in (body, *inner):
        for step, following in zip_longest(steps, steps[1:]):
            for invocation in (term for term in terms_in(step) if isinstance(term, InvocationTerm)):
                if endings := dict(_endings(invocation, step, following)):
                    teller = following if isinstance(step, AssignStep) else step
                    inner_lines = lines_to_ending(teller.body) if isinstance(teller, IfStep) else ()
                    found[id(invocation)] = Doom(endings, (teller.line, *inner_lines))
    return found


def _endings(
    invocation: InvocationTerm, step: Statement, following: Statement | None
) -> Iterator[tuple[Any, Ending]]:
    for result in _RESULTS:
        ending = None
        match step, following:
            case IfStep(condition, body), _:
                holds = _given(condition, lambda term: term is invocation, result)
                ending = ending_of(body) if holds is True else None
            case ReturnStep(value), _:
                ending = _given(value, lambda term: term is invocation, result)
            case AssignStep(VariableTerm() as target, value), IfStep(OperationTerm("=") as condition, body):
                is_told = _given(condition, (THAT, target).__contains__, result) is True
                ending = ending_of(body) if value is invocation and is_told else None
        if ending is not None:
            yield result, ending


def _given(term: Term, is_it: Any, result: Any) -> Any:
    """Return a term's constant value once a part of it has that result, or None if more decides it."""
    if is_it(term):
        return result
    match term:
        case LiteralTerm(bool(value)):
            return value
        case OperationTerm("failure"):
            return FAILURE
        case OperationTerm("not", (operand,)) if type(value := _given(operand, is_it, result)) is bool:
            return not value
        case OperationTerm("=", operands):
            a, b = (_given(operand, is_it, result) for operand in operands)
            return None if a is None or b is None else a is b
        case OperationTerm("or", operands):
            deciding = (operand for operand in operands if any(map(is_it, terms_in(operand))))
            return any(_given(operand, is_it, result) is True for operand in deciding) or None
        case OverItemsTerm("any", body=body) if any(map(is_it, terms_in(body))):
            return _given(body, is_it, result) is True or None
    return None

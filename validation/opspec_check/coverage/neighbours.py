"""Changes a call a little. It needs no definition of the op."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, combinations
from random import Random

from opspec_check.calls.slots import Values, operands_of, slots_of, ties, with_item, with_number
from opspec_model.values.graph import MAX_DIMENSION, Tensor, dimension_fault
from opspec_steps.run.calls import Attempt
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.values import MAX_ITEMS
from opspec_steps.solve.path import LONGEST_LIST
from opspec_steps.tree import LiteralTerm

_SHORT = 100
_ROOT = 2**16


def with_values(attempt: Attempt, values: Values) -> Attempt:
    return replace(attempt, call=attempt.call.with_values(values))


def neighbours(attempt: Attempt) -> Iterator[Attempt]:
    """Yield the calls that have one number, one rank or one length changed by 1, the largest first."""
    values = attempt.call.values
    slots = list(slots_of(values, values))
    groups = [*(([slot], number) for slot, number in slots), *((tied, n) for n, tied in ties(slots).items())]
    changed = [(abs(n), with_number(values, group, n + step)) for group, n in groups for step in (-1, 1)]
    for name, index, operand in operands_of(values):
        for shape in (operand.shape[1:], operand.shape[:-1], (1, *operand.shape), (*operand.shape, 1)):
            changed.append((0, with_item(values, name, index, Tensor(operand.data_type, shape))))
    for name, items in ((name, items) for name, items in values.items() if type(items) is list):
        for other in (items[:-1], items + items[-1:]):
            tied = [slot for slot, n in slots if n == len(items) > LONGEST_LIST]
            changed.append((len(items) + 1, with_number(values | {name: other}, tied, len(other))))
    yield from _possible(attempt, (near for _, near in sorted(changed, key=lambda pair: -pair[0])))


def with_least_numbers(attempt: Attempt) -> Iterator[Attempt]:
    """Yield the calls in which one number is 0 or 1, or one list is empty."""
    values = attempt.call.values
    slots = [slot for slot, _ in slots_of(values, values)]
    yield from _possible(attempt, (with_number(values, [slot], n) for n in (0, 1) for slot in slots))
    yield from (with_values(attempt, {name: []}) for name, items in values.items() if type(items) is list)


def vast(attempt: Attempt) -> Iterator[Attempt]:
    """From a call with sizes of 1, yield calls whose numbers add or multiply to just past WebNN's bound."""
    values, bound = attempt.call.values, MAX_DIMENSION + 1
    slots = [slot for slot, _ in slots_of(values, values)]
    pairs = (
        with_number(with_number(values, [one], _ROOT - lower), [other], bound // _ROOT - lower)
        for lower in (0, 1)
        for one, other in combinations(slots, 2)
    )
    alone = (with_number(values, [slot], bound - lower) for lower in (0, 1) for slot in slots[::-1])
    yield from _possible(attempt, chain(pairs, alone))


def retyped(attempt: Attempt, data_types: list[str]) -> Iterator[Attempt]:
    """Yield calls with another data type for all the operands of one type, and then for each alone."""
    values = attempt.call.values
    operands = list(operands_of(values))
    alike = {x.data_type: [y for y in operands if y[2].data_type == x.data_type] for _, _, x in operands}
    for group in (*(group for group in alike.values() if group[1:]), *([one] for one in operands)):
        for data_type in data_types:
            changed = values
            for name, index, operand in group:
                changed = with_item(changed, name, index, Tensor(data_type, operand.shape))
            yield with_values(attempt, changed)
    for name in (name for name, value in values.items() if type(value) is str and value in data_types):
        yield from (with_values(attempt, {name: data_type}) for data_type in data_types)


def blended(attempt: Attempt, other: Attempt, random: Random) -> Attempt | None:
    """Give a call one parameter of another, or leave out an option, and move one of its numbers."""
    call, name = attempt.call, random.choice([*(attempt.call.values | other.call.values)])
    if random.random() < 0.5:
        call = (
            call.with_values({name: other.call.values[name]})
            if name in other.call.values
            else call.without(name)
        )
    elif type(call.values.get(name)) is float:
        call = call.with_values({name: call.values[name] + random.choice((-1, -0.5, 1))})
    values, slots = call.values, list(slots_of(call.values, call.values))
    if slots and random.random() < 0.7:
        slot, number = random.choice(slots)
        group = ties(slots).get(number, [slot]) if random.random() < 0.3 else [slot]
        values = with_number(values, group, max(0, number + random.choice((-2, -1, 1, 1, 2, 3))))
    return next(_possible(replace(attempt, call=call), [values]), None)


def made_otherwise(attempt: Attempt) -> Iterator[Attempt]:
    """Yield the same call on a builder that has built, with a stranger for each operand, and on constants."""
    yield replace(attempt, has_built=True)
    for name, index, _ in operands_of(attempt.call.values):
        yield replace(attempt, stranger=name if index is None else f"{name}[{index}]")
    yield replace(attempt, call=attempt.call.mapped(lambda _, tensor: replace(tensor, constant=True)))


def long_limits(steps: Interpreter, op: str) -> set[int]:
    """Return the numbers in an op's steps that could limit a list which is too long for the solver."""
    terms = (term for routine in steps.reached(op) for _, term in routine.terms)
    literals = (term.value for term in terms if isinstance(term, LiteralTerm))
    return {value for value in literals if type(value) is int and LONGEST_LIST <= value < MAX_ITEMS}


def lengthened(attempt: Attempt, name: str, limits: Iterable[int]) -> Iterator[Attempt]:
    """Make a list as long as each limit, and one item longer."""
    values = attempt.call.values
    if type(items := values.get(name)) is not list or not items:
        return
    # A size that equals the length of the list may have to follow it.
    tied = [slot for slot, n in slots_of(values, values) if n == len(items) and slot.name != name]
    for length in sorted({limit + step for limit in limits for step in (0, 1)}):
        yield with_values(attempt, with_number(values | {name: items[:1] * length}, tied, length))
        if type(items[0]) is int and length < _SHORT:
            uneven = values | {name: [*items[:1] * (length - 1), items[0] + 1]}
            yield with_values(attempt, with_number(uneven, tied, length + 1))


def _possible(attempt: Attempt, changed: Iterable[Values]) -> Iterator[Attempt]:
    for values in changed:
        if not any(dimension_fault(operand.shape) for _, _, operand in operands_of(values)):
            yield with_values(attempt, values)

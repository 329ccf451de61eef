"""Makes up calls from the text alone, for what the solver's variables do not cover."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from opspec_check.calls.slots import Values, items_of, operands_of, slots_of, ties, with_item, with_number
from opspec_model.values.graph import MAX_RANK, Tensor, dimension_fault
from opspec_model.values.idl_types import ANY
from opspec_model.values.js_values import BigInt, Special
from opspec_steps.run.values import MAX_ITEMS
from opspec_steps.solve.comparison import Pairing
from opspec_steps.solve.formulas import equal
from opspec_steps.solve.inputs import Attempt, parameters_by_place
from opspec_steps.solve.path import HIGHEST_RANK, LONGEST_LIST
from opspec_steps.tree import LiteralTerm

_SEEDS = 12
_SHORT = 100
_STRANGE = (-1, 0.1, 2**31, 2**32, 1e300, math.inf, math.nan, BigInt(1), "x", Special.NULL, None)


def _with_values(attempt: Attempt, values: Values) -> Attempt:
    return replace(attempt, call=attempt.call.with_values(values))


def neighbours(attempt: Attempt) -> Iterator[Attempt]:
    """Yield the calls that have one number, one rank or one length changed by 1, the largest first."""
    values = attempt.call.values
    slots = list(slots_of(values, values))
    groups = [*(([slot], number) for slot, number in slots), *((tied, n) for n, tied in ties(slots).items())]
    changed = [(abs(n), with_number(values, group, n + step)) for group, n in groups for step in (-1, 1)]
    for name, index, operand in operands_of(values):
        for shape in (operand.shape[1:], operand.shape[:-1], (1, *operand.shape)):
            changed.append((0, with_item(values, name, index, Tensor(operand.data_type, shape))))
    for name, items in ((name, items) for name, items in values.items() if type(items) is list):
        for other in (items[:-1], items + items[-1:]):
            tied = [slot for slot, n in slots if n == len(items) > LONGEST_LIST]
            changed.append((len(items) + 1, with_number(values | {name: other}, tied, len(other))))
    for _, near in sorted(changed, key=lambda pair: -pair[0]):
        if not any(dimension_fault(operand.shape) for _, _, operand in operands_of(near)):
            yield _with_values(attempt, near)


def _seeds(pairing: Pairing, place: str | None = None) -> Iterator[Attempt]:
    """Yield valid calls of each text. Each gives the parameter at `place`, and a list there has two items."""
    for exploration in (pairing.after, pairing.before):
        witnesses, space = pairing.witnesses(exploration), exploration.space
        if place is None:
            yield from islice(witnesses.valid(), _SEEDS)
        elif place in parameters_by_place(exploration.steps, pairing.op):
            for goal in (space.length_at(place, lambda length: equal(length, 2)), True):
                yield from islice(witnesses.valid(space.is_given(place), goal), 1)


def near_valid_calls(pairing: Pairing) -> Iterator[Attempt]:
    for seed in _seeds(pairing):
        yield from (seed, *neighbours(seed))


def unconverted_calls(pairing: Pairing) -> Iterator[Attempt]:
    """Yield calls with JavaScript values that Web IDL converts, for each parameter whose type is new."""
    names = parameters_by_place(pairing.old, pairing.op) | parameters_by_place(pairing.new, pairing.op)
    for place in pairing.space.retyped:
        declared = (parameters_by_place(steps, pairing.op).get(place) for steps in (pairing.old, pairing.new))
        is_converted = not any(found and ANY.name in found[1].idl_type.leaves() for found in declared)
        for seed in _seeds(pairing, place):
            yield seed
            values = seed.call.values
            name = (
                [*values][int(place)] if place.isdecimal() and int(place) < len(values) else names[place][0]
            )
            for index, item in items_of(values.get(name, 1))[:1]:
                wrapped = [item + 2**32, item - 2**32] if type(item) is int else []
                strange = [x for x in _STRANGE if is_converted or type(x) in (int, float)]
                for value in (*wrapped, *strange) if not isinstance(item, Tensor) else (None,):
                    yield _with_values(seed, with_item(values, name, index, value))


def long_calls(pairing: Pairing) -> Iterator[Attempt]:
    """Yield calls whose lists are as long as a number in the steps, and one item longer."""
    routines = (routine for steps in (pairing.old, pairing.new) for routine in steps.reached(pairing.op))
    literals = (
        term.value for routine in routines for _, term in routine.terms if isinstance(term, LiteralTerm)
    )
    limits = sorted({value for value in literals if type(value) is int and LONGEST_LIST <= value < MAX_ITEMS})
    for place, (name, parameter) in parameters_by_place(pairing.new, pairing.op).items() if limits else ():
        if parameter.idl_type.name not in ("sequence", "union") or not pairing.after.has_long_list_at(place):
            continue
        for seed in islice(_seeds(pairing, place), 1):
            items: Any = seed.call.values.get(name)
            for length in (
                sorted({limit + step for limit in limits for step in (0, 1)})
                if items and type(items) is list
                else ()
            ):
                # A size that equals the length of the list may have to follow it.
                tied = [
                    slot
                    for slot, n in slots_of(seed.call.values, seed.call.values)
                    if n == 2 and slot.name != name
                ]
                yield _with_values(
                    seed, with_number(seed.call.values | {name: items[:1] * length}, tied, length)
                )
                if type(items[0]) is int and length < _SHORT:
                    uneven = seed.call.values | {name: [*items[:1] * (length - 1), items[0] + 1]}
                    yield _with_values(seed, with_number(uneven, tied, length + 1))


def high_calls(pairing: Pairing, numbers: Iterable[int]) -> Iterator[Attempt]:
    """Yield calls whose rank is past the bounds of a proof, and at or just above one of the numbers."""
    ranks = sorted({n + step for n in numbers for step in (0, 1) if HIGHEST_RANK < n + step <= 2 * MAX_RANK})
    for exploration in (pairing.after, pairing.before) if ranks else ():
        highest = [
            equal(operand.shape.length, HIGHEST_RANK) for operand in exploration.space.operands.values()
        ]
        for seed in islice(pairing.witnesses(exploration).valid(*highest[:1]), 2):
            for rank in ranks:
                values = {name: _widened(value, rank) for name, value in seed.call.values.items()}
                yield _with_values(seed, values)


def _widened(value: Any, rank: int) -> Any:
    """Give further axes to an operand of the highest rank, and to a list that has an item for each axis."""
    if isinstance(value, Tensor) and len(value.shape) == HIGHEST_RANK:
        return Tensor(value.data_type, (*value.shape, *[1] * (rank - HIGHEST_RANK)))
    if type(value) is list and len(value) == HIGHEST_RANK:
        added = range(HIGHEST_RANK, rank)
        return [*value, *(added if sorted(value) == [*range(HIGHEST_RANK)] else value[-1:] * len(added))]
    return [_widened(item, rank) for item in value] if type(value) is list else value

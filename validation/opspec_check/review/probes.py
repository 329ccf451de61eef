"""Makes up calls from the text alone, for what the solver's variables do not cover."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from opspec_check.calls.slots import items_of, with_item
from opspec_check.coverage.neighbours import lengthened, long_limits, neighbours, with_values
from opspec_model.values.graph import MAX_RANK, Tensor
from opspec_model.values.idl_types import ANY
from opspec_model.values.js_values import BigInt, Special
from opspec_steps.run.calls import Attempt
from opspec_steps.solve.comparison import Pairing
from opspec_steps.solve.formulas import equal
from opspec_steps.solve.inputs import parameters_by_place
from opspec_steps.solve.path import HIGHEST_RANK

_SEEDS = 12
_STRANGE = (-1, 0.1, 2**31, 2**32, 1e300, math.inf, math.nan, BigInt(1), "x", Special.NULL, None)


def _seeds(pairing: Pairing, place: str | None = None) -> Iterator[Attempt]:
    """Yield valid calls of each text. Each gives the parameter at `place`, and a list there has two items."""
    for exploration in (pairing.after, pairing.before):
        witnesses, space = pairing.witnesses(exploration), exploration.space
        if place is None:
            yield from islice(witnesses.valid(), _SEEDS)
        elif place in parameters_by_place(exploration.steps, pairing.op):
            for goal in (space.length_at(place, lambda length: equal(length, 2)), True):
                yield from islice(witnesses.valid(space.is_given(place), goal), 1)


def compare_in_full(pairing: Pairing, numbers: Iterable[int]) -> None:
    """Let the solver compare the texts. Then try calls past its bounds, near the numbers of an edit."""
    pairing.compare()
    for attempt in chain(_unconverted_calls(pairing), _long_calls(pairing), _high_calls(pairing, numbers)):
        pairing.note(attempt)


def near_valid_calls(pairing: Pairing) -> Iterator[Attempt]:
    for seed in _seeds(pairing):
        yield from (seed, *neighbours(seed))


def _unconverted_calls(pairing: Pairing) -> Iterator[Attempt]:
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
                    yield with_values(seed, with_item(values, name, index, value))


def _long_calls(pairing: Pairing) -> Iterator[Attempt]:
    """Yield calls whose lists are as long as a number in the steps, and one item longer."""
    limits = sorted({*long_limits(pairing.old, pairing.op), *long_limits(pairing.new, pairing.op)})
    for place, (name, parameter) in parameters_by_place(pairing.new, pairing.op).items() if limits else ():
        if parameter.idl_type.name in ("sequence", "union") and pairing.after.has_long_list_at(place):
            for seed in islice(_seeds(pairing, place), 1):
                yield from lengthened(seed, name, limits)


def _high_calls(pairing: Pairing, numbers: Iterable[int]) -> Iterator[Attempt]:
    """Yield calls whose rank is past the bounds of a proof, and at or just above one of the numbers."""
    ranks = sorted({n + step for n in numbers for step in (0, 1) if HIGHEST_RANK < n + step <= 2 * MAX_RANK})
    for exploration in (pairing.after, pairing.before) if ranks else ():
        highest = [
            equal(operand.shape.length, HIGHEST_RANK) for operand in exploration.space.operands.values()
        ]
        for seed in islice(pairing.witnesses(exploration).valid(*highest[:1]), 2):
            for rank in ranks:
                values = {name: _widened(value, rank) for name, value in seed.call.values.items()}
                yield with_values(seed, values)


def _widened(value: Any, rank: int) -> Any:
    """Give further axes to an operand of the highest rank, and to a list that has an item for each axis."""
    if isinstance(value, Tensor) and len(value.shape) == HIGHEST_RANK:
        return Tensor(value.data_type, (*value.shape, *[1] * (rank - HIGHEST_RANK)))
    if type(value) is list and len(value) == HIGHEST_RANK:
        added = range(HIGHEST_RANK, rank)
        return [*value, *(added if sorted(value) == [*range(HIGHEST_RANK)] else value[-1:] * len(added))]
    return [_widened(item, rank) for item in value] if type(value) is list else value

"""Looks for calls whose inputs are valid, but whose output would have too many elements."""

from collections.abc import Iterator
from itertools import islice, product

from opspec_check.calls.oracle import Oracle, Refusal
from opspec_check.calls.slots import Slot, Values, operands_of, slots_of, ties, with_number
from opspec_steps.print.expressions.definition import OpTerms
from opspec_steps.print.outputs import is_within_an_operand

_SEEDS = 6
_MOST_TRIES = 400
_HALF = 2**16
"""Two sizes of this many are too many together, while either is valid alone."""


def is_oversized(oracle: Oracle, values: Values) -> bool:
    answer = oracle.answer(values)
    return isinstance(answer, Refusal) and answer.rule == "output"


def oversized_calls(oracle: Oracle, valid: list[Values]) -> Iterator[Values]:
    """Yield such calls, which grow out of some valid ones."""
    shapes = OpTerms(oracle.model, oracle.op).shapes
    if not all(name in shapes and is_within_an_operand(shapes[name]) for name in oracle.op.outputs):
        tries = (grown for seed in _seeds(valid) for grown in islice(_grown(oracle, seed), _MOST_TRIES))
        yield from islice((values for values in tries if is_oversized(oracle, values)), _SEEDS)


def _seeds(valid: list[Values]) -> list[Values]:
    """Small calls have room to grow, and one whose operands differ in shape may broadcast."""

    def merit(values: Values) -> tuple[bool, int, int]:
        operands = [operand for _, _, operand in operands_of(values)]
        shapes = {operand.shape for operand in operands if operand.shape}
        return (
            max(operand.size for operand in operands) > 1_000,
            -len(shapes),
            -sum(min(len(operand.shape), 2) for operand in operands),
        )

    return sorted((values for values in valid if any(operands_of(values))), key=merit)[:_SEEDS]


def _grown(oracle: Oracle, seed: Values) -> Iterator[Values]:
    """Make one number large, or all that equal it. Then let another grow for as long as the call is valid."""
    slots = list(slots_of(seed, oracle.whole_numbers))

    def with_size(values: Values, group: list[Slot], size: int) -> Values:
        return oracle.fit(with_number(values, group, size), {slot.name for slot in group})

    groups = [*([slot] for slot, _ in slots), *ties(slots).values()]
    free = [group for group in groups if oracle.allows(with_size(seed, group, _HALF))]
    # A size of 1 may be free to grow only where the other operands have 1, as it is in broadcasting.
    ones = with_number(seed, [slot for slot, _ in slots if slot.axis is not None], 1)
    spread = [group for group in groups if oracle.allows(with_size(ones, group, _HALF))]
    for start, growing in ((ones, spread), (seed, free)):
        for first, second in product(growing, repeat=2):
            for bits in (16, 14, 12, 30, 29, 28, 27):
                yield with_size(with_size(start, first, _HALF), second, 2**bits)

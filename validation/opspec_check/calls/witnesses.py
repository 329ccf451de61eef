"""Finds the smallest call that each check refuses, and a valid one that is nearly the same."""

from dataclasses import dataclass
from functools import partial

from opspec_check.calls.generation import generate
from opspec_check.calls.neighbours import edits_of
from opspec_check.calls.oracle import Oracle, Refusal
from opspec_check.calls.shrink import cost, shrink
from opspec_check.calls.slots import LONG_LIST, Values, frozen, key_of, slots_of
from opspec_model import Model, Op
from opspec_model.values.graph import Call, Tensor


@dataclass(frozen=True)
class Witness:
    refused: Call
    valid: Call | None
    outputs: list[Tensor]
    is_alone: bool
    """Whether the refused call would be valid but for this check."""


def witnesses(model: Model, op: Op) -> dict[int, Witness]:
    """Return the witnesses by the check's index. A check that no call fails has none."""
    oracle = Oracle(model, op)
    calls = [call.values for call in generate(oracle)]
    found = {}
    for index in range(len(op.definition.checks)):
        refused = [values for values in calls if _fails(oracle, index, values)]
        alone = [values for values in refused if _fails_alone(oracle, index, values)]
        if refused:
            holds = partial(_fails_alone if alone else _fails, oracle, index)
            smallest = shrink(oracle, min(alone or refused, key=partial(cost, oracle)), holds)
            valid = nearest_valid(oracle, smallest, calls)
            outputs = oracle.answer(valid) if valid else []
            assert isinstance(outputs, list)
            found[index] = Witness(
                oracle.call(smallest), (valid and oracle.call(valid)) or None, outputs, bool(alone)
            )
    return found


def _fails(oracle: Oracle, index: int, values: Values) -> bool:
    return oracle.answer(values) == Refusal("check", check=index)


def _fails_alone(oracle: Oracle, index: int, values: Values) -> bool:
    return (
        _fails(oracle, index, values)
        and oracle.failed_checks(values) == [index]
        and key_of(oracle.fit(values)) == key_of(values)
    )


def nearest_valid(oracle: Oracle, refused: Values, calls: list[Values]) -> Values | None:
    is_long = any(isinstance(value, list) and len(value) > LONG_LIST for value in refused.values())
    near = [] if is_long else [oracle.fit(edit.values) for edit in edits_of(oracle, refused)]
    numbers = dict(slots_of(refused, oracle.whole_numbers))

    def distance(values: Values) -> tuple[int, ...]:
        theirs = dict(slots_of(values, oracle.whole_numbers))
        return (
            len(values.keys() ^ refused.keys()),
            sum(frozen(values.get(name)) != frozen(value) for name, value in refused.items()),
            sum(abs(theirs.get(slot, -1) - numbers.get(slot, -1)) for slot in theirs.keys() | numbers.keys()),
        )

    return min(filter(oracle.allows, near + calls), key=distance, default=None)

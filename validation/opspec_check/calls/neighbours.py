"""The calls that are one edit away from a valid call. Some are valid too, and most break one rule."""

import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from opspec_check.calls.oracle import Oracle
from opspec_check.calls.palette import choices_of
from opspec_check.calls.slots import Values, operands_of, slots_of, ties, with_item, with_number, without
from opspec_model.values.graph import Tensor
from opspec_model.values.idl_types import IdlType

_REALS = (0.0, -1.0, 0.001, 1.0, 2.5, 1e10)
_RESHAPES: dict[str, Callable[[tuple[int, ...]], tuple[int, ...]]] = {
    "a last axis of 1": lambda shape: (*shape, 1),
    "a first axis of 1": lambda shape: (1, *shape),
    "a first axis of 2": lambda shape: (2, *shape),
    "no last axis": lambda shape: shape[:-1],
    "no first axis": lambda shape: shape[1:],
    "a scalar": lambda shape: (),
    "reversed": lambda shape: shape[::-1],
}


@dataclass(frozen=True)
class Neighbour:
    tag: Hashable
    """The same for the same edit of another call."""
    values: Values
    names: tuple[str, ...]
    """What it changed on purpose, which fitting must leave alone."""


def edits_of(oracle: Oracle, values: Values) -> Iterator[Neighbour]:
    yield from _of_numbers(oracle, values)
    yield from _of_operands(oracle, values)
    for name, kind in oracle.kinds.items():
        if name in values and name in oracle.options:
            yield Neighbour((name, "absent"), without(values, name), ())
        others = choices_of(oracle, name) or (_reals(kind) if kind.is_real else [])
        for other in others if name in oracle.validated or not kind.is_real else others[:2]:
            yield Neighbour((name, other), values | {name: other}, (name,))
        if isinstance(values.get(name), list):
            for how, items in _of_list(oracle, kind, values[name]):
                yield Neighbour((name, how), values | {name: items}, (name,))
        elif name in values and kind.name == "union" and type(values[name]) is int:
            yield Neighbour((name, "as a list"), values | {name: [values[name]]}, (name,))


def _reals(kind: IdlType) -> list[float]:
    return [*_REALS, *((math.nan, math.inf, -math.inf) if kind.name == "MLNumber" else ())]


def _of_numbers(oracle: Oracle, values: Values) -> Iterator[Neighbour]:
    slots = list(slots_of(values, oracle.whole_numbers))
    for slot, number in slots:
        if slot.axis is not None and not (oracle.validated or len(oracle.kinds) > 1) and slot.axis:
            continue
        others = {"more": number + 1, "less": number - 1, "one": 1}
        if slot.axis is None:
            others["zero"] = 0
            if "long" in oracle.kinds[slot.name].leaves():
                others["negative"] = -1 - number
        elif slot.name in oracle.validated:
            others["twice"] = 2 * number
        for how, other in others.items():
            if other != number and (other >= 0 or how == "negative"):
                yield Neighbour((slot, how), with_number(values, [slot], other), (slot.name,))
    for number, group in ties(slots).items():
        for how, other in {"more": number + 1, "one": 1}.items():
            yield Neighbour((tuple(group), how), with_number(values, group, other), ())


def _of_operands(oracle: Oracle, values: Values) -> Iterator[Neighbour]:
    operands = list(operands_of(values))
    types = oracle.data_types
    for how, reshape in _RESHAPES.items():
        together = values
        for name, index, operand in operands:
            reshaped = Tensor(operand.data_type, reshape(operand.shape))
            together = with_item(together, name, index, reshaped)
            yield Neighbour((name, index, how), with_item(values, name, index, reshaped), (name,))
        yield Neighbour(how, together, tuple(values))
    for name, index, operand in operands:
        row = oracle.op.inputs[name]
        allowed = [
            data_type for data_type in row.types if data_type != operand.data_type and data_type in types
        ]
        refused = [data_type for data_type in types if data_type not in row.types]
        for data_type in (*allowed[:1], *refused[:1]):
            retyped = with_item(values, name, index, Tensor(data_type, operand.shape))
            yield Neighbour((name, index, "type", data_type in row.types), retyped, (name,))


def _of_list(oracle: Oracle, kind: IdlType, items: list[Any]) -> Iterator[tuple[str, list[Any]]]:
    leaf = min(kind.leaves())
    yield "empty", []
    yield "no last item", items[:-1]
    yield "no first item", items[1:]
    yield "reversed", items[::-1]
    yield "the last item twice", items + items[-1:]
    yield "the first item again", items[:-1] + items[:1]
    if IdlType(leaf).is_integer:
        yield "a further 0", [*items, 0]
        yield "a further 1", [*items, 1]
        yield "a first 1", [1, *items]
        yield "a further index", [*items, min(set(range(len(items) + 1)) - set(items))]
    for index in range(len(items)) if IdlType(leaf).is_real else ():
        yield from ((f"{real} at {index}", [*items[:index], real, *items[index + 1 :]]) for real in _REALS)
    for value in oracle.enums.get(leaf, ()):
        yield value, [value] * len(items)

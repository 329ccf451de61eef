"""The values of a call, and the places in them that hold a whole number."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from opspec_model.values.graph import Tensor, size_fault

type Values = dict[str, Any]
"""A call's arguments and options by name. An operand is a Tensor, which need not have data."""

LONG_LIST = 16
"""A longer list has only its first and its last item varied."""


class Slot(NamedTuple):
    """An integer, an item of a list of integers, or a dimension of an operand."""

    name: str
    item: int | None = None
    axis: int | None = None


def slots_of(values: Values, names: Iterable[str]) -> Iterator[tuple[Slot, int]]:
    for name in names:
        for index, item in items_of(values.get(name)):
            if isinstance(item, Tensor):
                yield from ((Slot(name, index, axis), size) for axis, size in enumerate(item.shape))
            elif type(item) is int:
                yield Slot(name, index), item


def items_of(value: Any) -> list[tuple[int | None, Any]]:
    """Return a list's items with their indices, or else the value itself."""
    if not isinstance(value, list):
        return [(None, value)]
    return [(i, value[i]) for i in (range(len(value)) if len(value) <= LONG_LIST else (0, len(value) - 1))]


def with_item(values: Values, name: str, index: int | None, item: Any) -> Values:
    if index is None:
        return values | {name: item}
    return values | {name: [*values[name][:index], item, *values[name][index + 1 :]]}


def with_number(values: Values, slots: Iterable[Slot], number: int) -> Values:
    for name, index, axis in slots:
        item: Any = number
        if axis is not None:
            old = values[name] if index is None else values[name][index]
            item = resized(old, (*old.shape[:axis], number, *old.shape[axis + 1 :]))
        values = with_item(values, name, index, item)
    return values


def resized(tensor: Tensor, shape: Sequence[int], keep: int | None = None) -> Tensor:
    """Give a tensor another shape. An axis that shrinks keeps its start, or else the index `keep`."""
    if tuple(shape) == tensor.shape:
        return tensor
    if (array := tensor.data) is None or size_fault(shape) or min(shape, default=1) < 1:
        return Tensor(tensor.data_type, tuple(shape))
    if not any(array.strides):
        return Tensor.of(np.broadcast_to(array.flat[0], shape))
    if array.ndim != len(shape) or any(np.greater(shape, array.shape)):
        return Tensor.of(np.resize(array, shape))
    # With even spaces, blocks that lie side by side, such as gates, each keep some elements.
    steps = [1 if keep is None else old // new for new, old in zip(shape, array.shape, strict=True)]
    parts = (slice((keep or 0) % step, step * new, step) for step, new in zip(steps, shape, strict=True))
    return Tensor.of(np.asarray(array[tuple(parts)]))


def without_axis(tensor: Tensor, axis: int) -> Tensor:
    data = None if tensor.data is None else np.asarray(tensor.data.take(0, axis))
    return Tensor(tensor.data_type, tensor.shape[:axis] + tensor.shape[axis + 1 :], data)


def without(values: Values, name: str) -> Values:
    return {other: value for other, value in values.items() if other != name}


def operands_of(values: Values) -> Iterator[tuple[str, int | None, Tensor]]:
    for name, value in values.items():
        yield from ((name, index, item) for index, item in items_of(value) if isinstance(item, Tensor))


def ties(slots: Iterable[tuple[Slot, int]]) -> dict[int, list[Slot]]:
    """Return the slots that hold the same number. Where sizes are uneven, they likely have to."""
    groups: dict[int, list[Slot]] = {}
    for slot, number in slots:
        groups.setdefault(number, []).append(slot)
    return {number: group for number, group in groups.items() if len(group) > 1}


def key_of(values: Values) -> Hashable:
    """Return a key that equal calls share, although their Tensors differ."""
    return frozenset([(name, frozen(value)) for name, value in values.items()])


def frozen(value: Any) -> Hashable:
    if type(value) is Tensor:
        return value.data_type, value.shape
    if type(value) is list:
        return tuple(map(frozen, value)) if value and type(value[0]) is Tensor else repr(value)
    return value if type(value) in (int, str) else repr(value)

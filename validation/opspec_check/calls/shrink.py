"""Makes a call as small and as plain as it can be while something stays true of it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

from opspec_check.calls.oracle import Oracle
from opspec_check.calls.slots import (
    LONG_LIST,
    Slot,
    Values,
    operands_of,
    slots_of,
    ties,
    with_item,
    with_number,
    without,
    without_axis,
)
from opspec_model.values.graph import Tensor

type Holds = Callable[[Values], bool]

_MOST_ATTEMPTS = 1500


def cost(oracle: Oracle, values: Values) -> tuple[float, ...]:
    """Return a key that is less for a call that is easier to read."""
    numbers = [number for _, number in slots_of(values, oracle.whole_numbers)]
    lengths = sum(len(value) for value in values.values() if isinstance(value, list))
    types = oracle.model.data_types
    unusual = sum(types.index(x.data_type) for _, _, x in operands_of(values) if x.data_type in types)
    reals = [item for value in values.values() for item in _listed(value) if isinstance(item, float)]
    return (
        lengths > LONG_LIST,
        len(values),
        lengths + len(numbers),
        sum(map(abs, numbers)),
        unusual,
        sum(real != 1 for real in reals),
    )


def shrink(oracle: Oracle, values: Values, holds: Holds) -> Values:
    return Shrinker(oracle, values, holds).shrink()


def plainest(oracle: Oracle, values: Values) -> Values:
    """Return a valid call with the same options and ranks, and with each number as near to 1 as it goes."""
    slots = [slot for slot, number in slots_of(values, oracle.whole_numbers) if number > 1]
    if oracle.allows(ones := oracle.fit(with_number(values, slots, 1))):
        return ones
    shrinker = Shrinker(oracle, values, oracle.allows)
    before = None
    while before is not shrinker.values:
        before = shrinker.values
        shrinker.lower_numbers(quickly=True)
    return shrinker.values


class Shrinker:
    def __init__(self, oracle: Oracle, values: Values, holds: Holds) -> None:
        self.oracle, self.values, self.holds = oracle, values, holds
        self.cost, self.attempts = cost(oracle, values), 0

    def shrink(self) -> Values:
        before = None
        while before is not self.values and self.cost[0] == 0:
            before = self.values
            while any(map(self.accepts, self.simpler())):
                pass
            self.lower_numbers()
        return self.values

    def simpler(self) -> Iterator[Values]:
        """Yield calls that may be simpler. They need not be valid."""
        return _simpler(self.oracle, self.values)

    def is_spent(self) -> bool:
        return self.attempts > _MOST_ATTEMPTS

    def fitted(self, candidate: Values) -> Values:
        return self.oracle.fit(candidate)

    def accepts(self, candidate: Values) -> bool:
        self.attempts += 1
        if self.is_spent():
            return False
        fitted = self.fitted(candidate)
        for values in chain([fitted, candidate], self._resized(fitted)):
            if (price := cost(self.oracle, values)) < self.cost and self.holds(values):
                self.values, self.cost = values, price
                return True
        return False

    def _resized(self, candidate: Values) -> Iterator[Values]:
        """An option that spells out a part of the output's shape has to follow the rest."""
        oracle, before = self.oracle, self.oracle.answer(self.values)
        shape = list(before[0].shape) if before and isinstance(before, list) else []
        for name in oracle.options:
            sizes = self.values.get(name)
            if name in candidate and name in oracle.validated and isinstance(sizes, list):
                start = next((i for i in range(len(shape)) if shape[i : i + len(sizes)] == sizes), None)
                after = (
                    None if start is None or set(sizes) == {1} else oracle.answer(without(candidate, name))
                )
                if start is not None and after and isinstance(after, list):
                    yield candidate | {name: list(after[0].shape[start : start + len(sizes)])}

    def lower_numbers(self, quickly: bool = False) -> None:
        slots = list(slots_of(self.values, self.oracle.whole_numbers))
        groups = [*(group for n, group in ties(slots).items() if n > 1), *([slot] for slot, _ in slots)]
        for group in groups:
            self._lower(group, quickly)
        # A number may come down only with another, as a padding does with the size of its output.
        large = [slot for slot, n in slots_of(self.values, self.oracle.whole_numbers) if n > 1]
        for index, first in enumerate(large if len(large) <= 8 else ()):
            for second in large[index + 1 :]:
                while self._lower_both(first, second):
                    pass

    def _numbers(self) -> dict[Slot, int]:
        return dict(slots_of(self.values, self.oracle.whole_numbers))

    def _lower(self, group: Sequence[Slot], quickly: bool) -> None:
        numbers = self._numbers()
        if not all(slot in numbers for slot in group):
            return
        high, low = numbers[group[0]], int(any(slot.axis is not None for slot in group))
        for number in range(low, min(high, 2 if quickly else 4)):
            if self.accepts(with_number(self.values, group, number)):
                return
        low = 3
        if high > low + 1 and not quickly and self.accepts(with_number(self.values, group, high - 1)):
            high -= 1
        elif not (high > 7 and self.accepts(with_number(self.values, group, high := high // 2))):
            return
        while high - low > 1:
            middle = (low + high) // 2
            is_enough = self.accepts(with_number(self.values, group, middle))
            low, high = (low, middle) if is_enough else (middle, high)

    def _lower_both(self, first: Slot, second: Slot) -> bool:
        numbers = self._numbers()
        a, b = numbers.get(first, 0), numbers.get(second, 0)
        least = min(a, b)
        if least < 2:
            return False
        pairs = [(a - least + 1, b - least + 1), (a // least, b // least), (a // 2, b // 2), (a - 1, b - 1)]
        return any(
            self.accepts(with_number(with_number(self.values, [first], x), [second], y))
            for x, y in dict.fromkeys(pairs)
        )


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _simpler(oracle: Oracle, values: Values) -> Iterator[Values]:
    yield from (without(values, name) for name in oracle.options if name in values)
    slots = list(slots_of(values, oracle.whole_numbers))
    yield with_number(values, [slot for slot, number in slots if number > 1], 1)
    yield with_number(values, [slot for slot, _ in slots if slot.axis is not None], 1)
    for place in range(max(map(len, oracle.free_types.values()), default=0)):
        typing = {name: types[min(place, len(types) - 1)] for name, types in oracle.free_types.items()}
        if all(x.data_type == oracle.type_of(name, typing) for name, _, x in operands_of(values)):
            break
        yield oracle.retyped(values, typing)
    operands = list(operands_of(values))
    for rank in sorted({len(operand.shape) for _, _, operand in operands}, reverse=True):
        for axis in range(rank):
            yield from _without_axis(oracle, values, rank, axis)
    for name, index, operand in operands:
        for axis in range(len(operand.shape)):
            yield with_item(values, name, index, without_axis(operand, axis))
    for name, value in values.items():
        for index, item in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if index is not None:
                yield values | {name: value[:index] + value[index + 1 :]}
            if isinstance(item, float):
                yield with_item(values, name, index, 1.0)


def _without_axis(oracle: Oracle, values: Values, rank: int, axis: int) -> Iterator[Values]:
    """Drop an axis in all operands of one rank, and from numbers and lists that may stand for axes."""

    def cut(_: str, operand: Tensor) -> Tensor:
        return without_axis(operand, axis) if len(operand.shape) == rank else operand

    fewer = oracle.op.call(values).mapped(cut).values
    plain = {name: values[name] for name in oracle.whole_numbers if name in values.keys() - oracle.op.inputs}
    lists = {name: value for name, value in plain.items() if isinstance(value, list)}
    yield fewer
    yield fewer | {
        name: items[:axis] + items[axis + 1 :] for name, items in lists.items() if len(items) == rank
    }
    renumbered: Values = {name: [n - (n > axis) for n in items if n != axis] for name, items in lists.items()}
    yield fewer | renumbered | {name: n - (n > axis) for name, n in plain.items() if type(n) is int}

"""Makes up valid calls of an op, with uneven sizes so that no two axes can be mistaken for each other."""

import itertools
import random
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from opspec_check.step_trials.oracle import Oracle, Refusal
from opspec_check.step_trials.slots import Slot, Values, operands_of, slots_of, with_number
from opspec_model.definitions.yaml_cases import own_cases
from opspec_model.values.data_types import DATA_TYPE_ENUM
from opspec_model.values.graph import Tensor
from opspec_model.values.idl_types import OPERAND, IdlType

_FIRST_SIZES = (6, 10, 12, 14, 15, 18, 21, 22, 26, 33)
_OTHER_SIZES = (2, 3, 4, 5, 7, 8, 9)
_SMALL = (2, 3, 4, 5, 1)
_FRACTIONS = (0.5, 1.5, 2.25, 3.0, 0.75)
_DRAWS = 10


def written_calls(oracle: Oracle) -> list[Values]:
    """Return the calls of the op's own cases, valid or not, without their data."""
    calls = (oracle.call(case.graph.call.values).values for case in own_cases(oracle.op))
    return [values for values in calls if values.keys() <= oracle.kinds.keys()]


def choices_of(oracle: Oracle, name: str) -> list[Any]:
    """Return all the values of an enum or a boolean; for any other parameter, none."""
    kind = oracle.kinds[name].name
    return [True, False] if kind == "boolean" else list(oracle.enums.get(kind, ()))


class Seeder:
    def __init__(self, oracle: Oracle, seed: int) -> None:
        self.oracle, self.op = oracle, oracle.op
        self.random = random.Random(seed)
        self.written = written_calls(oracle)
        self.failures: list[Values] = []
        """Where each repair that failed came to an end."""

    def plans(self, count: int) -> Iterator[tuple[int, Values, list[str]]]:
        """A rank, the enums and booleans, and the other options to give: all at first, and then none."""
        oracle = self.oracle
        listed = {name: choices for name in oracle.kinds if (choices := choices_of(oracle, name))}
        others = [name for name in oracle.options if name not in listed]
        first = next(iter(self.op.inputs.values())).ranks
        ranks = [rank for rank in (3, 4, 2, 1, 0, 5, 6) if rank in first] or [first.min]
        for index in range(count):
            chosen = {name: choices[index % len(choices)] for name, choices in listed.items()}
            wanted = [] if index == 1 else others
            if index > 1:
                wanted = [name for name in others if self.random.random() < 0.7]
            if index > 3:
                chosen = {name: self.random.choice(choices) for name, choices in listed.items()}
            yield ranks[index % len(ranks)], chosen, wanted

    def draft(self, rank: int, chosen: Values, wanted: Sequence[str]) -> Values | None:
        """Return a valid call with as much of the plan as can be had. Options are added one at a time."""
        # A type that an option names is added last, since the op may well refuse it.
        late = {n: value for n, value in chosen.items() if self.oracle.kinds[n].name == DATA_TYPE_ENUM}
        early = {name: value for name, value in chosen.items() if name not in late}
        values = self._bare(rank, early)
        if values is None:
            return None
        for name in wanted:
            values = self._with_option(values, name)
        for name, value in late.items():
            values = values | {name: value} if self.oracle.allows(values | {name: value}) else values
        return values

    def repair(self, values: Values, pinned: Collection[Slot | str], tries: int) -> Values | None:
        """Return a valid call near this one, found by changing what the failed rule depends on."""
        oracle = self.oracle
        keep = {slot if isinstance(slot, str) else slot.name for slot in pinned}
        values = oracle.fit(values, keep)
        for _ in range(tries):
            answer = oracle.answer(values)
            if isinstance(answer, list):
                break
            suspects = oracle.suspects(answer) if isinstance(answer, Refusal) else values
            names = [name for name in values if name in suspects]
            slots = dict(slots_of(values, (name for name in names if name in oracle.whole_numbers)))
            free = [slot for slot in slots if slot not in pinned and slot.name not in pinned]
            whole = [name for name in names if name not in keep]
            if free and (not whole or self.random.random() < 0.6):
                slot = self.random.choice(free)
                a, b = (self.random.choice(list(slots.values())) for _ in range(2))
                number = self.random.choice((a, a, a * b, slots[slot] * a, self.random.choice(_SMALL)))
                attempt = with_number(values, [slot], number)
            elif whole:
                name = self.random.choice(whole + whole[1:] * 2)
                attempt = values | {name: self._draw(name, values)}
            else:
                break
            attempt = oracle.fit(attempt, keep)
            if oracle.progress(attempt) > oracle.progress(values) or self._may_wander(attempt, values):
                values = attempt
        if oracle.allows(values):
            return values
        self.failures.append(values)
        return None

    def spread(self, values: Values) -> Values:
        """Make each dimension unlike all other numbers, as far as the call stays valid."""
        oracle = self.oracle
        free = [name for name in oracle.op.inputs if not oracle.is_derived(name)]
        for slot, _ in list(slots_of(values, free)):
            numbers = dict(slots_of(values, oracle.whole_numbers))
            taken, size = list(numbers.values()), numbers.get(slot, 0)
            if size == 1 or taken.count(size) > 1:
                unused = next(size for size in itertools.count(2) if size not in taken)
                attempt = oracle.fit(with_number(values, [slot], unused))
                values = attempt if oracle.allows(attempt) else values
        return values

    def _may_wander(self, attempt: Values, values: Values) -> bool:
        """Some rules need two changes at once."""
        return self.oracle.progress(attempt) == self.oracle.progress(values) and self.random.random() < 0.15

    def _bare(self, rank: int, chosen: Values) -> Values | None:
        for attempt in range(3):
            values: Values = {}
            for name in sorted(self.op.definition.arguments, key=lambda name: name not in self.op.inputs):
                values[name] = self._draw(name, values, rank)
            if found := self.repair(values | chosen, list(chosen), 25 * (attempt + 1)):
                return found
        cases = [values for values in self.written if self.oracle.allows(values)]
        return self.repair(self.random.choice(cases) | chosen, list(chosen), 25) if cases else None

    def _with_option(self, values: Values, name: str) -> Values:
        # Of a number, the draw is kept and the rest is made to fit, or it would always end at its default.
        is_count = self.oracle.kinds[name].is_integer
        for attempt in range(_DRAWS):
            value = self._draw(name, values)
            if value == self.op.options[name].default and attempt < _DRAWS // 2:
                continue
            tries = 80 if is_count and attempt in (3, 4) else 0
            if found := self.repair(values | {name: value}, [name] if is_count else [], tries):
                return found
        takes_sizes = self.oracle.kinds[name].name == "sequence"
        attempts = (values | {name: sizes} for sizes in self._parts_of_output(values) if takes_sizes)
        return next(filter(self.oracle.allows, attempts), values)

    def overrides(self, values: Values) -> list[str]:
        """Return the options of a valid call that spell out a part of its output's shape."""
        parts = [part for part in self._parts_of_output(values) if len(part) > 1 and max(part) > max(_SMALL)]
        return [name for name in self.oracle.options if values.get(name) in parts]

    def _parts_of_output(self, values: Values) -> list[list[int]]:
        outputs = self.oracle.answer(values)
        shape = list(outputs[0].shape) if outputs and isinstance(outputs, list) else []
        return [shape[start:end] for start, end in itertools.combinations(range(len(shape) + 1), 2)]

    def _draw(self, name: str, values: Values, rank: int | None = None) -> Any:
        kind = self.oracle.kinds[name]
        if name not in self.op.inputs:
            return self._plain(name, kind, values)
        operand = self._operand(name, values, rank)
        if kind.name != "sequence":
            return operand
        return [operand] * self.random.choice((2, 3))

    def _operand(self, name: str, values: Values, rank: int | None) -> Tensor:
        choice, ranks = self.random.choice, self.op.inputs[name].ranks
        usual = {root: types[0] for root, types in self.oracle.free_types.items()}
        data_type = next((x.data_type for n, _, x in operands_of(values) if n == name), None)
        peers = [x.shape for n, _, x in operands_of(values) if n != name]
        if rank is None or peers or rank not in ranks:
            rank = choice([usual for usual in (1, 2, 2, 3, 3, 4) if usual in ranks] or [ranks.min])
        is_first = name == next(iter(self.op.inputs))
        shape = self._uneven(_FIRST_SIZES if is_first and rank < 6 else _OTHER_SIZES, rank)
        if peers and not is_first and self.random.random() < 0.7:
            related = choice(self._related(list(choice(peers))))
            shape = related if len(related) in ranks else shape
        return Tensor(data_type or self.oracle.type_of(name, usual), tuple(shape))

    def _uneven(self, pool: Sequence[int], count: int) -> list[int]:
        return (self.random.sample(pool, min(count, len(pool))) + [1] * count)[:count]

    def _related(self, shape: list[int]) -> list[list[int]]:
        choice, cut = self.random.choice, self.random.randint(0, len(shape))
        return [
            shape,
            [choice([d for d in range(1, 8) if size % d == 0]) for size in shape],
            [choice((size, size, 1)) for size in shape],
            [choice((size, size, 1)) for size in shape[cut:]],
            [choice(_OTHER_SIZES) if size == 1 else size for size in (1, *shape)],
            [choice(_SMALL) if axis == cut else size for axis, size in enumerate(shape)],
            [*shape[:-2], *shape[-1:], choice(_OTHER_SIZES)],
        ]

    def _plain(self, name: str, kind: IdlType, values: Values) -> Any:
        choice = self.random.choice
        shape = next((list(x.shape) for _, _, x in operands_of(values)), [])
        if kind.name == "union":
            return self._plain(name, choice([part for part in kind.parts if part.name != OPERAND]), values)
        if kind.name == "boolean" or kind.name in self.oracle.enums:
            return choice(self.oracle.enums.get(kind.name, (True, False)))
        if kind.is_string:
            return name
        if kind.is_integer:
            return choice([2, 2, 3, 3, 5, *range(len(shape)), *shape[:1]])
        if kind.name != "sequence":
            return choice(_FRACTIONS)
        seen = [values[name] for values in self.written if name in values and self.oracle.allows(values)]
        lengths = [len(value) for value in seen if isinstance(value, list)]
        if len(set(lengths)) != 1 or self.random.random() < 0.35:
            lengths = [len(shape)] * 3 + [1, 2, 2, 3, 4, 2 * max(1, len(shape) - 2)]
        length = choice(lengths)
        if not kind.parts[0].is_integer:
            return [self._plain(name, kind.parts[0], values) for _ in range(length)]
        if self.random.random() < 0.5:
            return self._uneven((*_SMALL[:4], 1), length)
        return choice(self._lists(shape, length))

    def _lists(self, shape: list[int], length: int) -> list[list[int]]:
        """Return lists that might name axes, share out a size, or reshape the input."""
        size, rank = self.random.choice(shape or [1]), len(shape)
        cuts = [0, *sorted(self.random.sample(range(1, min(size, 99)), min(size - 1, 2))), size]
        return [
            self.random.sample(range(rank), min(rank, length)),
            self.random.sample(range(rank), rank),
            *[[end - start for start, end in itertools.pairwise(cuts)]] * 2,
            [*shape[2:], shape[0] * shape[1]] if rank > 1 else [1, *shape],
            [self.random.choice(_OTHER_SIZES), *shape],
        ]

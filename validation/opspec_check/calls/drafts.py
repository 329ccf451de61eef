"""Makes up valid calls of an op: it draws values, and changes those that a failed rule depends on."""

import itertools
from collections.abc import Collection, Iterator, Sequence

from opspec_check.calls.oracle import Refusal
from opspec_check.calls.palette import SMALL, Palette, choices_of
from opspec_check.calls.slots import Slot, Values, slots_of, with_number
from opspec_model.values.data_types import DATA_TYPE_ENUM

_DRAWS = 10


class Drafter:
    def __init__(self, palette: Palette) -> None:
        self.palette, self.oracle, self.op, self.random = palette, palette.oracle, palette.op, palette.random
        self.written = palette.written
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
            if guess := self.palette.mended(values, [name for name in whole if name not in pinned]):
                attempt = guess
            elif free and (not whole or self.random.random() < 0.6):
                slot = self.random.choice(free)
                a, b = (self.random.choice(list(slots.values())) for _ in range(2))
                number = self.random.choice((a, a, a * b, slots[slot] * a, self.random.choice(SMALL)))
                attempt = with_number(values, [slot], number)
            elif whole:
                name = self.random.choice(whole + whole[1:] * 2)
                attempt = values | {name: self.palette.draw(name, values)}
            else:
                break
            attempt = oracle.fit(attempt, keep)
            if not self.palette.can_afford(attempt):
                continue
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
            for name in sorted(self.oracle.required, key=lambda name: name not in self.op.inputs):
                values[name] = self.palette.draw(name, values, rank)
            if found := self.repair(values | chosen, list(chosen), 25 * (attempt + 1)):
                return found
        cases = [values for values in self.written if self.oracle.allows(values)]
        return self.repair(self.random.choice(cases) | chosen, list(chosen), 25) if cases else None

    def _with_option(self, values: Values, name: str) -> Values:
        # Of a number, the draw is kept and the rest is made to fit, or it would always end at its default.
        is_count = self.oracle.kinds[name].is_integer
        for attempt in range(_DRAWS):
            value = self.palette.draw(name, values)
            if name in self.op.options and value == self.op.options[name].default and attempt < _DRAWS // 2:
                continue
            tries = 80 if is_count and attempt in (3, 4) else 0
            if found := self.repair(values | {name: value}, [name] if is_count else [], tries):
                return found
        takes_sizes = self.oracle.kinds[name].name == "sequence"
        attempts = (values | {name: sizes} for sizes in self._parts_of_output(values) if takes_sizes)
        return next(filter(self.oracle.allows, attempts), values)

    def overrides(self, values: Values) -> list[str]:
        """Return the options of a valid call that spell out a part of its output's shape."""
        parts = [part for part in self._parts_of_output(values) if len(part) > 1 and max(part) > max(SMALL)]
        return [name for name in self.oracle.options if values.get(name) in parts]

    def _parts_of_output(self, values: Values) -> list[list[int]]:
        outputs = self.oracle.answer(values)
        shape = list(outputs[0].shape) if outputs and isinstance(outputs, list) else []
        return [shape[start:end] for start, end in itertools.combinations(range(len(shape) + 1), 2)]

"""Generates the valid and nearly valid calls of an op, from its definition alone."""

import itertools
import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from opspec_check.verify.steps.neighbours import REAL_TYPES, edits_of
from opspec_check.verify.steps.oracle import LARGEST, Oracle, Refusal
from opspec_check.verify.steps.seeds import Seeder, choices_of
from opspec_check.verify.steps.shrink import plainest
from opspec_check.verify.steps.slots import (
    LONG_LIST,
    Slot,
    Values,
    key_of,
    operands_of,
    slots_of,
    with_item,
    with_number,
)
from opspec_model.graph import Call, Tensor

MOST_TENSORS = 8192
"""WebNN's limit on a list of operands."""
_NEAR = 64
_LARGE = 40_000
# Each pair of neighbours is told apart by some data types, and cast to one number by others.
_ASCENDING = (
    -math.inf,
    -(2.0**40),
    -1e5,
    -200.0,
    -1.0,
    0.25,
    0.375,
    3.0,
    200.0,
    1e5,
    3e9,
    4e9,
    2.0**40,
    math.inf,
)


@dataclass(frozen=True)
class Effort:
    seeds: int
    """How many valid calls are drawn, at most."""
    repeats: int
    """On how many of them each edit is tried."""
    finds_limits: bool
    """Whether to seek the exact size at which a call stops being valid."""


BRIEF = Effort(4, 1, False)
USUAL = Effort(12, 2, True)
THOROUGH = Effort(60, 16, True)


def generate(oracle: Oracle, effort: Effort = USUAL, seed: int = 0) -> list[Call]:
    """The same calls for the same definition and seed. The oracle has an answer to each."""
    return [oracle.call(values) for values in _Generator(oracle, effort, seed).run()]


class _Generator:
    def __init__(self, oracle: Oracle, effort: Effort, seed: int) -> None:
        self.oracle, self.effort = oracle, effort
        self.seeder = Seeder(oracle, seed)
        self.found: dict[Hashable, Values] = {}
        self.tried = Counter[Hashable]()

    def run(self) -> list[Values]:
        oracle, effort = self.oracle, self.effort
        is_simple = len(oracle.kinds) == 1 and not oracle.validated
        count = 1 if is_simple else effort.seeds if len(oracle.kinds) > 2 else (effort.seeds + 1) // 2
        drafts = (self.seeder.draft(*plan) for plan in self.seeder.plans(count))
        seeds = [*filter(None, drafts), *filter(oracle.allows, self.seeder.written)]
        self._keep(*seeds, *self.seeder.written)
        seeds[::2] = map(self.seeder.spread, seeds[::2])
        self._keep(*seeds)
        for values in seeds:
            self._try_edits(values)
        if not seeds:
            self._keep(*self.seeder.failures)
            return list(self.found.values())
        self._try_types(seeds[0])
        self._try_ranks(seeds[0])
        for values in seeds[: effort.repeats]:
            self._try_limits(values, near_only=True)
        for values in self._small_seeds(seeds):
            self._keep(values)
            self._try_limits(values, near_only=False)
            if effort.finds_limits:
                self._try_edits(values, "small")
                self._try_counts(values)
        return list(self.found.values())

    def _keep(self, *candidates: Values) -> None:
        for values in candidates:
            answer = self.oracle.answer(values)
            if isinstance(answer, list) or (answer and answer.rule != "idl"):
                self.found.setdefault(key_of(values), values)

    def _is_new(self, tag: Hashable, values: Values, repeats: int) -> bool:
        """An edit is tried a few times, and once with each value of an enum that validation depends on."""
        oracle = self.oracle
        names = [name for name in oracle.kinds if name in oracle.validated and choices_of(oracle, name)]
        settings = [(tag, name, values[name]) for name in names if name in values] if repeats > 1 else []
        is_new = self.tried[tag] < repeats or not all(self.tried[setting] for setting in settings)
        if is_new:
            self.tried.update([tag, *settings])
        return is_new

    def _try_edits(self, values: Values, group: str = "") -> None:
        for edit in edits_of(self.oracle, values):
            is_plain = bool(edit.names) and self.oracle.is_derived(edit.names[0])
            if group and is_plain:
                continue
            if self._is_new((group, edit.tag), values, 1 if group else self.effort.repeats):
                self._keep(edit.values, self.oracle.fit(edit.values, edit.names))

    def _try_types(self, values: Values) -> None:
        """Every allowed choice of types, and every type for each operand."""
        oracle, free = self.oracle, self.oracle.free_types
        given = {name: operand.data_type for name, _, operand in operands_of(values)}
        usual = {name: given.get(name, types[0]) for name, types in free.items()}
        every = oracle.enums.get("MLOperandDataType", oracle.model.data_types)
        typings = [usual | {name: data_type} for name in free for data_type in every]
        allowed = itertools.islice(itertools.product(*free.values()), 16 * self.effort.repeats)
        typings += [dict(zip(free, types, strict=True)) for types in allowed]
        self._keep(*(oracle.retyped(values, typing) for typing in typings))
        reals = [n for n, kind in oracle.kinds.items() if kind.name in REAL_TYPES and n in oracle.validated]
        for typing in typings[: len(every) if self.effort.finds_limits else 1]:
            for pair in itertools.permutations(reals, 2):
                for numbers in (*itertools.pairwise(_ASCENDING), (3.0, 3.0)):
                    self._keep(oracle.retyped(values, typing) | dict(zip(pair, numbers, strict=True)))

    def _try_ranks(self, values: Values) -> None:
        for rank in range(9 if self.effort.finds_limits else 3):
            shape, ranked = (2, 3, 5, 7, 4, 1, 6, 1)[:rank], values
            for name, index, operand in operands_of(values):
                ranked = with_item(ranked, name, index, Tensor(operand.data_type, shape))
            self._keep(ranked)

    def _small_seeds(self, seeds: list[Values]) -> Iterator[Values]:
        """With sizes so small that any one of them can grow to its limit."""
        covered: set[tuple[str, type]] = set()
        for values in seeds:
            kinds = {(name, type(value)) for name, value in values.items()}
            if not kinds <= covered and (self.effort.finds_limits or not covered):
                covered |= kinds
                yield plainest(self.oracle, values)

    def _try_limits(self, values: Values, near_only: bool) -> None:
        """Each number, from both sides of the size at which the call stops being valid."""
        oracle = self.oracle
        for slot, number in slots_of(values, oracle.whole_numbers):
            is_checked = any(slot.name in names for names in oracle.names_of_checks)
            if oracle.is_derived(slot.name) or (near_only and slot.axis is not None and not is_checked):
                continue
            if not self._is_new((slot, near_only), values, self.effort.repeats if near_only else 1):
                continue
            rungs = [number + 1, number + 4, number + _NEAR]
            if not near_only:
                top = LARGEST if slot.axis is not None else 2**32 - 1
                rungs += [it for it in (LARGEST - _NEAR, LARGEST, LARGEST + _NEAR, top) if it <= top]
            self._climb(values, slot, number, rungs if self.effort.finds_limits else rungs[2:])
            if self.effort.finds_limits and near_only:
                self._climb(values, slot, number, [max(0, number - 1), max(0, number - 4), 0])
            elif self.effort.finds_limits:
                self._grow(values, slot)

    def _climb(self, values: Values, slot: Slot, valid: int, rungs: Sequence[int]) -> None:
        def at(number: int) -> Values:
            return self.oracle.fit(with_number(values, [slot], number), [slot.name])

        for rung in rungs:
            if not self.oracle.allows(at(rung)):
                self._keep(at(rung))
                while self.effort.finds_limits and abs(rung - valid) > 1:
                    middle = (rung + valid) // 2
                    valid, rung = (middle, rung) if self.oracle.allows(at(middle)) else (valid, middle)
                self._keep(at(rung))
                break
            valid = rung
        self._keep(at(valid))

    def _grow(self, values: Values, slot: Slot) -> None:
        """A number that is tied to others can be large only if they follow it."""
        if self.oracle.allows(self.oracle.fit(with_number(values, [slot], _LARGE), [slot.name])):
            return
        stated = [it + past for it in self.oracle.constants if it > 8 for past in (0, 1)]
        for number in (_LARGE, *stated, *([] if slot.axis is None else [LARGEST])):
            self._keep(self._followed(values, slot, number))

    def _followed(self, values: Values, slot: Slot, number: int) -> Values:
        """With `number` in the slot, and then in each other slot where it gets validation further."""
        oracle = self.oracle
        path = [oracle.fit(with_number(values, [slot], number), [slot.name])]
        while isinstance(answer := oracle.answer(path[-1]), Refusal) and len(path) < 5:
            names = [name for name in oracle.whole_numbers if name in oracle.suspects(answer)]
            others = (other for other, _ in slots_of(path[-1], names) if other != slot)
            attempts = (oracle.fit(with_number(path[-1], [it], number), [slot.name]) for it in others)
            further = next((it for it in attempts if oracle.progress(it) > oracle.progress(path[-1])), None)
            if further is None:
                break
            path.append(further)
        return path[-1]

    def _try_counts(self, values: Values) -> None:
        """Lists of operands and of results, as long as they may be and one longer."""
        oracle = self.oracle
        limits = {MOST_TENSORS, *(it for it in oracle.constants if LONG_LIST < it < MOST_TENSORS)}
        dimensions = [slot for slot, _ in slots_of(values, oracle.op.inputs)]
        for name, count in itertools.product(
            sorted(oracle.validated), sorted({*limits, *(n + 1 for n in limits)})
        ):
            value, kind = values.get(name), oracle.kinds[name]
            if isinstance(value, list) and value and kind.holds_operands:
                self._keep(values | {name: value[:1] * count})
            elif oracle.op.returns_sequence and name in values and name not in oracle.op.inputs:
                counted = values | {name: [1] * count if isinstance(value, list) else count}
                if kind.name in ("sequence", "union"):
                    attempts = [with_number(counted, [slot], count) for slot in dimensions]
                    self._keep(*sorted(attempts, key=oracle.progress)[-1:])

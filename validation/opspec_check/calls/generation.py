"""Generates the valid and nearly valid calls of an op, from its definition alone."""

import itertools
import math
import random
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from opspec_check.calls.drafts import Drafter
from opspec_check.calls.neighbours import edits_of
from opspec_check.calls.oracle import LARGEST, Oracle, Refusal
from opspec_check.calls.palette import Palette, choices_of
from opspec_check.calls.shrink import plainest
from opspec_check.calls.slots import (
    LONG_LIST,
    Slot,
    Values,
    key_of,
    operands_of,
    slots_of,
    with_item,
    with_number,
    without,
)
from opspec_model.values.data_types import TYPES
from opspec_model.values.graph import Call, Tensor

MOST_TENSORS = 8192
"""WebNN's limit on a list of operands."""
_SAMPLE = 4
_USUAL_SIZE = 8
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
    """Each edit is tried on this many seeds."""
    is_exhaustive: bool
    """Whether to try every edit and seek every limit, or only a sample of the edits."""
    is_proving: bool = False
    """Whether an audit also gives the steps to the solver."""


BRIEF = Effort(2, 1, False)
USUAL = Effort(12, 2, True)
THOROUGH = Effort(60, 16, True, is_proving=True)


def generate(oracle: Oracle, effort: Effort = USUAL, seed: int = 0) -> list[Call]:
    """Return the same calls for the same definition and seed. The oracle has an answer to each."""
    return [oracle.call(values) for values in _Generator(oracle, effort, seed).run()]


def _ends_of(typing: dict[str, str]) -> list[tuple[float, float]]:
    """Return neighbours at each end of an integer type's range, inside it and across it."""
    kind = TYPES[next(iter(typing.values()))]
    ends = () if kind.is_float else (kind.lowest, kind.largest)
    return [(float(end + step), float(end + step + 1)) for end in ends for step in (-1, 0)]


class _Generator:
    def __init__(self, oracle: Oracle, effort: Effort, seed: int) -> None:
        self.oracle, self.effort = oracle, effort
        self.drafter = Drafter(Palette(oracle, random.Random(seed)))
        self.found: dict[Hashable, Values] = {}
        self.tried = Counter[Hashable]()
        self.overrides: set[str] = set()
        """Options that dictate sizes of the output. They hide limits, which are sought without them."""

    def run(self) -> list[Values]:
        oracle, effort = self.oracle, self.effort
        is_simple = len(oracle.kinds) == 1 and not oracle.validated
        count = 1 if is_simple else effort.seeds if len(oracle.kinds) > 2 else (effort.seeds + 1) // 2
        drafts = (self.drafter.draft(*plan) for plan in self.drafter.plans(count))
        seeds = [*filter(None, drafts), *filter(oracle.allows, self.drafter.written)]
        self._keep(*seeds, *self.drafter.written)
        seeds[::2] = map(self.drafter.spread, seeds[::2])
        self._keep(*seeds)
        if not seeds:
            self._keep(*self.drafter.failures)
        elif effort.is_exhaustive:
            self._explore(seeds)
        else:
            self._sample(seeds[0])
        return list(self.found.values())

    def _explore(self, seeds: list[Values]) -> None:
        self.overrides = {name for values in seeds for name in self.drafter.overrides(values)}
        seeds[1:1] = filter(
            self.oracle.allows, [without(seeds[0], name) for name in seeds[0] if name in self.overrides]
        )
        for values in seeds:
            self._try_edits(values)
        for values in seeds[: 2 + len(self.overrides) if self.oracle.options else 1]:
            self._try_types(values)
        self._try_reals(seeds[0])
        self._try_ranks(seeds[0])
        for values in seeds[: self.effort.repeats + len(self.overrides)]:
            self._try_limits(values, near_only=True)
        for values in self._small_seeds(seeds):
            self._keep(values)
            self._try_limits(values, near_only=False)
            self._try_edits(values, "small")
            self._try_counts(values)

    def _sample(self, values: Values) -> None:
        """Try a few edits for each parameter, each type, and each choice that validation depends on."""
        oracle = self.oracle
        edits = list(edits_of(oracle, values))
        for edit in self.drafter.random.sample(edits, min(len(edits), _SAMPLE * len(oracle.kinds))):
            self._keep(oracle.fit(edit.values, edit.names))
        self._keep(*(oracle.retyped(values, typing) for typing in self._typings(values)))
        for name in sorted(oracle.validated & oracle.kinds.keys()):
            self._keep(*(values | {name: choice} for choice in choices_of(oracle, name)))
        for name in oracle.validated & oracle.op.inputs.keys():
            if isinstance(values.get(name), list):
                self._keep(values | {name: values[name][:1] * (MOST_TENSORS + 1)})

    def _keep(self, *candidates: Values) -> None:
        for values in candidates:
            answer = self.oracle.answer(values, key := key_of(values))
            if isinstance(answer, list) or (answer and answer.rule != "idl"):
                self.found.setdefault(key, values)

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

    def _typings(self, values: Values) -> list[dict[str, str]]:
        """Return every type, allowed or not, for each operand that follows no other."""
        oracle, free = self.oracle, self.oracle.free_types
        given = {name: operand.data_type for name, _, operand in operands_of(values)}
        usual = {name: given.get(name, types[0]) for name, types in free.items()}
        return [usual | {name: data_type} for name in free for data_type in oracle.data_types]

    def _try_types(self, values: Values) -> None:
        free = self.oracle.free_types
        allowed = itertools.islice(itertools.product(*free.values()), 16 * self.effort.repeats)
        typings = [*self._typings(values), *(dict(zip(free, types, strict=True)) for types in allowed)]
        self._keep(*(self.oracle.retyped(values, typing) for typing in typings))

    def _try_reals(self, values: Values) -> None:
        """Try each two numbers that a check may compare, in both orders and in every type."""
        oracle = self.oracle
        reals = [n for n, kind in oracle.kinds.items() if kind.is_real and n in oracle.validated]
        for typing, pair in itertools.product(self._typings(values), itertools.permutations(reals, 2)):
            for numbers in (*itertools.pairwise(_ASCENDING), *_ends_of(typing), (3.0, 3.0)):
                self._keep(oracle.retyped(values, typing) | dict(zip(pair, numbers, strict=True)))

    def _try_ranks(self, values: Values) -> None:
        for rank in range(9):
            shape, ranked = (2, 3, 5, 7, 4, 1, 6, 1)[:rank], values
            for name, index, operand in operands_of(values):
                ranked = with_item(ranked, name, index, Tensor(operand.data_type, shape))
            self._keep(ranked)

    def _small_seeds(self, seeds: list[Values]) -> Iterator[Values]:
        """Yield seeds with sizes so small that any one of them can grow to its limit."""
        covered: set[tuple[str, type]] = set()
        for values in seeds:
            kinds = {(name, type(values.get(name))) for name in (*values, *self.overrides)}
            if not kinds <= covered:
                covered |= kinds
                yield plainest(self.oracle, values)

    def _try_limits(self, values: Values, near_only: bool) -> None:
        """Try each number from both sides of the size at which the call stops being valid."""
        oracle = self.oracle
        for slot, number in slots_of(values, oracle.whole_numbers):
            is_checked = any(slot.name in names for names in oracle.names_of_checks)
            if oracle.is_derived(slot.name) or (near_only and slot.axis is not None and not is_checked):
                continue
            tag = (slot, near_only, frozenset(self.overrides.intersection(values)))
            if not self._is_new(tag, values, self.effort.repeats if near_only else 1):
                continue
            rungs = [number + 1, number + 4, number + _NEAR]
            if not near_only:
                top = LARGEST if slot.axis is not None else 2**32 - 1
                rungs += [size for size in (LARGEST - _NEAR, LARGEST, LARGEST + _NEAR, top) if size <= top]
            self._climb(values, slot, number, rungs)
            if near_only:
                self._climb(values, slot, number, [max(0, number - 1), max(0, number - 4), 0])
            else:
                self._grow(values, slot)

    def _climb(self, values: Values, slot: Slot, valid: int, rungs: Sequence[int]) -> None:
        def at(number: int) -> Values:
            return self.oracle.fit(with_number(values, [slot], number), [slot.name])

        for rung in rungs:
            if not self.oracle.allows(at(rung)):
                self._keep(at(rung))
                while abs(rung - valid) > 1:
                    middle = (rung + valid) // 2
                    valid, rung = (middle, rung) if self.oracle.allows(at(middle)) else (valid, middle)
                self._keep(at(rung), at(max(0, 2 * rung - valid)), at(rungs[-1]))
                break
            valid = rung
        self._keep(at(valid))

    def _grow(self, values: Values, slot: Slot) -> None:
        """A number that is tied to others can be large only if they follow it."""
        oracle = self.oracle
        if oracle.allows(oracle.fit(with_number(values, [slot], _LARGE), [slot.name])):
            # A rule may refuse one size alone, which no climb would meet.
            lone = (constant for constant in oracle.constants if _USUAL_SIZE < constant <= LARGEST)
            self._keep(*(oracle.fit(with_number(values, [slot], size), [slot.name]) for size in lone))
            return
        stated = [
            constant for constant in oracle.constants if constant > (1 if slot.axis is None else _USUAL_SIZE)
        ]
        for number in (_LARGE, *stated, *([] if slot.axis is None else [LARGEST])):
            tied = self._followers(values, slot, number)
            for near in (number, number + 1, number - 1) if number in stated else (number,):
                self._keep(oracle.fit(with_number(values, tied, near), [slot.name]))

    def _followers(self, values: Values, slot: Slot, number: int) -> list[Slot]:
        """Return the slot, and each other one that gets validation further by holding the same number."""
        oracle, tied = self.oracle, [slot]

        def with_slots(*more: Slot) -> Values:
            return oracle.fit(with_number(values, [*tied, *more], number), [slot.name])

        while isinstance(answer := oracle.answer(with_slots()), Refusal) and len(tied) < 5:
            names = [name for name in oracle.whole_numbers if name in oracle.suspects(answer)]
            reached = oracle.progress(with_slots())
            others = (slot for slot, _ in slots_of(values, names) if slot not in tied)
            if not (
                further := next(
                    (other for other in others if oracle.progress(with_slots(other)) > reached), None
                )
            ):
                break
            tied.append(further)
        return tied

    def _try_counts(self, values: Values) -> None:
        """Try lists of operands and of results, as long as they may be and one longer."""
        oracle = self.oracle
        limits = {
            MOST_TENSORS,
            *(constant for constant in oracle.constants if LONG_LIST < constant < MOST_TENSORS),
        }
        dimensions = [slot for slot, _ in slots_of(values, oracle.op.inputs)]

        def counted(name: str, count: int, dimension: Slot | None = None) -> Values:
            value = values[name]
            longer = values | {name: value[:1] * count if isinstance(value, list) else count}
            return with_number(longer, [dimension] if dimension else [], count)

        for name, limit in itertools.product(sorted(oracle.validated), sorted(limits)):
            kind = oracle.kinds[name]
            if not values.get(name) or kind.name not in ("sequence", "union"):
                continue
            if kind.holds_operands:
                self._keep(counted(name, limit), counted(name, limit + 1))
            elif oracle.op.returns_sequence and not kind.leaves() & oracle.enums.keys():
                # The parts share out one dimension, which a few of them are enough to find.
                for dimension in (
                    dimension for dimension in dimensions if oracle.allows(counted(name, 3, dimension))
                ):
                    self._keep(counted(name, limit, dimension), counted(name, limit + 1, dimension))

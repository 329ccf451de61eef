"""Trials that vary what a snippet's JavaScript can see: options, present operands, types and shapes."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from typing import Any

import numpy as np

from opspec_check.runtime.errors import SnippetError, TooLarge
from opspec_check.search.filler import Filler
from opspec_check.search.pairs import Pairs
from opspec_check.search.palette import MAX_DRAFT_ELEMENTS, Typing, hollow
from opspec_check.search.scope import SearchScope
from opspec_check.search.subject import is_unary
from opspec_model.values.data_types import is_float
from opspec_model.values.graph import Call
from opspec_model.values.invalid_call import InvalidCall

_MOST_ROWS = 150
_HIGH_RANK = 12
_HIGH_SIZES = {1: 2, 2: 3, 9: 2, 10: 4, 11: 2}
_TELLING_DRAFTS = 200
_PAIRED_NUMBERS = (0, -2.5, 3)
_SAMPLE = 200
_THIN = (1, 1, 1, 2)


class _Level(Enum):
    ABSENT = "absent"
    DRAWN = "drawn"


class Layouts:
    def __init__(self, scope: SearchScope, filler: Filler) -> None:
        self.scope, self.filler, self.op, self.random = scope, filler, scope.op, scope.random
        self.is_unary = is_unary(self.op)
        self.options = [name for name in scope.parameters if name not in self.op.definition.arguments]
        self.optional_operands = [name for name in self.options if name in self.op.inputs]
        floats = [typing for typing in scope.typings if any(map(is_float, typing.values()))]
        # float16 first: it breaks sooner.
        self.float_typings = sorted(floats or scope.typings, key=lambda t: "float16" not in t.values())
        self.size_lists = scope.palette.size_lists
        self.ranks = next(iter(self.op.inputs.values())).ranks

    def pairs(self) -> Iterator[Call]:
        """Yield each level of each option, type and rank, beside each level of each other."""
        levels = {name: self._levels(name) for name in self.scope.parameters}
        levels = {name: listed for name, listed in levels.items() if len(listed) > 1}
        ranks = [rank for rank in range(6) if rank in self.ranks] or [self.ranks.min]
        roots = {name: self.op.inputs[name].types for name in self.scope.typings[0]}
        factors: list[Sequence[Any]] = [ranks, *roots.values(), *levels.values()]
        pairs = Pairs([len(factor) for factor in factors], self.random)
        for row in itertools.islice(iter(pairs.next_row, None), _MOST_ROWS):
            assert row
            rank, *chosen = (factor[index] for factor, index in zip(factors, row, strict=True))
            typing, chosen = dict(zip(roots, chosen, strict=False)), chosen[len(roots) :]
            given = {n: level for n, level in zip(levels, chosen, strict=True) if level is not _Level.ABSENT}
            pinned = {name: level for name, level in given.items() if level is not _Level.DRAWN}
            draft = self.scope.draft(typing, given, pinned, rank, self._sizes(rank))
            pairs.note(row, draft is not None)
            if draft and self.scope.is_fair(trial := self.filler.filled(draft)):
                yield trial

    def _levels(self, name: str) -> list[Any]:
        parameter, palette = self.scope.parameters[name], self.scope.palette
        kind, levels = parameter.idl_type, palette.choices(name, "float32")
        if kind.is_real:
            levels = [number for number in levels if number in _PAIRED_NUMBERS]
        elif kind.is_integer and name not in palette.axes:
            levels = [_Level.DRAWN, 2]
        elif kind.name == "sequence" and (items := self.scope.lab.model.enums.get(kind.parts[0].name)):
            # Each value comes at each place.
            lengths = sorted({len(value) for value in palette.seen.get(name, ())})
            turns = itertools.product(lengths, range(len(items)))
            levels = [[items[(turn + i) % len(items)] for i in range(length)] for length, turn in turns]
        return ([_Level.ABSENT] if name in self.options else []) + (levels or [_Level.DRAWN])

    def _sizes(self, rank: int | None) -> Sequence[int]:
        if self.size_lists:
            return (2, 3, 4, 5, 6, 7)
        return (2, 3, 4, 6, 9) if rank is not None and rank <= 3 else (1, 2, 3, 4, 5)

    def axes(self) -> Iterator[Call | None]:
        typings = itertools.cycle(self.float_typings)
        for name in (name for name in self.scope.parameters if name in self.scope.palette.axes):
            is_list = self.scope.parameters[name].idl_type.name == "sequence"
            # A cycle of three is the shortest order that is not its own inverse.
            for axes in [*([axis] for axis in range(5)), *([[], [2, 0], [3, 0, 2]] if is_list else [])]:
                # Rank 4 where it will do, since another spec's function may take no other.
                pinned, rank = {name: axes if is_list else axes[0]}, 5 if 4 in axes else 4
                for _ in range(2):
                    yield self._trial(next(typings), self.optional_operands, pinned, rank)
            # One axis too far, which makes a call only if the op's checks let it through.
            yield self._trial(next(typings), [], {name: [2] if is_list else 2}, rank=2)

    def shapes(self) -> Iterator[Call | None]:
        """Sizes of 1, which broadcast and hide axes, and a rank above those that backends must support."""
        typings, operands = itertools.cycle(self.scope.typings), self.optional_operands
        for rank, sizes in ((None, (1,)), (None, (1, 2, 3)), (2, (1, 3)), (6, (1, 2))):
            if rank is None or rank in self.ranks:
                yield self._trial(next(typings), operands, rank=rank, sizes=sizes)
        if operands:
            yield self._trial(next(typings), [], sizes=(1,))

    def high_ranks(self) -> Iterator[Call | None]:
        """Go past rank 10, where axes that are sorted as text fall out of order."""
        names = [name for name in self.scope.parameters if name in self.scope.palette.axes]
        shape = [_HIGH_SIZES.get(axis, 1) for axis in range(_HIGH_RANK)]
        for axes in ([2, 10], [11, 9, 2], [10, 1], None) if _HIGH_RANK in self.ranks else ():
            is_list = {name: self.scope.parameters[name].idl_type.is_sequence for name in names}
            pinned = {name: axes if is_list[name] else max(axes) for name in names if axes}
            typing = self.float_typings[-1]
            draft = self.scope.draft(typing, self.optional_operands, pinned, _HIGH_RANK, _THIN)
            uneven = draft and self.scope.fit(
                draft.with_array(0, hollow(shape, draft.tensors[0][1].data_type))
            )
            yield (chosen := uneven or draft) and self.filler.filled(chosen)

    def all_at_once(self) -> Iterator[Call | None]:
        """Put no option at its default. Equal sizes let a mix-up of axes through to the values."""
        for turn, sizes in enumerate(((3,), (2,), (2, 3, 4)) if len(self.options) > 1 else ()):
            pinned = {}
            for name in self.options:
                member = self.op.options[name]
                # A factor of 0 would hide the other options.
                usual = [*_Level, member.default, *([0] if member.idl_type.is_real else [])]
                if others := [level for level in self._levels(name) if level not in usual]:
                    pinned[name] = others[turn % len(others)]
            yield self._trial(self.float_typings[-1], self.options, pinned, sizes=sizes)

    def windows(self) -> Iterator[Call | None]:
        """Yield, along each axis in turn, a window of 3 with a stride and a dilation above 1.

        With a window of 2, a wrong spacing of its elements can still come out right.
        """
        seen, implied = self.scope.palette.seen, self.scope.palette.implied_lists
        lengths = {
            name: len(seen[name][0]) for name in self.size_lists if name in seen and name not in implied
        }
        count, choice = min(lengths.values(), default=0), self.random.choice
        for axis, sizes in itertools.product(range(count), ((3,), (2, 3))):
            pinned = {
                name: [choice(sizes) if other == axis else 1 for other in range(count)]
                for name, length in lengths.items()
                if length == count
            }
            # Counts such as groups would need other sizes, and padding would hide a part of the window.
            words = [name for name in self.options if not self.op.options[name].idl_type.holds_integers]
            given = [name for name in words if self.random.random() < 0.5]
            yield self._trial(self.float_typings[-1], given, pinned, sizes=(3,))

    def one_at_a_time(self) -> Iterator[Call | None]:
        """Each option beside all optional operands, and no other: a faulty function may get only that far."""
        operands, typings = self.optional_operands, itertools.cycle(self.float_typings)
        for name in self.options:
            for level in self._levels(name)[1:] * 2:
                pinned = {} if level is _Level.DRAWN else {name: level}
                given = (
                    [other for other in operands if other != name] if name in operands else [*operands, name]
                )
                yield self._trial(next(typings), given, pinned, rank=4 if operands else 3)

    def telling(self) -> Iterator[Call]:
        """Yield, for each option of an op with lists of sizes, a call whose result it changes."""
        accumulation = self.scope.lab.model.accumulation
        for name in self.options if self.size_lists else ():
            for _ in range(0 if accumulation and name == accumulation.option else _TELLING_DRAFTS):
                given = [name, *(other for other in self.size_lists if self.random.random() < 0.6)]
                trial = self._trial(self.float_typings[-1], given, sizes=(2, 3, 5))
                if trial and self._depends_on(trial, name):
                    yield trial
                    yield from self._beside_others(trial, name)
                    break

    def _beside_others(self, trial: Call, option: str) -> Iterator[Call]:
        """Yield a call in which one option matters, with each value of each other, since that may undo it."""
        palette = self.scope.palette
        for name in (name for name in self.options if name != option):
            choices = (
                palette.choices(name, trial.data_type) if not self.op.options[name].idl_type.is_real else []
            )
            if name in palette.implied_lists:
                sizes = palette.implied(trial.values, name)
                steps = itertools.product((-1, 0, 1), repeat=len(sizes))
                choices = [[size + step for size, step in zip(sizes, row, strict=True)] for row in steps]
            drafts = (self.scope.fit(trial.with_values({name: value})) for value in choices)
            yield from map(self.filler.filled, filter(None, drafts))

    def _depends_on(self, trial: Call, option: str) -> bool:
        lab, without = self.scope.lab, trial.without(option)
        try:
            return not all(map(np.array_equal, lab.reference(trial), lab.reference(without)))
        except (InvalidCall, SnippetError, TooLarge):
            return False

    def mixed(self) -> Call | None:
        """Return ordinary numbers in a call that is drawn at random."""
        draft = self.random_draft()
        return draft and (self.filler.swept(draft, _SAMPLE) if self.is_unary else self.filler.filled(draft))

    def random_draft(self, reaches_far: bool = False) -> Call | None:
        choice, chance = self.random.choice, self.random.random
        typing = choice(choice([self.scope.typings, self.float_typings]))
        plain, operands = choice((0.3, 0.6, 0.9)), choice((0.5, 0.9, 1))
        options = [
            name for name in self.options if chance() < (operands if name in self.op.inputs else plain)
        ]
        if self.size_lists and chance() < 0.8:
            # A window's mistakes show in few of its many settings, and in any type.
            options += [name for name in self.size_lists if chance() < 0.6]
            return self.scope.draft(self.float_typings[-1], options, sizes=self._sizes(None))
        rank, sizes = choice([(None, (2, 3, 4)), (None, (1, 2, 3)), (None, (1, 2, 6)), (2, (4, 6, 9))])
        if reaches_far and chance() < 0.12:
            return self.scope.draft(typing, options, rank=choice((0, _HIGH_RANK, _HIGH_RANK)), sizes=_THIN)
        return self.scope.draft(typing, options, rank=rank, sizes=sizes)

    def hinted(self, hint: float | None) -> Call | None:
        """Return a random call that is likely to have this number as a size, as its rank, or in an option."""
        self.scope.palette.hint = hint
        try:
            rank = int(hint or 0)
            if 5 < rank < 2 * _HIGH_RANK and rank in self.ranks and self.random.random() < 0.3:
                self.scope.palette.hint, typing = None, self.random.choice(self.scope.typings)
                return self._trial(typing, self.optional_operands, rank=rank, sizes=_THIN)
            draft = self.random_draft(reaches_far=True)
            return draft and self.filler.filled(draft)
        finally:
            self.scope.palette.hint = None

    def reshaped(self, trial: Call, change: Callable[[int], int]) -> Call | None:
        """Change every size of a call alike, so that sizes which are equal stay so."""
        arrays = (hollow([*map(change, x.shape)], x.data_type) for _, x in trial.tensors)
        draft = self.scope.fit(trial.with_arrays(arrays))
        return draft and self.filler.filled(draft)

    def resized(self, trial: Call, hint: float | None) -> Call | None:
        """Change one operand: to have the hint as a size or as its rank, or else a size of another axis."""
        places = [(at, axis) for at, array in enumerate(trial.arrays) for axis in range(array.ndim)]
        if not places:
            return None
        if hint is None and self.random.random() < 0.2:
            return self.reshaped(trial, lambda _: 2)
        (at, axis), (other, its_axis) = self.random.choices(places, k=2)
        tensor = trial.tensors[at][1]
        size = int(hint) if hint and 1 <= hint <= MAX_DRAFT_ELEMENTS else trial.arrays[other].shape[its_axis]
        sizes = self.random.choice(((size,), (size,), (size,), (), (size, tensor.shape[axis])))
        shape = (*tensor.shape[:axis], *sizes, *tensor.shape[axis + 1 :])
        if hint is not None and 0 <= hint <= _HIGH_RANK and self.random.random() < 0.5:
            shape = ((1,) * _HIGH_RANK + tensor.shape)[_HIGH_RANK + len(tensor.shape) - int(hint) :]
        draft = self.scope.fit(trial.with_array(at, hollow(shape, tensor.data_type)))
        return draft and self.filler.filled(draft)

    def _trial(
        self,
        typing: Typing,
        options: list[str],
        pinned: dict[str, Any] | None = None,
        rank: int | None = None,
        sizes: Sequence[int] = (2, 3, 4),
    ) -> Call | None:
        draft = self.scope.draft(typing, options, pinned, rank, sizes)
        return draft and self.filler.filled(draft)

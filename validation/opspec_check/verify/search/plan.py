"""Which trials to make, in which order: first those that cover the definition, then random ones."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from opspec_check.runtime.errors import InvalidCall, SnippetError, TooLarge
from opspec_check.verify.search import values
from opspec_check.verify.search.drafts import Drafter, Typing, hollow
from opspec_check.verify.search.subject import is_unary, names_axes
from opspec_check.verify.search.values import REGIMES, Regime, constant, ordinary
from opspec_model.data_types import Array, is_float
from opspec_model.graph import Call, Tensor


@dataclass(frozen=True)
class Depth:
    work: int
    """The budget for one op, in builder calls, beyond the trials that are always made."""
    shrinking: int
    """Likewise, for shrinking one finding."""
    float32_sample: int
    lengths: tuple[int, ...]
    is_thorough: bool


_LENGTHS = (2**16 + 1, 2**11 + 1, 2**16, 2**11, 2**16 - 1, 2**11 - 1)
QUICK = Depth(750, 1_500, 2**12, _LENGTHS[:2], is_thorough=False)
AUDIT = Depth(2_500, 1_200, 2**16, _LENGTHS[:2], is_thorough=True)
DEEP = Depth(8_000, 3_000, 2**18, _LENGTHS, is_thorough=True)

_SMALL_SAMPLE = 400
_STAGE_SIZE = 12
_HIGH_RANK = 12
_TELLING_DRAFTS = 200


class Plan:
    def __init__(self, drafter: Drafter, depth: Depth) -> None:
        self.drafter, self.depth, self.op = drafter, depth, drafter.op
        self.random = drafter.random
        self.numbers = np.random.default_rng(self.random.getrandbits(64))
        self.is_unary = is_unary(self.op)
        self.sound: list[Call] = []
        """Small trials that showed no fault of logic."""
        self.options = [name for name in drafter.parameters if name not in self.op.definition.arguments]
        self.optional_operands = [name for name in self.options if name in self.op.inputs]
        floats = [typing for typing in drafter.typings if any(map(is_float, typing.values()))]
        # float16 first: it breaks sooner.
        self.float_typings = sorted(floats or drafter.typings, key=lambda t: "float16" not in t.values())

    @property
    def work(self) -> float:
        """In a thorough search, an op with many operands has more to try."""
        return self.depth.work * (max(1, len(self.op.inputs) / 3) if self.depth.is_thorough else 1)

    def note_sound(self, trial: Call) -> None:
        if trial.size <= _SMALL_SAMPLE and trial not in self.drafter.titles:
            self.sound.append(trial)

    def always(self) -> Iterator[Call]:
        """The op's cases, each type and axis, each float16 of a unary op and, if thorough, each option."""
        yield from self.drafter.cases
        yield from self.drafter.caveat_examples()
        for typing in self.drafter.typings:
            draft = self.drafter.draft(typing, sizes=(2, 3))
            if draft and self.is_unary:
                yield self._swept(draft, self.depth.float32_sample, is_whole=True)
            elif draft:
                yield self._filled(draft)
        yield from filter(None, self._axes())
        if self.depth.is_thorough:
            yield from filter(None, itertools.chain(self._options(), self._shapes(), self._telling()))

    def while_there_is_time(self) -> Iterator[Call]:
        streams = [] if self.depth.is_thorough else [self._options(), self._shapes()]
        if not self.is_unary:
            regimes = self._regimes()
            streams += [regimes, regimes, self._long_axes()]
            streams += [self._uneven()] if len(self.op.inputs) > 1 else []
        if self.depth.is_thorough:
            # A quick search ends with its plan.
            streams += [self._refilled(), *[(self._random() for _ in range(self.depth.work))] * 2]
        yield from (trial for turn in itertools.zip_longest(*streams) for trial in turn if trial)

    def _axes(self) -> Iterator[Call | None]:
        typings = itertools.cycle(self.float_typings)
        for name in filter(names_axes, self.drafter.parameters):
            is_list = self.drafter.parameters[name].idl_type.name == "sequence"
            for axes in [*([axis] for axis in range(5)), *[[], [2, 0]] * is_list]:
                # Rank 4 where it will do, since another spec's function may take no other.
                pinned, rank = {name: axes if is_list else axes[0]}, 5 if 4 in axes else 4
                for _ in range(1 + self.depth.is_thorough):
                    yield self._trial(next(typings), self.optional_operands, pinned, rank)
            # One axis too far, which makes a call only if the op's checks let it through.
            yield self._trial(next(typings), [], {name: [2] if is_list else 2}, rank=2)

    def _all_options(self, typing: Typing, turn: int) -> Call | None:
        """Every option at once, none at its default: one trial shows if any is ignored."""
        pinned = {}
        for name in self.options:
            others = [
                value
                for value in self.drafter.choices(name, "float32")
                if value != self.op.options[name].default
            ]
            if others and self.op.options[name].idl_type.name != "MLNumber":
                pinned[name] = others[turn % len(others)]
        return self._trial(typing, self.options, pinned)

    def _options(self) -> Iterator[Call | None]:
        """One option at a time, beside all optional operands: a function may fail without those."""
        drafter, operands = self.drafter, self.optional_operands
        defaults = {name: self.op.options[name].default for name in self.options}
        defaults = {name: value for name, value in defaults.items() if value is not None}
        for turn, typing in enumerate(self.float_typings[:2] if len(self.options) > 1 else ()):
            yield self._all_options(typing, turn)
        for typing in self.float_typings[:2] if self.options else ():
            yield self._trial(typing, operands, defaults)
        typings, turns = itertools.cycle(self.float_typings), 1 + self.depth.is_thorough
        plain = [name for name in drafter.parameters if name not in self.op.inputs and not names_axes(name)]
        streams = list(map(self._settings, plain))
        for pinned, given in filter(None, itertools.chain(*itertools.zip_longest(*streams))):
            for _ in range(turns):
                yield self._trial(next(typings), [*operands, *given], pinned, rank=4 if operands else 3)
        for name in operands:
            for given in ([name], [other for other in operands if other != name]):
                yield from (self._trial(next(typings), given) for _ in range(turns))

    def _settings(self, name: str) -> list[tuple[dict[str, Any], list[str]]]:
        """Values to pin a parameter to or, if it has no list of them, a few draws of it."""
        parameter = self.drafter.parameters[name]
        choices = self.drafter.choices(name, "float32")
        default = getattr(parameter, "default", None)
        draws = 3 if name in self.options or parameter.idl_type.parts else 0
        return [({name: value}, []) for value in choices if value != default] or [({}, [name])] * draws

    def _telling(self) -> Iterator[Call]:
        """For each option of an op with lists of sizes, a call whose result it changes.

        Such options act only together: a dilation needs a window, and room for it.
        """
        kinds = {name: self.op.options[name].idl_type for name in self.options if not names_axes(name)}
        lists = [name for name, kind in kinds.items() if kind.parts and kind.parts[0].name.endswith("long")]
        accumulation = self.drafter.lab.model.accumulation
        for name in kinds if lists else ():
            for _ in range(0 if accumulation and name == accumulation.option else _TELLING_DRAFTS):
                given = [name, *(other for other in lists if self.random.random() < 0.6)]
                draft = self.drafter.draft(self.float_typings[-1], given, sizes=(2, 3, 5))
                if draft and self._depends_on(trial := self._filled(draft), name):
                    yield trial
                    break

    def _depends_on(self, trial: Call, option: str) -> bool:
        lab, without = self.drafter.lab, trial.without(option)
        try:
            return not all(map(np.array_equal, lab.reference(trial), lab.reference(without)))
        except (InvalidCall, SnippetError, TooLarge):
            return False

    def _shapes(self) -> Iterator[Call | None]:
        ranks = next(iter(self.op.inputs.values())).ranks
        typings = itertools.cycle(self.drafter.typings)
        for rank, sizes in ((0, (1,)), (None, (1,)), (1, (3,)), (None, (1, 2, 3)), (5, (1, 2)), (2, (1, 3))):
            if rank is None or rank in ranks:
                for options in ([], self.optional_operands)[: 1 + bool(self.optional_operands)]:
                    draft = self.drafter.draft(next(typings), options, rank=rank, sizes=sizes)
                    yield draft and self._filled(draft)

    def _stage(self, typing: Typing) -> Call | None:
        """A call to try numbers on. A function may work for few shapes, so take one that it has got right."""
        types = {name: self.drafter.type_of(name, typing) for name in self.op.inputs}
        fitting = [t for t in self.sound if all(types[name] == x.data_type for name, x in t.tensors)]
        if fitting and self.depth.is_thorough:
            return max(
                fitting, key=lambda t: (len(t.arrays), -len(t.values), -abs(t.arrays[0].size - _STAGE_SIZE))
            )
        return self.drafter.draft(typing, self.optional_operands, sizes=(2, 3))

    def _regimes(self) -> Iterator[Call]:
        stages = list(filter(None, map(self._stage, self.float_typings)))
        for regime, stage in itertools.product(REGIMES, stages):
            first = next((i for i, array in enumerate(stage.arrays) if is_float(array)), 0)
            yield self._filled(stage, {first: regime})
            if self.depth.is_thorough and len(stage.arrays) > 1:
                yield self._filled(stage, dict.fromkeys(range(2), regime))
                yield self._filled(stage, {self.random.randrange(1, len(stage.arrays)): regime})

    def _uneven(self) -> Iterator[Call]:
        """Operands of very different sizes, with each factor large and small."""
        factors = [
            name for name in self.options if self.op.options[name].idl_type.name in ("double", "float")
        ]
        settings = [{}, *({name: size} for name in factors for size in (100, 0.001))]
        stages = list(filter(None, map(self._stage, self.float_typings)))
        for setting, regimes, stage in itertools.product(settings, values.UNEVEN_REGIMES, stages):
            chosen = {i: regimes[min(i, 2)] for i in range(len(stage.arrays))}
            yield self._filled(stage.with_values(setting), chosen)

    def _refilled(self) -> Iterator[Call]:
        """The op's own cases with other numbers: their options are often chosen with a weakness in mind."""
        for case in self.drafter.cases:
            if self.is_unary:
                yield self._swept(case, _SMALL_SAMPLE)
            elif case.size <= _SMALL_SAMPLE:
                regime = self.random.choice(values.WIDE_REGIMES)
                yield self._filled(case, dict.fromkeys(range(len(case.arrays)), regime))

    def _long_axes(self) -> Iterator[Call]:
        """The longest sum at every length. Other axes are only stretched to the shorter ones."""
        is_thorough = self.depth.is_thorough
        if not (self.op.definition.accumulates or is_thorough):
            return
        for turn, length in enumerate(self.depth.lengths):
            for typing in self.float_typings[:1] + self.float_typings[-1:] * (turn == 1):
                draft = self.drafter.draft(typing, self.optional_operands, rank=2, sizes=(2,))
                stretched = self._stretched(draft, length) if draft else []
                for trial in stretched if turn == 1 and is_thorough else stretched[:1]:
                    if is_thorough or trial.size < 2 * length:
                        yield self._filled(trial, dict.fromkeys(range(len(trial.arrays)), constant))
                    if is_thorough and (turn == 1 or trial.size < 2 * length):
                        yield self._filled(trial)

    def _stretched(self, draft: Call, length: int) -> list[Call]:
        """For each axis of the first operand, a small valid call where it is long. Long sums first."""
        found = []
        first = draft.arrays[0]
        free = [i for i, (name, _) in enumerate(draft.tensors) if i and not self.drafter.is_derived(name)]
        followers = [[], *([(i, axis)] for i in free for axis in range(draft.arrays[i].ndim))]
        for axis in range(first.ndim):
            together = [(i, axis) for i in free if draft.arrays[i].ndim == first.ndim]
            for rest, chosen in itertools.product((1, None), [*followers, together]):
                shapes = [list(array.shape) for array in draft.arrays]
                shapes[0] = [rest or size for size in shapes[0]]
                for position, long_axis in [(0, axis), *chosen]:
                    shapes[position][long_axis] = length
                arrays = (hollow(s, x.dtype.name) for s, x in zip(shapes, draft.arrays, strict=True))
                if trial := self.drafter.fit(draft.with_arrays(arrays)):
                    found.append(trial)
                    break
        sums = self.op.definition.accumulates
        return sorted(found, key=lambda t: -self.drafter.lab.bind(t).evaluate(sums.terms)) if sums else found

    def _random_draft(self) -> Call | None:
        choice, chance = self.random.choice, self.random.random
        typing = choice(choice([self.drafter.typings, self.float_typings]))
        plain, operands = choice((0.15, 0.4, 0.8)), choice((0.5, 0.9, 1))
        options = [
            name for name in self.options if chance() < (operands if name in self.op.inputs else plain)
        ]
        if not any(map(is_float, typing.values())):
            options = [name for name in options if not self.op.options[name].proposal]
        rank, sizes = choice([(None, (2, 3, 4)), (None, (1, 2, 3)), (None, (1, 2, 6)), (2, (4, 6))])
        if chance() < 0.12:
            rank, sizes = choice((0, _HIGH_RANK, _HIGH_RANK)), (1, 1, 1, 2)
        return self.drafter.draft(typing, options, rank=rank, sizes=sizes)

    def _random(self) -> Call | None:
        choice, chance = self.random.choice, self.random.random
        draft = choice(self.sound) if self.sound and chance() < 0.3 else self._random_draft()
        if draft is None:
            return None
        if self.is_unary and chance() < 0.8:
            return self._swept(draft, 10 * _SMALL_SAMPLE)
        share, shared = choice((0, 0.3, 0.6, 1)), choice(REGIMES + values.WIDE_REGIMES * 4)
        positions = [i for i in range(len(draft.arrays)) if chance() < share]
        return self._filled(draft, {i: choice((shared, shared, choice(REGIMES))) for i in positions})

    def _trial(
        self,
        typing: Typing,
        options: list[str],
        pinned: dict[str, Any] | None = None,
        rank: int | None = None,
    ) -> Call | None:
        draft = self.drafter.draft(typing, options, pinned, rank, sizes=(2, 3))
        if draft and self.is_unary:
            return self._swept(draft, self.depth.float32_sample // 8, self.depth.is_thorough)
        return draft and self._filled(draft)

    def _swept(self, draft: Call, count: int, is_whole: bool = False) -> Call:
        """A unary op on a sample of its type or, if `is_whole` and that is float16, on all of it."""
        name, tensor = draft.tensors[0]
        if is_whole and tensor.data_type == "float16":
            numbers = values.every_float16()
        else:
            numbers = values.sample(self.numbers, tensor.data_type, count)
        return draft.with_arrays([values.within(numbers, self.drafter.parameters[name].domain)])

    def _filled(self, draft: Call, regimes: dict[int, Regime] | None = None) -> Call:
        def fill(position: int, name: str, tensor: Tensor) -> Array:
            regime = (regimes or {}).get(position, ordinary)
            return values.fill(self.numbers, tensor, regime, self.drafter.parameters[name].domain)

        return draft.with_arrays(fill(position, *tensor) for position, tensor in enumerate(draft.tensors))

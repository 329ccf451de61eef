"""Which trials to make, in which order: first those that cover the definition, then random ones."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from opspec_check.search import values
from opspec_check.search.filler import Filler
from opspec_check.search.layouts import Layouts
from opspec_check.search.scope import SearchScope
from opspec_check.search.strains import SMALL_SAMPLE, Strains
from opspec_model.values.graph import Call


@dataclass(frozen=True)
class Depth:
    work: int
    """The budget for a simple op, in builder calls, beyond the trials that are always made."""
    shrinking: int
    """This much work may go into shrinking one finding."""
    float32_sample: int
    lengths: tuple[int, ...]
    is_thorough: bool
    seeks_shared_code: bool = False
    """Whether a branch of a helper that other ops share is sought as hard as one of the op's own."""


_LENGTHS = (2**16 + 1, 2**11 + 1, 2**16, 2**11, 2**16 - 1, 2**11 - 1)
QUICK = Depth(170, 1_500, 2**12, _LENGTHS[:2], is_thorough=False)
AUDIT = Depth(1_800, 1_200, 2**16, _LENGTHS[:2], is_thorough=True)
DEEP = Depth(8_000, 3_000, 2**18, _LENGTHS, is_thorough=True)


class Plan:
    def __init__(self, scope: SearchScope, depth: Depth) -> None:
        self.scope, self.depth, self.op = scope, depth, scope.op
        self.filler = Filler(scope)
        self.layouts = Layouts(scope, self.filler)
        self.strains = Strains(self.layouts, depth.is_thorough)
        self._stages: list[Call] = []

    @property
    def work(self) -> float:
        """An op with many operands, or with windows, has more to try."""
        if self.depth.is_thorough:
            return self.depth.work * max(1, len(self.op.inputs) / 3)
        operands = 1 if self._only_moves else min(3, len(self.op.inputs))
        return self.depth.work * max(operands, len(self.layouts.size_lists))

    @property
    def _is_reduction(self) -> bool:
        return bool(self.op.definition.accumulates) and len(self.op.inputs) == 1

    @property
    def _only_moves(self) -> bool:
        """An op whose tolerance is 0 does next to no arithmetic."""
        return self.op.definition.tolerance.for_type("float32") == "0"

    @property
    def _sure_regimes(self) -> int:
        """A call with many operands is slow, and the first of them decides little."""
        is_enough = (len(self.op.inputs) > 2 or self._only_moves) and not self.depth.is_thorough
        return 3 if is_enough else len(values.OTHER_REGIMES)

    def note_sound(self, trial: Call) -> None:
        if trial.size <= SMALL_SAMPLE and trial not in self.scope.titles:
            self.strains.sound.append(trial)

    def always(self) -> Iterator[Call]:
        """Yield the calls that the manual promises, whatever they cost."""
        yield from self.scope.cases
        yield from self.scope.caveat_examples()
        yield from filter(None, self._planned())

    def _planned(self) -> Iterator[Call | None]:
        layouts, strains, depth = self.layouts, self.strains, self.depth
        for typing in self.scope.typings if layouts.is_unary else ():
            if draft := self.scope.draft(typing):
                yield self.filler.swept(draft, depth.float32_sample, is_whole=True)
        yield from layouts.pairs()
        yield from layouts.axes(turns=1 + depth.is_thorough)
        yield from layouts.shapes()
        yield from layouts.all_at_once()
        yield from layouts.windows()
        if depth.is_thorough:
            yield from itertools.chain(layouts.one_at_a_time(), layouts.telling())
        self._stages = stages = strains.stages()
        yield from strains.numbers(stages, depth.float32_sample // 8)
        if not layouts.is_unary:
            yield from strains.each_operand(stages, (values.with_nan,))
            yield from strains.integers()
            yield from strains.regimes(stages, values.RANGE_REGIMES, in_each=True)
            yield from strains.regimes(stages, values.OTHER_REGIMES[: self._sure_regimes], in_each=False)
            yield from strains.uneven(stages, with_factors=False)
            yield from strains.long_axes(depth.lengths) if self._is_reduction else ()

    def while_there_is_time(self) -> Iterator[Call]:
        layouts, strains, stages = self.layouts, self.strains, self._stages
        if layouts.is_unary and not self.depth.is_thorough:
            return
        turns = range(self.depth.work)
        streams: list[Iterable[Call | None]] = []
        if not layouts.is_unary:
            streams += [] if self._is_reduction else [strains.long_axes(self.depth.lengths)]
            streams += [strains.uneven(stages, with_factors=True)]
            streams += [strains.regimes(stages, values.OTHER_REGIMES[self._sure_regimes :], in_each=False)]
            streams += (
                [strains.each_operand(stages, values.FOR_EACH_OPERAND)] if len(self.op.inputs) > 1 else []
            )
        streams += [(layouts.mixed() for _ in turns)] * (4 if layouts.size_lists else 1)
        if self.depth.is_thorough:
            streams += [strains.refilled(), *[(strains.mixed() for _ in turns)] * 3]
        yield from (trial for turn in itertools.zip_longest(*streams) for trial in turn if trial)

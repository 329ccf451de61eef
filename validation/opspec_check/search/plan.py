"""Which trials to make, in which order: first those that cover the definition, then random ones."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from opspec_check.search import values
from opspec_check.search.filler import Filler
from opspec_check.search.landmarks import Landmarks
from opspec_check.search.layouts import Layouts
from opspec_check.search.scope import SearchScope
from opspec_check.search.strains import SMALL_SAMPLE, Strains
from opspec_model.values.graph import Call


@dataclass(frozen=True)
class Depth:
    """How long the search goes on. A longer one starts with the trials of a shorter one."""

    work: int
    """The budget for a simple op, in builder calls, beyond the trials that are always made."""
    shrinking: int
    """This much work may go into shrinking one finding."""
    shows_limits: bool = False
    """Whether a fault that a caveat covers gets an example too, and factors go past float32's range."""
    seeks_shared_code: bool = False
    """Whether a branch of a helper that other ops share is sought as hard as one of the op's own."""


USUAL_DEPTH = Depth(2_000, 1_500)
DEEP = Depth(12_000, 3_000, shows_limits=True)

_FLOAT32_SAMPLE = 2**16
_LENGTHS = (2**16 + 1, 2**11 + 1, 2**16, 2**11, 2**16 - 1, 2**11 - 1)


class Plan:
    def __init__(self, scope: SearchScope, depth: Depth) -> None:
        self.scope, self.depth, self.op = scope, depth, scope.op
        self.filler = Filler(scope)
        self.layouts = Layouts(scope, self.filler)
        self.strains = Strains(self.layouts)

    @property
    def work(self) -> float:
        """An op with many operands has more to try."""
        return self.depth.work * max(1, len(self.op.inputs) / 3)

    def note_sound(self, trial: Call) -> None:
        if trial.size <= SMALL_SAMPLE and trial not in self.scope.titles:
            self.strains.sound.append(trial)

    def always(self) -> Iterator[Call]:
        """Yield the calls that the manual promises, whatever they cost."""
        yield from self.scope.cases
        yield from self.scope.caveat_examples()
        yield from filter(None, self._planned())

    def _planned(self) -> Iterator[Call | None]:
        layouts, strains = self.layouts, self.strains
        for typing in self.scope.typings if layouts.is_unary else ():
            if draft := self.scope.draft(typing):
                yield self.filler.swept(draft, _FLOAT32_SAMPLE, is_whole=True)
        yield from layouts.pairs()
        yield from layouts.axes()
        yield from layouts.shapes()
        yield from layouts.high_ranks()
        yield from layouts.all_at_once()
        yield from layouts.windows()
        yield from layouts.one_at_a_time()
        yield from layouts.telling()
        stages = strains.stages()
        yield from strains.numbers(stages, _FLOAT32_SAMPLE // 8)
        yield from Landmarks(strains).trials(stages)
        if not layouts.is_unary:
            yield from strains.each_operand(stages, (values.with_nan, *values.FOR_EACH_OPERAND))
            yield from strains.integers()
            yield from strains.regimes(stages)
            yield from strains.roomy()
            yield from strains.uneven(stages)
            yield from strains.long_axes(_LENGTHS[:2])

    def while_there_is_time(self) -> Iterator[Call]:
        layouts, strains = self.layouts, self.strains
        turns = range(self.depth.work)
        streams: list[Iterable[Call | None]] = [strains.refilled(), *[(strains.mixed() for _ in turns)] * 3]
        streams += [(layouts.mixed() for _ in turns)] * (4 if layouts.size_lists else 1)
        streams += [] if layouts.is_unary else [strains.long_axes(_LENGTHS[2:], in_every_axis=False)]
        yield from (trial for turn in itertools.zip_longest(*streams) for trial in turn if trial)

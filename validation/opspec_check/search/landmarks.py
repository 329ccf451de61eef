"""Trials at the numbers that a snippet's own text holds, which is where it may start to behave otherwise."""

import math
from collections.abc import Iterator

from opspec_check.search import values
from opspec_check.search.branches import numbers_in
from opspec_check.search.lab import has_high_count
from opspec_check.search.strains import Strains
from opspec_model.sources import javascript
from opspec_model.values.data_types import is_float
from opspec_model.values.graph import Call

_MOST_NUMBERS = 12
_ORDINARY_SIZE, _LARGEST_SIZE = 3, 2**17
_UNWRITTEN_SIZES = (5, 17)
"""Every snippet meets these, since a limit need not be spelled out."""
_DRAFTS = 3
_DIVISIBLE = 12


class Landmarks:
    def __init__(self, strains: Strains) -> None:
        self.strains, self.layouts, self.scope = strains, strains.layouts, strains.scope
        self.filler = strains.filler
        written = numbers_in(javascript.parse(self.scope.lab.subject.source.text))
        self.numbers = sorted({abs(number) for number in written} - {0, 1, 2}, key=_oddness)[-_MOST_NUMBERS:]

    def trials(self, stages: list[Call]) -> Iterator[Call | None]:
        for size in _UNWRITTEN_SIZES if not self.layouts.is_unary else ():
            yield from self._hinted(size)
        for number in self.numbers:
            yield from self._as_value(number, stages)
            if number.is_integer() and _ORDINARY_SIZE < number <= _LARGEST_SIZE:
                yield from self._as_size(int(number))

    def _as_value(self, number: float, stages: list[Call]) -> Iterator[Call | None]:
        regime = values.beside(number)
        whole = (typing for typing in self.scope.typings if not any(map(is_float, typing.values())))
        for stage in [*stages, *filter(None, map(self.strains.stage, whole))]:
            if self.layouts.is_unary:
                stage = stage.with_array(0, stage.arrays[0].ravel()[:1].repeat(values.BESIDE_COUNT))
            yield from (self.filler.filled(stage, {at: regime}) for at in range(len(stage.arrays)))
            for name, parameter in self.scope.parameters.items():
                for value in (number, -number) if parameter.idl_type.is_real else ():
                    if self.scope.palette.is_fair(name, value, stage.data_type):
                        yield (
                            draft := self.scope.fit(stage.with_values({name: value}))
                        ) and self.filler.filled(draft)

    def _as_size(self, size: int) -> Iterator[Call | None]:
        """Try it for a rank, an option and each axis. Twice it lets an offset or a part grow past it."""
        for hint in (size - 1, size, size + 1):
            yield from self._hinted(hint)
        for length in (size, size + 1, *[_DIVISIBLE * math.ceil((2 * size + 1) / _DIVISIBLE)] * 2 * _DRAFTS):
            draft = self.layouts.random_draft()
            stretched = self.strains.stretched(draft, length) if draft else ()
            yield from (self.filler.throughout(trial, values.tame) for trial in stretched)

    def _hinted(self, size: int) -> Iterator[Call]:
        for draft in filter(None, (self.layouts.hinted(size) for _ in range(_DRAFTS))):
            if not has_high_count(draft):
                yield self.filler.throughout(draft, values.tame)


def _oddness(number: float) -> tuple[float, float]:
    """The farther a number is from 1, the less likely the other trials are to meet it."""
    return abs(math.log(number)), number

"""Trials that strain the arithmetic: special, large and small numbers, and long sums."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

from opspec_check.search import values
from opspec_check.search.layouts import Layouts
from opspec_check.search.palette import Typing, hollow, is_tiny
from opspec_check.search.values import REGIMES
from opspec_model.values.data_types import TYPES, is_float
from opspec_model.values.graph import Call

SMALL_SAMPLE = 400
_STAGE_SIZE = 12
_ROOMY_SIZES = ((40, 3), (5, 24))


class Strains:
    def __init__(self, layouts: Layouts) -> None:
        self.layouts = layouts
        self.scope, self.filler, self.op = layouts.scope, layouts.filler, layouts.op
        self.random = layouts.random
        self.sound: list[Call] = []
        """Small trials that showed no fault of logic."""

    def stage(self, typing: Typing) -> Call | None:
        """A call to try numbers on. A function may work for few shapes, so take one that it has got right."""
        types = {name: self.scope.oracle.type_of(name, typing) for name in self.op.inputs}
        fitting = [t for t in self.sound if all(types[name] == x.data_type for name, x in t.tensors)]
        if fitting and self.scope.lab.subject.is_foreign:
            return max(
                fitting, key=lambda t: (len(t.arrays), -len(t.values), -abs(t.arrays[0].size - _STAGE_SIZE))
            )
        drafts = (self.scope.draft(typing, self.layouts.optional_operands, sizes=(2, 3)) for _ in range(3))
        # Of a few, the one whose smallest operand has the most room for unusual numbers, up to a point.
        return max(
            filter(None, drafts), key=lambda t: (min(4, *(x.size for x in t.arrays)), -t.size), default=None
        )

    def stages(self) -> list[Call]:
        """Return a call to try numbers on for each typing, the narrowest type first."""
        return list(filter(None, map(self.stage, self.layouts.float_typings)))

    def each_operand(self, stages: list[Call], regimes: tuple[values.Regime, ...]) -> Iterator[Call]:
        turns = itertools.cycle(stages[::-1])
        for regime, position in itertools.product(regimes, range(len(stages[0].arrays)) if stages else ()):
            if position < len((stage := next(turns)).arrays):
                yield self.filler.filled(stage, {position: regime})

    def integers(self) -> Iterator[Call]:
        """Yield the ends of each integer type, and numbers that a float would round."""
        for typing in self.scope.typings:
            if not all(map(is_float, typing.values())) and (stage := self.stage(typing)):
                whole = [i for i, array in enumerate(stage.arrays) if not is_float(array)]
                for regime in (values.extremes, values.every_size):
                    yield self.filler.filled(stage, dict.fromkeys(whole, regime))
                for regime in values.past_exact(stage.arrays[whole[0]].dtype.name) if whole else ():
                    yield self.filler.filled(stage, dict.fromkeys(whole, regime))
                    yield from (self.filler.filled(stage, {at: regime}) for at in whole if len(whole) > 1)
                if is_float(stage.arrays[0]):
                    # Ties show how a quotient is rounded, and large ones whether it keeps its digits.
                    rest = dict.fromkeys(range(len(stage.arrays)), values.powers_of_two)
                    yield self.filler.filled(stage, rest | {0: values.halves})
                    small = dict.fromkeys(rest, values.around(2**-16))
                    yield self.filler.filled(stage, small | {0: values.whole_range})

    def regimes(self, stages: list[Call]) -> Iterator[Call]:
        """Put each regime in the first float operand, in the first two, and in one of the others."""
        for regime, stage in itertools.product(REGIMES, stages):
            first = next((i for i, array in enumerate(stage.arrays) if is_float(array)), 0)
            yield self.filler.filled(stage, {first: regime})
            if len(stage.arrays) > 1:
                yield self.filler.filled(stage, dict.fromkeys(range(2), regime))
                yield self.filler.filled(stage, {self.random.randrange(1, len(stage.arrays)): regime})

    def roomy(self) -> Iterator[Call]:
        """Try many rows at once, since some faults of rounding show only in a few of them."""
        for typing, sizes in itertools.product(self.layouts.float_typings[-2:], _ROOMY_SIZES):
            if draft := self.scope.draft(typing, rank=2, sizes=(2, 3)):
                shape = (*draft.arrays[0].shape[:-2], *sizes)
                grown = draft.with_array(0, hollow(shape, draft.tensors[0][1].data_type))
                stage = self.scope.fit(grown) or draft
                yield from (self.filler.filled(stage, {0: regime}) for regime in values.RANGE_REGIMES)

    def uneven(self, stages: list[Call]) -> Iterator[Call]:
        """Yield operands of very different sizes, and then with each factor large and small."""
        factors = [n for n in self.layouts.options if self.op.options[n].idl_type.name in ("double", "float")]
        settings = [{}, *({name: size} for name in factors for size in (100, 0.001))]
        for setting, regimes, stage in itertools.product(settings, values.UNEVEN_REGIMES, stages):
            chosen = {i: regimes[min(i, 2)] for i in range(len(stage.arrays))}
            if len(chosen) > 1:
                yield self.filler.filled(stage.with_values(setting), chosen)

    def numbers(self, stages: list[Call], sample: int) -> Iterator[Call]:
        """Each number among the parameters over its range, on operands of a size at which it matters."""
        names = [name for name, parameter in self.scope.parameters.items() if parameter.idl_type.is_real]
        streams = [self._settings(name, stages) for name in names]
        streams += [self._whole_settings(name) for name in names]
        for stage, name, number in filter(None, itertools.chain(*itertools.zip_longest(*streams))):
            if not (draft := self.scope.fit(stage.with_values({name: number}))):
                continue
            if self.layouts.is_unary:
                yield self.filler.swept(draft, sample, is_whole=True)
            elif is_tiny(self.scope.parameters[name]):
                # An epsilon is added to squares. Even 0 is told from a tiny one by tiny squares.
                size = math.sqrt(abs(number)) or TYPES[draft.data_type].smallest_normal ** 0.4
                variances = {i for i, (n, _) in enumerate(draft.tensors) if self.scope.parameters[n].domain}
                near = {i: values.around(size**2) for i in variances} or {0: values.around(size)}
                yield self.filler.filled(draft, near)
            else:
                is_extreme = number and not 1e-6 < abs(number) < 1e6 and math.isfinite(number)
                yield self.filler.filled(draft, {0: values.around(abs(number) ** -0.5)} if is_extreme else {})

    def _settings(self, name: str, stages: list[Call]) -> list[tuple[Call, str, Any]]:
        palette, parameter = self.scope.palette, self.scope.parameters[name]
        # The ends of the type come first, since the pairs have had some of the rest.
        settings = [(stage, number) for stage in stages[::-1] for number in self._ends(name, stage.data_type)]
        settings += [(stage, number) for number in palette.choices(name, "float32") for stage in stages]
        settings.sort(key=lambda setting: not (is_tiny(parameter) and setting[1] < 1e-6))
        return [(stage, name, n) for stage, n in settings if palette.is_fair(name, n, stage.data_type)]

    def _whole_settings(self, name: str) -> list[tuple[Call, str, Any]]:
        """An MLNumber is cast to an integer input's type, and a double cannot hold the ends of 64 bits."""
        if self.scope.parameters[name].idl_type.name != "MLNumber":
            return []
        typings = [typing for typing in self.scope.typings if not any(map(is_float, typing.values()))]
        stages = filter(None, (self.scope.draft(typing) for typing in typings))
        ends = (
            (stage, n)
            for stage in stages
            for n in (TYPES[stage.data_type].lowest + 1, TYPES[stage.data_type].largest - 1)
        )
        return [(trial, name, n) for trial, n in ends if self.scope.palette.is_fair(name, n, trial.data_type)]

    def _ends(self, name: str, data_type: str) -> list[float]:
        format = TYPES[data_type]
        if not format.is_float:
            return []
        if is_tiny(self.scope.parameters[name]):
            # A narrow type rounds the second to 0, although float32 holds it.
            return [format.smallest_normal**0.75, max(format.smallest_subnormal / 4, 1e-30)]
        return [format.largest, -format.largest, format.smallest_normal]

    def past_float32(self) -> Iterator[Call]:
        """Give each factor a double that float32 cannot hold, and operands that bring the result in range."""
        factors = [n for n, it in self.scope.parameters.items() if it.idl_type.is_real and not is_tiny(it)]
        stage = self.stage(self.layouts.float_typings[-1]) if factors else None
        for name, number in itertools.product(factors, (1e39, 1e-42, 1e-46)):
            is_fair = self.scope.palette.is_fair(name, number, "float32")
            if stage and is_fair and (draft := self.scope.fit(stage.with_values({name: number}))):
                regimes = (values.around(number**-0.5), values.every_size, values.ordinary)
                yield from (self.filler.filled(draft, {0: regime}) for regime in regimes)

    def refilled(self) -> Iterator[Call]:
        """The op's own cases with other numbers: their options are often chosen with a weakness in mind."""
        for case in self.scope.cases:
            if self.layouts.is_unary:
                yield self.filler.swept(case, SMALL_SAMPLE)
            elif case.size <= SMALL_SAMPLE:
                yield self.filler.throughout(case, self.random.choice(values.WIDE_REGIMES))

    def long_axes(self, lengths: tuple[int, ...], in_every_axis: bool = True) -> Iterator[Call]:
        """Yield the longest sum at every length. Other axes are only stretched to the shorter ones."""
        typings = self.layouts.float_typings
        for length in lengths:
            is_short = in_every_axis and length == min(lengths)
            for typing in typings[:1] + (typings[-1:] if is_short else []):
                draft = self.scope.draft(typing, self.layouts.optional_operands, rank=2, sizes=(2,))
                stretched = self.stretched(draft, length) if draft else []
                for trial in stretched if is_short else stretched[:1]:
                    yield self.filler.throughout(trial, values.constant)
                    if is_short or trial.size < 2 * length:
                        yield self.filler.filled(trial)

    def stretched(self, draft: Call, length: int) -> list[Call]:
        """Return, for each axis of the first operand, a valid call where it is long. Long sums lead."""
        found = []
        first = draft.arrays[0]
        free = [i for i, (name, _) in enumerate(draft.tensors) if i and not self.scope.is_derived(name)]
        followers = [[], *([(i, axis)] for i in free for axis in range(draft.arrays[i].ndim))]
        for axis in range(first.ndim):
            together = [(i, axis) for i in free if draft.arrays[i].ndim == first.ndim]
            for rest, chosen in itertools.product(
                (1, None), [*followers, *([together] if len(together) > 1 else [])]
            ):
                shapes = [list(array.shape) for array in draft.arrays]
                shapes[0] = [rest or size for size in shapes[0]]
                for position, long_axis in [(0, axis), *chosen]:
                    shapes[position][long_axis] = length
                arrays = (hollow(s, x.data_type) for s, (_, x) in zip(shapes, draft.tensors, strict=True))
                if trial := self.scope.fit(draft.with_arrays(arrays)):
                    found.append(trial)
                    break
        sums = self.op.definition.accumulates
        return sorted(found, key=lambda t: -self.scope.lab.bind(t).evaluate(sums.terms)) if sums else found

    def mixed(self) -> Call | None:
        """Return any numbers in a call that is drawn at random."""
        choice, chance = self.random.choice, self.random.random
        draft = (
            choice(self.sound)
            if self.sound and chance() < 0.4
            else self.layouts.random_draft(reaches_far=True)
        )
        if draft is None:
            return None
        if self.layouts.is_unary and chance() < 0.8:
            return self.filler.swept(draft, 10 * SMALL_SAMPLE)
        share, shared = choice((0, 0.3, 0.6, 1)), choice(REGIMES + values.WIDE_REGIMES * 4)
        positions = [i for i in range(len(draft.arrays)) if chance() < share]
        return self.filler.filled(draft, {i: choice((shared, shared, choice(REGIMES))) for i in positions})

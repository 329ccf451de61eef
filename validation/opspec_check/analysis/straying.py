"""How far a correct implementation may stray from the true result of a graph.

Each op may be off by its tolerance, sums may come in any order, and later ops magnify both. This is a search
among such implementations, so what it finds is certain, and what it does not find may still exist.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from opspec_check.analysis.gaps import Gap, largest_gap
from opspec_check.analysis.tolerances import off_by_tolerance, tolerance_of
from opspec_check.numerics.conversion import cast_number, narrow, widen
from opspec_check.numerics.distances import absolute_distances
from opspec_check.numerics.profile import Profile, UnsupportedAccumulator
from opspec_check.numerics.reordered import AS_GIVEN, ORDERS, ReorderedSum
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.calls import BoundCall
from opspec_check.runtime.errors import KernelError, NotExecuted, SnippetError, TooLarge
from opspec_check.runtime.events import Event
from opspec_check.runtime.execution import Execution, Via
from opspec_model import Model, Op
from opspec_model.definitions.snippets import snippet_of
from opspec_model.sources.javascript import properties_read
from opspec_model.values.data_types import TYPES, Array, is_float
from opspec_model.values.graph import Call, Graph, Tensor, Tolerance
from opspec_model.values.invalid_call import InvalidCall

CANNOT_RUN = (InvalidCall, KernelError, NotExecuted, SnippetError, TooLarge, UnsupportedAccumulator)
_LEANINGS: dict[str, Callable[[Array], Array]] = {
    "too high": np.ones_like,
    "too low": lambda x: -np.ones_like(x),
    "too far from 0": np.sign,
    "too near 0": lambda x: -np.sign(x),
}


@dataclass(frozen=True)
class Implementation:
    """One way to compute a graph. By default, the result of each op is correctly rounded."""

    sums: ReorderedSum | None = None
    via: Via = "kernel"
    casts_numbers: bool = False
    """Whether a double among the options is first cast to the type of the operands."""
    leanings: tuple[tuple[int, str], ...] = ()
    """The calls, counted from 0, that are off by their whole tolerance, each with its direction."""


@dataclass(frozen=True)
class ErrorWitness:
    """A way to compute a graph that WebNN allows, and how far its result is from the expected one."""

    way: Implementation
    words: str
    gap: Gap
    outputs: dict[str, Array] = field(compare=False, repr=False)

    @property
    def is_plain(self) -> bool:
        """Whether each of its steps is correctly rounded, and none makes use of a tolerance."""
        return not self.way.leanings


class Straying:
    """The results that correct implementations can give for one graph. Its methods raise `CANNOT_RUN`."""

    def __init__(self, model: Model, graph: Graph) -> None:
        self.model, self.graph = model, graph
        floats = (tensor.data_type for tensor in graph.inputs.values() if is_float(tensor.data_type))
        self.float_type = next(floats, None)

    @cached_property
    def exact(self) -> Execution:
        return Execution(Builder(self.model, exact=True), self.graph).run()

    @cached_property
    def truth(self) -> dict[str, Tensor]:
        """The true outputs, with floats not yet rounded to their type."""
        return self.exact.tensors

    @cached_property
    def has_sums(self) -> bool:
        return any(sums_within(self.model.op(name)) for name in self.graph.ops)

    @cached_property
    def has_numbers(self) -> bool:
        return any(map(self._numbers, self.graph.calls))

    @np.errstate(all="ignore")
    def outputs(self, way: Implementation) -> dict[str, Array]:
        leanings, calls = dict(way.leanings), list[BoundCall | None]()

        def lean(event: Event) -> Array | None:
            if not calls or calls[-1] is not event.call:
                calls.append(event.call)
            leaning = leanings.get(len(calls) - 1)
            return None if leaning is None else off_by_tolerance(event, _LEANINGS[leaning](event.value))

        graph = self._with_numbers(self._cast) if way.casts_numbers else self.graph
        profile = Profile(way.sums, honours_input_type=False)
        builder = Builder(self.model, profile, observer=lean if leanings else None)
        return Execution(builder, graph).run(way.via).outputs

    def plain_implementations(self) -> Iterator[Implementation]:
        """Yield the ways in which every step is correctly rounded, and no sum is narrower than float32."""
        yield Implementation()
        if any(self._cast(n) != n for call in self.graph.calls for n in self._numbers(call).values()):
            yield Implementation(casts_numbers=True)
        orders = [ReorderedSum("float32", arrangement=order) for order in ORDERS] if self.has_sums else []
        yield from map(Implementation, orders)
        if self.model.decomposed(self.graph.ops):
            yield Implementation(next(iter(orders), None), "decomposition")

    def plain_witnesses(self, expected: dict[str, Tensor], tolerance: Tolerance) -> Iterator[ErrorWitness]:
        return (self._tried(way, expected, tolerance) for way in self.plain_implementations())

    def witness(self, expected: dict[str, Tensor], tolerance: Tolerance) -> ErrorWitness:
        return self.witness_among(self.plain_witnesses(expected, tolerance))

    def witness_among(self, plain: Iterable[ErrorWitness]) -> ErrorWitness:
        """Return the first of `plain_witnesses` that misses the tolerance or else the worst way of all."""
        passing = []
        for witness in plain:
            if not witness.gap.passes:
                return witness
            passing.append(witness)
        return max(*passing, self._leaning(passing[0]), key=distance_of)

    def _leaning(self, rounded: ErrorWitness) -> ErrorWitness:
        """Let one op after another use its tolerance in the worst direction, until the result misses."""
        worst, expected, tolerance = rounded, rounded.gap.reference, rounded.gap.tolerance
        # A lone op at the edge of its tolerance would show nothing but that tolerance.
        for index, call in enumerate(self.exact.calls) if len(self.graph.calls) > 1 else ():
            if worst.gap.passes and tolerance_of([call], call.output_type()).value:
                ways = [Implementation(leanings=(*worst.way.leanings, (index, side))) for side in _LEANINGS]
                worst = max(worst, *(self._tried(way, expected, tolerance) for way in ways), key=distance_of)
        return worst

    def _tried(
        self, way: Implementation, expected: Mapping[str, Tensor], tolerance: Tolerance
    ) -> ErrorWitness:
        outputs = self.outputs(way)
        return ErrorWitness(way, self._words(way), largest_gap(outputs, expected, tolerance), outputs)

    def spreads(
        self, ulp: float, runs: int, *, moves_operands: bool = True, rounds: bool = False, leans: bool = False
    ) -> Iterator[list[Array]]:
        """Yield growing estimates of how far each element moves if the inputs move by up to `ulp`.

        That is the conditioning of the graph. With `rounds`, its ops also work in float32 as a plain
        implementation does, and with `leans`, each result is off by its tolerance.
        """
        random, truths = np.random.default_rng(0), list(self.exact.outputs.values())
        farthest = [np.zeros(truth.shape) for truth in truths]

        def nudged(values: Any, data_type: str) -> Any:
            return values * (1 + ulp * TYPES[data_type].epsilon * random.uniform(-1, 1, np.shape(values)))

        def number(value: float) -> float:
            moved = float(nudged(value, self.float_type or "float32"))
            return float(narrow(np.asarray(moved), "float32")) if rounds and abs(moved) < 1 else moved

        def lean(event: Event) -> Array | None:
            signs = random.choice((-1, 1), event.value.shape)
            return widen(off_by_tolerance(event, signs, least=1)) if is_float(event.data_type) else None

        for order in itertools.islice(itertools.cycle(ORDERS), runs):
            profile = Profile(ReorderedSum("float32", arrangement=order)) if rounds else None
            builder = Builder(self.model, profile, exact=True, observer=lean if leans else None)
            with np.errstate(all="ignore"), suppress(InvalidCall, SnippetError, TooLarge):
                run = Execution(builder, self._with_numbers(number))
                for operand in run.operands.values() if moves_operands else ():
                    if is_float(operand.data_type):
                        operand.data = np.asarray(nudged(operand.data, operand.data_type))
                distances = map(absolute_distances, run.run().outputs.values(), truths)
                farthest = list(map(np.maximum, farthest, distances))
            yield farthest

    def _numbers(self, call: Call) -> dict[str, float]:
        """Return the arguments and options that are doubles other than 0, defaults included."""
        given = (
            (name, call.values.get(name, getattr(parameter, "default", None)))
            for name, parameter in self.model.op(call.op).parameters.items()
            if parameter.idl_type.name in ("double", "float")
        )
        return {name: value for name, value in given if value and isinstance(value, int | float)}

    def _with_numbers(self, change: Callable[[float], float]) -> Graph:
        def changed(call: Call) -> Call:
            return call.with_values({name: change(number) for name, number in self._numbers(call).items()})

        return (
            replace(self.graph, calls=tuple(map(changed, self.graph.calls)))
            if self.has_numbers
            else self.graph
        )

    def _cast(self, number: float) -> float:
        """A number that the type cannot come near is left alone, since no implementation could use that."""
        cast = float(widen(cast_number(number, self.float_type or "float32")))
        return cast if abs(cast - number) < abs(number) / 100 else number

    def _words(self, way: Implementation) -> str:
        def leaning(index: int, way: str) -> str:
            call = self.exact.calls[index]
            return f"{call.op.name} is {tolerance_of([call], call.output_type())} {way}"

        if way.leanings:
            return " and ".join(leaning(*pair) for pair in way.leanings) + ", as is allowed"
        parts = ["each step of the decomposition is rounded"] if way.via == "decomposition" else []
        if sums := way.sums:
            order = "" if sums.arrangement == AS_GIVEN else f", with the terms taken {sums.arrangement}"
            parts.append(f"each partial sum is rounded to {sums.format}{order}")
        if way.casts_numbers:
            numbers = (pair for call in self.graph.calls for pair in self._numbers(call).items())
            names = dict.fromkeys(f"`{name}`" for name, number in numbers if self._cast(number) != number)
            parts.append(
                f"{' and '.join(names)} {'are' if len(names) > 1 else 'is'} cast to {self.float_type}"
            )
        return " and ".join(parts) or "the result of each op is correctly rounded"


@lru_cache(maxsize=256)
def sums_within(op: Op) -> bool:
    """Whether an op sums, or its decomposition calls one that does."""
    code = snippet_of(op.model, op).source.text if op.definition.decomposition else ""
    called = (op.model.ops[name] for name in properties_read(code, "builder") if name in op.model.ops)
    return any(other.definition.accumulates for other in (op, *called))


def distance_of(witness: ErrorWitness) -> float:
    return witness.gap.distance

"""The probes: graphs, the outputs to watch, and the interval in which each is right."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opspec_check import conformance
from opspec_check.cases.execute import arguments_of
from opspec_check.cases.tensors import read_tensor
from opspec_check.graph.builder import Builder, as_list
from opspec_check.graph.data_types import Array
from opspec_check.numerics.formats import FORMATS, Floats
from opspec_check.probe.backend import Backend, Refused
from opspec_check.probe.graph import Graph
from opspec_check.probe.harnesses import PROBED_OPS, Harness, harnesses
from opspec_gen.errors import InputError, did_you_mean
from opspec_gen.model import Model

type Observations = dict[str, Array | str]
"""By the digest of a probe's graph: its watched outputs, or why the backend refused it."""

CONFORMANCE = "conformance"
_HALF = FORMATS["float16"]


@dataclass(frozen=True)
class Check:
    role: str
    """That of a row (see `rows`), or CONFORMANCE."""
    places: Array
    """Among the watched outputs."""
    low: Floats
    high: Floats

    def passes(self, watched: Array) -> bool:
        return bool(np.all((self.low <= watched[self.places]) & (watched[self.places] <= self.high)))


@dataclass(frozen=True)
class Probe:
    name: str
    graph: Graph
    watched: Array
    """Flat indices into the outputs, laid end to end."""
    checks: list[Check]

    @property
    def is_case(self) -> bool:
        return self.checks[0].role == CONFORMANCE

    def watch(self, outputs: list[Array]) -> Array:
        return np.concatenate([np.ravel(output) for output in outputs])[self.watched]


def chosen_ops(model: Model, names: Iterable[str] = ()) -> list[str]:
    """The named ops, or all that the model defines and the probes cover."""
    known, names = [op for op in PROBED_OPS if op in model.ops], list(names)
    if not known:
        raise InputError("the definitions have no op that sums, so there is nothing to probe")
    for name in names:
        if name not in known:
            hint = did_you_mean(name, known) or f"; there are probes for {', '.join(known)}"
            raise InputError(f"there is no probe for '{name}'{hint}")
    return [op for op in known if op in names or not names]


def build_suite(model: Model, ops: Iterable[str]) -> list[Probe]:
    """Each probe of these ops and each of their conformance cases, without and with casts around the op."""
    cases = conformance.generate(model)
    plain = []
    for op in ops:
        plain += [_from_harness(model, harness) for harness in harnesses(op)]
        plain += [_from_case(case) for case in cases if case["graph"]["operators"][0]["name"] == op]
    return [replace(p, graph=replace(p.graph, casts=casts)) for p in plain for casts in (False, True)]


def observe(
    backend: Backend, probes: list[Probe], advance: Callable[[], None] = lambda: None
) -> Observations:
    observations: Observations = {}
    for probe in probes:
        try:
            outputs = backend.run(probe.graph)
            if [output.size for output in outputs] != [
                math.prod(shape) for shape in probe.graph.output_shapes
            ]:
                raise Refused("its outputs have the wrong size")
            observations[probe.graph.digest] = probe.watch(outputs)
        except Refused as refusal:
            observations[probe.graph.digest] = str(refusal)
        advance()
    return observations


def _from_harness(model: Model, harness: Harness) -> Probe:
    builder = Builder(model, exact=True)
    operands = {name: builder.input(tensor) for name, tensor in harness.graph.tensors.items()}
    [operator] = harness.graph.operators()
    outputs = as_list(builder.call(operator["name"], *arguments_of(operator, operands)))
    exact, columns = outputs[0].data.ravel()[harness.watched], harness.watched.shape[1]

    intervals: dict[str, list[tuple[int, float, float]]] = {}
    for index, row in enumerate(harness.rows):
        if row.role == "sample" or row.column >= columns:
            continue
        value = exact[index, row.column]
        # A result that float16 cannot hold, or may flush, says nothing of the sum.
        if value == 0 or _HALF.smallest_normal <= abs(value) <= _HALF.largest:
            slack = row.absolute + row.relative * abs(value)
            intervals.setdefault(row.role, []).append(
                (index * columns + row.column, value - slack, value + slack)
            )
    checks = [Check(role, *map(np.array, zip(*found, strict=True))) for role, found in intervals.items()]
    graph = replace(harness.graph, output_shapes=tuple(output.data.shape for output in outputs))
    return Probe(harness.shape, graph, harness.watched.ravel(), checks)


def _from_case(case: dict[str, Any]) -> Probe:
    tolerance, tensors = case["tolerance"], case["graph"]["expectedOutputs"].values()
    in_ulp = tolerance["metric"] == "ULP"
    expected = np.concatenate([read_tensor(tensor, rounded=in_ulp).ravel() for tensor in tensors])
    if in_ulp:
        low, high = (_stepped(expected, sign * int(tolerance["value"])) for sign in (-1, 1))
    else:
        low, high = expected - tolerance["value"], expected + tolerance["value"]
    places = np.arange(len(expected))
    return Probe(
        case["name"], Graph.from_case(case["graph"]), places, [Check(CONFORMANCE, places, low, high)]
    )


def _stepped(values: Array, steps: int) -> Floats:
    """The float16 numbers `steps` ULP away, counted as WPT counts."""
    infinity = int(np.float16(np.inf).view(np.uint16))
    magnitudes = np.abs(values).view(np.uint16).astype(np.int64)
    ordinals = np.clip(np.where(values < 0, -magnitudes, magnitudes) + steps, -infinity, infinity)
    return np.asarray(np.sign(ordinals) * np.abs(ordinals).astype(np.uint16).view(np.float16), np.float64)

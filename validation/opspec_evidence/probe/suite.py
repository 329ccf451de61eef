"""The probes: graphs, the outputs to watch, and the interval in which each is right."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from opspec_check.backends.interface import Refused
from opspec_check.numerics.rounding import Floats
from opspec_check.runtime.builder import Builder, as_list
from opspec_evidence import conformance
from opspec_evidence.probe.backend import Backend
from opspec_evidence.probe.graphs import between_casts, digest_of, graph_of, has_casts, summing_call
from opspec_evidence.probe.harnesses import PROBED_OPS, Harness, harnesses
from opspec_model import Model
from opspec_model.errors import InputError, did_you_mean
from opspec_model.values.data_types import TYPES, Array
from opspec_model.values.graph import Case, Graph

type Observations = dict[str, Array | str]
"""They map the digest of a probe's graph to its watched outputs, or to why the backend refused it."""

CONFORMANCE = "conformance"
_HALF = TYPES["float16"]


@dataclass(frozen=True)
class Intervals:
    role: str
    """The role is that of a row (see `rows`), or CONFORMANCE."""
    places: Array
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
    checks: list[Intervals]
    is_recent: bool = False

    @property
    def op(self) -> str:
        return summing_call(self.graph).op

    @property
    def casts(self) -> bool:
        return has_casts(self.graph)

    @cached_property
    def digest(self) -> str:
        return digest_of(self.graph)

    @property
    def is_case(self) -> bool:
        return self.checks[0].role == CONFORMANCE

    def watch(self, outputs: list[Array]) -> Array:
        return np.concatenate([np.ravel(output) for output in outputs])[self.watched]


def chosen_ops(model: Model, names: Iterable[str] = ()) -> list[str]:
    """Return the named ops, or all that the model defines and the probes cover."""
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
        plain += [_from_case(case) for case in cases if case.ops == (op,)]
    return [form for probe in plain for form in (probe, replace(probe, graph=between_casts(probe.graph)))]


def observe(
    backend: Backend, probes: list[Probe], advance: Callable[[], None] = lambda: None
) -> Observations:
    observations: Observations = {}
    for probe in probes:
        try:
            outputs = backend.run(probe.graph)
            if [output.size for output in outputs] != [
                tensor.size for tensor in probe.graph.expected.values()
            ]:
                raise Refused("its outputs have the wrong size")
            observations[probe.digest] = probe.watch(outputs)
        except Refused as refusal:
            observations[probe.digest] = str(refusal)
        advance()
    return observations


def _from_harness(model: Model, harness: Harness) -> Probe:
    builder = Builder(model, exact=True)
    outputs = as_list(builder.apply(builder.bind_written(harness.call)))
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
    checks = [Intervals(role, *map(np.array, zip(*found, strict=True))) for role, found in intervals.items()]
    graph = graph_of(harness.call, (output.shape for output in outputs))
    return Probe(harness.shape, graph, harness.watched.ravel(), checks, harness.is_recent)


def _from_case(case: Case) -> Probe:
    """Its tolerance is in ULP."""
    assert case.tolerance
    tensors = case.graph.expected.values()
    expected = np.concatenate([tensor.array.ravel() for tensor in tensors])
    low, high = (_stepped(expected, sign * int(case.tolerance.value)) for sign in (-1, 1))
    places, graph = np.arange(len(expected)), graph_of(case.graph.call, (tensor.shape for tensor in tensors))
    return Probe(case.name, graph, places, [Intervals(CONFORMANCE, places, low, high)])


def _stepped(values: Array, steps: int) -> Floats:
    """Return the float16 numbers `steps` ULP away, counted as WPT counts."""
    infinity = int(np.float16(np.inf).view(np.uint16))
    magnitudes = np.abs(values).view(np.uint16).astype(np.int64)
    ordinals = np.clip(np.where(values < 0, -magnitudes, magnitudes) + steps, -infinity, infinity)
    return np.asarray(np.sign(ordinals) * np.abs(ordinals).astype(np.uint16).view(np.float16), np.float64)

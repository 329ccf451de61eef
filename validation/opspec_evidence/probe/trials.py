"""Matrix products of random data, to which a way of summing is fitted, and on which it is then tried."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from opspec_check.backends.interface import Refused
from opspec_check.numerics import sums
from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.conversion import narrow
from opspec_evidence.probe.graphs import Shape, graph_of, make_call
from opspec_evidence.probe.inference import identical
from opspec_evidence.probe.paired_order import PairedOrder
from opspec_evidence.probe.suite import Observations, Probe
from opspec_model.values.data_types import Array

type ProbeSource = Callable[[list[Probe]], Observations]
"""Runs probes on a backend, or looks them up in a saved run."""


@dataclass(frozen=True)
class ProductTrial:
    """Some rows of the left factor, some columns of the right, and what the backend gave where they meet."""

    rows: Array
    columns: Array
    measured: Array

    def emulated(self, mode: Accumulator | PairedOrder) -> Array:
        """A tensor core may truncate, but the kernel around it narrows the finished sum to nearest."""
        if isinstance(mode, PairedOrder):
            return narrow(mode.dot(self.rows, self.columns), "float16")
        return narrow(sums.dot(self.rows, self.columns, mode), "float16")

    def share(self, mode: Accumulator | PairedOrder) -> float:
        return float(identical(self.emulated(mode), self.measured).mean())


def run_trials(
    observer: ProbeSource, random: np.random.RandomState, shape: Shape, side: int
) -> list[ProductTrial]:
    """Run a trial on normal data, and one whose exact product is 0, which leaves only rounding error.

    The whole product runs, since its shape decides the kernel. At most side × side outputs are kept.
    """
    m, _, n = shape
    rows, columns = (np.sort(random.permutation(size)[:side]) for size in (m, n))
    trials = []
    for cancels in (False, True):
        a, b = _factors(random, shape, cancels)
        graph = graph_of(make_call("matmul", {"a": a, "b": b}), [(m, n)])
        probe = Probe(shape_name(shape), graph, (rows[:, None] * n + columns).ravel(), [])
        seen = observer([probe]).get(probe.digest, "it was not run")
        if isinstance(seen, str):
            raise Refused(seen)
        trials.append(ProductTrial(a[rows], b[:, columns], seen.reshape(len(rows), len(columns))))
    return trials


def mean_share(trials: list[ProductTrial], mode: Accumulator | PairedOrder) -> float:
    return sum(trial.share(mode) for trial in trials) / len(trials)


def shape_name(shape: Shape) -> str:
    return "×".join(map(str, shape))


def _factors(random: np.random.RandomState, shape: Shape, cancels: bool) -> tuple[Array, Array]:
    m, k, n = shape
    a, b = (random.standard_normal(size).astype(np.float16) for size in ((m, k), (k, n)))
    if not cancels:
        return a, b
    order = random.permutation(k)
    # Scaled, so that float32's errors are not subnormal in float16.
    return np.tile(64 * a[:, : k // 2], 2)[:, order], np.concatenate([b[: k // 2], -b[: k // 2]])[order]

"""Fits a way of summing to each shape of matmul, since a runtime chooses its kernel by the shape."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from opspec_check.backends.interface import Refused
from opspec_check.numerics.accumulator import Accumulator
from opspec_evidence.probe.graphs import Shape
from opspec_evidence.probe.inference import rounded_down
from opspec_evidence.probe.paired_order import PairedOrder
from opspec_evidence.probe.trials import ProbeSource, mean_share, run_trials, shape_name

SHAPES: tuple[Shape, ...] = (
    (25, 64, 4),
    (33, 130, 35),  # no side is a multiple of four
    (128, 128, 128),
    (1500, 384, 384),  # a projection in whisper-tiny's encoder
    (256, 1024, 256),
    (16, 4096, 16),
    (1, 1024, 1024),
)
_SIDE = 24


def fit_shapes(
    observer: ProbeSource,
    candidates: Sequence[Accumulator | PairedOrder],
    shapes: Sequence[Shape] = SHAPES,
    advance: Callable[[], None] = lambda: None,
) -> Iterator[dict[str, Any]]:
    """The nearest candidate on one draw of data, and how it does on a second. The first of equals wins."""
    for shape in shapes:
        random = np.random.RandomState(shape)
        try:
            fitted, held_out = (run_trials(observer, random, shape, _SIDE) for _ in range(2))
        except Refused:
            continue
        finally:
            advance()
        shares = {mode: mean_share(fitted, mode) for mode in candidates}
        best = max(shares, key=shares.__getitem__)
        yield {
            "shape": shape_name(shape),
            "mode": best.name,
            "outputs": sum(trial.measured.size for trial in held_out),
            "fitted": rounded_down(shares[best]),
            "heldOut": rounded_down(mean_share(held_out, best)),
        }

"""The error of a function of one number, at every finite float16 input."""

from dataclasses import dataclass

import numpy as np

from opspec_check.numerics.conversion import narrow
from opspec_check.numerics.distances import ulp_distances
from opspec_check.runtime.builder import Builder, as_list
from opspec_check.runtime.errors import SnippetError, TooLarge
from opspec_check.runtime.events import Event
from opspec_check.search.subject import is_unary
from opspec_model import Model, Op
from opspec_model.values.data_types import TYPES, Array
from opspec_model.values.invalid_call import InvalidCall

_POSITIVE = np.arange(0x7C00, dtype=np.uint16).view(np.float16)
INPUTS = np.concatenate([-_POSITIVE[::-1], _POSITIVE])


@dataclass(frozen=True)
class Sweep:
    """A value for each of INPUTS, in ULP. It is NaN where the exact result is NaN or beyond float16."""

    error: Array
    """The decomposition, or else the op, is this far from the exact result. Correct rounding gives 0.5."""
    steps: Array
    """It is this far from the correctly rounded result, as tolerances count."""
    error_without_casts: Array | None
    """The decomposition has this error on a backend that computes float32 in float16."""
    sensitivity: Array
    """How far the exact result moves when the input moves by half an ULP, as rounding it may."""


def can_sweep(op: Op) -> bool:
    rows = [*op.inputs.values(), *op.outputs.values()]
    is_plain = len(op.definition.arguments) == 1 and not op.returns_sequence
    return is_plain and is_unary(op) and all("float16" in row.types for row in rows)


@np.errstate(all="ignore")
def sweep(model: Model, op: Op) -> Sweep | None:
    """Sweep an op with default options. Return None if it does not map a vector to one of its length."""

    def run(builder: Builder, inputs: Array, decomposed: bool = False) -> Array:
        call = builder.bind(op, [builder.input(inputs, "float16")])
        result = as_list(builder.decompose(call) if decomposed else builder.apply(call))[0]
        return result.data.astype(np.float64)

    decomposed, wide = op.definition.decomposition is not None, INPUTS.astype(np.float64)
    try:
        exact = run(Builder(model, exact=True), wide)
        moved = run(Builder(model, exact=True), wide - np.sign(wide) * _ulp(wide) / 2)
        result = run(Builder(model), INPUTS, decomposed)
        uncast = run(Builder(model, observer=_as_float16), INPUTS, decomposed) if decomposed else None
    except (InvalidCall, SnippetError, TooLarge):
        return None
    if exact.shape != INPUTS.shape:
        return None
    fits = np.isfinite(narrow(exact, "float16"))

    def distance(values: Array) -> Array:
        gap = np.abs(values - exact) / _ulp(exact)
        return np.where(fits, np.where(np.isnan(gap), np.inf, gap), np.nan)

    steps = np.where(fits, ulp_distances(result, exact, "float16"), np.nan)
    return Sweep(distance(result), steps, None if uncast is None else distance(uncast), distance(moved))


def _ulp(values: Array) -> Array:
    half = TYPES["float16"]
    exponents = np.frexp(np.maximum(np.abs(values), half.smallest_normal))[1]
    return np.asarray(np.ldexp(1.0, exponents - half.precision))


def _as_float16(event: Event) -> Array | None:
    return narrow(event.output.data, "float16").astype(np.float32) if event.data_type == "float32" else None

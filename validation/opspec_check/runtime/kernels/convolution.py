"""Convolutions, as matrix products of filters and patches.

A sum takes its terms by channel, then row, then column, and the bias last.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Literal

import numpy as np

from opspec_check.runtime.errors import require_size
from opspec_check.runtime.kernels.table import Context, kernel
from opspec_check.runtime.kernels.windows import Layout, Sizes, Slide, arranged, pieces, slides, windows
from opspec_check.runtime.kernels.working_precision import WorkingPrecision
from opspec_model.values.data_types import Array


@kernel(widen=False)
def conv2d(
    x: Array,
    filter: Array,
    *,
    padding: Sizes,
    strides: Sizes,
    dilations: Sizes,
    groups: int,
    input_layout: Layout,
    filter_layout: Literal["oihw", "hwio", "ohwi", "ihwo"],
    bias: Array | None,
    context: Context,
) -> Array:
    work = WorkingPrecision(context.accumulator)
    x, filter = arranged(x, input_layout, "nchw"), arranged(filter, filter_layout, "oihw")
    ways = slides(filter.shape[2:], padding, strides, dilations)
    output = _only_bias([len(x), len(filter), *map(Slide.positions, ways, x.shape[2:])], bias, work)
    _correlate(output, x, filter.reshape(groups, -1, *filter.shape[1:]), bias, ways, work)
    return arranged(output, "nchw", input_layout)


@kernel(widen=False)
def conv_transpose2d(
    x: Array,
    filter: Array,
    *,
    padding: Sizes,
    strides: Sizes,
    dilations: Sizes,
    output_padding: Sizes,
    output_sizes: Sizes,
    groups: int,
    input_layout: Layout,
    filter_layout: Literal["iohw", "hwoi", "ohwi"],
    bias: Array | None,
    context: Context,
) -> Array:
    work = WorkingPrecision(context.accumulator)
    x, filter = arranged(x, input_layout, "nchw"), arranged(filter, filter_layout, "iohw")
    ways = slides(filter.shape[2:], padding, strides, dilations)
    sizes = output_sizes or [
        (size - 1) * way.stride + way.span - way.before - way.after + extra
        for size, way, extra in zip(x.shape[2:], ways, output_padding or [0, 0], strict=True)
    ]
    output = _only_bias([len(x), filter.shape[1] * groups, *sizes], bias, work)
    grouped = filter.reshape(groups, -1, *filter.shape[1:]).swapaxes(1, 2)
    for phases in product(*map(_phases, ways)):
        outputs, taps, phase_ways = zip(*phases, strict=True)
        if (part := output[..., *outputs]).size:
            _correlate(part, x, grouped[..., *taps][..., ::-1, ::-1], bias, phase_ways, work)
    return arranged(output, "nchw", input_layout)


def _phases(way: Slide) -> Iterator[tuple[slice, slice, Slide]]:
    """Outputs a stride apart are reached by the same taps: reversed, these make an ordinary convolution."""
    common = math.gcd(way.stride, way.dilation)
    tap_step, dilation = way.stride // common, way.dilation // common
    for first_tap in range(min(way.taps, tap_step)):
        shift, first_output = divmod(first_tap * way.dilation - way.before, way.stride)
        taps = len(range(first_tap, way.taps, tap_step))
        ordinary = Slide(taps, 1, dilation, before=shift + (taps - 1) * dilation)
        yield slice(first_output, None, way.stride), slice(first_tap, None, tap_step), ordinary


def _only_bias(shape: Sequence[int], bias: Array | None, work: WorkingPrecision) -> Array:
    require_size(shape)
    return np.zeros(shape) if bias is None else np.full(shape, work.hold(bias)[:, None, None])


def _correlate(
    output: Array, x: Array, filter: Array, bias: Array | None, ways: Sequence[Slide], work: WorkingPrecision
) -> None:
    """Fill in each output that a tap reaches. `filter` is [group, output, input, row, column]."""
    groups, outputs_per_group = filter.shape[:2]
    for region, taps, view in windows(x, ways, output.shape[2:]):
        weights = filter[..., *taps].reshape(groups, outputs_per_group, -1)
        products = weights.shape[-1]
        if bias is not None:
            weights = np.concatenate([weights, bias.reshape(groups, -1, 1)], axis=-1)
        source = arranged(view, "nchwyx", "cyxnhw")
        source = source.reshape(groups, -1, *source.shape[1:])
        target = output[..., *region].swapaxes(0, 1)
        for piece in pieces(target.shape[1:], groups * weights.shape[-1]):
            part = source[..., *piece]
            patches = np.empty((groups, weights.shape[-1], math.prod(part.shape[-3:])), x.dtype)
            patches[:, :products].reshape(part.shape)[...] = part
            patches[:, products:] = 1  # the bias's factor
            target[:, *piece] = work.dot(weights, patches).reshape(-1, *part.shape[-3:])

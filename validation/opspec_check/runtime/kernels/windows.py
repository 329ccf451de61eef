"""The sliding windows of convolutions and pools, as views. Padding is never stored, and adds no term."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from opspec_check.runtime.kernels.table import insist
from opspec_model.values.data_types import Array

type Layout = Literal["nchw", "nhwc"]
type Sizes = list[int] | None
type Region = tuple[Any, ...]  # of slices, which numpy's annotations refuse after an ellipsis

_ELEMENTS_AT_ONCE = 2**21


@dataclass(frozen=True)
class Slide:
    """A window's way along one axis: tap t of output o reads o × stride + t × dilation − before."""

    taps: int
    stride: int
    dilation: int
    before: int
    after: int = 0

    @property
    def span(self) -> int:
        return (self.taps - 1) * self.dilation + 1

    def positions(self, size: int, rounding: str = "floor") -> int:
        room = self.before + size + self.after - self.span
        return 1 + (room // self.stride if rounding == "floor" else -(-room // self.stride))

    def runs(self, size: int, outputs: int) -> Iterator[tuple[slice, slice, slice]]:
        """Each run of outputs that have the same taps inside the input; those taps; the input they span."""
        origins = np.arange(outputs) * self.stride - self.before
        first, end = (np.clip(-((origins - edge) // self.dilation), 0, self.taps) for edge in (0, size))
        changes = np.flatnonzero(np.diff(first) | np.diff(end)) + 1
        for start, stop in pairwise([0, *changes.tolist(), outputs]):
            if (low := int(first[start])) < (high := int(end[start])):
                last = origins[stop - 1] + (high - 1) * self.dilation
                yield (
                    slice(start, stop),
                    slice(low, high),
                    slice(origins[start] + low * self.dilation, last + 1),
                )


def slides(taps: Sequence[int], padding: Sizes, strides: Sizes, dilations: Sizes) -> list[Slide]:
    padding = [0, 0, 0, 0] if padding is None else padding
    steps = [[1, 1] if given is None else given for given in (strides, dilations)]
    insist(len(padding) == 4, "four sizes of padding")
    insist(
        all(len(pair) == 2 and all(pair) for pair in (taps, *steps)),
        "a window, strides and dilations of two positive numbers each",
    )
    return list(map(Slide, taps, *steps, padding[::2], padding[1::2]))


def arranged(x: Array, layout: str, wanted: str) -> Array:
    """Return a view with its axes, one letter each, in another order."""
    return x.transpose([layout.index(letter) for letter in wanted])


def windows(x: Array, ways: Sequence[Slide], sizes: Sequence[int]) -> Iterator[tuple[Region, Region, Array]]:
    """Each rectangle of outputs that share their taps; those taps; a view [n, c, row, column, tap, tap].

    `x` is [n, c, h, w], and `sizes` are the output's. An output whose window is all padding is left out.
    """
    down, across = ways
    bits = x.view(f"u{x.itemsize}")  # numpy cannot slide a window over float8_e5m2
    for runs in product(*map(Slide.runs, ways, x.shape[2:], sizes)):
        outputs, taps, inputs = zip(*runs, strict=True)
        spans = [(tap.stop - tap.start - 1) * way.dilation + 1 for tap, way in zip(taps, ways, strict=True)]
        view = sliding_window_view(bits[..., *inputs], spans, axis=(2, 3)).view(x.dtype)
        yield outputs, taps, view[..., :: down.stride, :: across.stride, :: down.dilation, :: across.dilation]


def pieces(shape: Sequence[int], elements_each: int) -> Iterator[Region]:
    """Return regions that cover a shape, small enough that copying their windows takes little memory."""
    steps = [
        max(1, _ELEMENTS_AT_ONCE // (elements_each * math.prod(shape[axis + 1 :])))
        for axis in range(len(shape))
    ]
    cuts = (
        [slice(i, i + step) for i in range(0, size, step)] for size, step in zip(shape, steps, strict=True)
    )
    return product(*cuts)

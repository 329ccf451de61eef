"""Holds the outputs of a graph against what is expected of them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from opspec_check.numerics.distances import Farthest, farthest
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Tensor, Tolerance
from opspec_model.values.wording import show_descriptor, show_number


@dataclass(frozen=True)
class Gap:
    """The largest difference between some outputs and the expected ones."""

    reference: Mapping[str, Tensor]
    output: str
    tolerance: Tolerance
    element: Farthest | None = None
    mismatch: str | None = None
    """If the type or the shape is wrong, this says how, and `element` is None."""

    @property
    def data_type(self) -> str:
        return self.reference[self.output].data_type

    @property
    def distance(self) -> float:
        return self.element.distance if self.element else math.inf if self.mismatch else 0

    @property
    def passes(self) -> bool:
        return self.distance <= self.tolerance.value

    @property
    def headline(self) -> str:
        if self.element is None:
            return self.mismatch or "got the expected shape and type"
        shown_as = self.data_type if self.tolerance.metric == "ULP" else "float64"
        got = show_number(self.element.actual, self.data_type)
        return f"got {got} for {show_number(self.element.expected, shown_as)}"

    @property
    def detail(self) -> str:
        if self.element is None:
            return f"the output is '{self.output}'"
        place = f"{self.output}{list(self.element.index) or ''}"
        size = (
            "infinitely far" if self.distance == math.inf else Tolerance(self.tolerance.metric, self.distance)
        )
        return f"{place} is {size} off, and the tolerance is {self.tolerance}"


def tensors_of(outputs: Mapping[str, Array]) -> dict[str, Tensor]:
    return {name: Tensor.of(array) for name, array in outputs.items()}


def largest_gap(
    outputs: Mapping[str, Array | Tensor], reference: Mapping[str, Tensor], tolerance: Tolerance
) -> Gap:
    """Where either side has no data, only the descriptors are compared."""
    gaps = []
    for name, wanted in reference.items():
        got = output if isinstance(output := outputs[name], Tensor) else Tensor.of(output)
        descriptors = (got.data_type, got.shape), (wanted.data_type, wanted.shape)
        if descriptors[0] != descriptors[1]:
            mismatch = "got {} for {}".format(*(show_descriptor(*descriptor) for descriptor in descriptors))
            return Gap(reference, name, tolerance, mismatch=mismatch)
        if got.data is None or wanted.data is None:
            gaps.append(Gap(reference, name, tolerance))
        else:
            element = farthest(got.data, wanted.data, wanted.data_type, tolerance.metric)
            gaps.append(Gap(reference, name, tolerance, element))
    return max(gaps, key=lambda gap: (gap.distance, gap.element is not None))

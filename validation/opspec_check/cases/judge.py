"""Holds the outputs of a graph against what is expected of them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from opspec_check.cases.compare import Farthest, farthest
from opspec_check.cases.tensors import read_tensor
from opspec_check.cases.tolerance import Tolerance
from opspec_check.cases.wording import show_number
from opspec_check.graph.data_types import Array, dtype_of
from opspec_gen.errors import did_you_mean
from opspec_gen.model import Model

type Expected = Mapping[str, tuple[Array, str]]
"""Values and data type, by output. Floats may be wider than their type."""


@dataclass(frozen=True)
class Gap:
    """The largest difference between some outputs and the expected ones."""

    output: str
    data_type: str
    tolerance: Tolerance
    element: Farthest | None = None
    mismatch: str | None = None
    """Set, in place of `element`, if the type or the shape is wrong."""

    @property
    def distance(self) -> float:
        return self.element.distance if self.element else math.inf

    @property
    def passes(self) -> bool:
        return self.distance <= self.tolerance.value

    @property
    def headline(self) -> str:
        if self.element is None:
            return str(self.mismatch)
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


def expected_of(graph: dict[str, Any]) -> Expected:
    tensors = graph.get("expectedOutputs") or {}
    return {name: (read_tensor(t, rounded=False), t["descriptor"]["dataType"]) for name, t in tensors.items()}


def as_expected(outputs: Mapping[str, Array]) -> Expected:
    return {name: (array, array.dtype.name) for name, array in outputs.items()}


def largest_gap(outputs: Mapping[str, Array], expected: Expected, tolerance: Tolerance) -> Gap:
    gaps = []
    for name, (wanted, data_type) in expected.items():
        got = outputs[name]
        if got.shape != wanted.shape or got.dtype != dtype_of(data_type):
            mismatch = f"got {got.dtype.name} {list(got.shape)} for {data_type} {list(wanted.shape)}"
            return Gap(name, data_type, tolerance, mismatch=mismatch)
        gaps.append(Gap(name, data_type, tolerance, farthest(got, wanted, data_type, tolerance.metric)))
    return max(gaps, key=lambda gap: gap.distance)


def ignored_options(graph: dict[str, Any], model: Model) -> Iterator[str]:
    """Web IDL drops an unknown member in silence, which would hide a slip in a case."""
    for operator in graph["operators"]:
        op = model.op(operator["name"])
        for group in operator["arguments"]:
            for name in group["options"] if isinstance(group.get("options"), dict) else ():
                if name not in op.options:
                    yield f"{op.name} has no option '{name}', and ignores it{did_you_mean(name, op.options)}"

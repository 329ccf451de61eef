"""Compares a browser's answer for a graph with the kernels', and allows for every op's tolerance."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from opspec_check.analysis.straying import Straying
from opspec_check.backends.browser import BrowserAnswer, BrowserError
from opspec_check.backends.interface import Crashed, Refused
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.execution import Execution, execute
from opspec_model import Model
from opspec_model.values.data_types import TYPES, Array, is_float
from opspec_model.values.graph import Graph, Tensor
from opspec_model.values.wording import show_descriptor, show_number

_NUDGED_RUNS, _MARGIN = 24, 4
_FLOOR_IN_EPSILONS = {"float16": 16, "float32": 1024}
"""An error must also exceed this share of 1 + |true value|, by the graph's narrowest float type."""

type MismatchKind = Literal["value", "shape", "throws", "accepts", "crashes"]


@dataclass(frozen=True)
class WrongElement:
    """An element that is wrong, by its output's position and its own."""

    output: int
    index: int
    allowed_error: float


@dataclass(frozen=True)
class GraphMismatch:
    kind: MismatchKind
    what: str
    expected: dict[str, Tensor]
    """It is empty if the graph should have been refused."""
    answer: BrowserAnswer
    element: WrongElement | None = None

    @property
    def symptom(self) -> str:
        """The kind or, for an exception, its words without the numbers of this one graph."""
        return self.answer.symptom if isinstance(self.answer, BrowserError) else self.kind


@np.errstate(all="ignore")
def mismatch_of(model: Model, graph: Graph, answer: BrowserAnswer) -> GraphMismatch | None:
    if isinstance(answer, Refused) and not isinstance(answer, Crashed):
        return None
    run = execute(Builder(model), graph)
    expected = run.tensors
    if not isinstance(answer, list):
        return GraphMismatch(
            "throws" if isinstance(answer, BrowserError) else "crashes", str(answer), expected, answer
        )
    for got, wanted in zip(answer, expected.values(), strict=True):
        if (got.data_type, got.shape) != (wanted.data_type, wanted.shape):
            shown = (show_descriptor(tensor.data_type, tensor.shape) for tensor in (got, wanted))
            return GraphMismatch("shape", "got {} for {}".format(*shown), expected, answer)
    floors = _floors(run)
    # Most graphs agree plainly, and the nudged runs would take most of the time.
    if _wrong_element(answer, expected, floors):
        # A sum of tolerances would not do, since a difference cancels digits and a comparison jumps.
        *_, spreads = Straying(model, graph).spreads(2, _NUDGED_RUNS, leans=True)
        allowed = [floor + _MARGIN * spread for floor, spread in zip(floors, spreads, strict=True)]
        if element := _wrong_element(answer, expected, allowed):
            pair = answer[element.output], list(expected.values())[element.output]
            shown = (show_number(tensor.array.flat[element.index]) for tensor in pair)
            return GraphMismatch("value", "got {} for {}".format(*shown), expected, answer, element)
    return None


def _wrong_element(
    answer: list[Tensor], expected: dict[str, Tensor], allowed: list[Array]
) -> WrongElement | None:
    for output, (got, wanted, bound) in enumerate(zip(answer, expected.values(), allowed, strict=True)):
        errors = np.abs(got.array.astype(float) - wanted.array.astype(float))
        excess = np.where(np.isfinite(bound), np.nan_to_num(errors - bound, nan=np.inf), 0)
        if excess.max() > 0:
            index = int(excess.argmax())
            return WrongElement(output, index, float(np.ravel(bound)[index]))
    return None


def _floors(run: Execution) -> list[Array]:
    floats = {operand.data_type for operand in run.operands.values()} & _FLOOR_IN_EPSILONS.keys()
    share = max((_FLOOR_IN_EPSILONS[name] * TYPES[name].epsilon for name in floats), default=0)
    return [(share if is_float(it) else 0) * (1 + np.abs(it.astype(float))) for it in run.outputs.values()]

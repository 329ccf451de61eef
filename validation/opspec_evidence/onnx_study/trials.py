"""Runs the forms of one model on its inputs, and scores each against float32 on the CPU."""

import math
import statistics
from dataclasses import dataclass

import numpy as np
from onnx import ModelProto, helper

from opspec_check.backends.interface import OnnxAnswer, OnnxRequest, Refused
from opspec_check.backends.worker import Worker
from opspec_evidence.onnx_study.scores import Deviation, deviation
from opspec_model.values.data_types import Array


@dataclass(frozen=True)
class ScoredRun:
    error: float
    outputs: dict[str, Deviation]
    seconds: float | None
    fell_back: tuple[tuple[str, str], ...]

    @property
    def has_other_shape(self) -> bool:
        """If so, nothing is known of its error."""
        return math.isinf(self.error) and any(output.has_other_shape for output in self.outputs.values())


@dataclass(frozen=True)
class ModelRunner:
    worker: Worker
    feeds: dict[str, Array]
    as_written: bool = False

    def answer(
        self, model: ModelProto, feeds: dict[str, Array] | None = None, repeats: int = 0
    ) -> OnnxAnswer:
        """Each feed is given in the type that this form of the model takes. Raises Refused."""
        given = self.feeds if feeds is None else feeds
        types = {value.name: value.type.tensor_type.elem_type for value in model.graph.input}
        typed = {name: given[name].astype(helper.tensor_dtype_to_np_dtype(types[name])) for name in types}
        request = OnnxRequest(
            model.SerializeToString(),
            typed,
            allow_fallback=True,
            as_written=self.as_written,
            timed_runs=repeats,
        )
        return self.worker.run_onnx(request)

    def outputs(self, model: ModelProto, feeds: dict[str, Array] | None = None) -> dict[str, Array]:
        return self.answer(model, feeds).outputs

    def score(self, model: ModelProto, reference: dict[str, Array], repeats: int = 0) -> ScoredRun:
        answer = self.answer(model, repeats=repeats)
        if missing := reference.keys() - answer.outputs.keys():
            raise Refused(f"it gives no output '{min(missing)}'")
        outputs = {
            name: deviation(np.asarray(answer.outputs[name]), true) for name, true in reference.items()
        }
        # An index flips at a near tie, so integers decide only where there is nothing else.
        floats = [name for name, true in reference.items() if true.dtype.kind == "f"]
        error = max(outputs[name].error for name in floats or outputs)
        seconds = statistics.median(answer.seconds) if answer.seconds else None
        return ScoredRun(error, outputs, seconds, answer.fell_back)

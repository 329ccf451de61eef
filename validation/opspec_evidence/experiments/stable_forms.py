"""The activations' snippets on real runtimes, and the proposed tests of reduceLogSumExp there."""

from typing import Any

import numpy as np

from opspec_check.backends.registry import ONNX_BACKENDS
from opspec_check.numerics.distances import ulp_distances
from opspec_check.verify.backend_runner import BackendRunner, runner_on
from opspec_check.verify.runner import Runner
from opspec_check.verify.verdicts import VIAS, Verdict
from opspec_evidence.sweep import INPUTS
from opspec_model import Model, Op
from opspec_model.data_types import Array
from opspec_model.graph import Call, Case, Graph, Tensor
from opspec_model.wording import show_nested
from opspec_model.yaml_cases import own_cases

PROPOSAL = "stable-decompositions"

_SIZES = np.concatenate([np.linspace(0, 20, 8_000), np.geomspace(1e-38, 3e38, 2_000)])
FLOAT32_INPUTS = np.concatenate([-_SIZES, _SIZES]).astype(np.float32)


def run(model: Model, backend: str | None = None, stored: dict[str, Any] | None = None) -> dict[str, Any]:
    """With `backend`, the others keep their stored results."""
    found = {row["name"]: row for row in (stored or {}).get("backends", ())}
    for name in [backend] if backend else ONNX_BACKENDS:
        with runner_on(name, model) as runner:
            results = {"activations": activations(runner), "reduceLogSumExp": _cases(runner)}
            found[name] = {**runner.as_data(), "title": ONNX_BACKENDS[name].title, **results}
    backends = list(found.values())
    return {"float32Inputs": FLOAT32_INPUTS.size, "float16Inputs": INPUTS.size, "backends": backends}


def activations(runner: BackendRunner) -> list[dict[str, Any]]:
    single, half = activation_errors(runner, FLOAT32_INPUTS), activation_errors(runner, INPUTS)
    return [{"op": op, "float32": single[op], "float16": half[op]} for op in sorted(single)]


def activation_errors(runner: BackendRunner, inputs: Array) -> dict[str, float | str]:
    """Each snippet's worst error against the kernel: over 1 + |true value| in float32, in ULP in float16."""
    model = runner.model
    cases = [_sweep(op, inputs) for op in model.ops.values() if "Activation" in op.definition.category]
    results = runner.run_all([(case, ("decomposition",)) for case in cases])
    return {
        case.name: _error(result.verdicts[0], Runner(model).run(case).verdicts[0], inputs.dtype.name)
        for case, result in zip(cases, results, strict=True)
    }


def _sweep(op: Op, inputs: Array) -> Case:
    """Rows of two, for softmax. The options have their defaults."""
    slope = np.array([0.25], inputs.dtype)
    values = {"input": Tensor.of(inputs.reshape(-1, 2)), "slope": Tensor.of(slope), "axis": 1}
    return Case(op.name, Graph.of(Call(op.name, {name: values[name] for name in op.definition.arguments})))


def _error(verdict: Verdict, kernel: Verdict, data_type: str) -> float | str:
    """A number, or in words why there is none."""
    if not verdict.outputs:
        return f"{verdict.status}: {verdict.reason}"
    got, true = _values(verdict), _values(kernel)
    if not np.isfinite(got).all():
        return "not finite"
    if data_type == "float16":
        return int(ulp_distances(got, true, data_type).max())
    return float(f"{np.max(np.abs(got.astype(float) - true) / (1 + np.abs(true.astype(float)))):.2g}")


def _cases(runner: BackendRunner) -> list[dict[str, Any]]:
    """The op's own cases: by the runtime's own operator (`kernel`), and by the snippet."""
    cases = [case for case in own_cases(runner.model.op("reduceLogSumExp")) if case.graph.needs_values]
    results = runner.run_all([(case, VIAS) for case in cases])
    return [
        {"case": case.name}
        | {
            it.via: {"status": it.status, "gives": show_nested(_values(it)) if it.outputs else it.reason}
            for it in result.verdicts
        }
        for case, result in zip(cases, results, strict=True)
    ]


def _values(verdict: Verdict) -> Array:
    return next(iter(verdict.outputs.values())).array

"""The activations' snippets on real runtimes, and the proposed tests of reduceLogSumExp there."""

import math
from typing import Any

from opspec_check.backends.registry import CASE_BACKENDS, PUBLISHED_BACKENDS
from opspec_check.cases.verdicts import VIAS, Verdict
from opspec_check.real_runtimes.activation_errors import FLOAT32_INPUTS, activation_errors
from opspec_check.real_runtimes.backend_runner import BackendRunner
from opspec_check.real_runtimes.runners import runner_on
from opspec_evidence.sweep import INPUTS
from opspec_model import Model
from opspec_model.definitions.yaml_cases import own_cases
from opspec_model.values.wording import show_nested

PROPOSAL = "stable-decompositions"


def run(model: Model, backend: str | None = None, stored: dict[str, Any] | None = None) -> dict[str, Any]:
    """With `backend`, the others keep their stored results."""
    found = {row["name"]: row for row in (stored or {}).get("backends", ())}
    for name in [backend] if backend else PUBLISHED_BACKENDS:
        with runner_on(name, model) as runner:
            results = {"activations": _activations(runner), "reduceLogSumExp": _cases(runner)}
            found[name] = {**runner.as_data(), "title": CASE_BACKENDS[name].title, **results}
    backends = list(found.values())
    return {"float32Inputs": FLOAT32_INPUTS.size, "float16Inputs": INPUTS.size, "backends": backends}


def _activations(runner: BackendRunner) -> list[dict[str, Any]]:
    """Each snippet's worst error: over 1 + |true value| in float32, and in ULP on every finite float16."""
    ops = runner.model.ops.values()
    single, half = activation_errors(runner, ops), activation_errors(runner, ops, INPUTS)
    return [{"op": op, "float32": _stored(single[op]), "float16": _stored(half[op])} for op in sorted(single)]


def _stored(error: float | str) -> float | str:
    if isinstance(error, str) or math.isinf(error):
        return str(error)
    return int(error) if error.is_integer() else float(f"{error:.2g}")


def _cases(runner: BackendRunner) -> list[dict[str, Any]]:
    """Return the op's own cases: by the runtime's own operator (`kernel`), and by the snippet."""
    cases = [case for case in own_cases(runner.model.op("reduceLogSumExp")) if case.graph.needs_values]
    results = runner.run_all([(case, VIAS) for case in cases])
    return [
        {"case": case.name}
        | {verdict.via: {"status": verdict.status, "gives": _gives(verdict)} for verdict in result.verdicts}
        for case, result in zip(cases, results, strict=True)
    ]


def _gives(verdict: Verdict) -> str:
    return ", ".join(show_nested(output.array) for output in verdict.outputs.values()) or verdict.reason

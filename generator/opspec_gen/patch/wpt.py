"""Writes cases as files for web-platform-tests."""

import re
from collections.abc import Sequence
from typing import Any

from opspec_gen.patch import javascript
from opspec_gen.patch.templating import render
from opspec_model import Model, Op
from opspec_model.graph import Case, Tensor
from opspec_model.support import support_limits

SUFFIX = ".tentative.https.any.js"


def file_name(op: str, proposal: str) -> str:
    """WPT's stem for the op, then the proposal, so that no file of today's suite is overwritten."""
    stem = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", op).lower()
    topic = proposal.replace("-", "_")
    return (stem if topic.replace("_", "") == op.lower() else f"{stem}-{topic}") + SUFFIX


def conformance_file(model: Model, op: Op, cases: Sequence[Case], proposal: str, is_new: bool = False) -> str:
    accumulation = model.accumulation
    asks = accumulation and any(accumulation.option in options_of(case) for case in cases)
    notes = []
    if is_new:
        limits = {name: row for name, row in support_limits(model)[op.name].items() if name in op.limits}
        notes = ["", f"Add these limits for {op.name} to ../resources/minimum_datatype_set.json:"]
        notes += javascript.literal(limits).split("\n")
    return render(
        "conformance.any.js.jinja",
        subject=f"{op.name} operation ({proposal})",
        proposal=proposal,
        notes=notes,
        tests_name=f"{op.name}Tests",
        tests=javascript.literal([_test(op, case) for case in cases]),
        accumulation=accumulation if asks else None,
    )


def validation_file(model: Model, calls: Sequence[Case], others: Sequence[str], proposal: str) -> str:
    """Tests of the accumulator option's errors and limits, from one valid call of each op."""
    assert model.accumulation
    return render(
        "validation.any.js.jinja",
        proposal=proposal,
        accumulation=model.accumulation,
        types=javascript.literal(list(model.accumulation.types)),
        calls=javascript.literal([_call(model, case) for case in calls]),
        others=javascript.literal([javascript.Code(javascript.literal(name)) for name in others], taken=31),
    )


def options_of(case: Case) -> dict[str, Any]:
    return case.graph.calls[0].options


def _test(op: Op, case: Case) -> dict[str, Any]:
    assert case.tolerance
    return {
        "name": case.name if case.name.startswith(op.name) else f"{op.name}: {case.name}",
        "tolerance": {"metricType": case.tolerance.metric, "value": case.tolerance.value},
        "graph": case.graph.layout(javascript.tensor_data),
    }


def _call(model: Model, case: Case) -> dict[str, Any]:
    """A case's call without its data. Operands of the first one's type take the type under test."""
    assert model.accumulation
    call = case.graph.call.without(model.accumulation.option)
    first_name, first = next(iter(model.op(call.op).inputs.items()))
    usual_type = call.tensors[0][1].data_type

    def described(_: str, tensor: Tensor) -> dict[str, Any]:
        own_type = {} if tensor.data_type == usual_type else {"dataType": tensor.data_type}
        return {"operand": list(tensor.shape)} | own_type

    call = call.mapped(described)
    return {
        "name": call.op,
        "args": list(call.arguments.values()),
        "options": call.options,
        "input": first_name,
        "dataTypes": [name for name in model.accumulation.types if name in first.types],
        "takesInt32": "int32" in first.types,
    }

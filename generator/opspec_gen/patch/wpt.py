"""Writes cases as files for web-platform-tests."""

import re
from collections.abc import Sequence
from typing import Any

from opspec_gen.model import Model, Op
from opspec_gen.model.cases import SPELLED_NUMBERS
from opspec_gen.model.support import support_limits
from opspec_gen.patch import javascript
from opspec_gen.patch.templating import render

type Case = dict[str, Any]
"""In the JSON format of WPT's cases, with one operator and a tolerance."""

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
    return dict(case["graph"]["operators"][0]["arguments"][-1].get("options", {}))


def _test(op: Op, case: Case) -> dict[str, Any]:
    graph, name = case["graph"], case["name"]
    return {
        "name": name if name.startswith(op.name) else f"{op.name}: {name}",
        "tolerance": {"metricType": case["tolerance"]["metric"], "value": case["tolerance"]["value"]},
        "graph": {
            "inputs": _tensors(graph["inputs"]),
            "operators": [
                operator | {"arguments": _with_numbers(operator["arguments"])}
                for operator in graph["operators"]
            ],
            "expectedOutputs": _tensors(graph["expectedOutputs"]),
        },
    }


def _tensors(tensors: dict[str, Any]) -> dict[str, Any]:
    def data(tensor: dict[str, Any]) -> object:
        descriptor = tensor["descriptor"]
        return javascript.tensor_data(tensor["data"], descriptor["shape"], descriptor["dataType"])

    return {name: tensor | {"data": data(tensor)} for name, tensor in tensors.items()}


def _with_numbers(value: Any) -> Any:
    if value in SPELLED_NUMBERS or (isinstance(value, dict) and value.keys() == {"bigint"}):
        return javascript.number(value)
    if isinstance(value, dict):
        return {key: _with_numbers(item) for key, item in value.items()}
    return [_with_numbers(item) for item in value] if isinstance(value, list) else value


def _call(model: Model, case: Case) -> dict[str, Any]:
    """A case's call without its data. Operands of the first one's type take the type under test."""
    assert model.accumulation
    inputs, operator = case["graph"]["inputs"], case["graph"]["operators"][0]
    op = model.op(operator["name"])
    first_name, first = next(iter(op.inputs.items()))
    usual_type = next(iter(inputs.values()))["descriptor"]["dataType"]

    def described(value: Any) -> Any:
        if isinstance(value, str) and value in inputs:
            descriptor = inputs[value]["descriptor"]
            own_type = {} if descriptor["dataType"] == usual_type else {"dataType": descriptor["dataType"]}
            return {"operand": descriptor["shape"]} | own_type
        return [described(item) for item in value] if isinstance(value, list) else _with_numbers(value)

    arguments = [value for group in operator["arguments"] for key, value in group.items() if key != "options"]
    options = {key: value for key, value in options_of(case).items() if key != model.accumulation.option}
    return {
        "name": op.name,
        "args": described(arguments),
        "options": {key: described(value) for key, value in options.items()},
        "input": first_name,
        "dataTypes": [name for name in model.accumulation.types if name in first.types],
        "takesInt32": "int32" in first.types,
    }

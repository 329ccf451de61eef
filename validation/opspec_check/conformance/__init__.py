"""Conformance cases that a float32 accumulator passes and a float16 one fails."""

from typing import Any

import numpy as np

from opspec_check.conformance.recipes import RECIPES, Recipe, Tensor
from opspec_gen.model import Model, Op

__all__ = ["generate", "kind_of"]


def generate(model: Model) -> list[dict[str, Any]]:
    """The cases of the model's ops that take `accumulatorType`, in the JSON form of WPT's cases."""
    if model.accumulation is None:
        return []
    request = {model.accumulation.option: "float32"}
    return [
        _spell(op, recipe, request)
        for op in model.ops.values()
        if op.definition.accumulates and op.name in RECIPES
        for recipe in RECIPES[op.name]()
    ]


def kind_of(case: dict[str, Any]) -> str:
    """What a generated case tests: `precision` or `range`."""
    return str(case["name"].split()[3].rstrip(":"))


def _spell(op: Op, recipe: Recipe, request: dict[str, str]) -> dict[str, Any]:
    values = recipe.values | request
    named = {name: name if isinstance(value, Tensor) else value for name, value in values.items()}
    arguments = [{name: named.pop(name)} for name in op.definition.arguments]
    outputs = (
        [f"output{index}" for index in range(len(recipe.expected))] if op.returns_sequence else ["output"]
    )
    operator = {
        "name": op.name,
        "arguments": [*arguments, {"options": named}],
        "outputs": outputs if op.returns_sequence else outputs[0],
    }
    return {
        "name": f"{op.name} float16 accumulatorType=float32 {recipe.kind}: {recipe.title}",
        "tolerance": {"metric": "ULP", "value": recipe.tolerance},
        "graph": {
            "inputs": {name: _tensor(value) for name, value in values.items() if isinstance(value, Tensor)},
            "operators": [operator],
            "expectedOutputs": dict(zip(outputs, map(_tensor, recipe.expected), strict=True)),
        },
    }


def _tensor(tensor: Tensor) -> dict[str, Any]:
    with np.errstate(over="ignore"):
        halves = np.asarray(tensor.data, np.float16)
    data = [_number(value) for value in halves.ravel().tolist()]
    return {
        "data": data if halves.ndim else data[0],
        "descriptor": {"shape": list(tensor.shape), "dataType": "float16"},
        **({"constant": True} if tensor.constant else {}),
    }


def _number(value: float) -> float | str:
    if np.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return int(value) if value.is_integer() else value

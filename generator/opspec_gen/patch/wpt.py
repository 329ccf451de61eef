"""Writes cases as files for web-platform-tests."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from opspec_gen.patch import javascript
from opspec_gen.patch.templating import render
from opspec_gen.render.option_scripts import BUILD_FUNCTION, VALIDATION_TESTS, option_script, options_with
from opspec_model import Model, Op
from opspec_model.values.data_types import TYPES, UNDECLARED_TYPES
from opspec_model.values.graph import Call, Case, Graph, Reference, Tensor

SPEC_URL = "https://webmachinelearning.github.io/webnn/"
SUFFIX = ".tentative.https.any.js"
_KNOWN_TYPES = (*UNDECLARED_TYPES, "int4", "uint4")


def file_name(op: str, proposal: str) -> str:
    """Return WPT's stem for the op, then the proposal, so that no file of today's suite is overwritten."""
    stem = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", op.replace("NaN", "Nan")).lower()
    topic = proposal.replace("-", "_")
    return (stem if topic.replace("_", "") == op.lower() else f"{stem}-{topic}") + SUFFIX


def minimum_limits(before: Op | None, op: Op) -> list[str]:
    """A note for the top of a file, if the op's entry in WPT's list of required limits is new or differs."""

    def entry(one: Op) -> dict[str, Any]:
        return {
            name: {
                "dataTypes": row.required_types,
                "rankRange": {"min": row.required_ranks.min, "max": row.required_ranks.max},
            }
            for name, row in one.limits.items()
        }

    if before and entry(before) == entry(op):
        return []
    rows = ",\n".join(
        f'    "{name}": {{\n'
        + ",\n".join(f'      "{key}": {json.dumps(cell)}' for key, cell in row.items())
        + "\n    }"
        for name, row in entry(op).items()
    )
    text = f'{{\n  "{op.name}": {{\n{rows}\n  }}\n}}'
    return ["", "Merge this into ../resources/minimum_datatype_set.json:", *text.split("\n")]


def conformance_file(
    model: Model,
    op: Op,
    cases: Sequence[Case],
    proposal: str,
    notes: Sequence[str] = (),
    takes_one_test: bool = False,
) -> str:
    asked = next(filter(None, (option_with_build_function(model, case) for case in cases)), "")
    return render(
        "conformance.any.js.jinja",
        subject=f"{op.name} operation ({proposal})",
        proposal=proposal,
        notes=notes,
        takes_one_test=takes_one_test,
        tests_name=f"{op.name}Tests",
        tests=javascript.literal([_test(op, case) for case in cases]),
        build_function=asked and option_script(model, asked, BUILD_FUNCTION),
        build_name=f"buildWith{asked[0].upper()}{asked[1:]}" if asked else "buildAndExecuteGraph",
    )


def option_with_build_function(model: Model, case: Case) -> str | None:
    """Return a shared option of the case that a browser may lack, so that its tests first ask for it."""
    return next((name for name in options_with(model, BUILD_FUNCTION) if name in options_of(case)), None)


def option_file(
    model: Model, option: str, calls: Sequence[Case], others: Sequence[str], proposal: str
) -> str:
    """Return a shared option's own tests of its errors and limits, from one valid call of each op."""
    text = option_script(
        model,
        option,
        VALIDATION_TESTS,
        proposal=proposal,
        address=SPEC_URL,
        calls=javascript.literal([_call(model, option, case) for case in calls]),
        others=javascript.literal([javascript.Code(javascript.literal(name)) for name in others], taken=31),
    )
    return text + "\n"


def options_of(case: Case) -> dict[str, Any]:
    return case.graph.calls[0].options


def _test(op: Op, case: Case) -> dict[str, Any]:
    case = _with_casts(case)
    assert case.tolerance
    return {
        "name": case.name if case.name.startswith(op.name) else f"{op.name}: {case.name}",
        **({"requirement": f"{SPEC_URL}#{case.requirement}"} if case.requirement else {}),
        "tolerance": {"metricType": case.tolerance.metric, "value": case.tolerance.value},
        "graph": case.graph.layout(javascript.tensor_data),
    }


def _with_casts(case: Case) -> Case:
    """WPT's utils.js cannot fill or compare a type that it lacks, so that goes in and out by a cast."""
    graph, tolerance = case.graph, case.tolerance
    inputs = {name: tensor for name, tensor in graph.inputs.items() if tensor.data_type not in _KNOWN_TYPES}
    outputs = {
        name: tensor for name, tensor in graph.expected.items() if tensor.data_type not in _KNOWN_TYPES
    }
    if not (inputs or outputs):
        return case

    def wide(tensor: Tensor) -> Tensor:
        kind = TYPES[tensor.data_type]
        values = (
            tensor.array.astype(float).clip(kind.lowest, kind.largest) if kind.saturates else tensor.array
        )
        values = values.astype(kind.dtype).astype(float if kind.is_float else int)
        return replace(tensor, data_type="float32" if kind.is_float else "int32", data=values)

    def cast(source: str, data_type: str, target: str) -> Call:
        return Call("cast", {"input": Reference(source), "dataType": data_type}, outputs=target)

    calls = (
        *(cast(f"{name}Wide", tensor.data_type, name) for name, tensor in inputs.items()),
        *graph.calls,
        *(cast(name, wide(tensor).data_type, f"{name}Wide") for name, tensor in outputs.items()),
    )
    sides = [
        dict(
            (f"{name}Wide", wide(tensor)) if name in chosen else (name, tensor)
            for name, tensor in tensors.items()
        )
        for tensors, chosen in ((graph.inputs, inputs), (graph.expected, outputs))
    ]
    floats = [TYPES[tensor.data_type] for tensor in outputs.values() if TYPES[tensor.data_type].is_float]
    if tolerance and tolerance.metric == "ULP" and floats:
        tolerance = replace(tolerance, value=tolerance.value * floats[0].epsilon / TYPES["float32"].epsilon)
    return replace(case, graph=Graph(sides[0], calls, sides[1]), tolerance=tolerance)


def _call(model: Model, option: str, case: Case) -> dict[str, Any]:
    """Return a case's call without its data. Operands of the first one's type take the type under test."""
    call = case.graph.call.without(option)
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
        "dataTypes": list(first.types),
    }

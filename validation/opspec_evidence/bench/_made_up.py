"""Inputs of any size for the commands. No two of their ops or cases are alike, so no cache flatters them."""

import json
import random
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

from opspec_model.files.text import write_text

PROPOSAL = "made-up"
_WIDTH = 64


def write_project(folder: Path, count: int) -> list[str]:
    """Write a project whose one proposal adds so many ops, and return their names."""
    names = [f"madeUp{index}" for index in range(count)]
    manifest = {"title": "Made-up ops", "summary": "It adds ops that are there to be timed."}
    documents: dict[str, Any] = {"opspec.yaml": {}, f"spec/{PROPOSAL}/proposal.yaml": manifest}
    for index, name in enumerate(names):
        documents[f"opdefs/{name}.yaml"] = _definition(name, index + 2)
    for path, document in documents.items():
        write_text(folder / path, json.dumps({"format": 1, **document}, indent=1))
    write_text(folder / f"spec/{PROPOSAL}/pr.md", "# Made-up ops\n\nThey are there to be timed.\n")
    return names


def _definition(name: str, factor: int) -> dict[str, Any]:
    options = f"ML{name[0].upper()}{name[1:]}Options"
    axis = {"type": "[EnforceRange] unsigned long", "default": 0, "description": "The axis to search along."}
    op = {
        "proposal": PROPOSAL,
        "description": f"Gives {factor} times the greatest magnitude along an axis.",
        "formula": f"{factor} × max(|x|)",
        "arguments": {"input": {"description": "The input tensor."}},
        "options": options,
        "supportLimits": "MLSingleInputSupportLimits",
        "operands": {
            "input": {"types": ["float32", "float16"], "ranks": "1 to N"},
            "output": {
                "types": "same as input",
                "ranks": "same as input",
                "shape": "reducedShape(input.shape, [options.axis], true)",
            },
        },
        "checks": [
            {"require": "options.axis < input.shape.length"},
            {"require": f"input.shape[options.axis] !== {1000 + factor}"},
        ],
        "decomposition": "const most = builder.reduceMax(builder.abs(input), "
        "{axes: [options.axis ?? 0], keepDimensions: true});\n"
        f"return builder.mul(most, builder.constant(input.dataType, {factor}));\n",
        "tolerance": 1,
        "cases": [{"name": "a row", "arguments": {"input": [1, -3, 2]}, "expect": [3 * factor]}],
    }
    return {"dictionaries": {options: {"members": {"axis": axis}}}, "ops": {name: op}}


def write_cases(path: Path, count: int) -> None:
    """Write graphs of two calls, each with its own shape and numbers."""
    draw, cases = random.Random(0), []
    for index in range(count):
        shape = [draw.randint(1, 6) for _ in range(3)]
        data = [round(draw.uniform(-4, 4), 3) for _ in range(shape[0] * shape[1] * shape[2])]
        graph = {
            "inputs": {"x": {"data": data, "descriptor": {"shape": shape, "dataType": "float32"}}},
            "operators": [
                {"name": "softmax", "arguments": [{"input": "x"}, {"axis": index % 3}], "outputs": "y"},
                {"name": "mul", "arguments": [{"a": "x"}, {"b": "y"}], "outputs": "z"},
            ],
        }
        cases.append({"name": f"case {index}", "graph": graph})
    write_text(path, json.dumps({"format": 1, "cases": cases}))


def write_model(folder: Path, layers: int) -> None:
    """Write `net.onnx`, a stack of matmuls with activations, and `net.npz`, its input."""
    import onnx
    from onnx import helper

    draw, nodes, weights = np.random.default_rng(0), [], []
    for layer in range(layers):
        numbers = np.linalg.qr(draw.standard_normal((_WIDTH, _WIDTH)))[0].astype(np.float32)
        weights.append(onnx.numpy_helper.from_array(numbers, f"w{layer}"))
        nodes.append(helper.make_node("MatMul", [f"x{layer}", f"w{layer}"], [f"y{layer}"]))
        nodes.append(helper.make_node("Tanh", [f"y{layer}"], [f"x{layer + 1}"]))
    first, last = (
        [helper.make_tensor_value_info(f"x{layer}", onnx.TensorProto.FLOAT, [8, _WIDTH])]
        for layer in (0, layers)
    )
    graph = helper.make_graph(nodes, "stack", first, last, weights)
    onnx.save(
        helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)]), folder / "net.onnx"
    )
    np.savez(folder / "net.npz", x0=draw.standard_normal((8, _WIDTH), np.float32))


def write_repository(folder: Path, count: int) -> None:
    """Write a git repository that is laid out like WPT, with so many files."""
    for index in range(count):
        write_text(folder / f"webnn/conformance_tests/{index}.any.js", f"// Test {index}\n" * 1000)
    author = (
        "-c",
        "user.name=opspec",
        "-c",
        "user.email=opspec@example.invalid",
        "-c",
        "commit.gpgsign=false",
    )
    for words in (("init",), ("add", "."), (*author, "commit", "--message", "Add tests")):
        subprocess.run(["git", "-C", folder, *words], check=True, capture_output=True)

"""Writes each call of a graph's trace as ONNX nodes."""

from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
from onnx import helper, numpy_helper

from opspec_check.formats.onnx import elementwise, images, movement, recurrent, sums
from opspec_check.formats.onnx.nodes import OPSET, Nodes, OnnxCall, OnnxValue, constant, element_type
from opspec_check.numerics.conversion import narrow
from opspec_check.runtime.calls import BoundCall
from opspec_check.runtime.errors import NotExecuted
from opspec_check.runtime.execution import Via
from opspec_check.runtime.kernels.originals import as_original, was_valid
from opspec_check.runtime.traces import trace
from opspec_model import Model
from opspec_model.values.data_types import TYPES, Array, is_float
from opspec_model.values.graph import Graph, Tensor
from opspec_model.values.operand import Operand

_IR_VERSION = 10

TRANSLATORS = {
    op: translator
    for module in (elementwise, images, movement, recurrent, sums)
    for op, translator in module.TRANSLATORS.items()
}


@dataclass(frozen=True)
class OnnxModel:
    """Its inputs and outputs have the graph's names, except where ONNX does not allow that."""

    content: bytes
    inputs: dict[str, Tensor]
    output_names: dict[str, str]

    @property
    def feeds(self) -> dict[str, Array]:
        return {
            name: np.array(narrow(fed.array, fed.data_type), order="C") for name, fed in self.inputs.items()
        }

    def read(self, outputs: dict[str, Array]) -> dict[str, Array]:
        found = {name: outputs[own] for name, own in self.output_names.items()}
        return {
            name: array.astype(np.uint8) if array.dtype == bool else array for name, array in found.items()
        }


def write_onnx(model: Model, graph: Graph, via: Via = "kernel") -> OnnxModel:
    """By decomposition, it writes what each snippet builds. The ops that a snippet calls are not decomposed.

    Raises NotExecuted for what ONNX cannot express, and what `trace` raises.
    """
    traced, nodes = trace(model, graph, via), Nodes()
    values = {operand: OnnxValue(operand.data_type, operand.shape) for operand in traced.inputs}

    def value_of(item: Any) -> Any:
        if isinstance(item, list):
            return [value_of(inner) for inner in item]
        if isinstance(item, Operand) and item not in values:
            values[item] = constant(np.asarray(item.data))
        return values[item] if isinstance(item, Operand) else item

    for call, results in traced.calls:
        for result, value in zip(results, _translate(nodes, call, results, value_of), strict=True):
            value.shape = result.shape
            values[result] = value

    inputs = {values[operand]: named for operand, named in traced.inputs.items()}
    return _model(nodes, inputs, {name: value_of(operand) for name, operand in traced.outputs.items()})


def _translate(nodes: Nodes, call: BoundCall, results: list[Operand], value_of: Any) -> list[OnnxValue]:
    op, old = call.op, as_original(call)
    if old is None or (op.definition.reference and not was_valid(call)):
        raise NotExecuted(f"ONNX has no form for what a proposal adds to {op.name}")
    if old.op.name not in TRANSLATORS:
        advice = "; --via decomposition runs its snippet" if op.definition.decomposition else ""
        raise NotExecuted(f"{op.name} is not written as ONNX{advice}")
    given = {name: value_of(value) for name, value in old.values.items()}
    outputs = [result.descriptor for result in results]

    # No ONNX op takes an accumulator's type. Casts around the op are the way to ask for a wider one.
    wide = call.requested_accumulator
    widens = wide and is_float(call.data_type) and TYPES[wide].bits > TYPES[call.data_type].bits
    if wide and widens:
        given |= {
            name: nodes.cast(value, wide) for name, value in given.items() if isinstance(value, OnnxValue)
        }
        outputs = [replace(output, data_type=wide) for output in outputs]

    translated = OnnxCall(old.op.name, given, outputs, nodes)
    found = TRANSLATORS[old.op.name](nodes, translated)
    shared = op.model.shared_options
    heeded = {
        "label",
        *translated.read,
        *(option for option in op.shared_options if shared[option].accumulator_types),
    }
    for name, member in old.op.options.items():
        if name not in heeded and old.options[name] != member.default:
            raise NotExecuted(f"{op.name}'s option {name} is not written as ONNX")
    values = found if isinstance(found, list) else [found]
    return [nodes.cast(value, call.data_type) for value in values] if widens else values


def _model(
    nodes: Nodes, inputs: dict[OnnxValue, tuple[str, Tensor]], outputs: dict[str, OnnxValue]
) -> OnnxModel:
    for name, value in outputs.items():
        # Each output must come from a node.
        if value in inputs or value.constant is not None:
            outputs[name] = nodes.add("Identity", value)
            outputs[name].shape = value.shape
    taken = {*outputs, *(name for name, _ in inputs.values())}
    fresh = (name for index in count() if (name := f"v{index}") not in taken)
    offered = [(value, name) for value, (name, _) in inputs.items()]
    offered += [(value, name) for name, value in outputs.items()]
    names: dict[OnnxValue, str] = {}
    for value, name in offered:
        if name.isidentifier() and name not in names.values():
            names.setdefault(value, name)

    def name_of(value: OnnxValue) -> str:
        return names.get(value) or names.setdefault(value, next(fresh))

    def described(value: OnnxValue) -> Any:
        return helper.make_tensor_value_info(name_of(value), element_type(value.data_type), value.shape)

    used = dict.fromkeys(value for node in nodes.written for value in node.inputs if value)
    body = helper.make_graph(
        [node.proto(name_of) for node in nodes.written],
        "opspec",
        [described(value) for value in inputs if value in used],
        [described(value) for value in dict.fromkeys(outputs.values())],
        [
            numpy_helper.from_array(value.constant, name_of(value))
            for value in used
            if value.constant is not None
        ],
    )
    proto = helper.make_model(body, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=_IR_VERSION)
    return OnnxModel(
        proto.SerializeToString(),
        {name_of(value): tensor for value, (_, tensor) in inputs.items() if value in used},
        {name: name_of(value) for name, value in outputs.items()},
    )

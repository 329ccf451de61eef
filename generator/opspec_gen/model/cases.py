"""An op's own cases, spelled out as WPT spells its cases."""

import math
from typing import Any

from opspec_gen.errors import InputError, did_you_mean
from opspec_gen.model.limits import MAX_ELEMENTS, MAX_RANK, Limits
from opspec_gen.model.model import Defined, Op
from opspec_gen.model.schema import DATA_TYPES, Parameter
from opspec_gen.yaml_reader import Node

SPELLED_NUMBERS = ("NaN", "Infinity", "-Infinity", "-0")
"""The numbers that JSON lacks, as a case writes them."""


def own_cases(op: Op) -> list[Defined[dict[str, Any]]]:
    """Each case as `{name, graph}`, with `tolerance` where it has its own. Numbers stay Python's."""
    cases: dict[str, Defined[dict[str, Any]]] = {}
    for index, case in enumerate(op.definition.cases):
        node = op.node.child("cases", index)
        if case.name in cases:
            raise InputError(f"{op.name} already has a case named '{case.name}'", node.at("name"))
        spelled: dict[str, Any] = {"name": case.name, "graph": _Graph(op, case.data_type, node).spell()}
        if case.tolerance is not None:
            spelled["tolerance"] = {"metric": "ULP", "value": case.tolerance}
        cases[case.name] = Defined(spelled, node)
    return list(cases.values())


def spell_call(op: Op, data_type: str, node: Node) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The inputs and the operator's arguments, for `arguments` and `options` written as in a case."""
    graph = _Graph(op, data_type, node)
    return graph.inputs, graph.arguments()


class _Graph:
    def __init__(self, op: Op, data_type: str, node: Node) -> None:
        self.op, self.data_type, self.node = op, data_type, node
        self.inputs: dict[str, Any] = {}

    def arguments(self) -> list[dict[str, Any]]:
        parameters = self.op.definition.arguments
        given = self.values("arguments", dict(parameters))
        if missing := [name for name in parameters if name not in given]:
            raise InputError(f"the case lacks the argument '{missing[0]}'", self.node.at("arguments"))
        arguments = [{name: given[name]} for name in parameters]
        options = self.values("options", dict(self.op.options)) if self.node.value.get("options") else {}
        return [*arguments, {"options": options}] if options else arguments

    def spell(self) -> dict[str, Any]:
        arguments = self.arguments()
        given = {name: value for group in arguments for name, value in group.get("options", group).items()}
        expect = self.node.child("expect")
        nodes = _items(expect) if self.op.returns_sequence else [expect]
        expected = {
            f"output{index}" if self.op.returns_sequence else "output": _tensor(
                node, self.output_type(self.op.output_limits(index), given)
            )
            for index, node in enumerate(nodes)
        }
        outputs = list(expected) if self.op.returns_sequence else "output"
        operator = {"name": self.op.name, "arguments": arguments, "outputs": outputs}
        return {"inputs": self.inputs, "operators": [operator], "expectedOutputs": expected}

    def values(self, section: str, parameters: dict[str, Parameter]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name in self.node.value[section]:
            node = self.node.child(section, name)
            if name not in parameters:
                message = f"{self.op.name} has no {section[:-1]} '{name}'{did_you_mean(name, parameters)}"
                raise InputError(message, node.at())
            idl_type = parameters[name].idl_type
            if not idl_type.holds_operands:
                values[name] = node.value
            elif idl_type.name == "sequence":
                values[name] = [self.input(f"{name}{i}", name, item) for i, item in enumerate(_items(node))]
            else:
                values[name] = self.input(name, name, node)
        return values

    def input(self, name: str, operand: str, node: Node) -> str:
        self.inputs[name] = _tensor(node, self.usual_type(self.op.limits[operand]))
        return name

    def usual_type(self, row: Limits) -> str:
        """The case's type, unless the operand cannot have it, as with indices or a condition."""
        if row.same_type_as in self.inputs:
            return str(self.inputs[row.same_type_as]["descriptor"]["dataType"])
        is_first = row is next(iter(self.op.inputs.values())) and len(row.types) > 1
        return self.data_type if is_first or self.data_type in row.types else row.types[0]

    def output_type(self, row: Limits, given: dict[str, Any]) -> str:
        if row.type_from:
            return str(given.get(row.type_from) or self.op.options[row.type_from].default)
        return self.usual_type(row)


def _items(node: Node) -> list[Node]:
    if not isinstance(node.value, list):
        raise InputError("expected a list of tensors", node.at())
    return [node.child(index) for index in range(len(node.value))]


def _tensor(node: Node, data_type: str) -> dict[str, Any]:
    written = node.value if isinstance(node.value, dict) else {"data": node.value}
    keys = ("data", "shape", "dataType")
    for key in written:
        if key not in keys:
            raise InputError(f"unknown key '{key}'{did_you_mean(key, keys)}", node.at(key))
    if "data" not in written:
        raise InputError("the tensor lacks the key 'data'", node.at())
    data_type = written.get("dataType", data_type)
    if data_type not in DATA_TYPES:
        raise InputError(f"{data_type!r} is not a data type", node.at("dataType"))
    data, nesting = _flatten(node.child("data"))
    shape = written.get("shape", nesting)
    if not isinstance(shape, list) or not all(type(size) is int and size > 0 for size in shape):
        raise InputError(f"the shape {shape!r} is not a list of positive integers", node.at("shape"))
    if len(shape) > MAX_RANK or math.prod(shape) > MAX_ELEMENTS:
        message = f"this tensor is past the limit of rank {MAX_RANK} and {MAX_ELEMENTS:,} elements"
        raise InputError(message, node.at("shape"))
    if nesting and len(data) != math.prod(shape):
        message = f"the shape {shape} holds {math.prod(shape)} elements, but the data has {len(data)}"
        raise InputError(message, node.at("data"))
    return {"data": data if nesting else data[0], "descriptor": {"shape": list(shape), "dataType": data_type}}


def _flatten(node: Node) -> tuple[list[Any], list[int]]:
    value = node.value
    if not isinstance(value, list):
        if type(value) not in (int, float) and value not in SPELLED_NUMBERS:
            raise InputError(f"{value!r} is not a number", node.at())
        return [value], []
    if all(type(item) in (int, float) for item in value):
        return list(value), [len(value)]
    rows = [_flatten(item) for item in _items(node)]
    for index, (_, shape) in enumerate(rows):
        if shape != rows[0][1]:
            raise InputError(
                f"this row has the shape {shape}, but the first has {rows[0][1]}", node.at(index)
            )
    return [number for data, _ in rows for number in data], [len(rows), *rows[0][1]]

"""Reads the cases and calls that a definition holds."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from opspec_model.definitions.limits import Limits, require_type
from opspec_model.definitions.model import Op
from opspec_model.definitions.schema import Parameter
from opspec_model.errors import InputError, did_you_mean
from opspec_model.sources.yaml_reader import Node
from opspec_model.values.graph import (
    Call,
    Case,
    Graph,
    Tensor,
    Tolerance,
    dimension_fault,
    read_value,
    size_fault,
)
from opspec_model.values.js_values import read_number
from opspec_model.values.webidl import as_passed


def own_cases(op: Op) -> list[Case]:
    cases: dict[str, Case] = {}
    for index, case in enumerate(op.definition.cases):
        node = op.node.child("cases", index)
        if case.name in cases:
            raise InputError(f"{op.name} already has a case named '{case.name}'", node.at("name"))
        require_type(case.data_type, op.data_types, node.at("dataType"))
        tolerance = None if case.tolerance is None else Tolerance("ULP", case.tolerance)
        graph = _CaseReader(op, case.data_type, node, case.throws).graph()
        cases[case.name] = Case(case.name, graph, tolerance, "definition", partial(node.at))
    return list(cases.values())


def read_call(op: Op, data_type: str, node: Node) -> Call:
    """Read a call from `arguments` and `options`, written as in a case."""
    return _CaseReader(op, data_type, node).call()


class _CaseReader:
    def __init__(self, op: Op, data_type: str, node: Node, throws: str | None = None) -> None:
        self.op, self.data_type, self.node, self.throws = op, data_type, node, throws
        self.types: dict[str, str] = {}

    def call(self) -> Call:
        parameters = self.op.definition.arguments
        given = self.values("arguments", dict(parameters))
        if missing := [name for name in parameters if name not in given and not parameters[name].optional]:
            raise InputError(f"the case lacks the argument '{missing[0]}'", self.node.at("arguments"))
        options = self.values("options", dict(self.op.options)) if self.node.value.get("options") else {}
        return Call(self.op.name, {name: given.get(name) for name in parameters}, options)

    def graph(self) -> Graph:
        call = self.call()
        if self.throws:
            return replace(Graph.of(call), expected_error=self.throws)
        expect = self.node.child("expect")
        expected = [
            self.tensor(node, self.output_type(self.op.output_limits(index), call))
            for index, node in enumerate(_items(expect) if self.op.returns_sequence else [expect])
        ]
        bare = next((name for name, tensor in call.tensors if tensor.data is None), None)
        if bare and any(tensor.data is not None for tensor in expected):
            raise InputError(f"'{bare}' has no data, so the case can expect only a shape", expect.at())
        return Graph.of(call, expected if self.op.returns_sequence else expected[0])

    def values(self, section: str, parameters: dict[str, Parameter]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name in self.node.value[section]:
            node = self.node.child(section, name)
            if name not in parameters:
                message = f"{self.op.name} has no {section[:-1]} '{name}'{did_you_mean(name, parameters)}"
                raise InputError(message, node.at())
            idl_type = parameters[name].idl_type
            if not idl_type.holds_operands:
                try:
                    values[name] = as_passed(read_value(node.value), idl_type)
                except ValueError as error:
                    raise InputError(str(error), node.at()) from None
            elif idl_type.name == "sequence":
                values[name] = [self.operand(name, item) for item in _items(node)]
            else:
                values[name] = self.operand(name, node)
        return values

    def operand(self, name: str, node: Node) -> Tensor:
        tensor = self.tensor(node, self.usual_type(self.op.limits[name]))
        self.types.setdefault(name, tensor.data_type)
        return tensor

    def usual_type(self, row: Limits) -> str:
        """Return the case's type, unless the operand cannot have it, as with indices or a condition."""
        if row.same_type_as in self.types:
            return self.types[row.same_type_as]
        is_first = row is next(iter(self.op.inputs.values())) and len(row.types) > 1
        return self.data_type if is_first or self.data_type in row.types else row.types[0]

    def output_type(self, row: Limits, call: Call) -> str:
        source = self.op.preferred_source(row)
        if row.type_from and source not in self.types:
            return str(call.values.get(row.type_from) or self.op.options[row.type_from].default)
        return self.types.get(source, row.types[0]) if source else self.usual_type(row)

    def tensor(self, node: Node, data_type: str) -> Tensor:
        written = node.value if isinstance(node.value, dict) else {"data": node.value}
        keys = ("data", "shape", "dataType")
        for key in written:
            if key not in keys:
                raise InputError(f"unknown key '{key}'{did_you_mean(key, keys)}", node.at(key))
        if "data" not in written and "shape" not in written:
            raise InputError("the tensor lacks the key 'data', or 'shape' if it is to have none", node.at())
        data_type = require_type(written.get("dataType", data_type), self.op.data_types, node.at("dataType"))

        data, nesting = _flatten(node.child("data")) if "data" in written else ([], [])
        shape = written.get("shape", nesting)
        least = 0 if self.throws else 1
        if not isinstance(shape, list) or not all(type(size) is int and size >= least for size in shape):
            raise InputError(f"the shape {shape!r} is not a list of positive integers", node.at("shape"))
        if not self.throws and (fault := dimension_fault(shape) or (size_fault(shape) if data else None)):
            raise InputError(fault, node.at("shape"))
        if nesting and len(data) != math.prod(shape):
            message = f"the shape {shape} holds {math.prod(shape)} elements, but the data has {len(data)}"
            raise InputError(message, node.at("data"))
        if not data or dimension_fault(shape) or size_fault(shape):
            return Tensor(data_type, tuple(shape))
        return Tensor.written(data_type, shape, data if nesting else data[0])


def _items(node: Node) -> list[Node]:
    if not isinstance(node.value, list):
        raise InputError("expected a list of tensors", node.at())
    return [node.child(index) for index in range(len(node.value))]


def _flatten(node: Node) -> tuple[list[Any], list[int]]:
    value = node.value
    if not isinstance(value, list):
        number = read_number(value) if isinstance(value, str) else value
        if type(number) not in (int, float):
            raise InputError(f"{value!r} is not a number", node.at())
        return [number], []
    if all(type(item) in (int, float) for item in value):
        return list(value), [len(value)]
    rows = [_flatten(item) for item in _items(node)]
    for index, (_, shape) in enumerate(rows):
        if shape != rows[0][1]:
            raise InputError(
                f"this row has the shape {shape}, but the first has {rows[0][1]}", node.at(index)
            )
    return [number for data, _ in rows for number in data], [len(rows), *rows[0][1]]

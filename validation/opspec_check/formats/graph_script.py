"""Writes a graph as the JavaScript that builds it."""

import re
from collections.abc import Callable
from typing import Any

from opspec_model.values.graph import Graph, Reference
from opspec_model.values.js_values import js_literal


def graph_statements(graph: Graph, buffer_of: Callable[[str], str]) -> list[str]:
    """Return the body of a function of `builder`, which returns a list of the graph's outputs.

    `buffer_of` gives an expression for the data of the constant of that name. A constant that has no data
    becomes an input.
    """
    variables: dict[str, str] = {}

    def variable(name: str) -> str:
        """A case may give an operand any name, and only the plainest are safe as variables."""
        return variables.setdefault(name, name if re.fullmatch("[a-z][0-9]+", name) else f"_{len(variables)}")

    def spell(value: Any) -> str:
        return js_literal(value, lambda item: variable(item.name) if isinstance(item, Reference) else None)

    lines = []
    for name, tensor in graph.inputs.items():
        descriptor = spell(tensor.js_descriptor)
        if tensor.constant and tensor.data is not None:
            lines.append(f"const {variable(name)} = builder.constant({descriptor}, {buffer_of(name)});")
        else:
            lines.append(f"const {variable(name)} = builder.input({spell(name)}, {descriptor});")
    for call in graph.calls:
        method = f".{call.op}" if call.op.isidentifier() else f"[{spell(call.op)}]"
        result = f"builder{method}({', '.join(map(spell, call.positional))})"
        if call is graph.calls[-1] and not graph.expected:
            return [*lines, f"return [{result}].flat();"]
        if isinstance(call.outputs, str):
            lines.append(f"const {variable(call.outputs)} = {result};")
        else:
            lines.append(f"const [{', '.join(map(variable, call.outputs))}] = [{result}].flat();")
    return [*lines, f"return [{', '.join(map(variable, graph.expected))}];"]

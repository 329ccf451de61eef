"""A case as a script that a reader could run, with its expected outputs in a comment."""

import re
import textwrap
from dataclasses import replace
from typing import Any

from opspec_model import Op
from opspec_model.definitions.yaml_cases import own_cases
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Case, Reference, Tensor
from opspec_model.values.js_values import js_literal
from opspec_model.values.wording import show_number

_WIDTH = 80
_MOST_ELEMENTS = 256


def examples_of(op: Op) -> list[Case]:
    """Return the cases that are marked as examples."""
    marked = {case.name for case in op.definition.cases if case.example}
    return [case for case in own_cases(op) if case.name in marked]


def script_of(op: Op, case: Case, by_snippet: bool = False) -> str:
    """With `by_snippet`, the script calls the op's snippet, which expects every default to be filled in."""
    call = case.graph.call
    if by_snippet:
        defaults = {name: member.default for name, member in op.options.items() if name != "label"}
        given = {name: value for name, value in defaults.items() if value is not None} | call.options
        call = replace(call, options=given)
    operands: dict[str, Tensor] = {}

    def named(name: str, tensor: Tensor) -> Reference:
        if op.parameters[name].idl_type.name == "sequence":
            name += str(sum(known.startswith(name) for known in operands))
        operands[name] = tensor
        return Reference(name)

    values = ", ".join(map(_literal, call.mapped(named).positional))
    lines = [_operand(name, tensor) for name, tensor in operands.items()]
    if error := case.graph.expected_error:
        return "\n".join([*lines, f"// This throws a {error}.", _call(f"builder.{op.name}(", values)])
    result = "outputs" if op.returns_sequence else "output"
    callee = f"builder.{op.name}(" if op.definition.method and not by_snippet else f"{op.name}(builder, "
    lines.append(_call(f"const {result} = {callee}", values))
    for index, tensor in enumerate(case.graph.expected.values()):
        lines += _comment(f"outputs[{index}]" if op.returns_sequence else result, tensor)
    return "\n".join(lines)


def _operand(name: str, tensor: Tensor) -> str:
    descriptor = f"{{dataType: '{tensor.data_type}', shape: {list(tensor.shape)}}}"
    kind = re.fullmatch(r"float(16|32|64)|u?int(8|16|32|(64))", tensor.data_type)
    if not (kind and _is_listed(tensor)):
        declared = _call(f"const {name} = builder.input(", f"'{name}', {descriptor}")
        return "\n".join([*(_comment(name, tensor) if _is_listed(tensor) else []), declared])
    array, suffix = f"{'Big' if kind[3] else ''}{tensor.data_type.capitalize()}Array", "n" if kind[3] else ""
    numbers = ", ".join(show_number(number, tensor.data_type) + suffix for number in tensor.array.flat)
    data = f"new {array}([{numbers}])"
    return _call(f"const {name} = builder.constant(", descriptor + ",", data)


def _is_listed(tensor: Tensor) -> bool:
    return tensor.data is not None and tensor.size <= _MOST_ELEMENTS


def _call(head: str, *parts: str) -> str:
    """Print a call on one line, or else its arguments on the next, or else each part on its own lines."""
    joined = " ".join(parts) + ");"
    if len(head + joined) <= _WIDTH:
        return head + joined
    rows = [joined] if len(joined) + 2 <= _WIDTH else [*parts[:-1], parts[-1] + ");"]
    wrap = textwrap.TextWrapper(_WIDTH, "  ", "    ", break_long_words=False, break_on_hyphens=False)
    return "\n".join([head.rstrip(), *map(wrap.fill, rows)])


def _comment(name: str, tensor: Tensor) -> list[str]:
    head = f"// {name} has the shape {list(tensor.shape)}"
    if not _is_listed(tensor):
        return [head + "."]
    return [head + ":", *(f"//   {row}" for row in _rows(tensor.array, tensor.data_type))]


def _rows(array: Array, data_type: str) -> list[str]:
    """Print nested lists, with a line for each innermost one."""
    if array.ndim < 2:
        numbers = ", ".join(show_number(number, data_type) for number in array.flat)
        return [f"[{numbers}]" if array.ndim else numbers]
    lines: list[str] = []
    for part in array:
        if lines:
            lines[-1] += ","
        lines += [f" {line}" for line in _rows(part, data_type)]
    lines[0] = "[" + lines[0][1:]
    lines[-1] += "]"
    return lines


def _literal(value: Any) -> str:
    """Spell an argument. An option whose operand is a variable of the same name needs only that name."""
    if isinstance(value, dict):
        written = ((key, _literal(item)) for key, item in value.items())
        return "{" + ", ".join(key if key == text else f"{key}: {text}" for key, text in written) + "}"
    return js_literal(value, lambda item: item.name if isinstance(item, Reference) else None)

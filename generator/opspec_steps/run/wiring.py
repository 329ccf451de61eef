"""Checks the operator that an op's steps record: its name, what it is given, its inputs and its outputs.

The audit reports each breach of these rules as a finding of the kind `wiring`:
- Each operand is an input of the operator.
- Each output belongs to the builder, is connected to the operator, and is returned.
- The operator bears the op's name.
- Each argument and the options reach the operator.
"""

from collections.abc import Iterator
from typing import NamedTuple

from opspec_model.values.js_values import js_literal
from opspec_steps.run.calls import Named, Recording
from opspec_steps.run.recording import Operator, operator_of
from opspec_steps.run.values import ABSENT, Struct, data_type_of, known, operands_in, shape_of


class Miswiring(NamedTuple):
    cause: str
    """What is wrong. This names no value of the call, so that one fault has one cause."""
    line: int
    detail: str = ""
    may_be_meant: bool = False
    """Whether the graph is whole all the same, as it is if an op is defined as another."""


def miswirings(recording: Recording) -> Iterator[Miswiring]:
    """Yield what is wrong whatever the op computes. The call must have returned operands."""
    returned, line = operands_in(recording.returned.value), recording.returned.line
    required, optional = recording.operands
    outputs = set(returned)
    if passed := next((title for title, operand in (*required, *optional) if operand in outputs), None):
        yield Miswiring(f"it returns {passed} itself, and no new operand", line)
        return
    if any(known(operand.fields.get("[[builder]]")) is not recording.state.this for operand in returned):
        yield Miswiring("an output does not belong to this builder", line)
    operators = {operator_of(operand) for operand in returned}
    if len(operators) > 1 or not (operator := operators.pop()):
        yield Miswiring("an output's [[operator]] is not set to the operator", line)
        return
    if operator.name != recording.state.op:
        cause = f"the operator is named {js_literal(str(operator.name))}"
        yield Miswiring(cause, operator.line(), may_be_meant=True)
    if operator.outputs != returned:
        yield Miswiring(
            "the operator's outputs are not the operands that it returns", operator.line("output")
        )
    yield from _of_inputs(operator, required, optional)
    yield from _of_settings(operator, recording, returned[0])


def _of_inputs(operator: Operator, required: Named, optional: Named) -> Iterator[Miswiring]:
    inputs, line = operator.inputs, operator.line("input")
    connected = set(inputs)
    if lacking := list(
        dict.fromkeys(name for name, operand in (*required, *optional) if operand not in connected)
    ):
        yield from (Miswiring(f"{name} is not among the operator's inputs", line) for name in lacking)
    elif len(inputs) != len(required) + len(optional):
        yield Miswiring("the operator has an input twice, or one that was not passed", line)
    elif inputs[: len(required)] != [operand for _, operand in required]:
        yield Miswiring(
            "the operator's inputs are not in the order of the arguments", line, may_be_meant=True
        )


def _of_settings(operator: Operator, recording: Recording, output: Struct) -> Iterator[Miswiring]:
    options, given = recording.options, list(operator.settings)
    if options and operator.options is not options and options.members != frozenset({"label"}):
        yield Miswiring("the operator is not given the options", operator.line(), may_be_meant=True)
    for name, value in recording.state.arguments.items():
        if value is ABSENT or type(value) is Struct or operands_in(value):
            continue
        if value in given:
            given.remove(value)
        elif value not in (shape_of(output), data_type_of(output)):
            yield Miswiring(f"the operator is not given {name}", operator.line(), may_be_meant=True)

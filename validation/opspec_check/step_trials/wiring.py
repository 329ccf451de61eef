"""Checks the operator that an op's steps record: its name, what it is given, its inputs and its outputs."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from opspec_check.runtime.builder import Builder, as_list
from opspec_check.runtime.errors import NotExecuted, SnippetError, TooLarge
from opspec_check.runtime.recorded import Miswired, activations_option, recorded_call
from opspec_model import Op
from opspec_model.errors import InputError
from opspec_model.values.data_types import TYPES, Array
from opspec_model.values.graph import Call, Tensor
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.js_values import js_literal
from opspec_steps.run.interpreter import Recording
from opspec_steps.run.recording import Operator, described, operands_in, operator_of
from opspec_steps.run.values import Struct

MOST_ELEMENTS = 2_000
"""A larger call is not computed."""
_CLOSE = 0.02
"""Steps may cast a setting to float16, which moves a result by far less than this share of the largest."""


class Miswiring(NamedTuple):
    cause: str
    """It names no value of the call, so that one fault has one cause."""
    line: int
    detail: str = ""


def miswirings(name: str, recording: Recording) -> Iterator[Miswiring]:
    """Yield what is wrong whatever the op computes. The call must have returned operands."""
    returned, line = operands_in(recording.returned.value), recording.returned.line
    required, optional = _operands(recording)
    if passed := next((title for title, operand in (*required, *optional) if operand in returned), None):
        yield Miswiring(f"it returns {passed} itself, and no new operand", line)
        return
    if any(operand.fields.get("[[builder]]") is not recording.builder for operand in returned):
        yield Miswiring("an output does not belong to this builder", line)
    operators = {operator_of(operand) for operand in returned}
    if len(operators) > 1 or not (operator := operators.pop()):
        yield Miswiring("an output's [[operator]] is not set to the operator", line)
        return
    if operator.name != name:
        yield Miswiring(f"the operator is named {js_literal(str(operator.name))}", operator.line())
    if operator.outputs != returned:
        yield Miswiring(
            "the operator's outputs are not the operands that it returns", operator.line("output")
        )
    yield from _of_inputs(operator, required, optional)
    yield from _of_settings(operator, recording, returned[0])


def _operands(recording: Recording) -> tuple[list[tuple[str, Struct]], list[tuple[str, Struct]]]:
    """Return the operands among the arguments and those among the options, each with its name."""
    required = [
        (name, operand) for name, value in recording.arguments.items() for operand in operands_in(value)
    ]
    options = _options(recording)
    return required, [
        (name, operand)
        for name, value in (options.fields if options else {}).items()
        for operand in operands_in(value)
    ]


def _options(recording: Recording) -> Struct | None:
    return next(
        (value for value in recording.arguments.values() if type(value) is Struct and value.members), None
    )


def _of_inputs(
    operator: Operator, required: list[tuple[str, Struct]], optional: list[tuple[str, Struct]]
) -> Iterator[Miswiring]:
    inputs, line = operator.inputs, operator.line("input")
    if lacking := list(
        dict.fromkeys(name for name, operand in (*required, *optional) if operand not in inputs)
    ):
        yield from (Miswiring(f"{name} is not among the operator's inputs", line) for name in lacking)
    elif len(inputs) != len(required) + len(optional):
        yield Miswiring("the operator has an input twice, or one that was not passed", line)
    elif inputs[: len(required)] != [operand for _, operand in required]:
        yield Miswiring("the operator's inputs are not in the order of the arguments", line)


def _of_settings(operator: Operator, recording: Recording, output: Struct) -> Iterator[Miswiring]:
    options, given, descriptor = _options(recording), list(operator.settings), described(output)
    if options and operator.options is not options and options.members != frozenset({"label"}):
        yield Miswiring("the operator is not given the options", operator.line())
    for name, value in recording.arguments.items():
        if type(value) is Struct or operands_in(value):
            continue
        if value in given:
            given.remove(value)
        elif value not in (list(descriptor.shape), descriptor.data_type):
            yield Miswiring(f"the operator is not given {name}", operator.line())


def wrong_setting(op: Op, call: Call, recording: Recording) -> Miswiring | None:
    """Return how the operator differs from the call in a setting that changes what the kernel computes.

    This finds a wrong default, an option that is overwritten, and two settings in each other's place.
    """
    operator = operator_of(operands_in(recording.returned.value)[0])
    assert operator
    try:
        recorded = recorded_call(op, operator).values
    except Miswired:
        return None
    asked = {name: member.default for name, member in op.options.items()} | call.values
    differing = [
        name for name, value in recorded.items() if name not in op.inputs and value != asked.get(name)
    ]
    if not differing or call.size > MOST_ELEMENTS:
        return None
    with suppress(InputError, NotExecuted, SnippetError, TooLarge):
        filled = call.mapped(_filled)
        right = _results(op, filled)
        if right and not _agree(right, _results(op, filled.with_values(_among(recorded, differing)))):
            alone = (
                name
                for name in differing
                if not _agree(right, _results(op, filled.with_values(_among(recorded, [name]))))
            )
            name = next(alone, differing[0])
            detail = f"gives it {js_literal(recorded[name])}"
            return Miswiring(
                f"the operator's {name} is not what the call means", _line_of(op, operator, name), detail
            )
    return None


def _among(values: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: values[name] for name in names}


def _line_of(op: Op, operator: Operator, setting: str) -> int:
    if setting == activations_option(op) and operator.activations is not None:
        return operator.line("activation function")
    return (operator.options.lines.get(setting) if operator.options else None) or operator.line()


def _filled(name: str, tensor: Tensor) -> Tensor:
    """The numbers are uneven and of both signs, and the same for the same name and shape."""
    random, held = np.random.default_rng(list(name.encode())), TYPES[tensor.data_type]
    numbers = random.uniform(-2, 2, tensor.shape) if held.is_float else random.integers(0, 2, tensor.shape)
    return Tensor(tensor.data_type, tensor.shape, np.asarray(numbers).astype(held.dtype))


def _results(op: Op, call: Call) -> list[Array]:
    builder = Builder(op.model, exact=True)
    try:
        return [result.data.astype(float) for result in as_list(builder.apply(builder.bind_written(call)))]
    except InvalidCall:
        return []


@np.errstate(all="ignore")
def _agree(right: list[Array], others: list[Array]) -> bool:
    return [array.shape for array in right] == [array.shape for array in others] and all(
        np.allclose(a, b, rtol=0, atol=_CLOSE * np.abs(a[np.isfinite(a)]).max(initial=1e-3), equal_nan=True)
        for a, b in zip(right, others, strict=True)
    )

"""Checks that the settings which steps give an operator mean what the call means, by running the kernel."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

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
from opspec_steps.run.calls import Recording
from opspec_steps.run.recording import Operator, operator_of
from opspec_steps.run.values import operands_in
from opspec_steps.run.wiring import Miswiring

MOST_ELEMENTS = 2_000
"""A larger call is not computed."""
_CLOSE = 0.02
"""Steps may cast a setting to float16, which moves a result by far less than this share of the largest."""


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

"""Writes WPT's validation tests: calls that a proposal newly refuses or allows, and its support limits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from opspec_gen.patch import javascript
from opspec_gen.patch.templating import render
from opspec_model import Limits, Op
from opspec_model.values.graph import Call, Tensor
from opspec_model.values.js_values import js_literal

type LimitsTest = tuple[str, list[str]]
"""A name, and JavaScript assertions on `limits`."""


@dataclass(frozen=True)
class ValidationTest:
    """A browser without the proposal gets one of the two calls wrong."""

    name: str
    valid: Call
    outputs: list[Tensor]
    invalid: Call | None = None


def validation_file(
    name: str,
    before: Op | None,
    after: Op | None,
    tests: Sequence[ValidationTest],
    proposal: str,
    notes: Sequence[str] = (),
) -> str | None:
    """`before` and `after` are the ops of that name. None if there is nothing to test."""
    limits = list(_limits_tests(name, before, after))
    if not (tests or limits):
        return None
    return render(
        "validation.any.js.jinja",
        op=name,
        proposal=proposal,
        notes=notes,
        tests=javascript.literal([_test(after, test) for test in tests]) if tests and after else None,
        limits=[(js_literal(f"[{name}] {title}"), assertions) for title, assertions in limits],
    )


def _test(op: Op, test: ValidationTest) -> dict[str, Any]:
    rows = list(op.outputs)
    outputs = [(rows[min(index, len(rows) - 1)], tensor) for index, tensor in enumerate(test.outputs)]
    optional = {
        name: _descriptor(tensor)
        for name, tensor in [*test.valid.tensors, *outputs]
        if not is_required(op.limits[name], tensor)
    }
    return {
        "name": test.name,
        **({"optional": optional} if optional else {}),
        "valid": _call(test.valid),
        "outputs": [_descriptor(tensor) for tensor in test.outputs],
        **({"invalid": _call(test.invalid)} if test.invalid else {}),
    }


def is_required(row: Limits, tensor: Tensor) -> bool:
    return tensor.data_type in row.required_types and len(tensor.shape) in row.required_ranks


def _call(call: Call) -> dict[str, Any]:
    call = call.mapped(lambda _, tensor: _descriptor(tensor))
    return {"args": call.arguments} | ({"options": call.options} if call.options else {})


def _descriptor(tensor: Tensor) -> dict[str, Any]:
    return {"dataType": tensor.data_type, "shape": list(tensor.shape)}


def _limits_tests(name: str, before: Op | None, after: Op | None) -> Iterator[LimitsTest]:
    if after is None:
        gone = [f"assert_false('{name}' in {place})" for place in ("MLGraphBuilder.prototype", "limits")]
        yield "The operation is gone", gone
        return
    old = before.limits if before else {}
    for operand in (operand for operand in old if operand not in after.limits):
        yield f"The limits have no {operand}", [f"assert_false('{operand}' in limits.{name})"]
    for operand, row in after.limits.items():
        if assertions := list(_row_assertions(f"limits.{name}.{operand}", old.get(operand), row)):
            yield f"The limits of {operand}", assertions


def _row_assertions(limits: str, old: Limits | None, new: Limits) -> Iterator[str]:
    """Yield what an implementation newly must report, or newly must not."""
    for data_type in new.required_types:
        if not (old and data_type in old.required_types):
            yield f"assert_in_array('{data_type}', {limits}.dataTypes)"
    for data_type in old.types if old else ():
        if data_type not in new.types:
            yield f"assert_false({limits}.dataTypes.includes('{data_type}'))"
    required = new.required_ranks
    if not (old and required.min in old.required_ranks):
        yield f"assert_less_than_equal({limits}.rankRange.min, {required.min})"
    if required.max is not None and not (old and required.max in old.required_ranks):
        yield f"assert_greater_than_equal({limits}.rankRange.max, {required.max})"
    if old and new.ranks.min > old.ranks.min:
        yield f"assert_greater_than_equal({limits}.rankRange.min, {new.ranks.min})"
    if old and new.ranks.max is not None and (old.ranks.max is None or old.ranks.max > new.ranks.max):
        yield f"assert_less_than_equal({limits}.rankRange.max, {new.ranks.max})"

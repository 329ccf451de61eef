"""A kernel is written for an op as it is without a proposal's changes. This puts a call in those terms."""

from typing import Any

import numpy as np

from opspec_check.numerics.conversion import cast_number
from opspec_check.runtime.calls import BoundCall, validate_call
from opspec_check.runtime.errors import ResultMismatch
from opspec_model import Op
from opspec_model.definitions.optional_arguments import stand_in
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.operand import Operand


def as_original(call: BoundCall) -> BoundCall | None:
    """Return the call in the old names and values, or None if the op then had no word for a part of it."""
    op, original = call.op, call.op.original
    if op.optional_arguments:
        call = BoundCall(op, {name: _or_stand_in(call, name) for name in call.arguments}, call.options)
    if original is None:
        return None if op.optional_arguments and None in call.arguments.values() else call
    values = {}
    for name, value in call.values.items():
        if (old := op.old_name(name)) in original.parameters:
            values[old] = op.old_value(name, value)
        elif name in op.options:
            if not (value == op.options[name].default or only_says_how(op, name)):
                return None
        elif value is not None:
            return None
    arguments = {name: values.get(name) for name in original.definition.arguments}
    if any(value is None for value in arguments.values()):
        return None
    options = {name: values.get(name, member.default) for name, member in original.options.items()}
    return BoundCall(original, arguments, options)


def _or_stand_in(call: BoundCall, name: str) -> Any:
    """Return an argument or, if it is absent, the tensor that its definition puts in its place."""
    number = call.op.definition.arguments[name].when_absent
    if call.arguments[name] is not None or number is None:
        return call.arguments[name]
    data_type, shape = map(call.evaluate, stand_in(call.op, name))
    return Operand(
        np.broadcast_to(cast_number(number, data_type), shape), data_type, call.operands[0][1].builder
    )


def was_valid(call: BoundCall) -> bool:
    """Whether the call, with these outputs, was valid before the changes."""
    op, old = call.op, as_original(call)
    unchanged = op.model.unchanged
    if old is None:
        return False
    before = op.original or unchanged.ops.get(op.name) or unchanged.emulations.get(op.name)
    if before is None or before is op:
        return True
    old = BoundCall(before, old.arguments, old.options)
    try:
        validate_call(old)
    except (InvalidCall, ResultMismatch):
        return False
    return not old.declared.is_complete or old.declared.shapes == call.declared.shapes


def only_says_how(op: Op, option: str) -> bool:
    """The builder sees to the type of a sum and of an output, so a kernel need not know such an option."""
    if option in op.shared_options and op.model.shared_options[option].accumulator_types:
        return True
    return any(row.type_from == option for row in op.outputs.values())

"""An operand argument that a call may leave out: where it may stand, and what stands in for it."""

from itertools import pairwise

from opspec_model.definitions.model import Op
from opspec_model.errors import InputError
from opspec_model.sources import javascript
from opspec_model.values.idl_types import OPERAND


def check_optional_arguments(op: Op) -> None:
    arguments, at = op.definition.arguments, op.node.at
    for name in op.optional_arguments:
        if arguments[name].type != OPERAND:
            message = f"only an MLOperand can be optional; make '{name}' a member of the options"
            raise InputError(message, at("arguments", name, "optional"))
        if name == next(other for other in arguments if other in op.inputs):
            message = f"'{name}' is the first operand of {op.name}, which every call must give"
            raise InputError(message, at("arguments", name, "optional"))
    for name, following in pairwise(arguments):
        if arguments[name].optional and not arguments[following].optional:
            message = f"'{name}' cannot be optional in front of '{following}', which is required"
            raise InputError(message, at("arguments", name, "optional"))
    rules: list[tuple[tuple[str | int, ...], str]] = [
        (("checks", index), check.require) for index, check in enumerate(op.definition.checks)
    ]
    rules += [(("operands", row, "shape"), limits.shape) for row, limits in op.limits.items() if limits.shape]
    for name in op.optional_arguments:
        for path, expression in rules:
            if path[1] != name and relies_on(op, expression, name):
                raise InputError(
                    f"'{' '.join(expression.split())}' reads {name}, which a call of {op.name} may leave out",
                    at(*path),
                    (f"fix: say what holds without it, as in '!{name} || …' or '{name} ? … : …'",),
                )


def relies_on(op: Op, expression: str, argument: str) -> bool:
    """Whether an expression or a size that it needs reads an argument without asking if it is there."""
    names = op.names_in([expression])
    texts = [expression, *(size for name, size in op.definition.sizes.items() if name in names)]
    return argument in names and not any(javascript.asks_for(f"({text}\n)", argument) for text in texts)


def stand_in(op: Op, name: str) -> tuple[str, str]:
    """Return expressions for the data type and the shape of the tensor that stands for an absent argument."""
    row = op.limits[name]
    data_type = f"{row.same_type_as}.dataType" if _is_given(op, row.same_type_as) else f"'{row.types[0]}'"
    for output in op.outputs.values():
        if output.type_from and op.preferred_source(output) == name:
            data_type = f"options.{output.type_from}" if output.type_from in op.options else output.type_from
    ones = f"{row.same_rank_as}.shape.map(() => 1)" if _is_given(op, row.same_rank_as) else None
    return data_type, " ".join((row.shape or ones or str([1] * row.ranks.min)).split())


def _is_given(op: Op, name: str | None) -> bool:
    argument = op.definition.arguments.get(name or "")
    return bool(argument and argument.type == OPERAND and not argument.optional)

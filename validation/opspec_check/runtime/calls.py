"""One call of an op: converted as Web IDL says, then validated as its definition says."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from typing import Any

from opspec_check.runtime.declared import Declared, declared_outputs
from opspec_check.runtime.errors import require, require_dimensions
from opspec_check.runtime.expressions import expressions_of, scope_text
from opspec_model import Limits, Op
from opspec_model.values.graph import Tensor
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.operand import Operand, Placeholder
from opspec_model.values.webidl import Enums, convert, convert_options
from opspec_model.values.wording import show_call

_MOST_SIGNATURES = 4096
_NO_OPERAND = Placeholder.of(Tensor("", ()), None)
_valid_signatures: dict[tuple[object, ...], Declared] = {}


@dataclass
class BoundCall:
    """A call with its op, its operands, and the other values as Web IDL has converted them."""

    op: Op
    arguments: dict[str, Any]
    """An optional one that was not given is None."""
    options: dict[str, Any]
    """Every member of the op's dictionary: its default, or None, where it was not given."""
    written: frozenset[str] | None = None
    """The options that the caller set, or None if it passed no object."""

    def __str__(self) -> str:
        def described(value: Any) -> Any:
            if isinstance(value, Operand):
                return value.descriptor
            return [described(item) for item in value] if isinstance(value, list) else value

        values = self.arguments | {
            name: value for name, value in self.options.items() if name in (self.written or ())
        }
        return show_call(self.op.call({name: described(value) for name, value in values.items()}))

    @cached_property
    def values(self) -> dict[str, Any]:
        return self.arguments | self.options

    @cached_property
    def operands(self) -> list[tuple[str, Operand]]:
        """Each operand under the name of its row of limits, arguments first."""
        return [
            (name, operand)
            for name, value in self.values.items()
            if name in self.op.inputs
            for operand in (value if isinstance(value, list) else [value])
            if isinstance(operand, Operand)
        ]

    @property
    def data_type(self) -> str:
        """The type of the first operand."""
        return self.operands[0][1].data_type

    @property
    def given_options(self) -> dict[str, Any]:
        """The options as a browser's steps see them: with defaults, without absent members."""
        return {name: value for name, value in self.options.items() if value is not None}

    @property
    def requested_accumulator(self) -> str | None:
        """The type that the call asks to be summed in, by whichever shared option is for that."""
        shared = self.op.model.shared_options
        return next(
            (self.options[option] for option in self.op.shared_options if shared[option].accumulator_types),
            None,
        )

    @cached_property
    def scope(self) -> str:
        return scope_text(self.arguments | {"options": self.given_options})

    def evaluate(self, expression: str) -> Any:
        """Evaluate an expression of the op's definition for this call."""
        return expressions_of(self.op).evaluate(expression, self.scope)

    @cached_property
    def signature(self) -> tuple[object, ...]:
        """The whole call, but for the operands' data."""
        return self.op, *map(_described, self.values.values())

    def with_operands(self, change: Callable[[Operand], Operand]) -> "BoundCall":
        return self._with([change(operand) for _, operand in self.operands])

    def rebound(self, operands: Sequence[Operand]) -> "BoundCall":
        """Return the call with other operands of the same descriptors, which needs no new validation."""
        call = self._with(operands)
        vars(call)["declared"], vars(call)["signature"] = self.declared, self.signature
        return call

    def without_data(self) -> "BoundCall":
        return self.rebound([_NO_OPERAND] * len(self.operands))

    def _with(self, operands: Sequence[Operand]) -> "BoundCall":
        arguments, options, named = self.arguments.copy(), self.options.copy(), []
        lists: dict[str, list[Operand]] = {}
        for (name, _), operand in zip(self.operands, operands, strict=True):
            named.append((name, operand))
            values = arguments if name in arguments else options
            if isinstance(values[name], list):
                values[name] = lists.setdefault(name, [])
                lists[name].append(operand)
            else:
                values[name] = operand
        call = BoundCall(self.op, arguments, options, self.written)
        vars(call)["operands"] = named
        return call

    def operand(self, name: str) -> Operand | None:
        for row, operand in self.operands:
            if row == name:
                return operand
        return None

    @cached_property
    def declared(self) -> Declared:
        """The outputs of a valid call, as far as its definition states them."""
        return declared_outputs(self.op, expressions_of(self.op).output_shapes(self.scope), self)

    def output_type(self, index: int = 0) -> str:
        row = self.op.limits[self.declared.row(index)]
        if row.type_from and not self.operand(self.op.preferred_source(row) or ""):
            return str(self.values[row.type_from])
        source = self.operand(row.same_type_as) if row.same_type_as else None
        return source.data_type if source else row.types[0]


def convert_call(op: Op, values: Sequence[Any], enums: Enums) -> BoundCall:
    parameters = op.definition.arguments
    if len(values) < len(parameters) - len(op.optional_arguments):
        raise InvalidCall(f"it takes {', '.join(parameters)}, but {list(parameters)[len(values)]} is missing")
    arguments = {
        name: None
        if value is None and parameter.optional
        else convert(value, parameter.idl_type, enums, name)
        for (name, parameter), value in zip(parameters.items(), chain(values, repeat(None)), strict=False)
    }
    options = values[len(parameters)] if len(values) > len(parameters) else None
    written = (
        frozenset(key for key in options if options[key] is not None) if isinstance(options, dict) else None
    )
    return BoundCall(op, arguments, convert_options(options, op.options, enums), written)


def validate_call(call: BoundCall) -> None:
    """Raises InvalidCall, or ResultMismatch if the definition gives a valid call no shape."""
    # Most calls repeat, and their validity follows from their descriptors and plain values.
    if known := _valid_signatures.get(call.signature):
        vars(call)["declared"] = known
        return
    _validate(call)
    if len(_valid_signatures) == _MOST_SIGNATURES:
        _valid_signatures.clear()
    _valid_signatures[call.signature] = call.declared


def _described(value: Any) -> object:
    if isinstance(value, Operand):
        return value.shape, value.data_type
    return tuple(map(_described, value)) if isinstance(value, list) else value


def _validate(call: BoundCall) -> None:
    op = call.op
    require(call.operands, "it needs at least one operand")
    for name, operand in call.operands:
        _check_limits(call, name, operand, op.limits[name])
    for name, row in op.outputs.items():
        if row.type_from:
            _check_type(row.type_from, str(call.values[row.type_from]), row.types, name)
    if op.definition.checks or any(row.shape for row in op.inputs.values()):
        _check_expressions(call)
    for shape in call.declared.shapes:
        require_dimensions(shape or (), "the output")


def _check_type(what: str, data_type: str, allowed: Sequence[str], row: str | None = None) -> None:
    if data_type not in allowed:
        raise InvalidCall(f"is {data_type}, but must be {' or '.join(allowed)}", what).by_row(
            row or what, "type"
        )


def _check_limits(call: BoundCall, name: str, operand: Operand, row: Limits) -> None:
    _check_type(name, operand.data_type, row.types)
    other = call.operand(row.same_type_as) if row.same_type_as else None
    if other and other.data_type != operand.data_type:
        raise InvalidCall(
            f"is {operand.data_type}, but {row.same_type_as} is {other.data_type}", name
        ).by_row(name, "type")
    rank = len(operand.shape)
    if rank not in row.ranks:
        complaint = f"has the shape {list(operand.shape)}, but its rank must be {row.ranks}"
        raise InvalidCall(complaint, name).by_row(name, "rank")
    other = call.operand(row.same_rank_as) if row.same_rank_as else None
    if other and len(other.shape) != rank:
        complaint = f"has the rank {rank}, but {row.same_rank_as} has {len(other.shape)}"
        raise InvalidCall(complaint, name).by_row(name, "rank")


def _check_expressions(call: BoundCall) -> None:
    result = expressions_of(call.op).validate(call.scope, frozenset(name for name, _ in call.operands))
    if isinstance(result, int):
        check = call.op.definition.checks[result]
        raise InvalidCall(" ".join(check.message.split()), check=result)
    for name, operand in call.operands:
        if name in result and list(operand.shape) != result[name]:
            complaint = f"has the shape {list(operand.shape)}, but must have {result[name]}"
            raise InvalidCall(complaint, name).by_row(name, "shape")

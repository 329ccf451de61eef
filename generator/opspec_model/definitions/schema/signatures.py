"""What an op takes and which calls are valid: parameters, limits and checks."""

from typing import Annotated, Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from opspec_model.definitions.schema.fields import DataTypeName, Expression, IdlTypeText, Name, ProposalName
from opspec_model.sources.records import Record
from opspec_model.values.idl_types import OPERAND, IdlType, parse_idl_type
from opspec_model.values.js_values import js_literal
from opspec_model.values.webidl import as_passed


class Parameter(Record):
    """An argument of an op, or a member of its options."""

    type: IdlTypeText = OPERAND
    """Its Web IDL type. Quote one that starts with `[EnforceRange]`."""
    description: str
    """Prose."""
    domain: Literal["finite", "non-negative", "positive"] | None = None
    """The values that the op is meant for, such as a variance's. Each is finite. The search keeps to them."""

    @property
    def idl_type(self) -> IdlType:
        return parse_idl_type(self.type)


class Argument(Parameter):
    """An argument of an op."""

    optional: bool = False
    """Whether a call may leave this operand out, or pass `undefined`. No required argument may follow it."""
    when_absent: Annotated[float, Field(allow_inf_nan=False)] | None = None
    """Where it is optional and left out, the op acts as if each of its elements were this number."""

    @property
    def declared_type(self) -> str:
        """What stands before its name in Web IDL."""
        return f"optional {self.type}" if self.optional else self.type

    @property
    def prose(self) -> str:
        """Its description, and what it means to leave it out."""
        if not self.optional or self.when_absent is None:
            return self.description
        absence = f"If it is not given, each of its elements is taken to be {js_literal(self.when_absent)}."
        return f"{self.description.rstrip()} {absence}"


class Member(Parameter):
    """A member of an options dictionary."""

    default: bool | int | float | str | None = None
    """Its Web IDL default, if it has one."""
    proposal: ProposalName | None = None
    """The proposal that adds it; left out, it is in today's WebNN."""

    @field_validator("default")
    @classmethod
    def _as_passed(cls, default: Any, info: ValidationInfo) -> Any:
        return as_passed(default, parse_idl_type(info.data.get("type", OPERAND)))


class Dictionary(Record):
    """An options dictionary."""

    inherits: Name | None = "MLOperatorOptions"
    """The dictionary that it extends."""
    members: dict[Name, Member] = Field(default_factory=dict)
    """Its own members, in IDL order."""


class OperandLimits(Record):
    """One row of an op's tensor limits table."""

    types: str | list[str]
    """Allowed data types: a list, `any`, or `same as OPERAND`."""
    required_types: list[DataTypeName] | None = None
    """The types that every implementation supports. Default: all allowed ones, or the other operand's."""
    ranks: Expression = "any"
    """Allowed ranks: `2`, `0 to 2`, `1 to N`, `any`, or `same as OPERAND`."""
    required_ranks: Expression | None = None
    """The ranks that every implementation supports. Default: those allowed up to 5, or the other's."""
    shape: Expression | None = None
    """An expression for its shape. Inputs are validated and searched by it; results are held to it.
    In the row `outputs` it gives a list of shapes. In the rows `output0`, `output1`, … it gives one shape,
    or `null` where that output is absent.
    """
    type_from: Name | None = None
    """The argument or option that names an output's data type.
    If `types` is the same as an optional argument, this holds only where that is left out.
    """


class Check(Record):
    """A validation step beyond types, ranks and shapes."""

    require: Expression
    """An expression that is true for a valid call."""
    otherwise: str = ""
    """The error's message: prose that completes "If …, then throw a TypeError"."""

    @property
    def message(self) -> str:
        """Why a call is refused, on one line."""
        return " ".join((self.otherwise or f"`{self.require.strip()}` does not hold").split())


class SharedCheck(Check):
    """What a shared option's checks become in one op. No file holds one."""

    option: str
    operand: str
    """The op's first operand."""
    algorithm: str | None


class LimitsField(Record):
    """A member of a dictionary of support limits."""

    type: IdlTypeText
    """Its Web IDL type, such as `boolean` or `MLDataTypeList`."""
    description: str
    """Prose."""


class LimitsMember(LimitsField):
    """A member of an op's support limits, beside those of its operands."""

    members: dict[Name, LimitsField] = Field(default_factory=dict)
    """If it has members, `type` names a new dictionary that holds them."""
    required: Any = None
    """The value that `limits.json` reports for it."""

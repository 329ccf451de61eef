"""What a file in `opdefs/` may hold. The docstrings become the manual's YAML reference.

Prose fields are Bikeshed markup. An expression is JavaScript, with the op's arguments, its
`options` (defaults filled in) and its `sizes` in scope; an operand has `shape` and `dataType`.
"""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from opspec_model.idl_types import OPERAND, IdlType, parse_idl_type
from opspec_model.records import Record

DATA_TYPE_FORMAT = "data-type"
DataTypeName = Annotated[str, Field(json_schema_extra={"format": DATA_TYPE_FORMAT})]
"""One of the values that the definitions give MLOperandDataType."""


@dataclass(frozen=True)
class _Matching:
    """A pattern that JSON Schema shows, and that messages put in words."""

    pattern: str
    what: str

    def check(self, text: str) -> str:
        if not re.fullmatch(self.pattern, text, re.ASCII):
            raise ValueError(f"{text!r} is not {self.what}")
        return text

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return AfterValidator(self.check).__get_pydantic_core_schema__(source, handler)

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        return handler(schema) | {"pattern": f"^{self.pattern}$"}


def _number_as_text(value: object) -> object:
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def _checked_idl_type(text: object) -> object:
    if isinstance(text, str):
        parse_idl_type(text)
    return text


def _one_tolerance_for_all(value: object) -> object:
    return value if isinstance(value, dict) else {"default": value}


def _one_as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _names_as_keys(value: object) -> object:
    is_names = isinstance(value, list) and all(isinstance(name, str) for name in value)
    return {name: {} for name in value} if isinstance(value, list) and is_names else value


Name = Annotated[str, _Matching(r"[A-Za-z][A-Za-z0-9_]*", "a name of letters and digits")]
ProposalName = Annotated[str, _Matching(r"[a-z0-9]+(-[a-z0-9]+)*", "a name like accumulation-precision")]
EnumValue = Annotated[str, _Matching(r"[\w-]+", "an enum value of letters, digits and hyphens")]
OneOrMore = Annotated[list[str], BeforeValidator(_one_as_list, json_schema_input_type=list[str] | str)]
HeadingId = Annotated[str, _Matching(r"[a-z][a-z0-9-]*", "an id of small letters, digits and hyphens")]
Expression = Annotated[str, BeforeValidator(_number_as_text, json_schema_input_type=str | float)]


class Parameter(Record):
    """An argument of an op."""

    type: Annotated[str, BeforeValidator(_checked_idl_type)] = OPERAND
    """Its Web IDL type. Quote one that starts with `[EnforceRange]`."""
    description: str
    """Prose."""
    domain: Literal["finite", "non-negative", "positive"] | None = None
    """The values that the op is meant for, such as a variance's. Each is finite. The search keeps to them."""

    @property
    def idl_type(self) -> IdlType:
        return parse_idl_type(self.type)


class Member(Parameter):
    """A member of an options dictionary."""

    default: bool | int | float | str | None = None
    """Its Web IDL default, if it has one."""
    proposal: ProposalName | None = None
    """The proposal that adds it; left out, it is in today's WebNN."""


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
    """Those that every implementation supports. Default: all allowed ones, or the other operand's."""
    ranks: Expression = "any"
    """Allowed ranks: `2`, `0 to 2`, `1 to N`, `any`, or `same as OPERAND`."""
    required_ranks: Expression | None = None
    """Those that every implementation supports. Default: the allowed ones up to 5, or the other operand's."""
    shape: Expression | None = None
    """An expression for its shape. Inputs are validated and searched by it; results are held to it.
    In the row `outputs` it gives a list of shapes. In the rows `output0`, `output1`, … it gives one shape,
    or `null` where that output is absent.
    """
    type_from: Name | None = None
    """For an output: the argument or option that names its data type."""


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


class Split(Record):
    """New dictionaries for an op that shares its own with an op that does not take a shared option."""

    options: Name | None = None
    """A new options dictionary, which extends the op's."""
    support_limits: Name | None = None
    """Likewise, a new support limits dictionary."""


class Taker(Split):
    """How one op comes by a shared option, if its own dictionary is not simply to gain the member."""

    inherits: Name | None = None
    """A new dictionary that declares the option once for many ops, and extends `MLOperatorOptions`.
    The op's own dictionary extends it in turn. An op with no options of its own takes it as it is.
    """


class Accumulates(Split):
    """Marks an op that sums, which gives it the accumulator option."""

    covers: str
    """Prose: which of its values are held at the accumulator's precision."""
    terms: Expression
    """An expression for the number of terms in its longest sum."""


class LimitsField(Record):
    """A member of a dictionary of support limits."""

    type: Annotated[str, BeforeValidator(_checked_idl_type)]
    """Its Web IDL type, such as `boolean` or `MLDataTypeList`."""
    description: str
    """Prose."""


class LimitsMember(LimitsField):
    """A member of an op's support limits, beside those of its operands."""

    members: dict[Name, LimitsField] = Field(default_factory=dict)
    """With these, `type` names a new dictionary that has them."""
    required: Any = None
    """The value that `limits.json` reports for it."""


class SharedOption(Member):
    """One option on many ops."""

    ops: Annotated[
        dict[Name, Taker],
        BeforeValidator(_names_as_keys, json_schema_input_type=dict[Name, Taker] | list[Name]),
    ] = Field(default_factory=dict)
    """The ops that take it."""
    checks: list[Check] = Field(default_factory=list)
    """Validation steps for each of them, where the option is given. `value` is the option's value, and
    `operand` the op's first operand.
    """
    algorithm: Annotated[str, _Matching(r"[a-z][a-z0-9 -]*", "a name like validate rounding mode")] | None = (
        None
    )
    """A name under which the checks are printed once, as an algorithm that each op calls."""
    limits_members: dict[Name, LimitsMember] = Field(default_factory=dict)
    """Members that the support limits of each of those ops gain."""
    build_step: str | None = None
    """Bikeshed: a step for `build()`, before it makes the graph. It may use `|realm|` and `|operators|`."""
    templates: ProposalName | None = None
    """The proposal whose `templates/` has its polyfill and WPT scripts, if not the one that adds it."""
    accumulator_types: list[DataTypeName] = Field(default_factory=list)
    """Makes it the option by which a graph asks opspec's emulator to sum in one of these types.
    Every op with `accumulates` then takes it.
    """


class ToleranceRule(Record):
    """How far a result may be from the expected one. A lone expression stands for `default`.

    Any other data type may be a key too, as `float32` and `float16` are.
    """

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Expression] = Field(init=False)

    metric: Literal["ULP", "ATOL"] = "ULP"
    """Units in the last place, or absolute difference."""
    float32: Expression | None = None
    """An expression for float32 outputs."""
    float16: Expression | None = None
    """An expression for float16 outputs."""
    default: Expression = "0"
    """An expression for every other output type."""
    in_graphs: bool = True
    """Whether it counts in a graph of several ops, whose tolerance is the sum of theirs."""

    @property
    def by_type(self) -> dict[str, str]:
        """The expressions of the data types that have their own."""
        written = {"float32": self.float32, "float16": self.float16, **self.__pydantic_extra__}
        return {name: expression for name, expression in written.items() if expression}

    def for_type(self, data_type: str) -> str:
        return self.by_type.get(data_type, self.default)


class CaseDefinition(Record):
    """One call and its result. A tensor is a number, nested lists, or `{shape, data, dataType}`."""

    name: Expression
    """A title, unique in the op. Plain text."""
    data_type: DataTypeName = "float32"
    """The type of every tensor that names none."""
    arguments: dict[str, Any]
    """Each argument, by name."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Options, by name."""
    expect: Any = None
    """The output tensor, or a list of them for an op that returns a sequence."""
    throws: Literal["TypeError"] | None = None
    """In place of `expect`: the error that the call must throw."""
    tolerance: Annotated[float, Field(ge=0)] | None = None
    """In ULP, in place of the op's tolerance."""
    example: bool = False
    """Whether the op's section prints it as an example."""

    @model_validator(mode="after")
    def _has_one_outcome(self) -> Self:
        if self.expect is None and self.throws is None:
            raise ValueError("a case needs the key 'expect', or 'throws: TypeError'")
        if self.expect is not None and self.throws is not None:
            raise ValueError("a case has 'expect' or 'throws', not both")
        return self


class ExpectedFailure(Record):
    """A WPT case that is known to fail. The check fails if it starts to pass."""

    case: str
    """Its name in WPT."""
    via: Literal["kernel", "decomposition", "both"]
    """Which evaluation fails."""
    distance: float
    """The measured distance, in the case's metric. The check fails if it grows."""
    reason: str
    """The cause. Plain text."""


class Example(Record):
    """One call in float32, written as in a case."""

    arguments: dict[str, Any]
    """Each argument, by name."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Options, by name."""


Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Magnitudes(Record):
    """The large numbers, the small ones, or both. The sign does not count."""

    above: Positive | None = None
    """Those above this, infinities included."""
    below: Positive | None = None
    """Those below this, but not 0."""


class ErrorBound(Record):
    """The largest error of an element of the result: the sum of an absolute and a relative part."""

    absolute: Positive | None = None
    """A distance."""
    times: Name | None = None
    """Multiplies `absolute` by the largest magnitude under this name, as in `where`; by 1 if it is absent."""
    relative: Positive | None = None
    """A share of the element's true value."""


class Caveat(Record):
    """A limit of the decomposition that the search accepts, printed beside the snippet with its bounds."""

    kind: Literal["overflow", "inaccurate"]
    """The kind of finding that it accounts for."""
    data_types: list[DataTypeName]
    """The input types that it holds for."""
    text: str
    """Prose: what goes wrong. Sentences for `where` and `maxError` are printed after it."""
    where: dict[Name, Magnitudes] = Field(default_factory=dict)
    """It applies only if one of these has such a number: an operand, a number among the arguments and
    options, `inputs` for any operand, or `output` for the true value of the element that is off."""
    max_error: ErrorBound | None = None
    """It accounts for no larger error. Left out, the error may be of any size."""
    example: Example | None = None
    """A call that shows it, which the search then need not find. It warns if the call comes out right."""

    @property
    def is_bounded(self) -> bool:
        return bool(self.where or self.max_error)


class SectionDefinition(Record):
    """A section of the specification that several ops share. An op joins it with its key `section`."""

    title: str
    """Its heading. Plain text."""
    heading_id: HeadingId
    """The id of its heading."""
    operation: str
    """Plain text that completes "To create a … operation", such as `pooling`."""
    description: str
    """Prose: what its ops have in common."""
    notes: list[str] = Field(default_factory=list)
    """Prose, printed as notes."""


class OpDefinition(Record):
    """One operation."""

    proposal: ProposalName | None = None
    """The proposal that adds it; left out, it is in today's WebNN."""
    method: bool = True
    """False for a function that the spec only emulates, such as squeeze."""
    description: str
    """Prose: what it does, in a sentence or two."""
    formula: Expression
    """The plain formula, printed beside the decomposition. Plain text."""
    category: OneOrMore = Field(default_factory=list)
    """Its row or rows in the table of operators by category. Plain text."""
    section: Name | None = None
    """The key in `sections` of the section that it shares; left out, it has one of its own."""
    heading_id: HeadingId | None = None
    """The id of its heading. Default: `api-mlgraphbuilder-` and its name, or none in a shared section."""
    notes: list[str] = Field(default_factory=list)
    """Prose, printed as notes."""
    arguments: dict[Name, Parameter]
    """Its arguments in order, without `options`."""
    options: Name = "MLOperatorOptions"
    """Its options dictionary."""
    returns: Literal["MLOperand", "sequence<MLOperand>"] = "MLOperand"
    """Its Web IDL return type."""
    result: str | None = None
    """Prose: what it returns."""
    support_limits: Name = "MLSingleInputSupportLimits"
    """Its dictionary in `opSupportLimits()`, whose members are the keys of `operands`."""
    limits_members: dict[Name, LimitsMember] = Field(default_factory=dict)
    """Further members of that dictionary."""
    operands: dict[Name, OperandLimits]
    """Limits for each operand, then for `output` (or `outputs`, or `output0`, `output1`, …)."""
    sizes: dict[Name, Expression] = Field(default_factory=dict)
    """Named expressions, such as K, for use in later ones."""
    checks: list[Check] = Field(default_factory=list)
    """Further validation steps."""
    accumulates: Accumulates | None = None
    """Present if the op sums."""
    decomposition: str | None = None
    """The body of a JavaScript function of `builder`, the arguments and `options`."""
    reference: str | None = None
    """The body of a JavaScript function of the arguments and `options`, which computes the op's values.
    An operand has `shape`, `dataType` and `data` (flat, row-major). It returns flat data, or a list of
    such for several outputs. It serves the calls that no kernel knows, and must agree with it on the rest.
    """
    declared_only: bool = False
    """True while only the op's signature and limits are known, as after an import. It is not executed."""
    caveats: list[Caveat] = Field(default_factory=list)
    """Known limits of the decomposition."""
    tolerance: Annotated[
        ToleranceRule,
        BeforeValidator(_one_tolerance_for_all, json_schema_input_type=ToleranceRule | str | float),
    ]
    """The conformance tolerance."""
    cases: list[CaseDefinition] = Field(default_factory=list)
    """Cases of its own."""
    expected_failures: list[ExpectedFailure] = Field(default_factory=list)
    """WPT cases that are known to fail."""


class Accumulation(Record):
    """A short way to write the shared option that every op with `accumulates` takes."""

    proposal: ProposalName
    """The proposal that adds it."""
    option: Name
    """The option's name."""
    description: str
    """Prose for the option."""
    types: list[DataTypeName]
    """The input types that take the option, and the values that it may have."""
    limits_member: Name
    """The member of the op's support limits that reports it."""
    limits_dictionary: Name
    """That member's type, which lists the supported values by input type."""


class DefinitionFile(Record):
    """A YAML file anywhere under `opdefs/`, except in `opdefs/backends/`."""

    format: Literal[1]
    """The version of this format."""
    enums: dict[Name, list[EnumValue]] = Field(default_factory=dict)
    """Web IDL enums and their values."""
    dictionaries: dict[Name, Dictionary] = Field(default_factory=dict)
    """Options dictionaries."""
    helpers: dict[Name, str] = Field(default_factory=dict)
    """Whole JavaScript functions, printed with each decomposition that calls them."""
    sections: dict[Name, SectionDefinition] = Field(default_factory=dict)
    """Sections that several ops share."""
    shared_options: dict[Name, SharedOption] = Field(default_factory=dict)
    """Options that many ops take."""
    accumulation: Accumulation | None = None
    """The accumulator option, in place of the one that the proposal accumulation-precision has."""
    family: dict[str, Any] = Field(default_factory=dict)
    """Keys that all ops of this file share. An op's own keys win, at any depth."""
    ops: dict[Name, OpDefinition] = Field(default_factory=dict)
    """Operations, by name."""

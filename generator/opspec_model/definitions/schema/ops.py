"""An op, a section that ops share, and the file that holds them."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema

from opspec_model.definitions.schema.data_types import DataTypeDefinition
from opspec_model.definitions.schema.expectations import (
    CaseDefinition,
    Caveat,
    ExpectedFailure,
    ToleranceRule,
)
from opspec_model.definitions.schema.fields import (
    EnumValue,
    Expression,
    HeadingId,
    Name,
    OneOrMore,
    ProposalName,
)
from opspec_model.definitions.schema.sharing import Accumulates, SharedOption
from opspec_model.definitions.schema.signatures import (
    Argument,
    Check,
    Dictionary,
    LimitsMember,
    OperandLimits,
)
from opspec_model.sources.records import Record


def _one_tolerance_for_all(value: object) -> object:
    return value if isinstance(value, dict) else {"default": value}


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


class WithFloats(Record):
    """What an op on integers says otherwise, once a proposal allows a float type for them."""

    operand: Name
    """The operand that allows only integer types so far."""
    description: str | None = None
    """Prose that replaces the op's."""
    formula: str | None = None
    """Plain text that replaces the op's."""
    result: str | None = None
    """Prose that replaces the op's."""
    decomposition: str | None = None
    """Statements that go in front of the op's decomposition, and return the result for a float type."""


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
    arguments: dict[Name, Argument]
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
    pinned: bool = False
    """Whether it is an error, and not only a warning, if no case pins one of the checks in its file."""
    has_lost_cases: SkipJsonSchema[bool] = Field(default=False, repr=False)
    """opspec sets it if a change has made some earlier cases untrue, so that they may pin less."""
    accumulates: Accumulates | None = None
    """Present if the op sums."""
    decomposition: str | None = None
    """The body of a JavaScript function of `builder`, the arguments and `options`."""
    reference: str | None = None
    """The body of a JavaScript function of the arguments and `options`, which computes the op's values.
    An operand has `shape`, `dataType` and `data` (flat, row-major). It returns flat data, or a list of
    such for several outputs. It serves the calls that no kernel knows, and must agree with it on the rest.
    """
    with_floats: WithFloats | None = None
    """What holds once an operand that allows only integer types allows a float type too."""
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


class DefinitionFile(Record):
    """A YAML file anywhere under `opdefs/`, except in `opdefs/backends/`."""

    format: Literal[1]
    """The version of this format."""
    enums: dict[Name, list[EnumValue]] = Field(default_factory=dict)
    """Web IDL enums and their values."""
    data_types: dict[Name, DataTypeDefinition] = Field(default_factory=dict)
    """The format, the overflow and the ops of values of MLOperandDataType."""
    dictionaries: dict[Name, Dictionary] = Field(default_factory=dict)
    """Options dictionaries."""
    helpers: dict[Name, str] = Field(default_factory=dict)
    """Whole JavaScript functions, printed with each decomposition that calls them."""
    sections: dict[Name, SectionDefinition] = Field(default_factory=dict)
    """Sections that several ops share."""
    shared_options: dict[Name, SharedOption] = Field(default_factory=dict)
    """Options that many ops take."""
    family: dict[str, Any] = Field(default_factory=dict)
    """Keys that all ops of this file share. An op's own keys win, at any depth."""
    ops: dict[Name, OpDefinition] = Field(default_factory=dict)
    """Operations, by name."""

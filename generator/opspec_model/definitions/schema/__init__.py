"""What a file in `opdefs/` may hold. The docstrings become the manual's YAML reference.

Prose fields are Bikeshed markup. An expression is JavaScript, with the op's arguments, its
`options` (defaults filled in) and its `sizes` in scope; an operand has `shape` and `dataType`.
"""

from opspec_model.definitions.schema.data_types import DataTypeDefinition
from opspec_model.definitions.schema.expectations import (
    CaseDefinition,
    Caveat,
    ErrorBound,
    Example,
    ExpectedFailure,
    Magnitudes,
    Positive,
    ToleranceRule,
)
from opspec_model.definitions.schema.fields import (
    DATA_TYPE_FORMAT,
    DataTypeName,
    EnumValue,
    Expression,
    HeadingId,
    Name,
    OneOrMore,
    ProposalName,
)
from opspec_model.definitions.schema.ops import DefinitionFile, OpDefinition, SectionDefinition
from opspec_model.definitions.schema.sharing import Accumulates, SharedOption, Split, Taker
from opspec_model.definitions.schema.signatures import (
    Argument,
    Check,
    Dictionary,
    LimitsField,
    LimitsMember,
    Member,
    OperandLimits,
    Parameter,
    SharedCheck,
)

__all__ = [
    "DATA_TYPE_FORMAT",
    "Accumulates",
    "Argument",
    "CaseDefinition",
    "Caveat",
    "Check",
    "DataTypeDefinition",
    "DataTypeName",
    "DefinitionFile",
    "Dictionary",
    "EnumValue",
    "ErrorBound",
    "Example",
    "ExpectedFailure",
    "Expression",
    "HeadingId",
    "LimitsField",
    "LimitsMember",
    "Magnitudes",
    "Member",
    "Name",
    "OneOrMore",
    "OpDefinition",
    "OperandLimits",
    "Parameter",
    "Positive",
    "ProposalName",
    "SectionDefinition",
    "SharedCheck",
    "SharedOption",
    "Split",
    "Taker",
    "ToleranceRule",
]

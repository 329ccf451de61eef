"""What an op's values are held to: tolerances, cases and caveats."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from opspec_model.definitions.schema.fields import DataTypeName, Expression, Name
from opspec_model.sources.records import Record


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
    too_tight: str | None = None
    """Plain text that follows "it stays, because". It makes a note of the warning that a plain float32
    implementation would miss the tolerance."""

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
    """The error that the call must throw. It stands in place of `expect`."""
    tolerance: Annotated[float, Field(ge=0)] | None = None
    """A tolerance in ULP, which replaces the op's."""
    example: bool = False
    """Whether the op's section prints it as an example."""
    pin: bool = False
    """Whether it is there only to pin a check. It goes once a proposal changes the op's checks or sizes."""
    may_be_valid: SkipJsonSchema[bool] = Field(default=False, repr=False)
    """opspec sets it on an earlier case with `throws`, if a change may have made its call valid."""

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
    """The large numbers, the small ones or both, whatever their sign; or one value of an enum."""

    above: Positive | None = None
    """The magnitudes above this, infinities included."""
    below: Positive | None = None
    """The magnitudes below this, but not 0."""
    has: str | None = None
    """For an enum, or a list of one, it stands in place of those: the value that it must have."""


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
    """It applies only if one of these has such a value: an argument, an option, `inputs` for any operand,
    or `output` for the true value of the element that is off."""
    max_error: ErrorBound | None = None
    """It accounts for no larger error. Without it, `inaccurate` covers only the error that the op's own
    conditioning explains, and `overflow` only a result that changes because a step left the range."""
    example: Example | None = None
    """A call that shows it, which the search then need not find. It warns if the call comes out right."""

    @property
    def is_bounded(self) -> bool:
        return bool(self.where or self.max_error)

"""One option on many ops."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from opspec_model.definitions.schema.fields import DataTypeName, Expression, Matching, Name, ProposalName
from opspec_model.definitions.schema.signatures import Check, LimitsMember, Member
from opspec_model.sources.records import Record


def _names_as_keys(value: object) -> object:
    is_names = isinstance(value, list) and all(isinstance(name, str) for name in value)
    return {name: {} for name in value} if isinstance(value, list) and is_names else value


class Split(Record):
    """New dictionaries for an op that shares its own with an op that does not take a shared option."""

    options: Name | None = None
    """A new options dictionary, which extends the op's."""
    support_limits: Name | None = None
    """The name of a new support limits dictionary."""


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
    algorithm: Annotated[str, Matching(r"[a-z][a-z0-9 -]*", "a name like validate rounding mode")] | None = (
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

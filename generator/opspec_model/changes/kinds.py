"""One difference between two models: something is added, removed, renamed, reordered or changed at a path.

Names are those of the later model, and so are the names inside an `old` value. What is added or removed
whole has one record, and none for its parts.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, get_args

from opspec_model.errors import Location
from opspec_model.values.data_types import DATA_TYPE_ENUM

LimitsAspect = Literal[
    "allowed types", "required types", "allowed ranks", "required ranks", "shape", "type from"
]
"""A part of one operand's row of limits. `old` and `new` are the whole rows."""
OpAspect = Literal[
    "op", "returns", "method", "options dictionary", "limits dictionary",
    "description", "formula", "prose", "placement", "decomposition", "caveats",
    "tolerance", "cases", "reference", "checking", "other key",
    "arguments", "argument", "argument type", "argument description",
    "operands", "operand", LimitsAspect, "size", "checks", "check", "check message",
]  # fmt: skip
"""The `name` of a change to `prose`, `placement`, `checking` or `other key` is the definition's key."""
MemberAspect = Literal["option", "limits member", "default", "member type", "member description", "domain"]
DictionaryAspect = Literal["dictionary", "inheritance", MemberAspect]
EnumAspect = Literal["enum", "enum value"]
type Aspect = OpAspect | DictionaryAspect | EnumAspect | Literal["section", "shared option"]

OF_LIMITS: tuple[Aspect, ...] = get_args(LimitsAspect)
OF_ROWS: tuple[Aspect, ...] = ("operand", *OF_LIMITS)
OF_OPS: tuple[Aspect, ...] = get_args(OpAspect)
OF_MEMBERS: tuple[Aspect, ...] = get_args(MemberAspect)
OF_DICTIONARIES: tuple[Aspect, ...] = get_args(DictionaryAspect)
OF_ENUMS: tuple[Aspect, ...] = get_args(EnumAspect)
UNPRINTED: tuple[Aspect, ...] = (
    "tolerance",
    "cases",
    "reference",
    "checking",
    "check message",
    "checks",
    "domain",
)
"""These bear on the tests or on opspec's checks, and on no text of the specification."""

type Selector = Aspect | type[Change] | tuple[type[Change], Aspect]
"""Picks the changes of an aspect, of a kind, or of both."""


@dataclass(frozen=True)
class Change:
    """Its path is `owner`, `aspect` and `name`, such as gemm, "allowed types" and `a`."""

    aspect: Aspect
    owner: str
    """The op, dictionary, enum, section or shared option."""
    name: str = ""
    """The argument, operand, member, value or key within the owner, if the change is to one."""
    _: KW_ONLY
    at: Location
    """Where the YAML says so."""
    old: Any = None
    new: Any = None
    """The values on each side. For a rename they are the names, and None stands for what a model lacks."""
    old_index: int = -1
    new_index: int = -1
    """The places of a check among the op's checks, on each side."""
    shared: str | None = None
    """The shared option that causes it, if one does."""
    follows: bool = False
    """Whether it reads as before, such as `same as input`, and only what that stands for has changed."""

    def matches(self, *selectors: Selector) -> bool:
        return any(key in selectors for key in (self.aspect, type(self), (type(self), self.aspect)))

    @property
    def is_of_data_type(self) -> bool:
        return self.owner == DATA_TYPE_ENUM and self.matches((Added, "enum value"), (Removed, "enum value"))

    @property
    def noun(self) -> str:
        return "data type" if self.is_of_data_type else self.aspect

    @property
    def title(self) -> str:
        """Say what kind of change it is, such as `default changed`."""
        return f"{self.noun} {type(self).__name__.lower()}"

    @property
    def summary(self) -> str:
        """Give one line of plain text, such as `default changed: MLGemmOptions.alpha`."""
        line = f"{self.title}: {'.'.join(filter(None, (self.owner, self.name)))}"
        if self.matches("check", "check message"):
            return f"{line} ({' '.join((self.new or self.old).require.split())})"
        return f"{line} (from {self.old})" if isinstance(self, Renamed) else line


class Added(Change): ...


class Removed(Change): ...


class Renamed(Change): ...


class Reordered(Change): ...


class Changed(Change): ...

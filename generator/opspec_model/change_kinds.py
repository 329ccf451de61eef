"""Each kind of difference between two models.

Names are those of the later model, and so are the names inside an `old` value. What is added or removed
whole has one record, and none for its parts.
"""

import re
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any, dataclass_transform

from opspec_model.errors import Location
from opspec_model.limits import Limits
from opspec_model.schema import Check


@dataclass_transform(frozen_default=True)
class _Frozen:
    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)


class Change(_Frozen):
    _: KW_ONLY
    at: Location
    """Where the YAML says so."""
    shared: str | None = None
    """The shared option that causes it, if one does."""

    @property
    def summary(self) -> str:
        """One line of plain text, such as `default changed: MLGemmOptions.alpha`."""
        kind = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(self).__name__).lower()
        keys = [it.name for it in fields(self) if it.name in _SUBJECTS]
        subject = ".".join(filter(None, (getattr(self, key) for key in keys)))
        return f"{kind}: {subject}{self._detail}"

    @property
    def _detail(self) -> str:
        return ""


_SUBJECTS = ("op", "dictionary", "enum", "operand", "name")


class Renamed(Change):
    """Every rename is one of these."""

    _: KW_ONLY
    old: str

    @property
    def _detail(self) -> str:
        return f" (from {self.old})"


class Unprinted(Change):
    """It bears on the tests or on opspec's checks, and on no text of the spec."""


# Ops


class OpChange(Change):
    op: str


class OpAdded(OpChange): ...


class OpRemoved(OpChange): ...


class OpRenamed(OpChange, Renamed): ...


class _OpValueChange(OpChange):
    old: Any
    new: Any


class ReturnsChanged(_OpValueChange): ...


class MethodChanged(_OpValueChange):
    """An emulated function becomes a method, or the reverse."""


class OptionsDictionaryChanged(_OpValueChange):
    """The op takes another dictionary, as when a shared one is split."""


class LimitsDictionaryChanged(_OpValueChange): ...


class DescriptionChanged(_OpValueChange): ...


class FormulaChanged(_OpValueChange): ...


class ProseChanged(OpChange):
    """Other prose of the op's section."""

    name: str
    """The key: `result`, `notes`, or `examples` for the cases that are printed."""
    old: Any
    new: Any


class PlacementChanged(OpChange):
    """Where the spec has the op."""

    name: str
    """The key: `section`, `headingId` or `category`."""
    old: Any
    new: Any


class DecompositionChanged(_OpValueChange):
    """Of its text or of a helper's. None is no decomposition. For an op in `replaces` the two are equal."""


class CaveatsChanged(_OpValueChange): ...


class ToleranceChanged(_OpValueChange, Unprinted): ...


class CasesChanged(OpChange, Unprinted):
    added: tuple[str, ...]
    """By name. A case that differs is in both lists."""
    removed: tuple[str, ...]


class ReferenceChanged(_OpValueChange, Unprinted): ...


class CheckingChanged(OpChange, Unprinted):
    """Of a key that only steers opspec, such as `expectedFailures` or a parameter's `domain`."""

    name: str


# Arguments


class ArgumentChange(OpChange):
    name: str


class ArgumentAdded(ArgumentChange): ...


class ArgumentRemoved(ArgumentChange): ...


class ArgumentRenamed(ArgumentChange, Renamed): ...


class ArgumentTypeChanged(ArgumentChange):
    old: str
    new: str


class ArgumentDescriptionChanged(ArgumentChange):
    old: str
    new: str


class ArgumentsReordered(_OpValueChange):
    """The names that both models have, in each one's order."""


# Limits and validation


class OperandChange(OpChange):
    """Of a row of the op's limits table."""

    operand: str


class OperandAdded(OperandChange): ...


class OperandRemoved(OperandChange): ...


class OperandsReordered(_OpValueChange): ...


class LimitsChange(OperandChange):
    old: Limits
    new: Limits
    follows: bool = False
    """The row reads as before, such as `any` or `same as input`, and what that stands for has changed."""


class AllowedTypesChanged(LimitsChange): ...


class RequiredTypesChanged(LimitsChange): ...


class AllowedRanksChanged(LimitsChange): ...


class RequiredRanksChanged(LimitsChange): ...


class ShapeChanged(LimitsChange):
    """Of its expression, or with `follows` of a size that the expression needs."""


class TypeFromChanged(LimitsChange): ...


class SizeChanged(OpChange):
    """None stands for a size that one model lacks. Each check and shape that needs it has a record too."""

    name: str
    old: str | None
    new: str | None


class CheckChange(OpChange):
    check: Check
    index: int
    """In the op's checks: those of the earlier model for a removal, and otherwise of the later."""

    @property
    def _detail(self) -> str:
        return f" ({' '.join(self.check.require.split())})"


class CheckAdded(CheckChange): ...


class CheckRemoved(CheckChange): ...


class CheckChanged(CheckChange):
    """It stands where `old` stood. The two are equal if only a size that they need has changed."""

    old: Check
    old_index: int


class CheckMessageChanged(CheckChange, Unprinted): ...


class ChecksReordered(OpChange, Unprinted):
    """Each throws the same error, so their order cannot be observed."""


# Dictionaries


class DictionaryChange(Change):
    """Of options or of support limits. `surface_of(model).limits` has the latter."""

    dictionary: str


class DictionaryAdded(DictionaryChange): ...


class DictionaryRemoved(DictionaryChange): ...


class DictionaryRenamed(DictionaryChange, Renamed): ...


class InheritanceChanged(DictionaryChange):
    old: str | None
    new: str | None


class MemberChange(DictionaryChange):
    """Of a dictionary's own member."""

    name: str


class OptionAdded(MemberChange): ...


class OptionRemoved(MemberChange): ...


class OptionRenamed(MemberChange, Renamed): ...


class LimitsMemberAdded(MemberChange): ...


class LimitsMemberRemoved(MemberChange): ...


class LimitsMemberRenamed(MemberChange, Renamed): ...


class _MemberValueChange(MemberChange):
    old: Any
    new: Any


class DefaultChanged(_MemberValueChange):
    """None is no default."""


class MemberTypeChanged(_MemberValueChange): ...


class MemberDescriptionChanged(_MemberValueChange): ...


class DomainChanged(_MemberValueChange, Unprinted): ...


# Enums


class EnumChange(Change):
    enum: str


class EnumAdded(EnumChange): ...


class EnumRemoved(EnumChange): ...


class EnumRenamed(EnumChange, Renamed): ...


class EnumReordered(EnumChange): ...


class EnumValueChange(EnumChange):
    name: str


class EnumValueAdded(EnumValueChange): ...


class EnumValueRemoved(EnumValueChange): ...


class EnumValueRenamed(EnumValueChange, Renamed): ...


class DataTypeAdded(EnumValueAdded):
    """A value of MLOperandDataType. Match it before its base."""


class DataTypeRemoved(EnumValueRemoved): ...


# What several ops share


class SectionChanged(Change):
    """Of a shared section's own keys. None stands for a section that one model lacks."""

    name: str
    old: Any
    new: Any


class SharedOptionChanged(Change):
    """Of its algorithm. None stands for one that a model lacks. Its members and checks have records too."""

    name: str
    old: Any
    new: Any


class OtherChange(OpChange):
    """Of a key that has no kind of its own yet, so that none is ever lost."""

    name: str

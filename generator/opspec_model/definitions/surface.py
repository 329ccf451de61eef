"""The dictionaries and enums that a model's ops put in WebNN's API."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from opspec_model.definitions.model import Model, Op
from opspec_model.definitions.schema import Dictionary, LimitsField, Member, SharedOption
from opspec_model.errors import InputError

ALL_LIMITS = "MLOpSupportLimits"


@dataclass(frozen=True)
class Surface:
    """A surface holds only what a method can reach, so a proposal that is left out leaves no trace."""

    enums: dict[str, list[str]]
    options: dict[str, Dictionary]
    limits: dict[str, Dictionary]

    @cached_property
    def dictionaries(self) -> dict[str, Dictionary]:
        return self.options | self.limits

    @cached_property
    def names(self) -> set[str]:
        return {*self.enums, *self.options, *self.limits}

    def lineage(self, dictionary: str | None) -> list[str]:
        """Return a dictionary and its ancestors, oldest first."""
        return [*self.lineage(self.dictionaries[dictionary].inherits), dictionary] if dictionary else []

    def owner(self, dictionary: str, member: str) -> str:
        """Return the dictionary that declares a member, which may be inherited."""
        return next(name for name in self.lineage(dictionary) if member in self.dictionaries[name].members)

    def names_used_by(self, op: Op) -> list[str]:
        """Return an op's enums, options dictionaries and limits dictionaries."""
        limits = self.lineage(op.limits_dictionary)
        nested = [member.type for name in limits for member in self.limits[name].members.values()]
        enums = [name for name in _types_of(op) if name in self.enums]
        return [
            *enums,
            *self.lineage(op.options_dictionary),
            *(n for n in nested if n in self.limits),
            *limits,
        ]


@lru_cache(maxsize=16)
def surface_of(model: Model) -> Surface:
    enums: dict[str, list[str]] = {}
    options: dict[str, Dictionary] = {}
    limits: dict[str, Dictionary] = {}
    owners: list[SharedOption | Op] = [*model.shared_options.values(), *model.ops.values()]
    for member in (member for owner in owners for member in owner.limits_members.values() if member.members):
        limits[member.type] = Dictionary(inherits=None, members=_as_members(member.members))
    for op in model.ops.values():
        enums |= {name: model.enums[name] for name in _types_of(op) if name in model.enums}
        name: str | None = op.options_dictionary
        while name:
            options[name] = model.dictionaries[name]
            name = options[name].inherits
        _add_limits(limits, op)
    return Surface(enums, options, limits)


def _types_of(op: Op) -> list[str]:
    nested = (field for member in op.limits_members.values() for field in member.members.values())
    reported = [*op.limits_members.values(), *nested]
    parameters = [*op.parameters.values(), *(Member(type=field.type, description="") for field in reported)]
    return list(dict.fromkeys(name for entry in parameters for name in sorted(entry.idl_type.leaves())))


def limits_row(operand: str) -> Member:
    return Member(type="MLTensorLimits", description=f"{{{{MLTensorLimits}}}} for {operand} operand.")


def _add_limits(limits: dict[str, Dictionary], op: Op) -> None:
    base = op.definition.support_limits
    rows = {name: limits_row(name) for name in op.limits}
    limits.setdefault(
        base, Dictionary(inherits=None, members=rows | _as_members(op.definition.limits_members))
    )
    gained = {
        name: member for name, member in op.limits_members.items() if name not in op.definition.limits_members
    }
    if not gained:
        return
    own = limits.setdefault(op.limits_dictionary, Dictionary(inherits=base))
    if op.limits_dictionary != base and own.inherits != base:
        message = f"{op.limits_dictionary} cannot extend both {own.inherits} and {base}; name another"
        raise InputError(message, op.node.at("accumulates", "supportLimits"))
    limits[op.limits_dictionary] = Dictionary(
        inherits=own.inherits, members=own.members | _as_members(gained)
    )


def _as_members(fields: Mapping[str, LimitsField]) -> dict[str, Member]:
    return {name: Member(type=field.type, description=field.description) for name, field in fields.items()}

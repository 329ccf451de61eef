"""Lists the differences between two versions of one op. Every key of a definition is compared."""

from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import Any

from pydantic.alias_generators import to_camel

from opspec_model import change_kinds as kinds
from opspec_model.change_kinds import Change
from opspec_model.data_types import DATA_TYPE_ENUM
from opspec_model.errors import Location
from opspec_model.model import Op
from opspec_model.overlay.leftovers import said_at
from opspec_model.overlay.merge import identity
from opspec_model.schema import Check, OpDefinition, SharedCheck

_VALUES = {
    "method": kinds.MethodChanged,
    "returns": kinds.ReturnsChanged,
    "description": kinds.DescriptionChanged,
    "formula": kinds.FormulaChanged,
    "tolerance": kinds.ToleranceChanged,
    "reference": kinds.ReferenceChanged,
}
_NAMED_VALUES = {
    **dict.fromkeys(("result", "notes"), kinds.ProseChanged),
    **dict.fromkeys(("section", "heading_id", "category"), kinds.PlacementChanged),
}
_CHECKING = ("proposal", "accumulates", "declared_only", "expected_failures")


class OpComparison:
    def __init__(self, old: Op, new: Op) -> None:
        self.old, self.new, self.name = old, new, new.name
        was, now = old.definition.sizes, new.definition.sizes
        self.sizes = [name for name in was | now if not _same_code(was.get(name), now.get(name))]

    def changes(self) -> Iterator[Change]:
        methods: dict[str, Callable[[], Iterator[Change]]] = {
            "arguments": self._arguments,
            "options": self._options,
            "support_limits": self._support_limits,
            "limits_members": self._limits_members,
            "operands": self._operands,
            "sizes": self._sizes,
            "checks": self._checks,
            "decomposition": self._decomposition,
            "caveats": self._caveats,
            "cases": self._cases,
        }
        for field in OpDefinition.model_fields:
            key, values = (
                to_camel(field),
                (getattr(self.old.definition, field), getattr(self.new.definition, field)),
            )
            if field in methods:
                yield from methods[field]()
            elif values[0] == values[1]:
                continue
            elif field in _VALUES:
                yield _VALUES[field](self.name, *values, at=self.at(key))
            elif field in _NAMED_VALUES:
                yield _NAMED_VALUES[field](self.name, key, *values, at=self.at(key))
            else:
                yield (kinds.CheckingChanged if field in _CHECKING else kinds.OtherChange)(
                    self.name, key, at=self.at(key)
                )

    def at(self, *keys: str, cause: tuple[str, ...] = ()) -> Location:
        """`cause` is the path of what else may have made the change."""
        definitions, path = self.new.model.definitions, ("ops", self.name, *keys)
        exact = definitions.changed.get(path) or definitions.changed.get(cause)
        options = ("dictionaries", self.new.definition.options)
        return (
            exact or said_at(definitions, *path) or said_at(definitions, *options) or self.new.node.at(*keys)
        )

    def _shared(self) -> dict[str, Any] | None:
        """The shared option that the op gains or loses."""
        for op, other in ((self.new, self.old), (self.old, self.new)):
            for name in op.shared_options:
                if name not in other.shared_options:
                    node = op.model.definitions.shared_options[name].node
                    return {"at": node.at("ops", self.name), "shared": name}
        return None

    def _arguments(self) -> Iterator[Change]:
        old, new = self.old.definition.arguments, self.new.definition.arguments
        for name in old | new:
            was, now, at = old.get(name), new.get(name), self.at("arguments", name)
            if was is None or now is None:
                yield (kinds.ArgumentAdded if now else kinds.ArgumentRemoved)(self.name, name, at=at)
                continue
            if was.type != now.type:
                yield kinds.ArgumentTypeChanged(self.name, name, was.type, now.type, at=at)
            if was.description != now.description:
                yield kinds.ArgumentDescriptionChanged(
                    self.name, name, was.description, now.description, at=at
                )
            if was.domain != now.domain:
                yield kinds.CheckingChanged(self.name, f"{name}.domain", at=at)
        orders = [name for name in old if name in new], [name for name in new if name in old]
        if orders[0] != orders[1]:
            yield kinds.ArgumentsReordered(self.name, *orders, at=self.at("arguments"))

    def _options(self) -> Iterator[Change]:
        names = self.old.options_dictionary, self.new.options_dictionary
        if names[0] != names[1]:
            is_split = self.old.definition.options == self.new.definition.options
            origin = (is_split and self._shared()) or {"at": self.at("options")}
            yield kinds.OptionsDictionaryChanged(self.name, *names, **origin)

    def _support_limits(self) -> Iterator[Change]:
        names = self.old.limits_dictionary, self.new.limits_dictionary
        if names[0] != names[1]:
            is_split = self.old.definition.support_limits == self.new.definition.support_limits
            origin = (is_split and self._shared()) or {"at": self.at("supportLimits")}
            yield kinds.LimitsDictionaryChanged(self.name, *names, **origin)

    def _limits_members(self) -> Iterator[Change]:
        """The members themselves are compared with their dictionary."""
        for name, member in self.new.limits_members.items():
            if self.old.limits_members.get(name, member).required != member.required:
                yield kinds.CheckingChanged(self.name, f"{name}.required", at=self.at("limitsMembers", name))

    def _operands(self) -> Iterator[Change]:
        old, new = self.old.limits, self.new.limits
        for name in old | new:
            if name in old and name in new:
                yield from self._row(name)
            else:
                kind = kinds.OperandAdded if name in new else kinds.OperandRemoved
                yield kind(self.name, name, at=self.at("operands", name))
        orders = [name for name in old if name in new], [name for name in new if name in old]
        if orders[0] != orders[1]:
            yield kinds.OperandsReordered(self.name, *orders, at=self.at("operands"))

    def _row(self, name: str) -> Iterator[Change]:
        old, new = self.old.limits[name], self.new.limits[name]
        was, now = self.old.definition.operands[name], self.new.definition.operands[name]
        aspects: list[tuple[type[kinds.LimitsChange], str, bool]] = [
            (
                kinds.AllowedTypesChanged,
                "types",
                (set(old.types), old.same_type_as) != (set(new.types), new.same_type_as),
            ),
            (
                kinds.RequiredTypesChanged,
                "required_types",
                set(old.required_types) != set(new.required_types),
            ),
            (
                kinds.AllowedRanksChanged,
                "ranks",
                (old.ranks, old.same_rank_as) != (new.ranks, new.same_rank_as),
            ),
            (kinds.RequiredRanksChanged, "required_ranks", old.required_ranks != new.required_ranks),
            (
                kinds.ShapeChanged,
                "shape",
                not _same_code(old.shape, new.shape) or self._needs_changed_size(new.shape),
            ),
            (kinds.TypeFromChanged, "type_from", old.type_from != new.type_from),
        ]
        for kind, field, differs in aspects:
            if differs:
                follows = getattr(was, field) == getattr(now, field)
                if field.startswith("required"):
                    follows = follows and bool(new.same_type_as if "types" in field else new.same_rank_as)
                yield kind(self.name, name, old, new, follows, at=self._row_at(name, field))

    def _row_at(self, name: str, field: str) -> Location:
        row, said = self.new.limits[name], self.new.model.definitions.changed
        aspect = field.removeprefix("required_")
        source = {"types": row.same_type_as, "ranks": row.same_rank_as}.get(aspect)
        paths: list[tuple[str, ...]] = [
            ("ops", self.name, "operands", it, to_camel(key))
            for it in (name, source or "")
            for key in (field, aspect)
        ]
        paths += [("enums", DATA_TYPE_ENUM)] if aspect == "types" else []
        paths += [("ops", self.name, "sizes")] if aspect == "shape" else []
        return next(
            (said[path] for path in paths if path in said), self.at("operands", name, to_camel(field))
        )

    def _needs_changed_size(self, expression: str | None) -> bool:
        return bool(expression and self.sizes and self.new.names_in([expression]).intersection(self.sizes))

    def _sizes(self) -> Iterator[Change]:
        old, new = self.old.definition.sizes, self.new.definition.sizes
        for name in self.sizes:
            yield kinds.SizeChanged(self.name, name, old.get(name), new.get(name), at=self.at("sizes", name))

    def _checks(self) -> Iterator[Change]:
        old, new = self.old.definition.checks, self.new.definition.checks
        if old == new and not self.sizes:
            return
        was, now = (
            {identity(("checks",), it.require): index for index, it in enumerate(each)} for each in (old, new)
        )
        for key in (key for key in now if key in was):
            check, at = new[now[key]], self._check_origin(self.new, now[key])
            if self._needs_changed_size(check.require):
                yield kinds.CheckChanged(
                    self.name, check, now[key], old[was[key]], was[key], at=self.at("sizes")
                )
            elif check.otherwise != old[was[key]].otherwise:
                yield kinds.CheckMessageChanged(self.name, check, now[key], **at)
        if [key for key in was if key in now] != [key for key in now if key in was]:
            yield kinds.ChecksReordered(self.name, at=self.at("checks"))
        removed, added = _gaps(old, was, now), _gaps(new, now, was)
        for gap in removed | added:
            for gone, index in zip_longest(removed.get(gap, ()), added.get(gap, ())):
                if index is None:
                    origin = self._check_origin(self.old, gone)
                    origin = origin if "shared" in origin else {"at": self.at("checks")}
                    yield kinds.CheckRemoved(self.name, old[gone], gone, **origin)
                elif gone is None:
                    yield kinds.CheckAdded(
                        self.name, new[index], index, **self._check_origin(self.new, index)
                    )
                else:
                    origin = self._check_origin(self.new, index)
                    yield kinds.CheckChanged(self.name, new[index], index, old[gone], gone, **origin)

    def _check_origin(self, op: Op, index: int) -> dict[str, Any]:
        check = op.definition.checks[index]
        return {"at": op.node.at("checks", index)} | (
            {"shared": check.option} if isinstance(check, SharedCheck) else {}
        )

    def _decomposition(self) -> Iterator[Change]:
        old, new = self.old.definition.decomposition, self.new.definition.decomposition
        was, now = self.old.model.helpers, self.new.model.helpers
        at = self.at("decomposition") if old != new else None
        if new and was != now and at is None:
            used = self.new.model.helpers_of(self.new)
            at = next(
                (
                    now[name].node.at()
                    for name in used
                    if name not in was or was[name].value != now[name].value
                ),
                None,
            )
        if at:
            yield kinds.DecompositionChanged(self.name, old, new, at=at)

    def _caveats(self) -> Iterator[Change]:
        """An example is not printed, and follows a change of a default or of the limits by itself."""
        old, new = self.old.definition.caveats, self.new.definition.caveats
        was, now = ([it.model_copy(update={"example": None}) for it in each] for each in (old, new))
        if was != now:
            yield kinds.CaveatsChanged(self.name, old, new, at=self.at("caveats"))
        elif old != new:
            yield kinds.CheckingChanged(self.name, "caveats", at=self.at("caveats"))

    def _cases(self) -> Iterator[Change]:
        if self.old.definition.cases is self.new.definition.cases:
            return
        old, new = ({case.name: repr(case) for case in op.definition.cases} for op in (self.old, self.new))
        added = tuple(name for name in new if new[name] != old.get(name))
        removed = tuple(name for name in old if old[name] != new.get(name))
        if added or removed:
            yield kinds.CasesChanged(self.name, added, removed, at=self.at("cases"))
        shown = [[case for case in op.definition.cases if case.example] for op in (self.old, self.new)]
        if repr(shown[0]) != repr(shown[1]):
            yield kinds.ProseChanged(self.name, "examples", *shown, at=self.at("cases"))


def _same_code(one: str | None, other: str | None) -> bool:
    return one == other or (
        None not in (one, other) and identity(("checks",), one) == identity(("checks",), other)
    )


def _gaps(checks: list[Check], own: dict[Any, int], other: dict[Any, int]) -> dict[object, list[int]]:
    """The checks that the other version lacks, by the last common one before them or by shared option."""
    gaps: dict[object, list[int]] = {}
    last = None
    for key, index in own.items():
        check = checks[index]
        if key in other:
            last = key
        else:
            gaps.setdefault(check.option if isinstance(check, SharedCheck) else last, []).append(index)
    return gaps

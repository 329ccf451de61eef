"""Lists the differences between two versions of one op. Every key of a definition is compared."""

from collections.abc import Callable, Collection, Iterator
from itertools import zip_longest
from typing import Any, Literal

from pydantic.alias_generators import to_camel

from opspec_model.changes.kinds import Added, Aspect, Change, Changed, Removed, Reordered
from opspec_model.changes.overlay.leftovers import said_at
from opspec_model.changes.overlay.merge import identity
from opspec_model.definitions.model import Op
from opspec_model.definitions.schema import Check, OpDefinition, SharedCheck
from opspec_model.definitions.snippets import stand_in_lines
from opspec_model.errors import Location
from opspec_model.values.data_types import DATA_TYPE_ENUM

_ASPECTS: dict[str, Aspect] = {
    "method": "method",
    "returns": "returns",
    "description": "description",
    "formula": "formula",
    "tolerance": "tolerance",
    "reference": "reference",
    **dict.fromkeys(("result", "notes"), "prose"),
    **dict.fromkeys(("section", "headingId", "category"), "placement"),
    **dict.fromkeys(("proposal", "accumulates", "declaredOnly", "expectedFailures", "pinned"), "checking"),
}
"""A key that is not listed here is still compared, so that no change is ever lost."""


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
            # It only follows from other changes.
            "has_lost_cases": lambda: iter(()),
            # Where it applies, it is part of the other keys.
            "with_floats": lambda: iter(()),
        }
        for field in OpDefinition.model_fields:
            key, old, new = (
                to_camel(field),
                getattr(self.old.definition, field),
                getattr(self.new.definition, field),
            )
            if field in methods:
                yield from methods[field]()
            elif old != new:
                aspect = _ASPECTS.get(key, "other key")
                yield Changed(
                    aspect, self.name, "" if aspect == key else key, old=old, new=new, at=self.at(key)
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
        """Return the shared option that the op gains or loses."""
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
                yield (Added if now else Removed)("argument", self.name, name, old=was, new=now, at=at)
                continue
            if was.declared_type != now.declared_type:
                yield Changed(
                    "argument type", self.name, name, old=was.declared_type, new=now.declared_type, at=at
                )
            if was.prose != now.prose:
                yield Changed("argument description", self.name, name, old=was.prose, new=now.prose, at=at)
            if was.domain != now.domain:
                yield Changed("checking", self.name, f"{name}.domain", at=at)
        yield from self._reordering("arguments", old, new)

    def _reordering(
        self, key: Literal["arguments", "operands", "checks"], old: Collection[Any], new: Collection[Any]
    ) -> Iterator[Change]:
        was, now = [name for name in old if name in new], [name for name in new if name in old]
        if was != now:
            yield Reordered(key, self.name, old=was, new=now, at=self.at(key))

    def _options(self) -> Iterator[Change]:
        names = self.old.options_dictionary, self.new.options_dictionary
        if names[0] != names[1]:
            is_split = self.old.definition.options == self.new.definition.options
            origin = (is_split and self._shared()) or {"at": self.at("options")}
            yield Changed("options dictionary", self.name, old=names[0], new=names[1], **origin)

    def _support_limits(self) -> Iterator[Change]:
        names = self.old.limits_dictionary, self.new.limits_dictionary
        if names[0] != names[1]:
            is_split = self.old.definition.support_limits == self.new.definition.support_limits
            origin = (is_split and self._shared()) or {"at": self.at("supportLimits")}
            yield Changed("limits dictionary", self.name, old=names[0], new=names[1], **origin)

    def _limits_members(self) -> Iterator[Change]:
        """The members themselves are compared with their dictionary."""
        for name, member in self.new.limits_members.items():
            if self.old.limits_members.get(name, member).required != member.required:
                yield Changed("checking", self.name, f"{name}.required", at=self.at("limitsMembers", name))

    def _operands(self) -> Iterator[Change]:
        old, new = self.old.limits, self.new.limits
        for name in old | new:
            if name in old and name in new:
                yield from self._row(name)
            else:
                kind = Added if name in new else Removed
                yield kind(
                    "operand",
                    self.name,
                    name,
                    old=old.get(name),
                    new=new.get(name),
                    at=self.at("operands", name),
                )
        yield from self._reordering("operands", old, new)

    def _row(self, name: str) -> Iterator[Change]:
        old, new = self.old.limits[name], self.new.limits[name]
        was, now = self.old.definition.operands[name], self.new.definition.operands[name]
        # `any` becomes a list where a new type is for other ops only.
        is_respelled = old.is_any_type != new.is_any_type and not new.same_type_as
        aspects: list[tuple[Aspect, str, bool]] = [
            (
                "allowed types",
                "types",
                (set(old.types), old.same_type_as) != (set(new.types), new.same_type_as) or is_respelled,
            ),
            (
                "required types",
                "required_types",
                set(old.required_types) != set(new.required_types),
            ),
            (
                "allowed ranks",
                "ranks",
                (old.ranks, old.same_rank_as) != (new.ranks, new.same_rank_as),
            ),
            ("required ranks", "required_ranks", old.required_ranks != new.required_ranks),
            (
                "shape",
                "shape",
                not _same_code(old.shape, new.shape) or self._needs_changed_size(new.shape),
            ),
            ("type from", "type_from", old.type_from != new.type_from),
        ]
        for aspect, field, differs in aspects:
            if differs:
                follows = getattr(was, field) == getattr(now, field) and not (
                    field == "types" and is_respelled
                )
                if field.startswith("required"):
                    follows = follows and bool(new.same_type_as if "types" in field else new.same_rank_as)
                yield Changed(
                    aspect, self.name, name, old=old, new=new, follows=follows, at=self._row_at(name, field)
                )

    def _row_at(self, name: str, field: str) -> Location:
        row, said = self.new.limits[name], self.new.model.definitions.changed
        aspect = field.removeprefix("required_")
        source = {"types": row.same_type_as, "ranks": row.same_rank_as}.get(aspect)
        paths: list[tuple[str, ...]] = [
            ("ops", self.name, "operands", row, to_camel(key))
            for row in (name, source or "")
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
            yield Changed(
                "size", self.name, name, old=old.get(name), new=new.get(name), at=self.at("sizes", name)
            )

    def _checks(self) -> Iterator[Change]:
        old, new = self.old.definition.checks, self.new.definition.checks
        if old == new and not self.sizes:
            return
        was, now = (
            {identity(("checks",), check.require): index for index, check in enumerate(each)}
            for each in (old, new)
        )
        for key in (key for key in now if key in was):
            check, at = new[now[key]], self._check_origin(self.new, now[key])
            if self._needs_changed_size(check.require):
                yield self._check_change("check", was[key], now[key], at=self.at("sizes"))
            elif check.otherwise != old[was[key]].otherwise:
                yield self._check_change("check message", was[key], now[key], **at)
        yield from self._reordering("checks", was, now)
        removed, added = _gaps(old, was, now), _gaps(new, now, was)
        for gap in removed | added:
            for gone, index in zip_longest(removed.get(gap, ()), added.get(gap, ())):
                if index is None:
                    origin = self._check_origin(self.old, gone)
                    origin = origin if "shared" in origin else {"at": self.at("checks")}
                    yield Removed("check", self.name, old=old[gone], old_index=gone, **origin)
                elif gone is None:
                    origin = self._check_origin(self.new, index)
                    yield Added("check", self.name, new=new[index], new_index=index, **origin)
                else:
                    yield self._check_change("check", gone, index, **self._check_origin(self.new, index))

    def _check_change(self, aspect: Aspect, old_index: int, new_index: int, **origin: Any) -> Change:
        old, new = self.old.definition.checks[old_index], self.new.definition.checks[new_index]
        return Changed(
            aspect, self.name, old=old, new=new, old_index=old_index, new_index=new_index, **origin
        )

    def _check_origin(self, op: Op, index: int) -> dict[str, Any]:
        check = op.definition.checks[index]
        return {"at": op.node.at("checks", index)} | (
            {"shared": check.option} if isinstance(check, SharedCheck) else {}
        )

    def _decomposition(self) -> Iterator[Change]:
        old, new = self.old.definition.decomposition, self.new.definition.decomposition
        was, now = self.old.model.helpers, self.new.model.helpers
        at = self.at("decomposition") if old != new else None
        if new and at is None and stand_in_lines(self.old) != stand_in_lines(self.new):
            at = self.at("arguments")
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
            yield Changed("decomposition", self.name, old=old, new=new, at=at)

    def _caveats(self) -> Iterator[Change]:
        """An example is not printed, and follows a change of a default or of the limits by itself."""
        old, new = self.old.definition.caveats, self.new.definition.caveats
        was, now = ([caveat.model_copy(update={"example": None}) for caveat in each] for each in (old, new))
        if was != now:
            yield Changed("caveats", self.name, old=old, new=new, at=self.at("caveats"))
        elif old != new:
            yield Changed("checking", self.name, "caveats", at=self.at("caveats"))

    def _cases(self) -> Iterator[Change]:
        """The record has the names of the cases that go and come. One that differs is on both sides."""
        if self.old.definition.cases is self.new.definition.cases:
            return
        old, new = (
            {case.name: repr(case) for case in op.definition.cases if not case.pin}
            for op in (self.old, self.new)
        )
        added = tuple(name for name in new if new[name] != old.get(name))
        removed = tuple(name for name in old if old[name] != new.get(name))
        if added or removed:
            yield Changed("cases", self.name, old=removed, new=added, at=self.at("cases"))
        shown = [[case for case in op.definition.cases if case.example] for op in (self.old, self.new)]
        if repr(shown[0]) != repr(shown[1]):
            yield Changed("prose", self.name, "examples", old=shown[0], new=shown[1], at=self.at("cases"))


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

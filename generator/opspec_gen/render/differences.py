"""What a proposal changes, as a table with a row for each difference. Equal rows are one."""

import json
import re
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

from opspec_gen.render import idl
from opspec_gen.render.dialects import Dialect, Markdown
from opspec_gen.render.markup import Markup, idl_link, listed
from opspec_gen.render.prose import Prose, op_link
from opspec_gen.render.tables import Tables
from opspec_model import Limits, Model, Op, Ranks
from opspec_model import change_kinds as kinds
from opspec_model.caveats import caveat_prose
from opspec_model.change_kinds import Change
from opspec_model.changes import Changes
from opspec_model.js_values import js_literal
from opspec_model.surface import surface_of

_NOTHING = "—"


def subject_of(change: Change) -> str:
    """The op, dictionary, enum or section that it changes."""
    return next(
        str(getattr(change, it)) for it in ("op", "dictionary", "enum", "name") if hasattr(change, it)
    )


def caveat_texts(op: Op) -> list[str]:
    return [f"For {listed(it.data_types)} input: {caveat_prose(op, it)}" for it in op.definition.caveats]


def amending(changes: Changes) -> list[Change]:
    """Those that only this table shows. What is new shows in its own IDL, steps or snippet, and what
    only follows from a size, another operand or a shared option shows in the row of that.
    """

    def shows_elsewhere(change: Change) -> bool:
        match change:
            case kinds.OpAdded():
                return change.op in changes.after.ops
            case kinds.DictionaryAdded() | kinds.EnumAdded():
                return subject_of(change) in changes.new_names
            case kinds.OptionAdded() | kinds.LimitsMemberAdded():
                return change.name in changes.added_members.get(change.dictionary, ())
            case kinds.DecompositionChanged():
                return change.new is not None
            case kinds.SharedOptionChanged():
                return change.old is None
            case kinds.OptionsDictionaryChanged() | kinds.LimitsDictionaryChanged():
                return change.new in changes.new_names
            case kinds.CheckChanged() if change.old.require == change.check.require:
                return True
            case kinds.CheckChange() | kinds.InheritanceChanged():
                return bool(change.shared)
            case kinds.ShapeChanged():
                return change.follows
            case kinds.AllowedTypesChanged() | kinds.RequiredTypesChanged():
                return change.follows and bool(change.new.same_type_as)
            case kinds.AllowedRanksChanged() | kinds.RequiredRanksChanged():
                return change.follows and bool(change.new.same_rank_as)
            case kinds.OperandAdded():
                return change.operand in changes.after.op(change.op).options
        return False

    return [change for change in changes.items if not (shows_elsewhere(change) or is_only_for_tests(change))]


def is_only_for_tests(change: Change) -> bool:
    """Unlike the others of its kind, a tolerance and a reference say which results are right."""
    return isinstance(change, kinds.Unprinted) and not isinstance(
        change, kinds.ToleranceChanged | kinds.ReferenceChanged
    )


class ChangeTable:
    def __init__(self, changes: Changes, dialect: Dialect, prose: Prose) -> None:
        self._changes, self._dialect, self._prose = changes, dialect, prose
        self._old, self._new = changes.renamed, changes.after

    def of(self, items: Iterable[Change], caption: object = None) -> Markup:
        rows: dict[tuple[str, ...], dict[str, list[str]]] = {}
        for change in items:
            cells = (self._what(change), *map(self._dialect.text, self._before_and_after(change)))
            parts = rows.setdefault(cells, {}).setdefault(self._subject(change), [])
            parts += self._part(change)
        body = [[self._where(places), *map(Markup, cells)] for cells, places in rows.items()]
        return self._dialect.table(["Where", "Change", "Before", "After"], body, caption)

    def _where(self, places: dict[str, list[str]]) -> Markup:
        by_parts: dict[str, list[str]] = {}
        for subject, parts in places.items():
            by_parts.setdefault(", ".join(map(self._dialect.code, parts)), []).append(subject)
        groups = (
            ", ".join(subjects) + (f": {parts}" if parts else "") for parts, subjects in by_parts.items()
        )
        return Markup("<br>".join(groups))

    def _subject(self, change: Change) -> str:
        """Linked if both models have it. What is new may have no definition on the page."""
        name = subject_of(change)
        if isinstance(change, kinds.OpChange) and name in self._old.ops and name in self._new.ops:
            return self._dialect.from_bikeshed(op_link(self._new.op(name)))
        is_type = isinstance(change, kinds.DictionaryChange | kinds.EnumChange)
        if is_type and name in surface_of(self._old).names & surface_of(self._new).names:
            return self._dialect.from_bikeshed(idl_link(name))
        return self._dialect.code(name)

    def _part(self, change: Change) -> list[str]:
        """Which operand, member or key, unless the other cells say so."""
        says_so = kinds.Renamed | kinds.EnumValueChange | kinds.SectionChanged | kinds.SharedOptionChanged
        part = getattr(change, "operand", None) or getattr(change, "name", None)
        return [part] if part and not isinstance(change, says_so) else []

    def _what(self, change: Change) -> str:
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(change).__name__).lower()
        return re.sub(r"^op\b", "operation", words).capitalize()

    def _before_and_after(self, change: Change) -> tuple[str, str]:
        old, new, code = self._old, self._new, self._dialect.code
        match change:
            case kinds.Renamed():
                return code(change.old), code(getattr(change, "name", None) or subject_of(change))
            case kinds.OpAdded():
                return _NOTHING, self._described(new.op(change.op).definition.description)
            case kinds.OpRemoved():
                return self._plain(old.op(change.op).definition.description), _NOTHING
            case kinds.ArgumentAdded():
                argument = new.op(change.op).definition.arguments[change.name]
                declared = code(f"{argument.type} {change.name}")
                return _NOTHING, Markup(f"{declared}: {self._described(argument.description)}")
            case kinds.ArgumentRemoved():
                return code(f"{old.op(change.op).parameters[change.name].type} {change.name}"), _NOTHING
            case kinds.OptionAdded() | kinds.LimitsMemberAdded():
                return _NOTHING, self._member(new, change)
            case kinds.OptionRemoved() | kinds.LimitsMemberRemoved():
                return self._member(old, change), _NOTHING
            case kinds.EnumValueAdded():
                return _NOTHING, code(f'"{change.name}"')
            case kinds.EnumValueRemoved():
                return code(f'"{change.name}"'), _NOTHING
            case kinds.EnumChange():
                return self._value(old.enums.get(change.enum)), self._value(new.enums.get(change.enum))
            case kinds.DictionaryAdded() | kinds.DictionaryRemoved():
                members = (surface_of(it).dictionaries.get(change.dictionary) for it in (old, new))
                before, after = (self._value(it and list(it.members)) for it in members)
                return before, after
            case kinds.OperandAdded():
                return _NOTHING, _row(new.op(change.op).limits[change.operand])
            case kinds.OperandRemoved():
                return _row(old.op(change.op).limits[change.operand]), _NOTHING
            case kinds.LimitsChange():
                return self._limits(change)
            case kinds.CheckChanged() if change.old.require == change.check.require:
                return code(change.old.require), "the same, with the changed sizes"
            case kinds.CheckChanged():
                return code(change.old.require), code(change.check.require)
            case kinds.CheckAdded():
                return _NOTHING, code(change.check.require)
            case kinds.CheckRemoved():
                return code(change.check.require), _NOTHING
            case kinds.CheckMessageChanged():
                return _NOTHING, self._plain(change.check.message)
            case kinds.DefaultChanged():
                before, after = (
                    _NOTHING if it is None else code(js_literal(it)) for it in (change.old, change.new)
                )
                return before, after
            case (
                kinds.DescriptionChanged()
                | kinds.ArgumentDescriptionChanged()
                | kinds.MemberDescriptionChanged()
            ):
                return self._plain(change.old), self._described(change.new)
            case kinds.ToleranceChanged():
                tables = Tables(self._dialect, self._prose)
                return tables.tolerance(old.op(change.op)), tables.tolerance(new.op(change.op))
            case kinds.DecompositionChanged() | kinds.ReferenceChanged():
                after = "another function" if change.old else "a function"
                return "a function" if change.old else _NOTHING, after if change.new else _NOTHING
            case kinds.CasesChanged():
                added, removed = set(change.added), set(change.removed)
                counts = {"added": added - removed, "changed": added & removed, "removed": removed - added}
                return _NOTHING, ", ".join(f"{len(names)} {how}" for how, names in counts.items() if names)
            case kinds.SharedOptionChanged():
                steps = (
                    it and [it.algorithm, *(check.require for check in it.checks)]
                    for it in (change.old, change.new)
                )
                before, after = map(self._value, steps)
                return before, after
            case kinds.CaveatsChanged():
                before, after = (" ".join(caveat_texts(it.op(change.op))) or _NOTHING for it in (old, new))
                if before == after:
                    return _NOTHING, "the same text, with other examples"
                return self._plain(before), self._described(after)
            case kinds.ProseChanged() if change.name == "examples":
                before, after = ("; ".join(case.name for case in it) for it in (change.old, change.new))
                return before or _NOTHING, after or _NOTHING
            case kinds.ProseChanged():
                before, after = (
                    " ".join([it] if isinstance(it, str) else it or []) for it in (change.old, change.new)
                )
                return self._plain(before or _NOTHING), self._described(after or _NOTHING)
        before, after = map(
            self._value, _differing(getattr(change, "old", None), getattr(change, "new", None))
        )
        return before, after

    def _limits(self, change: kinds.LimitsChange) -> tuple[str, str]:
        old, new = change.old, change.new
        match change:
            case kinds.AllowedTypesChanged() if change.follows:
                gained = [it for it in new.types if it not in old.types]
                lost = [it for it in old.types if it not in new.types]
                moves = [
                    f"{word} {listed(types)}"
                    for word, types in (("with", gained), ("without", lost))
                    if types
                ]
                written = "that of another operand" if new.same_type_as else "any"
                return written, f"{written}, now {', '.join(moves)}"
            case kinds.AllowedTypesChanged():
                return _allowed_types(old), _allowed_types(new)
            case kinds.RequiredTypesChanged():
                return ", ".join(old.required_types) or _NOTHING, ", ".join(new.required_types) or _NOTHING
            case kinds.AllowedRanksChanged():
                return _allowed_ranks(old), _allowed_ranks(new)
            case kinds.RequiredRanksChanged():
                return str(old.required_ranks), str(new.required_ranks)
            case kinds.ShapeChanged() if change.follows:
                return self._value(old.shape), "the same, with the changed sizes"
            case kinds.ShapeChanged():
                return self._value(old.shape), self._value(new.shape)
        return self._value(old.type_from), self._value(new.type_from)

    def _member(self, model: Model, change: kinds.MemberChange) -> Markup:
        member = surface_of(model).dictionaries[change.dictionary].members[change.name]
        return self._dialect.code(idl.member(change.name, member).removesuffix(";"))

    def _described(self, prose: str) -> Markup:
        return self._dialect.from_bikeshed(self._prose.linked(prose, {}, None))

    def _plain(self, prose: str) -> Markup:
        """Without its links, whose targets may be gone."""
        pieces = Markdown().from_bikeshed(" ".join(prose.split())).split("`")
        shown = (
            self._dialect.code(piece) if index % 2 else _padded(piece, self._dialect.text(piece))
            for index, piece in enumerate(pieces)
        )
        return Markup("".join(shown))

    def _value(self, value: Any) -> str:
        if value is None or value == []:
            return _NOTHING
        if isinstance(value, list | tuple):
            return Markup(", ".join(self._dialect.text(self._value(item)) for item in value))
        if isinstance(value, BaseModel):
            value = value.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        return self._dialect.code(
            value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)
        )


def _differing(old: Any, new: Any) -> tuple[Any, Any]:
    """Of two records, only the keys in which they differ."""
    if not (isinstance(old, BaseModel) and isinstance(new, BaseModel)):
        return old, new
    before, after = (it.model_dump(mode="json", by_alias=True) for it in (old, new))
    keys = [key for key in before if before[key] != after[key]]
    return {key: before[key] for key in keys}, {key: after[key] for key in keys}


def _padded(original: str, escaped: str) -> str:
    """With the spaces at its ends, which escaping takes off."""
    return " " * original.startswith(" ") + escaped + " " * (original.endswith(" ") and bool(escaped))


def _allowed_types(row: Limits) -> str:
    return (
        f"same as {row.same_type_as}"
        if row.same_type_as
        else "any"
        if row.is_any_type
        else ", ".join(row.types)
    )


def _allowed_ranks(row: Limits) -> str:
    own = "any" if row.ranks == Ranks() else str(row.ranks)
    return f"same as {row.same_rank_as} ({own})" if row.same_rank_as else own


def _row(row: Limits) -> str:
    return f"types: {_allowed_types(row)}; ranks: {_allowed_ranks(row)}"

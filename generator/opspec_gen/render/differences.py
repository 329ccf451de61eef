"""Puts each change of a proposal into words: as a row of a table, or as a sentence."""

import json
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

from opspec_gen.render import idl
from opspec_gen.render.dialects import Dialect, Markdown
from opspec_gen.render.prose import Prose, op_link
from opspec_gen.render.tables import Tables
from opspec_model import Limits, Op, Ranks
from opspec_model.changes.difference import Changes
from opspec_model.changes.kinds import (
    OF_DICTIONARIES,
    OF_ENUMS,
    OF_OPS,
    UNPRINTED,
    Added,
    Aspect,
    Change,
    Changed,
    Removed,
    Renamed,
    Reordered,
)
from opspec_model.definitions.caveats import caveat_prose
from opspec_model.definitions.surface import surface_of
from opspec_model.sources.bikeshed.markup import Markup, idl_link, listed
from opspec_model.values.data_types import is_float
from opspec_model.values.js_values import js_literal
from opspec_model.values.wording import show_format

_NOTHING = "—"
_VERBS: dict[type[Change], tuple[str, str]] = {
    Added: ("Adds", "to"),
    Removed: ("Removes", "from"),
    Renamed: ("Renames", "of"),
    Reordered: ("Reorders", "of"),
    Changed: ("Changes", "of"),
}
_PROSE: tuple[Aspect, ...] = ("description", "argument description", "member description", "prose", "caveats")
_LONGEST_VALUES = 240


def caveat_texts(op: Op) -> list[str]:
    return [
        f"For {listed(caveat.data_types)} input: {caveat_prose(op, caveat)}"
        for caveat in op.definition.caveats
    ]


def amending(changes: Changes) -> list[Change]:
    """Return the changes that only this table shows.

    What is new shows in its own IDL, steps or snippet, and what only follows from a size, another operand or
    a shared option shows in the row of that.
    """

    def shows_elsewhere(change: Change) -> bool:
        match change:
            case Added("op"):
                return change.owner in changes.after.ops
            case Added("dictionary") | Added("enum"):
                return change.owner in changes.new_names
            case Added("option") | Added("limits member"):
                return change.name in changes.added_members.get(change.owner, ())
            case Change("decomposition"):
                return change.new is not None
            case Change("shared option"):
                return change.old is None
            case Change("options dictionary") | Change("limits dictionary"):
                return change.new in changes.new_names
            case Changed("check") if change.old.require == change.new.require:
                return True
            case Change("check" | "check message" | "inheritance"):
                return bool(change.shared)
            case Change("shape"):
                return change.follows
            case Change("allowed types") | Change("required types"):
                return change.follows and bool(change.new.same_type_as)
            case Change("allowed ranks") | Change("required ranks"):
                return change.follows and bool(change.new.same_rank_as)
            case Added("operand"):
                return change.name in changes.after.op(change.owner).options
        return False

    return [change for change in changes.items if not (shows_elsewhere(change) or is_only_for_tests(change))]


def is_only_for_tests(change: Change) -> bool:
    """Unlike the others of its kind, a tolerance and a reference say which results are right."""
    return change.matches(*UNPRINTED) and not change.matches("tolerance", "reference")


class ChangeWording:
    def __init__(self, changes: Changes, dialect: Dialect, prose: Prose) -> None:
        self._changes, self._dialect, self._prose = changes, dialect, prose
        self._old, self._new = changes.renamed, changes.after

    def sentence(self, change: Change, owners: str) -> str:
        """`owners` names the ops that have this change, or else the change's own owner."""
        verb, preposition = _VERBS[type(change)]
        before, after = ("none" if side == _NOTHING else side for side in self._before_and_after(change))
        whole = change.matches("op", "dictionary", "enum", "section", "shared option")
        what = verb if change.aspect == "op" else f"{verb} the {change.noun}"
        if isinstance(change, Renamed):
            return f"{what} {before} to {after}." if whole else f"{what} {before} of {owners} to {after}."
        if whole:
            return f"{what} {owners}."
        if isinstance(change, Added | Removed):
            part = (
                self._dialect.code(change.name)
                if self._part(change)
                else after
                if change.matches(Added)
                else before
            )
            return f"{what} {part} {preposition} {owners}."
        place = f"{self._dialect.code(change.name)} in {owners}" if change.name else owners
        is_brief = len(before + after) <= _LONGEST_VALUES and not change.matches(*_PROSE, "decomposition")
        return f"{what} of {place}: now {after}; before, {before}." if is_brief else f"{what} of {place}."

    def table(self, items: Iterable[Change], caption: object = None) -> Markup:
        rows: dict[tuple[str, ...], dict[str, list[str]]] = {}
        for change in items:
            cells = (
                f"{_noun(change)} {type(change).__name__}".capitalize(),
                *map(self._dialect.text, self._before_and_after(change)),
            )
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
        """Name what changes. It is linked if both models have it, since a new thing may lack a target."""
        name = change.owner
        if change.matches(*OF_OPS) and name in self._old.ops and name in self._new.ops:
            return self._dialect.from_bikeshed(op_link(self._new.op(name)))
        is_type = change.matches(*OF_DICTIONARIES, *OF_ENUMS)
        if is_type and name in surface_of(self._old).names & surface_of(self._new).names:
            return self._dialect.from_bikeshed(idl_link(name))
        return self._dialect.code(name)

    def _part(self, change: Change) -> list[str]:
        """Name the operand, member or key, unless the other cells say which it is."""
        return [change.name] if change.name and not change.matches(Renamed, "enum value") else []

    def _before_and_after(self, change: Change) -> tuple[str, str]:
        if (
            change.matches("check", "shape")
            and change.old
            and change.new
            and self._side(change, False) == self._side(change, True)
        ):
            return self._side(change, False), "the same, with the changed sizes"
        if change.matches("allowed types") and change.follows:
            return _followed_types(change.old, change.new)
        if change.matches("cases"):
            added, removed = set(change.new), set(change.old)
            counts = {"added": added - removed, "changed": added & removed, "removed": removed - added}
            return _NOTHING, ", ".join(f"{len(names)} {how}" for how, names in counts.items() if names)
        if change.matches("check message"):
            return _NOTHING, self._plain(change.new.message)
        before = _NOTHING if change.matches(Added) else self._side(change, is_new=False)
        after = _NOTHING if change.matches(Removed) else self._side(change, is_new=True)
        return before or _NOTHING, after or _NOTHING

    def _side(self, change: Change, is_new: bool) -> str:
        """Show what one of the two models has at the change's path."""
        model, value = (self._new, change.new) if is_new else (self._old, change.old)
        code, prose = self._dialect.code, self._described if is_new else self._plain
        match change:
            case Renamed():
                return code(value)
            case Change("op"):
                return prose(model.op(change.owner).definition.description)
            case Change("argument"):
                declared = code(f"{value.declared_type} {change.name}")
                return Markup(f"{declared}: {prose(value.prose)}") if is_new else declared
            case Change("option" | "limits member"):
                return code(idl.member(change.name, value).removesuffix(";"))
            case Change("enum value") if change.is_of_data_type and is_new and is_float(change.name):
                what = self._plain(f"This is {show_format(model.types[change.name])}.")
                return Markup(f"{code(json.dumps(change.name))}: {what}")
            case Change("enum value"):
                return code(f'"{change.name}"')
            case Change("enum"):
                return self._value(model.enums.get(change.owner))
            case Change("dictionary"):
                return self._value(list(surface_of(model).dictionaries[change.owner].members))
            case Change("operand"):
                return f"types: {_allowed_types(value)}; ranks: {_allowed_ranks(value)}"
            case Change("allowed types"):
                return _allowed_types(value)
            case Change("required types"):
                return ", ".join(value.required_types)
            case Change("allowed ranks"):
                return _allowed_ranks(value)
            case Change("required ranks"):
                return str(value.required_ranks)
            case Change("shape" | "type from"):
                return self._value(value.shape if change.aspect == "shape" else value.type_from)
            case Change("check"):
                return code(value.require)
            case Change("default"):
                return "" if value is None else code(js_literal(value))
            case Change("tolerance"):
                return Tables(self._dialect, self._prose).tolerance(model.op(change.owner))
            case Change("decomposition" | "reference"):
                return "" if not value else "another function" if is_new and change.old else "a function"
            case Change("shared option"):
                return self._value(value and [value.algorithm, *(check.require for check in value.checks)])
            case Change("caveats"):
                return prose(" ".join(caveat_texts(model.op(change.owner))) or _NOTHING)
            case Change("prose", name="examples"):
                return "; ".join(case.name for case in value)
            case _ if change.matches(*_PROSE):
                return prose((value if isinstance(value, str) else " ".join(value or [])) or _NOTHING)
            case Change("checking" | "checks" | "other key"):
                return ""
        return self._value(_differing(change.old, change.new)[is_new])

    def _described(self, prose: str) -> Markup:
        return self._dialect.from_bikeshed(self._prose.linked(prose, {}, None))

    def _plain(self, prose: str) -> Markup:
        """Return prose without its links, whose targets may be gone."""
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
    """Return two records with only the keys in which they differ."""
    if not (isinstance(old, BaseModel) and isinstance(new, BaseModel)):
        return old, new
    before, after = (side.model_dump(mode="json", by_alias=True) for side in (old, new))
    keys = [key for key in before if before[key] != after[key]]
    return {key: before[key] for key in keys}, {key: after[key] for key in keys}


def _padded(original: str, escaped: str) -> str:
    """Restore the spaces at the ends of a text, which escaping takes off."""
    return (
        (" " if original.startswith(" ") else "")
        + escaped
        + (" " if original.endswith(" ") and bool(escaped) else "")
    )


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


def _followed_types(old: Limits, new: Limits) -> tuple[str, str]:
    """Word a row that reads as before, but that stands for other types."""
    gained = [name for name in new.types if name not in old.types]
    lost = [name for name in old.types if name not in new.types]
    moves = [f"{word} {listed(types)}" for word, types in (("with", gained), ("without", lost)) if types]
    written = "that of another operand" if new.same_type_as else "any"
    return written, f"{written}, now {', '.join(moves)}"


def _noun(change: Change) -> str:
    return "operation" if change.aspect == "op" else change.noun

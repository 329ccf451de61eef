"""Finds where two versions of a text differ, and which methods those places reach."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from itertools import zip_longest
from typing import Literal

from opspec_check.review.items import Site
from opspec_model.sources.bikeshed.idl import IdlMember
from opspec_model.sources.bikeshed.spec import BUILDER
from opspec_model.sources.bikeshed.tables import COLUMNS, LimitsTable
from opspec_steps.read.algorithms import SourceStep
from opspec_steps.read.grammar import parse_cell
from opspec_steps.run.frames import Reached
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.library import Routine
from opspec_steps.run.limits import cell_source
from opspec_steps.solve.flaws import ALLOWED_RANKS, ALLOWED_TYPES
from opspec_steps.tree import LiteralTerm, terms_in

SUPPORT_LIMITS = "MLOpSupportLimits"
_ALLOWED = (ALLOWED_TYPES, ALLOWED_RANKS)


@dataclass(frozen=True, eq=False)
class EditedPlace:
    """A step, a row of a table or a piece of IDL that is new, gone or worded differently."""

    kind: Literal["step", "table", "idl"]
    site: Site
    owners: tuple[object, ...]
    """What the place is in: its algorithm in each text, its table's key or its IDL definition's name."""
    old: SourceStep | None = None
    new: SourceStep | None = None
    member: str = ""
    """The name of the row, or of the IDL's member."""
    is_requirement: bool = False
    """Whether it is a cell that says what implementations must support, which no step reads."""

    @property
    def is_reworded(self) -> bool:
        """Whether it is a step that says the same in other words."""
        return bool(self.old and self.new and self.new.own and self.old.own == self.new.own)

    def numbers(self) -> set[int]:
        """Return the integers that it spells out."""
        texts = [self.site.quotation, self.old.text if self.old else ""]
        own = (x for step in (self.old, self.new) if step for x in step.own)
        literals = (term.value for x in own for term in terms_in(x) if isinstance(term, LiteralTerm))
        spelled = map(int, re.findall(r"\b\d{1,16}\b", " ".join(texts)))
        return {*spelled, *(value for value in literals if type(value) is int)}

    def is_untried(self, reached: Reached) -> bool:
        """Whether a part of the step has never run. `reached` has the `id` of each statement that has."""
        own = (x for step in (self.old, self.new) if step and step.role != "case" for x in step.own)
        return not self.is_reworded and not all(id(statement) in reached for statement in own)


def changed_runs(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[range, range]]:
    """Yield each stretch of the old items with the stretch that has replaced it."""
    start = next(
        (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new))
    )
    ends = zip(reversed(old[start:]), reversed(new[start:]), strict=False)
    kept = next((at for at, (a, b) in enumerate(ends) if a != b), min(len(old), len(new)) - start)
    # The matcher takes seconds for a whole specification, and most edits leave both of its ends alone.
    matcher = SequenceMatcher(None, old[start : len(old) - kept], new[start : len(new) - kept])
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal":
            yield range(start + old_start, start + old_end), range(start + new_start, start + new_end)


@dataclass
class Edits:
    old: Interpreter
    new: Interpreter
    _reaching: dict[str, list[EditedPlace]] = field(default_factory=dict)

    @cached_property
    def places(self) -> list[EditedPlace]:
        return [*self._steps(), *self._tables(), *self._idl()]

    def reaching(self, name: str) -> list[EditedPlace]:
        """Return the places that a method depends on, in either text."""
        if name not in self._reaching:
            owners = {owner for steps in (self.old, self.new) for owner in _owners(steps, name)}
            self._reaching[name] = [
                place
                for place in self.places
                if not owners.isdisjoint(place.owners) or (place.kind == "idl" and name in _methods_of(place))
            ]
        return self._reaching[name]

    def keeps_meaning(self, name: str) -> bool:
        """Whether a method of both texts is at most reworded, so that it needs no run."""
        return _meaning(self.old, name) == _meaning(self.new, name)

    def numbers(self, name: str) -> list[int]:
        return [number for place in self.reaching(name) for number in place.numbers()]

    def ops(self) -> list[str]:
        """Return the ops that an edit reaches, new ones too."""
        names = [*dict.fromkeys([*self.new.ops, *self.old.ops])]
        return [name for name in names if name in (self.own_ops or names) and self.reaching(name)]

    @cached_property
    def own_ops(self) -> set[str] | None:
        """If only the steps of ops are edited, those ops. Nothing else need then be read."""
        routines = [owner for place in self.places for owner in place.owners]
        names = {routine.algorithm.method or "" for routine in routines if isinstance(routine, Routine)}
        if any(place.kind != "step" for place in self.places) or not names <= {*self.old.ops, *self.new.ops}:
            return None
        steps = (step.text for routine in self.new.library.routines for step in routine.algorithm.walk())
        called = {name for text in steps for name in re.findall(r"(\w+)\([^()]*\)}}", text)}
        return None if called & names else names or {""}

    def site_of(self, name: str) -> Site:
        """Return where a method begins, or where it stood."""
        if name in (*self.new.ops, *self.new.library.core):
            return Site(self.new.line_of(name))
        return Site(self.line_now(self.old.line_of(name)))

    @cached_property
    def line_runs(self) -> list[tuple[range, range]]:
        """The stretches of lines, counted from 0, that differ in more than their spaces."""
        old, new = (
            [" ".join(line.split()) for line in text.spec.text.split("\n")] for text in (self.old, self.new)
        )
        return list(changed_runs(old, new))

    def line_now(self, line: int) -> int:
        """Return the line of the new text that stands where a line of the old one stood."""
        now = line
        for old, new in self.line_runs:
            if old.start < line:
                now = new.start + 1 if line <= old.stop else new.stop + line - old.stop
        return min(now, self.new.spec.text.count("\n") + 1)

    def _steps(self) -> Iterator[EditedPlace]:
        before, after = map(_by_key, (self.old, self.new))
        for key in {**after, **before}:
            pair = before.get(key), after.get(key)
            owners = tuple(routine for routine in pair if routine)
            names = tuple(
                dict.fromkeys(name for routine in reversed(owners) for name in routine.algorithm.names)
            )
            old, new = ([*_outline(routine.algorithm.steps, 0)] if routine else [] for routine in pair)
            if pair[0] and pair[1] and _heading(pair[0]) != _heading(pair[1]):
                yield EditedPlace("step", Site(pair[1].algorithm.line, names), owners)
            for gone, added in changed_runs(
                *([(depth, x.text) for depth, x in steps] for steps in (old, new))
            ):
                for was, now in zip_longest((old[at][1] for at in gone), (new[at][1] for at in added)):
                    quotation = now.text if now else f"(removed) {was.text}"
                    site = Site(now.line if now else self.line_now(was.line), names, quotation)
                    yield EditedPlace("step", site, owners, was, now)

    def _tables(self) -> Iterator[EditedPlace]:
        before, after = (
            {_table_key(table): table for table in text.spec.tables} for text in (self.old, self.new)
        )
        for key in {**after, **before}:
            old, new = before.get(key), after.get(key)
            old_rows, new_rows = (table.rows if table else {} for table in (old, new))
            for name in {**new_rows, **old_rows}:
                was, now = old_rows.get(name), new_rows.get(name)
                for at, column in enumerate(COLUMNS if now else ()):
                    if now and now.cells[at] != (was.cells[at] if was else ""):
                        line = self.new.spec.file.line_index(now.offsets[at]) + 1
                        site, is_requirement = (
                            Site(line, (), f"{name}: {now.cells[at]}"),
                            column not in _ALLOWED,
                        )
                        yield EditedPlace("table", site, (key,), member=name, is_requirement=is_requirement)
                if was and not now:
                    line = self.line_now(self.old.spec.file.line_index(was.start) + 1)
                    yield EditedPlace(
                        "table", Site(line, (), f"(removed) the row {name}"), (key,), member=name
                    )
            if new and (not old or (old.ops, bool(old.fault)) != (new.ops, bool(new.fault))):
                yield EditedPlace("table", Site(self.new.spec.file.line_index(new.span.start) + 1), (key,))

    def _idl(self) -> Iterator[EditedPlace]:
        before, after = (dict(_declarations(text)) for text in (self.old, self.new))
        for key in {**after, **before}:
            (was, old_offset), (now, offset) = (found.get(key, ("", 0)) for found in (before, after))
            if was == now:
                continue
            if now:
                line = self._first_edited(self.new.spec.file.line_index(offset), self.new.spec.text, offset)
            else:
                line = self.line_now(self.old.spec.file.line_index(old_offset) + 1)
            yield EditedPlace("idl", Site(line, key[:1], now or f"(removed) {was}"), key[:1], member=key[1])

    def _first_edited(self, first: int, text: str, offset: int) -> int:
        """A method's declaration may take several lines."""
        last = first + text.count("\n", offset, max(offset, text.find(";", offset)))
        edited = (
            max(new.start, first) for _, new in self.line_runs if new.start <= last and new.stop > first
        )
        return next(edited, first) + 1


def _by_key(steps: Interpreter) -> dict[Hashable, Routine]:
    """Overloads have one name, and are paired in order."""
    seen, found = Counter[Hashable](), dict[Hashable, Routine]()
    for routine in steps.library.routines:
        seen[key := (routine.algorithm.scope, routine.algorithm.names[0])] += 1
        found[key, seen[key]] = routine
    return found


def _heading(routine: Routine) -> Hashable:
    return routine.algorithm.names, routine.algorithm.parameters


def _outline(steps: list[SourceStep], depth: int) -> Iterator[tuple[int, SourceStep]]:
    for step in steps:
        yield depth, step
        yield from _outline([*step.cases, *step.children], depth + 1)


def _table_key(table: LimitsTable) -> Hashable:
    return "table", table.id or table.ops


def _declarations(steps: Interpreter) -> Iterator[tuple[tuple[str, str], tuple[str, int]]]:
    for name, definition in steps.spec.idl.items():
        head = f"[{definition.attributes}] {definition.head}" if definition.attributes else definition.head
        yield (name, ""), (head, definition.span.start)
        for key, overloads in definition.members.items():
            yield (name, key), ("; ".join(member.text for member in overloads), overloads[-1].span.start)


def _methods_of(place: EditedPlace) -> list[str]:
    """Return the names under which the interpreter may know the method that a member of the IDL is about."""
    is_of_op = place.owners[0] in (BUILDER, SUPPORT_LIMITS)
    return [f"{place.owners[0]}.{place.member}", *([place.member] if is_of_op else [])]


def _owners(steps: Interpreter, name: str) -> Iterator[object]:
    if name in steps.library.methods or name in steps.library.core:
        yield from steps.reached(name)
        yield from map(_table_key, steps.tables(name))
        yield from steps.idl_definitions(name)
        yield from (member.type for member in [steps.library.members(SUPPORT_LIMITS).get(name)] if member)


def _meaning(steps: Interpreter, name: str) -> object:
    """Return all that decides what a method does, without its wording."""
    routines = [
        (_heading(routine), routine.parsed.body, [step.text for step in routine.parsed.unread])
        for routine in steps.reached(name)
    ]
    cells = [
        (row, column, parse_cell(source := cell_source(table, row, column)) or source)
        for table in steps.tables(name)
        for row in table.rows
        for column in _ALLOWED
    ]
    return routines, cells, idl_meaning(steps, name)


def idl_meaning(steps: Interpreter, name: str) -> object:
    """The names of a method's arguments mean nothing to a caller, and nor does the order of members."""

    def declared(member: IdlMember) -> object:
        arguments = [declared(argument) for argument in member.arguments or ()]
        return (
            member.type or (member.text if member.arguments is None else ""),
            member.default,
            member.is_required,
            member.enforces_range,
            arguments,
        )

    definitions = {
        key: (
            definition.head,
            {name: declared(overloads[-1]) for name, overloads in definition.members.items()},
        )
        for key, definition in steps.idl_definitions(name).items()
    }
    return [declared(method.member) for method in steps.overloads(name)], definitions

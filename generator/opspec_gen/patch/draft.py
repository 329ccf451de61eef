"""A patch in the making: its edits, what it has defined so far, and what stands in its way."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy

from opspec_gen.patch.edits import SpecFile
from opspec_gen.patch.reach import changes_of, new_names
from opspec_gen.patch.revisions import Revision
from opspec_gen.render.sections import Sections
from opspec_model import Op
from opspec_model.changes.difference import Changes
from opspec_model.changes.kinds import UNPRINTED, Change, Selector
from opspec_model.changes.text_edits import AnchoredEdit
from opspec_model.definitions.surface import surface_of
from opspec_model.errors import Diagnostic, Location
from opspec_model.sources.bikeshed.spec import Mismatch, Spec
from opspec_model.sources.bikeshed.text import Edit, Span


class Draft:
    """It is edited in passes. Within one, `spec` and `file` stay as they were and `edits` must not overlap.

    Once it is finished, `file` is upstream's again, `edits` is the whole patch, and `spec` is the result.
    """

    def __init__(self, spec: Spec, file: SpecFile, changes: Changes) -> None:
        self.spec, self.file, self.changes = spec, file, changes
        self.model, self.upstream = changes.after, spec
        self.sections, self.surface = Sections(self.model), surface_of(self.model)
        self.edits: list[Edit] = []
        self.mismatches: list[Diagnostic] = []
        self.notes: list[Diagnostic] = []
        self.defined: set[str] = set()
        """The enums and dictionaries that the edits define."""
        self.normative_titles: list[str] = []
        self.text_edits: list[AnchoredEdit] = []
        self._sections: list[tuple[int, int, str]] = []
        self._revision = Revision(file)

    def advance(self) -> None:
        """Ends a pass. New sections come last, the deepest first: nothing may land under a wrong heading."""
        for offset, _, text in sorted(self._sections, key=lambda section: -section[1]):
            self.insert_block(offset, text)
        if self.edits:
            self._revision.apply(self.edits)
            self.file, self.spec = self._revision.file, Spec(self._revision.file)
        self.edits, self._sections = [], []

    def finish(self) -> None:
        self.advance()
        self.file, self.edits = self._revision.original, self._revision.edits()

    def save(self) -> tuple[Revision, Spec]:
        self.advance()
        return copy(self._revision), self.spec

    def restore(self, saved: tuple[Revision, Spec]) -> None:
        self._revision, self.spec, self.edits = copy(saved[0]), saved[1], []
        self.file = self._revision.file

    def in_upstream(self, location: Location | None) -> Location | None:
        """Return where a line of the edited text is, or would be, in the file as upstream has it."""
        return self._revision.in_original(location)

    @contextmanager
    def attempt(self, change: Change | None = None) -> Iterator[None]:
        """Notes a mismatch and goes on, so that one run reports them all."""
        try:
            yield
        except Mismatch as mismatch:
            place = self.in_upstream(mismatch.location)
            asked = (f"{change.at} asks for this: {change.summary}",) if change and change.at != place else ()
            if not any(
                (known.message, known.location) == (mismatch.message, place) for known in self.mismatches
            ):
                self.mismatches.append(Diagnostic(mismatch.message, place, (*mismatch.notes, *asked)))

    def unplaced(self, change: Change, reason: str = "a patch cannot make this kind of change") -> Mismatch:
        return Mismatch(f"cannot place this change ({change.summary})", change.at, (reason,))

    def note(self, message: str, location: Location | None = None) -> None:
        self.notes.append(Diagnostic(message, self.in_upstream(location), severity="note"))

    def warn(self, message: str, offset: int) -> None:
        warning = Diagnostic(message, self.in_upstream(self.file.at(offset)), severity="warning")
        self.notes += [warning] if warning not in self.notes else []

    def change_of(self, op: str, *wanted: Selector) -> Change | None:
        """Return the first change that bears on an op, to say where the YAML asks for an edit."""
        found = changes_of(self.changes, self.model.op(op))
        return next(
            (
                change
                for change in found
                if (change.matches(*wanted) if wanted else not change.matches(*UNPRINTED))
            ),
            None,
        )

    def new_name(self, op: Op, parameter: str) -> str:
        return new_names(self.changes, op).get(parameter, parameter)

    def replace(self, span: Span, text: str) -> None:
        """Ops that share a dictionary or a list ask for the same edit, which is made once."""
        if (edit := Edit(span, text)) not in self.edits:
            self.edits.append(edit)

    def insert_lines(self, offset: int, text: str, indent: str = "") -> None:
        """Insert whole lines in front of what stands at `offset`."""
        lines = textwrap.indent(text, indent) + "\n"
        start = self.file.line_start(offset)
        if self.file.text[start:offset].strip():
            start, lines = offset, "\n" + lines
        self.replace(Span(start, start), lines)

    def insert_block(self, offset: int, text: str) -> None:
        """Insert lines as `insert_lines` does, between blank lines."""
        self.insert_lines(offset, ("" if self.follows_blank(offset) else "\n") + text + "\n")

    def follows_blank(self, offset: int) -> bool:
        return self.file.text.endswith("\n\n", 0, self.file.line_start(offset))

    def add_section(self, offset: int, level: int, text: str) -> None:
        self._sections.append((offset, level, text))

    def claim_types(self, op: Op) -> list[str]:
        """Return the op's enums and dictionaries that are still to define. The caller defines them."""
        spec, claimed = self.spec, []
        for name in self.surface.names_used_by(op):
            if name in self.defined:
                continue
            if name in spec.enums or name in spec.dictionaries:
                if name in self.changes.new_names:
                    self._require_same(name)
            elif name in self.changes.new_names or self.is_first_need(op, name):
                self.defined.add(name)
                claimed.append(name)
            else:
                near = spec.methods[op.name].span.start if op.name in spec.methods else None
                raise spec.mismatch(f"the IDL has no {name}, which {op.name}() uses", near)
        return claimed

    def is_first_need(self, op: Op, name: str) -> bool:
        """Whether the op's definition names a dictionary only for the sake of what the proposal adds.

        So it is with its first option of its own, and with its first operand beyond those of shared limits.
        """
        before = self.changes.before
        if name in self.spec.dictionaries:
            return False
        if name in before.dictionaries:
            return not before.dictionaries[name].members
        had = before.ops[op.name].limits.keys() if op.name in before.ops else op.limits.keys()
        return name == op.definition.support_limits and had != op.limits.keys()

    def _require_same(self, name: str) -> None:
        """Another proposal may have brought the same type first."""
        spec = self.spec
        if name in spec.enums:
            same = spec.enums[name] == self.model.enums.get(name)
        else:
            ours = self.surface.dictionaries.get(name)
            same = ours is not None and ours.inherits == spec.dictionaries[name].inherits
            same = same and ours is not None and ours.members.keys() == spec.own_members(name).keys()
        if not same:
            message = f"{name} is already defined here, and not as the proposal has it"
            raise spec.mismatch(message, spec.idl[name].span.start)

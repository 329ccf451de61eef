"""A patch in the making: its edits, what it has defined so far, and what stands in its way."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager

from opspec_gen.patch.edits import Edit, SpecFile
from opspec_gen.render.sections import Sections
from opspec_model import Op
from opspec_model.bikeshed.spec import Mismatch, Spec
from opspec_model.bikeshed.text import Span
from opspec_model.changes import Changes
from opspec_model.errors import Diagnostic, Location
from opspec_model.surface import surface_of


class Draft:
    def __init__(self, spec: Spec, file: SpecFile, changes: Changes) -> None:
        self.spec, self.file, self.changes = spec, file, changes
        self.model = changes.after
        self.sections, self.surface = Sections(self.model), surface_of(self.model)
        self.edits: list[Edit] = []
        self.mismatches: list[Diagnostic] = []
        self.notes: list[Diagnostic] = []
        self.defined: set[str] = set()
        """The enums and dictionaries that the edits define."""
        self.normative_titles: list[str] = []
        self._sections: list[tuple[int, int, str]] = []

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Notes a mismatch and goes on, so that one run reports them all."""
        try:
            yield
        except Mismatch as mismatch:
            if (diagnostic := Diagnostic(mismatch.message, mismatch.location)) not in self.mismatches:
                self.mismatches.append(diagnostic)

    def note(self, message: str, location: Location | None = None) -> None:
        self.notes.append(Diagnostic(message, location, severity="note"))

    def replace(self, span: Span, text: str) -> None:
        """Ops that share a dictionary or a list ask for the same edit, which is made once."""
        if (edit := Edit(span, text)) not in self.edits:
            self.edits.append(edit)

    def insert_lines(self, offset: int, text: str, indent: str = "") -> None:
        """Whole lines in front of what stands at `offset`."""
        lines = textwrap.indent(text, indent) + "\n"
        start = self.file.line_start(offset)
        if self.file.text[start:offset].strip():
            start, lines = offset, "\n" + lines
        self.replace(Span(start, start), lines)

    def insert_block(self, offset: int, text: str) -> None:
        """Like `insert_lines`, between blank lines."""
        self.insert_lines(offset, ("" if self.follows_blank(offset) else "\n") + text + "\n")

    def follows_blank(self, offset: int) -> bool:
        return self.file.text.endswith("\n\n", 0, self.file.line_start(offset))

    def add_section(self, offset: int, level: int, text: str) -> None:
        self._sections.append((offset, level, text))

    def place_sections(self) -> None:
        """Last of all, and the deepest first: nothing may land under a new heading that is not its own."""
        for offset, _, text in sorted(self._sections, key=lambda section: -section[1]):
            self.insert_block(offset, text)

    def claim_types(self, op: Op) -> list[str]:
        """The op's enums and dictionaries that are still to define. The caller defines them."""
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

"""The validation tests of a kit. They come from the generator that `review` and `coverage` use."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from opspec import console
from opspec_check.coverage.result import measure
from opspec_check.review.edits import Edits
from opspec_check.review.telling import UNWRITTEN, Telling
from opspec_gen.patch.draft import Draft
from opspec_gen.patch.reach import changes_of
from opspec_gen.patch.validation import WrittenTest
from opspec_gen.render.executable import executable_text, printed_spec
from opspec_model import Model, Op
from opspec_model.changes.kinds import UNPRINTED, Added
from opspec_model.definitions.snippets import Source
from opspec_model.errors import Diagnostic
from opspec_model.workers.pool import finish_each
from opspec_steps.run.interpreter import Interpreter

type _Found = tuple[list[WrittenTest], list[Diagnostic]]


@dataclass
class KitTests:
    draft: Draft
    warnings: list[Diagnostic] = field(default_factory=list)

    def of_changes(self) -> dict[str, list[WrittenTest]]:
        """Return, for each op, the tests that pass only with the proposal."""
        draft, redefined = self.draft, {op.name for op in self.draft.changes.ops}
        names = [op.name for op in draft.changes.ops if op.definition.method and self._is_seen_in_calls(op)]
        edits = Edits(Interpreter(draft.upstream), Interpreter(draft.spec))
        edited = (op for op in (edits.ops() if draft.text_edits else ()) if op in edits.new.ops)
        names += [op for op in edited if op not in redefined and _is_edited(edits, op)]

        def write(name: str) -> _Found:
            if name in redefined:
                return self._of_definition(draft.changes.after.op(name))
            return list(Telling(edits, name, draft.model).tests()), []

        with console.progress("writing tests", len(names)) as advance:
            done = finish_each(write, names, UNWRITTEN, advance)
        self.warnings += [warning for _, warnings in done.values() for warning in warnings]
        return {name: tests for name, (tests, _) in done.items()}

    def missing(self, wpt: Sequence[Path] | None) -> dict[str, list[WrittenTest]]:
        """Return the tests of the patched text that WPT lacks or, without WPT, the whole suite."""
        result = measure(self.draft.model, self.draft.spec, wpt, writes=True, progress=console.progress)
        return {method.name: method.written for method in result.methods}

    def _is_seen_in_calls(self, op: Op) -> bool:
        """The accumulator option has a file of its own, and a snippet changes no call."""
        accumulation = self.draft.changes.after.accumulation
        return any(
            change.matches((Added, "check")) and not (accumulation and change.shared == accumulation.option)
            if change.shared
            else not change.matches("decomposition", *UNPRINTED)
            for change in changes_of(self.draft.changes, op)
        )

    def _of_definition(self, op: Op) -> _Found:
        """Compare the steps that opspec prints, since upstream's may have faults of their own."""
        changes = self.draft.changes
        old, _ = _printed(changes.before, list(filter(None, [changes.before.ops.get(op.name)])))
        new, source = _printed(changes.after, [op])
        if new.unread(op.name):
            message = f"{op.name}: no validation tests, since its printed steps cannot be run"
            return [], [Diagnostic(message, op.node.at(), severity="warning")]
        telling = Telling(Edits(old, new), op.name)
        tests, suite = telling.tests(), telling.suite
        tested = {suite.trial.rule_of(x.run) for x in suite.chosen if x.run.is_refused and x.is_alone}
        idle = {source.origin(line) for line in (suite.trial.rules & telling.lines) - tested}
        idle -= set(map(source.origin, tested))
        message = f"{op.name}: no WPT test for this check, since no call was found that only it refuses"
        places = (op.node.at("checks", index) for index in self._new_checks(op))
        return list(tests), [Diagnostic(message, x, severity="warning") for x in places if x in idle]

    def _new_checks(self, op: Op) -> list[int]:
        if op in self.draft.changes.new_ops:
            return list(range(len(op.definition.checks)))
        own = (change for change in changes_of(self.draft.changes, op) if not change.shared)
        return [change.new_index for change in own if change.matches((Added, "check"))]


def _printed(model: Model, ops: list[Op]) -> tuple[Interpreter, Source]:
    source = executable_text(model, ops)
    return Interpreter(printed_spec(source)), source


def _is_edited(edits: Edits, op: str) -> bool:
    is_same = op in edits.old.ops and edits.keeps_meaning(op)
    return not (is_same or edits.new.unread(op))

"""Holds a patched text to the changed definitions: its IDL and limits by `drift`, and its steps by a run.

What upstream's text had wrong before the patch does not count, unless the proposal is about that very thing.
"""

import re
from collections.abc import Collection, Hashable, Iterator

from opspec.proposing.contrast import Contrast
from opspec_check.calls.oracle import Refusal
from opspec_check.calls.slots import Values, frozen, key_of
from opspec_check.step_trials.comparison import Trial
from opspec_check.step_trials.text import StepsText
from opspec_check.step_trials.verdicts import Disagreement
from opspec_gen.drift import find_drift
from opspec_gen.patch.draft import Draft
from opspec_gen.patch.examination import Objection, Requirement
from opspec_gen.patch.method_steps import ops_with_new_steps
from opspec_model import Op
from opspec_model.changes.difference import Changes
from opspec_model.changes.kinds import Renamed
from opspec_model.errors import Diagnostic
from opspec_model.sources.bikeshed.spec import Spec
from opspec_steps.print.expressions.definition import unprintable
from opspec_steps.run.outcomes import StepsStop, StepsThrow


class Verifier:
    """The patcher's judge while it edits, and the judge of its result."""

    def judge_for(self, changes: Changes, upstream: Spec) -> "Verifier":
        self.changes, self.upstream = changes, StepsText(upstream)
        self._text = self.upstream
        self._contrasts: dict[str, Contrast] = {}
        self._old_trials: dict[str, tuple[Trial, set[Hashable]]] = {}
        self._passed: set[tuple[str, str]] = set()
        """Each entry is an op with the digest of its steps, which were found to have no fault."""
        self._words = {change.old: change.new for change in changes.of(Renamed)}
        return self

    def contrast(self, op: Op) -> Contrast:
        if op.name not in self._contrasts:
            self._contrasts[op.name] = Contrast(self.changes, op)
        return self._contrasts[op.name]

    def can_run(self, op: str) -> bool:
        if not self._predecessors(op):
            # A new op's steps call the spec's own algorithms, so the spec must be one that can be read.
            return not all(map(self.upstream.steps.unread, self.upstream.steps.ops))
        names = [self.changes.old_op(earlier.name).name for earlier in self._predecessors(op)]
        return all(map(self.upstream.steps.can_run, names))

    def objections(self, spec: Spec, op: str) -> list[Objection]:
        text = self._ready(spec)
        if unread := text.steps.unread(op):
            return [Objection(op, "unread", unread.line)]
        if (op, text.steps.digest(op)) in self._passed:
            return []
        trial = self._trial(text, op)
        found = [Objection(op, "crashes", line) for line, _ in self._new_flaws(text, op)]
        for fault, calls in self._new_faults(trial).items():
            rules = dict.fromkeys(_requirement(trial.oracle.answer(values)) for values in calls)
            found += [Objection(op, fault.kind, fault.line or 0, rule) for rule in rules]
        if not found:
            self._passed.add((op, text.steps.digest(op)))
        return found

    def lines_enforcing(self, spec: Spec, op: str, old_checks: Collection[int]) -> set[int]:
        contrast = self.contrast(self.changes.after.op(op))
        if not (old_checks and contrast.old) or self._ready(spec).steps.unread(op):
            return set()
        trial, lines, shared = self._trial(self._ready(spec), op).mended, set(), set()
        for old in contrast.old_calls:
            refusal, values = contrast.old.answer(old), contrast.in_new_names(old)
            if isinstance(refusal, Refusal) and values:
                conduct = trial.examiner.conduct(values)
                # A step that returns failure from a method crashes, yet it enforces the check.
                if isinstance(conduct, StepsStop) and not (
                    isinstance(conduct, StepsThrow) and conduct.by_idl
                ):
                    failed = {*contrast.old.failed_checks(old)}
                    is_theirs = refusal.check in old_checks and failed <= {*old_checks}
                    lines |= {conduct.line} if is_theirs else set()
                    shared |= set() if failed & {*old_checks} else {conduct.line}
        # A step that also enforces something else goes only if it refuses a valid call.
        return lines - shared

    def faults(self, draft: Draft) -> list[Diagnostic]:
        """Return the faults of the finished patch. What could not be verified goes into the draft's notes."""
        faults = list(self._drift(draft))
        text = self._ready(draft.spec)
        for op in ops_with_new_steps(self.changes):
            change = draft.change_of(op.name)
            asked = (f"{change.at} asks for this: {change.summary}",) if change else ()
            for fault in self._steps_faults(draft, text, op):
                place = draft.in_upstream(fault.location)
                faults.append(Diagnostic(f"after the patch, {fault.message}", place, (*fault.notes, *asked)))
        return faults

    def _steps_faults(self, draft: Draft, text: StepsText, op: Op) -> Iterator[Diagnostic]:
        unread = text.steps.unread(op.name)
        as_code = unprintable(self.changes.after, [op]) if unread else []
        if unread and not all(row.shape for row in op.outputs.values()):
            message = f"the steps of {op.name}() are not verified, since it states no shape for its output"
            advice = ("give the row a 'shape'",)
            draft.notes.append(Diagnostic(message, op.node.at("operands"), advice, severity="warning"))
            return
        is_replaced = not unread and bool(self._predecessors(op.name))
        if as_code or not (self.can_run(op.name) or is_replaced):
            message = f"the steps of {op.name}() are not verified, since opspec cannot read all that they use"
            place = draft.in_upstream(text.at(unread.line if unread else text.steps.line_of(op.name)))
            draft.notes += [*as_code, Diagnostic(message, place, severity="warning")]
            return
        if unread:
            notes = (f"| {unread.sentence}",)
            yield Diagnostic(f"opspec cannot read a step of {op.name}()", text.at(unread.line), notes)
            return
        if (op.name, text.steps.digest(op.name)) in self._passed:
            return
        trial = self._trial(text, op.name)
        for line, cause in self._new_flaws(text, op.name):
            yield Diagnostic(f"{op.name}: {cause}", text.at(line))
        for fault, calls in self._new_faults(trial).items():
            yield trial.finding(fault, calls, lambda values: not self._is_old(trial, values)).diagnostic()

    def _drift(self, draft: Draft) -> Iterator[Diagnostic]:
        differences = find_drift(self.changes.after, draft.spec).differences
        if not differences:
            return
        old = {
            self._respelled(f"{difference.subject} {difference.spec} {difference.definitions}")
            for difference in find_drift(self.changes.before, draft.upstream).differences
        }
        for difference in differences:
            if self._respelled(f"{difference.subject} {difference.spec} {difference.definitions}") not in old:
                fault = difference.diagnostic()
                yield Diagnostic(
                    f"after the patch, {fault.message}", draft.in_upstream(fault.location), fault.notes
                )

    def _ready(self, spec: Spec) -> StepsText:
        if spec is not self._text.spec:
            self._text = StepsText(spec)
        return self._text

    def _trial(self, text: StepsText, op: str) -> Trial:
        contrast = self.contrast(self.changes.after.op(op))
        return Trial(text, contrast.new, contrast.calls)

    def _predecessors(self, op: str) -> list[Op]:
        """Return the op itself if upstream has it, and otherwise the ops of the section that it joins."""
        changes, own = self.changes, self.changes.after.op(op)
        if own not in changes.new_ops:
            return [own]
        section = own.definition.section
        others = (op for op in changes.after.ops.values() if op not in changes.new_ops)
        return [other for other in others if section and other.definition.section == section]

    def _old_trial(self, op: Op) -> tuple[Trial, set[Hashable]]:
        """Return the trial of upstream's text, and the causes of the faults that it has."""
        if op.name not in self._old_trials:
            contrast = self.contrast(op)
            assert contrast.old
            calls = [*contrast.old_calls, *filter(None, map(contrast.in_old_names, contrast.calls))]
            calls += [*map(contrast.with_old_types, calls)]
            trial = Trial(self.upstream, contrast.old, calls if self.can_run(op.name) else [])
            self._old_trials[op.name] = trial, {self._cause(trial, fault) for fault in trial.faults()}
        return self._old_trials[op.name]

    def _cause(self, trial: Trial, fault: Disagreement) -> Hashable:
        if refusal := fault.refusal:
            check = "" if refusal.check is None else trial.oracle.op.definition.checks[refusal.check].require
            return fault.kind, refusal.rule, self._respelled(refusal.subject + check)
        return fault.kind, self._respelled(trial.text.sentence(trial.text.at(fault.line or 0)))

    def _respelled(self, text: str) -> str:
        """Respell a text, so that a rename or another list of types makes no old fault look new."""
        text = re.sub(r"« *\{\{MLOperandDataType/[^»]*»|\(#[\w-]+\)", "", " ".join(text.split()))
        return re.sub(r"\w+(?:-\w+)*", lambda word: self._words.get(word[0], word[0]), text)

    def _new_flaws(self, text: StepsText, op: str) -> list[tuple[int, str]]:
        """Return the new faults that show without a run, each with its line."""
        names = [self.changes.old_op(earlier.name).name for earlier in self._predecessors(op)]
        known = [name for name in names if name in self.upstream.steps.ops]
        old = {
            self._sentence(self.upstream, fault.line)
            for name in known
            for fault in self.upstream.steps.faults(name)
        }
        return [
            (fault.line, fault.cause)
            for fault in text.steps.faults(op)
            if self._sentence(text, fault.line) not in old
        ]

    def _sentence(self, text: StepsText, line: int) -> str:
        return self._respelled(text.sentence(text.at(line)))

    def _new_faults(self, trial: Trial) -> dict[Disagreement, list[Values]]:
        return trial.faults(call for call in trial.calls if not self._is_old(trial, call))

    def _is_old(self, trial: Trial, values: Values) -> bool:
        """Whether the call shows a fault that upstream has, in a matter that is not the proposal's."""
        fault = trial.examiner.judge(values)
        if fault is None:
            return False
        cause, op = self._cause(trial, fault), trial.oracle.op
        if not any(cause in self._old_trial(earlier)[1] for earlier in self._predecessors(op.name)):
            return False
        if self._is_for_a_new_check_to_prevent(trial, values, fault):
            return False
        if (old := self.contrast(op).in_old_names(values)) is None:
            return True
        before = self._old_trial(op)[0]
        was, now = before.oracle.answer(old), trial.oracle.answer(values)
        # An old crash must not stand in for the step that is to refuse a call which used to be valid.
        if isinstance(was, list) and _requirement(now):
            return False
        # The same fault with a type and a rank that upstream already has is none of the new ones'.
        typed = self.contrast(op).with_old_types(old)
        twin = self.contrast(op).with_old_ranks(typed)
        shared = before.examiner.judge(twin)
        if shared and self._cause(before, shared) == cause:
            return True
        if key_of(twin) != key_of(typed) and before.examiner.judge(old) is None:
            return False
        if isinstance(was, list):
            return isinstance(now, list) and frozen(was) == frozen(now)
        conduct = before.examiner.conduct(old)
        if fault.kind != "rejects" or not isinstance(conduct, StepsThrow):
            return True
        return self._sentence(self.upstream, conduct.line) != self._sentence(trial.text, fault.line or 0)

    def _is_for_a_new_check_to_prevent(self, trial: Trial, values: Values, fault: Disagreement) -> bool:
        """Whether a crash is met only by calls that the new check refuses. It must come first."""
        oracle = trial.oracle
        check = getattr(oracle.answer(values), "check", None)
        return (
            fault.kind == "crashes"
            and check in self.contrast(oracle.op).new_checks
            and oracle.failed_checks(values) == [check]
            and not any(oracle.allows(call) and trial.examiner.judge(call) == fault for call in trial.calls)
        )


def _requirement(answer: object) -> Requirement | None:
    if not isinstance(answer, Refusal) or answer.rule in ("idl", "output"):
        return None
    return Requirement(answer.rule, answer.subject, -1 if answer.check is None else answer.check)

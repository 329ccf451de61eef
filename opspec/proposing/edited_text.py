"""Audits what `edits.yaml` has changed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from opspec import console
from opspec_check.audit.algorithms import StepsAudit, audit_steps
from opspec_check.audit.functions import audit_functions
from opspec_check.calls.generation import USUAL
from opspec_check.core_trials.trial import title_of
from opspec_check.search.plan import USUAL_DEPTH
from opspec_check.step_trials.text import StepsText
from opspec_gen.patch.draft import Draft
from opspec_model.errors import Diagnostic
from opspec_model.sources.bikeshed.functions import Declaration
from opspec_steps.read.algorithms import Algorithm, algorithms_in

_NOT_ROUNDING = ("invalid", "wrong")


class EditedText:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.model = draft, draft.model
        self._anchors = [anchor for edit in draft.text_edits for anchor in edit.anchors]

    @cached_property
    def _old(self) -> StepsText:
        return StepsText(self.draft.upstream)

    @cached_property
    def _new(self) -> StepsText:
        return StepsText(self.draft.spec)

    @cached_property
    def _steps(self) -> StepsAudit:
        if not self._reaches("algorithm", algorithms_in(self.draft.upstream)):
            return StepsAudit()
        return audit_steps(self.model, self._new, self._old, USUAL, 0, console.progress, runs_unchanged=False)

    def _reaches(self, kind: str, parts: Sequence[Algorithm | Declaration]) -> bool:
        """Whether an edit lies in a part of some kind, or in a section that has one."""
        sections = [
            self.draft.upstream.section(anchor.name) for anchor in self._anchors if anchor.kind == "section"
        ]
        return any(anchor.kind == kind for anchor in self._anchors) or any(
            section.span.holds(part.span.start) for section in sections for part in parts
        )

    def faults(self, searches: bool) -> list[Diagnostic]:
        """What the edits break. What they leave wrong in the text that they touch goes into the notes."""
        draft, broken, left = self.draft, list[Diagnostic](), list[Diagnostic]()
        reports, old = {report.name: report for report in self._steps.reports}, self._old.steps
        earlier = {title_of(old, name): name for name in old.library.core} | {op: op for op in old.ops}
        for change in self._steps.changes or ():
            if (report := reports[change.op]).unread:
                was_read = report.name in earlier and not old.unread(earlier[report.name])
                (broken if was_read else left).append(report.unread_diagnostic())
            broken += [finding.diagnostic() for finding in change.broken]
            if change.fixed or change.differences:
                left += [finding.diagnostic() for finding in report.findings if finding not in change.broken]
        if searches and self._reaches("function", draft.upstream.declarations):
            audit = audit_functions(
                self.model,
                draft.spec,
                draft.upstream,
                {},
                USUAL_DEPTH,
                0,
                console.progress,
                runs_unchanged=False,
            )
            broken += [candidate.diagnostic() for candidate in audit.candidates]
            remarks = (remark for report in audit.reports for remark in report.remarks)
            draft.notes += [
                replace(remark, location=draft.in_upstream(remark.location)) for remark in remarks
            ]
            wrong = (
                finding
                for finding in audit.findings
                if finding.kind in _NOT_ROUNDING and finding not in audit.candidates
            )
            left += [finding.diagnostic() for finding in wrong]
        draft.notes += [
            replace(self._placed("still faulty", finding), severity="warning") for finding in left
        ]
        return [self._placed("broken by the patch", finding) for finding in broken]

    def _placed(self, prefix: str, finding: Diagnostic) -> Diagnostic:
        place = self.draft.in_upstream(finding.location)
        return replace(finding, message=f"{prefix}: {finding.message}", location=place)

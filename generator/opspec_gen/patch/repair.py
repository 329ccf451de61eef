"""Edits a method's steps until they do what the changed definition says.

Each edit is local: a step that refuses a valid call goes, and a requirement that is not met is printed
and put in. The judge runs the result. If that does not pass, the steps are rewritten to the printed ones,
by the difference of the two trees.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from opspec_gen.patch import steps, tables
from opspec_gen.patch.draft import Draft
from opspec_gen.patch.examination import Objection, Requirement, StepsJudge
from opspec_gen.patch.insertions import Position, insert, replace_outputs, replace_shape
from opspec_gen.patch.sharing import leave_algorithm
from opspec_gen.patch.step_difference import rewrite
from opspec_model import Op
from opspec_model.definitions.schema import SharedCheck
from opspec_model.sources.bikeshed.spec import Mismatch
from opspec_steps.print.method import Steps
from opspec_steps.read.algorithms import SourceStep
from opspec_steps.read.words import link_key
from opspec_steps.run.library import CAST
from opspec_steps.tree import (
    AssignStep,
    IfStep,
    InvocationTerm,
    MemberTerm,
    OtherwiseStep,
    ReturnStep,
    ThrowStep,
    VariableTerm,
    operation,
)

_PLACEMENTS: tuple[tuple[Position, bool], ...] = (
    ("near", True),
    ("near", False),
    ("late", False),
    ("early", False),
)
"""Where new steps go, and whether they reuse upstream's variables. Only a run shows what those hold."""


@dataclass
class Task:
    """What the difference itself says about an op's steps."""

    op: Op
    added: list[Requirement] = field(default_factory=list)
    old_checks: list[int] = field(default_factory=list)
    """The indices of the earlier model's checks that are changed or removed."""
    has_new_shape: bool = False
    needs_run: bool = False
    """Whether only a run can tell which steps to edit."""


def repair_steps(draft: Draft, tasks: list[Task], judge: StepsJudge | None) -> None:
    if _add_shared_checks(draft, tasks, judge):
        return
    groups: dict[int, list[Task]] = {}
    for task in tasks:
        name = task.op.name
        with draft.attempt(draft.change_of(name)):
            is_runnable = judge is not None and judge.can_run(name)
            if (
                task.added
                or task.old_checks
                or (judge.objections(draft.spec, name) if judge and is_runnable else task.needs_run)
            ):
                groups.setdefault(steps.home_of(draft.spec, name).line, []).append(task)
    for group in groups.values():
        with draft.attempt(draft.change_of(group[0].op.name)):
            if judge and all(judge.can_run(task.op.name) for task in group):
                _repair_group(draft, group, judge)
            else:
                _edit_unseen(draft, group)


def _add_shared_checks(draft: Draft, tasks: list[Task], judge: StepsJudge | None) -> bool:
    """Add the checks in one pass if the tasks ask for nothing else, since each pass rereads the spec."""

    def is_shared(task: Task) -> bool:
        checks = task.op.definition.checks
        added = [
            requirement.aspect == "check" and isinstance(checks[requirement.check], SharedCheck)
            for requirement in task.added
        ]
        return any(added) and all(added) and not (task.needs_run or task.old_checks)

    if draft.mismatches or not all(map(is_shared, tasks)):
        return False
    start = draft.save()
    with suppress(Mismatch):
        insert(draft, {task.op: task.added for task in tasks}, "near", False)
        names = [task.op.name for task in tasks]
        if not (judge and any(judge.can_run(name) and judge.objections(draft.spec, name) for name in names)):
            return True
    draft.restore(start)
    return False


def _edit_unseen(draft: Draft, group: list[Task]) -> None:
    """Steps that cannot be run can gain steps, but nothing tells which of them to delete."""
    insert(draft, {task.op: task.added for task in group if not task.needs_run}, "late", False)
    for task in (task for task in group if task.needs_run):
        replace_steps(draft, task.op, "they cannot be run")


def _repair_group(draft: Draft, group: list[Task], judge: StepsJudge) -> None:
    start = draft.save()
    for position, reuses in _PLACEMENTS:
        if _Repair(draft, group, judge, position, reuses).succeeds():
            return
        draft.restore(start)
    if len(group) > 1:
        for task in group:
            _repair_group(draft, [task], judge)
    else:
        replace_steps(draft, group[0].op, "no smaller edit does what the definition says")


class _Repair:
    """Edits one algorithm: first as the tasks ask, and then for each objection of the judge."""

    def __init__(
        self, draft: Draft, group: list[Task], judge: StepsJudge, position: Position, reuses: bool
    ) -> None:
        self.draft, self.group, self.judge, self.position, self.reuses = draft, group, judge, position, reuses
        self.ops = {task.op.name: task.op for task in group}
        self.first = group[0].op
        self.inserted = {(task.op.name, requirement) for task in group for requirement in task.added}
        self.reshapings = [partial(replace_shape, reuses=reuses), partial(replace_outputs)]
        """The ways to mend the outputs that are still untried, the smaller first."""

    def succeeds(self) -> bool:
        """It ends, since each round uses up a reshaping, a step of the algorithm or a requirement."""
        draft, judge, text = self.draft, self.judge, self.draft.spec.text
        spot = self._delete(
            {
                task.op.name: judge.lines_enforcing(draft.spec, task.op.name, task.old_checks)
                for task in self.group
            }
        )
        if reshaped := {task.op.name for task in self.group if task.has_new_shape}:
            spot = None
            if not self._reshape(reshaped):
                return False
        position = spot if spot and self.position == "near" else self.position
        insert(draft, {task.op: task.added for task in self.group}, position, self.reuses)
        while True:
            objections = [found for name in self.ops for found in judge.objections(draft.spec, name)]
            if objections and not self._answer(objections):
                return False
            if not objections:
                if draft.spec.text == text:
                    return True
                steps.remove_unused(draft, self.first.name)
                text = draft.spec.text

    def _answer(self, objections: list[Objection]) -> bool:
        """Make one kind of edit for the objections. Return False if there is none to make."""
        if misshapen := {found.op for found in objections if found.kind in ("shape", "type")}:
            return self._reshape(misshapen)
        if rejecting := [found for found in objections if found.kind == "rejects"]:
            lines = {name: {found.line for found in rejecting if found.op == name} for name in self.ops}
            spot = self._delete(lines)
            self.position = spot if spot and self.position == "near" else self.position
            return spot is not None
        unmet = dict.fromkeys((found.op, found.unmet) for found in objections if found.unmet)
        new = [pair for pair in unmet if pair not in self.inserted]
        self.inserted.update(new)
        wanted = {
            op: [requirement for name, requirement in new if name == op.name] for op in self.ops.values()
        }
        insert(self.draft, wanted, self.position, self.reuses)
        self.position = "near" if isinstance(self.position, int) else self.position
        return bool(new)

    def _reshape(self, names: set[str]) -> bool:
        """An algorithm's outputs can change only if they change for all the ops that share it."""
        while self.reshapings and names == set(steps.sharers_of(self.draft.spec, self.first.name)):
            if self.reshapings.pop(0)(self.draft, self.first):
                steps.remove_unused(self.draft, self.first.name)
                return True
        return False

    def _delete(self, lines: dict[str, set[int]]) -> int | None:
        """Take from each op the refusals on its lines. Return the line where the first stood."""
        draft = self.draft
        home, sharers = (
            steps.home_of(draft.spec, self.first.name),
            steps.sharers_of(draft.spec, self.first.name),
        )
        doomed, spots = [], []
        for step in filter(_is_lone_refusal, home.walk()):
            leaving = [op for op in lines if step.line in lines[op]]
            guard = next(
                (outer for outer in home.steps if outer.children == [step] and steps.ops_under(outer)), None
            )
            reaching = (guard and steps.ops_under(guard)) or sharers
            if not set(leaving).intersection(reaching):
                continue
            if staying := [op for op in reaching if op not in leaving]:
                span, indent = (
                    steps.lines_of(draft, guard or step),
                    draft.file.indent_at((guard or step).span.start),
                )
                narrowed = steps.for_ops(staying, sharers, [f"1. {step.text}"])
                draft.replace(span, "".join(f"{indent}{line}\n" for line in narrowed))
            else:
                doomed.append(step)
            spots.append(
                next(outer.line for outer in (*steps.spine(home), *home.steps) if step in outer.walk())
            )
        steps.delete(draft, home, doomed)
        draft.advance()
        return min(spots, default=None)


def _is_lone_refusal(step: SourceStep) -> bool:
    """Whether a step does nothing but refuse a call on a condition."""
    match step.own:
        case [IfStep(), ending] | [OtherwiseStep(), IfStep(), ending] if not step.children:
            return isinstance(ending, ThrowStep) or ending == ReturnStep(operation("failure"))
    return False


def replace_steps(draft: Draft, op: Op, reason: str) -> None:
    """Rewrite a method's steps to the printed ones. Those that say the same already keep their words."""
    # A definition does not say that an option is cast, and a run on descriptors would not miss those steps.
    casts = [
        step.statements[0] for step in steps.home_of(draft.spec, op.name).steps if _casts_an_option(step)
    ]
    leave_algorithm(draft, op.name)
    draft.advance()
    own = steps.algorithm_of(draft.spec, op.name)
    *validation, connections, last = Steps(draft.model, op, table=tables.id_of(draft, op.name)).whole()
    body = (*validation, *(cast for cast in casts if cast not in validation), connections, last)
    rewrite(draft, own.steps, draft.sections.prose.steps(body, op))
    message = f"the steps of {op.name}() are replaced by printed ones, since {reason}"
    draft.note(message, draft.file.at(own.steps[0].span.start))
    draft.advance()


def _casts_an_option(step: SourceStep) -> bool:
    match step.statements:
        case (AssignStep(MemberTerm(VariableTerm("options")), InvocationTerm(link)),):
            return link_key(link.target) == CAST
    return False

"""Edits a method's steps until they do what the changed definition says.

Each edit is local: a step that refuses a valid call goes, and a requirement that is not met is printed
and put in. The judge runs the result. Only if no way of doing so passes are the steps replaced whole.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from opspec_gen.patch import steps, tables
from opspec_gen.patch.draft import Draft
from opspec_gen.patch.examination import Objection, Requirement, StepsJudge
from opspec_gen.patch.insertions import Position, insert, reshape
from opspec_gen.patch.sharing import leave_algorithm
from opspec_gen.render.steps import Steps
from opspec_model import Op
from opspec_model.bikeshed.algorithms import SourceStep
from opspec_model.bikeshed.spec import Mismatch
from opspec_model.bikeshed.text import Span
from opspec_model.schema import SharedCheck

_MOST_ROUNDS = 12
_CASTING = r"Set \|options\|\S+ to the result of \[=casting=\]"


@dataclass
class Task:
    """What the difference itself says about an op's steps."""

    op: Op
    added: list[Requirement] = field(default_factory=list)
    old_checks: list[int] = field(default_factory=list)
    """Those of the earlier model that are changed or removed."""
    has_new_shape: bool = False
    needs_run: bool = False
    """Whether only a run can tell which steps to edit."""


@dataclass(frozen=True)
class _Way:
    place: Position
    reuses: bool
    """Whether new steps use upstream's variables of the same names, or define their own."""
    deletes_old: bool = True
    keeps_connections: bool = True


_WAYS = (
    *(_Way(place, reuses) for reuses in (True, False) for place in ("instead", "near", "late")),
    _Way("late", False, keeps_connections=False),
    _Way("near", False, deletes_old=False),
    _Way("early", False),
)


class _Stuck(Exception):
    """This way leads to no steps that pass."""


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
                _search(draft, group, judge)
            else:
                _edit_unseen(draft, group)


def _add_shared_checks(draft: Draft, tasks: list[Task], judge: StepsJudge | None) -> bool:
    """In one pass, if the tasks ask for nothing else: the whole spec is read again after each pass."""

    def is_shared(task: Task) -> bool:
        checks = task.op.definition.checks
        added = [it.aspect == "check" and isinstance(checks[it.check], SharedCheck) for it in task.added]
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


def _search(draft: Draft, group: list[Task], judge: StepsJudge) -> None:
    start = draft.save()
    for way in _WAYS:
        try:
            _try(draft, group, judge, way)
            return
        except _Stuck:
            draft.restore(start)
    if len(group) > 1:
        for task in group:
            _search(draft, [task], judge)
    else:
        replace_steps(draft, group[0].op, "no smaller edit does what the definition says")


def _try(draft: Draft, group: list[Task], judge: StepsJudge, way: _Way) -> None:
    ops = {task.op.name: task.op for task in group}
    first = next(iter(ops))
    pending = {task.op: list(task.added) for task in group}
    done = {(task.op.name, it) for task in group for it in task.added}
    outdated = {
        name: judge.lines_enforcing(draft.spec, name, task.old_checks) if way.deletes_old else set()
        for name, task in zip(ops, group, strict=True)
    }
    spot, is_reshaped, text = None, False, draft.spec.text
    if reshaped := [task.op for task in group if task.has_new_shape]:
        if any(outdated.values()):
            _delete(draft, outdated)
        is_reshaped, outdated = True, {}
        if not reshape(draft, reshaped, way.reuses, way.keeps_connections):
            raise _Stuck
    for _ in range(_MOST_ROUNDS):
        if any(outdated.values()):
            spot, outdated = _delete(draft, outdated), {}
        if any(pending.values()):
            if way.place == "instead" and spot is None:
                raise _Stuck
            insert(draft, pending, way.place, way.reuses, spot)
            pending, spot = {}, None
        objections = [it for name in ops for it in judge.objections(draft.spec, name)]
        if not objections:
            if draft.spec.text == text:
                return
            steps.remove_unused(draft, first)
            text = draft.spec.text
            continue
        misshapen = [op for op in ops.values() if any(_is_of(it, op, "shape", "type") for it in objections)]
        unmet = [(it.op, it.unmet) for it in objections if it.unmet and (it.op, it.unmet) not in done]
        rejecting = [it for it in objections if it.kind == "rejects"]
        if misshapen and not is_reshaped:
            is_reshaped, spot = True, None
            if not reshape(draft, misshapen, way.reuses, way.keeps_connections):
                raise _Stuck
        elif rejecting:
            outdated = {name: {it.line for it in rejecting if it.op == name} for name in ops}
        elif unmet:
            done.update(unmet)
            pending = {
                op: list(dict.fromkeys(it for name, it in unmet if name == op.name)) for op in ops.values()
            }
        else:
            raise _Stuck
    raise _Stuck


def _is_of(objection: Objection, op: Op, *kinds: str) -> bool:
    return objection.op == op.name and objection.kind in kinds


def _delete(draft: Draft, lines: dict[str, set[int]]) -> int | None:
    """Returns the line where the first of the steps stood, if its place is one that every call reaches."""
    home = steps.home_of(draft.spec, next(iter(lines)))
    sharers = steps.sharers_of(draft.spec, next(iter(lines)))
    by_line = {step.line: step for step in home.walk() if step.role == "step"}
    doomed, spots = [], []
    for line in sorted(set().union(*lines.values())):
        step = by_line.get(line)
        if step is None or not re.match(r"(?:Otherwise, if|[Ii]f) (?!that )", step.text) or step.children:
            raise _Stuck
        leaving = [op for op in lines if line in lines[op]]
        guard = next(
            (it for it in home.steps if it.children == [step] and steps.OP_LIST.search(it.text)), None
        )
        reaching = re.findall(r'"(\w+)"', guard.text) if guard else sharers
        if staying := [op for op in reaching if op not in leaving]:
            _narrow(draft, guard or step, step, staying, sharers)
        else:
            doomed.append(step)
        outer = next(it for it in (*steps.spine(home), *home.steps) if step in it.walk())
        spots.append(outer.line)
    steps.delete(draft, home, doomed)
    draft.advance()
    return spots[0]


def _narrow(
    draft: Draft, whole: SourceStep, step: SourceStep, staying: list[str], sharers: list[str]
) -> None:
    span, indent = steps.lines_of(draft, whole), draft.file.indent_at(whole.span.start)
    lines = steps.for_ops(staying, sharers, [f"1. {step.text}"])
    draft.replace(span, "".join(f"{indent}{line}\n" for line in lines))


def replace_steps(draft: Draft, op: Op, reason: str) -> None:
    # A definition does not say that an option is cast, and a run on descriptors would not miss those steps.
    home = steps.home_of(draft.spec, op.name)
    casts = [f"1. {step.text}" for step in home.steps if re.match(_CASTING, step.text)]
    leave_algorithm(draft, op.name)
    draft.advance()
    own = steps.algorithm_of(draft.spec, op.name)
    span = Span(steps.lines_of(draft, own.steps[0]).start, steps.lines_of(draft, own.steps[-1]).end)
    indent = draft.file.indent_at(span.start)
    printed = Steps(draft.sections.prose, op, table=tables.id_of(draft, op.name)).whole()
    end = next(index for index, line in enumerate(printed) if steps.OPERATOR in line) - 1
    printed[end:end] = [line for line in casts if line not in printed]
    draft.replace(span, "".join(f"{indent}{line}\n" for line in printed))
    draft.note(
        f"the steps of {op.name}() are replaced by printed ones, since {reason}", draft.file.at(span.start)
    )
    draft.advance()

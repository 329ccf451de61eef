"""Works out what the difference asks of each method's steps, and makes the edits that need no run."""

import re

from opspec_gen.patch import steps
from opspec_gen.patch.draft import Draft
from opspec_gen.patch.examination import Requirement, StepsJudge
from opspec_gen.patch.moves import moves
from opspec_gen.patch.reach import changes_of, checks_of_new_options, existing_ops
from opspec_gen.patch.repair import Task, repair_steps, replace_steps
from opspec_gen.patch.type_lists import changed_list, update_checked_list, update_type_lists
from opspec_model import Op
from opspec_model.changes.difference import Changes
from opspec_model.changes.kinds import Added, Change, Changed, Removed, Renamed, Selector
from opspec_model.sources.bikeshed.markup import listed
from opspec_model.sources.bikeshed.spec import Spec
from opspec_steps.print.method import parameter_term
from opspec_steps.print.outputs import connecting
from opspec_steps.read.grammar import parse_algorithm
from opspec_steps.tree import AutoLink, VariableTerm, statements_in

_OUTPUTS = (AutoLink("output", "operator"), AutoLink("outputs", "operator"))
_NEEDS_RUN: tuple[Selector, ...] = (
    (Removed, "check"),
    (Changed, "check"),
    "shape",
    "type from",
    "returns",
)
_BEARS_ON_STEPS: tuple[Selector, ...] = (
    *_NEEDS_RUN,
    Renamed,
    (Added, "check"),
    "allowed types",
    "allowed ranks",
    (Added, "operand"),
    (Removed, "operand"),
    (Added, "argument"),
    (Removed, "argument"),
    "argument type",
    "arguments",
    "options dictionary",
    "inheritance",
    (Added, "option"),
    (Removed, "option"),
    "default",
    "member type",
    "enum value",
    "placement",
)


def ops_with_new_steps(changes: Changes) -> list[Op]:
    """Return the ops whose steps may do something else after the patch."""
    return [*existing_ops(changes, *_BEARS_ON_STEPS), *changes.new_ops]


def update_steps(draft: Draft, judge: StepsJudge | None) -> None:
    for change in draft.changes.of("allowed types"):
        with draft.attempt(change):
            if change.owner in draft.model.ops:
                update_type_lists(draft, change)
    draft.advance()
    for check in draft.changes.of((Changed, "check")):
        with draft.attempt(check):
            if check.owner in draft.model.ops and (lists := changed_list(check)):
                update_checked_list(draft, check, *lists)
    draft.advance()
    ops = [op for op in ops_with_new_steps(draft.changes) if op.name in draft.spec.methods]
    # One that has left a shared section has printed steps, which lack nothing.
    printed = {move.owner for move in moves(draft.changes) if move.new is None}
    ops = [op for op in ops if op.name not in printed]
    for op in list(filter(draft.changes.changes_presence, ops)):
        with draft.attempt(draft.change_of(op.name)):
            replace_steps(draft, op, "they must ask which of its arguments are given")
        ops.remove(op)
    for op in ops:
        with draft.attempt(draft.change_of(op.name)):
            _connect(draft, op)
    joined = [
        op for op in ops if op not in draft.changes.new_ops or len(steps.sharers_of(draft.spec, op.name)) > 1
    ]
    repair_steps(draft, [_task(draft, op) for op in joined], judge)
    _check_edited(draft)


def _check_edited(draft: Draft) -> None:
    """A run sees only verdicts and descriptors, so steps may pass and yet spell out the old rule."""
    for op in existing_ops(draft.changes, "shape", (Removed, "check"), (Changed, "check")):
        if draft.mismatches or op.name not in draft.upstream.methods:
            continue
        if _text_of(draft.spec, op.name) == _text_of(draft.upstream, op.name):
            message = f"the steps of {op.name}() are not edited, since no call was found that they get wrong"
            draft.warn(f"{message}; check that they state the new rule", draft.spec.steps(op.name).start)


def _text_of(spec: Spec, op: str) -> list[str]:
    return [
        spec.text[slice(*algorithm.span)]
        for algorithm in (steps.algorithm_of(spec, op), steps.home_of(spec, op))
    ]


def _task(draft: Draft, op: Op) -> Task:
    task = Task(op)
    for change in changes_of(draft.changes, op):
        task.needs_run |= change.matches(*_NEEDS_RUN)
        match change:
            case Added("check"):
                task.added.append(Requirement("check", check=change.new_index))
            case Changed("check") if change.old.require != change.new.require and not changed_list(change):
                task.added.append(Requirement("check", check=change.new_index))
                task.old_checks.append(change.old_index)
            case Change("shape") if change.name in op.outputs:
                task.has_new_shape = True
            case Removed("check"):
                task.old_checks.append(change.new_index)
            case Added("operand", name=name) if name in op.inputs:
                task.added.append(Requirement("operand", name))
                task.added += [Requirement("shape", name)] if op.inputs[name].shape else []
    for index in checks_of_new_options(draft.changes, op):
        if (requirement := Requirement("check", check=index)) not in task.added:
            task.added.append(requirement)
    return task


def _connect(draft: Draft, op: Op) -> None:
    """New arguments and operands become part of the operator."""
    found = changes_of(draft.changes, op)
    arguments = [change.name for change in found if change.matches((Added, "argument"))]
    operands = [
        change.name for change in found if change.matches((Added, "operand")) and change.name in op.inputs
    ]
    if not (arguments or operands):
        return
    own, home = steps.algorithm_of(draft.spec, op.name), steps.home_of(draft.spec, op.name)
    if arguments and own is not home:
        replace_steps(draft, op, "the algorithm that it shares lacks its new argument")
        return
    operator = VariableTerm("operator")
    added = tuple(
        connecting(
            parameter_term(draft.model, op, name), operator, name in (*op.options, *op.optional_arguments)
        )
        for name in operands
    )
    present = set(statements_in(parse_algorithm(home).body))
    lines = [] if present.issuperset(added) else draft.sections.prose.steps(added)
    takers = [change.owner for change in draft.changes.of((Added, "operand")) if change.name in operands]
    lines = steps.for_ops(takers, steps.sharers_of(draft.spec, op.name), lines) if lines else []
    last = next((step for step in home.walk() if any(steps.links_to(step, link) for link in _OUTPUTS)), None)
    making = next(filter(steps.makes_operator, home.walk()), None)
    if last is None or making is None:
        raise draft.spec.mismatch(f"{op.name}() has no steps that connect its operator", home.span.start)
    if lines:
        steps.insert_before(draft, last, lines)
    if values := [f"|{name}|" for name in arguments if name not in operands]:
        given = re.fullmatch(r"(.* operation)(?:,? (?:given|and) (.*))?\.", making.text)
        if given is None:
            raise draft.spec.mismatch("this does not say what the operator is given", making.span.start)
        others = re.split(r",? and |, ", given[2]) if given[2] else []
        draft.replace(making.span, f"{given[1]}, given {listed([*values, *others])}.")
    draft.advance()

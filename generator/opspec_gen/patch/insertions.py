"""Prints steps for what a definition requires or gives, and fits them into one of upstream's algorithms."""

from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from opspec_gen.patch import steps, tables
from opspec_gen.patch.draft import Draft
from opspec_gen.patch.examination import Requirement
from opspec_gen.patch.step_difference import rewrite
from opspec_model import Op
from opspec_steps import flow
from opspec_steps.print.method import Steps
from opspec_steps.read.algorithms import Algorithm, SourceStep
from opspec_steps.read.words import link_key
from opspec_steps.tree import (
    AssignStep,
    Body,
    InvocationTerm,
    MemberTerm,
    OperationTerm,
    OtherwiseStep,
    Statement,
    VariableTerm,
    statements_in,
    terms_in,
)

type Position = Literal["near", "late", "early"] | int
"""New steps go after the most similar step, after or before all validation, or at a given line."""

_ORDER = ("operand", "type", "rank", "check", "shape")
_VALIDATING = link_key("validating operand")
_DESCRIBING = link_key("creating an MLOperandDescriptor")
_CREATING = link_key("creating an MLOperand")


def insert(draft: Draft, wanted: Mapping[Op, list[Requirement]], position: Position, reuses: bool) -> None:
    """Ops that have one home and need the same steps get them once.

    With `reuses`, a size that upstream has a variable of the same name for is taken from that variable.
    """
    printed: dict[tuple[Algorithm, Body], list[str]] = {}
    for op, requirements in wanted.items():
        if body := _required_steps(_printer(draft, op, reuses), requirements):
            printed.setdefault((steps.home_of(draft.spec, op.name), body), []).append(op.name)
    for (home, body), ops in printed.items():
        lines = steps.for_ops(ops, steps.sharers_of(draft.spec, ops[0]), draft.sections.prose.steps(body))
        steps.insert_before(draft, _following_step(home, body, position), lines)
    draft.advance()


def _printer(draft: Draft, op: Op, reuses: bool, freed: Collection[str] = (), stale: str = "") -> Steps:
    """`freed` variables are about to be deleted, and the variable `stale` holds what the op used to give."""
    taken = steps.variables_of(steps.home_of(draft.spec, op.name)).difference(freed)
    known = (taken - {stale}) & op.definition.sizes.keys() if reuses else ()
    return Steps(draft.model, op, tables.id_of(draft, op.name), taken, known)


def _required_steps(printer: Steps, requirements: list[Requirement]) -> Body:
    body: Body = ()
    for requirement in sorted(requirements, key=lambda each: (_ORDER.index(each.aspect), each.check)):
        match requirement.aspect:
            case "operand":
                body += printer.operand_limits([requirement.operand])
            case "type":
                body += printer.types_of(requirement.operand)
            case "rank":
                body += printer.ranks_of(requirement.operand)
            case "check":
                body += printer.checks([requirement.check])
            case "shape":
                body += printer.operand_shapes([requirement.operand])
    return body


def _following_step(home: Algorithm, body: Body, position: Position) -> SourceStep:
    """Return the step that is to follow `body`. That is never before a variable of `body` has its value."""
    spine, new = steps.spine(home), list(statements_in(body))
    candidates, used = list(enumerate(spine[:-1])), flow.variables_in(new) - {"options"}
    validating = [index for index, step in candidates if _invocations(step, _VALIDATING)]
    defining = [index for index, step in candidates if flow.written_by(statements_in(step.statements)) & used]
    earliest = max([*validating[:1], *defining], default=-1) + 1
    throwing = [index for index, step in candidates if steps.throws(step) and index >= earliest]
    if isinstance(position, int):
        index = next((index for index, step in enumerate(spine) if step.line >= position), len(spine) - 1)
    elif position == "near":
        likeness = {index: len(_subjects(new) & _subjects(spine[index].own)) for index in throwing}
        index = max(reversed(throwing), key=likeness.__getitem__, default=-1) + 1
    else:
        index = max(throwing, default=len(spine) - 2) + 1 if position == "late" else 0
    later = (step for step in spine[max(index, earliest) :] if not steps.is_a(step, OtherwiseStep))
    following = next(later, spine[-1])
    # What follows the step above a labelled group is no part of what the label announces.
    groups = (step for step in home.steps if step.children[:1] == [following] and step not in spine)
    return following if isinstance(position, int) else next(groups, following)


def _subjects(statements: Iterable[Statement]) -> set[str]:
    """Return what some statements speak of: variables, options, and the rank or the type of an operand."""
    found = set[str]()
    for term in (term for statement in statements for term in terms_in(statement)):
        match term:
            case VariableTerm(name) if name != "options" and not name.startswith("["):
                found.add(name)
            case MemberTerm(VariableTerm("options"), name):
                found.add(f"options.{name}")
            case OperationTerm("rank" | "data type" as name):
                found.add(f"an operand's {name}")
    return found


def _invocations(step: SourceStep, key: str) -> list[InvocationTerm]:
    terms = (term for statement in step.own for term in terms_in(statement))
    return [term for term in terms if isinstance(term, InvocationTerm) and link_key(term.link.target) == key]


def _shape_variable(step: SourceStep) -> str | None:
    """Return the variable from which a step gives a descriptor its shape, if it does."""
    shapes = [invocation.arguments[-1] for invocation in _invocations(step, _DESCRIBING)]
    for statement in step.own:
        match statement:
            case AssignStep(MemberTerm(_, "shape"), shape):
                shapes.append(shape)
    return next((shape.name for shape in shapes if isinstance(shape, VariableTerm)), None)


def replace_shape(draft: Draft, op: Op, reuses: bool) -> bool:
    """Replace the steps that work out the output's shape. Return False if no one variable holds that."""
    home = steps.home_of(draft.spec, op.name)
    described = [(step, name) for step in home.walk() if (name := _shape_variable(step))]
    if len(described) != 1 or op.returns_sequence:
        return False
    [(user, variable)], spine = described, steps.spine(home)
    writers = [step for step in home.walk() if steps.assigned_by(step) == {variable}]
    writing = [step for step in spine if set(step.walk()).intersection(writers)]
    # A step that validates by the old shape while that is being worked out still needs what comes before it.
    readers = (part for step in writing for part in step.walk() if part not in writers and steps.throws(part))
    needed_until = max((part.line for part in readers if variable in flow.variables_in(part.own)), default=0)
    body, shape = _printer(draft, op, reuses, () if needed_until else [variable], variable).output_shape()
    if shape != VariableTerm(variable):
        body += (AssignStep(VariableTerm(variable), shape, declares=not needed_until),)
    after = spine[spine.index(writing[-1]) + 1 :] if writing else []
    steps.delete(draft, home, [step for step in writers if step.line > needed_until])
    steps.insert_before(draft, next(iter(after), user), draft.sections.prose.steps(body))
    draft.advance()
    return True


def replace_outputs(draft: Draft, op: Op) -> bool:
    """Replace all from the descriptors to the last step. Return False for an algorithm that ops share."""
    home = steps.home_of(draft.spec, op.name)
    if not home.method:
        return False
    ending = home.steps[
        next(index for index, step in enumerate(home.steps) if steps.spine(home)[-1] in step.walk()) :
    ]
    earlier = [step for step in home.walk() if step.line < ending[0].line]
    creations = (found for step in ending for part in step.walk() for found in _invocations(part, _CREATING))
    descriptors = {
        found.arguments[-1].name for found in creations if isinstance(found.arguments[-1], VariableTerm)
    }
    describing = [step for step in earlier if steps.assigned_by(step) & descriptors]
    kept = {name for step in earlier if step not in describing for name in steps.variables_in(step.text)}
    body = _printer(draft, op, False, steps.variables_of(home) - kept).outputs()
    steps.delete(draft, home, describing)
    rewrite(draft, ending, draft.sections.prose.steps(body))
    draft.advance()
    return True

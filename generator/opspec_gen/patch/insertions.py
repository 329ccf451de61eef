"""Prints steps for what a definition requires or gives, and fits them into one of upstream's algorithms."""

import re
from collections.abc import Collection, Mapping
from typing import Literal

from opspec_gen.patch import steps, tables
from opspec_gen.patch.draft import Draft
from opspec_gen.patch.examination import Requirement
from opspec_gen.render.steps import Steps
from opspec_model import Op
from opspec_model.bikeshed.algorithms import Algorithm, SourceStep
from opspec_model.bikeshed.text import Span

type Position = Literal["instead", "near", "late", "early"]
"""Where a deleted step stood; after the step on the most similar subject; after or before all validation."""

_ORDER = ("operand", "type", "rank", "check", "shape")
_NAMES = re.compile(r"\|(?!options\|)\w+\||Options/\w+|/(?:rank|dataType)=")
_DESCRIBED = (
    r"(?:creating an MLOperandDescriptor=\] given .* and|\{\{MLOperandDescriptor/shape\}\} to) \|(\w+)\|\."
)


def insert(
    draft: Draft,
    wanted: Mapping[Op, list[Requirement]],
    place: Position,
    reuses: bool,
    spot: int | None = None,
) -> None:
    """Ops that have one home and need the same steps get them once."""
    printed: dict[tuple[int, tuple[str, ...]], list[str]] = {}
    for op, requirements in wanted.items():
        if lines := _printed(draft, op, requirements, reuses):
            printed.setdefault((steps.home_of(draft.spec, op.name).line, tuple(lines)), []).append(op.name)
    for (_, text), ops in printed.items():
        home, lines = steps.home_of(draft.spec, ops[0]), list(text)
        following = _following_step(home, lines, place, spot)
        steps.insert_before(draft, following, steps.for_ops(ops, steps.sharers_of(draft.spec, ops[0]), lines))
    draft.advance()


def _printer(draft: Draft, op: Op, reuses: bool, freed: Collection[str] = ()) -> Steps:
    taken = steps.variables_of(draft.spec, steps.home_of(draft.spec, op.name)).difference(freed)
    known = taken & op.definition.sizes.keys() if reuses else ()
    return Steps(draft.sections.prose, op, tables.id_of(draft, op.name), taken, known)


def _printed(draft: Draft, op: Op, requirements: list[Requirement], reuses: bool) -> list[str]:
    printer, lines = _printer(draft, op, reuses), list[str]()
    for it in sorted(requirements, key=lambda it: (_ORDER.index(it.aspect), it.check)):
        match it.aspect:
            case "operand":
                lines += printer.operand_limits([it.operand])
            case "type":
                lines += printer.types_of(it.operand)
            case "rank":
                lines += printer.ranks_of(it.operand)
            case "check":
                lines += printer.checks([it.check])
            case "shape":
                lines += printer.operand_shapes([it.operand])
    return lines


def _following_step(home: Algorithm, lines: list[str], place: Position, spot: int | None) -> SourceStep:
    spine, text = steps.spine(home), " ".join(lines)
    used = set(steps.variables_in(text))
    validating = [i for i, step in enumerate(spine[:-1]) if "validating operand" in step.text]
    defining = [i for i, step in enumerate(spine[:-1]) if any(_defines(it, used) for it in step.walk())]
    earliest = max([*validating[:1], *defining], default=-1) + 1
    throwing = [i for i, step in enumerate(spine[:-1]) if "throw" in steps.text_of(step) and i >= earliest]
    if place == "instead":
        index = next((i for i, step in enumerate(spine) if step.line >= (spot or 0)), len(spine) - 1)
    elif place == "near":
        names = set(_NAMES.findall(text))
        shared = {i: len(names.intersection(_NAMES.findall(spine[i].text))) for i in throwing}
        index = max(reversed(throwing), key=shared.__getitem__, default=-1) + 1
    else:
        index = max(throwing, default=len(spine) - 2) + 1 if place == "late" else 0
    later = (it for it in spine[max(index, earliest) :] if not it.text.startswith("Otherwise"))
    following = next(later, spine[-1])
    # What follows the step above a labelled group is no part of what the label announces.
    groups = (it for it in home.steps if it.children[:1] == [following] and it not in spine)
    return following if place == "instead" else next(groups, following)


def _defines(step: SourceStep, names: set[str]) -> bool:
    return bool((steps.assigned_by(step) - {"options"}) & names)


def reshape(draft: Draft, ops: list[Op], reuses: bool, keeps_connections: bool) -> bool:
    """Replaces the steps that give the outputs' descriptors. False if other ops still need those."""
    first = ops[0]
    if {op.name for op in ops} != set(steps.sharers_of(draft.spec, first.name)):
        return False
    home = steps.home_of(draft.spec, first.name)
    described = [(step, it[1]) for step in home.walk() if (it := re.search(_DESCRIBED, step.text))]
    if keeps_connections and len(described) == 1 and not first.returns_sequence:
        _replace_variable(draft, first, *described[0], reuses)
    elif home.method:
        _replace_ending(draft, first)
    else:
        return False
    draft.advance()
    steps.remove_unused(draft, first.name)
    return True


def _replace_ending(draft: Draft, op: Op) -> None:
    """From the step that makes the operator, and with the descriptors that those steps used."""
    home = steps.home_of(draft.spec, op.name)
    start = steps.lines_of(draft, steps.spine(home)[-1]).start
    span, indent = Span(start, steps.lines_of(draft, home.steps[-1]).end), draft.file.indent_at(start)
    earlier = [step for step in home.walk() if step.span.start < start]
    describing = [step for step in earlier if re.match(r"(?:Let|Set) \|\w*[dD]esc", step.text)]
    kept = {name for step in earlier if step not in describing for name in steps.variables_in(step.text)}
    lines = _printer(draft, op, False, steps.variables_of(draft.spec, home) - kept).outputs()
    steps.delete(draft, home, describing)
    draft.replace(span, "".join(f"{indent}{line}\n" for line in lines))


def _replace_variable(draft: Draft, op: Op, user: SourceStep, variable: str, reuses: bool) -> None:
    home = steps.home_of(draft.spec, op.name)
    lines, phrase = _printer(draft, op, reuses, [variable]).output_shape()
    if phrase != f"|{variable}|":
        lines = [*lines, f"1. Let |{variable}| be {phrase}."]
    writers = [step for step in home.walk() if steps.assigned_by(step) == {variable}]
    spine = steps.spine(home)
    last = max((i for i, it in enumerate(spine) if set(it.walk()) & {*writers}), default=None)
    following = user if last is None or last + 1 == len(spine) else spine[last + 1]
    steps.delete(draft, home, writers)
    steps.insert_before(draft, following, lines)

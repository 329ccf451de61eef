"""Adds an op to a section that several share, and takes one out of it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from opspec_gen.patch import parts, steps, tables
from opspec_gen.patch.draft import Draft
from opspec_gen.patch.type_lists import call_arguments
from opspec_gen.render import idl
from opspec_model import Op
from opspec_model.definitions.surface import ALL_LIMITS
from opspec_model.sources.bikeshed.spec import methods_of
from opspec_model.sources.bikeshed.text import Span


def sibling_of(draft: Draft, op: Op) -> Op | None:
    """Return the op of its shared section that is most like it. The new op's text follows that one's."""

    def likeness(other: Op) -> tuple[bool, ...]:
        rows = zip(op.limits.values(), other.limits.values(), strict=True)
        return (other.definition.checks == op.definition.checks, *(a.types == b.types for a, b in rows))

    def outline(one: Op) -> tuple[object, ...]:
        return one.definition.section, [*one.definition.arguments, *one.limits], one.options_dictionary

    others = [
        other for other in draft.model.ops.values() if other.name in draft.spec.methods and other is not op
    ]
    # One that is yet to move there stands elsewhere.
    old = draft.changes.renamed.ops
    others = [
        other for other in others if old.get(other.name, other).definition.section == other.definition.section
    ]
    fitting = [other for other in others if op.definition.section and outline(other) == outline(op)]
    return max(fitting, key=likeness, default=None)


def join_section(draft: Draft, op: Op, sibling: Op) -> None:
    spec = draft.spec
    section = parts.section_of(spec, sibling.name)
    neighbours = parts.ops_in(spec, section)
    previous = _predecessor(neighbours, op.name)

    def add(near: Span, text: str, gap: str = "") -> None:
        """Add lines after those of the previous op or, if there is none, before those of the first."""
        lines = parts.lines_of(draft, near)
        at = lines.end if previous else lines.start
        draft.replace(Span(at, at), gap + text if previous else text + gap)

    near = previous or neighbours[0]
    add(spec.method(near).span, idl.method(op) + "\n")
    add(spec.limits_member(near).span, f"  {op.limits_dictionary} {op.name};\n")
    member = parts.member_entry(spec, ALL_LIMITS, near, section.span)
    add(member, re.sub(rf"\b{near}\b", op.name, spec.text[slice(*member)]))
    description = draft.sections.description(op)
    if found := parts.operation_bullet(spec, near):
        prefix = near.removesuffix(found[0].split("*")[1])
        add(Span(*found.span()), f"{found[1]}- *{op.name.removeprefix(prefix)}*: {description}\n")
    else:
        hashes = "#" * (section.level + 1)
        heading = f"{hashes} {op.name} {hashes} {{#{section.id}-{op.name.lower()}}}"
        draft.insert_block(section.span.end, f"{heading}\n{description}")

    home, own = steps.home_of(spec, sibling.name), steps.algorithm_of(spec, sibling.name)
    block = parts.lines_of(draft, parts.algorithm_element(spec, own.steps[0].span.start).span)
    text = re.sub(rf'(?<=[>"]){sibling.name}(?=[("])', op.name, spec.text[slice(*block)])
    text = re.sub(r'(?m)(?<=given )"\w+".*(?=\.$)', lambda old: call_arguments(op, home, old[0]), text)
    add(parts.algorithm_element(spec, spec.steps(near).start).span, text, "\n")
    for listed in spec.search_all(steps.OP_LIST.pattern, home.span):
        if sibling.name in (names := re.findall(r'"(\w+)"', listed[1])):
            _write_ops(draft, listed, _with(names, op.name, previous))
    draft.advance()
    _share_arguments_and_table(draft, op, sibling)


def _share_arguments_and_table(draft: Draft, op: Op, sibling: Op) -> None:
    spec = draft.spec
    arguments = spec.arguments(sibling.name)
    names = sorted([*methods_of(arguments), op.name], key=list(spec.methods).index)
    parts.define_arguments_for(draft, arguments, names)
    table = tables.table_of(draft, sibling.name)
    tables.place(draft, [op.name], tables.body_for(draft, op, table), table)
    draft.advance()


def _predecessor(names: Sequence[str], name: str) -> str | None:
    """Return the name to follow: by the alphabet if most of the list keeps to that, and else the last."""
    ascending = sum(a.lower() < b.lower() for a, b in pairwise(names))
    if ascending < 0.8 * (len(names) - 1):
        return names[-1]
    return next((other for other in reversed(names) if other.lower() < name.lower()), None)


def _with(names: list[str], name: str, previous: str | None) -> list[str]:
    index = names.index(previous) + 1 if previous in names else len(names) * bool(previous)
    return [*names[:index], name, *names[index:]]


def _write_ops(draft: Draft, listed: re.Match[str], names: list[str]) -> None:
    quoted = ", ".join(f'"{name}"' for name in names)
    draft.replace(Span(*listed.span()), f"|op| is {'one of ' if len(names) > 1 else ''}{quoted}")


def leave_algorithm(draft: Draft, op: str) -> None:
    """Takes its name out of the algorithm that it shared, which goes with its last user."""
    spec, home = draft.spec, steps.home_of(draft.spec, op)
    if home.method:
        return
    if steps.sharers_of(spec, op) == [op]:
        parts.remove_block(draft, parts.algorithm_element(spec, home.steps[0].span.start).span)
        return
    doomed = []
    for step in home.walk():
        listed = spec.search(steps.OP_LIST.pattern, step.span)
        if listed and op in (names := re.findall(r'"(\w+)"', listed[1])):
            if others := [name for name in names if name != op]:
                _write_ops(draft, listed, others)
            else:
                doomed.append(step)
    steps.delete(draft, home, doomed)

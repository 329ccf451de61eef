"""Adds, removes and reorders the values of an enum."""

import re

from opspec_gen.patch import parts, steps
from opspec_gen.patch.draft import Draft
from opspec_model.changes.kinds import Change
from opspec_model.sources.bikeshed.text import Span
from opspec_steps.read.algorithms import algorithms_in
from opspec_steps.read.grammar import parse_step
from opspec_steps.read.step_phrases import NOTHING


def _values(draft: Draft, enum: str) -> list[str]:
    if enum not in draft.spec.enums:
        raise draft.spec.mismatch(f"the IDL has no enum {enum}")
    return draft.spec.enums[enum]


def _write(draft: Draft, enum: str, values: list[str]) -> None:
    lines = ",\n".join(f'  "{value}"' for value in values)
    draft.replace(draft.spec.idl[enum].span, f"enum {enum} {{\n{lines}\n}};")


def reorder(draft: Draft, enum: str) -> None:
    ours = draft.model.enums[enum]
    _write(
        draft,
        enum,
        sorted(_values(draft, enum), key=lambda value: ours.index(value) if value in ours else len(ours)),
    )


def add_value(draft: Draft, change: Change) -> None:
    enum, name, values = change.owner, change.name, _values(draft, change.owner)
    if name in values:
        raise draft.spec.mismatch(f'{enum} already has "{name}"', draft.spec.idl[enum].span.start)
    ours = draft.model.enums[enum]
    index = next((values.index(value) for value in ours[ours.index(name) :] if value in values), len(values))
    _write(draft, enum, [*values[:index], name, *values[index:]])
    # Where some values need no steps, a new one starts out so too. Its checks are added like any other.
    for step in (step for algorithm in algorithms_in(draft.spec) for step in algorithm.walk()):
        idle = [case for case in step.cases if [*map(parse_step, case.children)] == [NOTHING]]
        if idle and f"{{{{{enum}/" in idle[0].text:
            lines = steps.lines_of(draft, idle[-1])
            text = re.sub(r'"[\w-]+"', f'"{name}"', draft.spec.text[slice(*lines)])
            end = steps.lines_of(draft, step.cases[-1]).end
            draft.replace(
                Span(end, end), ("\n" if draft.follows_blank(step.cases[-1].span.start) else "") + text
            )


def remove_value(draft: Draft, change: Change) -> None:
    enum, name, values = change.owner, change.name, _values(draft, change.owner)
    if name not in values:
        raise draft.spec.mismatch(f'{enum} has no "{name}"', draft.spec.idl[enum].span.start)
    _write(draft, enum, [value for value in values if value != name])
    spec, link = draft.spec, rf'\{{\{{{enum}/"?{name}"?\}}\}}'
    for members in spec.elements("dl", rf"""dfn-for=["']?{enum}\b"""):
        if found := parts.entry(spec, members.content, rf'\S*<dfn\b[^>]*>["`]*{name}["`]*</dfn>'):
            parts.remove_block(draft, found)
    for step in (step for algorithm in algorithms_in(spec) for step in algorithm.walk()):
        for case in (case for case in step.cases if re.fullmatch(link, case.text)):
            parts.remove_block(draft, steps.lines_of(draft, case))
    draft.advance()
    for algorithm in algorithms_in(draft.spec):
        tests = [
            step
            for step in algorithm.walk()
            if re.match(rf"(?:Otherwise, i|I)f \S+ is {link}(?:,| and)", step.text)
        ]
        steps.delete(draft, algorithm, tests)
    draft.advance()
    for item in draft.spec.search_all(link, draft.spec.whole):
        parts.remove_item(draft, Span(*item.span()))
    draft.advance()
    parts.unlink(draft, link, f'"{name}"')
    users = [op.name for op in draft.model.ops.values() if enum in draft.surface.names_used_by(op)]
    for block in (block for block in draft.spec.scripts if any(op in block.code for op in users)):
        for found_in_code in draft.spec.search_all(rf"""["']{name}["']""", block.span)[-1:]:
            draft.warn(f"this code still uses '{name}', which the proposal removes", found_in_code.start())

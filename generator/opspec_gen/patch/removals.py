"""Takes an op, a dictionary or an enum out of the spec."""

import re

from opspec_gen.patch import parts, tables
from opspec_gen.patch.draft import Draft
from opspec_gen.patch.sharing import leave_algorithm
from opspec_model.definitions.surface import ALL_LIMITS
from opspec_model.sources.bikeshed.spec import Section, methods_of
from opspec_model.sources.bikeshed.text import Span


def remove_op(draft: Draft, op: str) -> None:
    spec = draft.spec
    if op not in draft.changes.before.ops:
        remove_function(draft, op)
        return
    section = parts.section_of(spec, op)
    if parts.ops_in(spec, section) == [op]:
        remove_section(draft, section)
    else:
        leave_section(draft, op, section)
    draft.advance()
    if any(function.name == op for function in draft.spec.declarations):
        remove_function(draft, op)
    link = rf"\{{\{{(?:MLGraphBuilder/{op}\([^}}]*|{ALL_LIMITS}/{op}\b[^}}]*)\}}\}}"
    tables_of_ops = [table.content for table in draft.spec.elements("table", r"""id=["']?operators-table""")]
    lead_ins = draft.spec.search_all(rf"^\{{\{{{ALL_LIMITS}\}}\}} has .*", draft.spec.whole)
    for within in [*tables_of_ops, *(Span(*lead_in.span()) for lead_in in lead_ins)]:
        for found in draft.spec.search_all(link, within):
            parts.remove_item(draft, Span(*found.span()))
    draft.advance()
    parts.unlink(draft, link, f"{op}()")
    for call in draft.spec.search_all(rf"\bbuilder\s*\.\s*{op}\(", draft.spec.whole):
        draft.warn(f"this still calls {op}(), which the proposal removes", call.start())


def remove_section(draft: Draft, section: Section, successor: str | None = None) -> None:
    """What other ops need of it moves to the section of the first of them. Links go to the `successor` id."""
    spec = draft.spec
    for name, definition in spec.idl.items():
        if section.span.holds(definition.span.start) and name in draft.surface.names:
            others = [op for op in draft.model.ops.values() if op.name not in parts.ops_in(spec, section)]
            user = next(op for op in others if name in draft.surface.names_used_by(op))
            start = spec.method(user.name).definition_start
            draft.insert_lines(start, spec.text[slice(*definition.span)] + "\n")
            if name in spec.dictionaries:
                members = spec.text[slice(*_members_with_lead_in(draft, name))]
                draft.insert_block(spec.arguments(user.name).span.start, members)
    draft.replace(section.span, "")
    draft.advance()
    if successor:
        for link in draft.spec.search_all(rf"\[\[#({section.id})[|\]]", draft.spec.whole):
            draft.replace(Span(*link.span(1)), successor)
        return
    parts.unlink(draft, rf"\[\[#{section.id}(?:\|[^\]]*)?\]\]", section.title)


def leave_section(draft: Draft, op: str, section: Section) -> None:
    spec = draft.spec
    leave_algorithm(draft, op)
    gone = [
        spec.method(op).span,
        spec.limits_member(op).span,
        parts.member_entry(spec, ALL_LIMITS, op, section.span),
        parts.algorithm_element(spec, spec.steps(op).start).span,
        *(
            inner.span
            for inner in spec.sections
            if inner.title == op and section.span.holds(inner.span.start)
        ),
    ]
    if found := parts.operation_bullet(spec, op):
        gone.append(Span(*found.span()))
    arguments, table = spec.arguments(op), tables.table_of(draft, op)
    if others := [name for name in methods_of(arguments) if name != op]:
        parts.define_arguments_for(draft, arguments, others)
        stand_in = parts.signature_in(spec, others[0])
        for link in spec.search_all(rf"\{{\{{(MLGraphBuilder/{op}\([^)]+\))/", arguments.content):
            draft.replace(Span(*link.span(1)), stand_in)
    else:
        gone.append(arguments.span)
    if others := [name for name in table.ops if name != op]:
        tables.rename_table(draft, table, others)
    else:
        gone.append(table.span)
    for span in gone:
        parts.remove_block(draft, span)


def remove_function(draft: Draft, name: str) -> None:
    """Remove a function with the note or the section around it, unless that shows other ops too."""
    spec = draft.spec
    function = next(
        (
            declaration
            for declaration in spec.declarations
            if declaration.name == name and not declaration.block.is_example
        ),
        None,
    )
    if function is None:
        draft.note(f"upstream has no function {name}() to remove")
        return
    neighbours = [
        declaration
        for declaration in spec.declarations
        if declaration.block is function.block and declaration is not function
    ]
    outside = " ".join(block.code for block in spec.scripts if block is not function.block)
    is_needed = any(
        neighbour.name in spec.methods or re.search(rf"\b{neighbour.name}\(", outside)
        for neighbour in neighbours
    )
    notes = [
        note for note in spec.elements("div", r"""class=["']?note""") if note.span.holds(function.span.start)
    ]
    section = spec.section_at(function.span.start)
    if is_needed or not notes:
        parts.remove_block(draft, function.span)
    elif section.title == name and not parts.ops_in(spec, section):
        remove_section(draft, section)
    else:
        parts.remove_block(draft, notes[-1].span)
    draft.advance()


def remove_type(draft: Draft, name: str) -> None:
    """Remove a dictionary or an enum, unless it has already gone with its op's section."""
    spec = draft.spec
    if name in spec.idl:
        titled = [inner for inner in spec.sections if f"{{{{{name}}}}}" in inner.title]
        gone = [titled[0].span] if titled else [spec.idl[name].span]
        if name in spec.dictionaries and spec.own_members(name) and not titled:
            gone.append(_members_with_lead_in(draft, name))
        for span in gone:
            start, end = parts.lines_of(draft, span)
            draft.replace(Span(start, end + spec.text.startswith("\n", end)), "")
        draft.advance()
    parts.unlink(draft, rf"\{{\{{{name}\b[^}}]*\}}\}}", name)


def _members_with_lead_in(draft: Draft, dictionary: str) -> Span:
    members = draft.spec.member_list(dictionary).span
    previous = draft.file.line_start(len(draft.spec.text[: members.start].rstrip()) - 1)
    has_lead_in = f"{{{{{dictionary}}}}}" in draft.spec.text[previous : members.start]
    return Span(previous if has_lead_in else members.start, members.end)

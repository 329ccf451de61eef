"""Gives existing ops their new options: in the IDL, the member lists, the arguments and the steps."""

import textwrap

from opspec_gen.patch import accumulator, steps
from opspec_gen.patch.draft import Draft
from opspec_gen.render import idl
from opspec_gen.render.markup import code_block, idl_link, listed
from opspec_gen.render.prose import op_link
from opspec_gen.render.sections import blocks
from opspec_gen.render.steps import Steps
from opspec_model import Op
from opspec_model.bikeshed.spec import Section, methods_of
from opspec_model.bikeshed.text import Span
from opspec_model.limits import is_output
from opspec_model.surface import ALL_LIMITS

_IDL_WIDTH = 88


def extend_ops(draft: Draft) -> None:
    for op in draft.changes.extended:
        with draft.attempt():
            gained = [name for name in op.options if name not in draft.changes.before.op(op.name).options]
            _require_unchanged(draft, op, gained)
            _define_types(draft, op)
            _retype_options(draft, op)
            _retype_limits(draft, op)
            for name in gained:
                _add_member(draft, draft.surface.owner(op.options_dictionary, name), name)
            for name in _gained_limits(draft, op, gained):
                _add_member(draft, draft.surface.owner(op.limits_dictionary, name), name)
            _add_table_rows(draft, op, [name for name in gained if name in op.inputs])
            _add_steps(draft, op, gained)


def _require_unchanged(draft: Draft, op: Op, gained: list[str]) -> None:
    spec, method = draft.spec, draft.spec.method(op.name)
    for dictionary in spec.ancestry(method.options):
        for name, member in spec.own_members(dictionary).items():
            if name in gained:
                raise spec.mismatch(f"{dictionary} already has {name}", member.span.start)
    names = [argument.name for argument in method.arguments or ()]
    if names != [*op.definition.arguments, "options"]:
        message = f"{op.name}() takes {', '.join(names)} here, which is not what its definition says"
        raise spec.mismatch(message, method.span.start)
    limits, before = spec.limits_member(op.name), draft.changes.before.op(op.name)
    for found, expected, offset in (
        (method.options, before.options_dictionary, method.span.start),
        (limits.type, before.limits_dictionary, limits.span.start),
    ):
        needed = [name for name in draft.surface.lineage(expected) if not draft.is_first_need(op, name)]
        if needed and found != needed[-1]:
            raise spec.mismatch(f"{op.name}() uses {found} here, but {needed[-1]} in its definition", offset)


def _gained_limits(draft: Draft, op: Op, gained: list[str]) -> list[str]:
    accumulation = draft.model.accumulation
    reported = [accumulation.limits_member] if accumulation and accumulation.option in gained else []
    return [name for name in gained if name in op.inputs] + reported


def _define_types(draft: Draft, op: Op) -> None:
    """Beside the first op that uses them, as upstream has its own."""
    spec, model = draft.spec, draft.model
    for name in draft.claim_types(op):
        definition = idl.enum(model, name) if name in model.enums else idl.dictionary(model, name)
        if name in draft.surface.limits and (parent := _section_of_parent(draft, name)):
            hashes, identifier = "#" * parent.level, f"api-mlcontext-{name[2:].lower()}-dictionary"
            heading = f"{hashes} {idl_link(name)} dictionary {hashes} {{#{identifier}}}"
            text = f"{heading}\n{blocks([code_block(definition, 'idl'), draft.sections.members(name)])}"
            draft.add_section(parent.span.end, parent.level, text)
            continue
        interface = spec.method(op.name).definition_start
        draft.insert_lines(interface, definition + "\n", draft.file.indent_at(interface))
        if name in draft.surface.options:
            draft.insert_block(spec.arguments(op.name).span.start, draft.sections.members(name))
        elif name in draft.surface.limits:
            members = spec.member_list(ALL_LIMITS, spec.section_at(interface).span)
            draft.insert_block(_lead_in(draft, members.span.start), draft.sections.members(name))


def _section_of_parent(draft: Draft, limits: str) -> Section | None:
    """Limits that serve several sections go next to the dictionary that they extend, if it has a heading."""
    spec, parent = draft.spec, draft.surface.limits[limits].inherits
    users = [op for op in draft.changes.extended if op.limits_dictionary == limits]
    places = {spec.section_at(spec.method(op.name).definition_start) for op in users}
    titled = (section for section in spec.sections if parent and idl_link(parent) in section.title)
    return next(titled, None) if len(places) > 1 else None


def _lead_in(draft: Draft, offset: int) -> int:
    """Where the sentence that introduces a list starts."""
    previous = draft.file.line_start(max(draft.file.line_start(offset) - 1, 0))
    return previous if idl_link(ALL_LIMITS) in draft.spec.text[previous:offset] else offset


def _retype_options(draft: Draft, op: Op) -> None:
    spec, method = draft.spec, draft.spec.method(op.name)
    if method.options == op.options_dictionary:
        return
    start = draft.file.line_start(method.span.start)
    parameter = spec.search(r"(\s*)optional\s+\w+(\s+options\b.*)", method.arguments_span)
    assert parameter
    head, last = spec.text[start : parameter.start()], f"optional {op.options_dictionary}{parameter[2]}"
    aligned = " " * (method.arguments_span.start - draft.file.line_start(method.arguments_span.start))
    for gap in (parameter[1], "\n" + aligned, "\n    "):
        if len(f"{head}{gap}{last});".split("\n")[-1]) <= _IDL_WIDTH:
            break
    draft.replace(Span(*parameter.span()), gap + last)

    arguments = spec.arguments(op.name)
    link = spec.search(rf"<dfn>options</dfn>[^{{]*(\{{\{{{method.options}\}}\}})", arguments.content)
    if link is None:
        raise spec.mismatch(
            f"these arguments do not say that options is an {method.options}", arguments.span[0]
        )
    draft.replace(Span(*link.span(1)), _options_phrase(draft, methods_of(arguments)))


def _options_phrase(draft: Draft, methods: list[str]) -> str:
    """The options type of methods that share a list of arguments: the commonest, then the exceptions."""
    extended = {op.name: op.options_dictionary for op in draft.changes.extended}
    users: dict[str, list[str]] = {}
    for name in methods:
        users.setdefault(extended.get(name) or draft.spec.method(name).options or "", []).append(name)
    usual, *others = sorted(users, key=lambda dictionary: -len(users[dictionary]))
    return idl_link(usual) + "".join(
        f", or an {idl_link(other)} for {listed(idl_link('MLGraphBuilder', f'{n}()') for n in users[other])}"
        for other in others
    )


def _retype_limits(draft: Draft, op: Op) -> None:
    member = draft.spec.limits_member(op.name)
    if member.type != op.limits_dictionary:
        draft.replace(member.type_span, op.limits_dictionary)


def _add_member(draft: Draft, dictionary: str, name: str) -> None:
    spec = draft.spec
    if dictionary in draft.defined or name in spec.own_members(dictionary):
        return
    _require_no_bystander(draft, dictionary, name)
    found = spec.dictionary(dictionary)
    line = idl.member(name, draft.surface.dictionaries[dictionary].members[name])
    draft.insert_lines(found.close, line, draft.file.indent_at(found.span.start) + "  ")

    members = spec.member_list(dictionary)
    entry = str(draft.sections.member_entry(dictionary, name))
    terms = spec.search_all(r"^([ \t]*): *<dfn.*\n[ \t]*::( *$)?", members.content)
    if terms and terms[-1][2] is not None:
        entry = entry.replace("\n:: ", "\n::\n    ")
        entry = entry if draft.follows_blank(members.content.end) else "\n" + entry
    draft.insert_lines(members.content.end, entry, terms[-1][1] if terms else "    ")


def _require_no_bystander(draft: Draft, dictionary: str, name: str) -> None:
    """Upstream may have come to share the dictionary with an op that is not to gain the member."""
    spec = draft.spec
    meant = {op.name for op in draft.changes.extended}
    uses = [(op, method.options, method.span) for op, method in spec.methods.items()]
    uses += [(op, member.type, member.span) for op, member in spec.own_members(ALL_LIMITS).items()]
    for op, used, span in uses:
        if op not in meant and dictionary in spec.ancestry(used):
            message = f"{op}() also uses {dictionary}, so it would gain {name}; define {op} in opdefs/ first"
            raise spec.mismatch(message, span.start)


def _add_table_rows(draft: Draft, op: Op, operands: list[str]) -> None:
    """In front of the outputs' rows."""
    if not operands:
        return
    spec = draft.spec
    for table in spec.limits_tables.get(op.name, ()):
        if output := next((row for name, row in table.rows.items() if is_output(name)), None):
            for name in operands:
                cells = "".join(f"<td>{cell}</td>\n" for cell in draft.sections.limits_row(op, name))
                row = f"<tr>\n{textwrap.indent(cells, '  ')}</tr>"
                draft.insert_lines(output.start, row, draft.file.indent_at(output.start))
            return
    raise spec.mismatch(f"found no table of tensor limits for {op_link(op)}", spec.method(op.name).span.start)


def _add_steps(draft: Draft, op: Op, gained: list[str]) -> None:
    accumulation, prose = draft.model.accumulation, draft.sections.prose
    if accumulation and accumulation.option in gained:
        accumulator.extend_method(draft, op)
        gained = [name for name in gained if name != accumulation.option]
    if validation := Steps(prose, op).for_options(gained):
        steps.insert_before(draft, steps.end_of_validation(draft, op), validation)
    for name in (name for name in gained if name in op.inputs):
        option = prose.variable(op, name)
        step = f"1. If {option} [=map/exists=], then add it to |operator|'s [=operator/inputs=]."
        place = steps.find(draft, op.name, r"Set \|operator\|'s \[=operator/output")
        steps.insert_before(draft, place, [step])

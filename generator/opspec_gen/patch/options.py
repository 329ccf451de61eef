"""Changes the dictionaries of existing ops: in the IDL, the lists of members and the lists of arguments."""

import textwrap

from opspec_gen.patch import parts, steps
from opspec_gen.patch.draft import Draft
from opspec_gen.patch.signatures import IDL_WIDTH
from opspec_gen.render import idl
from opspec_gen.render.sections import blocks
from opspec_model import Op
from opspec_model.changes.kinds import Renamed
from opspec_model.definitions.surface import ALL_LIMITS, surface_of
from opspec_model.sources.bikeshed.idl import IdlMember
from opspec_model.sources.bikeshed.markup import code_block, idl_link, listed
from opspec_model.sources.bikeshed.spec import Section, methods_of
from opspec_model.sources.bikeshed.text import Span


def update_types(draft: Draft, ops: list[Op]) -> None:
    """Define the enums and dictionaries that the ops newly use, and make the ops take them."""
    for op in ops:
        with draft.attempt(draft.change_of(op.name)):
            _require_unchanged(draft, op)
            _define_types(draft, op, ops)
            _retype_options(draft, op, ops)
            _retype_limits(draft, op)


def _require_unchanged(draft: Draft, op: Op) -> None:
    spec, method = draft.spec, draft.spec.method(op.name)
    names = [argument.name for argument in method.arguments or ()]
    if names != [*op.definition.arguments, "options"]:
        message = f"{op.name}() takes {', '.join(names)} here, which is not what its definition says"
        raise spec.mismatch(message, method.span.start)
    limits, before = spec.limits_member(op.name), draft.changes.old_op(op.name)
    renamed = {change.old: change.owner for change in draft.changes.of((Renamed, "dictionary"))}
    for found, expected, wanted, offset in (
        (method.options, before.options_dictionary, op.options_dictionary, method.span.start),
        (limits.type, before.limits_dictionary, op.limits_dictionary, limits.span.start),
    ):
        lineage = (renamed.get(name, name) for name in surface_of(draft.changes.before).lineage(expected))
        needed = [name for name in lineage if not draft.is_first_need(op, name)]
        if needed and found not in (needed[-1], wanted):
            raise spec.mismatch(f"{op.name}() uses {found} here, but {needed[-1]} in its definition", offset)


def _define_types(draft: Draft, op: Op, ops: list[Op]) -> None:
    """Define types beside the first op that uses them, as upstream has its own."""
    spec, model = draft.spec, draft.model
    for name in draft.claim_types(op):
        definition = idl.enum(model, name) if name in model.enums else idl.dictionary(model, name)
        if name in draft.surface.limits and (parent := _section_of_parent(draft, name, ops)):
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


def _section_of_parent(draft: Draft, limits: str, ops: list[Op]) -> Section | None:
    """Limits that serve several sections go next to the dictionary that they extend, if it has a heading."""
    spec, parent = draft.spec, draft.surface.limits[limits].inherits
    users = [op for op in ops if op.limits_dictionary == limits]
    places = {spec.section_at(spec.method(op.name).definition_start) for op in users}
    titled = (section for section in spec.sections if parent and idl_link(parent) in section.title)
    return next(titled, None) if len(places) > 1 else None


def _lead_in(draft: Draft, offset: int) -> int:
    """Return where the sentence that introduces a list starts."""
    previous = draft.file.line_start(max(draft.file.line_start(offset) - 1, 0))
    return previous if idl_link(ALL_LIMITS) in draft.spec.text[previous:offset] else offset


def _retype_options(draft: Draft, op: Op, ops: list[Op]) -> None:
    spec, method = draft.spec, draft.spec.method(op.name)
    if method.options == op.options_dictionary:
        return
    start = draft.file.line_start(method.span.start)
    parameter = spec.search(r"(\s*)optional\s+\w+(\s+options\b.*)", method.arguments_span)
    assert parameter
    head, last = spec.text[start : parameter.start()], f"optional {op.options_dictionary}{parameter[2]}"
    aligned = " " * (method.arguments_span.start - draft.file.line_start(method.arguments_span.start))
    for gap in (parameter[1], "\n" + aligned, "\n    "):
        if len(f"{head}{gap}{last});".split("\n")[-1]) <= IDL_WIDTH:
            break
    draft.replace(Span(*parameter.span()), gap + last)

    arguments = spec.arguments(op.name)
    # Upstream's prose sometimes names the dictionary that the method's own extends.
    names = "|".join(spec.ancestry(method.options))
    link = spec.search(rf"<dfn>options</dfn>[^{{]*(\{{\{{(?:{names})\}}\}})", arguments.content)
    if link is None:
        raise spec.mismatch(
            f"these arguments do not say that options is an {method.options}", arguments.span[0]
        )
    draft.replace(Span(*link.span(1)), _options_phrase(draft, methods_of(arguments), ops))


def _options_phrase(draft: Draft, methods: list[str], ops: list[Op]) -> str:
    """The options type of methods that share a list of arguments: the commonest, then the exceptions."""
    extended = {op.name: op.options_dictionary for op in ops}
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


def add_member(draft: Draft, dictionary: str, name: str) -> None:
    spec = draft.spec
    if dictionary in draft.defined:
        return
    found, present = spec.dictionary(dictionary), spec.own_members(dictionary)
    if name in present:
        raise spec.mismatch(f"{dictionary} already has {name}", present[name].span.start)
    _require_no_bystander(draft, dictionary, f"gain {name}")
    ours = draft.surface.dictionaries[dictionary].members
    following = next((member for member in list(ours)[list(ours).index(name) :] if member in present), None)
    place = present[following].span.start if following else found.close
    draft.insert_lines(place, idl.member(name, ours[name]), draft.file.indent_at(found.span.start) + "  ")

    members = spec.member_list(dictionary)
    printed = str(draft.sections.member_entry(dictionary, name))
    entry, indent = parts.entry_like(spec, members, printed)
    if following:
        start = parts.member_entry(spec, dictionary, following).start
        draft.insert_lines(start, entry + ("\n" if entry != printed else ""), indent)
    else:
        gap = entry != printed and not draft.follows_blank(members.content.end)
        draft.insert_lines(members.content.end, "\n" * gap + entry, indent)


def _member(draft: Draft, dictionary: str, name: str) -> IdlMember:
    start = draft.spec.dictionary(dictionary).span.start
    if member := draft.spec.own_members(dictionary).get(name):
        return member
    raise draft.spec.mismatch(f"{dictionary} has no {name}", start)


def remove_member(draft: Draft, dictionary: str, name: str) -> None:
    _require_no_bystander(draft, dictionary, f"lose {name}")
    parts.remove_block(draft, _member(draft, dictionary, name).span)
    entry = parts.member_entry(draft.spec, dictionary, name)
    parts.remove_block(draft, entry)
    draft.advance()
    link = rf"\{{\{{{dictionary}/{name}\}}\}}"
    for op, method in list(draft.spec.methods.items()):
        if dictionary in draft.spec.ancestry(method.options):
            steps.forget(draft, op, rf"\|options\|\.{link}")
            draft.advance()


def unlink_member(draft: Draft, dictionary: str, name: str) -> None:
    """Links follow a member that has moved to a dictionary which extends its old one, or the reverse."""
    link, ours = rf"\{{\{{{dictionary}/{name}\}}\}}", draft.surface.dictionaries
    kin = [member for member in ours if dictionary in draft.surface.lineage(member)] + draft.spec.ancestry(
        dictionary
    )
    if owner := next(
        (relative for relative in kin if relative in ours and name in ours[relative].members), None
    ):
        for found in draft.spec.search_all(link, draft.spec.whole):
            draft.replace(Span(*found.span()), idl_link(owner, name))
    else:
        parts.unlink(draft, link, name)


def redeclare_member(draft: Draft, dictionary: str, name: str) -> None:
    member = _member(draft, dictionary, name)
    lines = parts.lines_of(draft, member.span)
    text = idl.member(name, draft.surface.dictionaries[dictionary].members[name])
    if draft.spec.text[slice(*lines)].strip() == text:
        raise draft.spec.mismatch(f"{dictionary}.{name} is as the proposal has it already", lines.start)
    draft.replace(lines, f"{draft.file.indent_at(lines.start)}{text}\n")


def check_default(draft: Draft, dictionary: str, name: str) -> None:
    """Prose often repeats a default, in words that only a person can change."""
    said = draft.spec.search(r"\b[Dd]efault", parts.member_entry(draft.spec, dictionary, name))
    described = (change for change in draft.changes.of("member description") if change.owner == dictionary)
    if said and name not in {change.name for change in described}:
        draft.warn(f"this speaks of the default of {name}; give it a new description too", said.start())


def describe_member(draft: Draft, dictionary: str, name: str) -> None:
    printed = str(draft.sections.member_entry(dictionary, name))
    entry, indent = parts.entry_like(draft.spec, draft.spec.member_list(dictionary), printed)
    draft.replace(parts.member_entry(draft.spec, dictionary, name), textwrap.indent(entry, indent) + "\n")


def change_parent(draft: Draft, dictionary: str, parent: str | None) -> None:
    if dictionary in draft.defined:
        return
    head = draft.spec.search(rf"\b{dictionary}(\s*:\s*\w+)?", draft.spec.dictionary(dictionary).span)
    assert head
    if draft.spec.dictionaries[dictionary].inherits == parent:
        raise draft.spec.mismatch(f"{dictionary} already extends {parent or 'nothing'}", head.start())
    _require_no_bystander(draft, dictionary, f"extend {parent or 'nothing'}")
    draft.replace(Span(*head.span()), dictionary + (f" : {parent}" if parent else ""))


def _require_no_bystander(draft: Draft, dictionary: str, effect: str) -> None:
    """Upstream may have come to share the dictionary with an op that the change is not meant for."""
    spec, known = draft.spec, draft.model.ops
    uses = [(op, method.options, method.span) for op, method in spec.methods.items()]
    uses += [(op, member.type, member.span) for op, member in spec.own_members(ALL_LIMITS).items()]
    for op, used, span in uses:
        was_user = op in draft.changes.before.ops and dictionary in surface_of(
            draft.changes.before
        ).names_used_by(draft.changes.before.ops[op])
        is_meant = was_user or (op in known and dictionary in draft.surface.names_used_by(known[op]))
        if dictionary in spec.ancestry(used) and not is_meant:
            message = f"{op}() also uses {dictionary}, so it would {effect}; define {op} in opdefs/ first"
            raise spec.mismatch(message, span.start)

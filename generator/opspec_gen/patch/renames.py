"""Carries a new name through the spec: the IDL, definitions, links, steps and code.

The ids of headings and tables stay, since other documents may link to them.
"""

import re
from collections.abc import Iterable, Iterator

from opspec_gen.patch import parts, steps
from opspec_gen.patch.draft import Draft
from opspec_gen.patch.signatures import rewrite_method
from opspec_model.changes.kinds import Change, Renamed, Selector
from opspec_model.definitions.surface import ALL_LIMITS
from opspec_model.sources import javascript
from opspec_model.sources.bikeshed.blocks import Block
from opspec_model.sources.bikeshed.text import Span
from opspec_model.sources.javascript import Syntax

# Each names its subject by the new names of those before it.
ORDER: tuple[Selector, ...] = (
    (Renamed, "enum"),
    (Renamed, "dictionary"),
    (Renamed, "op"),
    (Renamed, "argument"),
    (Renamed, "option"),
    (Renamed, "limits member"),
    (Renamed, "enum value"),
)
_HISTORY = "changes"


def rename(draft: Draft, change: Change) -> None:
    match change:
        case Renamed("enum", name) | Renamed("dictionary", name):
            _rename_type(draft, change.old, name)
        case Renamed("op"):
            _rename_op(draft, change.old, change.owner)
        case Renamed("argument"):
            _rename_argument(draft, change)
        case Renamed("option") | Renamed("limits member"):
            _rename_member(draft, change.owner, change.old, change.name)
        case Renamed("enum value"):
            _rename_value(draft, change.owner, change.old, change.name)
        case _:
            raise draft.unplaced(change)


def _require_free(draft: Draft, old: str, new: str, names: Iterable[str], owner: str) -> None:
    names = set(names)
    if new in names:
        raise draft.spec.mismatch(f"{owner} already has {new}")
    if old not in names:
        raise draft.spec.mismatch(f"{owner} has no {old}")


def _substitute(draft: Draft, pattern: str, new: str, within: Span | None = None) -> None:
    for match in draft.spec.search_all(pattern, within or draft.spec.whole):
        draft.replace(Span(*match.span(1)), new)


def _rename_type(draft: Draft, old: str, new: str) -> None:
    """The list of past changes keeps the name of its day, but for links, which must lead somewhere."""
    spec = draft.spec
    _require_free(draft, old, new, spec.idl, "the IDL")
    history = [section.span for section in spec.sections if section.id == _HISTORY]
    for found in spec.search_all(rf"(\{{\{{)?\b({old})\b", spec.whole):
        if found[1] or not any(span.holds(found.start()) for span in history):
            draft.replace(Span(*found.span(2)), new)


def _rename_op(draft: Draft, old: str, new: str) -> None:
    spec = draft.spec
    if draft.model.op(new).definition.method:
        _require_free(draft, old, new, spec.methods, "MLGraphBuilder")
        section = parts.section_of(spec, old).span
        _substitute(draft, rf"\b({old})\s*\(", new, spec.method(old).span)
        _substitute(draft, rf"\b({old})\s*;?\s*\Z", new, spec.limits_member(old).span)
        _substitute(draft, rf"<dfn\b[^>]*>({old})[<(]", new, section)
        _substitute(draft, rf'["*]({old})["*]', new, section)
        _substitute(draft, rf"^#+ .*?\b({old})\b(?=.* #+ )", new, section)
    _substitute(draft, rf"(?:MLGraphBuilder/|\{{\{{|\bbuilder\s*\.\s*)({old})\(", new)
    _substitute(draft, rf"(?:{ALL_LIMITS}/|opSupportLimits\(\)\.)({old})\b", new)
    if any(function.name == old for function in spec.declarations):
        for block in spec.scripts:
            _substitute(draft, rf"(?<![\w.])({old})\(", new, block.span)
    if new in draft.model.ops:
        draft.advance()
        rewrite_method(draft, new, only_layout=True)


def _rename_argument(draft: Draft, change: Change) -> None:
    spec, op, old, new = draft.spec, change.owner, change.old, change.name
    for function in (
        declaration
        for declaration in spec.declarations
        if declaration.name == op and old in (declaration.parameters or ())
    ):
        for node, span in _nodes(function.block):
            if function.span.holds(span.start) and javascript.text_of(node) == old:
                if node.type == "identifier":
                    draft.replace(span, new)
                elif node.type == "shorthand_property_identifier":
                    draft.replace(span, f"{old}: {new}")
    if op not in draft.model.ops:
        return
    arguments = {argument.name: argument for argument in spec.method(op).arguments or ()}
    _require_free(draft, old, new, arguments, f"{op}()")
    _substitute(draft, rf"\b({old})\s*,?\s*\Z", new, arguments[old].span)
    _substitute(draft, rf"MLGraphBuilder/{op}\([^)]*?\b({old})\b", new)
    _substitute(draft, rf"MLGraphBuilder/{op}\([^)]*\)/({old})\b", new)
    _substitute(draft, rf"<dfn>({old})</dfn>", new, spec.arguments(op).content)
    section = parts.section_of(spec, op)
    renaming = {
        change.owner
        for change in draft.changes.of((Renamed, "argument"))
        if (change.old, change.name) == (old, new)
    }
    if renaming.issuperset(parts.ops_in(spec, section)):
        _substitute(draft, rf"(?:\{{\{{|\*)({old})(?:\}}\}}|\*)", new, section.span)
        _rename_in_formulas(draft, section.span, old, new)
    own, home = steps.algorithm_of(spec, op), steps.home_of(spec, op)
    for algorithm in [own, home] if renaming.issuperset(steps.sharers_of(spec, op)) else [own]:
        if spec.search(rf"\|{old}\|", algorithm.span):
            spare = steps.free_name(new, steps.variables_of(algorithm))
            _substitute(draft, rf"\|({new})\|", spare, algorithm.span)
            _substitute(draft, rf"\|({old})\|", new, algorithm.span)
    draft.advance()
    rewrite_method(draft, op, only_layout=True)


def _rename_member(draft: Draft, dictionary: str, old: str, new: str) -> None:
    spec = draft.spec
    spec.dictionary(dictionary)
    members = spec.own_members(dictionary)
    _require_free(draft, old, new, members, dictionary)
    _substitute(draft, rf"\b({old})\b", new, Span(members[old].type_span.end, members[old].span.end))
    _substitute(draft, rf"\{{\{{{dictionary}/({old})\b", new)
    _substitute(
        draft,
        rf"(?:<dfn\b[^>]*>| for )({old})(?:</dfn>| operand)",
        new,
        parts.member_entry(spec, dictionary, old),
    )
    users = {op for op, method in spec.methods.items() if dictionary in spec.ancestry(method.options)}
    for section in {parts.section_of(spec, op) for op in users}:
        if users.issuperset(parts.ops_in(spec, section)):
            _rename_in_formulas(draft, section.span, old, new)
    for op in users:
        for table in spec.limits_tables.get(op, ()):
            _substitute(draft, rf"\{{\{{({old})\}}\}}", new, table.span)
    for node, span in _code_of(draft, users):
        parent = node.parent
        if javascript.text_of(node) != old or parent is None:
            continue
        if node.type.startswith("shorthand_property") and _is_options(parent, users):
            draft.replace(span, f"{new}: {old}")
        elif node.type == "property_identifier":
            is_read = javascript.text_of(javascript.part(parent, "object")) == "options"
            is_own = any(
                declaration.name in users and declaration.span.holds(span.start)
                for declaration in spec.declarations
            )
            if (is_read and is_own) or (parent.type == "pair" and _is_options(parent.parent, users)):
                draft.replace(span, new)


def _rename_in_formulas(draft: Draft, section: Span, old: str, new: str) -> None:
    """Rename a word between backticks. Beside another word, as in `input size`, it is English and stays."""
    for formula in draft.spec.search_all(r"(?<!`)`[^`\n]+`(?!`)", section):
        if not any(block.span.holds(formula.start()) for block in draft.spec.scripts):
            _substitute(draft, rf"(?<!\w )(?<![\w/])({old})(?! ?\w)", new, Span(*formula.span()))


def _is_options(node: Syntax | None, ops: set[str]) -> bool:
    """Whether it is an object that is passed to one of the ops."""
    call = node and node.parent and node.parent.parent
    if not call or call.type != "call_expression":
        return False
    return javascript.text_of(javascript.part(javascript.part(call, "function"), "property")) in ops


def _rename_value(draft: Draft, enum: str, old: str, new: str) -> None:
    spec = draft.spec
    _require_free(draft, old, new, spec.enums.get(enum, ()), enum)
    _substitute(draft, rf'"({old})"', new, spec.idl[enum].span)
    _substitute(draft, rf'\{{\{{{enum}/"?({old})"?\}}\}}', new)
    for members in spec.elements("dl", rf"""dfn-for=["']?{enum}\b"""):
        _substitute(draft, rf'<dfn\b[^>]*>["`]*({old})["`]*</dfn>', new, members.content)
    for name in spec.dictionaries:
        for member in (member for member in spec.own_members(name).values() if member.type == enum):
            _substitute(draft, rf'"({old})"', new, member.span)
    users = {op.name for op in draft.model.ops.values() if enum in draft.surface.names_used_by(op)}
    rivals = [values for name, values in spec.enums.items() if name != enum and old in values]
    for node, span in _code_of(draft, users & spec.methods.keys()):
        if node.type == "string_fragment" and javascript.text_of(node) == old:
            if rivals:
                draft.warn(f"another enum has the value '{old}' too, so this one stays; check it", span.start)
            else:
                draft.replace(span, new)


def _code_of(draft: Draft, ops: set[str]) -> Iterator[tuple[Syntax, Span]]:
    """The nodes of each block of JavaScript that defines or calls one of the ops."""
    for block in draft.spec.scripts:
        if ops.intersection(re.findall(r"\w+", block.code)):
            yield from _nodes(block)


def _nodes(block: Block) -> Iterator[tuple[Syntax, Span]]:
    for node in javascript.walk(javascript.parse(block.code)):
        if not node.children and node.text:
            yield node, block.source_span(*javascript.span_of(node, block.code))

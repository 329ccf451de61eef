"""Finds and removes the small parts of a section: list items, entries, bullets and links."""

import re

from opspec_gen.patch.draft import Draft
from opspec_model.sources.bikeshed.spec import Element, Section, Spec
from opspec_model.sources.bikeshed.text import Span

_SEPARATOR = r"(?:,?\s+(?:and|or)\s+|,\s*|/)"


def section_of(spec: Spec, op: str) -> Section:
    return spec.section_at(spec.method(op).span.start)


def own_end(spec: Spec, section: Section) -> int:
    """Return where a section's own text ends: at the next heading, which may be that of a subsection."""
    return next((other.span.start for other in spec.sections if other.span > section.span), section.span.end)


def ops_in(spec: Spec, section: Section) -> list[str]:
    return [name for name, method in spec.methods.items() if section.span.holds(method.span.start)]


def signature_in(spec: Spec, op: str) -> str:
    """Return a method's name as `dfn-for` and `link-for` spell it."""
    return f"MLGraphBuilder/{op}({', '.join(argument.name for argument in spec.method(op).arguments or ())})"


def define_arguments_for(draft: Draft, arguments: Element, ops: list[str]) -> None:
    """Make a list of arguments that of these methods, by rewriting its `dfn-for`."""
    found = draft.spec.search(r'dfn-for="([^"]*)"', arguments.span)
    assert found
    draft.replace(Span(*found.span(1)), ", ".join(signature_in(draft.spec, op) for op in ops))


def algorithm_element(spec: Spec, inside: int) -> Element:
    opened = spec.search_all(r"<(details|div)\b[^>]*\balgorithm\b", Span(0, inside))[-1]
    return next(
        element
        for element in spec.elements(opened[1], r"\balgorithm\b")
        if element.span.start == opened.start()
    )


def lines_of(draft: Draft, span: Span) -> Span:
    return Span(draft.file.line_start(span.start), draft.file.line_end(span.end - 1))


def remove_block(draft: Draft, span: Span) -> None:
    """Remove whole lines, and the blank line above them if that would be left over."""
    start, end = lines_of(draft, span)
    following = draft.file.text[end : draft.file.line_end(end)].strip()
    is_spare = draft.follows_blank(start) and (not following or following.startswith("</"))
    draft.replace(Span(start - is_spare, end), "")


def remove_item(draft: Draft, item: Span) -> bool:
    """Remove an item from a list such as `a, b and c`. Return False if it has no neighbour of its kind."""
    text = draft.spec.text
    opening = re.escape(re.split(r"\b(?!MLGraphBuilder|MLOperandDataType)(?=\w)", text[slice(*item)])[0])
    if after := re.compile(rf"(?:,\s*|/|\s+(?:and|or)\s+)(?={opening}\w)").match(text, item.end):
        draft.replace(Span(item.start, after.end()), "")
        return True
    start = max(item.start - 40, 0)
    if before := re.search(rf'(?<=[)}}"]){_SEPARATOR}\Z', text[start : item.start]):
        draft.replace(Span(start + before.start(), item.end), "")
    return before is not None


def entry(spec: Spec, within: Span, term: str) -> Span | None:
    """Return the lines of a `<dl>`'s term that matches a pattern, and of its description."""
    found = spec.search(rf"^([ \t]*): *{term}.*\n", within)
    if found is None:
        return None
    following = spec.search(rf"^{found[1]}: ", Span(found.end(), within.end))
    text = spec.text[found.start() : following.start() if following else within.end]
    return Span(found.start(), found.start() + len(text.rstrip()) + 1)


def member_entry(spec: Spec, dictionary: str, name: str, within: Span | None = None) -> Span:
    members = spec.member_list(dictionary, within)
    if found := entry(spec, members.content, rf"<dfn\b[^>]*>{name}</dfn>"):
        return found
    raise spec.mismatch(f"this list does not define {name}", members.span.start)


def entry_like(spec: Spec, members: Element, text: str) -> tuple[str, str]:
    """Return an entry in the layout of a list's last one, and its indent."""
    terms = spec.search_all(r"^([ \t]*): *<dfn.*\n[ \t]*::( *$)?", members.content)
    is_spread = bool(terms) and terms[-1][2] is not None
    return text.replace("\n:: ", "\n::\n    ") if is_spread else text, terms[-1][1] if terms else "    "


def bullet(spec: Spec, within: Span, opening: str) -> re.Match[str] | None:
    """Return a list item with its further lines. Group 1 is its indent, and group 2 all after `opening`."""
    return spec.search(rf"^([ \t]*)- {opening}(.*(?:\n\1[ \t]+\S.*)*)\n", within)


def operation_bullet(spec: Spec, op: str) -> re.Match[str] | None:
    """Return what a shared section says of one op. Its name may be cut short, as `*L1*` is for reduceL1."""
    names = "|".join(op[cut.start() :] for cut in re.finditer(r"^|(?=[A-Z])", op))
    within = section_of(spec, op).span
    return bullet(spec, within, rf"\*{op}\*: ") or bullet(spec, within, rf"\*(?:{names})\*: ")


def unlink(draft: Draft, pattern: str, name: str) -> None:
    """Links to what is gone would stop Bikeshed. Group 0 of `pattern` is a whole link."""
    for link in draft.spec.search_all(pattern, draft.spec.whole):
        draft.replace(Span(*link.span()), f"`{name}`")
        draft.warn(f"this still speaks of {name}, which the proposal removes; reword it", link.start())

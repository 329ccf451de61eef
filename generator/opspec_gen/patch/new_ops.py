"""Adds the section of each new op, and its entry in the table of operators by category."""

import re
from collections.abc import Mapping

from opspec_gen.patch import parts
from opspec_gen.patch.draft import Draft
from opspec_gen.render.prose import op_link
from opspec_model import Op
from opspec_model.errors import did_you_mean
from opspec_model.sources.bikeshed.spec import Section, Spec
from opspec_model.sources.bikeshed.text import Span

_LISTED_OP = r"\{\{MLGraphBuilder/(\w+)\([^}]*\}\}"
_CATEGORY_ROW = rf"<td>\s*([^<{{]+?)\s*(?:</td>)?\s*<td>((?:\s*{_LISTED_OP}\s*,?)+)"


def add_op(draft: Draft, op: Op, decomposition: str) -> None:
    spec = draft.spec
    if op.name in spec.methods:
        raise spec.mismatch(f"MLGraphBuilder already has {op.name}()", spec.methods[op.name].span.start)
    new = draft.claim_types(op)
    if op.limits_dictionary not in draft.defined:
        present = {name for part in spec.ancestry(op.limits_dictionary) for name in spec.own_members(part)}
        if missing := [name for name in op.limits if name not in present]:
            start = spec.dictionary(op.limits_dictionary).span.start
            raise spec.mismatch(f"{op.limits_dictionary} has no {missing[0]}, which {op.name}() needs", start)
    neighbours = _op_sections(spec)
    level = neighbours[0].level
    text = draft.sections.op_section(op, new, level, decomposition)
    draft.add_section(_alphabetical_place(neighbours, op.name), level, text)


def _op_sections(spec: Spec) -> list[Section]:
    found = {spec.section_at(method.span.start) for method in spec.methods.values() if method.options}
    if not found:
        raise spec.mismatch("found no section that declares an operation of MLGraphBuilder")
    return sorted(found, key=lambda section: section.span)


def _alphabetical_place(sections: list[Section], name: str) -> int:
    """Upstream's order has exceptions, so take the place that disagrees with the fewest headings."""
    is_later = [section.title.lower() > name.lower() for section in sections]
    places = range(len(sections) + 1)
    index = min(places, key=lambda at: is_later[:at].count(True) + is_later[at:].count(False))
    return sections[index - 1].span.end if index else sections[0].span.start


def list_op(draft: Draft, op: Op, categories: Mapping[str, str]) -> None:
    spec = draft.spec
    tables = spec.elements("table", r"""id=["']?operators-table""")
    rows = {
        row[1]: spec.search_all(_LISTED_OP, Span(*row.span(2)))
        for table in tables
        for row in spec.search_all(_CATEGORY_ROW, table.content)
    }
    if not rows:
        return
    place, advice = tables[0].span.start, "choose with 'category' in its definition"
    chosen = [categories[op.name]] if op.name in categories else op.definition.category
    if not chosen:
        guess = _likely_category(op.name, rows)
        chosen, verdict = ([guess], f"listed under '{guess}'") if guess else ([], "not added to this table")
        draft.note(f"{op.name}() is {verdict}; {advice}", draft.file.at(place))
    for category in chosen:
        if category not in rows:
            hint = did_you_mean(category, rows) or f"; it has {', '.join(rows)}"
            raise spec.mismatch(f"this table has no category '{category}'{hint}", place)
        if op.name not in (entry[1] for entry in rows[category]):
            _add_entry(draft, op, rows[category])
    for entry in (entry for title, row in rows.items() if title not in chosen for entry in row):
        if entry[1] == op.name:
            parts.remove_item(draft, Span(*entry.span()))


def _add_entry(draft: Draft, op: Op, entries: list[re.Match[str]]) -> None:
    link = op_link(op)
    is_sorted = [entry[1] for entry in entries] == sorted(entry[1] for entry in entries)
    later = [entry for entry in entries if is_sorted and entry[1] > op.name]
    indent = draft.file.indent_at(entries[-1].start())
    if later:
        draft.replace(Span(later[0].start(), later[0].start()), f"{link},\n{indent}")
    else:
        draft.replace(Span(entries[-1].end(), entries[-1].end()), f",\n{indent}{link}")


def _likely_category(name: str, rows: Mapping[str, list[re.Match[str]]]) -> str | None:
    """Return the one in which the most ops share a word with the name."""

    def words(op: str) -> set[str]:
        return {word.lower() for word in re.findall(r"[A-Za-z][a-z]{2,}", op)}

    shared = {title: sum(bool(words(entry[1]) & words(name)) for entry in row) for title, row in rows.items()}
    best = max(shared, key=lambda title: shared[title])
    return best if shared[best] else None

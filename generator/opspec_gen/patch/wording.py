"""Replaces prose: what an op does, its formula, its notes and its examples."""

import re
from collections.abc import Sequence

from opspec_gen.patch import parts
from opspec_gen.patch.draft import Draft
from opspec_gen.patch.reach import states_caveats
from opspec_model import Op
from opspec_model.changes.kinds import Change
from opspec_model.definitions.snippets import snippet_of
from opspec_model.sources.bikeshed.spec import Section
from opspec_model.sources.bikeshed.text import Span
from opspec_model.sources.javascript import same_code

_FORMULA = r" ?The calculation follows the expression (`[^`]*`)\."


def _introduction(draft: Draft, section: Section) -> Span:
    """Return the prose between its heading and its first block."""
    start = draft.file.line_end(section.span.start)
    block = draft.spec.search(r"^(?:<(?!a\b)|#)", Span(start, section.span.end))
    text = draft.spec.text[start : block.start() if block else section.span.end]
    return Span(start, start + len(text.rstrip()))


def description_of(draft: Draft, op: Op) -> Span:
    spec = draft.spec
    titled = [section for section in spec.sections if section.title == op.name]
    if op.name in spec.methods and parts.ops_in(spec, parts.section_of(spec, op.name)) == [op.name]:
        titled = [parts.section_of(spec, op.name)]
    if titled:
        return _introduction(draft, titled[-1])
    if found := parts.operation_bullet(spec, op.name):
        return Span(*found.span(2))
    raise spec.mismatch(f"found no description of {op.name}() alone", spec.method(op.name).span.start)


def _write(draft: Draft, span: Span, text: str) -> None:
    draft.replace(span, text if span.end > span.start else text + "\n")


def describe_op(draft: Draft, op: Op) -> None:
    span = description_of(draft, op)
    formula = draft.spec.search(_FORMULA, span)
    _write(draft, span, draft.sections.description(op) + (formula[0] if formula else ""))


def state_formula(draft: Draft, op: Op) -> None:
    span, formula = description_of(draft, op), draft.sections.prose.formula(op)
    if found := draft.spec.search(_FORMULA, span):
        draft.replace(Span(*found.span(1)), formula)
    else:
        draft.replace(Span(span.end, span.end), f" The calculation follows the expression {formula}.")


def describe_section(draft: Draft, change: Change) -> None:
    """A section that comes or goes does so with its ops."""
    if change.old is None or change.new is None:
        return
    if (
        change.old.model_copy(update={"description": change.new.description, "title": change.new.title})
        != change.new
    ):
        raise draft.unplaced(
            change, "of a shared section, a patch changes only the title and the description"
        )
    op = next(
        op
        for op in draft.model.ops.values()
        if op.definition.section == change.name and op.name in draft.spec.methods
    )
    section = parts.section_of(draft.spec, op.name)
    if change.old.title != change.new.title:
        start = draft.spec.text.index(section.title, section.span.start)
        draft.replace(Span(start, start + len(section.title)), change.new.title)
    if change.old.description != change.new.description:
        text = draft.sections.prose.of_op(op, change.new.description, change.at)
        _write(draft, _introduction(draft, section), text)


def check_limits(draft: Draft, change: Change) -> None:
    """Prose often repeats an operand's rank or types, in words that only a person can change."""
    spec, op, name = draft.spec, draft.model.op(change.owner), change.name
    if change.owner not in spec.methods:
        return
    if name in op.definition.arguments:
        found = parts.bullet(spec, spec.arguments(op.name).content, f"<dfn>{name}</dfn>")
        span, key = found and Span(*found.span()), f"the argument {name}"
    elif name in op.options:
        within = parts.section_of(spec, op.name).span
        span, key = parts.entry(spec, within, rf"<dfn\b[^>]*>{name}</dfn>"), f"the option {name}"
    else:
        found = spec.search(r"\*\*Returns:\*\*[\s\S]*", spec.arguments(op.name).content)
        span, key = found and Span(*found.span()), "the result"
    if not span:
        return
    if change.matches("allowed ranks"):
        ranks = spec.search_all(r"\b(\d)-D\b", span)
        stale = [rank for rank in ranks if str(change.old.ranks) == rank[1] != str(change.new.ranks)]
        stale = stale if len({rank[1] for rank in ranks}) == 1 else []
    else:
        types = spec.search_all(r'MLOperandDataType/"?(\w+)', span)
        stale = types if {name[1] for name in types} == set(change.old.types) != set(change.new.types) else []
    for said in stale[:1]:
        advice = "give the op a new 'result'" if key == "the result" else "give it a new description too"
        draft.warn(f"this still states the old limits of {key} of {op.name}(); {advice}", said.start())


def swap_blocks(draft: Draft, change: Change, old: list[str], new: list[str]) -> None:
    """Notes, examples or caveats. One that goes has to stand in the spec as the definitions print it."""
    spec = draft.spec
    section = parts.section_of(spec, change.owner)
    for block in (block for block in old if block not in new):
        found = spec.search(r"\s+".join(map(re.escape, block.split())), section.span)
        if found is None:
            raise draft.unplaced(change, "upstream words this in its own way, so remove it there by hand")
        parts.remove_block(draft, Span(*found.span()))
    end = parts.own_end(spec, section)
    for block in (block for block in new if block not in old):
        draft.insert_block(end, block)


def swap_examples(draft: Draft, change: Change, old: str, new: str, gains: bool) -> None:
    """Upstream's own examples are not those of the definitions, and stay."""
    is_there = bool(old) and " ".join(old.split()) in " ".join(draft.spec.text.split())
    swap_blocks(draft, change, [old] if is_there else [], [new] if new and (is_there or gains) else [])


def swap_caveats(draft: Draft, change: Change, old: Sequence[str], new: Sequence[str]) -> None:
    function = next(
        (declaration for declaration in draft.spec.declarations if declaration.name == change.owner), None
    )
    ours = snippet_of(draft.model, draft.model.op(change.owner)).function.text
    if function is None or not same_code(function.code, ours):
        # Caveats that only shrink with the op's types are about a function that upstream does not print.
        if not states_caveats(draft.changes, change.owner):
            return
        raise draft.unplaced(
            change, f"upstream does not have this decomposition; list {change.owner} in 'replaces'"
        )
    end = draft.file.line_end(function.block.span.end)
    paragraphs = [[f"<p>{re.sub(r'\bmay\b', 'might', text)}</p>" for text in side] for side in (old, new)]
    swap_blocks(
        draft, change, [paragraph for paragraph in paragraphs[0] if paragraph not in paragraphs[1]], []
    )
    for paragraph in (paragraph for paragraph in paragraphs[1] if paragraph not in paragraphs[0]):
        draft.insert_lines(end, paragraph, draft.file.indent_at(end - 1))


def change_id(draft: Draft, change: Change) -> None:
    op = draft.model.op(change.owner)
    section = parts.section_of(draft.spec, op.name)
    if parts.ops_in(draft.spec, section) != [op.name]:
        own = [
            inner
            for inner in draft.spec.sections
            if inner.title == op.name and section.span.holds(inner.span.start)
        ]
        if not own:
            raise draft.unplaced(change, f"{op.name}() has no heading of its own")
        section = own[0]
    old, new = section.id, op.definition.heading_id
    for found in draft.spec.search_all(rf"#({old})(?![\w-])", draft.spec.whole):
        draft.replace(Span(*found.span(1)), new or f"api-mlgraphbuilder-{op.name.lower()}")

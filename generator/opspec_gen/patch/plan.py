"""Works out the whole patch for a proposal. It is driven by what the proposal changes in the model."""

import re
from collections.abc import Callable

from opspec_gen.patch import accumulator, new_ops, options
from opspec_gen.patch.decompositions import Decompositions
from opspec_gen.patch.draft import Draft
from opspec_gen.patch.edits import SpecFile
from opspec_gen.render.document import Document
from opspec_model import Model
from opspec_model.bikeshed.spec import Spec
from opspec_model.bikeshed.text import TextFile
from opspec_model.errors import InputError, Location
from opspec_model.proposal import Proposal

NORMATIVE = "normative.bs"


def plan_patch(
    file: SpecFile, model: Model, name: str, proposals: Callable[[str], Proposal], overwrite: bool = False
) -> Draft:
    """`proposals` loads one by name. The edits are only of use if there are no `mismatches`."""
    spec, proposal = Spec(file), proposals(name)
    draft = Draft(spec, file, accumulator.fitted(proposal.changes(model), spec))
    if not spec.methods:
        with draft.attempt():
            raise spec.mismatch("declares no method of MLGraphBuilder; is it the WebNN specification?")
        return draft
    _require_bases(draft)
    _add_shared_accumulation(draft, proposal, proposals)
    accumulation = draft.model.accumulation
    if (proposal.folder / NORMATIVE).is_file() and not (accumulation and accumulation.proposal == name):
        with draft.attempt():
            _add_normative(draft, proposal)
    options.extend_ops(draft)
    decompositions = Decompositions(draft)
    decompositions.check_digests(proposal, overwrite)
    decompositions.patch()
    for op in draft.changes.new_ops:
        with draft.attempt():
            new_ops.add_op(draft, op, decompositions.note(op) if op.definition.decomposition else "")
            new_ops.list_op(draft, op, proposal.manifest.categories)
    draft.place_sections()
    return draft


def _require_bases(draft: Draft) -> None:
    """The ops and options of the proposals that this one builds on."""
    spec, before = draft.spec, draft.changes.before
    missing = [
        (f"{op.name}()", op.definition.proposal) for op in before.ops.values() if op.name not in spec.methods
    ]
    for name, written in before.definitions.dictionaries.items():
        members = written.value.members.items()
        missing += [(f"{name}.{key}", m.proposal) for key, m in members if key not in spec.own_members(name)]
    for what, proposal in missing:
        with draft.attempt():
            if proposal in before.proposals:
                raise spec.mismatch(f"lacks {what}; apply the patch of {proposal} first")


def _add_shared_accumulation(draft: Draft, proposal: Proposal, proposals: Callable[[str], Proposal]) -> None:
    """The option's section and its step in build(), with whichever patch brings the first op that has it."""
    accumulation, changes = draft.model.accumulation, draft.changes
    ops = [*changes.accumulating, *(op for op in changes.new_ops if op.definition.accumulates)]
    if accumulation is None:
        if ops and (absent := draft.model.definitions.accumulation):
            advice = f"to give it {absent.option}, add 'buildsOn: [{absent.proposal}]'"
            draft.note(f"{ops[0].name}() sums; {advice}", proposal.node.at())
        return
    if not ops:
        return
    if present := draft.spec.dictionaries.get(accumulation.limits_dictionary):
        if changes.adds_accumulation:
            place = draft.file.at(present.span.start)
            draft.note(f"the section on {accumulation.option} is here already, and stays as it is", place)
        return
    with draft.attempt():
        _add_normative(draft, proposals(accumulation.proposal))
    with draft.attempt():
        accumulator.extend_build(draft)
    if not changes.adds_accumulation:
        names = ", ".join(f"{op.name}()" for op in ops)
        draft.note(f"upstream has no {accumulation.option} yet; the patch defines it, for {names} alone")


def _add_normative(draft: Draft, proposal: Proposal) -> None:
    """Its headings move to the level of the place where it goes."""
    text, placement = Document(proposal, draft.model).fragment(NORMATIVE), proposal.manifest.normative
    if not text.strip():
        return
    spec, own = draft.spec, Spec(TextFile(proposal.folder / NORMATIVE, text))
    if own.methods:
        message = (
            f"declares {next(iter(own.methods))}(), whose section the patch writes; splice it in index.bs"
        )
        raise InputError(message, Location(proposal.folder / NORMATIVE))
    draft.defined |= {*own.dictionaries, *own.enums}
    for section in spec.sections:
        if section.id and section.id in {added.id for added in own.sections}:
            raise spec.mismatch(f"already has the section '{section.id}'", section.span.start)
    anchor = spec.section(placement.after or placement.within)
    level = anchor.level + (placement.after is None)
    shift = level - min((section.level for section in own.sections), default=level)
    for section in reversed(own.sections):
        start, end = section.span.start, own.file.line_end(section.span.start)
        heading = re.sub(r"(?<!\S)#+(?!\S)", "#" * (section.level + shift), text[start:end])
        text = text[:start] + heading + text[end:]
    draft.normative_titles += [section.title for section in own.sections[:1]]
    draft.add_section(anchor.span.end, level, text.strip())

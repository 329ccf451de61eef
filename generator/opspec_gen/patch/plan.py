"""Works out the whole patch for a proposal. It is driven by what the proposal changes in the model."""

import re
from collections.abc import Callable

from opspec_gen.patch import new_ops, options, parts, renames, shared_options, sharing, signatures, tables
from opspec_gen.patch.callers import check_callers
from opspec_gen.patch.decompositions import Decompositions
from opspec_gen.patch.dispatch import edit_in_place, remove
from opspec_gen.patch.draft import Draft
from opspec_gen.patch.edits import SpecFile
from opspec_gen.patch.examination import StepsJudge
from opspec_gen.patch.method_steps import update_steps
from opspec_gen.patch.reach import existing_ops
from opspec_gen.render.document import Document
from opspec_gen.render.sections import heading
from opspec_model import Model
from opspec_model.changes.difference import Changes
from opspec_model.changes.kinds import OF_ROWS, Added, Removed, Renamed, Selector
from opspec_model.errors import InputError, Location
from opspec_model.project.proposal import Proposal
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.sources.bikeshed.text import TextFile
from opspec_steps.print.shared_options import validated_by_algorithm
from opspec_steps.read.algorithms import algorithms_in
from opspec_steps.read.placing import place, refuse_overlaps

NORMATIVE = "normative.bs"

# These can give an op a dictionary or an enum that the spec does not have yet.
_RETYPING: tuple[Selector, ...] = (
    "options dictionary",
    "limits dictionary",
    "inheritance",
    (Added, "option"),
    (Added, "limits member"),
    "member type",
    (Added, "argument"),
    "argument type",
)


def plan_patch(
    file: SpecFile,
    model: Model,
    name: str,
    proposals: Callable[[str], Proposal],
    overwrite: bool = False,
    judge_for: Callable[[Changes, Spec], StepsJudge] | None = None,
) -> Draft:
    """`proposals` loads one by name. The edits are only of use if there are no `mismatches`.

    Without a judge, steps can be added; any other change to an op's steps replaces them whole.
    """
    spec, proposal = Spec(file), proposals(name)
    draft = Draft(spec, file, shared_options.fitted(proposal.changes(model), spec))
    if not spec.methods:
        with draft.attempt():
            raise spec.mismatch("declares no method of MLGraphBuilder; is it the WebNN specification?")
        return draft
    _require_bases(draft)
    _edit_text(draft, proposal)
    parted = signatures.split_argument_lists(draft)
    for kind in renames.ORDER:
        for change in draft.changes.of(kind):
            with draft.attempt(change):
                renames.rename(draft, change)
            draft.advance()
    check_callers(draft)
    _change_ops(draft)
    tables.part_tables(draft, parted)
    for owner in map(proposals, shared_options.introduce(draft, proposal)):
        if (owner.folder / NORMATIVE).is_file():
            with draft.attempt():
                _add_normative(draft, owner)
    draft.advance()
    _add_option_algorithms(draft, proposal)
    options.update_types(draft, existing_ops(draft.changes, *_RETYPING))
    draft.advance()
    edit_in_place(draft, proposal)
    _add_ops(draft, proposal, overwrite)
    remove(draft)
    update_steps(draft, judge_for(draft.changes, spec) if judge_for and not draft.mismatches else None)
    draft.finish()
    return draft


def _edit_text(draft: Draft, proposal: Proposal) -> None:
    """It comes first, so that anchors are sought in upstream's words, and a rename reaches the new text."""
    placed = []
    for anchor in (anchor for edit in proposal.edits for anchor in edit.anchors):
        with draft.attempt():
            placed += [(anchor, edit) for edit in place(draft.spec, anchor)]
    with draft.attempt():
        refuse_overlaps(draft.spec, placed)
        draft.edits += [edit for _, edit in placed]
    draft.text_edits = proposal.edits
    draft.advance()


def _change_ops(draft: Draft) -> None:
    resigned: tuple[Selector, ...] = (
        (Added, "argument"),
        (Removed, "argument"),
        "argument type",
        "arguments",
    )
    for op in existing_ops(draft.changes, *resigned, "returns"):
        with draft.attempt(draft.change_of(op.name)):
            signatures.change_signature(draft, op)
        draft.advance()
    renamed: tuple[Selector, ...] = ((Renamed, "argument"), (Renamed, "option"))
    tables.update_tables(draft, existing_ops(draft.changes, *OF_ROWS, "operands", *renamed))


def _add_ops(draft: Draft, proposal: Proposal, overwrite: bool) -> None:
    alone = []
    for op in draft.changes.new_ops:
        with draft.attempt(draft.change_of(op.name)):
            if op.name not in draft.spec.methods and (sibling := sharing.sibling_of(draft, op)):
                sharing.join_section(draft, op, sibling)
                new_ops.list_op(draft, op, proposal.manifest.categories)
            else:
                alone.append(op)
        draft.advance()
    decompositions = Decompositions(draft, proposal.manifest.beside_plain)
    decompositions.check_digests(proposal, overwrite)
    decompositions.patch()
    for op in alone:
        with draft.attempt(draft.change_of(op.name)):
            new_ops.add_op(draft, op, decompositions.note(op) if op.definition.decomposition else "")
            new_ops.list_op(draft, op, proposal.manifest.categories)
            if op.definition.section:
                message = f"{op.name}() gets a section of its own, since none in its shared one is like it"
                draft.note(message, op.node.at("section"))
    draft.advance()


def _require_bases(draft: Draft) -> None:
    """Require the ops and options of the proposals that this one builds on."""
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


def _add_option_algorithms(draft: Draft, proposal: Proposal) -> None:
    """Add the algorithm that validates a shared option, unless `normative.bs` has brought it."""
    for change in draft.changes.of("shared option"):
        names = {getattr(option, "algorithm", None) for option in (change.old, change.new)}
        present = next(
            (algorithm for algorithm in algorithms_in(draft.spec) if names.intersection(algorithm.names)),
            None,
        )
        is_needed = change.name in validated_by_algorithm(draft.model)
        if present and change.old is None:
            continue
        with draft.attempt(change):
            text = draft.sections.option_algorithm(change.name) if is_needed else ""
            if present:
                draft.replace(parts.algorithm_element(draft.spec, present.steps[0].span.start).span, text)
            elif is_needed:
                anchor = draft.spec.section(proposal.manifest.normative.within)
                title = heading(
                    f"Validating {change.name}", f"validating-{change.name.lower()}", anchor.level + 1
                )
                draft.add_section(anchor.span.end, anchor.level + 1, f"{title}\n\n{text}")
        draft.advance()


def _add_normative(draft: Draft, proposal: Proposal) -> None:
    """Insert the proposal's normative text. Its headings move to the level of the place where it goes."""
    before, after = draft.changes.before, draft.model
    # It describes the ops as the patch has them, even if it is the text of a proposal that this builds on.
    model = Model(
        after.definitions, after.proposals, lambda names: after if proposal.name in names else before
    )
    text, placement = Document(proposal, model).fragment(NORMATIVE), proposal.manifest.normative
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

"""Says for every kind of change which edit makes it. A kind that is not named here is an error."""

from opspec_gen.patch import data_types, enums, moves, new_ops, options, removals, signatures, wording
from opspec_gen.patch.draft import Draft
from opspec_gen.render.examples import examples_of
from opspec_gen.render.sections import Sections
from opspec_model import Op
from opspec_model.changes.kinds import (
    OF_ENUMS,
    OF_OPS,
    OF_ROWS,
    UNPRINTED,
    Added,
    Change,
    Removed,
    Renamed,
    Reordered,
    Selector,
)
from opspec_model.project.proposal import Proposal

# Other passes of the plan make these.
_ELSEWHERE: tuple[Selector, ...] = (
    Renamed,
    (Added, "op"),
    (Removed, "op"),
    "options dictionary",
    "limits dictionary",
    (Added, "argument"),
    (Removed, "argument"),
    "arguments",
    *OF_ROWS,
    "operands",
    "size",
    "check",
    "check message",
    (Added, "dictionary"),
    (Removed, "dictionary"),
    (Added, "enum"),
    (Removed, "enum"),
    "shared option",
    *UNPRINTED,
)
_PASSES: tuple[Selector, ...] = (*OF_ENUMS, (Removed, "option"), (Removed, "limits member"), *OF_OPS)
"""A change of these kinds may edit the same lines as another, so each gets a pass to itself."""


def edit_in_place(draft: Draft, proposal: Proposal) -> None:
    for change in draft.changes.items:
        if change.matches(*_ELSEWHERE):
            continue
        if change.matches(*_PASSES):
            draft.advance()
        with draft.attempt(change):
            if change.matches(*OF_OPS):
                _edit_op(draft, change, draft.model.op(change.owner), proposal)
            else:
                _edit_type(draft, change)
        if not change.matches((Added, "option"), (Added, "limits member")):
            draft.advance()
    draft.advance()
    for move in moves.moves(draft.changes):
        with draft.attempt(move):
            moves.move_op(draft, move)
    for limits in draft.changes.of("allowed ranks", "allowed types"):
        with draft.attempt(limits):
            wording.check_limits(draft, limits)


def _edit_type(draft: Draft, change: Change) -> None:
    match change:
        case Added("option") | Added("limits member"):
            options.add_member(draft, change.owner, change.name)
        case Removed("option") | Removed("limits member"):
            options.remove_member(draft, change.owner, change.name)
        case Change("default") | Change("member type"):
            retyped = (other for other in draft.changes.of("member type") if other is not change)
            if (change.owner, change.name) not in {(other.owner, other.name) for other in retyped}:
                options.redeclare_member(draft, change.owner, change.name)
            if change.matches("default"):
                options.check_default(draft, change.owner, change.name)
        case Change("member description"):
            options.describe_member(draft, change.owner, change.name)
        case Change("inheritance"):
            options.change_parent(draft, change.owner, change.new)
        case Added("enum value"):
            enums.add_value(draft, change)
            if change.is_of_data_type:
                data_types.add_type(draft, change.name)
        case Removed("enum value"):
            if change.is_of_data_type:
                data_types.remove_type(draft, change.name)
            enums.remove_value(draft, change)
        case Reordered("enum"):
            enums.reorder(draft, change.owner)
        case Change("section"):
            wording.describe_section(draft, change)
        case _:
            raise draft.unplaced(change)


def _edit_op(draft: Draft, change: Change, op: Op, proposal: Proposal) -> None:
    old, before, after = draft.changes.old_op(op.name), Sections(draft.changes.before), draft.sections
    match change:
        case Change("description"):
            wording.describe_op(draft, op)
        case Change("formula"):
            wording.state_formula(draft, op)
        case Change("argument description") | Change("argument type") if op.definition.method:
            signatures.describe_argument(draft, op, change.name)
        case Change("returns") | Change("prose", name="result") if op.definition.method:
            signatures.describe_result(draft, op)
        case Change("prose", name="notes"):
            texts = [
                [str(by.notes(version, [note], version.node)) for note in version.definition.notes]
                for by, version in ((before, old), (after, op))
            ]
            wording.swap_blocks(draft, change, *texts)
        case Change("prose", name="examples"):
            gains = {case.name for case in examples_of(op)} - {case.name for case in examples_of(old)}
            wording.swap_examples(draft, change, before.examples(old), after.examples(op), bool(gains))
        case Change("placement", name="category"):
            new_ops.list_op(draft, op, proposal.manifest.categories)
        case Change("placement", name="headingId") if old.definition.section == op.definition.section:
            wording.change_id(draft, change)
        case Change("placement") if op.definition.method:
            pass  # it moves once all else is edited
        case Change("decomposition"):
            if change.new is None:
                removals.remove_function(draft, op.name)
        case Change("caveats"):
            if op not in draft.changes.replaced:
                wording.swap_caveats(draft, change, before.caveats(old), after.caveats(op))
        case _:
            raise draft.unplaced(change)


def remove(draft: Draft) -> None:
    """This runs last, so that only what still refers to the removed parts is left to unlink."""
    for change in draft.changes.of((Removed, "op")):
        with draft.attempt(change):
            removals.remove_op(draft, change.owner)
        draft.advance()
    for member in draft.changes.of((Removed, "option"), (Removed, "limits member")):
        options.unlink_member(draft, member.owner, member.name)
    draft.advance()
    for gone in (*draft.changes.of((Removed, "dictionary")), *draft.changes.of((Removed, "enum"))):
        with draft.attempt(gone):
            removals.remove_type(draft, gone.owner)
        draft.advance()

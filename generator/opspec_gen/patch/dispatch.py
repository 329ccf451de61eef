"""Says for every kind of change which edit makes it. A kind that is not named here is an error."""

from opspec_gen.patch import data_types, enums, moves, new_ops, options, removals, signatures, wording
from opspec_gen.patch.draft import Draft
from opspec_gen.render.examples import examples_of
from opspec_gen.render.sections import Sections
from opspec_model import Op
from opspec_model import change_kinds as kinds
from opspec_model.proposal import Proposal

# Other passes of the plan make these.
_ELSEWHERE = (
    kinds.Renamed,
    kinds.OpAdded,
    kinds.OpRemoved,
    kinds.OptionsDictionaryChanged,
    kinds.LimitsDictionaryChanged,
    kinds.ArgumentAdded,
    kinds.ArgumentRemoved,
    kinds.ArgumentsReordered,
    kinds.OperandChange,
    kinds.OperandsReordered,
    kinds.SizeChanged,
    kinds.CheckChange,
    kinds.DictionaryAdded,
    kinds.DictionaryRemoved,
    kinds.EnumAdded,
    kinds.EnumRemoved,
    kinds.SharedOptionChanged,
    kinds.Unprinted,
)
_PASSES = (kinds.EnumChange, kinds.OptionRemoved, kinds.LimitsMemberRemoved, kinds.OpChange)
"""A change of these kinds may edit the same lines as another, so each gets a pass to itself."""


def edit_in_place(draft: Draft, proposal: Proposal) -> None:
    for change in draft.changes.items:
        if isinstance(change, _ELSEWHERE):
            continue
        if isinstance(change, _PASSES):
            draft.advance()
        with draft.attempt(change):
            if isinstance(change, kinds.OpChange):
                _edit_op(draft, change, draft.model.op(change.op), proposal)
            else:
                _edit_type(draft, change)
        if not isinstance(change, kinds.OptionAdded | kinds.LimitsMemberAdded):
            draft.advance()
    draft.advance()
    for move in moves.moves(draft.changes):
        with draft.attempt(move):
            moves.move_op(draft, move)
    for limits in draft.changes.of(kinds.AllowedRanksChanged, kinds.AllowedTypesChanged):
        with draft.attempt(limits):
            wording.check_limits(draft, limits)


def _edit_type(draft: Draft, change: kinds.Change) -> None:
    match change:
        case kinds.OptionAdded() | kinds.LimitsMemberAdded():
            options.add_member(draft, change.dictionary, change.name)
        case kinds.OptionRemoved() | kinds.LimitsMemberRemoved():
            options.remove_member(draft, change.dictionary, change.name)
        case kinds.DefaultChanged() | kinds.MemberTypeChanged():
            retyped = (it for it in draft.changes.of(kinds.MemberTypeChanged) if it is not change)
            if (change.dictionary, change.name) not in {(it.dictionary, it.name) for it in retyped}:
                options.redeclare_member(draft, change.dictionary, change.name)
            if isinstance(change, kinds.DefaultChanged):
                options.check_default(draft, change.dictionary, change.name)
        case kinds.MemberDescriptionChanged():
            options.describe_member(draft, change.dictionary, change.name)
        case kinds.InheritanceChanged():
            options.change_parent(draft, change.dictionary, change.new)
        case kinds.EnumValueAdded():
            enums.add_value(draft, change)
            if isinstance(change, kinds.DataTypeAdded):
                data_types.add_type(draft, change.name)
        case kinds.EnumValueRemoved():
            if isinstance(change, kinds.DataTypeRemoved):
                data_types.remove_type(draft, change.name)
            enums.remove_value(draft, change)
        case kinds.EnumReordered():
            enums.reorder(draft, change.enum)
        case kinds.SectionChanged():
            wording.describe_section(draft, change)
        case _:
            raise draft.unplaced(change)


def _edit_op(draft: Draft, change: kinds.OpChange, op: Op, proposal: Proposal) -> None:
    old, before, after = draft.changes.old_op(op.name), Sections(draft.changes.before), draft.sections
    match change:
        case kinds.DescriptionChanged():
            wording.describe_op(draft, op)
        case kinds.FormulaChanged():
            wording.state_formula(draft, op)
        case kinds.ArgumentDescriptionChanged() | kinds.ArgumentTypeChanged() if op.definition.method:
            signatures.describe_argument(draft, op, change.name)
        case kinds.ReturnsChanged() | kinds.ProseChanged(name="result") if op.definition.method:
            signatures.describe_result(draft, op)
        case kinds.ProseChanged(name="notes"):
            texts = [
                [str(by.notes(it, [note], it.node)) for note in it.definition.notes]
                for by, it in ((before, old), (after, op))
            ]
            wording.swap_blocks(draft, change, *texts)
        case kinds.ProseChanged(name="examples"):
            gains = {it.name for it in examples_of(op)} - {it.name for it in examples_of(old)}
            wording.swap_examples(draft, change, before.examples(old), after.examples(op), bool(gains))
        case kinds.PlacementChanged(name="category"):
            new_ops.list_op(draft, op, proposal.manifest.categories)
        case kinds.PlacementChanged(name="headingId") if old.definition.section == op.definition.section:
            wording.change_id(draft, change)
        case kinds.PlacementChanged() if op.definition.method:
            pass  # it moves once all else is edited
        case kinds.DecompositionChanged():
            if change.new is None:
                removals.remove_function(draft, op.name)
        case kinds.CaveatsChanged():
            if op not in draft.changes.replaced:
                wording.swap_caveats(draft, change, before.caveats(old), after.caveats(op))
        case _:
            raise draft.unplaced(change)


def remove(draft: Draft) -> None:
    """After all else, so that only what still refers to them is left to unlink."""
    for change in draft.changes.of(kinds.OpRemoved):
        with draft.attempt(change):
            removals.remove_op(draft, change.op)
        draft.advance()
    for member in draft.changes.of(kinds.OptionRemoved, kinds.LimitsMemberRemoved):
        options.unlink_member(draft, member.dictionary, member.name)
    draft.advance()
    types: list[tuple[kinds.Change, str]] = [
        (it, it.dictionary) for it in draft.changes.of(kinds.DictionaryRemoved)
    ]
    for gone, name in [*types, *((it, it.enum) for it in draft.changes.of(kinds.EnumRemoved))]:
        with draft.attempt(gone):
            removals.remove_type(draft, name)
        draft.advance()

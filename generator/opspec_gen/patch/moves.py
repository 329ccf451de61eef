"""Moves an op into a shared section, out of one, or from one to another."""

from opspec_gen.patch import new_ops, parts, removals, sharing, wording
from opspec_gen.patch.draft import Draft
from opspec_model.changes.difference import Changes
from opspec_model.changes.kinds import Change

_REMARK = r"""class=["']?(?:note|example)"""


def moves(changes: Changes) -> list[Change]:
    found = changes.of("placement")
    return [change for change in found if change.name == "section" and change.owner in changes.after.ops]


def move_op(draft: Draft, change: Change) -> None:
    """It is printed anew in its new place. Upstream's description, notes and examples go with it."""
    spec, op = draft.spec, draft.model.op(change.owner)
    section, sibling = parts.section_of(spec, op.name), sharing.sibling_of(draft, op)
    if op.definition.section and not (sibling and sibling.limits_dictionary == op.limits_dictionary):
        reason = "no op of that section has the same arguments, options and dictionary of limits"
        raise draft.unplaced(change, reason)
    description, remarks = spec.text[slice(*wording.description_of(draft, op))], ""
    if parts.ops_in(spec, section) == [op.name]:
        blocks = [
            element.span
            for element in spec.elements("div", _REMARK)
            if section.span.holds(element.span.start)
        ]
        outermost = (
            block
            for block in blocks
            if not any(other < block and other.holds(block.start) for other in blocks)
        )
        remarks = "\n\n".join(spec.text[slice(*span)] for span in outermost)
        removals.remove_section(draft, section, parts.section_of(spec, sibling.name).id if sibling else None)
    else:
        for function in (declaration for declaration in spec.declarations if declaration.name == op.name):
            message = f"{op.name}() leaves its section, but this function stays where it is"
            draft.warn(message, function.span.start)
        removals.leave_section(draft, op.name, section)
    draft.advance()
    if sibling:
        sharing.join_section(draft, op, sibling)
    else:
        new_ops.add_op(draft, op, "")
    draft.advance()
    draft.replace(
        wording.description_of(draft, op), " ".join(description.split()) if sibling else description
    )
    if remarks:
        named = remarks.replace("of this operation", f"of the {{{{MLGraphBuilder/{op.name}()}}}} operation")
        draft.insert_block(parts.section_of(draft.spec, op.name).span.end, named)
    draft.advance()

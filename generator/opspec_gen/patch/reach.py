"""Which changes bear on which op."""

from functools import lru_cache

from opspec_model import Op
from opspec_model.changes.difference import Changes
from opspec_model.changes.kinds import OF_DICTIONARIES, OF_ENUMS, OF_OPS, Change, Renamed, Selector
from opspec_model.definitions.surface import surface_of


@lru_cache(maxsize=512)
def changes_of(changes: Changes, op: Op) -> list[Change]:
    """Return an op's own changes, then those of the dictionaries and enums that it uses."""
    own: list[Change] = [change for change in changes.of(*OF_OPS) if change.owner == op.name]
    used = surface_of(changes.after).names_used_by(op) if op.definition.method else []
    own += [change for change in changes.of(*OF_DICTIONARIES) if change.owner in used]
    return own + [change for change in changes.of(*OF_ENUMS) if change.owner in used]


def existing_ops(changes: Changes, *among: Selector) -> list[Op]:
    """Return the methods that both models have, and on which a change bears, of those selected if any are."""
    ops = (op for op in changes.after.ops.values() if op not in changes.new_ops)
    return [
        op for op in ops if any(not among or change.matches(*among) for change in changes_of(changes, op))
    ]


def checks_of_new_options(changes: Changes, op: Op) -> list[int]:
    """Both models have the checks of an option that says `proposal:` in opdefs/, yet they are new."""
    if op in changes.new_ops:
        return []
    gained = op.options.keys() - changes.renamed.op(op.name).options.keys() - {*op.shared_options}
    return [
        index for index, check in enumerate(op.definition.checks) if op.names_in([check.require]) & gained
    ]


def states_caveats(changes: Changes, op: str) -> bool:
    """Whether the caveats change by more than the op's allowing fewer types."""
    return ("ops", op, "caveats") in changes.after.definitions.changed


def new_names(changes: Changes, op: Op) -> dict[str, str]:
    renames: tuple[Selector, ...] = ((Renamed, "argument"), (Renamed, "option"))
    return {change.old: change.name for change in changes_of(changes, op) if change.matches(*renames)}

"""The Web IDL that a proposal changes for existing ops."""

from collections.abc import Collection

from opspec_gen.render import idl
from opspec_model import Op
from opspec_model.changes.difference import Changes
from opspec_model.changes.kinds import OF_DICTIONARIES, OF_ENUMS, UNPRINTED, Added, Removed, Renamed, Selector
from opspec_model.definitions.surface import surface_of

_OF_A_SIGNATURE: tuple[Selector, ...] = (
    *((Renamed, "op"), "returns", "options dictionary", "arguments"),
    *((Added, "argument"), (Removed, "argument"), (Renamed, "argument"), "argument type"),
)


def changed_signatures(changes: Changes) -> str:
    """Return what existing ops gain. A method is repeated if its options dictionary is a new one."""
    after = changes.after
    methods = [op for op in _existing(changes) if op.options_dictionary in changes.new_names]
    gained = _partials(changes, surface_of(after).options)
    return idl.joined(*gained, *idl.signature_parts(after, names_for_existing_ops(changes), methods))


def new_parents(changes: Changes) -> str:
    """Return, as a diff, the dictionaries that come by a shared option through a new parent."""

    def head(sign: str, name: str, parent: str | None) -> str:
        return f"{sign} dictionary {name}{f' : {parent}' if parent else ''} {{"

    return "\n\n".join(
        f"{head('-', change.owner, change.old)}\n{head('+', change.owner, change.new)}"
        for change in changes.of("inheritance")
        if change.shared
    )


def changed_limits(changes: Changes) -> str:
    """Return what existing ops gain in `opSupportLimits()`."""
    after = changes.after
    retyped = [op for op in _existing(changes) if op.limits_dictionary in changes.new_names]
    gained = _partials(changes, surface_of(after).limits)
    return idl.joined(*idl.limits_parts(after, names_for_existing_ops(changes), retyped), *gained)


def amended(changes: Changes) -> str:
    """Return each enum, dictionary and method that changes by more than a new member, whole."""
    surface, ops = surface_of(changes.after), changes.after.ops
    names = {change.owner for change in changes.of(*OF_ENUMS)}
    additions: tuple[Selector, ...] = (
        (Added, "option"),
        (Added, "limits member"),
        "member description",
        *UNPRINTED,
    )
    names |= {change.owner for change in changes.of(*OF_DICTIONARIES) if not change.matches(*additions)}
    kept = sorted(names.intersection(surface.names).difference(changes.new_names))
    resigned = {change.owner for change in changes.of(*_OF_A_SIGNATURE)}
    retyped = {change.owner for change in changes.of("limits dictionary", (Renamed, "op"))}
    methods = [
        op for name, op in ops.items() if name in resigned and op.options_dictionary not in changes.new_names
    ]
    limits = [
        op for name, op in ops.items() if name in retyped and op.limits_dictionary not in changes.new_names
    ]
    return idl.joined(
        *idl.signature_parts(changes.after, kept, methods), *idl.limits_parts(changes.after, kept, limits)
    )


def names_for_existing_ops(changes: Changes) -> list[str]:
    """Return the new enums and dictionaries, less those of new ops and a shared option's own."""
    taken = {name for op in changes.new_ops for name in changes.introduced_by(op)}
    return [
        name
        for name in changes.new_names
        if name not in taken and name not in idl.shared_dictionaries(changes.after)
    ]


def _existing(changes: Changes) -> list[Op]:
    return [op for op in changes.after.ops.values() if op not in changes.new_ops]


def _partials(changes: Changes, among: Collection[str]) -> list[str]:
    added = changes.added_members
    return [
        idl.braces(f"partial dictionary {name}", idl.member_lines(added[name]))
        for name in added
        if name in among
    ]

"""Guesses which of a spec's new names are old things renamed. Each guess is marked for review."""

from collections.abc import Callable, Collection, Iterator
from difflib import SequenceMatcher

from opspec_gen.importer import reading
from opspec_gen.importer.sheet import ChangeSheet, SheetPath
from opspec_model import Model
from opspec_model.definitions.surface import surface_of
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.data_types import DATA_TYPE_ENUM


def find_renames(model: Model, spec: Spec, sheet: ChangeSheet) -> None:
    def renamed(
        path: SheetPath, ours: Collection[str], theirs: Collection[str], fits: Callable[[str, str], bool]
    ) -> dict[str, str]:
        """Return the new name of each of ours that the spec still has."""
        pairs = dict(_pairs(ours, theirs, fits))
        for old, new in pairs.items():
            sheet.set((*path, new), {"renames": old}, f"TODO: confirm that this is {old} under a new name.")
        return {name: name for name in ours if name in theirs} | pairs

    surface, methods = surface_of(model), reading.methods(spec)
    enums = renamed(("enums",), surface.enums, spec.enums, lambda a, b: model.enums[a] == spec.enums[b])
    for old, new in enums.items():
        if old != DATA_TYPE_ENUM and len(model.enums[old]) == len(spec.enums[new]):
            renamed(
                ("enums", new),
                model.enums[old],
                spec.enums[new],
                _in_place(model.enums[old], spec.enums[new]),
            )

    def is_same_type(ours: str, theirs: str) -> bool:
        return reading.same_type(enums.get(ours, ours), theirs)

    def is_same_op(old: str, new: str) -> bool:
        ours, theirs = model.ops[old].definition.arguments.values(), reading.arguments(methods[new]).values()
        is_alike = (
            SequenceMatcher(None, old.lower(), new.lower()).ratio() >= 0.6 or old.lower() in new.lower()
        )
        same = (is_same_type(a.type, b.type) for a, b in zip(ours, theirs, strict=False))
        return is_alike and len(ours) == len(theirs) and all(same)

    ops = renamed(("ops",), model.ops, methods, is_same_op)
    for old, new in ops.items():
        ours, theirs = model.ops[old].definition.arguments, reading.arguments(methods[new])
        kinds = {
            a: [b] for a, b in zip(ours, theirs, strict=False) if is_same_type(ours[a].type, theirs[b].type)
        }
        renamed(("ops", new, "arguments"), ours, theirs, _listed_in(kinds))

    users = {(model.ops[old].options_dictionary, methods[new].options) for old, new in ops.items()}
    dictionaries = renamed(
        ("dictionaries",), surface.options, spec.dictionaries, lambda a, b: (a, b) in users
    )
    for old, new in dictionaries.items():
        members, declared = model.dictionaries[old].members, reading.members(spec, new)
        alike = {
            a: [
                b
                for b, parameter in declared.items()
                if is_same_type(member.type, parameter.type) and member.default == parameter.default
            ]
            for a, member in members.items()
        }
        renamed(("dictionaries", new, "members"), members, declared, _listed_in(alike))


def _in_place(ours: list[str], theirs: list[str]) -> Callable[[str, str], bool]:
    return lambda a, b: ours.index(a) == theirs.index(b)


def _listed_in(candidates: dict[str, list[str]]) -> Callable[[str, str], bool]:
    return lambda a, b: b in candidates.get(a, ())


def _pairs(
    ours: Collection[str], theirs: Collection[str], fits: Callable[[str, str], bool]
) -> Iterator[tuple[str, str]]:
    """Yield a name that is gone with one that is new, if each fits the other best."""
    gone, new = [name for name in ours if name not in theirs], [name for name in theirs if name not in ours]
    fitting = [(SequenceMatcher(None, a, b).ratio(), a, b) for a in gone for b in new if fits(a, b)]
    taken: set[str] = set()
    for _, a, b in sorted(fitting, reverse=True):
        if not taken & {a, b}:
            taken |= {a, b}
            yield a, b

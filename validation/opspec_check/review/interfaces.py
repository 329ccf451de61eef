"""The review of edited Web IDL, where no steps can show what it does."""

import re
from collections.abc import Iterator

from opspec_check.review.edits import EditedPlace, Edits
from opspec_check.review.items import Instance, Item
from opspec_model.sources.bikeshed.idl import IdlMember
from opspec_model.sources.bikeshed.spec import BUILDER, Spec


def review_idl(edits: Edits) -> Iterator[Item]:
    old, new = edits.old, edits.new
    for place in (place for place in edits.places if place.kind == "idl"):
        owner = str(place.owners[0])
        name = f"{owner}.{place.member}" if place.member else owner
        known = set(_mistakes(old.spec, old.spec, place))
        for cause in (cause for cause in _mistakes(new.spec, old.spec, place) if cause not in known):
            yield Item("fault", place.site, (Instance(name, cause),), "mend the IDL")
        definitions = [steps.spec.idl.get(owner) for steps in (old, new)]
        if not any(definition and definition.kind == "interface" for definition in definitions):
            continue
        was, now = (bool(x and (not place.member or place.member in x.members)) for x in definitions)
        is_run = name in {*old.library.core, *new.library.core} or (
            owner == BUILDER and place.member in (*old.ops, *new.ops)
        )
        if not is_run:
            what = "is declared differently" if was and now else "is new" if now else "is gone"
            yield Item("change", place.site, (Instance(name, what),))


def _mistakes(spec: Spec, base: Spec, place: EditedPlace) -> Iterator[str]:
    """A text may take types from other specifications, so only a name like its own must be defined in it."""
    definition = spec.idl.get(str(place.owners[0]))
    members = definition.members.get(place.member, []) if definition else []
    if definition and definition.kind in ("dictionary", "enum") and len(members) > 1:
        yield f"{place.member} is declared twice"
    parts = [part for member in members for part in (member, *(member.arguments or ()))]
    parent = definition.inherits if definition and not place.member else None
    types = [parent or "", *(part.type for part in parts)]
    for name in dict.fromkeys(re.findall(r"\bML[A-Z]\w*", " ".join(types))):
        if name not in spec.idl and not _only_extends(base):
            yield f"the type {name} is not defined"
    for part in filter(lambda part: _has_foreign_default(spec, part), parts):
        yield f"the default {part.default} is no value of {part.type}"


def _only_extends(spec: Spec) -> bool:
    return BUILDER not in spec.idl or spec.idl[BUILDER].is_partial


def _has_foreign_default(spec: Spec, member: IdlMember) -> bool:
    values = spec.enums.get(member.type)
    return bool(values and member.default and member.default.strip('"') not in values)

"""What a change leaves dangling or unused, and which of its lines an error is due to."""

from collections.abc import Iterator

from opspec_model.changes.overlay import code
from opspec_model.changes.overlay.file import Overlay
from opspec_model.changes.overlay.merge import KeyPath
from opspec_model.changes.overlay.paths import CODE, texts
from opspec_model.changes.overlay.renames import helpers_used
from opspec_model.definitions.written import NOUNS, SECTIONS, Definitions
from opspec_model.errors import InputError, Location, did_you_mean
from opspec_model.sources import javascript
from opspec_model.sources.yaml_reader import Node
from opspec_model.values.data_types import DATA_TYPE_ENUM


def said_at(definitions: Definitions, *path: str) -> Location | None:
    """Return the nearest place at which a changes file spoke of a key."""
    prefixes = (path[:length] for length in range(len(path), 1, -1))
    return next((definitions.changed[prefix] for prefix in prefixes if prefix in definitions.changed), None)


def check_removals(before: Definitions, after: Definitions) -> None:
    """Nothing that stays uses what is gone."""
    gone = _parts(before) - _parts(after)
    for path, user, node in _uses(after) if gone else ():
        if path in gone:
            message = f"'{path[-1]}' is removed, but {user} still uses it"
            raise InputError(
                message, _removed_at(before, after, path) or node.at(), (f"change that too: {node.at()}",)
            )


def _removed_at(before: Definitions, after: Definitions, path: KeyPath) -> Location | None:
    if path[0] == "ops" and path[2:3] == ("options",):
        for name in before.lineage(before.ops[path[1]].value.options):
            if path[3] in before.dictionaries[name].value.members and (
                said := said_at(after, "dictionaries", name, "members", path[3])
            ):
                return said
    return said_at(after, *path)


def _parts(definitions: Definitions) -> set[KeyPath]:
    """Return the path of each thing that something else may use."""
    found: set[KeyPath] = {(section, name) for section in SECTIONS for name in definitions.section(section)}
    found |= {("enums", name, value) for name, enum in definitions.enums.items() for value in enum.value}
    for name, op in definitions.ops.items():
        options = definitions.parameters(name).keys() - op.value.arguments.keys()
        for key, names in (
            ("arguments", op.value.arguments),
            ("sizes", op.value.sizes),
            ("options", options),
        ):
            found |= {("ops", name, key, parameter) for parameter in names}
    return found


def _uses(definitions: Definitions) -> Iterator[tuple[KeyPath, str, Node]]:
    """Yield the path of each thing that may be in use, who uses it, and where."""
    for name, op in definitions.ops.items():
        for owner in (op.value.options, *definitions.lineage(op.value.options)):
            yield ("dictionaries", owner), name, op.node.child("options")
        yield ("sections", op.value.section or ""), name, op.node.child("section")
        for argument, parameter in op.value.arguments.items():
            for leaf in parameter.idl_type.leaves():
                yield ("enums", leaf), name, op.node.child("arguments", argument)
        helpers = [definitions.helpers[helper].node for helper in sorted(helpers_used(definitions, name))]
        for node in (*texts(op.node, CODE), *helpers):
            for method in _read(node.value, "builder"):
                yield ("ops", method), name, node
            yield from ((("helpers", free), name, node) for free in sorted(code.free_names(node.value)))
        for node in texts(op.node, CODE):
            for free in sorted(code.free_names(node.value)):
                yield from ((("ops", name, key, free), name, node) for key in ("arguments", "sizes"))
            yield from (
                (("ops", name, "options", option), name, node) for option in _read(node.value, "options")
            )
    for name, dictionary in definitions.dictionaries.items():
        yield ("dictionaries", dictionary.value.inherits or ""), name, dictionary.node.child("inherits")
        for key, member in dictionary.value.members.items():
            node = dictionary.node.child("members", key)
            yield from ((("enums", leaf), f"{name}.{key}", node) for leaf in member.idl_type.leaves())
            if isinstance(member.default, str):
                yield ("enums", member.type, member.default), f"the default of {name}.{key}", node
    for name, shared in definitions.shared_options.items():
        yield from ((("enums", leaf), name, shared.node) for leaf in shared.value.idl_type.leaves())


def _read(text: str, owner: str) -> tuple[str, ...]:
    return javascript.properties_read(text, owner) if owner in text else ()


def check_names(before: Definitions, after: Definitions, overlay: Overlay) -> None:
    """A misspelt name would make a definition that nothing uses, or read an option that no call has."""
    kinds = ("enums", "dictionaries", "helpers", "sections")
    new = [
        (kind, name) for kind in kinds for name in overlay.entries(kind) if name not in before.section(kind)
    ]
    used = {path for path, _, _ in _uses(after)} if new else set()
    splits = (split for shared in after.shared_options.values() for split in shared.value.ops.values())
    used |= {("dictionaries", split.options or "") for split in splits}
    for section, name in new:
        if name in after.section(section) and (section, name) not in used:
            message = f"'{name}' is a new {NOUNS[section]}, but no op uses it"
            raise InputError(
                message + did_you_mean(name, before.section(section)), overlay.node.at(section, name)
            )
    for name, node in overlay.entries("sharedOptions").items():
        shared = after.shared_options.get(name)
        if shared and not (shared.value.ops or shared.value.accumulator_types):
            raise InputError(f"no op takes {name}; list some under 'ops'", node.at())
    for name in filter(after.ops.__contains__, overlay.entries("ops")):
        known = {
            *after.parameters(name).keys() - after.ops[name].value.arguments.keys(),
            *after.shared_options,
        }
        for node in (text for text in texts(after.ops[name].node, CODE) if text.path == overlay.node.path):
            if unknown := next(
                (option for option in _read(node.value, "options") if option not in known), None
            ):
                raise InputError(f"{name} has no option '{unknown}'{did_you_mean(unknown, known)}", node.at())


def check_still_used(before: Definitions, after: Definitions, overlay: Overlay) -> None:
    """Another proposal may have removed the last op that takes a dictionary or an enum of this one's."""
    if any(node.value is None for node in overlay.entries("ops").values()):
        return
    was, now = ({path for path, _, _ in _uses(side)} for side in (before, after))
    for section in ("dictionaries", "enums"):
        for name, node in overlay.entries(section).items():
            if name in after.section(section) and name != DATA_TYPE_ENUM and (section, name) in was - now:
                raise InputError(f"one changes {name}, and the other leaves no op that uses it", node.at())


def blamed(error: InputError, definitions: Definitions) -> InputError:
    """An error in a definition that held before a change is that change's."""
    location, said = error.location, definitions.changed
    if not said or location is None or any(place.path == location.path for place in said.values()):
        return error
    above = [
        (entry.node.place.key, section, name)
        for section in SECTIONS
        for name, entry in definitions.section(section).items()
        if entry.node.path == location.path and (section, name) in said
    ]
    nearest = max(
        (entry for entry in above if entry[0] <= (location.line or 0)), default=min(above, default=None)
    )
    cause = said[nearest[1:]] if nearest else next(iter(said.values()))
    return InputError(error.message, cause, (*error.notes, f"with this change, that is so at {location}"))

"""What a change leaves dangling or unused, and which of its lines an error is due to."""

from collections.abc import Iterator

from opspec_model import javascript
from opspec_model.definitions import SECTIONS, Definitions
from opspec_model.errors import InputError, Location, did_you_mean
from opspec_model.overlay import code
from opspec_model.overlay.file import Overlay
from opspec_model.overlay.paths import CODE, texts
from opspec_model.overlay.renames import helpers_used
from opspec_model.yaml_reader import Node


def said_at(definitions: Definitions, *path: str) -> Location | None:
    """The nearest place at which a changes file spoke of a key."""
    prefixes = (path[:length] for length in range(len(path), 1, -1))
    return next((definitions.changed[it] for it in prefixes if it in definitions.changed), None)


def check_removals(before: Definitions, after: Definitions) -> None:
    """Nothing that stays uses what is gone."""
    for path, user, node in _uses(after):
        if _has(before, path) and not _has(after, path):
            message = f"'{path[-1]}' is removed, but {user} still uses it"
            raise InputError(message, said_at(after, *path) or node.at(), (f"change that too: {node.at()}",))


def _has(definitions: Definitions, path: tuple[str, ...]) -> bool:
    entry = definitions.section(path[0]).get(path[1])
    if entry is None or len(path) == 2:
        return entry is not None
    if path[0] == "enums":
        return path[2] in entry.value
    return path[3] in (
        definitions.parameters(path[1]) if path[2] == "options" else getattr(entry.value, path[2])
    )


def _uses(definitions: Definitions) -> Iterator[tuple[tuple[str, ...], str, Node]]:
    """The path of each thing that a method may use, who uses it, and where."""
    for name, op in definitions.ops.items():
        lineage = definitions.lineage(op.value.options)
        yield ("dictionaries", op.value.options), name, op.node.child("options")
        yield ("sections", op.value.section or ""), name, op.node.child("section")
        for argument, parameter in op.value.arguments.items():
            for leaf in parameter.idl_type.leaves():
                yield ("enums", leaf), name, op.node.child("arguments", argument)
        helpers = [definitions.helpers[it].node for it in sorted(helpers_used(definitions, name))]
        for node in (*texts(op.node, CODE), *helpers):
            for method in javascript.properties_read(node.value, "builder"):
                yield ("ops", method), name, node
            for free in sorted(code.free_names(node.value)):
                yield ("helpers", free), name, node
                yield ("ops", name, "arguments", free), name, node
                yield ("ops", name, "sizes", free), name, node
        for node in texts(op.node, CODE):
            for option in javascript.properties_read(node.value, "options"):
                yield from (
                    (("dictionaries", it, "members", option), name, node)
                    for it in lineage
                    if option not in definitions.parameters(name)
                )
    for name, dictionary in definitions.dictionaries.items():
        for key, member in dictionary.value.members.items():
            for leaf in member.idl_type.leaves():
                yield ("enums", leaf), f"{name}.{key}", dictionary.node.child("members", key)
            if isinstance(member.default, str):
                node = dictionary.node.child("members", key, "default")
                yield ("enums", member.type, member.default), f"the default of {name}.{key}", node


def check_names(before: Definitions, after: Definitions, overlay: Overlay) -> None:
    """A misspelt name would make a definition that nothing uses, or read an option that no call has."""
    used = {path for path, _, _ in _uses(after)}
    for op in after.ops.values():
        used |= {("dictionaries", name) for name in after.lineage(op.value.options)}
    for section, noun in (
        ("enums", "enum"),
        ("dictionaries", "dictionary"),
        ("helpers", "helper"),
        ("sections", "section"),
    ):
        for name, node in overlay.entries(section).items():
            if (
                name not in before.section(section)
                and node.value is not None
                and not _is_used(after, used, section, name)
            ):
                hint = did_you_mean(name, before.section(section))
                raise InputError(f"'{name}' is a new {noun}, but no op uses it{hint}", node.at())
    for name, node in overlay.entries("sharedOptions").items():
        shared = after.shared_options.get(name)
        if shared and not (shared.value.ops or shared.value.accumulator_types):
            raise InputError(f"no op takes {name}; list some under 'ops'", node.at())
    for name in overlay.entries("ops").keys() & after.ops.keys():
        known = [
            *after.parameters(name).keys() - after.ops[name].value.arguments.keys(),
            *after.shared_options,
        ]
        for node in texts(after.ops[name].node, CODE):
            for option in javascript.properties_read(node.value, "options"):
                if option not in known and node.path == overlay.node.path:
                    raise InputError(
                        f"{name} has no option '{option}'{did_you_mean(option, known)}", node.at()
                    )


def _is_used(definitions: Definitions, used: set[tuple[str, ...]], section: str, name: str) -> bool:
    if (section, name) in used:
        return True
    shared = [entry.value for entry in definitions.shared_options.values()]
    if section == "dictionaries":
        return any(split.options == name for option in shared for split in option.ops.values())
    return section == "enums" and any(name in it.idl_type.leaves() for it in shared)


def blamed(error: InputError, definitions: Definitions) -> InputError:
    """An error in a definition that held before a change is that change's."""
    location, said = error.location, definitions.changed
    if not said or location is None or any(it.path == location.path for it in said.values()):
        return error
    above = [
        (entry.node.place.key, section, name)
        for section in SECTIONS
        for name, entry in definitions.section(section).items()
        if entry.node.path == location.path and (section, name) in said
    ]
    nearest = max((it for it in above if it[0] <= (location.line or 0)), default=min(above, default=None))
    cause = said[nearest[1:]] if nearest else next(iter(said.values()))
    return InputError(error.message, cause, (*error.notes, f"with this change, that is so at {location}"))

"""Lays one changes file over the definitions."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from opspec_model.changes.overlay import code, inherited, leftovers
from opspec_model.changes.overlay.file import Overlay
from opspec_model.changes.overlay.inherited_calls import fit_calls
from opspec_model.changes.overlay.merge import KeyPath, Merger, is_list
from opspec_model.changes.overlay.paths import kept, rewritten
from opspec_model.changes.overlay.renames import carry
from opspec_model.definitions.consistency import check_references
from opspec_model.definitions.limits import Limits, resolve_limits
from opspec_model.definitions.shared_options import accumulation_of
from opspec_model.definitions.stated_types import any_types, check_data_types, data_types
from opspec_model.definitions.written import NOUNS, OWNER_KINDS, SECTIONS, Definitions, Rename
from opspec_model.errors import InputError, Location, did_you_mean
from opspec_model.sources.yaml_reader import Node, YamlMapping, YamlSequence
from opspec_model.values.data_types import DATA_TYPE_ENUM, SATURATING_TYPES, FloatFormat

_SECTIONS = {noun: section for section, noun in NOUNS.items()}
_RESERVED = {"op": ("build", "constant", "input"), "argument": ("builder", "options", "output", "outputs")}
_LIKELY_TYPES = ("bfloat16", "float64", "int4", "uint4", "int16", *SATURATING_TYPES)


def applied(base: Definitions, overlay: Overlay, is_repeat: bool = False) -> Definitions:
    """With `is_repeat`, another proposal may have said some of the same already."""
    renamed = base.copy()
    for rename in overlay.renames:
        if _is_possible(renamed, rename, is_repeat):
            carry(renamed, rename)
    changed = _Application(base, renamed, overlay, is_repeat).run()
    changes_what_exists = bool(overlay.node.value.keys() - {"sharedOptions"})
    try:
        if changes_what_exists:
            changed.original = base.original or base
            inherited.fit_limits(renamed, changed, overlay)
            leftovers.check_removals(renamed, changed)
        check_references(changed)
        changed.accumulation = accumulation_of(changed.shared_options) or base.accumulation
        if changes_what_exists:
            fit_calls(renamed, changed)
        leftovers.check_names(renamed, changed, overlay)
    except InputError as error:
        raise leftovers.blamed(error, changed) from None
    return changed


def _is_possible(definitions: Definitions, rename: Rename, is_repeat: bool) -> bool:
    kind, owner, old, new = rename.kind, rename.owner, rename.old, rename.new
    if owner and owner not in (owners := definitions.section(_SECTIONS[OWNER_KINDS[kind]])):
        raise InputError(f"there is no {OWNER_KINDS[kind]} '{owner}'{did_you_mean(owner, owners)}", rename.at)
    if DATA_TYPE_ENUM in (owner, old):
        raise InputError("the data types keep their names; add one type and remove the other", rename.at)
    names, taken = _names(definitions, rename)
    if old not in names:
        if is_repeat and new in names:
            return False
        hint = did_you_mean(old, names)
        for earlier in definitions.renames:
            if (earlier.kind, earlier.owner, earlier.old) == (kind, owner, old):
                hint = f"; {earlier.at} has renamed it to '{earlier.new}'"
        if new in names:
            hint = f"; the new name comes first, as in '{old}: {{renames: {new}}}'"
        what = f"{owner} has no {kind}" if owner else f"there is no {kind}"
        raise InputError(f"{what} '{old}' to rename{hint}", rename.at)
    if new in taken:
        raise InputError(
            f"'{old}' cannot be renamed to '{new}', which is in use",
            rename.at,
            (f"it stands at {taken[new].at()}",),
        )
    if new in _RESERVED.get(kind, ()) or (kind in _RESERVED and code.is_keyword(new)):
        raise InputError(f"'{new}' has a meaning in JavaScript or in WebNN; choose another name", rename.at)
    return True


def _names(definitions: Definitions, rename: Rename) -> tuple[Collection[str], dict[str, Node]]:
    """Return the names that can be renamed, and those that are taken."""

    def entries(*sections: str) -> dict[str, Node]:
        return {
            name: entry.node for section in sections for name, entry in definitions.section(section).items()
        }

    def keys(node: Node, key: str) -> dict[str, Node]:
        return {name: node.child(key, name) for name in node.value.get(key, ())}

    def members(dictionary: str) -> dict[str, Node]:
        nodes = (definitions.dictionaries[name].node for name in definitions.lineage(dictionary))
        return {name: member for node in nodes for name, member in keys(node, "members").items()}

    match rename.kind:
        case "op":
            return definitions.ops, entries("ops")
        case "dictionary" | "enum":
            limits = {
                op.value.support_limits: op.node.child("supportLimits") for op in definitions.ops.values()
            }
            return definitions.section(_SECTIONS[rename.kind]), limits | entries("dictionaries", "enums")
        case "value":
            enum = definitions.enums[rename.owner]
            return enum.value, {value: enum.node.child(index) for index, value in enumerate(enum.value)}
        case "argument":
            op = definitions.ops[rename.owner]
            taken = entries("helpers") | members(op.value.options) | keys(op.node, "sizes")
            return op.value.arguments, taken | keys(op.node, "arguments")
        case "option":
            taken = {}
            for op in definitions.ops.values():
                if rename.owner in definitions.lineage(op.value.options):
                    taken |= keys(op.node, "arguments") | members(op.value.options)
            return definitions.dictionaries[rename.owner].value.members, taken | members(rename.owner)


class _Application:
    def __init__(self, base: Definitions, renamed: Definitions, overlay: Overlay, is_repeat: bool) -> None:
        self.base, self.renamed, self.overlay, self.is_repeat = base, renamed, overlay, is_repeat
        self.changed = renamed.copy()
        self.merger = Merger(self._implied, self._former, is_repeat)

    def run(self) -> Definitions:
        for section in SECTIONS:
            for name, node in self.overlay.entries(section).items():
                self._entry(section, name, node)
        self.changed.changed |= self.merger.said
        self._fit_data_types()
        self._check_data_types()
        return self.changed

    def _entry(self, section: str, name: str, node: Node) -> None:
        entries, path = self.changed.section(section), (section, name)
        old = entries.get(name)
        unknown = f"there is no {NOUNS[section]} '{name}'"
        if node.value is None:
            self.merger.said[path] = node.at()
            if entries.pop(name, None) is None and not self.is_repeat:
                raise InputError(f"{unknown} to remove{did_you_mean(name, entries)}", node.at())
            return
        if old is None and section == "enums" and isinstance(node.value, dict):
            raise InputError(
                unknown + (did_you_mean(name, entries) or "; a new one is a list of values"), node.at()
            )
        owner = old and getattr(old.value, "proposal", None)
        if owner not in (None, self.overlay.proposal, *self.overlay.builds_on) and not self.is_repeat:
            message = f"{name} is not in WebNN; to change it, add 'buildsOn: [{owner}]' to proposal.yaml"
            raise InputError(message, node.at(), (f"if spec/ lacks it: opspec new proposal {owner}",))
        written = self.merger.merged(old and old.node.value, node, path)
        if isinstance(written, YamlMapping):
            written = self._signed(section, _in_order(written), old and old.node.value, node)
            written = _without_restated(written, node.value)
        try:
            self.changed.define(section, name, written, old.node.place if old else node.place)
        except InputError as error:
            raise self._explained(error, section, name, node) from None

    def _signed(self, section: str, written: YamlMapping, old: Any, node: Node) -> YamlMapping:
        """What is new says which proposal adds it."""

        def signed(entry: Any) -> Any:
            if not isinstance(entry, YamlMapping):
                return entry
            if entry.get("proposal", self.overlay.proposal) != self.overlay.proposal:
                message = f"all that this file adds belongs to {self.overlay.proposal}; leave 'proposal' out"
                raise InputError(message, Node(node.path, entry).at("proposal"))
            return entry.with_entry("proposal", self.overlay.proposal, node.place)

        if section == "dictionaries" and isinstance(members := written.get("members"), YamlMapping):
            known = (old or {}).get("members", ())
            entries = (
                (name, member if name in known else signed(member), at)
                for name, member, at in members.entries()
            )
            return written.with_entry("members", YamlMapping.of(entries), written.places["members"])
        return signed(written) if old is None and section in ("ops", "sharedOptions") else written

    def _explained(self, error: InputError, section: str, name: str, node: Node) -> InputError:
        """A misspelt name makes a new entry, which then lacks its keys."""
        location = error.location if error.location and error.location.path == node.path else node.at()
        old = self.renamed.section(section).get(name)
        places = [(NOUNS[section], name, node, list(self.renamed.section(section)))]
        for key, noun in (("arguments", "argument"), ("members", "option"), ("operands", "operand")):
            if old and isinstance(node.value, dict) and isinstance(node.value.get(key), dict):
                known = list(old.node.value.get(key, ()))
                places += [(noun, entry, node.child(key, entry), known) for entry in node.value[key]]
        for noun, key, place, known in places:
            if key not in known and place.at() == location and (hint := did_you_mean(key, known)):
                return InputError(
                    f"there is no {noun} '{key}'{hint}", location, (f"as a new one, {error.message}",)
                )
        return InputError(error.message, location, error.notes)

    def _fit_data_types(self) -> None:
        """What was stated of a type or an op goes with it."""
        enum, gone = self.changed.enums.get(DATA_TYPE_ENUM), self.renamed.ops.keys() - self.changed.ops.keys()
        for name, entry in list(self.changed.data_types.items()):
            if name in self.overlay.entries("dataTypes"):
                continue
            if enum and name not in enum.value:
                del self.changed.data_types[name]
            else:
                staying = partial(kept, is_kept=lambda op: op not in gone)
                self.changed.rewrite(
                    "dataTypes", name, rewritten(entry.node.value, ["ops"], staying, YamlSequence)
                )

    def _check_data_types(self) -> None:
        check_data_types(self.changed)
        enum, old = self.changed.enums.get(DATA_TYPE_ENUM), self.renamed.enums.get(DATA_TYPE_ENUM)
        before, after = data_types(self.renamed), data_types(self.changed)
        for index, name in enumerate(enum.value if enum else ()):
            if enum and name not in after and not (old and name in old.value):
                raise _unknown_type(name, enum.node.at(index))
        for name, node in self.overlay.entries("dataTypes").items():
            if name in before and repr(before[name]) != repr(after.get(name)):
                message = f"only the proposal that adds {name} can state its format and its overflow"
                raise InputError(message, node.at())

    def _row(self, op: str, operand: str) -> Limits | None:
        entry = self.renamed.ops.get(op)
        if entry is None or operand not in entry.value.operands:
            return None
        types = tuple(data_types(self.renamed)), any_types(self.renamed, op)
        return resolve_limits(entry.value.operands, entry.node.child("operands"), *types)[operand]

    def _implied(self, path: KeyPath, change: Node) -> list[Any]:
        match path:
            case ("ops", op, "operands", operand, key) if row := self._row(op, operand):
                if key == "requiredTypes":
                    return list(row.required_types)
                if row.same_type_as:
                    message = f"{operand} follows {row.same_type_as}; edit that list, or give a whole one"
                    raise InputError(message, change.at())
                is_any = self.renamed.ops[op].value.operands[operand].types == "any"
                return list(any_types(self.changed, op) if is_any else row.types)
            case ("ops", op, "operands", operand, _):
                entry = self.renamed.ops.get(op)
                if entry is None:
                    raise InputError(
                        f"there is no op '{op}'{did_you_mean(op, self.renamed.ops)}",
                        self.overlay.node.at("ops", op),
                    )
                hint = did_you_mean(operand, entry.value.operands)
                raise InputError(f"{op} has no operand '{operand}'{hint}", self.overlay.node.at(*path[:4]))
        return []

    def _former(self, path: KeyPath) -> list[Any]:
        if path[0] != "ops" or path[2:] != ("checks",) or not is_list(path):
            return []
        since = replace(self.renamed, renames=self.renamed.renames[len(self.base.renames) :])
        entry = self.base.ops.get(since.old_name("op", "", path[1]))
        checks: YamlSequence | list[Any] = entry.node.value.get("checks", []) if entry else []
        return checks


def _unknown_type(name: str, location: Location) -> InputError:
    variants = " or ".join(f"'{known}'" for known in _LIKELY_TYPES if known.startswith(f"{name}e"))
    hint = f"; did you mean {variants}?" if variants else did_you_mean(name, _LIKELY_TYPES)
    notes = (
        f"for a float type, write 'dataTypes: {{{name}: {{format: FORMAT, overflow: saturate}}}}'",
        f"the formats are {', '.join(get_args(FloatFormat))}",
    )
    return InputError(f"nothing says which numbers the type '{name}' holds{hint}", location, notes)


def _without_restated(op: YamlMapping, change: Any) -> YamlMapping:
    """A change's own text for a key holds for float types too."""
    floats = op.get("withFloats")
    if not isinstance(floats, YamlMapping) or "withFloats" in change:
        return op
    return op.with_entry("withFloats", floats.without(*change), op.places["withFloats"])


def _in_order(op: YamlMapping) -> YamlMapping:
    """An argument with `before: NAME` moves in front of that one."""
    arguments = op.get("arguments")
    if not isinstance(arguments, YamlMapping):
        return op
    moving = {
        name: argument
        for name, argument in arguments.items()
        if isinstance(argument, YamlMapping) and "before" in argument
    }
    if not moving:
        return op
    staying = {name: list[str]() for name in arguments if name not in moving}
    for name, argument in moving.items():
        if not isinstance(other := argument["before"], str) or other not in staying:
            place = argument.places["before"]
            assert place.path
            hint = did_you_mean(str(other), staying)
            raise InputError(
                f"there is no argument {other!r:.60} to stand before{hint}",
                Node(place.path, None, place).at(),
            )
        staying[other].append(name)
    order = [name for last, earlier in staying.items() for name in (*earlier, last)]
    entries = (
        (
            argument,
            moving[argument].without("before") if argument in moving else arguments[argument],
            arguments.places[argument],
        )
        for argument in order
    )
    return op.with_entry("arguments", YamlMapping.of(entries), op.places["arguments"])

"""Maps merge, `null` removes a key, and a list is replaced, or edited with `add` and `remove`."""

from collections.abc import Callable, Hashable
from typing import Any, get_origin

from opspec_model.definitions.schema import OpDefinition, SectionDefinition, SharedOption
from opspec_model.errors import InputError, Location, did_you_mean
from opspec_model.sources import javascript
from opspec_model.sources.records import Record
from opspec_model.sources.yaml_reader import Node, Place, YamlMapping, YamlSequence, placed_at

type KeyPath = tuple[str, ...]

EDITS = ("add", "remove")
NAMED_BY = {"checks": "require", "cases": "name", "caveats": "text", "expectedFailures": "case"}
"""The key by which `remove` names an item, for the lists of records."""

_RECORDS: dict[str, type[Record]] = {
    "ops": OpDefinition,
    "sections": SectionDefinition,
    "sharedOptions": SharedOption,
}
_SINGULARS = {"checks": "check", "cases": "case", "caveats": "caveat", "expectedFailures": "expected failure"}


def is_list(path: KeyPath) -> bool:
    """Whether the schema has a list there."""
    match path:
        case ("enums", _) | ("dataTypes", _, "ops") | ("ops", _, "operands", _, "types" | "requiredTypes"):
            return True
        case (section, _, key) if section in _RECORDS:
            fields = _RECORDS[section].model_fields.values()
            return any(field.alias == key and get_origin(field.annotation) is list for field in fields)
    return False


def identity(path: KeyPath, item: Any) -> Hashable:
    """Return what two items of a list have in common if they are the same item."""
    if isinstance(item, dict):
        item = item.get(NAMED_BY.get(path[-1], ""))
    if path[-1] != "checks":
        return " ".join(str(item).split())
    tokens = map(javascript.text_of, javascript.tokens(javascript.parse_expression(str(item))))
    return tuple("'" if token == '"' else token for token in tokens)


def _title(path: KeyPath, item: Any) -> str:
    return " ".join(str(item.get(NAMED_BY.get(path[-1], "")) if isinstance(item, dict) else item).split())


def subject(path: KeyPath) -> str:
    return ".".join(path[1:]) or path[0]


class Merger:
    def __init__(
        self,
        implied: Callable[[KeyPath, Node], Any],
        former: Callable[[KeyPath], list[Any]],
        is_repeat: bool,
    ) -> None:
        """`implied` gives the list that an absent key or a word such as `any` stands for.

        `former` gives a list's items as they were spelled before the file's renames. With `is_repeat`,
        another proposal may have said the same already.
        """
        self._implied, self._former, self._is_repeat = implied, former, is_repeat
        self.said: dict[KeyPath, Location] = {}

    def merged(self, base: Any, change: Node, path: KeyPath) -> Any:
        """`base` is None where there is nothing yet."""
        self.said[path] = change.at()
        if not isinstance(change.value, YamlMapping):
            return change.value
        if is_list(path):
            return self._edited(base, change, path)
        if not isinstance(base, YamlMapping):
            base = _as_mapping(base, path, change.place)
        is_new = base is None
        entries = {} if base is None else {entry[0]: entry for entry in base.entries()}
        for key in change.value:
            node, inner = change.child(key), (*path, key)
            if node.value is None and not is_new and key != "inherits":
                self.said[inner] = node.at()
                if entries.pop(key, None) is None and not self._is_repeat:
                    hint = did_you_mean(key, entries)
                    raise InputError(f"{subject(path)} has no '{key}' to remove{hint}", node.at())
                continue
            _, old, place = entries.get(key, (key, None, node.place))
            new = self.merged(old, node, inner)
            entries[key] = key, new, place if isinstance(old, dict) and isinstance(new, dict) else node.place
        return YamlMapping.of(entries.values())

    def _edited(self, base: Any, change: Node, path: KeyPath) -> Any:
        for key in change.value:
            if key not in EDITS:
                hint = did_you_mean(key, EDITS) or "; a list is edited with 'add' and 'remove'"
                raise InputError(f"unknown key '{key}'{hint}", change.at(key))
        if base == "any" and "remove" not in change.value:
            known = self._implied(path, change)
            if all(node.value in known for node in _items(change, "add")):
                return base
        if not isinstance(base, YamlSequence):
            is_one = isinstance(base, str) and path[-1] != "types"
            base = placed_at([base] if is_one else self._implied(path, change), change.place)
        items: dict[int, tuple[Any, Place]] = dict(enumerate(base.entries()))
        spellings = [*enumerate(self._former(path)[: len(base)]), *enumerate(base)]
        indices = {identity(path, item): index for index, item in spellings}

        def find(node: Node, verb: str) -> int | None:
            index = indices.get(identity(path, node.value))
            if index in items or self._is_repeat:
                return index if index in items else None
            title, what = _title(path, node.value), _SINGULARS.get(path[-1])
            hint = did_you_mean(title[:200], (_title(path, item)[:200] for item, _ in items.values()))
            owner = f"{subject(path[:-1])} has no {what}" if what else f"{subject(path)} has no"
            raise InputError(f"{owner} '{title:.200}' to {verb}{hint}", node.at())

        for node in _items(change, "remove"):
            if (index := find(node, "remove")) is not None:
                del items[index]
        for number, node in enumerate(_items(change, "add"), len(base)):
            item, position = node.value, None
            if isinstance(item, YamlMapping) and path[-1] in NAMED_BY and "replaces" in item:
                item, position = item.without("replaces"), find(node.child("replaces"), "replace")
            twin = indices.get(identity(path, item))
            if twin in items and twin != position and _title(path, item) != "None":
                if self._is_repeat:
                    continue
                where = Location(items[twin][1].path or node.path, items[twin][1].key)
                message = f"{subject(path)} has '{_title(path, item):.200}' already"
                raise InputError(message, node.at(), (f"it stands at {where}",))
            position = number if position is None else position
            items[position], indices[identity(path, item)] = (item, node.place), position
        return YamlSequence.of(items.values())


def _items(change: Node, key: str) -> list[Node]:
    """One item may stand without brackets."""
    if key not in change.value:
        return []
    node = change.child(key)
    if node.value is None:
        raise InputError(f"'{key}' has no value", node.at())
    return [node.child(index) for index in range(len(node.value))] if isinstance(node.value, list) else [node]


def _as_mapping(base: Any, path: KeyPath, place: Place) -> Any:
    """Return what a short form stands for."""
    match path:
        case ("ops", _, "tolerance") if base is not None:
            return placed_at({"default": base}, place)
        case ("ops", _, "sizes" | "limitsMembers") if base is None:
            return YamlMapping()
        case ("sharedOptions", _, "ops") if isinstance(base, list):
            return placed_at({name: {} for name in base}, place)
    return None

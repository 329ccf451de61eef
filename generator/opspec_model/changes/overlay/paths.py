"""Where a definition holds code, prose and calls, and a copy of it with some of those rewritten."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from opspec_model.sources.yaml_reader import Node, YamlMapping, YamlSequence

VALIDATION = ("operands.*.shape", "sizes.*", "checks.*.require")
CODE = (
    *VALIDATION,
    *("accumulates.terms", "tolerance", "tolerance.*"),
    *("decomposition", "withFloats.decomposition", "reference"),
)
PROSE = (
    *("description", "result", "notes.*", "arguments.*.description", "members.*.description"),
    *("checks.*.otherwise", "accumulates.covers", "caveats.*.text", "limitsMembers.*.description"),
    *("withFloats.description", "withFloats.result"),
)
CALLS = ("cases.*", "caveats.*.example")


def rewritten(value: Any, patterns: Iterable[str], change: Callable[[Any], Any], kind: type = str) -> Any:
    """Apply `change` to each value of that kind along the patterns. Untouched parts are shared."""
    for pattern in patterns:
        value = _rewritten(
            value, pattern.split("."), lambda value: change(value) if isinstance(value, kind) else value
        )
    return value


def _rewritten(value: Any, keys: list[str], change: Callable[[Any], Any]) -> Any:
    if not keys:
        new = change(value)
        return value if isinstance(new, str) and new == value else new
    new_values = {key: _rewritten(value[key], keys[1:], change) for key in _matching(value, keys[0])}
    if all(new is value[key] for key, new in new_values.items()):
        return value
    if isinstance(value, YamlMapping):
        return YamlMapping.of((key, new_values.get(key, old), place) for key, old, place in value.entries())
    return YamlSequence.of((new_values[index], place) for index, place in value.places.items())


def _matching(value: Any, key: str) -> list[Any]:
    places = getattr(value, "places", {})
    return list(places) if key == "*" else [key] if key in places else []


def texts(node: Node, patterns: Iterable[str]) -> Iterator[Node]:
    for pattern in patterns:
        found = [node]
        for key in pattern.split("."):
            found = [parent.child(name) for parent in found for name in _matching(parent.value, key)]
        yield from (match for match in found if isinstance(match.value, str))


def kept(items: YamlSequence, is_kept: Callable[[Any], object]) -> YamlSequence:
    return YamlSequence.of(entry for entry in items.entries() if is_kept(entry[0]))


def with_key_renamed(mapping: YamlMapping, old: str, new: str) -> YamlMapping:
    if old not in mapping:
        return mapping
    return YamlMapping.of(
        (new if key == old else key, value, place) for key, value, place in mapping.entries()
    )

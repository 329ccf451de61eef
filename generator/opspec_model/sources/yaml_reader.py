"""YAML with line numbers, YAML 1.2's scalars, and limits on hostile input.

PyYAML's own loader reads `1e-5` as text and `no` as false, keeps the last of two equal keys and
forgets lines, so only its parser is used.
"""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from opspec_model.errors import InputError, Location
from opspec_model.files.text import read_text

MAX_YAML_BYTES = 8 * 2**20
MAX_DEPTH = 64
MAX_VALUES = 1_000_000
CHARACTERS_A_VALUE = 16
"""Long text counts as many values, or its aliases could fill the memory."""

_PARSER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} levels"
# As in text copied from a web page: in the indent, or after a key's colon.
_ODD_SPACE = re.compile(r"[ -]*(\w+:)?\xa0")
_INTEGER = re.compile(r"[-+]?\d+", re.ASCII)
_FLOAT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_WORDS: dict[str, object] = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
    **dict.fromkeys([".inf", "+.inf", ".Inf", ".INF", "Infinity", "+Infinity"], math.inf),
    **dict.fromkeys(["-.inf", "-.Inf", "-.INF", "-Infinity"], -math.inf),
    **dict.fromkeys([".nan", ".NaN", ".NAN", "NaN"], math.nan),
    "-0": -0.0,
}


def needs_quotes(text: str) -> bool:
    """Whether this reader would take unquoted text for something else. PyYAML's writer knows fewer such."""
    return text in _WORDS or bool(_FLOAT.fullmatch(text))


@dataclass(frozen=True)
class Place:
    """Where an entry stands, and where its text starts: a `|` block starts below its key."""

    key: int
    text: int
    path: Path | None = None
    """Its file. The entries of a changed definition come from several."""
    is_blank: bool = False
    """Whether nothing follows the key. YAML reads that as null."""


class YamlMapping(dict[str, Any]):
    def __init__(self) -> None:
        super().__init__()
        self.places: dict[Any, Place] = {}

    @classmethod
    def of(cls, entries: Iterable[tuple[str, Any, Place]]) -> "YamlMapping":
        mapping = cls()
        for key, value, place in entries:
            mapping[key], mapping.places[key] = value, place
        return mapping

    def entries(self) -> list[tuple[str, Any, Place]]:
        return [(key, value, self.places[key]) for key, value in self.items()]

    def with_entry(self, key: str, value: Any, place: Place) -> "YamlMapping":
        return self.of([*self.entries(), (key, value, place)])

    def without(self, *keys: str) -> "YamlMapping":
        gone = set(keys)
        return self.of(entry for entry in self.entries() if entry[0] not in gone)

    def over(self, defaults: "YamlMapping") -> "YamlMapping":
        """Return this mapping with `defaults` filled in, at every depth, keeping each entry's line."""
        merged = YamlMapping()
        merged.update(defaults | self)
        merged.places = defaults.places | self.places
        for key in self.keys() & defaults.keys():
            if isinstance(self[key], YamlMapping) and isinstance(defaults[key], YamlMapping):
                merged[key] = self[key].over(defaults[key])
        return merged


class YamlSequence(list[Any]):
    def __init__(self) -> None:
        super().__init__()
        self.places: dict[Any, Place] = {}

    @classmethod
    def of(cls, entries: Iterable[tuple[Any, Place]]) -> "YamlSequence":
        sequence = cls()
        for value, place in entries:
            sequence.places[len(sequence)] = place
            sequence.append(value)
        return sequence

    def entries(self) -> list[tuple[Any, Place]]:
        return [(value, self.places[index]) for index, value in enumerate(self)]


@dataclass(frozen=True)
class Node:
    """A value of a YAML file that knows where it and its parts were written."""

    path: Path
    value: Any
    place: Place = Place(1, 1)

    def child(self, *keys: str | int) -> "Node":
        """Return the deepest part that exists along `keys`."""
        value, place = self.value, self.place
        for key in keys:
            if key in getattr(value, "places", ()):
                value, place = value[key], value.places[key]
        return Node(place.path or self.path, value, place)

    def at(self, *keys: str | int) -> Location:
        found = self.child(*keys)
        return Location(found.path, found.place.key)

    def text_at(self, *keys: str | int) -> Location:
        found = self.child(*keys)
        return Location(found.path, found.place.text)


def placed_at(value: Any, place: Place) -> Any:
    """Treat plain data as if all of it were written at one place."""
    if isinstance(value, dict):
        return YamlMapping.of((key, placed_at(item, place), place) for key, item in value.items())
    if isinstance(value, list | tuple):
        return YamlSequence.of((placed_at(item, place), place) for item in value)
    return value


def read_yaml(path: Path) -> Node:
    return parse_yaml(read_text(path, MAX_YAML_BYTES), path)


def parse_yaml(text: str, path: Path) -> Node:
    try:
        return Node(path, _YamlReader(path, yaml.parse(text, Loader=_PARSER)).document())
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(path, text, error) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise InputError(f"is not YAML: {error.reason}", Location(path, line)) from None


def _syntax_error(path: Path, text: str, error: yaml.MarkedYAMLError) -> InputError:
    lines = text.split("\n")
    number = min(error.problem_mark.line + 1 if error.problem_mark else 1, len(lines))
    message = f"is not YAML: {error.problem}"
    if re.match(r" *\t", lines[number - 1]):
        message = "a tab indents this line; YAML indents with spaces"
    elif lines[number - 1].startswith("```"):
        message = "this line is a Markdown fence, not YAML; remove it"
    elif odd := next((n for n in range(number, 0, -1) if _ODD_SPACE.match(lines[n - 1])), None):
        number, message = odd, "a no-break space stands where YAML needs a plain one; type it again"
    elif "nesting depth" in message:
        message = _TOO_DEEP
    elif "cannot start any token" in message:
        message += "; put quotes around text that starts with `, @ or %"
    elif error.context and error.context_mark:
        message += f" ({error.context} from line {error.context_mark.line + 1})"
        if "flow" in error.context:
            message += "; inside [ ] or { }, put quotes around text that has brackets or braces"
    elif "mapping values" in message:
        message += "; put quotes around text that contains ': '"
    return InputError(message, Location(path, number))


def _scalar(event: Any) -> object:
    text: str = event.value
    if event.style or event.tag:
        return re.sub(r"[ \t]+$", "", text, flags=re.M) if event.style in ("|", ">") else text
    if text in _WORDS:
        return _WORDS[text]
    if _INTEGER.fullmatch(text) and len(text) < 100:
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else text


class _YamlReader:
    def __init__(self, path: Path, events: Iterator[Any]) -> None:
        self.path = path
        self.events = events
        self.anchors: dict[str, tuple[object, int, int]] = {}
        self.values = 0
        self.deepest = 0

    def error(self, message: str, event: Any) -> InputError:
        return InputError(message, Location(self.path, event.start_mark.line + 1))

    def document(self) -> object:
        documents: list[object] = []
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                value = self.value(event, 0)
                if value is not None and documents:
                    raise self.error("a second YAML document starts here; use one a file", event)
                if value is not None:
                    documents.append(value)
        return documents[0] if documents else None

    def count(self, event: Any, values: int, depth: int) -> None:
        self.values += values
        self.deepest = max(self.deepest, depth)
        if self.values > MAX_VALUES:
            raise self.error(f"holds more than {MAX_VALUES:,} values, aliases expanded", event)
        if depth > MAX_DEPTH:
            raise self.error(_TOO_DEEP, event)

    def value(self, event: Any, depth: int) -> object:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.error(f"the alias *{event.anchor} has no finished anchor above it", event)
            aliased, values, height = self.anchors[event.anchor]
            self.count(event, values, depth + height)
            return aliased
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self.error(f"the tag '{event.tag}' is not supported; quote text that starts with !", event)
        values_before, deepest_before, self.deepest = self.values, self.deepest, 0
        self.count(event, max(1, len(getattr(event, "value", "")) // CHARACTERS_A_VALUE), depth)
        value: object
        if isinstance(event, yaml.MappingStartEvent):
            value = self.mapping(depth + 1)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self.sequence(depth + 1)
        elif "\0" in event.value:
            raise self.error("this text has a NUL character; remove its escape", event)
        else:
            value = _scalar(event)
        if event.anchor:
            self.anchors[event.anchor] = (value, self.values - values_before, self.deepest - depth)
        self.deepest = max(self.deepest, deepest_before)
        return value

    def sequence(self, depth: int) -> YamlSequence:
        items = YamlSequence()
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            items.places[len(items)] = self.place(event, event)
            items.append(self.value(event, depth))
        return items

    def mapping(self, depth: int) -> YamlMapping:
        entries = YamlMapping()
        while not isinstance(key := next(self.events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise self.error("a key must be plain text; quote text that starts with { or [", key)
            if key.value in entries:
                first = entries.places[key.value].key
                raise self.error(f"the key '{key.value}' is repeated; it first stands on line {first}", key)
            event = next(self.events)
            entries.places[key.value] = self.place(key, event)
            entries[key.value] = self.value(event, depth)
        if isinstance(entries.get("<<"), YamlMapping):
            base = entries.pop("<<")
            del entries.places["<<"]
            entries.update(base | entries)
            entries.places = base.places | entries.places
        return entries

    def place(self, key: Any, value: Any) -> Place:
        is_block = getattr(value, "style", None) in ("|", ">")
        is_blank = getattr(value, "value", None) == "" and not value.style
        return Place(key.start_mark.line + 1, value.start_mark.line + 1 + is_block, self.path, is_blank)

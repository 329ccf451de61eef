"""A changes file: its renames, and what is left to merge."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from opspec_model.changes.overlay.merge import EDITS
from opspec_model.definitions.schema import Name
from opspec_model.definitions.written import SECTIONS, Rename, RenameKind
from opspec_model.errors import InputError, Location
from opspec_model.sources.records import Record, validate
from opspec_model.sources.yaml_reader import Node, YamlMapping, read_yaml

CHANGES_FILES = ("changes.yaml", "changes.yml")
MAX_RENAMES = 200
"""Each one reads all the definitions."""
MAX_ENTRIES = 2000

_KINDS: dict[str, tuple[RenameKind, str, RenameKind]] = {
    "enums": ("enum", "", "value"),
    "dictionaries": ("dictionary", "members", "option"),
    "ops": ("op", "arguments", "argument"),
}


class ChangesFile(Record):
    """`spec/NAME/changes.yaml`. It has the keys of a file of op definitions, and lies over those files.

    Maps merge, and `null` removes a key. A list is replaced, or edited with `add` and `remove`.
    `renames` gives the old name of an op, an argument, a dictionary, an option, an enum or a value.
    """

    format: Literal[1]
    """The version of this format."""
    enums: dict[Name, Any] = Field(default_factory=dict)
    """New enums, and changes to others."""
    data_types: dict[Name, Any] = Field(default_factory=dict)
    """The format, the overflow and the ops of a type that `enums` adds to MLOperandDataType."""
    dictionaries: dict[Name, Any] = Field(default_factory=dict)
    """New options dictionaries, and changes to others."""
    helpers: dict[Name, Any] = Field(default_factory=dict)
    """New JavaScript functions, and replacements for others."""
    sections: dict[Name, Any] = Field(default_factory=dict)
    """New shared sections, and changes to others."""
    shared_options: dict[Name, Any] = Field(default_factory=dict)
    """Options that many ops take."""
    family: dict[str, Any] = Field(default_factory=dict)
    """Changes to every op that this file names. An op's own keys win, at any depth."""
    ops: dict[Name, Any] = Field(default_factory=dict)
    """New ops, and changes to others."""


@dataclass(frozen=True)
class Overlay:
    proposal: str
    builds_on: tuple[str, ...]
    node: Node
    """The file's contents have the family filled in, and lack the keys `renames`."""
    renames: tuple[Rename, ...]
    """The renames of ops, dictionaries and enums come before those of their parts."""

    def entries(self, section: str) -> dict[str, Node]:
        return {name: self.node.child(section, name) for name in self.node.value.get(section, ())}


def changes_file(folder: Path) -> Path | None:
    found = [file for name in CHANGES_FILES for file in folder.glob(name, case_sensitive=False)]
    if len(found) > 1:
        raise InputError(f"{found[0].name} is beside it; a proposal has one changes file", Location(found[1]))
    return next(iter(found), None)


def read_overlay(path: Path, proposal: str, builds_on: tuple[str, ...]) -> Overlay:
    node = read_yaml(path)
    if isinstance(node.value, YamlMapping):
        # A section whose entries are all commented out.
        empty = (key for key in (*SECTIONS, "family") if node.value.get(key, ...) is None)
        node = Node(path, node.value.without(*empty))
    validate(ChangesFile, node)
    _forbid_blanks(node)
    if sum(len(node.value.get(section, ())) for section in SECTIONS) > MAX_ENTRIES:
        raise InputError(f"has more than the limit of {MAX_ENTRIES:,} definitions", node.at())
    if node.value.get("family") and not node.value.get("ops"):
        raise InputError(
            "a family changes the ops that this file names, but it names none", node.at("family")
        )
    reader = _RenameReader()
    sections = [
        (key, reader.section(key, _filled(node, key)), at)
        for key, _, at in node.value.entries()
        if key in SECTIONS
    ]
    renames = sorted(reader.found, key=lambda rename: bool(rename.owner))
    if len(renames) > MAX_RENAMES:
        raise InputError(f"has more than the limit of {MAX_RENAMES} renames", renames[MAX_RENAMES].at)
    return Overlay(proposal, builds_on, Node(path, YamlMapping.of(sections)), tuple(renames))


def _forbid_blanks(node: Node) -> None:
    """A key whose lines are commented out would otherwise remove what it names."""
    for key in node.value if isinstance(node.value, YamlMapping) else ():
        if (inner := node.child(key)).place.is_blank:
            raise InputError(
                f"'{key}' has no value; write null to remove it, or {{}} to leave it", inner.at()
            )
        _forbid_blanks(inner)


def _filled(file: Node, section: str) -> Node:
    node, family = file.child(section), file.value.get("family")
    if section != "ops" or not family:
        return node
    if len(node.value) * _size(family) > 100 * MAX_ENTRIES:
        raise InputError(f"is too large for {len(node.value)} ops", file.at("family"))
    ops = (
        (name, op.over(family) if isinstance(op, YamlMapping) else op, at)
        for name, op, at in node.value.entries()
    )
    return Node(node.path, YamlMapping.of(ops), node.place)


def _size(value: Any) -> int:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + sum(map(_size, items))


class _RenameReader:
    """Takes the keys `renames` out."""

    def __init__(self) -> None:
        self.found: list[Rename] = []

    def section(self, key: str, node: Node) -> Any:
        if key not in _KINDS:
            return node.value
        kind, inner, inner_kind = _KINDS[key]
        entries = []
        for name, entry, place in node.value.entries():
            if isinstance(entry, YamlMapping) and kind == "enum":
                entry = self._values(name, node.child(name))
            elif isinstance(entry, YamlMapping):
                entry = self._taken(kind, "", name, node.child(name))
                if isinstance(entry.get(inner), YamlMapping):
                    parts = [
                        (part, self._taken(inner_kind, name, part, node.child(name, inner, part)), at)
                        for part, _, at in entry[inner].entries()
                    ]
                    entry = entry.with_entry(inner, YamlMapping.of(parts), entry.places[inner])
            entries.append((name, entry, place))
        return YamlMapping.of(entries)

    def _values(self, enum: str, node: Node) -> Any:
        """A value's rename stands as `NEW: {renames: OLD}`, or as `renames: {NEW: OLD}`."""
        named = [
            key
            for key, entry in node.value.items()
            if key not in EDITS and isinstance(entry, dict) and list(entry) == ["renames"]
        ]
        for name in named:
            self._taken("value", enum, name, node.child(name))
        if isinstance(node.value.get("renames"), dict):
            for name in node.value["renames"]:
                self._add("value", enum, name, node.child("renames", name))
            return node.value.without("renames", *named)
        return self._taken("enum", "", enum, node).without(*named)

    def _taken(self, kind: RenameKind, owner: str, name: str, node: Node) -> Any:
        if not (isinstance(node.value, YamlMapping) and "renames" in node.value):
            return node.value
        self._add(kind, owner, name, node.child("renames"))
        return node.value.without("renames")

    def _add(self, kind: RenameKind, owner: str, new: str, old: Node) -> None:
        if not isinstance(old.value, str):
            raise InputError(f"'renames' takes the old name of '{new}'", old.at())
        if not re.fullmatch(r"[\w-]+" if kind == "value" else r"[A-Za-z]\w*", new, re.ASCII):
            raise InputError(f"{new!r:.60} is not a name of letters and digits", old.at())
        self.found.append(Rename(kind, owner, old.value, new, old.at()))

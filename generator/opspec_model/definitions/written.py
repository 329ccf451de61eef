"""What the files define, before a set of proposals is chosen."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from opspec_model.definitions.schema import (
    DataTypeDefinition,
    DefinitionFile,
    Dictionary,
    OpDefinition,
    SectionDefinition,
    SharedOption,
)
from opspec_model.errors import Location
from opspec_model.sources.records import validate
from opspec_model.sources.yaml_reader import Node, Place, YamlMapping

SECTIONS = {
    "enums": "enums",
    "dataTypes": "data_types",
    "dictionaries": "dictionaries",
    "helpers": "helpers",
    "sections": "sections",
    "sharedOptions": "shared_options",
    "ops": "ops",
}
"""The keys of a file that hold definitions by name, with their attributes."""

NOUNS = {
    "enums": "enum",
    "dataTypes": "data type",
    "dictionaries": "dictionary",
    "helpers": "helper",
    "sections": "section",
    "sharedOptions": "shared option",
    "ops": "op",
}

type RenameKind = Literal["op", "argument", "dictionary", "option", "enum", "value"]

OWNER_KINDS = {"argument": "op", "option": "dictionary", "value": "enum"}


@dataclass(frozen=True)
class Defined[T]:
    """A definition and the place where it was written."""

    value: T
    node: Node


@dataclass(frozen=True)
class Rename:
    kind: RenameKind
    owner: str
    """The op of an argument, the dictionary of an option or the enum of a value. Otherwise empty."""
    old: str
    new: str
    at: Location


@dataclass(frozen=True)
class Accumulation:
    """The shared option by which a graph chooses the type of its sums."""

    proposal: str
    option: str
    types: list[str]
    """The input types that take the option, and the values that it may have."""
    limits_member: str
    """The member of an op's support limits that reports those values."""


@dataclass
class Definitions:
    """Everything in `opdefs/`, whichever proposal it names, with some changes files laid over it."""

    enums: dict[str, Defined[list[str]]] = field(default_factory=dict)
    data_types: dict[str, Defined[DataTypeDefinition]] = field(default_factory=dict)
    dictionaries: dict[str, Defined[Dictionary]] = field(default_factory=dict)
    helpers: dict[str, Defined[str]] = field(default_factory=dict)
    sections: dict[str, Defined[SectionDefinition]] = field(default_factory=dict)
    shared_options: dict[str, Defined[SharedOption]] = field(default_factory=dict)
    ops: dict[str, Defined[OpDefinition]] = field(default_factory=dict)
    accumulation: Accumulation | None = None
    """The accumulator option, whether or not its proposal is applied."""
    spec_folders: tuple[Path, ...] = ()
    """The folders that hold the proposals. A later one overrides an earlier."""
    renames: tuple[Rename, ...] = ()
    """The renames stand in the order in which they were made."""
    changed: dict[tuple[str, ...], Location] = field(default_factory=dict)
    """Where a changes file last spoke of each key, by its path, such as `("ops", "gemm", "checks")`."""
    original: "Definitions | None" = None
    """The definitions as they were before anything that exists was changed."""

    @property
    def proposals(self) -> frozenset[str]:
        members = [member for entry in self.dictionaries.values() for member in entry.value.members.values()]
        ops, shared = self.ops.values(), self.shared_options.values()
        additions: list[Any] = [*members, *(entry.value for entry in ops), *(entry.value for entry in shared)]
        return frozenset(addition.proposal for addition in additions if addition.proposal)

    def section(self, key: str) -> dict[str, Defined[Any]]:
        entries: dict[str, Defined[Any]] = getattr(self, SECTIONS[key])
        return entries

    def copy(self) -> "Definitions":
        """Return a copy whose sections can be edited. The entries themselves are shared, and never edited."""
        sections: dict[str, Any] = {name: dict(getattr(self, name)) for name in SECTIONS.values()}
        return replace(self, changed=dict(self.changed), **sections)

    def define(self, section: str, name: str, written: Any, place: Place) -> None:
        """Validates one entry, as a file would hold it."""
        assert place.path
        entries = YamlMapping.of([(name, written, place)])
        node = Node(place.path, YamlMapping.of([("format", 1, place), (section, entries, place)]))
        value = getattr(validate(DefinitionFile, node), SECTIONS[section])[name]
        self.section(section)[name] = Defined(value, node.child(section, name))

    def rewrite(self, section: str, name: str, written: Any) -> None:
        node = self.section(section)[name].node
        if written is not node.value:
            self.define(section, name, written, node.place)

    def lineage(self, dictionary: str | None) -> list[str]:
        """Return a dictionary, and then its ancestors."""
        found: dict[str, None] = {}
        while dictionary in self.dictionaries and dictionary not in found:
            found[dictionary] = None
            dictionary = self.dictionaries[dictionary].value.inherits
        return list(found)

    def parameters(self, op: str) -> dict[str, Any]:
        """Return an op's arguments and options, with those of every proposal."""
        definition = self.ops[op].value
        owners = (self.dictionaries[name].value for name in self.lineage(definition.options))
        return {
            name: member for owner in owners for name, member in owner.members.items()
        } | definition.arguments

    def old_name(self, kind: RenameKind, owner: str, name: str) -> str:
        for rename in reversed(self.renames):
            if (rename.kind, rename.owner, rename.new) == (kind, owner, name):
                name = rename.old
            elif (rename.kind, rename.new) == (OWNER_KINDS.get(kind), owner):
                owner = rename.old
        return name

"""Reads folders of YAML into a model."""

from collections.abc import Sequence
from pathlib import Path

from opspec_model.definitions.consistency import check_references
from opspec_model.definitions.model import Model
from opspec_model.definitions.schema import DefinitionFile
from opspec_model.definitions.shared_options import accumulation_of
from opspec_model.definitions.written import SECTIONS, Defined, Definitions
from opspec_model.errors import InputError, Location
from opspec_model.files.links import visible_entries
from opspec_model.project.catalog import Catalog
from opspec_model.project.migrations import migrated_definitions
from opspec_model.sources.records import validate
from opspec_model.sources.yaml_reader import Node, YamlMapping, read_yaml

BACKENDS_FOLDER = "backends"


def load_model(folders: Sequence[Path], spec_folders: Sequence[Path] = ()) -> Model:
    """Every definition under `folders`, with all proposals applied. A later folder overrides an earlier."""
    return load_catalog(folders, spec_folders).everything()


def load_catalog(
    folders: Sequence[Path], spec_folders: Sequence[Path], bundled: Path | None = None
) -> Catalog:
    """`bundled` is the one of `spec_folders` whose proposals come with opspec."""
    definitions = Definitions()
    for folder in folders:
        defined_here: dict[tuple[str, str], Location] = {}
        for path in _definition_files(folder):
            _add_file(definitions, migrated_definitions(read_yaml(path)), defined_here)
    if not definitions.ops:
        raise InputError("holds no op definitions (*.yaml or *.yml)", Location(folders[-1]))
    definitions.accumulation = accumulation_of(definitions.shared_options)
    check_references(definitions)
    return Catalog(definitions, spec_folders, bundled)


def yaml_files(folder: Path) -> list[Path]:
    """Return the YAML files under a folder, without the hidden ones that editors leave."""
    return [path for path in visible_entries(folder) if path.suffix.lower() in (".yaml", ".yml")]


def _definition_files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError("is not a folder of op definitions", Location(folder))
    return [path for path in yaml_files(folder) if not path.is_relative_to(folder / BACKENDS_FOLDER)]


def _add_file(definitions: Definitions, node: Node, defined_here: dict[tuple[str, str], Location]) -> None:
    _apply_family(node.value)
    file = validate(DefinitionFile, node)

    def claim(section: str, name: str) -> None:
        location = node.at(section, name)
        if (section, name) in defined_here:
            raise InputError(f"'{name}' is already defined at {defined_here[section, name]}", location)
        defined_here[section, name] = location

    if any(option.accumulator_types for option in file.shared_options.values()):
        # There is one accumulator option, so this replaces that of an earlier folder, whatever its name.
        definitions.shared_options = {
            name: entry
            for name, entry in definitions.shared_options.items()
            if not entry.value.accumulator_types or ("sharedOptions", name) in defined_here
        }
    for section, attribute in SECTIONS.items():
        for name, value in getattr(file, attribute).items():
            claim(section, name)
            definitions.section(section)[name] = Defined(value, node.child(section, name))


def _apply_family(file: object) -> None:
    if not isinstance(file, YamlMapping):
        return
    family, ops = file.get("family"), file.get("ops")
    if isinstance(family, YamlMapping) and isinstance(ops, YamlMapping):
        for name, op in ops.items():
            if isinstance(op, YamlMapping):
                ops[name] = op.over(family)

"""Reads folders of YAML into a model."""

from collections.abc import Sequence
from pathlib import Path

from opspec_model.consistency import check_model, check_references
from opspec_model.errors import InputError, Location
from opspec_model.model import Defined, Definitions, Model
from opspec_model.records import validate
from opspec_model.schema import DefinitionFile
from opspec_model.yaml_reader import Node, YamlMapping, read_yaml

BACKENDS_FOLDER = "backends"


def load_model(folders: Sequence[Path]) -> Model:
    """Every definition under `folders`, with all proposals applied. A later folder overrides an earlier."""
    definitions = Definitions()
    for folder in folders:
        defined_here: dict[tuple[str, str], Location] = {}
        for path in _definition_files(folder):
            _add_file(definitions, read_yaml(path), defined_here)
    if not definitions.ops:
        raise InputError("holds no op definitions (*.yaml or *.yml)", Location(folders[-1]))
    check_references(definitions)
    model = Model(definitions)
    check_model(model)
    return model


def yaml_files(folder: Path) -> list[Path]:
    """The YAML files under a folder, without the hidden ones that editors leave."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in (".yaml", ".yml"))
    return sorted(p for p in found if not any(part.startswith(".") for part in p.relative_to(folder).parts))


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

    for section in ("enums", "dictionaries", "helpers", "sections", "ops"):
        for name, value in getattr(file, section).items():
            claim(section, name)
            getattr(definitions, section)[name] = Defined(value, node.child(section, name))
    if file.accumulation:
        claim("accumulation", "option")
        definitions.accumulation, definitions.accumulation_node = (
            file.accumulation,
            node.child("accumulation"),
        )


def _apply_family(file: object) -> None:
    if not isinstance(file, YamlMapping):
        return
    family, ops = file.get("family"), file.get("ops")
    if isinstance(family, YamlMapping) and isinstance(ops, YamlMapping):
        for name, op in ops.items():
            if isinstance(op, YamlMapping):
                ops[name] = op.over(family)

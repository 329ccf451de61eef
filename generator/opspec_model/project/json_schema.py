"""JSON Schemas for editors, generated from the records that the loader validates with.

They see one file at a time. Whether a name exists, or a tensor fits its shape, is left to the loader.
"""

import json
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from opspec_model.changes.overlay.file import ChangesFile
from opspec_model.changes.overlay.merge import NAMED_BY
from opspec_model.changes.text_edits import EditsFile
from opspec_model.definitions.schema import DATA_TYPE_FORMAT, DefinitionFile
from opspec_model.project.proposal import Manifest
from opspec_model.sources.records import Record

type Schema = dict[str, Any]

RECORDS: dict[str, type[Record]] = {
    "definitions": DefinitionFile,
    "proposal": Manifest,
    "changes": ChangesFile,
    "edits": EditsFile,
}

_DRAFT = "http://json-schema.org/draft-07/schema#"
_REFERENCE = "#/definitions/"
_PARTIAL = "Partial"
_ANY_TYPE = r"^(u?int(2|4|16)|bfloat16|float64|float[468]_?e\w+)$"


def json_schema(kind: str, data_types: Sequence[str]) -> Schema:
    """Return a schema in draft 7, which every YAML editor reads."""
    record = DefinitionFile if kind == "changes" else RECORDS[kind]
    schema: Schema = _tidy(record.model_json_schema(ref_template=_REFERENCE + "{model}"), data_types)
    schema["definitions"] = schema.pop("$defs")
    if record is DefinitionFile:
        _spell_out_limits(schema["definitions"]["OperandLimits"]["properties"], data_types)
        _list_tolerances(schema["definitions"]["ToleranceRule"], data_types)
        schema["definitions"]["CaseDefinition"]["oneOf"] = [
            {"required": [key]} for key in ("expect", "throws")
        ]
        (_allow_changes if kind == "changes" else _allow_families)(schema)
    return {"$schema": _DRAFT, "title": f"opspec {kind}", **schema}


def schema_text(kind: str, data_types: Sequence[str]) -> str:
    return json.dumps(json_schema(kind, data_types), indent=2) + "\n"


def _tidy(part: Any, data_types: Sequence[str]) -> Any:
    """Drops the titles that repeat a key, makes a key that is no name an error, and lists the data types."""
    if isinstance(part, list):
        return [_tidy(item, data_types) for item in part]
    if not isinstance(part, dict):
        return part
    tidied = {
        key: _tidy(value, data_types)
        for key, value in part.items()
        if key != "title" or isinstance(value, dict)
    }
    for pattern, values in tidied.pop("patternProperties", {}).items():
        tidied |= {"propertyNames": {"pattern": pattern}, "additionalProperties": values}
    if tidied.get("format") == DATA_TYPE_FORMAT:
        del tidied["format"]
        tidied["enum"] = list(data_types)
    return tidied


def _spell_out_limits(row: Schema, data_types: Sequence[str]) -> None:
    """The loader parses these texts itself, so the record calls them strings."""
    same_as = {"type": "string", "pattern": r"^same as \w+$"}
    listed = {"type": "array", "items": {"enum": list(data_types)}, "minItems": 1}
    count = {"type": "integer", "minimum": 0}
    closed = {"type": "string", "pattern": r"^\d+( to \d+)?$"}
    unbounded = {"type": "string", "pattern": r"^(\d+ to )?N$"}
    row["types"]["anyOf"] = [listed, {"enum": ["any", *data_types]}, same_as]
    row["ranks"]["anyOf"] = [count, closed, unbounded, {"enum": ["any"]}, same_as]
    row["requiredRanks"]["anyOf"] = [count, closed, {"type": "null"}]


def _list_tolerances(rule: Schema, data_types: Sequence[str]) -> None:
    for name in data_types:
        described = {"description": f"An expression for {name} outputs."}
        rule["properties"].setdefault(name, rule["properties"]["float32"] | described)
    rule["additionalProperties"] = False


def _allow_families(schema: Schema) -> None:
    """With a `family`, an op may leave any key to it, at any depth. One of the two must have each top key."""
    definitions, properties = schema["definitions"], schema["properties"]
    whole = properties["ops"]["additionalProperties"]
    partial = _partial(whole, definitions)
    properties["ops"]["additionalProperties"] = partial
    properties["family"] = {"description": properties["family"]["description"], "allOf": [partial]}

    def each_op(constraint: Schema) -> Schema:
        return {"properties": {"ops": {"additionalProperties": constraint}}}

    schema["if"] = {"required": ["family"]}
    schema["then"] = {
        "allOf": [
            {"if": {"properties": {"family": {"required": [key]}}}, "else": each_op({"required": [key]})}
            for key in definitions["OpDefinition"]["required"]
        ]
    }
    schema["else"] = each_op(whole)


def _allow_changes(schema: Schema) -> None:
    """Any key may be left out or null, a list may be edited, and some entries may be renamed."""
    definitions, described = schema["definitions"], ChangesFile.model_json_schema()
    written = schema["properties"] | {"family": schema["properties"]["ops"]["additionalProperties"]}
    schema["description"] = described["description"]
    schema["properties"] = {
        key: written[key]
        if key == "format"
        else _changed(written[key], definitions, key) | {"description": member["description"]}
        for key, member in described["properties"].items()
    }
    renames = {"type": "string", "description": "Its old name."}
    for name in ("OpDefinition", "Argument", "Dictionary", "Member"):
        definitions[_PARTIAL + name]["properties"]["renames"] = renames
    before = {"type": "string", "description": "The argument that it goes in front of."}
    definitions[_PARTIAL + "Argument"]["properties"]["before"] = before
    for name in ("Check", "CaseDefinition", "Caveat", "ExpectedFailure"):
        definitions[name]["properties"]["replaces"] = {
            "type": "string",
            "description": "The item whose place it takes.",
        }
    enum_edit = schema["properties"]["enums"]["anyOf"][0]["additionalProperties"]["anyOf"][1]
    old_names = {"type": "object", "additionalProperties": renames}
    enum_edit["properties"]["renames"] = {"anyOf": [renames, old_names]}
    enum_edit["additionalProperties"] = {
        "properties": {"renames": renames},
        "required": ["renames"],
        "type": "object",
    }
    # The file itself may add a data type.
    for part in _parts(definitions):
        if "float32" in part.get("enum", ()):
            part["anyOf"] = [{"enum": part.pop("enum")}, {"type": "string", "pattern": _ANY_TYPE}]
    for name in ("ToleranceRule", _PARTIAL + "ToleranceRule"):
        definitions[name]["patternProperties"] = {_ANY_TYPE: definitions[name]["properties"]["float32"]}


def _parts(part: Any) -> list[Schema]:
    inner = part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
    return [
        *([part] if isinstance(part, dict) else []),
        *(nested for item in inner for nested in _parts(item)),
    ]


def _changed(part: Schema, definitions: Schema, key: str) -> Schema:
    """Return what a changes file may say of a value."""
    choices = []
    for choice in map(deepcopy, part.get("anyOf", [part])):
        choice.pop("required", None)
        if "$ref" in choice:
            name = choice["$ref"].removeprefix(_REFERENCE)
            definitions[_PARTIAL + name] = _changed(definitions[name], definitions, key)["anyOf"][0]
            choice["$ref"] = _REFERENCE + _PARTIAL + name
        if "properties" in choice:
            choice["properties"] = {
                name: _changed(member, definitions, name) for name, member in choice["properties"].items()
            }
        if isinstance(choice.get("additionalProperties"), dict):
            choice["additionalProperties"] = _changed(choice["additionalProperties"], definitions, "")
        choices.append(choice)
        if choice.get("type") == "array":
            named = (
                {"anyOf": [{"type": "string"}, {"type": "object"}]} if key in NAMED_BY else choice["items"]
            )
            edits = {"add": choice["items"], "remove": named}
            properties = {
                verb: {"anyOf": [{"type": "array", "items": edit}, edit]} for verb, edit in edits.items()
            }
            choices.append({"type": "object", "properties": properties, "additionalProperties": False})
    described = {"description": part["description"]} if "description" in part else {}
    return described | {"anyOf": [*choices, {"type": "null"}]}


def _partial(part: Schema, definitions: Schema) -> Schema:
    """Return a copy that requires no key. The items of a list stay whole, since lists are not merged."""
    copy = deepcopy(part)
    copy.pop("required", None)
    if "$ref" in copy:
        name = copy["$ref"].removeprefix(_REFERENCE)
        definitions[_PARTIAL + name] = _partial(definitions[name], definitions)
        copy["$ref"] = _REFERENCE + _PARTIAL + name
    if "properties" in copy:
        copy["properties"] = {key: _partial(value, definitions) for key, value in part["properties"].items()}
    if isinstance(copy.get("additionalProperties"), dict):
        copy["additionalProperties"] = _partial(part["additionalProperties"], definitions)
    if "anyOf" in copy:
        copy["anyOf"] = [_partial(choice, definitions) for choice in part["anyOf"]]
    return copy

"""JSON Schemas for editors, generated from the records that the loader validates with.

They see one file at a time. Whether a name exists, or a tensor fits its shape, is left to the loader.
"""

import json
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from opspec_model.proposal import Manifest
from opspec_model.records import Record
from opspec_model.schema import DATA_TYPE_FORMAT, DefinitionFile

type Schema = dict[str, Any]

RECORDS: dict[str, type[Record]] = {"definitions": DefinitionFile, "proposal": Manifest}

_DRAFT = "http://json-schema.org/draft-07/schema#"
_REFERENCE = "#/definitions/"
_PARTIAL = "Partial"


def json_schema(kind: str, data_types: Sequence[str]) -> Schema:
    """In draft 7, which every YAML editor reads."""
    schema: Schema = _tidy(RECORDS[kind].model_json_schema(ref_template=_REFERENCE + "{model}"), data_types)
    schema["definitions"] = schema.pop("$defs")
    if kind == "definitions":
        _spell_out_limits(schema["definitions"]["OperandLimits"]["properties"], data_types)
        _list_tolerances(schema["definitions"]["ToleranceRule"], data_types)
        schema["definitions"]["CaseDefinition"]["oneOf"] = [
            {"required": [key]} for key in ("expect", "throws")
        ]
        _allow_families(schema)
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


def _partial(part: Schema, definitions: Schema) -> Schema:
    """A copy that requires no key. The items of a list stay whole, since lists are not merged."""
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

"""The base of every file schema, and validation that reports file, line and cause."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from opspec_model.errors import InputError, did_you_mean
from opspec_model.sources.yaml_reader import Node


class Record(BaseModel):
    """Keys are camelCase in files, as in WebNN, and snake_case in Python."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        extra="forbid",
        frozen=True,
        defer_build=True,
        use_attribute_docstrings=True,
    )


def validate[R: BaseModel](schema: type[R], node: Node) -> R:
    if not isinstance(node.value, dict):
        raise InputError("expected keys and values, starting with 'format: 1'", node.at())
    try:
        return schema.model_validate(node.value)
    except ValidationError as failure:
        error = min(failure.errors(), key=_priority)
        raise InputError(_explain(schema, node, error), node.at(*error["loc"])) from None


def _priority(error: Any) -> tuple[bool, ...]:
    """A misspelt key also shows as a missing one, and another format or kind of file as unknown keys."""
    names_the_kind = len(error["loc"]) == 1 and error["type"] == "literal_error"
    return error["loc"] != ("format",), not names_the_kind, error["type"] != "extra_forbidden"


def _explain(schema: type[BaseModel], node: Node, error: Any) -> str:
    *parents, key = error["loc"] or ("",)
    if error["type"] == "extra_forbidden":
        entry, file = node.child(*parents), node.at(*error["loc"]).path
        present = (name for name in entry.value if entry.at(name).path == file)
        return f"unknown key '{key}'" + did_you_mean(key, _known_keys(schema) - set(present))
    if error["type"] == "missing":
        owner = f"'{parents[-1]}'" if parents and isinstance(parents[-1], str) else "this entry"
        return "add the line 'format: 1'" if key == "format" else f"{owner} lacks the key '{key}'"
    if error["loc"] == ("format",) and not isinstance(error["input"], int):
        return "write 'format: 1', with a bare number"
    if error["loc"] == ("format",):
        return f"format {error['input']!r} is not one that this release reads; upgrade opspec"
    name = ".".join(str(part) for part in error["loc"] if part != "[key]")
    if error["input"] is None:
        return f"{name} has no value"
    if error["type"] == "value_error":
        return f"{name}: {error['ctx']['error']}".removeprefix(": ")
    if error["type"] == "string_type" and isinstance(error["input"], list):
        return (
            f"{name} should be text, but YAML reads [ ] as a list; if it is JavaScript, put quotes around it"
        )
    expected = "should be keys and values" if error["type"] == "model_type" else error["msg"]
    return f"{name}: {expected.removeprefix('Input ')}, not {error['input']!r:.60}"


def _known_keys(schema: type[BaseModel]) -> set[str]:
    described = schema.model_json_schema()
    parts = [described, *described.get("$defs", {}).values()]
    return {key for part in parts for key in part.get("properties", ())}

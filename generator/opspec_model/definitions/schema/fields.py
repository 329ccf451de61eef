"""Kinds of text that the keys of a definition hold."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from opspec_model.values.idl_types import parse_idl_type

DATA_TYPE_FORMAT = "data-type"
DataTypeName = Annotated[str, Field(json_schema_extra={"format": DATA_TYPE_FORMAT})]
"""A data type's name is one of the values that the definitions give MLOperandDataType."""


@dataclass(frozen=True)
class Matching:
    """A pattern that JSON Schema shows, and that messages put in words."""

    pattern: str
    what: str

    def check(self, text: str) -> str:
        if not re.fullmatch(self.pattern, text, re.ASCII):
            raise ValueError(f"{text!r} is not {self.what}")
        return text

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return AfterValidator(self.check).__get_pydantic_core_schema__(source, handler)

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        return handler(schema) | {"pattern": f"^{self.pattern}$"}


def _number_as_text(value: object) -> object:
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def _checked_idl_type(text: object) -> object:
    if isinstance(text, str):
        parse_idl_type(text)
    return text


def _one_as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


Name = Annotated[str, Matching(r"[A-Za-z][A-Za-z0-9_]*", "a name of letters and digits")]
ProposalName = Annotated[str, Matching(r"[a-z0-9]+(-[a-z0-9]+)*", "a name like integer-matmul")]
EnumValue = Annotated[str, Matching(r"[\w-]+", "an enum value of letters, digits and hyphens")]
OneOrMore = Annotated[list[str], BeforeValidator(_one_as_list, json_schema_input_type=list[str] | str)]
HeadingId = Annotated[str, Matching(r"[a-z][a-z0-9-]*", "an id of small letters, digits and hyphens")]
Expression = Annotated[str, BeforeValidator(_number_as_text, json_schema_input_type=str | float)]
IdlTypeText = Annotated[str, BeforeValidator(_checked_idl_type)]

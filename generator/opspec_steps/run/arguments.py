"""Converts a call's arguments by the Web IDL of the text that is being run, into the values of steps."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from opspec_model.sources.bikeshed.idl import IdlMember
from opspec_model.sources.bikeshed.spec import BUILDER
from opspec_model.values import webidl
from opspec_model.values.graph import Tensor
from opspec_model.values.idl_types import ANY, BUFFER_SOURCE, BUILT_IN, OPERAND, IdlType, parse_idl_type
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.js_values import BigInt, Special, read_number
from opspec_steps.run.library import Library
from opspec_steps.run.values import ABSENT, DESCRIPTOR, Struct

MAX_TYPE_DEPTH = 8
"""A type that is nested more deeply, as one that holds itself is, is not converted."""

_BUFFER_SOURCES = ("AllowSharedBufferSource", "BufferSource")
_FOREIGN_INTERFACES = ("GPUDevice",)
INPUT_NAME = "[[name]]"
"""An input has this slot, and a constant lacks it."""
STRANGER = "(stranger)"
"""A field of the builder. It names the operands that come from another builder: `b`, or `inputs[1]`."""


type Attributes = Callable[[Struct, Iterable[str]], dict[str, Any]]
"""It reads some attributes of an object that is passed where a dictionary is needed."""


@dataclass(frozen=True)
class FormalParameter:
    """An argument, or a member of an argument's dictionary."""

    idl_type: IdlType
    default: Any
    is_required: bool
    members: dict[str, "FormalParameter"] | None = None


class Signature:
    def __init__(self, library: Library, method: IdlMember, descriptor_members: frozenset[str]) -> None:
        self._library, self._descriptor_members = library, descriptor_members
        self.enums: dict[str, list[str]] = {}
        self.parameters = {argument.name: self._argument(argument) for argument in method.arguments or ()}

    def fit(self, values: list[Any]) -> tuple[bool, int, list[int]]:
        """Rate it as an overload for a call: by the number of arguments, and then by their kinds."""
        parameters = list(self.parameters.values())
        has_enough = len(values) >= sum(parameter.is_required for parameter in parameters)
        return has_enough, min(len(values), len(parameters)), list(map(_fit, parameters, values or [None]))

    def convert(self, values: list[Any], builder: Struct, attributes: Attributes) -> dict[str, Any]:
        """Return the arguments by name, in order. Raises InvalidCall."""
        converted = {}
        for index, (name, argument) in enumerate(self.parameters.items()):
            value = values[index] if index < len(values) else None
            # An undefined that is passed for a required argument is converted as any other value is.
            is_passed = argument.is_required and index < len(values)
            if value is None and not is_passed and (value := argument.default) is None:
                converted[name] = _absent(argument, name)
            elif argument.members is None:
                converted[name] = self.held(
                    webidl.convert(value, argument.idl_type, self.enums, name), name, builder
                )
            else:
                fields = {}
                if isinstance(value, Struct):
                    value = attributes(value, argument.members)
                for key, member in webidl.convert_options(value, argument.members, self.enums, name).items():
                    if member is None:
                        _absent(argument.members[key], key)
                    else:
                        fields[key] = self.held(member, key, builder)
                converted[name] = Struct(argument.idl_type.name, fields, frozenset(argument.members))
        return converted

    def held(self, value: Any, name: str, builder: Struct, index: int = 0) -> Any:
        """Return a converted value as steps hold it."""
        if type(value) is list:
            return [
                item if type(item) is int else self.held(item, name, builder, at)
                for at, item in enumerate(value)
            ]
        if type(value) is dict:
            return {key: self.held(item, name, builder) for key, item in value.items()}
        if not isinstance(value, Tensor):
            return int(value) if type(value) is BigInt else value
        if (stranger := builder.fields.get(STRANGER)) and stranger in (name, f"{name}[{index}]"):
            builder = new_builder()
        operand = self.operand(name, value.data_type, [*map(int, value.shape)], builder)
        if value.constant:
            del operand.fields[INPUT_NAME]
        return operand

    def operand(self, name: str, data_type: Any, shape: Any, builder: Any) -> Struct:
        key = "dimensions" if "dimensions" in self._descriptor_members else "shape"
        descriptor = Struct(DESCRIPTOR, {"dataType": data_type, key: shape}, self._descriptor_members)
        slots = {"[[builder]]": builder, "[[descriptor]]": descriptor, INPUT_NAME: name}
        return Struct(OPERAND, slots, name=name)

    def _argument(self, argument: IdlMember) -> FormalParameter:
        if not self._library.ancestry(argument.type):
            return self._parameter(argument)
        members = {
            key: self._parameter(member) for key, member in self._library.members(argument.type).items()
        }
        return replace(self._parameter(argument), idl_type=IdlType(argument.type), members=members)

    def _parameter(self, member: IdlMember) -> FormalParameter:
        idl_type = self._resolved(member.type, 0)
        if member.enforces_range:
            idl_type = replace(idl_type, enforce_range=True)
        return FormalParameter(idl_type, default_of(member), member.is_required)

    def _resolved(self, written: str | IdlType, depth: int) -> IdlType:
        """Return a type with its typedefs followed. What opspec cannot convert becomes `any`."""
        if isinstance(written, str) and (record := re.fullmatch(r"\s*record<\s*\w+\s*,(.+)>\s*", written)):
            return (
                IdlType("record", (self._resolved(record[1], depth + 1),)) if depth <= MAX_TYPE_DEPTH else ANY
            )
        if written in ("unrestricted double", "unrestricted float"):
            return IdlType("MLNumber")
        try:
            idl_type = parse_idl_type(written.removesuffix("?")) if isinstance(written, str) else written
        except ValueError:
            return ANY
        definition = self._library.definition(idl_type.name)
        if depth > MAX_TYPE_DEPTH:
            return ANY
        if idl_type.parts or idl_type.name in BUILT_IN:
            return replace(idl_type, parts=tuple(self._resolved(part, depth + 1) for part in idl_type.parts))
        if idl_type.name in _BUFFER_SOURCES:
            return BUFFER_SOURCE
        if (definition and definition.kind == "interface") or idl_type.name in _FOREIGN_INTERFACES:
            return IdlType("interface", (idl_type,))
        if definition and definition.kind == "typedef":
            return self._resolved(definition.head.removeprefix("typedef").rpartition(" ")[0], depth + 1)
        if (values := self._library.enum(idl_type.name)) is None:
            return ANY
        self.enums[idl_type.name] = values
        return idl_type


def new_builder(has_built: Any = False, stranger: str | None = None) -> Struct:
    """Return a builder for an op that runs alone."""
    return Struct(BUILDER, {"[[hasBuilt]]": has_built, STRANGER: stranger})


def _fit(parameter: FormalParameter, value: Any) -> int:
    """An interface takes only its own objects, a dictionary any other object, and a primitive the rest."""
    if parameter.idl_type.name == "interface":
        return 3 if isinstance(value, Struct) and value.kind == parameter.idl_type.parts[0].name else 0
    is_dictionary = webidl.is_object(value) or value in (None, Special.NULL)
    return 1 if parameter.members is None else 2 if is_dictionary else 0


def _absent(parameter: FormalParameter, name: str) -> Any:
    if parameter.is_required:
        raise InvalidCall("is required", name)
    return ABSENT


def default_of(member: IdlMember) -> Any:
    text = member.default
    try:
        return None if text is None else read_number(json.loads(text))
    except ValueError:
        return text

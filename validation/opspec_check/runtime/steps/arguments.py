"""Converts a call's arguments by the Web IDL of the text that is being run."""

import json
import re
from collections.abc import Callable
from typing import Any

from opspec_check.runtime import webidl
from opspec_check.runtime.errors import InvalidCall
from opspec_check.runtime.steps.library import Library
from opspec_check.runtime.steps.values import ABSENT, DESCRIPTOR, OPERAND, Struct
from opspec_model.bikeshed.idl import IdlMember
from opspec_model.graph import Tensor
from opspec_model.idl_types import BUILT_IN, IdlType
from opspec_model.js_values import Special, read_number

MAX_TYPE_DEPTH = 8
"""A type that is nested more deeply, as one that holds itself is, is not converted."""

STRANGER = "(stranger)"
"""A field of the builder: the name of an argument or an option whose operands come from another builder."""

type _Converter = Callable[[Any, Struct], Any]
"""Takes the value and the builder."""


class Signature:
    def __init__(self, library: Library, method: IdlMember, descriptor_members: frozenset[str]) -> None:
        self.library, self.descriptor_members = library, descriptor_members
        self._arguments = [(it, self._member(it, 0)) for it in method.arguments or ()]

    def convert(self, values: list[Any], builder: Struct) -> dict[str, Any]:
        """By name, in order. Raises InvalidCall."""
        return {
            argument.name: convert(values[index] if index < len(values) else None, builder)
            for index, (argument, convert) in enumerate(self._arguments)
        }

    def _member(self, member: IdlMember, depth: int, is_optional: bool = False) -> _Converter:
        words = member.text.partition(member.type)[0]
        attribute = "[EnforceRange] " * ("EnforceRange" in words and "EnforceRange" not in member.type)
        convert = self._converter(attribute + member.type, member.name, depth)
        is_optional = "optional" in words or (is_optional and "required" not in words)
        default = _default(member.default)

        def convert_member(value: Any, builder: Struct) -> Any:
            if value is None and (value := default) is None:
                if is_optional:
                    return ABSENT
                raise InvalidCall("is required", member.name)
            return convert(value, builder)

        return convert_member

    def _converter(self, type: str, name: str, depth: int) -> _Converter:
        type = type.removesuffix("?")
        bare = re.sub(r"^\[[^\]]*\] ?", "", type)
        definition = self.library.definition(bare)
        if depth > MAX_TYPE_DEPTH:
            return lambda value, _: value
        if bare == OPERAND:
            return lambda value, builder: self._operand(value, builder, name)
        if element := re.fullmatch(r"(?:sequence|FrozenArray)<(.+)>", bare):
            return _sequence(self._converter(element[1], name, depth + 1), name)
        if bare.startswith("("):
            parts = bare[1:-1].split(" or ")
            return _union([(part, self._converter(part, name, depth + 1)) for part in parts])
        if definition and definition.kind == "dictionary":
            return self._dictionary(bare, name, depth)
        if bare not in BUILT_IN and definition and definition.kind == "typedef":
            return self._converter(
                definition.head.removeprefix("typedef").rpartition(" ")[0].strip(), name, depth + 1
            )
        if bare not in BUILT_IN and self.library.enum(bare) is None:
            return lambda value, _: value
        return _primitive(IdlType(bare, enforce_range="EnforceRange" in type), self.library.enum(bare), name)

    def _operand(self, value: Any, builder: Struct, name: str) -> Struct:
        if not isinstance(value, Tensor):
            raise InvalidCall("must be an MLOperand", name)
        key = "dimensions" if "dimensions" in self.descriptor_members else "shape"
        fields = {"dataType": value.data_type, key: [*map(int, value.shape)]}
        descriptor = Struct(DESCRIPTOR, fields, self.descriptor_members)
        if builder.fields.get(STRANGER) == name:
            builder = Struct(builder.kind, {"[[hasBuilt]]": False})
        return Struct(OPERAND, {"[[builder]]": builder, "[[descriptor]]": descriptor}, name=name)

    def _dictionary(self, kind: str, name: str, depth: int) -> _Converter:
        members = self.library.members(kind)
        # One level of dictionaries is all that ops have, and more could take time without bound.
        converters = {key: self._member(it, depth + MAX_TYPE_DEPTH // 2, True) for key, it in members.items()}
        known = frozenset(members)

        def convert(value: Any, builder: Struct) -> Struct:
            if value is Special.NULL:
                value = {}
            if not isinstance(value, dict):
                raise InvalidCall("must be a dictionary", name)
            fields = {}
            for key, convert_member in converters.items():
                if (converted := convert_member(value.get(key), builder)) is not ABSENT:
                    fields[key] = converted
            return Struct(kind, fields, known)

        return convert


def _default(text: str | None) -> Any:
    try:
        return None if text is None else read_number(json.loads(text))
    except ValueError:
        return text


def _sequence(convert_item: _Converter, name: str) -> _Converter:
    def convert(value: Any, builder: Struct) -> list[Any]:
        if not isinstance(value, list | tuple):
            raise InvalidCall("must be a sequence", name)
        return [convert_item(item, builder) for item in value]

    return convert


def _union(alternatives: list[tuple[str, _Converter]]) -> _Converter:
    def convert(value: Any, builder: Struct) -> Any:
        wanted = isinstance(value, list | tuple), isinstance(value, Tensor)
        fitting = (it for type, it in alternatives if ("sequence<" in type, type == OPERAND) == wanted)
        return next(fitting, alternatives[0][1])(value, builder)

    return convert


def _primitive(to: IdlType, enum: list[str] | None, name: str) -> _Converter:
    enums = {} if enum is None else {to.name: enum}

    def convert(value: Any, _: Struct) -> Any:
        converted = webidl.convert(value, to, enums, name)
        return int(converted) if isinstance(converted, int) and not isinstance(converted, bool) else converted

    return convert

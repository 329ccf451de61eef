"""A spec's IDL, in the terms of a definition."""

import json
from dataclasses import dataclass, replace
from typing import Any

from opspec_model.sources.bikeshed.idl import IdlMember
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.idl_types import BUILT_IN, OPERAND, parse_idl_type

_CORE_METHODS = ("input", "constant", "build")


@dataclass(frozen=True)
class IdlParameter:
    """An argument or a member of a dictionary."""

    type: str
    default: Any = None
    is_optional: bool = False
    """Whether it is an operand among the arguments that a call may leave out."""


def methods(spec: Spec) -> dict[str, IdlMember]:
    return {name: method for name, method in spec.methods.items() if name not in _CORE_METHODS}


def arguments(method: IdlMember) -> dict[str, IdlParameter]:
    return {
        argument.name: replace(
            declared(argument), is_optional=argument.type == OPERAND and not argument.is_required
        )
        for argument in method.arguments or ()
        if argument.name != "options"
    }


def members(spec: Spec, dictionary: str) -> dict[str, IdlParameter]:
    return {name: declared(member) for name, member in spec.own_members(dictionary).items()}


def declared(member: IdlMember) -> IdlParameter:
    words = member.text.partition(" = ")[0].removesuffix(member.name).split()
    type = " ".join(word for word in words if word not in ("required", "optional"))
    try:
        default = json.loads(member.default or "null")
    except ValueError:
        default = None
    return IdlParameter(type, None if isinstance(default, list | dict) else default)


def leaves(type: str) -> set[str]:
    try:
        return parse_idl_type(type).leaves()
    except ValueError:
        return {type}


def is_expressible(type: str, spec: Spec) -> bool:
    return leaves(type) <= BUILT_IN | spec.enums.keys()


def same_type(a: str, b: str) -> bool:
    return "".join(a.split()) == "".join(b.split())

"""Converts JavaScript values to Web IDL types, as a browser's bindings do."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from opspec_model.values.graph import Tensor
from opspec_model.values.idl_types import ANY, BUFFER_SOURCE, OPERAND, IdlType
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.js_values import BigInt, JsObject, PlatformObject, Special, js_literal, plain_literal
from opspec_model.values.operand import Buffer, Operand

type Enums = Mapping[str, Sequence[str]]

INTEGER_RANGES = {"long": (-(2**31), 2**31 - 1), "unsigned long": (0, 2**32 - 1)}
_DECIMAL = re.compile(r"[-+]?(Infinity|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)", re.ASCII)
_PREFIXED = re.compile(r"0(x[\da-f]+|o[0-7]+|b[01]+)", re.ASCII | re.I)
_TYPED_ARRAY = re.compile(r"(?:Big)?((?:Float|Int|Uint)\d+)(?:Clamped)?Array")


class DeclaredMember(Protocol):
    """A member of a dictionary, whether a definition or a specification's IDL declares it."""

    @property
    def idl_type(self) -> IdlType: ...

    @property
    def default(self) -> Any: ...


def describe(value: object) -> str:
    """Return a value as a message names it."""
    match value:
        case None | Special() | bool():
            return js_literal(value)
        case Operand() | Tensor():
            return "an MLOperand"
        case PlatformObject():
            return f"an {value.kind}"
        case BigInt():
            return f"the BigInt {value}"
        case int() | float():
            return f"the number {_to_string(value)}"
        case str():
            return repr(value[:40])
    return "an array" if isinstance(value, list | tuple) else "an object"


def convert(value: Any, to: IdlType, enums: Enums, what: str) -> Any:
    if to.name == OPERAND:
        if not _is_object_of(OPERAND, value):
            raise InvalidCall(f"must be an MLOperand, not {describe(value)}", what)
        return value
    if to.name in INTEGER_RANGES:
        if type(value) in (int, float) and 0 <= value < 2**31:
            return int(value)
        return _to_integer(_to_number(value, what), to, what)
    if to.name == ANY.name:
        return value
    if to.name == "interface":
        if not _is_object_of(to.parts[0].name, value):
            raise InvalidCall(f"must be an {to.parts[0].name}, not {describe(value)}", what)
        return value
    if to.name == BUFFER_SOURCE.name:
        if not isinstance(value, Buffer):
            raise InvalidCall(f"must be an ArrayBuffer or a view, not {describe(value)}", what)
        return value
    if to.name == "record":
        if not is_object(value):
            raise InvalidCall(f"must be an object, not {describe(value)}", what)
        entries = value.items() if isinstance(value, dict) else ()
        return {key: convert(item, to.parts[0], enums, f"{what}.{key}") for key, item in entries}
    if to.name == "sequence":
        items = _iterate(value)
        if items is None:
            raise InvalidCall(f"must be a sequence, not {describe(value)}", what)
        return [convert(item, to.parts[0], enums, f"{what}[{index}]") for index, item in enumerate(items)]
    if to.name == "union":
        return convert(value, _alternative(value, to), enums, what)
    if to.name == "MLNumber":
        value = value.primitives.number if isinstance(value, JsObject) else value
        return value if type(value) in (int, BigInt) else _to_number(value, what)
    if to.name in ("double", "float"):
        return _to_finite(_to_number(value, what), to.name, what)
    if to.name == "boolean":
        return _to_boolean(value)
    if value is Special.SYMBOL:
        raise InvalidCall("must be a string, not a symbol", what)
    text = _to_string(value)
    if to.name in enums and text not in enums[to.name]:
        raise InvalidCall(f"must be one of {', '.join(enums[to.name])}, not {describe(value)}", what)
    return text


def convert_options(
    value: Any, members: Mapping[str, DeclaredMember], enums: Enums, what: str = "options"
) -> dict[str, Any]:
    """Return every member, with its default or None where it is absent. Unknown members are ignored."""
    if isinstance(value, (int, float, str)) or value is Special.SYMBOL:
        raise InvalidCall(f"must be a dictionary, not {describe(value)}", what)
    given = value if isinstance(value, dict) else {}
    options: dict[str, Any] = {}
    for name, member in members.items():
        chosen = member.default if given.get(name) is None else given[name]
        options[name] = None if chosen is None else convert(chosen, member.idl_type, enums, f"{what}.{name}")
    return options


def as_passed(written: Any, to: IdlType) -> Any:
    """Return a file's value as a script would pass it.

    An integer of 2^53 or more is written out as a BigInt, which only an MLNumber takes. For any other type
    it becomes the nearest Number.
    """
    if isinstance(written, list):
        return [as_passed(item, to) for item in written]
    is_rounded = type(written) is int and abs(written) >= 2**53 and "MLNumber" not in to.leaves()
    return _to_number(written, "") if is_rounded else written


def is_object(value: object) -> bool:
    return not (
        value is None or isinstance(value, int | float | str) or value in (Special.NULL, Special.SYMBOL)
    )


def _is_object_of(interface: str, value: object) -> bool:
    if isinstance(value, PlatformObject):
        return value.kind == interface
    return interface == OPERAND and isinstance(value, (Operand, Tensor))


def _iterate(value: object) -> Sequence[Any] | None:
    if isinstance(value, Buffer) and (kind := _TYPED_ARRAY.fullmatch(value.kind)):
        numbers: list[Any] = np.frombuffer(value.content, kind[1].lower()).tolist()
        return [BigInt(number) for number in numbers] if value.kind.startswith("Big") else numbers
    return value if isinstance(value, list | tuple) else None


def _alternative(value: object, union: IdlType) -> IdlType:
    wanted = OPERAND if _is_object_of(OPERAND, value) else "sequence" if _iterate(value) is not None else None
    primitives = [part for part in union.parts if part.name not in (OPERAND, "sequence")]
    return next((part for part in union.parts if part.name == wanted), (primitives or union.parts)[0])


def _to_number(value: object, what: str) -> float:
    if isinstance(value, JsObject):
        return _to_number(value.primitives.number, what)
    if isinstance(value, BigInt) or value is Special.SYMBOL:
        raise InvalidCall(f"must be a number, not {describe(value)}", what)
    if isinstance(value, int) and value.bit_length() > 1000:
        return math.inf if value > 0 else -math.inf
    if isinstance(value, int | float):
        return float(value)
    if value is Special.NULL:
        return 0.0
    text = _to_string(value).strip() or "0"
    if _PREFIXED.fullmatch(text):
        return _to_number(int(text, 0), what)
    return float(text) if _DECIMAL.fullmatch(text) else math.nan


def _to_integer(number: float, to: IdlType, what: str) -> int:
    low, high = INTEGER_RANGES[to.name]
    if to.enforce_range and not (math.isfinite(number) and low <= int(number) <= high):
        raise InvalidCall(f"must be in the range of {to.name}, not {_to_string(number)}", what)
    return (int(number) - low) % 2**32 + low if math.isfinite(number) else 0


def _to_finite(number: float, name: str, what: str) -> float:
    if name == "float":
        with np.errstate(over="ignore"):
            number = float(np.float32(number))
    if not math.isfinite(number):
        raise InvalidCall(f"must be a finite {name}, not {_to_string(number)}", what)
    return number


def _to_boolean(value: object) -> bool:
    if isinstance(value, int | float | str):
        return bool(value) and value == value
    return value is not None and value is not Special.NULL


def _to_string(value: object) -> str:
    match value:
        case str():
            return value
        case JsObject():
            return value.primitives.text
        case None | Special() | int() | float():
            return plain_literal(value)
        case list() | tuple():
            return ",".join("" if item in (None, Special.NULL) else _to_string(item) for item in value)
    return "[object Object]"

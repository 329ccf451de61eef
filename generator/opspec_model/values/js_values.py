"""JavaScript's values, as Python holds them and as JSON and source code spell them."""

import json
import math
import re
from collections.abc import Callable
from enum import Enum
from typing import Any, NamedTuple

_SPELLED = {text: float(text) for text in ("NaN", "Infinity", "-Infinity", "-0")}


class BigInt(int):
    """A JavaScript BigInt, which Web IDL accepts as an MLNumber and as no other number."""


class Primitives(NamedTuple):
    number: object
    text: str


class JsObject(dict[str, Any]):
    """An object whose own `valueOf` or `toString` says which number and which string it stands for."""

    primitives: Primitives


class PlatformObject:
    """An object of one of a spec's interfaces, such as an MLTensor."""

    __slots__ = ()
    kind: str


class Special(Enum):
    """JavaScript values that Python lacks. None stands for undefined."""

    NULL = "null"
    FUNCTION = "a function"
    SYMBOL = "a symbol"


def read_number(value: Any) -> Any:
    """Return the number that a value of a case file spells, or the value itself. Raises ValueError."""
    if isinstance(value, str):
        return _SPELLED.get(value, value)
    if isinstance(value, dict) and value.keys() == {"bigint"}:
        try:
            return BigInt(value["bigint"])
        except (TypeError, ValueError, OverflowError):
            raise ValueError(f"{value['bigint']!r:.40} is not an integer") from None
    return value


def spell_number(number: float) -> Any:
    if isinstance(number, int):
        return {"bigint": str(number)} if isinstance(number, BigInt) or abs(number) >= 2**53 else number
    if math.isfinite(number):
        return "-0" if number == 0 and math.copysign(1, number) < 0 else number
    return json.dumps(number)


def js_literal(value: object, own: Callable[[Any], str | None] = lambda _: None) -> str:
    """Return a value as JavaScript source. `own` may spell any value, at any depth, in its own way."""
    if (spelled := own(value)) is not None:
        return spelled
    match value:
        case None:
            return "undefined"
        case Special():
            return str(value.value)
        case str():
            return "'" + json.dumps(value)[1:-1].replace("'", "\\'") + "'"
        case list():
            return f"[{', '.join(js_literal(item, own) for item in value)}]"
        case dict():
            entries = ((js_key(key), js_literal(item, own)) for key, item in value.items())
            return "{" + ", ".join(f"{key}: {item}" for key, item in entries) + "}"
        case int() if isinstance(value, BigInt) or abs(value) >= 2**53:
            return f"{value}n"
    return re.sub(r"e([-+])0", r"e\1", json.dumps(value)).removesuffix(".0")


def plain_literal(value: object) -> str:
    """Return a value as Web IDL and numbered steps spell it: an integer of any size has no suffix."""
    return js_literal(value).removesuffix("n") if isinstance(value, int) else js_literal(value)


def js_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) else js_literal(name)

"""JavaScript's values, as Python holds them and as JSON and source code spell them."""

import json
import math
import re
from enum import Enum
from typing import Any

_SPELLED = {text: float(text) for text in ("NaN", "Infinity", "-Infinity", "-0")}


class BigInt(int):
    """A JavaScript BigInt, which Web IDL accepts as an MLNumber and as no other number."""


class Special(Enum):
    """JavaScript values that Python lacks. None stands for undefined."""

    NULL = "null"
    FUNCTION = "a function"
    SYMBOL = "a symbol"


def read_number(value: Any) -> Any:
    """The number that a value of a case file spells, or the value itself. Raises ValueError."""
    if isinstance(value, str):
        return _SPELLED.get(value, value)
    if isinstance(value, dict) and value.keys() == {"bigint"}:
        try:
            return BigInt(value["bigint"])
        except (TypeError, ValueError, OverflowError):
            raise ValueError(f"{value['bigint']!r:.40} is not an integer") from None
    return value


def spell_number(number: float) -> Any:
    """The reverse of `read_number`."""
    if isinstance(number, int):
        return {"bigint": str(number)} if isinstance(number, BigInt) or abs(number) >= 2**53 else number
    if math.isfinite(number):
        return "-0" if number == 0 and math.copysign(1, number) < 0 else number
    return json.dumps(number)


def js_literal(value: bool | float | str) -> str:
    if isinstance(value, str):
        return "'" + json.dumps(value)[1:-1].replace("'", "\\'") + "'"
    return re.sub(r"e([-+])0", r"e\1", json.dumps(value)).removesuffix(".0")

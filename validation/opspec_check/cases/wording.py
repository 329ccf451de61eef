"""Numbers, tensors and calls as messages show them."""

import json
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from opspec_check.graph.data_types import Array, narrow

SMALL = 12
"""The most elements that a message lists."""


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def columns(rows: Iterable[list[str]]) -> list[str]:
    """A line for each row, with the cells aligned."""
    table = list(rows)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]


def show_number(number: float, data_type: str = "float64") -> str:
    """The shortest digits that tell a value from its neighbours in its type."""
    if isinstance(number, int):
        return str(number)
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "+∞" if number > 0 else "-∞"
    if number.is_integer() and abs(number) < 2**24:
        return f"{number:.0f}"
    is_narrow = data_type in ("float16", "float32")
    rounded: Any = narrow(np.asarray(number), data_type)[()] if is_narrow else number
    return str(rounded if 0 < abs(rounded) < math.inf else number).removesuffix(".0")


def show_tensor(array: Array, limit: int = SMALL) -> str:
    data_type = array.dtype.name
    values = [show_number(value, data_type) for value in array.flat[:limit].tolist()]
    listed = ", ".join(values + ["…"] * (array.size > limit))
    return f"{data_type} {list(array.shape)} = [{listed}]"


def show_call(operator: dict[str, Any]) -> str:
    values = [value for group in operator["arguments"] for value in group.values()]
    listed = ", ".join(json.dumps(value, ensure_ascii=False).replace('"', "") for value in values)
    return f"{operator['name']}({listed if len(listed) <= 200 else listed[:200] + '…'})"

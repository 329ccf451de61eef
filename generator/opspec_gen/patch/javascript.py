"""Case data as JavaScript source, laid out as WPT's files are."""

import json
import re
import textwrap
from itertools import groupby
from typing import Any

from opspec_model.data_types import compact
from opspec_model.graph import Tensor
from opspec_model.js_values import BigInt, Special, js_literal

_WIDTH = 80
_SHORTEST_FILL = 16


class Code(str):
    """JavaScript to print as it is."""


def literal(value: Any, indent: str = "", taken: int = 0) -> str:
    """On one line if that fits beside `taken` characters; otherwise one entry a line."""
    if not isinstance(value, dict | list):
        return _scalar(value)
    inner = indent + "  "
    if isinstance(value, dict):
        keys = [key if re.fullmatch(r"[A-Za-z]\w*", key, re.ASCII) else js_literal(key) for key in value]
        entries = [
            f"{key}: {literal(item, inner, len(key) + 2)}"
            for key, item in zip(keys, value.values(), strict=True)
        ]
    else:
        entries = [literal(item, inner) for item in value]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    one_line = opening + ", ".join(entries) + closing
    if "\n" not in one_line and len(indent) + taken + len(one_line) < _WIDTH:
        return one_line
    if isinstance(value, list) and all(isinstance(item, Code) for item in value):
        # NULs hold the place of the spaces inside an entry, where a line must not break.
        packed = " ".join(entry.replace(" ", "\0") + "," for entry in entries)
        lines = textwrap.wrap(packed, _WIDTH - len(inner), break_long_words=False, break_on_hyphens=False)
        entries = [line.replace("\0", " ").removesuffix(",") for line in lines]
    return opening + "\n" + "".join(f"{inner}{entry},\n" for entry in entries) + indent + closing


def tensor_data(tensor: Tensor) -> Code | list[Code]:
    """Long runs become fills. WPT reads a lone number as a fill only if there are several elements."""
    values, data_type = compact(tensor.array), tensor.data_type
    if values.size < tensor.size and values.size == 1:
        fill = number(values.item(), data_type)
        return _fill(tensor.size, fill) if data_type.endswith("64") else fill
    entries: list[Code] = []
    for spelled, run in groupby(number(item, data_type) for item in tensor.array.ravel().tolist()):
        count = len(list(run))
        entries += [Code(f"...{_fill(count, spelled)}")] if count >= _SHORTEST_FILL else [spelled] * count
    return entries


def number(value: float, data_type: str = "") -> Code:
    is_long = isinstance(value, int) and (data_type.endswith("int64") or abs(value) >= 2**53)
    return Code(f"{value}n" if is_long or isinstance(value, BigInt) else json.dumps(value).removesuffix(".0"))


def _fill(count: int, spelled: str) -> Code:
    return Code(f"new Array({count}).fill({spelled})")


def _scalar(value: Any) -> str:
    if isinstance(value, Code):
        return value
    if isinstance(value, Special):
        return value.value
    return js_literal(value) if isinstance(value, str | bool) else number(value)

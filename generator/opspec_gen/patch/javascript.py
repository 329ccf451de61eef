"""Case data as JavaScript source, laid out as WPT's files are."""

import textwrap
from itertools import groupby
from typing import Any

from opspec_model.values.data_types import compact
from opspec_model.values.graph import Tensor
from opspec_model.values.js_values import BigInt, js_key, js_literal

_WIDTH = 80
_SHORTEST_FILL = 16


class Code(str):
    """A string of this class is JavaScript, and is printed as it is."""


def literal(value: Any, indent: str = "", taken: int = 0) -> str:
    """Print a value on one line if that fits beside `taken` characters, and else one entry a line."""
    if not isinstance(value, dict | list):
        return value if isinstance(value, Code) else js_literal(value)
    inner = indent + "  "
    if isinstance(value, dict):
        keys = list(map(js_key, value))
        entries = [
            key if isinstance(item, Code) and item == key else f"{key}: {literal(item, inner, len(key) + 2)}"
            for key, item in zip(keys, value.values(), strict=True)
        ]
    else:
        entries = [literal(item, inner) for item in value]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    one_line = opening + ", ".join(entries) + closing
    if "\n" not in one_line and len(indent) + taken + len(one_line) < _WIDTH:
        return one_line
    if isinstance(value, list) and all(isinstance(item, Code) and "\n" not in item for item in value):
        # NULs hold the place of the spaces inside an entry, where a line must not break.
        packed = " ".join(entry.replace(" ", "\0") + "," for entry in entries)
        lines = textwrap.wrap(packed, _WIDTH - len(inner), break_long_words=False, break_on_hyphens=False)
        entries = [line.replace("\0", " ").removesuffix(",") for line in lines]
    return opening + "\n" + "".join(f"{inner}{entry},\n" for entry in entries) + indent + closing


def tensor_data(tensor: Tensor) -> Code | list[Code]:
    """Long runs become fills. WPT reads a lone number as a fill only if there are several elements."""
    values, data_type = compact(tensor.array), tensor.data_type
    if values.size < tensor.size and values.size == 1:
        fill = _element(values.item(), data_type)
        return _fill(tensor.size, fill) if data_type.endswith("64") else fill
    entries: list[Code] = []
    for spelled, run in groupby(_element(item, data_type) for item in tensor.array.ravel().tolist()):
        count = len(list(run))
        entries += [Code(f"...{_fill(count, spelled)}")] if count >= _SHORTEST_FILL else [spelled] * count
    return entries


def _element(value: float, data_type: str) -> Code:
    is_long = isinstance(value, int) and data_type.endswith("int64")
    return Code(js_literal(BigInt(value) if is_long else value))


def _fill(count: int, spelled: str) -> Code:
    return Code(f"new Array({count}).fill({spelled})")

"""Numbers, tensors and calls as messages show them."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from opspec_model.values.data_types import TYPES, Array, DataType, is_uniform, type_name
from opspec_model.values.graph import Call, Reference, Tensor
from opspec_model.values.js_values import Special, js_literal

SMALL = 12
"""The most elements that a message lists."""
_LONGEST_CALL = 2000


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(names: Sequence[str], most: int = 4) -> str:
    """Return a list such as "a, b and 3 more", which names at most `most`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def columns(rows: Iterable[list[str]]) -> list[str]:
    """Return a line for each row, with the cells aligned."""
    table = list(rows)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]


@np.errstate(all="ignore")
def show_number(number: Any, data_type: str | None = None, digits: int = 17) -> str:
    """Return the fewest digits that tell a number from its neighbours in its type, but at most `digits`.

    Left out, the type is that of a numpy scalar, or else float64.
    """
    held_as = TYPES[data_type or (number.dtype.name if isinstance(number, np.generic) else "float64")]
    if isinstance(number, int) or not held_as.is_float:
        return str(int(number))
    value, rounded = float(number), held_as.dtype.type
    if not math.isfinite(value):
        return json.dumps(value)
    if not 0 < abs(rounded(value)) < math.inf:
        rounded = float  # a number beyond its type is shown as it is
    held = float(rounded(value))
    # A whole number is shown in full, as 65504 is, unless it stands for a round one.
    is_whole = held.is_integer() and abs(held) < 1e6
    counts = (1, 2) if is_whole else range(_fewest_digits(rounded(value)), digits)
    shortened = (float(f"{held:.{count}g}") for count in counts)
    value = next((short for short in shortened if rounded(short) == held), float(f"{held:.{digits}g}"))
    return repr(value).removesuffix(".0") if abs(value) < 1e6 else np.format_float_scientific(value, trim="-")


def _fewest_digits(number: Any) -> int:
    """Return a count of digits below which none will do. numpy knows it for its own types."""
    if not isinstance(number, float | np.floating):
        return 1
    significand = np.format_float_scientific(number, trim="-").partition("e")[0]
    return len(significand.lstrip("-").replace(".", ""))


def show_overflow(kind: DataType) -> str:
    """Say what a cast to a float type makes of a number past its range."""
    return "NaN" if math.isnan(kind.overflow) else f"+/-{js_literal(kind.overflow)}"


def show_format(kind: DataType) -> str:
    """Complete "The type is …", for a float type."""
    fraction = kind.precision - 1
    specials = {math.nan: ("no NaN", "a NaN"), math.inf: ("no infinities", "infinities")}
    has = [words[kind.holds(number)] for number, words in specials.items()]
    return (
        f"a floating point format with a sign bit, {kind.bits - 1 - fraction} exponent bits with a bias of "
        f"{1 - kind.min_exponent}, and {plural(fraction, 'fraction bit')}. It has {' and '.join(has)}. "
        f"Its largest finite value is {js_literal(kind.largest)}, and a cast of a value that is out of range "
        f"gives {show_overflow(kind)}"
    )


def show_descriptor(data_type: str, shape: Iterable[int]) -> str:
    return f"{data_type} {list(shape)}"


def show_tensor(tensor: Tensor, limit: int = SMALL) -> str:
    """Show a tensor's descriptor and its first elements."""
    descriptor = show_descriptor(tensor.data_type, tensor.shape)
    if tensor.data is None:
        return descriptor
    values = [show_number(value, tensor.data_type) for value in tensor.data.flat[:limit]]
    return f"{descriptor} = [{', '.join(values + (['…'] if tensor.size > limit else []))}]"


def show_nested(array: Array, data_type: str | None = None) -> str:
    """Show an array as nested lists or, if it is large, by its size and range."""
    data_type = data_type or type_name(array)
    if array.size > 4 or array.ndim > 4:
        shape = "×".join(map(str, array.shape))
        if is_uniform(array):
            return f"<{shape} of {show_number(array.flat[0], data_type)}>"
        if array.size > SMALL:
            least, most = (show_number(end, data_type) for end in (array.min(), array.max()))
            return f"<{shape} from {least} to {most}>"
    if not array.ndim:
        return show_number(array[()], data_type)
    return f"[{', '.join(show_nested(np.asarray(row), data_type) for row in array)}]"


def show_call(call: Call) -> str:
    """Show a call as JavaScript would spell it. A tensor's type is named where it is not the call's own."""

    def abridged(value: Any) -> str | None:
        match value:
            case Tensor(data=None):
                return show_descriptor(value.data_type, value.shape)
            case Tensor():
                prefix = "" if value.data_type == call.data_type else f"{value.data_type} "
                return prefix + show_nested(value.array, value.data_type)
            case Reference():
                return value.name
            case None | Special() | bool() | str() | list() | dict():
                return None
        return show_number(value, digits=6) if isinstance(value, int | float | np.number) else "a buffer"

    listed = ", ".join(js_literal(value, abridged) for value in call.positional)
    return f"{call.op}({listed if len(listed) <= _LONGEST_CALL else listed[:_LONGEST_CALL] + '…'})"

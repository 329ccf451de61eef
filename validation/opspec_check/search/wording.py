"""Numbers and calls, as a finding prints them."""

import math
from typing import Any

import numpy as np

from opspec_check.graph.data_types import Array
from opspec_check.search.trial import Trial, positional
from opspec_gen.model import Op

_SHOWN_ELEMENTS = 12


def number(value: Any) -> str:
    """A float16 or float32 in the fewest digits that give it back; a double in six."""
    if isinstance(value, int | np.integer):
        return str(value)
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if isinstance(value, np.float16 | np.float32):
        shortest = float(str(value))
        return f"{shortest:.9g}" if abs(shortest) < 1e6 else np.format_float_scientific(value, trim="-")
    return f"{value:.6g}"


def call_text(op: Op, trial: Trial) -> str:
    """The call as JavaScript would spell it, with tensors as nested lists."""

    def text(value: Any) -> str:
        match value:
            case np.ndarray():
                named = value.dtype.name != trial.data_type
                return f"{value.dtype.name} {tensor_text(value)}" if named else tensor_text(value)
            case dict():
                return "{" + ", ".join(f"{key}: {text(item)}" for key, item in value.items()) + "}"
            case list():
                return f"[{', '.join(map(text, value))}]"
            case bool():
                return str(value).lower()
            case str():
                return f"'{value}'"
        return number(value)

    return f"{op.name}({', '.join(map(text, positional(op, trial.values)))})"


def tensor_text(array: Array) -> str:
    if array.size > 4 or array.ndim > 4:
        shape = "×".join(map(str, array.shape))
        if is_uniform(array):
            return f"<{shape} of {number(array.flat[0])}>"
        if array.size > _SHOWN_ELEMENTS:
            return f"<{shape} from {number(array.min())} to {number(array.max())}>"
    return (
        f"[{', '.join(tensor_text(np.asarray(row)) for row in array)}]" if array.ndim else number(array[()])
    )


def is_uniform(array: Array) -> bool:
    return array.tobytes() == array.flat[:1].tobytes() * array.size

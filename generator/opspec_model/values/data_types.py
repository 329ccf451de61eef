"""The one table of data types. It has those of numpy and ml_dtypes; the definitions say which are WebNN's."""

import math
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]

DATA_TYPE_ENUM = "MLOperandDataType"
UNDECLARED_TYPES = ("float32", "float16", "int32", "uint32", "int64", "uint64", "int8", "uint8")
"""The types of a folder of definitions that does not declare that enum, as format 1 allows."""


@dataclass(frozen=True)
class DataType:
    name: str
    dtype: np.dtype[Any]
    is_float: bool
    lowest: float
    largest: float
    precision: int = 0
    """The bits of a float's significand, the leading one included."""
    min_exponent: int = 0
    """The exponent of the smallest normal number."""
    overflow: float = math.inf
    """What a number past the range becomes. Some small floats have no infinity."""
    has_negative_zero: bool = False

    @property
    def bits(self) -> int:
        """The bits of one element in a buffer, where types narrower than a byte are packed."""
        return int(re.findall(r"\d+", self.name)[0])

    @property
    def epsilon(self) -> float:
        return math.ldexp(1, 1 - self.precision)

    @property
    def smallest_normal(self) -> float:
        return math.ldexp(1, self.min_exponent)

    @property
    def smallest_subnormal(self) -> float:
        return self.smallest_normal * self.epsilon


@cache
def find_type(name: str) -> DataType | None:
    if not re.fullmatch(r"(u?int|b?float)\d\w*", name):
        return None
    library: Any = np
    if not re.fullmatch(r"u?int(8|16|32|64)|float(16|32|64)", name):
        import ml_dtypes

        library = ml_dtypes
    if not hasattr(library, name):
        return None
    dtype = np.dtype(getattr(library, name))
    if "int" in name:
        return DataType(name, dtype, False, int(library.iinfo(dtype).min), int(library.iinfo(dtype).max))
    info = library.finfo(dtype)
    overflow, zero = np.array([math.inf, -0.0]).astype(dtype).astype(np.float64).tolist()
    if zero != 0:
        return None  # a format of exponents alone, which no tensor can be computed in
    limits = float(info.min), float(info.max), int(info.nmant) + 1, int(info.minexp)
    return DataType(name, dtype, True, *limits, overflow, math.copysign(1, zero) < 0)


class _Table(dict[str, DataType]):
    def __missing__(self, name: str) -> DataType:
        if (found := find_type(name)) is None:
            raise ValueError(f"unknown data type {name!r}")
        return self.setdefault(name, found)


TYPES = _Table()


@cache
def _name_of(dtype: np.dtype[Any]) -> str:
    return dtype.name


def type_name(array: Array) -> str:
    """Return `array.dtype.name`, which numpy works out slowly each time."""
    return _name_of(array.dtype)


def is_float(subject: str | Array) -> bool:
    return _is_float(subject if isinstance(subject, str) else subject.dtype)


@cache
def _is_float(subject: str | np.dtype[Any]) -> bool:
    found = find_type(subject if isinstance(subject, str) else subject.name)
    return found is not None and found.is_float


def compact(array: Array) -> Array:
    """Return the array with each broadcast axis cut to length 1, so that a scalar fill stays one number."""
    if 0 not in array.strides:
        return array
    return array[tuple(slice(None) if stride else slice(1) for stride in array.strides)]


def is_uniform(array: Array) -> bool:
    """Whether all its elements have the same bits."""
    bits = compact(array).view(f"u{array.itemsize}")
    return bool(bits.min() == bits.max())

"""The one table of data types. The definitions say which of them are WebNN's.

It has those of numpy and ml_dtypes, and their formats under the names and overflows that WebNN gives them.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
Overflow = Literal["saturate", "infinity", "nan"]

DATA_TYPE_ENUM = "MLOperandDataType"
UNDECLARED_TYPES = ("float32", "float16", "int32", "uint32", "int64", "uint64", "int8", "uint8")
"""The types of a folder of definitions that does not declare that enum, as format 1 allows."""
FloatFormat = Literal[
    "bfloat16", "float8_e4m3fn", "float8_e4m3fnuz", "float8_e4m3b11fnuz", "float8_e4m3",
    "float8_e5m2", "float8_e5m2fnuz", "float8_e3m4", "float6_e2m3fn", "float6_e3m2fn", "float4_e2m1fn",
]  # fmt: skip
"""The formats of ml_dtypes that can have another name or another overflow."""
SATURATING_TYPES = {"float8e4m3": "float8_e4m3fn", "float8e5m2": "float8_e5m2"}
"""The Working Group's names for the two formats of OFP8. As in ONNX, a cast to them saturates."""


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
    """What a number past the range becomes. It is `largest` for a type that saturates."""
    has_negative_zero: bool = False

    @cached_property
    def bits(self) -> int:
        """The bits of one element in a buffer, where types narrower than a byte are packed."""
        return int(re.findall(r"\d+", _format_of(self.dtype))[0])

    @property
    def saturates(self) -> bool:
        return self.overflow == self.largest

    def holds(self, number: float) -> bool:
        """Whether a float format has bits for this number, which may be an infinity or NaN."""
        return np.array_equal(np.array(number).astype(self.dtype).astype(float), number, equal_nan=True)

    def overflowing(self, overflow: Overflow) -> "DataType":
        limits = {"saturate": self.largest, "infinity": math.inf, "nan": math.nan}
        return replace(self, overflow=limits[overflow])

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
def built_in_type(name: str) -> DataType | None:
    """Return the type that a name stands for where no definition says what it is."""
    if name in SATURATING_TYPES and (held := built_in_type(SATURATING_TYPES[name])):
        return replace(held, name=name).overflowing("saturate")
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
_names: dict[np.dtype[Any], str] = {}


def find_type(name: str) -> DataType | None:
    return TYPES.get(name) or built_in_type(name)


def declare_types(types: Iterable[DataType]) -> None:
    """Make the table follow a model. An array knows only its format, so a format has one name at a time."""
    for kind in types:
        if TYPES.get(kind.name) is not kind or _names.get(kind.dtype) != kind.name:
            TYPES[kind.name], _names[kind.dtype] = kind, kind.name
            _is_float.cache_clear()


@cache
def _format_of(dtype: np.dtype[Any]) -> str:
    """Return `dtype.name`, which numpy works out slowly each time."""
    return dtype.name


def type_name(array: Array) -> str:
    """Return WebNN's name for the type of an array, which need not be numpy's."""
    return _names.get(array.dtype) or _format_of(array.dtype)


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

"""Converts between tensors and the bytes of a buffer."""

import math
from typing import Any

import numpy as np

from opspec_check.runtime.errors import require, require_dimensions
from opspec_model.values.data_types import TYPES, Array, type_name
from opspec_model.values.graph import Tensor
from opspec_model.values.operand import Buffer
from opspec_model.values.webidl import describe


def read_buffer(buffer: Any, descriptor: Tensor) -> Array:
    """Types narrower than a byte are packed, the first element in the lowest bits, as WPT packs them."""
    held = TYPES[descriptor.data_type]
    complaint = f"must be an ArrayBuffer or a view, not {describe(buffer)}"
    require(isinstance(buffer, Buffer), complaint, "buffer")
    require_dimensions(descriptor.shape)
    # A float's bits may come as unsigned integers where engines have no array of that type.
    views = (held.name, "uint8", "uint16" if held.is_float and held.bits == 16 else "")
    kind = buffer.kind.removeprefix("Big").removesuffix("Array").lower()
    is_plain = buffer.kind in ("ArrayBuffer", "SharedArrayBuffer")
    require(is_plain or kind in views, f"a {buffer.kind} cannot hold {held.name} data")
    needed = math.ceil(descriptor.size * held.bits / 8)
    require(len(buffer.content) == needed, f"has {len(buffer.content)} bytes, but needs {needed}", "buffer")
    if held.bits >= 8:
        return np.frombuffer(buffer.content, held.dtype).reshape(descriptor.shape)
    bits = np.unpackbits(np.frombuffer(buffer.content, np.uint8), bitorder="little")
    rows = bits[: descriptor.size * held.bits].reshape(-1, held.bits)
    return np.packbits(rows, axis=1, bitorder="little").view(held.dtype).reshape(descriptor.shape)


def buffer_content(array: Array) -> bytes:
    """Return the bytes that `read_buffer` would read as this array."""
    bits = TYPES[type_name(array)].bits
    if bits >= 8:
        return array.tobytes()
    each = np.unpackbits(np.ascontiguousarray(array).reshape(-1, 1).view(np.uint8), axis=1, bitorder="little")
    return np.packbits(each[:, :bits], bitorder="little").tobytes()

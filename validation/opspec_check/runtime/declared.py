"""The outputs that a definition states for one valid call."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from opspec_check.runtime.errors import ResultMismatch
from opspec_model import Op
from opspec_model.values.graph import size_fault

type DeclaredShape = tuple[int, ...]


@dataclass(frozen=True)
class Declared:
    rows: tuple[str, ...]
    """Each output has a row of limits, whose name stands here."""
    shapes: tuple[DeclaredShape | None, ...]
    """None where the row states no shape."""
    is_counted: bool
    """Whether these are all the outputs. If not, the last row stands for any further ones."""

    @property
    def is_complete(self) -> bool:
        return self.is_counted and None not in self.shapes

    @cached_property
    def size_fault(self) -> str | None:
        """Why opspec cannot hold one of them."""
        return next(filter(None, map(size_fault, filter(None, self.shapes))), None)

    def row(self, index: int) -> str:
        return self.rows[min(index, len(self.rows) - 1)]

    def shape(self, index: int) -> DeclaredShape | None:
        return self.shapes[min(index, len(self.shapes) - 1)]


def declared_outputs(op: Op, values: Mapping[str, Any], call: object) -> Declared:
    """Read what each row's `shape` gave. Raises ResultMismatch, which shows the call, if it is no shape."""

    def shape(row: str, value: Any) -> DeclaredShape | None:
        if row not in values:
            return None
        if isinstance(value, list) and all(type(size) in (int, float) and size % 1 == 0 for size in value):
            return tuple(map(int, value))
        notes = (
            f"the call: {call}",
            f"it gives {json.dumps(values[row]):.200}, where null stands for NaN, Infinity or undefined too",
            "fix: mend the expression, or add a check that refuses such a call",
        )
        message = f"{op.name}: the shape of '{row}' is not a list of whole numbers"
        raise ResultMismatch(message, op.node.at("operands", row, "shape"), notes)

    first, *others = op.outputs
    if not op.returns_sequence:
        return Declared((first,), (shape(first, values.get(first)),), True)
    if others:
        present = [row for row in op.outputs if row not in values or values[row] is not None] or [first]
        shapes = tuple(shape(row, values.get(row)) for row in present)
        return Declared(tuple(present), shapes, None not in shapes)
    value = values.get(first)
    if isinstance(value, list) and value and isinstance(value[0], list):
        return Declared((first,) * len(value), tuple(shape(first, item) for item in value), True)
    return Declared((first,), (shape(first, value),), False)

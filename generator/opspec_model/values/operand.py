"""The values that cross between JavaScript, cases and the builder."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from opspec_model.values.data_types import Array
from opspec_model.values.graph import Tensor

_NO_DATA = np.empty(0)


@dataclass(eq=False, slots=True)
class Operand:
    """An MLOperand, with its value. A builder that does not round holds every float as float64."""

    data: Array
    data_type: str
    builder: object
    refusal: str | None = None
    """Why the backend will refuse to build any graph that needs this operand."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.data.shape

    @property
    def descriptor(self) -> Tensor:
        return Tensor(self.data_type, self.shape)


@dataclass(eq=False, slots=True)
class Placeholder(Operand):
    """An MLOperand of any size, with no value."""

    dimensions: tuple[int, ...] = ()

    @classmethod
    def of(cls, tensor: Tensor, builder: object, refusal: str | None = None) -> "Placeholder":
        return cls(_NO_DATA, tensor.data_type, builder, refusal, tuple(tensor.shape))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.dimensions


@dataclass(eq=False)
class Buffer:
    """An ArrayBuffer, or a view of one."""

    kind: str
    content: bytes
    is_detached: bool = False


def mapped_operands(value: Any, change: Callable[[Any], Any], kind: type = Operand) -> Any:
    """Apply `change` to each operand in a value as JavaScript passes it, at any depth."""
    if isinstance(value, dict):
        changed = copy(value)
        changed.update({key: mapped_operands(item, change, kind) for key, item in value.items()})
        return changed
    if isinstance(value, list):
        return [mapped_operands(item, change, kind) for item in value]
    return change(value) if isinstance(value, kind) else value


def described_values(value: Any) -> Any:
    """Return a value with a descriptor in place of each operand."""
    return mapped_operands(value, lambda operand: operand.descriptor)

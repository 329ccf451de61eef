"""The values that cross between JavaScript, cases and the builder."""

from dataclasses import dataclass
from enum import Enum

from opspec_check.graph.data_types import Array


@dataclass(frozen=True, eq=False)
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


class BigInt(int):
    """A JavaScript BigInt, which Web IDL accepts as an MLNumber and as no other number."""


@dataclass(frozen=True)
class Buffer:
    """An ArrayBuffer, or a view of one."""

    kind: str
    content: bytes


class Special(Enum):
    """JavaScript values that Python lacks. None stands for undefined."""

    NULL = "null"
    FUNCTION = "a function"
    SYMBOL = "a symbol"

"""The values that cross between JavaScript, cases and the builder."""

from dataclasses import dataclass

from opspec_model.data_types import Array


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


@dataclass(frozen=True)
class Buffer:
    """An ArrayBuffer, or a view of one."""

    kind: str
    content: bytes

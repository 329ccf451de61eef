"""What a builder tells its observer of each result."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from opspec_check.numerics.conversion import narrow, widen
from opspec_check.runtime.calls import BoundCall
from opspec_check.runtime.kernels.table import Kernel, built_in_kernels
from opspec_model.errors import Location
from opspec_model.values.data_types import Array, is_float
from opspec_model.values.operand import Operand

_FAR = 1e250


@dataclass(eq=False)
class Event:
    """One result of one call of the builder."""

    number: int
    """It counts a builder's results from 1."""
    call: BoundCall | None
    """None for a constant."""
    wide: Array
    """What the kernel gave, before it was converted to its type."""
    output: Operand
    location: Location | None
    """The line of the snippet that made the call, if the builder is asked to locate calls."""
    has_narrow_sums: bool = False

    @property
    def method(self) -> str:
        return self.call.op.name if self.call else "constant"

    @property
    def _kernel(self) -> Kernel | None:
        return built_in_kernels().of(self.call.op) if self.call else None

    @property
    def is_elementwise(self) -> bool:
        return self._kernel is not None and self._kernel.elementwise

    @property
    def only_converts(self) -> bool:
        """Whether it does no more than give numbers a data type, as a constant and a cast do."""
        return not self.call or (self.is_elementwise and self.call.op.output_limits(0).type_from is not None)

    @property
    def data_type(self) -> str:
        return self.output.data_type

    @property
    def inputs(self) -> list[Array]:
        arguments = self.call.arguments.values() if self.call else ()
        return [widen(argument.data) for argument in arguments if isinstance(argument, Operand)]

    @cached_property
    def value(self) -> Array:
        """A float result in float64, before any rounding."""
        return widen(self.wide) if is_float(self.wide) else self.wide.astype(np.float64)

    @cached_property
    def rounded(self) -> Array:
        """The value as WebNN has it, even if the builder does not round."""
        return widen(narrow(self.output.data, self.data_type))

    @cached_property
    def unbounded(self) -> Array:
        """The value, with whatever is beyond even float64 replaced by a very large or small number."""
        size = np.abs(self.value)
        is_far = (size > _FAR) | (size < 1 / _FAR)
        if not is_far.any():
            return self.value
        is_lost = np.bool_(self._kernel is not None and self._kernel.scales)
        for array in self.inputs if is_lost else ():
            ordinary = np.isfinite(array) & (array != 0)
            is_lost = is_lost & (
                ordinary if self.is_elementwise or array.shape == size.shape else ordinary.all()
            )
        moves = is_far & (is_lost | (np.isfinite(size) & (size != 0)))
        return np.where(moves, np.copysign(np.clip(size, 1 / _FAR, _FAR), self.value), self.value)

    @property
    def overflows(self) -> Array:
        """Where it gave an infinity that it was neither given nor owed, as log(0) and 1/0 are."""
        in_a_sum = self.has_narrow_sums and all(np.isfinite(array).all() for array in self.inputs)
        return self._lost(np.isinf(self.rounded), in_a_sum)

    @property
    def underflows(self) -> Array:
        return self._lost(self.rounded == 0)

    def _lost(self, where: Array, is_certain: bool = False) -> Array:
        if not (is_float(self.data_type) and where.any()):
            return np.asarray(False)
        return np.asarray(where & ((self.rounded != self.unbounded) | is_certain))


type Observer = Callable[[Event], Array | None]
"""It sees each result, and may give other values to go on with."""

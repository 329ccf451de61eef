"""A record of each operation, to say which one first went wrong."""

from dataclasses import dataclass

import numpy as np

from opspec_check.graph.calls import Call
from opspec_check.graph.data_types import Array, compact, is_float, widen
from opspec_check.graph.operand import Operand
from opspec_gen.errors import Location


@dataclass(frozen=True)
class Step:
    call: Call
    wide: list[Array]
    """The kernel's results, before they were rounded to their type."""
    outputs: list[Operand]
    location: Location | None
    """The line of the snippet that made the call."""

    @property
    def overflowed(self) -> bool:
        """Whether it gave an infinity that it was neither given nor owed, as log(0) and 1/0 are."""
        for wide, output in self._float_results():
            infinite = np.isinf(output)
            if (infinite & np.isfinite(wide)).any():
                return True
            if infinite.any() and self._inputs_are_ordinary(infinite):
                return True
        return False

    @property
    def underflowed(self) -> bool:
        return any(((output == 0) & (wide != 0)).any() for wide, output in self._float_results())

    def _float_results(self) -> list[tuple[Array, Array]]:
        pairs = zip(self.wide, self.outputs, strict=True)
        return [(compact(widen(w)), compact(widen(out.data))) for w, out in pairs if is_float(out.data_type)]

    def _inputs_are_ordinary(self, infinite: Array) -> bool:
        """Even float64 overflowed: some infinity came from finite inputs, none of them zero."""
        for _, operand in self.call.operands:
            values = compact(widen(operand.data))
            if self.call.op.definition.accumulates or values.shape not in (infinite.shape, ()):
                infinite = infinite & np.isfinite(values).all()
            else:
                infinite = infinite & np.isfinite(values) & (values != 0)
        return bool(infinite.any())

"""Gives a draft's operands their numbers."""

import numpy as np

from opspec_check.search import values
from opspec_check.search.scope import SearchScope
from opspec_check.search.values import Regime
from opspec_model.values.data_types import TYPES, Array
from opspec_model.values.graph import Call, Tensor


class Filler:
    def __init__(self, scope: SearchScope) -> None:
        self.parameters = scope.parameters
        self.numbers = np.random.default_rng(scope.random.getrandbits(64))

    def filled(self, draft: Call, regimes: dict[int, Regime] | None = None) -> Call:
        """Fill the operands at some positions by a regime, and the others with ordinary numbers."""

        def fill(position: int, name: str, tensor: Tensor) -> Array:
            regime = (regimes or {}).get(position, values.ordinary)
            return values.fill(self.numbers, tensor, regime, self.parameters[name].domain)

        return draft.with_arrays(fill(position, *tensor) for position, tensor in enumerate(draft.tensors))

    def throughout(self, draft: Call, regime: Regime) -> Call:
        return self.filled(draft, dict.fromkeys(range(len(draft.tensors)), regime))

    def swept(self, draft: Call, count: int, is_whole: bool = False) -> Call:
        """Give a unary op a sample of its type or, if `is_whole` and it has at most 16 bits, all of it."""
        name, tensor = draft.tensors[0]
        format = TYPES[tensor.data_type]
        if is_whole and format.is_float and format.dtype.itemsize <= 2:
            numbers = values.every_number(tensor.data_type)
        else:
            numbers = values.sample(self.numbers, tensor.data_type, count)
        return draft.with_arrays([values.within(numbers, self.parameters[name].domain)])

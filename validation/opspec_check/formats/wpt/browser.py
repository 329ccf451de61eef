"""What a browser adds around the ops: inputs, `build()`, and limits of its own. It computes nothing."""

import math
from typing import Any

from opspec_check.runtime.builder import as_list
from opspec_check.runtime.descriptors import DescriptorBuilder
from opspec_check.runtime.errors import require
from opspec_model import Model
from opspec_model.definitions.limits import Ranks
from opspec_model.values.data_types import TYPES
from opspec_model.values.operand import Operand

# WebNN leaves both to each browser. The tests ask for the first, and take the second to be below 10.
MAX_TENSOR_BYTES = 2**31 - 1
MAX_BROWSER_RANK = 8


class AlreadyBuilt(Exception):
    """WebNN's InvalidStateError."""


def support_limits(model: Model) -> dict[str, Any]:
    """Return the result of `opSupportLimits()` in a browser that supports all that the definitions allow."""

    def limits(types: tuple[str, ...], ranks: Ranks) -> dict[str, Any]:
        most = MAX_BROWSER_RANK if ranks.max is None else ranks.max
        return {"dataTypes": types, "rankRange": {"min": ranks.min, "max": most}}

    ops = {
        name: {operand: limits(row.types, row.ranks) for operand, row in op.limits.items()}
        for name, op in model.ops.items()
    }
    general = dict.fromkeys(("input", "constant", "output"), limits(model.data_types, Ranks()))
    return {"preferredInputLayout": "nchw", "maxTensorByteLength": MAX_TENSOR_BYTES, **general, **ops}


class BrowserBuilder:
    """Unlike WebNN, it takes two inputs of one name: many of WPT's tests do that by accident."""

    def __init__(self, builder: DescriptorBuilder) -> None:
        self.builder, self.has_built = builder, False
        self.repeated_name: str | None = None
        self._names: set[str] = set()
        self._computed: set[Operand] = set()

    def call(self, method: str, values: list[Any]) -> Any:
        if self.has_built:
            raise AlreadyBuilt("the builder has already built its graph")
        if method == "build":
            return self._build(*[*values, None][:1])
        if method == "input":
            result: Any = self._input(*[*values, None, None][:2])
        else:
            result = self.builder.call(method, *values)
        for operand in as_list(result):
            size = math.ceil(math.prod(operand.shape) * TYPES[operand.data_type].bits / 8)
            require(size <= MAX_TENSOR_BYTES, f"{method}: {size:,} bytes are past maxTensorByteLength")
            require(len(operand.shape) <= MAX_BROWSER_RANK, f"{method}: the rank is past the browser's")
            if method not in ("input", "constant"):
                self._computed.add(operand)
        return result

    def _input(self, name: Any, descriptor: Any) -> Operand:
        require(name != "", "input: the name is empty")
        operand = self.builder.operand_for(self.builder.read_descriptor(descriptor))
        if str(name) in self._names:
            self.repeated_name = str(name)
        self._names.add(str(name))
        return operand

    def _build(self, outputs: Any) -> None:
        require(isinstance(outputs, dict) and outputs, "build: there are no outputs")
        for name, operand in outputs.items():
            require(name, "build: the name of an output is empty")
            is_computed = isinstance(operand, Operand) and operand in self._computed
            require(is_computed, f"build: '{name}' is not the result of one of this builder's ops")
        self.has_built = True
        self.builder.build(outputs)

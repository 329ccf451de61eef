"""Gives a kernel the calls that its op allows. One that it refuses shows a check that is too loose."""

from collections.abc import Iterator

import numpy as np

from opspec_check.calls.oracle import Oracle
from opspec_check.calls.shrink import shrink
from opspec_check.calls.slots import Values, slots_of
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.errors import KernelError, TooLarge
from opspec_model.errors import Diagnostic
from opspec_model.values.invalid_call import InvalidCall

_MOST_ELEMENTS = 600
_MOST_CALLS = 60


def uncomputable(oracle: Oracle, calls: list[Values]) -> Iterator[Diagnostic]:
    """Yield the first such call, shrunk. A reference serves the calls that the kernel does not."""
    op, builder = oracle.op, Builder(oracle.model)
    if op.definition.reference or op.definition.declared_only or not builder.kernels.of(op):
        return

    def is_small_and_valid(values: Values) -> bool:
        outputs = oracle.answer(values)
        if not (isinstance(outputs, list) and outputs):
            return False
        numbers = sum(abs(number) for _, number in slots_of(values, oracle.whole_numbers))
        return oracle.call(values).size + sum(output.size for output in outputs) + numbers <= _MOST_ELEMENTS

    def refusal(values: Values) -> KernelError | None:
        if not is_small_and_valid(values):
            return None
        zeros = oracle.call(values).mapped(lambda _, x: builder.input(np.zeros(x.shape), x.data_type))
        try:
            call = builder.bind(op, zeros.positional)
            if builder.kernels.find(call, oracle.model):
                builder.apply(call)
        except KernelError as error:
            return error
        except (InvalidCall, TooLarge):
            pass
        return None

    small = list(filter(is_small_and_valid, calls))
    for values in small[:: len(small) // _MOST_CALLS + 1]:
        if refusal(values):
            values = shrink(oracle, values, lambda smaller: refusal(smaller) is not None)
            if error := refusal(values):
                yield error.diagnostic
            return

"""Validates calls and gives their outputs' shapes and types, from descriptors alone."""

from functools import lru_cache

import numpy as np

from opspec_check.runtime.builder import Builder, Result, as_list, not_executed
from opspec_check.runtime.calls import BoundCall
from opspec_check.runtime.errors import TooLarge, require_size
from opspec_model import Model
from opspec_model.values.data_types import TYPES
from opspec_model.values.graph import Call, Tensor
from opspec_model.values.operand import Operand, Placeholder


class DescriptorBuilder(Builder):
    """A builder that computes nothing, so its operands may have any size that WebNN allows."""

    computes = False

    def operand_for(self, tensor: Tensor) -> Operand:
        self._check_descriptor(tensor.data_type, tensor.shape)
        return Placeholder.of(tensor, self)

    def apply(self, call: BoundCall) -> Result:
        refusal = self._accumulator_for(call)[1]
        outputs: list[Operand] = [Placeholder.of(tensor, self, refusal) for tensor in self.outputs_of(call)]
        return outputs if call.op.returns_sequence else outputs[0]

    def outputs_of(self, call: BoundCall) -> list[Tensor]:
        if call.declared.is_complete:
            return [Tensor(call.output_type(i), shape or ()) for i, shape in enumerate(call.declared.shapes)]
        if call.op.definition.declared_only:
            raise not_executed(call.op)
        try:
            return self._measured(call)
        except TooLarge as error:
            raise TooLarge(f"{error}; its definition states no output shape, so it must be run") from None

    def _measured(self, call: BoundCall) -> list[Tensor]:
        """A definition need not state its outputs' shapes. They are then those of a run on zeros."""
        builder = Builder(self.model, kernels=self.kernels)

        def zeros(operand: Operand) -> Operand:
            require_size(operand.shape)
            return builder.input(np.broadcast_to(np.zeros((), TYPES[operand.data_type].dtype), operand.shape))

        return [output.descriptor for output in as_list(builder.apply(call.with_operands(zeros)))]


_builder_for = lru_cache(maxsize=8)(DescriptorBuilder)


@lru_cache(maxsize=1024)
def _operand(builder: DescriptorBuilder, data_type: str, shape: tuple[int, ...]) -> Operand:
    """Calls that are asked about in a row have most of their operands in common."""
    return builder.operand_for(Tensor(data_type, shape))


def describe(model: Model, call: Call) -> list[Tensor]:
    """Return the descriptors of a call's outputs. Raises InvalidCall where WebNN throws a TypeError.

    A definition that gives a valid call no shape raises ResultMismatch. One that states no shape at all has
    to be run, which may raise TooLarge, SnippetError or NotExecuted.
    """
    builder = _builder_for(model)
    values = call.mapped(
        lambda _, tensor: _operand(builder, tensor.data_type, tuple(tensor.shape))
    ).positional
    return builder.outputs_of(builder.bind(model.op(call.op), values))

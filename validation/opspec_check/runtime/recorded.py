"""Computes the graph that a text's steps have recorded, by the kernels. Nothing is taken from the calls."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from opspec_check.numerics.conversion import narrow
from opspec_check.numerics.profile import Profile, UnsupportedAccumulator
from opspec_check.runtime.buffers import buffer_content, read_buffer
from opspec_check.runtime.builder import Builder, as_list
from opspec_check.runtime.calls import BoundCall
from opspec_check.runtime.errors import NotExecuted
from opspec_model import Model, Op
from opspec_model.errors import did_you_mean
from opspec_model.values.data_types import Array, is_float
from opspec_model.values.graph import Call, Tensor
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.operand import Buffer, Operand, mapped_operands
from opspec_model.values.wording import plural, show_descriptor
from opspec_steps.run.arguments import default_of
from opspec_steps.run.host import Host
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.outcomes import StepsCrash
from opspec_steps.run.recording import Operator, RecordedGraph, described
from opspec_steps.run.values import Struct, as_number, operands_in


class Miswired(Exception):
    """An operator does not hold what its op needs. The arguments are the cause and the line."""


def recorded_call(op: Op, operator: Operator) -> Call:
    """Return the call that an operator stands for, with the steps' operands in it. Raises Miswired."""
    given = operator.options.fields if operator.options else {}
    options = {name: _plain(value) for name, value in given.items() if name in op.options}
    inputs = list(operator.inputs)
    for name, value in given.items():
        for operand in operands_in(value):
            if operand not in inputs:
                raise Miswired(f"{name} is not among the operator's inputs", operator.line("input"))
            # The options' operands come last, and one operand may be given twice.
            del inputs[len(inputs) - 1 - inputs[::-1].index(operand)]
    if operator.activations is not None and (option := activations_option(op)):
        options[option] = list(operator.activations)
    return op.call(_operands(op, operator, inputs) | _settings(op, operator) | options)


def activations_option(op: Op) -> str | None:
    """Return the option that lists values of an enum, which steps keep as an operator's activations."""
    lists = ((name, member.idl_type) for name, member in op.options.items() if member.idl_type.is_sequence)
    return next((name for name, kind in lists if kind.parts[0].name in op.model.enums), None)


def _operands(op: Op, operator: Operator, inputs: list[Struct]) -> dict[str, Any]:
    names = [name for name in op.definition.arguments if name in op.inputs]
    # The inputs carry no names, so those that are lacking are taken to be the last.
    while len(names) > len(inputs) and names[-1] in op.optional_arguments:
        names.pop()
    lists = [name for name in names if op.parameters[name].idl_type.is_sequence]
    spare = len(inputs) - len(names)
    if spare < 0 or (spare and len(lists) != 1):
        cause = f"the operator has {len(inputs)} of its inputs, where it needs {', '.join(names)}"
        raise Miswired(cause, operator.line("input"))
    remaining = iter(inputs)
    return {
        name: [next(remaining) for _ in range(spare + 1)] if name in lists else next(remaining)
        for name in names
    }


def _settings(op: Op, operator: Operator) -> dict[str, Any]:
    """An argument that only spells out the output's shape or type is recorded by the output itself."""
    names, row = [name for name in op.definition.arguments if name not in op.inputs], op.output_limits(0)
    implied: dict[str, Any] = {}
    if len(operator.settings) < len(names) and operator.outputs:
        output = described(operator.outputs[0])
        spelled = {row.shape: list(output.shape), row.type_from: output.data_type}
        implied = {name: spelled[name] for name in names if name in spelled}
    if len(operator.settings) != len(needed := [name for name in names if name not in implied]):
        wanted = ", ".join(needed) or "none"
        cause = f"the operator is given {plural(len(operator.settings), 'setting')}, where it needs {wanted}"
        raise Miswired(cause, operator.line())
    return implied | dict(zip(needed, map(_plain, operator.settings), strict=True))


def _plain(value: Any) -> Any:
    if type(value) is list:
        return list(map(_plain, value))
    return float(value) if type(value) is Fraction else value


class KernelHost(Host):
    """An implementation whose operators are the kernels. `evaluate` raises NotExecuted or TooLarge too."""

    def __init__(
        self, model: Model, steps: Interpreter, profile: Profile | None = None, **limits: Any
    ) -> None:
        super().__init__(**limits)
        self.model, self.steps, self.profile = model, steps, profile or Profile()
        self.calls: list[BoundCall] = []
        """Those that it has computed."""

    def can_run(self, operator: Operator) -> bool:
        options, accumulation = operator.options, self.model.accumulation
        if not (options and accumulation and operator.inputs):
            return True
        try:
            self.profile.select(
                described(operator.inputs[0]).data_type, options.fields.get(accumulation.option)
            )
        except UnsupportedAccumulator:
            return False
        return True

    def evaluate(self, graph: RecordedGraph, inputs: dict[str, bytes]) -> dict[str, bytes]:
        builder = Builder(self.model, self.profile)
        fed = {graph.inputs[name]: content for name, content in inputs.items()}
        values = {
            operand: builder.input(_array(operand, content))
            for operand, content in (graph.constants | fed).items()
        }
        for operator in graph.operators:
            try:
                values |= zip(operator.outputs, self._results(builder, operator, values), strict=True)
            except Miswired as error:
                cause, line = error.args
                raise StepsCrash(f"{operator.name}: {cause}", line, self.steps.spec.file.path) from None
        return {name: buffer_content(values[operand].data) for name, operand in graph.outputs.items()}

    def _results(self, builder: Builder, operator: Operator, values: dict[Struct, Operand]) -> list[Operand]:
        op = self._op(operator)
        try:
            passed = mapped_operands(recorded_call(op, operator).positional, values.__getitem__, Struct)
            self.calls.append(call := builder.bind(op, passed))
        except InvalidCall as error:
            raise Miswired(f"no kernel can compute this operator: {error}", operator.line()) from None
        results = as_list(builder.apply(call))
        computed = _listed(result.descriptor for result in results)
        if computed != (recorded := _listed(map(described, operator.outputs))):
            cause = f"the operator computes {computed}, but its outputs are {recorded}"
            raise Miswired(cause, operator.line("output"))
        return results

    def _op(self, operator: Operator) -> Op:
        name, options = operator.name, operator.options
        if name not in self.steps.ops:
            raise Miswired(
                f"no method has this operator's name{did_you_mean(str(name), self.steps.ops)}",
                operator.line(),
            )
        if name not in self.model.ops:
            raise NotExecuted(f"no definition says what {name} computes")
        declared = self.steps.library.members(options.kind) if options else {}
        for option, value in options.fields.items() if options else ():
            if option not in self.model.ops[name].options and value != default_of(declared[option]):
                raise NotExecuted(f"no definition says what {name} does with its option {option}")
        return self.model.ops[name]


def _listed(tensors: Iterable[Tensor]) -> str:
    return " and ".join(show_descriptor(tensor.data_type, tensor.shape) for tensor in tensors) or "none"


def _array(operand: Struct, content: Any) -> Array:
    """A constant's content is its bytes, or one number that steps have cast to its type."""
    tensor = described(operand)
    if isinstance(content, bytes):
        return read_buffer(Buffer("ArrayBuffer", content), tensor)
    content = as_number(content)
    number = (
        np.array(float(content)) if is_float(tensor.data_type) else np.array(int(content) % 2**64, np.uint64)
    )
    return np.broadcast_to(narrow(number, tensor.data_type), tensor.shape)

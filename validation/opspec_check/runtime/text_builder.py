"""A builder that is a whole text: its own steps make the inputs, build the graph and dispatch it."""

from collections.abc import Callable, Mapping
from typing import Any

from opspec_check.numerics.conversion import narrow
from opspec_check.numerics.profile import Profile
from opspec_check.runtime.buffers import buffer_content, read_buffer
from opspec_check.runtime.builder import Builder, Result
from opspec_check.runtime.errors import NotExecuted, require_size
from opspec_check.runtime.recorded import KernelHost
from opspec_check.runtime.steps_builder import error_of
from opspec_model import Model
from opspec_model.sources.bikeshed.spec import BUILDER
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Call, Tensor
from opspec_model.values.operand import Buffer, Operand, Placeholder, described_values, mapped_operands
from opspec_steps.run.agent import Footprints, UserAgent
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.library import CONSTRUCTOR
from opspec_steps.run.outcomes import StepsStop
from opspec_steps.run.recording import described
from opspec_steps.run.values import Struct


class TextBuilder(Builder):
    """Does what a script would. Unless it `computes`, it stops at the last op, and takes any size."""

    def __init__(self, model: Model, steps: Interpreter, profile: Profile | None, computes: bool) -> None:
        super().__init__(model, profile)
        self.computes, self.host = computes, KernelHost(model, steps, profile)
        self._made: dict[Operand, Struct] = {}
        self._inputs: dict[str, Tensor] = {}
        self._needs: dict[Operand, set[str]] = {}
        self._agent = UserAgent(steps, self.host)
        self._context = self._ask(self._agent.ml, "createContext")
        self._builder = self._awaited(CONSTRUCTOR, lambda: self._agent.construct(BUILDER, [self._context]))

    @property
    def footprints(self) -> Footprints:
        return self._agent.footprints

    def operand_for(self, tensor: Tensor) -> Operand:
        if self.computes and tensor.constant:
            return self._operand(
                self._ask(self._builder, "constant", tensor.js_descriptor, _buffer(tensor)), set()
            )
        self._inputs[name := f"input {len(self._inputs)}"] = tensor
        return self._operand(self._ask(self._builder, "input", name, tensor.js_descriptor), {name})

    def call(self, name: str, *values: Any) -> Result:
        """Raises InvalidCall, CrashedSteps, NotExecuted or TooLarge."""
        if name not in self._agent.steps.ops:
            raise NotExecuted(f"{name} has no steps: it is no method of MLGraphBuilder there")
        result = self._ask(self._builder, name, *values)
        needs = set[str]()
        mapped_operands(list(values), lambda operand: needs.update(self._needs[operand]))
        return (
            [self._operand(made, needs) for made in result]
            if isinstance(result, list)
            else self._operand(result, needs)
        )

    def build(self, outputs: Mapping[str, Operand]) -> dict[str, Array]:
        if not self.computes:
            return super().build(outputs)
        context, graph = self._context, self._ask(self._builder, "build", dict(outputs))
        # A script gives a graph only the inputs that, by its own calls, the outputs depend on.
        needed = set[str]().union(*(self._needs[operand] for operand in outputs.values()))
        inputs = {name: self._tensor(self._inputs[name], "writable") for name in sorted(needed)}
        for name, tensor in inputs.items():
            self._ask(context, "writeTensor", tensor, _buffer(self._inputs[name]))
        results = {name: self._tensor(operand.descriptor, "readable") for name, operand in outputs.items()}
        self._ask(context, "dispatch", graph, inputs, results)
        return {
            name: read_buffer(self._ask(context, "readTensor", tensor), outputs[name].descriptor)
            for name, tensor in results.items()
        }

    def _tensor(self, tensor: Tensor, use: str) -> Struct:
        require_size(tensor.shape)
        made: Struct = self._ask(self._context, "createTensor", tensor.js_descriptor | {use: True})
        return made

    def _operand(self, made: Struct, needs: set[str]) -> Operand:
        self._made[operand := Placeholder.of(described(made), self)] = made
        self._needs[operand] = needs
        return operand

    def _ask(self, this: Struct, method: str, *values: Any) -> Any:
        return self._awaited(
            method, lambda: self._agent.call(this, method, map(self._passed, values)), *values
        )

    def _awaited(self, method: str, call: Callable[[], Any], *values: Any) -> Any:
        """Call a method, run all that it queues, and return its result or that of its promise."""
        try:
            return self._agent.awaited(call())
        except StepsStop as stop:
            is_op = method in self._agent.steps.ops
            shown = {str(at): described_values(value) for at, value in enumerate(values) if is_op}
            raise error_of(stop, Call(method, shown), stop.location) from None

    def _passed(self, value: Any) -> Any:
        return mapped_operands(value, self._made.__getitem__)


def _buffer(tensor: Tensor) -> Buffer:
    require_size(tensor.shape)
    return Buffer("ArrayBuffer", buffer_content(narrow(tensor.array, tensor.data_type)))

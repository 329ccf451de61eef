"""What the probes need of a backend, and the emulator as one."""

from dataclasses import dataclass
from typing import Protocol

from opspec_check.backends.interface import Identity, Refused
from opspec_check.numerics.profile import Profile
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.execution import execute
from opspec_evidence.probe.graphs import has_casts, summing_call
from opspec_model import Model
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Graph


class Backend(Protocol):
    def identity(self) -> Identity: ...

    def run(self, graph: Graph) -> list[Array]:
        """Return the graph's outputs, in row-major order but any shape. Raises Refused."""


@dataclass(frozen=True)
class Emulator:
    model: Model
    profile: Profile

    def identity(self) -> Identity:
        accumulator = self.profile.accumulator
        return Identity("opspec", "emulated", accumulator.name if accumulator else "wide")

    def run(self, graph: Graph) -> list[Array]:
        return list(execute(Builder(self.model, self.profile), graph).outputs.values())


class Translation:
    """What an adapter reads of a graph. It takes the options one by one, and must leave none over."""

    def __init__(self, graph: Graph) -> None:
        call = summing_call(graph)
        self.op, self.arguments, self.casts = call.op, call.arguments, has_casts(graph)
        self.tensors = {name: tensor.array for name, tensor in graph.inputs.items()}
        """Each is named after its argument or option."""
        self.output_names = list(graph.expected)
        self.output_shapes = [tensor.shape for tensor in graph.expected.values()]
        # No runtime has the proposed option. The cases that carry it show what the runtime does by default.
        self._left = {name: value for name, value in call.options.items() if name != "accumulatorType"}

    def take[T](self, name: str, default: T) -> T:
        value: T = self._left.pop(name, default)
        return value

    def finish(self) -> None:
        if self._left:
            raise Refused(f"the adapter does not translate the option {', '.join(self._left)}")

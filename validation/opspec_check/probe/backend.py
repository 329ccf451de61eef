"""What the probes need of a backend, and the emulator as one."""

from dataclasses import dataclass
from typing import Protocol

from opspec_check.cases.execute import arguments_of
from opspec_check.graph.builder import Builder, as_list
from opspec_check.graph.data_types import Array
from opspec_check.numerics.profile import Profile
from opspec_check.probe.graph import Graph
from opspec_gen.model import Model


class Refused(Exception):
    """The backend cannot run this graph, or not wholly on its device."""


@dataclass(frozen=True)
class Identity:
    version: str
    device: str
    driver: str
    note: str | None = None


class Backend(Protocol):
    def identity(self) -> Identity: ...

    def run(self, graph: Graph) -> list[Array]:
        """The graph's outputs, in row-major order but any shape. Raises Refused."""


@dataclass(frozen=True)
class Emulator:
    model: Model
    profile: Profile

    def identity(self) -> Identity:
        accumulator = self.profile.accumulator
        return Identity("opspec", "emulated", accumulator.name if accumulator else "wide")

    def run(self, graph: Graph) -> list[Array]:
        builder = Builder(self.model, self.profile)
        operands = {name: builder.input(tensor) for name, tensor in graph.tensors.items()}
        for operator in graph.operators():
            results = builder.call(operator["name"], *arguments_of(operator, operands))
            operands |= zip(operator["outputs"], as_list(results), strict=True)
        return list(builder.build({name: operands[name] for name in graph.output_names}).values())


class Options:
    """A graph's options, for an adapter to take one by one. It must not run a graph with one left over."""

    def __init__(self, graph: Graph) -> None:
        # No runtime has the proposed option. The cases that carry it show what the runtime does unasked.
        self._left = {name: value for name, value in graph.options.items() if name != "accumulatorType"}

    def take[T](self, name: str, default: T) -> T:
        value: T = self._left.pop(name, default)
        return value

    def finish(self) -> None:
        if self._left:
            raise Refused(f"the adapter does not translate the option {', '.join(self._left)}")

"""The graph that steps record: operators with their names, settings, inputs and outputs."""

from dataclasses import dataclass
from typing import Any

from opspec_model.values.graph import Tensor
from opspec_model.values.idl_types import OPERAND
from opspec_steps.run.outcomes import Misstep
from opspec_steps.run.values import (
    ABSENT,
    Struct,
    as_integer,
    as_list,
    as_object,
    data_type_of,
    operands_in,
    present,
    shape_of,
)

MADE_AT = "[made]"
"""The key of an object's `lines` for the step that made it."""


@dataclass(frozen=True)
class Operator:
    """A view of an operator that steps have made and connected."""

    made: Struct

    @property
    def name(self) -> Any:
        return self.made.fields["given"][0]

    @property
    def options(self) -> Struct | None:
        """The dictionary among what it was given."""
        return next((value for value in self._given if type(value) is Struct and value.members), None)

    @property
    def settings(self) -> list[Any]:
        """What else it was given, apart from operands."""
        return [value for value in self._given if type(value) is not Struct and not operands_in(value)]

    @property
    def inputs(self) -> list[Struct]:
        return operands_in(self.made.fields.get("input"))

    @property
    def outputs(self) -> list[Struct]:
        return operands_in(self.made.fields.get("output"))

    @property
    def activations(self) -> list[str] | None:
        activations: list[str] | None = self.made.fields.get("activation function")
        return activations

    def line(self, part: str = MADE_AT) -> int:
        """Return the step that last set a part such as `input`, or else the one that made the operator."""
        return self.made.lines.get(part) or self.made.lines.get(MADE_AT, 0)

    @property
    def _given(self) -> list[Any]:
        return [value for value in self.made.fields["given"][1:] if value is not ABSENT]


def operator_of(operand: Struct) -> Operator | None:
    made = operand.fields.get("[[operator]]")
    return Operator(made) if type(made) is Struct and made.kind == "operator" else None


def described(value: Struct) -> Tensor:
    """Return the type and shape of an operand, a tensor or a descriptor."""
    return Tensor(data_type_of(value), tuple(map(as_integer, as_list(shape_of(value)))))


@dataclass(frozen=True)
class RecordedGraph:
    inputs: dict[str, Struct]
    constants: dict[Struct, Any]
    """The value of each constant operand: its bytes, or one number."""
    operators: list[Operator]
    """Each operator stands after those that compute its inputs."""
    outputs: dict[str, Struct]


def recorded_graph(
    graph: Struct, operands: list[Any], operators: list[Any], inputs: list[Any], outputs: dict[str, Any]
) -> RecordedGraph:
    """Return the graph that `build()` has collected. Raises Misstep if the outputs need more than that."""
    constants = {
        operand: operand.fields["value"] for operand in graph.fields["constant"] if operand in operands
    }
    named = {present(operand, "[[name]]"): operand for operand in inputs}
    known: set[Struct] = {*constants, *inputs}
    order: list[Operator] = []
    entered: set[Operator] = set()
    pending = [as_object(OPERAND, operand) for operand in outputs.values()]
    while pending:
        if (operand := pending[-1]) in known:
            pending.pop()
            continue
        operator = operator_of(operand)
        if operator is None or operand not in operator.outputs:
            raise Misstep("the graph has an operand that is no input, no constant, and no operator's output")
        if operator.made not in operators or operand not in operands:
            raise Misstep(f"the graph needs an operator {operator.name}, which was not collected")
        if missing := [needed for needed in operator.inputs if needed not in known]:
            if operator in entered:
                raise Misstep(f"the operator {operator.name} needs its own output")
            entered.add(operator)
            pending += missing
        else:
            order.append(operator)
            known.update(operator.outputs)
    return RecordedGraph(named, constants, order, dict(outputs))

"""The nodes of a model that is being written, and what a translation reads of a call."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import NodeProto, defs, helper

from opspec_check.numerics.conversion import cast_number
from opspec_check.runtime.errors import NotExecuted
from opspec_model.values.data_types import TYPES, Array, type_name
from opspec_model.values.graph import Tensor

OPSET = 21
BOOL = "bool"


@dataclass(eq=False)
class OnnxValue:
    """An input, a constant or the output of a node."""

    data_type: str
    shape: tuple[int, ...] = ()
    constant: Array | None = None

    @property
    def rank(self) -> int:
        return len(self.shape)


type NodeInput = OnnxValue | Array | Sequence[int] | None
"""An array is a constant, and a list one of int64. None leaves an optional input out."""


@dataclass(frozen=True)
class OnnxNode:
    kind: str
    inputs: list[OnnxValue | None]
    outputs: list[OnnxValue]
    attributes: dict[str, Any]

    def proto(self, name_of: Callable[[OnnxValue], str]) -> NodeProto:
        inputs = [name_of(value) if value else "" for value in self.inputs]
        return helper.make_node(self.kind, inputs, list(map(name_of, self.outputs)), **self.attributes)


def element_type(data_type: str) -> int:
    dtype = np.dtype(bool) if data_type == BOOL else TYPES[data_type].dtype
    try:
        return int(helper.np_dtype_to_tensor_dtype(dtype))
    except (KeyError, ValueError):
        raise NotExecuted(f"ONNX has no {data_type} tensors") from None


def constant(values: Array | Sequence[int]) -> OnnxValue:
    array = values if isinstance(values, np.ndarray) else np.array(values, np.int64)
    return OnnxValue(type_name(array), array.shape, array)


def filled(number: float, data_type: str, shape: Sequence[int] = ()) -> OnnxValue:
    return constant(np.full(shape, cast_number(number, data_type)))


class Nodes:
    def __init__(self) -> None:
        self.written: list[OnnxNode] = []

    def add(self, kind: str, *inputs: NodeInput, gives: str | None = None, **attributes: Any) -> OnnxValue:
        """Its output has the type of its first input, or the one that it `gives`."""
        return self.add_with_outputs(kind, 1, *inputs, gives=gives, **attributes)[0]

    def add_with_outputs(
        self, kind: str, count: int, *inputs: NodeInput, gives: str | None = None, **attributes: Any
    ) -> list[OnnxValue]:
        values = [
            value if value is None or isinstance(value, OnnxValue) else constant(value) for value in inputs
        ]
        while values[-1] is None:  # some runtimes crash on an empty name at the end
            values.pop()
        for value, formal in zip(values, defs.get_schema(kind, OPSET).inputs, strict=False):
            if value and _spelled(value.data_type) not in formal.types:
                raise NotExecuted(f"ONNX's {kind} does not take {value.data_type}")
        assert values[0]
        outputs = [OnnxValue(gives or values[0].data_type) for _ in range(count)]
        self.written.append(OnnxNode(kind, values, outputs, attributes))
        return outputs

    def cast(self, x: OnnxValue, data_type: str) -> OnnxValue:
        if x.data_type == data_type:
            return x
        result = self.add("Cast", x, gives=data_type, to=element_type(data_type))
        result.shape = x.shape
        return result

    def reshape(self, x: OnnxValue, shape: Sequence[int]) -> OnnxValue:
        return self.add("Reshape", x, shape)

    def transpose(self, x: OnnxValue, order: Sequence[int]) -> OnnxValue:
        return x if list(order) == sorted(order) else self.add("Transpose", x, perm=list(order))

    def transpose_back(self, x: OnnxValue, order: Sequence[int]) -> OnnxValue:
        return self.transpose(x, np.argsort(order).tolist())

    def arrange(self, x: OnnxValue, layout: str, wanted: str) -> OnnxValue:
        """Put the axes, which have one letter each, in another order."""
        if sorted(layout) != sorted(wanted):
            raise NotExecuted(f"the layout '{layout}' is not written as ONNX")
        return self.transpose(x, [layout.index(letter) for letter in wanted])


def _spelled(data_type: str) -> str:
    return f"tensor({helper.tensor_dtype_to_string(element_type(data_type)).partition('.')[2].lower()})"


class OnnxCall:
    """A call whose operands are values of the model. It notes which of its parameters are read."""

    def __init__(self, op: str, values: dict[str, Any], outputs: list[Tensor], nodes: Nodes) -> None:
        self.op, self._values, self.outputs, self._nodes = op, values, outputs, nodes
        self.read: set[str] = set()

    def __getitem__(self, name: str) -> Any:
        value = self.as_held(name)
        return (
            [self._as_numbers(item) for item in value] if isinstance(value, list) else self._as_numbers(value)
        )

    def as_held(self, name: str) -> Any:
        """A comparison's result is held as bool until an op needs WebNN's uint8, which GPUs tend to lack."""
        self.read.add(name)
        return self._values[name]

    def choice[T](self, name: str, spellings: Mapping[str, T]) -> T:
        if self[name] not in spellings:
            raise NotExecuted(f"{self.op}'s {name} '{self[name]}' is not written as ONNX")
        return spellings[self[name]]

    @property
    def output(self) -> Tensor:
        return self.outputs[0]

    def _as_numbers(self, value: Any) -> Any:
        is_bool = isinstance(value, OnnxValue) and value.data_type == BOOL
        return self._nodes.cast(value, "uint8") if is_bool else value


type Translator = Callable[[Nodes, OnnxCall], OnnxValue | list[OnnxValue]]

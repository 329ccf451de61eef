"""Calls, graphs and cases. YAML, JSON and WPT's files are read into these types, and written from them."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from opspec_model.errors import Diagnostic, Location
from opspec_model.values.data_types import TYPES, Array, compact, is_float, type_name
from opspec_model.values.js_values import Special, read_number

MAX_ELEMENTS = 2**27
MAX_RANK = 32
"""No tensor that opspec computes with has a higher rank. WebNN may allow more."""

MAX_DIMENSION = 2**31 - 1
"""WebNN's own bound, on each dimension and on the number of elements."""

ERROR_NAMES = ("TypeError", "NotSupportedError")
"""A case can expect these errors."""

type Origin = Literal["definition", "wpt", "file"]


def dimension_fault(shape: Sequence[int]) -> str | None:
    """Why WebNN has no tensor of this shape. It leaves the rank and the byte length to each browser."""
    if shape and (least := min(shape)) < 1:
        return f"the shape {list(shape)} has a dimension of {least}"
    if math.prod(shape) > MAX_DIMENSION:
        return f"the shape {list(shape)} has more than the {MAX_DIMENSION:,} elements that WebNN allows"
    return None


def size_fault(shape: Sequence[int]) -> str | None:
    """Return why opspec cannot hold a tensor of this shape."""
    if len(shape) > MAX_RANK:
        return f"a tensor of rank {len(shape)} is past the limit of {MAX_RANK}"
    if math.prod(shape) > MAX_ELEMENTS:
        return f"a tensor of shape {list(shape)} is past the limit of {MAX_ELEMENTS:,} elements"
    return None


@dataclass(frozen=True, eq=False)
class Tensor:
    """A descriptor, with or without values."""

    data_type: str
    shape: tuple[int, ...]
    data: Array | None = None
    """Floats may be wider than the type, as they were written. A fill is one number, broadcast."""
    constant: bool = False
    """Whether a backend should get it as part of the graph, not as an input."""

    @classmethod
    def of(cls, array: Array, constant: bool = False) -> "Tensor":
        return cls(type_name(array), array.shape, array, constant)

    @classmethod
    def written(cls, data_type: str, shape: Sequence[int], numbers: float | list[float]) -> "Tensor":
        """Make a tensor from flat, row-major numbers, or from one that fills the shape."""
        listed = numbers if isinstance(numbers, list) else [numbers]
        if not is_float(data_type):
            # As a typed array stores them: truncated, then wrapped.
            low_bits = [int(n) % 2**64 if isinstance(n, int) or math.isfinite(n) else 0 for n in listed]
            array = np.array(low_bits, np.uint64).astype(TYPES[data_type].dtype)
        else:
            try:
                array = np.array(listed, np.float64)
            except OverflowError:
                array = np.array([float(str(n)) for n in listed])  # an integer past 1e308 is infinite
        data = array.reshape(shape) if listed is numbers else np.broadcast_to(array.reshape(()), shape)
        return cls(data_type, tuple(shape), data)

    def __reduce__(self) -> tuple[Any, ...]:
        """A fill leaves a worker process as one number."""
        return _refilled, (
            self.data_type,
            self.shape,
            None if self.data is None else compact(self.data),
            self.constant,
        )

    @property
    def array(self) -> Array:
        """The values of a tensor that is known to have some."""
        assert self.data is not None
        return self.data

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def js_descriptor(self) -> dict[str, Any]:
        """The MLOperandDescriptor that a script would pass for it."""
        return {"dataType": self.data_type, "shape": list(self.shape)}


def _refilled(data_type: str, shape: tuple[int, ...], data: Array | None, constant: bool) -> Tensor:
    whole = data if data is None or data.shape == shape else np.broadcast_to(data, shape)
    return Tensor(data_type, shape, whole, constant)


@dataclass(frozen=True)
class Reference:
    """In a call of a graph, a reference stands for the input or the earlier output of this name."""

    name: str


_OPERAND_TYPES = (Tensor, Reference)


def read_value(written: Any, operands: Collection[str] = ()) -> Any:
    """Return an argument or an option as a case file spells it. Raises ValueError."""
    if isinstance(written, str) and written in operands:
        return Reference(written)
    value = read_number(written)
    if isinstance(value, list):
        return [read_value(item, operands) for item in value]
    if isinstance(value, dict):
        return {key: read_value(item, operands) for key, item in value.items()}
    return Special.NULL if value is None else value


@dataclass(frozen=True, eq=False)
class Call:
    """One call of an op, as its caller wrote it. An operand is a Tensor or, in a graph, a Reference."""

    op: str
    arguments: dict[str, Any]
    """None stands for `undefined`, and so for an optional argument that is left out."""
    options: dict[str, Any] = field(default_factory=dict)
    outputs: str | tuple[str, ...] = ()
    """The name of its result, or those of a sequence's items. They may be left out."""

    @cached_property
    def values(self) -> dict[str, Any]:
        return {name: value for name, value in self.arguments.items() if value is not None} | self.options

    @property
    def positional(self) -> list[Any]:
        """The values as JavaScript passes them, with no options object if no option is given."""
        values = [*self.arguments.values(), *([self.options] if self.options else [])]
        while values and values[-1] is None:
            values.pop()
        return values

    @property
    def output_names(self) -> tuple[str, ...]:
        return (self.outputs,) if isinstance(self.outputs, str) else self.outputs

    @cached_property
    def tensors(self) -> list[tuple[str, Tensor]]:
        """Each operand, under the name of its argument or option."""
        return [
            (name, item)
            for name, value in self.values.items()
            for item in (value if isinstance(value, list) else [value])
            if isinstance(item, Tensor)
        ]

    @property
    def references(self) -> list[Reference]:
        values = (value if isinstance(value, list) else [value] for value in self.values.values())
        return [item for items in values for item in items if isinstance(item, Reference)]

    @property
    def arrays(self) -> list[Array]:
        return [tensor.array for _, tensor in self.tensors]

    @cached_property
    def size(self) -> int:
        return sum(tensor.size for _, tensor in self.tensors)

    @cached_property
    def data_type(self) -> str:
        """The type that it computes in: its first float type or, failing that, its last operand's."""
        types = [tensor.data_type for _, tensor in self.tensors]
        return next(filter(is_float, types), types[-1])

    def mapped(self, change: Callable[[str, Any], Any]) -> "Call":
        """Apply `change` to each operand in order, with the name of its argument or option."""
        arguments = {name: _mapped(name, value, change) for name, value in self.arguments.items()}
        options = {name: _mapped(name, value, change) for name, value in self.options.items()}
        return Call(self.op, arguments, options, self.outputs)

    def with_arrays(self, arrays: Iterable[Array]) -> "Call":
        remaining = iter(arrays)
        return self.mapped(lambda *_: Tensor.of(np.asarray(next(remaining))))

    def with_array(self, position: int, array: Array) -> "Call":
        return self.with_arrays(array if i == position else old for i, old in enumerate(self.arrays))

    def with_values(self, values: dict[str, Any]) -> Self:
        arguments = {name: values.get(name, value) for name, value in self.arguments.items()}
        options = {name: value for name, value in values.items() if name not in arguments}
        return replace(self, arguments=arguments, options=self.options | options)

    def without(self, optional: str) -> Self:
        """Leave out an option or an optional argument."""
        arguments = {name: None if name == optional else value for name, value in self.arguments.items()}
        options = {name: value for name, value in self.options.items() if name != optional}
        return replace(self, arguments=arguments, options=options)


def _mapped(name: str, value: Any, change: Callable[[str, Any], Any]) -> Any:
    """A closure that called itself would be a cycle, and keep each call's arrays until a collection."""
    if isinstance(value, _OPERAND_TYPES):
        return change(name, value)
    if isinstance(value, list):
        return [_mapped(name, item, change) for item in value]
    if isinstance(value, dict):
        return {key: _mapped(key, item, change) for key, item in value.items()}
    return value


def output_names(count: int | None) -> str | tuple[str, ...]:
    """Return the usual names of a sequence of results or, for None, of a single one."""
    return "output" if count is None else tuple(f"output{index}" for index in range(count))


@dataclass(frozen=True, eq=False)
class Graph:
    inputs: dict[str, Tensor]
    calls: tuple[Call, ...]
    expected: dict[str, Tensor] = field(default_factory=dict)
    """Some of the calls' outputs, by name."""
    expected_error: str | None = None
    """The name of the error that building it must throw, in place of any outputs."""

    @classmethod
    def of(cls, call: Call, expected: Tensor | list[Tensor] | None = None) -> "Graph":
        """Return the graph of one call. Each input is named after its argument or option."""
        inputs: dict[str, Tensor] = {}
        counts: dict[str, int] = {}

        def name_input(name: str, tensor: Tensor) -> Reference:
            if isinstance(call.values.get(name), list):
                counts[name] = counts.get(name, 0) + 1
                name += str(counts[name] - 1)
            inputs[name] = tensor
            return Reference(name)

        named = call.mapped(name_input)
        if expected is None:
            return cls(inputs, (named,))
        tensors = expected if isinstance(expected, list) else [expected]
        named = replace(named, outputs=output_names(len(tensors) if tensors is expected else None))
        return cls(inputs, (named,), dict(zip(named.output_names, tensors, strict=True)))

    @property
    def call(self) -> Call:
        return self.calls[0].mapped(lambda _, reference: self.inputs[reference.name])

    @property
    def needs_values(self) -> bool:
        """Whether values must be computed. If not, descriptors alone settle the graph."""
        if self.expected_error or any(tensor.data is None for tensor in self.inputs.values()):
            return False
        return not self.expected or any(tensor.data is not None for tensor in self.expected.values())

    @cached_property
    def ops(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(call.op for call in self.calls))

    def layout(self, data: Callable[[Tensor], Any]) -> dict[str, Any]:
        """Lay the graph out as WPT's files and JSON cases do. `data` spells a tensor's values."""

        def laid_out(tensor: Tensor) -> dict[str, Any]:
            return {
                **({} if tensor.data is None else {"data": data(tensor)}),
                "descriptor": {"shape": list(tensor.shape), "dataType": tensor.data_type},
                **({"constant": True} if tensor.constant else {}),
            }

        operators = [
            {
                "name": call.op,
                "arguments": [
                    {name: value}
                    for name, value in zip([*call.arguments, "options"], call.positional, strict=False)
                ],
                "outputs": call.outputs if isinstance(call.outputs, str) else list(call.outputs),
            }
            for call in (call.mapped(lambda _, reference: reference.name) for call in self.calls)
        ]
        expected = {name: laid_out(tensor) for name, tensor in self.expected.items()}
        inputs = {name: laid_out(tensor) for name, tensor in self.inputs.items()}
        outcomes = {"expectedOutputs": expected, "expectedError": self.expected_error}
        return {"inputs": inputs, "operators": operators} | {
            key: outcome for key, outcome in outcomes.items() if outcome
        }


@dataclass(frozen=True)
class Tolerance:
    metric: str
    value: float

    def __str__(self) -> str:
        size = f"{self.value:,.0f}" if self.value % 1 == 0 and self.value < 1e15 else f"{self.value:g}"
        return f"{size} ULP" if self.metric == "ULP" else f"{size} (absolute)"


@dataclass(frozen=True)
class ScriptOutcome:
    """How a test that is a script, not a graph, came out."""

    failure: str | None
    detail: str = ""
    repeats_a_name: bool = False
    """Whether it gave two inputs one name by accident, and was let go on."""


def _nowhere() -> None:
    return None


@dataclass(frozen=True)
class Case:
    """A graph with what is expected of it, wherever it was written."""

    name: str
    graph: Graph
    """The graph of a case that cannot run has only the names of the ops."""
    tolerance: Tolerance | None = None
    """The one that it states itself."""
    origin: Origin = "file"
    locate: Callable[[], Location | None] = _nowhere
    """Finding a line takes time, so it waits until one is needed."""
    skip_reason: str | None = None
    """Why it is not to be run, as when today's WebNN rejects it or leaves its result open."""
    fault: Diagnostic | None = None
    """What is malformed in it."""
    outcome: ScriptOutcome | None = None
    """Only WPT's validation tests have one, as they have already run. The graph has their last calls."""
    requirement: str | None = None
    """The id of the normative sentence that it tests, which its WPT file names."""

    @property
    def ops(self) -> tuple[str, ...]:
        return self.graph.ops

    @property
    def is_runnable(self) -> bool:
        return not (self.fault or self.skip_reason or self.outcome)

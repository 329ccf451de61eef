"""Runs a case twice, with rounding and without, and sets the two side by side, step by step."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from opspec_check.cases.case import Case
from opspec_check.cases.compare import Farthest, farthest
from opspec_check.cases.execute import Execution, arguments_of, execute
from opspec_check.cases.judge import Gap, as_expected, expected_of, largest_gap
from opspec_check.cases.tensors import read_tensor
from opspec_check.cases.tolerance import tolerance_of
from opspec_check.cases.wording import show_number
from opspec_check.graph.builder import Builder, as_list
from opspec_check.graph.data_types import Array, widen
from opspec_check.graph.errors import InvalidCall
from opspec_check.graph.operand import Operand
from opspec_check.graph.trace import Step
from opspec_check.js.isolation import Stopped, isolated
from opspec_check.js.sandbox import SnippetError
from opspec_check.kernels.registry import has_kernel
from opspec_check.numerics.profile import Profile, UnsupportedAccumulator
from opspec_gen.errors import Diagnostic, InputError, Location
from opspec_gen.model import Model, Op
from opspec_gen.snippets import snippet_of

KEPT_ELEMENTS = 256


@dataclass(frozen=True)
class Value:
    name: str
    data_type: str
    shape: tuple[int, ...]
    first: list[float]
    """Up to KEPT_ELEMENTS of its elements."""
    unrounded: list[float] | None = None
    """The same elements of the run without rounding."""
    worst: Farthest | None = None
    """The element that is the most ULP from that run's."""


@dataclass(frozen=True)
class Stage:
    """One call of the builder."""

    op: str
    call: str
    location: Location | None
    code: str
    values: list[Value]
    overflowed: bool
    underflowed: bool


@dataclass
class Walk:
    case: str
    inputs: list[Value] = field(default_factory=list)
    stages: list[Stage] = field(default_factory=list)
    outputs: list[Value] = field(default_factory=list)
    gaps: dict[str, Gap] = field(default_factory=dict)
    """From the outputs to those of the `kernel` (`unrounded`, if an op has none), and to the `expected`."""
    failure: Diagnostic | None = None
    """Why the snippet did not finish."""

    @property
    def first_overflow(self) -> Stage | None:
        return next((stage for stage in self.stages if stage.overflowed), None)


def walk_through(model: Model, op: Op, case: Case, profile: Profile) -> Walk:
    """Only `op` is decomposed. Raises InputError for a call that the builder refuses."""
    walk = isolated(lambda: _walk(model, op, case, profile))
    if isinstance(walk, Stopped):
        return Walk(case.name, failure=Diagnostic(f"{op.name}: {walk.reason}", op.node.at("decomposition")))
    return walk


def _walk(model: Model, op: Op, case: Case, profile: Profile) -> Walk:
    walk, trace, exact_trace = Walk(case.name), _Trace(), _Trace()
    builder = _NamingBuilder(model, profile, trace, list(case.graph["inputs"]))
    try:
        graph = _with_outputs(model, case.graph)
        rounded = execute(builder, graph, "decomposition", op.name)
        exact = execute(Builder(model, exact=True, trace=exact_trace), graph, "decomposition", op.name)
        walk.gaps = _gaps(model, case, graph, rounded)
        for name in rounded.outputs:
            walk.outputs.append(_value(name, rounded.operands[name], exact.operands[name]))
    except (InvalidCall, UnsupportedAccumulator) as error:
        raise InputError(str(error), case.locate() if case.locate().line else None) from None
    except SnippetError as error:
        walk.failure = Diagnostic(f"{op.name}: {error}", error.location)
    walk.inputs = [_value(name, operand) for operand, name in builder.names.items()]
    walk.stages = list(_stages(_code_of(model, op), trace, exact_trace, dict(builder.names)))
    return walk


_Trace = list[Step]


class _NamingBuilder(Builder):
    """Knows the graph's inputs by name, even if a snippet throws: they are the first that it makes."""

    def __init__(self, model: Model, profile: Profile, trace: _Trace, inputs: list[str]) -> None:
        super().__init__(model, profile, trace=trace)
        self.names: dict[Operand, str] = {}
        self._unnamed = iter(inputs)

    def input(self, data: Array, data_type: str | None = None) -> Operand:
        operand = super().input(data, data_type)
        if (name := next(self._unnamed, None)) is not None:
            self.names[operand] = name
        return operand


def _with_outputs(model: Model, graph: dict[str, Any]) -> dict[str, Any]:
    """A lone operator may leave its outputs unnamed: their number can depend on its arguments."""
    operator = graph["operators"][0]
    if "outputs" in operator:
        return graph
    op, outputs = model.op(operator["name"]), ["output"]
    if op.returns_sequence:
        builder = Builder(model)
        inputs = {name: builder.input(read_tensor(tensor)) for name, tensor in graph["inputs"].items()}
        results = as_list(builder.apply(builder.bind(op, arguments_of(operator, inputs))))
        outputs = [f"output{index}" for index in range(len(results))]
    return graph | {"operators": [operator | {"outputs": outputs}]}


def _gaps(model: Model, case: Case, graph: dict[str, Any], rounded: Execution) -> dict[str, Gap]:
    kernel = as_expected(execute(Builder(model), graph).outputs)
    tolerance = case.tolerance or tolerance_of(rounded.calls, next(iter(kernel.values()))[1])
    has_kernels = all(has_kernel(call.op) for call in rounded.calls)
    references = {"kernel" if has_kernels else "unrounded": kernel, "expected": expected_of(graph)}
    return {
        name: largest_gap(rounded.outputs, wanted, tolerance) for name, wanted in references.items() if wanted
    }


def _code_of(model: Model, op: Op) -> dict[Location | None, str]:
    if op.definition.decomposition is None:
        return {}
    source = snippet_of(model, op).source
    lines = zip(source.origins, source.text.split("\n"), strict=True)
    return {origin: line.strip() for origin, line in lines if line.strip()}


def _stages(
    code: dict[Location | None, str], trace: _Trace, exact_trace: _Trace, names: dict[Operand, str]
) -> Iterator[Stage]:
    """A snippet sees types and shapes but no values, so both runs make the same calls."""
    for index, step in enumerate(trace):
        op, values = step.call.op, []
        options = {name: v for name, v in step.call.given_options.items() if v != op.options[name].default}
        arguments = [*step.call.arguments.values(), *([options] if options else [])]
        call = f"{op.name}({', '.join(_argument(value, names) for value in arguments)})"
        twins = exact_trace[index].outputs if index < len(exact_trace) else []
        for position, output in enumerate(step.outputs):
            names[output] = f"#{index + 1}" + f"[{position}]" * op.returns_sequence
            values.append(_value(names[output], output, twins[position] if position < len(twins) else None))
        line = code.get(step.location, "")
        yield Stage(op.name, call, step.location, line, values, step.overflowed, step.underflowed)


def _argument(value: Any, names: dict[Operand, str]) -> str:
    match value:
        case Operand() if value in names:
            return names[value]
        case Operand():
            scalar = show_number(_first(value.data)[0], value.data_type)
            return f"a constant {list(value.shape)}" if value.shape else scalar
        case list():
            return f"[{', '.join(_argument(item, names) for item in value)}]"
        case dict():
            return "{" + ", ".join(f"{key}: {_argument(item, names)}" for key, item in value.items()) + "}"
        case bool():
            return str(value).lower()
    return show_number(value) if isinstance(value, int | float) else str(value)


def _value(name: str, operand: Operand, twin: Operand | None = None) -> Value:
    value = (name, operand.data_type, operand.shape, _first(operand.data))
    if twin is None or (twin.shape, twin.data_type) != (operand.shape, operand.data_type):
        return Value(*value)
    return Value(*value, _first(twin.data), farthest(operand.data, twin.data, operand.data_type, "ULP"))


def _first(array: Array) -> list[float]:
    numbers: list[float] = widen(np.asarray(array.flat[:KEPT_ELEMENTS])).tolist()
    return numbers

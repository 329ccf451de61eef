"""Reads a case in the JSON format, which is WPT's layout with numbers that JSON lacks spelled out."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, ValidationInfo, model_validator
from pydantic.alias_generators import to_camel

from opspec_model import Model
from opspec_model.definitions.renamed_calls import with_new_names
from opspec_model.errors import Diagnostic, Location, did_you_mean
from opspec_model.values.graph import (
    ERROR_NAMES,
    Call,
    Case,
    Graph,
    Origin,
    Tensor,
    Tolerance,
    dimension_fault,
    read_value,
    size_fault,
)
from opspec_model.values.js_values import read_number
from opspec_model.values.webidl import as_passed

MAX_ARGUMENT_DEPTH = 16
FREE_KEYS = ("comment", "description", "note", "notes", "source")
FREE_PREFIXES = ("x-", "_", "$")
_NUMPY_RANK = 64

type Keys = tuple[str | int, ...]

_KINDS = {"dict_type": "an object", "model_type": "an object", "list_type": "a list", "string_type": "text"}


class _Malformed(ValueError):
    def __init__(self, message: str, *keys: str | int) -> None:
        super().__init__(message)
        self.keys = keys
        """The way on to the part at fault."""


@dataclass(frozen=True)
class _Reading:
    model: Model
    expects_error: bool
    is_foreign: bool
    """Whether it is from one of WPT's scripts, which may gain keys for a browser's use."""


class _Written(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, strict=True, defer_build=True)

    @classmethod
    def known_keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, value: Any, info: ValidationInfo) -> Any:
        """A key that is ignored may be an expectation that is never checked."""
        known = cls.known_keys()
        for key in value if isinstance(value, dict) else ():
            if key in known or key in FREE_KEYS or key.startswith(FREE_PREFIXES):
                continue
            if homes := [place for place, part in _PLACES.items() if key in part.known_keys()]:
                raise _Malformed(f"the key '{key}' belongs {homes[0]}", key)
            hint = did_you_mean(key, set(known) - value.keys())
            if hint or not _reading(info).is_foreign:
                advice = f"; the keys here are {', '.join(known)}, and any that starts with 'x-'"
                raise _Malformed(f"unknown key '{key}'{hint or advice}", key)
        return value


def _metric(metric: str) -> str:
    if metric not in ("ULP", "ATOL"):
        raise _Malformed(f"the metric must be 'ULP' or 'ATOL', not {_shown(metric)}")
    return metric


def _size_of_tolerance(value: Any) -> Any:
    if type(value) not in (int, float) or not 0 <= value < 1e308:
        raise _Malformed(f"a tolerance is a finite number, at least 0, not {_shown(value)}")
    return value


class _WrittenTolerance(_Written):
    metric: Annotated[str, AfterValidator(_metric)]
    value: Annotated[Any, AfterValidator(_size_of_tolerance)]


def _data_type(name: str, info: ValidationInfo) -> str:
    known = _reading(info).model.data_types
    if name not in known:
        raise _Malformed(f"WebNN has no data type {_shown(name)}; the types are {', '.join(known)}")
    return name


def _shape(written: list[Any], info: ValidationInfo) -> list[int]:
    """A case that expects an error may have an input that WebNN refuses."""
    may_be_invalid = _reading(info).expects_error
    for size in written:
        if type(size) not in (int, float) or not (not may_be_invalid) <= size < 2**64 or size % 1:
            raise _Malformed(f"a dimension must be a positive integer, not {_shown(size)}")
    shape = list(map(int, written))  # some writers spell 2 as 2.0
    if not may_be_invalid and (fault := dimension_fault(shape)):
        raise _Malformed(fault)
    return shape


class _WrittenDescriptor(_Written):
    data_type: Annotated[str, AfterValidator(_data_type)]
    shape: Annotated[list[Any], AfterValidator(_shape)]


def _numbers(data: Any) -> Any:
    if not isinstance(data, list):
        return _number(data, "'data'")
    if set(map(type, data)) <= {int, float}:
        return data
    return [_number(value, f"data[{index}]", index) for index, value in enumerate(data)]


def _number(value: Any, what: str, *keys: int) -> float:
    try:
        number = read_number(value)
    except ValueError as error:
        raise _Malformed(str(error), *keys) from None
    if isinstance(number, bool) or not isinstance(number, int | float):
        hint = "; data is flat and row-major" if isinstance(value, list) else ""
        raise _Malformed(f"{what} must be a number, not {_shown(value)}{hint}", *keys)
    return number


class _WrittenTensor(_Written):
    descriptor: _WrittenDescriptor
    data: Annotated[Any, AfterValidator(_numbers)] = None
    constant: Any = False

    @model_validator(mode="after")
    def _require_fit(self) -> Self:
        shape = self.descriptor.shape
        if isinstance(self.data, list) and len(self.data) != (count := math.prod(shape)):
            raise _Malformed(
                f"the shape {shape} holds {count} elements, but the data has {len(self.data)}", "data"
            )
        return self

    def read(self) -> Tensor:
        data_type, shape = self.descriptor.data_type, self.descriptor.shape
        has_values = self.data is not None and not dimension_fault(shape) and len(shape) <= _NUMPY_RANK
        data = Tensor.written(data_type, shape, self.data).data if has_values else None
        return Tensor(data_type, tuple(shape), data, bool(self.constant))


def _op(name: str, info: ValidationInfo) -> str:
    model = _reading(info).model
    if name not in model.ops and name not in model.emulations:
        raise _Malformed(f"there is no op '{name:.60}'{did_you_mean(name[:60], model.ops)}")
    return name


def _shallow(arguments: list[dict[str, Any]]) -> list[dict[str, Any]]:
    level: list[Any] = [arguments]
    for _ in range(MAX_ARGUMENT_DEPTH):
        items = (item for value in level for item in (value.values() if isinstance(value, dict) else value))
        if not (level := [item for item in items if isinstance(item, dict | list)]):
            return arguments
    raise _Malformed(f"the arguments are nested deeper than the limit of {MAX_ARGUMENT_DEPTH} levels")


def _outputs(outputs: Any) -> Any:
    names = outputs if isinstance(outputs, list) else [outputs]
    if not names or not all(isinstance(output, str) for output in names):
        raise _Malformed("'outputs' must be a name or a list of names")
    if len(set(names)) < len(names):
        raise _Malformed("'outputs' repeats a name")
    return tuple(names) if names is outputs else outputs


class _WrittenCall(_Written):
    name: Annotated[str, AfterValidator(_op)]
    arguments: Annotated[list[dict[str, Any]], AfterValidator(_shallow)]
    outputs: Annotated[Any, AfterValidator(_outputs)]

    def read(self, model: Model, operands: Collection[str]) -> Call:
        """As in JavaScript, the order of the arguments counts. But `options` may skip optional ones."""
        op, entries = model.op(self.name), [entry for group in self.arguments for entry in group.items()]
        names, values = [*op.definition.arguments, "options"], [read_value(x, operands) for _, x in entries]
        if entries and entries[-1][0] == "options" and names[: len(values)][-1] in op.optional_arguments:
            values[-1:-1] = [None] * (len(names) - len(values))
        arguments = dict(zip(names, values, strict=False))
        if len(arguments) >= len(op.definition.arguments) - len(op.optional_arguments):
            arguments |= {name: None for name in op.optional_arguments if name not in arguments}
        # Options that are no object stay among the arguments, for Web IDL to judge.
        options = arguments.pop("options") if isinstance(arguments.get("options"), dict) else {}
        for given in (arguments, options):
            for name in given.keys() & op.parameters.keys():
                given[name] = as_passed(given[name], op.parameters[name].idl_type)
        return Call(self.name, arguments, options, self.outputs)


def _error_name(name: str | None) -> str | None:
    if name is not None and name not in ERROR_NAMES:
        raise _Malformed(f"the error must be {' or '.join(map(repr, ERROR_NAMES))}, not {_shown(name)}")
    return name


class _WrittenGraph(_Written):
    inputs: dict[str, _WrittenTensor]
    operators: list[_WrittenCall]
    expected_outputs: dict[str, _WrittenTensor] | None = None
    expected_error: Annotated[str | None, AfterValidator(_error_name)] = None

    @property
    def past_limit(self) -> str | None:
        """Why its numbers cannot even be read into arrays."""
        tensors = [*self.inputs.values(), *(self.expected_outputs or {}).values()]
        shapes = [
            tensor.descriptor.shape
            for tensor in tensors
            if tensor.data is not None and not self.expected_error
        ]
        return next((size_fault(shape) for shape in shapes if len(shape) > _NUMPY_RANK), None)

    def read(self, model: Model) -> Graph:
        if not self.operators:
            raise _Malformed("the graph has no operators", "operators")
        calls, outputs = [], set[str]()
        for index, operator in enumerate(self.operators):
            try:
                calls.append(operator.read(model, self.inputs.keys() | outputs))
            except ValueError as error:
                raise _Malformed(str(error), "operators", index, "arguments") from None
            outputs.update(calls[-1].output_names)
        expected = self.expected_outputs or {}
        if expected and self.expected_error:
            raise _Malformed("a graph cannot expect both outputs and an error", "expectedError")
        bare = next((name for name, tensor in self.inputs.items() if tensor.data is None), None)
        if bare is not None and any(tensor.data is not None for tensor in expected.values()):
            raise _Malformed(f"'{bare}' lacks the key 'data', yet the outputs have some", "inputs", bare)
        for name in expected:
            if name not in outputs:
                message = f"no operator has the output '{name}'{did_you_mean(name, outputs)}"
                raise _Malformed(message, "expectedOutputs", name)
        inputs = {name: tensor.read() for name, tensor in self.inputs.items()}
        wanted = {name: tensor.read() for name, tensor in expected.items()}
        return Graph(inputs, tuple(calls), wanted, self.expected_error)


class _WrittenCase(_Written):
    name: Any = None
    format: Any = None
    obsolete: Any = None
    tolerance: _WrittenTolerance | None = None
    newer_tolerance: _WrittenTolerance | None = None
    graph: _WrittenGraph


_PLACES: dict[str, type[_Written]] = {
    "inside 'graph'": _WrittenGraph,
    "in the case, beside 'graph'": _WrittenCase,
    "inside a tensor's 'descriptor'": _WrittenDescriptor,
    "in a tensor, beside 'descriptor'": _WrittenTensor,
    "in an item of 'operators'": _WrittenCall,
    "inside 'tolerance'": _WrittenTolerance,
}


def read_case(
    written: Any,
    number: int,
    model: Model,
    origin: Origin,
    at: Callable[..., Location],
    is_foreign: bool = False,
) -> Case:
    """`at(*keys)` gives the line of one of its parts. A malformed case comes back with its fault."""
    if origin == "wpt" and model.definitions.renames:
        todays = read_case(written, number, model.unchanged, origin, at, is_foreign)
        return replace(todays, graph=with_new_names(todays.graph, model))
    members = written if isinstance(written, dict) else {}
    name = str(members["name"]) if isinstance(members.get("name"), str | int) else f"case {number}"
    if reason := members.get("obsolete"):
        return Case(name, _outline(members), None, origin, at, skip_reason=f"obsolete: {reason}")
    try:
        graph = members.get("graph")
        reading = _Reading(model, isinstance(graph, dict) and bool(graph.get("expectedError")), is_foreign)
        case = _WrittenCase.model_validate(written, context=reading)
        stated = case.newer_tolerance or case.tolerance
        tolerance = Tolerance(stated.metric, stated.value) if stated else None
        return Case(name, case.graph.read(model), tolerance, origin, at, case.graph.past_limit)
    except ValidationError as failure:
        message, keys = _explain(failure.errors()[0])
    except _Malformed as error:
        message, keys = str(error), ("graph", *error.keys)
    return Case(
        name, _outline(members), None, origin, at, fault=Diagnostic(f'case "{name}": {message}', at(*keys))
    )


def _outline(case: dict[str, Any]) -> Graph:
    """Return the ops that a case names, as far as they can be made out."""
    operators = case["graph"].get("operators") if isinstance(case.get("graph"), dict) else None
    listed = operators if isinstance(operators, list) else []
    names = (operator.get("name") for operator in listed if isinstance(operator, dict))
    return Graph({}, tuple(Call(name, {}) for name in names if isinstance(name, str)))


def _reading(info: ValidationInfo) -> _Reading:
    assert isinstance(info.context, _Reading)
    return info.context


def _explain(error: Any) -> tuple[str, Keys]:
    keys = error["loc"]
    if isinstance(cause := error.get("ctx", {}).get("error"), _Malformed):
        return str(cause), (*keys, *cause.keys)
    if error["type"] == "missing":
        return f"{_named(keys[:-1])} lacks the key '{keys[-1]}'", keys[:-1]
    return f"{_named(keys)} must be {_KINDS.get(error['type'], 'text')}, not {_shown(error['input'])}", keys


def _named(keys: Keys) -> str:
    if not keys:
        return "it"
    return f"{keys[-2]}[{keys[-1]}]" if isinstance(keys[-1], int) else f"'{keys[-1]}'"


def _shown(value: Any) -> str:
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else f"{value!r:.40}"

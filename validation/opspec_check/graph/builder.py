"""The builder. Each call is computed at once, and its result rounded to its data type."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from opspec_check.graph.calls import Call, convert_call, validate_call
from opspec_check.graph.data_types import (
    LOW_PRECISION_TYPES,
    Array,
    cast_number,
    dtype_of,
    is_float,
    narrow,
    widen,
)
from opspec_check.graph.errors import InvalidCall, TooLarge, require, require_size
from opspec_check.graph.operand import Buffer, Operand
from opspec_check.graph.trace import Step
from opspec_check.graph.webidl import convert, describe
from opspec_check.js.sandbox import Script
from opspec_check.kernels.registry import Context, kernel_for
from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.profile import Profile, UnsupportedAccumulator
from opspec_gen.errors import InputError, Location, did_you_mean
from opspec_gen.model import DATA_TYPES, Model, Op
from opspec_gen.model.idl_types import parse_idl_type
from opspec_gen.snippets import snippet_of

type Result = Operand | list[Operand]

_DATA_TYPE = parse_idl_type("MLOperandDataType")
_SHAPE = parse_idl_type("sequence<[EnforceRange] unsigned long>")
_NUMBER = parse_idl_type("MLNumber")


@lru_cache(maxsize=256)
def script_of(model: Model, op: Op) -> Script:
    """An op's decomposition, exactly as it is printed."""
    return Script(snippet_of(model, op).source, strict=True)


def as_list(result: Result) -> list[Operand]:
    return result if isinstance(result, list) else [result]


class Builder:
    """An MLGraphBuilder on an emulated backend.

    With `exact`, no result is rounded: floats keep their nominal type but are held as float64.
    With `low_precision`, bfloat16 and the float8 types are allowed wherever float16 is.
    Each operation is appended to `trace`, if one is given.
    """

    def __init__(
        self,
        model: Model,
        profile: Profile | None = None,
        *,
        exact: bool = False,
        low_precision: bool = False,
        trace: list[Step] | None = None,
    ) -> None:
        self.model, self.profile = model, profile or Profile()
        self.exact, self.low_precision, self.trace = exact, low_precision, trace
        self.location: Location | None = None
        self._data_types = DATA_TYPES + LOW_PRECISION_TYPES if low_precision else DATA_TYPES
        self._enums = {**model.enums, _DATA_TYPE.name: self._data_types}

    def input(self, data: Array, data_type: str | None = None) -> Operand:
        """An operand with these values. `data_type` is needed only for floats held as float64."""
        data_type = data_type or data.dtype.name
        if data_type not in self._data_types:
            raise InvalidCall(f"WebNN has no {data_type} tensors; use one of {', '.join(DATA_TYPES)}")
        _check_dimensions(data.shape)
        return Operand(self._held(data, data_type), data_type, self)

    def constant(self, *values: Any) -> Operand:
        """`constant(dataType, number)` or `constant(descriptor, buffer)`."""
        require(len(values) >= 2, "it takes a data type and a number, or a descriptor and a buffer")
        first, second = values[:2]
        if isinstance(first, dict | list | Operand):
            return self.input(self._read_buffer(first, second))
        data_type = convert(first, _DATA_TYPE, self._enums, "dataType")
        number = convert(second, _NUMBER, self._enums, "value")
        return Operand(cast_number(number, data_type, self.exact), data_type, self)

    def call(self, name: str, *values: Any) -> Result:
        """Call a method of MLGraphBuilder, with arguments as JavaScript would pass them."""
        if name == "constant":
            try:
                return self.constant(*values)
            except InvalidCall as error:
                raise type(error)(f"constant: {error}") from None
        if name not in self.model.ops:
            raise InvalidCall(f"the builder has no method '{name}'{did_you_mean(name, self.model.ops)}")
        return self.apply(self.bind(self.model.ops[name], values))

    def bind(self, op: Op, values: Sequence[Any]) -> Call:
        """Convert and validate a call, without computing it."""
        try:
            call = convert_call(op, values, self._enums)
            for name, operand in call.operands:
                require(operand.builder is self, f"{name} comes from another builder")
            validate_call(call, self.model.accumulation)
        except InvalidCall as error:
            raise type(error)(f"{op.name}: {error}") from None
        return call

    def apply(self, call: Call) -> Result:
        """Compute a call by its kernel."""
        accumulator, refusal = self._accumulator_for(call)
        try:
            wide = self._compute(call, accumulator)
            for index, array in enumerate(wide):
                _check_dimensions(array.shape)
                if (shape := call.op.output_limits(index).shape) and call.evaluate(shape) != [*array.shape]:
                    raise InvalidCall(f"the result has the shape {[*array.shape]}, not that of '{shape}'")
            rounding = self.profile.accumulator if call.op.output_limits(0).type_from else accumulator
            outputs = [
                Operand(self._held(array, data_type, rounding), data_type, self, refusal)
                for array, data_type in zip(wide, map(call.output_type, range(len(wide))), strict=True)
            ]
        except InvalidCall as error:
            raise type(error)(f"{call.op.name}: {error}") from None
        except MemoryError:
            raise TooLarge(f"{call.op.name}: there is not enough memory for it") from None
        if self.trace is not None:
            self.trace.append(Step(call, wide, outputs, self.location))
        return outputs if call.op.returns_sequence else outputs[0]

    def decompose(self, call: Call, values: Sequence[Any]) -> Result:
        """Compute a call by its decomposition.

        Like a method's steps, it gets arguments that Web IDL has converted. But an option that is not
        among `values` stays out, so that the snippet's own defaults are what is tested.
        """
        op, converted = call.op, list(call.arguments.values())
        if len(values) > len(converted) and isinstance(written := values[len(converted)], dict):
            converted.append({k: v for k, v in call.given_options.items() if written.get(k) is not None})
        result: Result = script_of(self.model, op).run(op.name, self, converted, op.returns_sequence)
        if refusal := self._accumulator_for(call)[1]:
            refused = [Operand(output.data, output.data_type, self, refusal) for output in as_list(result)]
            return refused if op.returns_sequence else refused[0]
        return result

    def build(self, outputs: Mapping[str, Operand]) -> dict[str, Array]:
        """The values of the outputs. UnsupportedAccumulator stands for WebNN's NotSupportedError."""
        for operand in outputs.values():
            if operand.refusal:
                raise UnsupportedAccumulator(operand.refusal)
        return {name: operand.data for name, operand in outputs.items()}

    def _held(self, array: Array, data_type: str, rounding: Accumulator | None = None) -> Array:
        if self.exact and is_float(data_type):
            return array.astype(np.float64) if array.dtype.kind in "iub" else widen(array)
        if rounding is None:
            return narrow(array, data_type)
        return narrow(array, data_type, rounding.rounding, rounding.flush)

    def _accumulator_for(self, call: Call) -> tuple[Accumulator | None, str | None]:
        refusal = next((operand.refusal for _, operand in call.operands if operand.refusal), None)
        if not call.op.definition.accumulates:
            return None, refusal
        accumulation = self.model.accumulation
        try:
            requested = call.options[accumulation.option] if accumulation else None
            return self.profile.select(call.data_type, requested), refusal
        except UnsupportedAccumulator as error:
            return None, f"{call.op.name}: {error}"

    def _compute(self, call: Call, accumulator: Accumulator | None) -> list[Array]:
        op = call.op
        if kernel := kernel_for(call, self.model):
            return kernel.run(call, Context(call.data_type, call.output_type(), accumulator, self.exact))
        if op.definition.decomposition is None:
            raise InputError(
                f"{op.name} has no kernel for this call, so it needs a decomposition", op.node.at()
            )
        profile = Profile(accumulator, honours_input_type=False)
        inner = Builder(self.model, profile, exact=True, low_precision=self.low_precision)
        values = inner._adopt([*call.arguments.values(), call.given_options])
        result = script_of(self.model, op).run(op.name, inner, values, op.returns_sequence)
        return [operand.data for operand in as_list(result)]

    def _adopt(self, value: Any) -> Any:
        """A copy of some arguments, with another builder's operands made ours."""
        if isinstance(value, Operand):
            return self.input(value.data, value.data_type)
        if isinstance(value, dict):
            return {key: self._adopt(item) for key, item in value.items()}
        return [self._adopt(item) for item in value] if isinstance(value, list) else value

    def _read_buffer(self, descriptor: Any, buffer: Any) -> Array:
        if isinstance(descriptor, Operand):
            descriptor = {"dataType": descriptor.data_type, "shape": descriptor.shape}
        members = descriptor if isinstance(descriptor, dict) else {}
        data_type = convert(members.get("dataType"), _DATA_TYPE, self._enums, "descriptor.dataType")
        shape = convert(members.get("shape"), _SHAPE, self._enums, "descriptor.shape")
        require(
            isinstance(buffer, Buffer), f"buffer must be an ArrayBuffer or a view, not {describe(buffer)}"
        )
        _check_dimensions(shape)
        # Uint16Array stands in for Float16Array in engines that lack it.
        views = (data_type, "uint8", "uint16" if data_type == "float16" else "")
        kind = buffer.kind.removeprefix("Big").removesuffix("Array").lower()
        require(kind in (*views, "arraybuffer"), f"a {buffer.kind} cannot hold {data_type} data")
        needed = math.prod(shape) * dtype_of(data_type).itemsize
        require(len(buffer.content) == needed, f"buffer has {len(buffer.content)} bytes, but needs {needed}")
        return np.frombuffer(buffer.content, dtype_of(data_type)).reshape(shape)


def _check_dimensions(shape: Sequence[int]) -> None:
    if 0 in shape:
        raise InvalidCall(f"the shape {list(shape)} has a dimension of 0")
    require_size(shape)

"""The builder. Each call is computed at once, and its result rounded to its data type."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.conversion import cast_number, narrow, widen
from opspec_check.numerics.profile import Profile, UnsupportedAccumulator
from opspec_check.runtime.buffers import read_buffer
from opspec_check.runtime.calls import BoundCall, convert_call, validate_call
from opspec_check.runtime.errors import (
    KernelError,
    NotExecuted,
    ResultMismatch,
    TooLarge,
    require,
    require_dimensions,
    require_size,
)
from opspec_check.runtime.events import Event, Observer
from opspec_check.runtime.kernels.table import Context, KernelTable, built_in_kernels
from opspec_check.runtime.references import reference_of
from opspec_check.runtime.sandbox import Callee, Script
from opspec_model import Model, Op
from opspec_model.definitions.snippets import snippet_of
from opspec_model.errors import Location, did_you_mean
from opspec_model.values.data_types import DATA_TYPE_ENUM, Array, declare_types, is_float, type_name
from opspec_model.values.graph import Call, Tensor
from opspec_model.values.idl_types import parse_idl_type
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.operand import Operand
from opspec_model.values.webidl import convert
from opspec_model.values.wording import plural

type Result = Operand | list[Operand]

_DATA_TYPE = parse_idl_type(DATA_TYPE_ENUM)
_SHAPE = parse_idl_type("sequence<[EnforceRange] unsigned long>")
_NUMBER = parse_idl_type("MLNumber")
_WIDE = Profile()


@lru_cache(maxsize=256)
def script_of(model: Model, op: Op) -> Script:
    """Return an op's decomposition, exactly as it is printed."""
    return Script(snippet_of(model, op).source, strict=True)


def not_executed(op: Op) -> NotExecuted:
    return NotExecuted(f"{op.name} is declared but not executed")


def as_list(result: Result) -> list[Operand]:
    return result if isinstance(result, list) else [result]


class Builder:
    """An MLGraphBuilder on an emulated backend.

    With `exact`, no result is rounded: floats keep their nominal type but are held as float64.
    `observer` sees each result; with `locates`, also the snippet's line that asked for it, which is slow.
    With `prefers_references`, an op's reference serves even the calls that its kernel knows.
    """

    computes = True
    """Whether `build` gives values."""

    def __init__(
        self,
        model: Model,
        profile: Profile | None = None,
        *,
        kernels: KernelTable | None = None,
        exact: bool = False,
        observer: Observer | None = None,
        locates: bool = False,
        prefers_references: bool = False,
    ) -> None:
        self.model, self.profile, self.kernels = model, profile or _WIDE, kernels or built_in_kernels()
        self.exact, self.observer, self.locates = exact, observer, locates
        self.prefers_references = prefers_references
        self.location: Location | None = None
        self._results = 0
        self._enums = {**model.enums, DATA_TYPE_ENUM: model.data_types}
        declare_types(model.new_types)

    def input(self, data: Array, data_type: str | None = None) -> Operand:
        """Return an operand with these values. `data_type` is needed only for floats held as float64."""
        data_type = data_type or type_name(data)
        self._check_descriptor(data_type, data.shape)
        require_size(data.shape)
        return Operand(self._held(data, data_type), data_type, self)

    def adopt(self, operand: Operand) -> Operand:
        data = widen(operand.data) if self.exact and is_float(operand.data_type) else operand.data
        return Operand(data, operand.data_type, self)

    def operand_for(self, tensor: Tensor) -> Operand:
        """Return an input of a case, whose numbers may be written wider than its type."""
        self._check_descriptor(tensor.data_type, tensor.shape)
        require_size(tensor.shape)
        return self.input(narrow(tensor.array, tensor.data_type), tensor.data_type)

    def constant(self, *values: Any) -> Operand:
        """Serve `constant(dataType, number)` or `constant(descriptor, buffer)`."""
        require(len(values) >= 2, "it takes a data type and a number, or a descriptor and a buffer")
        first, second = values[:2]
        if isinstance(first, dict | list | Operand):
            return self.input(read_buffer(second, self.read_descriptor(first)))
        data_type = convert(first, _DATA_TYPE, self._enums, "dataType")
        number = convert(second, _NUMBER, self._enums, "value")
        return Operand(cast_number(number, data_type, self.exact), data_type, self)

    def call(self, name: str, *values: Any) -> Result:
        """Call a method of MLGraphBuilder, with arguments as JavaScript would pass them."""
        if name == "constant":
            with _Within(name):
                constant = self.constant(*values)
            return self._observed(None, constant.data, constant)
        if name not in self.model.ops:
            raise InvalidCall(f"the builder has no method '{name}'{did_you_mean(name, self.model.ops)}")
        return self.apply(self.bind(self.model.ops[name], values))

    def bind(self, op: Op, values: Sequence[Any]) -> BoundCall:
        """Convert and validate a call, without computing it."""
        with _Within(op.name):
            call = convert_call(op, values, self._enums)
            for name, operand in call.operands:
                require(operand.builder is self, f"{name} comes from another builder")
            validate_call(call)
        return call

    def bind_written(self, call: Call) -> BoundCall:
        with_operands = call.mapped(lambda _, tensor: self.input(tensor.array, tensor.data_type))
        return self.bind(self.model.op(call.op), with_operands.positional)

    def apply(self, call: BoundCall) -> Result:
        """Compute a call by its kernel."""
        accumulator, refusal = self._accumulator_for(call)
        with _Within(call.op.name):
            if fault := call.declared.size_fault:
                raise TooLarge(fault)
            wide = self._compute(call, accumulator)
            if (shapes := tuple([array.shape for array in wide])) != call.declared.shapes:
                _hold_to_definition(call, shapes)
            rounding = self.profile.accumulator if call.op.output_limits(0).type_from else accumulator
            outputs = []
            for index, array in enumerate(wide):
                data_type = call.output_type(index)
                outputs.append(Operand(self._held(array, data_type, rounding), data_type, self, refusal))
        if self.observer:
            outputs = [self._observed(call, *pair, accumulator) for pair in zip(wide, outputs, strict=True)]
        return outputs if call.op.returns_sequence else outputs[0]

    def decompose(
        self,
        call: BoundCall,
        script: Script | None = None,
        with_defaults: bool = False,
        host: Callee | None = None,
    ) -> Result:
        """Compute a call by its op's decomposition, or by the function of the op's name in `script`.

        Like a method's steps, it gets arguments that Web IDL has converted. But unless `with_defaults`, it
        gets only the options that the caller set, so that the snippet's own defaults are what is tested.
        A `host` gets the snippet's calls in this builder's place.
        """
        op, values = call.op, list(call.arguments.values())
        if with_defaults:
            values.append(call.given_options)
        elif call.written is not None:
            values.append({name: value for name, value in call.given_options.items() if name in call.written})
        script = script or script_of(self.model, op)
        result: Result = script.run(op.name, host or self, values, op.returns_sequence)
        if refusal := self._accumulator_for(call)[1]:
            refused = [replace(output, refusal=refusal) for output in as_list(result)]
            return refused if op.returns_sequence else refused[0]
        return result

    def build(self, outputs: Mapping[str, Operand]) -> dict[str, Array]:
        """Return the values of the outputs. UnsupportedAccumulator stands for WebNN's NotSupportedError."""
        for operand in outputs.values():
            if operand.refusal:
                raise UnsupportedAccumulator(operand.refusal)
        return {name: operand.data for name, operand in outputs.items()}

    def _check_descriptor(self, data_type: str, shape: Sequence[int]) -> None:
        if data_type not in self.model.data_types:
            raise InvalidCall(
                f"WebNN has no {data_type} tensors; use one of {', '.join(self.model.data_types)}"
            )
        require_dimensions(shape)

    def _held(self, array: Array, data_type: str, rounding: Accumulator | None = None) -> Array:
        if self.exact and is_float(data_type):
            return widen(array) if is_float(array) else array.astype(np.float64)
        if rounding is None:
            return narrow(array, data_type)
        return narrow(array, data_type, rounding.rounding, rounding.flush)

    def _accumulator_for(self, call: BoundCall) -> tuple[Accumulator | None, str | None]:
        refusal = None
        for _, operand in call.operands:
            refusal = refusal or operand.refusal
        if not call.op.definition.accumulates:
            return None, refusal
        try:
            return self.profile.select(call.data_type, call.requested_accumulator), refusal
        except UnsupportedAccumulator as error:
            return None, f"{call.op.name}: {error}"

    def _observed(
        self, call: BoundCall | None, wide: Array, output: Operand, accumulator: Accumulator | None = None
    ) -> Operand:
        if self.observer is None:
            return output
        self._results += 1
        other = self.observer(
            Event(self._results, call, wide, output, self.location, accumulator is not None)
        )
        return output if other is None else Operand(np.asarray(other), output.data_type, self, output.refusal)

    def _compute(self, call: BoundCall, accumulator: Accumulator | None) -> list[Array]:
        op = call.op
        if op.definition.declared_only:
            raise not_executed(op)
        reference = reference_of(op) if op.definition.reference else None
        if not (reference and self.prefers_references) and (kernel := self.kernels.find(call, self.model)):
            return kernel.run(call, Context(call.data_type, call.output_type(), accumulator, self.exact))
        # A reference cannot sum as an emulated backend does, or take large calls. A decomposition can.
        if reference and not (accumulator and op.definition.decomposition):
            try:
                return reference.run(call, self.exact)
            except TooLarge:
                if op.definition.decomposition is None:
                    raise
        if op.definition.decomposition is None:
            message = f"{op.name} has no kernel for this call, so it needs a decomposition or a reference"
            raise KernelError(message, op.node.at(), (f"the call: {call}",))
        profile = Profile(accumulator, honours_input_type=False)
        inner = Builder(self.model, profile, kernels=self.kernels, exact=True)
        adopted = call.with_operands(inner.adopt)
        outputs = as_list(inner.decompose(adopted, with_defaults=True))
        for index, output in enumerate(outputs):
            if output.data_type != (wanted := call.output_type(index)):
                raise _mismatch(call, index, "types", f"the type {output.data_type}, not {wanted}")
        return [output.data for output in outputs]

    def read_descriptor(self, descriptor: Any) -> Tensor:
        """Converts an MLOperandDescriptor."""
        if isinstance(descriptor, Operand):
            return descriptor.descriptor
        members = descriptor if isinstance(descriptor, dict) else {}
        data_type = convert(members.get("dataType"), _DATA_TYPE, self._enums, "descriptor.dataType")
        shape = convert(members.get("shape"), _SHAPE, self._enums, "descriptor.shape")
        return Tensor(data_type, tuple(shape))


class _Within:
    """Names the method in a refusal. It is a class, since a generator would slow each call down."""

    def __init__(self, method: str) -> None:
        self.method = method

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is None:
            return
        if isinstance(error, MemoryError) and not isinstance(error, TooLarge):
            error = TooLarge("there is not enough memory for it")
            error.method = self.method
            raise error from None
        if isinstance(error, InvalidCall | TooLarge):
            error.method = self.method


def _hold_to_definition(call: BoundCall, shapes: Sequence[tuple[int, ...]]) -> None:
    declared = call.declared
    if declared.is_counted and len(shapes) != len(declared.shapes):
        raise _mismatch(call, 0, "shape", f"{plural(len(shapes), 'output')}, not {len(declared.shapes)}")
    for index, shape in enumerate(shapes):
        if (wanted := declared.shape(index)) is None:
            require_dimensions(shape)
            require_size(shape)
        elif shape != wanted:
            expression = " ".join(str(call.op.limits[declared.row(index)].shape).split())
            difference = f"the shape {list(shape)}, not that of '{expression}', which is {list(wanted)}"
            raise _mismatch(call, index, "shape", difference)


def _mismatch(call: BoundCall, index: int, key: str, difference: str) -> ResultMismatch:
    row = call.declared.row(index)
    notes = (f"the call: {call}", f"fix: mend the {key} of '{row}', or add a check that refuses such a call")
    location = call.op.node.at("operands", row, key)
    return ResultMismatch(f"{call.op.name}: the result has {difference}", location, notes)

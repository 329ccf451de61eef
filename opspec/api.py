"""The public Python API."""

from collections.abc import Iterable
from functools import cache
from numbers import Real
from typing import Any

import numpy as np

from opspec.fork_gate import ForkGate
from opspec.project import Project
from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.profile import Profile
from opspec_check.runtime.builder import Builder, as_list
from opspec_model import Model
from opspec_model.definitions.schema import Parameter
from opspec_model.errors import InputError, did_you_mean
from opspec_model.values.data_types import TYPES, is_float

__all__ = ["Accumulator", "evaluate"]


_fork_gate = ForkGate()


@cache
def _bundled_model(small_floats: tuple[str, ...]) -> Model:
    """Types such as bfloat16, which WebNN lacks, are allowed wherever float16 is."""
    return _bundled_model(()).with_types_like("float16", small_floats) if small_floats else Project().model


def _small_floats(values: Iterable[Any]) -> set[str]:
    """Return the small float types that some arguments hold or name."""
    names = set[str]()
    for value in values:
        if isinstance(value, list | tuple):
            names |= _small_floats(value)
        elif isinstance(value, np.ndarray | np.generic):
            names.add(value.dtype.name)
        elif isinstance(value, str | np.dtype | type):
            names.add(value if isinstance(value, str) else np.dtype(value).name)
    known = _bundled_model(()).data_types
    return {name for name in names if name not in known and is_float(name) and TYPES[name].dtype.itemsize < 4}


@_fork_gate.passing()
def evaluate(
    op: str, /, *arguments: Any, accumulator: Accumulator | str | None = None, **options: Any
) -> Any:
    """Compute one WebNN operation: numpy in, numpy out (a list, for an op that returns a sequence).

    Arguments go in order or by name, and options by keyword. `accumulator` says how the emulated backend
    sums; left out, sums are wide and rounded once. The option `accumulatorType` wins where it is wider.
    Raises TypeError where WebNN does, and ValueError for an unknown op or accumulator.
    A valid call that is past a limit of opspec raises MemoryError.
    """
    if not isinstance(op, str):
        raise TypeError(f"the first argument is the op's name, not {type(op).__name__}")
    model = _bundled_model(tuple(sorted(_small_floats([*arguments, *options.values()]))))
    try:
        definition = model.op(op)
    except InputError as error:
        raise ValueError(error.message) from None
    if isinstance(accumulator, str):
        accumulator = Accumulator.parse(accumulator)
    builder = Builder(model, Profile(accumulator, honours_input_type=False))

    parameters = definition.definition.arguments
    if len(arguments) > len(parameters):
        raise TypeError(f"{op} takes {', '.join(parameters)}; pass its options by keyword")
    given = dict(zip(parameters, arguments, strict=False))
    for name in list(parameters)[len(arguments) :]:
        if name not in options:
            raise TypeError(f"{op} takes {', '.join(parameters)}, but {name} is missing")
        given[name] = options.pop(name)
    for name in options:
        if name in given:
            raise TypeError(f"{op} got {name} twice, in order and by name")
        if name not in definition.options:
            raise TypeError(f"{op} has no option '{name}'{did_you_mean(name, definition.options)}")

    values = [_as_javascript(builder, value, parameters[name]) for name, value in given.items()]
    values.append({name: _as_javascript(builder, v, definition.options[name]) for name, v in options.items()})
    outputs = as_list(builder.apply(builder.bind(definition, values)))
    # Copies, so that a result is writable and never a view of an input.
    arrays = [np.array(output.data, order="C") for output in outputs]
    return arrays if definition.returns_sequence else arrays[0]


def _as_javascript(builder: Builder, value: Any, parameter: Parameter) -> Any:
    if isinstance(value, list | tuple | range):
        return [_as_javascript(builder, item, parameter) for item in value]
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError("WebNN has no masked tensors; say what stands under the mask with .filled(value)")
    if isinstance(value, np.ndarray | np.generic):
        return builder.input(np.asarray(value)) if parameter.idl_type.holds_operands else value.tolist()
    if value is not None and parameter.idl_type.holds_operands:
        raise TypeError(f"an operand must be a numpy array, not {type(value).__name__}")
    if isinstance(value, np.dtype | type):
        return np.dtype(value).name
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Real):
        return float(value)
    # Web IDL would make NaN or true of any object.
    raise TypeError(f"a value of the type {type(value).__name__} cannot stand for WebNN's {parameter.type}")

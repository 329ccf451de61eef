"""Finds an op's kernel by its name, and passes it a call.

A kernel takes the op's arguments in order, then by keyword the options that it needs, in snake case, and
`context` if it needs that. Float operands come as float64 and integer ones as they are; an absent option
is None; an MLNumber has been cast to the first operand's type. It returns an array, or a list of them,
which the builder rounds to the output type.
"""

import importlib
import inspect
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, overload

import numpy as np

from opspec_check import kernels
from opspec_check.graph.calls import Call
from opspec_check.graph.data_types import Array, cast_number, compact, widen
from opspec_check.graph.errors import require_size
from opspec_check.graph.operand import Operand
from opspec_check.numerics.accumulator import Accumulator
from opspec_gen.errors import InputError
from opspec_gen.model import Model, Op
from opspec_gen.model.schema import Parameter


@dataclass(frozen=True)
class Context:
    data_type: str
    """Of the first operand."""
    output_type: str
    accumulator: Accumulator | None
    """How to sum; None is wide."""
    exact: bool
    """Whether the builder has rounding turned off."""


@dataclass(frozen=True, eq=False)
class Kernel:
    function: Callable[..., Any]
    elementwise: bool
    widen: bool

    @np.errstate(all="ignore")
    def run(self, call: Call, context: Context) -> list[Array]:
        if self.elementwise:
            shape = np.broadcast_shapes(*(operand.shape for _, operand in call.operands))
            require_size(shape)
        op = call.op
        positional = [self._plain(v, op.definition.arguments[n], context) for n, v in call.arguments.items()]
        keywords = {
            keyword: self._plain(call.options[option], op.options[option], context) if option else context
            for keyword, option in _keywords(self, op).items()
        }
        result = self.function(*positional, **keywords)
        arrays = [np.asarray(array) for array in (result if op.returns_sequence else [result])]
        if self.elementwise and arrays[0].shape != shape:
            return [np.broadcast_to(arrays[0], shape)]
        return arrays

    def _plain(self, value: Any, parameter: Parameter, context: Context) -> Any:
        if isinstance(value, Operand):
            data = compact(value.data) if self.elementwise else value.data
            return widen(data) if self.widen else data
        if isinstance(value, list) and parameter.idl_type.holds_operands:
            return [self._plain(item, parameter, context) for item in value]
        if value is not None and parameter.type == "MLNumber":
            return widen(cast_number(value, context.data_type, context.exact))
        return value


_KERNELS: dict[str, Kernel] = {}


def _key(name: str) -> str:
    return name.replace("_", "").lower()


@overload
def kernel[F: Callable[..., Any]](function: F) -> F: ...
@overload
def kernel[F: Callable[..., Any]](*, elementwise: bool = ..., widen: bool = ...) -> Callable[[F], F]: ...
def kernel(function: Any = None, *, elementwise: bool = False, widen: bool = True) -> Any:
    """Make a function the kernel of the op with its name; case and underscores do not count.

    With `elementwise`, all operands broadcast to the output's shape, and repeated values are computed once.
    Without `widen`, floats come in their own type, which suits an op that only moves data.
    """

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        _KERNELS[_key(function.__name__)] = Kernel(function, elementwise, widen)
        return function

    return register(function) if function else register


@cache
def _all_kernels() -> dict[str, Kernel]:
    for module in pkgutil.iter_modules(kernels.__path__):
        importlib.import_module(f"{kernels.__name__}.{module.name}")
    return _KERNELS


def has_kernel(op: Op) -> bool:
    return _key(op.name) in _all_kernels()


def kernel_for(call: Call, model: Model) -> Kernel | None:
    """None if the op has no kernel, or the call uses a proposed option that its kernel does not know."""
    found = _all_kernels().get(_key(call.op.name))
    if found:
        known = [*_keywords(found, call.op).values(), model.accumulation and model.accumulation.option]
        for name, member in call.op.options.items():
            if member.proposal and name not in known and call.options[name] != member.default:
                return None
    return found


@cache
def _keywords(kernel: Kernel, op: Op) -> dict[str, str | None]:
    """The option that each keyword parameter takes; None for `context`."""
    parameters = inspect.signature(kernel.function).parameters.values()
    positional = [parameter.name for parameter in parameters if parameter.kind is not parameter.KEYWORD_ONLY]
    if len(positional) != len(op.definition.arguments):
        raise InputError(f"the kernel of {op.name} takes {', '.join(positional)}", op.node.at("arguments"))
    options = {_key(name): name for name in op.options}
    keywords = [parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY]
    for keyword in keywords:
        if keyword != "context" and _key(keyword) not in options:
            raise InputError(f"the kernel of {op.name} needs the option '{keyword}'", op.node.at("options"))
    return {keyword: None if keyword == "context" else options[_key(keyword)] for keyword in keywords}

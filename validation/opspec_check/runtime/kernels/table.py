"""A table of kernels by op, and how a kernel is passed a call.

A kernel takes the op's arguments in order, then by keyword the options that it needs, in snake case, and
`context` if it needs that. Float operands come as float64 and integer ones as they are; an absent option
is None; an MLNumber has been cast to the first operand's type. It annotates an enum with a Literal of the
values that it knows. It returns an array, or a list of them, which the builder rounds to the output type.
"""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, Literal, NamedTuple, TypeAliasType, get_args, get_origin, overload

import numpy as np

from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.conversion import cast_number, widen
from opspec_check.runtime.calls import BoundCall
from opspec_check.runtime.errors import KernelError, require_size
from opspec_check.runtime.kernels.originals import as_original, only_says_how, was_valid
from opspec_model import Model, Op
from opspec_model.definitions.schema import Parameter
from opspec_model.errors import InputError
from opspec_model.values.data_types import Array, compact, is_float
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.operand import Operand

_NO_ANSWER = "fix: add a check that refuses such a call, or give the op a `reference`"


_broadcast = lru_cache(maxsize=1024)(np.broadcast_shapes)


def insist(condition: object, need: str) -> None:
    """Refuse a call that numpy would answer by cutting or ignoring a part of it."""
    if not condition:
        raise ValueError(f"it needs {need}")


class Context(NamedTuple):
    data_type: str
    output_type: str
    accumulator: Accumulator | None
    """How to sum; None is wide."""
    exact: bool
    """Whether the builder has rounding turned off."""


@dataclass(frozen=True, eq=False)
class Kernel:
    function: Callable[..., Any]
    elementwise: bool = False
    widen: bool = True
    scales: bool = False

    @cached_property
    def known_values(self) -> dict[str, tuple[str, ...]]:
        """The values of each of its parameters that is an enum, or a list of one."""
        hints = self.function.__annotations__.items()
        return {_key(name): values for name, hint in hints if (values := _literals(hint))}

    def values_known(self, parameter: str) -> tuple[str, ...]:
        """Empty unless it takes that parameter as an enum."""
        return self.known_values.get(_key(parameter), ())

    def heeds(self, op: Op, parameter: str) -> bool:
        """Whether it can serve a call that gives this argument, or sets this option."""
        original, name = op.original or op, op.old_name(parameter)
        if name in original.parameters:
            return name not in _options_left(self, original)
        return only_says_how(op, parameter)

    @np.errstate(all="ignore")
    def run(self, call: BoundCall, context: Context) -> list[Array]:
        """Raises KernelError if it fails on a call, which the definition should then have refused."""
        op, old = call.op, as_original(call)
        assert old, "the table finds no kernel for such a call"
        parameters = old.op.parameters
        positional = [self._plain(value, parameters[name], context) for name, value in old.arguments.items()]
        keywords = {
            keyword: self._plain(old.options[option], parameters[option], context) if option else context
            for keyword, option in _keywords(self, old.op).items()
        }
        try:
            if self.elementwise:
                shape = _broadcast(*[operand.shape for _, operand in call.operands])
                require_size(shape)
            result = self.function(*positional, **keywords)
            arrays = [np.asarray(array) for array in (result if old.op.returns_sequence else [result])]
        except (InvalidCall, MemoryError):
            raise
        except Exception as error:  # numpy has a dozen ways to refuse
            message = f"{op.name}: its definition allows a call that its kernel cannot compute"
            notes = (f"the call: {call}", f"the kernel: {error}", _NO_ANSWER)
            raise KernelError(message, op.node.at("checks"), notes) from None
        if self.elementwise and arrays[0].shape != shape:
            return [np.broadcast_to(arrays[0], shape)]
        return arrays

    def _plain(self, value: Any, parameter: Parameter, context: Context) -> Any:
        if isinstance(value, Operand):
            data = compact(value.data) if self.elementwise else value.data
            return widen(data) if self.widen or not is_float(data) else data
        if isinstance(value, list) and parameter.idl_type.holds_operands:
            return [self._plain(item, parameter, context) for item in value]
        if value is not None and parameter.type == "MLNumber":
            return widen(cast_number(value, context.data_type, context.exact))
        return value


class KernelTable:
    """A kernel serves the op that has its function's name. Case and underscores do not count."""

    def __init__(self, kernels: Iterable[Kernel]) -> None:
        self._by_name = {_key(found.function.__name__): found for found in kernels}

    def of(self, op: Op) -> Kernel | None:
        return self._by_name.get(_key((op.original or op).name))

    def judges(self, call: BoundCall, model: Model) -> bool:
        """Whether a call's values come from a kernel or a reference, and not from its own decomposition."""
        return bool(call.op.definition.reference or self.find(call, model))

    def find(self, call: BoundCall, model: Model) -> Kernel | None:
        """None if the op has no kernel, or the call sets an option that its kernel does not take.
        An op's reference also gets each call that only a proposal's changes make valid.

        Raises KernelError for a value of an enum that the kernel does not know, if no reference serves it.
        """
        op = call.op
        if (found := self.of(op)) is None or (old := as_original(call)) is None:
            return None
        if op.definition.reference and not was_valid(call):
            return None
        for name, known in _enums(found, old.op).items():
            given = old.values[name]
            for value in given if isinstance(given, list) else [given]:
                if value is not None and value not in known:
                    if op.definition.reference:
                        return None
                    enum = model.definitions.enums.get(min(old.op.parameters[name].idl_type.leaves()), op)
                    message = f"{op.name}: its kernel does not know the {name} '{value}'"
                    notes = (
                        f"the call: {call}",
                        f"it knows {', '.join(known)}",
                        "fix: give it a `reference`",
                    )
                    raise KernelError(message, enum.node.at(), notes)
        for name in _options_left(found, old.op):
            if old.options[name] != old.op.options[name].default:
                return None
        return found


@overload
def kernel[F: Callable[..., Any]](function: F) -> F: ...
@overload
def kernel[F: Callable[..., Any]](
    *, elementwise: bool = ..., widen: bool = ..., scales: bool = ...
) -> Callable[[F], F]: ...
def kernel(
    function: Any = None, *, elementwise: bool = False, widen: bool = True, scales: bool = False
) -> Any:
    """Marks a function of this package as a kernel.

    With `elementwise`, all operands broadcast to the output's shape, and repeated values are computed once.
    Without `widen`, floats come in their own type, which suits an op that only moves data.
    With `scales`, finite inputs other than zero give zero or an infinity only by leaving the range.
    """

    def mark(function: Any) -> Any:
        function.kernel = Kernel(function, elementwise, widen, scales)
        return function

    return mark(function) if function else mark


@cache
def built_in_kernels() -> KernelTable:
    package = importlib.import_module(__package__ or "")
    names = (f"{package.__name__}.{module.name}" for module in pkgutil.iter_modules(package.__path__))
    members = (member for name in names for member in vars(importlib.import_module(name)).values())
    return KernelTable(
        member.kernel for member in members if inspect.isfunction(member) and hasattr(member, "kernel")
    )


@cache
def _key(name: str) -> str:
    return name.replace("_", "").lower()


def _literals(hint: Any) -> tuple[str, ...]:
    if isinstance(hint, TypeAliasType):
        return _literals(hint.__value__)
    if get_origin(hint) is Literal:
        return get_args(hint)
    return tuple(value for inner in get_args(hint) for value in _literals(inner))


@cache
def _enums(kernel: Kernel, op: Op) -> dict[str, tuple[str, ...]]:
    return {name: known for name in op.parameters if (known := kernel.known_values.get(_key(name)))}


@cache
def _options_left(kernel: Kernel, op: Op) -> list[str]:
    """Return the options that may bear on the result, but that neither kernel nor builder sees to."""
    taken = {*_keywords(kernel, op).values(), "label"}
    return [name for name in op.options if name not in taken and not only_says_how(op, name)]


@cache
def _keywords(kernel: Kernel, op: Op) -> dict[str, str | None]:
    """Return the option that each keyword parameter takes; None for `context`."""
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

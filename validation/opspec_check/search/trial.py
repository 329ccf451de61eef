"""One call to try, and the function to try it on."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from opspec_check.graph.data_types import Array, is_float
from opspec_check.js.sandbox import Script
from opspec_gen.errors import Location
from opspec_gen.model import Model, Op
from opspec_gen.model.schema import Parameter
from opspec_gen.snippets import Source, snippet_of


@dataclass(frozen=True)
class Subject:
    """A function that claims to compute an op."""

    op: Op
    source: Source
    location: Location
    is_foreign: bool = False
    """One from another spec runs in sloppy mode, and expects Web IDL to have filled in its defaults."""

    @classmethod
    def of(cls, model: Model, op: Op) -> "Subject":
        return cls(op, snippet_of(model, op).source, op.node.at("decomposition"))

    @cached_property
    def script(self) -> Script:
        return Script(self.source, strict=not self.is_foreign)

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """The arguments, then the options worth giving: another spec need not know our proposals."""
        options = {
            name: member
            for name, member in self.op.options.items()
            if not member.type.endswith("String")
            and not (self.is_foreign and member.proposal and name not in self.source.text)
        }
        return {**self.op.definition.arguments, **options}


@dataclass(frozen=True, eq=False)
class Trial:
    values: dict[str, Any]
    """The arguments and the given options, by name. An operand is an array of its data type."""
    title: str = ""
    """The name of the op's own case, if it is one."""

    @cached_property
    def tensors(self) -> list[tuple[str, Array]]:
        return [
            (name, item)
            for name, value in self.values.items()
            for item in (value if isinstance(value, list) else [value])
            if isinstance(item, np.ndarray)
        ]

    @property
    def arrays(self) -> list[Array]:
        return [array for _, array in self.tensors]

    @property
    def size(self) -> int:
        return sum(array.size for array in self.arrays)

    @cached_property
    def data_type(self) -> str:
        """The type that it computes in: its first float type or, failing that, its last operand's."""
        types = [array.dtype.name for array in self.arrays]
        return next(filter(is_float, types), types[-1])

    def mapped(self, change: Callable[[str, Array], Any]) -> dict[str, Any]:
        """The values, with `change` applied to each operand in order."""

        def visit(name: str, value: Any) -> Any:
            if isinstance(value, list):
                return [visit(name, item) for item in value]
            return change(name, value) if isinstance(value, np.ndarray) else value

        return {name: visit(name, value) for name, value in self.values.items()}

    def with_arrays(self, arrays: Iterable[Array]) -> "Trial":
        remaining = iter(arrays)
        return Trial(self.mapped(lambda _, __: np.asarray(next(remaining))))

    def with_array(self, position: int, array: Array) -> "Trial":
        return self.with_arrays(array if i == position else old for i, old in enumerate(self.arrays))

    def with_value(self, name: str, value: Any) -> "Trial":
        return Trial(self.values | {name: value})

    def without(self, name: str) -> "Trial":
        return Trial({key: value for key, value in self.values.items() if key != name})


def positional(op: Op, values: dict[str, Any]) -> list[Any]:
    """As a caller writes them: with no options object, if no option is given."""
    options = {name: value for name, value in values.items() if name not in op.definition.arguments}
    return [values[name] for name in op.definition.arguments] + ([options] if options else [])


def names_axes(parameter: str) -> bool:
    return re.search(r"^ax[ie]s|Ax[ie]s", parameter) is not None


def is_unary(op: Op) -> bool:
    """Whether the definition reads like a function of one number, applied to each element."""
    parameters: dict[str, Parameter] = {**op.definition.arguments, **op.options}
    structural = {"long", "unsigned long", "sequence", "union"}
    return (
        len(op.inputs) == 1
        and 1 in next(iter(op.inputs.values())).ranks
        and not op.definition.accumulates
        and not any(parameter.idl_type.name in structural for parameter in parameters.values())
    )

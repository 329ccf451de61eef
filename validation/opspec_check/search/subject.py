"""The function under test, and what its op's definition suggests about it."""

from dataclasses import dataclass
from functools import cached_property

from opspec_check.runtime.sandbox import Script
from opspec_model import Model, Op
from opspec_model.definitions.schema import Parameter
from opspec_model.definitions.snippets import Source, snippet_of
from opspec_model.errors import Location
from opspec_model.sources.javascript import properties_read
from opspec_steps.print.expressions.axes import axis_parameters


@dataclass(frozen=True)
class Subject:
    """A function that claims to compute an op."""

    op: Op
    source: Source
    location: Location
    is_foreign: bool = False
    """A function from another spec runs in sloppy mode, and expects Web IDL to fill in its defaults."""
    has_caveats: bool = False
    """Whether the op's caveats speak of it, as they do of the op's own snippet."""

    @classmethod
    def of(cls, model: Model, op: Op) -> "Subject":
        return cls(op, snippet_of(model, op).source, op.node.at("decomposition"), has_caveats=True)

    @cached_property
    def script(self) -> Script:
        return Script(self.source, strict=not self.is_foreign)

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """The arguments, then the options worth giving: another spec need not know our proposals."""
        options = {
            name: member
            for name, member in self.op.options.items()
            if not member.idl_type.is_string
            and not (self.is_foreign and member.proposal and name not in properties_read(self.source.text))
        }
        return {**self.op.definition.arguments, **options}

    @property
    def axes(self) -> frozenset[str]:
        """The parameters that hold an axis or a list of axes."""
        return axis_parameters(self.op)


def _mixes_elements(op: Op) -> bool:
    return bool(op.definition.accumulates or axis_parameters(op))


def is_unary(op: Op) -> bool:
    """Whether the definition reads like a function of one number, applied to each element."""
    called = properties_read(op.definition.decomposition or "", "builder")
    return (
        len(op.inputs) == 1
        and not op.returns_sequence
        and op.output_limits(0).shape in (None, f"{next(iter(op.inputs))}.shape")
        and not any(_mixes_elements(op.model.ops[name]) for name in called if name in op.model.ops)
        and 1 in next(iter(op.inputs.values())).ranks
        and not op.definition.accumulates
        and not any(
            parameter.idl_type.is_integer or parameter.idl_type.parts for parameter in op.parameters.values()
        )
    )

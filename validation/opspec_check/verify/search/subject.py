"""The function under test, and what its op's definition suggests about it."""

import re
from dataclasses import dataclass
from functools import cache, cached_property

from opspec_check.runtime.sandbox import Script
from opspec_model import Model, Op
from opspec_model.errors import Location
from opspec_model.javascript import properties_read
from opspec_model.schema import Parameter
from opspec_model.snippets import Source, snippet_of


@dataclass(frozen=True)
class Subject:
    """A function that claims to compute an op."""

    op: Op
    source: Source
    location: Location
    is_foreign: bool = False
    """One from another spec runs in sloppy mode, and expects Web IDL to have filled in its defaults."""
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
            if not member.type.endswith("String")
            and not (self.is_foreign and member.proposal and name not in properties_read(self.source.text))
        }
        return {**self.op.definition.arguments, **options}


def names_axes(parameter: str) -> bool:
    return re.search(r"^ax[ie]s|Ax[ie]s", parameter) is not None


@cache
def _mixes_elements(body: str) -> bool:
    return any(re.match("reduce[A-Z]|argM|cumulativeSum|softmax", name) for name in properties_read(body))


def is_unary(op: Op) -> bool:
    """Whether the definition reads like a function of one number, applied to each element."""
    structural = {"long", "unsigned long", "sequence", "union"}
    return (
        len(op.inputs) == 1
        and not op.returns_sequence
        and op.output_limits(0).shape in (None, f"{next(iter(op.inputs))}.shape")
        and not _mixes_elements(op.definition.decomposition or "")
        and 1 in next(iter(op.inputs.values())).ranks
        and not op.definition.accumulates
        and not any(parameter.idl_type.name in structural for parameter in op.parameters.values())
    )

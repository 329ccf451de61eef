"""One call of an op that runs alone."""

from dataclasses import dataclass
from typing import NamedTuple

from opspec_model.values.graph import Call, Tensor
from opspec_steps.run.frames import RunState
from opspec_steps.run.statements import NOTHING, Returned
from opspec_steps.run.values import Struct, operands_in

type Named = list[tuple[str, Struct]]

_LARGE = 200


@dataclass(frozen=True)
class Attempt:
    """A call, with the state of the builder that it is made on."""

    call: Call
    stranger: str | None = None
    """The operand that comes from another builder."""
    has_built: bool = False

    @property
    def misuses_builder(self) -> bool:
        """Whether the steps must refuse the call for the state of its builder, which no case can state."""
        return bool(self.stranger) or self.has_built

    @property
    def is_large(self) -> bool:
        """Whether steps that do end might need more work for it than the interpreter allows."""
        values = [
            x for value in self.call.values.values() for x in (value if type(value) is list else [value])
        ]
        numbers = (n for x in values for n in (x.shape if isinstance(x, Tensor) else [x]) if type(n) is int)
        return max(len(values), *map(abs, numbers), 0) > _LARGE


class Recording(NamedTuple):
    """The objects that the steps of one call worked on, and what they returned."""

    state: RunState
    returned: Returned = NOTHING

    @property
    def options(self) -> Struct | None:
        values = self.state.arguments.values()
        return next((value for value in values if type(value) is Struct and value.members), None)

    @property
    def operands(self) -> tuple[Named, Named]:
        """The operands among the arguments and those among the options, each with its name."""
        required, optional = (
            [(name, operand) for name, value in values.items() for operand in operands_in(value)]
            for values in (self.state.arguments, self.options.fields if self.options else {})
        )
        return required, optional

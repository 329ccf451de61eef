"""One call of an op that has run alone."""

from typing import NamedTuple

from opspec_steps.run.frames import RunState
from opspec_steps.run.statements import NOTHING, Returned
from opspec_steps.run.values import Struct, operands_in

type Named = list[tuple[str, Struct]]


class Recording(NamedTuple):
    """It has the objects that the steps worked on."""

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

"""The state of one run, and of each algorithm that is running."""

from collections.abc import Callable, Container
from typing import Any

from opspec_steps.run.outcomes import Misstep, Overrun
from opspec_steps.run.values import ABSENT, Struct
from opspec_steps.tree import SAME_INDEX, THAT

MAX_STEPS = 250_000
"""A run may take this many steps. Each turn of a loop, invocation and item gone through counts one."""
MAX_DEPTH = 24

type Compiled = Callable[["Frame"], Any]

_UNSAID = {
    THAT.name: '"that" follows no result of an algorithm',
    SAME_INDEX.name: '"the same index" follows no item of a list',
}


class RunState:
    __slots__ = ("arguments", "builder", "depth", "is_mending", "op", "skipping", "steps_left", "trail")

    def __init__(
        self, op: str, builder: Struct, arguments: dict[str, Any], skipping: Container[int], is_mending: bool
    ) -> None:
        self.op, self.builder, self.skipping, self.is_mending = op, builder, skipping, is_mending
        self.arguments = arguments
        """The method's, by their names in the IDL."""
        self.steps_left, self.depth = MAX_STEPS, 0
        self.trail: tuple[int, ...] = ()
        """Where the latest invocation returned false or failure, then where those within it did."""

    def option(self, name: str) -> Any:
        """Return an option's value: ABSENT if it is not set, and None if the op has no such option."""
        for value in self.arguments.values():
            if type(value) is Struct and name in (value.members or ()):
                return value.fields.get(name, ABSENT)
        return None

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise Overrun(f"the run passes the limit of {MAX_STEPS:,} steps")


class Frame(dict[str, Any]):
    """An algorithm's variables. As the editors use them, one that a branch defines outlives the branch."""

    __slots__ = ("run",)
    run: RunState

    def __missing__(self, name: str) -> Any:
        if self.run.is_mending and (option := self.run.option(name)) is not None:
            return option
        raise Misstep(_UNSAID.get(name, f"|{name}| is not defined"))

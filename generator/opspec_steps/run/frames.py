"""The state of one run, and of each algorithm that is running."""

from collections import deque
from collections.abc import Callable, Container
from typing import Any

from opspec_steps.conditions import Point
from opspec_steps.mutations import Mutation
from opspec_steps.run.host import Host
from opspec_steps.run.outcomes import Misstep, Overrun
from opspec_steps.run.values import ABSENT, Struct, operands_in
from opspec_steps.tree import ABORTED, SAME_INDEX, THAT

MAX_STEPS = 250_000
"""A run may take this many steps. Each turn of a loop, invocation and item gone through counts one."""
MAX_DEPTH = 24

type Compiled = Callable[["Frame"], Any]
type Reached = set[int | Point]
"""The `id` of each statement that has run, and each side that a condition has taken."""

_UNSAID = {
    THAT.name: '"that" follows no result of an algorithm',
    ABORTED.name: '"aborted" follows no steps that could be aborted',
    SAME_INDEX.name: '"the same index" follows no item of a list',
}


class World:
    """What outlasts one call: the implementation, the objects that steps have made, and the queued steps."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.instances: dict[str, list[Struct]] = {}
        self.parallel: deque[Callable[[], None]] = deque()
        """All timelines share one queue, which keeps the order of each."""
        self.tasks: deque[Callable[[], None]] = deque()
        self.loose_lines: set[int] = set()
        """These steps have asked an input or a constant for its operator, which it does not have."""


class RunState:
    __slots__ = (
        "arguments", "depth", "is_mending", "mutation", "op", "reached", "skipping", "steps_left", "this",
        "trail", "world",
    )  # fmt: skip

    def __init__(
        self,
        op: str,
        this: Struct | None,
        arguments: dict[str, Any],
        world: World,
        skipping: Container[int] = (),
        is_mending: bool = False,
    ) -> None:
        self.op, self.this, self.world, self.skipping, self.is_mending = op, this, world, skipping, is_mending
        self.arguments = arguments
        """The method's arguments, by their names in the IDL."""
        self.steps_left, self.depth = MAX_STEPS, 0
        self.reached: Reached | None = None
        self.mutation: Mutation | None = None
        """Steps that are traced fill in the first of these, and obey the second."""
        self.trail: tuple[int, ...] = ()
        """Where the latest invocation returned false or failure, then where those within it did."""

    def later(self) -> "RunState":
        """Return the state for steps that this run has queued."""
        state = RunState(self.op, self.this, self.arguments, self.world, self.skipping, self.is_mending)
        state.reached, state.mutation = self.reached, self.mutation
        return state

    def option(self, name: str) -> Any:
        """Return an option's value: ABSENT if it is not set, and None if the op has no such option."""
        for value in self.arguments.values():
            if type(value) is Struct and name in (value.members or ()):
                return value.fields.get(name, ABSENT)
        return None

    def name_of(self, operand: Struct, likely: str) -> str | None:
        """Return the argument or option that an operand was passed as. Of several, `likely` is chosen."""
        given = dict(self.arguments)
        for value in self.arguments.values():
            given |= value.fields if type(value) is Struct and value.members else {}
        names = [name for name, value in given.items() if operand in operands_in(value)]
        return likely if likely in names else next(iter(names), None)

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

"""A user agent made of a text: its objects, methods and queues, as a script would meet them."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from opspec_model.sources.bikeshed.spec import BUILDER
from opspec_steps.run.frames import Reached, RunState, World
from opspec_steps.run.host import Host
from opspec_steps.run.interpreter import Interpreter, result_of
from opspec_steps.run.library import CONSTRUCTOR, Method, Routine
from opspec_steps.run.outcomes import StepsCrash, StepsLimit, StepsThrow, StepsUnread
from opspec_steps.run.platform import Promise
from opspec_steps.run.statements import Returned
from opspec_steps.run.values import ABSENT, Struct, shown

_MOST_QUEUED = 10_000


def is_whole(steps: Interpreter) -> bool:
    """Whether a text defines more than ops, as a proposal's page does not."""
    return f"{BUILDER}.{CONSTRUCTOR}" in steps.library.core


class OpCall(NamedTuple):
    """What a script passed to an op, and how that ended."""

    op: str
    builder: Struct
    values: list[Any]
    error: str = ""
    lines: tuple[int, ...] = ()
    """The steps that refused it. A call that the IDL refuses is not kept."""


@dataclass
class Footprints:
    """What some calls have left behind in a text."""

    reached: defaultdict[str, Reached] = field(default_factory=lambda: defaultdict(set))
    """Steps count for the method that was called, even if they were queued."""
    op_calls: list[OpCall] = field(default_factory=list)


class UserAgent:
    """Each method raises a StepsStop: a StepsThrow for what a script could catch, or else a fault."""

    def __init__(self, steps: Interpreter, host: Host) -> None:
        self.steps, self.world, self.ml = steps, World(host), Struct("ML", {})
        self.footprints = Footprints()
        self.skipping: Container[int] = ()
        """The steps on these lines are left out."""

    def has(self, interface: str, name: str) -> bool:
        return any(method.routine for method in self.steps.library.overloads(interface, name))

    def construct(self, interface: str, values: list[Any]) -> Struct:
        made = self.steps.whole.new(interface, self.world)
        self.call(made, CONSTRUCTOR, values)
        return made

    def overload(self, this: Struct, name: str, values: list[Any]) -> Method:
        overloads = self.steps.library.overloads(this.kind, name)
        if len(overloads) == 1:
            return overloads[0]
        return max(overloads, key=lambda method: self.steps.signature_of(method.member).fit(values))

    def call(self, this: Struct, name: str, values: Iterable[Any] = ()) -> Any:
        """Call a method or a getter. As in Web IDL, one that gives a promise rejects it and never throws."""
        is_op = this.kind == BUILDER and name in self.steps.library.methods
        title, given = name if is_op else f"{this.kind}.{name}", list(values)
        if not (is_op or title in self.steps.library.core):
            raise StepsUnread(f"{title} has no steps", 1, self.steps.spec.file.path)
        for needed in (title, *self.steps.library.implied):
            self.steps.require_read(needed)
        method = self.overload(this, name, given)
        assert method.routine
        signature = self.steps.signature_of(method.member)
        try:
            arguments = self.steps.converted(title, signature, given, this, self._attributes)
            returned = self._run(
                method.routine, arguments.values(), RunState(title, this, arguments, self.world)
            )
        except StepsThrow as error:
            if is_op and not error.by_idl:
                self.footprints.op_calls.append(
                    OpCall(name, this, given, error.error, (error.line, *error.trail))
                )
            if method.member.type.startswith("Promise"):
                return Promise().settle(error=error)
            raise
        except StepsCrash as crash:
            self.footprints.op_calls += [OpCall(name, this, given, "crash", (crash.line,))] if is_op else []
            raise
        if is_op:
            result_of(returned, self.steps.spec.file.path)
            self.footprints.op_calls.append(OpCall(name, this, given))
        self._check_result(method, returned)
        return returned.value

    def invoke(self, name: str, values: Iterable[Any]) -> Any:
        """Run an algorithm that is no method, as the user agent itself would."""
        self.steps.require_read(name)
        routine = self.steps.library.core[name][0].routine
        assert routine
        return self._run(routine, values, RunState(name, None, {}, self.world)).value

    def run_next_task(self) -> bool:
        """Run all that is queued in parallel, and then one task. Return False if there was no task."""
        try:
            for _ in range(_MOST_QUEUED):
                if not self.world.parallel:
                    break
                self.world.parallel.popleft()()
            if has_task := bool(self.world.tasks):
                self.world.tasks.popleft()()
        except StepsThrow as error:
            raise StepsCrash(
                f"this throws {error.error} where nothing can catch it", error.line, error.path
            ) from None
        return has_task

    def settle(self) -> None:
        """Run until nothing is queued."""
        for _ in range(_MOST_QUEUED):
            if not self.run_next_task() and not self.world.parallel:
                return
        raise StepsLimit("the steps go on queueing further steps", 1, self.steps.spec.file.path)

    def awaited(self, result: Any) -> Any:
        """Run until nothing is queued. Return a method's result, or what its promise was resolved with."""
        self.settle()
        if not isinstance(result, Promise):
            return result
        if not result.is_settled:
            raise StepsCrash("this promise is never settled", result.line, self.steps.spec.file.path)
        if result.error:
            raise result.error
        return result.value

    def _run(self, routine: Routine, values: Iterable[Any], state: RunState) -> Returned:
        state.reached, state.skipping = self.footprints.reached[state.op], self.skipping
        return self.steps.whole.run(routine, values, state) or Returned(
            ABSENT, routine.algorithm.steps[-1].line
        )

    def _attributes(self, owner: Struct, names: Iterable[str]) -> dict[str, Any]:
        return {name: self.call(owner, name) for name in names if self.has(owner.kind, name)}

    def _check_result(self, method: Method, returned: Returned) -> None:
        promised, value = method.member.type, returned.value
        definition = self.steps.library.definition(promised)
        if promised.startswith("Promise"):
            fits = isinstance(value, Promise)
        elif definition and definition.kind == "interface" and method.member.name != CONSTRUCTOR:
            fits = isinstance(value, Struct) and value.kind == promised
        else:
            return
        if not fits:
            cause = f"the steps return {shown(value)}, where the IDL promises {promised}"
            raise StepsCrash(cause, returned.line, self.steps.spec.file.path)

"""Plays one sequence of calls on a text, up to the first thing that goes wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from opspec_check.core_trials.actions import NEW, USER_AGENT, Action
from opspec_check.core_trials.scripts import MAX_BYTES, MAX_RANK, CallSequence
from opspec_check.core_trials.sequences import Lives
from opspec_check.runtime.errors import NotExecuted
from opspec_check.runtime.recorded import KernelHost
from opspec_check.step_trials.findings import StepsKind
from opspec_check.step_trials.verdicts import WRONG_STEP
from opspec_model import Model
from opspec_model.values.graph import Reference
from opspec_model.values.operand import Buffer, mapped_operands
from opspec_steps.run.agent import UserAgent
from opspec_steps.run.frames import Reached
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.library import CONSTRUCTOR
from opspec_steps.run.outcomes import StepsStop, StepsThrow, StepsUnread
from opspec_steps.run.platform import Promise
from opspec_steps.run.values import ABSENT, Struct, shown

_WRONG_RESULT = "the result is wrong, through this call or an earlier one"


@dataclass(frozen=True)
class Mishap:
    """Two sequences that show the same fault have equal mishaps."""

    method: str
    kind: StepsKind
    what: str
    line: int | None = None
    """The line of the faulty step, or None if a step may be missing altogether."""
    heading: int | None = None
    """Where the overload that was called begins."""
    played: int = field(default=0, compare=False)
    """How many actions of the sequence it took."""


@dataclass(frozen=True)
class Observation:
    """What a script sees of one of its calls."""

    method: str
    error: str = ""
    value: str = ""
    cause: str = ""
    """Why the steps crashed, if they did."""
    lines: tuple[int, ...] = ()
    """The steps that threw or crashed, the most telling first."""
    played: int = field(default=0, compare=False)

    @property
    def shown(self) -> str:
        return "a crash" if self.cause else self.error or self.value


class _Over(Exception):
    """The sequence cannot go on. Its argument is the mishap, if there was one."""


@dataclass
class _Started:
    action: Action
    method: str
    values: list[Any]
    errors: dict[str, str]
    result: Any = None


class Player:
    def __init__(
        self,
        model: Model,
        steps: Interpreter,
        loose_lines: set[int],
        is_limited: bool = True,
    ) -> None:
        """Unless `is_limited`, the implementation supports tensors of every rank and size."""
        limits: dict[str, Any] = {"max_rank": MAX_RANK, "max_bytes": MAX_BYTES} if is_limited else {}
        self.steps, self.host = steps, KernelHost(model, steps, **limits)
        self.agent, self.lives = UserAgent(steps, self.host), Lives()
        self.agent.world.loose_lines = loose_lines
        self.variables: dict[str, Any] = {"ml": self.agent.ml}
        self.called: list[str] = []
        self.observations: dict[Action | None, Observation] = {}
        """What the script saw of each action, in order. The key None has a crash, which ends the script."""
        self.results: dict[Action, Any] = {}
        """What each call returned at once, unless it threw."""
        self._played = 0
        self._pending: list[_Started] = []
        self.is_disturbed = False
        """Whether an action has failed or been left out, so that no value can be expected any more."""

    def play(self, script: CallSequence) -> Mishap | None:
        try:
            for self._played, action in enumerate(script, 1):
                self._start(action)
                if self._pending and not (action.is_interrupted and self._played < len(script)):
                    self._finish()
            self._finish()
        except _Over as over:
            if (mishap := over.args[0]) and mishap.kind == "crashes":
                self._observe(None, mishap.method, cause=mishap.what, lines=(mishap.line,))
            return replace(mishap, played=self._played) if mishap else None
        return None

    @property
    def reached(self) -> Reached:
        return set().union(*self.agent.footprints.reached.values())

    def _observe(self, action: Action | None, method: str, **seen: Any) -> None:
        self.observations[action] = Observation(method, **seen, played=self._played)

    def _start(self, action: Action) -> None:
        if action.method == "detach":
            for buffer in (
                value for started in self._pending for value in started.values if isinstance(value, Buffer)
            ):
                buffer.is_detached = True
            return
        if not (method := self._method_of(action)):
            self.is_disturbed = True
            return
        values = mapped_operands(
            list(action.values), lambda reference: self.variables[reference.name], Reference
        )
        values = [replace(value) if isinstance(value, Buffer) else value for value in values]
        started = _Started(action, method, values, self.lives.errors(action))
        self.host.failing = {action.failing}
        self.called.append(method)
        with self._blaming(method):
            try:
                started.result = self.results[action] = self._call(action, values)
            except StepsThrow as error:
                started.result = Promise().settle(error=error.kept())
        if action.method != "readTensor":
            # A script may reuse its buffer as soon as the call returns, so the steps must have copied it.
            for buffer in (value for value in values if isinstance(value, Buffer)):
                buffer.content = b"\xee" * len(buffer.content)
        if action.receiver == USER_AGENT:
            self._finish()
        is_waiting = isinstance(started.result, Promise) and not started.result.is_settled
        if is_waiting:
            self._pending.append(started)
        else:
            self._judge(started)

    def _method_of(self, action: Action) -> str | None:
        """Return the text's name for what an action calls, or None if that or a variable is missing."""
        if not all(name in self.variables for name in action.names):
            return None
        if action.receiver in (NEW, USER_AGENT):
            name = f"{action.method}.{CONSTRUCTOR}" if action.receiver == NEW else action.method
        elif action.method in self.steps.ops:
            return action.method
        else:
            name = f"{self.variables[action.receiver].kind}.{action.method}"
        return name if name in self.steps.library.core else None

    def _call(self, action: Action, values: list[Any]) -> Any:
        if action.receiver == NEW:
            return self.agent.construct(action.method, values)
        if action.receiver == USER_AGENT:
            return self.agent.invoke(action.method, values)
        return self.agent.call(self.variables[action.receiver], action.method, values)

    def _finish(self) -> None:
        """Run all that is queued, and judge each promise that was waiting for it."""
        with self._blaming(
            self._pending[0].method if self._pending else self.called[-1] if self.called else ""
        ):
            self.agent.settle()
        while self._pending:
            started = self._pending.pop(0)
            if not started.result.is_settled:
                raise _Over(
                    Mishap(started.method, "crashes", "this promise is never settled", started.result.line)
                )
            self._judge(
                replace(started, errors=started.errors | self.lives.errors(started.action, is_pending=True))
            )

    def _judge(self, started: _Started) -> None:
        action, method, errors, result = started.action, started.method, started.errors, started.result
        if isinstance(result, Promise) and (error := result.error):
            self._observe(action, method, error=error.error, lines=(error.line, *error.trail))
            self.is_disturbed = True
            if error.error in errors:
                return
            what = (
                f"this gives {error.error}, where {next(iter(errors))} is due"
                if errors
                else WRONG_STEP["rejects"]
            )
            raise _Over(Mishap(method, "rejects", what, (*error.trail, error.line)[0]))
        value = result.value if isinstance(result, Promise) else result
        self._observe(action, method, value=_described(started, value))
        if errors:
            what = f"no step refuses this call, although {next(iter(errors.values()))}"
            raise _Over(Mishap(method, "accepts", what, heading=self._heading(started)))
        if action.expected is not None and not self.is_disturbed and not _fits(started, value):
            raise _Over(Mishap(method, "value", _WRONG_RESULT, heading=self._heading(started)))
        if action.gives and not isinstance(value, Struct):
            raise _Over(Mishap(method, "value", f"the result is {shown(value)}, and no object"))
        self.variables[action.gives] = value
        self.lives.note(action)

    def _heading(self, started: _Started) -> int | None:
        if (receiver := self.variables.get(started.action.receiver)) is None:
            return None
        routine = self.agent.overload(receiver, started.action.method, started.values).routine
        return routine.algorithm.line if routine else None

    @contextmanager
    def _blaming(self, method: str) -> Iterator[None]:
        try:
            yield
        except (StepsUnread, NotExecuted):
            raise _Over(None) from None
        except StepsStop as stop:
            raise _Over(Mishap(method, "crashes", stop.cause, stop.line)) from None


def _described(started: _Started, value: Any) -> str:
    written = started.values if started.action.method == "readTensor" else ()
    if buffer := next((given for given in (*written, value) if isinstance(given, Buffer)), None):
        return f"the bytes {buffer.content[:16].hex(' ', -4)}"
    if isinstance(value, Struct) and value.members:
        return f"{shown(value)} with {', '.join(f'{key}: {shown(x)}' for key, x in value.fields.items())}"
    return "undefined" if value is ABSENT else shown(value)


def _fits(started: _Started, value: Any) -> bool:
    expected = started.action.expected
    if isinstance(expected, Buffer):
        buffer = next((given for given in (*started.values, value) if isinstance(given, Buffer)), None)
        return buffer is not None and buffer.content == expected.content
    if isinstance(expected, dict):
        return isinstance(value, Struct) and value.fields.keys() == expected.keys()
    return type(value) is type(expected) and bool(value == expected)

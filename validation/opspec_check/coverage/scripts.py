"""Plays and shortens sequences of calls, for the methods that are no ops, and writes them as tests."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from opspec_check.core_trials.actions import NEW, USER_AGENT, Action
from opspec_check.core_trials.player import Mishap, Player
from opspec_check.core_trials.scripts import VIEWS, CallSequence
from opspec_check.coverage.trials import PointMap
from opspec_gen.patch.validation import SIMPLE_ERRORS, WrittenScript
from opspec_model import Model
from opspec_model.values.graph import Reference
from opspec_model.values.idl_types import OPERAND
from opspec_model.values.js_values import PlatformObject, js_literal
from opspec_model.values.operand import Buffer
from opspec_steps.conditions import Point
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.platform import Promise
from opspec_steps.run.recording import described
from opspec_steps.run.values import Struct

type MethodPoint = tuple[str, Point]

_TYPES = {view: name for name, view in VIEWS.items()}


@dataclass
class Play:
    """One sequence, as a text has answered it."""

    script: CallSequence
    player: Player
    mishap: Mishap | None
    points: set[MethodPoint]

    @property
    def needs_implementation(self) -> bool:
        """Whether it needs a GPU, or a failure that only an implementation can bring about."""
        return any(map(_needs_implementation, self.script))


def _needs_implementation(action: Action) -> bool:
    has_device = any(isinstance(value, PlatformObject) for value in action.values)
    return has_device or bool(action.failing) or (action.receiver == USER_AGENT and action.method != "detach")


class ScriptStage:
    def __init__(self, model: Model, steps: Interpreter) -> None:
        self.model, self.steps, self._layout = model, steps, PointMap(steps, steps.library.routines)

    def play(self, script: CallSequence, is_limited: bool = False, skipping: Container[int] = ()) -> Play:
        player = Player(self.model, self.steps, set(), is_limited)
        player.agent.skipping = skipping
        mishap = player.play(script)
        reached = player.agent.footprints.reached.items()
        points = {(method, point) for method, own in reached for point in self._layout.points_in(own)}
        return Play(script, player, mishap, points)

    def shortest(self, play: Play, points: set[MethodPoint]) -> Play:
        """Leave out each call without which the sequence still goes right, and still reaches the points."""
        play = self.play(self._played(play))
        for action in reversed(play.script):
            shorter = self.play(_without(play.script, action))
            if not shorter.mishap and points <= shorter.points and shorter.script == self._played(shorter):
                play = shorter
        return play

    def _played(self, play: Play) -> CallSequence:
        """A call is passed over if an earlier one has failed to make what it needs."""
        return [x for x in play.script if x in play.player.observations or x.receiver == USER_AGENT]


def _without(script: CallSequence, action: Action) -> CallSequence:
    """Leave out a call, and each that needs what it makes."""
    gone, kept = {action.gives}, []
    for other in (other for other in script if other is not action):
        if gone.isdisjoint(other.names):
            kept.append(other)
        else:
            gone.add(other.gives)
    return kept


def written_script(play: Play) -> WrittenScript:
    """Each call expects the error that the text gave, and a value only where the sequence states one."""
    last = next(action for action in reversed(play.script) if action.receiver != USER_AGENT)
    refused = (x for x in reversed(play.script) if x in play.player.observations and _error(play, x))
    if action := next(refused, None):
        ended = (
            f"{x.receiver}.{x.method}()" for x in reversed(play.script) if x.method in ("destroy", "build")
        )
        given = f"for {str(action).partition('(')[2].removesuffix(')')}"
        why = f"if {action.why}" if action.why else next((f"after {call}" for call in ended), given)
        name = f"{action.method}() gives {_error(play, action)} {why}"
    else:
        name = f"Allow {str(last).rpartition(' = ')[2]}"
    return WrittenScript(name, tuple(_lines(play)))


def _error(play: Play, action: Action) -> str:
    return play.player.observations[action].error


def _lines(play: Play) -> Iterator[str]:
    waiting: list[tuple[Action, str]] = []
    if any(getattr(value, "kind", "") == "SharedArrayBuffer" for x in play.script for value in x.values):
        yield "assert_implements_optional(self.SharedArrayBuffer, 'the page is not isolated');"
    for number, action in enumerate(play.script):
        if action.receiver == USER_AGENT:
            yield "buffer.buffer.transfer();"
        elif action in play.player.observations:
            is_filled = action.method == "readTensor" and len(action.values) > 1
            yield from [f"const buffer = {_source(action.values[1])};"] if is_filled else []
            call = _call(action, is_filled)
            if action.is_interrupted and isinstance(play.player.results.get(action), Promise):
                yield f"const promise{number} = {call};"
                waiting.append((action, f"promise{number}"))
                continue
            yield from _statements(play, action, call)
        yield from (line for entry in waiting for line in _statements(play, *entry))
        waiting = []
    yield from (line for entry in waiting for line in _statements(play, *entry))


def _call(action: Action, is_filled: bool) -> str:
    values = [_source(action.values[0]), "buffer"] if is_filled else map(_source, action.values)
    head = {NEW: "new ", "ml": "navigator.ml."}.get(action.receiver, f"{action.receiver}.")
    return head + action.method + ("" if action.is_getter else f"({', '.join(values)})")


def _statements(play: Play, action: Action, call: str) -> list[str]:
    returned, expected = play.player.results.get(action), action.expected
    is_promise = isinstance(returned, Promise)
    if error := _error(play, action):
        kind, named = ("js", error) if error in SIMPLE_ERRORS else ("dom", js_literal(error))
        if is_promise:
            return [f"await promise_rejects_{kind}(t, {named}, {call});"]
        return [f"assert_throws_{kind}({named}, () => {call});"]
    result, made = (f"await {call}", returned.value) if isinstance(returned, Promise) else (call, returned)
    if action is play.script[-1] and isinstance(made, Struct) and made.kind in (OPERAND, "MLTensor"):
        tensor = described(made)
        checks = (_equals("made.dataType", tensor.data_type), _equals("made.shape", list(tensor.shape)))
        return [f"const made = {result};", *checks]
    if action.gives:
        return [f"const {action.gives} = {result};"]
    if expected is None or isinstance(expected, dict) or play.player.is_disturbed:
        return [f"{result};"]
    if not isinstance(expected, Buffer):
        return [_equals(result, expected)]
    if len(action.values) > 1:
        return [f"{result};", _equals("buffer", expected)]
    return [_equals(f"new {expected.kind}({result})", expected)]


def _equals(actual: str, expected: Any) -> str:
    assertion = "assert_array_equals" if isinstance(expected, list | Buffer) else "assert_equals"
    return f"{assertion}({actual}, {_source(expected)});"


def _source(value: Any) -> str:
    def own(part: Any) -> str | None:
        if not isinstance(part, Buffer):
            return part.name if isinstance(part, Reference) else None
        if part.kind not in _TYPES:
            return f"new {part.kind}({len(part.content)})"
        numbers = np.frombuffer(part.content, _TYPES[part.kind]).tolist()
        listed = ", ".join(js_literal(x) + ("n" if part.kind.startswith("Big") else "") for x in numbers)
        return f"new {part.kind}({f'[{listed}]' if any(numbers) else len(numbers)})"

    return js_literal(value, own)

"""Generates sequences of calls, and says which errors a call must give once something has ended."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from opspec_check.core_trials.actions import NEW, USER_AGENT, Action
from opspec_check.core_trials.scripts import ENDINGS, MAIN, OTHERS, CallSequence

_RANDOM_SEQUENCES = 40
_STATE = "InvalidStateError"


def sequences(seed: int) -> list[CallSequence]:
    """Return the scripts, then the main one with each ending at each place, then with two endings."""
    places = [
        (at, ending, interrupts)
        for ending in ENDINGS
        for at in range(1, len(MAIN) + 1)
        if all(any(action.gives == name for action in MAIN[:at]) for name in ending.names)
        # The user agent acts by a task, so it never comes between a call and the steps that the call queues.
        for interrupts in ((False,) if ending.receiver == USER_AGENT else (False, True))
    ]
    choose = random.Random(seed).sample
    chosen = [*([place] for place in places), *(choose(places, 2) for _ in range(_RANDOM_SEQUENCES))]
    return [MAIN, *OTHERS, *map(_with_endings, chosen)]


def shortened(script: CallSequence, still_shows: Callable[[CallSequence], bool]) -> CallSequence:
    """Leave out each action before the last one that the script does not need to show the same thing."""
    for action in reversed(script[:-1]):
        if still_shows(shorter := [other for other in script if other is not action]):
            script = shorter
    return script


def _with_endings(places: list[tuple[int, Action, bool]]) -> CallSequence:
    script = list(MAIN)
    for at, ending, interrupts in sorted(places, key=lambda place: -place[0]):
        script[at - 1 : at] = [replace(script[at - 1], is_interrupted=interrupts), ending]
    return script


@dataclass
class Lives:
    """Which of a script's objects have ended. It knows them by what made them, and never asks the text."""

    kinds: dict[str, str] = field(default_factory=dict)
    owners: dict[str, str] = field(default_factory=dict)
    """The context of each object."""
    ended: set[str] = field(default_factory=set)

    def note(self, action: Action) -> None:
        """Take in an action that has succeeded."""
        subject = action.names[0] if action.names else ""
        if action.gives:
            self.kinds[action.gives] = _KINDS.get(action.method, "operand")
            self.owners[action.gives] = self.owners.get(subject, action.gives)
        if action.method in ("destroy", "context lost", "build"):
            self.ended |= {subject} | {name for name, owner in self.owners.items() if owner == subject}

    def errors(self, action: Action, is_pending: bool = False) -> dict[str, str]:
        """Return each error that an action may give, with the reason. With none, it must succeed."""
        found = {action.error: action.why} if action.error else {}
        if action.is_getter or action.method in ("destroy", "context lost"):
            return found
        for name in (*action.names, *(() if is_pending else action.relies_on)):
            kind = self.kinds.get(name) if name in self.ended or self.owners.get(name) in self.ended else None
            is_asked = action.receiver == NEW or _KINDS.get(action.method) == "tensor"
            if kind == "builder" and (not is_pending or self.owners[name] in self.ended):
                found[_STATE] = "the builder has built its graph, or its context is lost"
            elif kind == "context" and is_asked:
                found[_STATE] = "the context is lost"
            elif kind == "graph":
                found[_STATE] = "the graph is destroyed"
            elif kind == "tensor":
                # The text and WPT differ on which error this is.
                found |= dict.fromkeys(("TypeError", _STATE), "a tensor that it needs is destroyed")
        return found


_KINDS = {
    "createContext": "context",
    "MLGraphBuilder": "builder",
    "build": "graph",
    "createTensor": "tensor",
    "createConstantTensor": "tensor",
}

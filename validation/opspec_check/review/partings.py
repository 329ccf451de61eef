"""Plays sequences of calls on both texts, and finds those that see a difference between them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from opspec_check.core_trials.player import Observation, Player
from opspec_check.core_trials.scripts import CallSequence
from opspec_check.core_trials.sequences import sequences, shortened
from opspec_check.core_trials.sizes import sized_scripts
from opspec_check.review.blame import Trace
from opspec_check.review.edits import Edits
from opspec_model import Model
from opspec_model.workers.pool import finish_each
from opspec_steps.run.frames import Reached

_SHARES = 4


@dataclass(frozen=True)
class Parting:
    """The first thing that a script sees differently in the two texts."""

    before: Observation
    after: Observation
    traces: tuple[Trace, Trace] = field(compare=False)
    script: CallSequence = field(compare=False)
    played: int = field(compare=False)
    """How many actions of the script it took to see the difference."""


@dataclass
class PartingSearch:
    edits: Edits
    model: Callable[[], Model]
    reached: Reached = field(default_factory=set)
    """The `id` of each statement that has run. Of the statements that are not edited, some may be missing."""

    def partings(self) -> Iterator[Parting]:
        """Yield each difference once, with a short script that shows it."""
        numbers = (number for place in self.edits.places for number in place.numbers())
        sized = sized_scripts(numbers, self.edits.new.library.data_types)
        scripts = [*((script, True) for script in sequences(0)), *((script, False) for script in sized)]
        edited = [
            x for place in self.edits.places for step in (place.old, place.new) if step for x in step.own
        ]

        def play(share: int) -> tuple[list[tuple[int, tuple[Observation, Observation]]], list[int]]:
            """Return the scripts on which the texts part, and the edited statements that have run."""
            played = ((at, self._play(*scripts[at])) for at in range(share, len(scripts), _SHARES))
            parted = [(at, (parting.before, parting.after)) for at, parting in played if parting]
            return parted, [at for at, statement in enumerate(edited) if id(statement) in self.reached]

        self._play(*scripts[0])  # The workers then inherit the compiled steps.
        first: dict[tuple[Observation, Observation], int] = {}
        done = finish_each(play, range(_SHARES), "the sequences of calls could not be run")
        for parted, run in done.values():
            first |= {seen: min(at, first.get(seen, at)) for at, seen in reversed(parted)}
            self.reached.update(id(edited[at]) for at in run)
        yield from (self._shortest(*scripts[at]) for at in sorted(first.values()))

    def _shortest(self, script: CallSequence, is_limited: bool) -> Parting:
        parting = self._play(script, is_limited)
        assert parting
        played = script[: parting.played]
        shorter = shortened(played, lambda other: self._play(other, is_limited) == parting)
        again = self._play(shorter, is_limited) if shorter != played else None
        return again or replace(parting, script=played)

    def _play(self, script: CallSequence, is_limited: bool) -> Parting | None:
        seen, reached = [], []
        for steps in (self.edits.old, self.edits.new):
            (player := Player(self.model(), steps, set(), is_limited)).play(script)
            seen.append(player.observations)
            reached.append(player.reached)
            self.reached |= reached[-1]
        old, new = seen
        for action in {**new, **old}:
            # A call that one text never answers has crashed there, or is of a method that it lacks.
            played = (new.get(action) or old[action]).played
            crashes = [crash if (crash := own.get(None)) and crash.played <= played else None for own in seen]
            before, after = (own.get(action) or crash for own, crash in zip(seen, crashes, strict=True))
            if action is None and (crash := before or after):
                calm = Observation(crash.method, value="no crash")
                before, after = before or calm, after or calm
            if before and after and before.shown != after.shown:
                traces = Trace(before.lines, reached[0]), Trace(after.lines, reached[1])
                return Parting(before, after, traces, script, max(before.played, after.played))
        return None

"""The review of the methods that are no ops, such as `dispatch()`, on sequences of calls."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from opspec_check.core_trials.player import Observation, Player
from opspec_check.core_trials.scripts import MAIN, CallSequence
from opspec_check.core_trials.sequences import sequences
from opspec_check.core_trials.sizes import sized_scripts
from opspec_check.core_trials.trial import title_of
from opspec_check.review import readings
from opspec_check.review.blame import Trace, culprit
from opspec_check.review.edits import Edits, idl_meaning, meaning
from opspec_check.review.items import Instance, Item, Site
from opspec_check.review.ops import Reviewed
from opspec_model import Model
from opspec_model.errors import InputError
from opspec_model.workers.pool import Stopped, isolated_map
from opspec_steps.read.interfaces import all_views
from opspec_steps.run.agent import is_whole
from opspec_steps.run.frames import Reached
from opspec_steps.solve.inputs import data_types_of

_SHORT_SCRIPT = 3
_SHARES = 4


@dataclass(frozen=True)
class _Parting:
    """The first thing that a script sees differently in the two texts."""

    before: Observation
    after: Observation
    traces: tuple[Trace, Trace] = field(compare=False)
    played: int = field(compare=False)


@dataclass
class CoreReview:
    edits: Edits
    model: Callable[[], Model]
    _reached: Reached = field(default_factory=set)

    @cached_property
    def names(self) -> list[str]:
        """The methods that an edit reaches, and the algorithms that no method invokes."""
        edits = self.edits
        if edits.own_ops or not edits.places:
            return []
        core = edits.old.library.core | edits.new.library.core
        return [
            name
            for name, methods in core.items()
            if any(methods[0].interface or self._of_ops.isdisjoint(x.owners) for x in edits.reaching(name))
        ]

    @cached_property
    def _is_world_new(self) -> bool:
        """Whether something has changed that sequences depend on, although no method's steps invoke it."""
        old, new = self.edits.old.library, self.edits.new.library
        is_implied = any(name in old.implied + new.implied for name in self.names)
        return is_implied or old.slots != new.slots or all_views(old.spec) != all_views(new.spec)

    @property
    def is_needed(self) -> bool:
        return bool(self.names) or self._is_world_new

    def run(self) -> list[Reviewed]:
        old, new = self.edits.old, self.edits.new
        results = {name: self._read(name) for name in self.names}
        wanted = [name for name, result in results.items() if result.status is None and not result.items]
        added = [
            name for name in self.names if results[name].status == "differs" and name in new.library.core
        ]
        if (wanted or added or self._is_world_new) and is_whole(old) and is_whole(new):
            for name, item in self._partings():
                result = results.setdefault(name, Reviewed(self._title(name)))
                result.status, result.is_complete = "differs", False
                result.items.append(item)
        explained = {item.site.line for result in results.values() for item in result.items}
        for name in wanted:
            results[name].status, results[name].is_complete = results[name].status or "searched", False
            results[name].items += [x for x in self._untried(name) if x.site.line not in explained]
        for name in added:
            untried = [example for item in self._untried(name) for example in item.examples][:1]
            results[name].items += [Item("unchecked", self.edits.site_of(name), (x,)) for x in untried]
        for name in filter(new.library.core.__contains__, self.names):
            found = [item for result in results.values() for item in result.items]
            is_new = name not in old.library.core
            results[name].items += readings.new_slips(self.edits, name, self._title(name), is_new, found)
        return [*results.values()]

    def _title(self, name: str) -> str:
        return title_of(self.edits.new if name in self.edits.new.library.core else self.edits.old, name)

    def _read(self, name: str) -> Reviewed:
        """Return what is known before any run. A result with no status and no item still needs one."""
        edits, title = self.edits, self._title(name)
        old, new = (steps.library.core.get(name) for steps in (edits.old, edits.new))
        if old and new:
            if meaning(edits.old, name) == meaning(edits.new, name):
                return Reviewed(title, "same")
            return Reviewed(title, None, list(filter(None, [readings.unread(edits, name, title, False)])))
        steps, others = (edits.new, edits.old) if new else (edits.old, edits.new)
        if not (methods := new or old or [])[0].interface:
            # An algorithm that nothing invokes has no effect. Those that invoked it are compared themselves.
            is_moved = any(x.algorithm.names[0] == methods[0].member.name for x in others.library.routines)
            if is_moved or not new:
                return Reviewed(title, "same" if name not in steps.library.implied else None)
        if not methods[0].interface:
            unrun = Instance(title, "no method invokes this algorithm, so its steps were not run")
            return Reviewed(title, None, [Item("unchecked", edits.site_of(name), (unrun,), "invoke it")])
        items = [
            Item("change", edits.site_of(name), (Instance(title, "is a new method" if new else "is gone"),))
        ]
        items += filter(None, [readings.unread(edits, name, title, True)] if new else [])
        return Reviewed(title, "differs", items, is_complete=False, is_paired=False)

    def _partings(self) -> Iterator[tuple[str, Item]]:
        numbers = (number for place in self.edits.places for number in place.numbers())
        sized = sized_scripts(numbers, data_types_of(self.edits.new))
        scripts = [*((script, True) for script in sequences(0)), *((script, False) for script in sized)]
        edited = [
            x for place in self.edits.places for step in (place.old, place.new) if step for x in step.own
        ]

        def play(share: int) -> tuple[list[tuple[int, tuple[Observation, Observation]]], list[int]]:
            """Return the scripts on which the texts part, and the edited statements that have run."""
            played = ((at, self._play(*scripts[at])) for at in range(share, len(scripts), _SHARES))
            parted = [(at, (parting.before, parting.after)) for at, parting in played if parting]
            return parted, [at for at, statement in enumerate(edited) if id(statement) in self._reached]

        self._play(*scripts[0])  # The workers then inherit the compiled steps.
        first: dict[tuple[Observation, Observation], int] = {}
        for (result,) in isolated_map(play, [[share] for share in range(_SHARES)]):
            if isinstance(result, Stopped):
                raise InputError(f"the sequences of calls could not be run: {result.reason()}")
            first |= {seen: min(at, first.get(seen, at)) for at, seen in reversed(result[0])}
            self._reached.update(id(edited[at]) for at in result[1])
        for script, is_limited in (scripts[at] for at in sorted(first.values())):
            parting = self._play(script, is_limited)
            assert parting
            script = script[: parting.played]
            for action in reversed(script[:-1]):
                shorter = [other for other in script if other is not action]
                if (again := self._play(shorter, is_limited)) and again == parting:
                    script, parting = shorter, again
            if parting.after.method in self.edits.new.ops:
                continue  # The op's own review shows it.
            before, after = parting.before, parting.after
            name, site = self._origin(parting)
            example = Instance(self._title(name), _what(before, after), _shown(script))
            example = replace(example, before=before.shown, after=after.shown, script=tuple(script))
            if after.cause and not before.cause:
                what = readings.at_line(after.cause, after.lines[0], site)
                yield name, Item("fault", site, (replace(example, what=what),), readings.MEND_THE_STEP)
            else:
                yield name, Item("change", site, (example,))

    def _origin(self, parting: _Parting) -> tuple[str, Site]:
        """A script may see an edit only in a later call, as it does a wrong value when it reads a tensor."""
        edits, called = self.edits, parting.after.method
        places = list(dict.fromkeys(place for name in self.names for place in edits.reaching(name)))
        if not (place := culprit(places, *parting.traces)):
            return called, self._site_of_world(called)
        core = edits.old.library.core | edits.new.library.core
        owning = (name for name in self.names if any(method.routine in place.owners for method in core[name]))
        reaching = (name for name in (called, *self.names) if place in edits.reaching(name))
        return next(owning, None) or next(reaching), place.site

    def _site_of_world(self, called: str) -> Site:
        """Return the first edited line that has a slot or a typed array."""
        old, new = (steps.spec.text.split("\n") for steps in (self.edits.old, self.edits.new))
        for gone, added in self.edits.line_runs:
            if re.search(
                r"Array}}|\[\[\w+]]</dfn>|MLOperandDataType/",
                "".join([*old[gone.start : gone.stop], *new[added.start : added.stop]]),
            ):
                return Site(added.start + 1)
        return self.edits.site_of(called)

    def _play(self, script: CallSequence, is_limited: bool) -> _Parting | None:
        seen, reached = [], []
        for steps in (self.edits.old, self.edits.new):
            (player := Player(self.model(), steps, set(), is_limited)).play(script)
            seen.append(player.observations)
            reached.append(player.reached)
            self._reached |= reached[-1]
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
                return _Parting(before, after, traces, max(before.played, after.played))
        return None

    def _untried(self, name: str) -> Iterator[Item]:
        """Yield the edits that no sequence has put to the test."""
        title, edits = self._title(name), self.edits
        for place in edits.reaching(name):
            # A step that ops share is left to their proofs.
            if place.is_untried(self._reached) and self._of_ops.isdisjoint(place.owners):
                what = "none of opspec's sequences of calls runs all of the edited steps"
                yield Item("unchecked", place.site, (Instance(title, what),))
            elif (
                place.kind == "idl"
                and name in edits.old.library.core
                and idl_meaning(edits.old, name) != idl_meaning(edits.new, name)
            ):
                what = "its IDL has changed, and none of opspec's sequences of calls shows how"
                yield Item("unchecked", place.site, (Instance(title, what),))

    @cached_property
    def _of_ops(self) -> set[object]:
        return {
            x for steps in (self.edits.old, self.edits.new) for op in steps.ops for x in steps.reached(op)
        }


def _shown(script: CallSequence) -> str:
    """Leave out the valid calls that make a long script's objects, as their names say what they are."""
    unusual = [
        action
        for action in script[:-1]
        if action not in MAIN
        or len(script) <= _SHORT_SCRIPT
        or (action.method == "build" and script[-1].receiver == action.receiver)
    ]
    return "; ".join([*(["…"] if len(unusual) < len(script) - 1 else []), *map(str, (*unusual, script[-1]))])


def _what(before: Observation, after: Observation) -> str:
    if before.cause:
        return "no longer crashes"
    if after.error and not before.error:
        return "now refuses a call that it accepted"
    if before.error:
        return "now gives another error" if after.error else "now accepts a call that it refused"
    return "now gives another result"

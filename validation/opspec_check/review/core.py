"""The review of the methods that are no ops, such as `dispatch()`, on sequences of calls."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from opspec_check.core_trials.player import Observation, Player
from opspec_check.core_trials.scripts import MAIN, CallSequence
from opspec_check.core_trials.sequences import sequences
from opspec_check.core_trials.sizes import sized_scripts
from opspec_check.core_trials.trial import title_of
from opspec_check.review import readings
from opspec_check.review.blame import Trace, blame
from opspec_check.review.edits import EditedPlace, Edits, idl_meaning, meaning
from opspec_check.review.items import Instance, Item
from opspec_check.review.ops import Reviewed
from opspec_model import Model
from opspec_model.sources.bikeshed.spec import BUILDER
from opspec_steps.read.interfaces import all_views
from opspec_steps.run.agent import is_whole
from opspec_steps.solve.inputs import data_types_of
from opspec_steps.tree import LiteralTerm, terms_in

_SHORT_SCRIPT = 3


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
    _reached: set[int] = field(default_factory=set)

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
        return (
            bool(self.names) or self._is_world_new or any(place.kind == "idl" for place in self.edits.places)
        )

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
            faulty = {
                item.site.line for result in results.values() for item in result.items if item.kind == "fault"
            }
            slips = list(
                readings.new_slips(self.edits, name, self._title(name), name not in old.library.core)
            )
            results[name].items += [item for item in slips if item.site.line not in faulty]
        return [*results.values(), *self._members()]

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

    def _members(self) -> Iterator[Reviewed]:
        """Yield each member of an interface that has no steps, if it is new, gone or declared otherwise."""
        old, new = self.edits.old, self.edits.new
        known = {*old.library.core, *new.library.core, *(f"{BUILDER}.{op}" for op in (*old.ops, *new.ops))}
        for place in (place for place in self.edits.places if place.kind == "idl" and place.member):
            owner = str(place.owners[0])
            definitions = [steps.spec.idl.get(owner) for steps in (old, new)]
            if f"{owner}.{place.member}" in known or not any(
                x and x.kind == "interface" for x in definitions
            ):
                continue
            was, now = (bool(x and place.member in x.members) for x in definitions)
            what = "is declared differently" if was and now else "is new" if now else "is gone"
            name = f"{owner}.{place.member}"
            yield Reviewed(
                name, "differs", [Item("change", place.site, (Instance(name, what),))], is_paired=False
            )

    def _partings(self) -> Iterator[tuple[str, Item]]:
        found: dict[_Parting, tuple[CallSequence, bool]] = {}
        sized = sized_scripts(self._numbers(), data_types_of(self.edits.new))
        for script, is_limited in (*((x, True) for x in sequences(0)), *((x, False) for x in sized)):
            if parting := self._play(script, is_limited):
                found.setdefault(parting, (script[: parting.played], is_limited))
        for parting, (script, is_limited) in found.items():
            for action in reversed(script[:-1]):
                shorter = [other for other in script if other is not action]
                if (again := self._play(shorter, is_limited)) and again == parting:
                    script, parting = shorter, again
            if not (name := self._owner(parting)):
                continue
            before, after = parting.before, parting.after
            site = blame(self.edits, name, *parting.traces)
            example = Instance(self._title(name), _what(before, after), _shown(script))
            example = replace(example, before=before.shown, after=after.shown)
            if after.cause and not before.cause:
                what = readings.at_line(after.cause, after.lines[0], site)
                yield name, Item("fault", site, (replace(example, what=what),), readings.MEND_THE_STEP)
            else:
                yield name, Item("change", site, (example,))

    def _owner(self, parting: _Parting) -> str | None:
        """A script may see an edit only in a later call, as it does a wrong value when it reads a tensor."""
        if (method := parting.after.method) in self.edits.new.ops:
            return None
        ran = {id for trace in parting.traces for id in trace.reached}
        edited = (name for name in self.names if any(_has_run(x, ran) for x in self.edits.reaching(name)))
        return method if self.edits.reaching(method) else next(edited, method if not self.names else None)

    def _numbers(self) -> set[int]:
        """Return the integers that the edited steps spell out."""
        steps = (step for place in self.edits.places for step in (place.old, place.new) if step)
        terms = (term for step in steps for statement in step.own for term in terms_in(statement))
        return {term.value for term in terms if isinstance(term, LiteralTerm) and type(term.value) is int}

    def _play(self, script: CallSequence, is_limited: bool) -> _Parting | None:
        seen, reached = [], [set[int](), set[int]()]
        for steps, statements in zip((self.edits.old, self.edits.new), reached, strict=True):
            (player := Player(self.model(), steps, statements, set(), is_limited)).play(script)
            seen.append(player.observations)
            self._reached |= statements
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
    unusual = [action for action in script[:-1] if action not in MAIN or len(script) <= _SHORT_SCRIPT]
    return "; ".join([*(["…"] if len(unusual) < len(script) - 1 else []), *map(str, (*unusual, script[-1]))])


def _has_run(place: EditedPlace, ran: set[int]) -> bool:
    return any(id(statement) in ran for step in (place.old, place.new) if step for statement in step.own)


def _what(before: Observation, after: Observation) -> str:
    if before.cause:
        return "no longer crashes"
    if after.error and not before.error:
        return "now refuses a call that it accepted"
    if before.error:
        return "now gives another error" if after.error else "now accepts a call that it refused"
    return "now gives another result"

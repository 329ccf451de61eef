"""The review of the methods that are no ops, such as `dispatch()`, on sequences of calls."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from opspec_check.core_trials.player import Observation
from opspec_check.core_trials.scripts import MAIN, CallSequence
from opspec_check.core_trials.trial import title_of
from opspec_check.review import readings
from opspec_check.review.blame import culprit
from opspec_check.review.edits import Edits, idl_meaning
from opspec_check.review.examples import EndingKind, changed_ending
from opspec_check.review.items import Instance, Item, Site
from opspec_check.review.ops import Reviewed
from opspec_check.review.partings import Parting, PartingSearch
from opspec_model import Model
from opspec_steps.read.interfaces import all_views
from opspec_steps.run.agent import is_whole

_SHORT_SCRIPT = 3


@dataclass
class CoreReview:
    edits: Edits
    model: Callable[[], Model]

    def __post_init__(self) -> None:
        self._search = PartingSearch(self.edits, self.model)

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
        undecided = [name for name, result in results.items() if result.status is None and not result.items]
        added = [name for name, x in results.items() if x.status == "differs" and name in new.library.core]
        if (undecided or added or self._is_world_new) and is_whole(old) and is_whole(new):
            self._add_partings(results)
        self._add_untried(results, undecided, added)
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
            if edits.keeps_meaning(name):
                return Reviewed(title, "same")
            unread = readings.unread(edits, name, title, is_new=False)
            return Reviewed(title, None, [unread] if unread else [])
        is_method = bool((new or old or [])[0].interface)
        return (self._unpaired_method if is_method else self._unpaired_algorithm)(name, bool(new))

    def _unpaired_method(self, name: str, is_new: bool) -> Reviewed:
        """Return the result for a method that only one of the texts has."""
        title = self._title(name)
        example = Instance(title, "is a new method" if is_new else "is gone")
        items = [Item("change", self.edits.site_of(name), (example,))]
        if is_new and (unread := readings.unread(self.edits, name, title, is_new)):
            items.append(unread)
        return Reviewed(title, "differs", items, is_complete=False, is_paired=False)

    def _unpaired_algorithm(self, name: str, is_new: bool) -> Reviewed:
        """Return the result for an algorithm that, in just one of the texts, stands with no caller."""
        edits, title = self.edits, self._title(name)
        library = (edits.new if is_new else edits.old).library
        own_name = library.core[name][0].member.name
        if is_new and all(x.algorithm.names[0] != own_name for x in edits.old.library.routines):
            unrun = Instance(title, "no method invokes this algorithm, so its steps were not run")
            return Reviewed(title, None, [Item("unchecked", edits.site_of(name), (unrun,), "invoke it")])
        # An algorithm that nothing invokes has no effect. Those that invoked it are compared themselves.
        return Reviewed(title, None if name in library.implied else "same")

    def _add_partings(self, results: dict[str, Reviewed]) -> None:
        for parting in self._search.partings():
            if parting.after.method in self.edits.new.ops:
                continue  # The op's own review shows it.
            name, site = self._origin(parting)
            result = results.setdefault(name, Reviewed(self._title(name)))
            result.status, result.is_complete = "differs", False
            result.items.append(_item(self._title(name), site, parting))

    def _add_untried(self, results: dict[str, Reviewed], undecided: list[str], added: list[str]) -> None:
        """Report the edits that no sequence has run. A new method gets one such item at most."""
        explained = {item.site.line for result in results.values() for item in result.items}
        for name in undecided:
            results[name].status, results[name].is_complete = results[name].status or "searched", False
            results[name].items += [x for x in self._untried(name) if x.site.line not in explained]
        for name in added:
            if item := next(self._untried(name), None):
                results[name].items.append(replace(item, site=self.edits.site_of(name)))

    def _origin(self, parting: Parting) -> tuple[str, Site]:
        """Return the method and the edit to blame. A script may see an edit only in a later method's call."""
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

    def _untried(self, name: str) -> Iterator[Item]:
        """Yield the edits that no sequence has put to the test."""
        title, edits = self._title(name), self.edits
        for place in edits.reaching(name):
            # A step that ops share is left to their proofs.
            if place.is_untried(self._search.reached) and self._of_ops.isdisjoint(place.owners):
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
        return {*self.edits.old.reached_by_ops, *self.edits.new.reached_by_ops}


def _item(title: str, site: Site, parting: Parting) -> Item:
    before, after, script = parting.before, parting.after, parting.script
    what = changed_ending(_ending_kind(before), _ending_kind(after))
    example = Instance(title, what, _shown(script), before.shown, after.shown, script=tuple(script))
    if after.cause and not before.cause:
        crash = replace(example, what=readings.at_line(after.cause, after.lines[0], site))
        return Item("fault", site, (crash,), readings.MEND_THE_STEP)
    return Item("change", site, (example,))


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


def _ending_kind(seen: Observation) -> EndingKind:
    return "crash" if seen.cause else "error" if seen.error else "result"

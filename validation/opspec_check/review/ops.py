"""The review of one op."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from opspec_check.calls.oracle import Oracle
from opspec_check.calls.shrink import shrink
from opspec_check.calls.slots import Values
from opspec_check.review import declarations, probes, readings
from opspec_check.review.blame import Trace, blame
from opspec_check.review.declarations import Discord
from opspec_check.review.edits import Edits
from opspec_check.review.examples import show_attempt
from opspec_check.review.items import Instance, Item
from opspec_check.review.op_items import OpItems
from opspec_model import Model
from opspec_model.sources.bikeshed.tables import COLUMNS
from opspec_steps.run.calls import Attempt
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.outcomes import StepsStop, StepsThrow
from opspec_steps.solve.answers import Agreement
from opspec_steps.solve.comparison import Divergence, Pairing
from opspec_steps.solve.effects import OUTPUTS, Effect
from opspec_steps.solve.entries import entries
from opspec_steps.solve.exploration import Exploration, outcome_of
from opspec_steps.solve.flaws import REQUIRED_RANKS, REQUIRED_TYPES, TABLE, Flaw
from opspec_steps.solve.inputs import CallSpace
from opspec_steps.solve.path import Unexplored
from opspec_steps.solve.solver import Solver
from opspec_steps.solve.witnesses import Defect, Witnesses, defects_of


@dataclass
class Reviewed:
    """The results for one method."""

    name: str
    status: Agreement | None = None
    """How the two texts compare, or None if they could not be compared."""
    items: list[Item] = field(default_factory=list)
    is_complete: bool = True
    """Whether it is proved that no call changes in a way that `items` lack."""
    is_paired: bool = True
    """Whether both texts have the method."""


@dataclass
class OpReview:
    edits: Edits
    op: str
    model: Callable[[], Model]
    mending: bool = False
    """Whether to look past a slip that the base has, such as a missing `this`, which would hide the rest."""
    _known: dict[Defect, bool] = field(default_factory=dict)

    def run(self) -> Reviewed:
        edits, op = self.edits, self.op
        if op not in edits.new.ops:
            return Reviewed(
                op,
                "differs",
                [Item("change", edits.site_of(op), (Instance(op, "is gone"),))],
                is_paired=False,
            )
        is_new = op not in edits.old.ops
        result = Reviewed(op, "differs" if is_new else None, is_paired=not is_new)
        known = set() if is_new else set(declarations.discords(edits.old, op))
        odds = [
            self._items.discord(found) for found in declarations.discords(edits.new, op) if found not in known
        ]
        has_new_table = any(place.kind == "table" for place in edits.reaching(op))
        unread = readings.unread(edits, op, op, is_new)
        if not is_new and edits.keeps_meaning(op):
            result.status = "same"
            result.items += self._unkept_promises([]) if has_new_table and not unread else []
        elif unread:
            result.items += [self._items.novelty(None, []), unread] if is_new else [unread]
        elif is_new:
            self._of_new_op(result)
        else:
            self._compare_past_slips(result, has_new_table)
        result.items += [] if is_new else self._requirements()
        result.items += [*readings.new_slips(edits, op, op, is_new, result.items), *odds]
        return result

    @cached_property
    def _items(self) -> OpItems:
        return OpItems(self.edits, self.op, self.model, self.mending)

    @cached_property
    def _pairing(self) -> Pairing:
        return Pairing(self.op, self.edits.old, self.edits.new, self._counts, self.mending)

    def _counts(self, aspect: str | Flaw) -> bool:
        """Whether to compare an aspect, or to seek a flaw.

        A flaw of the outputs that the base has is not sought, since any change of a shape would move it.
        """
        if not isinstance(aspect, Flaw):
            return True
        return not aspect.may_be_meant and not (aspect.aspect == OUTPUTS and self._was_there(aspect))

    def _was_there(self, defect: Defect) -> bool:
        """Whether the base has this fault for some call. In doubt it has, as a fault cannot be accepted."""
        if defect not in self._known:
            pairing = self._pairing
            witnesses = pairing.witnesses(pairing.before)
            alike = (
                old
                for old in witnesses.defects()
                if (pairing.renamed(old) if isinstance(old, Flaw) else self.edits.line_now(old)) == defect
            )
            self._known[defect] = any(map(witnesses.may_exist, alike))
        return self._known[defect]

    def _of_new_op(self, result: Reviewed) -> None:
        steps, space = self.edits.new, CallSpace(self.op, self.edits.new)
        witnesses = Witnesses(Exploration(space, steps), Solver(space))
        valid = next(witnesses.valid(), None)
        found = {defect: attempt for defect in witnesses.defects() if (attempt := witnesses.showing(defect))}
        doubts = [defect for defect in found if isinstance(defect, Flaw) and defect.may_be_meant]
        result.items.append(self._items.novelty(valid, [flaw.cause for flaw in doubts]))
        for defect, attempt in found.items():
            if defect not in doubts:
                result.items.append(self._items.fault(defect, attempt, None, outcome_of(steps, attempt)))
        if valid:
            entries = declarations.promised(steps, self.op, None)
            refused = filter(partial(declarations.is_never_accepted, witnesses), entries)
            result.items += map(self._items.discord, declarations.never_accepted(refused))
        elif len(result.items) == 1 and witnesses.accepts() is False:
            result.items.append(
                self._items.discord(Discord("the steps refuse every call", readings.MEND_THE_STEP, "step"))
            )
        if any(type(outcome.behaviour) is Unexplored for outcome in witnesses.exploration.outcomes):
            what = "opspec could not follow its steps for every call"
            result.items.append(Item("unchecked", self.edits.site_of(self.op), (Instance(self.op, what),)))

    def _compare_past_slips(self, result: Reviewed, has_new_table: bool) -> None:
        """A slip of the base would hide the steps behind it. It is looked past, but not one that is new."""
        before, now = (_slips(steps, self.op) for steps in (self.edits.old, self.edits.new))
        last = self
        if not before or before != now:
            self._compare(result, has_new_table)
        if before or (self._is_blocked and not result.items):
            (last := replace(self, mending=True, _known={}))._compare(result, has_new_table)
        if last._is_blocked and result.status == "same" and not result.items:
            what = "no call gets through its steps, so the edit may be hidden"
            site, result.status = blame(self.edits, self.op, Trace(), Trace()), None
            result.items.append(Item("unchecked", site, (Instance(self.op, what),), "mend the steps first"))

    @property
    def _is_blocked(self) -> bool:
        return not any(isinstance(outcome.behaviour, Effect) for outcome in self._pairing.after.outcomes)

    def _compare(self, result: Reviewed, has_new_table: bool) -> None:
        pairing = self._pairing
        probes.compare_in_full(pairing, self.edits.numbers(self.op))
        if not pairing.is_complete:
            self._search(pairing)
        differences = list(pairing.differences.values())
        faults = [(x, defect) for x in differences if (defect := self._new_defect(x)) is not None]
        result.items += [self._items.fault(defect, x.attempt, x.before, x.after) for x, defect in faults]
        changes = [x for x in differences if not isinstance(x.aspect, Flaw)]
        # A call on a spent builder adds nothing, if an ordinary one shows the change too.
        changes = [x for x in changes if not x.attempt.has_built] or changes
        faulty = {show_attempt(x.attempt) for x, defect in faults if not _is_seen(defect)}
        result.items += [
            self._items.change(pairing, x) for x in changes if show_attempt(x.attempt) not in faulty
        ]
        if (refusals := [x for x in changes if x.after.is_refusal]) or has_new_table:
            result.items += self._unkept_promises(refusals)
        result.status = "differs" if result.status == "differs" else pairing.agreement
        for place in self.edits.reaching(self.op) if result.status == "searched" else ():
            if place.is_untried(pairing.reached):
                what = "the solver gave up, and no generated call runs all of the edited steps"
                result.items.append(Item("unchecked", place.site, (Instance(self.op, what),)))
        result.is_complete &= pairing.is_complete

    def _search(self, pairing: Pairing) -> None:
        """Try generated calls, where the solver has left some question open."""
        for attempt in probes.near_valid_calls(pairing):
            pairing.note(attempt)
        for call in self._items.adviser.calls():
            ways = [found.way for found in pairing.replay(Attempt(call))]
            for way in (way for way in ways if way not in pairing.differences):
                oracle = self._items.adviser.oracle
                assert oracle

                def differs_alike(values: Values, way: object = way, oracle: Oracle = oracle) -> bool:
                    return any(found.way == way for found in pairing.replay(Attempt(oracle.call(values))))

                pairing.note(Attempt(oracle.call(shrink(oracle, call.values, differs_alike))))

    def _new_defect(self, difference: Divergence) -> Defect | None:
        """A call that was refused may now reach a fault that other calls reached before. That is not new."""
        after, aspect = difference.after.behaviour, difference.aspect
        is_crash = isinstance(after, StepsStop) and not isinstance(after, StepsThrow)
        if not (is_crash or isinstance(aspect, Flaw)):
            return None
        defect = aspect if isinstance(aspect, Flaw) else next(iter(defects_of(difference.after)))
        is_new = isinstance(difference.before.behaviour, Effect) or not self._was_there(defect)
        return defect if is_new else None

    def _unkept_promises(self, refusals: list[Divergence]) -> list[Item]:
        """`refusals` are the calls that the steps have begun to refuse."""
        old, pairing = self.edits.old, self._pairing
        listed = {entry for column in COLUMNS for entry in entries(old, self.op, column)}
        suspects = (
            x for x in declarations.promised(self.edits.new, self.op, old) if refusals or x not in listed
        )
        unkept = [
            entry
            for entry in suspects
            if declarations.is_never_accepted(pairing.witnesses(pairing.after), entry)
            and not (
                entry in listed and declarations.is_never_accepted(pairing.witnesses(pairing.before), entry)
            )
        ]
        site = next(
            (self._items.site(x.before, x.after, x.aspect) for x in refusals if listed.issuperset(unkept)),
            None,
        )
        return [self._items.discord(found, site) for found in declarations.never_accepted(unkept)]

    def _requirements(self) -> list[Item]:
        """Return a change for a table that now asks something else of every implementation."""
        if not (places := [place for place in self.edits.reaching(self.op) if place.is_requirement]):
            return []
        columns = (REQUIRED_TYPES, REQUIRED_RANKS)
        old, new = (
            {entry for column in columns for entry in entries(steps, self.op, column)}
            for steps in (self.edits.old, self.edits.new)
        )
        amount = "less" if new < old else "more" if new > old else "other"
        what = f"opSupportLimits() must now report {amount} support"
        return [Item("change", places[0].site, (Instance(self.op, what),))] if old != new else []


def _slips(steps: Interpreter, op: str) -> set[str]:
    return {fault.cause for fault in steps.faults(op) if fault.kind in ("undefined", "arguments")}


def _is_seen(defect: Defect) -> bool:
    """Whether a caller sees a result all the same, so that the fault is a change as well."""
    return isinstance(defect, Flaw) and defect.aspect in (TABLE, OUTPUTS)

"""The review of one op."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain

from opspec_check.calls.oracle import Oracle
from opspec_check.calls.shrink import shrink
from opspec_check.calls.slots import Values
from opspec_check.review import declarations, probes, readings
from opspec_check.review.advice import Adviser
from opspec_check.review.blame import Trace, blame, lines_of
from opspec_check.review.declarations import Discord
from opspec_check.review.edits import Edits, meaning
from opspec_check.review.examples import case_of, show_attempt, show_behaviour, what_changed
from opspec_check.review.items import Instance, Item, Site
from opspec_model import Model
from opspec_model.sources.bikeshed.tables import COLUMNS
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.outcomes import StepsCrash, StepsStop, StepsThrow
from opspec_steps.solve.answers import Agreement
from opspec_steps.solve.comparison import ENDING, Divergence, Pairing
from opspec_steps.solve.effects import OPTION, OUTPUTS, Effect
from opspec_steps.solve.exploration import Exploration, Outcome, outcome_of
from opspec_steps.solve.flaws import IDL, REQUIRED_RANKS, REQUIRED_TYPES, TABLE, Flaw
from opspec_steps.solve.inputs import Attempt, CallSpace
from opspec_steps.solve.path import Unexplored
from opspec_steps.solve.solver import Solver
from opspec_steps.solve.witnesses import Defect, Witnesses, defects_of
from opspec_steps.tree import AllowedTerm


@dataclass
class Reviewed:
    """The results for one method."""

    name: str
    status: Agreement | None = None
    """None if the two texts could not be compared."""
    items: list[Item] = field(default_factory=list)
    is_complete: bool = True
    """Whether it is proved that no call changes in a way that `items` lack."""
    is_paired: bool = True
    """False for a method that is new or gone."""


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
        odds = [self._discord(found) for found in declarations.discords(edits.new, op) if found not in known]
        has_new_table = any(place.kind == "table" for place in edits.reaching(op))
        unread = readings.unread(edits, op, op, is_new)
        if not is_new and meaning(edits.old, op) == meaning(edits.new, op):
            result.status = "same"
            result.items += self._unkept_promises([]) if has_new_table and not unread else []
        elif unread:
            result.items += [self._novelty(None, []), unread] if is_new else [unread]
        elif is_new:
            self._of_new_op(result)
        else:
            before, now = (_slips(steps, op) for steps in (edits.old, edits.new))
            for mending in [bool(before)] if before == now or not before else [False, True]:
                replace(self, mending=mending, _known={})._compare(
                    result, has_new_table, mending or not before
                )
        result.items += [] if is_new else self._requirements()
        crashes = {item.site.line for item in result.items if item.kind == "fault"}
        slips = [item for item in readings.new_slips(edits, op, op, is_new) if item.site.line not in crashes]
        result.items += slips + odds
        return result

    @cached_property
    def _adviser(self) -> Adviser:
        return Adviser(self.model(), self.op)

    @cached_property
    def _pairing(self) -> Pairing:
        return Pairing(self.op, self.edits.old, self.edits.new, self._counts, self.mending)

    def _counts(self, aspect: str | Flaw) -> bool:
        """If the base lacks a check of its outputs, any change of a shape moves the calls that need it."""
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

    @property
    def _gives_list(self) -> bool:
        return self.edits.new.library.methods[self.op].type.startswith("sequence")

    def _of_new_op(self, result: Reviewed) -> None:
        steps, space = self.edits.new, CallSpace(self.op, self.edits.new)
        witnesses = Witnesses(Exploration(space, steps), Solver(space))
        valid = next(witnesses.valid(), None)
        found = {defect: attempt for defect in witnesses.defects() if (attempt := witnesses.showing(defect))}
        doubts = [defect for defect in found if isinstance(defect, Flaw) and defect.may_be_meant]
        result.items.append(self._novelty(valid, [flaw.cause for flaw in doubts]))
        for defect, attempt in found.items():
            if defect not in doubts:
                result.items.append(self._fault(defect, attempt, None, outcome_of(steps, attempt)))
        if valid:
            entries = declarations.promised(steps, self.op, None)
            refused = filter(partial(declarations.is_never_accepted, witnesses), entries)
            result.items += map(self._discord, declarations.never_accepted(refused))
        elif len(result.items) == 1 and witnesses.accepts() is False:
            result.items.append(
                self._discord(Discord("the steps refuse every call", readings.MEND_THE_STEP, "step"))
            )
        if any(type(outcome.behaviour) is Unexplored for outcome in witnesses.exploration.outcomes):
            what = "opspec could not follow its steps for every call"
            result.items.append(Item("unchecked", self.edits.site_of(self.op), (Instance(self.op, what),)))

    def _novelty(self, valid: Attempt | None, doubts: list[str]) -> Item:
        steps = self.edits.new
        example = Instance(self.op, "is a new method")
        if valid:
            behaviour = outcome_of(steps, valid).behaviour
            case = case_of(valid, behaviour, self._gives_list)
            example = replace(
                example, call=show_attempt(valid), after=show_behaviour(behaviour, valid), case=case
            )
        if declarations.is_uncategorized(steps, self.op):
            doubts = [*doubts, "it is missing from the table of operators by category"]
        return Item("change", self.edits.site_of(self.op), (replace(example, remark="; ".join(doubts)),))

    def _compare(self, result: Reviewed, has_new_table: bool, is_last: bool) -> None:
        pairing = self._pairing
        pairing.compare()
        numbers = [number for place in self.edits.reaching(self.op) for number in place.numbers()]
        beyond = (
            probes.unconverted_calls(pairing),
            probes.long_calls(pairing),
            probes.high_calls(pairing, numbers),
        )
        for attempt in chain(*beyond):
            pairing.note(attempt)
        if not pairing.is_complete:
            self._search(pairing)
        differences = list(pairing.differences.values())
        faults = [(x, defect) for x in differences if (defect := self._new_defect(x)) is not None]
        result.items += [self._fault(defect, x.attempt, x.before, x.after) for x, defect in faults]
        changes = [x for x in differences if not isinstance(x.aspect, Flaw)]
        # A call on a spent builder adds nothing, if an ordinary one shows the change too.
        changes = [x for x in changes if not x.attempt.has_built] or changes
        faulty = {show_attempt(x.attempt) for x, defect in faults if not _is_seen(defect)}
        result.items += [self._change(pairing, x) for x in changes if show_attempt(x.attempt) not in faulty]
        if (refusals := [x for x in changes if x.after.is_refusal]) or has_new_table:
            result.items += self._unkept_promises(refusals)
        result.status = "differs" if result.status == "differs" else pairing.agreement
        is_blocked = not any(isinstance(outcome.behaviour, Effect) for outcome in pairing.after.outcomes)
        if is_blocked and is_last and result.status == "same" and not result.items:
            what = "no call gets through its steps, so the edit may be hidden"
            site, result.status = blame(self.edits, self.op, Trace(), Trace()), None
            result.items.append(Item("unchecked", site, (Instance(self.op, what),), "mend the steps first"))
        for place in self.edits.reaching(self.op) if result.status == "searched" else ():
            if place.is_untried(pairing.reached):
                what = "the solver gave up, and no generated call runs all of the edited steps"
                result.items.append(Item("unchecked", place.site, (Instance(self.op, what),)))
        result.is_complete &= pairing.is_complete

    def _search(self, pairing: Pairing) -> None:
        """Try generated calls, where the solver has left some question open."""
        for attempt in probes.near_valid_calls(pairing):
            pairing.note(attempt)
        for call in self._adviser.calls():
            ways = [found.way for found in pairing.replay(Attempt(call))]
            for way in (way for way in ways if way not in pairing.differences):
                oracle = self._adviser.oracle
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
        listed = {entry for column in COLUMNS for entry in declarations.entries(old, self.op, column)}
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
            (self._site(x.before, x.after, x.aspect) for x in refusals if listed.issuperset(unkept)), None
        )
        return [self._discord(found, site) for found in declarations.never_accepted(unkept)]

    def _change(self, pairing: Pairing, difference: Divergence) -> Item:
        attempt, before, after, aspect = (
            difference.attempt,
            difference.before,
            difference.after,
            difference.aspect,
        )
        what = what_changed(difference)
        if (option := str(aspect).removeprefix(OPTION)) in pairing.space.one_sided():
            is_added = option in pairing.space.places_of(pairing.new)
            what = f"has a new option, {option}" if is_added else f"no longer has the option {option}"
        example = Instance(
            self.op,
            what,
            show_attempt(attempt),
            show_behaviour(before.behaviour, attempt, aspect),
            show_behaviour(after.behaviour, attempt, aspect),
            boundary=self._boundary(pairing, difference) if aspect == ENDING else "",
            remark=self._adviser.remark(attempt, after),
            case=case_of(attempt, after.behaviour, self._gives_list),
        )
        return Item("change", self._site(before, after, aspect), (self._if_mended(example, attempt),))

    def _if_mended(self, example: Instance, attempt: Attempt) -> Instance:
        stop = outcome_of(self.edits.new, attempt).behaviour if self.mending else None
        if not isinstance(stop, StepsCrash) or example.after == show_behaviour(stop, attempt):
            return example
        return replace(example, remark=f"this shows once the slip on line {stop.line} is mended", case=None)

    def _requirements(self) -> list[Item]:
        """Return a change for a table that now asks something else of every implementation."""
        if not (places := [place for place in self.edits.reaching(self.op) if place.is_requirement]):
            return []
        columns = (REQUIRED_TYPES, REQUIRED_RANKS)
        old, new = (
            {entry for column in columns for entry in declarations.entries(steps, self.op, column)}
            for steps in (self.edits.old, self.edits.new)
        )
        amount = "less" if new < old else "more" if new > old else "other"
        what = f"opSupportLimits() must now report {amount} support"
        return [Item("change", places[0].site, (Instance(self.op, what),))] if old != new else []

    def _boundary(self, pairing: Pairing, difference: Divergence) -> str:
        """Return a call on the other side of the new boundary, if one is a step away."""
        is_valid_now = isinstance(difference.after.behaviour, Effect)
        for attempt in probes.neighbours(difference.attempt):
            now = outcome_of(pairing.new, attempt, self.mending)
            is_across = (
                now.is_refusal if is_valid_now else isinstance(now.behaviour, Effect) and not now.flaws
            )
            if is_across and not _is_by_idl(now) and all(x.aspect != ENDING for x in pairing.replay(attempt)):
                return f"{show_attempt(attempt)}    as before: {show_behaviour(now.behaviour, attempt)}"
        return ""

    def _fault(self, defect: Defect, attempt: Attempt, before: Outcome | None, after: Outcome) -> Item:
        site = self._site(before, after, defect if isinstance(defect, Flaw) else ENDING)
        if isinstance(defect, Flaw):
            what, advice = defect.cause, defect.advice
        else:
            assert isinstance(after.behaviour, StepsStop)
            what, advice = readings.at_line(after.behaviour.cause, defect, site), readings.MEND_THE_STEP
        aspect = defect.aspect if isinstance(defect, Flaw) else ENDING
        example = Instance(
            self.op,
            what,
            show_attempt(attempt),
            show_behaviour(before.behaviour, attempt, aspect) if before else "",
            show_behaviour(after.behaviour, attempt, aspect),
            case=case_of(attempt, before.behaviour if before else None, self._gives_list),
        )
        return Item("fault", site, (self._if_mended(example, attempt),), advice)

    def _discord(self, found: Discord, site: Site | None = None) -> Item:
        site = site or blame(self.edits, self.op, Trace(), Trace(), found.suspect, found.member)
        return Item("fault", site, (Instance(self.op, found.cause),), found.advice)

    def _site(self, before: Outcome | None, after: Outcome, aspect: str | Flaw) -> Site:
        name = aspect.aspect if isinstance(aspect, Flaw) else aspect
        sides = [(self.edits.new, after), *([(self.edits.old, before)] if before else [])]
        by_idl = name == IDL or any(_is_by_idl(outcome) for _, outcome in sides)
        by_table = name == TABLE or any(_is_by_table(steps, outcome, self.op) for steps, outcome in sides)
        suspect = "idl" if by_idl or name.startswith(OPTION) else "table" if by_table else "step"
        earlier = _trace(before, name) if before else Trace()
        return blame(self.edits, self.op, earlier, _trace(after, name), suspect, name.removeprefix(OPTION))


def _slips(steps: Interpreter, op: str) -> set[str]:
    return {fault.cause for fault in steps.faults(op) if fault.kind in ("undefined", "arguments")}


def _is_by_idl(outcome: Outcome) -> bool:
    return isinstance(outcome.behaviour, StepsThrow) and outcome.behaviour.by_idl


def _is_seen(defect: Defect) -> bool:
    """Whether a caller sees a result all the same, so that the fault is a change as well."""
    return isinstance(defect, Flaw) and defect.aspect in (TABLE, OUTPUTS)


def _is_by_table(steps: Interpreter, outcome: Outcome, op: str) -> bool:
    line = outcome.behaviour.line if isinstance(outcome.behaviour, StepsThrow) else None
    terms = (term for routine in steps.reached(op) for step, term in routine.terms if step.line == line)
    return any(isinstance(term, AllowedTerm) for term in terms)


def _trace(outcome: Outcome, aspect: str) -> Trace:
    if isinstance(behaviour := outcome.behaviour, StepsStop):
        return Trace(lines_of(behaviour), outcome.reached)
    lines = behaviour.lines if isinstance(behaviour, Effect) else {}
    return Trace((lines[aspect],) if aspect in lines else (), outcome.reached)

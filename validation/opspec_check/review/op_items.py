"""Words what was found in an op, and puts it at its edit."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from opspec_check.coverage.neighbours import neighbours
from opspec_check.review import declarations, readings
from opspec_check.review.advice import Adviser
from opspec_check.review.blame import Trace, blame, lines_of
from opspec_check.review.declarations import Discord
from opspec_check.review.edits import Edits
from opspec_check.review.examples import case_of, show_attempt, show_behaviour, what_changed
from opspec_check.review.items import Instance, Item, Site
from opspec_model import Model
from opspec_model.sources.bikeshed.tables import COLUMNS
from opspec_steps.run.calls import Attempt
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.outcomes import StepsCrash, StepsStop, StepsThrow
from opspec_steps.solve.comparison import ENDING, Divergence, Pairing
from opspec_steps.solve.effects import OPTION, OUTPUTS, Effect
from opspec_steps.solve.exploration import Outcome, outcome_of
from opspec_steps.solve.flaws import IDL, REQUIRED_RANKS, TABLE, Flaw
from opspec_steps.solve.witnesses import Defect
from opspec_steps.tree import AllowedTerm


@dataclass
class OpItems:
    edits: Edits
    op: str
    model: Callable[[], Model]
    mending: bool

    @cached_property
    def adviser(self) -> Adviser:
        return Adviser(self.model(), self.op)

    @property
    def _gives_list(self) -> bool:
        return self.edits.new.library.returns_list(self.op)

    def novelty(self, valid: Attempt | None, doubts: list[str]) -> Item:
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

    def change(self, pairing: Pairing, difference: Divergence) -> Item:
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
            remark=self.adviser.remark(attempt, after),
            case=case_of(attempt, after.behaviour, self._gives_list),
        )
        return Item("change", self.site(before, after, aspect), (self._if_mended(example, attempt),))

    def _if_mended(self, example: Instance, attempt: Attempt) -> Instance:
        stop = outcome_of(self.edits.new, attempt).behaviour if self.mending else None
        if not isinstance(stop, StepsCrash) or example.after == show_behaviour(stop, attempt):
            return example
        return replace(example, remark=f"this shows once the slip on line {stop.line} is mended", case=None)

    def _boundary(self, pairing: Pairing, difference: Divergence) -> str:
        """Return a call on the other side of the new boundary, if one is a step away."""
        is_valid_now = isinstance(difference.after.behaviour, Effect)
        for attempt in neighbours(difference.attempt):
            now = outcome_of(pairing.new, attempt, self.mending)
            is_across = (
                now.is_refusal if is_valid_now else isinstance(now.behaviour, Effect) and not now.flaws
            )
            if (
                is_across
                and not _is_by_idl(now)
                and all(x.aspect not in (ENDING, OUTPUTS) for x in pairing.replay(attempt))
            ):
                return f"{show_attempt(attempt)}    as before: {show_behaviour(now.behaviour, attempt)}"
        return ""

    def fault(self, defect: Defect, attempt: Attempt, before: Outcome | None, after: Outcome) -> Item:
        site = self.site(before, after, defect if isinstance(defect, Flaw) else ENDING)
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

    def discord(self, found: Discord, site: Site | None = None) -> Item:
        site = site or blame(
            self.edits,
            self.op,
            Trace(),
            self._at_cell(found.member, found.column),
            found.suspect,
            found.member,
        )
        return Item("fault", site, (Instance(self.op, found.cause),), found.advice)

    def _at_cell(self, name: str, column: str) -> Trace:
        """Point to a cell of the op's own table. The edited cells before it are then the nearest."""
        table, file = self.edits.new.library.own_table(self.op), self.edits.new.spec.file
        if not (row := table and table.rows.get(name)):
            return Trace()
        return Trace((file.line_index(row.offsets[COLUMNS.index(column)]) + 1,))

    def site(self, before: Outcome | None, after: Outcome, aspect: str | Flaw) -> Site:
        name = aspect.aspect if isinstance(aspect, Flaw) else aspect
        sides = [(self.edits.new, after), *([(self.edits.old, before)] if before else [])]
        by_idl = name == IDL or any(_is_by_idl(outcome) for _, outcome in sides)
        by_table = name == TABLE or any(_is_by_table(steps, outcome, self.op) for steps, outcome in sides)
        suspect = "idl" if by_idl or name.startswith(OPTION) else "table" if by_table else "step"
        if isinstance(aspect, Flaw) and aspect.row and before and isinstance(before.behaviour, Effect):
            return blame(
                self.edits, self.op, Trace(), self._at_cell(aspect.row, REQUIRED_RANKS), "table", aspect.row
            )
        earlier = _trace(before, name) if before else Trace()
        return blame(self.edits, self.op, earlier, _trace(after, name), suspect, name.removeprefix(OPTION))


def _is_by_idl(outcome: Outcome) -> bool:
    return isinstance(outcome.behaviour, StepsThrow) and outcome.behaviour.by_idl


def _is_by_table(steps: Interpreter, outcome: Outcome, op: str) -> bool:
    line = outcome.behaviour.line if isinstance(outcome.behaviour, StepsThrow) else None
    terms = (term for routine in steps.reached(op) for step, term in routine.terms if step.line == line)
    return any(isinstance(term, AllowedTerm) for term in terms)


def _trace(outcome: Outcome, aspect: str) -> Trace:
    if isinstance(behaviour := outcome.behaviour, StepsStop):
        return Trace(lines_of(behaviour), outcome.reached)
    lines = behaviour.lines if isinstance(behaviour, Effect) else {}
    return Trace((lines[aspect],) if aspect in lines else (), outcome.reached)

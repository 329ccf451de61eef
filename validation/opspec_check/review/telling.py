"""Chooses the calls of one op that tell its new steps from its old ones."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from opspec_check.coverage.faults import FaultJudge
from opspec_check.coverage.finder import CallFinder
from opspec_check.coverage.naming import distinct, is_required, written_call
from opspec_check.coverage.neighbours import neighbours, with_values
from opspec_check.coverage.suites import Choice, Departure, Goal, OpSuite, is_portable
from opspec_check.coverage.trials import OpTrial, Run
from opspec_check.review.edits import Edits
from opspec_check.review.probes import compare_in_full
from opspec_check.step_trials.verdicts import essence
from opspec_gen.patch.validation import WrittenCall
from opspec_model import Model
from opspec_steps.run.calls import Attempt
from opspec_steps.run.outcomes import StepsLimit, StepsResult
from opspec_steps.solve.comparison import ENDING, Pairing
from opspec_steps.solve.effects import OUTPUTS
from opspec_steps.solve.inputs import parameters_by_place
from opspec_steps.solve.path import LONGEST_LIST
from opspec_steps.tree import AllowedTerm

UNWRITTEN = "the tests of {} could not be written"
_NO_VALUE = "no such value"


@dataclass
class Telling:
    """Writes one op's tests. If a model is given, no test expects what the audit would call faulty."""

    edits: Edits
    op: str
    model: Model | None = None

    def tests(self) -> list[WrittenCall]:
        tests = (
            replace(written_call(self.suite.trial, x), beside=self._beside(x)) for x in self.suite.chosen
        )
        return list(distinct(tests))

    def _beside(self, choice: Choice) -> Attempt | None:
        """The valid side of a new boundary passes on both texts, so it joins the test of the refused side."""
        trial, attempt = self.suite.trial, choice.run.attempt
        if not (self._old and choice.run.is_refused) or attempt.misuses_builder:
            return None
        if len(attempt.call.tensors) > LONGEST_LIST:
            return None
        valid = [
            run
            for run in map(trial.run, filter(None, (choice.parent, *neighbours(attempt))))
            if _is_ordinary(run) and is_required(trial.steps, run)
        ]
        edges = [x for x in trial.mutations if x.moves_limit and x.step.line == trial.rule_of(choice.run)]
        valid.sort(key=lambda run: -sum(trial.notices(run, edge) for edge in edges))
        return next((run.attempt for run in valid if not self.suite.judge(run)), None)

    @cached_property
    def suite(self) -> OpSuite:
        new, op = self.edits.new, self.op
        trial, judge = OpTrial(new, op), FaultJudge(new, op, self.model)
        if not self._old:
            return OpSuite(trial, CallFinder(new, op), judge).choose()
        known: set[Goal] = {point for point in trial.layout.points if point.line not in self.lines}
        known.update(mutation for mutation in trial.mutations if mutation.step.line not in self.lines)
        suite = OpSuite(trial, CallFinder(new, op), judge, known, self._departure).choose()
        suite.insist(self._with_wrong_options(suite))
        # A table or an enum has few values, and the suite has tried each. Steps need the solver.
        if not suite.chosen or any(place.kind == "step" for place in self.edits.reaching(op)):
            pairing = Pairing(op, self.edits.old, new, (ENDING, OUTPUTS).__contains__)
            compare_in_full(pairing, self.edits.numbers(op))
            suite.insist(difference.attempt for difference in pairing.differences.values())
        return suite

    @cached_property
    def lines(self) -> set[int]:
        """The steps that are edited, and those that read an edited table."""
        places, routines = self.edits.reaching(self.op), self.edits.new.reached(self.op)
        if not self._old:
            return {line for routine in routines for line in routine.sentences}
        lines = {place.new.line for place in places if place.new and not place.is_reworded}
        if any(place.kind == "table" for place in places):
            lines |= {step.line for x in routines for step, term in x.terms if isinstance(term, AllowedTerm)}
        return lines

    @cached_property
    def _old(self) -> OpTrial | None:
        old = self.edits.old
        return OpTrial(old, self.op) if old.can_run(self.op) else None

    def _departure(self, run: Run) -> Departure | None:
        assert self._old
        if any(x.data_type not in self.edits.old.library.data_types for _, x in run.attempt.call.tensors):
            return Departure(run.is_valid) if run.is_valid else None
        before = self._old.run(run.attempt)
        if essence(before.conduct) == essence(run.conduct) or isinstance(before.conduct, StepsLimit):
            return None
        return Departure((_ending(before), _ending(run)))

    def _with_wrong_options(self, suite: OpSuite) -> Iterator[Attempt]:
        """A browser that lacks an option ignores any value of it. One that has it refuses a wrong one."""
        old, new = (parameters_by_place(steps, self.op) for steps in (self.edits.old, self.edits.new))
        if (added := [x for x in new if x not in old and not x.isdecimal()]) and (
            seed := suite.finder.valid(suite.finder.usual)
        ):
            yield from (with_values(seed.attempt, {name: _NO_VALUE}) for name in added)


def _is_ordinary(run: Run) -> bool:
    """A browser may refuse a valid call whose lists, such as strides, go above the sizes of its output."""
    if not (isinstance(run.conduct, StepsResult) and is_portable(run)):
        return False
    lists = (value for value in run.attempt.call.options.values() if type(value) is list)
    least = min((size for output in run.conduct.outputs for size in output.shape), default=1)
    return all(item <= least for items in lists for item in items if type(item) is int)


def _ending(run: Run) -> Hashable:
    conduct = run.conduct
    return (
        tuple(conduct.shape_lines[:1]) if isinstance(conduct, StepsResult) else (conduct.line, conduct.trail)
    )

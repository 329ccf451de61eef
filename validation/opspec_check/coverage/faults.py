"""Decides whether a test may expect what the steps do with a call."""

from dataclasses import dataclass
from functools import cached_property

from opspec_check.calls.oracle import Oracle, Refusal
from opspec_check.coverage.findings import Withholding
from opspec_check.coverage.trials import Run
from opspec_check.step_trials.verdicts import WRONG_STEP, disagreement
from opspec_model import Model
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.outcomes import StepsResult, StepsThrow
from opspec_steps.solve.effects import INPUTS
from opspec_steps.solve.exploration import outcome_of
from opspec_steps.solve.flaws import TABLE


@dataclass
class FaultJudge:
    """With a model, it also calls faulty what the audit does. Without one, only what is wrong in any case."""

    steps: Interpreter
    op: str
    model: Model | None

    @cached_property
    def _oracle(self) -> Oracle | None:
        op = self.model.ops.get(self.op) if self.model else None
        return Oracle(op.model, op) if op and not op.definition.declared_only else None

    def __call__(self, run: Run) -> Withholding | None:
        attempt, conduct, heading = run.attempt, run.conduct, self.steps.line_of(self.op)
        if not isinstance(conduct, StepsResult | StepsThrow):
            return Withholding(conduct.line, conduct.cause)
        values = (
            self._oracle.values_of(attempt.call) if self._oracle and not attempt.misuses_builder else None
        )
        answer = self._oracle.answer(values) if self._oracle and values is not None else None
        if found := disagreement(answer, conduct):
            if isinstance(answer, Refusal):
                return Withholding(heading, f"no step refuses a call {_broken(answer)}")
            return Withholding(found.line or heading, WRONG_STEP[found.kind])
        for flaw in outcome_of(self.steps, attempt).flaws if run.is_valid else ():
            # A test of shapes and types expects nothing of the connections of the graph.
            if flaw.aspect != INPUTS and not (flaw.aspect == TABLE and answer is not None):
                return Withholding(heading, flaw.cause)
        return None


def _broken(refusal: Refusal) -> str:
    """Name no value of the call, so that one fault has one cause."""
    if refusal.check is not None:
        return f"although {refusal.complaint}"
    return (
        f"whose {refusal.subject} has the wrong {refusal.rule}"
        if refusal.subject
        else "with an invalid output"
    )

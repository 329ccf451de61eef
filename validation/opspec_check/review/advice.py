"""What opspec's own definitions say of a call. It is only advice, and never decides a result."""

from opspec_check.calls.generation import generate
from opspec_check.calls.oracle import Oracle, Refusal
from opspec_check.step_trials.verdicts import show_outputs
from opspec_model import Model
from opspec_model.values.graph import Call
from opspec_steps.run.calls import Attempt
from opspec_steps.solve.effects import Effect
from opspec_steps.solve.exploration import Outcome


class Adviser:
    def __init__(self, model: Model, op: str) -> None:
        self.oracle = Oracle(model, model.ops[op]) if op in model.ops else None

    def calls(self) -> list[Call]:
        """Return the valid and nearly valid calls that the definition gives, if there is one."""
        return generate(self.oracle) if self.oracle else []

    def remark(self, attempt: Attempt, now: Outcome) -> str:
        if attempt.misuses_builder or not self.oracle or not (values := self.oracle.values_of(attempt.call)):
            return ""
        answer = self.oracle.answer(values)
        if not isinstance(now.behaviour, Effect):
            return (
                "opspec's definition accepts this call" if now.is_refusal and isinstance(answer, list) else ""
            )
        if isinstance(answer, Refusal):
            return f"opspec's definition refuses this call: {answer.complaint}"
        right, given = show_outputs(answer or []), show_outputs(now.behaviour.result.outputs)
        return f"opspec's definition gives {right}" if answer and right != given else ""

"""Whether some steps and a definition agree about one call.

This judges errors and descriptors. `opspec_steps/run/wiring.py` has the rules for the recorded operator.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path

from opspec_check.calls.oracle import LARGEST, Answer, Oracle, Refusal
from opspec_check.calls.slots import LONG_LIST, Values, frozen, key_of, slots_of
from opspec_check.step_trials.findings import StepsKind
from opspec_model.values.graph import Tensor
from opspec_model.values.wording import plural, show_descriptor
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.outcomes import StepsCrash, StepsLimit, StepsResult, StepsStop, StepsThrow

type Conduct = StepsResult | StepsStop
"""What the steps did with a call."""

WRONG_STEP: dict[StepsKind, str] = {
    "rejects": "this step refuses a valid call",
    "shape": "an output gets the wrong shape",
    "type": "an output gets the wrong data type",
    "crashes": "this step throws another error than TypeError",
}
"""How to word each kind of disagreement, for steps that return or throw."""

_ORDINARY = 200
_MOST_ENDLESS_RUNS = 6


@dataclass(frozen=True)
class Disagreement:
    """Two calls that show the same fault have equal disagreements."""

    kind: StepsKind
    line: int | None = None
    """The line of the faulty step. The kind `accepts` has none, since a step may be missing altogether."""
    path: Path | None = None
    refusal: Refusal | None = None
    """The kind `accepts` comes with the rule that the steps let pass."""


class Examiner:
    """Runs one op's steps, and remembers what they did."""

    def __init__(self, oracle: Oracle, steps: Interpreter, mending: bool = False) -> None:
        self.oracle, self.steps, self.mending = oracle, steps, mending
        self._done: dict[Hashable, Conduct] = {}
        self._endless: list[StepsLimit] = []

    @property
    def is_spent(self) -> bool:
        """Whether it has waited for so many endless runs that it judges no further call."""
        return len(self._endless) >= _MOST_ENDLESS_RUNS

    def conduct(self, values: Values) -> Conduct:
        key = key_of(values)
        if key not in self._done:
            try:
                self._done[key] = self.steps.run(self.oracle.call(values), mending=self.mending)
            except StepsStop as stop:
                self._done[key] = stop.kept()
                if isinstance(stop, StepsLimit) and self._is_ordinary(values):
                    self._endless.append(stop)
        return self._done[key]

    def can_judge(self, values: Values) -> bool:
        """A run that is cut short proves nothing unless the call was small. It is slow, so few are made."""
        return self._evidence(values) is not None

    def judge(self, values: Values) -> Disagreement | None:
        evidence = self._evidence(values)
        found = disagreement(*evidence) if evidence else None
        # A stub knows what its IDL and limits refuse, but not which of the other calls are valid.
        is_guess = (
            found and found.kind in ("rejects", "shape", "type") and self.oracle.unvouched & values.keys()
        )
        return None if is_guess else found

    def _evidence(self, values: Values) -> tuple[Answer, Conduct] | None:
        key = key_of(values)
        if (answer := self.oracle.answer(values, key)) is None:
            return None
        if (conduct := self._done.get(key)) is None:
            if self.is_spent:
                return None
            conduct = self.conduct(values)
        return (
            None if isinstance(conduct, StepsLimit) and not self._is_ordinary(values) else (answer, conduct)
        )

    def _is_ordinary(self, values: Values) -> bool:
        numbers = slots_of(values, self.oracle.whole_numbers)
        lengths = (len(value) for value in values.values() if isinstance(value, list))
        return all(abs(number) <= _ORDINARY for _, number in numbers) and max(lengths, default=0) <= LONG_LIST


def disagreement(answer: Answer, conduct: Conduct) -> Disagreement | None:
    if answer is None:
        return None
    if isinstance(conduct, StepsThrow) and isinstance(answer, list):
        return Disagreement("rejects", conduct.line, conduct.path)
    if isinstance(conduct, StepsStop):
        is_right = isinstance(conduct, StepsThrow) and conduct.error == "TypeError"
        return None if is_right else Disagreement("crashes", conduct.line, conduct.path)
    if isinstance(answer, Refusal):
        # Too many elements are a finding of their own, which `oversized.py` looks for.
        sizes = (size for output in conduct.outputs for size in output.shape)
        is_left_open = answer.rule == "output" and all(0 < size <= LARGEST for size in sizes)
        return None if is_left_open else Disagreement("accepts", refusal=answer)
    if not answer:
        return None
    if len(answer) != len(conduct.outputs):
        return Disagreement("shape", conduct.shape_lines[-1] if conduct.outputs else None)
    for index, (right, given) in enumerate(zip(answer, conduct.outputs, strict=True)):
        if tuple(right.shape) != tuple(given.shape):
            return Disagreement("shape", conduct.shape_lines[index])
        if right.data_type != given.data_type:
            return Disagreement("type", conduct.type_lines[index])
    return None


def essence(conduct: Conduct) -> Hashable:
    """Return what a caller would see. It is the same wherever in the text it happened."""
    if isinstance(conduct, StepsResult):
        return frozen(conduct.outputs)
    return conduct.error if isinstance(conduct, StepsThrow) else "crash"


def show_conduct(conduct: Conduct) -> str:
    if isinstance(conduct, StepsResult):
        return f"gives {show_outputs(conduct.outputs)}" if conduct.outputs else "gives no output"
    if isinstance(conduct, StepsThrow):
        return f"throws {conduct.error}"
    return "crashes" if isinstance(conduct, StepsCrash) else "never ends"


def show_outputs(outputs: list[Tensor]) -> str:
    if not outputs:
        return "a result"
    listed = " and ".join(show_descriptor(output.data_type, output.shape) for output in outputs[:4])
    return listed if len(outputs) <= 4 else plural(len(outputs), "output")

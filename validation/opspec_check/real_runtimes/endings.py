"""Puts what steps, a definition and a browser do with one call into the same terms."""

from dataclasses import dataclass, field
from itertools import cycle

from opspec_check.backends.browser import Browser, BrowserAnswer, BrowserError
from opspec_check.backends.interface import Crashed
from opspec_check.calls.oracle import Refusal
from opspec_check.step_trials.verdicts import Conduct, show_conduct, show_outputs
from opspec_model.values.graph import Call, Tensor
from opspec_steps.run.outcomes import StepsResult, StepsThrow


@dataclass(frozen=True)
class CallEnding:
    """Two are equal if a caller could not tell them apart."""

    result: tuple[tuple[str, tuple[int, ...]], ...] | str
    """The type and the shape of each output, or the name of the error, or `crash`."""
    words: str = field(compare=False)
    cause: str = field(default="", compare=False)
    """Why the call is refused, without its own numbers."""
    line: int | None = field(default=None, compare=False)
    """That of the step which throws, crashes or gives the first output its shape."""

    @classmethod
    def giving(cls, outputs: list[Tensor], line: int | None = None) -> "CallEnding":
        described = tuple((x.data_type, tuple(x.shape)) for x in outputs)
        return cls(described, f"gives {show_outputs(outputs)}", line=line)

    @property
    def outputs(self) -> list[Tensor]:
        return [] if isinstance(self.result, str) else [Tensor(*described) for described in self.result]


def by_steps(conduct: Conduct) -> CallEnding:
    if isinstance(conduct, StepsResult):
        return CallEnding.giving(conduct.outputs, next(iter(conduct.shape_lines), None))
    name = conduct.error if isinstance(conduct, StepsThrow) else "crash"
    return CallEnding(name, show_conduct(conduct), line=conduct.line)


def by_definition(answer: list[Tensor] | Refusal) -> CallEnding:
    if isinstance(answer, list):
        return CallEnding.giving(answer)
    cause = answer.complaint if answer.rule == "check" else f"{answer.subject} {answer.rule}"
    return CallEnding("TypeError", f"throws TypeError: {answer.complaint}", cause)


def by_browser(answer: BrowserAnswer) -> CallEnding | None:
    """Return None if the browser lacks the op, or ignores one of the options."""
    if isinstance(answer, list):
        return CallEnding.giving(answer)
    if isinstance(answer, BrowserError):
        return CallEnding(answer.name, f"throws {answer.name}: {answer.cause}", answer.symptom)
    return CallEnding("crash", str(answer), "crash") if isinstance(answer, Crashed) else None


def excuse_for(browser: Browser, call: Call, answer: BrowserAnswer, outputs: list[Tensor]) -> str | None:
    """Return why the browser's own limits let it refuse a call that should give these outputs."""
    if not (isinstance(answer, BrowserError) and answer.name == "TypeError"):
        return None
    rows = sorted(row for row in browser.support_limits.get(call.op, {}) if row.startswith("output"))
    return browser.excuse(call.op, [*call.tensors, *zip(cycle(rows or ["output"]), outputs, strict=False)])

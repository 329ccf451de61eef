"""Turns a failure into a diagnostic: where, on what input, why, and what to do."""

import math
from dataclasses import dataclass

import numpy as np

from opspec_check.cases.case import Case
from opspec_check.cases.execute import Execution, Via, execute
from opspec_check.cases.judge import Expected, Gap, largest_gap
from opspec_check.cases.tensors import read_tensor
from opspec_check.cases.wording import SMALL, show_call, show_number, show_tensor
from opspec_check.check.verdict import Verdict
from opspec_check.graph.builder import Builder
from opspec_check.graph.data_types import compact, is_float, narrow, widen
from opspec_check.graph.errors import InvalidCall
from opspec_check.graph.trace import Step
from opspec_check.js.sandbox import SnippetError, SnippetPastLimit
from opspec_check.kernels.registry import has_kernel
from opspec_gen.errors import Diagnostic, Location
from opspec_gen.model import Model, Op
from opspec_gen.snippets import snippet_of

_MOST_OPERATORS = 6
_OUT_OF_RANGE = "fix: rearrange the formula so that every intermediate value stays in range"


def case_notes(case: Case) -> list[str]:
    """The case, its calls, and those of its inputs that are small enough to read."""
    notes = [f'in the case "{case.name}" ({case.locate()})']
    notes += [f"  {show_call(operator)}" for operator in case.graph["operators"][:_MOST_OPERATORS]]
    for name, tensor in list(case.graph["inputs"].items())[: 2 * _MOST_OPERATORS]:
        array = read_tensor(tensor)
        shown = show_tensor(array) if array.size <= SMALL else f"{array.dtype.name} {list(array.shape)}"
        notes.append(f"  {name}: {shown}")
    return notes


def refusal(case: Case, via: Via, reason: str) -> Verdict:
    culprit = " + ".join(case.ops)
    diagnostic = Diagnostic(f"{culprit}: {reason}", case.locate(), tuple(case_notes(case)))
    return Verdict(via, "failed", reason, culprit=culprit, diagnostic=diagnostic)


def thrown(model: Model, case: Case, via: Via, error: SnippetError) -> Verdict:
    ops = [model.op(name) for name in case.decomposed_ops(model)]
    op = next((op for op in ops if _quote(model, op, error.location)), ops[0])
    stopped = isinstance(error, SnippetPastLimit)
    returned = str(error).startswith(f"{op.name} returns ")
    reason = str(error) if stopped or returned else f"the decomposition throws {error}"
    notes = [*_quote(model, op, error.location), *case_notes(case)]
    if stopped:
        notes.append("fix: look for a loop that does not end, or a value that grows without bound")
    elif returned:
        notes.append("fix: the decomposition is a function's body, so it must return its result")
    elif "undefined" in reason and op.options.keys() - {"label"}:
        notes.append("an option that has no default is undefined where the caller omits it")
    diagnostic = Diagnostic(f"{op.name}: {reason}", error.location, tuple(notes))
    return Verdict(via, "failed", reason, None, op.name, diagnostic, (op.name,) if stopped else ())


def stopped_worker(model: Model, case: Case, via: Via, reason: str) -> Verdict:
    """The worker is gone, so the line cannot be known."""
    if not (names := case.decomposed_ops(model)):
        return refusal(case, via, reason)
    culprit = " + ".join(names)
    notes = (*case_notes(case), "fix: look for a loop that does not end")
    diagnostic = Diagnostic(f"{culprit}: {reason}", model.op(names[0]).node.at("decomposition"), notes)
    return Verdict(via, "failed", reason, None, culprit, diagnostic, names)


def _quote(model: Model, op: Op, location: Location) -> list[str]:
    """The line of an op's snippet that was written at `location`, if there is one."""
    source = snippet_of(model, op).source
    lines = [
        line
        for line, origin in zip(source.text.split("\n"), source.origins, strict=True)
        if origin == location
    ]
    written = [line.strip() for line in lines if line.strip()]
    return [f"{location.line} | {written[0]}"] if written else []


@dataclass(frozen=True)
class Failure:
    """Outputs that are too far from `reference`, which is the case's expectation or the kernel's result."""

    model: Model
    case: Case
    gap: Gap
    reference: Expected
    against_kernel: bool

    def of_kernel(self) -> Verdict:
        ops = [self.model.op(name) for name in self.case.ops]
        if all(map(has_kernel, ops)):
            who, advice = "the kernel", "fix: check the expected values first, and then the tolerance"
        else:
            who = "the decomposition, even without rounding,"
            advice = "fix: this op has no kernel, so either its formula or the expected values are wrong"
        if self.case.origin != "definition":
            advice += "; list a case that is wrong under 'expectedFailures'"
        culprit, reason = " + ".join(self.case.ops), f"{who} {self.gap.headline}"
        notes = (*case_notes(self.case), *self._gap_notes(), advice)
        diagnostic = Diagnostic(f"{culprit}: {reason}", self.case.locate(), notes)
        return Verdict("kernel", "failed", reason, self.gap.distance, culprit, diagnostic)

    def of_decomposition(self, kernel: Execution) -> Verdict:
        names = self.case.decomposed_ops(self.model)
        at_fault = (name for name in names if len(names) == 1 or not self._passes(Builder(self.model), name))
        alone = next(at_fault, None)
        op = self.model.op(alone or names[0])
        if largest_gap(kernel.outputs, self.reference, self.gap.tolerance).passes:
            step, causes = self._causes(alone)
        else:
            step, causes = None, ["the kernel fails this case too"]
        location = (step and step.location) or op.node.text_at("decomposition")
        reason = f"the decomposition {self.gap.headline}" + ", the kernel's result" * self.against_kernel
        quoted = _quote(self.model, op, location) if step else []
        notes = (*quoted, *case_notes(self.case), *self._gap_notes(), *causes)
        diagnostic = Diagnostic(f"{op.name}: {reason}", location, notes)
        return Verdict("decomposition", "failed", reason, self.gap.distance, op.name, diagnostic)

    def _gap_notes(self) -> list[str]:
        stated = self.case.tolerance
        if self.gap.mismatch or stated in (None, self.gap.tolerance):
            return [self.gap.detail]
        return [f"{self.gap.detail} (WPT's is {stated})"]

    def _passes(self, builder: Builder, only: str | None) -> bool:
        try:
            outputs = execute(builder, self.case.graph, "decomposition", only).outputs
        except (InvalidCall, SnippetError):
            return False
        if builder.exact:
            outputs = {
                name: narrow(outputs[name], data_type) for name, (_, data_type) in self.reference.items()
            }
        return largest_gap(outputs, self.reference, self.gap.tolerance).passes

    def _causes(self, only: str | None) -> tuple[Step | None, list[str]]:
        """Run it again with a trace, and without rounding, to tell a wrong formula from a frail one."""
        if self.gap.element is None:
            return None, ["fix: return the type and the shape that the op itself has"]
        trace: list[Step] = []
        self._passes(Builder(self.model, trace=trace), only)
        steps = [step for step in trace if step.location]
        sound = self._passes(Builder(self.model, exact=True), only)
        got = self.gap.element.actual
        if sound or not math.isfinite(got):
            if step := next((step for step in steps if step.overflowed), None):
                return step, [
                    f"`{step.call.op.name}` overflowed first{_lost_value(step, True)}",
                    _OUT_OF_RANGE,
                ]
            if math.isnan(got) and (step := next(filter(_made_nan, steps), None)):
                advice = "fix: keep such values from that call, or choose the result with `where`"
                return step, [
                    f"`{step.call.op.name}` gave the first NaN, as ∞ − ∞, 0 × ∞ and 0 / 0 do",
                    advice,
                ]
            if (got == 0 or math.isinf(got)) and (step := next((s for s in steps if s.underflowed), None)):
                return step, [
                    f"`{step.call.op.name}` underflowed first{_lost_value(step, False)}",
                    _OUT_OF_RANGE,
                ]
        if sound and (step := next(filter(_made_subnormal, steps), None)):
            return step, [
                f"`{step.call.op.name}` underflowed first, to a subnormal number with few digits",
                _OUT_OF_RANGE,
            ]
        if sound:
            advice = "fix: avoid subtracting nearly equal values, and compute float16 in float32"
            return None, ["without rounding it passes: the formula is right, but loses accuracy", advice]
        advice = "fix: compare it with the op's formula; `opspec explain` shows each intermediate value"
        return None, ["it fails without rounding too: the formula itself differs", advice]


def _made_nan(step: Step) -> bool:
    return any(is_float(out.data_type) and np.isnan(compact(out.data)).any() for out in step.outputs)


def _made_subnormal(step: Step) -> bool:
    """Whether a result was rounded below the normal range of its type."""
    if not is_float(step.outputs[0].data_type):
        return False
    wide, output = compact(step.wide[0]), compact(step.outputs[0].data)
    return bool(((output != wide) & (output != 0) & (np.abs(output) < np.finfo(output.dtype).tiny)).any())


def _lost_value(step: Step, overflow: bool) -> str:
    """The first result that did not fit its type, if float64 could hold it."""
    wide, output = np.broadcast_arrays(compact(step.wide[0]), widen(compact(step.outputs[0].data)))
    lost = wide[np.isinf(output) & np.isfinite(wide) if overflow else (output == 0) & (wide != 0)]
    if not lost.size:
        return ""
    size = "large" if overflow else "small"
    return f": {show_number(float(f'{lost[0]:.3g}'))} is too {size} for {step.outputs[0].data_type}"

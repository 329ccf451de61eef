"""Turns the failure of a case into a diagnostic: where, on what input, why, and what to do."""

import math
from dataclasses import dataclass

import numpy as np

from opspec_check.analysis.arithmetics import (
    on_floats,
    outlasts_float64,
    shaken,
    unrounded,
    without_overflow,
    without_range,
)
from opspec_check.analysis.diagnosis import Cause, blame
from opspec_check.analysis.gaps import Gap, largest_gap
from opspec_check.cases.verdicts import Verdict
from opspec_check.numerics.conversion import narrow
from opspec_check.numerics.distances import absolute_distances, farthest
from opspec_check.runtime.builder import Builder
from opspec_check.runtime.errors import (
    KernelError,
    SnippetError,
    SnippetPastLimit,
    SnippetWithoutResult,
    TooLarge,
)
from opspec_check.runtime.events import Observer
from opspec_check.runtime.execution import Execution, Via, execute
from opspec_model import Model, Op
from opspec_model.definitions.snippets import snippet_of
from opspec_model.errors import Diagnostic, Location
from opspec_model.sources import javascript
from opspec_model.values.data_types import Array
from opspec_model.values.graph import Case, ScriptOutcome, Tensor
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.values.wording import SMALL, show_call, show_descriptor, show_tensor

_MOST_CALLS = 6
_OUT_OF_RANGE = "fix: rearrange the formula so that every intermediate value stays in range"


def case_notes(case: Case) -> list[str]:
    """Return the case, its calls, and those of its inputs that are small enough to read."""
    notes = [f'in the case "{case.name}" ({case.locate()})']
    notes += [f"  {show_call(call)}" for call in case.graph.calls[:_MOST_CALLS]]
    for name, tensor in list(case.graph.inputs.items())[: 2 * _MOST_CALLS]:
        shown = (
            show_tensor(tensor) if tensor.size <= SMALL else show_descriptor(tensor.data_type, tensor.shape)
        )
        notes.append(f"  {name}: {shown}")
    return notes


def refusal(case: Case, via: Via, reason: str, lead: str = "") -> Verdict:
    culprit = " + ".join(case.ops)
    diagnostic = Diagnostic(
        ": ".join(filter(None, (culprit, lead, reason))), case.locate(), tuple(case_notes(case))
    )
    return Verdict(via, "error", reason, culprit=culprit, diagnostic=diagnostic)


def accepted(case: Case, via: Via, outputs: dict[str, Tensor]) -> Verdict:
    """Report a graph that is to throw, and does not."""
    given = ", ".join(show_descriptor(tensor.data_type, tensor.shape) for tensor in outputs.values())
    culprit = " + ".join(case.ops)
    reason = f"expected a {case.graph.expected_error}, but the call is accepted and gives {given}"
    advice = "fix: add a check that refuses such a call, or mend the case"
    diagnostic = Diagnostic(f"{culprit}: {reason}", case.locate(), (*case_notes(case), advice))
    return Verdict(via, "failed", reason, culprit=culprit, diagnostic=diagnostic, advice=advice)


def of_script(case: Case, via: Via, outcome: ScriptOutcome) -> Verdict:
    culprit, reason = " + ".join(case.ops) or "the builder", str(outcome.failure)
    calls = [f"its last call: {show_call(call)}" for call in case.graph.calls[-1:]]
    facts = [*calls, *filter(None, [outcome.detail])]
    advice = "fix: mend the definition, or list a test that is wrong under 'expectedFailures'"
    diagnostic = Diagnostic(
        f"{culprit}: {reason}", case.locate(), (f'in the test "{case.name}"', *facts, advice)
    )
    return Verdict(via, "failed", reason, None, "; ".join(facts), culprit, diagnostic, advice)


def beyond_kernel(case: Case, via: Via, error: KernelError) -> Verdict:
    diagnostic = Diagnostic(error.message, error.location, (case_notes(case)[0], *error.notes))
    detail = "; ".join(error.notes)
    return Verdict(
        via, "error", str(error), detail=detail, culprit=" + ".join(case.ops), diagnostic=diagnostic
    )


def thrown(model: Model, case: Case, via: Via, error: SnippetError) -> Verdict:
    ops = [model.op(name) for name in model.decomposed(case.ops)]
    op = next((op for op in ops if _quote(model, op, error.location)), ops[0])
    reason, advice, stopped = str(error), "", isinstance(error, SnippetPastLimit)
    if stopped:
        advice = "fix: look for a loop that does not end, or a value that grows without bound"
    elif isinstance(error, SnippetWithoutResult):
        advice = "fix: the decomposition is a function's body, so it must return its result"
    else:
        reason = f"the decomposition throws {error}"
        given = {name for call in case.graph.calls if call.op == op.name for name in call.options}
        read = set(javascript.properties_read(snippet_of(model, op).text)) - given
        if any(member.default is None and name in read for name, member in op.options.items()):
            advice = "an option that has no default is undefined where the caller omits it"
    notes = (*_quote(model, op, error.location), *case_notes(case), *filter(None, [advice]))
    diagnostic = Diagnostic(f"{op.name}: {reason}", error.location, notes)
    return Verdict(
        via,
        "error",
        reason,
        None,
        f"at {error.location}",
        op.name,
        diagnostic,
        advice,
        (op.name,) if stopped else (),
    )


def stopped_worker(model: Model, case: Case, via: Via, reason: str) -> Verdict:
    """The worker is gone, so the line cannot be known."""
    if not (names := model.decomposed(case.ops)):
        return refusal(case, via, reason)
    culprit, advice = " + ".join(names), "fix: look for a loop that does not end"
    location = model.op(names[0]).node.at("decomposition")
    diagnostic = Diagnostic(f"{culprit}: {reason}", location, (*case_notes(case), advice))
    return Verdict(via, "error", reason, None, "", culprit, diagnostic, advice, names)


def _quote(model: Model, op: Op, location: Location) -> list[str]:
    line = snippet_of(model, op).source.line_at(location)
    return [f"{location.line} | {line}"] if line else []


@dataclass(frozen=True)
class Failure:
    """Outputs that are too far from the case's expectation, or from the kernel's result."""

    model: Model
    case: Case
    gap: Gap

    def of_kernel(self, run: Execution) -> Verdict:
        others = [call.op for call in run.calls if not run.builder.kernels.find(call, self.model)]
        if not others:
            who, advice = "the kernel", "fix: check the expected values first, and then the tolerance"
        elif all(op.definition.reference for op in others):
            who, advice = "the reference", "fix: either the op's reference or the expected values are wrong"
        else:
            who = "the decomposition, even without rounding,"
            advice = "fix: this op has no kernel, so either its formula or the expected values are wrong"
        if self.case.origin != "definition":
            advice += "; list a case that is wrong under 'expectedFailures'"
        culprit, reason = " + ".join(self.case.ops), f"{who} {self.gap.headline}"
        notes = (*case_notes(self.case), self._detail, advice)
        diagnostic = Diagnostic(f"{culprit}: {reason}", self.case.locate(), notes)
        return Verdict(
            "kernel", "failed", reason, self.gap.distance, self._detail, culprit, diagnostic, advice
        )

    def of_reference(self, op: Op) -> Verdict:
        reason = f"the reference {self.gap.headline}, the kernel's result"
        advice = "fix: a reference must agree with the kernel on every call that the kernel knows"
        notes = (*case_notes(self.case), self.gap.detail, advice)
        diagnostic = Diagnostic(f"{op.name}: {reason}", op.node.at("reference"), notes)
        return Verdict(
            "kernel", "failed", reason, self.gap.distance, self.gap.detail, op.name, diagnostic, advice
        )

    def of_decomposition(self, kernel: Execution) -> Verdict:
        names, gap = self.model.decomposed(self.case.ops), self.gap
        alone = next((name for name in names if len(names) == 1 or not self._passes(name)), None)
        op = self.model.op(alone or names[0])
        line: Location | None = None
        if not largest_gap(kernel.tensors, gap.reference, gap.tolerance).passes:
            cause, advice = "the kernel fails this case too", ""
        elif gap.element is None:
            cause, advice = "", "fix: return the type and the shape that the op itself has"
        else:
            line, cause, advice = self._diagnosis(alone)
        against_kernel = gap.reference is not self.case.graph.expected
        reason = f"the decomposition {gap.headline}" + (", the kernel's result" if against_kernel else "")
        quoted = _quote(self.model, op, line) if line else []
        notes = (*quoted, *case_notes(self.case), *filter(None, (self._detail, cause, advice)))
        diagnostic = Diagnostic(f"{op.name}: {reason}", line or op.node.text_at("decomposition"), notes)
        return Verdict(
            "decomposition", "failed", reason, gap.distance, self._detail, op.name, diagnostic, advice
        )

    def cause(self) -> str:
        """Return why a decomposition misses a value, or nothing if the kernel misses it too."""
        if self.gap.element is None:
            return ""
        outputs = execute(Builder(self.model), self.case.graph).tensors
        is_to_blame = largest_gap(outputs, self.gap.reference, self.gap.tolerance).passes
        return self._diagnosis(None)[1] if is_to_blame else ""

    @property
    def _detail(self) -> str:
        stated = self.case.tolerance
        is_stated = self.gap.mismatch or stated in (None, self.gap.tolerance)
        return self.gap.detail if is_stated else f"{self.gap.detail} (WPT's is {stated})"

    def _passes(self, only: str | None) -> bool:
        if not self.case.graph.needs_values:
            return False
        try:
            outputs = execute(Builder(self.model), self.case.graph, "decomposition", only).outputs
        except (InvalidCall, KernelError, SnippetError, TooLarge):
            return False
        return largest_gap(outputs, self.gap.reference, self.gap.tolerance).passes

    @np.errstate(all="ignore")
    def _diagnosis(self, only: str | None) -> tuple[Location | None, str, str]:
        """Return the line at fault, what went wrong there, and what to do."""
        element = self.gap.element
        assert element

        def rerun(observer: Observer, locates: bool = False) -> Array:
            builder = Builder(self.model, exact=True, observer=observer, locates=locates)
            outputs = execute(builder, self.case.graph, "decomposition", only).outputs
            return np.asarray(outputs[self.gap.output][element.index])

        def changes(observer: Observer) -> bool:
            return bool(
                absolute_distances(narrow(rerun(observer), self.gap.data_type), np.asarray(element.actual))
            )

        def run_shaken(sign: int) -> Array:
            return rerun(on_floats(shaken(self.model, sign)))

        # Only this element counts, and even float64 may lose it to cancellation.
        exact, expected = rerun(on_floats(unrounded)), np.asarray(element.expected)
        differs = farthest(
            narrow(exact, self.gap.data_type), expected, self.gap.data_type, self.gap.tolerance.metric
        )
        is_far = np.asarray(differs.distance > self.gap.tolerance.value)
        is_sound = not outlasts_float64(is_far, exact, expected, run_shaken)
        cause: Cause = "rounding" if is_sound else "value"
        if is_sound or not math.isfinite(element.actual):
            if changes(on_floats(without_overflow)):
                cause = "overflow"
            elif changes(on_floats(without_range)):
                cause = "underflow"
        found = blame(rerun, cause, element.actual, element.expected)
        if found.is_guess or (cause == "rounding" and not found.is_subnormal):
            if not is_sound:
                advice = (
                    "fix: compare it with the op's formula; `opspec explain` shows each intermediate value"
                )
                return None, "it fails without rounding too: the formula itself differs", advice
            advice = "fix: avoid subtracting nearly equal values, and compute float16 in float32"
            loss = f"the formula is right, but rounding spoils it: {found.what}"
            return None if found.is_guess else found.location, loss, advice
        if cause == "value":
            advice = "fix: keep such values from that call, or choose the result with `where`"
            return found.location, f"`{found.operation}` gave the first NaN: {found.what}", advice
        verb = "overflowed" if cause == "overflow" else "underflowed"
        subnormal = ", to a subnormal number with few digits" if found.is_subnormal else ""
        return found.location, f"`{found.operation}` {verb} first{subnormal}: {found.what}", _OUT_OF_RANGE

"""Runs a spec's steps on generated calls, and reports each way in which they depart from the definitions."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

from opspec_check.calls.generation import USUAL, Effort, generate
from opspec_check.calls.oracle import LARGEST, Oracle, Refusal
from opspec_check.calls.oversized import is_oversized, oversized_calls
from opspec_check.calls.shrink import Holds, cost, shrink
from opspec_check.calls.slots import Values, operands_of
from opspec_check.step_trials.findings import STEPS_KINDS, StepsFinding, StepsReport, brief_call, mark_of
from opspec_check.step_trials.parallel import for_each_op
from opspec_check.step_trials.settings import MOST_ELEMENTS, wrong_setting
from opspec_check.step_trials.text import StepsText, unrun_report
from opspec_check.step_trials.verdicts import (
    WRONG_STEP,
    Conduct,
    Disagreement,
    Examiner,
    essence,
    show_conduct,
    show_outputs,
)
from opspec_model import Model
from opspec_model.errors import Diagnostic
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.graph import Call, Case, Graph, Tensor, output_names
from opspec_model.values.idl_types import ANY
from opspec_model.values.wording import show_call
from opspec_steps.run.arguments import new_builder
from opspec_steps.run.outcomes import StepsCrash, StepsLimit, StepsResult, StepsStop, StepsThrow
from opspec_steps.run.wiring import miswirings
from opspec_steps.solve.flaws import unvalidated

_RULES = {"type": "data type", "rank": "rank", "shape": "shape"}


@dataclass
class Trial:
    """Runs one op's steps on its generated calls, and holds them to its definition."""

    text: StepsText
    oracle: Oracle
    calls: list[Values]
    mending: bool = False
    """Whether to go on past a slip whose mend is plain, such as a missing `this`, to the faults behind it."""

    def __post_init__(self) -> None:
        self.name, self.examiner = self.oracle.op.name, Examiner(self.oracle, self.text.steps, self.mending)

    @property
    def mended(self) -> "Trial":
        # To store the trial in itself would keep all its runs alive until a collection.
        return self._mending or self

    @cached_property
    def _mending(self) -> "Trial | None":
        has_crashed = any(found.kind == "crashes" for found in self.faults())
        return replace(self, mending=True) if has_crashed and not self.mending else None

    def rested(self) -> "Trial":
        """Return a trial that can judge further calls, however many runs have been endless."""
        return replace(self) if self.examiner.is_spent else self

    @classmethod
    def of(cls, text: StepsText, oracle: Oracle, effort: Effort = USUAL, seed: int = 0) -> "Trial":
        is_read = not text.steps.unread(oracle.op.name)
        return cls(text, oracle, [call.values for call in generate(oracle, effort, seed)] if is_read else [])

    def faults(self, among: Iterable[Values] | None = None) -> dict[Disagreement, list[Values]]:
        groups: dict[Disagreement, list[Values]] = {}
        for values in self.calls if among is None else among:
            if found := self.examiner.judge(values):
                groups.setdefault(found, []).append(values)
        return groups

    def report(self) -> StepsReport:
        shown = [self.finding(found, calls) for found, calls in self.faults().items()]
        if self.mended is not self:
            known = self.faults()
            hidden = (entry for entry in self.mended.faults().items() if entry[0] not in known)
            shown += [self.mended.finding(found, calls) for found, calls in hidden]
        shown += self.mended.of_structure()
        calls = sum(map(self.examiner.can_judge, self.calls))
        report = unrun_report(self.text, self.name)
        crashed = {(finding.location, finding.what) for finding in shown if finding.kind == "crashes"}
        findings = [
            *shown,
            *(finding for finding in report.findings if (finding.location, finding.what) not in crashed),
        ]
        findings.sort(
            key=lambda finding: (finding.location.line or 0, STEPS_KINDS.index(finding.kind), finding.cause)
        )
        remarks = () if report.unread else tuple(self._remarks())
        run = self.text.steps.lines_run
        return replace(report, findings=tuple(findings), calls=calls, remarks=remarks, algorithms_run=run)

    def finding(
        self, found: Disagreement, calls: Sequence[Values], also: Holds = lambda _: True
    ) -> StepsFinding:
        """Return a finding with the smallest call that shows the fault, and of which `also` holds."""
        oracle, examiner = self.oracle, self.examiner
        least = min(calls, key=lambda values: cost(oracle, values))
        judge = self.rested().examiner.judge
        values = shrink(oracle, least, lambda smaller: judge(smaller) == found and also(smaller))
        answer, conduct, call = oracle.answer(values), examiner.conduct(values), oracle.call(values)
        line = found.line or self._guard_of(found.refusal)
        location = self.text.at(line or self.text.steps.line_of(self.name), found.path)
        cause = step = self.text.sentence(location) if line else ""
        assert answer is not None
        right = "a TypeError" if isinstance(answer, Refusal) else show_outputs(answer)
        graph = _graph(call, oracle.op.returns_sequence, answer, conduct)
        if found.kind == "accepts":
            assert isinstance(answer, Refusal)
            cause, what = self._rule(answer), f"no step refuses this call, although {answer.complaint}"
        elif isinstance(conduct, StepsCrash | StepsLimit):
            static = unrun_report(self.text, self.name).findings
            what = next((finding.what for finding in static if finding.cause == conduct.cause), conduct.cause)
        else:
            what = WRONG_STEP[found.kind]
        blocked = Examiner(oracle, self.text.steps).conduct(values)
        seen = (f"{show_call(oracle.call(call))} {essence(examiner.conduct(call))}" for call in calls)
        return StepsFinding(
            self.name,
            found.kind,
            cause,
            what,
            location,
            call,
            f"{show_conduct(conduct)}; it should {'throw' if graph.expected_error else 'give'} {right}",
            Case(f"{self.name} {found.kind}: {brief_call(call)}", graph),
            step,
            blocked.line if isinstance(blocked, StepsCrash) and self.mending else None,
            frozenset(map(mark_of, seen)),
        )

    def of_structure(self) -> Iterator[StepsFinding]:
        """Yield the faults that the generated calls do not show by themselves."""
        examiner, oracle = self.examiner, self.oracle
        valid = [call for call in self.calls if oracle.allows(call) and examiner.can_judge(call)]
        passed = [values for values in valid if isinstance(examiner.conduct(values), StepsResult)]
        yield from self._unguarded(passed)
        yield from self._miswired(passed)
        yield from self._oversized(passed)

    def _oversized(self, passed: list[Values]) -> Iterator[StepsFinding]:
        oracle, examiner = self.oracle, self.examiner

        def is_let_through(values: Values) -> bool:
            is_judged = (
                is_oversized(oracle, values) and examiner.can_judge(values) and not examiner.judge(values)
            )
            return is_judged and isinstance(examiner.conduct(values), StepsResult)

        if values := next(filter(is_let_through, chain(self.calls, oversized_calls(oracle, passed))), None):
            values = shrink(oracle, values, is_let_through)
            call, conduct, answer = oracle.call(values), examiner.conduct(values), oracle.answer(values)
            assert isinstance(conduct, StepsResult) and isinstance(answer, Refusal)
            cause, location = "the output's number of elements", self.text.at(conduct.shape_lines[-1])
            yield StepsFinding(
                self.name,
                "accepts",
                cause,
                f"no step refuses an output of more than {LARGEST:,} elements",
                location,
                call,
                f"{show_conduct(conduct)}; it should throw a TypeError",
                Case(
                    f"{self.name} accepts: {brief_call(call)}",
                    _graph(call, oracle.op.returns_sequence, answer, conduct),
                ),
                self.text.sentence(location),
                marks=frozenset([mark_of(cause)]),
            )

    def _miswired(self, passed: list[Values]) -> Iterator[StepsFinding]:
        """Try a few of the cheap calls for each set of options and of choices."""
        alike: dict[Hashable, list[Values]] = {}
        for values in sorted(filter(self._is_moderate, passed), key=partial(cost, self.oracle)):
            choices = (value if isinstance(value, str | bool) else None for value in values.values())
            alike.setdefault(frozenset(zip(values, choices, strict=True)), []).append(values)
        found: dict[str, StepsFinding] = {}
        steps = self.text.steps
        for values in (end for calls in alike.values() for end in _extremes(calls)):
            call = self.oracle.call(values)
            recording = steps.record(steps.state_for(call, new_builder(), mending=self.mending))
            faults = list(miswirings(recording))
            if not faults and not self.examiner.judge(values):
                faults += filter(None, [wrong_setting(self.oracle.op, call, recording)])
            for cause, line, detail, _ in faults:
                location, marks = self.text.at(line), frozenset([mark_of(cause)])
                step = self.text.sentence(location)
                found.setdefault(
                    cause,
                    StepsFinding(
                        self.name, "wiring", cause, cause, location, call, detail, step=step, marks=marks
                    ),
                )
        yield from found.values()

    def _is_moderate(self, values: Values) -> bool:
        """Whether a call is cheap to compute, and has no number that a cast to float16 would ruin."""
        reals = (
            abs(value) for name, value in values.items() if self.oracle.kinds.get(name, ANY).is_real and value
        )
        return _elements(values) <= MOST_ELEMENTS and all(1e-3 < real < 1e3 for real in reals)

    def _unguarded(self, passed: list[Values]) -> Iterator[StepsFinding]:
        """Yield the operands that may come from another builder."""
        oracle = self.oracle
        for name in oracle.op.inputs:
            if values := next((values for values in passed if name in values), None):
                with suppress(StepsStop):
                    self.text.steps.run(oracle.call(values), mending=self.mending, stranger=name)
                    cause, what = f"{name} from another builder", unvalidated(name).cause
                    location, marks = (
                        self.text.at(self.text.steps.line_of(self.name)),
                        frozenset([mark_of(cause)]),
                    )
                    yield StepsFinding(self.name, "accepts", cause, what, location, marks=marks)

    def _rule(self, refusal: Refusal) -> str:
        if refusal.check is not None:
            return " ".join(self.oracle.op.definition.checks[refusal.check].require.split())
        return (
            f"the {_RULES[refusal.rule]} of {refusal.subject}"
            if refusal.subject
            else "the output's dimensions"
        )

    def _guard_of(self, refusal: Refusal | None) -> int | None:
        """Return the step that enforces a rule in part: most of the calls that it refuses break that rule."""
        own, every = Counter[int](), Counter[int]()
        for values in filter(self.examiner.can_judge, self.calls):
            conduct = self.examiner.conduct(values)
            if isinstance(conduct, StepsThrow) and conduct.path == self.text.spec.file.path:
                every[conduct.line] += 1
                own[conduct.line] += self.oracle.answer(values) == refusal
        return next((line for line, count in own.most_common() if 2 * count > every[line]), None)

    def _remarks(self) -> Iterator[Diagnostic]:
        op = self.oracle.op
        if not any(map(self.oracle.allows, self.calls)):
            message = f"{self.name}: no valid call could be made up, so only refusals were compared"
            yield Diagnostic(message, op.node.at(), ("give the op a case",), "warning")
        if self.oracle.failure:
            error, values = self.oracle.failure
            note = f"calls such as this one were not compared: {brief_call(self.oracle.call(values))}"
            yield Diagnostic(error.message, error.location, (note,), "warning")


def _graph(call: Call, is_sequence: bool, answer: list[Tensor] | Refusal, conduct: Conduct) -> Graph:
    """Return the call, with what the definition expects of it."""
    if isinstance(answer, list) and answer:
        return Graph.of(call, answer if is_sequence else answer[0])
    count = len(conduct.outputs) if isinstance(conduct, StepsResult) else 1
    graph = Graph.of(replace(call, outputs=output_names(max(1, count) if is_sequence else None)))
    return replace(graph, expected_error="TypeError") if isinstance(answer, Refusal) else graph


def compare_steps(model: Model, spec: Spec, ops: Iterable[str] | None = None) -> list[StepsReport]:
    """Hold the steps of some ops, or of all that the spec and the model share, to exactly this model."""
    text = StepsText(spec)
    names = [name for name in text.steps.ops if name in model.ops] if ops is None else list(ops)
    return for_each_op(lambda op: Trial.of(text, Oracle(model, model.op(op))).report(), model, names)


def _elements(values: Values) -> int:
    return sum(operand.size for _, _, operand in operands_of(values))


def _extremes(calls: list[Values]) -> list[Values]:
    """Return the first call, the last and the fullest: with sizes of 1, a setting can pass for a shape."""
    fullest = max(range(len(calls)), key=lambda index: _elements(calls[index]))
    return [calls[index] for index in sorted({0, fullest, len(calls) - 1})]

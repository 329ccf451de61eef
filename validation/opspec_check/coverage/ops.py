"""The coverage of one op."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from opspec_check.coverage import reasons
from opspec_check.coverage.existing import ExistingTest, distinct_calls
from opspec_check.coverage.faults import FaultJudge
from opspec_check.coverage.finder import CallFinder
from opspec_check.coverage.findings import LimitCoverage, MethodCoverage, PointCoverage
from opspec_check.coverage.naming import distinct, written_call
from opspec_check.coverage.neighbours import made_otherwise, neighbours, retyped, with_least_numbers
from opspec_check.coverage.suites import Goal, OpSuite, is_portable, traits_of
from opspec_check.coverage.trials import OpTrial, Run
from opspec_check.step_trials.findings import brief_call
from opspec_model import Model
from opspec_steps.conditions import Point
from opspec_steps.mutations import Mutation
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.run.outcomes import StepsCrash

_VARIED_CALLS = 2
_TOO_LARGE = "only a call that an implementation may refuse for its size comes here"


@dataclass
class OpCoverage:
    steps: Interpreter
    op: str
    model: Model
    existing: Sequence[ExistingTest] | None
    """The passing tests that call the op. With None, the written tests are measured."""
    writes: bool
    _refused: list[Run] = field(default_factory=list)
    _written: list[Run] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._trial = OpTrial(self.steps, self.op)
        self._finder: CallFinder | None = None

    def run(self) -> MethodCoverage:
        trial, result = self._trial, MethodCoverage(self.op, self.steps.line_of(self.op))
        if unread := self.steps.unread(self.op):
            result.unread = unread.line
            return result
        points = result.points = reasons.blank_points(trial.layout)
        for test in self.existing or ():
            for point in test.points[self.op] & points.keys():
                points[point].add_existing(test.name)
        runs = self._existing_runs()
        noticed = {x for x in trial.mutations if any(trial.notices(run, x, sees) for run, sees in runs)}
        valid = [run for run, _ in runs if run.is_valid]
        if self.writes:
            known: set[Goal] = {*noticed, *(x for x in points if points[x].status == "reached")}
            known.update(trait for run in valid for trait in traits_of(trial, run.attempt))
            reachable, newly_noticed = self._write(result, known)
        else:
            reachable, newly_noticed = self._nearby(valid, points), set()
        self._explain(points, reachable)
        reasons.mark_followers(trial.layout, points)
        possible = [x for x in trial.mutations if _may_show(x, points)]
        measured = newly_noticed if self.existing is None else noticed
        result.mutations = len(possible)
        result.missed = [(x.step.line, reasons.described(x)) for x in possible if x not in measured]
        if self.writes:
            result.missed_with_written = sum(x not in noticed and x not in newly_noticed for x in possible)
        refused = [run for run in (self._written if self.existing is None else dict(runs)) if run.is_refused]
        edges = (x for x in possible if x.moves_limit and x not in measured)
        result.limits = _limits(
            possible, measured | {x for x in edges if any(trial.moves_refusal(run, x) for run in refused)}
        )
        return result

    def _existing_runs(self) -> list[tuple[Run, bool]]:
        """Run the calls of the existing tests, except those that only an implementation's limit refused."""
        calls = [
            call for test in self.existing or () for call in test.calls if call.attempt.call.op == self.op
        ]
        runs = ((self._trial.run(call.attempt), call) for call in distinct_calls(calls))
        return [(run, call.sees_outputs) for run, call in runs if run.is_refused == bool(call.refused_at)]

    def _write(self, result: MethodCoverage, known: set[Goal]) -> tuple[set[Point], set[Mutation]]:
        trial, points = self._trial, result.points
        self._finder, judge = CallFinder(self.steps, self.op), FaultJudge(self.steps, self.op, self.model)
        suite = OpSuite(trial, self._finder.past_slips(), judge, known).choose()
        result.written = list(distinct(written_call(trial, choice) for choice in suite.chosen))
        for choice, test in zip(suite.chosen, result.written, strict=True):
            for point in trial.layout.points_in(choice.run.reached):
                points[point].add_written(test.name, is_measured=self.existing is None)
        for point, fault in suite.withheld.items():
            if points[point].status != "reached" and not points[point].written:
                points[point].status = "faulty" if fault else "implementation"
                points[point].reason = f"line {fault.line}: {fault.cause}" if fault else _TOO_LARGE
        first = {fault.line: fault for fault in reversed(suite.faults) if fault.line != result.line}
        shown = (x for x in suite.faults if first.get(x.line, x) is x)
        result.faults = {fault: brief_call(suite.faults[fault].call) for fault in shown}
        self._written = [choice.run for choice in suite.chosen]
        result.repeated = sorted(suite.repeated_rules)
        self._refused = suite.refused
        reachable = {point for point in points if points[point].written or point in suite.withheld}
        return reachable, suite.noticed

    def _nearby(self, valid: list[Run], points: dict[Point, PointCoverage]) -> set[Point]:
        """Return points that calls near the existing ones reach. They need no question to the solver."""
        trial, left = self._trial, {point for point in points if points[point].status != "reached"}
        by_options = sorted(filter(is_portable, valid), key=lambda run: -len(run.attempt.call.options))
        missed = set(left)
        for seed in (run.attempt for run in by_options[:: max(len(by_options) - 1, 1)][:_VARIED_CALLS]):
            types = self.steps.library.data_types
            for attempt in chain(
                made_otherwise(seed), with_least_numbers(seed), neighbours(seed), retyped(seed, types)
            ):
                if left:
                    left -= trial.layout.points_in((run := trial.run(attempt)).reached)
                    self._refused += [run] if run.is_refused else []
        return missed - left

    def _explain(self, points: dict[Point, PointCoverage], reachable: set[Point]) -> None:
        layout = self._trial.layout
        for point, status, reason in reasons.evident(self.steps, layout):
            if points[point].status == "not reached":
                points[point].status, points[point].reason = status, reason
        left = [x for x in points if points[x].status == "not reached" and x not in reachable]
        if not left:
            return
        finder = self._finder or CallFinder(self.steps, self.op, only={point.line for point in left})
        can_prove = finder.is_complete and not reasons.mentions_open_slot(layout)
        proved = [point for point in left if can_prove and finder.is_unreachable(point)]
        for point in proved:
            points[point].status = "unreachable"
        hidden = self._hidden_by_rules(set(proved))
        for point in proved:
            points[point].reason = hidden.get(point) or self._why_unreachable(point, points, finder)
        for point in (point for point in left if self.writes and point not in proved):
            points[point].reason = "the solver found no such call, and no proof that there is none"

    def _hidden_by_rules(self, points: set[Point]) -> dict[Point, str]:
        """Find the step that refuses first the calls which would come to each point."""
        trial, found = self._trial, dict[Point, str]()
        for run in self._refused if points else ():
            for point in points & trial.layout.points_in(trial.without_rule(run).reached):
                found.setdefault(point, f"line {trial.rule_of(run)} refuses such a call first")
        return found

    def _why_unreachable(self, point: Point, points: dict[Point, PointCoverage], finder: CallFinder) -> str:
        ends = (outcome.behaviour for outcome in finder.exploration.outcomes)
        crashes = {
            line: end.line for end in ends if isinstance(end, StepsCrash) for line in (end.line, *end.callers)
        }
        is_possible = {x: found.status != "unreachable" for x, found in points.items()}
        if point.part and is_possible.get(point.opposite):
            return "each call that comes here takes the other side, whatever its sizes, types and options"
        for line in (point.line, *self._trial.layout.ways_to(point.line)):
            if line in crashes and is_possible.get(Point(line)):
                return f"each call that would come here crashes at line {crashes[line]}"
            if line != point.line and is_possible.get(Point(line)):
                return f"no call that comes to line {line} goes this way"
        return "no call comes to this condition"


def _may_show(mutation: Mutation, points: dict[Point, PointCoverage]) -> bool:
    """Whether a test could notice a mutation. It cannot at a point that no test can or may reach."""
    found = points.get(mutation.side or Point(mutation.step.line))
    return found is not None and found.status in ("reached", "not reached")


def _limits(mutations: Iterable[Mutation], noticed: set[Mutation]) -> list[LimitCoverage]:
    limits: dict[Point, LimitCoverage] = {}
    for mutation in mutations:
        if mutation.moves_limit and (side := mutation.side):
            tested = limits.setdefault(point := side._replace(holds=True), LimitCoverage(point, {})).tested
            tested[side.holds] = tested.get(side.holds, False) or mutation in noticed
    return [limit for limit in limits.values() if len(limit.tested) > 1]

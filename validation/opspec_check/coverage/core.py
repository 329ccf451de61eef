"""The coverage of the algorithms that are no op's, such as those of `build()` and `dispatch()`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from opspec_check.core_trials.sequences import sequences
from opspec_check.core_trials.trial import title_of
from opspec_check.coverage import reasons
from opspec_check.coverage.existing import ExistingTest
from opspec_check.coverage.findings import MethodCoverage, PointCoverage, Withholding
from opspec_check.coverage.naming import distinct
from opspec_check.coverage.scripts import MethodPoint, Play, ScriptStage, written_script
from opspec_check.coverage.trials import PointMap
from opspec_model import Model
from opspec_steps.conditions import Point
from opspec_steps.run.interpreter import Interpreter

_NO_SEQUENCE = "none of opspec's sequences of calls comes here; only an op's points can be proved unreachable"


@dataclass
class CoreCoverage:
    steps: Interpreter
    model: Model
    existing: Sequence[ExistingTest] | None
    writes: bool

    def run(self) -> list[MethodCoverage]:
        steps, self._stage = self.steps, ScriptStage(self.model, self.steps)
        self._layouts = {name: PointMap(steps, steps.reached(name)) for name in steps.library.core}
        self._results = {
            name: MethodCoverage(title_of(steps, name), steps.line_of(name)) for name in self._layouts
        }
        self._points: dict[MethodPoint, PointCoverage] = {}
        for name, result in self._results.items():
            if unread := steps.unread(name):
                result.unread = unread.line
            else:
                result.points = reasons.blank_points(self._layouts[name])
                self._points |= {(name, point): found for point, found in result.points.items()}
        for test in self.existing or ():
            for key in self._own({(name, point) for name, points in test.points.items() for point in points}):
                self._points[key].add_existing(test.name)
        if self.writes:
            self._write()
        self._explain()
        for name, result in self._results.items():
            reasons.mark_followers(self._layouts[name], result.points)
        return list(self._results.values())

    def _own(self, points: set[MethodPoint]) -> set[MethodPoint]:
        """A definition that steps rely on without invoking it is reached by whichever method runs it."""
        implied = {(name, point) for name in self.steps.library.implied for _, point in points}
        return (points | implied) & self._points.keys()

    @cached_property
    def _plays(self) -> list[Play]:
        return list(map(self._stage.play, sequences(0)))

    @cached_property
    def _testable(self) -> list[Play]:
        return [play for play in self._plays if not (play.mishap or play.needs_implementation)]

    def _write(self) -> None:
        """Each test is about one method. Short sequences come first, so that a test has one purpose."""
        left = {key for key, found in self._points.items() if found.status != "reached"}
        for play in sorted(
            self._testable, key=lambda play: (len(self._own(play.points) & left), len(play.script))
        ):
            for name in dict.fromkeys(reversed(play.player.called)):
                if name in self._results and (new := {key for key in play.points & left if key[0] == name}):
                    self._add(name, short := self._stage.shortest(play, new))
                    left -= self._own(short.points)
            if (new := self._own(play.points) & left) and (
                names := [x for x in play.player.called if x in self._results]
            ):
                wanted = {key for key in play.points if any(key[1] == point for _, point in new)}
                self._add(names[-1], short := self._stage.shortest(play, wanted))
                left -= self._own(short.points)
        for result in self._results.values():
            result.written = list(distinct(result.written))

    def _add(self, name: str, play: Play) -> None:
        self._results[name].written.append(test := written_script(play))
        for key in self._own(play.points):
            self._points[key].add_written(test.name, is_measured=self.existing is None)

    def _explain(self) -> None:
        testable = set[MethodPoint]().union(*(self._own(play.points) for play in self._testable))
        left = {key: x for key, x in self._points.items() if x.status != "reached" and key not in testable}
        for name, layout in self._layouts.items():
            for point, status, reason in reasons.evident(self.steps, layout):
                if found := left.pop((name, point), None):
                    found.status, found.reason = status, reason
            if not self.steps.library.core[name][0].interface and name not in self.steps.library.implied:
                for found in (left.pop(key) for key in [*left] if key[0] == name):
                    found.status, found.reason = "unreachable", "no method invokes this algorithm"
        # A sequence that counts on a limit of the implementation goes right once that limit is there.
        plays = [self._stage.play(x.script, is_limited=True) if x.mishap else x for x in self._plays]
        for play in sorted(plays, key=lambda play: play.mishap is not None):
            for key in self._own(play.points) & left.keys():
                found = left.pop(key)
                if mishap := play.mishap:
                    fault = Withholding(
                        mishap.line or mishap.heading or self._results[key[0]].line, mishap.what
                    )
                    found.status, found.reason = "faulty", f"line {fault.line}: {fault.cause}"
                    self._results[key[0]].faults.setdefault(fault, str(play.script[mishap.played - 1]))
                else:
                    found.status, found.reason = "implementation", reasons.BY_IMPLEMENTATION
        for (name, point), found in left.items():
            gate = reasons.gate_of(point, self._layouts[name], self._results[name].points)
            if gate and (cause := self._points[name, gate]).status != "not reached":
                found.status, found.reason = cause.status, cause.reason
            else:
                found.reason = self._refused_first(name, point) or _NO_SEQUENCE

    def _refused_first(self, name: str, point: Point) -> str:
        """Look for an earlier step without which a sequence would come to the point."""
        for line in self._layouts[name].ways_to(point.line)[:2]:
            for play in (
                x for x in self._testable if any(line in y.lines for y in x.player.observations.values())
            ):
                if (name, point) in self._stage.play(play.script, skipping={line}).points:
                    return f"in each sequence that would come here, line {line} refuses the call first"
        return ""

"""The coverage of a whole text, and how it is shown."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opspec_check.core_trials.trial import title_of
from opspec_check.coverage.core import CoreCoverage
from opspec_check.coverage.existing import ExistingTest, WatchedText
from opspec_check.coverage.findings import MethodCoverage, PointCoverage
from opspec_check.coverage.ops import OpCoverage
from opspec_check.coverage.value_report import ValueReport
from opspec_check.step_trials.findings import abridged
from opspec_gen.render.executable import rest_of_webnn
from opspec_model import Model
from opspec_model.errors import Diagnostic, InputError, Location, did_you_mean
from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.wording import first_few, plural
from opspec_model.workers.pool import finish_each
from opspec_model.workers.progress import Progress, silent
from opspec_steps.conditions import Point
from opspec_steps.read.words import readable
from opspec_steps.run.agent import is_whole
from opspec_steps.run.interpreter import Interpreter
from opspec_steps.solve.path import BOUNDS

_CORE = "the methods that are no ops"


@dataclass
class TextCoverage:
    steps: Interpreter
    methods: list[MethodCoverage]
    existing: list[ExistingTest] | None
    """WPT's tests, or None if the written tests are the ones that are measured."""
    is_written: bool
    problems: list[Diagnostic]
    values: ValueReport

    def diagnostics(self) -> Iterator[Diagnostic]:
        """Yield each gap once, with all the methods that have it."""
        yield from self.problems
        sentences = {
            line: x for routine in self.steps.library.routines for line, x in routine.sentences.items()
        }
        gaps: dict[tuple[int, str, str, str], list[str]] = {}
        for method in self.methods:
            for gap in self._gaps(method):
                gaps.setdefault(gap, []).append(method.name)
        for (line, label, message, note), names in sorted(gaps.items(), key=lambda entry: entry[0][0]):
            notes = (f"| {abridged(readable(sentences[line]))}" if line in sentences else "", note)
            place = Location(self.steps.spec.file.path, line)
            yield Diagnostic(
                f"{first_few(names)}: {message}", place, tuple(filter(None, notes)), "note", label
            )
        yield from (diagnostic for advice in self.values.advice for diagnostic in advice.diagnostics())

    def _gaps(self, method: MethodCoverage) -> Iterator[tuple[int, str, str, str]]:
        if method.unread:
            yield method.unread, "unread", "opspec cannot read this step, so the method was not run", ""
        shown = (
            ("not reached", "faulty")
            if self.existing is not None
            else ("not reached", "unreachable", "faulty")
        )
        for point, found in method.points.items():
            if found.status in shown and not found.is_behind_gap:
                yield point.line, found.status, _subject(point, found, method), found.reason
        for limit in method.limits if self.existing is not None else ():
            sides = (method.points[side] for side in (limit.point, limit.point.opposite))
            if limit.status != "both sides" and all(side.status == "reached" for side in sides):
                where = " or ".join(
                    "holds" if holds else "does not hold" for holds, x in limit.tested.items() if not x
                )
                words = _condition(limit.point, method.points[limit.point], method)
                yield (
                    limit.point.line,
                    "limit",
                    f"no test stands right at the limit where {words} {where}",
                    "",
                )
        for fault, call in method.faults.items():
            note = (
                f"the text is at fault for {abridged(call).removesuffix(',')}, so no test expects its result"
            )
            yield fault.line, "no test", fault.cause, note

    def totals(self) -> dict[str, Any]:
        points = [(point, found) for method in self.methods for point, found in method.points.items()]
        mutations = sum(method.mutations for method in self.methods)
        written = sum(len(method.written) for method in self.methods)
        with_written = {
            "tests": written,
            "notReached": sum(found.status == "not reached" and not found.written for _, found in points),
            "mutationsNoticed": mutations - sum(method.missed_with_written for method in self.methods),
        }
        return {
            "existingTests": None
            if self.existing is None
            else Counter(test.status for test in self.existing),
            "steps": Counter(found.status for point, found in points if not point.part),
            "sides": Counter(found.status for point, found in points if point.part),
            "limits": Counter(limit.status for method in self.methods for limit in method.limits),
            "mutations": mutations,
            "mutationsNoticed": mutations - sum(len(method.missed) for method in self.methods),
            "withWrittenTests": with_written if self.is_written else None,
        }

    def summary(self) -> list[str]:
        totals = self.totals()
        tests, limits, written = (totals[key] for key in ("existingTests", "limits", "withWrittenTests"))
        if tests is None:
            first = f"These figures are for the {plural(written['tests'], 'test')} that opspec writes."
        else:
            first = f"Of {plural(tests.total(), 'test')}, {tests['passed']:,} pass here. Only those count."
        lines = [
            first,
            f"Steps: {_tally(totals['steps'])}.",
            f"Sides of conditions: {_tally(totals['sides'])}.",
            f"Limits: {limits['both sides']:,} tested from both sides, {limits['one side']:,} from one, "
            f"{limits['no side']:,} not at all.",
            f"Mutations: the tests notice {_share(totals['mutationsNoticed'], totals['mutations'])}.",
        ]
        if written and tests is not None:
            lines.append(
                f"With {plural(written['tests'], 'new test')}, {written['notReached']:,} steps and sides are "
                f"not reached, and {_share(written['mutationsNoticed'], totals['mutations'])} mutations are "
                "noticed."
            )
        lines += self.values.summary()
        return [*lines, f"A shared algorithm counts once for each method that uses it. Proofs hold {BOUNDS}."]

    def as_json(self) -> dict[str, Any]:
        failed = (test for test in self.existing or () if test.status == "failed")
        return {
            "totals": self.totals(),
            "algorithms": [method.as_json() for method in self.methods],
            "values": self.values.as_json(),
            "failedTests": list(map(str, failed)),
        }


_STATUS_WORDS = {
    "unreachable": "proved unreachable",
    "faulty": "reached only where the text is at fault",
    "implementation": "left to the implementation",
}


def _tally(counts: Counter[str]) -> str:
    others = (f"{counts[status]:,} {words}" for status, words in _STATUS_WORDS.items() if counts[status])
    return ", ".join([f"{counts['reached']:,} reached", f"{counts['not reached']:,} not reached", *others])


def _share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,}" + (f" ({part / whole:.1%})" if whole else "")


def _condition(point: Point, found: PointCoverage, method: MethodCoverage) -> str:
    if not any(Point(point.line, 2, holds) in method.points for holds in (True, False)):
        return "its condition"
    return f'"{found.words}"' if found.words else f"its condition number {point.part}"


def _subject(point: Point, found: PointCoverage, method: MethodCoverage) -> str:
    if not point.part:
        return "this step"
    return (
        f"the side on which {_condition(point, found, method)} {'holds' if point.holds else 'does not hold'}"
    )


def measure(
    model: Model,
    spec: Spec,
    wpt: Sequence[Path] | None,
    writes: bool,
    names: Sequence[str] = (),
    progress: Progress = silent,
) -> TextCoverage:
    """Measure the files of `wpt` or, with None, the tests that opspec writes. `names` picks some methods."""
    existing, problems = None, list[Diagnostic]()
    if wpt is None:
        if not spec.methods:
            raise InputError("declares no method of MLGraphBuilder", Location(spec.file.path))
        steps = Interpreter(spec, rest_of_webnn(model, spec))
    else:
        text = WatchedText(model, spec, judges_values=True)
        steps, (existing, problems) = text.steps, text.run_files(wpt, progress)
    passed = None if existing is None else [test for test in existing if test.status == "passed"]
    core = [title_of(steps, name) for name in steps.library.core] if is_whole(steps) else []
    for name in (name for name in names if name not in steps.ops and name not in core):
        hint = did_you_mean(name, [*steps.ops, *core])
        raise InputError(f"there is no method '{name}'{hint}", Location(spec.file.path))
    wanted = set(names) or {*steps.ops, *core}
    subjects = [*([] if wanted.isdisjoint(core) else [_CORE]), *(op for op in steps.ops if op in wanted)]

    def cover(name: str) -> list[MethodCoverage]:
        if name == _CORE:
            return [x for x in CoreCoverage(steps, model, passed, writes).run() if x.name in wanted]
        own = None if passed is None else [test for test in passed if name in test.points]
        return [OpCoverage(steps, name, model, own, writes).run()]

    with progress("writing tests" if writes else "measuring", len(subjects)) as advance:
        done = finish_each(cover, subjects, "the coverage of {} could not be measured", advance)
    methods = sorted((method for found in done.values() for method in found), key=lambda method: method.line)
    judged = (test.values for test in existing or () if test.values)
    values = ValueReport([test for test in judged if not names or not wanted.isdisjoint(test.ops)])
    return TextCoverage(steps, methods, existing, writes, problems, values)

"""The result of a check: as diagnostics, as a summary, and as data."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from opspec_check.cases.case import Case
from opspec_check.cases.wording import plural
from opspec_check.check.verdict import STATUSES, VIAS, Drift, Judgement, Verdict
from opspec_gen.errors import Diagnostic
from opspec_gen.model import Op

_EXPLAINED = 2
_LISTED = 8
_WORDS = {"expectedToFail": "expected to fail"}


@dataclass(frozen=True)
class Report:
    ops: dict[str, Op]
    results: list[tuple[Case, Judgement]]
    file_problems: list[Diagnostic]

    @cached_property
    def verdicts(self) -> list[tuple[Case, Verdict]]:
        return [(case, verdict) for case, judgement in self.results for verdict in judgement.verdicts]

    @cached_property
    def counts(self) -> dict[str, int]:
        return _count(verdict for _, verdict in self.verdicts)

    @property
    def status(self) -> int:
        """The exit status: 2 for bad input, 1 for a failure, else 0."""
        if any(problem.severity == "error" for problem in self._input_problems):
            return 2
        return 1 if self.counts["failed"] else 0

    @property
    def has_warnings(self) -> bool:
        return any(diagnostic.severity == "warning" for diagnostic in self.diagnostics)

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        """Errors come last, where a terminal leaves them in view."""
        found = [*self._input_problems, *self._drift(), *self._warnings(), *self._failures()]
        return sorted(found, key=lambda diagnostic: ("note", "warning", "error").index(diagnostic.severity))

    def summary(self) -> list[str]:
        lines = []
        for status, label in (("skipped", "skipped"), ("expectedToFail", "expected to fail")):
            lines += [f"{label} ({count:,}): {reason}" for reason, count in self._reasons(status).items()]
        for via in VIAS:
            lines.append(f"by {via + ':':14} {_tally(_count(v for _, v in self.verdicts if v.via == via))}")
        subject = f"{plural(len(self.ops), 'op')}, {plural(len(self.results), 'case')}"
        return [*lines, f"{subject}: {_tally(self.counts)}"]

    def op_counts(self) -> dict[str, dict[str, dict[str, int]]]:
        """By op, then by `kernel` or `decomposition`, then by status. A case counts for every op in it."""
        counts = {
            name: {via: _count(()) for via in (VIAS if op.definition.decomposition else VIAS[:1])}
            for name, op in self.ops.items()
        }
        for case, verdict in self.verdicts:
            for name in case.ops:
                if verdict.via in counts.get(name, ()):
                    counts[name][verdict.via][verdict.status] += 1
        return counts

    def as_data(self) -> dict[str, Any]:
        return {
            "format": 1,
            "status": self.status,
            "summary": self.counts,
            "reasons": {status: self._reasons(status) for status in ("expectedToFail", "skipped")},
            "ops": self.op_counts(),
            "cases": [_verdict_data(case, verdict) for case, verdict in self.verdicts],
            "toleranceDifferences": [
                {"name": case.name, "ops": list(case.ops), **asdict(judgement.drift)}
                for case, judgement in self.results
                if judgement.drift
            ],
            "diagnostics": [diagnostic_data(diagnostic) for diagnostic in self.diagnostics],
        }

    def _reasons(self, status: str) -> dict[str, int]:
        reasons = Counter(
            f'"{case.name}": {verdict.reason}' if status == "expectedToFail" else verdict.reason
            for case, verdict in self.verdicts
            if verdict.status == status
        )
        return dict(reasons.most_common())

    @cached_property
    def _input_problems(self) -> list[Diagnostic]:
        problems = [*self.file_problems, *(case.fault for case, _ in self.results if case.fault)]
        if self.counts["skipped"] == len(self.verdicts):
            problems.append(
                Diagnostic("no case was executed", notes=("fix: add cases to the op, or pass --wpt",))
            )
        return problems

    def _warnings(self) -> Iterator[Diagnostic]:
        for case, judgement in self.results:
            for warning in judgement.warnings:
                yield Diagnostic(f'case "{case.name}": {warning}', case.locate(), severity="warning")
        tried = {name for case, verdict in self.verdicts if verdict.status != "skipped" for name in case.ops}
        named = {name for case, _ in self.results for name in case.ops}
        for name, op in self.ops.items():
            if name not in tried:
                message = f"every case of {name} was skipped" if name in named else f"{name} has no cases"
                yield Diagnostic(message, op.node.at(), severity="warning")

    def _failures(self) -> Iterator[Diagnostic]:
        """For each op and way of running it, a few failures in full, and the rest a line each."""
        groups: dict[object, list[tuple[Case, Verdict, Diagnostic]]] = {}
        for case, verdict in self.verdicts:
            if verdict.diagnostic:
                groups.setdefault((verdict.culprit, verdict.via), []).append(
                    (case, verdict, verdict.diagnostic)
                )
        for failures in groups.values():
            explained: dict[tuple[bool, object], int] = {}
            for index, (case, _, diagnostic) in enumerate(failures):
                advice = tuple(note for note in diagnostic.notes if note.startswith("fix:"))
                kind = (case.origin == "definition", (diagnostic.location, advice))
                if sum(own == kind[0] for own, _ in explained) < _EXPLAINED:
                    explained.setdefault(kind, index)
            shown = [failures[index][2] for index in explained.values()]
            rest = [failure for index, failure in enumerate(failures) if index not in explained.values()]
            lines = _abridged([f'"{case.name}": {verdict.reason}' for case, verdict, _ in rest])
            more = (f"{plural(len(rest), 'more failure')}:", *lines) if rest else ()
            yield from shown[:-1]
            yield replace(shown[-1], notes=(*shown[-1].notes, *more))

    def _drift(self) -> Iterator[Diagnostic]:
        groups: dict[object, list[tuple[Case, Drift]]] = {}
        for case, judgement in self.results:
            if drift := judgement.drift:
                single = len(case.graph["operators"]) == 1 and not drift.honoured
                groups.setdefault(case.ops if single else case.locate().path, []).append((case, drift))
        for key, found in groups.items():
            case, first = found[0]
            theirs, count = "the file" if first.honoured else "WPT", plural(len(found), "case")
            notes = _abridged([f'"{c.name}": {d.stated} in {theirs}, {d.defined} here' for c, d in found], 3)
            if first.honoured:
                message = f"the file's own tolerance differs from the definitions' in {count}, and is used"
                yield Diagnostic(message, case.locate(), notes, "note")
            elif isinstance(key, tuple):
                message = f"{key[0]}: the tolerance differs from WPT's in {count} of {case.locate().file}"
                yield Diagnostic(message, self.ops[key[0]].node.at("tolerance"), notes, "warning")
            else:
                message = f"WPT's tolerance differs from the sum of the ops' tolerances in {count}"
                yield Diagnostic(message, case.locate(), notes, "warning")


def diagnostic_data(diagnostic: Diagnostic) -> dict[str, Any]:
    location = diagnostic.location
    return {
        "severity": diagnostic.severity,
        "file": location and location.file,
        "line": location and location.line,
        "message": diagnostic.message,
        "notes": list(diagnostic.notes),
    }


def _verdict_data(case: Case, verdict: Verdict) -> dict[str, Any]:
    data = {"name": case.name, "origin": case.origin, "ops": list(case.ops), "via": verdict.via}
    distance = "Infinity" if verdict.distance == math.inf else verdict.distance
    return {**data, "status": verdict.status, "distance": distance, "reason": verdict.reason}


def _abridged(lines: list[str], most: int = _LISTED) -> tuple[str, ...]:
    rest = [f"and {len(lines) - most:,} more; --json lists them all"] if len(lines) > most else []
    return tuple(f"  {line}" for line in lines[:most] + rest)


def _count(verdicts: Iterable[Verdict]) -> dict[str, int]:
    found = Counter(verdict.status for verdict in verdicts)
    return {status: found[status] for status in STATUSES}


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {_WORDS.get(status, status)}" for status, count in counts.items())

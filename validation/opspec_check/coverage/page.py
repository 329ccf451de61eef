"""The steps of a text as a page, coloured by coverage."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from opspec_check.coverage.findings import MethodCoverage, PointCoverage
from opspec_check.coverage.result import TextCoverage
from opspec_model.values.wording import first_few
from opspec_steps.conditions import Point
from opspec_steps.read.algorithms import SourceStep
from opspec_steps.read.words import readable

_MOST_TESTS = 8

type _Uses = dict[Point, list[tuple[str, PointCoverage]]]
"""For each point, each method that runs its algorithm."""


def coverage_page(coverage: TextCoverage) -> str:
    uses: dict[int, _Uses] = {}
    for method in coverage.methods:
        for point, found in method.points.items():
            uses.setdefault(point.line, {}).setdefault(point, []).append((method.name, found))
    routines = sorted(coverage.steps.library.routines, key=lambda routine: routine.algorithm.line)
    algorithms = [
        {
            "name": x.algorithm.names[0],
            "line": x.algorithm.line,
            "steps": list(_steps(x.algorithm.steps, uses)),
        }
        for x in routines
        if not uses.keys().isdisjoint(x.sentences)
    ]
    engine = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return engine.get_template("page.html.jinja").render(
        file=coverage.steps.spec.file.path.name,
        summary=coverage.summary(),
        methods=list(map(_row, coverage.methods)),
        advice=[advice.as_json() for advice in coverage.values.advice],
        algorithms=algorithms,
    )


def _row(method: MethodCoverage) -> dict[str, Any]:
    counts = Counter(found.status for found in method.points.values())
    return {
        "name": method.name,
        "line": method.line,
        "reached": counts["reached"],
        "gaps": counts["not reached"],
        "limits": f"{sum(x.status == 'both sides' for x in method.limits)} of {len(method.limits)}"
        if method.limits
        else "",
        "mutations": f"{method.mutations - len(method.missed)} of {method.mutations}"
        if method.mutations
        else "",
    }


def _steps(steps: list[SourceStep], uses: dict[int, _Uses]) -> Iterator[dict[str, Any]]:
    for step in steps:
        points = uses.get(step.line, {})
        yield {
            "text": readable(step.text),
            "line": step.line,
            "is_case": step.role == "case",
            "colour": _colour([found for own in points.values() for _, found in own]),
            "points": [_point(point, own) for point, own in sorted(points.items())],
            "steps": list(_steps([*step.cases, *step.children], uses)),
        }


def _colour(found: list[PointCoverage]) -> str:
    statuses = {x.status for x in found}
    if "not reached" in statuses:
        return "partly" if "reached" in statuses else "missed"
    return "faulty" if "faulty" in statuses else "reached" if "reached" in statuses else "excused"


def _point(point: Point, uses: list[tuple[str, PointCoverage]]) -> dict[str, Any]:
    groups: dict[tuple[str, str], list[str]] = {}
    for name, found in uses:
        groups.setdefault((found.status, found.reason), []).append(name)
    words = f'"{uses[0][1].words}"' if uses[0][1].words else f"Condition {point.part}"
    tests, written = (
        list(dict.fromkeys(x for _, found in uses for x in getattr(found, key)))
        for key in ("tests", "written")
    )
    return {
        "title": f"{words} {'holds' if point.holds else 'does not hold'}" if point.part else "The step",
        "verdicts": [(status, first_few(names), reason) for (status, reason), names in groups.items()],
        "tests": [*tests[:_MOST_TESTS], *(f"{name} (new)" for name in written[:_MOST_TESTS])],
        "more": len(tests[_MOST_TESTS:]) + len(written[_MOST_TESTS:]),
    }

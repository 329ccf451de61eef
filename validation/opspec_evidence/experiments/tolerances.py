"""What `opspec coverage` says of WPT's tests of values, held against the failures of real runtimes."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from opspec_check.coverage.shortcuts import FLOAT16_SUM
from opspec_check.coverage.value_report import ValueReport
from opspec_check.coverage.value_tests import ValueVerdict, judge_values
from opspec_check.formats.case_files import load_cases
from opspec_model import Model
from opspec_model.workers.pool import isolated_map

PROPOSAL = "stable-decompositions"


def run(model: Model, wpt: Path, evidence: Mapping[str, Any]) -> dict[str, Any]:
    today = model.with_proposals([])
    [found] = isolated_map(partial(judge_values, today), [load_cases([wpt], today).cases])
    report = ValueReport([verdict for verdict in found if isinstance(verdict, ValueVerdict)])
    tests, runs = {test.name: test for test in report.tests}, evidence["runtimes"]["runs"]
    missed = {failure["case"] for run in runs for failure in run["kernel"]["failures"]}
    kinds = [(_prediction(test), test.name in missed) for test in report.tests]
    data = report.as_json()
    return {
        "totals": data["totals"],
        "ops": data["ops"],
        "untrue": [
            {"name": test.name, "by": test.untrue_by, "tolerance": str(test.tolerance)}
            for test in report.tests
            if test.tolerance.metric == "ULP" and test.untrue_by > max(1, test.tolerance.value / 2)
        ],
        "plain": [
            {"name": test.name, "witness": test.witness, "isMissed": test.name in missed}
            for test in report.tests
            if test.is_plain
        ],
        "predictions": {
            kind: {
                "tests": kinds.count((kind, True)) + kinds.count((kind, False)),
                "missed": kinds.count((kind, True)),
            }
            for kind in ("plain", "leaning", "float16Sum", "none")
        },
        "runtimes": [_row(run, tests) for run in runs],
    }


def _prediction(test: ValueVerdict) -> str:
    if test.witness:
        return "plain" if test.is_plain else "leaning"
    return (
        "float16Sum"
        if test.data_type == "float16" and test.shortcuts.get(FLOAT16_SUM, 0) > test.tolerance.value
        else "none"
    )


def _row(run: Mapping[str, Any], tests: Mapping[str, ValueVerdict]) -> dict[str, Any]:
    failures = [tests[it["case"]] for it in run["kernel"]["failures"] if it["case"] in tests]
    return {
        "runtime": f"{run['title']}, on {run['device'].partition(' (')[0]}",
        "failures": len(failures),
        "predicted": sum(_prediction(test) != "none" for test in failures),
    }

"""Which emulated modes the generated conformance cases catch, and which WPT's float16 cases do.

Each mode plays a backend that ignores `accumulatorType`. Those that meet float32 should pass every case.
"""

from pathlib import Path
from typing import Any

from opspec_check import conformance
from opspec_check.cases.execute import execute
from opspec_check.cases.files import load_cases
from opspec_check.cases.judge import expected_of, largest_gap
from opspec_check.cases.tolerance import Tolerance, tolerance_of
from opspec_check.graph.builder import Builder
from opspec_check.graph.errors import InvalidCall
from opspec_check.numerics.accumulator import MODES, Accumulator
from opspec_check.numerics.profile import Profile
from opspec_gen.errors import InputError, Location
from opspec_gen.model import Model

PROPOSAL = "accumulation-precision"


def run(model: Model, wpt: Path | None = None) -> dict[str, Any]:
    today = model.with_proposals([])  # without the proposal, Web IDL drops the option
    cases = [_judge(today, case) for case in conformance.generate(model)]
    modes: list[dict[str, Any]] = [
        {
            "mode": mode.name,
            "meetsFloat32": mode.meets("float32"),
            "hasFloat16": "float16" in (mode.format, mode.term_format),
            "failedCases": sum(case["verdicts"][index] == "x" for case in cases),
            "failedOps": len({case["op"] for case in cases if case["verdicts"][index] == "x"}),
        }
        for index, mode in enumerate(MODES)
    ]
    narrow, wide = ([mode for mode in modes if mode["meetsFloat32"] == meets] for meets in (False, True))
    half = [mode for mode in modes if mode["hasFloat16"]]
    summary: dict[str, Any] = {
        "cases": len(cases),
        "ops": len({case["op"] for case in cases}),
        "narrowModes": len(narrow),
        "float16Modes": len(half),
        "wideModes": len(wide),
        "narrowCaught": sum(mode["failedCases"] > 0 for mode in narrow),
        "float16Caught": sum(mode["failedCases"] > 0 for mode in half),
        "wideRejected": sum(mode["failedCases"] > 0 for mode in wide),
    }
    if wpt is not None:
        count = _add_wpt_verdicts(today, wpt, modes)
        summary |= {
            "wptCases": count,
            "narrowCaughtByWpt": sum(mode["wptFailures"] > 0 for mode in narrow),
            "float16CaughtByWpt": sum(mode["wptFailures"] > 0 for mode in half),
            "float16OpsCaughtByWpt": sorted({op for mode in half for op in mode["wptOps"]}),
            "wideRejectedByWpt": sum(mode["wptFailures"] > 0 for mode in wide),
        }
    return {"summary": summary, "modes": modes, "cases": cases}


def passes(
    model: Model, graph: dict[str, Any], tolerance: Tolerance | None, mode: Accumulator | None
) -> bool:
    execution, expected = execute(Builder(model, Profile(mode)), graph), expected_of(graph)
    tolerance = tolerance or tolerance_of(execution.calls, next(iter(expected.values()))[1])
    return largest_gap(execution.outputs, expected, tolerance).passes


def _judge(model: Model, case: dict[str, Any]) -> dict[str, Any]:
    graph, tolerance = case["graph"], Tolerance(**case["tolerance"])
    return {
        "name": case["name"],
        "op": graph["operators"][0]["name"],
        "kind": conformance.kind_of(case),
        "tolerance": tolerance.value,
        "verdicts": "".join("." if passes(model, graph, tolerance, mode) else "x" for mode in MODES),
    }


def _add_wpt_verdicts(model: Model, wpt: Path, modes: list[dict[str, Any]]) -> int:
    """Run the float16 cases of ops that sum, if wide sums pass them. Returns how many there are."""
    files = load_cases([wpt], model)
    for problem in files.problems:
        if problem.severity == "error":
            raise InputError(problem.message, problem.location)
    summing = {op.name for op in model.ops.values() if op.definition.accumulates}
    cases = [
        case
        for case in files.cases
        if case.is_runnable
        and summing.intersection(case.ops)
        and _can_tell(model, case.graph, case.tolerance)
    ]
    if not cases:
        raise InputError("holds no float16 case of an op that sums", Location(wpt))
    for entry, mode in zip(modes, MODES, strict=True):
        failed = [case for case in cases if not passes(model, case.graph, case.tolerance, mode)]
        entry["wptFailures"] = len(failed)
        entry["wptOps"] = sorted({op for case in failed for op in case.ops if op in summing})
    return len(cases)


def _can_tell(model: Model, graph: dict[str, Any], tolerance: Tolerance | None) -> bool:
    has_half = any(tensor["descriptor"]["dataType"] == "float16" for tensor in graph["inputs"].values())
    try:
        return has_half and bool(graph.get("expectedOutputs")) and passes(model, graph, tolerance, None)
    except InvalidCall:  # written for another version of WebNN
        return False

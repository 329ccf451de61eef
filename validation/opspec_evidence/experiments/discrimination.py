"""Which emulated modes the generated conformance cases catch, and which WPT's float16 cases do.

Each mode plays a backend that ignores `accumulatorType`. Those that meet float32 should pass every case.
"""

from pathlib import Path
from typing import Any

from opspec_check.cases.runner import Runner
from opspec_check.formats.case_files import load_cases
from opspec_check.numerics.accumulator import MODES, Accumulator
from opspec_check.numerics.profile import Profile
from opspec_evidence import conformance
from opspec_evidence.conformance.recipes import AccumulatorCase
from opspec_model import Model
from opspec_model.errors import InputError, Location
from opspec_model.values.graph import Case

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


def passes(model: Model, case: Case, mode: Accumulator | None) -> bool:
    return Runner(model, Profile(mode)).run(case).verdicts[0].status == "passed"


def _judge(model: Model, case: AccumulatorCase) -> dict[str, Any]:
    return {
        "name": case.name,
        "op": case.ops[0],
        "kind": case.kind,
        "tolerance": case.tolerance and case.tolerance.value,
        "verdicts": "".join("." if passes(model, case, mode) else "x" for mode in MODES),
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
        if summing.intersection(case.ops)
        and any(tensor.data_type == "float16" for tensor in case.graph.inputs.values())
        and passes(model, case, None)
    ]
    if not cases:
        raise InputError("holds no float16 case of an op that sums", Location(wpt))
    for entry, mode in zip(modes, MODES, strict=True):
        failed = [case for case in cases if not passes(model, case, mode)]
        entry["wptFailures"] = len(failed)
        entry["wptOps"] = sorted({op for case in failed for op in case.ops if op in summing})
    return len(cases)

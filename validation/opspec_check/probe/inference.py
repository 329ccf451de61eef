"""From the watched outputs to a verdict on each op. `page/verdicts.js` repeats `judge` for the browser."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from opspec_check.graph.data_types import Array
from opspec_check.numerics.accumulator import MODES, Accumulator
from opspec_check.numerics.profile import Profile
from opspec_check.probe.backend import Emulator
from opspec_check.probe.suite import Observations, Probe
from opspec_gen.model import Model

_NOT_RUN = "it was not run"
_CASTS = {"float32": "honoured", "float16": "ignored", "unknown": "unknown"}

# Orders seen in real kernels, beyond the catalogue.
_VARIANTS = ("blocks=4", "lanes=4", "lanes=8", "lanes=16", "lanes=32", "lanes=64", "lanes=256")
CANDIDATES = (
    *MODES,
    *(Accumulator.parse(f"{format},{order}") for format in ("float16", "float32") for order in _VARIANTS),
)


@dataclass(frozen=True)
class Verdict:
    precision: str = "unknown"
    range: str = "unknown"
    note: str | None = None

    @property
    def accumulator(self) -> str:
        return "float16" if self.range == "float16" else self.precision


def judge(probes: list[Probe], observations: Observations) -> Verdict:
    """One failure proves a narrow stage. Only a clean run of every probe supports float32."""
    passed, failed, notes = set(), set(), []
    for probe in probes:
        watched = observations.get(probe.graph.digest, _NOT_RUN)
        if isinstance(watched, str):
            notes.append(watched)
            continue
        wrong = {check.role for check in probe.checks if not check.passes(watched)}
        if "control" in wrong:
            return Verdict(note=f"at {probe.name}, it is wrong on sums that even float16 gets right")
        failed |= wrong
        passed |= {check.role for check in probe.checks} - wrong
    complete = not notes
    if "margin" in failed and not failed & {"precision", "range"}:
        notes.append("more precise than float16, but not shown to reach float32")
    precise = complete and "precision" in passed and "margin" not in failed
    return Verdict(
        "float16" if "precision" in failed else "float32" if precise else "unknown",
        "float16" if "range" in failed else "wider" if complete and "range" in passed else "unknown",
        notes[0] if notes else None,
    )


def infer_op(model: Model, probes: list[Probe], observations: Observations) -> dict[str, Any]:
    """The record of one op, from its probes."""
    plain, with_casts = ([p for p in probes if not p.is_case and p.graph.casts == c] for c in (False, True))
    verdict, cast_verdict = judge(plain, observations), judge(with_casts, observations)
    ran = {
        p.name: (p, seen) for p in plain if not isinstance(seen := observations.get(p.graph.digest, ""), str)
    }
    hits = {name: _hits_by_mode(model, *pair) for name, pair in ran.items()}
    result: dict[str, Any] = {
        "accumulator": verdict.accumulator,
        "precision": verdict.precision,
        "range": verdict.range,
        "casts": _CASTS[cast_verdict.accumulator],
        "mode": None,
    }
    if len(ran) == len(plain):
        outputs = sum(len(watched) for _, watched in ran.values())
        shares = {
            mode.name: sum(shape[mode.name] for shape in hits.values()) / outputs for mode in CANDIDATES
        }
        if exact := [name for name, share in shares.items() if share == 1]:
            result |= {"mode": exact[0], "otherModes": len(exact) - 1}
        else:
            closest = max(shares, key=shares.__getitem__)
            result["closest"] = {"mode": closest, "identical": rounded_down(shares[closest])}
    result["conformance"] = _conformance([probe for probe in probes if probe.is_case], observations)
    result["shapes"] = [
        {
            "shape": name,
            "accumulator": judge([probe], observations).accumulator,
            "mode": next((mode for mode, count in hits[name].items() if count == len(watched)), None),
        }
        for name, (probe, watched) in ran.items()
    ]
    if note := verdict.note or (cast_verdict.note and f"with casts, {cast_verdict.note}"):
        result["note"] = note
    return result


def identical(first: Array, second: Array) -> Array:
    """Where two results have the same bits, but for the sign of zero and the payload of NaN."""
    return np.asarray((first == second) | (np.isnan(first) & np.isnan(second)))


def rounded_down(share: float) -> float:
    """To four places, so that only a full match reads as 1."""
    return int(share * 10_000) / 10_000


def _hits_by_mode(model: Model, probe: Probe, watched: Array) -> dict[str, int]:
    def hits(mode: Accumulator) -> int:
        emulator = Emulator(model, Profile(mode, honours_input_type=False))
        return int(identical(probe.watch(emulator.run(probe.graph)), watched).sum())

    return {mode.name: hits(mode) for mode in CANDIDATES}


def _conformance(cases: list[Probe], observations: Observations) -> dict[str, int]:
    """A case counts if the backend ran either of its forms."""
    ran, passed = set(), {False: 0, True: 0}
    for case in cases:
        watched = observations.get(case.graph.digest, _NOT_RUN)
        if not isinstance(watched, str):
            ran.add(case.name)
            passed[case.graph.casts] += case.checks[0].passes(watched)
    return {"cases": len(ran), "passed": passed[False], "passedWithCasts": passed[True]}

"""Turns the watched outputs into a verdict on each op. `page/verdicts.js` repeats `judge` for the browser."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from opspec_check.numerics.accumulator import MODES, Accumulator
from opspec_check.numerics.profile import Profile
from opspec_evidence.probe.backend import Emulator
from opspec_evidence.probe.suite import Observations, Probe
from opspec_model import Model
from opspec_model.values.data_types import Array

_NOT_RUN = "it was not run"
_CASTS = {"float32": "honoured", "float16": "ignored", "unknown": "unknown"}

# Orders seen in real kernels, beyond the catalogue.
_VARIANTS = (*(f"blocks={n}" for n in (4, 128, 256, 512)), *(f"lanes={n}" for n in (4, 16, 32, 64, 256)))
CANDIDATES = (
    *MODES,
    *(Accumulator.parse(f"{format},{order}") for format in ("float16", "float32") for order in _VARIANTS),
)


@dataclass(frozen=True)
class Widths:
    precision: str = "unknown"
    range: str = "unknown"
    note: str | None = None

    @property
    def accumulator(self) -> str:
        return "float16" if self.range == "float16" else self.precision


def judge(probes: list[Probe], observations: Observations) -> Widths:
    """One failure proves a narrow stage. Only a clean run of every probe supports float32."""
    passed, failed, notes = set(), set(), []
    for probe in probes:
        watched = observations.get(probe.digest, _NOT_RUN)
        if isinstance(watched, str):
            notes.append(watched)
            continue
        wrong = {check.role for check in probe.checks if not check.passes(watched)}
        if "control" in wrong:
            return Widths(note=f"at {probe.name}, it is wrong on sums that even float16 gets right")
        failed |= wrong
        passed |= {check.role for check in probe.checks} - wrong
    complete = not notes
    if "margin" in failed and not failed & {"precision", "range"}:
        notes.append("more precise than float16, but not shown to reach float32")
    precise = complete and "precision" in passed and "margin" not in failed
    return Widths(
        "float16" if "precision" in failed else "float32" if precise else "unknown",
        "float16" if "range" in failed else "wider" if complete and "range" in passed else "unknown",
        notes[0] if notes else None,
    )


def infer_op(
    model: Model,
    probes: list[Probe],
    observations: Observations,
    candidates: Sequence[Accumulator] = CANDIDATES,
) -> dict[str, Any]:
    """Return the record of one op, from its probes."""
    plain, with_casts = ([p for p in probes if not p.is_case and p.casts == c] for c in (False, True))
    verdict, cast_verdict = judge(plain, observations), judge(with_casts, observations)
    ran = {p.name: (p, seen) for p in plain if not isinstance(seen := observations.get(p.digest, ""), str)}
    widths = {name: judge([probe], observations).accumulator for name, (probe, _) in ran.items()}
    modes = plausible_modes(candidates, set(widths.values()))
    hits = {name: _hits_by_mode(model, modes, *pair) for name, pair in ran.items()}
    result: dict[str, Any] = {
        "accumulator": verdict.accumulator,
        "precision": verdict.precision,
        "range": verdict.range,
        "casts": _CASTS[cast_verdict.accumulator],
        "mode": None,
    }
    if len(ran) == len(plain):
        outputs = sum(len(watched) for _, watched in ran.values())
        shares = {mode.name: sum(shape[mode.name] for shape in hits.values()) / outputs for mode in modes}
        if exact := [name for name, share in shares.items() if share == 1]:
            result |= {"mode": exact[0], "otherModes": len(exact) - 1}
        else:
            closest = max(shares, key=shares.__getitem__)
            result["closest"] = {"mode": closest, "identical": rounded_down(shares[closest])}
    result["conformance"] = _conformance([probe for probe in probes if probe.is_case], observations)
    result["shapes"] = [
        {
            "shape": name,
            "accumulator": widths[name],
            "mode": next((mode for mode, count in hits[name].items() if count == len(watched)), None),
        }
        for name, (_, watched) in ran.items()
    ]
    if note := verdict.note or (cast_verdict.note and f"with casts, {cast_verdict.note}"):
        result["note"] = note
    return result


def identical(first: Array, second: Array) -> Array:
    """Return where two results have the same bits, but for the sign of zero and the payload of NaN."""
    return np.asarray((first == second) | (np.isnan(first) & np.isnan(second)))


def rounded_down(share: float) -> float:
    """Round down to four places, so that only a full match reads as 1."""
    return int(share * 10_000) / 10_000


def plausible_modes(candidates: Sequence[Accumulator], widths: set[str]) -> list[Accumulator]:
    return [m for m in candidates if widths & {"unknown", "float32" if m.meets("float32") else "float16"}]


def _hits_by_mode(model: Model, modes: list[Accumulator], probe: Probe, watched: Array) -> dict[str, int]:
    def hits(mode: Accumulator) -> int:
        emulator = Emulator(model, Profile(mode, honours_input_type=False))
        return int(identical(probe.watch(emulator.run(probe.graph)), watched).sum())

    return {mode.name: hits(mode) for mode in modes}


def _conformance(cases: list[Probe], observations: Observations) -> dict[str, int]:
    """A case counts only if the backend ran both of its forms, so that a refusal never reads as a failure."""
    passed = {
        (case.name, case.casts): case.checks[0].passes(watched)
        for case in cases
        if not isinstance(watched := observations.get(case.digest, _NOT_RUN), str)
    }
    ran = [name for name, casts in passed if casts and (name, False) in passed]
    plain, with_casts = (sum(passed[name, casts] for name in ran) for casts in (False, True))
    return {"cases": len(ran), "passed": plain, "passedWithCasts": with_casts}

"""The search of one function: try, sort faults by cause, shrink one example of each."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from opspec_check.verify.search.drafts import Drafter
from opspec_check.verify.search.findings import Finding, blame_for, make_finding
from opspec_check.verify.search.judge import KINDS, PAST_LIMIT, Fault
from opspec_check.verify.search.lab import Lab
from opspec_check.verify.search.plan import Depth, Plan
from opspec_check.verify.search.shrink import CLEAR_EXCESS, Shrinker
from opspec_model import Op
from opspec_model.data_types import Array, is_float
from opspec_model.graph import Call
from opspec_model.wording import show_call

type Judge = Callable[[Call], list[Fault] | None]

_MAX_LOGIC_FAULTS = 12
_MAX_SHRINKS = 24
_SPECIALS: dict[str, Callable[[Array], Array]] = {
    "NaN": np.isnan,
    "Infinity": np.isposinf,
    "-Infinity": np.isneginf,
}


def has_caveat(op: Op, kind: str, data_type: str) -> bool:
    """Only float32 has limits that cannot be avoided: float16 can be computed in float32."""
    declared = (c.kind == kind and data_type in c.data_types for c in op.definition.caveats)
    return data_type == "float32" and any(declared)


class Hunt:
    def __init__(self, lab: Lab, judge: Judge, depth: Depth, seed: int) -> None:
        self.lab, self.judge, self.depth = lab, judge, depth
        self.drafter = Drafter(lab, f"{seed} {lab.op.name}")
        self.plan = Plan(self.drafter, depth)
        self.trials = self.shrinks = 0
        self.logic: list[tuple[Fault, frozenset[str], Finding]] = []
        self.numeric: dict[tuple[str, str, str], tuple[Call, Fault]] = {}

    def run(self) -> list[Finding]:
        plan = self.plan
        if all(self._attempt(trial) for trial in plan.always()):
            self.lab.work = 0 if self.depth.is_thorough else min(self.lab.work, self.depth.work / 3)
            for trial in plan.while_there_is_time():
                if not self._attempt(trial) or self.lab.work > plan.work:
                    break
        findings = [finding for _, _, finding in self.logic]
        findings += [self._numeric_finding(*example) for example in self.numeric.values()]
        return sorted(findings, key=lambda f: (KINDS.index(f.kind), f.data_type, f.location.line, f.cause))

    def _attempt(self, trial: Call) -> bool:
        """False once there is no point in going on."""
        faults = self.judge(trial)
        self.trials += faults is not None
        if faults is not None and all(fault.kind in ("overflow", "inaccurate") for fault in faults):
            self.plan.note_sound(trial)
        for fault in faults or ():
            if fault.symptom == PAST_LIMIT:
                finding = make_finding(self.lab, trial, fault, PAST_LIMIT, blame_for(self.lab, trial, fault))
                self.logic.append((fault, frozenset(), finding))
                return False
            if fault.kind in ("invalid", "wrong"):
                self._note_logic_fault(trial, fault)
                continue
            key = (fault.kind, trial.data_type, fault.symptom)
            if key not in self.numeric or _merit(trial, fault) > _merit(*self.numeric[key]):
                self.numeric[key] = trial, fault
        return len(self.logic) < _MAX_LOGIC_FAULTS

    def _note_logic_fault(self, found: Call, fault: Fault) -> None:
        """A fault is new unless a known one has its symptom, and needs nothing that this trial lacks."""

        def is_alike(known: Fault) -> bool:
            return (known.kind, known.symptom) == (fault.kind, fault.symptom)

        present = self._triggers(found, fault)
        if any(is_alike(known) and needs <= present for known, needs, _ in self.logic):
            return
        self.shrinks += 1
        if self.shrinks > _MAX_SHRINKS:
            return
        spent = self.lab.work
        trial, fault = Shrinker(self.drafter, self.judge, found, fault).shrink(self.depth.shrinking)
        triggers = self._triggers(trial, fault)
        if not any(is_alike(known) and needs <= triggers for known, needs, _ in self.logic):
            cause = fault.symptom + f" with {', '.join(sorted(triggers))}" * bool(triggers)
            blamed = blame_for(self.lab, trial, fault)
            if needed := sorted(triggers & self.lab.op.options.keys() - self.lab.op.inputs.keys()):
                blamed = replace(blamed, what=f"given {' and '.join(needed)}, {blamed.what}")
            finding = make_finding(self.lab, trial, fault, cause, blamed)
            title = self.drafter.titles.get(found)
            if title and trial.size < found.size <= 4 and triggers & _SPECIALS.keys():
                seen = f"first seen in the case '{title}': {show_call(found)}"
                finding = replace(finding, first_seen=seen)
            self.logic = [entry for entry in self.logic if not (is_alike(entry[0]) and triggers <= entry[1])]
            self.logic.append((fault, triggers, finding))
        self.lab.work = spent

    def _triggers(self, trial: Call, fault: Fault) -> frozenset[str]:
        """What is unusual about a trial. An exception's message says enough without it."""
        if fault.kind == "invalid":
            return frozenset()
        options = self.lab.op.options
        given = {
            name
            for name, value in trial.values.items()
            if name in options and (name in self.lab.op.inputs or value != options[name].default)
        }
        floats = [array for array in trial.arrays if is_float(array)]
        given |= {name for name, test in _SPECIALS.items() if any(test(array).any() for array in floats)}
        is_usual_type = trial.data_type == "float32"
        return frozenset(given if is_usual_type else given | {trial.data_type})

    def _numeric_finding(self, trial: Call, fault: Fault) -> Finding:
        accepted = not self.lab.subject.is_foreign and has_caveat(self.lab.op, fault.kind, trial.data_type)
        if accepted and not self.depth.is_thorough:
            what = "a declared limit; the deep search shows an example"
            return Finding(
                self.lab.op.name,
                fault.kind,
                trial.data_type,
                fault.symptom,
                what,
                self.lab.subject.location,
                accepted=True,
            )
        trial, fault = Shrinker(self.drafter, self.judge, trial, fault).shrink(self.depth.shrinking)
        finding = make_finding(self.lab, trial, fault, fault.symptom, blame_for(self.lab, trial, fault))
        return replace(finding, accepted=accepted)


def _merit(trial: Call, fault: Fault) -> tuple[float, ...]:
    """The best example is clear, and then has few options, ordinary numbers and few elements."""
    is_finite = all(np.isfinite(array).all() for array in trial.arrays) or len(trial.arrays) == 1
    return math.ceil(min(fault.excess, CLEAR_EXCESS)), is_finite, -len(trial.values), -trial.size

"""The search of one function: try, sort faults by cause, shrink one example of each."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from opspec_check.search.branches import Branch, Coverage
from opspec_check.search.caveats import caveats_for
from opspec_check.search.examples import CLEAR_EXCESS, ExampleShrinker
from opspec_check.search.findings import Finding, blame_for, make_finding
from opspec_check.search.judge import KINDS, PAST_LIMIT, Fault
from opspec_check.search.lab import Lab
from opspec_check.search.plan import Depth, Plan
from opspec_check.search.scope import SearchScope
from opspec_check.search.values import BRANCH_REGIMES, REGIMES, Regime, powers_of_two, tame
from opspec_model.definitions.caveats import bounds_prose
from opspec_model.values.data_types import Array, is_float
from opspec_model.values.graph import Call
from opspec_model.values.wording import show_call

type Judge = Callable[[Call], list[Fault] | None]

_MAX_LOGIC_FAULTS = 12
_MAX_SHRINKS = 24
_SEEKING_TRIALS, _SEEKING_SHARED = 2_000, 200
_SMALL_TRIAL = 2_000
_SPECIALS: dict[str, Callable[[Array], Array]] = {
    "NaN": np.isnan,
    "Infinity": np.isposinf,
    "-Infinity": np.isneginf,
}


class Hunt:
    def __init__(self, lab: Lab, judge: Judge, depth: Depth, seed: int) -> None:
        self.lab, self.judge, self.depth = lab, judge, depth
        self.scope = SearchScope(lab, f"{seed} {lab.op.name}")
        self.plan = Plan(self.scope, depth)
        self.coverage = Coverage(lab, depth.seeks_shared_code)
        self.trials = self.shrinks = 0
        self.confirmed: set[int] = set()
        """The caveats that have covered a fault."""
        self.logic: list[tuple[Fault, frozenset[str], Finding]] = []
        self.numeric: dict[tuple[str, str, str], tuple[Call, Fault]] = {}

    def run(self) -> list[Finding]:
        all(map(self._attempt, self.calls()))
        findings = [finding for _, _, finding in self.logic]
        findings += [
            self._numeric_finding(*pair) for pair in self.numeric.values() if not self._is_echo(*pair)
        ]
        return sorted(findings, key=lambda f: (KINDS.index(f.kind), f.data_type, f.location.line, f.cause))

    def calls(self) -> Iterator[Call]:
        """Yield every trial, in order. Each is to be judged before the next is asked for."""
        tried = []
        for trial in self._planned():
            tried.append(trial)
            yield trial
        if not self.logic:
            yield from self._for_missed_branches(tried)

    def _for_missed_branches(self, tried: list[Call]) -> Iterator[Call]:
        coverage, layouts, choice = self.coverage, self.plan.layouts, self.scope.random.choice
        # Neighbours in the plan are alike, so a shuffle reaches all branches in fewer runs.
        small = [trial for trial in tried if trial.size <= _SMALL_TRIAL]
        self.scope.random.shuffle(small)
        pioneers = [trial for trial in (*self.scope.cases, *small) if coverage.measure(trial)]
        for trial in pioneers:
            yield from self._variations(trial, BRANCH_REGIMES)
        for turn in range(_SEEKING_TRIALS):
            if coverage.is_settled or (turn == _SEEKING_SHARED and coverage.misses_only_shared_code):
                break
            # A call that has met one part of a condition is the best start for the next part.
            hint = choice(coverage.hints or [None]) if turn % 3 else None
            found = (
                layouts.resized(choice([*pioneers, *pioneers[-1:] * 3]), hint)
                if pioneers and turn % 2
                else layouts.hinted(hint)
            )
            if found and coverage.measure(found):
                pioneers.append(found)
                yield found
                yield from self._variations(found, (powers_of_two, *REGIMES))

    def _variations(self, trial: Call, regimes: Sequence[Regime]) -> Iterator[Call]:
        """A call may reach a branch and hide its fault: by its numbers, its sizes or a wide tolerance."""
        yield from (self.plan.filler.filled(trial, {0: regime}) for regime in regimes)
        if trial.data_type == "float16":
            wide = trial.with_arrays(x.astype(np.float32) if is_float(x) else x for x in trial.arrays)
            trial = self.scope.fit(wide) or trial
        changes = (lambda size: size, lambda size: size + (size < 2), lambda size: size + 1, lambda _: 3)
        for draft in filter(None, (self.plan.layouts.reshaped(trial, change) for change in changes)):
            yield from (self.plan.filler.filled(draft, {0: regime}) for regime in (tame, powers_of_two))

    def _planned(self) -> Iterator[Call]:
        yield from self.plan.always()
        self.lab.work = 0
        for trial in self.plan.while_there_is_time():
            yield trial
            if self.lab.work > self.plan.work:
                break
        if self.depth.shows_limits:
            yield from self.plan.strains.past_float32()

    @property
    def missed(self) -> tuple[Branch, ...]:
        """Nothing is measured of a function whose logic is at fault."""
        return () if self.logic else tuple(self.coverage.missed)

    def _attempt(self, trial: Call) -> bool:
        """Try a call, and return False once there is no point in going on."""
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
            if fault.caveat is not None:
                self.confirmed.add(fault.caveat)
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
        trial, fault = ExampleShrinker(self.scope, self.judge, found, fault).example(self.depth.shrinking)
        triggers = self._triggers(trial, fault)
        if not any(is_alike(known) and needs <= triggers for known, needs, _ in self.logic):
            cause = fault.symptom + (f" with {', '.join(sorted(triggers))}" if triggers else "")
            blamed = blame_for(self.lab, trial, fault)
            if needed := sorted(triggers & self.lab.op.options.keys() - self.lab.op.inputs.keys()):
                blamed = replace(blamed, what=f"given {' and '.join(needed)}, {blamed.what}")
            finding = make_finding(self.lab, trial, fault, cause, blamed)
            title = self.scope.titles.get(found)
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

    def _is_echo(self, trial: Call, fault: Fault) -> bool:
        """Whether a formula that is known to be wrong, rather than rounding, accounts for a fault."""
        if fault.caveat is not None or not fault.outlasts_rounding:
            return False
        present = self._triggers(trial, fault)
        return any(known.symptom == "value" and needs <= present for known, needs, _ in self.logic)

    def _numeric_finding(self, trial: Call, fault: Fault) -> Finding:
        is_declared = fault.caveat is not None
        accepted = is_declared and not self.lab.subject.is_foreign
        if accepted and not self.depth.shows_limits:
            what = "a declared limit; the deep search shows an example"
            return Finding(
                self.lab.op.name,
                fault.kind,
                trial.data_type,
                fault.symptom,
                what,
                self.lab.subject.location,
                accepted=True,
                is_declared=True,
            )
        trial, fault = ExampleShrinker(self.scope, self.judge, trial, fault).example(self.depth.shrinking)
        finding = make_finding(self.lab, trial, fault, fault.symptom, blame_for(self.lab, trial, fault))
        oversteps = () if is_declared else self._bounds(fault.kind, trial.data_type)
        return replace(
            finding,
            accepted=accepted,
            is_declared=is_declared,
            is_slight=fault.is_slight,
            oversteps=oversteps,
        )

    def _bounds(self, kind: str, data_type: str) -> tuple[str, ...]:
        op = self.lab.op
        caveats = caveats_for(op, kind, data_type) if self.lab.subject.has_caveats else ()
        lines = ((op.node.at("caveats", index).line, bounds_prose(op, caveat)) for index, caveat in caveats)
        return tuple(f"it is outside the caveat on line {line}: {bounds}" for line, bounds in lines)


def _merit(trial: Call, fault: Fault) -> tuple[float, ...]:
    """Best is outside the caveats and clear, then has few options, plain numbers, few elements."""
    is_finite = all(np.isfinite(array).all() for array in trial.arrays) or len(trial.arrays) == 1
    clarity = math.ceil(min(fault.excess, CLEAR_EXCESS))
    return fault.caveat is None, not fault.is_slight, clarity, is_finite, -len(trial.values), -trial.size

"""What a change to a function fixed and what it broke, judged input by input."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from opspec_check.audit.snippets import DOES_NOT_PARSE
from opspec_check.numerics.conversion import narrow, widen
from opspec_check.runtime.descriptors import describe
from opspec_check.runtime.errors import SnippetError, TooLarge
from opspec_check.search.driver import search_subjects
from opspec_check.search.findings import Finding
from opspec_check.search.hunt import Judge
from opspec_check.search.judge import PAST_LIMIT, Fault, judge
from opspec_check.search.lab import Lab
from opspec_check.search.plan import Depth
from opspec_check.search.subject import Subject
from opspec_model import Model
from opspec_model.errors import InputError
from opspec_model.values.data_types import Array, is_float
from opspec_model.values.graph import Call
from opspec_model.values.invalid_call import InvalidCall
from opspec_model.workers.pool import Stopped, isolated

_SEVERITY = {"invalid": 3, "wrong": 2, "overflow": 2, "inaccurate": 1}
# A function that rounds badly is right here and there by luck. To have been better, it must also be
# right on inputs nearby, and the new one must be well off.
_NEARBY = (0.9, 0.93, 0.97, 1.02, 1.06, 1.1)
_WELL_OFF = 8
_OF_PRECISION = ("overflow", "inaccurate")


@dataclass(frozen=True)
class Version:
    subject: Subject | None
    findings: tuple[Finding, ...]

    @property
    def runs(self) -> bool:
        return not self.obstacles

    @property
    def obstacles(self) -> list[Finding]:
        """The findings that kept it from being searched."""
        stops = (PAST_LIMIT, DOES_NOT_PARSE)
        return [finding for finding in self.findings if self.subject is None or finding.cause in stops]


@dataclass
class Comparison:
    fixed: list[Finding] = field(default_factory=list)
    eased: list[Finding] = field(default_factory=list)
    """Faults that remain, each with an input that no longer shows it."""
    broken: list[Finding] = field(default_factory=list)
    unrequired: list[Finding] = field(default_factory=list)
    """What broke only for ranks or types that no backend has to support."""


def compare(model: Model, old: Version, new: Version, depth: Depth, seed: int) -> Comparison:
    if not (old.subject and new.subject and old.runs and new.runs):
        # An edit that leaves a function unsearched has not been checked, whatever the function was before.
        return Comparison(fixed=old.obstacles) if new.runs else Comparison(broken=new.obstacles)
    result = regressions(model, old, new, depth, seed)
    after = Lab(model, new.subject)
    result.fixed = [f for f in old.findings if _safely(partial(_is_fixed, after, f, new.findings))]
    if old.findings and new.findings:
        gone = {finding.key for finding in result.fixed}
        better = _search_for_worse(model, new.subject, old.subject, depth, seed, _always)
        result.eased = [finding for finding in better if finding.key not in gone]
    return result


def regressions(model: Model, old: Version, new: Version, depth: Depth, seed: int) -> Comparison:
    """Return findings on inputs where the old function did better."""
    assert old.subject and new.subject
    if not new.findings:
        return Comparison()
    search = partial(_search_for_worse, model, old.subject, new.subject, depth, seed)
    worse = {finding.key: finding for finding in search(_always)}
    known, before = {finding.key for finding in old.findings}, Lab(model, old.subject)
    for finding in new.findings:
        if finding.key not in known and _safely(partial(_was_better, before, finding)):
            worse[finding.key] = finding
    is_required = partial(_is_required, model)
    broken = {
        key: finding for key, finding in worse.items() if finding.trial is None or is_required(finding.trial)
    }
    if len(broken) < len(worse):
        broken = {finding.key: finding for finding in search(is_required)} | broken
    return Comparison(
        broken=list(broken.values()), unrequired=[f for f in worse.values() if f.key not in broken]
    )


def _search_for_worse(
    model: Model, old: Subject, new: Subject, depth: Depth, seed: int, counts: Callable[[Call], bool]
) -> tuple[Finding, ...]:
    before = Lab(model, old)

    def make_judge(lab: Lab) -> Judge:
        return lambda trial: _worse(before, lab, trial) if counts(trial) else None

    return search_subjects(model, [new], depth, seed, make_judge=make_judge)[0].findings


def _always(trial: Call) -> bool:
    return True


def _is_required(model: Model, trial: Call) -> bool:
    """Whether every backend must support the types and the ranks of a call."""
    op = model.op(trial.op)
    rows = [(op.limits[name], tensor) for name, tensor in trial.tensors]
    with suppress(InvalidCall, InputError, SnippetError, TooLarge):
        rows += [(op.output_limits(index), output) for index, output in enumerate(describe(model, trial))]
    return all(
        tensor.data_type in row.required_types and len(tensor.shape) in row.required_ranks
        for row, tensor in rows
    )


def _safely(question: Callable[[], bool]) -> bool:
    answer = isolated(question)
    return not isinstance(answer, Stopped) and answer


def _is_fixed(lab: Lab, finding: Finding, remaining: tuple[Finding, ...]) -> bool:
    """Its example no longer shows it, nor anything worse, and the fault has not merely moved."""
    for other in remaining:
        if other.key == finding.key and (finding.kind != "overflow" or other.operation == finding.operation):
            return False
    faults = judge(lab, finding.trial) if finding.trial else None
    return faults is not None and not any(
        _SEVERITY[fault.kind] > _SEVERITY[finding.kind]
        or (fault.kind == finding.kind and finding.symptom == fault.symptom)
        for fault in faults
    )


def _was_better(lab: Lab, finding: Finding) -> bool:
    faults = judge(lab, finding.trial) if finding.trial else None
    if finding.trial and finding.kind in _OF_PRECISION and _is_wrong_anyway(lab, finding.trial):
        return False
    return faults is not None and all(_SEVERITY[fault.kind] < _SEVERITY[finding.kind] for fault in faults)


def _is_wrong_anyway(lab: Lab, trial: Call) -> bool:
    """Whether the same call gets a wrong result on ordinary values. A right one was then luck."""
    random = np.random.default_rng(0)
    ordinary = trial.with_arrays(
        narrow(random.uniform(0.25, 1, array.shape), array.dtype.name) if is_float(array) else array
        for array in trial.arrays
    )
    return any(fault.kind == "wrong" for fault in judge(lab, ordinary) or [])


@np.errstate(all="ignore")
def _worse(old: Lab, new: Lab, trial: Call) -> list[Fault] | None:
    """Return the new function's faults, on those elements where the old one did better."""
    faults = judge(new, trial)
    if not faults:
        return faults
    earlier = judge(old, trial) or []
    worse = []
    for fault in faults:
        left = _unshared(fault, earlier)
        if left and left.miss and fault.kind == "inaccurate":
            left = _only(left, left.miss.excess > _WELL_OFF)
            for factor in _NEARBY:
                left = left and _unshared(left, judge(old, _scaled(trial, factor)) or [])
        if left and not (fault.kind in _OF_PRECISION and _is_wrong_anyway(old, trial)):
            worse.append(left)
    return worse


def _unshared(fault: Fault, others: list[Fault]) -> Fault | None:
    left: Fault | None = fault
    for other in others:
        if left and _SEVERITY[other.kind] >= _SEVERITY[fault.kind]:
            if left.miss is None or other.miss is None:
                return None
            if other.miss.output == left.miss.output:
                left = _only(left, other.miss.excess == 0)
    return left


def _only(fault: Fault, elements: Array) -> Fault | None:
    assert fault.miss
    excess = np.where(elements, fault.miss.excess, 0)
    return replace(fault, miss=replace(fault.miss, excess=excess)) if excess.any() else None


def _scaled(trial: Call, factor: float) -> Call:
    return trial.with_arrays(
        narrow(np.asarray(widen(array) * factor), array.dtype.name) if is_float(array) else array
        for array in trial.arrays
    )

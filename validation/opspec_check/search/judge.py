"""Decides whether a trial shows a fault, and of which kind."""

import math
import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from opspec_check.analysis import arithmetics
from opspec_check.analysis.arithmetics import Arithmetic, on_floats, outlasts_float64, shaken
from opspec_check.analysis.diagnosis import Cause
from opspec_check.analysis.tolerances import tolerance_of
from opspec_check.numerics.conversion import narrow, widen
from opspec_check.numerics.distances import absolute_distances, ulp_distances
from opspec_check.runtime.calls import BoundCall
from opspec_check.runtime.errors import ResultMismatch, SnippetError, SnippetPastLimit, TooLarge
from opspec_check.search.caveats import caveats_for, covered
from opspec_check.search.lab import Lab, has_high_count
from opspec_check.search.leeway import open_results, pulled, sensitivities
from opspec_model.errors import Location
from opspec_model.values.data_types import Array, is_float, type_name
from opspec_model.values.graph import Call, Tolerance
from opspec_model.values.invalid_call import InvalidCall

type Kind = Literal["invalid", "wrong", "overflow", "inaccurate"]

KINDS: tuple[Kind, ...] = ("invalid", "wrong", "overflow", "inaccurate")
PAST_LIMIT = "it does not finish"
BREAKS_DEFINITION = "the true result is not as declared"
# A long sum's tolerance can span the whole type. A value lost to the range is a fault all the same.
_RANGE_ULP = 16
_SMALL_TRIAL = 1_000
_CERTAIN = 100


@dataclass(frozen=True)
class Miss:
    """Some elements of one output, which are at fault in the same way."""

    cause: Cause
    output: int
    data_type: str
    actual: Array
    truth: Array
    tolerance: Tolerance
    excess: Array
    """Each element's error in tolerances, or zero where it is not at fault in this way."""

    @property
    def index(self) -> tuple[int, ...]:
        """The worst element."""
        return tuple(int(i) for i in np.unravel_index(np.argmax(self.excess), self.excess.shape))


@dataclass(frozen=True)
class Fault:
    kind: Kind
    symptom: str
    """What tells it from another fault of its kind, with nothing in it that depends on the input."""
    detail: str = ""
    location: Location | None = None
    miss: Miss | None = field(default=None, compare=False)
    operation: str | None = None
    """The method that refused a call."""
    caveat: int | None = None
    """The index of a caveat whose bounds hold all its elements."""
    is_slight: bool = False
    """Whether an integer is off by no more than moving the inputs by a few ULP would cause."""
    outlasts_rounding: bool = False
    """Whether most of the error stays with rounding off, as that of a wrong formula does."""

    @property
    def excess(self) -> float:
        return float(self.miss.excess.max()) if self.miss else math.inf


@np.errstate(all="ignore")
def judge(lab: Lab, trial: Call) -> list[Fault] | None:
    """Return the faults that a trial shows. None if it says nothing, as when it is not a valid call."""
    try:
        call = lab.bind(trial)
        try:
            truths = lab.reference(trial)
        except SnippetError:
            # An op without a kernel is its decomposition, which is about to fail in the same way.
            if lab.subject.is_foreign:
                return None
            truths = []
        outputs = lab.run(trial)
    except (InvalidCall, TooLarge):
        return None
    except ResultMismatch as error:
        if lab.subject.is_foreign:
            raise
        message, location = error.diagnostic.message, error.diagnostic.location
        return [Fault("invalid", BREAKS_DEFINITION, message.removeprefix(f"{lab.op.name}: "), location)]
    except SnippetPastLimit as error:
        is_fair = trial.size <= _SMALL_TRIAL and not has_high_count(trial)
        return [Fault("invalid", PAST_LIMIT, error.message, error.location)] if is_fair else None
    except SnippetError as error:
        method = error.refusal.method if error.refusal else None
        return [Fault("invalid", _gist(error), error.message, error.location, operation=method)]
    if not truths:
        return None
    if len(outputs) != len(truths):
        return [Fault("wrong", "count", f"it returns {len(outputs)} operands, not {len(truths)}")]
    if undeclared := _undeclared(call, [output.shape for output in outputs]):
        return [undeclared]
    faults: list[Fault] = []
    for index, (output, truth) in enumerate(zip(outputs, truths, strict=True)):
        name = f"output {index}" if lab.op.returns_sequence else "the output"
        row, data_type, rank = lab.op.output_limits(index), call.output_type(index), len(output.shape)
        peer = call.operand(row.same_rank_as) if row.same_rank_as else None
        if output.data_type != data_type:
            return [Fault("wrong", "type", f"{name} is {output.data_type}, not {data_type}")]
        if output.shape != truth.shape:
            detail = f"{name} has the shape {list(output.shape)}, not {list(truth.shape)}"
            return [Fault("wrong", "shape", detail)]
        if rank not in row.ranks or (peer and rank != len(peer.shape)):
            wanted = len(peer.shape) if peer else row.ranks
            return [Fault("wrong", "shape", f"{name} has the rank {rank}, not {wanted}")]
        # Arithmetic on integers alone has nothing to round, whatever the op's tolerance.
        is_whole = not (is_float(trial.data_type) or is_float(data_type))
        tolerance = Tolerance("ULP", 0) if is_whole else tolerance_of([call], data_type)
        faults += _Examination(lab, trial, index, output.data, truth, tolerance).faults()
    return faults


def _undeclared(call: BoundCall, shapes: list[tuple[int, ...]]) -> Fault | None:
    """An op without a kernel agrees with itself, so only its definition can show a wrong shape."""
    declared = call.declared
    if declared.is_counted and len(shapes) != len(declared.shapes):
        return Fault("wrong", "count", f"it returns {len(shapes)} operands, not {len(declared.shapes)}")
    for index, shape in enumerate(shapes):
        if (wanted := declared.shape(index)) is not None and shape != wanted:
            name = f"output {index}" if call.op.returns_sequence else "the output"
            return Fault("wrong", "shape", f"{name} has the shape {list(shape)}, not {list(wanted)}")
    return None


def _gist(error: SnippetError) -> str:
    """What was thrown, less the operand, shapes, types and numbers that vary. Baselines store this text."""
    refusal = error.refusal
    message = f"TypeError: {refusal.worded(refusal.subject and '…')}" if refusal else error.message
    return re.sub(r"\[[^\]]*\]|\b(?:float|u?int)\d+\b|(?<!\w)-?\d[\d.e+-]*", "…", message)


class _Examination:
    """One output against its true value. The costly runs are made only for elements that need them."""

    def __init__(
        self, lab: Lab, trial: Call, output: int, actual: Array, truth: Array, tolerance: Tolerance
    ) -> None:
        self.lab, self.trial, self.output, self.truth, self.tolerance = lab, trial, output, truth, tolerance
        self.held, self.data_type = actual, type_name(actual)
        self.strict = tolerance
        if tolerance.metric == "ULP":
            self.strict = Tolerance("ULP", min(tolerance.value, _RANGE_ULP))
        # With rounding off, an integer has no reason to differ at all.
        self.exact_tolerance = tolerance if is_float(self.data_type) else Tolerance("ULP", 0)
        self.slack: Array | None = None

    @cached_property
    def actual(self) -> Array:
        return widen(self.held)

    @cached_property
    def unrounded(self) -> Array:
        return self._run(arithmetics.unrounded)

    def faults(self) -> Iterator[Fault]:
        for fault in self._found():
            yield from self._by_caveat(fault) if self.lab.subject.has_caveats else [fault]

    def _by_caveat(self, fault: Fault) -> Iterator[Fault]:
        """Yield the part of a fault that each caveat covers, and the part that none does."""
        assert fault.miss
        left = yield from self._under_caveats(fault, fault.miss.excess)
        has_range_caveat = any(caveats_for(self.lab.op, "overflow", self.trial.data_type))
        if fault.kind == "inaccurate" and left.any() and has_range_caveat:
            # Digits that a subnormal result loses are a fault of range too, so either caveat may cover them.
            is_underflow = self._changed_by(arithmetics.without_subnormals, left > 0)
            underflow = replace(fault, kind="overflow", symptom="underflow")
            uncovered = yield from self._under_caveats(underflow, np.where(is_underflow, left, 0))
            left = np.where(is_underflow, uncovered, left)
        if left.any():
            yield replace(fault, miss=replace(fault.miss, excess=left))

    def _under_caveats(self, fault: Fault, excess: Array) -> Generator[Fault, None, Array]:
        """Returns the excess of the elements that no caveat of the fault's kind covers."""
        assert fault.miss
        left, op = excess, self.lab.op
        slack = self.slack if is_float(self.data_type) else None
        error = absolute_distances(pulled(self.actual, self.truth, slack, self.data_type), self.truth)
        for index, caveat in caveats_for(op, fault.kind, self.trial.data_type):
            inside = covered(op, caveat, self.trial, self.output, self.truth, error)
            if (part := np.where(inside, excess, 0)).any():
                yield replace(fault, miss=replace(fault.miss, excess=part), caveat=index)
            left = np.where(inside, 0, left)
        return left

    def _found(self) -> Iterator[Fault]:
        floor = min(self.strict.value, self.exact_tolerance.value)
        suspect = self._distance(self.held, self.truth) > floor
        if suspect.any():
            is_exact = self.tolerance.value == 0
            suspect &= ~open_results(self.lab, self.trial, self.output, self.truth, self.data_type, is_exact)
        if not suspect.any():
            return
        if is_float(self.data_type):
            self._allow_for_conditioning(suspect)
            suspect &= self._error(self.actual) > floor
            if not suspect.any():
                return
        wrong = self._wrong(suspect)
        yield from self._fault("wrong", "value", wrong, self.exact_tolerance)
        if not is_float(self.data_type):
            yield from self._slight(suspect & ~wrong)
        error = self._error(self.actual)
        # If the true value is itself out of range, nothing is promised about the way there.
        in_range = np.isfinite(narrow(self.truth, self.data_type))
        rest = suspect & ~wrong & in_range & (error > self.strict.value)
        overflows = self._changed_by(arithmetics.without_overflow, rest)
        yield from self._fault("overflow", "overflow", overflows, self.strict)
        rest = rest & ~overflows
        if len(self.trial.arrays) > 1 and any(np.isinf(array).any() for array in self.trial.arrays):
            # An infinite operand times a factor that rounds to 0 is NaN in any finite precision.
            rest = rest & ~np.isnan(self.actual)
        underflows = self._changed_by(arithmetics.without_range, rest)
        yield from self._fault("overflow", "underflow", underflows, self.strict)
        rest = rest & ~underflows
        beyond = (error > self.tolerance.value) | ~np.isfinite(self.actual)
        for fault in self._fault("inaccurate", "rounding", rest & beyond, self.tolerance):
            stays = 2 * self._error(self.unrounded) >= error
            yield replace(fault, outlasts_rounding=bool(stays[rest & beyond].all()))

    def _slight(self, suspect: Array) -> Iterator[Fault]:
        """An integer can hold more digits than its float inputs, and WebNN asks for them all the same."""
        beyond = suspect & (self._error(self.actual) > self.tolerance.value)
        faults = list(self._fault("inaccurate", "rounding", beyond, self.tolerance))
        self._allow_for_conditioning(beyond)
        for fault in faults:
            assert fault.miss
            if (excess := np.where(self._error(self.actual) == 0, fault.miss.excess, 0)).any():
                yield replace(fault, miss=replace(fault.miss, excess=excess), is_slight=True)

    def _changed_by(self, arithmetic: Arithmetic, among: Array) -> Array:
        if not among.any():
            return among
        return np.asarray(among & (self._distance(self.actual, self._run(arithmetic)) > self.strict.value))

    def _allow_for_conditioning(self, suspect: Array) -> None:
        if self.tolerance.value == 0 or not suspect.any():
            return
        error = absolute_distances(self.actual, self.truth)[suspect]
        for count, estimate in enumerate(sensitivities(self.lab, self.trial, self.output), 1):
            self.slack, slack = estimate, estimate[suspect]
            if ((error <= slack) | ((count >= 3) & (error > _CERTAIN * slack))).all():
                return

    def _wrong(self, suspect: Array) -> Array:
        limit, exact = self.exact_tolerance.value, self.unrounded
        differs = suspect & (self._error(exact) > limit) & (self._error(self.actual) > limit)
        return outlasts_float64(
            differs, exact, self.truth, lambda sign: self._run(shaken(self.lab.model, sign))
        )

    def _run(self, arithmetic: Arithmetic) -> Array:
        return self.lab.run(self.trial, on_floats(arithmetic))[self.output].data

    def _error(self, values: Array) -> Array:
        return self._distance(pulled(values, self.truth, self.slack, self.data_type), self.truth)

    def _distance(self, values: Array, target: Array) -> Array:
        held = narrow(target, self.data_type)
        if self.tolerance.metric == "ATOL":
            return np.asarray(
                np.minimum(absolute_distances(values, target), absolute_distances(values, held))
            )
        # WPT counts an infinity as one step past the largest number, which would hide an overflow.
        values = narrow(values, self.data_type)
        return np.where(
            np.isinf(values) & np.isfinite(held), np.inf, ulp_distances(values, held, self.data_type)
        )

    def _fault(self, kind: Kind, symptom: Cause, where: Array, tolerance: Tolerance) -> Iterator[Fault]:
        if where.any():
            unit = self.tolerance.value or 1
            excess = np.where(np.isfinite(self.actual), self._error(self.actual) / unit, np.inf)
            # A case keeps the op's own tolerance wherever that is enough to show the fault.
            if self._distance(self.actual, self.truth)[where].min() > self.tolerance.value:
                tolerance = self.tolerance
            elif kind == "inaccurate":
                tolerance = self.tolerance if np.isfinite(self.actual[where]).all() else self.strict
            excess = np.where(where, excess, 0)
            miss = Miss(symptom, self.output, self.data_type, self.actual, self.truth, tolerance, excess)
            yield Fault(kind, symptom, miss=miss)

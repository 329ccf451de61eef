"""Names the first operation that went wrong, by letting one operation at a time be imperfect."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from opspec_check.graph.data_types import Array, narrow, widen
from opspec_check.search.judge import Fault, Miss
from opspec_check.search.lab import Arithmetic, Event, Lab, unrounded, without_range
from opspec_check.search.leeway import gap
from opspec_check.search.trial import Trial
from opspec_check.search.wording import number
from opspec_gen.errors import Location

_MAX_SUSPECTS = 60


@dataclass(frozen=True)
class Blame:
    what: str
    operation: str | None = None
    location: Location | None = None


@np.errstate(all="ignore")
def blame(lab: Lab, trial: Trial, fault: Fault) -> Blame:
    if fault.kind == "invalid":
        words = fault.detail.split(": ")
        is_method = len(words) > 2 and words[1] in (*lab.model.ops, "constant")
        return Blame(fault.detail, words[1] if is_method else None, fault.location)
    if fault.miss is None:
        return Blame(fault.detail, *_maker_of_output(lab, trial))
    explain = {"wrong": _first_nan, "overflow": _first_out_of_range, "inaccurate": _worst_rounding}[
        fault.kind
    ]
    found = explain(lab, trial, fault.miss, fault.symptom)
    fallback = {"wrong": "the result differs even with rounding off", "overflow": "a value leaves the range"}
    what = fallback.get(fault.kind, "rounding errors exceed the tolerance")
    return found or Blame(what, *_maker_of_output(lab, trial))


def _maker_of_output(lab: Lab, trial: Trial) -> tuple[str | None, Location | None]:
    """The last operation, apart from a cast back to the input's type."""
    steps = lab.trace(trial)
    computing = [step for step in steps if step.call.op.name != "cast"] or steps
    return (computing[-1].call.op.name, computing[-1].location) if computing else (None, None)


def _events(lab: Lab, trial: Trial, arithmetic: Arithmetic) -> list[Event]:
    events: list[Event] = []

    def record(event: Event) -> Array:
        events.append(event)
        return arithmetic(event)

    lab.run(trial, record, located=True)
    return events


def _harm(lab: Lab, trial: Trial, miss: Miss, usual: Arithmetic) -> Callable[[Event], float]:
    """How far the faulty element moves if this one result is rounded as WebNN rounds it."""

    def output(arithmetic: Arithmetic) -> Array:
        return np.asarray(lab.run(trial, arithmetic)[miss.output].data[miss.index])

    unharmed = output(usual)
    return lambda culprit: float(
        gap(output(lambda event: event.rounded if event.number == culprit.number else usual(event)), unharmed)
    )


def _first_nan(lab: Lab, trial: Trial, miss: Miss, _: str) -> Blame | None:
    if np.isnan(miss.actual[miss.index]):
        for event in _events(lab, trial, unrounded):
            if np.isnan(event.value).any() and not any(np.isnan(array).any() for array in event.inputs):
                call = _call(event, np.isnan(event.value))
                return Blame(f"{call} is NaN, even with rounding off", event.method, event.location)
    return None


def _first_out_of_range(lab: Lab, trial: Trial, miss: Miss, symptom: str) -> Blame | None:
    def lost(event: Event) -> Array:
        gone = np.isinf(event.rounded) if symptom == "overflow" else event.rounded == 0
        return np.asarray(gone & (event.rounded != event.unbounded))

    suspects = [event for event in _events(lab, trial, without_range) if lost(event).any()][:_MAX_SUSPECTS]
    if not suspects:
        return None
    harms = list(map(_harm(lab, trial, miss, without_range), suspects))
    event = next(event for event, harm in zip(suspects, harms, strict=True) if harm >= max(harms) / 2)
    value = event.value[lost(event)][0]
    amount = (
        f", which is {number(value)},"
        if np.isfinite(value) and value and event.method not in ("cast", "constant")
        else ""
    )
    fate = "overflows" if symptom == "overflow" else "underflows to 0 in"
    return Blame(
        f"{_call(event, lost(event))}{amount} {fate} {event.data_type}", event.method, event.location
    )


def _worst_rounding(lab: Lab, trial: Trial, miss: Miss, _: str) -> Blame | None:
    events = _events(lab, trial, unrounded)
    suspects = [event for event in events if gap(event.rounded, event.value).any()][:_MAX_SUSPECTS]
    harms = list(map(_harm(lab, trial, miss, unrounded), suspects))
    error = float(gap(np.asarray(miss.actual[miss.index]), np.asarray(miss.truth[miss.index])))
    if not harms or max(harms) < error / 10:
        return None
    event = next(event for event, harm in zip(suspects, harms, strict=True) if harm >= max(harms) / 2)
    loss = np.nan_to_num(gap(event.rounded, event.value) / np.abs(event.value))
    worst = loss == loss.max()
    exact = event.value[worst][0]
    rounded = widen(narrow(np.asarray(exact), event.data_type)).item()
    digits = next(n for n in range(6, 18) if f"{exact:.{n}g}" != f"{rounded:.{n}g}")
    what = f"{_call(event, worst)} is rounded from {exact:.{digits + 1}g} to {rounded:.{digits + 1}g}"
    return Blame(f"{what}, and later steps magnify the error", event.method, event.location)


def _call(event: Event, where: Array) -> str:
    """The operation, with the numbers that it was given where that is plain to see."""
    if not event.inputs:
        return f"the constant {number(event.value[where][0])}"
    is_elementwise = not event.method.startswith(("reduce", "matmul")) and any(
        array.shape == where.shape for array in event.inputs
    )
    try:
        given = [number(np.broadcast_to(array, where.shape)[where][0]) for array in event.inputs]
    except ValueError:
        is_elementwise = False
    return f"{event.method}({', '.join(given) if is_elementwise else '…'})"

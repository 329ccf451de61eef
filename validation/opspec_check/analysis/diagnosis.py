"""Names the first operation that went wrong, by letting one operation at a time be imperfect."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from opspec_check.analysis.arithmetics import Arithmetic, on_floats, unrounded, without_range
from opspec_check.numerics.distances import absolute_distances
from opspec_check.runtime.events import Event, Observer
from opspec_model.errors import Location
from opspec_model.values.data_types import TYPES, Array
from opspec_model.values.wording import show_number

type Cause = Literal["value", "overflow", "underflow", "rounding"]
"""`value` is a result that is wrong even without rounding."""

type Rerun = Callable[[Observer, bool], Array]
"""Runs the faulty code again without rounding, and gives the faulty element. The flag asks for lines."""

_MAX_SUSPECTS = 60
_CANCELS = 8
"""A sum cancels if it is this many times smaller than an operand."""
_number = partial(show_number, digits=6)


@dataclass(frozen=True)
class Blame:
    what: str
    operation: str | None = None
    location: Location | None = None
    is_guess: bool = False
    """Whether no one operation stands out, so that the last is named."""
    is_subnormal: bool = False
    """Whether the operation lost its digits to the lower end of the range."""


@np.errstate(all="ignore")
def blame(rerun: Rerun, cause: Cause, actual: float, truth: float) -> Blame:
    if cause == "value":
        found = _first_nan(rerun) if np.isnan(actual) else None
        otherwise = "the result differs even with rounding off"
    elif cause == "rounding":
        found = _worst_rounding(rerun, float(absolute_distances(np.asarray(actual), np.asarray(truth))))
        otherwise = "rounding errors exceed the tolerance"
    else:
        found, otherwise = _first_out_of_range(rerun, cause == "overflow"), "a value leaves the range"
    return found or blame_last(rerun, otherwise)


def blame_last(rerun: Rerun, what: str) -> Blame:
    """Return the last operation, apart from a cast back to the input's type."""
    events: list[Event] = []
    rerun(events.append, True)
    calls = [event for event in events if event.call]
    last = ([event for event in calls if not event.only_converts] or calls)[-1:]
    return (
        Blame(what, last[0].method, last[0].location, is_guess=True) if last else Blame(what, is_guess=True)
    )


def _events(rerun: Rerun, arithmetic: Arithmetic) -> list[Event]:
    events: list[Event] = []

    def record(event: Event) -> Array:
        events.append(event)
        return arithmetic(event)

    rerun(on_floats(record), True)
    return events


def _culprit(rerun: Rerun, suspects: list[Event], usual: Arithmetic, least_harm: float = 0) -> Event | None:
    """Return the first whose rounding alone moves the faulty element about as far as that of any other."""

    def element(culprit: Event | None) -> Array:
        number = culprit.number if culprit else None
        return rerun(
            on_floats(lambda event: event.rounded if event.number == number else usual(event)), False
        )

    if not (suspects := suspects[:_MAX_SUSPECTS]):
        return None
    unharmed = element(None)
    harms = [float(absolute_distances(element(suspect), unharmed)) for suspect in suspects]
    if max(harms) < least_harm:
        return None
    return next(event for event, harm in zip(suspects, harms, strict=True) if harm >= max(harms) / 2)


def _first_nan(rerun: Rerun) -> Blame | None:
    for event in _events(rerun, unrounded):
        if np.isnan(event.value).any() and not any(np.isnan(array).any() for array in event.inputs):
            what = f"{_call(event, np.isnan(event.value))} is NaN, even with rounding off"
            return Blame(what, event.method, event.location)
    return None


def _first_out_of_range(rerun: Rerun, is_overflow: bool) -> Blame | None:
    def lost(event: Event) -> Array:
        return event.overflows if is_overflow else event.underflows

    suspects = [event for event in _events(rerun, without_range) if lost(event).any()]
    if (event := _culprit(rerun, suspects, without_range)) is None:
        return None
    value = event.value[lost(event)][0]
    is_news = np.isfinite(value) and value and not event.only_converts
    amount = f", which is {_number(value)}," if is_news else ""
    fate = "overflows" if is_overflow else "underflows to 0 in"
    return Blame(
        f"{_call(event, lost(event))}{amount} {fate} {event.data_type}", event.method, event.location
    )


def _worst_rounding(rerun: Rerun, error: float) -> Blame | None:
    events = _events(rerun, unrounded)
    suspects = [event for event in events if absolute_distances(event.rounded, event.value).any()]
    event = _culprit(rerun, suspects, unrounded, error / 10)
    cancelling = _cancellation(rerun, events[events.index(event) + 1 :] if event else events, error)
    sequel = (
        cancelling
        and f"{_call(cancelling, _most_cancelled(cancelling))} loses its leading digits to cancellation"
    )
    if event is None:
        return Blame(sequel, cancelling.method, cancelling.location) if cancelling and sequel else None
    loss = np.nan_to_num(absolute_distances(event.rounded, event.value) / np.abs(event.value))
    worst = loss == loss.max()
    if cancelling and cancelling.value.shape == loss.shape and loss[_most_cancelled(cancelling)].all():
        worst = _most_cancelled(cancelling)
    exact, rounded = event.value[worst][0], event.rounded[worst][0]
    digits = next(n for n in range(6, 18) if all(f"{exact:.{m}g}" != f"{rounded:.{m}g}" for m in (n, n + 1)))
    what = f"{_call(event, worst)} is rounded from {exact:.{digits + 1}g} to {rounded:.{digits + 1}g}"
    is_subnormal = abs(rounded) < TYPES[event.data_type].smallest_normal
    what += f", and then {sequel}" if sequel else ", and later steps magnify the error"
    return Blame(what, event.method, event.location, is_subnormal=bool(is_subnormal))


def _cancellation(rerun: Rerun, events: list[Event], error: float) -> Event | None:
    """Return the first sum or difference where the last digit of an operand is worth most of the error."""

    def lost(event: Event) -> Array:
        return np.asarray(np.abs(event.value) * _CANCELS < np.abs(event.inputs[0]))

    def element(culprit: Event | None) -> Array:
        def blur(event: Event) -> Array:
            if culprit is None or event.number != culprit.number:
                return event.value
            return np.asarray(event.value + lost(event) * event.inputs[0] * TYPES[event.data_type].epsilon)

        return rerun(on_floats(blur), False)

    suspects = [event for event in events if event.method in ("add", "sub") and lost(event).any()]
    if not suspects:
        return None
    plain = element(None)
    moving = (it for it in suspects[:_MAX_SUSPECTS] if absolute_distances(element(it), plain) >= error / 10)
    return next(moving, None)


def _most_cancelled(event: Event) -> Array:
    kept = np.nan_to_num(np.abs(event.value / event.inputs[0]), nan=np.inf)
    return np.asarray(kept == kept.min())


def _call(event: Event, where: Array) -> str:
    """Return the operation, with the numbers that it was given where that is plain to see."""
    if not event.inputs:
        return (
            f"the constant {_number(event.value[where][0])}" if event.call is None else f"{event.method}(…)"
        )
    is_elementwise = event.is_elementwise and any(array.shape == where.shape for array in event.inputs)
    try:
        given = [_number(np.broadcast_to(array, where.shape)[where][0]) for array in event.inputs]
    except ValueError:
        is_elementwise = False
    return f"{event.method}({', '.join(given) if is_elementwise else '…'})"

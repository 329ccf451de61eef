"""Works out what a spec's new data types are, by running its steps that cast a number."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import get_args

from opspec_model.sources.bikeshed.spec import Spec
from opspec_model.values.data_types import DataType, FloatFormat, Overflow, built_in_type
from opspec_steps.run.frames import RunState
from opspec_steps.run.interpreter import NO_WORLD, Interpreter
from opspec_steps.run.library import CAST
from opspec_steps.run.outcomes import StepsStop
from opspec_steps.tree import AutoLink


def stated_type(spec: Spec, name: str) -> dict[str, str] | None:
    """Return a type's entry in `dataTypes`. It is empty if the name says all, and None if nothing does."""
    known, formats = built_in_type(name), get_args(FloatFormat)
    if known and known.dtype.name not in formats:
        return {}
    cast = _cast_to(Interpreter(spec), name)
    for held in [known] if known else filter(None, map(built_in_type, formats)):
        for overflow in get_args(Overflow):
            kind = replace(held, name=name).overflowing(overflow)
            if kind.holds(kind.overflow) and _behaves_as(cast, kind):
                if known:
                    return {} if _is_same(known.overflow, kind.overflow) else {"overflow": overflow}
                return {"format": kind.dtype.name, "overflow": overflow}
    return {} if known else None


def _cast_to(steps: Interpreter, name: str) -> Callable[[float], float | None]:
    """The function gives None where the steps give no number."""
    routine = steps.library.defined(AutoLink(CAST, ""))

    def cast(number: float) -> float | None:
        if routine is None or any(any(steps.library.unread(x)) for x in steps.library.reached(routine)):
            return None
        try:
            returned = steps.whole.run(routine, [number, name], RunState(CAST, None, {}, NO_WORLD))
            return float(returned.value) if returned else None
        except (StepsStop, TypeError, ValueError):
            return None

    return cast


def _behaves_as(cast: Callable[[float], float | None], kind: DataType) -> bool:
    """These numbers pin down the precision, both ends of the range, and what lies past it."""
    least, last_step = kind.smallest_subnormal, math.ldexp(kind.epsilon, math.frexp(kind.largest)[1] - 1)
    results = {
        1 + kind.epsilon: 1 + kind.epsilon,
        1 + kind.epsilon / 2: 1,
        least: least,
        least / 2: 0,
        kind.largest: kind.largest,
        kind.largest + last_step: kind.overflow,
    }
    return all(_is_same(cast(number), result) for number, result in results.items())


def _is_same(found: float | None, wanted: float) -> bool:
    return found == wanted or (found is not None and math.isnan(found) and math.isnan(wanted))

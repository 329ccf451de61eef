"""A walk through a case, as text and as plain data."""

import math
from collections.abc import Iterator
from typing import Any

from opspec_check.analysis.gaps import Gap
from opspec_check.cases.walk import Stage, Value, Walk
from opspec_model.values.js_values import spell_number
from opspec_model.values.wording import show_number

type Line = tuple[str, str | None]
"""A line has a text, and a style for a terminal."""

_SHOWN_ELEMENTS = 8
_REFERENCES = {"kernel": "the kernel", "unrounded": "the unrounded run", "expected": "the case"}


def walk_lines(walk: Walk) -> Iterator[Line]:
    for value in walk.inputs:
        yield f"{value.name}: {_tensor(value)}", None
    overflow, place = walk.first_overflow, None
    for index, stage in enumerate(walk.stages):
        if index == 0 or stage.location != place:
            place = stage.location
            yield "", None
            yield f"{place} | {stage.code}" if place else "by its kernel", "strong"
        remark = (
            "  ← the first overflow"
            if stage is overflow
            else ("  ← underflows to 0" if stage.underflowed else "")
        )
        names = ", ".join(value.name for value in stage.values)
        yield f"  {names} = {stage.call}{remark}", "error" if stage is overflow else None
        for value in stage.values:
            yield from ((f"      {line}", None) for line in _beside_unrounded(value))
    if walk.outputs:
        yield "", None
    for value in walk.outputs:
        yield f"{value.name}: {_tensor(value)}", "strong"
    for reference, gap in walk.gaps.items():
        yield f"against {_REFERENCES[reference]}: {_verdict(gap)}", "success" if gap.passes else "error"


def _tensor(value: Value) -> str:
    return f"{value.data_type} {list(value.shape)} = {_listed(value.first, value.data_type)}"


def _listed(numbers: list[float], data_type: str | None = None) -> str:
    shown = [_number(number, data_type) for number in numbers[:_SHOWN_ELEMENTS]]
    return f"[{', '.join(shown + (['…'] if len(numbers) > _SHOWN_ELEMENTS else []))}]"


def _number(number: float, data_type: str | None) -> str:
    """Show a number. With no type it is unrounded, and has enough digits to stand beside a float32."""
    return show_number(number, data_type, digits=17 if data_type else 10)


def _beside_unrounded(value: Value) -> Iterator[str]:
    worst = value.worst
    if worst is None or value.unrounded is None:
        yield _tensor(value)
        return
    # An overflow equals the unrounded value once that is rounded, but is not "0 ULP" from it.
    pairs = [*zip(value.first, value.unrounded, strict=True), (worst.actual, worst.expected)]
    if any(math.isinf(got) and math.isfinite(wanted) for got, wanted in pairs):
        error = "out of range"
    else:
        error = "a NaN differs" if worst.distance == math.inf else f"{worst.distance:,.0f} ULP"
    yield f"{_tensor(value)}  ({error})"
    if error != "0 ULP":
        yield f"unrounded: {_listed(value.unrounded)}"
    if worst.distance and len(value.first) > _SHOWN_ELEMENTS:
        got, wanted = _number(worst.actual, value.data_type), _number(worst.expected, None)
        yield f"worst at {list(worst.index)}: {got} for {wanted}"


def _verdict(gap: Gap) -> str:
    if gap.element is None:
        return gap.headline
    if gap.distance == 0:
        return f"equal, and the tolerance is {gap.tolerance}"
    return f"{gap.headline}; {gap.detail}"


def walk_data(walk: Walk) -> dict[str, Any]:
    overflow, failure = walk.first_overflow, walk.failure
    return {
        "case": walk.case,
        "inputs": [_value_data(value) for value in walk.inputs],
        "steps": [_stage_data(stage) for stage in walk.stages],
        "firstOverflow": next((index for index, stage in enumerate(walk.stages) if stage is overflow), None),
        "outputs": [_value_data(value) for value in walk.outputs],
        "against": {name: _gap_data(gap) for name, gap in walk.gaps.items()},
        "error": failure and f"{failure.location}: {failure.message}",
    }


def _stage_data(stage: Stage) -> dict[str, Any]:
    return {
        "op": stage.op,
        "call": stage.call,
        "file": stage.location and stage.location.file,
        "line": stage.location and stage.location.line,
        "code": stage.code,
        "overflowed": stage.overflowed,
        "underflowed": stage.underflowed,
        "values": [_value_data(value) for value in stage.values],
    }


def _value_data(value: Value) -> dict[str, Any]:
    data: dict[str, Any] = {"name": value.name, "dataType": value.data_type, "shape": list(value.shape)}
    data["data"] = [spell_number(number) for number in value.first]
    if value.worst and value.unrounded:
        data["unrounded"] = [spell_number(number) for number in value.unrounded]
        data |= {"ulp": spell_number(value.worst.distance), "worstIndex": list(value.worst.index)}
    return data


def _gap_data(gap: Gap) -> dict[str, Any]:
    tolerance = {"metric": gap.tolerance.metric, "value": spell_number(gap.tolerance.value)}
    return {"distance": spell_number(gap.distance), "tolerance": tolerance, "passes": gap.passes}

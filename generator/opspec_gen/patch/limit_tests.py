"""Tests of what `opSupportLimits()` must report once a proposal has changed an op."""

from collections.abc import Iterator

from opspec_gen.patch.validation import WrittenScript
from opspec_model import Limits, Op


def limit_tests(name: str, before: Op | None, after: Op | None) -> list[WrittenScript]:
    """`before` and `after` are the ops of that name."""
    return [
        WrittenScript(title, ("const limits = context.opSupportLimits();", *(f"{x};" for x in assertions)))
        for title, assertions in _assertions(name, before, after)
    ]


def _assertions(name: str, before: Op | None, after: Op | None) -> Iterator[tuple[str, list[str]]]:
    if after is None:
        gone = [f"assert_false('{name}' in {place})" for place in ("MLGraphBuilder.prototype", "limits")]
        yield "The operation is gone", gone
        return
    old = before.limits if before else {}
    for operand in (operand for operand in old if operand not in after.limits):
        yield f"The limits have no {operand}", [f"assert_false('{operand}' in limits.{name})"]
    for operand, row in after.limits.items():
        if assertions := list(_row_assertions(f"limits.{name}.{operand}", old.get(operand), row)):
            yield f"The limits of {operand}", assertions


def _row_assertions(limits: str, old: Limits | None, new: Limits) -> Iterator[str]:
    """Yield what an implementation newly must report, or newly must not."""
    for data_type in new.required_types:
        if not (old and data_type in old.required_types):
            yield f"assert_in_array('{data_type}', {limits}.dataTypes)"
    for data_type in old.types if old else ():
        if data_type not in new.types:
            yield f"assert_false({limits}.dataTypes.includes('{data_type}'))"
    required = new.required_ranks
    if not (old and required.min in old.required_ranks):
        yield f"assert_less_than_equal({limits}.rankRange.min, {required.min})"
    if required.max is not None and not (old and required.max in old.required_ranks):
        yield f"assert_greater_than_equal({limits}.rankRange.max, {required.max})"
    if old and new.ranks.min > old.ranks.min:
        yield f"assert_greater_than_equal({limits}.rankRange.min, {new.ranks.min})"
    if old and new.ranks.max is not None and (old.ranks.max is None or old.ranks.max > new.ranks.max):
        yield f"assert_less_than_equal({limits}.rankRange.max, {new.ranks.max})"

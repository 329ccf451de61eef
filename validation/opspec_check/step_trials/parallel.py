"""Runs work on the steps of some ops, on all processors."""

from collections.abc import Callable, Sequence
from typing import NoReturn

from opspec_check.calls.oracle import validation_of
from opspec_model import Model
from opspec_model.errors import InputError
from opspec_model.workers.pool import Stopped, isolated_map


def _give_up(op: str, stopped: Stopped) -> NoReturn:
    raise InputError(f"the steps of {op} could not be run: {stopped.reason('its definition')}")


def for_each_op[R](
    work: Callable[[str], R],
    model: Model,
    ops: Sequence[str],
    on_result: Callable[[], object] | None = None,
    if_stopped: Callable[[str, Stopped], R] = _give_up,
) -> list[R]:
    """Work on all processors. A family stays together, so its definition answers each call only once."""
    families: dict[str, list[str]] = {}
    for op in ops:
        families.setdefault(validation_of(model, model.ops[op]) if op in model.ops else op, []).append(op)
    results: dict[str, R] = {}
    by_family = isolated_map(work, list(families.values()), on_result)
    for group, found in zip(families.values(), by_family, strict=True):
        for op, result in zip(group, found, strict=True):
            results[op] = if_stopped(op, result) if isinstance(result, Stopped) else result
    return [results[op] for op in ops]

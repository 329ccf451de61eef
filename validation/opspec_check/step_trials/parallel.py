"""Runs work for each of some methods on all processors, for a job that needs every result."""

from collections.abc import Callable, Sequence

from opspec_model.errors import InputError
from opspec_model.workers.pool import Stopped, isolated_map


def finish_each[T, R](
    work: Callable[[T], R], items: Sequence[T], failure: str, on_result: Callable[[], object] | None = None
) -> dict[T, R]:
    """Return each item's result. If a worker is stopped, raise `failure` with its item in place of `{}`."""
    results = {}
    for item, (result,) in zip(items, isolated_map(work, [[item] for item in items], on_result), strict=True):
        if isinstance(result, Stopped):
            raise InputError(f"{failure.format(item)}: {result.reason()}")
        results[item] = result
    return results

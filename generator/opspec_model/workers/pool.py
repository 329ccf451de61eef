"""Runs work in worker processes, so that a snippet that hangs or crashes ends only its own job."""

import multiprocessing
from collections import deque
from collections.abc import Callable, Sequence
from multiprocessing.connection import wait
from typing import Any

from opspec_model.errors import InputError
from opspec_model.workers.process import Assignment, Stopped, WorkerProcess
from opspec_model.workers.processors import usable_processors

__all__ = ["Stopped", "finish_each", "isolated", "isolated_map"]


def isolated_map[T, R](
    work: Callable[[T], R],
    groups: Sequence[Sequence[T]],
    on_result: Callable[[], object] | None = None,
    patience: float | None = None,
) -> list[list[R | Stopped]]:
    """Apply `work` to each item, a group at a time on each processor. Exceptions propagate.

    If no result arrives for `patience` seconds, the items under way are stopped.
    The results must pickle. So must the work and all that it refers to, where workers are spawned.
    """
    results: list[list[R | Stopped]] = [[] for _ in groups]

    def record(group: int, result: R | Stopped) -> None:
        results[group].append(result)
        if on_result:
            on_result()

    if multiprocessing.current_process().daemon:
        for index, group in enumerate(groups):
            for item in group:
                record(index, work(item))
        return results

    assignment, pending = Assignment(work, groups), deque(i for i, group in enumerate(groups) if group)
    workers: dict[Any, WorkerProcess] = {}
    try:
        while pending or workers:
            while pending and len(workers) < usable_processors():
                worker = WorkerProcess.hired(assignment)
                workers[worker.pipe] = worker
                worker.start(pending.popleft())
            ready = wait(list(workers), patience)
            for pipe in ready or list(workers):
                worker = workers[pipe]
                index = worker.group
                result = worker.receive() if ready else Stopped(f"it ran for more than {patience} s")
                record(index, result)
                if isinstance(result, Stopped):
                    while len(results[index]) < len(groups[index]):
                        record(index, Stopped(result.cause, skipped=True))
                    workers.pop(pipe).close()
                elif len(results[index]) < len(groups[index]):
                    continue
                elif pending:
                    worker.start(pending.popleft())
                else:
                    workers.pop(pipe).release()
    finally:
        for worker in workers.values():
            worker.close()
    return results


def isolated[R](work: Callable[[], R], patience: float | None = None) -> R | Stopped:
    return isolated_map(lambda _: work(), [[None]], patience=patience)[0][0]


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

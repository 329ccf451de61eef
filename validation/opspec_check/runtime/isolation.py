"""Runs work in forked processes, so that a snippet that hangs or crashes ends only its own job."""

import multiprocessing
import os
import signal
import traceback
import warnings
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

from opspec_check.runtime.deadline import MAX_SNIPPET_SECONDS, enforce_in_this_process
from opspec_model.errors import InputError
from opspec_model.processors import usable_processors


@dataclass(frozen=True)
class Stopped:
    """Stands for the result of an item whose worker was ended."""

    cause: str | None
    """None if JavaScript ran past its deadline."""
    skipped: bool = False
    """True for the later items of the same group, which would likely hang as well and were not tried."""

    def reason(self, script: str = "the snippet") -> str:
        return self.cause or f"{script} was stopped: it ran for more than {MAX_SNIPPET_SECONDS} s"


def isolated_map[T, R](
    work: Callable[[T], R],
    groups: Sequence[Sequence[T]],
    on_result: Callable[[], object] | None = None,
) -> list[list[R | Stopped]]:
    """`work` on each item, a group at a time on each processor. Results must pickle; exceptions propagate."""
    results: list[list[R | Stopped]] = [[] for _ in groups]

    def record(group: int, result: R | Stopped) -> None:
        results[group].append(result)
        if on_result:
            on_result()

    if not hasattr(os, "fork") or multiprocessing.current_process().daemon:
        for index, group in enumerate(groups):
            for item in group:
                record(index, work(item))
        return results

    pending = deque(index for index, group in enumerate(groups) if group)
    workers: dict[Any, _Fork] = {}
    try:
        while pending or workers:
            while pending and len(workers) < usable_processors():
                worker = _Fork(work, groups)
                workers[worker.pipe] = worker
                worker.start(pending.popleft())
            for pipe in wait(list(workers)):
                worker = workers[pipe]
                index, result = worker.group, worker.receive()
                record(index, result)
                while isinstance(result, Stopped) and len(results[index]) < len(groups[index]):
                    record(index, Stopped(result.cause, skipped=True))
                if len(results[index]) < len(groups[index]):
                    continue
                if pending and not isinstance(result, Stopped):
                    worker.start(pending.popleft())
                else:
                    workers.pop(pipe).close()
    finally:
        for worker in workers.values():
            worker.close()
    return results


def isolated[R](work: Callable[[], R]) -> R | Stopped:
    return isolated_map(lambda _: work(), [[None]])[0][0]


class _Fork:
    def __init__(self, work: Callable[[Any], Any], groups: Sequence[Sequence[Any]]) -> None:
        forking = multiprocessing.get_context("fork")
        self.pipe, theirs = forking.Pipe()
        self.process = forking.Process(target=_serve, args=(theirs, self.pipe, work, groups), daemon=True)
        with warnings.catch_warnings():
            # numpy's idle BLAS threads set this off; they are restarted after a fork.
            warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
            self.process.start()
        theirs.close()

    def start(self, group: int) -> None:
        self.group = group
        self.pipe.send(group)

    def receive(self) -> Any:
        try:
            result, error = self.pipe.recv()
        except (EOFError, ConnectionError):
            self.process.join()
            if self.process.exitcode == -signal.SIGPROF:
                return Stopped(None)
            return Stopped(
                f"the worker ended with status {self.process.exitcode}; it may have run out of memory"
            )
        if error:
            raise error
        return result

    def close(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _serve(
    pipe: Connection, parents_end: Connection, work: Callable[[Any], Any], groups: Sequence[Sequence[Any]]
) -> None:
    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.SIG_DFL)  # the parent cleans up
    enforce_in_this_process()
    try:
        while True:
            for item in groups[pipe.recv()]:
                pipe.send(_attempt(work, item))
    except (EOFError, ConnectionError):
        return


def _attempt(work: Callable[[Any], Any], item: Any) -> tuple[Any, Exception | None]:
    try:
        return work(item), None
    except InputError as error:
        return None, error
    except MemoryError:
        return Stopped("there is not enough memory for it"), None
    except Exception:
        return None, RuntimeError(f"a worker failed:\n{traceback.format_exc()}")

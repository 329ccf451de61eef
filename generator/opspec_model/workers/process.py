"""A process that does work on request. Linux forks it; elsewhere it is a new interpreter."""

import ctypes
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import traceback
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from opspec_model.errors import InputError
from opspec_model.workers import deadline

START_METHODS = ("fork", "spawn")
NOTE_BYTES = 2**14

_note: Any = None
_idle: list["WorkerProcess"] = []
"""Spawned workers that wait for more work, since each takes most of a second to start."""


@dataclass(frozen=True)
class Stopped:
    """Stands for the result of an item whose worker was ended."""

    cause: str | None
    """None if JavaScript ran past its deadline."""
    skipped: bool = False
    """True for the later items of the same group, which would likely hang as well and were not tried."""
    note: Any = field(default=None, compare=False)
    """What the work last gave to `leave_note`."""

    def reason(self, script: str = "the snippet") -> str:
        return self.cause or f"{script} was stopped: it ran for more than {deadline.MAX_SNIPPET_SECONDS} s"


@dataclass(frozen=True)
class Assignment:
    work: Callable[[Any], Any]
    groups: Sequence[Sequence[Any]]

    @cached_property
    def pickled(self) -> bytes:
        """The work, with what a forked worker would have inherited."""
        import cloudpickle

        return bytes(cloudpickle.dumps((self.work, self.groups, Path.cwd(), deadline.MAX_SNIPPET_SECONDS)))


def start_method() -> str:
    """Windows cannot fork, and on macOS a fork can crash in the system's libraries."""
    method = os.environ.get("OPSPEC_START_METHOD") or ("fork" if sys.platform == "linux" else "spawn")
    possible = [method for method in START_METHODS if method in multiprocessing.get_all_start_methods()]
    if method not in possible:
        raise InputError(f"OPSPEC_START_METHOD is '{method}', but must be {' or '.join(possible)}")
    return method


def leave_note(value: object) -> None:
    """Keeps a small value where the parent can still read it if this worker is ended."""
    if _note is not None:
        pickled = pickle.dumps(value)
        _note.raw = pickled if len(pickled) <= NOTE_BYTES else pickle.dumps(None)


class WorkerProcess:
    def __init__(self, method: str, inherited: Assignment | None = None) -> None:
        context: Any = multiprocessing.get_context(method)
        self.pipe, theirs = context.Pipe()
        self._note, self._is_spawned = context.RawArray(ctypes.c_char, NOTE_BYTES), inherited is None
        arguments = (theirs, self._note, inherited, inherited and self.pipe)
        self._process = context.Process(target=_serve, args=arguments, daemon=True)
        with warnings.catch_warnings():
            # numpy's idle BLAS threads set this off; they are restarted after a fork.
            warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)
            self._process.start()
        theirs.close()

    @classmethod
    def hired(cls, assignment: Assignment) -> "WorkerProcess":
        if start_method() == "fork":
            return cls("fork", assignment)
        pickled = assignment.pickled
        worker = _idle.pop() if _idle else cls("spawn")
        worker.pipe.send(pickled)
        return worker

    def start(self, group: int) -> None:
        self.group = group
        self.pipe.send(group)

    def receive(self) -> Any:
        """Return the result of the group's next item."""
        try:
            result, error = self.pipe.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            status, note = self._process.exitcode, pickle.loads(self._note.raw) if self._note.value else None
            cause = f"the worker ended with status {status}; it may have run out of memory"
            return Stopped(None if status == deadline.PAST_DEADLINE else cause, note=note)
        if error:
            raise error
        return result

    def release(self) -> None:
        if self._is_spawned:
            _idle.append(self)
        else:
            self.close()

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def _serve(
    pipe: Connection, note: Any, assignment: Assignment | None, parents_end: Connection | None
) -> None:
    global _note
    _note = note
    if parents_end:
        parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for ending in (getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)):
        signal.signal(ending, signal.SIG_DFL)  # the parent cleans up
    # Each collection would walk the whole model again, and make a fork copy the memory that holds it.
    gc.freeze()
    deadline.enforce_in_this_process()
    try:
        while True:
            request = pipe.recv()
            if isinstance(request, bytes):
                work, groups, folder, deadline.MAX_SNIPPET_SECONDS = pickle.loads(request)
                assignment = Assignment(work, groups)
                os.chdir(folder)
                continue
            assert assignment
            for item in assignment.groups[request]:
                leave_note(None)
                pipe.send(_attempt(assignment.work, item))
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

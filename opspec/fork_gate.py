"""Keeps the Python API usable in a process that is forked while other threads use it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class ForkGate:
    """Makes a fork wait for the calls under way. The child would inherit their locks, held for ever."""

    def __init__(self) -> None:
        self._reset()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(before=self._close, after_in_parent=self._open, after_in_child=self._reset)

    def _reset(self) -> None:
        self._door, self._changed, self._inside = threading.RLock(), threading.Condition(), list[int]()

    def _close(self) -> None:
        self._door.acquire()
        with self._changed:
            self._changed.wait_for(lambda: set(self._inside) <= {threading.get_ident()})

    def _open(self) -> None:
        self._door.release()

    @contextmanager
    def passing(self) -> Iterator[None]:
        with self._door, self._changed:
            inside = self._inside
            inside.append(threading.get_ident())
        try:
            yield
        finally:
            with self._changed:
                inside.remove(threading.get_ident())
                self._changed.notify_all()

"""The time limit on a snippet.

The engine refuses to call Python under its own limit, so a second thread of a worker process ends that
process instead. The limit is on processor time in JavaScript: a busy machine or a long kernel does not count.
"""

import os
import threading
import time

MAX_SNIPPET_SECONDS: float = 5
PAST_DEADLINE = 124
"""The exit status of a worker whose JavaScript ran for too long."""

_WATCH_SECONDS = 0.1
_stretch: object = None
"""A new object each time that JavaScript starts to run, and None while Python does."""


def enforce_in_this_process() -> None:
    threading.Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    seen, since = None, 0.0
    while True:
        time.sleep(_WATCH_SECONDS)
        if _stretch is None or _stretch is not seen:
            seen, since = _stretch, time.process_time()
        elif time.process_time() - since > MAX_SNIPPET_SECONDS:
            os._exit(PAST_DEADLINE)


class SnippetClock:
    """Runs while JavaScript does: enter it around the engine, and pause it for each call back."""

    def __init__(self) -> None:
        self._spent = self._since = 0.0

    @property
    def is_spent(self) -> bool:
        return self._spent > MAX_SNIPPET_SECONDS

    def resume(self) -> None:
        global _stretch
        _stretch, self._since = object(), time.thread_time()

    def pause(self) -> None:
        global _stretch
        _stretch = None
        self._spent += time.thread_time() - self._since

    def __enter__(self) -> None:
        self.resume()

    def __exit__(self, *_: object) -> None:
        self.pause()

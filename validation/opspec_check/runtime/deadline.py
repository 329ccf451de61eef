"""The time limit on a snippet.

The engine refuses to call Python under its own limit, so a worker process is ended by the operating
system instead. The limit is on processor time in JavaScript: a busy machine or a long kernel does not count.
"""

import signal
import time

MAX_SNIPPET_SECONDS = 5

_is_worker = False


def enforce_in_this_process() -> None:
    global _is_worker
    _is_worker = True
    signal.signal(signal.SIGPROF, signal.SIG_DFL)


def _end_process_after(seconds: float) -> None:
    if _is_worker:
        signal.setitimer(signal.ITIMER_PROF, seconds)


class SnippetClock:
    """Runs while JavaScript does: enter it around the engine, and pause it for each call back."""

    def __init__(self) -> None:
        self._spent = self._since = 0.0

    @property
    def is_spent(self) -> bool:
        return self._spent > MAX_SNIPPET_SECONDS

    def resume(self) -> None:
        self._since = time.thread_time()
        _end_process_after(MAX_SNIPPET_SECONDS)

    def pause(self) -> None:
        _end_process_after(0)
        self._spent += time.thread_time() - self._since

    def __enter__(self) -> None:
        self.resume()

    def __exit__(self, *_: object) -> None:
        self.pause()
